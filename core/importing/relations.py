"""How a table's columns relate: one follows from others, replaces another, or explains the result."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from core.common.units import UNITS
from core.importing.table import Column

_FEWEST_ROWS = 4
_COMPARED_ROWS = 40
_SIGNIFICANCE = 0.002
_LEAST_GAIN = 0.08  # of the variance that the known inputs leave unexplained


def follows_from(column: Column, terms: Sequence[np.ndarray], multiples: bool) -> bool:
    """Whether a column repeats one of the terms, marks where one is used, or is the ratio of two.

    With `multiples`, any multiple of a term counts too.
    """
    rows = np.flatnonzero(~np.isnan(column.cells.numbers))
    if len(rows) < _FEWEST_ROWS or not len(terms) or np.ptp(column.cells.numbers[rows]) == 0:
        return False
    rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), _COMPARED_ROWS)).astype(int)]
    rows = np.union1d(rows, np.flatnonzero(column.cells.amounts)[:_FEWEST_ROWS])
    numbers, tops = column.cells.numbers[rows], np.array(terms)[:, rows]
    sparse = tops[((tops > 0) == (numbers > 0)).all(axis=1) & (not numbers.all())]
    if len(sparse) and set(numbers) == {0, 1}:
        return True
    if column.unit == "%" and any(correlation(numbers, term) > 0.95 for term in sparse):
        return True
    rounding, masses = _rounding(numbers), tops[tops.max(axis=1) > 20]
    with np.errstate(all="ignore"):
        ratios = (tops[:, None] / tops).reshape(-1, len(rows))
        scaled = tops * (numbers.sum() / tops.sum(axis=1, keepdims=True))
        return (
            _agrees(numbers, np.vstack([masses, masses / UNITS["lb/yd3"].scale]), rounding + 1)
            or _agrees(numbers, np.vstack([ratios, 100 * ratios]), rounding)
            or (multiples and _agrees(numbers, scaled, rounding))
        )


def correlation(first: np.ndarray, second: np.ndarray) -> float:
    """0 where either never varies."""
    first, second = first - first.mean(), second - second.mean()
    size = np.sqrt((first @ first) * (second @ second))
    return float(first @ second / size) if size > 1e-12 else 0.0


def replaced_by(column: Column, others: Sequence[Column]) -> Column | None:
    """The amount that falls by about as much as this one rises, or that it keeps in proportion to."""
    own = column.cells.amounts
    links = {other: correlation(own, other.cells.amounts) for other in others if other is not column}
    closest = max(links, key=lambda other: abs(links[other]), default=None)
    if closest is None or len(np.unique(own)) < 2 or len(own) < 6:
        return None
    slope = links[closest] * closest.cells.amounts.std() / own.std()
    linked = links[closest] < -0.75 or links[closest] > 0.97
    return closest if linked and 0.4 < abs(slope) < 3 else None


def in_disguise(column: Column, result: Column) -> bool:
    """Whether a column follows a result more closely than any input could."""
    rows = (result.cells.amounts != 0) & ~np.isnan(column.cells.numbers)
    own, measured = column.cells.numbers[rows], result.cells.numbers[rows]
    if min(len(np.unique(own)), len(np.unique(measured))) < 6:
        return False
    ratios = own / measured
    middle = np.median(ratios)
    proportional = middle and (abs(ratios / middle - 1) < 0.02).mean() > 0.8
    replicate = abs(middle - 1) < 0.05 and (abs(ratios - 1) < 0.15).mean() > 0.9
    return bool(proportional or replicate or abs(correlation(own, measured)) > 0.985)


def varies_in_replicates(column: Column, inputs: Sequence[Column]) -> bool:
    """Whether it differs between rows that agree in all of these other columns."""
    others = [it.cells.texts.fillna("") for it in inputs if it is not column]
    if not others:
        return False
    groups = column.cells.texts.groupby(others)
    repeated = groups.size() > 1
    return bool(repeated.sum() >= 3 and (groups.nunique()[repeated] > 1).mean() > 0.8)


def explains(column: Column, result: Column, known: Sequence[np.ndarray]) -> bool:
    """Whether a column explains a result beyond the known terms, the most telling first (an F-test)."""
    rows = (result.cells.amounts > 0) & column.cells.texts.notna().to_numpy()
    rows &= ~np.isnan(column.cells.numbers) | (not column.cells.numeric)
    size = int(rows.sum())
    if size < max(8, (result.cells.amounts > 0).sum() / 2):
        return False
    varying = [term[rows] for term in known if len(np.unique(term[rows & np.isfinite(term)])) > 1]
    table = np.ma.masked_invalid(np.column_stack([np.zeros(size), *varying[: size // 4]]))
    terms = np.column_stack([np.ones(size), (table - table.mean(axis=0)).filled(0)])
    if column.cells.numeric:
        ranks = pd.Series(column.cells.numbers[rows]).rank(pct=True).to_numpy()
        added = np.column_stack([ranks, ranks**2][: 1 + (size >= 30)])
    else:
        added = pd.get_dummies(column.cells.texts[rows]).to_numpy(float)
    measured = np.log(result.cells.numbers[rows])
    (before, rank), (after, full) = (_residual(it, measured) for it in (terms, np.hstack([terms, added])))
    if full == rank or size - full < 2 or after >= (1 - _LEAST_GAIN) * before or before < 1e-9:
        return False
    statistic = (before - after) / (full - rank) / max(after / (size - full), 1e-300)
    return bool(fdtrc(full - rank, size - full, statistic) < _SIGNIFICANCE)


def _rounding(numbers: np.ndarray) -> float:
    """Half of the last digit that the numbers are written to."""
    digits = next((count for count in range(6) if np.allclose(numbers, numbers.round(count), 0, 1e-9)), 6)
    return 0.5 * 10.0**-digits


def _agrees(numbers: np.ndarray, expected: np.ndarray, rounding: float) -> bool:
    """Whether any line of `expected` has nearly all the numbers, much more closely than they vary."""
    gaps, sizes = np.abs(numbers - expected), np.abs(numbers)
    close = gaps <= np.minimum(1.01 * rounding, 0.2 * sizes) + 0.005 * sizes
    found = (close[:, sizes > 0].mean(axis=1) >= 0.9) & ((close | ~np.isfinite(gaps)).mean(axis=1) >= 0.9)
    return bool(found.any() and (np.nanmedian(gaps[found], axis=1) < 0.3 * numbers.std()).any())


def _residual(terms: np.ndarray, measured: np.ndarray) -> tuple[float, int]:
    """The sum of squares that a linear fit leaves, and its number of independent terms."""
    weights, _, rank, _ = np.linalg.lstsq(terms, measured, rcond=1e-10)
    return float(np.square(measured - terms @ weights).sum()), int(rank)
