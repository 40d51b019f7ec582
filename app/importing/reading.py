"""One reading of a table as a dataset. The preview, `inspect` and the import all show and store this."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from app.importing import saved_mappings
from app.importing.questions import UnclearTable, question_texts
from app.importing.source import TEMPLATE_HINT, Source
from core.common.progress import Progress
from core.common.text import counted
from core.datasets.dataset import Dataset
from core.datasets.provenance import Provenance
from core.importing import messages
from core.importing.appending import append_questions
from core.importing.column_mapping import propose
from core.importing.load_size import per_unit_volume
from core.importing.mapping import Choices, Mapping
from core.importing.material_choice import likeliest_material
from core.importing.rows import Rows, dataset_rows
from core.importing.stored_loads import is_break_log, with_stored_loads
from core.importing.table import Table
from core.importing.values import Values
from core.materials.registry import get_material, glossary_input
from core.materials.schema import Material
from core.materials.specimens import SPECIMEN_KEY, specimen_key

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
    draft: Dataset  # what would be stored, once nothing stands in the way
    given_units: saved_mappings.GivenUnits = field(default_factory=dict)
    paths: tuple[Path, ...] = ()  # of the files that were read

    @property
    def obstacle(self) -> str:
        """Why nothing can be imported, apart from open questions."""
        name = self.table.name
        if self.missing and not self.table.header and not self.choices.names and self.base.fields:
            return f"{name} has no header row. Say what each column holds."
        if self.missing:
            uses = self.mapping.uses.values()
            tickets = any(it.key == "sample" for it in uses) and not any(it.role == "result" for it in uses)
            hint = " If the results are in a second file, join it (--results FILE)." if tickets else ""
            return f"{name} has no column for {', nor for '.join(self.missing)}.{hint}"
        if self.draft.included.empty and not self.mapping.questions:
            reasons = " ".join(messages.row_notes("Left out", self.rows.left_out | self.rows.doubted, 2))
            return f"{name} has no row that can be used. {reasons[:600]}"
        return ""

    def problems(self) -> list[str]:
        """What stands in the way, each with the options that settle it on the command line."""
        found = question_texts(self.table, self.mapping)
        headers = ", ".join(column.header for column in self.table.columns[:40])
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
        return found

    def dataset(self) -> Dataset:
        self.require_settled()
        return self.draft

    def require_settled(self) -> None:
        if problems := self.problems():
            raise UnclearTable(problems, self.obstacle or self.mapping.questions[0].text)

    def remember(self) -> None:
        saved_mappings.remember(self.sheet, self.mapping, self.choices, self.given_units)


def read(
    source: Source,
    material: Material | None,
    choices: Choices | None = None,
    progress: Progress | None = None,
    fresh: bool = False,
    append_to: Dataset | None = None,
) -> Reading:
    """Without a material, the likeliest is taken. `fresh` leaves a remembered mapping aside."""
    given, progress = choices or Choices(), progress or Progress()
    sheet = source.table(given, progress.part(0, 0.8))
    base = append_to.material if append_to else material or likeliest_material(sheet)

    def proposed(choices: Choices) -> Mapping:
        return propose(per_unit_volume(sheet, base, choices), base, choices)

    choices = given if fresh else saved_mappings.with_remembered(sheet, base, given, proposed)
    table = per_unit_volume(sheet, base, choices)
    mapping = propose(table, base, choices)
    if append_to:
        mapping = mapping.asking(append_questions(append_to, mapping, choices))
    progress.report(0.85)
    values = Values(table, mapping)
    rows = dataset_rows(values)
    if append_to:
        rows = with_stored_loads(rows, table, mapping, append_to)
    progress.report(1)
    notes = [
        *rows.warnings,
        *table.notes,
        *messages.mapping_notes(table, mapping),
        *values.notes,
        *rows.notes,
    ]
    if source.other_sheets and not given.sheet:
        others = ", ".join(source.other_sheets)
        notes.insert(0, f"Only sheet '{source.sheet}' is read. Mixes may also be on: {others}.")
    remembered = replace(choices, earlier_date_order="") != given
    if remembered:
        notes.insert(0, "The columns are mapped as for the last file with these headers.")
    units = saved_mappings.given_units(table, mapping, choices, proposed)
    provenance = Provenance(
        source_file=source.file_name,
        simulated=table.simulated,
        ageless=rows.ageless,
        caveats=tuple((key, "The table gives no age for this result.") for key in rows.ageless),
        columns=_columns(table, mapping, units),
    )
    draft = Dataset(
        name=source.stem,
        material=_with_stored_inputs(mapping.material, rows, append_to),
        rows=rows.frame,
        provenance=provenance,
        notes=(*notes, *_row_notes(table, rows)),
    )
    return Reading(
        sheet=sheet,
        table=table,
        base=base,
        choices=choices,
        remembered=remembered,
        mapping=mapping,
        missing=[]
        if append_to and is_break_log(mapping, append_to)
        else messages.missing_for_dataset(table, mapping),
        rows=rows,
        notes=tuple(notes),
        draft=_with_specimen(draft, mapping),
        given_units=units,
        paths=source.paths,
    )


def read_dataset(
    path: Path | str, material_id: str, choices: Choices | None = None, progress: Progress | None = None
) -> Dataset:
    """From a file, or from pasted text. Where the window would ask, an InputError says what and how."""
    return read(Source(path), get_material(material_id), choices, progress).dataset()


def _with_stored_inputs(material: Material, rows: Rows, dataset: Dataset | None) -> Material:
    """With the user's own inputs that the rows have taken from stored loads."""
    inputs = dataset.inputs if dataset else ()
    taken = [item for item in inputs if item.key in rows.frame and item.key not in material.fields]
    return material.extended(taken) if taken else material


def _columns(
    table: Table, mapping: Mapping, units: saved_mappings.GivenUnits
) -> tuple[tuple[str, str, str, bool], ...]:
    """For `Provenance.columns`."""
    return tuple(
        (
            header,
            saved_mappings.use_as_choice(use, mapping, mapping.material),
            *units.get(header, ("", False)),
        )
        for column in table.columns
        if ((use := mapping.uses[column.index]).chosen or use.key in mapping.fields) and column.stack
        for header in [column.header.casefold()]
    )


def _row_notes(table: Table, rows: Rows) -> list[str]:
    notes = [f"{table.name}: {counted(len(rows.left_out), 'row')} left out."] if rows.left_out else []
    for title, reasons in messages.row_faults(rows).items():
        notes += messages.row_notes(title, reasons, _MOST_REASONS)
    return notes


def _with_specimen(dataset: Dataset, mapping: Mapping) -> Dataset:
    """A specimen that all rows share is part of the provenance.

    One that varies is an input of any material.
    """
    rows, material = dataset.rows, dataset.material
    stated = str(mapping.constants.get(SPECIMEN_KEY, ""))
    specimens = rows.get(SPECIMEN_KEY, pd.Series([stated]))
    shared = specimen_key(str(specimens.iloc[0])) if specimens.nunique(dropna=False) == 1 else ""
    if SPECIMEN_KEY in rows and SPECIMEN_KEY not in material.fields:
        if shared:
            rows = rows.drop(columns=SPECIMEN_KEY)
        else:
            material = material.extended([glossary_input(SPECIMEN_KEY)])
    provenance = replace(dataset.provenance, specimen=shared or "unknown")
    return replace(dataset, rows=rows, material=material, provenance=provenance)
