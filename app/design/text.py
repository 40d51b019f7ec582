"""The text and tables of a design, shared by the window, the command line and the reports."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from app.design.limits import on_other_specimen
from core.codes.margins import DEVIATION, StrengthMargin
from core.codes.specimen_conversion import converted
from core.common import units
from core.common.cells import BLANK, Cell, TextRows, cell, cell_or_blank, is_nothing
from core.common.text import counted
from core.design.quantities import Quantity
from core.design.result import Design, Requirement
from core.design.specification import Limit
from core.materials.categories import ACTIVATOR, AGGREGATE
from core.materials.schema import is_blank
from core.materials.specimens import SPECIMEN_KEY, specimen_text
from core.mixes.air import AIR_KEY
from core.mixes.ingredient_library import FACTORS
from core.mixes.ingredients import Ingredient

_SCORE = "Score (TOPSIS)"
RowKey = tuple[object, ...]  # the key of a quantity, then what the row says of it
BEST_MIX_COUNT = 4
_MIN_DIFFERENCE = 0.1  # of an ingredient's tested range
_MIN_GAIN = 0.03  # of an objective's value


def best_mixes(design: Design, chosen: int | None = None) -> list[int]:
    """The indices of the best mixes, skipping near copies of a better one. `chosen` is always included.

    Two mixes differ if an objective does, and so does an ingredient other than an aggregate.
    """
    ranked, best = design.ranked, list[int]()
    aggregates = {key for key, item in design.ingredients.items() if item.category in AGGREGATE}
    keys = [item.key for item in design.axes if item.kind == "ingredient" and item.key not in aggregates]
    every = pd.concat([ranked[keys], design.tested.reindex(columns=keys)]).astype(float)
    amounts = (ranked[keys] / (every.max() - every.min()).replace(0, 1)).to_numpy(float)
    results, distinct = ranked[list(design.goals)].to_numpy(float), np.ones(len(ranked), bool)
    while distinct.any() and len(best) < BEST_MIX_COUNT:
        best.append(ranked.index[place := distinct.argmax()])
        distinct &= (np.abs(amounts - amounts[place]) > _MIN_DIFFERENCE).any(axis=1)
        distinct &= (np.abs(results - results[place]) > _MIN_GAIN * np.abs(results[place])).any(axis=1)
    best = best if design.searched else list(ranked.index)
    return best if chosen is None or chosen in best else [*best[: BEST_MIX_COUNT - 1], chosen]


def side_by_side(design: Design, indices: Sequence[int], system: units.System) -> TextRows:
    """A column for the current mix, if any, and one for each proposal, with its change from the current."""
    header = ["", *["Current"] * len(design.current), *(f"Mix {design.rank(index)}" for index in indices)]
    return header, [row for _, row in keyed_rows(design, indices, system)]


def keyed_rows(
    design: Design, indices: Sequence[int], system: units.System, among_designs: bool = False
) -> list[tuple[RowKey, list[str]]]:
    """The rows of `side_by_side`. `among_designs`, no label holds a figure, and there is no score."""
    mixes = [design.ranked.loc[index] for index in indices]
    current = [row for _, row in design.current.iterrows()]
    every, skipped, rows = (*current, *mixes), [""] * len(current), list[tuple[RowKey, list[str]]]()

    def add(key: RowKey, label: str, cells: Sequence[str]) -> None:
        if not all(map(is_nothing, cells)):
            rows.append((key, [label, *cells]))

    def add_with_change(item: Quantity) -> None:
        cells = [item.value_text(mix.get(item.key, math.nan), system) for mix in every]
        if current:
            cells[1:] = [_with_change(cells[0], it) for it in cells[1:]]
        add((item.key,), item.title(system), cells)

    def add_requirement(item: Quantity, requirement: Requirement) -> None:
        if on_other_specimen(design, requirement):
            specimen = requirement.code_specimen
            cells = [
                item.value_text(converted(it[item.key], design.specimen, specimen), system) for it in every
            ]
            add((item.key, "specimen", specimen), f"    As {specimen_text(specimen, system)}", cells)
        bound, least = units.shown(item.unit, system).number(requirement.required), requirement.least
        side, chance = "lower" if least else "upper", requirement.column("chance")
        if (requirement.needs_margin and design.first_trial) or (among_designs and chance in design.mixes):
            add(
                (item.key, "limit", least), f"    {side.capitalize()} limit on the mean", [bound] * len(every)
            )
        if chance in design.mixes:
            label = f"    Chance of a mean {'≥' if least else '≤'} {bound}"
            label = f"    Chance that the mean meets its {side} limit" if among_designs else label
            add((item.key, "chance", least), label, [chance_text(mix[chance]) for mix in every])

    items = [item for item in design.quantities.values() if item.key in design.mixes]
    for item in _results(design):
        add((item.key,), item.heading(system), [item.value_text(mix[item.key], system) for mix in every])
        if item.kind == "output":
            add((item.key, "interval"), "    90 % interval", [_interval(item, mix, system) for mix in every])
        for requirement in design.requirements:
            if requirement.key == item.key:
                add_requirement(item, requirement)
    for kind in ("total", "ingredient", "proportion"):
        for item in items:
            wanted = item.key in ("water_binder", "total_mass", *design.spec.limits, *design.goals)
            if item.kind == kind and (kind != "proportion" or wanted):
                add_with_change(item)
    unit = units.shown("kg/m3", system)
    for key, mass in design.spec.extras.items():
        if key in design.ingredients:
            add(
                (key,),
                unit.titled(design.ingredients[key].label),
                [*skipped, *[unit.written(mass)] * len(mixes)],
            )
    doses = ["by trial" if design.needs_entrainer(it) else "" for it in indices]
    add(("#entrainer",), "Air entrainer", skipped + doses)
    if "#yield" in design.mixes:
        add(("#yield",), "Yield, air included (%)", [cell_or_blank(100 * mix["#yield"], 1) for mix in every])
    if design.production:
        add(("#failing",), "Chance of a failing test", [chance_text(mix["#failing"], 1) for mix in every])
    elif not among_designs:
        rows.append((("#closeness",), [_SCORE, *skipped, *(cell(mix["#closeness"], 3) for mix in mixes)]))
    return rows


def all_rows(design: Design, system: units.System) -> TextRows:
    """A row for each proposal, best first."""
    items = [item for item in design.axes if item.kind != "proportion" or item.key in design.goals]
    items += [item for item in design.inputs if item.is_choice and item.kind == "ingredient"]
    rows = [
        [cell(rank), cell(mix["#closeness"], 3), *(item.value_text(mix[item.key], system) for item in items)]
        for rank, mix in enumerate(design.ranked.to_dict("records"), start=1)
    ]
    return ["Mix", _SCORE, *(item.heading(system) for item in items)], rows


def chance_text(percent: float, decimals: int = 0) -> str:
    """A whole number is rounded down, so that it never claims a confidence that was missed."""
    if math.isnan(percent):
        return BLANK
    if percent > 99 or percent < 10**-decimals:
        return "over 99 %" if percent > 99 else f"under {10**-decimals:g} %"
    return cell(percent if decimals else math.floor(percent + 1e-6), decimals, "%")


def margin_rows(design: Design, index: int, system: units.System) -> TextRows:
    """A row for each required result: as specified, the margins for plant and model, and as predicted."""
    mix, rows = design.mixes.loc[index], []
    for requirement in design.requirements:
        item = design.quantities[requirement.key]
        if item.kind != "output":
            continue
        tested, code = design.specimen, requirement.code_specimen
        model, chance = (mix.get(requirement.column(name), math.nan) for name in ("margin", "chance"))
        specified = converted(requirement.specified, code, tested) if code else requirement.specified
        figures: tuple[float, ...] = (
            specified,
            requirement.required,
            mix[requirement.result] - model,
            mix[requirement.result],
        )
        lines = {f"{item.title(system)} {'≥' if requirement.least else '≤'}": figures}
        if on_other_specimen(design, requirement):
            lines[f"    As {specimen_text(code, system)}"] = tuple(
                converted(it, tested, code) for it in figures
            )
        for label, (specified, required, assured, predicted) in lines.items():
            values = specified, required - specified or math.nan, required, predicted - assured, predicted
            cells = [label, *(item.value_text(value, system) for value in values)]
            rows.append(cells if design.simulated or design.first_trial else [*cells, chance_text(chance)])
    allowed = "Model over the curve" if design.first_trial and not design.curve.empty else "Model's error"
    header = ["Requirement", "Specified", "Plant's scatter", "Required", allowed, "Predicted"]
    return header if design.simulated or design.first_trial else [*header, "Chance"], rows


def savings(design: Design, index: int, system: units.System) -> list[str]:
    """Sentences that compare a mix's cost and GWP with the current mix and the tested mixes that pass."""
    mix, found = design.mixes.loc[index], []
    totals = [item for item in design.of_kind("total") if not is_blank(mix[item.key])]
    others = {"the current mix": design.current}
    if not design.simulated:
        others["the median comparable tested mix that passes"] = design.peers(index)
    for name, table in others.items():
        parts = [
            _saving(item, table[item.key].median(), mix[item.key], system) for item in totals if len(table)
        ]
        if text := " and ".join(filter(None, parts)):
            found.append(f"Against {name}, at equal yield: {text}.")
    return found


def specification_rows(design: Design, system: units.System) -> TextRows:
    spec, names = design.spec, design.quantities
    objectives = [
        f"{names[key].name(system)}, {'maximise' if spec.goals[key].most else 'minimise'} ({share:.2f})"
        for key, share in design.normalised_weights.items()
    ]
    limits = [
        f"{names[key].name(system)} {limit_text(names[key], limit, system)}"
        for key, limit in spec.limits.items()
        if key in names and limit != Limit() and names[key].kind != "setting"
    ]
    has_margin = any(it.needs_margin and not it.workability for it in design.requirements)
    rows = {
        "Mix in production": spec.from_mix,
        "Class": spec.concrete.text(system),
        "Objectives (weight)": "; ".join(objectives) if design.searched else "",
        "Limits": "; ".join(limits),
        "Fixed": conditions_text(
            design, design.ranked.index[0], system, spec.fixed if design.searched else {}
        ),
        "Design code": code_text(spec.rule, system) if has_margin else "",
        "Confidence": "" if design.simulated or design.first_trial else units.plain(spec.chance).printed("%"),
        "Search": ""
        if not design.searched
        else f"{design.evaluations:,} mixes were tried in {counted(len(design.history), 'round')} "
        f"(NSGA-III, seed {spec.seed}), giving {counted(len(design.mixes), 'proposal')} (the Pareto front), "
        "ranked by the weights (TOPSIS)",
    }
    return ["Specification", spec.name], [[label, text] for label, text in rows.items() if text]


def conditions_text(design: Design, index: int, system: units.System, specified: dict | None = None) -> str:
    """The conditions and ingredient properties of a mix. Values in `specified` take precedence."""
    mix, parts = design.mix(index), []
    for item in design.inputs:
        value = (specified or {}).get(item.key) or mix[item.key]
        wanted = item.kind == "setting" or item.key in (specified or {})
        if wanted and not is_blank(value) and item.key not in (AIR_KEY, SPECIMEN_KEY):
            limit = design.spec.limits.get(item.key) if item.kind == "setting" else None
            parts.append(
                f"{item.label} {limit_text(item, limit, system) if limit else item.text(value, system)}"
            )
    if not {"age", "cycles"} & set(mix):
        parts.append("Age not recorded in the data")
    if len(design.tested) and not any(item.unit == "C" for item in design.inputs):
        parts.append("Curing temperature not recorded in the data")
    if design.specimen:
        assumed = " (assumed)" if design.specimen_assumed else ""
        parts.append(f"Strength on {specimen_text(design.specimen, system)}{assumed}")
    if "#air" in design.mixes:
        parts.append(f"{air_label(design)} {units.plain(design.mixes['#air'][index])} %")
    return "; ".join(parts)


def air_label(design: Design) -> str:
    return "Entrained air" if design.air_entrained else "Air"


def limit_text(item: Quantity, limit: Limit, system: units.System) -> str:
    low, high = (None if end is None else item.text(end, system) for end in (limit.low, limit.high))
    if item.kind == "ingredient" and limit.high == 0:
        return "unavailable"
    if low and high:
        return low if low == high else f"{low} to {high}"
    return f"at least {low}" if low else f"at most {high}"


def ingredient_rows(design: Design, system: units.System) -> tuple[TextRows, list[str]]:
    """The densities, prices and GWP that the design used, as entered, and their numbered sources."""
    sources: dict[str, int] = {}
    density, scale = ("Specific gravity", 1000) if system == "US" else ("Density (kg/m³)", 1)

    def cited(item: Ingredient, factor: str) -> str:
        sourced = getattr(item, factor)
        if sourced is None:
            return "unknown"
        per = f" {sourced.currency}/{sourced.per}" if factor == "price" else ""
        per += " of solids" if item.category == ACTIVATOR and factor != "density" else ""
        value = sourced.value / scale if factor == "density" else sourced.value
        return f"{units.plain(value)}{per} [{sources.setdefault(sourced.source, len(sources) + 1)}]"

    rows = [[it.label, *(cited(it, factor) for factor in FACTORS)] for it in design.ingredients.values()]
    lines = [f"[{number}] {source}" for source, number in sources.items()]
    return (["Ingredient", density, "Price", "GWP (kg CO₂e/kg)"], rows), lines


def code_text(margin: StrengthMargin, system: units.System) -> str:
    code = margin.design_code
    parts = [code.classes.table.edition if code.classes else code.label]
    if margin.variant:
        parts.append(f"variant {margin.variant}")
    if code.uses_deviation and margin.deviation:
        tests = f" from {counted(margin.tests, 'test')}" if margin.tests else ""
        parts.append(f"s = {units.shown(DEVIATION.unit, system).text(margin.deviation)}{tests}")
    for key, value in margin.changed.items() if not margin.variant else ():
        parts.append(f"{code.field(key).label} {code.field(key).text(value, system)}")
    return "; ".join(parts)


def _results(design: Design) -> list[Quantity]:
    """The predicted quantities, with the objectives and requirements first."""
    keys = dict.fromkeys(
        [*design.goals, *(requirement.key for requirement in design.requirements), *design.quantities]
    )
    return [design.quantities[key] for key in keys if design.quantities[key].output and key in design.mixes]


def _interval(item: Quantity, mix: pd.Series, system: units.System) -> str:
    ends = mix[f"{item.key}#low"], mix[f"{item.key}#high"]
    return BLANK if is_blank(ends[0]) else " to ".join(item.value_text(end, system) for end in ends)


def _with_change(before: str, after: str) -> str:
    """As in "355 (+5)"."""
    if isinstance(before, Cell) and isinstance(after, Cell) and before.value != after.value:
        return f"{after} ({before.change_to(after)})"
    return after


def _saving(item: Quantity, before: float, after: float, system: units.System) -> str:
    if not before > 0:
        return ""
    amount = units.shown(item.unit, system).difference(abs(before - after))
    direction = "less" if after <= before else "more"
    return f"{100 * abs(1 - after / before):.0f} % {direction} {item.inline_label} ({amount})"
