"""The constraints of a design, the cheap ones first, each with what to say when no mix keeps it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from core.codes.checks import MixLimit, own_limit
from core.codes.specimen_conversion import converted
from core.common import units
from core.design.constraint import Columns, Constraint, Failure, column, constant
from core.design.evaluator import MixEvaluator
from core.design.quantities import Quantity
from core.design.result import DISTANCE, LIQUID_DEVIATION, YIELD, Requirement
from core.design.specification import CHANCE
from core.materials.schema import STRENGTH
from core.materials.specimens import specimen_text
from core.prediction.extrapolation import BATCHING_TOLERANCE

YIELD_TOLERANCE = 0.002  # m3. Rounding needs less, and a search would exploit a wider tolerance.
_AIR_ADVICE = (
    "The class needs another air content than the one that is set, or that this mix is produced with."
)
_ADVICE = {
    "min_air": _AIR_ADVICE,
    "max_air": _AIR_ADVICE,
    "water": "Ask for less slump, allow more water or admixture, or add slump results to the data.",
    "most_water": "Ask for more slump, or allow less water.",
    "dose": "Allow more admixture or more water.",
    "retarder": "Allow more retarder or more water.",
    "additions": "Allow more additions in one mix.",
}


def constraints_of(evaluator: MixEvaluator) -> list[Constraint]:
    found = [
        *_of_proportions(evaluator),
        *(_of_mix_limit(limit) for limit in evaluator.mix_limits),
        *(_of_requirement(evaluator, it) for it in evaluator.requirements),
        *(it for item in evaluator.requested if item.output for it in _of_prediction(evaluator, item)),
    ]
    return sorted(found, key=lambda it: it.predicted)


def _at_most(name: str, bound: float, failure: Failure) -> Constraint:
    """On a column that says how unlike the tested mixes a new one is."""
    return Constraint(
        own_limit(name, least=False), column(name), constant(bound), failure, for_new_mixes=True
    )


def _of_proportions(evaluator: MixEvaluator) -> Iterator[Constraint]:
    """A proposal fills a cubic metre, and is like the tested mixes."""
    problem, names = evaluator.problem, evaluator.problem.quantities

    def yields(mix: pd.DataFrame, _: units.System) -> str:
        return f"It fills {100 * mix[YIELD].iloc[0]:.1f} % of the volume. Widen the limits on the aggregates."

    def untested(mix: pd.DataFrame, _: units.System) -> str:
        return (
            f"Its water / binder of {mix['water_binder'].iloc[0]:.2f} is outside what was tested "
            f"({ratios[0]:.2f} to {ratios[1]:.2f}). Test such a mix and add it to the data."
        )

    def unlike(mix: pd.DataFrame, system: units.System) -> str:
        used = (
            f"{names[key].inline_label} {names[key].text(mix[key].iloc[0], system)}"
            for key in evaluator.neighbourhood.liquids
        )
        return (
            f"Water and admixture are outside the range of similar tested mixes ({', '.join(used)}). "
            "Ease the limits on them."
        )

    def far(mix: pd.DataFrame, _: units.System) -> str:
        return _distance_text(mix[DISTANCE].iloc[0], names[evaluator.neighbourhood.furthest_input(mix)])

    of_new_mixes = partial(Constraint, for_new_mixes=True)
    ratios = _tested_ratios(evaluator)
    for least, sign in ((True, -1), (False, 1)):
        if not problem.proportioning.why_no_masses:
            yield of_new_mixes(
                own_limit(YIELD, least=least), column(YIELD), constant(1 + sign * YIELD_TOLERANCE), yields
            )
        if ratios:
            bound = ratios[not least] * (1 + BATCHING_TOLERANCE) ** sign
            yield of_new_mixes(
                own_limit("#ratio", least=least), column("water_binder"), constant(bound), untested
            )
    if not evaluator.curve:  # a model alone is trusted only near tested mixes
        yield _at_most(DISTANCE, 1, far)
    if evaluator.constrains_liquids:
        yield _at_most(LIQUID_DEVIATION, 0, unlike)


def _tested_ratios(evaluator: MixEvaluator) -> tuple[float, ...]:
    """The range of water/binder over which every result that is asked for was tested, if known."""
    problem, item = evaluator.problem, evaluator.problem.quantities.get("water_binder")
    if not item or item.kind != "proportion":
        return ()
    ratios = [
        problem.proportioning.totals(problem.dataset.rows_for(key))[item.key] for key in problem.targets
    ]
    low, high = max(it.min() for it in ratios), min(it.max() for it in ratios)
    return (float(low), float(high)) if 0 < low <= high else ()


def _of_mix_limit(limit: MixLimit) -> Constraint:
    value, bound = map(column, limit.columns)

    def failure(mix: pd.DataFrame, system: units.System) -> str:
        has, needs = (limit.text(it(mix).iloc[0], system) for it in (value, bound))
        advice = _ADVICE.get(
            limit.key, "Ease the limits on the ingredients, or test mixes that meet it and add them."
        )
        return (
            f"{limit.label} is {has}, and must be {'at least' if limit.least else 'at most'} {needs} "
            f"({limit.source}). {advice}"
        )

    return Constraint(
        limit, value, bound, failure, for_new_mixes=not limit.by_code, field="exposure" * limit.by_code
    )


def _of_requirement(evaluator: MixEvaluator, requirement: Requirement) -> Constraint:
    item = evaluator.problem.quantities[requirement.key]
    return Constraint(
        MixLimit(item.key, item.label, item.unit, requirement.least, requirement.source),
        column(requirement.result),
        constant(requirement.required),
        partial(_shortfall_text, evaluator, requirement),
        partial(evaluator.margin, requirement) if item.output else None,
        predicted=bool(item.output),
        field=item.key,
    )


def _of_prediction(evaluator: MixEvaluator, item: Quantity) -> Iterator[Constraint]:
    """A result is predicted inside its model's data, and a time is one within the tested ages."""

    def far(mix: pd.DataFrame, _: units.System) -> str:
        model = evaluator.models[item.output]
        key = model.space.furthest_input(model.encoder.transform(mix))[0]
        return _distance_text(mix[f"{item.key}#far"].iloc[0], evaluator.problem.quantities[key])

    def never(mix: pd.DataFrame, system: units.System) -> str:
        gap = units.shown(item.number_unit, system).difference(mix[short].iloc[0] * (item.number or 1))
        return (
            f"{item.name(system)}: at the last age tested the strength is still {gap} short. "
            "Ask for a lower strength."
        )

    def no_margin(evaluated: Columns) -> np.ndarray:
        return np.zeros(len(evaluated[short]))

    short = f"{item.key}#short"
    yield replace(_at_most(f"{item.key}#far", 1, far), predicted=True)
    if item.kind == "time":
        limit = own_limit(short, least=False)
        yield Constraint(limit, column(short), constant(0), never, no_margin, predicted=True, field=item.key)


def _distance_text(distance: float, furthest: Quantity) -> str:
    return (
        f"It is {distance:.2f} times as far from the tested mixes as a design may be, mostly in "
        f"{furthest.inline_label}. Change that, or test such a mix and add it to the data."
    )


def _shortfall_text(
    evaluator: MixEvaluator, requirement: Requirement, closest: pd.DataFrame, system: units.System
) -> str:
    item = evaluator.problem.quantities[requirement.key]
    unit, value = units.shown(item.unit, system), float(closest[requirement.result].iloc[0])
    margin = evaluator.margin(requirement, closest)[0]
    gap = requirement.sign * (requirement.required - value) + margin
    parts = [f"{'at least' if requirement.least else 'at most'} {item.text(requirement.specified, system)}"]
    specified = requirement.specified
    if requirement.code_specimen:
        specimen = evaluator.problem.basis.converts_to
        specified = converted(specified, requirement.code_specimen, specimen)
        parts = [f"at least {unit.text(specified)} on {specimen_text(specimen, system)}"]
    if requirement.required != specified:
        parts.append(f"{unit.difference(requirement.required - specified)} for the plant's scatter")
    if margin:
        reason = "for the model's error" if requirement.needs_margin else "to be well inside its class"
        parts.append(f"{unit.difference(margin)} {reason}")
    names, column = evaluator.problem.quantities, f"{requirement.result}#at:"
    where = [
        names[key].text(closest[column + key].iloc[0], system) for key in names if column + key in closest
    ]
    by = "just" if unit.difference(gap) == unit.difference(0) else unit.difference(gap)
    text = (
        f"{' at '.join([item.name(system), *where])} is {by} too {'low' if requirement.least else 'high'}: "
        f"it is {unit.text(value)}, and needs {', plus '.join(parts)}."
    )
    if gap < margin and requirement.needs_margin and not evaluator.first_trial:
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
