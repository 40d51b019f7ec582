"""Excel's .xls files, read by xlrd, which alone gives their formats and errors."""

from __future__ import annotations

import io

import xlrd
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

from core.common.progress import Progress
from core.importing.grid import Cell
from dao.tables.number_formats import STANDARD_FORMATS, number_format
from dao.tables.sheet_cells import PasswordNeededError, SheetCells


class XlsBook:
    def __init__(self, content: bytes) -> None:
        log = io.StringIO()  # or xlrd prints its remarks
        # An .xlsx file with a password is kept in the container of an .xls file.
        if any(part.name == "EncryptedPackage" for part in xlrd.compdoc.CompDoc(content, log).dirlist):
            raise PasswordNeededError
        try:
            self._book = book = xlrd.open_workbook(
                file_contents=content, logfile=log, formatting_info=True, ragged_rows=True
            )
        except xlrd.XLRDError as error:
            if "encrypted" in str(error):
                raise PasswordNeededError from error
            raise
        self.visible = {sheet.name: not sheet.visibility for sheet in book.sheets()}
        codes = STANDARD_FORMATS | {
            key: it.format_str for key, it in book.format_map.items() if it.format_str
        }
        epoch = MAC_EPOCH if book.datemode else WINDOWS_EPOCH
        by_id = {key: number_format(code, epoch) for key, code in codes.items()}
        fonts = {number for number, font in enumerate(book.font_list) if font.struck_out}
        self._formats = {it.xf_index: by_id.get(it.format_key) for it in book.xf_list}
        self._struck = {it.xf_index for it in book.xf_list if it.font_index in fonts}

    def read(self, sheet: str, name: str, progress: Progress) -> SheetCells:
        into = SheetCells(name)
        page = self._book.sheet_by_name(sheet)
        for row in range(page.nrows):
            if row % 1000 == 0:
                progress.report(row / page.nrows)
            kinds, values = page.row_types(row), page.row_values(row)
            columns = [column for column, value in enumerate(values) if value != ""]
            styles = [page.cell_xf_index(row, column) for column in columns]
            filled = list(zip(columns, styles, strict=True))
            into.add_row(row, columns, [self._cell(kinds[at], values[at], style) for at, style in filled])
            into.struck += [(row, at) for at, style in filled if style in self._struck]
        into.merged += [((top, left), (below - 1, past - 1)) for top, below, left, past in page.merged_cells]
        into.hidden_columns += [range(at, at + 1) for at, it in page.colinfo_map.items() if it.hidden]
        into.hidden_rows += [range(at, at + 1) for at, it in page.rowinfo_map.items() if it.hidden]
        # xlrd tells where a filter is, but not whether it has a criterion.
        for it in self._book.name_map.get("_filterdatabase", ()):
            if it.scope == page.number and it.result and it.result.kind == xlrd.oREF:
                into.filtered_rows += [range(area.rowxlo + 1, area.rowxhi) for area in it.result.value]
        return into

    def _cell(self, kind: int, value: Cell, style: int) -> Cell:
        if isinstance(value, str):
            return value
        if kind == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code.get(value, "#N/A")
        if kind == xlrd.XL_CELL_BOOLEAN:
            return str(bool(value)).upper()
        shown = self._formats.get(style)
        return shown(float(value)) if shown else float(value)
