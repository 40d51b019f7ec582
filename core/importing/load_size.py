"""A plant weighs a whole load. Its tickets are divided by the load's size before they are read."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from core.common.messages import msg
from core.common.units import CUBIC_YARD
from core.importing import vocabulary
from core.importing.column_mapping import by_headers
from core.importing.headers import parse_header
from core.importing.mapping import Choices, Mapping, by_mass, category_of
from core.importing.table import Column, Table
from core.importing.unit_names import SHARES, US
from core.importing.usual_ranges import TOTAL_MASSES
from core.materials.categories import ADMIXTURE
from core.materials.schema import Material

_SIZE = re.compile(
    r"((load|batch|batched|delivered|ticket) )?(size|volume|vol|qty|quantity|yards|yardage)"
    r"( (m3|yd3|cy|yds?))?|(load |batch )?(m3|yd3|cy|cum)|方量|生产方量"
)
_PER_VOLUME = re.compile(r"(?i)/ ?(m|yd|cy|cu|ft)|\bper\b|pcy|pcf|m-3|m⁻³|%|cwt")


def per_unit_volume(table: Table, material: Material, choices: Choices) -> Table:
    """The table with its weights per m³ or yd³, where they are per load; else the table as it is."""
    sizes = [
        it
        for it in table.columns
        if _SIZE.fullmatch(vocabulary.plain_words(it.words)) and it.cells.typical > 0
    ]
    if not sizes or not by_mass(material):
        return table
    mapping = by_headers(table, material, choices)
    uses = mapping.uses
    weights = [column for column in table.columns if _is_weight(column, mapping, sizes[0])]
    solids = [
        it for it in weights if category_of(mapping.fields.get(uses[it.index].key)) not in ("", *ADMIXTURE)
    ]
    american = any(column.unit in US for column in weights)
    for size in (it for it in sizes if uses[it.index].role != "ignore" or not uses[it.index].chosen):
        volumes = _volumes(size, american)
        if solids and _is_per_load(solids, volumes):
            binders = [
                it for it in solids if category_of(mapping.fields[uses[it.index].key]) in material.binder
            ]
            return _divided(
                table,
                weights,
                size,
                volumes,
                american,
                sum((it.cells.amounts for it in binders), np.zeros(len(volumes))),
            )
    return table


def load_volumes(table: Table, mapping: Mapping) -> np.ndarray | None:
    """Each row's size in m³, if the weights were divided by it or its header gives its unit."""
    american = any(use.unit in US for use in mapping.uses.values() if use.role == "ingredient")
    for size in (it for it in table.columns if _SIZE.fullmatch(vocabulary.plain_words(it.words))):
        in_yards, in_metres = (
            re.search(it, size.header.casefold()) for it in (r"yd|yard|\bcy\b", "m3|m³|cum")
        )
        if size.cells.typical > 0 and (in_yards or in_metres or size.index == table.divided_by):
            yards = bool(in_yards) or american
            return _volumes(size, yards) * (CUBIC_YARD if yards else 1)
    return None


def is_per_volume(column: Column) -> bool:
    return bool(_PER_VOLUME.search(column.header))


def _is_weight(column: Column, mapping: Mapping, size: Column) -> bool:
    """Whether a column is an ingredient or a total, or unknown and in step with the size of the load."""
    use = mapping.uses[column.index]
    if is_per_volume(column) or use.unit in SHARES or column is size:
        return False
    if category_of(mapping.fields.get(use.key)) or vocabulary.total_named(column.words):
        return True
    used = (column.cells.amounts > 0) & (size.cells.amounts > 0)
    if use.role != "ignore" or not used.any():
        return False
    sizes = np.log(size.cells.amounts[used])
    named = column.unit in ("kg", "lb") and (not sizes.std() or used.sum() < 4) and column.cells.typical > 100
    return bool(named or _in_step(column, size.cells.amounts))


def _in_step(column: Column, others: np.ndarray) -> bool:
    """Whether a column's amounts rise and fall with others, such as the size of the load."""
    used = (column.cells.amounts > 0) & (others > 0)
    amounts, sizes = np.log(column.cells.amounts[used]), np.log(others[used])
    return bool(used.any() and (amounts - sizes).std() < 0.7 * amounts.std())


def _volumes(size: Column, american: bool) -> np.ndarray:
    """In yd³ for weights in US units, and else in m³."""
    header = size.header.casefold()
    metres = 1e-3 if size.unit == "L" else 1.0 if re.search(r"m3|m³|cum", header) else None
    if metres is None and not american:  # weights without a unit are per whatever the size is in
        metres = 1.0
    scale = 1.0 if metres is None else metres / CUBIC_YARD if american else metres
    return np.where(size.cells.numbers > 0, size.cells.numbers * scale, np.nan)


def _is_per_load(solids: list[Column], volumes: np.ndarray) -> bool:
    total = sum(column.cells.amounts * (1e-3 if column.unit == "g" else 1) for column in solids)
    rows = ~np.isnan(volumes) & (total > 0)
    if not rows.any():
        return False
    per_load, per_volume = np.asarray(total)[rows], np.asarray(total)[rows] / volumes[rows]
    misfit, misfit_undivided = (
        min(float(np.median(np.abs(np.log(masses / usual)))) for usual in TOTAL_MASSES)
        for masses in (per_volume, per_load)
    )
    steadier = np.log(per_volume).std() < 0.5 * np.log(per_load).std()
    return bool(
        steadier or misfit < min(0.2, misfit_undivided) or (per_load.min() > 5000 and len(per_load) > 1)
    )


def _divided(
    table: Table, weights: list[Column], size: Column, volumes: np.ndarray, american: bool, binder: np.ndarray
) -> Table:
    def per_volume(column: Column) -> Column:
        ounces = american and parse_header(column.header).remark == "oz"
        ounces = ounces and (_in_step(column, size.cells.amounts) or _in_step(column, binder))
        return replace(
            column,
            stack=(*column.stack, "(fl oz/yd3)") if ounces else column.stack,
            cells=replace(column.cells, numbers=column.cells.numbers / np.nan_to_num(volumes, nan=1)),
        )

    columns = tuple(per_volume(it) if it in weights else it for it in table.columns)
    note = msg("weights_per_load", f"The weights are per load, and are divided by {size.header}.")
    return replace(table, columns=columns, notes=(*table.notes, note), divided_by=size.index)
