"""Saving a figure, or the numbers behind it."""

from __future__ import annotations

from pathlib import Path

from core.errors import InputError
from core.figures.style import Chart, render
from core.provenance import DEMO_MARK
from dao.files import replacing
from dao.table_output import TABLE_SUFFIXES, write_table

PICTURE_SUFFIXES = (".png", ".svg", ".pdf")


def save_chart(chart: Chart, path: Path) -> None:
    suffix = path.suffix.lower()
    if suffix in TABLE_SUFFIXES:
        write_table(chart.table.assign(note=DEMO_MARK) if chart.simulated else chart.table, path)
    elif suffix in PICTURE_SUFFIXES:
        with replacing(path) as scratch:
            scratch.write_bytes(render(chart, suffix[1:], dpi=300))
    else:
        endings = ", ".join(PICTURE_SUFFIXES + TABLE_SUFFIXES)
        raise InputError(f"Cannot save a figure as {path.name}: end the name with one of {endings}.")
