"""Whether a table is a plant's record, and the columns that only a record has."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from core.importing import vocabulary
from core.importing.draft import MappingDraft
from core.importing.header_matching import may_be_amount
from core.importing.mapping import ColumnUse, by_mass, label_use
from core.importing.reasons import Why
from core.importing.table import Column
from core.materials.schema import STRENGTH
from core.mixes.air import AIR_KEY
from core.records.columns import ACCELERATED, CURING, DELIVERY_TEMPERATURE, FIELD, TIME, VOID

STANDARD = "standard"
_TIME_OF_CASTING = re.compile(
    r"(?i)(?!.*(test|break|crush|arriv|leav|left|return|set))(.*(time|zeit|hora|时间).*)"
)


def holds_record(draft: MappingDraft) -> bool:
    """Whether the rows are dated loads, or the strengths of loads by their mix codes."""
    keys = {use.key for use in draft.uses.values()}
    if draft.table.of_record or ("sample" in keys and keys & {"date", "test_date"}):
        return True
    named = "date" in keys or ("sample" in keys and not _amounts(draft))
    return (
        by_mass(draft.material) and STRENGTH in keys and named and bool(keys & {"mix", "specified_strength"})
    )


def settle_record(draft: MappingDraft) -> None:
    amounts, free = _amounts(draft), [index for index, use in draft.uses.items() if not use.chosen]
    of_log = draft.table.is_log or all(
        draft.category(index) == "water" and vocabulary.has("added_water", draft.columns[index].words)
        for index in amounts
    )
    for index in free:
        column, use = draft.columns[index], draft.uses[index]
        if use.key == "temperature" and draft.holding("sample") and by_mass(draft.material):
            draft.uses[index] = _temperature_use(draft, column)
        elif of_log and index in amounts and by_mass(draft.material):
            draft.uses[index] = ColumnUse("id", why=_why_kept(draft, column))
        elif label := _label(column, use, of_log):
            draft.uses[index] = label_use(label)
    unknown = [index for index in free if draft.uses[index].why is Why.UNKNOWN]
    if of_log and (draft.table.of_record or len(possible_amounts(draft.columns[it] for it in unknown)) < 2):
        draft.uses |= {index: ColumnUse("id") for index in unknown}


def possible_amounts(unknown: Iterable[Column]) -> list[Column]:
    return [column for column in unknown if may_be_amount(column) and column.cells.typical]


def curing_methods(texts: pd.Series) -> pd.Series:
    """STANDARD, FIELD or ACCELERATED for each cell that names one; any other cell as it is."""
    return texts.map({text: _curing_method(text) or text for text in texts.dropna().unique()}).astype("str")


def _curing_method(text: str) -> str:
    groups = {FIELD: "field_cured", ACCELERATED: "accelerated", STANDARD: "standard_cured"}
    return next((method for method, words in groups.items() if vocabulary.has(words, text)), "")


def _amounts(draft: MappingDraft) -> list[int]:
    return [index for index, use in draft.uses.items() if use.role == "ingredient" and use.key != AIR_KEY]


def _why_kept(draft: MappingDraft, column: Column) -> Why:
    """Of an amount in a break log. Water that was added on site counts, if its header gives the unit."""
    added = draft.category(column.index) == "water" and vocabulary.has("added_water", column.words)
    known = column.unit in ("gal/yd3", "lb", "L", "kg", "kg/m3", "L/m3", "lb/yd3")
    return Why.SITE_WATER if added and known and draft.table.of_record else Why.WITHOUT_WEIGHTS


def _temperature_use(draft: MappingDraft, column: Column) -> ColumnUse:
    """Beside a ticket, a temperature is that of the fresh concrete unless its header says otherwise."""
    use = draft.uses[column.index]
    if vocabulary.has("curing", column.words):
        return use
    if vocabulary.has("weather", column.words):
        return ColumnUse("id", why=Why.WEATHER)
    if DELIVERY_TEMPERATURE in draft.fields and not draft.holding(DELIVERY_TEMPERATURE):
        return replace(use, key=DELIVERY_TEMPERATURE, why=Why.DELIVERY)
    return ColumnUse("id", why=Why.DELIVERY)


def _label(column: Column, use: ColumnUse, of_log: bool) -> str:
    """The label of a column that has no other use yet; "" if it is none of a record's."""
    if use.key or use.role not in ("ignore", "id", "date") or not column.cells.filled:
        return ""
    if vocabulary.has("void_header", column.words):
        return VOID
    if column.cells.numeric:
        return ""
    texts = column.cells.texts.dropna()
    if _TIME_OF_CASTING.fullmatch(column.header) and texts[:50].str.match(r"\d\d?:\d\d").mean() > 0.8:
        return TIME
    # In a lab's own series the curing is varied on purpose, and is a condition.
    methods = {_curing_method(text) for text in texts.unique()[:30]}
    told_apart = {FIELD, STANDARD} <= methods <= {FIELD, STANDARD, ACCELERATED} and texts.str.len().min() > 1
    named = vocabulary.has("curing", column.words) and (of_log or FIELD in methods or methods == {STANDARD})
    return CURING if told_apart or (named and methods != {""}) else ""
