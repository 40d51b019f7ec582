"""Reading a file as an earlier one with the same headers was read."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from core.datasets.dataset import Dataset
from core.importing.mapping import OWN, Choices, ColumnUse, Mapping
from core.importing.table import Column, Table
from core.materials.registry import get_material
from core.materials.schema import Material
from core.records.columns import CURING
from dao.store.named_values import NamedValues

Proposer = Callable[[Choices], Mapping]  # for one table and material
# By header in lower case: the unit, and whether it answered a question.
GivenUnits = dict[str, tuple[str, bool]]


@dataclass(frozen=True)
class SavedMapping:
    """What the user chose for a table, as `Choices` has it. Columns go by their header in lower case."""

    columns: dict[str, str] = field(default_factory=dict)
    units: GivenUnits = field(default_factory=dict)
    absorption: dict[str, str] = field(default_factory=dict)
    date_order: str = ""
    blanks: str = ""
    sheets: str = ""


SAVED_MAPPINGS = NamedValues("mappings", SavedMapping)  # by the signature of a material and a table's headers


def remember(table: Table, mapping: Mapping, choices: Choices, units: GivenUnits) -> None:
    if not table.header:  # any other file without a header would seem to be the same
        return
    material = get_material(mapping.material.id)
    columns = {
        column.header.casefold(): use_as_choice(use, mapping, material)
        for column in table.columns
        if (use := mapping.uses[column.index]).chosen
    }
    dates = [it.cells for it in table.columns if mapping.uses[it.index].key in ("date", "test_date")]
    month_names_or_iso = not dates or not dates[0].texts[:50].str.match(r"\d\d?[-/]\d").any()
    date_order = "" if month_names_or_iso else mapping.date_order
    sheets = choices.sheets if table.sheets is not None else ""
    saved = SavedMapping(columns, units, choices.absorption, date_order, choices.blanks, sheets)
    if saved != SavedMapping():
        SAVED_MAPPINGS.write(_signature(table, material), saved)


def with_remembered(table: Table, material: Material, choices: Choices, propose: Proposer) -> Choices:
    """The choices, over those last made for these headers."""
    saved = SAVED_MAPPINGS.get(_signature(table, material)) if table.header else None
    if not saved:
        return choices
    headers = {column.header.casefold(): column.header for column in table.columns}
    chosen = {column.header for name in (*choices.columns, *choices.targets) if (column := table.find(name))}
    columns = {
        headers[header]: choice
        for header, choice in saved.columns.items()
        if headers[header] not in chosen
        and not _is_declared(headers[header], material, choice)
        and not (choices.targets and choice == "result" and not material.fields)
    }
    choices = replace(
        choices,
        columns=columns | choices.columns,
        absorption=choices.absorption or saved.absorption,
        earlier_date_order=saved.date_order or choices.earlier_date_order,
        blanks=choices.blanks or saved.blanks,
    )
    units = {header: unit for header, unit in saved.units.items() if headers[header] not in chosen}
    return with_earlier_units(table, choices, units, propose)


def remembered_sheets(table: Table, material: Material) -> str:
    """Whether all sheets were read of the last workbook with these headers, as `Choices.sheets` has it."""
    return (SAVED_MAPPINGS.get(_signature(table, material)) or SavedMapping()).sheets


def as_in_dataset(
    table: Table, dataset: Dataset, given: Choices, propose: Proposer, proposed: Mapping
) -> Choices:
    """With the use and the unit that each header had in the dataset's own files, where others are
    proposed.
    """
    earlier = {header: use for header, use, *_ in dataset.provenance.columns}
    columns = {}
    for column in table.columns:
        use, choice = proposed.uses[column.index], earlier.get(column.header.casefold())
        differs = choice != use_as_choice(use, proposed, proposed.material) and use.key != CURING
        if choice and not use.chosen and (differs or choice == "ignore" or column.index in proposed.in_doubt):
            columns[column.ref] = choice
    units = {header: (unit, answered) for header, _, unit, answered in dataset.provenance.columns if unit}
    return with_earlier_units(table, replace(given, columns=columns | given.columns), units, propose)


def with_earlier_units(table: Table, choices: Choices, units: GivenUnits, propose: Proposer) -> Choices:
    """The choices, with each unit of an earlier file that the numbers of this one fit.

    "It is psi" answered a question. Numbers that do not raise that question are in another unit, and so are
    numbers that raise one in psi. Units are taken up in turn, since one answer may raise the next question.
    A question whose best answer is the one that the user gave before is not asked again.
    """
    waiting = {it: units[it.header.casefold()] for it in table.columns if it.header.casefold() in units}
    while waiting:
        doubts = propose(choices).in_doubt
        due = {it: unit for it, (unit, answered) in waiting.items() if not answered or it.index in doubts}
        if not due:
            break
        tried = propose(_with_units(choices, due.items()))
        fitting = [(it, unit) for it, unit in due.items() if it.index not in tried.in_doubt]
        best = {index: it.answers[0].units.values() for it in tried.questions for index in it.columns}
        again = {
            it.ref: unit for it, unit in due.items() if waiting[it][1] and unit in best.get(it.index, ())
        }
        choices = replace(_with_units(choices, fitting), units=again | choices.units)
        waiting = {it: entry for it, entry in waiting.items() if it not in due}
    return choices


def given_units(table: Table, mapping: Mapping, choices: Choices, propose: Proposer) -> GivenUnits:
    """The units that the user gave, now or for an earlier file."""
    found = {}
    for column in table.columns:
        use = mapping.uses[column.index]
        if use.unit_chosen or (column.header in choices.earlier_units and use.key in mapping.fields):
            others = {
                it.header: mapping.uses[it.index].unit or "ratio"
                for it in table.columns
                if mapping.uses[it.index].unit_chosen and mapping.uses[it.index].unit != use.unit
            }
            earlier = {header: unit for header, unit in choices.earlier_units.items() if unit != use.unit}
            doubts = propose(replace(choices, units=others, earlier_units=earlier)).in_doubt
            found[column.header.casefold()] = use.unit or "ratio", column.index in doubts
    return found


def use_as_choice(use: ColumnUse, mapping: Mapping, material: Material) -> str:
    """What `--column` takes to give a column this use, when a table is read for that material."""
    if use.key in mapping.material.fields and use.key not in material.fields:
        return f"ingredient:{use.category}" if use.category else use.role
    if not use.key:
        return "id" if use.role == "date" else use.role
    return use.key if use.at is None else f"{use.key}@{use.at!r}"


def _with_units(choices: Choices, units: Iterable[tuple[Column, str]]) -> Choices:
    return replace(choices, earlier_units=choices.earlier_units | {it.header: unit for it, unit in units})


def _is_declared(header: str, material: Material, choice: str) -> bool:
    """Whether a column of the user's own is part of this material already, as when a file is appended."""
    own = choice.partition(":")[0] in OWN
    return own and any(header in item.aliases[:1] for item in material.fields.values())


def _signature(table: Table, material: Material) -> str:
    headers = sorted(column.header.casefold() for column in table.columns)
    return hashlib.sha256(repr((material.id, headers)).encode()).hexdigest()
