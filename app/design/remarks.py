"""The cautions and notes of a design. Each sentence reads the same in SI and US units."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

from app.design.assumptions import solution_notes
from app.design.limits import on_other_specimen
from app.predict.contradictions import contradiction_lines
from app.predict.specimen_text import specimen_label
from app.predict.text import intervals_text
from core.codes.registry import NO_CODE
from core.common.messages import msg
from core.common.text import counted, listed
from core.common.units import duration, plain
from core.datasets.plant_tests import USUAL_AGE
from core.design.evaluator import MixEvaluator
from core.design.problem import DesignProblem
from core.design.result import Design
from core.materials.schema import STRENGTH, in_sentence, is_blank
from core.materials.specimens import SPECIMEN_KEY, specimen_text
from core.mixes.air import AIR_KEY
from core.mixes.ingredient_library import GWP_NOTE
from core.prediction.accuracy import has_skill
from core.prediction.curves import tested_ages

_HEATED = 35  # °C: curing above this takes an oven or steam


def with_remarks(design: Design, evaluator: MixEvaluator) -> Design:
    notes = dict.fromkeys(_notes(design, evaluator))
    return replace(design, cautions=tuple(_cautions(design, evaluator)), notes=tuple(notes))


def _cautions(design: Design, evaluator: MixEvaluator) -> Iterator[str]:
    problem, rules = evaluator.problem, evaluator.problem.proportioning.rules
    if design.first_trial:
        yield _first_trial_text(design)
    else:
        yield msg("confirm_by_trial", "Confirm a mix by a trial batch before you rely on it.")
    if raised_by := problem.basis.raised_by:
        yield msg(
            "exposure_raises_strength",
            f"The design is for the higher strength that the exposure asks for ({raised_by}).",
        )
    if design.specimen_assumed and any(it.code_specimen for it in design.requirements):
        yield msg(
            "cubes_assumed", "The data names no specimen, so cubes are assumed, which is the safe side."
        )
    yield from _grade_cautions(design, evaluator)
    yield from _production_cautions(design) if design.production else _workability_cautions(evaluator)
    timed = any(item.kind == "time" for item in evaluator.requested)
    if not timed and not any(it.needs_margin and not it.workability for it in evaluator.requirements):
        yield msg("no_strength_required", "No strength or durability is required, so a proposal may be weak.")
    if not set(rules.specified) & set(problem.targets) and problem.dataset.material.basis:
        yield msg("strength_unchecked", "Compressive strength is unchecked.")
    if _is_heated(problem) and (curing := problem.fixed.get("curing")):
        yield (
            msg(
                "curing_time_unknown",
                f"The strength needs {curing} curing. The data does not say for how long: "
                "find that by trial.",
            )
            if problem.dataset.provenance.published
            else msg("curing_needed", f"The strength needs {curing} curing, as in your tests.")
        )
    if problem.air.uncovered and STRENGTH in evaluator.models:
        yield problem.air.loss_text
    if design.needs_entrainer(design.mixes.index[0]):
        yield msg(
            "entrainer_by_trial",
            f"Find the dose of air entrainer for {plain(problem.air.target)} % air by trial.",
        )
    if (problem.code.has_class or design.production) and not problem.code.concrete.exposures:
        yield msg("durability_unchecked", "Without an exposure class, durability is not checked.")
    if problem.code.has_class and problem.basis.age != USUAL_AGE:
        yield msg(
            "class_at_other_age",
            f"The class is met at {duration(problem.basis.age)}, not at the usual 28 days.",
        )
    if problem.dataset.material.ratios and problem.proportioning.why_no_masses:
        yield msg("no_batch_sheet", f"There is no batch sheet. {problem.proportioning.why_no_masses}")
    if problem.spec.extras and not problem.proportioning.why_no_masses:
        names = ", ".join(problem.proportioning.library.get(key).label for key in problem.spec.extras)
        yield msg("inputs_ignored", f"The predictions ignore what is not in the data: {names}.")


def _is_heated(problem: DesignProblem) -> bool:
    temperature = problem.fixed.get("temperature", 0)  # a user's own column of this name may hold words
    return not isinstance(temperature, str) and temperature > _HEATED


def _first_trial_text(design: Design) -> str:
    best = design.ranked.iloc[0]
    reach = (best.get(f"{STRENGTH}#high", math.nan) - best.get(f"{STRENGTH}#low", math.nan)) / 2
    share = 100 * reach / best.get(STRENGTH, math.nan)
    moved = f"can move its strength by {share:.0f} % either way" if share > 0 else "will give other results"
    return msg("first_trial_mix", f"This first trial mix is from other labs' tests: your materials {moved}.")


def _grade_cautions(design: Design, evaluator: MixEvaluator) -> Iterator[str]:
    """A preset's strength is defined on one specimen, which the data or the user may have replaced."""
    problem = evaluator.problem
    preset = next((it for it in problem.proportioning.rules.presets if it.name == design.spec.name), None)
    if preset and (defined := preset.fixed.get(SPECIMEN_KEY)):
        used = specimen_label(problem.dataset, problem.fixed)
        if used != specimen_text(str(defined)) and not design.simulated:
            yield msg(
                "preset_on_other_specimen",
                f"{preset.name} is a strength on {specimen_text(str(defined))}, but the specimen of this "
                f"design is: {used}. Smaller specimens read higher.",
            )


def _production_cautions(design: Design) -> Iterator[str]:
    yield msg(
        "check_slump",
        "Water and air stay as produced. Check the slump, which the change of binder may alter.",
    )
    yield msg(
        "holds_at_todays_level",
        "This holds at today's level, which moves with the season and the cement. Follow it on the "
        "Quality page.",
    )
    if not design.mixes["#supported"].all():
        yield msg(
            "binder_beyond_tested",
            "The mix with added binder is beyond those that the plant has tested, so its strength is "
            "an estimate.",
        )


def _workability_cautions(evaluator: MixEvaluator) -> Iterator[str]:
    problem, limited = evaluator.problem, evaluator.limited_workability
    if evaluator.castability.water_by_table:
        return
    if problem.unpredicted:
        names = listed(problem.quantities[key].inline_label for key in problem.unpredicted)
        yield msg(
            "result_without_skill",
            f"The model predicts {names} no better than the average of the tests, so check it in the trial.",
        )
    elif not limited:
        if any(key in evaluator.models for key in problem.proportioning.rules.workability):
            yield msg("workability_unlimited", "Workability is unchecked: it has no lower limit.")
        else:
            yield msg("workability_not_in_data", "Workability is unchecked: the data has no slump or flow.")
    elif evaluator.constrains_liquids:
        names = listed(problem.quantities[key].inline_label for key in limited)
        yield msg("result_is_rough", f"The model predicts {names} only roughly.")


def _workability_notes(evaluator: MixEvaluator) -> Iterator[str]:
    problem = evaluator.problem
    if evaluator.castability.water_by_table:
        slump = "the slump" if problem.code.slump else "a slump of 75 to 100 mm (3 to 4 in)"
        yield msg(
            "water_by_aci_211", f"The water is what ACI 211.1 gives for {slump}, less the admixture's saving."
        )
    if evaluator.constrains_liquids:
        names = listed(problem.quantities[key].inline_label for key in evaluator.neighbourhood.liquids)
        yield msg(
            "kept_to_similar_mixes", f"The proposals keep {names} within the range of similar tested mixes."
        )


def _notes(design: Design, evaluator: MixEvaluator) -> Iterator[str]:
    problem = evaluator.problem
    dataset = evaluator.problem.dataset
    proportioning = evaluator.problem.proportioning
    yield from problem.notes
    if design.searched:
        yield from _workability_notes(evaluator)
        if not design.simulated:
            yield intervals_text(evaluator.models[key] for key in problem.targets)
    if problem.ranges:
        yield msg(
            "worst_of_range",
            "Each result that is limited or aimed for is given where the range of conditions is least "
            "favourable to it, and any other at the lower end of the range.",
        )
    for key, text in dataset.provenance.caveats:
        if key in problem.targets:
            yield f"{problem.quantities[key].label}: {text}"
    for model in evaluator.models.values():
        yield from contradiction_lines(model, dataset)
    fibres = proportioning.in_categories("fibre")
    if (
        fibres
        and not proportioning.why_no_masses
        and design.masses.reindex(columns=fibres).sum(axis=1).eq(0).any()
    ):
        yield msg(
            "brittle_without_fibre",
            "A proposal without fibre is brittle. For ductility, set a minimum amount of fibre.",
        )
    for key, model in evaluator.models.items():
        if design.mixes[key].isna().any():
            label = problem.quantities[key].label
            if has_skill(model):
                yield msg(
                    "blank_for_unlike_mixes",
                    f"{label} is left blank for mixes unlike those it was tested on.",
                )
            else:
                yield msg(
                    "blank_without_skill",
                    f"{label} is left blank, as its model is no better than the average of the tests.",
                )
    if design.searched:
        yield from _margin_notes(evaluator)
    if design.k_values:
        found = listed(f"{in_sentence(label)} {k:.2f}" for label, k in design.k_values.items())
        yield msg(
            "k_values",
            f"At their usual shares, the curve's k-values are: {found}. A code's limits use the code's own.",
        )
    yield from _code_notes(design, evaluator)
    for item in evaluator.requested:
        if item.kind == "time":
            earliest = tested_ages(evaluator.models[item.output])[0]
            if (design.mixes[item.key] <= earliest).any():
                yield msg(
                    "earliest_age_tested",
                    "Where the time shown is the earliest age tested, the strength may be reached sooner.",
                )
    if not proportioning.why_no_masses:
        yield GWP_NOTE
        yield from solution_notes(proportioning, design.mixes)
        if _is_heated(problem):
            yield msg("curing_heat_left_out", "Cost and GWP leave out the heat for curing.")
        uncounted = [
            item.label
            for item in dataset.inputs
            if item.kind == "ingredient" and not item.is_choice
            if item.key not in (*proportioning.raw, AIR_KEY)
        ]
        if uncounted:
            names = ", ".join(uncounted)
            yield msg(
                "not_given_as_mass",
                f"The yield, cost, GWP and batch sheet leave out what is not given as a mass: {names}.",
            )
    described = {
        key for item in dataset.inputs if not is_blank(problem.fixed.get(item.key, 0.0)) for key in item.of
    }
    for key, raw in proportioning.raw.items():
        if set(raw) <= set(fibres) and key not in described and design.mixes[key].gt(0).any():
            name = problem.quantities[key].inline_label
            yield msg(
                "fibre_geometry_unknown",
                f"The data gives no geometry of {name}: use the fibre that was tested.",
            )


def _margin_notes(evaluator: MixEvaluator) -> Iterator[str]:
    problem = evaluator.problem
    outputs = dict.fromkeys(
        problem.quantities[requirement.key].output
        for requirement in evaluator.requirements
        if requirement.needs_margin
    )
    if evaluator.curve:
        yield msg(
            "search_by_curve",
            "The search goes by the strength curve: strength against water over effective binder. The "
            "strength that is shown is the model's, and must reach the required mean too.",
        )
    if evaluator.first_trial and outputs:
        yield msg(
            "first_trial_aims_at_mean",
            "A first trial mix aims at the required mean. The confidence applies once you have tests.",
        )
    for key in outputs:
        if evaluator.first_trial or evaluator.simulated or (key == STRENGTH and evaluator.curve):
            continue
        if (model := evaluator.models[key]).error_model is None:
            yield msg(
                "few_mixes_margin",
                f"Only {model.validation.mixes} mixes were tested. The margin on the "
                f"{problem.quantities[key].inline_label} of a new one is from the error of predicting each "
                "from the others, widened for so few.",
            )
        if evaluator.scatter[key]:
            yield msg(
                "chance_is_of_mean",
                f"The chance applies to the mean {problem.quantities[key].inline_label}, so the scatter "
                f"between repeated tests (taken as {100 * evaluator.scatter[key]:.1f} %) is left out of the "
                "model's error.",
            )
    if evaluator.regressions and outputs:
        yield msg(
            "abrams_check",
            "A search favours mixes that the model overrates. So where a simple Abrams-type regression "
            "gives a less favourable result than the model, the margin and the chance are based on the "
            "regression.",
        )


def _code_notes(design: Design, evaluator: MixEvaluator) -> Iterator[str]:
    basis, rule = evaluator.problem.basis, design.spec.rule
    if rule.code == NO_CODE:
        return
    yield msg(
        "code_from_secondary_sources",
        "The design code's figures are from secondary sources. Check them against your edition.",
    )
    if basis.scatter_from:
        yield msg(
            "plant_deviation",
            f"The plant's standard deviation is from {counted(rule.tests or 0, 'test')} of "
            f"{basis.scatter_from}.",
        )
    elif rule.design_code.uses_deviation and not rule.deviation:
        yield msg(
            "no_deviation",
            "No standard deviation was given or found in the data, so the code's margin without one applies.",
        )
    for requirement in design.requirements:
        if on_other_specimen(design, requirement):
            yield msg(
                "specimen_converted",
                f"The code's strength is on {specimen_text(requirement.code_specimen)}. It is converted to "
                f"the data's {specimen_text(design.specimen)} by the class pairs of EN 206, with a 100 mm "
                "cube reading 5 % above a 150 mm one. Acceptance uses the specimens as tested.",
            )
    if not basis.converts_to and STRENGTH in evaluator.problem.targets:
        yield msg(
            "specimen_not_converted",
            "The codes' factors between cubes and cylinders do not hold for this material, so none is "
            "applied.",
        )
