"""Whether the tests support a mix's conditions, each alone and together with its other inputs.

A value is supported by tests on both sides of it, or of the same choice. Two values are supported by tests on
all four sides: a frost test that was stopped at 200 cycles for every mix with little air says nothing of
such a mix at 300, although other mixes got there.
"""

from __future__ import annotations

from collections.abc import Collection
from functools import cache

import numpy as np
import pandas as pd

from core.common import units
from core.materials.schema import in_sentence
from core.preprocessing.encoder import InputEncoder

_NEAR = 0.15  # of an input's tested range: a test this close to a value is on both sides of it
_FEWEST_TESTS, _LEAST_SHARE = 5, 0.005  # a condition needs this many tests, or this share of them
_MOST_NAMED = 3  # inputs beside the condition


class Support:
    """A number has two sides, above and below, and a choice has one side for each of its values.

    A row has a position along each side. A test is on that side of a mix if it is at least as far along.
    """

    def __init__(self, encoder: InputEncoder, x: np.ndarray, fixed: Collection[str]) -> None:
        self._encoder, self._count = encoder, len(x)
        sides = [
            (column, way, item.is_choice, item.log)
            for column, item in enumerate(encoder.inputs)
            if item.key not in fixed
            for way in (range(len(encoder.choices[item.key])) if item.is_choice else (1, -1))
        ]
        self._columns, self._ways, *flags = np.array(sides, int).reshape(-1, 4).T  # a way is a sign or a code
        self._is_choice, self._is_log = (flag.astype(bool) for flag in flags)
        tests = self._positions(x)
        self._low, self._high = np.nanmin(tests, axis=0), np.nanmax(tests, axis=0)
        tests[np.isnan(tests)] = -np.inf
        self._sorted = np.sort(tests, axis=0).T.copy()
        # For each side of a condition: the tested positions, and how far along every side the tests go that
        # are
        # at or beyond each of those.
        self._furthest: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        for side, column in enumerate(self._columns):
            if encoder.inputs[column].kind == "condition":
                most = pd.DataFrame(tests).groupby(tests[:, side]).max()
                self._furthest[side] = most.index.to_numpy(), most[::-1].cummax()[::-1].to_numpy()

    def gaps(self, x: np.ndarray, system: units.System) -> list[tuple[str, str] | None]:
        """For each encoded mix without support: the key of the condition, and a sentence on the inputs."""
        found: list[tuple[str, str] | None] = [None] * len(x)
        keys, is_open = self._encoder.keys, np.ones(len(x), bool)
        # Beyond the range, the input is reported by itself. A blank has all tests on each side.
        mixes = np.clip(self._positions(x), self._low, self._high) - _NEAR * (self._high - self._low)
        mixes[np.isnan(mixes)] = -np.inf
        counts = np.empty(mixes.shape, int)
        for side, tests in enumerate(self._sorted):
            counts[:, side] = self._count - tests.searchsorted(mixes[:, side])
        named = cache(self._named)  # a large sheet repeats few values many times

        def text(side: int, row: int) -> str:
            return named(side, x[row, self._columns[side]], system)

        for side in self._furthest:
            rare = counts[:, side] < min(_FEWEST_TESTS, _LEAST_SHARE * self._count)
            for row in np.flatnonzero(rare & is_open).tolist():
                sentence = f"Only {counts[row, side]} of {self._count:,} tests had {text(side, row)}"
                found[row] = keys[self._columns[side]], sentence
            is_open &= ~rare
        is_other = np.ones(len(self._columns), bool)
        for side, (positions, furthest) in self._furthest.items():
            is_other &= self._columns != self._columns[side]
            untested = is_other & (furthest[positions.searchsorted(mixes[:, side])] < mixes)
            for row in np.flatnonzero(untested.any(axis=1) & is_open).tolist():
                # The more tests the other side has, the plainer is the gap.
                others = sorted(np.flatnonzero(untested[row]).tolist(), key=lambda it: -counts[row, it])
                each = ", nor with ".join(text(other, row) for other in others[:_MOST_NAMED])
                found[row] = keys[self._columns[side]], f"No test combines {text(side, row)} with {each}"
                is_open[row] = False
        return found

    def _positions(self, x: np.ndarray) -> np.ndarray:
        values = x[:, self._columns]
        values[:, self._is_log] = np.log(np.maximum(values[:, self._is_log], 1e-6))
        return np.where(self._is_choice, np.where(values == self._ways, 1, np.nan), self._ways * values)

    def _named(self, side: int, value: float, system: units.System) -> str:
        item = self._encoder.inputs[self._columns[side]]
        label = in_sentence(item.label)
        if item.is_choice:
            return f"{label} '{item.text(self._encoder.choices[item.key][int(value)], system)}'"
        return f"{label} near {item.text(value, system)} or {'above' if self._ways[side] > 0 else 'below'}"
