"""EN 206:2013+A2, conformity of compressive strength. Its constants are taken from secondary sources."""

from __future__ import annotations

import numpy as np

from core.codes.acceptance.rules import AcceptanceCode, Judgement, groups_under, runs_under

SINGLE_RULE = "EN 206:2013+A2, single result"
INITIAL_RULE = "EN 206:2013+A2, mean of three"
CONTINUOUS_RULE = "EN 206:2013+A2, mean of 15"
_INITIAL, _RUN = 35, 15  # results
_MARGIN = 4.0  # MPa
_FACTOR = 1.48
_STABLE = (0.63, 1.37)  # of sigma, for the standard deviation of a run


def sigmas(results: np.ndarray) -> np.ndarray:
    """Sigma in MPa for each group of 15 that follows the first 35 results, always from earlier results."""
    found: list[float] = []
    for start in range(_INITIAL, len(results), _RUN):
        last = results[start - _RUN : start].std(ddof=1)
        stands = found and _STABLE[0] * found[-1] <= last <= _STABLE[1] * found[-1]
        found.append(found[-1] if stands else float(results[start - _INITIAL : start].std(ddof=1)))
    return np.array(found)


def judge(results: np.ndarray, specified: float) -> Judgement:
    lowest, runs = specified - _MARGIN, max(len(results) - _INITIAL - _RUN + 1, 0)
    limits = (specified + _FACTOR * sigmas(results)).repeat(_RUN)[:runs]
    breaches = [
        *groups_under(INITIAL_RULE, results[: _INITIAL + _RUN - 1], 3, specified + _MARGIN),
        *groups_under(CONTINUOUS_RULE, results[_INITIAL:], _RUN, limits, _INITIAL),
        *runs_under(SINGLE_RULE, results, 1, lowest),
    ]
    if len(limits):
        return Judgement(breaches, lowest, _RUN, float(limits[-1]))
    return Judgement(breaches, lowest, 3, specified + _MARGIN)


CODE = AcceptanceCode(
    "EN 206:2013+A2",
    "",
    "No result is more than 4 MPa under fck. Until a mix has 50 results, the mean of each group of three "
    "is at least fck + 4 MPa. From the 36th result, the mean of each group of 15 is at least fck + 1.48 σ, "
    "with σ from 35 earlier results. Groups do not overlap: any other run that falls short is a warning. "
    "After a stop of 12 months the count begins again.",
    judge,
    longest_stop=365,
)
