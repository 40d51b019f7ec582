"""The proportioning of the mixes of one dataset, with the design rules of its material."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from core.common.messages import msg
from core.common.text import listed
from core.datasets.dataset import Dataset
from core.design.design_rules import DesignRules, design_rules
from core.importing.word_matching import ratio_to_binder
from core.materials.schema import Material, in_categories, in_sentence
from core.mixes.air import USUAL_AIR
from core.mixes.ingredient_library import IngredientLibrary
from core.mixes.ingredients import Ingredient, absolute_volume
from core.mixes.proportions import Proportioning

_MIN_LISTED_VOLUME = 0.8  # m3: tested mixes that fill less than this leave a main ingredient unlisted
_MOST_UNCATEGORISED = 0.05  # of the binder's mass: more could change water/binder


@dataclass(frozen=True, kw_only=True)
class DatasetProportioning(Proportioning):
    dataset: Dataset

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        library: IngredientLibrary,
        air: float = USUAL_AIR,
        extras: Mapping[str, float] = {},
    ) -> DatasetProportioning:
        material = _with_own_ratios(dataset)
        return cls(material, dataset.inputs, library.for_material(material), air, extras, dataset=dataset)

    @property
    def rules(self) -> DesignRules:
        return design_rules(self.material.id)

    @cached_property
    def ingredients(self) -> dict[str, Ingredient]:
        """Each under the name that the dataset has for it."""
        labels = {item.key: item.label for item in self.inputs if item.is_mass}
        found = {key: self.library.get(key) for key in self.keys}
        return {key: replace(it, label=labels.get(key, it.label)) for key, it in found.items()}

    @cached_property
    def binders(self) -> list[str]:
        """None where the data names no binder, and a mass without a category may well be part of it."""
        found = self.in_categories(*self.material.binder)
        if self.material.ratios or in_categories(self.inputs, *self.material.binder):
            return found
        means = self.dataset.included.reindex(columns=self.keys).mean()
        return [] if means[self.in_categories("")].sum() > _MOST_UNCATEGORISED * means[found].sum() else found

    @cached_property
    def why_no_masses(self) -> str:
        """Why a mix of this dataset cannot be turned into the masses of a cubic metre, or ""."""
        name, held = self.dataset.name, {item.key for item in self.dataset.inputs}
        if not self.raw:
            return f"{name} does not give its mixes as masses per unit volume."
        if self.material.ratios:
            needed = [
                it for it in self.dataset.material.inputs if it.essential or it.key in self.material.chosen
            ]
            lacking = [
                in_sentence(it.label) for it in needed if it.kind == "ingredient" and it.key not in held
            ]
            if lacking:
                return msg(
                    "masses_unknown",
                    f"{name} does not give {listed(lacking, 'or')}, so its masses are unknown. Load the "
                    "table again with that as a column, or as a constant that is the same in every row.",
                )
            return ""
        # An unknown density is taken as water's. That overstates the volume, so the mix counts as
        # complete and the user is asked for the density.
        densities = dict.fromkeys(self.by_mass, 1000.0) | self.densities
        volume = absolute_volume(self.dataset.included.filter(self.by_mass), 0, densities).dropna()
        if len(volume) and volume.median() < _MIN_LISTED_VOLUME:
            return f"{name} lists only part of each mix: {100 * volume.median():.0f} % of its volume."
        return ""

    @property
    def has_paste(self) -> bool:
        """Whether its mixes are known as masses, with both cement and water."""
        return bool(self.in_categories("cement") and self.in_categories("water") and not self.why_no_masses)

    def at_yield(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The same proportions, filling exactly one cubic metre. A mix of unknown volume stays as it is."""
        if self.why_no_masses or self.material.ratios:
            return rows
        masses = rows[self.by_mass].astype(float)
        solid = absolute_volume(masses, 0, self.densities).replace(0, np.nan)
        scale = ((1 - self.air_content(rows) / 100) / solid).fillna(1)
        return rows.assign(**masses.mul(scale, axis=0))


def _with_own_ratios(dataset: Dataset) -> Material:
    """The dataset's material, in which each column of the user's own that is a ratio to binder has a mass."""
    material = dataset.material
    for item in dataset.inputs if material.ratios else ():
        is_ratio = item.kind == "ingredient" and not (item.is_choice or item.is_mass)
        if is_ratio and (ratio := ratio_to_binder(item.label, material)):
            material = replace(material, ratios=(*material.ratios, replace(ratio, key=item.key)))
    return material
