"""Casting dates that cannot be right: those that break the run of a plant's tickets, or lie in the future."""

from __future__ import annotations

from datetime import date

import numpy as np
import pandas as pd

from core.records.names import ticket_numbers
from core.records.tables import group_numbers

_SLACK = 14  # days by which a ticket may be out of its run, as one that was written in advance is
_MOST_STRAYS = 0.1  # of a run. With more, its numbers do not follow the calendar
_FEWEST_TICKETS = 6
_RESTART = 3  # loads within _SLACK of each other that are out of the run together begin a new one
_STRAY_GAP, _FEWEST_DAYS = 300, 20  # days, after which a last day that stands alone has a mistyped year


def likelier_days(days: pd.Series, tickets: pd.Series, plants: pd.Series) -> pd.Series:
    """For each row whose day is doubted: the day of the ticket before it, or else that of the row above.

    Days are numbers, as of `day_numbers`.
    """
    series, numbers = ticket_numbers(tickets)
    table = pd.DataFrame({"run": group_numbers(plants, series), "number": numbers, "day": days})
    loads = table.dropna().drop_duplicates().sort_values(["run", "number", "day"])
    strays = [
        _strays(run)
        for _, run in loads[loads.groupby("run")["day"].transform("size") >= _FEWEST_TICKETS].groupby("run")
    ]
    placed = table.merge(pd.concat(strays or [loads[:0].assign(placed=0.0)]), how="left")["placed"].set_axis(
        days.index
    )
    sound = days.where(placed.isna() & ~_too_late(days))
    return placed.fillna(sound.ffill().bfill())[days.notna() & sound.isna()]


def _strays(run: pd.DataFrame) -> pd.DataFrame:
    """Of one run, in the order of its tickets: the loads that are far from the days of their neighbours."""
    days = run["day"]
    before, after = days.shift(1), days.shift(-1)
    # At each end of the run, the one neighbour must itself be in order.
    in_order = before.fillna(after).le(after.fillna(before).fillna(np.inf) + _SLACK)
    in_order &= (before.notna() | after.le(days.shift(-2))) & (after.notna() | before.ge(days.shift(2)))
    stray = in_order & ((days < before - _SLACK) | (days > after + _SLACK))
    if (days.diff() < -_SLACK).sum() > max(_MOST_STRAYS * len(days), 1):
        stray[:] = False
    stray &= ~run["number"].duplicated(keep=False)
    stray &= ~(before.isna() & (days >= days.max()))  # the latest load under the lowest number: a restart
    found = days[stray].to_numpy()
    stray[stray] = (np.abs(found[:, None] - found) <= _SLACK).sum(axis=1) < _RESTART
    return run[stray].assign(placed=before.fillna(after)[stray])


def _too_late(days: pd.Series) -> pd.Series:
    """Which days are in the future, or alone about a year after all others."""
    future = days > (date.today() - date(1970, 1, 1)).days + 1
    late = future & (2 * future.sum() < days.count())  # or else the computer's own date is wrong
    distinct = np.unique(days[~late].dropna())
    while len(distinct) > _FEWEST_DAYS and distinct[-1] - distinct[-2] > _STRAY_GAP:
        distinct = distinct[:-1]
    return late | (days > distinct.max(initial=-np.inf))
