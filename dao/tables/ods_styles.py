"""The styles of an OpenDocument spreadsheet, with number formats put as Excel's codes."""

from __future__ import annotations

import math
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from openpyxl.utils.datetime import WINDOWS_EPOCH

from dao.tables.number_formats import NumberFormat, number_format

OFFICE, TABLE, TEXT, _STYLE, _NUMBER = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "table", "text", "style", "datastyle")
)


@dataclass(frozen=True)
class CellStyle:
    shown: NumberFormat | None
    time_of_day: bool
    struck: bool


class OdsStyles:
    def __init__(self) -> None:
        self._styles: dict[tuple[str, str], Element] = {}  # by family and name; a number format has no family
        self._cells: dict[str, CellStyle] = {}

    def add(self, styles: Element) -> None:
        self._styles |= {(it.get(f"{_STYLE}family", ""), it.get(f"{_STYLE}name", "")): it for it in styles}

    def sheet_is_visible(self, name: str) -> bool:
        return self._inherited("table", name, f"{_STYLE}table-properties", f"{TABLE}display") != "false"

    def of_cell(self, name: str) -> CellStyle:
        if name not in self._cells:
            line = self._inherited(
                "table-cell", name, f"{_STYLE}text-properties", f"{_STYLE}text-line-through-style"
            )
            code = self._code(self._inherited("table-cell", name, ".", f"{_STYLE}data-style-name"))
            shown = None if code == "h:mm" else number_format(code, WINDOWS_EPOCH)
            self._cells[name] = CellStyle(shown, code == "h:mm", line not in ("", "none"))
        return self._cells[name]

    def _inherited(self, family: str, name: str, child: str, attribute: str) -> str:
        seen = set()
        while name and name not in seen and (style := self._styles.get((family, name))) is not None:
            if (owner := style.find(child)) is not None and attribute in owner.attrib:
                return owner.attrib[attribute]
            seen.add(name)
            name = style.get(f"{_STYLE}parent-style-name", "")
        return ""

    def _code(self, name: str) -> str:
        style = self._styles.get(("", name))
        if style is None:
            return ""
        if style.tag == f"{_NUMBER}time-style":
            return "[h]" if style.get(f"{_NUMBER}truncate-on-overflow") == "false" else "h:mm"
        sections = [
            f"[{case.get(f'{_STYLE}condition', '').removeprefix('value()')}]{_section(applied)}"
            for case in style.iterfind(f"{_STYLE}map")
            if (applied := self._styles.get(("", case.get(f"{_STYLE}apply-style-name", "")))) is not None
        ]
        return ";".join([*sections, _section(style)])


def _section(style: Element) -> str:
    code = ""
    for part in style:
        if part.tag in (f"{_NUMBER}number", f"{_NUMBER}scientific-number", f"{_NUMBER}fraction"):
            code += "0" + "," * round(math.log(float(part.get(f"{_NUMBER}display-factor", 1)), 1000))
        elif part.tag in (f"{_NUMBER}text", f"{_NUMBER}currency-symbol"):
            code += "".join(f"\\{sign}" for sign in part.text or "")
    return code.replace("\\%", "%") if style.tag == f"{_NUMBER}percentage-style" else code
