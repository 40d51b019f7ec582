"""Writing tables as CSV or Excel. Text stays text: no cell becomes a formula."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import pandas as pd

from core.common.errors import InputError
from dao.tables.workbook_output import add_table, workbook
from dao.user_files import output_file

TABLE_SUFFIXES = (".csv", ".xlsx")
# Text that has apostrophes before such a start gets one more, so that reading can always take one off.
FORMULA = re.compile(r"'*(?:\s*[=@]|[\t\r\n]|\s*[+-](?![\d\s.,eE+-]*$))")


def write_table(table: pd.DataFrame, path: Path) -> None:
    suffix = path.suffix.lower()
    if suffix not in TABLE_SUFFIXES:
        raise InputError(
            f"Cannot write a table as {path.name}: end the name with .csv or .xlsx.", name="wrong_suffix"
        )
    if suffix == ".xlsx":
        with workbook(path) as book:
            add_table(book, "Mixwright", table)
        return
    with output_file(path) as scratch:
        scratch.write_bytes(csv_text(table).encode("utf-8-sig"))  # Excel needs the mark to read UTF-8


def csv_text(table: pd.DataFrame) -> str:
    """A leading apostrophe keeps a spreadsheet from running a cell that starts like a formula."""
    safe = table.apply(_column_as_text)
    return safe.rename(columns=_as_text).to_csv(index=False, float_format="%.10g", lineterminator="\n")


def _column_as_text(column: pd.Series) -> pd.Series:
    """Only the distinct cells are looked at, as a large table repeats most of them."""
    if column.dtype.kind in "fiub" or not any(
        FORMULA.match(it) for it in set(column.tolist()) if isinstance(it, str)
    ):
        return column.infer_objects()
    return column.map(_as_text)


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell
