"""A reading as text for the window."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from functools import reduce

from app.datasets.catalogue import open_dataset
from app.importing import overview
from app.importing.append_text import CHANGES_HEADER, addition_text, change_rows
from app.importing.mixes import sheet_reading
from app.importing.reading import Reading, read
from app.importing.saved_mappings import use_as_choice
from app.importing.source import Source
from core.common import units
from core.common.cells import TextRows
from core.common.errors import InputError
from core.common.progress import Progress
from core.common.text import counted
from core.datasets.appending import appended
from core.datasets.dataset import Dataset
from core.datasets.record_fields import SPECIFIED
from core.importing import messages
from core.importing.grid import Grid, letter, written
from core.importing.mapping import (
    Answer,
    Choices,
    Mapping,
    Question,
    axis_of,
    by_mass,
    fields_of,
    is_choice,
    role_of,
)
from core.importing.table import Column
from core.importing.unit_names import units_for
from core.materials.categories import category_choices
from core.materials.registry import get_material
from core.materials.schema import Field, Input
from core.materials.specimens import SPECIMEN_KEY
from core.mixes.batch_weights import ABSORPTION
from core.mixes.mpc_ratios import BATCH_FIELDS, accepts_batch_masses
from core.records.columns import PLANT, is_internal

SHOWN_ROWS = 500
_PLANT = Input(key=PLANT, label="Plant", kind="condition", open_choices=True)
_OTHER_USES = {
    "ingredient": "Another ingredient, not a mass",
    "condition": "Another condition",
    "result": "Another result",
    "mix": "Mix name or code",
    "study": "Study or source",
    "sample": "Ticket or sample",
    "plant": "Plant",
    "date": "Date of casting",
    "cast_time": "Time of casting",
    "test_date": "Date of testing",
    "specified_strength": "Specified strength",
    "curing_method": "Curing: standard or field",
    "void": "Void, or its reason",
    "group": "Series or group",
    "id": "Kept, but no input",
    "excluded": "Reason for exclusion",
}


@dataclass(frozen=True, kw_only=True)
class ColumnView:
    ref: str  # its name in Choices
    letter: str
    header: str
    sample: str
    use: str  # a key of `Preview.uses`
    unit: str
    units: dict[str, str]
    at: str | None  # the age of a result; None where none can be given
    doubted: bool
    why: str  # for a use that is not plain from the header


@dataclass(frozen=True, kw_only=True)
class Preview:
    """Without a reading, `error` says why, and the sheet may still be shown."""

    reading: Reading | None = None
    error: str = ""
    sheet: TextRows = ([], [])
    uses: tuple[tuple[str, str], ...] = ()
    columns: tuple[ColumnView, ...] = ()
    stored: TextRows = ([], [])
    changes: TextRows = ([], [])  # that an append would make to the stored tests of a record
    storable: bool = False
    left_out: TextRows = ([], [])
    outcome: str = ""
    asked: tuple[tuple[Question, Answer], ...] = ()  # each with the answer under which the table was read
    headline: str = ""
    mix: str = ""  # the average mix as it is read, and what is left out
    constants: tuple[Field, ...] = ()  # the inputs that the table has no column for
    absorptions: tuple[Field, ...] = ()  # one for each aggregate that has a column of moistures


@dataclass(frozen=True, kw_only=True)
class Request:
    choices: Choices
    material: str  # with `settled` false, only the first guess
    settled: bool = False
    append_to: str = ""
    mixes_for: Dataset | None = None  # the table is one of mixes, trials or tests for this dataset
    answers: dict[str, str] = field(default_factory=dict)  # the label that the user chose, by the question
    fresh: bool = False
    system: units.System = "SI"


def preview(source: Source, request: Request, progress: Progress) -> Preview:
    try:
        reading, asked = _answered(source, request, progress)
    except InputError as error:
        return Preview(error=str(error), sheet=_sheet(source.last_grid))
    rows, mapping = reading.rows, reading.mapping
    faults = [
        [str(row), title, why] for title, it in messages.row_faults(rows).items() for row, why in it.items()
    ]
    checks = overview.average_mix(reading, request.system), *rows.warnings, overview.left_out(reading)
    doubted, outcome = {index for question, _ in asked for index in question.columns}, ""
    addition = reading.addition if reading.appending else None
    if addition:
        outcome = addition_text(addition)
    elif request.append_to and not reading.problems():
        outcome = _append_outcome(open_dataset(request.append_to), reading.draft)
    supplied = {key for _, own in reading.mapped for key in own.supplied - own.constants.keys()}
    supplied |= {use.key for _, own in reading.mapped for use in own.uses.values()}
    plant = [_PLANT] if mapping.is_record else []
    return Preview(
        reading=reading,
        error=reading.obstacle,
        sheet=_sheet(reading.table.grid),
        uses=tuple(_uses(reading).items()),
        columns=tuple(
            _view(reading, own, it, it.index in doubted)
            for table, own in reading.mapped
            for it in table.columns
        ),
        changes=(CHANGES_HEADER, change_rows(addition, request.system) if addition else []),
        storable=not reading.problems() and (addition is None or addition.has_news),
        stored=_stored(reading, request.system),
        left_out=(["Row", "What happens", "Reason"], sorted(faults, key=lambda line: int(line[0]))),
        outcome="" if reading.problems() else outcome,
        asked=asked,
        headline="" if request.mixes_for or addition else overview.headline(reading),
        mix="" if request.mixes_for else " ".join(filter(None, checks)),
        constants=tuple(
            it for it in (*plant, *reading.base.inputs) if it.key not in (*supplied, SPECIMEN_KEY)
        ),
        absorptions=tuple(
            replace(ABSORPTION, key=key, label=f"Absorption of {it.label}")
            for key, it in mapping.fields.items()
            if key in mapping.moistures
        ),
    )


def _answered(
    source: Source, request: Request, progress: Progress
) -> tuple[Reading, tuple[tuple[Question, Answer], ...]]:
    """The reading under the user's answer to each question, or else the best one."""
    asked: list[tuple[Question, Answer]] = []
    reading = _reading(source, request, progress)
    while reading.mapping.questions:  # one answer may raise the next question
        picks = [
            (
                it,
                next((one for one in it.answers if one.label == request.answers.get(it.text)), it.answers[0]),
            )
            for it in reading.mapping.questions
        ]
        # Another answer than the best may change what is best for the other columns.
        picks = [(it, answer) for it, answer in picks if answer is not it.answers[0]] or picks
        choices = reduce(Choices.answered, (answer for _, answer in picks), request.choices)
        if choices == request.choices or all(pick in asked for pick in picks):
            break
        asked += picks
        request = replace(request, choices=choices, material=reading.base.id, settled=True)
        reading = _reading(source, request, progress.part(1, 1))
    return reading, tuple(sorted(asked, key=lambda it: (len(it[0].columns) < 2, it[0].columns)))


def _reading(source: Source, request: Request, progress: Progress) -> Reading:
    if request.mixes_for:
        return sheet_reading(source, request.mixes_for, request.choices, progress, request.system)
    material = get_material(request.material) if request.settled else None
    append_to = open_dataset(request.append_to) if request.append_to else None
    return read(source, material, request.choices, progress, request.fresh, append_to, request.material)


def _append_outcome(dataset: Dataset, more: Dataset) -> str:
    try:
        added = len(appended(dataset, more).rows) - len(dataset.rows)
    except InputError as error:
        return str(error)
    return f"{counted(added, 'test is', 'tests are')} new."


def _uses(reading: Reading) -> dict[str, str]:
    base = reading.base
    declared = {
        key: it for key, it in fields_of(base).items() if key not in BATCH_FIELDS or key in base.fields
    }
    uses = {key: f"{role_of(item).capitalize()}: {item.label}" for key, item in declared.items()}
    if accepts_batch_masses(base):
        uses |= {key: f"Batch: {item.label}" for key, item in BATCH_FIELDS.items()}
    if by_mass(base) or not base.fields:
        uses |= {
            f"ingredient:{name}": f"Another {name.removeprefix('other_').replace('_', ' ')}"
            for name in category_choices()
        }
    return {"ignore": "Ignore"} | uses | _OTHER_USES


def _view(reading: Reading, mapping: Mapping, column: Column, doubted: bool) -> ColumnView:
    use = mapping.uses[column.index]
    item, axis = mapping.fields.get(use.key), axis_of(reading.base)
    own = use.key in mapping.material.fields and use.key not in reading.base.fields
    offered = units_for(item) if item and not is_choice(item) else {}
    dated = axis and use.role == "result" and not own
    samples = dict.fromkeys(filter(None, (written(cell).strip() for cell in column.cells.raw[:50])))
    return ColumnView(
        ref=column.ref,
        letter=column.letter,
        header=column.header,
        sample=";  ".join(text[:9] if column.cells.numeric else text[:40] for text in list(samples)[:4]),
        use=use_as_choice(use, mapping, reading.base).partition("@")[0],
        unit=use.unit or "ratio",
        units={name or "ratio": unit.label or "as written" for name, unit in offered.items()},
        at=("" if use.at is None else axis.text(use.at)) if dated and axis else None,
        doubted=doubted,
        why=use.why.value,
    )


def _sheet(grid: Grid | None) -> TextRows:
    if grid is None:
        return [], []
    rows = [
        [str(row), *(cell[:40] if isinstance(cell, str) else f"{cell:.8g}" for cell in cells)]
        for row, cells in enumerate(grid.cells[:SHOWN_ROWS], 1)
    ]
    return ["", *map(letter, range(grid.cells.shape[1]))], rows


def _stored(reading: Reading, system: units.System) -> TextRows:
    frame, fields = reading.rows.frame[:SHOWN_ROWS], reading.mapping.fields | reading.draft.material.fields
    frame = frame[[name for name in frame if not is_internal(name)]]
    titles = {"sheet_row": "Row", "mix": "Mix", "study": "Study", "excluded": "Excluded"}
    titles |= {"plant": "Plant", "sample": "Sample", "date": "Cast", "cast_time": "Time"}
    fields = fields | {SPECIFIED.key: SPECIFIED}
    header, columns = [], []
    for name in sorted(frame, key=lambda name: (name != "sheet_row", name not in (*titles, *fields))):
        key, _, ending = name.rpartition("_")
        title, unit = titles.get(name, name), units.shown("")
        if name in fields:
            title, unit = fields[name].label, units.shown(fields[name].unit, system)
        elif key in fields and ending in ("sd", "range"):
            title, unit = "SD" if ending == "sd" else "Range", units.shown(fields[key].unit, system)
        elif key in fields and ending == "specimens":
            title = "Specimens"
        header.append(f"{title[:28]}\n{unit.label}")
        columns.append(
            [
                cell[:40]
                if isinstance(cell, str)
                else ""
                if math.isnan(cell)
                else units.plain(unit.from_si(cell), 6)
                for cell in frame[name]
            ]
        )
    return header, [list(row) for row in zip(*columns, strict=True)]
