"""Activators count as water and dry solids."""

import math
from dataclasses import replace

import pandas as pd
import pytest

from app.design.ingredients import mix_totals
from core.common.json_values import from_json
from core.design.proportioning import DatasetProportioning
from core.design.quantities import available_quantities
from core.materials.registry import get_material
from core.materials.schema import Input
from core.mixes.batch_weights import AggregateMoisture, BatchOrder, batch_weights
from core.mixes.ingredient_library import IngredientLibrary
from core.mixes.ingredients import Ingredient, Price, all_ingredients
from core.mixes.solutions import mixing_water
from tests.geopolymers import MIX, dataset_of
from tests.messages import refused


def totals(dataset, library=None):
    return DatasetProportioning.of(dataset, library or IngredientLibrary()).totals(dataset.rows).iloc[0]


def test_cost_and_gwp_by_hand():
    found = totals(dataset_of([MIX]))
    assert found["cost"] == pytest.approx(12 + 9 + 18 * 0.38 + 44 * 0.8 + 0.02 + 13.6 + 18)
    assert found["gwp"] == pytest.approx(2.4 + 14.7 + 18 * 1.915 + 44 * 1.222 + 0.01 + 9.4)
    assert (found["total_mass"], found["binder"], found["ggbs_share"]) == (2440, 400, 25)


@pytest.mark.parametrize(
    ("changes", "water"),
    [
        ({}, 32 + 56 + 10),
        ({"hydroxide_molarity": 8}, 37 + 56 + 10),
        ({"hydroxide_molarity": 15}, 29 + 56 + 10),
        ({"hydroxide_molarity": 0}, 32 + 56 + 10),
        ({"silicate_solids": 35}, 32 + 65 + 10),
        ({"water": 0}, 32 + 56),
    ],
)
def test_the_water_in_the_solutions_counts(changes, water):
    dataset = dataset_of([MIX | changes])
    assert totals(dataset)["water_binder"] == pytest.approx(water / 400)
    proportioning = DatasetProportioning.of(dataset, IngredientLibrary())
    for_codes = proportioning.binder_masses(dataset.rows, proportioning.amounts(dataset.rows))
    assert for_codes["water"] == pytest.approx([water])
    assert mixing_water(dataset.rows, dataset.inputs) == pytest.approx([water])


def test_a_price_per_litre_is_for_the_solution():
    silicate = replace(all_ingredients()["sodium_silicate"], price=Price(0.6, "Quote", "litre"))
    change = totals(dataset_of([MIX]), IngredientLibrary().with_ingredient(silicate)) - totals(
        dataset_of([MIX])
    )
    assert change["cost"] == pytest.approx(100 / 1.5 * 0.6 - 44 * 0.8)


def test_a_typed_mix_says_what_is_assumed():
    notes = " ".join(mix_totals(dataset_of([MIX]), MIX).notes)
    assert "hydroxide solution 36 %;" in notes
    assert "silicate solution 44 % (assumed)" in notes and "assumed price" in notes
    given = MIX | {"silicate_solids": 38.0}
    assert "assumed" not in " ".join(mix_totals(dataset_of([given]), given, priced=False).notes)


def test_a_figure_stored_without_the_mark_is_not_assumed():
    stored = {
        "key": "x",
        "label": "X",
        "density": {"value": 2000, "source": "Mine"},
        "price": None,
        "gwp": None,
    }
    assert not from_json(Ingredient, stored).density.assumed


def test_a_batch_without_extra_water_takes_dry_aggregate_and_refuses_wet():
    masses = {key: mass for key, mass in MIX.items() if key not in ("water", "hydroxide_molarity")}
    used = {key: all_ingredients()[key] for key in masses}
    water = batch_weights(masses, used, BatchOrder(1, moistures={"sand": AggregateMoisture(0, 2)}))[-1]
    assert (water.ingredient.key, water.design, water.weight) == ("water", 0, pytest.approx(680 * 2 / 102))
    with refused("aggregates_too_wet", "activator"):
        batch_weights(masses, used, BatchOrder(1, moistures={"sand": AggregateMoisture(4, 1)}))


def own_mortar(categories):
    masses = {"opc": 650, "silica_fume": 80, "sand": 1315, "water": 241, "sp": 2}
    inputs = [
        Input(key=key, label=key, kind="ingredient", unit="kg/m3", low=0, **categories.get(key, {}))
        for key in masses
    ]
    return dataset_of(pd.DataFrame([masses]), get_material("custom").extended(inputs))


def test_a_custom_table_counts_by_its_categories():
    like = {
        "opc": "cement",
        "silica_fume": "silica_fume",
        "sand": "sand",
        "water": "water",
        "sp": "superplasticiser",
    }
    found = totals(
        own_mortar(
            {key: {"category": all_ingredients()[it].category, "resembles": it} for key, it in like.items()}
        )
    )
    assert found["water_binder"] == pytest.approx(241 / 730)
    assert found["volume"] == pytest.approx(1.003, abs=0.001)
    assert found["cost"] == pytest.approx(78 + 44 + 26.3 + 0.482 + 6)


def test_a_custom_table_has_no_water_binder_until_its_binder_has_a_category():
    dataset, library = own_mortar({}), IngredientLibrary()
    assert math.isnan(totals(dataset)["water_binder"])
    assert "water_binder" not in available_quantities(DatasetProportioning.of(dataset, library))
    library = library.with_ingredient(replace(library.get("opc"), category="cement"))
    assert totals(dataset, library)["water_binder"] == pytest.approx(241 / 730)
