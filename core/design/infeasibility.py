"""When no mix is feasible: which limit fails, by how much, and what would help."""

from __future__ import annotations

import math

import pandas as pd

from core.codes.checks import Check
from core.codes.specimen_conversion import converted
from core.common import units
from core.design.evaluator import DISTANCE, LIQUID_DEVIATION, UNTESTED_RATIO, YIELD, MixEvaluator
from core.design.result import Requirement
from core.design.specification import CHANCE, STRENGTH, Infeasible, Limit
from core.materials.specimens import specimen_text

_AIR_ADVICE = (
    "The class needs another air content than the one that is set, or that this mix is produced with."
)
_ADVICE = {
    "min_air": _AIR_ADVICE,
    "max_air": _AIR_ADVICE,
    "water": "Ask for less slump, allow more water or admixture, or add slump results to the data.",
    "dose": "Allow more admixture or more water.",
    "retarder": "Allow more retarder or more water.",
}


def explain_infeasibility(evaluator: MixEvaluator, closest: pd.DataFrame, system: units.System) -> Infeasible:
    """The error that says why no mix is feasible. `closest` is the evaluated mix with the least violation."""
    failures: list[tuple[str, str]] = []
    for requirement in evaluator.requirements:
        if evaluator.shortfall(requirement, closest)[0] > 1e-9 * (abs(requirement.required) or 1):
            failures.append((requirement.key, _shortfall_text(evaluator, requirement, closest, system)))
    for limit in evaluator.mix_limits:
        if not (check := evaluator.check(limit, closest)).shortfall[0] <= 0:
            failures.append(("exposure" if limit.by_code else "", _check_text(check, system)))
    for item in evaluator.requested:
        if item.kind == "time" and (short := closest[f"{item.key}#short"].iloc[0]) > 0:
            gap = units.shown(item.number_unit, system).difference(short * (item.number or 1))
            text = (
                f"{item.name(system)}: at the last age tested the strength is still {gap} short. "
                "Ask for a lower strength."
            )
            failures.append((item.key, text))
    failures += [("", text) for text in _constraint_texts(evaluator, closest, system)]
    lines = ["No mix near the tested ones meets every limit. The closest mix found has these problems:"]
    lines += [f"• {text}" for _, text in failures]
    lines += filter(None, [_binding_limits_text(evaluator, closest), *evaluator.problem.notes])
    error = Infeasible("\n".join(lines), failures[0][0] if failures else "")
    error.within_error = any(
        0 < evaluator.shortfall(requirement, closest)[0] < evaluator.margin(requirement, closest)[0]
        for requirement in evaluator.requirements
    )
    return error


def _check_text(check: Check, system: units.System) -> str:
    limit = check.limit
    value, bound = (limit.text(number[0], system) for number in (check.value, check.bound))
    advice = _ADVICE.get(
        limit.key, "Ease the limits on the ingredients, or test mixes that meet it and add them."
    )
    needs = "at least" if limit.least else "at most"
    return f"{limit.label} is {value}, and must be {needs} {bound} ({limit.source}). {advice}"


def _shortfall_text(
    evaluator: MixEvaluator, requirement: Requirement, closest: pd.DataFrame, system: units.System
) -> str:
    item = evaluator.problem.quantities[requirement.key]
    unit, value = units.shown(item.unit, system), float(closest[requirement.key].iloc[0])
    margin, gap = evaluator.margin(requirement, closest)[0], evaluator.shortfall(requirement, closest)[0]
    parts = [f"{'at least' if requirement.least else 'at most'} {item.text(requirement.specified, system)}"]
    specified = requirement.specified
    if requirement.code_specimen:
        specimen = evaluator.problem.basis.converts_to
        specified = converted(specified, requirement.code_specimen, specimen)
        parts = [f"at least {unit.text(specified)} on {specimen_text(specimen, system)}"]
    if requirement.required != specified:
        parts.append(f"{unit.difference(requirement.required - specified)} for the plant's scatter")
    if margin:
        parts.append(f"{unit.difference(margin)} for the model's error")
    text = (
        f"{item.name(system)} is {unit.difference(gap)} too {'low' if requirement.least else 'high'}: "
        f"it is {unit.text(value)}, and needs {', plus '.join(parts)}."
    )
    if gap < margin:
        chance = math.floor(evaluator.chances(requirement, closest)[0])
        advice = "Trial mixes of your own materials would narrow the interval."
        if chance >= CHANCE.low:
            advice += " You can also design for a lower confidence."
        return f"{text} The prediction alone meets it, with a chance of {chance} %. {advice}"
    if not item.output:
        return f"{text} Ease this limit, or the limits that conflict with it."
    if requirement.key == STRENGTH and evaluator.problem.code.has_class:
        advice = "Choose a lower class or a milder exposure, or require the strength at a later age."
    elif item.number_unit == "d":
        advice = "Ease this limit, or require it at a later age."
    else:
        advice = "Ease this limit."
    return f"{text} {advice} You can also test mixes that come closer to it and add them to the data."


def _constraint_texts(evaluator: MixEvaluator, closest: pd.DataFrame, system: units.System) -> list[str]:
    found, names = [], evaluator.problem.quantities
    for name, excess in evaluator.constraints(closest).items():
        if not excess[0] > 0:
            continue
        if name == YIELD:
            volume = 100 * closest[YIELD].iloc[0]
            found.append(f"It fills {volume:.1f} % of the volume. Widen the limits on the aggregates.")
        elif name == UNTESTED_RATIO and evaluator.tested_ratios:
            (low, high), ratio = evaluator.tested_ratios, closest["water_binder"].iloc[0]
            found.append(
                f"Its water / binder of {ratio:.2f} is outside what was tested ({low:.2f} to {high:.2f}). "
                "Test such a mix and add it to the data."
            )
        elif name == LIQUID_DEVIATION:
            used = ", ".join(
                f"{names[key].inline_label} {names[key].text(closest[key].iloc[0], system)}"
                for key in evaluator.neighbourhood.liquids
            )
            found.append(
                f"Water and admixture are outside the range of similar tested mixes ({used}). "
                "Ease the limits on them."
            )
        else:
            if name == DISTANCE:
                key = evaluator.neighbourhood.furthest_input(closest)
            else:
                model = evaluator.models[names[name.removesuffix("#far")].output]
                key = model.space.furthest_input(model.encoder.transform(closest))[0]
            found.append(
                f"It is {1 + excess[0]:.2f} times as far from the tested mixes as a design may be, mostly in "
                f"{names[key].inline_label}. Change that, or test such a mix and add it to the data."
            )
    return list(dict.fromkeys(found))


def _binding_limits_text(evaluator: MixEvaluator, closest: pd.DataFrame) -> str:
    """A sentence that names the ingredient limits that the mix is at or near, or ""."""
    problem, binding = evaluator.problem, []
    tolerance = {it.key: max(it.step, (it.high - it.low) / 4) for it in problem.variables}
    for key, limit in problem.spec.limits.items():
        if key in closest and problem.quantities[key].kind == "ingredient" and limit != Limit():
            ends = [end for end in (limit.low or None, limit.high) if end is not None]
            if any(abs(closest[key].iloc[0] - end) <= tolerance.get(key, 0) for end in ends):
                binding.append(problem.quantities[key].inline_label)
    return f"It is at or near your limit on: {', '.join(binding)}." if binding else ""
