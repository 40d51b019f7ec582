"""Changes to a dataset. Each returns a new one; no row is ever removed, so row ids stay stable."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

import pandas as pd

from core.common.errors import InputError
from core.datasets import record_edits
from core.datasets.columns import IDS, all_columns
from core.datasets.dataset import Dataset
from core.datasets.recording import is_record, record_of
from core.materials.schema import Field, Input, Value, blank_means_none, is_blank
from core.records.columns import VOID
from core.records.tables import given, next_ids


def row_number(row_id: int) -> int:
    """The number under which a row is shown."""
    return row_id + 1


def starting_values(dataset: Dataset, row_id: int | None, with_results: bool) -> list[tuple[Field, Value]]:
    """What can be typed for a row, with the values of this one, or else with the usual conditions."""
    names = [item for item in all_columns(dataset) if item.key in IDS]
    inputs = [item for item in dataset.material.inputs if item.key in dataset.rows]
    if row_id is None:
        known = {
            item.key: dataset.tested.usual[item.key] for item in dataset.inputs if item.kind == "condition"
        }
    else:
        known = dataset.rows.loc[row_id].dropna().to_dict()
    results = known if with_results else {}
    return [
        *((item, str(known.get(item.key, ""))) for item in names),
        *((item, known.get(item.key, "" if item.is_choice else math.nan)) for item in inputs),
        *((item, results.get(item.key, math.nan)) for item in dataset.material.outputs),
    ]


def with_row(dataset: Dataset, row_id: int | None, values: Mapping[str, Value]) -> Dataset:
    """Change some cells of a row, or add a row when `row_id` is None."""
    rows, fields = dataset.rows, dataset.material.fields
    values = {
        key: _checked(dataset, fields[key], value) if key in fields else value
        for key, value in values.items()
    }
    if values.get("date"):
        values["date"] = _checked_date(str(values["date"]))
    if row_id is None:
        if all(is_blank(values.get(item.key, "")) for item in dataset.material.outputs):
            raise InputError(
                "Give at least one result.", dataset.material.outputs[0].key, name="result_needed"
            )
        if is_record(dataset):
            return record_edits.with_test_added(dataset, values)
        row_id = int(next_ids(rows, 1)[0])
        rows = rows.reindex(pd.Index([*rows.index, row_id]))
    else:
        _require_rows(dataset, [row_id])
        if is_record(dataset):
            return record_edits.with_test_edited(dataset, row_id, values)
        rows = rows.copy()
    for key, value in values.items():
        if key not in rows and is_blank(value):
            continue
        if key not in rows:
            rows[key] = pd.Series(None, rows.index, "str" if isinstance(value, str) else float)
        rows.loc[row_id, key] = math.nan if is_blank(value) else value
    return replace(dataset, rows=rows)


def with_exclusion(dataset: Dataset, row_ids: Sequence[int], reason: str) -> Dataset:
    """Leave rows out of training and statistics. An empty reason takes them in again.

    In a plant's record this voids their specimens.
    """
    _require_rows(dataset, row_ids)
    if is_record(dataset):
        return record_edits.with_void(dataset, _to_void_or_restore(dataset, row_ids, reason), reason)
    reasons = dataset.rows.get("excluded", pd.Series(None, dataset.rows.index, "str")).astype("str")
    chosen = reasons.index.isin(row_ids)
    if reason:
        chosen &= reasons.fillna("").eq("").to_numpy()  # an earlier reason is not overwritten
    changed = replace(dataset, rows=dataset.rows.assign(excluded=reasons.mask(chosen, reason or None)))
    if changed.included.empty:
        raise InputError(
            "That would exclude every row. Delete the dataset instead.", name="would_exclude_all"
        )
    return changed


def _to_void_or_restore(dataset: Dataset, row_ids: Sequence[int], reason: str) -> list[int]:
    """Including a test that is not excluded vouches for it, and leaves its void specimen void."""
    excluded = given(dataset.rows, "excluded")[list(row_ids)]
    ids = record_edits.specimens_of_tests(dataset, row_ids)
    valid = ~given(record_of(dataset).current_specimens, VOID)[ids]
    whole = record_edits.specimens_of_tests(dataset, excluded.index[excluded])
    return ids.tolist() if reason else ids[valid | ids.isin(whole)].tolist()


def _checked_date(text: str) -> str:
    try:
        return date.fromisoformat(text).isoformat()
    except ValueError:
        raise InputError(f"Type the date as 2026-07-01, not '{text}'.", "date", name="bad_date") from None


def _checked(dataset: Dataset, field: Field, value: Value) -> Value:
    if not is_blank(value):
        if not isinstance(value, str) and not field.possible(value):
            raise InputError(field.refusal(value), field.key, name="impossible_value")
    elif isinstance(field, Input):
        if blank_means_none(field):
            return 0.0
        always_given = field.key in dataset.rows and not dataset.rows[field.key].hasnans
        if field.essential or (always_given and field.kind != "property"):
            raise InputError(f"{field.label} cannot be blank.", field.key, name="blank_not_allowed")
    return value


def _require_rows(dataset: Dataset, row_ids: Sequence[int]) -> None:
    missing = pd.Index(row_ids).difference(dataset.rows.index)
    if len(missing):
        raise InputError(f"'{dataset.name}' has no row {row_number(missing[0])}.", name="unknown_row")
