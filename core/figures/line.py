"""A curve ready to draw. It needs no matplotlib, which the command line should not have to load."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.common import units
from core.prediction.curves import Curve


@dataclass(frozen=True)
class Line:
    """The curve of one mix, in the units shown."""

    name: str
    curve: Curve  # in SI units
    x: np.ndarray
    value: np.ndarray
    low: np.ndarray
    high: np.ndarray
    inside: np.ndarray  # `value`, with NaN where it is outside the data
    point: tuple[float, float]  # the mix itself
    measured: np.ndarray  # a row of x, mean and SD for each measured point

    @classmethod
    def of(
        cls,
        curve: Curve,
        point: tuple[float, float],
        system: units.System,
        name: str = "Prediction",
        outside: np.ndarray | None = None,
        measured: pd.DataFrame | None = None,
    ) -> Line:
        """From SI units. `measured` is a table of core.prediction.measurements."""
        across, unit = (units.shown(item.unit, system) for item in (curve.along, curve.output))
        value, low, high = unit.from_si(
            np.array([curve.estimate.value, curve.estimate.low, curve.estimate.high])
        )
        points = np.empty((0, 3))
        if measured is not None and len(measured):
            at = across.from_si(measured.index.to_numpy(float))
            points = np.column_stack([at, unit.from_si(measured["mean"]), measured["sd"] / unit.scale])
        inside = value if outside is None else np.where(outside, np.nan, value)
        own = across.from_si(point[0]), unit.from_si(point[1])
        return cls(name, curve, across.from_si(curve.at), value, low, high, inside, own, points)

    @property
    def has_interval(self) -> bool:
        return bool(np.isfinite(self.low).all())
