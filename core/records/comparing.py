"""Specimens that arrive, set against those that the record has of the same tests."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from core.records.columns import BOUND, COUNT, CURING, MEASURE, REPLACED, RESULT, WRITTEN
from core.records.tables import given, group_numbers, numbers, texts, with_column

_ROUNDED = 0.051  # a mean is written to a tenth of an MPa


@dataclass(frozen=True)
class Difference:
    """A test for which the record and an export each have results that the other lacks."""

    stored: list[int]  # the ids of those specimens
    arrived: list[int]
    restated: bool  # the export has as many specimens of the test as the record, or more


@dataclass
class Comparison:
    twins: pd.Series  # for each arriving specimen that the record has already, the id of that one
    needless: list[int] = field(default_factory=list)  # arriving figures that say less than the stored ones
    outdated: list[int] = field(default_factory=list)  # stored figures that say less than the arriving ones
    differences: list[Difference] = field(default_factory=list)


def test_numbers(specimens: pd.DataFrame, loads: pd.Series, conditions: list[str]) -> pd.Series:
    """A number for each specimen's test. A condition counts only if all these specimens give it."""
    shared = [key for key in conditions if key == "age" or not specimens[key].hasnans]
    kinds = texts(specimens, MEASURE), texts(specimens, CURING)
    return group_numbers(loads, *kinds, *(specimens[key] for key in shared))


def twins_among(specimens: pd.DataFrame, tests: pd.Series, origins: pd.Series) -> pd.Series:
    """For each specimen that repeats an earlier one from another origin, the id of that one.

    Equal results from one origin are so many specimens.
    """
    results = numbers(specimens, RESULT).round(3)
    same = group_numbers(
        tests, results, texts(specimens, BOUND), texts(specimens, WRITTEN).where(results.isna())
    )
    repeat = same.groupby([same, origins]).cumcount()
    first = specimens.index.to_series().groupby([same, repeat]).transform("first")
    return first[first != first.index]


def compare(
    specimens: pd.DataFrame, tests: pd.Series, origins: pd.Series, corrected: pd.Series
) -> Comparison:
    """`origins` is blank for the stored specimens, which come first.

    `corrected` has the user's results by id.
    """
    arrived, origins = origins.notna(), origins.fillna(-1)
    twins = twins_among(specimens, tests, origins)
    left = ~specimens.index.isin([*twins.index, *twins])
    as_corrected = with_column(specimens, RESULT, corrected)[left]
    twins = pd.concat([twins, twins_among(as_corrected, tests[left], origins[left])])
    found = Comparison(twins)
    open_ = given(specimens, MEASURE) & ~given(specimens, REPLACED)
    unmatched = open_ & ~specimens.index.isin([*twins.index, *twins])
    in_both = open_ & tests.isin(tests[unmatched & arrived]) & tests.isin(tests[unmatched & ~arrived])
    table = pd.DataFrame(
        {
            "arrived": arrived,
            "unmatched": unmatched,
            "result": numbers(specimens, RESULT),
            "count": numbers(specimens, COUNT),
            "corrected": specimens.index.isin(corrected.index),
        }
    )[in_both]
    figures = table.to_records(index=True).view(np.ndarray)
    may_be_means = (
        not tests[arrived & open_].duplicated().any()
    )  # an export of specimens has several of a test
    for places in tests[in_both].groupby(tests).indices.values():
        test = figures[places]
        _settle(found, test[~test["arrived"]], test[test["arrived"]], may_be_means)
    return found


def _settle(found: Comparison, stored: np.ndarray, arrived: np.ndarray, may_be_means: bool) -> None:
    """Of one test: a result replaces a cell that could not be read, and single specimens replace their
    mean.
    """
    old, new = stored[stored["unmatched"]], arrived[arrived["unmatched"]]
    replaceable = not old["corrected"].any()
    if np.isnan(new["result"]).all() or (may_be_means and _is_mean_of(arrived, stored)):
        found.needless += new["index"].tolist()
    elif replaceable and (np.isnan(old["result"]).all() or _is_mean_of(stored, arrived)):
        found.outdated += old["index"].tolist()
    else:
        restated = len(arrived) >= len(stored) and not len(arrived) < stored["count"].max()
        found.differences.append(Difference(old["index"].tolist(), new["index"].tolist(), restated))


def _is_mean_of(figure: np.ndarray, singles: np.ndarray) -> bool:
    if len(figure) > 1 or len(singles) < 2:
        return False
    agrees = abs(singles["result"].mean() - figure["result"][0]) <= _ROUNDED
    return bool(agrees or len(singles) >= figure["count"][0] > 1)
