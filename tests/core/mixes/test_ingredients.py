import math

import pandas as pd
import pytest

from core.materials.registry import all_materials
from core.mixes.ingredients import absolute_volume, all_ingredients, defaults, mass_keys, total
from dao.published.built_in import BUILT_IN


def test_every_mass_of_every_material_is_listed():
    for material in all_materials().values():
        assert set(mass_keys(material.inputs)) <= set(all_ingredients())


def test_defaults_are_the_cited_figures(shared):
    cited = pd.read_csv(shared / "datasets" / "ingredients.csv", index_col=0)
    for factor, column in {
        "density": "density_kg_m3",
        "price": "price_usd_per_kg",
        "gwp": "gwp_kg_per_kg",
    }.items():
        found = {key: value for key, value in defaults(factor).items() if key in cited.index}
        assert len(found) > 10 and found == cited[column][list(found)].to_dict()


def test_volume_by_hand():
    masses = pd.DataFrame({"cement": [315.0], "water": [199.4], "sand": [1324.0]})
    assert absolute_volume(masses, air_percent=2)[0] == pytest.approx(0.1 + 0.2 + 0.5 + 0.02)
    assert absolute_volume(masses[["cement"]], densities={"cement": 1575})[0] == pytest.approx(0.2)


def test_an_unknown_figure_counts_only_where_its_ingredient_is_used():
    masses = pd.DataFrame({"cement": [100, 100, math.nan], "glass_powder": [0, 50, 0]})
    assert all_ingredients()["glass_powder"].price is None
    assert total(masses, defaults("price")).tolist() == pytest.approx([12, math.nan, math.nan], nan_ok=True)


def test_the_median_tested_concrete_nearly_fills_a_cubic_metre():
    dataset = BUILT_IN["concrete-yeh"].build()
    assert absolute_volume(dataset.rows[mass_keys(dataset.inputs)]).median() == pytest.approx(0.98, abs=0.01)
