"""Ingredients of the user's own count by their category."""

import pandas as pd
import pytest

from core.common.json_values import from_json, to_json
from core.datasets.dataset import Dataset
from core.datasets.defaults import complete_mix
from core.datasets.provenance import Provenance
from core.design.proportioning import DatasetProportioning
from core.materials.registry import StoredMaterial, all_materials, get_material
from core.materials.schema import Input
from core.materials.specimens import parse_specimen, specimen_key
from core.mixes.ingredient_library import IngredientLibrary


def own(key, category, resembles, kind=""):
    details = {"category": category, "resembles": resembles, "addition_kind": kind}
    return Input(key=key, label=key, kind="ingredient", unit="kg/m3", low=0, **details)


MATERIAL = get_material("concrete").extended(
    [
        own("clay", "addition", "pozzolan", "pozzolan"),
        own("dust", "fine_aggregate", "sand"),
        own("small_stone", "coarse_aggregate", "coarse_aggregate"),
        own("large_stone", "coarse_aggregate", "coarse_aggregate"),
    ]
)
MIX = {"cement": 300, "clay": 60, "limestone_powder": 40, "water": 180, "sand": 600, "dust": 200}
ROWS = pd.DataFrame([MIX | {"small_stone": 250, "large_stone": 750}], dtype=float)
DATASET = Dataset(name="lab", material=MATERIAL, rows=ROWS, provenance=Provenance())


def test_every_declared_mass_but_rubber_has_a_category():
    masses = [item for material in all_materials().values() for item in material.inputs if item.is_mass]
    assert {item.key for item in masses if not item.category} == {"rubber"}


def test_derived_features_go_by_category():
    features = {feature.key: feature for feature in MATERIAL.derived_features}
    assert "clay" in features["water_binder"].over and "limestone_powder" not in features["water_binder"].over
    assert features["sand_share"].sum == {"sand": 1, "dust": 1}


def test_totals_go_by_category_and_a_second_sand_starts_with_the_figures_of_sand():
    proportioning = DatasetProportioning.of(DATASET, IngredientLibrary())
    totals = proportioning.totals(ROWS).iloc[0]
    assert (totals["binder"], totals["water_binder"], totals["total_mass"]) == (360, 0.5, 2380)
    volume = 300 / 3150 + 60 / 2500 + 40 / 2640 + 180 / 997 + 800 / 2648 + 1000 / 2680 + 0.02
    assert totals["volume"] == pytest.approx(volume)
    prices = proportioning.library.factors("price")
    assert prices["dust"] == prices["sand"] and "clay" not in prices


def test_sand_alone_is_all_the_sand_and_beside_another_is_only_itself():
    keys = ["sand", "dust", "small_stone", "large_stone"]
    mix, filled = complete_mix(DATASET, {"cement": 300, "water": 180, "sand": 400, "coarse_aggregate": 1200})
    assert [mix[key] for key in keys] == [300, 100, 300, 900] and set(keys) <= set(filled)
    assert not mix["coarse_aggregate"]
    assert complete_mix(DATASET, mix)[0] == mix
    mix, _ = complete_mix(DATASET, {"cement": 300, "water": 180, "sand": 400, "dust": 0})
    assert (mix["sand"], mix["dust"]) == (400, 0)


def test_a_stored_column_of_the_users_own_outlives_a_declared_one_of_the_same_key():
    share = Input(key="metakaolin", label="MK", kind="ingredient", unit="%")
    material = from_json(
        StoredMaterial, to_json(StoredMaterial.of(get_material("concrete").extended([share])))
    ).material
    assert [item for item in material.inputs if item.key == "metakaolin"] == [share]


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("cube", "cube-150"),
        ("100 mm cubes", "cube-100"),
        ("150x150x150", "cube-150"),
        ("Ø100 × 200", "cylinder-100"),
        ("6x12", "cylinder-150"),
        ("cyl 15 cm", "cylinder-150"),
        ("70.6 cube", "cube-70"),
        ("cubes and cylinders", ""),
        ("40x40x160", ""),
        ("unknown", ""),
    ],
)
def test_a_specimen_in_the_words_of_a_lab(text, key):
    assert specimen_key(text) == key


def test_a_four_inch_cylinder_keeps_its_own_area():
    assert parse_specimen("4x8").area == pytest.approx(8107.3, abs=0.1)
