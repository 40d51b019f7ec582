"""A limit that a mix must keep.

The search, the message for no solution and an adjustment walk one list of them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from core.codes.checks import MixLimit
from core.common.units import System

# Evaluated mixes. A search uses arrays, which are quicker than a table.
Columns: TypeAlias = pd.DataFrame | dict[str, np.ndarray]
OfMixes: TypeAlias = Callable[[Columns], Any]
Failure: TypeAlias = Callable[[pd.DataFrame, System], str]  # why one mix breaks a limit, and what would help

_WEIGHT = 10  # of proportions against predicted results, so that the closest infeasible mix can be made
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Constraint:
    limit: MixLimit
    value: OfMixes
    bound: OfMixes  # it may depend on the mix
    failure: Failure
    margin: OfMixes | None = None  # by which a predicted result must pass
    predicted: bool = False  # it needs a model
    for_new_mixes: bool = False  # a mix in production has proved itself, and need not keep it
    field: str = ""  # the entry of the specification that it comes from

    def shortfall(self, evaluated: Columns) -> np.ndarray:
        """By how much each mix misses it, as a share of its bound; 0 or less if it passes."""
        value, bound = np.asarray(self.value(evaluated), float), np.asarray(self.bound(evaluated), float)
        margin = self.margin(evaluated) if self.margin else 0
        gap = (bound - value if self.limit.least else value - bound) + margin
        return np.asarray(gap / np.where(bound != 0, np.abs(bound), 1) - _ROUNDING)


def column(name: str) -> OfMixes:
    return lambda evaluated: evaluated[name]


def constant(value: float) -> OfMixes:
    return lambda _: value


def violation(constraints: Iterable[Constraint], evaluated: Columns) -> np.ndarray:
    """The weighted sum of each mix's shortfalls; 0 for a mix that keeps them all. A blank counts as large."""
    total = np.zeros(len(evaluated[next(iter(evaluated))]))
    for one in constraints:
        shortfall = np.maximum(one.shortfall(evaluated), 0)
        total += np.where(np.isnan(shortfall), 1e3, shortfall) * (1 if one.margin else _WEIGHT)
    return total
