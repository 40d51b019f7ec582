"""90 % intervals from held-out errors, which scale with the prediction and widen away from the data."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import ndtri

from core.common.result_scale import ResultScale

LEVEL = 0.9
MIN_MIXES = 10  # nine errors are the fewest of which the largest is a 90 % bound
Z = float(ndtri((1 + LEVEL) / 2))
_MIN_DISTANCE_WEIGHT = 0.15  # the interval must widen far from the data, even if no held-out row was far


@dataclass(frozen=True)
class Estimate:
    """Predictions with their intervals. Without an interval, `low`, `high` and `sd` are NaN."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray
    sd: np.ndarray  # of the normal distribution that has this interval; on a log scale, its upper end
    distance: np.ndarray  # to the nearest training row


@dataclass(frozen=True)
class ErrorModel:
    """sd = size x level^power x sqrt(1 + (distance_weight x distance / mean_distance)^2)."""

    mean_value: float
    mean_distance: float
    size: float = 1.0
    power: float = 0.0
    distance_weight: float = _MIN_DISTANCE_WEIGHT

    def sd(self, value: np.ndarray, distance: np.ndarray) -> np.ndarray:
        level = 0.1 + np.abs(value) / self.mean_value
        return (
            self.size * level**self.power * np.hypot(1, self.distance_weight * distance / self.mean_distance)
        )


def fit_error_model(
    measured: np.ndarray, predicted: np.ndarray, distance: np.ndarray, groups: int, scale: ResultScale
) -> ErrorModel:
    """Fits the shape by maximum likelihood, then the size so that 90 % of held-out rows fall inside."""
    error = np.abs(scale.scaled(measured) - scale.scaled(predicted))
    start = ErrorModel(float(np.abs(predicted).mean()) or 1.0, float(distance.mean()) or 1.0)

    def with_shape(parameters: np.ndarray) -> ErrorModel:
        return replace(start, power=float(parameters[0]), distance_weight=float(np.exp(parameters[1])))

    def loss(parameters: np.ndarray) -> float:
        sd = with_shape(parameters).sd(predicted, distance)
        laplace = np.log(sd).mean() + np.log(np.mean(error / sd) + 1e-12)
        prior = ((parameters[0] - 0.5) / 0.3) ** 2 + (parameters[1] - np.log(0.5)) ** 2
        return groups * laplace + prior / 2  # the rows of a group count as one

    power = 0 if scale.log else 1  # the highest: an error in decades is in proportion to the result already
    best = minimize(
        loss, [power / 2, np.log(0.5)], bounds=[(0, power), (np.log(_MIN_DISTANCE_WEIGHT), np.log(3))]
    )
    fitted = with_shape(best.x)
    share = min(LEVEL * (1 + 1 / groups), 0.97)  # a finite-sample correction, which is larger for few groups
    bound = np.quantile(error / fitted.sd(predicted, distance), share, method="higher")
    return replace(fitted, size=float(bound) / Z)
