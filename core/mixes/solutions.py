"""Activators, which are weighed as solutions: their share of solids, and the water that they bring."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from core.common.json_values import from_json
from core.materials.categories import ACTIVATOR, CATEGORIES
from core.materials.registry import resource_table
from core.materials.schema import Input

Columns: TypeAlias = pd.DataFrame | Mapping[str, Any]  # a number or an array for each input, by key


@dataclass(frozen=True, kw_only=True)
class Solution:
    """An entry of `solutions` in resources/ingredients.toml. Solids are in per cent of its mass."""

    typical_solids: float
    given_by: str = ""  # the key of the input that gives its solids or, with `molarities`, its molarity
    molarities: tuple[float, ...] = ()
    solids: tuple[float, ...] = ()  # at each of `molarities`

    def is_given(self, rows: Columns) -> np.ndarray:
        """Whether each mix states the concentration. A concentration of 0 is one that is not stated."""
        return self._concentration(rows) > 0

    def solids_share(self, rows: Columns) -> np.ndarray:
        """The kg of solids in a kg of the solution, for each mix or for all of them."""
        given = self._concentration(rows)
        percent = np.interp(given, self.molarities, self.solids) if self.molarities else given
        return np.where(given > 0, percent, self.typical_solids) / 100

    def _concentration(self, rows: Columns) -> np.ndarray:
        return np.asarray(rows.get(self.given_by, np.nan), float)


@cache
def solution(*keys: str) -> Solution:
    """That of the first of these ingredients that is a listed solution, or else that of any activator."""
    listed = resource_table("ingredients")["solutions"]
    return from_json(Solution, listed[next((it for it in keys if it in listed), CATEGORIES[ACTIVATOR].usual)])


def mixing_water(rows: Columns, inputs: Iterable[Input]) -> np.ndarray:
    """Each mix's water in kg/m³, with that in its solutions. `rows` has a column for each of `inputs`."""
    water = np.zeros(())
    for item in inputs:
        if item.category == "water":
            water = water + np.asarray(rows[item.key], float)
        elif item.category == ACTIVATOR:
            share = 1 - solution(item.key, item.resembles).solids_share(rows)
            water = water + np.asarray(rows[item.key], float) * share
    return water
