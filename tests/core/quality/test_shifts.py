from dataclasses import replace

import pandas as pd
import pytest

from core.datasets.plant_tests import plant_tests
from core.quality.mix_levels import plant_levels
from tests.simulated_plant import START, known_on, simulated_plant

CHANGE = START + pd.Timedelta(days=200)


def shifts(dataset):
    return plant_levels(plant_tests(dataset, "compressive_strength"), 28).shifts


@pytest.mark.parametrize("drop", [0.1, -0.12])
def test_a_change_of_all_mixes_is_found_once_from_the_early_results(drop):
    (shift,) = shifts(simulated_plant(drop=drop))
    assert abs(shift.since - CHANGE) <= pd.Timedelta(days=7)
    assert pd.Timedelta(days=7) <= shift.signalled - CHANGE <= pd.Timedelta(days=21)
    assert (shift.change, shift.age, shift.mixes) == (pytest.approx(-drop, abs=0.025), 7, ())


def test_the_signal_needs_no_later_result():
    plant = simulated_plant(drop=0.1)
    (shift,) = shifts(plant)
    assert shifts(known_on(plant, shift.signalled + pd.Timedelta(days=2)))
    assert not shifts(known_on(plant, CHANGE + pd.Timedelta(days=6)))


def test_the_seasons_are_no_shift():
    assert shifts(simulated_plant(season=0.04)) == []


def test_one_mistyped_result_is_no_shift():
    plant = simulated_plant()
    plant.rows.loc[[900, 1998], "compressive_strength"] *= [10, 0.1]
    assert shifts(plant) == []


def test_a_turn_to_weaker_mixes_is_no_shift():
    plant = simulated_plant()
    rows = plant.rows
    weak = rows["cement"] < rows["cement"].median()
    assert shifts(plant.only(rows.index[weak == (rows["date"] > "2024-07")])) == []


def test_a_change_of_one_mix_names_it():
    (shift,) = shifts(simulated_plant(drop=0.15, only="M1"))
    assert (shift.mixes, shift.change) == (("M1",), pytest.approx(-0.15, abs=0.03))


@pytest.mark.parametrize(("dropping", "told"), [("B", ["B"]), ("ABC", [None]), ("", [])])
def test_each_plant_is_watched_by_itself_and_a_shift_in_all_is_told_once(dropping, told):
    plants = {name: simulated_plant(ord(name), 600, drop=0.12 * (name in dropping)) for name in "ABC"}
    rows = pd.concat([it.rows.assign(plant=name) for name, it in plants.items()], ignore_index=True)
    found = [it for it in shifts(replace(plants["A"], rows=rows)) if abs(it.since - CHANGE).days < 21]
    assert [it.plant for it in found] == told
