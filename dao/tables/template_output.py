"""Writing a table that has headers and help, and no rows yet."""

from __future__ import annotations

import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import xlsxwriter

from core.figures.palette import BLUE
from dao.tables.table_output import write_table
from dao.user_files import output_file

_ROWS_WITH_LISTS = 5000


@dataclass(frozen=True)
class TemplateColumn:
    header: str
    help: str
    choices: tuple[str, ...] = ()


def write_template(columns: Sequence[TemplateColumn], guide: Sequence[str], path: Path) -> None:
    if path.suffix.lower() != ".xlsx":
        write_table(pd.DataFrame(columns=[column.header for column in columns]), path)
        return
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        head = book.add_format(
            {"bold": True, "font_color": "white", "bg_color": BLUE, "text_wrap": True, "valign": "top"}
        )
        bold = book.add_format({"bold": True})
        tests, notes = book.add_worksheet("Tests"), book.add_worksheet("Guide")
        tests.freeze_panes(1, 1)
        tests.set_row(0, 48)
        tests.set_column(0, 0, 14, book.add_format({"num_format": "@"}))  # so that 007 and 1-2 stay as typed
        tests.set_column(1, len(columns) - 1, 16)
        notes.set_column(0, 0, 34)
        for row, line in enumerate(guide):
            notes.write_string(row, 0, line, None if row else bold)
        for place, column in enumerate(columns):
            tests.write_string(0, place, column.header, head)
            if column.choices:
                tests.data_validation(
                    1, place, _ROWS_WITH_LISTS, place, {"validate": "list", "source": list(column.choices)}
                )
            notes.write_string(len(guide) + 1 + place, 0, column.header, bold)
            notes.write_string(len(guide) + 1 + place, 1, column.help)
    with output_file(path) as scratch:
        scratch.write_bytes(content.getvalue())
