"""A prediction says only what its data supports."""

import json
import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from app.cli import run
from app.datasets.catalogue import add_dataset
from app.design.ingredients import mix_totals
from app.explain.explanations import explain_mix
from app.explain.mix_text import prediction_lines
from app.history.entries import all_entries
from app.history.saving import save_prediction_to_history
from app.history.text import remarks, side_by_side
from app.models.training import predictor_for
from app.predict import result_text
from app.predict.sheet_results import SheetTable, read_sheet, summarise_sheet
from app.predict.standards import STANDARDS
from app.predict.text import interval_basis
from app.predict.time_to_strength import curing_text
from app.reports.prediction_export import save_prediction
from core.common.progress import Progress
from core.explanation.context import ExplanationContext
from core.materials.registry import all_materials
from core.materials.schema import Input
from core.models.config import ModelConfig
from dao.published.built_in import BUILT_IN
from tests.messages import refused, says
from tests.reports import pdf_text
from tests.small_data import CS, lab, lab_rows

MIX = {"cement": 380.0, "water": 180.0, "sand": 780.0, "material_source": "north", "age": 28.0}
SET = ["--set", *(f"{key}={value}" for key, value in MIX.items())]
YEH_MIX = {"cement": 350.0, "water": 185.0, "coarse_aggregate": 1000.0, "sand": 790.0}


def trained(dataset):
    return predictor_for(dataset, ModelConfig("ridge"), Progress())


def yeh():
    return trained(BUILT_IN["concrete-yeh"].build())


def as_json(dataset, capsys, *more):
    add_dataset(dataset)
    assert run(["predict", "--data", "lab", "--model", "ridge", "--json", *SET, *more]) == 0
    return json.loads(capsys.readouterr().out)


def as_table(predictor, text):
    sheet = read_sheet(text, predictor.dataset, Progress(), "SI")
    return summarise_sheet(predictor, sheet, Progress(), "SI").prediction


def with_random_slump():
    rows = lab_rows(ages=(28,))
    return lab(rows.assign(slump=np.random.default_rng(1).permutation(np.linspace(50, 200, len(rows)))))


def test_the_error_beside_an_interval_for_another_lab_is_that_labs(capsys):
    found = as_json(lab(published=True), capsys)["results"][CS]
    assert found["holds_for"] == "another lab's materials"
    assert found["rmse"] > 2 * found["validation_rmse"]
    assert found["rmse"] == pytest.approx((found["high"] - found["low"]) / 3.29, rel=0.25)


def test_the_error_for_your_own_data_is_the_validated_one(capsys):
    found = as_json(lab(specimen="cube-100"), capsys)
    assert found["results"][CS]["rmse"] == found["results"][CS]["validation_rmse"]
    assert found["specimen"] == found["results"][CS]["specimen"] == "cube-100"


def test_an_output_without_skill_gets_the_range_of_its_tests_and_no_figure(capsys, tmp_path):
    dataset = with_random_slump()
    found = as_json(dataset, capsys)["results"]
    assert [found["slump"][name] for name in ("predicted", "low", "high")] == [None] * 3
    assert found["slump"]["tested_range"] == [50, 200] and found[CS]["predicted"] > 0
    predictor, words = trained(dataset), "which range from 50 to 200 mm"
    row = as_table(predictor, "cement,water,sand\n380,180,780\n").predicted.iloc[0]
    assert math.isnan(row["slump_predicted"]) and words in row["note"]
    save_prediction_to_history(predictor.predict(MIX))
    assert ["Slump", "No prediction"] in side_by_side(all_entries(), "SI")[1]
    assert words in " ".join(remarks(all_entries(), "SI"))
    save_prediction(predictor.predict(MIX), tmp_path / "report.pdf", Progress())
    report = " ".join(pdf_text(tmp_path / "report.pdf").split())
    assert "the tests range from 50 to 200 mm" in report


def test_simulated_results_claim_nothing_about_any_lab():
    prediction = trained(lab(lab_rows(studies=6), simulated=True)).predict(MIX)
    said = f"{result_text.basis_text(prediction)} {interval_basis(prediction.results[CS].model)}"
    assert "the simulated data only" in said
    assert "another lab" not in said and "your materials" not in said


@pytest.mark.parametrize(
    ("temperatures", "words"),
    [
        ([math.nan], ["curing_temperature_unknown"]),
        ([23.0], ["one_curing_temperature", "23 °C"]),
        ([5.0, 20.0, 35.0], ["constant_curing_temperature", "20 °C"]),
    ],
)
def test_the_time_to_a_strength_names_its_curing(temperatures, words):
    rows = lab_rows()
    predictor = trained(lab(rows.assign(temperature=np.resize(temperatures, len(rows)))))
    assert says(curing_text(predictor.predict(MIX).results[CS], "SI"), *words)


def test_a_small_change_of_a_tested_mix_is_inside_even_narrow_data():
    rows = lab_rows(ages=(28,))
    dataset = lab(rows.assign(sand=800 + rows["sand"] / 100))
    predictor = trained(dataset)
    for row_id in (rows["water"].idxmax(), rows["cement"].idxmin(), rows["cement"].idxmax()):
        mix = dataset.mix(row_id)
        change = {"cement": 0.98 * mix["cement"], "water": 1.02 * mix["water"], "sand": 1.02 * mix["sand"]}
        assert not predictor.predict({**mix, **change}).outside
        assert predictor.predict({**mix, "sand": 1.06 * mix["sand"]}).outside


def test_an_untested_water_binder_is_outside_though_water_and_cement_are_tested():
    rows = lab_rows()
    predictor = trained(lab(rows.assign(water=rows["cement"] * np.linspace(0.4, 0.45, len(rows)))))
    (warning,) = predictor.predict(MIX | {"cement": 300.0}).outside
    assert warning.text == "Water / binder is outside what was tested (0.40 to 0.45)"


def test_a_mix_without_binder_is_refused_typed_or_in_a_table():
    predictor = yeh()
    with refused("no_binder"):
        predictor.predict(YEH_MIX | {"cement": 0.0, "limestone_powder": 300.0})
    assert predictor.predict(YEH_MIX | {"cement": 0.0, "ggbs": 300.0}).outside
    found = as_table(predictor, "cement,water,sand,coarse_aggregate\n0,185,790,1000\n350,185,790,1000\n")
    assert found.refused.tolist() == [True, False] and says(found.predicted["note"][0], "no_binder")
    assert found.predicted["predicted_specimen"].tolist() == ["", "cylinder-150"]
    assert "150 mm cylinders" in SheetTable.of(found)[1]


def test_only_another_specimen_than_the_tested_one_is_outside():
    predictor = yeh()
    assert not predictor.predict(YEH_MIX | {"specimen": "cylinder-150"}).outside
    cubes = predictor.predict(YEH_MIX | {"specimen": "cube-150"})
    assert "All the tests were on 150 mm cylinders" in result_text.outside_text(cubes)
    assert result_text.specimen_text(cubes, CS) == "Specimen: 150 mm cylinders"


@pytest.mark.parametrize(
    ("key", "stand_in"),
    [
        ("recycled_aggregate", "coarse_aggregate"),
        ("Crushed: 0/4:fine_aggregate", "sand"),
        ("CEM II:cement", "cement"),
        ("Calcined clay:pozzolan", "fly_ash"),
    ],
)
def test_an_untested_ingredient_counts_as_its_category_and_is_flagged(key, stand_in):
    predictor, whole = yeh(), YEH_MIX | {"fly_ash": 100.0}
    split = whole | {stand_in: whole[stand_in] - 80, key: 80.0}
    found, expected = predictor.predict(split), predictor.predict(whole).results[CS].value
    assert found.results[CS].value == pytest.approx(expected)
    assert [warning.key for warning in found.outside] == [key]
    assert says(found.outside[0].text, "input_counted_as")
    totals = [mix_totals(predictor.dataset, mix).figures for mix in (split, whole)]
    assert totals[0]["water_binder"] == totals[1]["water_binder"]
    assert totals[0]["yield"][1].value == pytest.approx(totals[1]["yield"][1].value, abs=0.006)
    explained = explain_mix(ExplanationContext(predictor, CS), split, "SI", Progress())
    assert explained.explanation.prediction == pytest.approx(expected)
    assert "Specimen: 150 mm cylinders" in prediction_lines(explained)
    save_prediction_to_history(found)
    assert all_entries()[0].mix[key] == 80


def test_a_table_counts_recycled_aggregate_as_stone():
    text = "cement,water,sand,coarse_aggregate,recycled_aggregate\n350,185,790,1000,0\n350,185,790,0,1000\n"
    found = as_table(yeh(), text).predicted
    assert found[f"{CS}_predicted"][0] == pytest.approx(found[f"{CS}_predicted"][1])
    assert found["outside_data"].str.contains("counts it as coarse aggregate").tolist() == [False, True]


def test_an_ingredient_of_your_own_on_the_command_line(capsys):
    found = as_json(lab(), capsys, "Retarder:other_admixture=2")
    assert "Retarder is not in the data, so the prediction ignores it" in found["outside_data"]
    assert run(["predict", "--data", "lab", *SET, "Retarder:magic=2"]) != 0
    assert says(capsys.readouterr().err, "unknown_category")


def test_a_total_that_is_divided_among_two_sands_is_said_plainly():
    rows = lab_rows()
    dataset = lab(rows.assign(sand=0.75 * rows["sand"], crushed=0.25 * rows["sand"]))
    crushed = Input(
        key="crushed", label="Crushed sand", unit="kg/m3", kind="ingredient", category="fine_aggregate"
    )
    predictor = trained(replace(dataset, material=dataset.material.extended([crushed])))
    assert result_text.notes(predictor.predict(MIX | {"sand": 800.0})) == [
        "The 800 kg/m³ of sand was taken as a total, and divided as in the tested mixes: "
        "600 kg/m³ of sand and 200 kg/m³ of crushed sand."
    ]
    assert not result_text.notes(predictor.predict(MIX | {"sand": 600.0, "crushed": 200.0}))
    notes = " ".join(as_table(predictor, "cement,water,sand\n380,180,800\n").notes)
    assert says(notes, "total_divided") and "no column for crushed sand" not in notes


def test_tests_with_an_unknown_aggregate_do_not_stop_a_prediction(tmp_path):
    rows = lab_rows()
    stone = (1850 - rows["sand"]).where(rows.index % 6 > 1)
    predictor = trained(lab(rows.assign(coarse_aggregate=stone, sand=rows["sand"].where(rows.index > 3))))
    assert not pd.isna(list(predictor.dataset.tested.typical.values())).any()
    found = predictor.predict(MIX | {"coarse_aggregate": 570.0, "recycled_aggregate": 500.0})
    assert [warning.key for warning in found.outside] == ["recycled_aggregate"]
    assert found.results[CS].low < found.results[CS].high
    assert mix_totals(predictor.dataset, found.mix).figures["yield"][1].value > 0
    save_prediction(found, tmp_path / "report.xlsx", Progress())


def test_every_standard_that_an_output_names_has_its_remarks():
    named = {output.standard for material in all_materials().values() for output in material.outputs}
    assert named - {""} == set(STANDARDS)
    rows = lab_rows()
    found = trained(lab(rows.assign(charge_passed=6000 * rows["water"] / rows["cement"]))).predict(MIX)
    assert "ASTM C1202 chloride penetrability: moderate" in result_text.remarks(found, "charge_passed")[-1]
