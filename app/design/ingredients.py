"""The stored ingredient library, and the yield, cost and GWP of a typed mix."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import pandas as pd

from app.datasets import catalogue
from app.design.assumptions import assumed_figures, solution_notes
from core.common import units
from core.common.cells import BLANK, cell_or_blank
from core.common.messages import msg
from core.datasets.dataset import Dataset
from core.datasets.defaults import usual_value
from core.design.proportioning import DatasetProportioning
from core.design.quantities import available_quantities
from core.materials.own_ingredients import with_own_ingredients
from core.materials.schema import Input, Mix, Value, is_blank
from core.mixes.ingredient_library import FACTORS, IngredientLibrary
from core.mixes.ingredients import Factor
from dao.store.named_values import NamedValues

_STORE = NamedValues("ingredients", IngredientLibrary)
YIELD_TOLERANCE = 0.02  # of the volume: a smaller error in the yield is within that of typical densities


@dataclass(frozen=True)
class MixTotals:
    figures: dict[str, tuple[str, str]]  # a label and a cell by key; empty where the masses are unknown
    warning: str = ""
    notes: tuple[str, ...] = ()


def load_ingredient_library(dataset: Dataset | None = None) -> IngredientLibrary:
    """The user's figures, or those that came with the dataset if it is a colleague's study."""
    return _STORE.get(_table_name(dataset)) or IngredientLibrary()


def load_proportioning(dataset: Dataset) -> DatasetProportioning:
    return DatasetProportioning.of(dataset, load_ingredient_library(dataset))


def save_ingredient_library(library: IngredientLibrary, dataset: Dataset | None = None) -> None:
    _STORE.write(_table_name(dataset), library)


def _table_name(dataset: Dataset | None) -> str:
    return (dataset and dataset.provenance.study_id) or "table"


def with_stored_ingredients(library: IngredientLibrary) -> IngredientLibrary:
    """The library with an entry for each ingredient of the user's stored datasets."""
    for info in catalogue.list_datasets():
        if info.own and not info.provenance.study_id:
            library = library.for_material(catalogue.open_dataset(info.name).material)
    return library


def mix_totals(dataset: Dataset, mix: Mix, system: units.System = "SI", priced: bool = True) -> MixTotals:
    """Water / binder, yield, density, cost and GWP. The last three are of the concrete that the mix makes.

    Unless `priced`, nothing is said of cost.
    """
    proportioning = load_proportioning(dataset)
    if proportioning.why_no_masses:
        return MixTotals({})
    known, proportioning = available_quantities(proportioning), with_added_ingredients(proportioning, mix)
    # This runs at every keystroke, for which `complete_mix` is too slow.
    rows = pd.DataFrame([{item.key: _value_or_default(dataset, item, mix) for item in proportioning.inputs}])
    facts, masses = proportioning.totals(rows).iloc[0], proportioning.masses(rows).iloc[0]
    volume, volume_unit = facts["volume"] or math.nan, "yd³" if system == "US" else "m³"

    air = proportioning.air_content(rows).iloc[0]
    scale = (1 - air / 100) / (volume - air / 100 or math.nan)

    def per_volume(key: str, unit: str) -> str:
        value = facts[key] * scale
        return BLANK if math.isnan(value) else units.shown(unit, system).text(value)

    figures = {  # the notes say why one is blank
        "water_binder": ("Water/binder", cell_or_blank(facts["water_binder"], 3)),
        "yield": ("Yield", cell_or_blank(volume, 3, volume_unit)),
        "density": ("Density", per_volume("total_mass", "kg/m3")),
    } | {key: (item.label, per_volume(key, item.unit)) for key, item in known.items() if item.kind == "total"}
    basis = f"Cost and global warming potential (GWP) are for a full {volume_unit}."
    if not priced:
        figures.pop("cost", None)
        basis = f"Global warming potential (GWP) is for a full {volume_unit}."
    notes = [msg("totals_basis", f"With {units.plain(air, 3)} % air. {basis}")]
    factor: Factor
    for factor, name in FACTORS.items():
        unknown = masses.index[masses > 0].difference(list(proportioning.library.factors(factor)), sort=False)
        if len(unknown) and (priced or factor != "price"):
            notes.append(
                msg(
                    "ingredient_figure_unknown",
                    f"No {name} for: {', '.join(proportioning.ingredients[key].label for key in unknown)}.",
                )
            )
    used = [proportioning.ingredients[key] for key in masses.index[masses > 0]]
    notes += solution_notes(proportioning, rows)
    notes += assumed_figures(used, [factor for factor in FACTORS if priced or factor != "price"])
    warning = ""
    if abs(volume - 1) > YIELD_TOLERANCE:
        warning = msg(
            "yield_is_off",
            f"This mix fills {volume:.3f} {volume_unit}, not 1. For the same proportions, "
            f"multiply every mass by {scale:.3f}.",
        )
    elif proportioning.material.ratios and masses.isna().all():
        warning = msg(
            "ratios_give_no_masses",
            "These ratios give no masses: check for a blank, for shares over 100 %, and the densities.",
        )
    return MixTotals(figures, warning, tuple(notes))


def with_added_ingredients(proportioning: DatasetProportioning, mix: Mix) -> DatasetProportioning:
    """The proportioning with the ingredients that the mix has and its dataset lacks."""
    material = with_own_ingredients(proportioning.material, mix)
    added = [
        item
        for item in material.inputs
        if (item.is_mass or (item.kind == "ingredient" and item.unit == "%"))
        and item not in proportioning.inputs
        and not is_blank(mix.get(item.key, math.nan))
    ]
    if not added:
        return proportioning
    inputs, library = (*proportioning.inputs, *added), proportioning.library.for_material(material)
    return replace(proportioning, material=material, inputs=inputs, library=library)


def _value_or_default(dataset: Dataset, item: Input, mix: Mix) -> Value:
    value = mix.get(item.key, math.nan)
    return usual_value(dataset, item) if is_blank(value) else value
