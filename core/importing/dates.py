"""Dates as sheets write them. The order of day, month and year is judged for a whole column."""

from __future__ import annotations

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.importing.cells import Cells

DATE_ORDERS = ("dmy", "mdy", "ymd")
_CLEARLY = 4  # times shorter that a record must become, for its two-digit years to be taken as first
TEST_AGES = (1, 2, 3, 7, 14, 21, 28, 56, 60, 90, 91, 120, 180, 360, 365)  # days
_PARTS = r"^(?:[^\W\d]{2,9}\.?,? )?(\d{1,4}) ?([-/. 年]) ?(\d\d?) ?[-/. 月] ?(\d{1,4})(?!\d)"
_TIME = r"(?<!\d)(\d\d?):(\d\d)(?::\d\d)?\s*([aApP])?"
_SERIALS = (20_000, 80_000)  # a spreadsheet's day numbers for the years 1954 to 2118


def read_dates(cells: Cells, order: str) -> pd.Series:
    """Each cell's date, with its time of day where it has one; NaT where it holds none."""
    codes, distinct = pd.factorize(cells.texts)
    texts = pd.Series(distinct, dtype="str")
    found = _dates_of(texts, order)
    found = (
        found.mask(swapped, _with_day_and_month_swapped(found))
        if (swapped := _swapped(texts, found)).any()
        else found
    )
    return found.reindex(codes).reset_index(drop=True)


def swapped_by_spreadsheet(cells: Cells, order: str) -> int:
    """The number of different dates in which `read_dates` exchanges the day and the month."""
    texts = pd.Series(cells.texts.dropna().unique(), dtype="str")
    return int(_swapped(texts, _dates_of(texts, order)).sum())


def _dates_of(texts: pd.Series, order: str) -> pd.Series:
    if texts.str.fullmatch(r"(19|20)\d\d-\d\d-\d\d").all():  # as most exports have them, and quick to read
        return pd.to_datetime(texts, format="ISO8601", errors="coerce").astype("datetime64[us]")
    texts = texts.str.replace(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", regex=True)
    first, _, second, third = _parts(texts)
    year_first, swapped = (first > 31) | ((third <= 31) & (order == "ymd")), order == "mdy"
    year = third.mask(year_first, first)
    parts = {
        "year": (year := year.where(year > 99, year + np.where(year < 70, 2000, 1900))),
        "month": second.mask(swapped & ~year_first, first),
        "day": (second if swapped else first).mask(year_first, third),
    }
    whole = year.between(1900, 2200)
    found = pd.Series(pd.NaT, texts.index, "datetime64[us]")
    if whole.any():
        found[whole] = pd.to_datetime(pd.DataFrame(parts)[whole], errors="coerce") + _time_of_day(
            texts[whole]
        )
    serial = pd.to_numeric(texts, errors="coerce")
    serial = serial[serial.between(*_SERIALS)]
    found[serial.index] = pd.Timestamp("1899-12-30") + pd.to_timedelta((serial * 1440).round(), "min")
    named_month = texts[first.isna() & texts.str.contains(r"\d\D+\d") & texts.str.contains("[A-Za-z]{3}")]
    with warnings.catch_warnings(action="ignore"):
        parsed = pd.to_datetime(named_month, format="mixed", dayfirst=True, errors="coerce", utc=True)
    found[named_month.index] = parsed.dt.tz_localize(None).where(parsed.dt.year > 1900)
    return found


def _swapped(texts: pd.Series, dates: pd.Series) -> pd.Series:
    """Which dates a spreadsheet took with the day and the month exchanged, as it does under another locale.

    It then leaves as text just those that have a day above 12, and the column jumps to and fro.
    """
    first, _, second, _ = _parts(texts)
    taken, left = (first > 31) & dates.notna(), (first <= 31) & dates.notna()
    if not taken.any() or not left.any() or (dates.dt.day[taken] > 12).any():
        return pd.Series(False, texts.index)
    as_taken, exchanged = (
        it.where(taken, dates).dropna().diff().abs().sum()
        for it in (dates, _with_day_and_month_swapped(dates))
    )
    only_above_12 = ((first > 12) | (second > 12))[left].all()
    return taken & (dates.dt.day != dates.dt.month) & bool(only_above_12 and exchanged < as_taken)


def _with_day_and_month_swapped(dates: pd.Series) -> pd.Series:
    parts = pd.DataFrame({"year": dates.dt.year, "month": dates.dt.day, "day": dates.dt.month})
    possible = parts["month"] <= 12
    return (pd.to_datetime(parts[possible]) + (dates - dates.dt.normalize())).reindex(dates.index)


def date_order_of(columns: Sequence[Cells], earlier: str = "") -> str:
    """One of DATE_ORDERS. Where it matters and the dates do not show it, that of an `earlier` file, or "".

    With a casting and a testing column, the order that gives the usual test ages is taken.
    """
    texts = pd.Series(np.concatenate([cells.texts.dropna().unique() for cells in columns]), dtype="str")
    first, mark, second, third = _parts(texts)
    matters = (first <= 31) & (first != second)
    days_first, months_first = (matters & (first > 12)).sum(), (matters & (second > 12)).sum()
    likely = "dmy" if days_first >= months_first else "mdy"
    if (first <= 31).any() and (third[first <= 31] <= 31).all():
        as_usual, year_first = _days_spanned(texts, likely), _days_spanned(texts, "ymd")
        if year_first * _CLEARLY < as_usual or (earlier == "ymd" and year_first <= as_usual):
            return "ymd"
    if days_first != months_first or not (matters & (mark != ".")).any():
        return likely
    if len(columns) == 2:
        day, month = (
            ages_between(*(read_dates(cells, order) for cells in columns)).isin(TEST_AGES).sum()
            for order in ("dmy", "mdy")
        )
        if day != month:
            return "dmy" if day > month else "mdy"
    return earlier if earlier != "ymd" else ""


def _days_spanned(texts: pd.Series, order: str) -> float:
    """From the first date to the last, and at least a month; endless if any date cannot be in this order."""
    first = _parts(texts)[0]
    dates = _dates_of(texts[first <= 31], order)
    return np.inf if dates.isna().mean() > 0.1 else max((dates.max() - dates.min()).days, 30)


def times_of_day(cells: Cells) -> pd.Series:
    """Each cell's time since midnight; 0 where it holds none."""
    codes, distinct = pd.factorize(cells.texts.fillna(""))
    return _time_of_day(pd.Series(distinct, dtype="str")).iloc[codes].reset_index(drop=True)


def ages_between(cast: pd.Series, tested: pd.Series) -> pd.Series:
    """In whole days. Where both have a time of day, an age under three days is in whole hours."""
    days = (tested.dt.normalize() - cast.dt.normalize()).dt.days.astype(float)
    timed = (cast != cast.dt.normalize()) & (tested != tested.dt.normalize()) & (days < 3)
    return days.mask(timed, ((tested - cast).dt.total_seconds() / 3600).round() / 24)


def _parts(texts: pd.Series) -> tuple[pd.Series, pd.Series, pd.Series, pd.Series]:
    """The three numbers of each date, and the mark after the first."""
    parts = texts.str.extract(_PARTS)
    return parts[0].astype(float), parts[1], parts[2].astype(float), parts[3].astype(float)


def _time_of_day(texts: pd.Series) -> pd.Series:
    parts = texts.str.extract(_TIME)
    hour, half = parts[0].astype(float), parts[2].astype("str").str.lower()
    hour = hour.mask(half.notna(), hour % 12 + 12 * (half == "p"))
    return pd.to_timedelta((60 * hour + parts[1].astype(float)).fillna(0), "min")
