"""What a plant's own records say: a mix as it is produced today, and the scatter of its tests."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import pandas as pd

from core.common.errors import InputError
from core.common.text import counted
from core.datasets.dataset import Dataset
from core.datasets.defaults import usual_value
from core.datasets.records import NO_CODE
from core.datasets.usual_mixes import recent_medians
from core.design.rounding import rounding_step
from core.design.specification import STRENGTH
from core.materials.schema import Mix, Value
from core.models.levels import FEWEST_IN_SERIES
from core.quality.counting import counted_tests
from core.quality.mix_levels import MixLevel, find_mix, plant_levels
from core.quality.scope import Scope
from core.quality.settings import QualitySettings

FEWEST_TESTS = 5  # from which a mix code has a level to design from
_MOST_LISTED, _OLDEST_LISTED = 100, pd.DateOffset(months=24)  # the tests behind a submittal
_RECENT_TESTS = 30
_FEWEST_FOR_SCATTER = 15  # tests: no code accepts a standard deviation from fewer
_SIMILAR_CLASS = 7.0  # MPa, by ACI 301
_SIMILAR_MEAN = 10.0  # MPa, where the record has no specified strength


@dataclass(frozen=True, eq=False)
class MixRecord:
    """The tests of a mix code at one plant, or at all that make it."""

    scope: Scope
    # Under the scope's label. Its mean is today's at the weakest plant, and its SD that of the `listed`
    # tests.
    level: MixLevel
    specified: float | None  # MPa, on the specimen as tested
    listed: pd.DataFrame  # its latest tests, of `counted_tests`


@dataclass(frozen=True, eq=False)
class ProductionMix(MixRecord):
    mix: Mix  # the median of its recent loads, rounded for weighing
    not_judged: pd.DataFrame  # of the time of the listed tests


def production_mix(dataset: Dataset, code: str, settings: QualitySettings) -> ProductionMix:
    """`code` may name a plant too, as in "C30 at North"."""
    found = counted_tests(dataset, settings)
    tests = found.tests
    records = {it.level.mix: it for it in _records(tests, settings.age)}
    record = records.get(find_mix(code, [*records, *tests["mix"].unique()], dataset.name))
    if record is None or record.level.tests < FEWEST_TESTS:
        raise InputError(
            f"{code} has {counted(record.level.tests if record else 0, 'test')} at that age, "
            "and its level needs "
            f"{FEWEST_TESTS}. Design a new mix instead.",
            "from_mix",
        )
    loads = record.scope.of(tests)["mix"]
    medians = recent_medians(dataset, loads[loads.index.isin(dataset.included.index)])
    mix: dict[str, Value] = {}
    for item in dataset.inputs:
        value = medians[item.key].iloc[0] if len(medians) else math.nan
        if pd.isna(value) and item.is_mass:
            raise InputError(f"The loads of {code} do not give the {item.label.lower()}.", "from_mix")
        if pd.isna(value) or item.is_choice:
            mix[item.key] = usual_value(dataset, item) if pd.isna(value) else value
        else:
            step = rounding_step(item, dataset.included[item.key])
            mix[item.key] = round(round(value / step) * step, 9)
    # The plant's level comes from all its mixes. This one is never credited with more than it has shown.
    shown = float(record.listed["result"].tail(_RECENT_TESTS).mean())
    level = replace(record.level, mean=min(record.level.mean, shown))
    not_judged = record.scope.of(found.not_judged)
    not_judged = not_judged[~(not_judged["date"] < record.listed["date"].min())]
    return ProductionMix(record.scope, level, record.specified, record.listed, mix, not_judged)


def tested_mixes(dataset: Dataset, settings: QualitySettings) -> list[MixRecord]:
    """The user's own mixes that have enough strength tests at the age for a level, most tested first."""
    if dataset.provenance.published or STRENGTH not in {item.key for item in dataset.outputs}:
        return []
    try:
        tests = counted_tests(dataset, settings).tests
    except InputError:  # no strength has an age
        return []
    if not (tests.loc[tests["age"] == settings.age, "mix"].value_counts() >= FEWEST_TESTS).any():
        return []
    found = [
        it
        for it in _records(tests, settings.age)
        if it.level.tests >= FEWEST_TESTS and it.scope.mix != NO_CODE
    ]
    totals = {it.scope.mix: it.level.tests for it in found if it.scope.plant is None}
    return sorted(found, key=lambda it: (-totals[it.scope.mix], it.scope.mix, it.scope.plant or ""))


def similar_mix(
    dataset: Dataset, settings: QualitySettings, specified: float, mean: float, specimen: str
) -> MixRecord | None:
    """The mix whose record stands for the scatter of a new one with these strengths in MPa, if any."""

    def distance(it: MixRecord) -> float:
        if it.specified is None:
            return abs(it.level.mean - mean) / _SIMILAR_MEAN
        return abs(it.specified - specified) / _SIMILAR_CLASS

    found = [
        it
        for it in tested_mixes(dataset, settings)
        if it.scope.plant is None and len(it.listed) >= _FEWEST_FOR_SCATTER and it.level.specimen == specimen
    ]
    near = (it for it in found if distance(it) <= 1)
    return min(near, key=lambda it: (len(it.listed) < _RECENT_TESTS, distance(it)), default=None)


def _records(tests: pd.DataFrame, age: float) -> list[MixRecord]:
    """One for each mix, and one for each plant of a mix that several make."""
    levels, latest, found = plant_levels(tests, age).mixes, tests["date"].max(), []
    for mix, own in tests[tests["age"] == age].groupby("mix"):
        plants = own["plant"].unique()
        for scope in (Scope(str(mix)), *(Scope(str(mix), it) for it in plants if it and len(plants) > 1)):
            found.append(_record(scope, scope.of(own), levels, latest))
    return found


def _record(
    scope: Scope, tests: pd.DataFrame, levels: dict[Scope, MixLevel], latest: pd.Timestamp
) -> MixRecord:
    old = tests["date"] < latest - _OLDEST_LISTED if pd.notna(latest) else pd.Series(False, tests.index)
    listed = (tests[~old] if (~old).sum() >= FEWEST_TESTS else tests).tail(_MOST_LISTED)
    plants = [levels[Scope(scope.mix, it)] for it in listed["plant"].unique()]
    weakest = min(plants, key=lambda it: (it.tests < FEWEST_IN_SERIES, it.mean))
    level = replace(weakest, mix=scope.label, tests=len(tests), sd=float(listed["result"].std()))
    specified = tests["specified"].dropna()
    return MixRecord(scope, level, float(specified.iloc[-1]) if len(specified) else None, listed)
