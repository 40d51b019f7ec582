"""The default density, price and GWP of each ingredient, and the volume that a mix fills."""

from __future__ import annotations

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Literal

import resources
from core.materials import Input

if TYPE_CHECKING:
    import pandas as pd

Factor = Literal["density", "price", "gwp"]


@dataclass(frozen=True)
class Cited:
    value: float
    source: str


@dataclass(frozen=True, kw_only=True)
class Ingredient:
    """None is unknown, which is not zero."""

    key: str
    label: str
    density: Cited | None = None  # kg/m3 of the solid or liquid itself
    price: Cited | None = None  # US dollars per kg
    gwp: Cited | None = None  # kg CO2e per kg


@cache
def all_ingredients() -> dict[str, Ingredient]:
    table = tomllib.loads((resources.FOLDER / "ingredients.toml").read_text("utf-8"))
    return {
        key: Ingredient(
            key=key,
            label=entry.pop("label"),
            **{name: Cited(float(it["value"]), table["sources"][it["source"]]) for name, it in entry.items()},
        )
        for key, entry in table["ingredients"].items()
    }


def defaults(factor: Factor) -> dict[str, float]:
    """By ingredient, without those for which it is unknown."""
    cited = {key: getattr(item, factor) for key, item in all_ingredients().items()}
    return {key: figure.value for key, figure in cited.items() if figure}


def mass_keys(inputs: Iterable[Input]) -> list[str]:
    """The inputs that are an ingredient's mass in a cubic metre."""
    return [item.key for item in inputs if item.kind == "ingredient" and item.unit == "kg/m3"]


def total(masses: pd.DataFrame, per_kg: Mapping[str, float]) -> pd.Series:
    """Each row's sum of mass times factor, such as its cost.

    NaN where a mass is blank, or where the mix uses an ingredient whose factor is unknown.
    """
    factors = [per_kg.get(key, float("nan")) for key in masses]
    return masses.mul(factors).mask(masses == 0, 0).sum(axis=1, skipna=False)


def absolute_volume(
    masses: pd.DataFrame, air_percent: float | pd.Series = 0.0, densities: Mapping[str, float] | None = None
) -> pd.Series:
    """The m³ that each row's masses and air fill: 1 for a mix of the right yield. NaN as for `total`."""
    known = defaults("density") if densities is None else densities
    return total(masses, {key: 1 / density for key, density in known.items()}) + air_percent / 100
