"""The table in a sheet: named columns, and the rows under them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.common.errors import InputError
from core.common.messages import msg
from core.common.progress import Progress
from core.common.text import counted
from core.datasets.provenance import DEMO_MARK
from core.importing import vocabulary
from core.importing.cells import NUMBER, TEXT, Cells, read_cells, tidy
from core.importing.grid import MAX_ROWS, Grid, check_size, letter, rows_text, written
from core.importing.header_detection import find_header, short_names, stacked, unit_only
from core.importing.headers import is_known, parse_header, words_of
from core.importing.unit_names import SHARES

_SAMPLE_RUNS, _RUN = 12, 40
# By the patterns of its cells and of its header: what the two figures in a column are.
_TWO_FIGURES = {
    (r"1(?:[.,]0+)? ?: ?(\d(?:[.,]\d+)?) ?: ?(\d(?:[.,]\d+)?)", ""): (
        "Sand/cement",
        "Coarse aggregate/cement",
    ),
    (r"(\d{1,3}) ?/ ?(\d{2,3})?", "(?i)slump|坍落度"): ("Slump", "Slump flow"),
}
_REPEAT = "It repeats the header."
_SUMMARY = re.compile(
    r"((grand |sub-?|overall "
    r")?(totals?|sum|mean|average|avg\.?|mittelwerte?|promedios?|moyennes?|média|media)"
    r"( (values?|results?|strength|of all.*|\(.*\)))?|st(andar)?d\.? ?dev\w*\.?|合计|总计|平均值?|标准差):?",
    re.IGNORECASE,
)
# A mix may be called Max or SD, so these count only right under a summary.
_FURTHER = re.compile(
    r"(median|count|n|range|variance|c\.?o?\.?v|coeff.*|(min|max)(imum)?|s\.?d|std|最[大小]值|变异系数)"
    r"\.?( values?| ?\(?%\)?)?:?",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Column:
    index: int  # in the sheet, from 0
    header: str  # no other column has the same
    stack: tuple[str, ...]  # the header cells from the top down; none where the column has no name
    cells: Cells
    ref: str  # its letter, after a $ where a header could be mistaken for that

    @property
    def letter(self) -> str:
        return letter(self.index)

    @property
    def title(self) -> str:
        """As messages name it: "column C (Water)"."""
        return f"column {self.letter} ({self.header})"

    @property
    def words(self) -> str:
        """What its header says, without the unit and the age."""
        parts = [parse_header(part) for part in self.stack[-2:]]
        return " ".join(f"{part.name} {part.remark}" for part in parts).strip()

    @property
    def is_description(self) -> bool:
        """Whether its header says that it holds no amount."""
        return vocabulary.describes(self.words, per_volume=self.unit in ("kg/m3", "lb/yd3", *SHARES))

    @property
    def unit(self) -> str:
        """As the header, or else every cell, states it."""
        return next((unit for part in self.stack[::-1] if (unit := parse_header(part).unit)), self.cells.unit)


@dataclass(frozen=True, eq=False)
class Table:
    grid: Grid
    header: range
    columns: tuple[Column, ...]
    rows: np.ndarray  # each row's number in the sheet, from 1
    faults: dict[int, str]  # by place in `rows`: why a row's cells cannot be trusted
    skipped: dict[int, str]  # by number in the sheet: rows that are no data
    notes: tuple[str, ...]
    joined_on: int | None = None  # of two files: the column of the tickets that they were joined on
    of_record: bool = False  # it is one of two files, or is appended to a plant's record
    is_log: bool = False  # of two files, it is that of the results
    sheets: np.ndarray | None = None  # of several sheets that are read as one: each row's
    divided_by: int | None = None  # of weights per load: the column of the load sizes

    @property
    def name(self) -> str:
        return self.grid.name

    @property
    def simulated(self) -> bool:
        """Whether it bears the mark that every export of demo data has."""
        return any(DEMO_MARK in str(cell) for cell in self.grid.cells[:200].flat)

    @cached_property
    def sample(self) -> Table:
        """Runs of rows from all over a long table, and some of each sparse column: enough to judge it by."""
        if len(self.rows) <= 2 * _SAMPLE_RUNS * _RUN:
            return self
        starts = np.linspace(0, len(self.rows) - _RUN, _SAMPLE_RUNS).astype(int)
        sparse = [np.flatnonzero(it.cells.amounts)[: _RUN // 4] for it in self.columns]
        return self.at(np.unique(np.concatenate([(starts[:, None] + np.arange(_RUN)).ravel(), *sparse])))

    def at(self, places: np.ndarray) -> Table:
        """Some of the rows."""
        return replace(
            self,
            columns=tuple(replace(column, cells=column.cells.at(places)) for column in self.columns),
            rows=self.rows[places],
            sheets=None if self.sheets is None else self.sheets[places],
            faults={new: self.faults[old] for new, old in enumerate(places.tolist()) if old in self.faults},
        )

    @cached_property
    def hidden(self) -> np.ndarray:
        """Which rows were hidden by hand."""
        return np.isin(self.rows - 1, list(self.grid.hidden_rows))

    def without_hidden_rows(self) -> Table:
        skipped = dict.fromkeys(self.rows[self.hidden].tolist(), "It is hidden in the sheet.")
        return replace(self.at(np.flatnonzero(~self.hidden)), skipped=self.skipped | skipped)

    def find(self, name: str) -> Column | None:
        """The column that the user means by a header, part of one, or a letter."""
        tests = (
            lambda column: f"${column.letter}" == name,
            lambda column: column.header == tidy(name),
            lambda column: column.header.casefold() == tidy(name).casefold(),
            lambda column: column.letter == name,
            lambda column: words_of(column.header) == words_of(name),
            lambda column: any(
                words_of(name) in (words_of(part), words_of(parse_header(part).name)) for part in column.stack
            ),
            lambda column: column.letter == name.upper(),
        )
        for test in tests[: None if words_of(name) else 3]:
            found = [column for column in self.columns if test(column)]
            if len(found) > 1:
                named = " or ".join(f"{column.letter} ({column.header})" for column in found)
                raise InputError(
                    f"{self.name}: '{name}' may be column {named}. Name it by its letter.",
                    name="ambiguous_column",
                )
            if found:
                return found[0]
        return None


def read_table(
    grid: Grid,
    header: range | None = None,
    decimal: str = "",
    names: Mapping[str, str] = {},
    progress: Progress | None = None,
    every_row: bool = False,
) -> Table:
    """`names` gives or corrects headers, by column letter. `every_row` keeps totals and the like."""
    header = find_header(grid) if header is None else header
    if header.stop > len(grid.cells):
        raise InputError(
            f"{grid.name} has no row {header.stop}: it ends at row {len(grid.cells)}.", name="header_past_end"
        )
    stacks = dict(enumerate(stacked(grid, header)))
    body = grid.cells[header.stop :]
    filled = body != ""
    # What stands to the right of the last header is somebody's scratch sums, and makes no row.
    edge = max((index for index, stack in stacks.items() if stack), default=len(stacks) - 1) + 1
    places = np.flatnonzero(filled[:, :edge].any(axis=1))
    places = np.array([at for at in places if any(str(cell).strip() for cell in body[at, :edge])], int)
    skipped = {} if every_row else _not_data(grid, header, places + header.stop)
    places = places[~np.isin(places + header.stop + 1, list(skipped))]
    if len(places) > MAX_ROWS:
        check_size(grid.name, 2 * MAX_ROWS, 1)
    stacks |= {
        index: (tidy(names[letter(index)]),) for index in stacks if names.get(letter(index), "").strip()
    }
    stacks = {index: stack for index, stack in stacks.items() if stack or filled[places, index].any()}
    notes = list(grid.notes)
    if len(places) and (
        blank := places[-1] + 1 - len(places) - sum(at <= places[-1] + header.stop for at in skipped)
    ):
        notes.append(f"Passed over {counted(int(blank), 'blank row')}.")
    body, spread = _unmerged(grid, header.stop)
    if spread:
        notes.append(msg("merged_cells", f"A merged cell counts for each of its rows ({rows_text(spread)})."))
    read = {
        index: read_cells(body[places, index], _struck(grid, index, places + header.stop))
        for index, _ in (progress or Progress()).each(list(stacks))
    }
    votes = sum((cells.decimals for cells in read.values() if cells.numeric), Counter[str]())
    headers = short_names(stacks)
    upper = {text.upper() for text in headers.values()}
    columns = tuple(
        Column(
            index,
            headers[index],
            stacks[index],
            cells.settled(votes, grid.separator, decimal),
            f"${letter(index)}" if letter(index) in upper else letter(index),
        )
        for index, cells in read.items()
    )
    columns += _split_columns(columns, grid.cells.shape[1])
    rows = places + header.stop + 1
    return Table(
        grid,
        header,
        columns,
        rows,
        _faults(grid, header, rows) | _under_other_headers(columns, rows, skipped),
        skipped,
        tuple(notes),
    )


def _struck(grid: Grid, column: int, rows: np.ndarray) -> np.ndarray:
    return np.isin(rows, [row for row, place in grid.struck if place == column])


def _split_columns(columns: tuple[Column, ...], width: int) -> tuple[Column, ...]:
    """Two more columns for each that has two figures in a cell: proportions, or a slump with its flow."""
    found: list[Column] = []
    for column in (column for column in columns if column.cells.count < column.cells.filled):
        texts = column.cells.texts.dropna()[:20]
        for (cell, header), names in _TWO_FIGURES.items():
            if texts.str.fullmatch(cell).mean() > 0.5 and re.search(header, column.header):
                parts = column.cells.texts.str.extract(cell).fillna("")
                for part, (index, name) in enumerate(enumerate(names, width + len(found))):
                    stack, cells = (
                        (f"{name} {column.unit}".strip(),),
                        read_cells(parts[part].to_numpy(object)),
                    )
                    found.append(
                        Column(index, f"{name} (from {column.header})", stack, cells, f"${letter(index)}")
                    )
    return tuple(found)


def _unmerged(grid: Grid, start: int) -> tuple[np.ndarray, list[int]]:
    spans = [(first, last) for first, last in grid.merged if start <= first[0] < last[0]]
    cells = grid.cells.copy() if spans else grid.cells
    rows: list[int] = []
    for (top, left), (bottom, _) in spans:
        if top < len(cells) and left < cells.shape[1] and cells[top, left] != "":
            cells[top : bottom + 1, left] = cells[top, left]
            rows += range(top + 2, min(bottom + 1, len(cells)) + 1)
    return cells[start:], rows


def _not_data(grid: Grid, header: range, rows: np.ndarray) -> dict[int, str]:
    """The header again, as on a new page, and totals."""
    repeats = {tuple(grid.cells[row]) for row in header}
    found: dict[int, str] = {}
    for row in rows:
        cells = grid.cells[row]
        first = next(cell for cell in cells if cell != "")
        label = first if isinstance(first, str) else ""
        if _SUMMARY.fullmatch(label.strip()) or (row in found and _FURTHER.fullmatch(label.strip())):
            found[int(row) + 1] = f"It is a summary ('{tidy(label)}'), not a test."
        elif label.startswith("#") and (cells != "").sum() == 1:
            found[int(row) + 1] = "It is a comment."
        elif tuple(cells) in repeats:
            found[int(row) + 1] = _REPEAT
    return found


def _faults(grid: Grid, header: range, rows: np.ndarray) -> dict[int, str]:
    """A separator too many moves every later cell into the wrong column."""
    if grid.widths is None or not len(rows):
        return {}
    widths = grid.widths[rows - 1]
    usual = int(grid.widths[header.start : header.stop].max() if header else np.bincount(widths).argmax())
    wrong = (grid.cells[rows - 1, usual:] != "").any(axis=1)
    if grid.separator == " ":
        wrong |= widths != usual
    elif header and 2 * (widths == usual).sum() > len(widths):
        wrong |= (widths > usual) & (grid.cells[rows - 1, usual - 1] != "") & (grid.separator == ",")
    return {
        int(at): f"It has {counted(int(widths[at]), 'cell')} where the table has {usual} columns."
        for at in np.flatnonzero(wrong)
    }


def _under_other_headers(
    columns: tuple[Column, ...], rows: np.ndarray, skipped: dict[int, str]
) -> dict[int, str]:
    """Below a second header the columns may be in another order, or in other units."""
    numeric = [column for column in columns if column.cells.count and column.stack]
    if not numeric:
        return {}
    kinds = np.array([column.cells.kinds for column in numeric])
    faults: dict[int, str] = {}
    for at in np.flatnonzero(((kinds == TEXT).sum(axis=0) >= 2) & ~(kinds == NUMBER).any(axis=0))[:200]:
        cells = {
            column: written(column.cells.raw[at]) for column in numeric if column.cells.kinds[at] == TEXT
        }
        same = all(words_of(cell) in map(words_of, column.stack) for column, cell in cells.items())
        if not same and sum(is_known(cell) or unit_only(cell) for cell in cells.values()) >= 2:
            again = min(
                (row for row, why in skipped.items() if why == _REPEAT and row > rows[at]), default=np.inf
            )
            reason = msg(
                "second_table",
                f"Row {rows[at]} starts a table with another header. Put that one on a sheet of its own.",
            )
            faults |= dict.fromkeys(range(at, int(np.searchsorted(rows, again))), reason)
    return faults
