"""The specifications that a user starts from: a dataset's default, and its material's presets."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from core.codes.concrete_class import ConcreteClass
from core.codes.margins import StrengthMargin
from core.codes.specimen_conversion import ASSUMED_SPECIMEN
from core.common import units
from core.datasets.defaults import usual_value
from core.design.proportioning import DatasetProportioning
from core.design.quantities import available_quantities
from core.design.specification import Limit, Objective, Specification
from core.materials.schema import STRENGTH, Value, is_blank
from core.models.few_mixes import needs_curve
from core.models.training import why_untrainable


def default_specification(proportioning: DatasetProportioning) -> Specification:
    """The default objectives, such as low cost, under the usual conditions. No strength is required."""
    known, rules = available_quantities(proportioning), proportioning.rules
    goals = {key: goal for key, goal in rules.goals.items() if key in known}
    if not any(known[key].output for key in goals):
        outputs = [it for it in known.values() if it.kind == "output" and _trainable(proportioning, it.key)]
        outputs = [it for it in outputs if it.key not in rules.workability] or outputs
        totals = {key: Objective(False, 0.45) for key, item in known.items() if item.kind == "total"}
        weight = 0.1
        if rules.ordinary and {"cost", "gwp"} <= totals.keys() and outputs and outputs[0].key == STRENGTH:
            # A plant goes by cost first, and nobody pays for concrete that is stronger than its class.
            weight, totals = 0.0, {"cost": Objective(False, 0.6), "gwp": Objective(False, 0.3)}
        goals = {it.key: Objective(it.most, weight) for it in outputs[: 1 if totals else 3]} | totals | goals
    goals = {
        key: it for key, it in goals.items() if known[key].kind != "output" or _trainable(proportioning, key)
    }
    fixed = _conditions(proportioning)
    limits = _workability_limits(proportioning) | _fibre_limits(proportioning, fixed)
    if rules.most_replaced and "replacement" in known:  # or the tested mixes' usual share, if that is more
        tested = proportioning.totals(proportioning.dataset.included)["replacement"].median()
        limits["replacement"] = Limit(high=float(np.fmax(rules.most_replaced, np.ceil(tested))))
    return Specification(goals=goals, limits=limits, fixed=fixed)


def initial_specification(proportioning: DatasetProportioning, system: units.System = "SI") -> Specification:
    """The specification that the Design page opens with: the default, with a moderate strength."""
    spec, dataset = default_specification(proportioning), proportioning.dataset
    if STRENGTH in spec.goals:
        rows = dataset.rows_for(STRENGTH)
        along = dataset.material.output(STRENGTH).curve
        same = rows[rows[along] == spec.fixed[along]] if along in spec.fixed else rows
        results = (same if len(same) else rows)[STRENGTH]
        rule = StrengthMargin("aci" if system == "US" else "en206")
        step = units.shown("MPa", system).to_si(500 if system == "US" else 5)
        if takes_classes(proportioning) and (rules := rule.design_code.classes):
            specimen = (
                dataset.specimen_for({key: it for key, it in spec.fixed.items() if it}) or ASSUMED_SPECIMEN
            )
            classes = [it for name in rules.strengths(system == "US") if (it := rules.strength(name))]
            usual = [
                it for it in classes if rule.on_specimen(it.specified, specimen).mean <= results.median()
            ]
            spec = replace(spec, rule=rule, concrete=ConcreteClass((usual or classes[:1])[-1].name))
        elif low := step * (results.quantile(0.3) // step):
            spec = replace(spec, limits={STRENGTH: Limit(low=float(low))} | spec.limits)
    required = {key: limit for key, limit in proportioning.rules.initial_limits.items() if key in spec.goals}
    return replace(spec, limits=spec.limits | required)


def takes_classes(proportioning: DatasetProportioning) -> bool:
    """Whether the data can be designed to a class: it has strengths and whole mixes of ordinary concrete."""
    has_strength = STRENGTH in {item.key for item in proportioning.dataset.outputs}
    return proportioning.rules.ordinary and has_strength and proportioning.has_paste


def presets(proportioning: DatasetProportioning) -> list[Specification]:
    """The material's presets, without the keys that the data lacks.

    A preset is omitted if the data lacks a strength that it limits, or all that it asks for.
    """
    known, usual, found = available_quantities(proportioning), default_specification(proportioning), []
    tested, material = proportioning.dataset.tested, proportioning.dataset.material
    needed = {it.key for it in material.outputs} - set(proportioning.rules.workability)

    def in_data(key: str) -> bool:
        return key.partition("@")[0] in known and key not in tested.fixed

    for preset in proportioning.rules.presets:
        goals = {key: goal for key, goal in preset.goals.items() if in_data(key)}
        limits = {
            key: replace(limit, low=usual.limits.get(key, limit).low) if limit.low is None else limit
            for key, limit in preset.limits.items()
            if in_data(key) and (known[key].kind != "output" or _trainable(proportioning, key))
        }
        asked = [known[key.partition("@")[0]].output for key in (*goals, *limits)]
        if not needed.intersection(asked) or not needed & preset.limits.keys() <= limits.keys():
            continue
        fixed = usual.fixed | {key: it for key, it in preset.fixed.items() if in_data(key)}
        # The example's night, and an age that only says when its strength is shown, keep within the tests.
        for key in tested.ranges.keys() & fixed.keys():
            within = Limit(*tested.ranges[key])
            if key in limits:
                limits[key] = Limit(
                    within.nearest(limits[key].low or 0), within.nearest(limits[key].high or 0)
                )
            elif key == "age" and not needed & limits.keys():
                fixed[key] = within.nearest(float(fixed[key] or 0))
        found.append(replace(preset, goals=goals, limits=usual.limits | limits, fixed=fixed))
    return found


def _trainable(proportioning: DatasetProportioning, key: str) -> bool:
    return needs_curve(proportioning.dataset, key) or not why_untrainable(proportioning.dataset, key)


def _workability_limits(proportioning: DatasetProportioning) -> dict[str, Limit]:
    """Lower limits on slump, flow and setting time, at the first quartile of the tests."""
    dataset = proportioning.dataset
    return {
        item.key: Limit(low=float(f"{dataset.rows_for(item.key)[item.key].quantile(0.25):.2g}"))
        for item in dataset.outputs
        if item.key in proportioning.rules.workability and _trainable(proportioning, item.key)
    }


def _fibre_limits(proportioning: DatasetProportioning, fixed: dict[str, Value | None]) -> dict[str, Limit]:
    """For a material that holds fibre: its commonest fibre, above the lowest tenth of the tested doses."""
    dataset = proportioning.dataset
    doses = dataset.included[
        [key for key in proportioning.in_categories("fibre") if key in proportioning.by_mass]
    ]
    if not (proportioning.rules.holds_fibre and doses.gt(0).any(axis=None)):
        return {}
    key = doses.gt(0).sum().idxmax()
    if any(key in item.of and fixed[item.key] is None for item in dataset.inputs):
        return {}
    return {key: Limit(low=float(doses[key][doses[key] > 0].quantile(0.1, interpolation="higher")))}


def _conditions(proportioning: DatasetProportioning) -> dict[str, Value | None]:
    dataset = proportioning.dataset
    usual = {item.key: usual_value(dataset, item) for item in dataset.inputs if item.kind != "ingredient"}
    return {key: None if is_blank(value) else value for key, value in usual.items()}
