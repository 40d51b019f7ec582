"""Writing Excel workbooks. Text stays text: no cell becomes a formula or a link."""

from __future__ import annotations

import io
import math
import numbers
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import xlsxwriter

from core.common.progress import Progress
from core.common.units import SMALLEST_DECIMAL
from dao.user_files import output_file

WARNING_FILL = "#FDF0D5"

_WIDEST = 60  # characters


@contextmanager
def workbook(path: Path) -> Iterator[Any]:
    """An XlsxWriter workbook, which takes the place of `path` once it is complete."""
    content = io.BytesIO()
    with output_file(path) as scratch:
        book = xlsxwriter.Workbook(content, {"in_memory": True})
        yield book
        book.close()
        scratch.write_bytes(content.getvalue())


def add_table(book: Any, name: str, table: pd.DataFrame, progress: Progress | None = None) -> Any:
    """A sheet with a header row, and nothing else to keep a script from reading it."""
    page, bold = book.add_worksheet(name), book.add_format({"bold": True, "bottom": 1, "text_wrap": True})
    for place, _ in (progress or Progress()).each(range(table.shape[1])):
        header, column = str(table.columns[place]), table.iloc[:, place]
        cells = column.astype(object).where(column.notna(), "").tolist()
        page.write_string(0, place, header, bold)
        for row, cell in enumerate(cells, start=1):
            if isinstance(cell, bool):
                page.write_boolean(row, place, cell)
            elif isinstance(cell, float | numbers.Real) and math.isfinite(cell):
                page.write_number(row, place, cell)
            elif cell != "":
                page.write_string(row, place, str(cell))
        longest = max(
            8 if isinstance(cell, float) else len(str(cell)) for cell in [*header.split(), "", *cells[:200]]
        )
        page.set_column(place, place, min(longest + 2, _WIDEST), _number_format(book, column))
    page.freeze_panes(1, 0)
    page.repeat_rows(0)
    return page


def _number_format(book: Any, column: pd.Series) -> Any:
    """Shows a column of fractions to five significant figures of its largest. The cells keep every digit."""
    if not pd.api.types.is_float_dtype(column) or not 0 < (largest := column.abs().max()) < math.inf:
        return None
    if largest < SMALLEST_DECIMAL:
        return book.add_format({"num_format": "0.00E+00"})
    decimals = max(4 - math.floor(math.log10(largest)), 0)
    if column.dropna().eq(column.dropna().round(decimals)).all():
        return None
    return book.add_format({"num_format": f"{0:.{decimals}f}"})
