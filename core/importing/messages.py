"""How a reading is told to the user."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from core.common.messages import msg
from core.common.text import counted, listed
from core.importing.grid import rows_text
from core.importing.mapping import ColumnUse, Mapping, axis_of, by_mass, fields_of, is_choice
from core.importing.reasons import Why
from core.importing.record_columns import possible_amounts
from core.importing.rows import Rows
from core.importing.table import Table
from core.importing.unit_names import PER_BATCH, conversion, unit_label
from core.materials.categories import category_choices
from core.materials.registry import get_material
from core.materials.schema import STRENGTH, Input, Output, in_sentence
from core.mixes.air import AIR_KEY

_AN_INPUT = "an input"


def use_text(mapping: Mapping, use: ColumnUse) -> str:
    """As in "compressive_strength at 7 d", or "crushed_sand (fine_aggregate)"."""
    axis = axis_of(mapping.material)
    if use.category and use.key not in get_material(mapping.material.id).fields:
        return f"{use.key} ({use.category})"
    return f"{use.key} at {axis.text(use.at)}" if axis and use.at is not None else use.key


def roles(table: Table, mapping: Mapping) -> list[str]:
    """A line for each role, with its columns."""
    found = defaultdict(list)
    for column in table.columns:
        use = mapping.uses[column.index]
        key = use_text(mapping, use)
        found[use.role].append(column.header if key in ("", column.header) else f"{column.header} -> {key}")
    titles = {"ingredient": "Ingredients", "condition": "Conditions", "result": "Results", "group": "Groups"}
    titles |= {"id": "Ids", "date": "Dates", "ignore": "Ignored"}
    return [f"{title}: {'; '.join(found[role])}" for role, title in titles.items() if found[role]]


def mapping_notes(table: Table, mapping: Mapping) -> list[str]:
    """Whatever was decided without the sheet or the user saying so."""
    notes, unused, assumed, fractions = [], defaultdict(list), defaultdict(list), []
    own, converted = defaultdict(list), defaultdict(list)
    declared = fields_of(get_material(mapping.material.id))
    for column in table.columns:
        use = mapping.uses[column.index]
        if use.role == "ignore":
            if column.cells.filled:
                unused[use.why.value or "as you chose"].append(column.header)
            continue
        if use.why and use.role == "id" and not use.key:
            notes.append(
                msg(
                    "kept_as_no_input",
                    f"{column.header} is kept with the rows, and is no input: {use.why.value}.",
                )
            )
        elif use.why:
            taken_as = use_text(mapping, use) or use.role
            if use.key in mapping.fields and use.key not in declared and use.role != "result":
                taken_as = _own_use_text(use)
            elif use.role == "id":
                taken_as = f"the {use.key.replace('_', ' ')}"
            notes.append(msg("column_taken_as", f"{column.header} is taken as {taken_as}: {use.why.value}."))
        elif use.key in mapping.fields and use.key not in declared and declared and not use.chosen:
            own[_own_use_text(use)].append(column.header)
        if column.cells.count and (change := _conversion_text(table, mapping, use)):
            converted[change].append(column.header)
        if use.assumed and column.header != use.key:
            assumed[use.unit].append(column.header)
        if use.key in mapping.fields and column.cells.guessed and "," in column.cells.unsure:
            notes.append(
                msg("comma_separates_thousands", f"{column.header}: a comma is taken to separate thousands.")
            )
        bare = column.cells.bare
        if use.unit == "%" and use.key not in declared and len(bare) and np.abs(bare).max() <= 1:
            fractions.append(column.header)
    notes += [
        f"{listed(headers)} {'is' if len(headers) == 1 else 'are each'} used as {text}."
        for text, headers in own.items()
    ]
    notes += [f"{change}: {'; '.join(headers)}." for change, headers in converted.items()]
    notes += [f"Not used ({why}): {'; '.join(headers)}." for why, headers in unused.items()]
    notes += [
        f"Without a unit, so taken as {unit_label(unit)}: {'; '.join(found)}."
        for unit, found in assumed.items()
    ]
    if fractions:
        notes.append(
            msg(
                "perhaps_fractions",
                f"Marked % but never above 1, so perhaps fractions: {'; '.join(fractions)}. They are kept as "
                "written: type them the same way to predict, or set their unit to fraction.",
            )
        )
    return notes


def _conversion_text(table: Table, mapping: Mapping, use: ColumnUse) -> str:
    """How a column's numbers become SI units, as the start of a note; "" if there is nothing to say."""
    item = mapping.fields.get(use.key)
    if item is None or is_choice(item):
        return ""
    change = conversion(use.unit, item)
    scaled = table.divided_by is not None or any(it.unit == PER_BATCH for it in mapping.uses.values())
    if item.unit == "kg/m3" and use.unit in ("kg", "lb") and not scaled:
        return "Taken as kg in a cubic metre" if use.unit == "kg" else "Taken as lb in a cubic yard"
    return change and f"Converted {change}"


def _own_use_text(use: ColumnUse) -> str:
    if use.role == "result":
        return "a result of its own"
    if use.category:
        return f"an ingredient of its own ({in_sentence(category_choices()[use.category])})"
    return "an input of its own"


def missing_for_dataset(table: Table, mapping: Mapping) -> list[str]:
    """What a table lacks to be a dataset of the mapping's material, or to be added to a record."""
    keys = {use.key for use in mapping.uses.values()}
    needs_results = table.is_log or not (table.of_record and "sample" in keys)
    if mapping.is_record and _is_register(table, mapping):
        lacks = [it for it in missing(mapping, (), needs_results) if it != _AN_INPUT]
        return lacks if keys & {"sample", "date"} else [*lacks, "the ticket (sample)"]
    essential = tuple(item for item in get_material(mapping.material.id).inputs if item.essential)
    return missing(mapping, essential, needs_results)


def _is_register(table: Table, mapping: Mapping) -> bool:
    """Whether a record has no proportions, and no columns that may be those.

    It serves for quality control.
    """
    amounts = [use for use in mapping.uses.values() if use.role == "ingredient" and use.key != AIR_KEY]
    unknown = possible_amounts(it for it in table.columns if mapping.uses[it.index].why is Why.UNKNOWN)
    of_concrete = by_mass(mapping.material) and STRENGTH in mapping.keys
    return table.is_log or ((of_concrete or table.of_record) and not amounts and len(unknown) < 2)


def missing(mapping: Mapping, wanted: tuple[Input, ...], results: bool) -> list[str]:
    """What a table must have a column for, and has none."""
    held = mapping.supplied
    lacks = [f"{in_sentence(item.label)} ({item.key})" for item in wanted if item.key not in held]
    kinds = {isinstance(mapping.fields[key], Output) for key in mapping.keys}
    if not lacks and False not in kinds:
        lacks.append(_AN_INPUT)
    if results and True not in kinds:
        examples = [f"{in_sentence(item.label)} ({item.key})" for item in mapping.material.outputs]
        lacks.append(f"a result, such as {examples[0]}" if examples else "a result")
    return lacks


def row_faults(rows: Rows) -> dict[str, dict[int, str]]:
    """What became of the rows that have a fault, each with its reasons by row."""
    return {
        "Left out": rows.left_out,
        "Result left out": rows.lost,
        "Stored but excluded": rows.doubted,
    } | rows.of_record


def row_notes(title: str, reasons: dict[int, str], most: int | None = None) -> list[str]:
    """Rows under their reasons. `most` caps the lines, for a table in which nearly every row is at fault."""
    grouped = defaultdict(list)
    for row, reason in reasons.items():
        grouped[reason].append(row)
    lines = [
        f"{title}, {rows_text(rows, len(rows))}: {reason}" for reason, rows in list(grouped.items())[:most]
    ]
    if rest := [row for rows in list(grouped.values())[len(lines) :] for row in rows]:
        others = counted(len(grouped) - len(lines), "other reason")
        lines.append(f"{title}, for {others}: {rows_text(rest, len(rest))}.")
    return lines
