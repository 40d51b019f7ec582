"""How close predictions are to measurements."""

from __future__ import annotations

import math

import numpy as np

from core.common.result_scale import ResultScale

BANDS = (10, 20, 30)  # per cent of the measurement


def scores(measured: np.ndarray, predicted: np.ndarray, scale: ResultScale) -> dict[str, float]:
    """A score that these values leave undefined is NaN. MAPE is in per cent; `within_10` is a share.

    Those two compare the results themselves, and the rest compare them on the `scale`.
    """
    gap, size = np.abs(predicted - measured), np.abs(measured)
    measured, predicted = scale.scaled(measured), scale.scaled(predicted)
    error = np.abs(predicted - measured)
    mse = float(np.mean(error**2))
    sd, predicted_sd = (float(values.std()) if np.ptp(values) else 0.0 for values in (measured, predicted))
    covariance = float(np.mean((measured - measured.mean()) * (predicted - predicted.mean())))
    return {
        "r2": 1 - mse / sd**2 if sd else math.nan,
        "rmse": math.sqrt(mse),
        "mse": mse,
        "mae": float(error.mean()),
        "mape": 100 * float(np.mean(gap / size)) if size.all() else math.nan,
        "correlation": float(np.clip(covariance / (sd * predicted_sd), -1, 1))
        if sd and predicted_sd
        else math.nan,
        "sd_ratio": predicted_sd / sd if sd else math.nan,
        **{f"within_{band}": float(np.mean(100 * gap <= band * size)) for band in BANDS},
    }
