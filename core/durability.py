"""Durability classes. The limits are those of the ASTM methods, taken from secondary sources."""

from __future__ import annotations

import numpy as np

from core.curves import Curve

FAILED_MODULUS = 60.0  # %, at which ASTM C666 ends the test
LAST_CYCLE = 300


def durability_factor(curve: Curve, modulus: np.ndarray) -> float | None:
    """ASTM C666: modulus x cycles / 300 at the end of the test. None if the tested cycles end before it."""
    failed = curve.fall(FAILED_MODULUS, modulus)
    if failed.at is not None and failed.at <= LAST_CYCLE:
        unseen = failed.from_start and failed.at > 0  # it failed at some time before the first tested cycle
        return None if unseen else FAILED_MODULUS * failed.at / LAST_CYCLE
    if not curve.at[0] <= LAST_CYCLE <= curve.at[-1]:
        return None
    return float(np.interp(LAST_CYCLE, curve.at, modulus))


def chloride_class(coulombs: float) -> str:
    """Chloride ion penetrability by ASTM C1202."""
    if coulombs < 100:
        return "negligible"
    limits = {"very low": 1000, "low": 2000, "moderate": 4000}
    return next((name for name, limit in limits.items() if coulombs <= limit), "high")
