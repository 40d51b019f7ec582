"""Shapley values of a whole model over the typed inputs, against one background of tested rows."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.materials import Mix
from core.model import Model
from core.progress import Progress

BACKGROUND = 64
TOLERANCE = 0.01
_EVALUATIONS = 8000  # for one mix


@dataclass(frozen=True)
class Explanation:
    model: Model
    mix: Mix
    baseline: float  # the mean prediction of the background
    prediction: float
    contributions: dict[str, float]


def background(model: Model) -> np.ndarray:
    """Training rows at even steps of their prediction, which stand for all far better than a random few."""
    order = np.argsort(model.validation.predicted, kind="stable")
    count = min(BACKGROUND, len(order))
    return model.x[order[((np.arange(count) + 0.5) * len(order) / count).astype(int)]]


def explain_mix(model: Model, mix: Mix, progress: Progress) -> Explanation:
    """Walks from each background row to the mix one input at a time, in random orders and their reverses."""
    (x,), starts = model.layout.matrix(pd.DataFrame([mix])), background(model)
    width, random = len(x), np.random.default_rng(0)
    rounds = range(max(1, _EVALUATIONS // (2 * len(starts) * (width + 1))))
    total = np.zeros(width)
    for _ in progress.each(rounds):
        turns = random.permuted(np.tile(np.arange(width), (len(starts), 1)), axis=1)
        turns = np.vstack([turns, width - 1 - turns])  # when each input takes the mix's value
        walks = np.where(
            turns[:, None] < np.arange(width + 1)[:, None], x, np.vstack([starts, starts])[:, None]
        )
        steps = np.diff(model.function(walks.reshape(-1, width)).reshape(len(turns), -1))
        total += np.take_along_axis(steps, turns, axis=1).mean(axis=0) / len(rounds)
    baseline, prediction = float(model.function(starts).mean()), float(model.function(x[None])[0])
    if abs(baseline + total.sum() - prediction) > TOLERANCE:
        raise ArithmeticError("The contributions do not add up to the prediction.")
    return Explanation(
        model, mix, baseline, prediction, dict(zip(model.layout.keys, total.tolist(), strict=True))
    )
