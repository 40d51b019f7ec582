"""Excel's binary .xlsb files, of which calamine gives the bare values."""

from __future__ import annotations

import io

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from core.common.progress import Progress
from dao.tables.sheet_cells import SheetCells, as_cell

_BARE_VALUES = (
    "In an .xlsb file an error reads as an empty cell, and per cent signs, units in a cell's format, and "
    "hidden or struck-out rows are not seen. Save it as .xlsx if it has any."
)


class XlsbBook:
    def __init__(self, content: bytes) -> None:
        self._book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        self.visible = {
            sheet.name: sheet.visible == SheetVisibleEnum.Visible
            for sheet in self._book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet
        }

    def read(self, sheet: str, name: str, progress: Progress) -> SheetCells:
        into = SheetCells(name)
        page = self._book.get_sheet_by_name(sheet)
        bottom, right = page.end or (0, -1)
        for row, values in enumerate(page.iter_rows() if page.end else ()):
            if row % 1000 == 0:
                progress.report(row / (bottom + 1))
            filled = {at: as_cell(it) for at, it in enumerate(values, right + 1 - len(values)) if it != ""}
            into.add_row(row, list(filled), list(filled.values()))
        into.notes.append(_BARE_VALUES)
        return into
