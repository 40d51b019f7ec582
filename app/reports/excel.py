"""A report as an Excel workbook: the pages of the PDF on one sheet, then the numbers behind them."""

from __future__ import annotations

import io
import math
import re
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from xlsxwriter.image import Image

from app.reports.blocks import (
    ZEBRA_FILL,
    Answer,
    Block,
    Figures,
    Heading,
    Paragraph,
    Report,
    TableBlock,
    footer,
)
from app.reports.letterhead import Letterhead
from core import __version__
from core.common.cells import Cell, Number
from core.common.progress import Progress
from core.datasets.provenance import DEMO_MARK
from core.figures import palette
from core.figures.style import render
from dao.tables.workbook_output import WARNING_FILL, add_table, workbook

_WIDTH = 104  # characters, which is a page's width
_PIXELS_PER_CHARACTER = 7
_LINE_HEIGHT = 13.5  # points
_DPI = 200


def write_excel(report: Report, head: Letterhead, path: Path, progress: Progress) -> None:
    def marked(table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(Note=DEMO_MARK) if report.simulated else table

    with workbook(path) as book:
        book.set_properties({"title": report.title, "comments": f"Mixwright {__version__}"})
        if report.mixes is not None:
            add_table(book, "Mixes", report.mixes, progress.part(0, 0.6))
        sheet = _ReportSheet(book, [block for block in report.body if isinstance(block, TableBlock)])
        sheet.add_letterhead(report, head)
        if report.sheets:  # then the first sheet is only for scripts, and a reader starts at the report
            sheet.page.activate()
        for block, _ in progress.part(0.6, 0.9).each(report.body):
            sheet.add(block)
        numbers = {f"Figure {number}": chart.table for number, chart in enumerate(report.charts, 1)}
        for name, table in {**report.sheets, **numbers}.items():
            add_table(book, name, marked(table))
        for page in book.worksheets():
            page.set_paper(1 if head.letter else 9)
            page.set_margins(0.5, 0.5)
            if page is sheet.page:
                page.fit_to_pages(1, 0)
            else:
                _set_up_table(page)
            page.set_header(f"&C&B{DEMO_MARK}" if report.simulated else "")
            page.set_footer(f"&L&8{footer()}&R&8Page &P of &N")


def _set_up_table(page: Any) -> None:
    """A table prints at a size that can be read, on as many pages across as that takes."""
    page.set_landscape()
    page.set_print_scale(75)
    page.repeat_columns(0)


def number_format(number: Number) -> str:
    """The Excel format that prints a number as the PDF does."""
    code = "#,##0" if number.grouped and abs(number.value) >= 1000 else "0"
    if decimals := number.decimals + number.power:
        code += "." + "0" * decimals
    if number.power:
        code += "E+00"
    if number.unit:
        code += '" {}"'.format(number.unit.replace('"', "″"))
    return f"+{code};-{code}" if number.signed and number.value > 0 else code


class _ReportSheet:
    def __init__(self, book: Any, tables: Sequence[TableBlock]) -> None:
        self.book, self.page, self.row, self.figures = book, book.add_worksheet("Report"), 0, 0
        self._styles: dict[str, Any] = {}
        widths = [12.0] * max([2, *(len(table.header) for table in tables)])
        for table in tables:
            for place, cells in enumerate(zip(*table.rows, strict=True)):
                widths[place] = max(widths[place], min(max(map(len, cells)) + 2, 18 if place else 30))
        self.widths = [width * max(1, _WIDTH / sum(widths)) for width in widths]
        for place, width in enumerate(self.widths):
            self.page.set_column(place, place, width)
        self.page.hide_gridlines(2)

    def add_letterhead(self, report: Report, head: Letterhead) -> None:
        if report.simulated:
            self._line(DEMO_MARK, bold=True, font_color="white", bg_color=palette.DEMO, align="center")
        if head.logo:
            self._picture(head.logo, 0, head.logo_size(170, 56)[0], "Logo")
            self.page.set_row_pixels(self.row, 62)
            self.row += 1
        self._line(report.title, bold=True, font_size=17)
        for text, colour in ((report.subtitle, palette.MUTED), (head.line, palette.INK)):
            if text:
                self._line(text, font_color=colour)

    def add(self, block: Block) -> None:
        match block:
            case Answer():
                self._line(block.text, bold=True, font_size=15)
            case Heading():
                self.row += 1
                self._line(block.text, bold=True, font_size=12, font_color=palette.BLUE)
            case Paragraph():
                self._line(block.text, **{"bg_color": WARNING_FILL} if block.warning else {})
            case TableBlock():
                self._cells(block.header, block, bold=True, bottom=1)
                for number, cells in enumerate(block.rows):
                    self._cells(cells, block, **{"bg_color": ZEBRA_FILL} if number % 2 else {})
                self.row += 1
            case Figures():
                chart_width = _WIDTH * _PIXELS_PER_CHARACTER / len(block.charts)
                names = [
                    f"Figure {self.figures + number}. {chart.title}"
                    for number, chart in enumerate(block.charts, 1)
                ]
                self._line("      ".join(names), bold=True)
                for place, chart in enumerate(block.charts):
                    picture = render(chart, "png", (chart_width / 96, block.height), _DPI)
                    self._picture(picture, place * chart_width, chart_width, chart.title)
                self.page.set_row(self.row, block.height * 72 + 8)  # one row, so no page breaks inside it
                self.row, self.figures = self.row + 1, self.figures + len(block.charts)

    def _picture(self, png: bytes, left: float, width: float, description: str) -> None:
        image = Image(io.BytesIO(png))
        scale = width / (image.width * 96 / image.x_dpi)
        options = {"x_offset": int(left), "x_scale": scale, "y_scale": scale, "description": description}
        self.page.insert_image(self.row, 0, image, options)

    def _line(self, text: str, **style: Any) -> None:
        self.page.merge_range(self.row, 0, self.row, len(self.widths) - 1, "", self._style(**style))
        self.page.write_string(self.row, 0, text, self._style(**style))
        size = style.get("font_size", 10) / 10
        self._next_row(_line_count(text, sum(self.widths) / size) * size)

    def _cells(self, cells: Sequence[str], table: TableBlock, **style: Any) -> None:
        """Write one row of a table. If its last column is text, that column spans the rest of the page."""
        lines, last = 1, len(self.widths) - 1
        for place, text in enumerate(cells):
            is_text = place < table.left
            own, width = style | {"align": "left" if is_text else "right"}, self.widths[place]
            if is_text and place == len(cells) - 1 < last:
                self.page.merge_range(self.row, place, self.row, last, "", self._style(**own))
                width = sum(self.widths[place:])
            if isinstance(text, Cell) and math.isfinite(text.value):
                look = self._style(**own, num_format=number_format(text.number))
                self.page.write_number(self.row, place, text.value, look)
            elif text:
                self.page.write_string(self.row, place, text, self._style(**own))
            else:
                self.page.write_blank(self.row, place, None, self._style(**own))
            lines = max(lines, _line_count(text, width))
        self._next_row(lines)

    def _next_row(self, lines: float) -> None:
        # Excel does not fit the height of merged cells itself.
        self.page.set_row(self.row, min(lines * _LINE_HEIGHT + 3, 409))
        self.row += 1

    def _style(self, **more: Any) -> Any:
        if repr(more) not in self._styles:
            defaults = {"text_wrap": True, "valign": "top", "font_size": 10, "font_color": palette.INK}
            self._styles[repr(more)] = self.book.add_format(defaults | more)
        return self._styles[repr(more)]


def _line_count(text: str, width: float) -> int:
    doubled = re.sub("[\u2e80-\uffef]", "mm", text)
    return sum(len(textwrap.wrap(line, int(width))) or 1 for line in doubled.split("\n"))
