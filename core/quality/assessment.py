"""The state of a plant's concrete: each mix against its specified strength, shifts, and forecasts."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property

import numpy as np
import pandas as pd

from core.codes.acceptance.registry import ACCEPTANCE_CODES
from core.codes.acceptance.rules import AcceptanceCode, Judgement
from core.codes.aci_214 import within_test_sd
from core.common import units
from core.common.errors import InputError
from core.common.progress import Progress
from core.datasets.dataset import Dataset
from core.datasets.plant_tests import with_specimen_named
from core.materials.schema import Output
from core.models.model import Model
from core.prediction.forecasts import Forecaster
from core.quality.acceptance import Failure, joined, judge_mix
from core.quality.causes import accounts
from core.quality.counting import counted_tests
from core.quality.effects import load_effects
from core.quality.field_curing import field_tests
from core.quality.mix_levels import MixLevel, find_mix, plant_levels
from core.quality.not_judged import Why, entries
from core.quality.scope import Scope
from core.quality.settings import QualitySettings
from core.quality.shifts import Shift
from core.records.tables import group_numbers

AT_RISK = 0.2  # the chance of failing from which a load needs attention
RECENT = pd.Timedelta(days=90)  # before the latest casting
_WEEK = pd.Timedelta(days=7)


class Status(Enum):
    """Most urgent first."""

    FAILS = "Fails"
    LOAD_AT_RISK = "Load at risk"
    SHORT_RUN = "Run short"
    THIN_MARGIN = "Thin margin"
    FAILED_EARLIER = "Failed earlier"
    UNSPECIFIED = "Not judged"
    WAITING = "No result yet"
    PASSES = "Passes"
    SIMULATED = "No verdict"


@dataclass(frozen=True, eq=False, kw_only=True)
class MixQuality:
    """Of the period's tests at the specified age. Strengths are in MPa, and NaN where they are unknown."""

    mix: str
    plant: str  # "" where the record does not tell plants apart
    specimen: str
    tests: int
    mean: float
    sd: float
    specified: float  # of its latest test
    today: MixLevel | None
    variation: float  # within tests, in % of the strength
    failures: list[Failure]  # one for each test or run
    spells: list[Failure]  # the same and the warnings, with overlapping runs joined
    judgement: Judgement | None
    status: Status

    @property
    def scope(self) -> Scope:
        return Scope(self.mix, self.plant)

    @property
    def margin(self) -> float:
        return self.mean - self.specified


@dataclass(frozen=True, eq=False, kw_only=True)
class Quality:
    dataset: Dataset
    output: Output
    settings: QualitySettings  # with the code that was used, and the mixes as the dataset spells them
    # Of `counted_tests`, with `ratio` and `departure` of Levels, `range`, `variation`, `in_period`, and the
    # `factor` by which the code has converted the result.
    tests: pd.DataFrame
    mixes: list[MixQuality]  # most urgent first
    shifts: list[Shift]
    forecasts: pd.DataFrame  # of `Forecaster.pending`, with `recent`
    levels: dict[str, float]  # today's at each plant, as a share of its average
    not_judged: pd.DataFrame  # of the period, as in core/quality/not_judged.py
    field_cured: pd.DataFrame  # of `field_tests`
    accounts: pd.DataFrame  # of core/quality/causes.py, with the load's own values as `own:FACTOR`

    @property
    def code(self) -> AcceptanceCode:
        return ACCEPTANCE_CODES[self.settings.code]

    @cached_property
    def latest(self) -> pd.Timestamp:
        """The last day of casting; NaT without dates."""
        return self.tests["date"].max()

    @property
    def dated(self) -> bool:
        return bool(pd.notna(self.latest))

    @cached_property
    def at_risk(self) -> pd.DataFrame:
        """The forecasts that need attention, the likeliest to fail first."""
        return _at_risk(self.forecasts).sort_values("chance_of_failing", ascending=False, kind="stable")

    @cached_property
    def low_results(self) -> pd.DataFrame:
        """The period's low tests at the specified age, the latest first."""
        tests = self.tests
        return tests[self.accounts["low"] & tests["in_period"] & (tests["age"] == self.settings.age)][::-1]

    def this_week(self, tests: pd.DataFrame) -> pd.DataFrame:
        """Those that were crushed in the record's last seven days of testing; all, without dates."""
        return tests[~(_tested_on(tests) <= self.last_tested - _WEEK)]

    @cached_property
    def last_tested(self) -> pd.Timestamp:
        return _tested_on(self.tests).max()

    @cached_property
    def plants(self) -> list[str]:
        """Those that are reported; none unless there are several."""
        plants = sorted({one.plant for one in self.mixes})
        return plants if len(plants) > 1 else []

    def mix(self, scope: Scope) -> MixQuality:
        return next(one for one in self.mixes if one.scope == scope)

    def name(self, scope: Scope) -> str:
        """A mix with its plant, where there are several."""
        return scope.label if self.plants else Scope(scope.mix).label


def assess(
    dataset: Dataset,
    settings: QualitySettings,
    progress: Progress,
    model: Callable[[], Model | None] = lambda: None,
) -> Quality:
    """`model` is called only if a forecast needs its age curve."""
    counted = counted_tests(dataset, settings)
    dataset, output, code = counted.dataset, counted.output, ACCEPTANCE_CODES[counted.settings.code]
    tests = counted.tests.assign(**_within_tests(dataset, output, counted.tests))
    tests = _on_standard_specimens(tests, code)
    names = list(tests["mix"].unique())
    settings = replace(
        counted.settings, mixes=tuple(find_mix(it, names, dataset.name) for it in settings.mixes)
    )
    effects = load_effects(dataset, output.key, tests)
    levels = plant_levels(tests, settings.age, effects.logs)
    tests = tests.assign(
        ratio=levels.ratio, departure=levels.departure, in_period=_in_period(tests, settings)
    )
    if not tests["in_period"].any():
        raise InputError(
            f"None of the tests to report in {dataset.name} is dated {settings.since} or later.",
            name="no_tests_in_period",
        )
    progress.report(0.5)
    forecasts = Forecaster(dataset, output.key, tests, settings.age, model).pending(tests["specified"])
    start = tests["date"].max() - RECENT
    forecasts = forecasts[forecasts["in_period"]].assign(recent=lambda table: ~(table["date"] < start))
    if dataset.provenance.simulated:
        forecasts = forecasts.assign(chance_of_failing=np.nan)
    progress.report(0.8)
    mixes = _mixes(dataset, settings, tests, levels.mixes, forecasts, progress)
    not_judged = pd.concat([counted.not_judged, *_without_verdict(tests, settings.age, counted.not_judged)])
    not_judged = not_judged[_in_period(not_judged, settings, undated=True)]
    return Quality(
        dataset=dataset,
        output=output,
        settings=settings,
        tests=tests,
        mixes=sorted(mixes, key=lambda one: (list(Status).index(one.status), -one.tests, one.mix, one.plant)),
        shifts=[shift for shift in levels.shifts if _is_reported(shift, settings)],
        forecasts=forecasts,
        levels=levels.today,
        not_judged=not_judged.sort_values("date", ascending=False, kind="stable", na_position="first"),
        field_cured=field_tests(dataset, output.key, counted.tests),
        accounts=accounts(tests, effects, levels, settings.age).join(effects.values.add_prefix("own:")),
    )


def _on_standard_specimens(tests: pd.DataFrame, code: AcceptanceCode) -> pd.DataFrame:
    """With the results converted where the code itself gives a factor for the specimen's size."""
    kinds = group_numbers(tests["specimen"], tests["specified"])
    first = tests[~kinds.duplicated()]
    factors = np.array([*map(code.size_factor, first["specimen"], first["specified"])], float)[kinds]
    tests = tests.assign(factor=np.nan_to_num(factors, nan=1), tested_on=tests["specimen"])
    if (tests["factor"] == 1).all():
        return tests
    tests["specimen"] = tests["specimen"].mask(tests["factor"] != 1, f"{code.shape}-150")
    tests[["result", "range"]] = tests[["result", "range"]].mul(tests["factor"], axis=0)
    tests["mix"] = with_specimen_named(tests)
    tests["specified"] = tests["specified"].fillna(tests.groupby("mix")["specified"].transform("first"))
    return tests.assign(series=group_numbers(tests["plant"], tests["mix"], tests["age"]))


def _without_verdict(tests: pd.DataFrame, age: float, listed: pd.DataFrame) -> list[pd.DataFrame]:
    """The tests without a specified strength, and the loads whose result at the age never came.

    A load that is `listed` already is not counted again.
    """
    due = tests[tests["age"] == age]
    others = tests[~tests["load"].isin(due["load"])].drop_duplicates("load", keep="last")
    last_test = _tested_on(tests).max()
    overdue = (others["age"] > age) | (others["date"] + pd.Timedelta(days=age) + _WEEK < last_test)
    explained = listed[listed["why"] != Why.OTHER_CURING].dropna(subset="sample")
    overdue &= ~pd.MultiIndex.from_frame(others[["sample", "plant"]]).isin(
        pd.MultiIndex.from_frame(explained[["sample", "plant"]])
    )
    return [
        entries(due[due["specified"].isna()], Why.UNSPECIFIED, "Its mix has no specified strength."),
        entries(others[overdue], Why.NO_RESULT, f"The load has no result at {units.duration(age)}."),
    ]


def _tested_on(tests: pd.DataFrame) -> pd.Series:
    return tests["date"] + pd.to_timedelta(tests["tested_at"], "D")


def _in_period(table: pd.DataFrame, settings: QualitySettings, undated: bool = False) -> pd.Series:
    """With `undated`, a row whose date or mix is unknown belongs to every period."""
    chosen = pd.Series(True, table.index)
    if settings.mixes:
        chosen &= table["mix"].isin(settings.mixes) | (undated & (table["mix"] == ""))
    if settings.since:
        chosen &= (table["date"] >= pd.Timestamp(settings.since)) | (undated & table["date"].isna())
    return chosen


def _within_tests(dataset: Dataset, output: Output, tests: pd.DataFrame) -> dict[str, pd.Series]:
    keys = [f"{output.key}_range", f"{output.key}_specimens"]
    ranges, counts = dataset.included.reindex(tests.index, columns=keys).to_numpy(float).T
    variation = 100 * within_test_sd(ranges, counts) / tests["result"].where(tests["result"] > 0)
    return {"range": pd.Series(ranges, tests.index).where(variation.notna()), "variation": variation}


def _is_reported(shift: Shift, settings: QualitySettings) -> bool:
    concerned = not (shift.mixes and settings.mixes) or bool({*shift.mixes} & {*settings.mixes})
    return concerned and not (settings.since and shift.signalled < pd.Timestamp(settings.since))


def _at_risk(forecasts: pd.DataFrame) -> pd.DataFrame:
    return forecasts[forecasts["recent"] & (forecasts["chance_of_failing"] >= AT_RISK)]


def _mixes(
    dataset: Dataset,
    settings: QualitySettings,
    tests: pd.DataFrame,
    levels: dict[Scope, MixLevel],
    forecasts: pd.DataFrame,
    progress: Progress,
) -> list[MixQuality]:
    each = ["mix", "plant"]
    due, shown = tests[tests["age"] == settings.age], tests[tests["in_period"]].groupby(each)
    judged: dict[object, tuple[list[Failure], Judgement | None]] = {}
    if not dataset.provenance.simulated:
        columns = due.loc[due["specified"].notna(), [*each, "date", "result", "specified", "in_period"]]
        for name, own in columns.groupby(each):
            progress.check()
            judged[name] = judge_mix(own, ACCEPTANCE_CODES[settings.code])
    figures = due[due["in_period"]].groupby(each)
    table = shown[["specimen", "specified"]].last().join(figures["result"].agg(["size", "mean", "std"]))
    table = table.join(figures["variation"].mean()).fillna({"size": 0})
    old = (tests["date"] < tests["date"].max() - RECENT) & ~(tests["cast"] > tests["date"])
    risky, in_use = (
        set(it[each].itertuples(index=False, name=None)) for it in (_at_risk(forecasts), tests[~old])
    )
    earlier, found = set(tests.index[old]), []
    for name, specimen, specified, count, mean, sd, variation in table.itertuples():
        (short, judgement), today = judged.get(name, ([], None)), levels.get(Scope(*name))
        recent = {one.warning for one in short if one.rows[-1] not in earlier}
        failures = [one for one in short if not one.warning]
        thin = name in in_use and today is not None and today.is_thin(specified)
        reasons = {
            Status.SIMULATED: dataset.provenance.simulated,
            Status.UNSPECIFIED: math.isnan(specified),
            Status.FAILS: False in recent,
            Status.LOAD_AT_RISK: name in risky,
            Status.WAITING: not count,
            Status.SHORT_RUN: True in recent,
            Status.THIN_MARGIN: thin,
            Status.FAILED_EARLIER: bool(failures),
        }
        found.append(
            MixQuality(
                mix=name[0],
                plant=name[1],
                specimen=specimen,
                tests=int(count),
                mean=mean,
                sd=sd,
                specified=specified,
                today=today,
                variation=variation,
                failures=failures,
                spells=joined(short),
                judgement=judgement,
                status=next((status for status, holds in reasons.items() if holds), Status.PASSES),
            )
        )
    return found
