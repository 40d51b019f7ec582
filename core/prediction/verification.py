"""How predictions did against results that were measured on the same mixes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.models.intervals import Estimate
from core.models.metrics import scores
from core.models.model import Model

_SAME_ROW_DISTANCE = 1e-3  # in SDs: a row this close is a training row, perhaps rounded or converted


@dataclass(frozen=True, eq=False)
class Verification:
    model: Model
    tests: pd.DataFrame  # complete mixes with their result
    estimate: Estimate

    @classmethod
    def of(cls, model: Model, rows: pd.DataFrame) -> Verification | None:
        key = model.output.key
        if key not in rows or rows[key].isna().all():
            return None
        tests = rows[rows[key].notna()]
        return cls(model, tests, model.estimate(tests))

    @property
    def measured(self) -> np.ndarray:
        return self.tests[self.model.output.key].to_numpy(float)

    @property
    def scores(self) -> dict[str, float]:
        """The usual scores and `bias`, the mean of predicted minus measured."""
        scale = self.model.scale
        bias = float(np.mean(scale.scaled(self.estimate.value) - scale.scaled(self.measured)))
        found = scores(self.measured, self.estimate.value, scale)
        return found | {"bias": bias if abs(bias) > 1e-9 * found["rmse"] else 0.0}  # less is rounding noise

    @property
    def inside(self) -> np.ndarray:
        return (self.estimate.low <= self.measured) & (self.measured <= self.estimate.high)

    @property
    def seen(self) -> int:
        """How many of the tests have the inputs of one that the model was trained on."""
        return int((self.estimate.distance < _SAME_ROW_DISTANCE).sum())
