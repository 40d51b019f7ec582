"""Trial mixes of any material towards a goal. All results are simulated."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

from app.cli import run
from app.reports.trial_sheet import save_trial_sheet
from app.trials import rounds, sheet, text
from core.common.json_values import from_json, to_json
from core.design.specification import Limit, Objective, Specification
from core.materials.registry import get_material
from core.trials.entries import as_batched, batch_lines, result_key
from core.trials.series import Series
from tests.mpc_study import CS, study
from tests.simulated_labs import Lab

RANGES = {
    "mgo_phosphate_ratio": Limit(2, 6),
    "water_binder_ratio": Limit(0.1, 0.22),
    "borax_mgo_ratio": Limit(0, 0.12),
}


def first_round(goals, limits=None):
    spec = Specification(
        goals=goals, limits=RANGES | (limits or {}), fixed={"phosphate": "ADP", "temperature": -10.0}
    )
    series = rounds.series_within(get_material("mpc"), None, spec)[0]
    return rounds.with_round(series, rounds.finding(series, 5))


def strength(mix, age):
    return 11 / mix["water_binder_ratio"] * age / (age + 0.05 + 3 * mix["borax_mgo_ratio"])


def with_results(series, ages=None):
    for trial in series.latest:
        entries = {result_key(CS, age): (strength(trial.mix, age),) for age in ages or series.stages["age"]}
        series = series.with_trial(replace(trial, entries=entries))
    return series


def test_rounds_shorten_the_time_to_a_strength_until_little_is_left_to_gain():
    key, times = f"time_to_{CS}@40", []
    series = first_round({key: Objective(False)}, {"borax_mgo_ratio": Limit(0.04, 0.12)})
    for _ in range(3):
        series = with_results(series)
        found = rounds.finding(series)
        times.append((found.design.mixes[key][0], found.gains[key]))
        series = rounds.with_round(from_json(Series, json.loads(json.dumps(to_json(series)))), found)
    assert times[-1][0] == pytest.approx(0.17 * 40 / 70, rel=0.1) and times[-1][1] > times[0][1]


def test_a_limit_that_no_trial_meets_draws_the_next_round_towards_it():
    series = with_results(first_round({}, {CS: Limit(low=125)}))
    found = rounds.finding(series)
    assert found.design is None and found.worthwhile and found.next_mixes["water_binder_ratio"].min() <= 0.11


def test_early_results_steer_provisionally():
    found = rounds.finding(with_results(first_round({CS: Objective(True)}), ages=[7]))
    assert found.provisional and found.next_mixes["water_binder_ratio"].mean() < 0.13


def measured(strengths, times):
    """A first round for the most strength with a setting time of at least 12 min."""
    series = first_round({CS: Objective(True)}, {"setting_time": Limit(low=12)})
    for trial, result, time in zip(series.trials, strengths, times, strict=True):
        series = series.with_trial(replace(trial, entries={f"{CS}@28": (result,), "setting_time": (time,)}))
    return series, rounds.finding(series)


def test_a_mix_that_meets_a_limit_by_less_than_a_test_scatters_gives_way_or_says_so():
    series, found = measured([20, 16, 28, 26, 35], [17, 7, 12.1, 18, 7])
    assert found.basis == ("Trial 4",) and not found.narrow
    assert "setting_time" in text.deciding_keys(series)
    assert "highest compressive strength at 28 d; setting time at least 12" in text.notes(series, "SI")[0]
    series, found = measured([20, 16, 28, 26, 35], [9, 7, 12.1, 8, 7])
    assert found.basis == ("Trial 3",) and found.narrow == ("setting_time",) and found.worthwhile


def test_a_result_far_from_all_others_is_named_and_proves_nothing():
    series, found = measured([20, 16, 28, 260, 35], [17, 7, 14, 18, 7])
    assert list(found.doubtful) == [4] and found.provisional
    assert text.answer(series, found, "SI").advice.startswith("Check Trial 4 ")
    assert rounds.finding(rounds.with_round(series, found)).provisional


def test_the_weights_of_a_mix_are_on_one_page_of_the_sheet(tmp_path):
    save_trial_sheet(first_round({CS: Objective(True)}), tmp_path / "sheet.pdf")
    pages = [it.extract_text() for it in PdfReader(tmp_path / "sheet.pdf").pages]
    assert [(it.count("Dead-burnt"), it.count("Batched by")) for it in pages] == [(1, 1), (1, 1)]


def test_water_added_to_a_mix_of_ratios_raises_its_ratio():
    series = first_round({CS: Objective(True)})
    water = next(it.weight for it in batch_lines(series, series.trials[0]) if it.ingredient.key == "water")
    trial = sheet.with_typed(series, series.trials[0], {"#added": f"{water / 10:.5f}"}, "SI")
    wetter = {**trial.mix, "water_binder_ratio": 1.1 * trial.mix["water_binder_ratio"]}
    pd.testing.assert_frame_equal(
        pd.DataFrame([as_batched(series, trial)]), pd.DataFrame([wetter]), rtol=1e-3
    )


def test_the_best_earlier_mix_is_one_at_the_temperature_asked_for():
    dataset, spec = study(), Specification(goals={CS: Objective(True)}, fixed={"temperature": -20.0})
    found = rounds.finding(rounds.series_within(dataset.material, dataset, spec)[0])
    assert found.design.mixes["temperature"][0] == -20 and set(found.next_mixes["temperature"]) == {-20}


def test_candidates_are_picked_by_their_row_and_for_their_saving(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    mixes = pd.DataFrame({"cement": np.arange(200.0, 520, 10), "water": 175.0, "coarse_aggregate": 1030.0})
    mixes["sand"] = (1095 - 0.84 * mixes["cement"]).round()
    mixes.to_csv("list.csv", index=False)
    tested = mixes.iloc[[0, 5, 25, 30]].assign(age=28)
    tested.assign(**{CS: Lab().strength(tested).round(1)}).to_csv("own.csv", index=False)
    command = ["suggest", "--data", "own.csv", "--material", "concrete", "--candidates", "list.csv", "--json"]
    assert run([*command, "--min", f"{CS}=33", "--minimise", "gwp"]) == 0
    picked = json.loads(capsys.readouterr().out)["mixes"]
    assert [mixes["cement"][it["candidate_row"] - 2] for it in picked] == [it["cement"] for it in picked]
    assert len(picked) == 3 and all(310 <= it["cement"] <= 390 and it["purpose"] for it in picked)
