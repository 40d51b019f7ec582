"""One reading of a table as a dataset. The preview, `inspect` and the import all show and store this."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path

import pandas as pd

from app.importing import plant_files, saved_mappings
from app.importing.mapped_table import MappedTable
from app.importing.questions import UnclearTable, question_texts
from app.importing.source import Source
from core.common.messages import msg
from core.common.progress import Progress
from core.common.text import counted
from core.datasets.addition import Addition
from core.datasets.appending import with_exports
from core.datasets.dataset import Dataset
from core.datasets.provenance import Provenance
from core.datasets.recording import is_record, with_specimen
from core.importing import messages
from core.importing.append_questions import append_questions
from core.importing.column_mapping import by_headers
from core.importing.mapping import Choices, Mapping, Question
from core.importing.material_choice import likeliest_material
from core.importing.record_lines import exports_of
from core.importing.row_checks import volume_notes
from core.importing.rows import Rows, ageless_results, dataset_rows
from core.importing.sheet_shape import TEMPLATE_HINT
from core.importing.sheets import sheets_question
from core.importing.table import Table
from core.materials.schema import Material
from core.materials.specimens import SPECIMEN_KEY, specimen_key, specimen_text
from core.records.columns import PLANT
from core.records.export import Export
from core.records.merging import ADD
from core.records.record import Record

_MOST_REASONS = 100  # in the notes that are stored; the rest are listed by row number alone


@dataclass(frozen=True, eq=False, kw_only=True)
class Reading:
    sheet: Table  # as it is written
    table: Table  # with its weights per unit volume
    base: Material  # without the columns that this table adds
    choices: Choices  # with those that were remembered
    remembered: bool
    mapping: Mapping
    missing: list[str]
    rows: Rows
    notes: tuple[str, ...]  # all but the rows left out
    draft: Dataset  # what would be stored, once nothing stands in the way; of an append, the new tests
    tables: tuple[MappedTable, ...] = ()  # the first is that of `table`; a second has the joined results
    addition: Addition | None = None  # of a plant's record: what it would be afterwards
    appending: bool = False
    paths: tuple[Path, ...] = ()  # of the files that were read

    @property
    def mapped(self) -> list[tuple[Table, Mapping]]:
        """Each table as it is written, with its mapping. The first has the questions of both."""
        return [(self.sheet, self.mapping), *((it.sheet, it.mapping) for it in self.tables[1:])]

    @property
    def _only_tickets(self) -> bool:
        uses = self.mapping.uses.values()
        return any(it.key == "sample" for it in uses) and not any(it.role == "result" for it in uses)

    @property
    def obstacle(self) -> str:
        """Why nothing can be imported, apart from open questions."""
        lacking = next((it for it in self.tables if messages.missing_for_dataset(it.table, it.mapping)), self)
        name = lacking.table.name
        if self.missing and not self.table.header and not self.choices.names and self.base.fields:
            return msg("no_header_row", f"{name} has no header row. Say what each column holds.")
        if self.missing:
            advice = " If the results are in a second file, join it." if self._only_tickets else ""
            return msg(
                "column_missing", f"{name} has no column for {', nor for '.join(self.missing)}.{advice}"
            )
        if (
            (self.draft.included.empty or not self.draft.outputs)
            and not self.mapping.questions
            and not (self.addition and self.appending)
        ):
            faults = {row: why for it in messages.row_faults(self.rows).values() for row, why in it.items()}
            reasons = " ".join(messages.row_notes("Left out", faults, 2))
            return msg(
                "no_usable_rows",
                f"{name} has no row that can be used. {reasons[:600] or 'No row has a result.'}",
            )
        return ""

    def problems(self) -> list[str]:
        """What stands in the way, each with the options that settle it on the command line."""
        found = question_texts(self.table.name, self.mapped)
        headers = ", ".join(column.header for table, _ in self.mapped for column in table.columns[:40])
        if self.missing and not self.base.fields:
            found.append(f"{self.obstacle} Name each result with --target; the columns are: {headers}.")
        elif self.missing and not self.table.header:
            found.append(f"{self.obstacle} Use --names NAME ... {TEMPLATE_HINT}")
        elif self.missing:
            found.append(
                f"{self.obstacle} Its columns are: {headers}. Use --column HEADER=KEY if the table has it "
                f"under another name, or --constant KEY=VALUE if it never varies. {TEMPLATE_HINT}"
            )
        elif self.obstacle:
            found.append(self.obstacle)
        if self.missing and self._only_tickets:
            found[-1] += " Give a second file with --results FILE."
        return found

    def dataset(self) -> Dataset:
        self.require_settled()
        return self.draft

    def require_settled(self) -> None:
        if problems := self.problems():
            raise UnclearTable(problems, self.obstacle or self.mapping.questions[0].text)

    def remember(self) -> None:
        for table in self.tables:
            table.remember()


def read(
    source: Source,
    material: Material | None,
    choices: Choices | None = None,
    progress: Progress | None = None,
    fresh: bool = False,
    append_to: Dataset | None = None,
    preferred: str = "",
) -> Reading:
    """Without a material, the likeliest is taken, and of equally likely ones the `preferred`.

    `fresh` leaves a remembered mapping aside.
    """
    given, progress = choices or Choices(), progress or Progress()
    sheets = source.tables(given, progress.part(0, 0.8), append_to is not None)
    base = append_to.material if append_to else material or likeliest_material(sheets[0], preferred)
    if not (given.sheets or fresh) and (earlier := saved_mappings.remembered_sheets(sheets[-1], base)):
        given = replace(given, sheets=earlier)
        sheets = source.tables(given, progress.part(0.8, 0.8), append_to is not None)
    if append_to and is_record(append_to):
        sheets = [replace(sheet, of_record=True) for sheet in sheets]
        given = given if fresh else _with_earlier_answers(given, sheets, append_to)
    tables = [
        MappedTable.of(sheet, base, own, fresh, append_to)
        for sheet, own in zip(sheets, plant_files.choices_for(sheets, given, base), strict=True)
    ]
    progress.report(0.85)
    addition = None
    if tables[0].mapping.is_record:
        tables, exports, notes = _exports(source, tables, fresh, append_to)
        draft = _draft(source, tables, given, ageless_results(tables[-1].values), notes)
        empty = replace(draft, notes=(), record=Record())
        addition = with_exports(
            _with_plants(append_to, tables) if append_to else empty, draft, exports, given.differing or ADD
        )
        rows, draft = _record_rows(tables, addition, draft, append_to is not None)
    else:
        rows = dataset_rows(tables[0].values)
        draft = _draft(source, tables, given, rows.ageless, [*rows.warnings, *rows.notes])
        unread = len(rows.lost) + len(rows.left_out.keys() - tables[0].table.skipped.keys() - rows.untested)
        draft = replace(draft, rows=rows.frame, provenance=replace(draft.provenance, unread_rows=unread))
        draft = with_specimen(draft, str(tables[0].mapping.constants.get(SPECIMEN_KEY, "")))
    progress.report(1)
    first = tables[0]
    return Reading(
        sheet=first.sheet,
        table=first.table,
        base=base,
        choices=first.choices if len(tables) == 1 else replace(given, absorption=first.choices.absorption),
        remembered=any(table.remembered for table in tables),
        mapping=replace(first.mapping, questions=_questions(source, tables, given, addition, append_to)),
        missing=[it for table in tables for it in messages.missing_for_dataset(table.table, table.mapping)],
        rows=rows,
        notes=draft.notes,
        draft=replace(draft, notes=(*draft.notes, *_row_notes(tables[-1].table, rows))),
        tables=tuple(tables),
        addition=addition,
        appending=append_to is not None,
        paths=source.paths,
    )


def _with_earlier_answers(given: Choices, sheets: list[Table], dataset: Dataset) -> Choices:
    """With what the user stated for the dataset's earlier files, where these have no column for it."""
    held = (
        {key for sheet in sheets for key in by_headers(sheet, dataset.material, Choices()).supplied}
        if dataset.provenance.constants
        else set()
    )
    earlier = {key: text for key, text in dataset.provenance.constants if key not in held}
    return replace(
        given, constants=earlier | given.constants, earlier_specimen=specimen_key(dataset.provenance.specimen)
    )


def _exports(
    source: Source, tables: list[MappedTable], fresh: bool, append_to: Dataset | None
) -> tuple[list[MappedTable], list[Export], list[str]]:
    """The tables, their exports and notes. A break log is read again if its dates are those of testing."""
    *first, log = tables
    tickets, notes = exports_of(first[0].values, source.name) if first else ([], [])
    name = (source.results or source).name
    exports, own_notes = exports_of(log.values, name)
    if (first or append_to) and (chosen := plant_files.as_dates_of_testing(log, exports, tickets, append_to)):
        log = MappedTable.of(
            log.sheet, log.base, replace(log.choices, columns=log.choices.columns | chosen), fresh, append_to
        )
        exports, own_notes = exports_of(log.values, name)
        own_notes.append(
            msg(
                "dates_are_of_testing",
                f"The dates in {name} are those of testing: they are later than the tickets'.",
            )
        )
    if first:
        notes.append(msg("files_joined", f"{name} is joined to {source.name} by ticket, plant and date."))
    return [*first, log], [*tickets, *exports], [*notes, *own_notes]


def _draft(
    source: Source, tables: list[MappedTable], given: Choices, ageless: tuple[str, ...], notes: list[str]
) -> Dataset:
    """All of the dataset but its rows."""
    notes = [*(note for table in tables for note in table.notes), *notes]
    if source.other_sheets and not given.sheet and tables[0].sheet.sheets is None:
        others = ", ".join(source.other_sheets)
        notes.insert(
            0, msg("other_sheets", f"Only sheet '{source.sheet}' is read. Mixes may also be on: {others}.")
        )
    last = tables[-1].mapping
    if last.earlier_specimen and SPECIMEN_KEY not in last.supplied:
        notes.insert(
            0,
            msg(
                "specimens_as_before",
                "Unless the table says otherwise, "
                f"the specimens are {specimen_text(last.earlier_specimen)}, as before.",
            ),
        )
    if any(table.remembered for table in tables):
        notes.insert(
            0, msg("mapping_remembered", "The columns are mapped as for the last file with these headers.")
        )
    material = reduce(Material.with_fields_of, (table.mapping.material for table in tables))
    provenance = Provenance(
        source_file=source.file_name,
        simulated=any(table.table.simulated for table in tables),
        ageless=ageless,
        caveats=tuple(
            (key, msg("result_without_age", "The table gives no age for this result.")) for key in ageless
        ),
        columns=tuple(column for table in tables for column in table.columns),
        constants=tuple(
            (key, text) for key, text in given.constants.items() if key not in (SPECIMEN_KEY, PLANT)
        ),
    )
    return Dataset(
        name=source.stem, material=material, rows=pd.DataFrame(), provenance=provenance, notes=tuple(notes)
    )


def _with_plants(dataset: Dataset, tables: list[MappedTable]) -> Dataset:
    """A dataset without a record has kept the plant's column under its header, which now names the plant."""
    headers = [
        it.header
        for table in tables
        for it in table.table.columns
        if table.mapping.uses[it.index].key == PLANT
    ]
    if dataset.record is not None or PLANT in dataset.rows or not set(headers) & set(dataset.rows):
        return dataset
    return replace(
        dataset, rows=dataset.rows.rename(columns={next(it for it in headers if it in dataset.rows): PLANT})
    )


def _record_rows(
    tables: list[MappedTable], addition: Addition, draft: Dataset, appending: bool
) -> tuple[Rows, Dataset]:
    tests = addition.after.only(addition.new_tests) if appending else addition.after
    warnings = tuple(volume_notes(tests.included, tests.material))
    rows = Rows(
        tests.rows, tables[-1].table.skipped, {}, {}, (), (), warnings, plant_files.rows_set_aside(addition)
    )
    return rows, replace(tests, name=draft.name, notes=(*warnings, *draft.notes))


def _questions(
    source: Source,
    tables: list[MappedTable],
    given: Choices,
    addition: Addition | None,
    append_to: Dataset | None,
) -> tuple[Question, ...]:
    found: list[Question] = []
    for file, table in zip((source, source.results), tables, strict=False):
        others = file.continuing(given) if file and table.mapping.is_record and not given.sheets else ()
        if file and others:
            has_plants = any(use.key == PLANT for use in table.mapping.uses.values())
            found.append(sheets_question(file.sheet, others, has_plants))
        found += [
            it
            for it in table.mapping.questions
            if not any(it.answers == other.answers != () for other in found)
        ]
    if append_to:
        found += append_questions(append_to, [table.mapping for table in tables], given)
    if addition and not found:  # the answers above change what would be added
        found += plant_files.questions_about(addition, given, tables[-1].mapping.system)
    return tuple(found)


def _row_notes(table: Table, rows: Rows) -> list[str]:
    notes = (
        [msg("rows_left_out", f"{table.name}: {counted(len(rows.left_out), 'row')} left out.")]
        if rows.left_out
        else []
    )
    for title, reasons in messages.row_faults(rows).items():
        notes += messages.row_notes(title, reasons, _MOST_REASONS)
    return notes
