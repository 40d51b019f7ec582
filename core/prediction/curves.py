"""An output against one input, within what was tested, and when it reaches a level."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from core.common.result_scale import ResultScale
from core.materials.schema import Input, Output
from core.models.intervals import Estimate
from core.models.model import Model

_POINTS = 90
_MIN_DIP = 0.01  # smaller dips are ignored, as a share of the curve's greatest value


@dataclass(frozen=True)
class Crossing:
    """Where a curve passes a level. `at` is None when it does not within what was tested."""

    at: float | None
    from_start: bool = False  # it is past the level at the first tested point already


@dataclass(frozen=True)
class Curve:
    output: Output
    along: Input
    at: np.ndarray
    estimate: Estimate
    scale: ResultScale = field(default_factory=ResultScale)

    @property
    def direction(self) -> int:
        return self.output.direction(self.along.key)

    @property
    def grows_with_age(self) -> bool:
        return self.along.unit == "d" and self.direction > 0

    @property
    def dip(self) -> float:
        """The largest move against the physical direction, in the output's unit; 0 if negligible."""
        rising = self.direction * self.estimate.value
        dip = float(np.max(np.maximum.accumulate(rising) - rising))
        return dip if dip > _MIN_DIP * np.abs(rising).max() else 0.0

    def reach(self, level: float, values: np.ndarray) -> Crossing:
        """The first point from which `values` stay at or above the level."""
        below = np.flatnonzero(~(values >= level))
        if not len(below):
            return Crossing(float(self.at[0]), from_start=True)
        return Crossing(float(self.at[below[-1] + 1]) if below[-1] + 1 < len(values) else None)

    def fall(self, level: float, values: np.ndarray) -> Crossing:
        """The first point at which `values` are down to the level."""
        down = np.flatnonzero(values <= level)
        return Crossing(float(self.at[down[0]]), bool(down[0] == 0)) if len(down) else Crossing(None)


def curve_points(model: Model, own: float = np.nan, key: str = "") -> np.ndarray:
    """Round values across the tested range, with the mix's `own`. Empty if the input was not varied.

    The input is that with the `key`, or else the output's age or cycles.
    """
    key = key or model.output.curve
    if key not in model.tested.ranges or key in model.tested.fixed:
        return np.empty(0)
    column = model.encoder.keys.index(key)
    (low, high), item = model.tested.ranges[key], model.encoder.inputs[column]
    even = np.geomspace(low, high, _POINTS) if item.log else np.linspace(low, high, _POINTS)
    hours = (even < 1) & (item.unit == "d")
    figures = 2 if key == model.output.curve else 3
    rounded = np.array([float(f"{value:.{figures}g}") for value in np.where(hours, even * 24, even)])
    tested, counts = np.unique(model.x[:, column], return_counts=True)
    common = tested[np.argsort(-counts)[:20]]
    points = np.unique([low, high, own, *common, *np.where(hours, rounded / 24, rounded)])
    points = points[(points >= low) & (points <= high)]
    return points if len(points) > 1 else np.empty(0)
