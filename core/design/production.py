"""What a plant's own records say: a mix as it is produced today, and the scatter of its tests."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from core.common.errors import InputError
from core.common.text import counted
from core.datasets.dataset import Dataset
from core.datasets.defaults import usual_value
from core.datasets.plant_tests import NO_CODE
from core.datasets.usual_mixes import recent_medians
from core.design.rounding import rounding_step
from core.materials.schema import STRENGTH, Mix
from core.models.levels import FEWEST_IN_SERIES
from core.quality.assessment import RECENT
from core.quality.counting import counted_tests
from core.quality.effects import Effects, load_effects
from core.quality.mix_levels import Levels, MixLevel, find_mix, plant_levels
from core.quality.scope import Scope
from core.quality.settings import QualitySettings
from core.quality.shifts import Shift

FEWEST_TESTS = 5  # from which a mix code has a level to design from
_MOST_LISTED, _OLDEST_LISTED = 100, pd.DateOffset(months=24)  # the tests behind a submittal
_RECENT_TESTS, _LATEST_TESTS = 30, 10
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
    thin: bool  # whether over one test in ten will be under the specified strength, as on the Quality page


@dataclass(frozen=True, eq=False)
class ProductionMix(MixRecord):
    mix: Mix  # the median of its recent loads, rounded for weighing
    # The tests that give its standard deviation: its own or, where those are too few for any code, those of
    # all plants or of a similar mix.
    scatter: MixRecord
    plant: PlantRecord

    @property
    def sd(self) -> float:
        """Of its tests in MPa. Scatter grows with strength."""
        similar = self.scatter.scope.mix != self.scope.mix
        return self.scatter.level.sd * (max(self.level.mean / self.scatter.level.mean, 1) if similar else 1)

    @property
    def not_judged(self) -> pd.DataFrame:
        """Of the time of the listed tests."""
        entries = self.scope.of(self.plant.counted.not_judged)
        return entries[~(entries["date"] < self.listed["date"].min())]


class PlantRecord:
    """What all mixes of a record share, worked out once."""

    def __init__(self, dataset: Dataset, settings: QualitySettings) -> None:
        self.dataset, self.age, self.counted = dataset, settings.age, counted_tests(dataset, settings)
        self.tests = self.counted.tests

    @cached_property
    def effects(self) -> Effects:
        return load_effects(self.counted.dataset, self.counted.output.key, self.tests)

    @cached_property
    def _levels(self) -> Levels:
        return plant_levels(self.tests, self.age, self.effects.logs)

    @property
    def seasons(self) -> dict[str, float]:
        """The effect on ln f of each plant's temperature today. A change has to outlast the winter, so what
        the cold adds is not counted."""
        return {plant: min(effect, 0) for plant, effect in self._levels.seasons.items()}

    @property
    def recent_falls(self) -> list[Shift]:
        latest = {it.plant: it for it in self._levels.shifts}.values()
        return [it for it in latest if it.change < 0 and self.tests["date"].max() - it.since <= RECENT]

    @cached_property
    def records(self) -> dict[str, MixRecord]:
        """By label: one for each mix, and one for each plant of a mix that several make."""
        tests, latest, found, seasons = self.tests, self.tests["date"].max(), [], self.seasons
        levels = {
            scope: replace(it, mean=it.mean * np.exp(seasons[it.plant] - self._levels.seasons[it.plant]))
            for scope, it in self._levels.mixes.items()
        }
        to_today = tests["plant"].map(seasons) - self.effects.logs.sum(axis=1)
        due = tests[tests["age"] == self.age].assign(as_batched_now=tests["result"] * np.exp(to_today))
        for mix, own in due.groupby("mix"):
            found.append(_record(Scope(str(mix)), own, levels, latest))
            if own["plant"].nunique() > 1:
                plants = ((Scope(str(mix), str(name)), it) for name, it in own.groupby("plant") if name)
                found += [_record(scope, it, levels, latest) for scope, it in plants]
        return {it.level.mix: it for it in found}

    @cached_property
    def names(self) -> list[str]:
        return [*self.records, *self.tests["mix"].unique()]

    @cached_property
    def batched(self) -> dict[Scope, Mix]:
        """The median of the latest loads of each mix, at all plants and at each, rounded for weighing."""
        dataset, found = self.dataset, dict[Scope, Mix]()
        tests = self.tests[self.tests.index.isin(dataset.included.index)]
        steps = {
            it.key: rounding_step(it, dataset.included[it.key]) for it in dataset.inputs if not it.is_choice
        }
        plants = [(str(name), own) for name, own in tests.groupby("plant")]
        for plant, own in [(None, tests), *(plants if len(plants) > 1 else [])]:
            medians = recent_medians(dataset, own["mix"])
            rounded = {key: ((medians[key] / it).round() * it).round(9) for key, it in steps.items()}
            found |= {Scope(mix, plant): it for mix, it in medians.assign(**rounded).to_dict("index").items()}
        return found

    @cached_property
    def proved_records(self) -> list[MixRecord]:
        """Those that have batch weights, and enough tests for a level."""
        return [
            it for it in self.records.values() if it.level.tests >= FEWEST_TESTS and it.scope in self.batched
        ]

    @cached_property
    def proved(self) -> pd.DataFrame:
        """Their mixes, as batched now."""
        return pd.DataFrame([self.batched[it.scope] for it in self.proved_records])


def plant_record(dataset: Dataset, settings: QualitySettings) -> PlantRecord:
    return _plant_record(dataset, settings.code, settings.age, (*settings.specified.items(),), settings.named)


@lru_cache(maxsize=2)
def _plant_record(
    dataset: Dataset, code: str, age: float, specified: tuple[tuple[str, float], ...], named: tuple[str, ...]
) -> PlantRecord:
    return PlantRecord(dataset, QualitySettings(code=code, age=age, specified=dict(specified), named=named))


def production_mix(dataset: Dataset, code: str, settings: QualitySettings) -> ProductionMix:
    """`code` may name a plant too, as in "C30 at North"."""
    plant = plant_record(dataset, settings)
    record = plant.records.get(code) or plant.records.get(find_mix(code, plant.names, dataset.name))
    if record is None or record.level.tests < FEWEST_TESTS:
        raise InputError(
            f"{code} has {counted(record.level.tests if record else 0, 'test')} at that age, and its level "
            f"needs {FEWEST_TESTS}. Design a new mix instead.",
            "from_mix",
            name="too_few_tests_of_mix",
        )
    mix = dict(plant.batched.get(record.scope, {}))
    for item in (it for it in dataset.inputs if pd.isna(mix.get(it.key))):
        if item.is_mass:
            raise InputError(
                f"The loads of {code} do not give the {item.label.lower()}.",
                "from_mix",
                name="loads_lack_input",
            )
        mix[item.key] = usual_value(dataset, item)
    # The level comes from all the plant's mixes. This one's latest tests must not clearly contradict it.
    latest = record.listed["as_batched_now"].to_numpy()[-_LATEST_TESTS:]
    shown = float(latest.mean() + 2 * latest.std(ddof=1) / np.sqrt(len(latest)))
    level = replace(record.level, mean=min(record.level.mean, shown))
    enough = (it for it in (record, plant.records[record.scope.mix]) if len(it.listed) >= _FEWEST_FOR_SCATTER)
    scatter = next(enough, None) or _similar(
        plant.records.values(), record.specified, level.mean, level.specimen
    )
    return ProductionMix(
        record.scope, level, record.specified, record.listed, record.thin, mix, scatter or record, plant
    )


def tested_mixes(dataset: Dataset, settings: QualitySettings) -> list[MixRecord]:
    """The user's own mixes that have enough strength tests at the age for a level, most tested first."""
    if dataset.provenance.published or STRENGTH not in {item.key for item in dataset.outputs}:
        return []
    try:
        plant = plant_record(dataset, settings)
    except InputError:  # no strength has an age
        return []
    if not (plant.tests.loc[plant.tests["age"] == settings.age, "mix"].value_counts() >= FEWEST_TESTS).any():
        return []
    found = [
        it for it in plant.records.values() if it.level.tests >= FEWEST_TESTS and it.scope.mix != NO_CODE
    ]
    totals = {it.scope.mix: it.level.tests for it in found if it.scope.plant is None}
    return sorted(found, key=lambda it: (-totals[it.scope.mix], it.scope.mix, it.scope.plant or ""))


def similar_mix(
    dataset: Dataset, settings: QualitySettings, specified: float, mean: float, specimen: str
) -> MixRecord | None:
    """The mix whose record stands for the scatter of a new one with these strengths in MPa, if any."""
    return _similar(tested_mixes(dataset, settings), specified, mean, specimen)


def _similar(
    records: Iterable[MixRecord], specified: float | None, mean: float, specimen: str
) -> MixRecord | None:
    def distance(it: MixRecord) -> float:
        if it.specified is None or specified is None:
            return abs(it.level.mean - mean) / _SIMILAR_MEAN
        return abs(it.specified - specified) / _SIMILAR_CLASS

    found = [
        it
        for it in records
        if it.scope.plant is None and len(it.listed) >= _FEWEST_FOR_SCATTER and it.level.specimen == specimen
    ]
    near = (it for it in found if distance(it) <= 1)
    return min(near, key=lambda it: (len(it.listed) < _RECENT_TESTS, distance(it)), default=None)


def _record(
    scope: Scope, tests: pd.DataFrame, levels: dict[Scope, MixLevel], latest: pd.Timestamp
) -> MixRecord:
    old = tests["date"] < latest - _OLDEST_LISTED if pd.notna(latest) else pd.Series(False, tests.index)
    listed = (tests[~old] if (~old).sum() >= FEWEST_TESTS else tests).tail(_MOST_LISTED)
    plants = [levels[Scope(scope.mix, it)] for it in listed["plant"].unique()]
    weakest = min(plants, key=lambda it: (it.tests < FEWEST_IN_SERIES, it.mean))
    level = replace(weakest, mix=scope.label, tests=len(tests), sd=float(listed["result"].std()))
    known = tests["specified"].dropna()
    specified = float(known.iloc[-1]) if len(known) else None
    return MixRecord(scope, level, specified, listed, weakest.is_thin(specified or math.nan))
