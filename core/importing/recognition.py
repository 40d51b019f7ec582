"""The first proposal for each column, from its header."""

from __future__ import annotations

from dataclasses import replace

from core.importing import labels, vocabulary
from core.importing.dates import TEST_AGES
from core.importing.draft import MappingDraft
from core.importing.header_matching import candidates, coded_choice, looks_measured
from core.importing.mapping import ColumnUse, axis_of, by_mass, label_use, role_of
from core.importing.reasons import Why
from core.importing.table import Column
from core.mixes.mpc_ratios import BATCH_FIELDS, accepts_batch_masses


def recognise(draft: MappingDraft) -> None:
    found = {index: candidates(column, draft.material) for index, column in draft.columns.items()}
    if accepts_batch_masses(draft.material):
        found = _masses_or_ratios(draft, found)
    for index, column in draft.columns.items():
        draft.uses[index] = _first_use(draft, column, found[index])
    _other_keys(draft, found)
    _ages_without_unit(draft)
    _curing_time_or_age(draft)
    for index, column in draft.columns.items():
        if (
            draft.uses[index].role in ("ignore", "id")
            and not draft.holding("mix")
            and labels.holds_grades(column)
        ):
            draft.uses[index] = label_use("mix")


def _first_use(draft: MappingDraft, column: Column, found: list[ColumnUse]) -> ColumnUse:
    label = labels.label_of(column)
    if column.index == draft.table.joined_on:
        return replace(label_use("sample"), chosen=True)
    if column.index == draft.table.divided_by:
        return ColumnUse("id")  # the table's own note says what it does
    if labels.is_time_of_day(column):
        return ColumnUse("id", why=Why.TIME_OF_DAY)
    counts = label == "id" and labels.is_running_number(column)
    if (
        found
        and label != "mix"
        and not counts
        and not (label and found[0].number is not None and not column.cells.numeric)
    ):
        return found[0]
    if label in ("date", "test_date") and not labels.holds_casting_or_testing_dates(column):
        return ColumnUse("date")
    if label == "study" and not labels.names_studies(column):
        return ColumnUse("id", why=Why.NO_STUDIES)
    if label:
        return label_use(label)
    if coded_choice(column, draft.fields):
        return ColumnUse("condition", why=Why.CODES)
    if looks_measured(column):
        return ColumnUse(
            "ignore", why=Why.SCATTER if vocabulary.has("scatter", column.header) else Why.OTHER_RESULT
        )
    if labels.is_running_number(column) and draft.table.header:
        return ColumnUse("id", why=Why.COUNTS_ROWS)
    return ColumnUse("ignore", why=Why.UNKNOWN if column.stack else Why.NO_HEADER)


def _masses_or_ratios(draft: MappingDraft, found: dict[int, list[ColumnUse]]) -> dict[int, list[ColumnUse]]:
    """Fly ash is a mass in a sheet that weighs its MgO, and a percentage in one that does not."""
    weighed = any(use.key == "dead_burnt_mgo" for uses in found.values() for use in uses)
    for index, uses in found.items():
        column = draft.columns[index]
        if uses and not weighed and all(use.key in BATCH_FIELDS for use in uses):
            uses = candidates(column, draft.material, with_batch_masses=False)
        fitting = [use for use in uses if (use.key in BATCH_FIELDS) == weighed]
        choices = [use for use in uses if use.key in ("phosphate", "mixing_water") and column.cells.filled]
        found[index] = (choices or fitting or (uses if weighed else []))[:1]
    return found


def _other_keys(draft: MappingDraft, found: dict[int, list[ColumnUse]]) -> None:
    """A header with several meanings starts with one that no other column has. Its numbers then decide."""
    for index, column in draft.columns.items():
        keys = [use.key for use in found[index]]
        if keys and by_mass(draft.material) and column.unit != "%":
            keys += [
                key for key in vocabulary.meanings(column.words) if key in draft.fields and key not in keys
            ]
        if len(keys) > 1 and draft.uses[index].key in keys:
            keys.sort(key=lambda key: bool(set(draft.holding(key)) - {index}))
            draft.change(index, key=keys[0], role=role_of(draft.fields[keys[0]]), or_keys=tuple(keys[1:]))


def _curing_time_or_age(draft: MappingDraft) -> None:
    """Where the table gives the age at testing elsewhere, a curing time is a condition of its own."""
    curves = [item.key for item in draft.material.outputs if item.curve == "age"]
    dated = [draft.uses[index].at for key in curves for index in draft.holding(key)]
    named = [
        index for index in draft.holding("age") if vocabulary.has("test_age", draft.columns[index].words)
    ]
    for index in draft.holding("age") if named or (dated and None not in dated) else ():
        if index not in named:
            key = next(iter(draft.uses[index].or_keys), "")
            draft.uses[index] = ColumnUse("condition", key, why=Why.AGE_ELSEWHERE)


def _ages_without_unit(draft: MappingDraft) -> None:
    """fc7 and fc28 are ages; CS1, CS2 and CS3 are specimens."""
    axis = axis_of(draft.material)
    if axis is None or draft.holding(axis.key):
        return
    for item in draft.material.outputs:
        numbered = {
            index: number
            for index in draft.holding(item.key)
            if draft.uses[index].at is None and (number := draft.uses[index].number) is not None
        }
        numbers = sorted(set(numbered.values()))
        consecutive = numbers == list(range(1, len(numbers) + 1))
        if not consecutive and (axis.key == "cycles" or set(numbers) <= set(TEST_AGES)):
            for index, number in numbered.items():
                draft.change(index, at=float(number), number=None, why=Why.NUMBER_IS_AGE)
