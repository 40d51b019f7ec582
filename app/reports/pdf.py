"""A report as a PDF."""

from __future__ import annotations

import io
from collections.abc import Iterator
from itertools import count
from typing import Any

from reportlab import platypus
from reportlab.lib import colors, pagesizes
from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import inch, mm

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
from app.reports.pdf_fonts import BOLD, TEXT, bold_width, markup, register_fonts
from core import __version__
from core.common.progress import Progress
from core.datasets.provenance import DEMO_MARK
from core.figures import palette
from core.figures.style import render
from dao.tables.workbook_output import WARNING_FILL

_MARGIN = 17 * mm
_PADDING = 4
_FLUSH = [(side, (0, 0), (-1, -1), 0) for side in ("LEFTPADDING", "RIGHTPADDING")]
_TOP = ("VALIGN", (0, 0), (-1, -1), "TOP")
_BODY = ParagraphStyle("body", fontName=TEXT, fontSize=8.5, leading=12, textColor=palette.INK, spaceAfter=4)
_CELL = _BODY.clone("cell", fontSize=8, leading=10, spaceAfter=0)
_BOLD = _CELL.clone("bold", fontName=BOLD)
_TITLE = _BOLD.clone("title", fontSize=17, leading=22)
_SUBTITLE = _BODY.clone("subtitle", textColor=palette.MUTED, spaceAfter=6)
_HEADING = _BOLD.clone(
    "heading",
    fontSize=10.5,
    leading=14,
    textColor=palette.BLUE,
    spaceBefore=9,
    spaceAfter=3,
    keepWithNext=True,
)
_ANSWER = _BOLD.clone("answer", fontSize=15, leading=19, spaceBefore=4, spaceAfter=4)
_WARNING = _BODY.clone("warning", backColor=WARNING_FILL, borderPadding=3, spaceBefore=5, spaceAfter=7)


def pdf_bytes(report: Report, head: Letterhead, progress: Progress) -> bytes:
    unprintable = register_fonts("".join(_all_text(report, head)))
    content = io.BytesIO()
    margins = dict.fromkeys(("leftMargin", "rightMargin", "topMargin", "bottomMargin"), _MARGIN)
    document = platypus.SimpleDocTemplate(
        content,
        pagesize=pagesizes.LETTER if head.letter else pagesizes.A4,
        title=report.title,
        author="",
        creator=f"Mixwright {__version__}",
        **margins,
    )
    story, inner = [_head(report, head, document.width - 12)], document.width - 12
    if unprintable:
        story.append(_paragraph(unprintable, _WARNING))
    numbers = count(1)
    for block, _ in progress.each(report.body):
        story += _flowables(block, inner, numbers)

    def frame(canvas: Any, _: Any) -> None:
        width, height = document.pagesize
        canvas.setFont(TEXT, 7)
        canvas.setFillColor(palette.MUTED)
        canvas.drawString(_MARGIN + 6, 10 * mm, footer())
        canvas.drawRightString(width - _MARGIN - 6, 10 * mm, f"Page {canvas.getPageNumber()}")
        if report.simulated:
            canvas.setFillColor(palette.DEMO)
            canvas.rect(_MARGIN + 6, height - 15 * mm, width - 2 * _MARGIN - 12, 6 * mm, stroke=0, fill=1)
            canvas.setFillColor(colors.white)
            canvas.setFont(BOLD, 9)
            canvas.drawCentredString(width / 2, height - 13.1 * mm, DEMO_MARK)

    document.build(story, onFirstPage=frame, onLaterPages=frame)
    return content.getvalue()


def _all_text(report: Report, head: Letterhead) -> Iterator[str]:
    yield from (report.title, report.subtitle, head.line)
    for block in report.body:
        match block:
            case Answer() | Heading() | Paragraph():
                yield block.text
            case TableBlock():
                yield from (cell for row in (block.header, *block.rows) for cell in row)
            case Figures():
                yield from (chart.title for chart in block.charts)


def _paragraph(text: str, style: ParagraphStyle) -> platypus.Paragraph:
    return platypus.Paragraph(markup(text), style)


def _head(report: Report, head: Letterhead, width: float) -> platypus.Table:
    titles = [_paragraph(report.title, _TITLE), _paragraph(report.subtitle, _SUBTITLE)]
    if head.line:
        titles.append(_paragraph(head.line, _BODY))
    size = head.logo_size(45 * mm, 15 * mm) if head.logo else (0, 0)
    logo = platypus.Image(io.BytesIO(head.logo), *size) if head.logo else ""
    style = [
        *_FLUSH,
        _TOP,
        ("LINEBELOW", (0, 0), (-1, 0), 0.8, palette.BLUE),
        ("ALIGN", (1, 0), (1, 0), "RIGHT"),
    ]
    return platypus.Table([[titles, logo]], [width - size[0] - 8, size[0] + 8], style=style, spaceAfter=6)


def _flowables(block: Block, width: float, numbers: Iterator[int]) -> list[Any]:
    match block:
        case Answer():
            return [_paragraph(block.text, _ANSWER)]
        case Heading():
            return [*[platypus.PageBreak()] * block.new_page, _paragraph(block.text, _HEADING)]
        case Paragraph():
            return [_paragraph(block.text, _WARNING if block.warning else _BODY)]
        case TableBlock():
            return [_table(part, width) for part in _split_to_fit(_folded(block, width), width)]
        case Figures():
            each = width / len(block.charts)
            pictures = [render(chart, "png", (each / inch, block.height), 250) for chart in block.charts]
            cells = [
                [
                    _paragraph(f"Figure {next(numbers)}. {chart.title}", _BOLD),
                    platypus.Image(io.BytesIO(picture), each, block.height * inch),
                ]
                for chart, picture in zip(block.charts, pictures, strict=True)
            ]
            return [platypus.Table([cells], each, style=[*_FLUSH, _TOP], spaceBefore=4)]


def _cell_width(text: str) -> float:
    return bold_width(text, _CELL.fontSize) + 2 * _PADDING + 1


def _minimum_widths(table: TableBlock, width: float) -> list[float]:
    """The width of each column's longest word, in points."""
    return [
        min(width / 3, max(_cell_width(word) for cell in cells for word in ["", *cell.split()]))
        for cells in zip(table.header, *table.rows, strict=True)
    ]


def _folded(table: TableBlock, width: float) -> TableBlock:
    """The table in as many parts beside each other as fit the page. No row is ever split between parts."""
    needed = sum(max(map(_cell_width, cells)) for cells in zip(table.header, *table.rows, strict=True))
    parts = min(table.side_by_side, int(width // (needed + 1)))
    if parts < 2:
        return table
    height = -(-len(table.rows) // parts)
    padded = [*table.rows, *[[""] * len(table.header)] * (parts * height - len(table.rows))]
    rows = [[cell for row in padded[place::height] for cell in row] for place in range(height)]
    return TableBlock([*table.header] * parts, rows, parts * len(table.header))


def _split_to_fit(table: TableBlock, width: float) -> Iterator[TableBlock]:
    """The table split into parts that fit the page's width, each starting with the first column."""
    minimum, groups = _minimum_widths(table, width), [[0]]
    for place in range(1, len(minimum)):
        if sum(minimum[taken] for taken in groups[-1]) + minimum[place] >= width:
            groups.append([0])
        groups[-1].append(place)
    for places in groups:
        header, *rows = ([row[place] for place in places] for row in (table.header, *table.rows))
        yield TableBlock(header, rows, sum(place < table.left for place in places))


def _table(table: TableBlock, width: float) -> platypus.Table:
    # Each column gets room for its longest word, and a share of the rest by how much more it could use.
    columns, minimum = list(zip(table.header, *table.rows, strict=True)), _minimum_widths(table, width)
    wanted = [min(width, max(map(_cell_width, cells))) for cells in columns]
    if sum(wanted) > width > sum(minimum):
        share = (width - sum(minimum)) / (sum(wanted) - sum(minimum))
        wanted = [low + share * (high - low) for low, high in zip(minimum, wanted, strict=True)]
    styles = {
        style: [
            style if place < table.left else style.clone("", alignment=TA_RIGHT)
            for place in range(len(columns))
        ]
        for style in (_BOLD, _CELL)
    }
    cells = [list(map(_paragraph, table.header, styles[_BOLD]))]
    cells += [list(map(_paragraph, row, styles[_CELL])) for row in table.rows]
    style = [
        ("LINEBELOW", (0, 0), (-1, 0), 0.6, palette.MUTED),
        ("ROWBACKGROUNDS", (0, 1), (-1, -1), [colors.white, ZEBRA_FILL]),
        _TOP,
        *((f"{side}PADDING", (0, 0), (-1, -1), _PADDING) for side in ("LEFT", "RIGHT")),
        *((f"{side}PADDING", (0, 0), (-1, -1), 2) for side in ("TOP", "BOTTOM")),
    ]
    widths = [width * part / sum(wanted) for part in wanted]
    return platypus.Table(cells, widths, style=style, repeatRows=1, spaceAfter=6, splitInRow=1)
