"""Figures for a paper: each at three column widths, with its numbers, captions and methods, in one zip."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from app.methods.paragraphs import Methods
from app.reports.figure_font import figure_font
from core.common.names import figure_stem
from core.common.progress import Progress
from core.datasets.provenance import DEMO_MARK
from core.figures.fonts import Font
from core.figures.style import PAGE_HEIGHT, Chart, render
from core.figures.terms import papers_terms
from dao.tables.table_output import csv_text
from dao.user_files import output_file

WIDTHS = (90, 140, 190)  # mm: one column, one and a half, and two
DPI = 600


def picture(chart: Chart, kind: str, width: float, font: Font) -> tuple[bytes, str]:
    """The chart `width` mm wide and as high as it needs, and its caption with the symbols that it uses."""
    inches, scale = width / 25.4, font.size / Font.size
    size = inches, min(PAGE_HEIGHT, scale * chart.height(inches / scale))
    with papers_terms(font.symbols) as used:
        drawn = render(chart, kind, size, DPI, font, captioned=False)
    symbols = "; ".join(f"{symbol} = {label}" for symbol, label in used.items())
    sentences = [chart.title, chart.caption, symbols, DEMO_MARK if chart.simulated else ""]
    return drawn, " ".join(f"{text.removesuffix('.')}." for text in sentences if text)


def save_for_paper(charts: Sequence[Chart], methods: Methods | None, path: Path, progress: Progress) -> None:
    font, tables = figure_font(), methods.tables if methods else {}
    simulated, captions = any(chart.simulated for chart in charts), dict[str, str]()
    with output_file(path) as scratch, ZipFile(scratch, "w", ZIP_DEFLATED) as archive:
        for name, table in tables.items():
            marked = table.assign(note=DEMO_MARK) if simulated else table
            archive.writestr(f"{name}.csv", csv_text(marked).encode("utf-8-sig"))
        for chart, part in progress.each(charts):
            name, number = figure_stem(chart.title), 1
            while name in captions or name in tables:
                name = f"{figure_stem(chart.title)}-{(number := number + 1)}"
            archive.writestr(f"{name}.csv", csv_text(chart.numbers).encode("utf-8-sig"))
            for width, _ in part.each(WIDTHS):
                for kind in ("pdf", "png"):
                    drawn, captions[name] = picture(chart, kind, width, font)
                    archive.writestr(f"{name}-{width}mm.{kind}", drawn)
        archive.writestr("captions.txt", "\n".join(f"{name}\n{text}\n" for name, text in captions.items()))
        if methods:
            sections = {"Methods": [methods.paragraph], "References": methods.references}
            parts = ["\n".join([title, *lines]) for title, lines in sections.items() if lines]
            archive.writestr("methods.txt", "\n\n".join(parts) + "\n")
