"""What is assumed beyond the tests, where a learner's prediction levels off and real concrete does not."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.codes.en_1992 import strength_share
from core.preprocessing.encoder import InputEncoder
from core.preprocessing.features import FeatureTransformer

_AGE_LAW_ERROR = 0.3  # assumed: the SD of what the age law takes off, as a share of it
_LEAST_AGE = 1e-3  # days
_STEEPER = 1.5  # a trend may steepen beyond the tests, as Abrams' law does against the log of water/binder


@dataclass(frozen=True)
class EarlyAge:
    """Before the earliest test, a strength falls from its value there by the age law of EN 1992-1-1."""

    column: int
    first_test: float

    @classmethod
    def of(cls, encoder: InputEncoder, x: np.ndarray) -> EarlyAge | None:
        """From the training rows. None unless the output is a strength that rises with age."""
        output = encoder.output
        if (
            output.unit != "MPa"
            or encoder.scale.log
            or "age" not in encoder.keys
            or output.direction("age") < 1
        ):
            return None
        column = encoder.keys.index("age")
        return cls(column, max(np.nanmin(x[:, column]), _LEAST_AGE))

    def predict(self, predict: Callable[[np.ndarray], np.ndarray], x: np.ndarray) -> np.ndarray:
        later = x.copy()
        later[:, self.column] = np.maximum(x[:, self.column], self.first_test)
        return predict(later) * self._share(x)

    def sd(self, sd: np.ndarray, x: np.ndarray, value: np.ndarray) -> np.ndarray:
        return np.hypot(sd, _AGE_LAW_ERROR * value * (1 / self._share(x) - 1))

    def _share(self, x: np.ndarray) -> np.ndarray:
        ages = np.fmin(x[:, self.column], self.first_test).clip(_LEAST_AGE)
        return strength_share(ages) / strength_share(self.first_test)


class Trends:
    """How a positive result goes with each feature that has a direction, other than the age or the cycles."""

    def __init__(self, encoder: InputEncoder, x: np.ndarray, results: np.ndarray) -> None:
        features = self._features = FeatureTransformer(encoder, x)
        self._axes = [index for index in features.axes if index != features.curve and results.min() > 0]
        values = features.standardised(x)
        self._low, self._high = values[:, self._axes].min(axis=0), values[:, self._axes].max(axis=0)
        self._slopes = np.zeros(len(self._axes))
        if self._axes:
            used = values[:, [*self._axes, *sorted({*features.axes, *features.undirected} - {*self._axes})]]
            slopes = np.linalg.solve(used.T @ used + np.eye(used.shape[1]), used.T @ np.log(results))
            directions = np.array(features.directions)[self._axes]
            self._slopes = directions * np.maximum(directions * slopes[: len(self._axes)], 0)

    def factor(self, x: np.ndarray) -> np.ndarray:
        """By which each row's result would change if the trends went on beyond the tests; 1 within them."""
        values = self._features.standardised(x)[:, self._axes]
        return np.exp(_STEEPER * (values - values.clip(self._low, self._high)) @ self._slopes)
