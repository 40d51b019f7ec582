"""Which loads a line of an export can be about. Whatever the line and the load both say must agree."""

from __future__ import annotations

import numpy as np
import pandas as pd

from core.records.columns import DATE, MIX, PLANT, TEST_DATE, TICKET
from core.records.names import name_ids, ticket_ids
from core.records.record import Record, day_numbers
from core.records.tables import extended, numbers, texts

_OLDEST = 400  # days, at which a specimen without an age may have been tested
_MOST_FITS = 40  # loads that are compared with one line
_DAYS = 2**18  # more than any date's number of days
_UNDATED = _DAYS - 1


def age_tolerance(ages: np.ndarray) -> np.ndarray:
    """By how many days an age may differ from the time between casting and testing."""
    return np.maximum(2, 0.2 * ages)


def fitting_loads(lines: pd.DataFrame, record: Record) -> pd.DataFrame:
    """A row for each `line` and `load` with one ticket, plant and day of casting, as far as both give them.

    `same_mix` is 1 or 0, or NaN where either has no mix code. A corrected load also fits as it was exported.
    """
    corrected = record.corrections_of("loads")["row"].unique()
    loads = extended(record.loads, record.current_loads.loc[corrected])
    first, last = _casting_days(lines)
    days = day_numbers(texts(loads, DATE)).clip(0).fillna(_UNDATED).to_numpy(int)
    in_reach = (days >= first.min(initial=_DAYS)) & (days <= last.max(initial=0)) | (days == _UNDATED)
    loads, days = loads[in_reach], days[in_reach]
    codes = pd.factorize(ticket_ids(pd.concat([texts(lines, TICKET), texts(loads, TICKET)])))[0]
    asked, known = codes[: len(lines)] * _DAYS, codes[len(lines) :] * _DAYS
    keys = known + days
    order = np.flatnonzero(known >= 0)
    order = order[np.argsort(keys[order], kind="stable")]
    found = [
        _between(keys[order], asked + low, asked + high)
        for low, high in ((first, last), (_UNDATED, _UNDATED))
    ]
    line, place = np.concatenate(found, axis=1)
    load = order[place]

    def same(name: str) -> np.ndarray:
        ids = pd.factorize(name_ids(pd.concat([texts(lines, name), texts(loads, name)])))[0]
        ours, theirs = ids[: len(lines)][line], ids[len(lines) :][load]
        return np.where((ours < 0) | (theirs < 0), np.nan, ours == theirs)

    pairs = pd.DataFrame({"line": lines.index[line], "load": loads.index[load], "same_mix": same(MIX)})
    pairs = pairs[same(PLANT) != 0].sort_values("same_mix", ascending=False, kind="stable")
    return pairs.drop_duplicates(["line", "load"])


def preferring(pairs: pd.DataFrame, better: pd.Series, by: str = "line") -> pd.DataFrame:
    """Where a line has `better` pairs, only those."""
    better = better[pairs.index]
    return pairs[better | ~better.groupby(pairs[by]).transform("any")]


def _casting_days(lines: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The first and the last day on which each line's concrete can have been cast."""
    cast, tested = (day_numbers(texts(lines, name)).clip(0) for name in (DATE, TEST_DATE))
    ages = numbers(lines, "age")
    slack = age_tolerance(ages)
    first = cast.fillna(np.ceil(tested - ages - slack)).fillna(tested - _OLDEST).fillna(0)
    last = cast.fillna(np.floor(tested - ages + slack)).fillna(tested - 1).fillna(_UNDATED - 1)
    return first.clip(0).to_numpy(int), last.clip(0).to_numpy(int)


def _between(keys: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """In two rows: the place of each range, and the place of each of the sorted keys in it."""
    starts = np.searchsorted(keys, low)
    counts = np.minimum(np.searchsorted(keys, high, side="right") - starts, _MOST_FITS).clip(0)
    ranges = np.repeat(np.arange(len(low)), counts)
    return np.array([ranges, starts[ranges] + np.arange(len(ranges)) - (counts.cumsum() - counts)[ranges]])
