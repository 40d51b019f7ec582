"""The results in one column of a record. A cell may hold a bound, a remark or no number, and is kept."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from core.importing import vocabulary
from core.importing.cell_values import RowFaults, not_measured, numbers_of
from core.importing.cells import NUMBER, TEXT, read_cell
from core.importing.mapping import ColumnUse
from core.importing.table import Column
from core.importing.unit_names import LOADS, units_for
from core.materials.schema import Field
from core.records.columns import BOUND, DOUBT, FAULT, RESULT, SD, VOID, WRITTEN

_MARKED = re.compile(
    r"(?i)(?:(?P<under>[<≤＜]=?|under|below|less than)|(?P<over>[>≥＞]=?|over|above|more "
    r"than)|(?P<mark>[^\w]*))"
    r" ?(?P<number>\d(?:[\d.,]*\d)?)(?P<rest>\D*)"
)


def specimen_results(column: Column, use: ColumnUse, item: Field, areas: np.ndarray | None) -> pd.DataFrame:
    """A row for each cell that is filled, by its place in the table. Results are in SI units."""
    cells, offered = column.cells, units_for(item)
    written = cells.texts[(cells.kinds == TEXT) | ~np.isin(cells.units, ["", column.unit, *offered])]
    marks = pd.DataFrame([_marks(text, cells.typical) for text in written], written.index)
    marks = marks.reindex(columns=["number", "unit", BOUND, DOUBT, VOID])
    read = marks.dropna(subset="number")
    kinds, numbers, units = cells.kinds.copy(), cells.numbers.copy(), cells.units.copy()
    kinds[read.index], numbers[read.index], units[read.index] = (
        NUMBER,
        read["number"],
        read["unit"].where(read["unit"].isin(list(offered)), ""),
    )
    plain, faults = (
        replace(
            column,
            cells=replace(
                cells, kinds=kinds, numbers=numbers, units=units, struck=np.zeros_like(cells.struck)
            ),
        ),
        RowFaults(len(kinds)),
    )
    results = numbers_of(plain, use, item, faults, [], areas)
    if item.unit in ("MPa", "GPa") and item.low == 0:
        faults.add_cells(column, results == 0, "is taken as not tested")
        results[results == 0] = np.nan
    spreads = cells.spreads * (np.nan if use.unit in LOADS else offered[use.unit].scale)
    found = pd.DataFrame({RESULT: results, SD: spreads})[(kinds >= NUMBER) & ~not_measured(column, item)]
    unread = np.flatnonzero(faults.reasons != "")
    struck = pd.Series("It is struck out in the sheet.", np.flatnonzero(cells.struck), "str")
    texts = {
        FAULT: pd.Series(faults.reasons[unread], unread),
        WRITTEN: cells.texts[written.index.union(pd.Index(unread))],
        VOID: struck.combine_first(marks[VOID].astype("str")),
        BOUND: marks[BOUND],
        DOUBT: marks[DOUBT],
    }
    return found.assign(**{name: it.astype("str") for name, it in texts.items() if it.notna().any()})


def _marks(text: str, typical: float) -> dict[str, object]:
    """What a cell that is no plain number says."""
    found: dict[str, object] = {VOID: text} if vocabulary.has("void", text) else {}
    match = _MARKED.fullmatch(text)
    if not match:
        return found
    with_unit, cell = read_cell(match["number"] + match["rest"]), read_cell(match["number"])
    if cell.kind != NUMBER:
        return found
    # 4,410 is about four or about four thousand, whichever the column is.
    number = cell.number * (1000 if cell.unsure and typical > 30 * cell.number else 1)
    found |= {"number": number, "unit": with_unit.unit}
    if match["under"] or match["over"]:
        return found | {BOUND: "<" if match["under"] else ">"}
    return found | {DOUBT: f"The sheet has '{text[:40]}', a result with a mark."}
