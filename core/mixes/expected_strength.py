"""The strength that Portland cement concrete usually reaches. It checks a table, and predicts nothing."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.materials.schema import Input, in_categories

_ADDITION_WEIGHT = 0.7  # of an addition against cement


def expected_strength(rows: pd.DataFrame, inputs: Sequence[Input]) -> pd.Series:
    """In MPa, good to a factor of two: a power law of water/binder, times the age factor of Eurocode 2.

    It is 37 MPa at 0.5 and 28 days. NaN for a row without cement or water. A blank age counts as 28 days.
    """
    cement, additions, water = (
        rows[[key for key in in_categories(inputs, category) if key in rows]].sum(axis=1)
        for category in ("cement", "addition", "water")
    )
    age = rows["age"].fillna(28).to_numpy(float) if "age" in rows else 28
    masses = cement.to_numpy(float), additions.to_numpy(float), water.to_numpy(float)
    return pd.Series(usual_strength(*masses, age), rows.index)


def usual_strength(
    cement: np.ndarray, additions: np.ndarray, water: np.ndarray, age: np.ndarray | float
) -> np.ndarray:
    """The same, from masses in one unit and the age in days."""
    ratio = water / np.where((cement > 0) & (water > 0), cement + _ADDITION_WEIGHT * additions, np.nan)
    return np.asarray(14.5 * ratio.clip(0.15, 2) ** -1.35 * np.exp(0.3 * (1 - np.sqrt(28 / age))))
