"""The sheet of mixes to test next."""

from __future__ import annotations

from pathlib import Path

import pandas as pd

from app.lab.purposes import purposes
from app.predict.text import TextRows
from core.common import units
from core.common.errors import InputError
from core.datasets.dataset import Dataset
from core.datasets.defaults import usual_value
from core.design.experiments import MANY_MIXES, ExperimentBounds, propose
from core.importing.headers import header_of
from core.materials.schema import Input, Material, in_sentence, is_blank
from dao.tables.table_output import write_table

_MOST_LEVELS = 8  # a condition with more values than this was recorded, not set
_PURPOSE = "settles"  # the column that says what each mix would settle


def default_bounds(
    material: Material, dataset: Dataset | None, trials: pd.DataFrame | None = None
) -> ExperimentBounds:
    """Each ingredient over its range in the data, and each condition over the values that the lab uses.

    With many mixes, a range runs from the 5th to the 95th percentile. Other inputs are at their default.
    """
    ranges, choices = {}, {}
    levels = _lab_levels(material, _own_tests(dataset, trials))
    tail = 0.05 if dataset and dataset.mixes.nunique() >= MANY_MIXES else 0.0
    for item in dataset.inputs if dataset else material.inputs:
        usual = usual_value(dataset, item) if dataset else item.usual
        if item.kind == "ingredient" and item.is_choice:
            choices[item.key] = dataset.tested.choices[item.key] if dataset else item.choices
        elif item.kind == "ingredient" and dataset:
            low, high = dataset.included[item.key].quantile([tail, 1 - tail], interpolation="nearest")
            ranges[item.key] = float(low), float(high)
        elif item.key in levels:
            ranges[item.key] = levels[item.key][0], levels[item.key][-1]
        elif usual is not None and not is_blank(usual):
            if isinstance(usual, str):
                choices[item.key] = (usual,)
            else:
                ranges[item.key] = usual, usual
    return ExperimentBounds(ranges, choices, levels)


def _own_tests(dataset: Dataset | None, trials: pd.DataFrame | None) -> pd.DataFrame:
    """The tests of this lab's materials, which published rows and the built-in demos are not."""
    is_own = dataset and dataset.provenance.is_users
    parts = [dataset.included if dataset and is_own else None, trials]
    return pd.concat([pd.DataFrame(), *(part for part in parts if part is not None)], ignore_index=True)


def _lab_levels(material: Material, tests: pd.DataFrame) -> dict[str, tuple[float, ...]]:
    """By numeric condition, the values that the lab sets. An age or cycle count must be a common one."""
    levels, repeated = {}, {output.curve for output in material.outputs}
    for item in material.inputs:
        if item.kind != "condition" or item.is_choice or item.key not in tests:
            continue
        counts = tests[item.key].value_counts()
        if item.key in repeated:
            counts = counts[counts >= counts.max() / 3]
        if len(counts) and (item.key in repeated or len(counts) <= _MOST_LEVELS):
            levels[item.key] = tuple(sorted(map(float, counts.index)))
    return levels


def next_tests(
    material: Material,
    dataset: Dataset | None,
    bounds: ExperimentBounds,
    count: int,
    trials: pd.DataFrame | None = None,
    system: units.System = "SI",
) -> pd.DataFrame:
    """The mixes to test, with a row for each age, and a sentence on what each would settle."""
    if not material.inputs:
        raise InputError("A material of your own has no inputs until you import a table of it.")
    for item in dataset.inputs if dataset else material.inputs:
        low, high = bounds.ranges.get(item.key, (0, 0))
        if low > high:
            raise InputError(f"{item.label}: the minimum is above the maximum.", item.key)
        if item.essential and not item.is_choice and high <= 0:
            raise InputError(f"Give a range for {in_sentence(item.label)} ({item.key}).", item.key)
    measured = dataset.included if dataset and not dataset.provenance.simulated else pd.DataFrame()
    known = _own_tests(dataset, trials)
    mixes = propose(material, bounds, count, known, measured, system=system)
    reasons = purposes(material, bounds, mixes.drop_duplicates("mix").set_index("mix"), known, system)
    return mixes.assign(**{_PURPOSE: mixes["mix"].map(reasons)})


def purpose_lines(mixes: pd.DataFrame) -> list[str]:
    """For each mix, its name and what it would settle."""
    return list(dict.fromkeys(mixes["mix"] + ": " + mixes[_PURPOSE]))


def sheet_rows(material: Material, mixes: pd.DataFrame, system: units.System) -> TextRows:
    """A row for each mix, with its ages or cycles in one cell. What all the mixes share comes last."""
    table = _sheet(material, mixes, system)
    constant = [name for name in table if name != "Mix" and table[name].nunique() <= 1]
    for item in material.inputs:
        if item.key in mixes and item.key in {output.curve for output in material.outputs}:
            values = mixes[item.key].drop_duplicates()
            texts = map(units.duration if item.unit == "d" else units.plain, values)
            table = table.drop(columns=header_of(item, system)).assign(**{item.label: ", ".join(texts)})
    table = table.drop_duplicates("Mix")[sorted(table, key=lambda name: name in constant)]
    return list(table), [["" if pd.isna(cell) else _text(cell) for cell in row] for row in table.to_numpy()]


def save_sheet(material: Material, mixes: pd.DataFrame, path: Path, system: units.System = "SI") -> None:
    """Write the mixes with an empty column for each result, to fill in and import again."""
    results = {header_of(item, system): None for item in material.outputs}
    table = _sheet(material, mixes, system)
    for item in material.inputs:
        if item.unit == "d" and item.key in mixes and (mixes[item.key] < 1).any():  # 2 h, not 0.08333 d
            table[header_of(item, system)] = mixes[item.key].map(units.duration)
    write_table(table.assign(Note=mixes[_PURPOSE], **results), path, "Tests")


def _sheet(material: Material, mixes: pd.DataFrame, system: units.System) -> pd.DataFrame:
    columns = {"Mix": mixes["mix"]}
    items: list[Input] = [item for item in material.inputs if item.key in mixes]
    for item in items:
        unit, values = units.shown(item.unit, system), mixes[item.key]
        if not item.is_choice:
            values = unit.from_si(values).map(lambda value: float(f"{value:.4g}"))
        columns[header_of(item, system)] = values
    return pd.DataFrame(columns)


def _text(cell: object) -> str:
    return units.plain(cell) if isinstance(cell, float) else str(cell)
