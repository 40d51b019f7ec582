"""Excel's .xlsx and .xlsm files.

openpyxl's readers of the single parts are used, and not its `load_workbook`. That is several times slower,
gives either formulas or their values, and refuses a workbook over an unusual fill or page setup.
"""

from __future__ import annotations

import zipfile
from functools import cached_property
from typing import Any
from xml.etree.ElementTree import Element, fromstring

from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, ROW_TAG, WorkSheetParser
from openpyxl.xml.constants import REL_NS, SHEET_MAIN_NS

from core.common.progress import Progress
from core.importing.grid import Cell, Span
from dao.tables.number_formats import STANDARD_FORMATS, NumberFormat, number_format
from dao.tables.sheet_cells import NO_SAVED_VALUE, SheetCells, as_cell
from dao.tables.xml_stream import XmlStream, check_row_count

_STRICT = {  # "Strict Open XML" is the same under other names
    b"http://purl.oclc.org/ooxml/spreadsheetml/main": SHEET_MAIN_NS.encode(),
    b"http://purl.oclc.org/ooxml/officeDocument/relationships": REL_NS.encode(),
}
_STRING, _RUN, _TEXT = (f"{{{SHEET_MAIN_NS}}}{tag}" for tag in ("si", "r", "t"))
_TRUE = ("1", "true")


class XlsxBook:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._names = {name.casefold().replace("\\", "/"): name for name in archive.namelist()}
        (path,) = self._links("", "officeDocument").values()
        self._path, book = path, fromstring(self._part(path))
        in_1904 = any(it.get("date1904") in _TRUE for it in book.iterfind("{*}workbookPr"))
        self._epoch = MAC_EPOCH if in_1904 else WINDOWS_EPOCH
        links = self._links(path, "worksheet")
        sheets = {it: links.get(it.get(f"{{{REL_NS}}}id", "")) for it in book.iterfind("{*}sheets/{*}sheet")}
        self._paths = {it.attrib["name"]: link for it, link in sheets.items() if link}
        self.visible = {
            it.attrib["name"]: it.get("state", "visible") == "visible" for it in sheets if sheets[it]
        }

    def read(self, sheet: str, name: str, progress: Progress) -> SheetCells:
        into = SheetCells(name)
        xml = self._part(self._paths[sheet])
        check_row_count(name, xml, b"</row>", (b"</v>", b"</is>"))
        parser, stream = WorkSheetParser(None, self._strings, data_only=True), XmlStream(xml, ROW_TAG)
        formats, struck = self._styles
        for element in stream.elements(progress):
            number, cells = parser.parse_row(element)
            parser.row_dimensions.clear()
            row, columns, values = number - 1, [], []
            for place, cell in enumerate(cells):
                value, style = cell["value"], cell["style_id"]
                if type(value) in (float, int):
                    value = formats[style](float(value)) if style in formats else float(value)
                elif value is None or element[place].get("t") != "s":
                    value = _other(value, element[place])
                    if value == NO_SAVED_VALUE:
                        into.unsaved += map(_span, element[place].iterfind("{*}f[@t='array'][@ref]"))
                if value != "":
                    columns.append(cell["column"] - 1)
                    values.append(value)
                    if style in struck:
                        into.struck.append((row, columns[-1]))
            into.add_row(row, columns, values)
            if element.get("hidden") in _TRUE:
                into.hidden_rows.append(range(row, number))
        (page,) = stream.rest
        into.merged += [_span(it) for it in page.iterfind("{*}mergeCells/{*}mergeCell")]
        into.hidden_columns += [
            range(int(it.attrib["min"]) - 1, int(it.attrib["max"]))
            for it in page.iterfind("{*}cols/{*}col")
            if it.get("hidden") in _TRUE
        ]
        if into.hidden_rows:
            into.filtered_rows += self._filtered(sheet, page, into.hidden_rows)
        return into

    def _filtered(self, sheet: str, page: Element, hidden: list[range]) -> list[range]:
        """The rows under each filter that has a criterion. The file does not say why a row is hidden."""
        tables = [fromstring(self._part(path)) for path in self._links(self._paths[sheet], "table").values()]
        spans = [
            _span(it)
            for owner in (page, *tables)
            for it in owner.iterfind("{*}autoFilter")
            if it.find("{*}filterColumn/*") is not None
        ]
        if not spans and any(it.get("filterMode") in _TRUE for it in page.iterfind("{*}sheetPr")):
            return hidden  # an advanced filter
        return [range(top + 1, bottom + 1) for (top, _), (bottom, _) in spans]

    @cached_property
    def _strings(self) -> list[str]:
        """openpyxl's own list takes five times as long, and leaves Excel's escapes in the text."""
        return [
            _text(element)
            for path in self._links(self._path, "sharedStrings").values()
            for element in XmlStream(self._part(path), _STRING).elements(Progress())
        ]

    @cached_property
    def _styles(self) -> tuple[dict[int, NumberFormat], set[int]]:
        """By a style's number: the formats that change a number, and the styles that are struck out."""
        formats, struck = {}, set()
        for path in self._links(self._path, "styles").values():
            styles = fromstring(self._part(path))
            codes = STANDARD_FORMATS | {
                int(it.attrib["numFmtId"]): it.get("formatCode", "") for it in styles.iterfind("{*}numFmts/*")
            }
            by_id = {key: number_format(code, self._epoch) for key, code in codes.items()}
            struck_fonts = {
                number
                for number, font in enumerate(styles.iterfind("{*}fonts/*"))
                if any(it.get("val", "1") in _TRUE for it in font.iterfind("{*}strike"))
            }
            for number, style in enumerate(styles.iterfind("{*}cellXfs/*")):
                if shown := by_id.get(int(style.get("numFmtId", 0))):
                    formats[number] = shown
                if int(style.get("fontId", 0)) in struck_fonts:
                    struck.add(number)
        return formats, struck

    def _links(self, path: str, kind: str) -> dict[str, str]:
        """The paths of the parts of a kind that a part refers to, by the link's id."""
        if get_rels_path(path).casefold() not in self._names:
            return {}
        links = get_dependents(self._archive, get_rels_path(path))
        return {link.id: link.target for link in links if link.Type.endswith(f"/{kind}")}

    def _part(self, path: str) -> bytes:
        xml = self._archive.read(self._names[path.casefold()])
        for strict, usual in _STRICT.items():
            xml = xml.replace(strict, usual) if strict in xml[:2000] else xml
        return xml


def _other(value: Any, cell: Element) -> Cell:
    """A cell that is neither a number nor a shared string."""
    if isinstance(value, str):
        return unescape(value)
    if value is not None:
        return as_cell(value)
    if cell.get("t") == "e":
        return "#N/A"
    empty_text = cell.get("t") == "str" and cell.find("{*}v") is not None  # as from =IF(A1, B1, "")
    return NO_SAVED_VALUE if cell.find(FORMULA_TAG) is not None and not empty_text else ""


def _text(string: Element) -> str:
    return unescape("".join(part.findtext(_TEXT, "") for part in (string, *string.findall(_RUN))))


def _span(element: Element) -> Span:
    left, top, right, bottom = range_boundaries(element.attrib["ref"])
    return ((top or 1) - 1, (left or 1) - 1), ((bottom or 2**20) - 1, (right or 2**14) - 1)
