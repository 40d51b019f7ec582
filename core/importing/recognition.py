"""The first proposal for each column, from its header."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from core.common.text import listed
from core.importing import labels, vocabulary
from core.importing.dates import TEST_AGES
from core.importing.draft import MappingDraft
from core.importing.header_matching import candidates, coded_choice, looks_measured
from core.importing.headers import normalised_name, parse_header
from core.importing.mapping import OTHER_RESULT, SCATTER, UNKNOWN, ColumnUse, axis_of, label_use
from core.importing.table import Column
from core.importing.unit_names import units_for
from core.materials.schema import in_sentence
from core.mixes.mpc_ratios import BATCH_FIELDS, accepts_batch_masses

_HOTTEST_CURE, _HOTTEST_AUTOCLAVE = 100, 260  # °C
_LEAST_SAND = 300  # kg/m³


def recognise(draft: MappingDraft) -> None:
    found = {index: candidates(column, draft.material) for index, column in draft.columns.items()}
    if accepts_batch_masses(draft.material):
        found = _masses_or_ratios(draft, found)
    for index, column in draft.columns.items():
        draft.uses[index] = _first_use(draft, column, found[index])
    for index, column in draft.columns.items():
        if normalised_name(parse_header(column.header).name) == "fa" and draft.uses[index].key == "fly_ash":
            _fly_ash_or_sand(draft, column)
        elif draft.uses[index].key == "sand" and _may_be_slag(draft, column):
            _ask_which(draft, column, ["ggbs", "sand"])
        elif len(found[index]) > 1:
            _ask_which(draft, column, [use.key for use in found[index]])
        elif draft.uses[index].key == "temperature" and draft.fields["temperature"].unit == "C":
            _curing_or_exposure(draft, column)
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
        return ColumnUse("id", why="it holds times of day, not ages")
    if found and not (label and found[0].number is not None and not column.cells.numeric):
        return found[0]
    if label in ("date", "test_date") and not labels.holds_casting_or_testing_dates(column):
        return ColumnUse("date")
    if label == "study" and not labels.names_studies(column):
        return ColumnUse("id", why="its labels do not look like studies")
    if label:
        return label_use(label)
    if coded := coded_choice(column, draft.fields):
        return ColumnUse("condition", why=f"it holds codes; write {listed(coded.choices, 'or')} instead")
    if looks_measured(column):
        return ColumnUse("ignore", why=SCATTER if vocabulary.has("scatter", column.header) else OTHER_RESULT)
    if labels.is_running_number(column) and draft.table.header:
        return ColumnUse("id", why="it counts the rows")
    return ColumnUse("ignore", why=UNKNOWN if column.stack else "no header")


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


def _fly_ash_or_sand(draft: MappingDraft, column: Column) -> None:
    others = {draft.category(index) for index in draft.uses if index != column.index}
    numbers = column.cells.numbers[~np.isnan(column.cells.numbers)]
    if "sand" not in draft.fields or accepts_batch_masses(draft.material) or column.unit == "%":
        return
    if len(draft.holding("fly_ash")) > 1:
        draft.uses[column.index] = ColumnUse("ingredient", "sand", why="fly ash has its own column")
    elif "fine_aggregate" in others:
        draft.change(column.index, why="sand has its own column")
        if column.cells.typical > 450 and "coarse_aggregate" in others:
            _ask_which(draft, column, ["sand", "fly_ash"])
    elif len(numbers) and np.median(numbers) > 450 and others & {"coarse_aggregate", "cement"}:
        draft.uses[column.index] = ColumnUse(
            "ingredient", "sand", why="its amounts are those of fine aggregate"
        )
    else:
        _ask_which(draft, column, ["fly_ash", "sand"])


def _may_be_slag(draft: MappingDraft, column: Column) -> bool:
    """Whether a column that is headed "S" holds too little for sand."""
    if normalised_name(parse_header(column.header).name) != "s" or "ggbs" not in draft.fields:
        return False
    in_kilograms = column.unit in ("", "kg/m3") and column.cells.typical > 20
    return in_kilograms and not draft.holding("ggbs") and np.median(column.cells.amounts) < _LEAST_SAND


def _curing_time_or_age(draft: MappingDraft) -> None:
    """Where every strength has its age in the header, a curing time is a condition of its own."""
    curves = [item.key for item in draft.material.outputs if item.curve == "age"]
    ages = [draft.uses[index].at for key in curves for index in draft.holding(key)]
    if not ages or None in ages:
        return
    for index in draft.holding("age"):
        if "age" not in vocabulary.plain_words(draft.columns[index].words).split():
            draft.uses[index] = ColumnUse("condition", why="the results have their ages in their headers")


def _ask_which(draft: MappingDraft, column: Column, keys: list[str]) -> None:
    uses = {draft.fields[key].label: key for key in keys}
    draft.ask(column, f"Is {column.title} {listed(map(in_sentence, uses), 'or')}?", uses)


def _curing_or_exposure(draft: MappingDraft, column: Column) -> None:
    offered = units_for(draft.fields["temperature"])
    hottest = offered.get(column.unit, offered["C"]).to_si(column.cells.amounts.max())
    kelvin = not column.unit and column.cells.bare.min(initial=np.inf) > 230 and hottest < 375
    if hottest > (_HOTTEST_AUTOCLAVE if "curing" in draft.fields else _HOTTEST_CURE) and not kelvin:
        text = (
            f"The temperatures in {column.title} reach {hottest:.0f} °C, which is too hot for curing. "
            "Were the specimens heated to them later, as in a fire test?"
        )
        draft.ask(column, text, {"Yes: a condition of its own": "condition", "No: curing": "temperature"})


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
                why = f"its number is read as the {in_sentence(axis.label)}"
                draft.change(index, at=float(number), number=None, why=why)
