"""Writing tables as CSV or Excel. Text stays text: no cell becomes a formula."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from core.errors import InputError
from dao.files import replacing

TABLE_SUFFIXES = (".csv", ".xlsx")
_FORMULA = re.compile(r"\s*[=@]|[\t\r]|\s*[+-](?![\d\s.,eE+-]*$)")


def write_table(table: pd.DataFrame, path: Path, sheet: str = "Mixwright") -> None:
    suffix = path.suffix.lower()
    if suffix not in TABLE_SUFFIXES:
        raise InputError(f"Cannot write a table as {path.name}: end the name with .csv or .xlsx.")
    if suffix == ".xlsx":
        write_sheets({sheet: table}, path)
        return
    with replacing(path) as scratch:
        scratch.write_bytes(csv_text(table).encode("utf-8-sig"))  # Excel needs the mark to read UTF-8


def write_sheets(tables: Mapping[str, pd.DataFrame], path: Path) -> None:
    """A workbook with a sheet for each table."""
    options = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
    with (
        replacing(path) as scratch,
        scratch.open("wb") as file,
        pd.ExcelWriter(file, engine="xlsxwriter", engine_kwargs={"options": options}) as book,
    ):
        for sheet, table in tables.items():
            page = book.book.add_worksheet(sheet)
            page.add_write_handler(str, _write_text)  # "{=...}" is a formula whatever the options say
            table.to_excel(book, sheet_name=sheet, index=False, freeze_panes=(1, 0))
            page.autofit()


def csv_text(table: pd.DataFrame) -> str:
    """A leading apostrophe keeps a spreadsheet from running a cell that starts like a formula."""
    safe = table.apply(lambda column: column if column.dtype.kind in "fiub" else column.map(_as_text))
    return safe.rename(columns=_as_text).to_csv(index=False, float_format="%.10g", lineterminator="\n")


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _write_text(page: Any, row: int, column: int, text: str, *style: Any) -> int | None:
    return page.write_string(row, column, text, *style) if text else None
