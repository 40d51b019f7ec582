"""Which tests of a record count at the specified age. Quality, Design and the submittal all ask here."""

from __future__ import annotations

from dataclasses import dataclass, replace

import pandas as pd

from core.common import units
from core.common.errors import InputError
from core.datasets.dataset import Dataset
from core.datasets.plant_tests import plant_tests, strength_output
from core.datasets.recording import under_code
from core.materials.schema import Output
from core.quality.not_judged import Why, entries, left_out_of_tests
from core.quality.settings import QualitySettings
from core.quality.specified import specified_strengths
from core.records.columns import BOUND, DOUBT
from core.records.tables import group_numbers, texts

_ON_TIME = 1.0  # days: ASTM C39 allows 20 hours at 28 days, and ages are whole days
_LATEST = 1.5  # times the specified age: an older test stands for that age only where it fails


@dataclass(frozen=True, eq=False)
class Counted:
    dataset: Dataset  # with the tests as the code derives them
    output: Output
    settings: QualitySettings  # with the code that was used
    # Of `plant_tests`, one for each load and age, with `specified`, `late`, `bound` and `doubt`.
    tests: pd.DataFrame
    not_judged: pd.DataFrame  # of core/quality/not_judged.py


def require_strength(dataset: Dataset) -> Output:
    output = strength_output(dataset.for_verdicts)
    if output is None:
        raise InputError(f"{dataset.name} has no strength results.", name="no_strengths")
    return output


def counted_tests(dataset: Dataset, settings: QualitySettings) -> Counted:
    dataset = under_code(dataset, settings.code).for_verdicts
    output = require_strength(dataset)
    tests = plant_tests(dataset, output.key, settings.age)
    if tests.empty:
        raise InputError(f"No strength in {dataset.name} has an age.", name="no_ages")
    on_cubes = tests["specimen"].value_counts().idxmax().startswith("cube")
    settings = replace(settings, code=settings.code or ("en206" if on_cubes else "aci"))
    tests = _one_for_each_day(tests).assign(
        specified=lambda tests: specified_strengths(dataset, tests, settings),
        bound=texts(dataset.rows, BOUND),
        doubt=texts(dataset.rows, DOUBT),
    )
    tests, retests = _at_standard_ages(tests, settings.age)
    doubted = _improves_by_doubt(tests)
    not_judged = [
        left_out_of_tests(dataset, output.key),
        entries(retests, Why.RETEST, retests["tested_at"].map(_retest_text)),
        entries(tests[doubted], Why.DOUBTED, _doubt_texts(tests[doubted])),
    ]
    return Counted(dataset, output, settings, tests[~doubted], pd.concat(not_judged))


def _one_for_each_day(tests: pd.DataFrame) -> pd.DataFrame:
    """A dataset without a record may have a row for each specimen."""
    same = group_numbers(tests["load"], tests["tested_at"])
    return tests.assign(result=tests["result"].groupby(same).transform("mean"))[~same.duplicated()]


def _at_standard_ages(tests: pd.DataFrame, age: float) -> tuple[pd.DataFrame, pd.DataFrame]:
    """For each load and standard age the test nearest to it, and apart from them the retests.

    A load that has no test at the specified age is judged by a late one.
    """
    later = tests["age"] > age
    soon = later & (tests["tested_at"] <= _LATEST * age)
    untested = ~tests["load"].isin(tests.loc[soon | (tests["age"] == age), "load"])
    ages = tests["age"].mask(soon | (later & untested & (tests["result"] < tests["specified"])), age)
    tests = tests.assign(age=ages, late=(ages == age) & (tests["tested_at"] > age + _ON_TIME))
    nearest = (tests["tested_at"] - ages).abs().sort_values(kind="stable").index
    retest = tests.loc[nearest, ["load", "age"]].duplicated()[tests.index]
    tests["series"] = group_numbers(tests["plant"], tests["mix"], ages)
    return tests[~retest], tests[retest]


def _improves_by_doubt(tests: pd.DataFrame) -> pd.Series:
    """Which tests are in doubt, and would lift their mix if they counted.

    A low one counts until it is voided.
    """
    doubted = tests["doubt"].notna() | (tests["bound"] == "<")
    usual = tests["result"].mask(doubted).groupby(tests["series"]).transform("median")
    low = (tests["result"] < tests["specified"]) | (tests["result"] < usual)
    low = low.mask(tests["bound"] == "<", tests["result"] <= tests["specified"].fillna(usual))
    return (doubted & ~low) | ((tests["bound"] == ">") & (tests["result"] < tests["specified"]))


def _doubt_texts(tests: pd.DataFrame) -> pd.Series:
    doubts = tests["doubt"] + " It counts once you confirm or correct it."
    return doubts.mask(tests["bound"].notna(), "Its result is only a bound, which neither passes nor fails.")


def _retest_text(age: float) -> str:
    return f"It is a retest at {units.duration(age)}, and stands apart from the load's test."
