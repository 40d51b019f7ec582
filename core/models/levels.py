"""A plant's level over time: its results as a share of what each mix gives on average.

Time is counted in days on which something was cast, so that a shutdown does not erase what came before it.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

FEWEST_IN_SERIES = 3  # the mean of fewer results would absorb any change of level
_HALF_LIVES = (3, 6, 12, 24, 48)
_DEAD_BANDS = (0.01, 0.02, 0.04, 0.08, 0.16)
_PLAUSIBLE = (0.6, 1.4)  # a result's share of its prediction, beyond which it moves the level no further
_SMOOTHING = 8  # casting days
_ROUNDS = 8
_OUTLYING = 4.0  # standard deviations


def robust_sd(errors: np.ndarray) -> float:
    """The standard deviation of errors about zero, from their median size."""
    return 1.4826 * float(np.median(np.abs(errors))) if len(errors) else 0.0


@dataclass(frozen=True)
class Weighting:
    """How earlier results set the expected level."""

    half_life: float  # casting days
    dead_band: float  # a smaller departure from the average is taken for chance


@dataclass(frozen=True, eq=False)
class Level:
    """Each array has a value for each test. A level of 1 is the average of the record."""

    days: np.ndarray  # the distinct dates of casting
    day: np.ndarray  # the place in `days`; -1 without a date
    known: np.ndarray  # the place of the first day after the result was known
    usual: np.ndarray  # the mean of the test's series at a level of 1
    ratio: np.ndarray  # result over `usual`, with outliers drawn in
    counts: np.ndarray  # whether the test says anything about the level

    @classmethod
    def against(cls, tests: pd.DataFrame, usual: np.ndarray) -> Level:
        """From `date`, `tested_at` and `result` of `plant_tests`, and each test's value at a level of 1."""
        dates = tests["date"].to_numpy("datetime64[D]")
        dated = ~np.isnat(dates)
        days = np.unique(dates[dated])
        day = np.where(dated, np.searchsorted(days, dates), -1)
        waits = np.ceil(tests["tested_at"].to_numpy(float)).astype("timedelta64[D]")
        known = np.searchsorted(days, dates + waits, side="right")
        ratio = np.clip(_share(tests["result"].to_numpy(float), usual), *_PLAUSIBLE)
        return cls(days, day, known, usual, ratio, dated & (usual > 0))

    @classmethod
    def of(cls, tests: pd.DataFrame) -> Level:
        """With the mean of each `series` fitted together with the level."""
        series, results = pd.factorize(tests["series"])[0], tests["result"].to_numpy(float)
        usual = pd.Series(results).groupby(series).transform("median").to_numpy()
        start = cls.against(tests, usual)
        counts = start.counts & (np.bincount(series)[series] >= FEWEST_IN_SERIES)
        smooth = np.ones(len(tests))
        for _ in range(_ROUNDS):
            ratio = _share(results, usual)
            reach = max(_OUTLYING * robust_sd((ratio - smooth)[counts]), 0.15)
            ratio = np.where(counts, np.clip(ratio, smooth - reach, smooth + reach), ratio)
            smooth = replace(start, ratio=ratio, counts=counts).smooth
            kept = np.where(counts, ratio * usual, results)
            usual = (np.bincount(series, kept) / np.bincount(series, smooth))[series]
        return replace(start, usual=usual, ratio=np.where(counts, _share(kept, usual), 1.0), counts=counts)

    @cached_property
    def smooth(self) -> np.ndarray:
        """The level when each test was cast, from the results before and after it."""
        if not self.counts.any():
            return np.ones(len(self.day))
        decay, daily = 0.5 ** (1 / _SMOOTHING), self._sums(self.day, 1.0)[:, :-1]
        total, weight = _decayed(daily, decay) + _decayed(daily[:, ::-1], decay)[:, ::-1] - daily
        level = np.where(self.day >= 0, 1 + (total / (weight + 1))[self.day], 1.0)
        return level / level[self.counts].mean()

    def expected(self, weighting: Weighting) -> np.ndarray:
        """The level expected for each test from the results that were known before it was cast."""
        return np.where(self.day >= 0, self._daily(weighting)[self.day], 1.0)

    @cached_property
    def today(self) -> float:
        """The level expected of the next concrete, from all results."""
        return float(self._daily(self.weighting)[-1])

    @property
    def latest(self) -> str:
        """The last day of casting in ISO 8601, or "" without dates."""
        return str(self.days[-1]) if len(self.days) else ""

    @cached_property
    def weighting(self) -> Weighting:
        """The one that predicted this record best."""
        total, count = self._sums(self.day, 1.0)

        def error(weighting: Weighting) -> float:
            departure = self._daily(weighting) - 1
            return float(count @ departure**2 - 2 * total @ departure)

        return min((Weighting(*pair) for pair in product(_HALF_LIVES, _DEAD_BANDS)), key=error)

    def _daily(self, weighting: Weighting) -> np.ndarray:
        """The level expected on each day, and after the last."""
        mean = self._recent_mean(weighting.half_life)
        return 1 + mean * np.maximum(1 - weighting.dead_band**2 / np.maximum(mean**2, 1e-12), 0)

    def _recent_mean(self, half_life: float) -> np.ndarray:
        decay = 0.5 ** (1 / half_life)
        total, weight = _decayed(self._sums(self.known, decay ** (self.known - self.day)), decay)
        return total / (weight + 0.25)

    def _sums(self, places: np.ndarray, weights: np.ndarray | float) -> np.ndarray:
        """By place: the weighted sum of the departures from 1, and the sum of the weights."""
        kept = np.broadcast_to(weights, places.shape)[self.counts]
        parts = (kept * (self.ratio[self.counts] - 1), kept)
        return np.array([np.bincount(places[self.counts], part, len(self.days) + 1) for part in parts], float)


def _decayed(values: np.ndarray, decay: float) -> np.ndarray:
    from scipy.signal import lfilter  # slow to load, and needed only for a plant's records

    return lfilter([1.0], [1.0, -decay], values)


def _share(results: np.ndarray, usual: np.ndarray) -> np.ndarray:
    return np.divide(results, usual, out=np.ones(len(results)), where=usual > 0)
