"""A reading as plain values, for `inspect`."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from app.importing.questions import plain_questions
from app.importing.reading import Reading
from core.datasets.dataset import Dataset
from core.importing import messages
from core.importing.grid import header_text
from core.importing.mapping import ColumnUse, Mapping, category_of, is_choice
from core.importing.table import Column
from core.importing.unit_names import units_for
from core.materials.categories import AGGREGATE
from core.materials.schema import in_categories
from core.mixes.ingredients import mass_keys
from core.mixes.solutions import mixing_water


def summary(reading: Reading) -> dict[str, Any]:
    """`columns` tells of the sheet as written, in its own units; `stored` and `totals` of the dataset,
    in SI."""
    sheet, mapping, dataset = reading.sheet, reading.mapping, reading.draft
    faults = [
        line
        for title, reasons in messages.row_faults(reading.rows).items()
        for line in messages.row_notes(title, reasons)
    ]
    tests = with_results(dataset)
    return {
        "file": sheet.name,
        "material": reading.base.id,
        "header": header_text(sheet.header),
        "encoding": sheet.grid.encoding or None,
        "separator": sheet.grid.separator or None,
        "rows": len(reading.mapped[-1][0].rows),
        "columns": [
            _column(it, own.uses[it.index], own) for table, own in reading.mapped for it in table.columns
        ],
        "problems": reading.problems() + ([] if reading.missing or mapping.questions else faults),
        "questions": plain_questions(reading.mapped),
        "notes": list(reading.notes),
        "ready": not reading.problems(),
        "tests": len(tests),
        "specimens": {
            key or "unknown": int(count) for key, count in dataset.specimens.value_counts().items()
        },
        "stored": [
            {
                "key": key,
                "unit": item.unit,
                "category": category_of(item) or None,
                "count": int(tests[key].count()),
                "mean": None if is_choice(item) else float(tests[key].mean()),
            }
            for key, item in dataset.material.fields.items()
            if key in tests
        ],
        "totals": mean_totals(dataset),
    }


def with_results(dataset: Dataset) -> pd.DataFrame:
    """The tests in use. A record also has rows for specimens that are yet to be tested."""
    return dataset.included.dropna(subset=[it.key for it in dataset.outputs], how="all")


def mean_totals(dataset: Dataset) -> dict[str, float] | None:
    """The mean kg/m³ of binder, water, each aggregate and everything; None unless the mixes are masses."""
    if dataset.material.ratios or not mass_keys(dataset.inputs):
        return None
    means = dataset.included[mass_keys(dataset.inputs)].mean()
    groups = {"binder": dataset.material.binder}
    groups |= {name: (name,) for name in ("water", *AGGREGATE)}
    totals = {
        name: float(means[in_categories(dataset.inputs, *group)].sum()) for name, group in groups.items()
    }
    if in_categories(dataset.inputs, "activator"):
        totals["water"] = float(mixing_water(dataset.included, dataset.inputs).mean())
    return totals | {"mass": float(means.sum())}


def _column(column: Column, use: ColumnUse, mapping: Mapping) -> dict[str, Any]:
    cells, numbers = column.cells, column.cells.numbers
    item = mapping.fields.get(use.key)
    numeric = not is_choice(item) if item else cells.numeric
    if item and numeric:  # "3 h" among days
        offered = units_for(item)
        for name in set(cells.units) & offered.keys() - {""}:
            numbers = np.where(
                cells.units == name, offered[use.unit].from_si(offered[name].to_si(numbers)), numbers
            )
    return {
        "column": column.letter,
        "header": column.header,
        "role": use.role,
        "key": use.key or None,
        "at": use.at,
        "unit": (use.unit if item else column.unit) or None,
        "count": cells.count if numeric else cells.filled,
        "mean": float(np.nanmean(numbers)) if numeric and cells.count else None,
    }
