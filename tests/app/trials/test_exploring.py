"""Trial mixes without a goal."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

from app.cli import run
from app.datasets.catalogue import open_dataset
from app.reports.trial_sheet import save_trial_sheet
from app.trials import rounds
from app.trials.reading import read_trials
from core.common import units
from core.design.specification import Limit, Specification
from core.materials.registry import get_material
from core.mixes.ingredients import absolute_volume, mass_keys
from core.trials.exploring import most_informative
from tests.messages import says
from tests.mpc_study import AGES, CENTRE, CS, LEVELS, study
from tests.table_files import read_dataset


def suggested(dataset, count=3, tested=None, system="SI", **spec):
    series = rounds.series_within(dataset.material, dataset, Specification(**spec), tested)[0]
    return rounds.with_round(series, rounds.finding(series, count, system), system)


def test_a_small_study_gets_weighable_mixes_at_its_own_ages_and_away_from_its_centre():
    series = suggested(study())
    rows = series.planned()
    assert series.stages == {"age": AGES} and set(rows["temperature"]) <= set(LEVELS["temperature"])
    for key, step in zip(LEVELS, (0.5, 0.01, 0.01, 0.5, 10), strict=True):
        assert (rows[key] / step).to_numpy() == pytest.approx((rows[key] / step).round().to_numpy())
    away = pd.DataFrame({key: (rows[key] - CENTRE[key]).abs() / np.ptp(LEVELS[key]) for key in LEVELS})
    assert (away >= 0.3).sum(axis=1).min() >= 2


def test_each_mix_says_what_it_would_settle_and_the_sheet_reads_back(tmp_path):
    dataset = study()
    series = suggested(dataset)
    assert all(says(it.purpose, "trial_of_interaction") for it in series.trials)
    save_trial_sheet(series, tmp_path / "next.csv")
    sheet = pd.read_csv(tmp_path / "next.csv")
    assert sheet["Note"].nunique() == 3 and "3 h" in set(sheet.filter(like="Age").iloc[:, 0])
    sheet[sheet.filter(like="Compressive").columns[0]] = 60 + 10 * np.log(AGES * 3)
    sheet.to_csv(tmp_path / "next.csv", index=False)
    back, _ = read_trials(tmp_path / "next.csv", dataset)
    assert back["age"].tolist() == pytest.approx(AGES * 3, rel=1e-9)


def test_a_value_beyond_the_tests_is_named():
    (trial,) = suggested(study(), 1, fixed={"temperature": -30.0}).trials
    assert trial.purpose == "It shows the effect of temperature -30 °C, which is beyond your tests."


def test_with_published_data_the_ages_are_those_of_the_trials_and_masses_are_round_in_pounds():
    yeh = open_dataset("concrete-yeh")
    series = suggested(yeh, tested=yeh.rows.iloc[[0, 0, 1, 1]].assign(age=[2.0, 14.0] * 2), system="US")
    assert series.stages == {"age": (2, 14)}
    pounds = units.shown("kg/m3", "US").from_si(series.planned()["water"]).to_numpy()
    assert pounds == pytest.approx(pounds.round())


@pytest.mark.parametrize(("system", "suffix"), [("SI", ".csv"), ("US", ".xlsx")])
def test_proposals_fill_a_cubic_metre_within_bounds_and_load_back(tmp_path, system, suffix):
    yeh, path = open_dataset("concrete-yeh"), tmp_path / f"next{suffix}"
    series = suggested(yeh, 4, limits={"ggbs": Limit(0, 0), "cement": Limit(280, 400), "age": Limit(7, 28)})
    mixes = series.planned()
    assert mixes["cement"].between(280, 400).all() and not mixes["ggbs"].any()
    assert absolute_volume(mixes[mass_keys(yeh.inputs)], 2).to_numpy() == pytest.approx(1, abs=0.006)

    save_trial_sheet(series, path, system)
    sheet = pd.read_csv(path) if suffix == ".csv" else pd.read_excel(path, engine="calamine")
    sheet[sheet.filter(like="Compressive").columns[0]] = np.arange(20, 28) * (145 if system == "US" else 1)
    sheet.to_csv(tmp_path / "filled.csv", index=False)
    back, _ = read_trials(tmp_path / "filled.csv", yeh)
    assert back["age"].tolist() == [7, 28] * 4
    assert back["cement"].to_numpy() == pytest.approx(mixes["cement"].repeat(2), rel=1e-3)
    assert back[CS].to_numpy() == pytest.approx(np.arange(20, 28), rel=1e-3)


def test_a_first_series_owes_nothing_to_the_demo():
    demo, limits = (
        open_dataset("mpc-demo"),
        {"mgo_phosphate_ratio": Limit(2, 8), "water_binder_ratio": Limit(0.1, 0.3)},
    )
    alone = rounds.series_within(demo.material, None, Specification(limits=limits))[0]
    mixes = suggested(demo, 5, limits=limits).planned()
    assert mixes.equals(rounds.with_round(alone, rounds.finding(alone, 5)).planned())
    assert (mixes[list(limits)].nunique() == 5).all() and "borax_mgo_ratio" not in mixes


def test_a_first_series_spreads_out_and_becomes_a_dataset(tmp_path):
    ranges = ["cement=250:450", "fly_ash=0:120", "water=140:200", "sand=600:900", "coarse_aggregate=900:1200"]
    path = tmp_path / "first.csv"
    assert (
        run(["suggest", "--material", "chloride", "--count", "12", "--range", *ranges, "--out", str(path)])
        == 0
    )
    sheet = pd.read_csv(path)
    sheet.iloc[:, -1] = 1000.0 + 100 * np.arange(12)
    sheet.to_csv(path, index=False)
    rows = read_dataset(path, "chloride").rows[["cement", "fly_ash", "water"]]
    scaled = (rows - [250, 0, 140]) / [200, 120, 60]
    assert (scaled.max() - scaled.min()).min() > 0.6
    assert pdist(scaled).min() > 0.1


def test_the_next_test_goes_where_nothing_is_known():
    pool = pd.DataFrame({"cement": np.linspace(200, 500, 61)})
    for known, side in ((pool[:30], 1), (pool[30:], -1)):
        (chosen,) = most_informative(get_material("concrete"), pool, known, 1)
        assert side * (chosen - 30) > 12


@pytest.mark.parametrize(
    ("ranges", "cause"),
    [
        (["water=140:200"], ["range_needed", "cement"]),
        (["cement=400:300", "water=180"], ["minimum_above_maximum"]),
        (["cement=300:400", "water=180"], ["bounds_do_not_fill"]),
    ],
)
def test_bounds_that_allow_nothing_say_why(ranges, cause, capsys):
    assert run(["suggest", "--material", "chloride", "--range", *ranges]) == 2
    assert says(capsys.readouterr().err, *cause)


def test_a_second_series_has_names_of_its_own_and_never_replaces_a_sheet(tmp_path, capsys):
    command = ["suggest", "--data", "concrete-yeh", "--out"]
    assert run([*command, str(tmp_path / "one.csv")]) == 0
    assert run([*command, str(tmp_path / "two.csv"), "--range", "ggbs=0"]) == 0
    one, two = (set(pd.read_csv(tmp_path / name)["Mix"]) for name in ("one.csv", "two.csv"))
    assert len(one | two) == 6
    assert run([*command, str(tmp_path / "one.csv")]) == 2
    assert says(capsys.readouterr().err, "file_exists")
