"""GB/T 50107-2010, the acceptance of one inspection lot. Its constants are taken from a secondary source."""

from __future__ import annotations

import numpy as np

from core.codes.acceptance.rules import AcceptanceCode, Judgement, runs_under

MEAN_RULE = "GB/T 50107-2010, mean of the lot"
SINGLE_RULE = "GB/T 50107-2010, lowest test"
_FACTORS = {20: (0.95, 0.85), 15: (1.05, 0.85), 10: (1.15, 0.90)}  # from so many tests: on S, and on fk
_LEAST_DEVIATION = 2.5  # MPa
_MOST_APART = 0.15  # of the middle cube


def test_of_three(low: np.ndarray, middle: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The mean of three cubes; the middle one if another is over 15 % from it; NaN, for void, if both are."""
    under, over = (gap > _MOST_APART * middle + 1e-9 for gap in (middle - low, high - middle))
    return np.select([under & over, under | over], [np.nan, middle], (low + middle + high) / 3)


def size_factor(specimen: str, specified: float) -> float | None:
    """What a cube's strength is multiplied by to be that of a 150 mm cube. From C60 the code gives none."""
    factors = {"cube-150": 1.0} | ({} if specified >= 60 else {"cube-100": 0.95, "cube-200": 1.05})
    return factors.get(specimen)


def limits(results: np.ndarray, specified: float) -> tuple[float, float]:
    """The least mean of the lot, and its least single test, in MPa."""
    for fewest, (factor, share) in _FACTORS.items():
        if len(results) >= fewest:
            return specified + factor * max(float(results.std(ddof=1)), _LEAST_DEVIATION), share * specified
    return (1.15 if specified < 60 else 1.10) * specified, 0.95 * specified


def judge(results: np.ndarray, specified: float) -> Judgement:
    mean, lowest = limits(results, specified)
    breaches = runs_under(MEAN_RULE, results, len(results), mean) + runs_under(
        SINGLE_RULE, results, 1, lowest
    )
    return Judgement(breaches, lowest, len(results), mean)


CODE = AcceptanceCode(
    "GB/T 50107-2010",
    "cube",
    "A test is the mean of three cubes, or the middle one if another is over 15 % from it, and void if both "
    "are. Below C60, 100 mm cubes are multiplied by 0.95 and 200 mm cubes by 1.05. "
    "A mix's tests in the period are one lot. Under 10 tests, the mean is at least 1.15 fk (1.10 fk from "
    "C60) and the lowest 0.95 fk. From 10, 15 and 20 tests, the mean is at least fk + 1.15, 1.05 and 0.95 S, "
    "with S at least 2.5 MPa, and the lowest 0.90, 0.85 and 0.85 fk.",
    judge,
    by_lot=True,
    test_of_three=test_of_three,
    size_factor=size_factor,
)
