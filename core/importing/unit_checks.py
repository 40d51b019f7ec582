"""The unit of each column, and a question wherever its own numbers do not look like it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from core.common.errors import InputError
from core.common.units import plain, shown
from core.importing.grid import written
from core.importing.headers import parse_header
from core.importing.mapping import (
    Answer,
    Choices,
    ColumnUse,
    Mapping,
    Question,
    category_of,
    fields_of,
    is_choice,
)
from core.importing.table import Column, Table
from core.importing.unit_names import (
    LOADS,
    PER_BATCH,
    SHARES,
    US,
    answer_label,
    unit_label,
    unit_named,
    units_for,
)
from core.materials.categories import ADMIXTURE
from core.materials.registry import get_material
from core.materials.schema import Field, in_sentence

# Where a column's median lies, in SI units, unless it is in one of the other units named.
_USUAL = {
    "compressive_strength": (0.3, 300, ("psi", "kgf/cm2", "kPa")),
    "flexural_strength": (0.05, 70, ("psi", "kPa")),
    "splitting_strength": (0.05, 25, ("psi", "kgf/cm2", "kPa")),
    "elastic_modulus": (7, 150, ("MPa", "Mpsi", "ksi", "psi")),
    "slump": (22, 305, ("in", "cm")),
    "slump_flow": (80, 1200, ("in", "cm")),
    "fibre_diameter": (0.005, 3, ("µm",)),
    "cement": (40, 2000, ()),
    "water": (60, 700, ("ratio to cement", "ratio to binder", "gal/yd3")),
    "sand": (50, 3500, ()),
    "coarse_aggregate": (50, 3500, ()),
    "charge_passed": (15, 50000, ()),
}
_LIKE_A_UNIT = re.compile(r"/|^(t|oz|m|ft|n|bags?|sacks?|tons?|tonnes?|months?|x ?10+)$|[x×] ?10")
_MASS_UNITS = ("kg/m3", "lb/yd3", "lb/ft3", "kg", "lb", "g", PER_BATCH)


def with_units(table: Table, mapping: Mapping, choices: Choices) -> Mapping:
    columns = {column.index: column for column in table.columns}
    uses = dict(mapping.uses)
    measured = {
        index: mapping.fields[use.key]
        for index, use in uses.items()
        if use.key in mapping.fields and not is_choice(mapping.fields[use.key])
    }
    chosen = dict(_given_units(table, mapping, choices.units, measured, strict=True))
    earlier = dict(_given_units(table, mapping, choices.earlier_units, measured, strict=False))
    stated = {index: _stated(columns[index], uses[index], item) for index, item in measured.items()}
    stated |= earlier | chosen
    for index, item in measured.items():
        unit = stated[index] if stated[index] is not None else _shared_unit(item, measured, stated)
        assumed = unit is None and bool(item.unit) and bool(len(columns[index].cells.bare))
        uses[index] = replace(
            uses[index],
            unit=item.unit if unit is None else unit,
            assumed=assumed,
            unit_chosen=index in chosen,
        )
    declared = {*fields_of(get_material(mapping.material.id)), "age"}
    american = any(unit in US for unit in stated.values())
    questions, asked = list(mapping.questions), set()
    for index, item in measured.items():
        column, use = columns[index], uses[index]
        if index in mapping.in_doubt or item.key in asked:
            continue
        found = _decimal_question(table, column, use, item)
        if not found and index not in chosen and (item.key in declared or category_of(item)):
            alike = [
                columns[i] for i, other in measured.items() if other is item and uses[i].unit == use.unit
            ]
            found = _unit_question(alike, use, item, american) or _filler_question(column, use, mapping)
        if found and not any(question.answers == found.answers != () for question in questions):
            questions.append(found)
            asked.add(item.key)
    return replace(mapping, uses=uses, questions=tuple(questions))


def _given_units(
    table: Table, mapping: Mapping, units: dict[str, str], measured: dict[int, Field], strict: bool
) -> Iterator[tuple[int, str]]:
    """The unit of each column that `units` names by header or key.

    Unless `strict`, errors are passed over.
    """
    for name, text in units.items():
        indexes = [index for index, item in measured.items() if item.key == name]
        column = table.find(name)
        if not indexes and not column and strict:
            raise InputError(f"{table.name} has no column '{name}' to give a unit to.")
        if not indexes and column and column.index in measured:
            indexes = [column.index]
        for index in indexes:
            offered = units_for(measured[index])
            unit = text if text in offered else "" if text == "ratio" else unit_named(text) or text
            if unit in offered:
                yield index, unit
            elif strict and (
                category_of(measured[index])
                or measured[index].key in get_material(mapping.material.id).fields
            ):
                takes = ", ".join(unit or "ratio" for unit in offered)
                raise InputError(f"{measured[index].label} cannot be in '{text}'. It takes: {takes}.")


def _stated(column: Column, use: ColumnUse, item: Field) -> str | None:
    """The unit that the sheet gives, if it gives one."""
    for unit in (use.unit, column.unit):
        if unit and unit in units_for(item):
            return unit
    if column.unit and item.unit in (unit_label(column.unit), "hours"):
        return item.unit
    return None


def _shared_unit(item: Field, measured: dict[int, Field], stated: dict[int, str | None]) -> str | None:
    """Masses share a unit, and so do the specimens and ages of one result. US admixtures go by volume."""
    units = set()
    for index, other in measured.items():
        weighed = other.unit == item.unit in ("kg/m3", "g") and stated[index] in _MASS_UNITS
        if other.key == item.key or (weighed and category_of(other) not in ADMIXTURE):
            units.add(stated[index])
    units -= {None}
    if len(units) != 1 or (category_of(item) in ADMIXTURE and units & US):
        return None
    return units.pop()


def _decimal_question(table: Table, column: Column, use: ColumnUse, item: Field) -> Question | None:
    """A question where nothing in the sheet shows whether 1,040 is about one or about a thousand."""
    cells = column.cells
    if not cells.guessed:
        return None
    unsure = cells.unsure != ""
    mark, number = cells.unsure[unsure][0], float(np.median(cells.numbers[unsure]))
    low, high, _ = _USUAL.get(item.key, (item.low, item.high, ()))
    unit = units_for(item)[use.unit]
    fits, other_fits = (
        low <= unit.to_si(value) <= high for value in (number, number * (1e-3 if mark == "," else 1e3))
    )
    likely_point = (
        mark == "."
        and table.grid.separator != ";"
        and (fits or not other_fits or table.grid.separator == ",")
    )
    if likely_point or (fits and not other_fits):
        return None
    cell = written(cells.raw[unsure][0]).strip()
    whole, point = cell.replace(mark, ""), cell.replace(mark, ".")
    marks = {whole: "." if mark == "," else ",", point: mark}
    place = f"Row {table.rows[unsure][0]}, column {column.letter} ({column.header})"
    text = f"{place}: is {cell} meant as {whole} or as {point}?"
    return Question(
        text,
        tuple(Answer(meant, options={"decimal": decimal}) for meant, decimal in marks.items()),
        (column.index,),
    )


def _filler_question(column: Column, use: ColumnUse, mapping: Mapping) -> Question | None:
    """Labs differ on whether a filler is part of the binder that water/binder refers to."""
    fillers = [mapping.fields[key] for key in mapping.keys if category_of(mapping.fields[key]) == "filler"]
    if (
        (use.key, use.unit) != ("water", "ratio to binder")
        or not fillers
        or "filler" in mapping.material.binder
    ):
        return None
    text = f"Does the binder in {column.title} include the {in_sentence(fillers[0].label)}?"
    answers = Answer("Yes", units={column.ref: "ratio to powder"}), Answer("No", units={column.ref: use.unit})
    return Question(text, answers, (column.index,))


def _unit_question(alike: list[Column], use: ColumnUse, item: Field, american: bool) -> Question | None:
    column = alike[0]
    numbers = np.concatenate([column.cells.bare for column in alike])
    if column.unit == "%" and item.unit == "kg/m3" and use.unit not in (*SHARES, "% by volume"):
        units: tuple[str, ...] = ("% of binder", "% of cement", "% by volume")
        units, doubt = units[::-1] if category_of(item) == "fibre" else units, "is a percentage. Of what?"
    elif len(numbers) and use.unit not in (*LOADS, PER_BATCH):
        units, doubt = _doubt(column, numbers, use, item, american)
        units += (use.unit,)
    else:
        return None
    if not doubt:
        return None
    answers = [
        Answer(answer_label(unit), units={column.ref: unit or "ratio" for column in alike})
        for unit in dict.fromkeys(units)
        if unit in units_for(item)
    ]
    answers.append(Answer("Ignore it", {column.ref: "ignore" for column in alike}))
    text = f"Column {column.letter} ({column.header}) {doubt}"
    return Question(text, tuple(answers), tuple(column.index for column in alike))


def _doubt(
    column: Column, numbers: np.ndarray, use: ColumnUse, item: Field, american: bool
) -> tuple[tuple[str, ...], str]:
    """The units that a column may rather be in, and the rest of a sentence that says why; or no sentence."""
    if column.unit and use.assumed:
        return (
            (),
            f"is in {unit_label(column.unit)}, which is no unit of {in_sentence(item.label)}. What is it in?",
        )
    remark = parse_header(column.header).remark
    if use.assumed and _LIKE_A_UNIT.search(remark):
        if remark == "oz":
            return (
                "fl oz/yd3",
                "fl oz/cwt",
            ), "is in ounces. Are they per cubic yard, or per 100 lb of binder?"
        return tuple(units_for(item))[
            :4
        ], f"seems to be in '{remark}', which is no unit known here. What is it in?"
    middle, unit = float(np.median(numbers)), units_for(item)[use.unit]
    typical = f"is typically {plain(column.cells.typical or middle, 4)}"
    most_as_fraction = item.high / 100 if item.low >= 0 else 0.1
    if item.unit == "%" and use.unit != "fraction" and numbers.max() <= most_as_fraction:
        return (
            "fraction",
        ), f"is a percentage, but never passes {plain(numbers.max(), 3)}. Does it hold fractions?"
    if item.unit == "" and use.unit == "" and (numbers > item.high).mean() > 0.6:
        return ("%",), f"{typical}, too much for a ratio. Is it a percentage?"
    low, high, others = _USUAL.get(item.key, (-np.inf, np.inf, ()))
    if not use.assumed and item.unit != "kg/m3":
        low, high = (low if item.unit == "MPa" else -np.inf), item.high
    odd = (numbers > 0) & ((unit.to_si(numbers) < low) | (unit.to_si(numbers) > high))
    if use.unit not in SHARES and odd.mean() > 0.6:
        likely = [
            name
            for name in (*others, item.unit)
            if (middle < 2 if name in SHARES else low <= units_for(item)[name].to_si(middle) <= high)
        ]
        if item.unit == "kg/m3" and not likely:
            return (), f"{typical}, which is no mass in a cubic metre. Give the masses per m³ or yd³."
        if likely[:2] == ["psi", "kgf/cm2"] and middle < 1000:
            likely[:2] = likely[1::-1]
        if likely[:2] == ["in", "cm"] and numbers.max() > item.high / 25.4:
            del likely[0]
        hint = f"Is it {in_sentence(answer_label(likely[0]))}?" if likely else "What is it in?"
        return tuple(likely), f"{typical}, which is unlikely in {unit.label}. {hint}"
    if use.assumed and item.unit == "C" and numbers.min() > 32 and 55 <= middle < 85:
        return ("F",), f"has no unit and {typical}. Is it °F?"
    if use.assumed and item.unit == "C" and numbers.min() > 230 and numbers.max() < 375:
        return ("K",), f"has no unit and {typical}. Is it kelvin?"
    if use.assumed and american and item.unit in ("C", "mm"):
        us = shown(item.unit, "US")
        if item.possible(us.to_si(middle)):
            return (us.name,), "has no unit, and other columns are in US units. What is it in?"
    return (), ""
