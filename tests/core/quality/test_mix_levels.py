import math

import pandas as pd
import pytest

from core.datasets.plant_tests import is_dated_record, plant_tests
from core.design.production import production_mix
from core.quality.mix_levels import plant_levels
from core.quality.scope import Scope
from core.quality.settings import QualitySettings
from tests.messages import refused
from tests.plant_data import plant_data
from tests.simulated_plant import register, simulated_plant


def mix_level(dataset, mix):
    return plant_levels(plant_tests(dataset, "compressive_strength"), 28).mixes[Scope(mix, "")]


def test_a_mix_follows_the_plant_down():
    plant = simulated_plant(drop=0.1, drop_day=310)
    steady = simulated_plant().rows.query("mix == 'M1' and age == 28")["compressive_strength"]
    found = mix_level(plant, "M1")
    assert found.mean == pytest.approx(0.9 * steady.mean(), rel=0.03)
    assert found.sd / found.mean == pytest.approx(steady.std() / steady.mean(), rel=0.2)
    assert (found.tests, found.date, found.specimen) == (len(steady), plant.rows["date"].max(), "cube-150")


def test_without_dates_it_is_the_mean_and_standard_deviation():
    found = mix_level(register([38, 40, 42, 44]), "A")
    assert (found.mean, found.sd) == pytest.approx((41, math.sqrt(20 / 3)))
    assert found.low < 38 < 44 < found.high


def test_an_unknown_code_or_age_is_refused():
    with refused("unknown_mix", ": A"):
        production_mix(register([38, 40]), "B", QualitySettings())
    with refused("too_few_tests_of_mix", "0 tests"):
        production_mix(register([38, 40]), "A", QualitySettings(age=56))


def test_cubes_and_cylinders_of_one_code_are_kept_apart():
    dataset = register([40, 41, 33], specimen="unknown")
    dataset.rows["specimen"] = ["cube-150", "cube-150", "cylinder-150"]
    assert list(plant_tests(dataset, "compressive_strength")["mix"]) == ["A", "A", "A, 150 mm cylinders"]


def test_loads_without_tickets_pair_by_their_order_and_a_late_test_keeps_its_age():
    tests = plant_tests(register([30, 31, 40, 41], age=[7.0, 7, 28, 29]), "compressive_strength")
    assert (list(tests["load"]), list(tests["age"])) == ([0, 1, 0, 1], [7, 7, 28, 28])


def test_a_mistyped_year_does_not_become_today():
    plant = simulated_plant(loads=200)
    latest = plant.rows["date"].max()
    plant.rows.loc[5, "date"] = "2042-01-05"
    assert mix_level(plant, "M1").date == latest


def test_dated_trial_mixes_are_no_plant_record():
    plant = simulated_plant(loads=200)
    trials = plant_data(count=100, date=pd.date_range("2024-01-01", periods=100, freq="3D").astype("str"))
    assert is_dated_record(plant, plant.rows)
    assert not is_dated_record(trials, trials.rows)
