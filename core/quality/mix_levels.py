"""What each mix code is expected to give today, and how its results scatter about that."""

from __future__ import annotations

from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from core.common.errors import InputError
from core.models.intervals import LEVEL
from core.models.levels import Level
from core.quality.scope import Scope
from core.quality.shifts import Shift, shifts_of_plants
from core.records.names import name_id

_POOLED_TESTS = 10  # the scatter of all mixes counts as this many tests of each
_LATEST_DAYS = 30  # of casting, which give the level after a shift


@dataclass(frozen=True)
class MixLevel:
    """Strengths are in MPa. With fewer than two tests, `sd`, `low` and `high` are NaN."""

    mix: str
    specimen: str  # "" where it is unknown
    tests: int
    mean: float  # of a test of concrete cast today
    sd: float  # of a test about the level that could be expected when it was cast
    low: float  # the 90 % interval of the next test
    high: float
    date: str  # the latest casting in the record, in ISO 8601; "" without dates
    plant: str = ""


@dataclass(frozen=True, eq=False)
class Levels:
    ratio: pd.Series  # each test over its mix's average at its plant and age; NaN where that says nothing
    departure: pd.Series  # the same, without outliers drawn in
    shifts: list[Shift]
    today: dict[str, float]  # of each plant, as a share of its average
    mixes: dict[Scope, MixLevel]  # for each plant and mix that has a result at the age


def plant_levels(tests: pd.DataFrame, age: float) -> Levels:
    """Each plant is watched by itself. After a shift, today's level is that of the results since."""
    plants = {str(plant): own for plant, own in tests.groupby("plant")}
    levels = {plant: Level.of(own) for plant, own in plants.items()}
    ratio = pd.concat(
        pd.Series(it.ratio, plants[plant].index).where(it.counts) for plant, it in levels.items()
    )
    shifts = shifts_of_plants(tests.assign(ratio=ratio))
    today, mixes = {}, dict[Scope, MixLevel]()
    for plant, own in plants.items():
        own, level = own.assign(ratio=ratio), levels[plant]
        shares = pd.Series(level.today, own.index)
        for shift in (shift for shift in shifts if shift.concerns(Scope(plant=plant))):
            concerned = own["mix"].isin(shift.mixes) | (not shift.mixes)
            shares = shares.mask(concerned, _level_since(own[concerned], shift.since)).fillna(shares)
        today[plant] = float(shares.median())
        mixes |= {Scope(it.mix, plant): it for it in _mix_levels(own, level, shares, age, plant)}
    usual = pd.concat(pd.Series(it.usual, plants[plant].index) for plant, it in levels.items())
    departure = (tests["result"] / usual).where(ratio.notna())
    return Levels(ratio[tests.index], departure[tests.index], shifts, today, mixes)


def _level_since(tests: pd.DataFrame, since: pd.Timestamp) -> float:
    later = tests[(tests["date"] >= since) & tests["ratio"].notna()]
    return float(
        later["ratio"][later["date"].isin(later["date"].drop_duplicates().tail(_LATEST_DAYS))].mean()
    )


def _mix_levels(
    tests: pd.DataFrame, level: Level, shares: pd.Series, age: float, plant: str
) -> list[MixLevel]:
    expected = np.maximum(level.usual * level.expected(level.weighting), 1e-9)
    table = tests.assign(today=level.usual * shares, error=(tests["result"] / expected - 1) ** 2)
    mixes = table[table["age"] == age].groupby("mix")
    count, squares, today = mixes.size(), mixes["error"].sum(), mixes["today"].first()
    pooled = (squares[count > 1].sum() / (count - 1).sum()) if (count > 1).any() else np.nan
    borrowed = np.minimum((count - 1).sum() - (count - 1), _POOLED_TESTS)
    freedom = (count - 1 + borrowed).where(count > 1)
    sd = today * np.sqrt((squares + borrowed * pooled) / freedom)
    reach = stdtrit(freedom, (1 + LEVEL) / 2) * sd * np.sqrt(1 + 1 / count)
    columns = mixes["specimen"].first(), count, today, sd, (today - reach).clip(lower=0), today + reach
    return [
        MixLevel(name, specimen, int(number), mean, scatter, low, high, level.latest, plant)
        for name, specimen, number, mean, scatter, low, high in zip(count.index, *columns, strict=True)
    ]


def find_mix(typed: str, names: list[str], source: str) -> str:
    """The one of `names` that was meant, whatever its case and spaces.

    Raises InputError with the closest names.
    """
    folded = {name_id(name): name for name in names}
    if typed in names:
        return typed
    if name_id(typed) in folded:
        return folded[name_id(typed)]
    closest = [folded[name] for name in get_close_matches(name_id(typed), folded, 8, 0)]
    raise InputError(f"{source} has no mix '{typed}'. The closest codes are: {', '.join(closest)}.")
