"""What each mix code is expected to give today, and how its results scatter about that."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from core.common.errors import InputError
from core.models.intervals import LEVEL
from core.models.levels import Level
from core.quality.effects import AIR, BINDER, FACTORS, TEMPERATURE, WATER
from core.quality.scope import Scope
from core.quality.shifts import LIMIT, Shift, shifts_of_plants
from core.records.names import name_id

POOLED_TESTS = 10  # the scatter of all mixes counts as this many tests of each
_THIN_MARGIN = 1.28  # standard deviations
_HALF_LIFE = 10  # days of casting, of the weight of a result after a shift
_SEASON_DAYS = 10  # of casting, which give today's temperature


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

    def is_thin(self, specified: float) -> bool:
        """Whether over one test in ten will be under this strength."""
        return bool(self.mean - specified < _THIN_MARGIN * self.sd)


@dataclass(frozen=True, eq=False)
class Levels:
    ratio: pd.Series  # each test over its mix's average at its plant and age; NaN where that says nothing
    departure: pd.Series  # the same, without outliers drawn in
    usual: pd.Series  # that average in MPa, for the mix's usual load
    shifts: list[Shift]
    today: dict[str, float]  # of each plant, as a share of its average
    seasons: dict[str, float]  # of each plant: the effect of its latest loads' temperature on ln f
    mixes: dict[Scope, MixLevel]  # for each plant and mix that has a result at the age


def plant_levels(tests: pd.DataFrame, age: float, effects: pd.DataFrame | None = None) -> Levels:
    """Each plant is watched by itself. `effects` are the `logs` of Effects.

    Shifts are sought after allowing for air and temperature. Today's level allows for the weights too, so
    that it is that of each mix as it is batched now, at the temperature of the latest loads.
    """
    effects = pd.DataFrame(0.0, tests.index, list(FACTORS)) if effects is None else effects
    watched = _of_plants(tests, effects[[AIR, TEMPERATURE]].sum(axis=1))
    ratio = _by_test(watched, lambda level: np.where(level.counts, level.ratio, np.nan))
    shifts = shifts_of_plants(tests.assign(ratio=ratio))
    departure = pd.concat(own["result"] / level.usual for own, level in watched.values()).where(ratio.notna())
    weighed = effects[[WATER, BINDER]].to_numpy().any()
    levels = _of_plants(tests, effects.sum(axis=1)) if weighed else watched
    today, seasons, mixes = {}, {}, dict[Scope, MixLevel]()
    for plant, (own, level) in levels.items():
        own = own.assign(ratio=np.where(level.counts, level.ratio, np.nan))
        shares = pd.Series(level.today, own.index)
        for shift in (shift for shift in shifts if shift.concerns(Scope(plant=plant))):
            concerned = own["mix"].isin(shift.mixes) | (not shift.mixes)
            shares = shares.mask(concerned, _level_since(own[concerned], shift, level.today)).fillna(shares)
        today[plant] = float(shares.median())
        season = effects.loc[own.index, TEMPERATURE]
        latest = own["date"].isin(own["date"].drop_duplicates().tail(_SEASON_DAYS))
        seasons[plant] = float(season[latest].median())
        # What is known of a load only once it is cast is part of the scatter of the next test.
        as_tested = own.assign(result=tests["result"] / np.exp(season))
        found = _mix_levels(as_tested, level, shares * np.exp(seasons[plant]), age, plant)
        mixes |= {Scope(it.mix, plant): it for it in found}
    usual = _by_test(levels, lambda level: level.usual)
    return Levels(
        ratio[tests.index], departure[tests.index], usual[tests.index], shifts, today, seasons, mixes
    )


def _of_plants(tests: pd.DataFrame, allowed: pd.Series) -> dict[str, tuple[pd.DataFrame, Level]]:
    """Each plant's tests and their level, after allowing for this much of ln f."""
    plants = tests.assign(result=tests["result"] / np.exp(allowed)).groupby("plant")
    return {str(plant): (own, Level.of(own)) for plant, own in plants}


def _by_test(plants: dict[str, tuple[pd.DataFrame, Level]], of: Callable[[Level], np.ndarray]) -> pd.Series:
    return pd.concat(pd.Series(of(level), own.index) for own, level in plants.values())


def _level_since(tests: pd.DataFrame, shift: Shift, usual: float) -> float:
    """The level of the latest results since a shift, as far as that stands out from the plant's changes.

    Where the level often moves as much within weeks, the `usual` estimate is the better one. So it is after a
    rise, which should have lasted before anyone takes binder out.
    """
    if shift.change > 0:
        return usual
    days = tests.dropna(subset="ratio").groupby("date")["ratio"].agg(["mean", "size"])
    later = days[days.index >= shift.since]
    weights = later["size"] * 0.5 ** (np.arange(len(later))[::-1] / _HALF_LIFE)
    since = (later["mean"] * weights).sum() / (weights.sum() or np.nan)
    sides = days["mean"].groupby(days.index >= shift.since)
    in_weeks, by_chance = (sides.diff(lag).pow(2) for lag in (_HALF_LIFE, 1))
    beyond_chance = in_weeks.mean() - by_chance.mean() * (1 + np.sqrt(2 / max(in_weeks.count(), 1)))
    wander = max(np.nan_to_num(beyond_chance), 0) / 2  # a variance
    return float(usual + (since - usual) * max(1 - LIMIT**2 * wander / shift.change**2, 0))


def _mix_levels(
    tests: pd.DataFrame, level: Level, shares: pd.Series, age: float, plant: str
) -> list[MixLevel]:
    expected = np.maximum(level.usual * level.expected(level.weighting), 1e-9)
    table = tests.assign(today=level.usual * shares, error=(tests["result"] / expected - 1) ** 2)
    mixes = table[table["age"] == age].groupby("mix")
    count, squares, today = mixes.size(), mixes["error"].sum(), mixes["today"].first()
    pooled = (squares[count > 1].sum() / (count - 1).sum()) if (count > 1).any() else np.nan
    borrowed = np.minimum((count - 1).sum() - (count - 1), POOLED_TESTS)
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
    raise InputError(
        f"{source} has no mix '{typed}'. The closest codes are: {', '.join(closest)}.", name="unknown_mix"
    )
