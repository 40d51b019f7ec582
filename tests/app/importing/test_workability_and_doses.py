"""Slump against slump flow, and doses without a unit."""

import numpy as np
import pytest

from tests.true_tables import true_table

PLAIN = true_table(1, 20, [])
FLOWS, SLUMPS = np.linspace(560, 750, len(PLAIN)).round(), np.linspace(60, 220, len(PLAIN)).round()
PERCENT = np.resize([0.5, 0.6, 0.8, 0.7, 0.9], len(PLAIN))
CEMENT = PLAIN.filter(like="Cement").iloc[:, 0].to_numpy()


def text(columns):
    return PLAIN.assign(**columns).to_csv(index=False)


def answered(reading, table):
    """The rows after the likeliest answer to the only question."""
    (question,) = reading(table).mapping.questions
    answer = question.answers[0]
    return reading(table, columns=answer.columns, units=answer.units).dataset().rows


@pytest.mark.parametrize(("header", "scale"), [("Slump flow (mm)", 1), ("Spread (in)", 25.4), ("扩展度", 1)])
def test_slump_and_slump_flow_are_two_results(rows, header, scale):
    others = {"J-ring flow (mm)": FLOWS - 30, "Flow time": PERCENT * 9, "Slump 60 min (mm)": SLUMPS - 40}
    found = rows(text({**others, "Slump (mm)": SLUMPS, header: FLOWS / scale}))
    assert found["slump_flow"].tolist() == pytest.approx(FLOWS)
    assert found["slump"].tolist() == pytest.approx(SLUMPS)


@pytest.mark.parametrize("header", ["Flow table (mm)", "J-ring flow (mm)", "Target slump flow (mm)"])
def test_another_flow_is_no_slump_flow(rows, header):
    assert "slump_flow" not in rows(text({header: FLOWS}))


@pytest.mark.parametrize(
    ("header", "values", "key"), [("Slump (mm)", FLOWS, "slump_flow"), ("Slump/flow (mm)", SLUMPS, "slump")]
)
def test_the_numbers_of_the_other_test_are_asked_about(reading, header, values, key):
    assert answered(reading, text({header: values}))[key].tolist() == pytest.approx(values)


def test_a_column_of_both_keeps_no_slump_as_a_flow(reading):
    found = answered(reading, text({"Slump/flow (mm)": np.where(PERCENT > 0.7, FLOWS, SLUMPS)}))
    assert found["slump"].dropna().tolist() == pytest.approx(SLUMPS[PERCENT <= 0.7])


@pytest.mark.parametrize("header", ["SP", "Admixture"])
def test_a_percentage_without_its_unit_is_asked_about(reading, header):
    found = answered(reading, text({header: PERCENT}))
    dose = found["superplasticiser" if header == "SP" else "admixture"]
    assert dose.tolist() == pytest.approx(PERCENT * CEMENT / 100)


def test_fluid_ounces_without_their_unit_are_asked_about(reading):
    (question,) = reading(text({"WR": PERCENT * 40})).mapping.questions
    assert list(question.answers[0].units.values()) == ["fl oz/yd3"]


@pytest.mark.parametrize(
    "column",
    [{"SP": PERCENT * CEMENT / 100}, {"SP": CEMENT / 500}, {"SP (kg/m3)": PERCENT}, {"AEA": PERCENT / 5}],
)
def test_a_likely_or_labelled_dose_is_not_asked_about(reading, column):
    assert reading(text(column)).mapping.questions == ()


def test_grams_of_admixture_among_the_kilograms_of_a_batch_are_asked_about(reading):
    table = (
        "Cement,Water,Sand,Gravel,SP,fc28\n12,5.4,23,30,96,47.1\n11,5.4,24,30,77,41.3\n13,5.4,22,30,117,52.6"
    )
    per_batch = dict.fromkeys(("Cement", "Water", "Sand", "Gravel"), "per batch")
    (question,) = reading(table, units=per_batch).mapping.questions
    found = reading(table, units=per_batch | question.answers[0].units).dataset().rows
    assert (found["superplasticiser"] / found["cement"]).tolist() == pytest.approx([0.008, 0.007, 0.009])


def test_a_molar_ratio_is_neither_a_concentration_nor_a_ratio_of_masses(reading):
    table = "M/P (molar),W/B,fc (MPa)\n" + "".join(f"{4 + i},0.1{i},{30 + 7 * i % 11}\n" for i in range(9))
    assert [it.unit for it in reading(table, "custom").dataset().material.inputs] == ["molar", ""]
    assert "mgo_phosphate_ratio" not in [it.key for it in reading(table, "mpc").mapping.uses.values()]
