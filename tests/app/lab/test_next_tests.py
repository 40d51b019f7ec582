import numpy as np
import pandas as pd
import pytest

from app.datasets.catalogue import open_dataset
from app.lab import experiments, trials
from core.common import units
from tests.mpc_study import AGES, CENTRE, CS, LEVELS, study


def suggested(dataset, count=3, tested=None, system="SI"):
    bounds = experiments.default_bounds(dataset.material, dataset, tested)
    return experiments.next_tests(dataset.material, dataset, bounds, count, tested, system)


def test_a_small_study_gets_weighable_mixes_at_its_own_ages_and_away_from_its_centre():
    rows = suggested(study())
    assert rows.groupby("mix")["age"].agg(tuple).tolist() == [AGES] * 3
    assert set(rows["temperature"]) <= set(LEVELS["temperature"])
    for key, step in zip(LEVELS, (0.5, 0.01, 0.01, 0.5, 10), strict=True):
        assert (rows[key] / step).to_numpy() == pytest.approx((rows[key] / step).round().to_numpy())
    away = pd.DataFrame({key: (rows[key] - CENTRE[key]).abs() / np.ptp(LEVELS[key]) for key in LEVELS})
    assert (away >= 0.3).sum(axis=1).min() >= 2


def test_each_mix_says_what_it_would_settle_and_the_sheet_reads_back(tmp_path):
    dataset = study()
    rows = suggested(dataset)
    assert rows["settles"].nunique() == 3
    assert all("None of your tests is near both" in line for line in experiments.purpose_lines(rows))
    experiments.save_sheet(dataset.material, rows, tmp_path / "next.csv")
    sheet = pd.read_csv(tmp_path / "next.csv")
    assert sheet["Note"].tolist() == rows["settles"].tolist()
    sheet[sheet.filter(like="Compressive").columns[0]] = 60 + 10 * np.log(rows["age"])
    sheet.to_csv(tmp_path / "next.csv", index=False)
    back, _ = trials.read_trials(tmp_path / "next.csv", dataset)
    assert set(back.dropna(axis=1, how="all")) == {*(item.key for item in dataset.inputs), CS, "sheet_row"}
    assert "3 h" in set(sheet.filter(like="Age").iloc[:, 0])
    assert back["age"].tolist() == pytest.approx(rows["age"].tolist(), rel=1e-9)


def test_a_value_beyond_the_tests_is_named():
    dataset = study()
    bounds = experiments.default_bounds(dataset.material, dataset)
    colder = experiments.ExperimentBounds({**bounds.ranges, "temperature": (-30, -30)}, bounds.choices)
    first = experiments.next_tests(dataset.material, dataset, colder, 1)["settles"][0]
    assert first == "It shows the effect of temperature -30 °C, which is beyond your tests."


def test_with_published_data_the_ages_are_those_of_the_trials_and_masses_are_round_in_pounds():
    yeh = open_dataset("concrete-yeh")
    rows = suggested(yeh, tested=yeh.rows.iloc[[0, 0, 1, 1]].assign(age=[2.0, 14.0] * 2), system="US")
    assert set(rows["age"]) == {2, 14}
    pounds = units.shown("kg/m3", "US").from_si(rows["water"]).to_numpy()
    assert pounds == pytest.approx(pounds.round())
