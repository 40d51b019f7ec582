"""A reading in the few figures by which an engineer would check it."""

from __future__ import annotations

from app.importing.reading import Reading
from app.importing.summary import mean_totals, with_results
from core.common import units
from core.common.text import counted, names_text
from core.materials.categories import AGGREGATE
from core.materials.schema import in_sentence

_MOST_NAMED = 5


def headline(reading: Reading) -> str:
    """The material, the results, and the counts of tests and mixes."""
    dataset = reading.draft.for_verdicts
    if dataset.included.empty or not dataset.outputs:
        return ""
    results = names_text([in_sentence(it.label) for it in dataset.outputs], _MOST_NAMED)
    mixes = counted(dataset.mixes.nunique(), "mix", "mixes")
    return f"{reading.base.label}: {counted(len(with_results(dataset)), 'test')} of {mixes}, with {results}."


def average_mix(reading: Reading, system: units.System) -> str:
    """So that a missing ingredient or a wrong unit shows at a glance."""
    totals, unit = mean_totals(reading.draft), units.shown("kg/m3", system)
    if not totals or not totals["mass"] > 0:
        return ""
    names = [name for name in ("binder", "water", *AGGREGATE) if totals[name]]
    parts = ", ".join(f"{name.replace('_', ' ')} {unit.number(totals[name])}" for name in names)
    text = f"The average mix weighs {unit.text(totals['mass'])}{f': {parts}' if parts else ''}."
    has_ratio = totals["binder"] and totals["water"]
    return f"{text} Water/binder is {totals['water'] / totals['binder']:.2f}." if has_ratio else text


def left_out(reading: Reading) -> str:
    rows = len(reading.rows.left_out) + len(reading.rows.doubted)
    unused = [
        column.header
        for table, mapping in reading.mapped
        for column in table.columns
        if mapping.uses[column.index].role == "ignore" and column.cells.filled
    ]
    if not rows and not unused:
        return "Nothing is left out."
    of_rows = [f"{counted(rows, 'row is', 'rows are')} left out."] if rows else []
    return " ".join([*of_rows, *([f"Not used: {names_text(unused, _MOST_NAMED)}."] if unused else [])])
