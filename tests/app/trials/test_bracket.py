"""A class of Portland cement concrete, from its first round to its mix. All results are simulated."""

import json
from dataclasses import replace
from itertools import product

import openpyxl
import pandas as pd
import pytest

from app.cli import run
from app.datasets.catalogue import open_dataset
from app.lab.trials import stored_trials
from app.reports.submittal import save_trial_submittal
from app.reports.trial_sheet import save_trial_sheet
from app.trials import results, rounds, saved, sheet, text
from app.trials.reading import read_trials
from core.codes.concrete_class import ConcreteClass
from core.codes.margins import StrengthMargin
from core.common.json_values import to_json
from core.design.specification import Limit, Specification
from core.mixes.batch_weights import AggregateMoisture, BatchOrder
from core.trials import bracket
from core.trials.entries import as_batched, batch_lines
from core.trials.limits import Finding, with_totals
from tests.messages import refused, says
from tests.reports import pdf_text
from tests.simulated_labs import CS, Lab

MIX = {"cement": 340.0, "ggbs": 0.0, "fly_ash": 0.0, "water": 160.0, "superplasticiser": 3.0}
MIX |= {"coarse_aggregate": 1044.0, "sand": 846.0}


def planned(*exposures, slump="", **spec):
    spec = Specification(
        rule=StrengthMargin("en206"), concrete=ConcreteClass("C30/37", exposures, slump), **spec
    )
    series = rounds.bracket_series(open_dataset("concrete-yeh"), spec)
    return rounds.with_round(series, Finding(next_mixes=bracket.first_round(series, MIX, 38.5, 8, 3)))


def typed(series, number, system="SI", **entries):
    entries = {key.replace("_", "#", 1) if key[0] == "_" else key: str(it) for key, it in entries.items()}
    return series.with_trial(sheet.with_typed(series, series.trials[number - 1], entries, system))


def test_the_first_round_is_wide_enough_for_a_lab_that_is_a_fifth_off():
    series = planned()
    lean, middle, rich = series.trials
    assert 1.2 * lean.expected < 38 < 0.8 * rich.expected and middle.mix["cement"] == 340
    mixes = with_totals(series, series.planned())
    assert mixes["volume"].to_numpy() == pytest.approx(1, abs=0.01) and mixes["water"].nunique() == 1
    assert planned(limits={"cement": Limit(high=400)}).planned()["cement"].max() <= 400
    assert says(planned("XC4").trials[0].purpose, "trial_beyond_limit", "water")


@pytest.mark.parametrize("level", [0.85, 1, 1.2])
def test_the_mix_lies_between_trials_and_meets_the_mean_with_little_to_spare(level):
    lab = Lab(level=level)
    series = lab.tested(planned())
    found = rounds.finding(series)
    mix = found.design.mixes.iloc[0]
    assert 38 <= lab.strength(mix) <= 1.08 * 38 and not (found.provisional or found.worthwhile)
    assert series.trials[0].mix["cement"] < mix["cement"] < series.trials[2].mix["cement"]


def test_a_limit_of_the_class_holds_however_strong_the_lab():
    series = Lab(level=1.4).tested(planned("XC4"))
    found = rounds.finding(series)
    assert "limit on water / (cement" in text.answer(series, found, "SI").advice
    mix = found.design.mixes.iloc[0]
    assert 0.49 < mix["water"] / mix["cement"] <= 0.5 and not found.worthwhile


@pytest.mark.parametrize("level", [0.66, 1.9])
def test_nothing_is_extrapolated_and_a_second_round_goes_beyond_the_first(level):
    lab = Lab(level=level)
    series = lab.tested(planned())
    found = rounds.finding(series)
    assert found.worthwhile and found.basis == (() if level < 1 else ("Trial 1",))
    assert level < 1 or found.gains["cost"] < -1
    second = rounds.finding(lab.tested(rounds.with_round(series, found)))
    assert 38 <= lab.strength(second.design.mixes.iloc[0]) <= 1.08 * 38


def test_early_results_give_a_provisional_mix_and_no_submittal(tmp_path):
    series = Lab().tested(planned(), ages=[7])
    found = rounds.finding(series)
    assert found.provisional and 38 <= Lab().strength(found.design.mixes.iloc[0]) <= 1.15 * 38
    with refused("submittal_needs_trials"):
        save_trial_submittal(series, found, tmp_path / "early.pdf")


def test_a_result_off_the_curve_is_named_and_never_gives_a_leaner_mix():
    series = Lab().tested(planned())
    spoilt = typed(series, 2, **{f"{CS}@28": 29})
    found = rounds.finding(spoilt)
    assert (
        2 in found.doubtful
        and found.design.mixes["cement"][0] > rounds.finding(series).design.mixes["cement"][0]
    )


@pytest.mark.parametrize(("number", "factor"), [(2, 1.4), (3, 1.5), (3, 3)])
def test_a_result_that_is_too_high_is_left_out_until_another_round_stands_in_for_it(number, factor):
    lab = Lab(level=0.85)
    series = lab.tested(planned())
    series = typed(series, number, **{f"{CS}@28": factor * lab.strength(series.trials[number - 1].mix)})
    found = rounds.finding(series)
    assert found.left_out == (*found.doubtful,) == (number,) and found.provisional
    assert lab.strength(found.design.mixes.iloc[0]) >= 38
    found = rounds.finding(lab.tested(rounds.with_round(series, found)))
    assert not found.provisional and 38 <= lab.strength(found.design.mixes.iloc[0]) <= 1.08 * 38


@pytest.mark.parametrize("ages", [(7, 28), (28,)])
@pytest.mark.parametrize("level", [0.8, 1, 1.15])
def test_no_single_wrong_result_leaves_the_mix_seriously_short(level, ages):
    lab = Lab("Abrams", level)
    series = lab.tested(planned(), ages=ages)
    for trial, factor in product(series.trials, (0.75, 1.15, 1.25, 1.4)):
        found = rounds.finding(typed(series, trial.number, **{f"{CS}@28": factor * lab.strength(trial.mix)}))
        assert not found.design or lab.strength(found.design.mixes.iloc[0]) >= 0.92 * 38


def test_the_trial_on_which_alone_a_leaner_mix_would_rest_is_named():
    lab = Lab("Abrams", 1.25)
    series = lab.tested(planned())
    assert not rounds.finding(series).unconfirmed
    series = typed(series, 1, **{f"{CS}@28": 1.25 * lab.strength(series.trials[0].mix)})
    assert says(
        text.answer(series, rounds.finding(series), "SI").warnings[0], "rests_on_one_trial", "Trial 1"
    )


@pytest.mark.parametrize(("name", "least"), [("C30/37", 0.28), ("C55/67", 0.25)])
def test_no_trial_has_too_little_water_to_be_cast(name, least):
    spec = Specification(rule=StrengthMargin("en206"), concrete=ConcreteClass(name))
    series = rounds.bracket_series(open_dataset("concrete-yeh"), spec)
    mix = MIX | {"cement": 460.0, "water": 138.0, "sand": 800.0}
    for _ in range(2):
        mixes = bracket.first_round(series, mix, series.strength.required, 8, 3)
        assert len(mixes) == 3 and least <= mixes["water_binder"].min() < 0.285
        mix = mixes.iloc[-1][list(MIX)].to_dict()


def test_trials_with_two_cements_are_not_joined_by_one_curve():
    former, weaker = (results.measured_rows(Lab(level=it).tested(planned())) for it in (1.15, 0.9))
    weaker = weaker.assign(**{"CEM II:cement": weaker["cement"], "cement": 0.0})
    rows = pd.concat([former, weaker], ignore_index=True).drop(columns="mix")
    assert not rounds.is_one_series(results.with_tests(replace(planned(), trials=()), rows))
    series = results.with_tests(planned(), rows)
    found = rounds.finding(series)
    mix = found.design.mixes.iloc[0]
    assert mix["cement"] == 0 and Lab(level=0.9).strength({**mix, "cement": mix["CEM II:cement"]}) >= 38
    assert says(text.answer(series, found, "SI").warnings[-1], "trials_of_other_cement", "Trial 3")


def test_a_slipped_decimal_is_put_down_to_its_trial_and_not_to_the_cement():
    series = typed(Lab(level=0.85).tested(planned()), 3, **{f"{CS}@28": 4.6})
    found = rounds.finding(series)
    assert list(found.doubtful) == [3] and not found.left_out and not found.design
    assert text.answer(series, found, "SI").advice.startswith("Check Trial 3 ")


def test_a_mix_from_trials_without_their_air_asks_for_another_round():
    series = Lab(level=1.1).tested(planned("XF2"))
    found = [rounds.finding(typed(series, 2, _air=air)) for air in (series.air, 3.5)]
    assert [it.worthwhile for it in found] == [False, True] and "Trial 2" in found[1].basis


def test_a_us_lab_types_psi_with_a_comma_and_its_unit_weight_per_cubic_foot():
    trial = typed(planned(), 2, "US", _density=145, **{f"{CS}@28": "5,750 5,850"}).trials[1]
    assert (trial.value(f"{CS}@28"), trial.value("#density")) == pytest.approx((40, 2323), rel=1e-3)


def test_weights_as_batched_and_added_water_count():
    series = rounds.with_order(planned(), BatchOrder(100, "L", 0, {"sand": AggregateMoisture(5, 1)}))
    weights = {it.ingredient.key: it.weight for it in batch_lines(series, series.trials[1])}
    assert weights["water"] == pytest.approx(16 - 84.6 * 4 / 101, abs=0.01)
    assert as_batched(series, typed(series, 2, _added=0).trials[1]) == pytest.approx(series.trials[1].mix)
    mix = as_batched(series, typed(series, 2, _added=1, **{"#weighed:cement": 33}).trials[1])
    assert mix["water"] / mix["cement"] == pytest.approx(17 / 33, rel=1e-3) and mix["coarse_aggregate"] < 1040
    assert typed(series, 2, "US", _added=2.2).trials[1].value("#added") == pytest.approx(1, abs=0.01)


def test_a_slump_outside_its_class_asks_for_a_round_with_other_water():
    series = Lab().tested(planned(slump="S3"))
    for number in (1, 2, 3):
        series = typed(series, number, slump=55)
    found = rounds.finding(series)
    assert found.worthwhile and says(text.answer(series, found, "SI").warnings[0], "slump_outside", "55 mm")
    assert found.next_mixes["water"].tolist() == [174] * 3


@pytest.mark.parametrize(
    ("key", "entry"),
    [
        (f"{CS}@28", "5 800"),
        (f"{CS}@28", "0"),
        (f"{CS}@28", "512"),
        (f"{CS}@28", "4l"),
        ("#added", "300"),
        ("#weighed:cement", "1500"),
        ("#cast", "3/4"),
    ],
)
def test_an_entry_that_cannot_be_right_is_refused(key, entry):
    with refused("bad_trial_entry", "Trial 2"):
        typed(planned(), 2, **{key: entry})


def test_a_saved_series_opens_whole_and_each_result_is_one_of_the_labs_trials():
    series = saved.started(planned())
    for level in (1.1, 1):
        saved.save_series(Lab(level=level).tested(series))
    again = saved.started(planned())
    assert to_json(again) == to_json(Lab().tested(series))
    assert sorted(stored_trials(open_dataset("concrete-yeh"))[CS]) == pytest.approx(
        sorted(results.measured_rows(again)[CS])
    )


def fill(path, lab, series=None):
    book = openpyxl.load_workbook(path)
    lines = {row[0].value: row for row in book["Trial sheet"].iter_rows()}
    for column in (2, 5, 8):
        mix = json.loads(lines["#plan"][column + 2].value)["trial"]["mix"]
        lines[f"{CS}@28"][column].value = round(lab.strength(mix), 1)
    lines["#added"][5].value = 0.2
    book.save(path)


def test_a_workbook_loads_into_its_own_series_and_as_trials_but_into_no_other_series(tmp_path):
    series, path = planned(), tmp_path / "sheet.xlsx"
    save_trial_sheet(series, path)
    fill(path, Lab())
    assert results.with_file(series, path)[0].trials[1].value("#added") == 0.2
    assert read_trials(path, open_dataset("concrete-yeh"))[0]["water"].round().tolist() == [160, 164, 160]
    with refused("sheet_of_other_series"):
        results.with_file(replace(series, code="0000"), path)


def test_the_command_line_goes_through_two_rounds_to_a_submittal(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    command, lab = ["suggest", "--data", "concrete-yeh", "--class", "C20/25", "--model", "gp"], Lab(level=1.7)
    assert run([*command, "--out", "one.xlsx", "--volume", "60L"]) == 0
    fill("one.xlsx", lab)
    assert run([*command, "--trials", "one.xlsx", "--out", "two.xlsx"]) == 0
    fill("two.xlsx", lab)
    capsys.readouterr()
    assert run([*command, "--trials", "two.xlsx", "--submittal", "mix.pdf", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert not found["another_round"] and lab.strength(found["best_mix"]) >= 28
    assert "Trial 4" in pdf_text(tmp_path / "mix.pdf")


def test_a_plain_table_of_trials_gives_the_same_mix(tmp_path, capsys):
    series = Lab().tested(planned(), ages=[28])
    results.measured_rows(series).drop(columns=["mix", "specimen", "ggbs", "fly_ash"]).to_csv(
        tmp_path / "t.csv", index=False
    )
    assert (
        run(
            [
                "suggest",
                "--material",
                "concrete",
                "--class",
                "C30/37",
                "--trials",
                str(tmp_path / "t.csv"),
                "--json",
            ]
        )
        == 0
    )
    assert (
        json.loads(capsys.readouterr().out)["best_mix"]["cement"]
        == rounds.finding(series).design.mixes["cement"][0]
    )


def test_trials_with_an_addition_that_the_data_lacks_give_a_mix_with_it():
    rows = results.measured_rows(Lab().tested(planned(), ages=[28])).drop(columns="mix")
    rows = rows.assign(metakaolin=(rows["cement"] / 9).round(), sand=rows["sand"] - 40)
    series = results.with_tests(replace(planned(), trials=()), rows)
    mix = rounds.finding(series).design.mixes.iloc[0]
    assert rounds.is_one_series(series) and mix["metakaolin"] == pytest.approx(mix["cement"] / 9, abs=1)
