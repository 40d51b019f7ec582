"""Numeric columns of a table as one array."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import pandas as pd


def numeric_columns(rows: pd.DataFrame, keys: Iterable[str]) -> np.ndarray:
    """With NaN for a blank. On one mix, `rows[keys]` would take longer than a model's prediction."""
    places = [rows.columns.get_loc(key) for key in keys]
    return rows.take(places, axis=1).to_numpy(float, na_value=np.nan)
