"""Field-cured specimens beside their standard-cured companions."""

from __future__ import annotations

import pandas as pd

from core.codes.acceptance.aci_318 import is_curing_adequate
from core.datasets.dataset import Dataset
from core.datasets.plant_tests import standard_age
from core.records.columns import CURING, FAULT, FIELD, MEASURE, REPLACED, RESULT, VOID, WAITING
from core.records.record import load_ids
from core.records.tables import given, numbers, texts

_COLUMNS = ["load_id", "age", "field", "specimen_ids", "test", "companions", "adequate"]


def field_tests(dataset: Dataset, target: str, tests: pd.DataFrame) -> pd.DataFrame:
    """A row for each load and age with field-cured specimens, in MPa.

    `test` is the id of their companions among `tests`. `adequate` is ACI 318's check of the curing. Both are
    blank without companions of that age.
    """
    if dataset.record is None or CURING not in dataset.record.current_specimens:
        return pd.DataFrame(columns=_COLUMNS)
    specimens = dataset.record.current_specimens
    loads = load_ids(specimens)
    apart = given(specimens, VOID) | given(specimens, FAULT) | given(specimens, REPLACED) | (loads == WAITING)
    own = specimens[(specimens[CURING] == FIELD) & (texts(specimens, MEASURE) == target) & ~apart]
    table = pd.DataFrame(
        {
            "load_id": loads[own.index],
            "age": standard_age(numbers(own, "age")),
            "field": own[RESULT],
            "id": own.index,
        }
    )
    found = (
        table.groupby(["load_id", "age"])
        .agg(field=("field", "mean"), specimen_ids=("id", list))
        .reset_index()
    )
    companions = tests.assign(load_id=loads[tests.index], test=tests.index, companions=tests["result"])
    companions = companions[["load_id", "age", "test", "companions", "specified"]].drop_duplicates(
        ["load_id", "age"]
    )
    found = found.merge(companions, how="left")
    adequate = [
        is_curing_adequate(one.field, one.companions, one.specified) if one.companions > 0 else None
        for one in found.itertuples()
    ]
    return found.assign(adequate=pd.Series(adequate, dtype=object))[_COLUMNS]
