"""Why a test is low: its load beside its mix's usual one, and the plant's level that week."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from core.materials.specimens import most_range
from core.quality.effects import AIR, BINDER, FACTORS, TEMPERATURE, WATER, Effects, is_rare
from core.quality.mix_levels import POOLED_TESTS, Levels
from core.quality.scope import Scope
from core.quality.shifts import Shift
from core.records.tables import group_numbers

Account: TypeAlias = pd.Series | Mapping[str, Any]  # a row of `accounts`
PLANT_LEVEL = "plant_level"
CAUSES = (*FACTORS, PLANT_LEVEL)
_LOW = 2.5  # standard deviations under its mix's level, from which a result is low
_NEIGHBOURS = 31  # loads of a mix, whose median is the usual load at their middle
_WEEK, _MONTH, _BEFORE = 3, 15, 180  # days: on each side of a load, and of the earlier level
_MONTH_TESTS, _BEFORE_TESTS = 3, 10  # for how many tests the longer period counts beside the shorter
_OUTLYING = 0.15  # of the level: a result that is further off counts as this far
# A loss is named from three times its factor's standard deviation in that mix, but within these bounds in
# MPa.
_NAMED_FROM = (2.0, 4.0)


def accounts(tests: pd.DataFrame, effects: Effects, levels: Levels, age: float) -> pd.DataFrame:
    """For each test, in MPa: result = `usual` + the effect of each of CAUSES + `unexplained`.

    `usual` is what its mix's usual load gives in that season, at the level of the half year before;
    all are NaN for a mix's only test.
    Also given:

    - `named:CAUSE`, for a loss too large to be the ordinary scatter of that factor;
    - `usual:FACTOR`, its value in the usual load, and `level`, the plant's as a share of its earlier one;
    - `low`, if it is far under its mix's level or, at the specified `age`, under the specified strength,
      and `short_mix` if the usual result is;
    - `disagree`, of its specimens, and `sound_early`, of the load's first test where much is unexplained.
    """
    series, logs, specified = tests["series"], effects.logs, tests["specified"].where(tests["age"] == age)
    usual_logs, usual_values = (_usual_load(it, tests) for it in (logs, effects.values))
    allowed, rare = tests["result"] / np.exp(logs.sum(axis=1)), is_rare(tests)
    week, before = _plant_level(tests, (allowed / levels.usual).where(levels.ratio.notna()), levels.shifts)
    own = levels.usual * (allowed / levels.usual / week).clip(1 - _OUTLYING, 1 + _OUTLYING)
    mean = _mean_of_others(own, series)
    if rare.any():
        mixes = group_numbers(tests["mix"], tests["age"])
        plant = (own / own.groupby(mixes).transform("mean")).groupby(tests["plant"]).transform("median")
        mean = mean.mask(rare, plant * _mean_of_others(own / plant, mixes))
    usual = mean * before * np.exp(usual_logs.sum(axis=1))
    parts = (logs - usual_logs).assign(**{PLANT_LEVEL: np.log(week / before)})
    total = parts.sum(axis=1)
    explained = usual * np.exp(total)
    in_mpa = parts.mul(usual * (np.expm1(total) / total).fillna(1), axis=0)
    bars = 3 * in_mpa.abs().groupby(series).transform("median") / 0.6745
    level = usual * week / before
    under, left = tests["result"] / level - 1, tests["result"] / explained - 1
    scatter, scatter_left = _scatter(under, tests), _scatter(left, tests)
    first = tests["age"] == tests["age"].groupby(tests["load"]).transform("min")
    sound = (first & (under > -scatter)).groupby(tests["load"]).transform("any")
    return pd.concat(
        [
            in_mpa,
            (-in_mpa >= bars.clip(*_NAMED_FROM)).add_prefix("named:"),
            usual_values.add_prefix("usual:"),
        ],
        axis=1,
    ).assign(
        usual=usual,
        unexplained=tests["result"] - explained,
        level=week / before,
        low=(tests["result"] < specified) | (under < -_LOW * scatter),
        short_mix=usual < specified,
        sound_early=sound & ~first & (left < -2 * scatter_left),
        disagree=tests["range"] / tests["result"] > tests["specimen"].map(most_range).astype(float),
    )


def expected(account: Account) -> float:
    """What the load would have given but for the named causes, in MPa."""
    return float(account["usual"] + sum(account[it] for it in CAUSES if not account[f"named:{it}"]))


def named_causes(account: Account) -> dict[str, float]:
    """The effect in MPa of each cause that is named, the largest loss first."""
    return {
        it: float(account[it]) for it in sorted(CAUSES, key=account.__getitem__) if account[f"named:{it}"]
    }


def _usual_load(table: pd.DataFrame, tests: pd.DataFrame) -> pd.DataFrame:
    """The median of the mix's loads around each one, since a mix code outlives its proportions.

    The usual temperature is that of the plant's loads in the month around it.
    """
    loads = tests.drop_duplicates("load")
    weights = table.loc[loads.index, [AIR, WATER, BINDER]]
    if weights.fillna(0).to_numpy().any():
        mixes = weights.groupby([loads["plant"], loads["mix"]])
        weights = mixes.rolling(_NEIGHBOURS, 1, center=True).median().droplevel([0, 1]).loc[loads.index]
        weights[is_rare(loads)] = (
            table.loc[loads.index, weights.columns].groupby(loads["mix"]).transform("median")
        )
    season = table.loc[loads.index, TEMPERATURE]
    weights = weights.assign(**{TEMPERATURE: season.dropna().median()})
    dated = loads.assign(season=season).dropna(subset="date").sort_values("date", kind="stable")
    for _, own in dated.groupby("plant"):
        month = own.rolling(f"{2 * _MONTH + 1}D", on="date", center=True)["season"].median()
        weights.loc[own.index, TEMPERATURE] = month.to_numpy()
    return weights.set_axis(loads["load"]).reindex(tests["load"]).set_axis(tests.index)


def _plant_level(
    tests: pd.DataFrame, ratio: pd.Series, shifts: Sequence[Shift]
) -> tuple[pd.Series, pd.Series]:
    """For each test: the level of the plant's other loads in its week, and in the half year before."""
    week, before = (pd.Series(1.0, tests.index) for _ in range(2))
    known = tests[tests["date"].notna()]
    for plant, own in known.groupby("plant"):
        loads = own.assign(ratio=ratio).groupby("load", sort=False).agg({"date": "first", "ratio": "mean"})
        loads = loads.sort_values("date", kind="stable")
        days = loads["date"].to_numpy("datetime64[D]").astype(float)
        middle = loads["ratio"].rolling(_NEIGHBOURS, 1, center=True).median()
        values = loads["ratio"].clip(middle - _OUTLYING, middle + _OUTLYING)
        own_parts = np.array([values.fillna(0), values.notna()], float)
        starts = [it.since for it in shifts if it.concerns(Scope(plant=str(plant))) and not it.mixes]
        edges = np.array([-np.inf, *np.sort(np.array(starts, "datetime64[D]")).astype(float), np.inf])
        spell = np.searchsorted(edges, days, "right")
        first, last = edges[spell - 1], edges[spell] - 1
        total, count = _sums(days, own_parts, days - _BEFORE, days - _MONTH)
        level = earlier = (total + _BEFORE_TESTS) / (count + _BEFORE_TESTS)
        for reach in (_MONTH, _WEEK):
            ends = np.fmax(days - reach, first), np.fmin(days + reach, last)
            total, count = _sums(days, own_parts, *ends) - own_parts
            level = (total + _MONTH_TESTS * level) / (count + _MONTH_TESTS)
        places = loads.index.get_indexer(own["load"])
        week[own.index], before[own.index] = level[places], earlier[places]
    return week, before


def _sums(days: np.ndarray, parts: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """The sum of each line of `parts` from each first day to each last."""
    sums = np.pad(parts.cumsum(axis=1), ((0, 0), (1, 0)))
    return sums[:, days.searchsorted(last, "right")] - sums[:, days.searchsorted(first)]


def _mean_of_others(values: pd.Series, series: pd.Series) -> pd.Series:
    groups = values.groupby(series)
    return (groups.transform("sum") - values) / (groups.transform("count") - 1)


def _scatter(errors: pd.Series, tests: pd.DataFrame) -> pd.Series:
    """The standard deviation in each test's series, to which a low result itself adds little."""
    typical = errors.abs().groupby(tests["age"]).transform("median") / 0.6745
    squares = errors.clip(-3 * typical, 3 * typical) ** 2
    own, pooled = squares.groupby(tests["series"]), squares.groupby(tests["age"]).transform("mean")
    variance = (own.transform("sum") + POOLED_TESTS * pooled) / (own.transform("count") + POOLED_TESTS)
    return np.sqrt(variance).clip(lower=0.02)
