"""Mixes as a matrix: one column for each input that the user types."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.common.columns import numeric_columns
from core.common.result_scale import ResultScale
from core.materials.schema import DerivedFeature, Input, Output

UNTESTED = -1.0  # the code of a choice that no training row has
_LINEAR = ResultScale()


@dataclass(frozen=True)
class InputEncoder:
    """What the columns mean. A choice is coded by its index in `choices`, and a blank is NaN."""

    inputs: tuple[Input, ...]
    choices: dict[str, tuple[str, ...]]
    output: Output
    derived: tuple[DerivedFeature, ...] = ()
    scale: ResultScale = _LINEAR  # on which a learner gets the results, and predicts them

    @classmethod
    def of(
        cls,
        rows: pd.DataFrame,
        inputs: Sequence[Input],
        output: Output,
        derived: Sequence[DerivedFeature] = (),
        scale: ResultScale = _LINEAR,
    ) -> InputEncoder:
        choices = {item.key: tuple(sorted(set(rows[item.key].dropna()))) for item in inputs if item.is_choice}
        return cls(tuple(inputs), choices, output, tuple(derived), scale)

    @property
    def keys(self) -> list[str]:
        return [item.key for item in self.inputs]

    @property
    def numeric(self) -> list[int]:
        """The columns that are not choices."""
        return [index for index, key in enumerate(self.keys) if key not in self.choices]

    def transform(self, rows: pd.DataFrame) -> np.ndarray:
        x = np.empty((len(rows), len(self.inputs)))
        keys, numeric = self.keys, self.numeric
        x[:, numeric] = numeric_columns(rows, [keys[index] for index in numeric])
        for key, choices in self.choices.items():
            codes = {choice: float(code) for code, choice in enumerate(choices)}
            cells = rows[key].tolist()
            x[:, keys.index(key)] = [
                codes.get(cell, UNTESTED) if _is_text(cell) else np.nan for cell in cells
            ]
        return x

    def results(self, learned: np.ndarray) -> np.ndarray:
        """A learner's predictions in the output's unit, and within its possible range."""
        return np.clip(self.scale.unscaled(learned), self.output.low, self.output.high)

    def errors(self, learned: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The errors of a learner's predictions of `y`, on the scale of both."""
        return (learned if self.scale.log else self.results(learned)) - y

    def one_hot(self, x: np.ndarray) -> np.ndarray:
        """The numeric columns, then a 0/1 column for each choice."""
        return np.hstack([x[:, self.numeric], self.flags(x)])

    def flags(self, x: np.ndarray) -> np.ndarray:
        parts = [x[:, [self.keys.index(key)]] == range(len(names)) for key, names in self.choices.items()]
        return np.hstack([np.empty((len(x), 0)), *parts])


def _is_text(cell: object) -> bool:
    return isinstance(cell, str) and cell != ""
