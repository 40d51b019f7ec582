"""The tested ratios of the activators, to one another and to the binder.

Each amount can be within its tested range while their ratio gives a flash set, or no set at all.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from core.codes.checks import Check, own_limit
from core.design.problem import DesignProblem
from core.design.proportioning import DatasetProportioning
from core.materials.categories import ACTIVATOR
from core.materials.schema import in_sentence

_ROUNDING = 0.01  # of a ratio: the least width of its range, so that whole kilograms can meet a fixed one


@dataclass(frozen=True)
class ActivatorRatio:
    """The summed mass of the ingredients `of`, over that of the ingredients `over`."""

    key: str
    label: str
    of: list[str]
    over: list[str]
    low: float
    high: float

    def checks(self, proportioning: DatasetProportioning, amounts: np.ndarray) -> list[Check]:
        value = _ratios(proportioning, amounts, self.of, self.over)
        return [
            Check(own_limit(f"min_{self.key}", self.label, "", "Lowest tested"), value, self.low),
            Check(own_limit(f"max_{self.key}", self.label, "", "Highest tested", False), value, self.high),
        ]


def activator_ratios(problem: DesignProblem) -> list[ActivatorRatio]:
    """Each activator over the one that most tests hold, then all of them over the binder."""
    proportioning, tests = problem.proportioning, problem.dataset.included
    keys = [key for key in proportioning.in_categories(ACTIVATOR) if key in proportioning.by_mass]
    if not keys or proportioning.why_no_masses:
        return []
    tests = tests[tests[problem.targets].notna().any(axis=1)]
    main, amounts = max(keys, key=lambda key: tests[key].gt(0).sum()), proportioning.amounts(tests)
    labels = {key: item.label for key, item in proportioning.ingredients.items()}
    groups = [
        (f"{key}_ratio", f"{labels[key]} / {in_sentence(labels[main])}", [key], [main])
        for key in keys
        if key != main
    ]
    groups.append(("activator_binder", "Activator / binder", keys, proportioning.binders))
    found = []
    for key, label, of, over in groups:
        ratios = _ratios(proportioning, amounts, of, over)
        if len(ratios := ratios[np.isfinite(ratios)]):
            low, high = float(ratios.min()), float(ratios.max())
            slack = max(_ROUNDING * high - (high - low) / 2, 0)
            found.append(ActivatorRatio(key, label, of, over, low - slack, high + slack))
    return found


def _ratios(
    proportioning: DatasetProportioning, amounts: np.ndarray, of: list[str], over: list[str]
) -> np.ndarray:
    below = proportioning.summed(amounts, over)
    return proportioning.summed(amounts, of) / np.where(below > 0, below, np.nan)
