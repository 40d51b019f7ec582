"""Inputs and results that a table adds to its material, made from a column's header and cells."""

from __future__ import annotations

import math
import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from core.common.units import UNITS
from core.importing import vocabulary
from core.importing.draft import MappingDraft
from core.importing.header_matching import candidates, looks_measured, may_be_amount
from core.importing.headers import is_known, normalised_name, parse_header, words_of
from core.importing.mapping import LABELS, OWN, Choices, ColumnUse
from core.importing.reasons import Why
from core.importing.table import Column
from core.importing.unit_names import LOADS, unit_label, unit_named, units_for
from core.importing.usual_ranges import ranges
from core.importing.word_matching import MOST_FIBRE_PERCENT, ingredient_input, ingredient_use
from core.materials.registry import get_material, glossary_input
from core.materials.schema import STRENGTH, Field, Input, Output
from core.materials.specimens import SPECIMEN_KEY

MOST_CHOICES = 30
_FEWEST_RESULTS = 3  # different values
_RESERVED = {*LABELS, "sheet_row", "note", "outside_data", "age"}
_CONDITION = re.compile(
    r"\b(age|time|days?|hours?|temp\w*|cur(e|ed|ing)|cycles?|humidity|rh)\b|龄期|温度|养护"
)


def is_category(column: Column) -> bool:
    """Whether a column of words repeats a few of them, unlike names and remarks."""
    return column.cells.texts.nunique() <= min(MOST_CHOICES, column.cells.filled / 2)


def _names_curing(column: Column) -> bool:
    """Whether a column of words is a condition by its header. In a short table, no word need repeat."""
    return vocabulary.has("condition", column.words) and column.cells.texts.nunique() <= MOST_CHOICES


def propose_custom_roles(draft: MappingDraft, has_targets: bool) -> None:
    """For a material of the user's own, every column that is no label and no result is an input."""
    table = draft.table
    free = [
        draft.columns[index] for index, use in draft.uses.items() if use.role == "ignore" and not use.chosen
    ]
    for column in (column for column in free if column.cells.filled and (column.stack or not table.header)):
        if vocabulary.has("scatter", column.header):
            draft.ignore([column.index], Why.SCATTER)
        elif looks_measured(column):
            if not has_targets:
                draft.uses[column.index] = ColumnUse("result")
        elif not normalised_name(column.header) and column.cells.filled < len(table.rows) / 2:
            draft.ignore([column.index], Why.NO_HEADER)
        elif mass := _as_mass(draft, column):
            draft.uses[column.index] = mass
        elif column.cells.numeric or is_category(column):
            draft.uses[column.index] = ColumnUse(_likely_role(column), guessed=True)
        else:
            draft.uses[column.index] = ColumnUse("id")


def _as_mass(draft: MappingDraft, column: Column) -> ColumnUse | None:
    """A named ingredient, in a table whose masses are those of a cubic metre or yard."""
    named, words = vocabulary.ingredient_named(column.words), column.words
    if not named or not may_be_amount(column) or vocabulary.total_named(words) or vocabulary.is_ratio(words):
        return None
    bare = [it for it in draft.columns.values() if not it.unit and vocabulary.ingredient_named(it.words)]
    weighed = sum(it.cells.typical for it in bare if may_be_amount(it)) > ranges("mixes")["binder"].usual[0]
    fits = column.unit in ("kg/m3", "lb/yd3") or (not column.unit and weighed)
    return ingredient_use(column, named, draft.material) if fits else None


def propose_results(draft: MappingDraft) -> None:
    """Whatever else was measured on the concrete is a result of the table's own."""
    first = min((index for index, use in draft.uses.items() if use.role == "result"), default=math.inf)
    for index, use in draft.uses.items():
        column, words = draft.columns[index], draft.columns[index].words
        # Density and absorption are also given for the aggregate, but then among the inputs.
        also_of_inputs = index > first and vocabulary.has("measured_or_given", words)
        named = use.why is Why.OTHER_RESULT or (use.why is Why.UNKNOWN and also_of_inputs)
        other = any(vocabulary.has(it, words) for it in ("worked_out", "specified", "load", "of_an_input"))
        other = other or column.unit in LOADS
        if named and not other and column.cells.numeric and column.cells.texts.nunique() >= _FEWEST_RESULTS:
            draft.uses[index] = ColumnUse("result")


def propose_conditions(draft: MappingDraft, is_lab_table: bool) -> None:
    """Uses the unknown columns that say how a mix was cured, or describe an ingredient.

    In a lab's table, one that never varies tells a later mix with another value from the tested ones.
    """
    unknown = [draft.columns[index] for index, use in draft.uses.items() if use.why is Why.UNKNOWN]
    varying = [
        column
        for column in unknown
        if column.cells.texts.nunique() > (not is_lab_table)
        and (column.cells.numeric or is_category(column) or _names_curing(column))
    ]
    sizes = [
        column for column in varying if column.cells.numeric and vocabulary.has("geometry", column.words)
    ]
    for column in unknown:  # an unknown amount that has a length wherever it is used is a fibre
        small = 0 < column.cells.amounts.max() <= MOST_FIBRE_PERCENT and column.unit in ("", "%")
        small &= not column.is_description and len(set(column.cells.amounts)) > 2
        if small and column not in sizes and any(_describes(size, column) for size in sizes):
            draft.uses[column.index] = ColumnUse("ingredient", unit="%", why=Why.FIBRE_BY_VOLUME)
    amounts = [draft.columns[index] for index, use in draft.uses.items() if use.role == "ingredient"]
    has_fibre = any(
        (named := vocabulary.ingredient_named(it.words)) and named.category == "fibre" for it in amounts
    )
    for column in (column for column in varying if draft.uses[column.index].why is Why.UNKNOWN):
        words = column.words
        may_describe = column in sizes or not (column.cells.numeric or vocabulary.has("outcome", words))
        described = [it for it in amounts if may_describe and _describes(column, it)]
        of_ingredient = (vocabulary.ingredient_named(words) and vocabulary.has("description", words)) or (
            column in sizes and has_fibre
        )
        of_ingredient = of_ingredient or (
            is_lab_table
            and vocabulary.has("property", words)
            and not re.search("[:/]", words)
            and column.cells.texts.nunique() > 1
        )
        if described:
            draft.uses[column.index] = ColumnUse("condition", describes=described[0].index, why=Why.DESCRIBES)
        elif (
            of_ingredient
            or vocabulary.has("condition", words)
            or (is_lab_table and column.unit in ("C", "F"))
        ) and 2 * column.cells.filled > len(column.cells.raw):
            draft.uses[column.index] = ColumnUse("condition", why=Why.DESCRIBES)


def add_own_fields(draft: MappingDraft, choices: Choices) -> None:
    """Gives each column of the user's own a key, and adds its field to the draft's material."""
    units = {
        column.index: unit_named(unit)
        for name, unit in (choices.earlier_units | choices.units).items()
        if (column := draft.table.find(name))
    }
    added: dict[str, Field] = {}
    own = [index for index, use in draft.uses.items() if use.role in OWN and not use.key]
    for index in sorted(
        own,
        key=lambda index: (draft.uses[index].role == "result", bool(draft.uses[index].describes is not None)),
    ):
        column, use = draft.columns[index], draft.uses[index]
        item = _own_field(
            column,
            use,
            units.get(index) or use.unit or column.unit,
            {*draft.fields, *added},
            bool(draft.fields),
        )
        if isinstance(item, Input) and use.describes is not None:
            item = replace(
                item, kind="property", of=(draft.uses[use.describes].key,), group="Your ingredients"
            )
        added[item.key] = item
        draft.change(index, key=item.key)
    draft.material = draft.material.extended(
        [item for item in added.values() if isinstance(item, Input)],
        [item for item in added.values() if isinstance(item, Output)],
    )


def _describes(column: Column, ingredient: Column) -> bool:
    """Whether a column says "none" in just those rows that have none of an ingredient."""
    used = ingredient.cells.amounts > 0
    if not 3 <= used.sum() <= len(used) - 3:
        return False
    texts = column.cells.texts.fillna("")
    none = (texts == texts[~used].mode().iloc[0]).to_numpy()
    return bool(np.mean(none[~used]) >= 0.9 and np.mean(none[used]) <= 0.1)


def _likely_role(column: Column) -> str:
    """Ingredient or condition. It decides whether a blank is none or unknown, and what makes one mix."""
    if _CONDITION.search(" ".join(words_of(column.header))) or column.unit in ("d", "h", "C", "F"):
        return "condition"
    if column.cells.filled == len(column.cells.raw):
        return "ingredient"
    weighed = column.unit in ("kg/m3", "lb/yd3", "kg", "g", "lb") or is_known(
        parse_header(column.header).name
    )
    named = weighed or vocabulary.ingredient_named(column.words)
    return "ingredient" if named and not column.is_description else "condition"


def _own_field(column: Column, use: ColumnUse, unit: str, taken: Collection[str], shorten: bool) -> Field:
    may_be_age = use.role == "condition" and "age" not in taken and column.cells.numeric
    if may_be_age and [found.key for found in candidates(column, get_material("concrete"))] == ["age"]:
        age = glossary_input("age")
        return replace(age, aliases=(column.header, *age.aliases))
    header = parse_header(column.header)
    has_unit = column.stack and header.unit and header.name and header.at is None and not header.remark
    label = header.name if has_unit else column.header
    if use.category and shorten:
        label = (
            re.sub(
                r"(?i)[ _](actual|batched|amount|content|weight)$|/ ?(cement|binder).*|掺量$|用量$", "", label
            ).strip()
            or label
        )
    if use.covers:
        label = f"Rest of {label}"
    key = "_".join(re.findall(r"[^\W_]+", label.casefold())) or f"column_{column.letter.lower()}"
    misleading = key in (STRENGTH, SPECIMEN_KEY) and use.role != "result" and column.cells.numeric
    if key in taken or key in _RESERVED or misleading:
        key = f"{key}_column_{column.letter.lower()}"
    if use.category:
        return replace(ingredient_input(key, use, label), aliases=(column.header,))
    stored = {"h": "hours", "%": "%"}.get(unit) or (UNITS[unit].si if unit in UNITS else unit_label(unit))
    if use.role == "result":
        curve = "age" if "age" in taken and re.search("strength|强度", vocabulary.plain_words(label)) else ""
        known = get_material("concrete").fields.get(vocabulary.result_named(label) or "")
        is_strength = (
            isinstance(known, Output) and known.unit == "MPa" and not vocabulary.has("not_a_result", label)
        )
        if (
            isinstance(known, Output)
            and is_strength
            and unit in ("", *units_for(known))
            and unit not in (*LOADS, "kPa")
        ):
            directions = {"rises_with": ("age",) if curve else (), "curve": curve, "ignores": ()}
            return replace(known, key=key, label=label, symbol="", aliases=(column.header,), **directions)  # type: ignore[arg-type]
        return Output(key=key, label=label, unit=stored, aliases=(column.header,), curve=curve)
    numbers = column.cells.numbers
    amount = use.role == "ingredient" and column.cells.numeric
    return Input(
        key=key,
        label=label,
        unit=stored if column.cells.numeric else "",
        aliases=(column.header,),
        kind="ingredient" if use.role == "ingredient" else "condition",
        group="Your ingredients" if use.role == "ingredient" else "Your conditions",
        open_choices=not column.cells.numeric,
        low=0 if amount and (stored == "kg/m3" or not (numbers < 0).any()) else -math.inf,
        essential=amount and bool((numbers > 0).all()),  # 0 would be no default for a ratio
    )
