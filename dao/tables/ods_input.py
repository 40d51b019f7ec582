"""OpenDocument spreadsheets.

The XML is read here: calamine gives an error as empty and no styles, and odfpy is many times slower.
"""

from __future__ import annotations

import datetime
import io
import zipfile
from dataclasses import replace
from functools import lru_cache
from xml.etree.ElementTree import Element, fromstring, iterparse

import pandas as pd

from core.common.progress import Progress
from core.importing.grid import Cell, check_size
from dao.tables.number_formats import duration, iso_text, quantity
from dao.tables.ods_styles import OFFICE, TABLE, TEXT, CellStyle, OdsStyles
from dao.tables.sheet_cells import NO_SAVED_VALUE, PasswordNeededError, SheetCells
from dao.tables.xml_stream import check_row_count

_SHEET, _COLUMN, _ROW = (f"{TABLE}{tag}" for tag in ("table", "table-column", "table-row"))
_ACROSS, _DOWN = (f"{TABLE}number-{what}-repeated" for what in ("columns", "rows"))
_WIDE, _HIGH = (f"{TABLE}number-{what}-spanned" for what in ("columns", "rows"))
_STYLE, _USUAL_STYLE = f"{TABLE}style-name", f"{TABLE}default-cell-style-name"
_VISIBILITY, _KIND, _VALUE = f"{TABLE}visibility", f"{OFFICE}value-type", f"{OFFICE}value"
_CALC_KIND = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_SPACES = {f"{TEXT}s": " ", f"{TEXT}tab": "\t", f"{TEXT}line-break": "\n"}
_MOST_COLUMNS = 2**14  # that a spreadsheet has


class OdsBook:
    """Reads every sheet at once, as they are all in one document."""

    def __init__(self, name: str, archive: zipfile.ZipFile) -> None:
        parts, styles = archive.namelist(), OdsStyles()
        if "META-INF/manifest.xml" in parts:
            manifest = fromstring(archive.read("META-INF/manifest.xml"))
            if manifest.find("*/{*}encryption-data") is not None:
                raise PasswordNeededError
        if "styles.xml" in parts:
            for named in fromstring(archive.read("styles.xml")).iterfind(f"{OFFICE}styles"):
                styles.add(named)
        xml = archive.read("content.xml")
        for part in xml.split(b"</table:table>"):
            check_row_count(name, part, b"</table:table-row>", (b"office:value-type",))
        self.visible: dict[str, bool] = {}
        self._sheets: dict[str, SheetCells] = {}
        sheet = _Sheet(name, styles)
        for _, element in iterparse(io.BytesIO(xml)):
            if element.tag == _ROW:
                sheet.add_rows(element)
                element.clear()
            elif element.tag == _COLUMN:
                sheet.add_columns(element)
            elif element.tag == _SHEET:
                if title := element.get(f"{TABLE}name"):
                    self._sheets[title] = sheet.cells
                    self.visible[title] = styles.sheet_is_visible(element.get(_STYLE, ""))
                sheet = _Sheet(name, styles)
            elif element.tag == f"{OFFICE}automatic-styles":
                styles.add(element)

    def read(self, sheet: str, name: str, progress: Progress) -> SheetCells:
        progress.report(1)
        return replace(self._sheets[sheet], name=name)


class _Sheet:
    def __init__(self, name: str, styles: OdsStyles) -> None:
        self.cells, self._styles, self._height = SheetCells(name), styles, 0
        self._column_styles: list[str] = []

    def add_columns(self, element: Element) -> None:
        left = len(self._column_styles)
        count = min(int(element.get(_ACROSS, 1)), _MOST_COLUMNS - left)
        self._column_styles += [element.get(_USUAL_STYLE, "")] * count
        if element.get(_VISIBILITY) == "collapse":
            self.cells.hidden_columns.append(range(left, left + count))

    def add_rows(self, element: Element) -> None:
        """One element stands for a run of rows that are alike, and one cell for a run of cells."""
        rows = range(self._height, self._height + int(element.get(_DOWN, 1)))
        self._height, right = rows.stop, 0
        if element.get(_VISIBILITY) == "collapse":  # a filter's rows have "filter"
            self.cells.hidden_rows.append(rows)
        columns, values, struck = [], [], []
        for cell in element:
            left, right = right, right + int(cell.get(_ACROSS, 1))
            if _HIGH in cell.attrib or _WIDE in cell.attrib:
                last = rows.start + int(cell.get(_HIGH, 1)) - 1, left + int(cell.get(_WIDE, 1)) - 1
                self.cells.merged += [((rows.start, left), last)] * (last != (rows.start, left))
            if not len(cell) and _KIND not in cell.attrib and f"{TABLE}formula" not in cell.attrib:
                continue
            if right > _MOST_COLUMNS:
                check_size(self.cells.name, 1, right)
            for column in range(left, right):
                style = self._styles.of_cell(
                    cell.get(_STYLE) or element.get(_USUAL_STYLE) or self._column_style(column)
                )
                if (value := _cell(cell, style)) != "":
                    columns.append(column)
                    values.append(value)
                    if style.struck:
                        struck.append(column)
        for row in rows if columns else ():
            self.cells.add_row(row, columns, values)
            self.cells.struck += [(row, column) for column in struck]

    def _column_style(self, column: int) -> str:
        return self._column_styles[column] if column < len(self._column_styles) else ""


def _cell(cell: Element, style: CellStyle) -> Cell:
    kind = cell.get(_KIND)
    if cell.get(_CALC_KIND) == "error":
        return _shown_text(cell) or "#N/A"
    if kind in ("float", "percentage", "currency") and _VALUE in cell.attrib:
        number = float(cell.attrib[_VALUE])
        if style.shown:
            return style.shown(number)
        return quantity(100 * number, "%") if kind == "percentage" else number
    if kind == "date":
        return _date(cell.attrib[f"{OFFICE}date-value"])
    if kind == "time":
        return _time(cell.attrib[f"{OFFICE}time-value"], style.time_of_day)
    if kind == "boolean":
        return cell.attrib[f"{OFFICE}boolean-value"].upper()
    if kind != "string" and f"{TABLE}formula" in cell.attrib and cell.find(f"{TEXT}p") is None:
        return NO_SAVED_VALUE
    return cell.get(f"{OFFICE}string-value") or _shown_text(cell)


@lru_cache(4096)
def _date(text: str) -> str:
    try:
        return iso_text(datetime.datetime.fromisoformat(text))
    except ValueError:
        return text


@lru_cache(4096)
def _time(text: str, time_of_day: bool) -> str:
    """From an ISO 8601 duration such as PT30H00M00S."""
    try:
        span = pd.Timedelta(text).to_pytimedelta()
    except ValueError:
        return text
    if time_of_day and span.days == 0:
        return iso_text((datetime.datetime.min + span).time())
    return duration(span.total_seconds() / 3600)


def _shown_text(cell: Element) -> str:
    return "\n".join(map(_text, cell.findall(f"{TEXT}p")))


def _text(element: Element) -> str:
    inner = (f"{_SPACES.get(part.tag) or _text(part)}{part.tail or ''}" for part in element)
    return (element.text or "") + "".join(inner)
