"""A plant's table as the lines of an export: one for each specimen, with what the row says of its load."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from core.datasets.recording import is_of_specimens
from core.importing import vocabulary
from core.importing.load_size import load_volumes
from core.importing.mapping import LABELS, axis_of
from core.importing.record_columns import STANDARD, curing_methods
from core.importing.result_cells import specimen_results
from core.importing.row_labels import row_labels
from core.importing.rows import own_ages
from core.importing.site_water import site_water
from core.importing.unit_names import LOADS
from core.importing.values import ResultColumn, Values
from core.materials.schema import STRENGTH
from core.materials.specimens import SPECIMEN_KEY
from core.records.columns import (
    CURING,
    DOUBT,
    FAULT,
    FIELD,
    MEASURE,
    PLANT,
    RESULT,
    SHEET_ROW,
    TEST_DATE,
    VOID,
    VOLUME,
)
from core.records.export import LOAD_FAULT, Export
from core.records.record import weight_keys
from core.records.tables import given, numbers, texts, with_column

_NO = ("no", "n", "false", "0", "nein", "non", "否", "valid", "ok")


def exports_of(values: Values, name: str) -> tuple[list[Export], list[str]]:
    """One for each sheet that is read; and notes."""
    table, material = values.table, values.mapping.material
    labels, notes = row_labels(values)
    rows = _rows(values, labels)
    measured = [it for it in values.results if is_of_specimens(material.output(it.key))]
    lines = _specimen_lines(values, rows, labels, measured) if measured else rows
    lines = lines.drop(columns=[] if measured else [VOID, CURING], errors="ignore").dropna(axis=1, how="all")
    sheets = pd.Series("" if table.sheets is None else table.sheets, range(values.size))[
        lines.index
    ].to_numpy()
    return [
        Export(
            f"{name}, sheet '{sheet}'" if sheet else name,
            lines[sheets == sheet].reset_index(drop=True),
            bool(measured),
        )
        for sheet in pd.unique(sheets)
    ], notes


def _rows(values: Values, labels: pd.DataFrame) -> pd.DataFrame:
    """What holds for all specimens of each row.

    Weights that cannot be read are unknown, and cost no result.
    """
    material = values.mapping.material
    inputs = {
        key: pd.Series(it, dtype=None if it.dtype.kind == "f" else "str") for key, it in values.inputs.items()
    }
    fresh = {it.key: it.mean for it in values.results if not is_of_specimens(material.output(it.key))}
    rows = labels.assign(**inputs, **fresh, **{SHEET_ROW: values.table.rows})
    rows = rows.assign(**site_water(values))
    if (volumes := load_volumes(values.table, values.mapping)) is not None:
        rows[VOLUME] = volumes
    if values.mapping.plant:
        rows[PLANT] = texts(rows, PLANT).fillna(values.mapping.plant)
    unread = values.problems != ""
    rows.loc[unread, weight_keys(material, rows)] = np.nan
    return with_column(rows, LOAD_FAULT, pd.Series(values.problems[unread], rows.index[unread], "str"))


def _specimen_lines(
    values: Values, rows: pd.DataFrame, labels: pd.DataFrame, measured: list[ResultColumn]
) -> pd.DataFrame:
    """By place in the table. A row without any result stays, for its load and its fresh results."""
    axis = axis_of(values.mapping.material)
    dated = [result for result in measured if result.at is not None] if axis else []
    parts = []
    for result in measured:
        part = _specimens(values, result).assign(**{MEASURE: result.key})
        if axis and dated:
            part[axis.key] = own_ages(rows, dated, axis) if result.at is None else result.at
        specimens = values.specimens.keys("") if result.specimen is None else result.specimen
        parts.append(part.assign(**{SPECIMEN_KEY: pd.Series(specimens[part.index], part.index, "str")}))
    found = pd.concat(parts)
    untested = rows.index.difference(found.index)
    found = pd.concat([found, pd.DataFrame(index=untested)]) if len(untested) else found
    found = found.iloc[np.lexsort((numbers(found, axis.key if axis else ""), found.index))]
    lines = rows.loc[found.index].reset_index(drop=True)
    for name, column in found.reset_index(drop=True).items():
        lines[name] = column.combine_first(lines[name]) if name in lines and name != VOID else column
    marks = _marks(rows, labels).reindex(found.index).reset_index(drop=True)
    return _with_marks(values, lines, marks, found.index).set_axis(found.index)


def _specimens(values: Values, result: ResultColumn) -> pd.DataFrame:
    """The result's single specimens or, in a row that gives none, their mean."""
    item, header = (
        values.mapping.fields[result.key],
        next((it.specimen for _, it in result.group if it.specimen), ""),
    )
    singles, means = list[pd.DataFrame](), list[pd.DataFrame]()
    for column, use in result.group:
        areas = values.specimens.areas(header) if use.unit in LOADS and result.key == STRENGTH else None
        found = specimen_results(column, use, item, areas)
        if vocabulary.has("field_cured_header", column.words):
            found[CURING] = FIELD
        (means if use.mean else singles).append(found)
    return pd.concat(
        [*singles, *(it[~it.index.isin([at for one in singles for at in one.index])] for it in means)]
    )


def _marks(rows: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
    """For each row, what its columns and its remarks say of the curing, and why it is void."""
    void = texts(rows, VOID)
    void = void.mask(void.str.casefold().isin(_NO)).fillna(texts(rows, "excluded"))
    remarked, curing = pd.Series(None, rows.index, "str"), curing_methods(texts(rows, CURING))
    for name in (name for name in labels if name not in (*LABELS, TEST_DATE)):
        remarks = texts(labels, name)
        worded = [text for text in remarks.dropna().unique() if len(text) > 1 and not text[-1].isdigit()]
        in_field = remarks.isin([it for it in worded if vocabulary.has("field_cured_remark", it)])
        of_void = remarks.isin([it for it in worded if vocabulary.has("void", it)])
        remarked = remarked.fillna(remarks.where(of_void | (in_field & (curing == STANDARD))))
        curing = curing.mask(in_field & curing.isna(), FIELD)
    return pd.DataFrame({VOID: void, "remark": remarked, CURING: curing.mask(curing == STANDARD)})


def _with_marks(values: Values, lines: pd.DataFrame, marks: pd.DataFrame, places: pd.Index) -> pd.DataFrame:
    """With each specimen's curing, and why it is void, in doubt or unreadable."""
    shared = places.duplicated(keep=False)  # a remark beside several specimens does not say which it means
    voids = marks["remark"].map(_voids, na_action="ignore").eq(True) & ~shared
    unclear = "The row has the remark '" + marks["remark"].mask(voids) + "'."
    from_header = texts(lines, CURING).where(texts(lines, CURING) == FIELD)
    faults = pd.Series(values.table.faults, dtype="str")
    columns = {
        VOID: texts(lines, VOID).fillna(marks[VOID]).fillna(marks["remark"].where(voids)),
        CURING: marks[CURING].fillna(from_header),
        DOUBT: texts(lines, DOUBT).fillna(unclear).fillna(_per_line(values.misdating, places)),
        FAULT: faults.reindex(places)
        .reset_index(drop=True)
        .fillna(texts(lines, FAULT))
        .fillna(_age_faults(values, lines, places)),
    }
    lines = lines.drop(columns="excluded", errors="ignore").assign(**columns)
    return lines.assign(**{name: lines[name].where(given(lines, MEASURE)) for name in columns})


def _voids(remark: str) -> bool:
    return "?" not in remark and any(
        vocabulary.has("void_remark", part) for part in re.split("[-–,;:.!()]", remark)
    )


def _age_faults(values: Values, lines: pd.DataFrame, places: pd.Index) -> pd.Series:
    """A result without an age, in a table that gives ages, unless its load's date can still give one."""
    ageless = ~given(lines, "age") & given(lines, RESULT) & given(lines, "age").any()
    ageless &= given(lines, "date") | ~given(lines, TEST_DATE)
    return _per_line(values.misdating, places).fillna("Its age is blank or cannot be read.").where(ageless)


def _per_line(reasons: np.ndarray, places: pd.Index) -> pd.Series:
    return pd.Series(reasons[places], dtype="str").replace("", np.nan)
