"""Writing tables as CSV or Excel. Text stays text: no cell becomes a formula."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from core.errors import InputError
from dao.files import replacing

TABLE_SUFFIXES = (".csv", ".xlsx")
_FORMULA = re.compile(r"\s*[=@]|[\t\r]|\s*[+-](?![\d\s.,eE+-]*$)")


@dataclass(frozen=True)
class Printed:
    """A table with lines of text above and below it, laid out to print one page wide."""

    table: pd.DataFrame
    above: Sequence[str]  # the first is the title
    below: Sequence[str] = ()
    mark: str = ""  # at the head of every printed page


def write_table(table: pd.DataFrame, path: Path, sheet: str = "Mixwright") -> None:
    suffix = path.suffix.lower()
    if suffix not in TABLE_SUFFIXES:
        raise InputError(f"Cannot write a table as {path.name}: end the name with .csv or .xlsx.")
    if suffix == ".xlsx":
        write_sheets({sheet: table}, path)
        return
    with replacing(path) as scratch:
        scratch.write_bytes(csv_text(table).encode("utf-8-sig"))  # Excel needs the mark to read UTF-8


def write_sheets(tables: Mapping[str, pd.DataFrame | Printed], path: Path) -> None:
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
            if isinstance(table, Printed):
                _lay_out(book.book, page, table)
            else:
                table.to_excel(book, sheet_name=sheet, index=False, freeze_panes=(1, 0))
                page.autofit()


def _lay_out(book: Any, page: Any, sheet: Printed) -> None:
    def look(**more: object) -> Any:
        return book.add_format({"text_wrap": True, "valign": "top", **more})

    def fit(row: int, cells: Sequence[object], widths: Sequence[int]) -> None:
        lines = max(len(textwrap.wrap(str(cell), width)) for cell, width in zip(cells, widths, strict=True))
        page.set_row(row, 16 * max(lines, 1) + 2)  # Excel does not do so for merged cells

    table = [list(sheet.table), *sheet.table.astype(object).fillna("").to_numpy().tolist()]
    widths = [min(max(10, *(len(str(cell)) + 2 for cell in cells)), 70) for cells in zip(*table, strict=True)]
    top, cell_look, head_look = (
        len(sheet.above),
        look(border=1),
        look(border=1, bold=True, bg_color="#E1E5EA"),
    )
    for row, cells in enumerate(table, start=top):
        for column, cell in enumerate(cells):
            page.write(row, column, cell, cell_look if row > top else head_look)
        fit(row, cells, widths)
    for row, line in (*enumerate(sheet.above), *enumerate(sheet.below, start=top + len(table) + 1)):
        page.merge_range(row, 0, row, len(widths) - 1, "", None)
        page.write_string(row, 0, line, look() if row else look(bold=True, font_size=13))
        fit(row, [line], [sum(widths)])
    for column, width in enumerate(widths):
        page.set_column(column, column, width)
    page.set_header(f"&C&B{sheet.mark}" if sheet.mark else "")
    page.set_paper(9)  # A4
    page.fit_to_pages(1, 0)
    page.hide_gridlines(2)


def csv_text(table: pd.DataFrame) -> str:
    """A leading apostrophe keeps a spreadsheet from running a cell that starts like a formula."""
    safe = table.apply(lambda column: column if column.dtype.kind in "fiub" else column.map(_as_text))
    return safe.rename(columns=_as_text).to_csv(index=False, float_format="%.10g", lineterminator="\n")


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _write_text(page: Any, row: int, column: int, text: str, *style: Any) -> int | None:
    return page.write_string(row, column, text, *style) if text else None
