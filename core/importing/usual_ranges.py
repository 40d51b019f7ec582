"""What tables usually hold, and what it costs a reading to depart from that (resources/usual_ranges.toml)."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from core.common.json_values import from_json
from core.materials.categories import ADMIXTURE
from core.materials.registry import resource_table
from core.materials.schema import Field, Input, Material

TOTAL_MASSES = (2350, 3960)  # of ordinary concrete, in kg/m3 and in lb/yd3


@dataclass(frozen=True, kw_only=True)
class UsualRange:
    usual: list[float]
    spread: float = 0.25
    linear: bool = False
    most: float = math.inf
    customary: list[float] = field(default_factory=list)
    units: dict[str, float] = field(default_factory=dict)
    like: list[str] = field(default_factory=list)
    dose: bool = False
    rarity: float | None = None

    def cost(self, value: float) -> float:
        """0 inside the range. Outside, it rises ever more slowly, since some tables are far from usual."""
        low, high = self.usual
        if low <= value <= high or math.isnan(value):
            return 0.0
        edge = low if value < low else high
        distance = value - edge if self.linear else math.log(max(value, 1e-12) / edge)
        return 3 * math.log1p((distance / self.spread) ** 2)

    def cost_of(self, values: np.ndarray) -> float:
        """Of a column's values, without its blanks and zeros."""
        used = np.sort(values[np.isfinite(values) & (values != 0)])
        if not len(used):
            return 0.0
        found = self.cost(used[(len(used) - 1) // 2])
        found += cost("words") * (used[int(0.95 * len(used))] > self.most)
        if self.customary:
            near = np.isclose(np.unique(used)[:, None], self.customary, rtol=0.01).any(axis=1)
            found += min(cost("uncustomary") * (~near).sum(), cost("words"))
        return float(found)


def cost(name: str) -> float:
    return float(costs("costs")[name])


def costs(*path: str) -> dict[str, float]:
    found = resource_table("usual_ranges")
    for name in path:
        found = found.get(name, {})
    return found


@cache
def ranges(section: str = "ranges") -> dict[str, UsualRange]:
    return from_json(dict[str, UsualRange], resource_table("usual_ranges")[section])


def usual(name: str, material: Material) -> UsualRange | None:
    found, typical = ranges().get(name), material.typical.get(name)
    return replace(found, usual=typical, most=max(found.most, typical[1])) if found and typical else found


def usual_amount(item: Field) -> UsualRange | None:
    """The range of an ingredient that is given by mass; None for any other field."""
    if not isinstance(item, Input) or not item.category or not item.is_mass:
        return None
    listed = ranges("ingredients")
    found = next(
        listed[it] for it in (item.resembles or item.key, item.addition_kind, item.category) if it in listed
    )
    return replace(
        found,
        units=found.units or costs("units", "admixture" if item.category in ADMIXTURE else item.category),
    )
