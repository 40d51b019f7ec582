"""A specification, checked against a dataset: what is fixed, what is searched, and within which bounds."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, replace

from core.codes.class_requirements import ClassRequirements
from core.common import units
from core.common.errors import InputError
from core.common.messages import msg
from core.datasets.dataset import Dataset
from core.datasets.ranges import InputRanges, input_ranges
from core.design.air_plan import AirPlan, plan_air
from core.design.code_basis import CodeBasis, code_basis
from core.design.conditions import check_tested, condition_ranges, fixed_values
from core.design.design_rules import design_rules
from core.design.missing_factors import find_missing_factors
from core.design.proportioning import DatasetProportioning
from core.design.quantities import Quantity, available_quantities, quantity
from core.design.rounding import rounding_step
from core.design.specification import MAX_GOALS, Limit, Objective, Specification
from core.materials.schema import Input, Value, in_categories, in_sentence, is_blank
from core.mixes.air import AIR_KEY, gives_air
from core.mixes.ingredient_library import IngredientLibrary
from core.quality.settings import QualitySettings

# A column that was read as an ingredient, but that a batcher cannot choose.
_OBSERVED = re.compile(r"moist|humid|temperat|\btemp\b|\bair\b|含水|含气|温度", re.IGNORECASE)


@dataclass(frozen=True)
class Variable:
    key: str
    low: float
    high: float
    step: float  # the smallest amount worth weighing
    min_dose: float = 0.0  # an ingredient is left out, or used in at least this amount
    choices: tuple[str, ...] = ()  # then the value is an index into these


@dataclass(frozen=True)
class DesignProblem:
    proportioning: DatasetProportioning
    spec: Specification
    quantities: dict[str, Quantity]  # those available, and every key of the specification
    goals: dict[str, Objective]  # those that are not switched off
    limits: dict[str, Limit]  # on what is not an ingredient
    targets: list[str]  # the outputs that the search must predict
    fixed: dict[str, Value]
    variables: list[Variable]
    notes: list[str]
    basis: CodeBasis
    air: AirPlan
    ranges: dict[str, tuple[float, ...]]  # of each condition that is a range: where the limits are kept
    unpredicted: tuple[str, ...] = ()  # the results whose limit is left out, as their model has no skill

    @property
    def code(self) -> ClassRequirements:
        return self.basis.code

    @property
    def dataset(self) -> Dataset:
        return self.proportioning.dataset

    @property
    def conditions(self) -> dict[str, Value]:
        return {it.key: self.fixed[it.key] for it in self.dataset.inputs if it.kind == "condition"}


def design_problem(
    dataset: Dataset,
    spec: Specification,
    library: IngredientLibrary,
    system: units.System = "SI",
    quality: QualitySettings | None = None,
) -> DesignProblem:
    """The checked problem. It needs no model, so a faulty specification is refused before any training.

    A condition that is a range is fixed at its lower end, for the results that are not asked for.
    """
    ranges = condition_ranges(dataset, spec)
    spec = replace(spec, fixed=spec.fixed | {key: values[0] for key, values in ranges.items()})
    basis = code_basis(dataset, spec, quality)
    spec, (air, limits) = basis.spec, _air_and_limits(dataset, basis)
    proportioning = DatasetProportioning.of(dataset, library, air.target, spec.extras)
    missing = find_missing_factors(proportioning, replace(spec, limits=limits | _in_use(basis, air)))
    known = available_quantities(proportioning)
    if basis.code.concrete.designation or basis.production:
        check_masses(proportioning)
    notes = missing.sentences(proportioning)
    if missing.without_density:
        raise InputError(
            f"{notes[0]} Enter it in the table of ingredients and prices.",
            missing.without_density[0],
            name="ingredient_figure_missing",
        )
    if proportioning.why_no_masses:
        notes.append(
            msg(
                "no_masses",
                f"{proportioning.why_no_masses} So there is no yield, cost, embodied carbon or batch sheet.",
            )
        )
    absent = {item.key for item in dataset.material.inputs} - set(known)
    limits = {key: it for key, it in limits.items() if (key not in absent or it.low) and key not in ranges}
    for key, members in proportioning.aggregate_totals.items():
        if limits.get(key, Limit()).high == 0:
            limits |= dict.fromkeys(members, Limit(high=0))
    known |= {key: quantity(known, key) for key in (*spec.goals, *limits)}
    for key, limit in limits.items():
        _check_limit(known[key], limit, system)
        if key in missing.switched_off:
            raise InputError(
                f"{known[key].label} cannot be limited. {' '.join(notes)}", key, name="cannot_be_limited"
            )
    goals = {key: goal for key, goal in spec.goals.items() if key not in missing.switched_off}
    if goals != spec.goals and all(known[key].output for key in goals) and "water_binder" in known:
        goals["binder"] = Objective(False, sum(spec.goals[key].weight for key in missing.switched_off))
        spec = replace(spec, goals=spec.goals | goals)
        notes.append(msg("binder_minimised", "The search minimises the binder instead."))
    _check_goals(goals, known, notes)

    targets = list(dict.fromkeys(known[key].output for key in (*limits, *goals) if known[key].output))
    if not targets:
        raise InputError(
            "Set a limit or an objective on a test result, such as the strength.",
            "goals",
            name="result_goal_needed",
        )
    tested_ranges = {key: _tested_ranges(dataset, key) for key in targets}
    predicted = [
        (known[key], tested_ranges[known[key].output]) for key in (*limits, *goals) if known[key].output
    ]
    fixed = fixed_values(dataset, spec, ranges, predicted, system)
    not_searched = _not_searched(dataset, air, limits)
    for key in goals.keys() & not_searched.keys():
        raise InputError(
            f"{known[key].label} is not searched, so it cannot be an objective. Set its value.",
            key,
            name="objective_not_searched",
        )
    fixed |= not_searched
    for key in (*goals, *limits):
        if known[key].kind == "output" and (number := known[key].number) is not None:
            along = dataset.material.input(known[key].along)
            check_tested(along, number, [tested_ranges[known[key].output]], system, key)
    without_geometry = _fibres_without_geometry(proportioning, limits, fixed)
    notes += [f"{known[key].label} is left out, as its geometry is not given." for key in without_geometry]

    unusual = _silica_fumes(dataset, basis, limits)
    notes += [f"{known[key].label} is left out below C50/60. To use it, give it a limit." for key in unusual]

    variables = []
    for item in dataset.inputs:
        if item.kind == "ingredient" and item.key not in fixed:
            limit = (
                Limit(high=0)
                if item.key in (*missing.left_out, *without_geometry, *unusual)
                else limits.get(item.key, Limit())
            )
            found = _variable(dataset, item, limit, list(tested_ranges.values()), system)
            if found.low < found.high:
                variables.append(found)
            else:
                fixed[item.key] = found.choices[0] if found.choices else found.low
    if not variables and not basis.production:
        raise InputError(
            "No ingredient is free to change, so there is nothing to search. Use Predict.",
            name="nothing_to_search",
        )
    limits = {key: limit for key, limit in limits.items() if known[key].kind != "ingredient"}
    return DesignProblem(
        proportioning, spec, known, goals, limits, targets, fixed, variables, notes, basis, air, ranges
    )


def _silica_fumes(dataset: Dataset, basis: CodeBasis, limits: dict[str, Limit]) -> list[str]:
    """Those that ordinary concrete does without, unless the user limits them or every tested mix has them."""
    if not design_rules(dataset.material.id).ordinary or basis.is_high_strength or basis.production:
        return []
    fumes = [it.key for it in dataset.inputs if it.addition_kind == "silica_fume" and it.key not in limits]
    return [key for key in fumes if dataset.included[key].eq(0).any() and dataset.included[key].any()]


def _air_and_limits(dataset: Dataset, basis: CodeBasis) -> tuple[AirPlan, dict[str, Limit]]:
    """A mix in production keeps its air."""
    spec, is_air = basis.spec, gives_air(dataset.material)
    limits = {key: it for key, it in basis.limits.items() if key != AIR_KEY or not is_air}
    if not basis.production:
        return plan_air(dataset, spec, basis.code.air), limits
    own = {
        key: basis.production.mix[key]
        for key in (AIR_KEY, *in_categories(dataset.inputs, "air_entrainer"))
        if key in basis.production.mix
    }
    kept = {key: Limit(float(value), float(value)) for key, value in own.items()}
    return plan_air(dataset, replace(spec, limits=kept), None), limits


def _in_use(basis: CodeBasis, air: AirPlan) -> dict[str, Limit]:
    """A limit for each ingredient whose use is settled before the search."""
    amounts = basis.production.mix if basis.production else air.doses
    return {key: Limit(amount, amount) for key, amount in amounts.items() if isinstance(amount, float)}


def check_masses(proportioning: DatasetProportioning) -> None:
    """Raises InputError unless the data gives the masses that a class limits."""
    if not proportioning.has_paste:
        reason = (
            proportioning.why_no_masses
            or f"{proportioning.dataset.name} does not give both cement and water."
        )
        raise InputError(
            f"{reason} So the limits of a class cannot be checked. Type the strength as a limit.",
            "class",
            name="class_not_checkable",
        )


def _not_searched(dataset: Dataset, air: AirPlan, limits: dict[str, Limit]) -> dict[str, float]:
    """The values of the ingredient inputs that are no amounts to choose: air, moisture and temperature."""
    found = dict(air.doses)
    for item in dataset.inputs:
        if item.key == AIR_KEY and air.in_rows:
            found[item.key] = air.target
        elif (
            item.kind == "ingredient"
            and item.unit in ("%", "C")
            and (item.unit == "C" or _OBSERVED.search(item.label))
        ):
            limit, usual = limits.get(item.key, Limit()), float(dataset.included[item.key].median())
            found[item.key] = limit.nearest(usual)
    return found


def _check_limit(item: Quantity, limit: Limit, system: units.System) -> None:
    if item.kind == "setting" or item.is_choice:
        raise InputError(
            f"{item.label} is set to one value, so it takes no limit.", item.key, name="limit_on_fixed_value"
        )
    if limit.low is not None and limit.high is not None and limit.low > limit.high:
        ends = item.text(limit.low, system), item.text(limit.high, system)
        raise InputError(
            f"{item.name(system)} cannot be at least {ends[0]} and at most {ends[1]}.",
            item.key,
            name="minimum_above_maximum",
        )
    if item.kind == "time" and limit.low is not None:
        raise InputError(f"{item.name(system)} takes only an upper limit.", item.key, name="upper_limit_only")


def _check_goals(goals: dict[str, Objective], known: dict[str, Quantity], notes: list[str]) -> None:
    if not goals:
        raise InputError(
            " ".join(["Choose at least one objective.", *notes]), "goals", name="objective_needed"
        )
    if len(goals) > MAX_GOALS:
        raise InputError(
            f"Choose at most {MAX_GOALS} objectives, not {len(goals)}.", "goals", name="too_many_objectives"
        )
    if not any(goal.weight > 0 for goal in goals.values()):
        raise InputError("Give at least one objective a weight above 0.", "goals", name="weight_needed")
    for key, goal in goals.items():
        if known[key].kind == "setting" or known[key].is_choice:
            raise InputError(
                f"{known[key].label} is set to one value, so it cannot be an objective.",
                key,
                name="objective_is_fixed",
            )
        if known[key].kind == "time" and goal.most:
            raise InputError(f"{known[key].label} can only be minimised.", key, name="minimise_only")


def _tested_ranges(dataset: Dataset, target: str) -> InputRanges:
    rows = dataset.rows_for(target)
    return input_ranges(rows, [item for item in dataset.inputs_for(target) if rows[item.key].notna().any()])


def _fibres_without_geometry(
    proportioning: DatasetProportioning, limits: dict[str, Limit], fixed: dict[str, Value]
) -> list[str]:
    """The keys of the fibres that are left out because one of their dimensions is blank.

    Raises InputError if such a fibre is required, or if another property is blank that the data always gives.
    """
    found = []
    for item in proportioning.dataset.inputs:
        if not item.of or not is_blank(fixed.get(item.key, 0.0)):
            continue
        for key in item.of:
            limit = limits.get(key, Limit())
            if key not in proportioning.dataset.tested.usual or limit.high == 0:
                continue
            fibre = set(proportioning.raw.get(key, ())) & set(proportioning.in_categories("fibre"))
            if limit.low if fibre else not proportioning.dataset.tested.has_blanks[item.key]:
                owner = in_sentence(proportioning.dataset.material.input(key).label)
                raise InputError(f"{item.label} is needed to use {owner}.", item.key, name="property_needed")
            if fibre:
                found.append(key)
    return list(dict.fromkeys(found))


def _variable(
    dataset: Dataset, item: Input, limit: Limit, tested_ranges: list[InputRanges], system: units.System
) -> Variable:
    tested_ranges = [found for found in tested_ranges if item.key in found.usual] or [dataset.tested]
    if item.is_choice:
        common = [
            it
            for it in tested_ranges[0].choices[item.key]
            if all(it in s.choices[item.key] for s in tested_ranges)
        ]
        choices = tuple(sorted(common or tested_ranges[0].choices[item.key]))
        return Variable(item.key, 0, len(choices) - 1, 1, choices=choices)
    lows, highs = zip(*(found.ranges[item.key] for found in tested_ranges), strict=True)
    low, high = max(lows), min(highs)
    if low > high:
        raise InputError(
            f"The results asked for were not tested at any common amount of {in_sentence(item.label)}.",
            item.key,
            name="no_common_amount",
        )
    step = rounding_step(item, dataset.included[item.key])
    if limit.low is not None and limit.low > low:
        check_tested(item, low := limit.low, tested_ranges, system, item.key)
    if limit.high is not None and limit.high < high:
        check_tested(item, high := limit.high, tested_ranges, system, item.key)
    inner = round(math.ceil(low / step - 1e-9) * step, 9), round(math.floor(high / step + 1e-9) * step, 9)
    if inner[0] > inner[1]:  # no multiple of the step is within the limits, so use the amount as typed
        return Variable(item.key, low, low, step)
    found = Variable(item.key, *inner, step)
    used = dataset.included[item.key][dataset.included[item.key] > 0]
    if found.low == 0 and len(used):
        return replace(
            found, min_dose=min(found.high, round(math.ceil(used.quantile(0.02) / step) * step, 9))
        )
    return found
