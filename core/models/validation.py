"""A model's predictions of tests that it was not trained on."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.common.result_scale import ResultScale
from core.models.metrics import scores
from core.preprocessing.holdout import Holdout


@dataclass(frozen=True)
class Validation:
    """Rows, each predicted by a fit that never saw its group."""

    holdout: Holdout
    measured: np.ndarray
    predicted: np.ndarray
    distance: np.ndarray  # to the nearest row that the fit saw
    mix_numbers: np.ndarray
    study_numbers: np.ndarray
    scale: ResultScale  # of the scores

    @cached_property
    def mixes(self) -> int:
        return len(set(self.mix_numbers))

    @cached_property
    def scores(self) -> dict[str, float]:
        return scores(self.measured, self.predicted, self.scale)
