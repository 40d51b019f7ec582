"""TOPSIS, required strength, moisture correction, prices and MPC masses, against hand calculations."""

import math

import numpy as np
import pandas as pd
import pytest

from core.codes.margins import StrengthMargin
from core.common.json_values import from_json, to_json
from core.common.units import UNITS
from core.design.proportioning import DatasetProportioning
from core.design.topsis import closeness
from core.materials.registry import get_material
from core.materials.schema import Input
from core.mixes.batch_weights import AggregateMoisture, BatchOrder, batch_weights
from core.mixes.ingredient_library import IngredientLibrary
from core.mixes.ingredients import Ingredient, Price, SourcedValue, all_ingredients
from core.mixes.mpc_ratios import mix_from_masses
from tests.designs import built_in
from tests.messages import refused

MASSES = {"cement": 350, "fly_ash": 0, "water": 175, "sand": 800, "coarse_aggregate": 1000}


def test_topsis():
    # Both columns have length 3. Times 3 and weighted, the rows are (0.6, 0.4) and twice (1.2, 0.8).
    # Best (1.2, 0.4), worst (0.6, 0.8). The first is 0.6 from the best and 0.4 from the worst.
    assert closeness(np.array([[1, 1], [2, 2], [2, 2]]), [0.6, 0.4], [True, False]) == pytest.approx(
        [0.4, 0.6, 0.6]
    )
    # Lengths 7 and 9. The middle row is (3/7, 3/9) from the best and (1/7, 4/9) from the worst.
    found = closeness(np.array([[2, 1], [3, 4], [6, 8]]), [1, 1], [True, False])
    to_best, to_worst = math.hypot(3 / 7, 3 / 9), math.hypot(1 / 7, 4 / 9)
    assert found == pytest.approx([49 / 85, to_worst / (to_best + to_worst), 36 / 85])


def test_topsis_of_one_mix_or_of_a_column_of_zeros():
    assert closeness(np.array([[3.0, 4.0]]), [1, 1], [True, False]).tolist() == [1]
    assert closeness(np.array([[0.0, 1.0], [0.0, 2.0]]), [1, 1], [True, False]).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("rule", "specified", "required"),
    [
        (StrengthMargin(), 30, 30),
        (StrengthMargin("eurocode"), 30, 38),
        (StrengthMargin("eurocode", changed={"margin": 6}), 30, 36),
        (StrengthMargin("aci"), 20, 27),
        (StrengthMargin("aci"), 21, 29.3),
        (StrengthMargin("aci"), 35, 43.3),
        (StrengthMargin("aci"), 50, 60),
        (StrengthMargin("aci", 3), 30, 34.02),  # 30 + 1.34 x 3 beats 30 + 2.33 x 3 - 3.5
        (StrengthMargin("aci", 5), 30, 38.15),  # 30 + 2.33 x 5 - 3.5 beats 36.7
        (StrengthMargin("aci", 4), 50, 55.36),  # 50 + 1.34 x 4 beats 45 + 9.32
        (StrengthMargin("aci", 6), 50, 58.98),  # 45 + 2.33 x 6 beats 58.04
    ],
)
def test_required_strength(rule, specified, required):
    assert rule.required(specified) == pytest.approx(required)


def test_moisture_correction():
    # Sand: 800 x 106 / 101 = 839.60, or 39.60 kg of free water. Stone: 1000 x 100.5 / 102 = 985.29.
    damp = {"sand": AggregateMoisture(6, 1), "coarse_aggregate": AggregateMoisture(0.5, 2)}
    lines = {
        it.ingredient.key: it
        for it in batch_weights(MASSES, all_ingredients(), BatchOrder(500, "L", 10, damp))
    }
    assert {key: line.corrected for key, line in lines.items()} == pytest.approx(
        {"cement": 350, "water": 150.10, "sand": 839.60, "coarse_aggregate": 985.29}, abs=0.01
    )
    assert lines["cement"].weight == pytest.approx(350 * 0.5 * 1.1)
    assert sum(line.corrected for line in lines.values()) == pytest.approx(sum(MASSES.values()))


def test_a_cubic_yard_is_27_cubic_feet():
    assert BatchOrder(27, "ft3").mixed == pytest.approx(BatchOrder(1, "yd3").mixed) == pytest.approx(0.764555)


def test_aggregate_wetter_than_the_mix_is_refused():
    with refused("aggregates_too_wet"):
        batch_weights(MASSES, all_ingredients(), BatchOrder(1, moistures={"sand": AggregateMoisture(30, 1)}))


@pytest.mark.parametrize(
    ("price", "per", "per_kg"),
    [
        (120, "tonne", 0.12),
        (907.18474, "ton", 1),
        (2.5, "litre", 2),
        (37.85411784, "gallon", 8),
        (1, "lb", 2.204623),
    ],
)
def test_prices_per_kilogram(price, per, per_kg):
    item = Ingredient(key="x", label="X", density=SourcedValue(1250, ""), price=Price(price, "", per))
    assert IngredientLibrary().with_ingredient(item).factors("price")["x"] == pytest.approx(per_kg)
    assert IngredientLibrary().price_per(item, "kg") == pytest.approx(per_kg)


def test_a_price_by_volume_is_unknown_without_a_density_and_a_free_one_is_known():
    library = IngredientLibrary().with_ingredient(Ingredient(key="x", label="X", price=Price(2, "", "litre")))
    library = library.with_ingredient(Ingredient(key="y", label="Y", price=Price(0, "")))
    assert "x" not in library.factors("price")
    assert library.factors("price")["y"] == 0


def test_dollars_are_never_shown_as_another_currency():
    assert IngredientLibrary().in_currency("eur", None).factors("price") == {}
    euros = (
        IngredientLibrary()
        .in_currency("EUR", 0.9)
        .with_ingredient(Ingredient(key="x", label="X", price=Price(9, "", "kg", "EUR")))
    )
    assert euros.factors("price")["cement"] == pytest.approx(0.108)
    assert euros.in_currency("USD", None).factors("price")["x"] == pytest.approx(10)
    assert from_json(IngredientLibrary, to_json(euros)) == euros


def test_an_added_ingredient_is_matched_to_a_column_by_its_name():
    added = Ingredient(key="calcined_clay", label="Calcined clay", density=SourcedValue(2500, ""))
    column = Input(key="own_1", label="calcined clay", kind="ingredient", unit="kg/m3")
    library = (
        IngredientLibrary().with_ingredient(added).for_material(get_material("concrete").extended([column]))
    )
    assert library.factors("density")["own_1"] == 2500
    with refused("already_in_table"):
        library.new("CEMENT")


def test_mpc_ratios_become_masses():
    # In 100 kg of binder: 10 fly ash, 5 silica fume, 17 KDP, and 68 MgO of which 8 are light-burnt.
    ratios = {
        "mgo_phosphate_ratio": 4,
        "phosphate": "KDP",
        "light_burnt_ratio": 8 / 60,
        "borax_mgo_ratio": 0.05,
        "fly_ash_percent": 10,
        "silica_fume_percent": 5,
        "water_binder_ratio": 0.14,
        "sand_binder_ratio": 1,
        "steel_fibre_percent": 2,
    }
    parts = {"dead_burnt_mgo": 60, "light_burnt_mgo": 8, "kdp": 17, "adp": 0, "fly_ash": 10, "silica_fume": 5}
    parts |= {"borax": 3.4, "water": 14, "sand": 100}
    litres = 68 / 3.6 + 17 / 2.34 + 10 / 2.565 + 5 / 2.2 + 3.4 / 1.73 + 14 / 0.997 + 100 / 2.648
    expected = {key: part * 960.4 / litres for key, part in parts.items()} | {"steel_fibre": 0.0196 * 7870}
    rows = pd.DataFrame([ratios, ratios | {"fly_ash_percent": 90, "silica_fume_percent": 20}])
    masses = DatasetProportioning.of(built_in("mpc-demo"), IngredientLibrary()).masses(rows)
    assert masses.iloc[0].to_dict() == pytest.approx(expected)
    weighed = masses.iloc[0].to_dict()
    back = mix_from_masses(get_material("mpc"), weighed)
    assert {key: back[key] for key in ratios} == pytest.approx(ratios)
    assert masses.iloc[1].isna().all()  # a binder cannot be 110 % additions


@pytest.mark.parametrize(("specified", "required"), [(2500, 3500), (3000, 4200), (5000, 6200), (6000, 7300)])
def test_required_strength_in_psi_is_at_least_that_of_the_inch_pound_code(specified, required):
    psi = UNITS["psi"]
    assert required <= psi.from_si(StrengthMargin("aci").required(psi.to_si(specified))) < required + 30
