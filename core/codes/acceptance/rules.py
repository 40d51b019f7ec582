"""What an acceptance code declares, and what it finds. Strengths are in MPa, on the specimen as tested."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

_ROUNDING = 1e-6  # MPa: a result that equals its limit passes, whatever floating point makes of it


@dataclass(frozen=True)
class Breach:
    """One test, or one run of consecutive tests, that is under a limit."""

    rule: str
    start: int  # the place of its first test
    count: int
    value: float  # the test, or the mean of the run
    limit: float
    warning: bool = False  # the code does not judge this run, so it fails nothing


@dataclass(frozen=True)
class Judgement:
    breaches: list[Breach]
    lowest: float  # the least that one test may be
    run: int  # how many tests make the latest mean that the code judges
    least_mean: float  # the limit of that mean


@dataclass(frozen=True)
class AcceptanceCode:
    label: str
    shape: str  # of the specimens that it is written for; "" for either
    summary: str  # its rules, in a few sentences
    judge: Callable[[np.ndarray, float], Judgement]  # one mix's tests in order, and its specified strength
    by_lot: bool = False  # it judges the tests of a period together, and looks at none before them
    longest_stop: float = math.inf  # days without a test, after which a mix is judged as a new one
    # A test from the lowest, the middle and the highest of three specimens, where it is not simply their
    # mean.
    test_of_three: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray] | None = None
    # The factor to its standard specimen, from a specimen and the specified strength; None where it has none.
    size_factor: Callable[[str, float], float | None] = lambda specimen, specified: None


def run_means(results: np.ndarray, count: int) -> np.ndarray:
    """The mean of each overlapping run of `count` tests."""
    return sliding_window_view(results, count).mean(axis=1) if len(results) >= count else np.empty(0)


def runs_under(
    rule: str, results: np.ndarray, count: int, limit: float | np.ndarray, first: int = 0
) -> list[Breach]:
    """Each run of `count` tests whose mean is under its limit. `first` is the place of `results[0]`."""
    means = run_means(results, count)
    limits = np.broadcast_to(limit, means.shape)
    return [
        Breach(rule, first + int(at), count, float(means[at]), float(limits[at]))
        for at in np.flatnonzero(means < limits - _ROUNDING)
    ]


def groups_under(
    rule: str, results: np.ndarray, count: int, limit: float | np.ndarray, first: int = 0
) -> list[Breach]:
    """`runs_under` for a code that judges groups which do not overlap.

    Any other run that is short is a warning, unless it shares a test with a group that fails.
    """
    short = runs_under(rule, results, count, limit, first)
    failing = {(run.start - first) // count for run in short if (run.start - first) % count == 0}
    return [
        replace(
            run,
            warning=failing.isdisjoint(
                (place - first) // count for place in (run.start, run.start + count - 1)
            ),
        )
        for run in short
    ]
