"""A record that is kept on several sheets, such as one for each month."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from core.common.messages import msg
from core.common.text import listed, names_text
from core.importing.cells import Cells, read_cells
from core.importing.grid import letter
from core.importing.mapping import Answer, Question
from core.importing.table import Column, Table

_SHARED_HEADERS = 0.75  # of a table's, that a sheet must have to continue it


def continues(table: Table, other: Table) -> bool:
    ours, theirs = ({it.header.casefold() for it in one.columns if it.stack} for one in (table, other))
    return len(other.rows) > 0 and len(ours & theirs) >= max(_SHARED_HEADERS * len(ours), 2)


def sheets_question(sheet: str, others: tuple[str, ...], has_plants: bool) -> Question:
    names = names_text([sheet, *others], 5)
    answers = [Answer("Read them all", options={"sheets": "all"})]
    if not has_plants:
        answers.append(Answer("Read each as a plant", options={"sheets": "plants"}))
    answers.append(Answer(f"Only {sheet}", options={"sheets": "one"}))
    return Question(f"The sheets {names} have the same columns. Are they one record?", tuple(answers))


def stacked(tables: Mapping[str, Table], decimal: str, as_plants: bool) -> Table:
    """The rows of all sheets, under the columns of the first and any that only others have."""
    first, *_ = parts = list(tables.values())
    by_header = [{column.header.casefold(): column for column in table.columns} for table in parts]
    columns = {header: column for own in by_header[::-1] for header, column in own.items()}
    order = dict.fromkeys(header for own in by_header for header in own)
    sheets = np.repeat(list(tables), [len(table.rows) for table in parts]).astype(object)

    def cells_of(header: str) -> Cells:
        own = [
            it[header].cells if header in it else read_cells(np.full(len(table.rows), "", object))
            for it, table in zip(by_header, parts, strict=True)
        ]
        return read_cells(*(np.concatenate([getattr(it, name) for it in own]) for name in ("raw", "struck")))

    read = {header: cells_of(header) for header in order}
    votes = sum((cells.decimals for cells in read.values() if cells.numeric), Counter[str]())
    found = [replace(columns[it], cells=read[it].settled(votes, "", decimal)) for it in order]
    found += (
        [Column(0, "Plant", ("Plant",), read_cells(sheets), "")] if as_plants and "plant" not in order else []
    )
    beyond = first.columns[-1].index + 1 - len(first.columns)
    found[len(first.columns) :] = [
        replace(it, index=beyond + place, ref=f"${letter(beyond + place)}")
        for place, it in enumerate(found[len(first.columns) :], len(first.columns))
    ]
    starts = np.cumsum([0, *(len(table.rows) for table in parts)])
    return replace(
        first,
        columns=tuple(found),
        rows=np.concatenate([table.rows for table in parts]),
        faults={
            int(start) + at: why
            for start, it in zip(starts, parts, strict=False)
            for at, why in it.faults.items()
        },
        sheets=sheets,
        notes=(
            msg("sheets_as_one_record", f"The sheets {listed(tables)} are read as one record."),
            *first.notes,
        ),
    )
