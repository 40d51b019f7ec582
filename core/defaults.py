"""What an input is taken to be when the user leaves it out."""

from __future__ import annotations

import math

import pandas as pd

from core import units
from core.dataset import Dataset
from core.errors import InputError
from core.materials import Input, Mix, Value, in_sentence
from core.survey import mix_of


def usual_value(dataset: Dataset, item: Input) -> Value:
    """None of an ingredient, or entrapped air. Else the material's usual value if tested, or the data's."""
    survey = dataset.survey
    if item.key in survey.fixed:
        return survey.usual[item.key]
    if item.kind == "ingredient" and not item.is_choice:
        return math.nan if item.essential or item.positive else item.usual or 0.0
    if isinstance(item.usual, str):
        tested = item.usual in survey.choices[item.key]
    else:
        tested = (
            item.usual is not None and survey.ranges[item.key][0] <= item.usual <= survey.ranges[item.key][1]
        )
    return item.usual if tested and item.usual is not None else survey.usual[item.key]


def completed(dataset: Dataset, rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows with every input of the dataset, and which cells were filled in.

    A blank condition or property stays blank where the data has blanks too, as the models know those.
    An essential ingredient stays blank, for the caller to refuse.
    """
    rows, filled = rows.copy(), pd.DataFrame(False, rows.index, [item.key for item in dataset.inputs])
    for item in sorted(dataset.inputs, key=lambda item: bool(item.of)):
        key, absent = item.key, item.key not in rows
        column = pd.Series(math.nan, rows.index) if absent else rows[key]
        column = column.astype(object).mask(column == "") if item.is_choice else column.astype(float)
        blank = column.isna()
        if described := [name for name in item.of if name in filled]:
            unused = ~rows[described].gt(0).any(axis=1)
            none = dataset.survey.without[key]  # a fibre of length 0 is one whose length is not given
            blank = (blank | (column == none)) & ~unused
            column = column.mask(blank).mask(unused, none)
        if absent or item.kind == "ingredient" or not dataset.survey.has_blanks[key]:
            column = column.mask(blank, usual_value(dataset, item))
            filled[key] = blank & column.notna()
        rows[key] = column
    return rows, filled


def lacking(dataset: Dataset, rows: pd.DataFrame) -> pd.Series:
    """For each completed row, the key of an ingredient that it cannot do without, or ""."""
    keys = pd.Series("", rows.index)
    for item in reversed(dataset.inputs):
        if item.kind == "ingredient" and not item.is_choice:
            keys[rows[item.key].isna()] = item.key
    return keys


def complete_mix(dataset: Dataset, mix: Mix) -> tuple[Mix, tuple[str, ...]]:
    """One mix with every input, and the keys of those that took a default."""
    rows, filled = completed(dataset, pd.DataFrame([mix], index=[0]))
    if key := lacking(dataset, rows).iloc[0]:
        raise InputError(f"{dataset.material.input(key).label} ({key}) is needed: no mix is without it.", key)
    inputs = [item for item in dataset.material.inputs if item.key in rows]
    return mix_of(rows.iloc[0], inputs), tuple(filled.columns[filled.iloc[0]])


def defaults_text(dataset: Dataset, mix: Mix, keys: tuple[str, ...], system: units.System = "SI") -> str:
    items = [dataset.material.input(key) for key in keys]
    taken = ", ".join(f"{in_sentence(item.label)} {item.text(mix[item.key], system)}" for item in items)
    return f"Not given, so taken as: {taken}." if keys else ""
