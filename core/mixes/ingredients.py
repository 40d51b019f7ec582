"""The default density, price and GWP of each ingredient, and the volume that a mix fills."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

import numpy as np
import pandas as pd

from core.materials.registry import resource_table
from core.materials.schema import Input

Factor = Literal["density", "price", "gwp"]


@dataclass(frozen=True)
class SourcedValue:
    value: float
    source: str
    assumed: bool = field(default=False, kw_only=True)  # no source confirms it


@dataclass(frozen=True)
class Price(SourcedValue):
    per: str = "kg"
    currency: str = "USD"


@dataclass(frozen=True, kw_only=True)
class Ingredient:
    """A raw material and its figures. A figure of None is unknown, which is not zero.

    The price and the GWP of an activator are those of its dry solids.
    """

    key: str
    label: str
    category: str = ""  # a key of CATEGORIES, or "" where none fits
    addition_kind: str = ""
    density: SourcedValue | None = None  # kg/m3 of the solid or liquid itself
    price: Price | None = None
    gwp: SourcedValue | None = None  # kg CO2e per kg


FIGURE_KINDS: dict[str, type[SourcedValue]] = {"density": SourcedValue, "price": Price, "gwp": SourcedValue}


@cache
def all_ingredients() -> dict[str, Ingredient]:
    table = resource_table("ingredients")
    found = {}
    for key, listed in table["ingredients"].items():
        entry = dict(listed)
        for name, kind in FIGURE_KINDS.items():
            if name in entry:
                value, source = float(entry[name]["value"]), table["sources"][entry[name]["source"]]
                entry[name] = kind(value, source, assumed=entry[name].get("assumed", False))
        found[key] = Ingredient(key=key, **entry)
    return found


def defaults(factor: Factor) -> dict[str, float]:
    """The default value of a factor by ingredient, without those for which it is unknown."""
    sourced = {key: getattr(item, factor) for key, item in all_ingredients().items()}
    return {key: figure.value for key, figure in sourced.items() if figure}


def mass_keys(inputs: Iterable[Input]) -> list[str]:
    """The inputs that are an ingredient's mass in a cubic metre."""
    return [item.key for item in inputs if item.is_mass]


def typical_densities(inputs: Iterable[Input]) -> dict[str, float]:
    """The default density in kg/m³ of each mass among the inputs, where one is known."""
    known = defaults("density")
    names = {item.key: item.resembles or item.key for item in inputs if item.is_mass}
    return {key: known[name] for key, name in names.items() if name in known}


def total(masses: pd.DataFrame, per_kg: Mapping[str, float]) -> pd.Series:
    """Each row's sum of mass times factor, such as its cost.

    NaN where a mass is blank, or where the mix uses an ingredient whose factor is unknown.
    """
    factors = np.array([per_kg.get(key, np.nan) for key in masses])
    return pd.Series(weighted_sum(masses.to_numpy(float), factors), masses.index)


def weighted_sum(amounts: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """`total` on arrays, with NaN for an unknown factor."""
    return np.where(amounts == 0, 0, amounts * factors).sum(axis=1)


def absolute_volume(
    masses: pd.DataFrame, air_percent: float | pd.Series = 0.0, densities: Mapping[str, float] | None = None
) -> pd.Series:
    """The m³ that each row's masses and air fill: 1 for a mix of the right yield. NaN as for `total`."""
    known = defaults("density") if densities is None else densities
    return total(masses, {key: 1 / density for key, density in known.items()}) + air_percent / 100
