"""ACI 318-19, clause 26.12.3.1. Its constants are taken from secondary sources."""

from __future__ import annotations

import numpy as np

from core.codes.acceptance.rules import AcceptanceCode, Judgement, runs_under
from core.common.units import UNITS

MEAN_RULE = "ACI 318-19 26.12.3.1(a), mean of three"
SINGLE_RULE = "ACI 318-19 26.12.3.1(b), single test"
_PSI = UNITS["psi"]


def lowest_test(specified: float) -> float:
    """The least that one test may be, in MPa. A strength specified in psi goes by the limits in psi."""
    high, shortfall = _limits(specified)
    return 0.9 * specified if specified > high else specified - shortfall


def is_curing_adequate(field_cured: float, companions: float, specified: float) -> bool:
    """Whether field-cured cylinders reach 85 % of their companions, or f'c + 3.5 MPa (500 psi)."""
    enough = specified + _limits(specified)[1] if specified > 0 else np.inf
    return field_cured >= min(0.85 * companions, enough) - 1e-6


def _limits(specified: float) -> tuple[float, float]:
    """In MPa: the f'c above which a test may be 10 % short, and by how much it may be short up to there."""
    psi = _PSI.from_si(specified)
    in_psi = abs(psi - round(psi, -2)) < 1 and abs(specified - round(specified, 1)) > 1e-9
    return (_PSI.to_si(5001), _PSI.to_si(500)) if in_psi else (35, 3.5)


def judge(results: np.ndarray, specified: float) -> Judgement:
    lowest = lowest_test(specified)
    breaches = runs_under(MEAN_RULE, results, 3, specified) + runs_under(SINGLE_RULE, results, 1, lowest)
    return Judgement(breaches, lowest, 3, specified)


CODE = AcceptanceCode(
    "ACI 318-19",
    "cylinder",
    "The mean of any three tests in a row is at least f'c. No test is more than 3.5 MPa (500 psi) under f'c "
    "or, where f'c is above 35 MPa (5,000 psi), under 0.90 f'c.",
    judge,
)
