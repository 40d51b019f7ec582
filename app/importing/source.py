"""A file or pasted text, and the table in it."""

from __future__ import annotations

from pathlib import Path

from core.common.errors import InputError
from core.common.progress import Progress
from core.importing.grid import Grid
from core.importing.joining import paired
from core.importing.mapping import Choices
from core.importing.sheet_shape import (
    TEMPLATE_HINT,
    USE_TEMPLATE,
    is_plain,
    known_headers,
    one_row_per_mix,
    preview_table,
    runs_across,
    shape_fault,
    turned_grid,
)
from core.importing.sheets import continues, stacked
from core.importing.table import Table, read_table
from dao.tables.table_input import TableFile


class Source:
    """Keeps the last sheet and table, so that correcting a column does not read the file again.

    `results` is a second file of test results, which is joined on the ticket. `choices` are the user's
    corrections to a table of mixes, trials or tests; `read` takes those for a dataset as an argument.
    """

    def __init__(
        self, source: Path | str, results: Path | None = None, choices: Choices | None = None
    ) -> None:
        self.results, self.choices = Source(results) if results else None, choices or Choices()
        self.origin, self.file = source, TableFile(source)
        self.name = self.file.name
        self.file_name = source.name if isinstance(source, Path) else ""
        self.stem = source.stem if isinstance(source, Path) else "pasted"
        self.paths: tuple[Path, ...] = tuple(it.resolve() for it in (source, results) if isinstance(it, Path))
        self.sheet = ""  # the one last read
        self.other_sheets: tuple[str, ...] = ()  # other sheets that look as much like a table of mixes
        self.last_grid: Grid | None = None
        self._best = ""
        self._previews: dict[str, Table] = {}  # of the sheets that hold a table
        self._grid_of: object = None
        self._table: tuple[object, Table] | None = None

    @classmethod
    def of(cls, source: Path | str | Source) -> Source:
        return source if isinstance(source, Source) else cls(source)

    def table(self, choices: Choices, progress: Progress, every_row: bool = False) -> Table:
        self.sheet = self._sheet(choices, progress.part(0, 0.5))
        grid = self._grid(self.sheet, choices, progress.part(0, 0.5))
        wanted = (
            self._grid_of,
            choices.header,
            choices.decimal,
            dict(choices.names),
            choices.sheets,
            every_row,
        )
        if not self._table or self._table[0] != wanted:
            table = one_row_per_mix(grid, choices, progress.part(0.5, 1), every_row)
            if choices.sheets in ("all", "plants") and (others := self.continuing(choices)):
                tables = {
                    sheet: read_table(
                        self.file.grid(sheet, "", "", part), choices.header, choices.decimal, choices.names
                    )
                    for sheet, part in progress.part(1, 1).each(others)
                }
                table = stacked({self.sheet: table} | tables, choices.decimal, choices.sheets == "plants")
            self._table = wanted, table
        return self._table[1]

    def tables(self, choices: Choices, progress: Progress, appending: bool) -> list[Table]:
        """The table, and that of the results if there is a second file."""
        table = self.table(choices, progress)
        if not self.results:
            return [table]
        results = self.results.table(
            Choices(decimal=choices.decimal, sheets=choices.sheets), progress.part(1, 1)
        )
        chosen = [name for name, use in choices.columns.items() if use == "sample"]
        return list(paired(table, results, appending, chosen))

    def continuing(self, choices: Choices) -> tuple[str, ...]:
        """The other sheets with the columns of the one that is read, unless the user has chosen that one."""
        own = None if choices.sheet else self._previews.get(self.sheet)
        return tuple(
            it for it, table in self._previews.items() if own and it != self.sheet and continues(own, table)
        )

    def _grid(self, sheet: str, choices: Choices, progress: Progress) -> Grid:
        wanted = (sheet, choices.encoding, choices.separator)
        if self.last_grid is None or self._grid_of != wanted:
            self.last_grid, self._grid_of = self.file.grid(*wanted, progress), wanted
        return self.last_grid

    def _sheet(self, choices: Choices, progress: Progress) -> str:
        sheets = self.file.sheets
        if not choices.sheet or not sheets:
            self._best = self._best or self._likeliest(choices, progress)
            return self._best
        for spelling in (str, lambda name: name.strip().casefold()):
            for sheet in sheets:
                if spelling(sheet) == spelling(choices.sheet):
                    return sheet
        if choices.sheet.isdecimal() and 1 <= int(choices.sheet) <= len(sheets):
            return sheets[int(choices.sheet) - 1]
        raise InputError(
            f"{self.name} has no sheet '{choices.sheet}'. Its sheets are: {', '.join(sheets)}.",
            name="unknown_sheet",
        )

    def _likeliest(self, choices: Choices, progress: Progress) -> str:
        sheets = [sheet for sheet in self.file.sheets if sheet not in self.file.hidden] or self.file.sheets
        if len(sheets) < 2:
            return sheets[0] if sheets else ""
        scores: dict[str, tuple[int, bool, int]] = {}
        across, refusal = False, None
        for sheet, part in progress.each(sheets):
            try:
                grid = self.file.grid(sheet, "", "", part)
            except InputError as error:  # a huge log beside the table need not stop it
                refusal = refusal or error
                continue
            table = preview_table(turned_grid(grid, needs_results=True) or grid)
            across |= runs_across(table)
            numbers = sum(column.cells.count for column in table.columns)
            if numbers and not shape_fault(table):
                self._previews[sheet] = table
                scores[sheet] = known_headers(table), is_plain(table), numbers
            if sheet == max(scores, key=scores.__getitem__, default=sheets[0]):
                self.sheet, self.last_grid = sheet, grid
                self._grid_of = sheet, choices.encoding, choices.separator
        known, plain, _ = scores.get(self.sheet, (0, False, 0))
        if refusal and known < 3:
            raise refusal
        if across and known < 3 and not plain:
            raise InputError(
                f"{self.name} has no table of one row per mix on any of its {len(sheets)} sheets: its mixes "
                f"run across the columns. {USE_TEMPLATE}",
                name="mixes_across_columns",
                hint=TEMPLATE_HINT,
            )
        self.other_sheets = tuple(
            it for it in scores if it != self.sheet and scores[it][0] >= max(3, known - 1)
        )
        return self.sheet
