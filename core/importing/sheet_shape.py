"""Whether a sheet has a mix in each row, a mix in each column, or neither."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from core.common.errors import InputError
from core.common.messages import msg
from core.common.progress import Progress
from core.importing.cells import EMPTY, NUMBER, TEXT
from core.importing.grid import MAX_COLUMNS, Grid, written
from core.importing.header_matching import looks_measured
from core.importing.headers import is_known, parse_header
from core.importing.labels import label_of
from core.importing.mapping import Choices
from core.importing.table import Table, read_table

USE_TEMPLATE = "Save a template (File > Save template) and copy the mixes into it."
TEMPLATE_HINT = "To save a template for the mixes, run 'mixwright template'."


def one_row_per_mix(grid: Grid, choices: Choices, progress: Progress, every_row: bool) -> Table:
    """The table in a sheet, turned if need be. Raises InputError where there is none."""
    if choices.header is None and (turned := turned_grid(grid, needs_results=not every_row)):
        table = read_table(turned, None, choices.decimal, choices.names, progress, every_row)
        note = msg(
            "sheet_turned",
            "The mixes run across the sheet, so it is read turned: its column C is row 3 here.",
        )
        table = replace(table, notes=(*table.notes, note))
    else:
        table = read_table(grid, choices.header, choices.decimal, choices.names, progress, every_row)
    if not table.columns:
        raise InputError(f"{table.name} is empty.", name="empty_table")
    if not len(table.rows):
        raise InputError(f"{table.name} has no rows under its header.", name="no_rows")
    if choices.header is None and (fault := shape_fault(table)):
        raise InputError(
            f"{table.name} has no table of one row per mix: {fault}. {USE_TEMPLATE}",
            name="not_one_row_per_mix",
            hint=TEMPLATE_HINT,
        )
    return table


def turned_grid(grid: Grid, needs_results: bool) -> Grid | None:
    """The sheet with its rows as columns, where it is one table with a mix in each column."""
    if len(grid.cells) > MAX_COLUMNS or not runs_across(preview_table(grid)):
        return None
    table = preview_table(turned := _transposed(grid))
    repeated_names = len({column.stack for column in table.columns if column.stack}) < 0.9 * len(
        table.columns
    )
    complete_rows = np.mean([column.cells.count >= 0.6 * len(table.rows) for column in table.columns]) >= 0.5
    one_table = known_headers(table) >= 3 and complete_rows and not repeated_names and not table.faults
    has_results = any(
        looks_measured(it) or parse_header(it.header).at for it in table.columns if it.cells.count
    )
    return turned if one_table and len(table.rows) and (has_results or not needs_results) else None


def shape_fault(table: Table) -> str:
    """Why it is no table of one row per mix, or ""."""
    if runs_across(table):
        return "its mixes run across the columns, and are not one block with their results"
    named_loads = len({label_of(column) for column in table.columns} & {"sample", "date", "mix"}) >= 2
    return (
        "it holds several blocks, each with a header of its own"
        if not named_loads and _is_blocks(table)
        else ""
    )


def preview_table(grid: Grid) -> Table:
    """The table at the top of a sheet, which is enough to tell what it holds."""
    return read_table(replace(grid, cells=grid.cells[:400]))


def known_headers(table: Table) -> int:
    return sum(any(map(is_known, column.stack)) for column in table.columns)


def _transposed(grid: Grid) -> Grid:
    """A sheet that has a mix in each column, with one in each row."""
    merged = tuple((first[::-1], last[::-1]) for first, last in grid.merged)
    return replace(
        grid,
        cells=grid.cells.T,
        merged=merged,
        widths=None,
        struck=frozenset(place[::-1] for place in grid.struck),
        hidden_rows=grid.hidden_columns,
        hidden_columns=grid.hidden_rows,
    )


def runs_across(table: Table) -> bool:
    """Whether the ingredients stand down a column, with a mix in each of the next."""
    down = max(
        (
            len({parse_header(cell).name for cell in map(written, cells[:100]) if is_known(cell)})
            for cells in table.grid.cells.T[:2]
        ),
        default=0,
    )
    return down >= 3 and down > known_headers(table) and any(column.cells.count for column in table.columns)


def is_plain(table: Table) -> bool:
    """Whether it starts at the top, with a header for each column and a good many rows."""
    stacks = {column.stack for column in table.columns} - {()}
    on_top = len(table.header) == 1 and table.header.start < 3
    return on_top and len(table.rows) >= 10 and len(stacks) == len(table.columns)


def _is_blocks(table: Table) -> bool:
    """Whether further headers stand among the rows, over small tables of their own."""
    numeric = [column.cells.kinds for column in table.columns if column.cells.count]
    if known_headers(table) >= 3 or not numeric:
        return False
    kinds = np.array(numeric)
    headers = ((kinds == TEXT).sum(axis=0) >= 2) & ~(kinds == NUMBER).any(axis=0)
    unnamed = sum(not column.stack and (column.cells.kinds != EMPTY).any() for column in table.columns)
    return bool(headers.any()) or (bool(table.header) and 2 * unnamed > len(table.columns))
