"""Saving a figure, or the numbers behind it."""

from __future__ import annotations

from pathlib import Path

from app.methods.paragraphs import Methods
from app.reports.figure_font import figure_font
from app.reports.journal import picture, save_for_paper
from core.common.errors import InputError
from core.common.progress import Progress
from core.figures.style import Chart
from dao.tables.table_output import TABLE_SUFFIXES, write_table
from dao.user_files import output_file

PICTURE_SUFFIXES = (".png", ".svg", ".pdf")
_WIDTH = 190  # mm


def save_chart(
    chart: Chart, path: Path, methods: Methods | None = None, progress: Progress | None = None
) -> None:
    suffix = path.suffix.lower()
    if suffix in TABLE_SUFFIXES:
        write_table(chart.numbers, path)
    elif suffix == ".zip":
        save_for_paper([chart], methods, path, progress or Progress())
    elif suffix in PICTURE_SUFFIXES:
        with output_file(path) as scratch:
            scratch.write_bytes(picture(chart, suffix[1:], _WIDTH, figure_font())[0])
    else:
        endings = ", ".join([*PICTURE_SUFFIXES, *TABLE_SUFFIXES, ".zip"])
        raise InputError(
            f"Cannot save a figure as {path.name}: end the name with one of {endings}.", name="wrong_suffix"
        )
