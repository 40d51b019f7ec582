"""A workbook's sheet as it is read, row by row, and the grid that it makes."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from core.common.messages import msg
from core.common.progress import Progress
from core.importing.grid import Cell, Grid, Span, check_size, letter, written
from dao.tables.number_formats import duration, iso_text

NO_SAVED_VALUE = "a formula without a saved value"
_STRAY_GAP = 1000  # empty rows
_MOST_STRAYS = 10  # more cells than these are data, however far down


class PasswordNeededError(Exception):
    pass


class Book(Protocol):
    """The reader of one file format."""

    visible: dict[str, bool]  # by name, for each sheet of cells

    def read(self, sheet: str, name: str, progress: Progress) -> SheetCells:
        """`name` is what messages call the sheet."""


@dataclass
class SheetCells:
    """Holds the filled cells only, so a cell far away takes no room. Rows and columns count from 0."""

    name: str
    merged: list[Span] = field(default_factory=list)
    unsaved: list[Span] = field(default_factory=list)  # of array formulas without saved values
    struck: list[tuple[int, int]] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    hidden_rows: list[range] = field(default_factory=list)  # for whatever reason
    filtered_rows: list[range] = field(default_factory=list)  # those that a filter acts on
    notes: list[str] = field(default_factory=list)
    _rows: list[int] = field(default_factory=list)
    _columns: list[int] = field(default_factory=list)
    _values: list[Cell] = field(default_factory=list)
    _width: int = 0

    def add_row(self, row: int, columns: Sequence[int], values: Sequence[Cell]) -> None:
        """Adds a row's filled cells. Refuses the sheet as soon as a cell that is no stray is past a limit."""
        self._rows += [row] * len(columns)
        self._columns += columns
        self._values += values
        if (last := len(self._rows) - _MOST_STRAYS - 1) >= 0:
            self._width = max(self._width, self._columns[last] + 1)
            check_size(self.name, self._rows[last] + 1, self._width)

    def grid(self) -> Grid:
        kept = self._first_stray()
        rows, columns = np.array(self._rows[:kept], int), np.array(self._columns[:kept], int)
        height, width = int(rows.max(initial=-1)) + 1, int(columns.max(initial=-1)) + 1
        check_size(self.name, height, width)
        cells = np.full((height, width), "", object)
        cells[rows, columns] = np.array(self._values[:kept], object)
        for (top, left), (bottom, right) in self.unsaved:
            block = cells[top : bottom + 1, left : right + 1]
            block[block == ""] = NO_SAVED_VALUE
        return Grid(
            self.name,
            cells,
            tuple(self.merged),
            struck=frozenset(place for place in self.struck if place[0] < height),
            hidden_columns=_below(width, self.hidden_columns),
            hidden_rows=_below(height, self.hidden_rows) - _below(height, self.filtered_rows),
            notes=(*self.notes, *map(self._stray_note, range(kept, len(self._rows)))),
        )

    def _first_stray(self) -> int:
        """The place of the first of the last few cells that stand far below the rest; else their count."""
        rows = self._rows
        last_few = range(max(len(rows) - _MOST_STRAYS, 1), len(rows))
        return next((at for at in last_few if rows[at] - rows[at - 1] > _STRAY_GAP), len(rows))

    def _stray_note(self, at: int) -> str:
        cell, text = f"{letter(self._columns[at])}{self._rows[at] + 1}", written(self._values[at])[:40]
        return msg("stray_cell", f"Cell {cell} ('{text}') is far below the table, and is left out.")


def _below(limit: int, runs: list[range]) -> frozenset[int]:
    return frozenset(at for run in runs for at in range(run.start, min(run.stop, limit)))


def as_cell(value: str | float | datetime.date | datetime.time | datetime.timedelta) -> Cell:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.timedelta):
        return duration(value.total_seconds() / 3600)
    if isinstance(value, datetime.date | datetime.time):
        return iso_text(value)
    return value if isinstance(value, str) else float(value)
