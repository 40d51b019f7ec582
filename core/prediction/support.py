"""Whether the tests support a mix's conditions, each alone and together with its other inputs.

A value is supported by tests on both sides of it, or of the same choice. Two values are supported by tests on
all four sides: a frost test that was stopped at 200 cycles for every mix with little air says nothing of
such a mix at 300, although other mixes got there.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from core.common import units
from core.materials.schema import Input, in_sentence
from core.models.model import Model

_NEAR = 0.15  # of an input's tested range: a test this close to a value is on both sides of it
_FEWEST_TESTS, _LEAST_SHARE = 5, 0.005  # a condition needs this many tests, or this share of them
_MOST_NAMED = 3  # inputs beside the condition


@dataclass(frozen=True)
class _Side:
    """The tests on one side of each mix's value of an input. A blank has all tests on each side."""

    item: Input
    sign: int  # 1: those at or above the value. -1: at or below. 0: those of the same choice
    tests: np.ndarray  # the input of each test and of each mix, turned so that greater is further that way
    mixes: np.ndarray

    @cached_property
    def _order(self) -> np.ndarray:
        return np.argsort(-self.tests, kind="stable")

    @cached_property
    def counts(self) -> np.ndarray:
        """For each mix, the number of tests on this side."""
        if self.sign:
            return np.searchsorted(-self.tests[self._order], -self.mixes, side="right")
        return self._by_choice(np.ones(len(self.tests)), np.sum, 0)

    def shares_a_test(self, other: _Side) -> np.ndarray:
        """For each mix, whether any test is on this side and on the other."""
        if self.sign and other.sign:
            furthest = np.append(-np.inf, np.maximum.accumulate(other.tests[self._order]))
            return furthest[self.counts] >= other.mixes
        if self.sign:
            return other.shares_a_test(self)
        if other.sign:
            return self._by_choice(other.tests, np.max, -np.inf) >= other.mixes
        pairs = set(zip(self.tests, other.tests, strict=True))
        return np.array(
            [pair in pairs or -np.inf in pair for pair in zip(self.mixes, other.mixes, strict=True)]
        )

    def _by_choice(self, values: np.ndarray, summary: Callable[..., Any], none: float) -> np.ndarray:
        found = np.empty(len(self.mixes))
        for code in np.unique(self.mixes):
            found[self.mixes == code] = summary(
                values[(self.tests == code) | (code == -np.inf)], initial=none
            )
        return found


def unsupported(model: Model, x: np.ndarray, system: units.System) -> list[tuple[str, str] | None]:
    """For each encoded mix without support: the key of the condition, and a sentence on the inputs."""
    found: list[tuple[str, str] | None] = [None] * len(x)
    inputs = [item for item in model.encoder.inputs if item.key not in model.tested.fixed]
    sides = {item.key: list(_sides(model, item, x)) for item in inputs}
    conditions = [item for item in inputs if item.kind == "condition"]
    is_open = np.ones(len(x), bool)

    def text(side: _Side, row: int) -> str:
        item, label = side.item, in_sentence(side.item.label)
        value = x[row, model.encoder.keys.index(item.key)]
        if side.sign:
            return f"{label} near {item.text(value, system)} or {'above' if side.sign > 0 else 'below'}"
        return f"{label} '{item.text(model.encoder.choices[item.key][int(value)], system)}'"

    for side in (side for item in conditions for side in sides[item.key]):
        rare = side.counts < min(_FEWEST_TESTS, _LEAST_SHARE * len(model.x))
        for row in np.flatnonzero(rare & is_open).tolist():
            count = int(side.counts[row])
            found[row] = side.item.key, f"Only {count} of {len(model.x):,} tests had {text(side, row)}"
        is_open &= ~rare
    for place, condition in enumerate(conditions):
        others = [side for item in inputs if item not in conditions[: place + 1] for side in sides[item.key]]
        for side in sides[condition.key] if others else ():
            untested = ~np.column_stack([side.shares_a_test(other) for other in others])
            for row in np.flatnonzero(untested.any(axis=1) & is_open).tolist():
                # The more tests the other side has, the plainer is the gap.
                gaps = sorted(compress(others, untested[row]), key=lambda other: -other.counts[row])
                named = ", nor with ".join(text(other, row) for other in gaps[:_MOST_NAMED])
                found[row] = condition.key, f"No test combines {text(side, row)} with {named}"
                is_open[row] = False
    return found


def _sides(model: Model, item: Input, x: np.ndarray) -> Iterator[_Side]:
    column = model.encoder.keys.index(item.key)
    tests, mixes = model.x[:, column], x[:, column]
    if item.is_choice:
        yield _Side(item, 0, np.where(tests >= 0, tests, -np.inf), np.where(mixes >= 0, mixes, -np.inf))
        return
    if item.log:
        tests, mixes = np.log(np.maximum(tests, 1e-6)), np.log(np.maximum(mixes, 1e-6))
    low, high = np.nanmin(tests), np.nanmax(tests)
    mixes = np.clip(mixes, low, high)  # beyond the range, the input is reported by itself
    for sign in (1, -1):
        reach = sign * mixes - _NEAR * (high - low)
        yield _Side(item, sign, *(np.where(np.isnan(it), -np.inf, it) for it in (sign * tests, reach)))
