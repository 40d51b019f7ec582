"""A dataset whose rows are the tests of a plant's record."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd

from core.codes.acceptance.registry import ACCEPTANCE_CODES
from core.datasets.dataset import Dataset
from core.materials.registry import glossary_input
from core.materials.schema import STRENGTH, Material, Output
from core.materials.specimens import SPECIMEN_KEY, specimen_key
from core.records.adding_loads import with_loads
from core.records.columns import CONFIRMED, COUNT, LOAD, MEASURE, PINNED, RANGE, REPLACED, RESULT, SD, VOID
from core.records.deriving import derived_tests
from core.records.export import Export
from core.records.record import Record
from core.records.tables import given, next_ids, numbers, texts

_ENDINGS = {RESULT: "", COUNT: "_specimens", SD: "_sd", RANGE: "_range"}
_REPLACED_IN_ROWS = "Replaced by the same sample in "  # the reason for exclusion in a store of schema 0002


def is_record(dataset: Dataset) -> bool:
    """Whether a dataset has a record, or has the rows of one without its specimens."""
    columns = set(dataset.rows)
    coded = STRENGTH in columns and bool(columns & {"mix", "specified_strength"})
    return dataset.record is not None or ("date" in columns and ("sample" in columns or coded))


def is_of_specimens(output: Output) -> bool:
    """False for what is measured on the fresh concrete, such as the slump."""
    return "age" not in output.ignores


def with_record(dataset: Dataset, record: Record) -> Dataset:
    """The dataset with this record, and with its tests as the rows."""
    rows = derived_tests(record, dataset.material, ACCEPTANCE_CODES.get(dataset.tests_by))
    return with_specimen(replace(dataset, rows=rows, record=record))


def under_code(dataset: Dataset, code: str) -> Dataset:
    """With the tests as an acceptance code derives them from the specimens."""
    own_rule = code in ACCEPTANCE_CODES and ACCEPTANCE_CODES[code].test_of_three is not None
    tests_by = code if own_rule else ""
    return dataset if dataset.record is None or dataset.tests_by == tests_by else _derived(dataset, tests_by)


def with_specimen(dataset: Dataset, stated: str = "") -> Dataset:
    """A specimen that all rows share is part of the provenance.

    One that varies is an input of any material.
    """
    rows, material = dataset.rows, dataset.material
    specimens = rows.get(SPECIMEN_KEY, pd.Series([stated or dataset.provenance.specimen]))
    shared = specimen_key(str(specimens.iloc[0])) if specimens.nunique(dropna=False) == 1 else ""
    if SPECIMEN_KEY in rows and SPECIMEN_KEY not in material.fields:
        if shared:
            rows = rows.drop(columns=SPECIMEN_KEY)
        else:
            material = material.extended([glossary_input(SPECIMEN_KEY)])
    provenance = replace(dataset.provenance, specimen=shared or "unknown")
    return replace(dataset, rows=rows, material=material, provenance=provenance)


def record_of(dataset: Dataset) -> Record:
    """Its record. Without one, each row becomes a specimen with the same id and figures."""
    if dataset.record is not None:
        return dataset.record
    export = export_of(dataset)
    record, loads = with_loads(Record(), export, dataset.material)
    return replace(record, specimens=export.specimens(dataset.material).assign(**{LOAD: loads, PINNED: 1.0}))


def export_of(dataset: Dataset) -> Export:
    """The rows as the lines of an export, in which each result is one figure that a person has confirmed."""
    rows, reasons = dataset.rows, texts(dataset.rows, "excluded").replace("", np.nan)
    replaced = reasons.str.startswith(_REPLACED_IN_ROWS)
    rows = rows.assign(**{VOID: reasons.mask(replaced), REPLACED: reasons.where(replaced), CONFIRMED: 1.0})
    if SPECIMEN_KEY not in rows and (specimen := specimen_key(dataset.provenance.specimen)):
        rows[SPECIMEN_KEY] = specimen
    lines = _result_lines(rows.drop(columns="excluded", errors="ignore"), dataset.material)
    return Export(dataset.provenance.source_file or dataset.name, lines.dropna(axis=1, how="all"))


def _result_lines(rows: pd.DataFrame, material: Material) -> pd.DataFrame:
    """A line for each result. A row's first keeps the row's id."""
    keys = [item.key for item in material.outputs if item.key in rows and is_of_specimens(item)]
    shared = rows.drop(columns=[key + end for key in keys for end in _ENDINGS.values()], errors="ignore")
    parts = [
        shared.assign(**{MEASURE: key}, **{name: numbers(rows, key + end) for name, end in _ENDINGS.items()})[
            given(rows, key)
        ]
        for key in keys
    ]
    lines = pd.concat([*parts, shared[rows[keys].isna().all(axis=1)]])
    ids, further = lines.index.to_numpy(copy=True), lines.index.duplicated()
    ids[further] = next_ids(rows, int(further.sum()))
    return lines.set_axis(ids).sort_index()


@lru_cache(maxsize=3)
def _derived(dataset: Dataset, tests_by: str) -> Dataset:
    assert dataset.record is not None
    return with_record(replace(dataset, tests_by=tests_by), dataset.record)
