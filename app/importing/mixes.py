"""A sheet of mixes, read against a dataset: to predict them, or to compare their results with predictions."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from app.importing import saved_mappings
from app.importing.mapped_table import proposed_mapping
from app.importing.reading import Reading
from app.importing.source import Source
from core.common import units
from core.common.messages import msg
from core.common.progress import Progress
from core.common.text import listed
from core.datasets.dataset import Dataset
from core.importing import messages
from core.importing.cells import tidy
from core.importing.column_mapping import by_headers, propose
from core.importing.grid import written
from core.importing.load_size import per_unit_volume
from core.importing.mapping import Answer, Choices, ColumnUse, Mapping, Question, is_choice
from core.importing.row_checks import mistyped_results
from core.importing.rows import Rows, spread_results
from core.importing.table import Column, Table
from core.importing.unit_names import US
from core.importing.values import Values
from core.materials.own_ingredients import portable_keys
from core.materials.registry import get_material, glossary_input
from core.materials.schema import Input, in_sentence
from core.materials.specimens import SPECIMEN_KEY

_MOST_REASONS = 20
_ANOTHER = re.compile(r"(?i)\b(new|trial|alternative)\b|cement[ _-][b-z]$")


@dataclass(frozen=True, eq=False)
class MixSheet:
    original: pd.DataFrame  # the user's rows, order and columns, as they wrote them
    values: pd.DataFrame  # SI values under the keys of the inputs and results that the sheet has
    problems: pd.Series  # why a row cannot be used, or ""
    notes: tuple[str, ...]
    sheet_rows: pd.Series  # each row's number in the sheet
    simulated: bool  # the sheet bears the mark of demo data
    numbers: pd.DataFrame  # for each column of quantities, the cells of `original` that are plain numbers
    has_results: bool
    private: tuple[str, ...] = ()  # the columns of `original` that are hidden, or say nothing of the mix
    extra_inputs: tuple[Input, ...] = ()  # those in `values` that the dataset's material does not have
    system: units.System = "SI"  # in which `problems` are worded


def read_mixes(
    source: Path | str | Source,
    dataset: Dataset,
    progress: Progress | None = None,
    measured: bool = True,
    system: units.System = "SI",
) -> MixSheet:
    """`source` is a file or pasted text; a Source may carry the user's corrections.

    With a column of results for each age, a row recurs for each age that it was tested at. Where the
    results are of no interest, `measured=False` leaves them unread, and every row stands once.
    """
    source = Source.of(source)
    reading, problems, proposed = _read(
        source, dataset, source.choices, progress or Progress(), measured, system
    )
    if reading.mapping.questions or reading.missing:
        reading.require_settled()
    sheet, frame = reading.sheet, reading.rows.frame.drop(columns="sheet_row")
    places = frame.index.to_numpy()
    own_columns = [column for column in sheet.columns if column.index < sheet.grid.cells.shape[1]]
    numbers = {
        _title(sheet, column): np.where(
            (column.cells.units == "") & np.isnan(column.cells.spreads), column.cells.numbers, np.nan
        )[places]
        for column in own_columns
        if (item := proposed.fields.get(proposed.uses[column.index].key)) and not is_choice(item)
    }
    inputs = {SPECIMEN_KEY: glossary_input(SPECIMEN_KEY)} | {
        it.key: it for it in reading.mapping.material.inputs
    }
    extra = [inputs[key] for key in frame if key in inputs and key not in dataset.material.fields]
    portable = portable_keys(it for it in extra if it.key not in get_material(dataset.material.id).fields)
    return MixSheet(
        original=pd.DataFrame({_title(sheet, it): _as_written(it.cells.raw[places]) for it in own_columns}),
        values=frame.rename(columns=portable).reset_index(drop=True),
        problems=pd.Series(problems, dtype="str"),
        notes=reading.notes,
        sheet_rows=pd.Series(sheet.rows[places]),
        simulated=sheet.simulated,
        numbers=pd.DataFrame(numbers),
        has_results=any(use.role == "result" for use in proposed.uses.values()),
        private=tuple(_title(sheet, it) for it in own_columns if _is_private(sheet, it, proposed)),
        extra_inputs=tuple(replace(it, key=portable.get(it.key, it.key)) for it in extra),
        system=proposed.system,
    )


def sheet_reading(
    source: Source, dataset: Dataset, choices: Choices, progress: Progress, system: units.System
) -> Reading:
    """How a sheet of mixes would be read, for the user to correct."""
    return _read(source, dataset, choices, progress, True, system)[0]


def _read(
    source: Source, dataset: Dataset, given: Choices, progress: Progress, measured: bool, system: units.System
) -> tuple[Reading, np.ndarray, Mapping]:
    """The reading, each of its rows' problem, and the mapping before any results were set aside."""
    sheet, base = source.table(given, progress, every_row=not measured), dataset.material
    choices, notes = _choices(sheet, dataset, given, system)
    table = per_unit_volume(sheet, base, choices)
    proposed = propose(table, base, choices, for_prediction=True)
    mapping = _without_unused(dataset, proposed, measured)
    values = Values(table, mapping)
    frame = spread_results(values)
    frame = frame[[key for key in frame if key in mapping.fields]]
    notes += [*table.notes, *messages.mapping_notes(table, mapping), *values.notes]
    for item in base.inputs:
        if item.kind == "ingredient" and not item.is_choice and item.key in frame and item.usual is not None:
            blank = frame[item.key].isna()
            frame = frame.drop(columns=item.key) if blank.all() else frame.fillna({item.key: item.usual})
            if blank.any() and not blank.all():
                notes.append(
                    msg(
                        "blank_taken_as",
                        f"A blank {in_sentence(item.label)} is taken as {item.text(item.usual)}.",
                    )
                )
    unused = [
        it.label
        for it in mapping.material.inputs
        if it.key in frame and it.key not in base.fields and it.kind != "ingredient"
    ]
    if unused:
        notes.append(
            msg(
                "only_trials_can_tell",
                f"{dataset.name} does not record {listed(unused, 'or')}, so only trials can tell its effect.",
            )
        )
    lost = {int(table.rows[at]): values.lost[at] for at in np.flatnonzero(values.lost != "")}
    notes += messages.row_notes("Result left out", lost, _MOST_REASONS)
    notes += messages.row_notes("Left out", table.skipped, _MOST_REASONS)
    problems = values.problems[frame.index]
    problems = np.where(
        problems != "", problems, mistyped_results(frame, mapping.material, mapping.system).to_numpy()
    )
    frame = frame.assign(sheet_row=table.rows[frame.index])
    left_out = dict(zip(frame["sheet_row"][problems != ""].tolist(), problems[problems != ""], strict=True))
    essential = tuple(it for it in dataset.inputs if it.essential and it.key not in dataset.tested.fixed)
    reading = Reading(
        sheet=sheet,
        table=table,
        base=base,
        choices=given,
        remembered=False,
        mapping=mapping,
        missing=messages.missing(mapping, essential, results=False),
        rows=Rows(frame, left_out, lost, {}, (), ()),
        notes=tuple(notes),
        draft=replace(dataset, rows=frame),
    )
    return reading, problems, proposed


def _choices(
    sheet: Table, dataset: Dataset, given: Choices, system: units.System
) -> tuple[Choices, list[str]]:
    """The user's choices, over those of the dataset's own file and of the last file with these headers."""
    proposed = partial(proposed_mapping, sheet, dataset.material, for_prediction=True)
    choices = given
    if dataset.provenance.columns:
        by_header = by_headers(sheet, dataset.material, given, for_prediction=True)
        choices = saved_mappings.as_in_dataset(sheet, dataset, given, proposed, by_header)
    choices = saved_mappings.with_remembered(sheet, dataset.material, choices, proposed)
    choices = _with_cements_apart(sheet, dataset, choices)
    notes: list[str] = []
    while system == "US":  # numbers without a unit that look like US ones are taken as such
        mapping = proposed(choices)
        found = [
            (question, answer)
            for question in mapping.questions
            for answer in question.answers[:1]
            if US & set(answer.units.values())
            and all(mapping.uses[index].assumed for index in question.columns)
            and choices.answered(answer) != choices
        ]
        if not found:
            break
        question, answer = found[0]
        headers = "; ".join(column.header for column in sheet.columns if column.index in question.columns)
        notes.append(
            msg(
                "us_units_assumed",
                f"Without a unit, and taken as {answer.label}, as you work in US units: {headers}.",
            )
        )
        choices = choices.answered(answer)
    return choices, notes


def _with_cements_apart(sheet: Table, dataset: Dataset, choices: Choices) -> Choices:
    """A column such as "Cement B" or "New cement" is an ingredient of its own, as its strength may differ."""
    known = {header for header, *_ in dataset.provenance.columns}
    others = [it for it in sheet.columns if _ANOTHER.search(it.words) and it.header.casefold() not in known]
    uses = by_headers(sheet, dataset.material, choices, for_prediction=True).uses if others else {}
    cements = [index for index, use in uses.items() if use.key == "cement"]
    others = [it for it in others if it.index in cements and not uses[it.index].chosen]
    if not others:
        return choices
    columns = {it.ref: "ingredient:cement" for it in others}
    return choices.answered(
        Answer("", columns, constants={"cement": "0"} if len(others) == len(cements) else {})
    )


def _without_unused(dataset: Dataset, mapping: Mapping, measured: bool) -> Mapping:
    """Without the results that are not wanted, and without the questions that need no answer here."""
    uses = {
        index: ColumnUse("id")
        if use.role == "result" and not (measured and use.key in dataset.material.fields)
        else use
        for index, use in mapping.uses.items()
    }

    def needs_answer(question: Question) -> bool:
        return not question.columns or any(uses[index] is mapping.uses[index] for index in question.columns)

    return replace(mapping, uses=uses, questions=tuple(filter(needs_answer, mapping.questions)))


def _is_private(table: Table, column: Column, mapping: Mapping) -> bool:
    """An id in the first column names the rows. Any other, such as a customer, is not needed."""
    use = mapping.uses[column.index]
    names_rows = use.role == "id" and column is table.columns[0] and column.cells.texts.dropna().is_unique
    return (
        column.index in table.grid.hidden_columns
        or not (use.key or names_rows)
        or use.key in ("excluded", "void")
    )


def _title(table: Table, column: Column) -> str:
    """The header cell itself, where one cell is the whole of a header and no other is like it."""
    cell = written(table.grid.cells[table.header.start, column.index])
    return cell if len(table.header) == 1 and tidy(cell) == column.header else column.header


def _as_written(cells: np.ndarray) -> pd.Series:
    """A workbook's numbers stay numbers, and text such as 007 stays text."""
    return pd.Series(
        [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in cells], dtype=object
    )
