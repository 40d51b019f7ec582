"""A report as a PDF."""

from __future__ import annotations

import io
import re
from datetime import date
from functools import cache
from typing import Any
from xml.sax.saxutils import escape

from matplotlib import font_manager
from reportlab import platypus
from reportlab.lib import colors, pagesizes
from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import inch, mm
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from app.reports.document import Block, Figures, Heading, Report, Table, Words
from core import __version__, palette
from core.figures.style import chinese_font, render
from core.provenance import DEMO_MARK

_MARGIN = 17 * mm
_PADDING = 4
_CHINESE = re.compile("[\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef]+")
_BODY = ParagraphStyle("body", fontName="Text", fontSize=8.5, leading=12, textColor=palette.INK, spaceAfter=4)
_CELL = _BODY.clone("cell", fontSize=8, leading=10, spaceAfter=0)
_BOLD = _CELL.clone("bold", fontName="Bold")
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
_WARNING = _BODY.clone("warning", backColor="#FDF0D5", borderPadding=3, spaceBefore=5, spaceAfter=7)


def pdf_bytes(report: Report) -> bytes:
    _register_fonts()
    content = io.BytesIO()
    margins = dict.fromkeys(("leftMargin", "rightMargin", "topMargin", "bottomMargin"), _MARGIN)
    document = platypus.SimpleDocTemplate(
        content,
        pagesize=pagesizes.A4,
        title=report.title,
        author="",
        creator=f"Mixwright {__version__}",
        **margins,
    )
    story = [_paragraph(report.title, _TITLE), _paragraph(report.subtitle, _SUBTITLE)]
    story += [_flowable(block, document.width - 12) for block in report.blocks]

    def frame(canvas: Any, _: Any) -> None:
        width, height = document.pagesize
        canvas.setFont("Text", 7)
        canvas.setFillColor(palette.MUTED)
        canvas.drawString(
            _MARGIN + 6, 10 * mm, f"Mixwright {__version__} · {date.today()} · Not a test certificate"
        )
        canvas.drawRightString(width - _MARGIN - 6, 10 * mm, f"Page {canvas.getPageNumber()}")
        if report.simulated:
            canvas.setFillColor(palette.DEMO)
            canvas.rect(_MARGIN + 6, height - 15 * mm, width - 2 * _MARGIN - 12, 6 * mm, stroke=0, fill=1)
            canvas.setFillColor(colors.white)
            canvas.setFont("Bold", 9)
            canvas.drawCentredString(width / 2, height - 13.1 * mm, DEMO_MARK)

    document.build(story, onFirstPage=frame, onLaterPages=frame)
    return content.getvalue()


@cache
def _register_fonts() -> None:
    for name, weight in (("Text", "normal"), ("Bold", "bold")):
        path = font_manager.findfont(font_manager.FontProperties(family="DejaVu Sans", weight=weight))
        pdfmetrics.registerFont(TTFont(name, str(path)))
    if chinese := chinese_font():
        pdfmetrics.registerFont(TTFont("Chinese", chinese.fname))


def _paragraph(text: str, style: ParagraphStyle) -> platypus.Paragraph:
    markup = escape(text).replace("\n", "<br/>")
    if chinese_font():
        markup = _CHINESE.sub(r'<font name="Chinese">\g<0></font>', markup)
    return platypus.Paragraph(markup, style)


def _flowable(block: Block, width: float) -> Any:
    match block:
        case Heading():
            return _paragraph(block.text, _HEADING)
        case Words():
            return _paragraph(block.text, _WARNING if block.warning else _BODY)
        case Table():
            return _table(block, width)
        case Figures():
            each = width / len(block.charts)
            pictures = [render(chart, "png", (each / inch, block.height), 250) for chart in block.charts]
            cells = [
                [
                    _paragraph(chart.title, _BOLD),
                    platypus.Image(io.BytesIO(picture), each, block.height * inch),
                ]
                for chart, picture in zip(block.charts, pictures, strict=True)
            ]
            flush = [(side, (0, 0), (-1, -1), 0) for side in ("LEFTPADDING", "RIGHTPADDING")]
            return platypus.Table(
                [cells], each, style=[*flush, ("VALIGN", (0, 0), (-1, -1), "TOP")], spaceBefore=4
            )


def _table(table: Table, width: float) -> platypus.Table:
    def measure(text: str) -> float:
        wide = sum(map(len, _CHINESE.findall(text))) * _CELL.fontSize / 2
        return pdfmetrics.stringWidth(text, "Bold", _CELL.fontSize) + wide + 2 * _PADDING + 1

    # Each column gets room for its longest word, and a share of the rest by how much more it could use.
    columns = list(zip(table.header, *table.rows, strict=True))
    least = [
        min(width / 3, max(measure(word) for cell in cells for word in ["", *cell.split()]))
        for cells in columns
    ]
    wanted = [min(width, max(map(measure, cells))) for cells in columns]
    if sum(wanted) > width > sum(least):
        share = (width - sum(least)) / (sum(wanted) - sum(least))
        wanted = [low + share * (high - low) for low, high in zip(least, wanted, strict=True)]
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
        ("ROWBACKGROUNDS", (0, 1), (-1, -1), [colors.white, "#F3F5F7"]),
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
        *((f"{side}PADDING", (0, 0), (-1, -1), _PADDING) for side in ("LEFT", "RIGHT")),
        *((f"{side}PADDING", (0, 0), (-1, -1), 2) for side in ("TOP", "BOTTOM")),
    ]
    widths = [width * part / sum(wanted) for part in wanted]
    return platypus.Table(cells, widths, style=style, repeatRows=1, spaceAfter=6, splitInRow=1)
