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
from core.importing.header_matching import candidates, looks_measured
from core.importing.headers import is_known, normalised_name, parse_header, words_of
from core.importing.mapping import LABELS, OWN, SCATTER, UNKNOWN, Choices, ColumnUse
from core.importing.table import Column
from core.importing.unit_names import unit_label, unit_named
from core.importing.word_matching import MOST_FIBRE_PERCENT, ingredient_input
from core.materials.registry import get_material, glossary_input
from core.materials.schema import Field, Input, Output

MOST_CHOICES = 30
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


def propose_custom_roles(draft: MappingDraft) -> None:
    """For a material of the user's own, every column that is no label and no result is an input."""
    table = draft.table
    free = [
        draft.columns[index] for index, use in draft.uses.items() if use.role == "ignore" and not use.chosen
    ]
    has_results = any(use.role == "result" for use in draft.uses.values())
    for column in (column for column in free if column.cells.filled and (column.stack or not table.header)):
        if vocabulary.has("scatter", column.header):
            draft.ignore([column.index], SCATTER)
        elif looks_measured(column):
            if not has_results:
                draft.uses[column.index] = ColumnUse("result")
        elif not normalised_name(column.header) and column.cells.filled < len(table.rows) / 2:
            draft.ignore([column.index], "no header")
        elif column.cells.numeric or is_category(column):
            draft.uses[column.index] = ColumnUse(_likely_role(column))
        else:
            draft.uses[column.index] = ColumnUse("id")


def propose_conditions(draft: MappingDraft) -> None:
    """Uses the unknown columns that vary and that say how a mix was cured, or describe an ingredient."""
    unknown = [draft.columns[index] for index, use in draft.uses.items() if use.why == UNKNOWN]
    varying = [
        column
        for column in unknown
        if _varies(column) and (column.cells.numeric or is_category(column) or _names_curing(column))
    ]
    sizes = [
        column for column in varying if column.cells.numeric and vocabulary.has("geometry", column.words)
    ]
    for column in unknown:  # an unknown amount that has a length wherever it is used is a fibre
        small = 0 < column.cells.amounts.max() <= MOST_FIBRE_PERCENT and column.unit in ("", "%")
        small &= not column.is_description and len(set(column.cells.amounts)) > 2
        if small and column not in sizes and any(_describes(size, column) for size in sizes):
            why = "a fibre in per cent, as a size is given wherever it is used"
            draft.uses[column.index] = ColumnUse("ingredient", unit="%", why=why)
    amounts = [draft.columns[index] for index, use in draft.uses.items() if use.role == "ingredient"]
    has_fibre = any(
        (named := vocabulary.ingredient_named(it.words)) and named.category == "fibre" for it in amounts
    )
    for column in (column for column in varying if draft.uses[column.index].why == UNKNOWN):
        words = column.words
        may_describe = column in sizes or not (column.cells.numeric or vocabulary.has("outcome", words))
        described = [it for it in amounts if may_describe and _describes(column, it)]
        of_ingredient = (vocabulary.ingredient_named(words) and vocabulary.has("description", words)) or (
            column in sizes and has_fibre
        )
        if described:
            draft.uses[column.index] = ColumnUse(
                "condition", describes=described[0].index, why=f"it describes {described[0].header}"
            )
        elif (of_ingredient or vocabulary.has("condition", words)) and 2 * column.cells.filled > len(
            column.cells.raw
        ):
            draft.uses[column.index] = ColumnUse("condition", why="it varies, and may affect the results")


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
        item = _own_field(column, use, units.get(index) or use.unit or column.unit, {*draft.fields, *added})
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


def _varies(column: Column) -> bool:
    return column.cells.texts.nunique() > 1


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


def _own_field(column: Column, use: ColumnUse, unit: str, taken: Collection[str]) -> Field:
    may_be_age = use.role == "condition" and "age" not in taken and column.cells.numeric
    if may_be_age and [found.key for found in candidates(column, get_material("concrete"))] == ["age"]:
        age = glossary_input("age")
        return replace(age, aliases=(column.header, *age.aliases))
    header = parse_header(column.header)
    has_unit = column.stack and header.unit and header.name and header.at is None and not header.remark
    label = header.name if has_unit else column.header
    if use.category:
        label = (
            re.sub(
                r"(?i)[ _](actual|batched|amount|content|weight)$|/ ?(cement|binder).*|掺量$|用量$", "", label
            ).strip()
            or label
        )
    if use.covers:
        label = f"Rest of {label}"
    key = "_".join(re.findall(r"[^\W_]+", label.casefold())) or f"column_{column.letter.lower()}"
    if key in taken or key in _RESERVED:
        key = f"{key}_column_{column.letter.lower()}"
    if use.category:
        return replace(ingredient_input(key, use, label), aliases=(column.header,))
    stored = {"h": "hours", "%": "%"}.get(unit) or (UNITS[unit].si if unit in UNITS else unit_label(unit))
    if use.role == "result":
        curve = "age" if "age" in taken and re.search("strength|强度", vocabulary.plain_words(label)) else ""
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
