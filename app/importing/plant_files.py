"""A plant's files: which choices are for which, their exports, and what they would add to its record."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from app.importing.mapped_table import MappedTable
from core.common.text import counted, listed
from core.common.units import System, shown
from core.datasets.addition import Addition
from core.datasets.dataset import Dataset
from core.datasets.recording import record_of
from core.importing import vocabulary
from core.importing.dates import date_order_of
from core.importing.labels import label_of
from core.importing.mapping import Answer, Choices, Question, axis_of
from core.importing.table import Table
from core.materials.schema import Material
from core.materials.specimens import SPECIMEN_KEY
from core.mixes.air import AIR_KEY
from core.quality.not_judged import Why, specimen_reasons, with_identity
from core.records.columns import DATE, DOUBT, MEASURE, PLANT, RESULT, SHEET_ROW, TEST_DATE
from core.records.deriving import tested_specimens
from core.records.export import Export
from core.records.linking import fitting_loads
from core.records.merging import ADD, REPLACE
from core.records.record import Record
from core.records.tables import extended, given, next_ids, numbers, texts

_MOST_NAMED = 3
_WHAT_HAPPENS = {
    Why.WAITING: "Waits for its load",
    Why.UNREAD: "Kept, but not read",
    Why.VOID: "Kept as void",
}


def choices_for(tables: Sequence[Table], choices: Choices, material: Material) -> list[Choices]:
    """The choices for each file. One whose dates do not show their order takes that of the other."""
    if len(tables) == 1:
        return [choices]
    axis = axis_of(material)
    of_tests = {SPECIMEN_KEY, *([axis.key] if axis else []), *(item.key for item in material.outputs)}

    def is_for(table: Table, name: str) -> bool:
        holders = [it for it in tables if name not in material.fields and it.find(name)]
        return table in holders if holders else table.is_log == (name in of_tests)

    found = []
    for table, other in zip(tables, tables[::-1], strict=True):
        dates = [column.cells for column in other.columns if label_of(column) in ("date", "test_date")]
        own = replace(
            choices,
            columns={name: use for name, use in choices.columns.items() if is_for(table, name)},
            units={name: unit for name, unit in choices.units.items() if is_for(table, name)},
            constants={key: it for key, it in choices.constants.items() if table.is_log == (key in of_tests)},
            targets=tuple(name for name in choices.targets if is_for(table, name)),
            earlier_date_order=date_order_of(dates[:2]) if dates else "",
        )
        found.append(replace(own, absorption={}, names={}) if table.is_log else own)
    return found


def as_dates_of_testing(
    log: MappedTable, exports: Sequence[Export], tickets: Sequence[Export], dataset: Dataset | None
) -> dict[str, str]:
    """The choice that makes a log's column "Date" the day of testing, if its results then find more loads."""
    uses = log.mapping.uses
    columns = [it for it in log.table.columns if uses[it.index].key in ("date", "test_date")]
    weighed = any(use.role == "ingredient" and use.key != AIR_KEY for use in uses.values())
    if weighed or not any(export.has_results for export in exports):  # it is an export of the plant's
        return {}
    if len(columns) != 1 or uses[columns[0].index].chosen or vocabulary.has("casting", columns[0].words):
        return {}
    loads = record_of(dataset).loads if dataset else pd.DataFrame()
    for export in tickets:
        loads = extended(loads, export.lines.set_axis(next_ids(loads, len(export.lines))))
    lines = pd.concat([export.lines for export in exports], ignore_index=True)
    as_cast, as_tested = (
        fitting_loads(it, Record(loads))["line"].nunique()
        for it in (lines, lines.rename(columns={DATE: TEST_DATE}))
    )
    return {columns[0].ref: "test_date"} if DATE in lines and as_tested > max(as_cast, len(lines) / 2) else {}


def questions_about(addition: Addition, choices: Choices, system: System) -> list[Question]:
    found = []
    loads = addition.record.loads
    plants = sorted(texts(addition.record.current_loads, PLANT).dropna().unique())
    if plants and PLANT not in choices.constants and not given(loads, PLANT)[addition.new_loads].any():
        found += [_plant_question(plants)] if len(addition.new_loads) else []
    if addition.merge.differences and not choices.differing:
        found.append(_differing_question(addition, system))
    return found


def rows_set_aside(addition: Addition) -> dict[str, dict[int, str]]:
    """What becomes of each new specimen that will be in no test, or is in doubt, by its row in the sheet."""
    specimens = addition.record.current_specimens.loc[addition.new_specimens]
    specimens = specimens[given(specimens, MEASURE)]
    rows, reasons = numbers(specimens, SHEET_ROW).astype(int), specimen_reasons(specimens)
    found = {title: reasons["reason"][reasons["why"] == why] for why, title in _WHAT_HAPPENS.items()}
    tests = (
        tested_specimens(addition.record, addition.after.material)[1]
        if DOUBT in addition.after.rows
        else rows[:0]
    )
    doubts = tests[tests.index.isin(rows.index)].map(texts(addition.after.rows, DOUBT)).dropna()
    found["Judged if low, but not learned"] = doubts
    return {
        title: dict(zip(rows[it.index].tolist(), it, strict=True)) for title, it in found.items() if len(it)
    }


def _plant_question(plants: list[str]) -> Question:
    answers = [Answer(plant, constants={PLANT: plant}) for plant in plants[:4]]
    text = "The table does not say which plant made its new loads. Which was it?"
    return Question(text, (*answers, Answer("It is unknown", constants={PLANT: ""})))


def _differing_question(addition: Addition, system: System) -> Question:
    merge, record = addition.merge, addition.record
    examples = []
    for difference in merge.differences[:_MOST_NAMED]:
        stored, arrived = (
            record.current_specimens.loc[ids] for ids in (difference.stored, difference.arrived)
        )
        load, output = with_identity(stored, record).iloc[0], merge.material.fields[stored[MEASURE].iloc[0]]
        unit = shown(output.unit, system)
        was, now = (listed(map(unit.number, numbers(it, RESULT).dropna())) for it in (stored, arrived))
        name = f"ticket {load['sample']}" if pd.notna(load["sample"]) else f"{load['mix']} of {load['date']}"
        examples.append(f"{name} has {was} stored and {now} {unit.label} here")
    more = "; and others" if len(merge.differences) > _MOST_NAMED else ""
    text = (
        f"The results of {counted(len(merge.differences), 'test')} differ from the stored ones: "
        f"{'; '.join(examples)}{more}. What are they?"
    )
    answers = [
        Answer("Further specimens: keep both", options={"differing": ADD}),
        Answer("Corrections: replace the stored ones", options={"differing": REPLACE}),
    ]
    # An export that repeats stored results, and gives these tests whole, is a later copy of the same log.
    later_copy = merge.known and all(difference.restated for difference in merge.differences)
    return Question(text, tuple(answers[::-1] if later_copy else answers))
