"""The sheet of a round: what to weigh out and cast, and the blanks that the lab fills in."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

import pandas as pd

from app.trials.rounds import SPECIMENS, needed_volume
from app.trials.text import amount_text, batched
from core.common import units
from core.common.cells import TextRows, joined
from core.common.errors import InputError
from core.common.messages import msg
from core.common.text import listed
from core.design.specification import SLUMP
from core.importing.headers import header_of
from core.materials.categories import ADMIXTURE, AGGREGATE
from core.materials.parsing import parse_number
from core.materials.schema import STRENGTH, Field, Output, in_sentence
from core.materials.specimens import specimen_text
from core.mixes.air import AIR_KEY
from core.mixes.batch_weights import VOLUMES
from core.trials import entries
from core.trials.entries import TRIAL, batch_lines, weighed_key
from core.trials.series import Series, Trial

_POUND = units.Unit("lb", "lb", "kg", units.POUND)
_UNIT_WEIGHT = units.Unit("lb/ft3", "lb/ft³", "kg/m3", 27 * units.POUND / units.CUBIC_YARD, decimals=1)
_BETWEEN_SPECIMENS = re.compile(r"\s*;\s*|,?\s+(?=\d)")
_MOST_APART = 2  # specimens of one test, or a weight and its target, never differ by this factor


@dataclass(frozen=True)
class Weight:
    """An ingredient on the sheet, with a figure for each trial, in the units shown."""

    field: Field  # of what was weighed
    design: list[str]  # per unit volume
    target: list[str]  # in the batch, corrected for moisture


def unit_of(field: Field, system: units.System) -> units.Unit:
    own = {it.si: it for it in (_POUND, _UNIT_WEIGHT) if system == "US"}
    return own.get(field.unit) or units.shown(field.unit, system)


def title_of(field: Field, system: units.System) -> str:
    return unit_of(field, system).titled(field.label)


def test_fields(series: Series) -> list[Field]:
    """The blanks of a trial beside its weights, in the order in which they are filled in."""
    results = entries.result_fields(series)
    fresh = [it for it in results if it.key in series.proportioning.rules.workability]
    added = [entries.WATER_ADDED] if not series.proportioning.why_no_masses else []
    return [
        entries.CAST,
        *added,
        *fresh,
        entries.AIR,
        entries.DENSITY,
        *(it for it in results if it not in fresh),
    ]


def weights(series: Series, trials: Sequence[Trial], system: units.System) -> list[Weight]:
    lines = [{it.ingredient.key: it for it in batch_lines(series, trial)} for trial in trials]
    found, per_volume = [], units.shown("kg/m3", system)
    for key, item in series.proportioning.ingredients.items():
        if any(key in it for it in lines):
            field = Field(key=weighed_key(key), label=item.label, unit="kg", low=0)
            design = [
                units.plain(per_volume.from_si(it[key].design), 3 + (it[key].design >= 500))
                if key in it
                else ""
                for it in lines
            ]
            target = [
                units.plain(unit_of(field, system).from_si(it[key].weight), 4 - (it[key].weight < 1))
                if key in it
                else ""
                for it in lines
            ]
            found.append(Weight(field, design, target))
    return found


def entry_text(trial: Trial, field: Field, system: units.System) -> str:
    values = trial.entries.get(field.key, ())
    if field is entries.CAST:
        return "".join(date.fromordinal(int(it)).isoformat() for it in values)
    return joined(" ", map(unit_of(field, system).amount, values))


def with_typed(series: Series, trial: Trial, typed: Mapping[str, str], system: units.System) -> Trial:
    """The trial with these entries, by their keys. A blank removes one. Raises InputError for a bad one."""
    lines = {weighed_key(it.ingredient.key): it for it in batch_lines(series, trial)}
    fields = {
        it.key: it for it in (*test_fields(series), *(it.field for it in weights(series, [trial], system)))
    }
    water = sum(it.design for it in lines.values() if it.ingredient.category == "water") * trial.order.mixed
    found = dict(trial.entries)
    for key, text in typed.items():
        try:
            if text.strip() and key not in fields:
                raise InputError(
                    "An entry is for an ingredient or a test that this mix does not have.",
                    name="entry_not_in_mix",
                )
            found[key] = values = _parsed(fields[key], text.strip(), system) if text.strip() else ()
            line = lines.get(key)
            if (
                values
                and line
                and line.ingredient.category not in ADMIXTURE
                and not 1 / _MOST_APART < values[0] / line.weight < _MOST_APART
            ):
                target = unit_of(fields[key], system)
                raise InputError(
                    f"{fields[key].label}: '{text}' is far from the {target.text(line.weight)} to "
                    "weigh out. Check its unit.",
                    name="weight_far_from_target",
                )
            if values and key == entries.WATER_ADDED.key and abs(values[0]) > water / _MOST_APART:
                raise InputError(
                    f"Water added: '{text}' is more than half of the batch's water. Check its unit.",
                    name="too_much_water_added",
                )
        except InputError as error:
            raise InputError(f"{trial.name}: {error}", key, name="bad_trial_entry") from None
    return replace(trial, entries={key: it for key, it in found.items() if it})


def _parsed(field: Field, text: str, system: units.System) -> tuple[float, ...]:
    if field is entries.CAST:
        try:
            return (float(date.fromisoformat(text[:10]).toordinal()),)
        except ValueError:
            raise InputError(
                f"Type the date cast as {date.today()}, not as '{text}'.", name="bad_date"
            ) from None
    unit = unit_of(field, system)
    if field.unit == "kg" or unit is _UNIT_WEIGHT:
        low, high = (round(unit.from_si(it), 0) for it in (field.low, field.high))
        return (unit.to_si(parse_number(replace(field, unit=unit.label, low=low, high=high), text)),)
    values = tuple(parse_number(field, it, system) for it in _BETWEEN_SPECIMENS.split(text) if it)
    if values and max(values) > _MOST_APART * min(values) > 0:
        raise InputError(
            f"{field.label}: the specimens '{text}' differ too much to be one test.",
            name="specimens_disagree",
        )
    return values


def instructions(series: Series, system: units.System) -> list[str]:
    """For the latest round: the batch, the slump and air to reach, and the specimens to cast."""
    order, proportioning, found = series.latest[0].order, series.proportioning, []
    measure = VOLUMES[order.unit]
    if not proportioning.why_no_masses:
        mixed = measure.after(units.plain(measure.from_si(order.mixed), 3))
        found.append(f"The weights make {mixed} of each mix, with {units.plain(order.waste)} % for waste.")
        if (needed := needed_volume(series)) > order.mixed:
            found.append(
                "That is too little: the specimens and the air test take "
                f"{measure.after(units.plain(measure.from_si(needed), 2))}."
            )
        for key, label in aggregates(series).items():
            if damp := order.moistures.get(key):
                found.append(
                    msg(
                        "moisture_corrected",
                        f"{label} is weighed with {units.plain(damp.moisture)} % moisture "
                        f"({units.plain(damp.absorption)} % absorption), and the water is corrected for it.",
                    )
                )
        if dry := [
            in_sentence(label) for key, label in aggregates(series).items() if key not in order.moistures
        ]:
            found.append(f"Weigh the {listed(dry)} saturated and surface-dry.")
    if slump := series.spec.concrete.slump_text(system):
        ends = [units.shown("mm", system).text(it.required) for it in series.requirements if it.key == SLUMP]
        within = f" ({ends[0]} to {ends[1]})" if ends[1:] else ""
        found.append(f"Aim for slump {slump}{within}, and write down any water that you add.")
    if series.air_entrained:
        found.append(f"Aim for {units.plain(series.air)} % air, and find the dose of air entrainer by trial.")
    for output in map(series.material.output, series.outputs):
        if output.key not in proportioning.rules.workability:
            found.append(_specimens_text(series, output, system))
    return found


def _specimens_text(series: Series, output: Output, system: units.System) -> str:
    kind = (
        f" ({specimen_text(series.specimen, system)})" if output.key == STRENGTH and series.specimen else ""
    )
    stages = [series.material.input(output.curve).text(it) for it in series.stages.get(output.curve, ())]
    total = SPECIMENS * (len(stages) if output.curve == "age" and stages else 1)
    cast = f"Cast {total} specimens{kind} of each mix for {in_sentence(output.label)}"
    return (
        f"{cast}, and test {SPECIMENS} at {'each of ' * (len(stages) > 1)}{listed(stages)}."
        if stages
        else f"{cast}."
    )


def aggregates(series: Series) -> dict[str, str]:
    """The labels of the aggregates that the latest round uses, by key."""
    proportioning = series.proportioning
    if proportioning.why_no_masses:
        return {}
    used = proportioning.masses(pd.DataFrame([it.mix for it in series.latest])).gt(0).any()
    return {
        key: proportioning.ingredients[key].label
        for key in proportioning.in_categories(*AGGREGATE)
        if used[key]
    }


def record_rows(series: Series, trials: Sequence[Trial], system: units.System) -> TextRows:
    """A column for each trial: its proportions as batched, and all that was measured on it."""
    mixes = batched(series, trials)
    keys = [
        *(it.key for it in series.inputs if it.kind == "ingredient" and it.key != AIR_KEY),
        "water_binder",
    ]
    items = [
        series.quantities[key]
        for key in keys
        if key in series.quantities and mixes[key].fillna(0).ne(0).any()
    ]
    rows = [
        [it.heading(system), *(amount_text(it, value, system) for value in mixes[it.key])] for it in items
    ]
    for field in test_fields(series):
        if field is not entries.WATER_ADDED and any(field.key in it.entries for it in trials):
            rows.append([title_of(field, system), *(_mean_text(it, field, system) for it in trials)])
    return ["", *(it.name for it in trials)], rows


def _mean_text(trial: Trial, field: Field, system: units.System) -> str:
    values, unit = trial.entries.get(field.key, ()), unit_of(field, system)
    if field is entries.CAST or not values:
        return entry_text(trial, field, system) or "–"
    mean = unit.number(trial.value(field.key))
    return f"{mean} ({'; '.join(map(unit.number, values))})" if values[1:] else mean


def plain_table(series: Series, system: units.System) -> pd.DataFrame:
    """The latest round with a row for each age and an empty column for each result, as an import reads it."""
    planned = replace(series, trials=tuple(replace(it, entries={}) for it in series.latest))
    rows = entries.tests_of(replace(planned, air_entrained=False), blanks=True)
    columns = {"Mix": rows["mix"]}
    for item in (it for it in series.material.inputs if it.key in rows):
        values = rows[item.key]
        if item.unit == "d" and (values < 1).any():  # 2 h, not 0.08333 d
            values = values.map(units.duration)
        elif not item.is_choice:
            values = units.shown(item.unit, system).from_si(values).map(lambda it: units.significant(it, 4))
        columns[header_of(item, system)] = values
    if series.air_entrained and AIR_KEY not in rows:
        columns[header_of(entries.AIR, system)] = None
    columns["Note"] = rows[TRIAL].map({it.number: it.purpose for it in series.latest})
    return pd.DataFrame(columns | {header_of(item, system): None for item in series.material.outputs})
