"""A dataset read as a plant's records: the mix code, load, date and standard age of each test."""

from __future__ import annotations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from core.datasets.dataset import Dataset
from core.materials.schema import STRENGTH, Output
from core.materials.specimens import SPECIMEN_KEY, specimen_text
from core.records.names import in_one_spelling, ticket_numbers
from core.records.tables import group_numbers, numbers, texts

USUAL_AGE = 28.0  # days, at which a strength is specified
NO_CODE = "No mix code"
REPEATED = 5  # days on which a mix must have been cast to count as a regular product
_STANDARD_AGES = {7.0: 1, 14.0: 1, 28.0: 3, 56.0: 5, 90.0: 7}  # and by how many days a test may miss each
FEWEST_DAYS, _SHORTEST_RECORD = 20, pd.Timedelta(days=90)


def strength_output(dataset: Dataset) -> Output | None:
    """The compressive strength, or else the first result that is a strength."""
    found = [item for item in dataset.outputs if item.unit == "MPa" or "strength" in item.key]
    return next((item for item in found if item.key == STRENGTH), next(iter(found), None))


def standard_age(ages: ArrayLike) -> np.ndarray:
    """The age in days that each test stands for: a test at 29 days, after a Sunday, is a 28-day test."""
    found = np.array(ages, float)
    for age, tolerance in _STANDARD_AGES.items():
        found[np.abs(found - age) <= tolerance] = age
    return found


def casting_dates(dataset: Dataset) -> pd.Series:
    """`Dataset.dates`, with the day of the ticket before it in place of one that cannot be right."""
    dates = dataset.dates.dt.normalize()
    return dates.mask(dates.index.isin(dataset.likelier_dates.index), dataset.likelier_dates)


def mix_codes(dataset: Dataset) -> pd.Series:
    """The name of each included row's mix: its code, with its study where several studies use that code."""
    rows = dataset.included
    if "mix" not in rows or rows["mix"].isna().all():
        if any(item.kind == "ingredient" for item in dataset.inputs):
            return "Mix " + (dataset.mixes + 1).astype("str")
        return pd.Series(NO_CODE, rows.index, "str")
    codes = in_one_spelling(rows["mix"].astype("str")).fillna(NO_CODE)
    if "study" not in rows:
        return codes
    shared = rows["study"].groupby(codes).transform("nunique").gt(1) & rows["study"].notna()
    return codes.mask(shared, codes + " (" + rows["study"].astype("str") + ")")


def plant_tests(dataset: Dataset, target: str, undated_age: float = USUAL_AGE) -> pd.DataFrame:
    """An output's tests by row id: in order of date, time and ticket, or as in the sheet without dates.

    - `code` is the mix code. `mix` adds the specimen where it is not that code's usual one.
    - `plant` is "" where the record does not tell plants apart.
    - `cast` is the date as recorded, and `date` that by which it is taken in order.
    - `load` numbers the samples, so that it pairs an early result with a later one.
    - `tested_at` is the age as recorded, or `undated_age` where the output has none; `age` the standard age.
    - `series` numbers the tests that differ only by chance and by time: one plant, mix, specimen and age.
    """
    rows = dataset.rows_for(target)
    aged = any(item.key == "age" for item in dataset.inputs_for(target))
    ages = rows["age"].to_numpy(float) if aged else np.full(len(rows), undated_age)
    tests = pd.DataFrame(
        {
            "plant": texts(rows, "plant").fillna(""),
            "code": mix_codes(dataset)[rows.index],
            "specimen": dataset.specimens[rows.index],
            "sample": texts(rows, "sample"),
            "sheet_row": numbers(rows, "sheet_row"),
            "cast": dataset.dates.dt.normalize()[rows.index],
            "date": casting_dates(dataset)[rows.index],
            "tested_at": ages,
            "age": standard_age(ages),
            "result": rows[target].astype(float),
        }
    ).dropna(subset="age")
    tests["mix"] = with_specimen_named(tests)
    tests["series"] = group_numbers(tests["plant"], tests["mix"], tests["age"])
    tests["load"] = _loads(dataset, tests)
    order = [tests["date"], texts(rows, "cast_time"), *ticket_numbers(tests["sample"])]
    order = pd.concat(order, axis=1, ignore_index=True).loc[tests.index].where(tests["date"].notna(), axis=0)
    return tests.loc[order.sort_values(list(order), kind="stable", na_position="first").index]


def dated_tests(dataset: Dataset, target: str, rows: pd.DataFrame) -> pd.DataFrame:
    """The `plant_tests` among these rows that have a date. An output without an age is known at once."""
    tests = plant_tests(dataset, target, 0)
    return tests[tests.index.isin(rows.index) & tests["date"].notna()]


def tested_before(tests: pd.DataFrame, day: pd.Timestamp) -> pd.Series:
    """Which of `plant_tests` had their result before a day."""
    return tests["date"] + pd.to_timedelta(tests["tested_at"], "D") < day


def is_dated_record(dataset: Dataset, rows: pd.DataFrame) -> bool:
    """Whether the rows span months, and most of them are of mixes that were cast again and again."""
    if "date" not in rows:
        return False
    dates = casting_dates(dataset)[rows.index]
    if dates.nunique() < FEWEST_DAYS or dates.max() - dates.min() < _SHORTEST_RECORD:
        return False
    repeated = dates.groupby(dataset.mixes[rows.index]).transform("nunique") >= REPEATED
    return bool((repeated & dates.notna()).mean() >= 0.5)


def with_specimen_named(tests: pd.DataFrame) -> pd.Series:
    """Each test's `code`, followed by its `specimen` where that is not the code's usual one."""
    if tests["specimen"].nunique() <= 1:
        return tests["code"]
    counts = tests.groupby(["code", "specimen"])["result"].transform("size")
    usual = tests["specimen"][counts.groupby(tests["code"]).transform("idxmax")].to_numpy()
    names = {key: specimen_text(key) or "unknown specimen" for key in tests["specimen"].unique()}
    return tests["code"].where(
        tests["specimen"] == usual, tests["code"] + ", " + tests["specimen"].map(names).astype("str")
    )


def _loads(dataset: Dataset, tests: pd.DataFrame) -> pd.Series:
    """Tests are of one load if they share a ticket. Without one they must share all inputs but age."""
    keys = tests[["plant", "mix", "cast", "sample"]].assign(inputs=np.uint64(0), repeat=0)
    unnamed = tests[tests["sample"].isna()]
    if len(unnamed):
        others = [item.key for item in dataset.inputs if item.key not in ("age", SPECIMEN_KEY)]
        same = dataset.included.loc[unnamed.index, others].assign(mix=unnamed["mix"], date=unnamed["date"])
        if unnamed["sheet_row"].dropna().duplicated().any():  # the sheet has a column for each age
            same["sheet_row"] = unnamed["sheet_row"]
        inputs = pd.util.hash_pandas_object(same, index=False)
        keys.loc[unnamed.index, "inputs"] = inputs
        keys.loc[unnamed.index, "repeat"] = inputs.groupby([inputs, unnamed["age"]]).cumcount()
    return keys.groupby(list(keys), dropna=False, sort=False).ngroup()
