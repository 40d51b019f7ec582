"""How close predictions are to measurements."""

from __future__ import annotations

import math

import numpy as np


def scores(measured: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    error = predicted - measured
    mse, variance = float(np.mean(error**2)), float(measured.var())
    return {
        "r2": 1 - mse / variance if variance else math.nan,
        "rmse": math.sqrt(mse),
        "mae": float(np.abs(error).mean()),
    }
