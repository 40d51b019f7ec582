"""A typed mix against a class of concrete, limit by limit."""

from __future__ import annotations

import math
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from app.design.ingredients import (
    YIELD_TOLERANCE,
    load_proportioning,
    with_added_ingredients,
)
from app.design.limits import LimitLine, check_line, on_specimens, unchecked_text
from app.design.text import chance_text
from core.codes.checks import CodeMix, MixLimit, range_checks
from core.common import units
from core.common.errors import InputError
from core.common.messages import msg
from core.common.text import counted
from core.datasets.dataset import Dataset
from core.datasets.plant_tests import USUAL_AGE
from core.design.air_plan import STRENGTH_LOSS, plan_air
from core.design.code_basis import CodeBasis, code_basis
from core.design.design_curve import design_curve, design_figure
from core.design.neighbours import repeat_scatter
from core.design.problem import check_masses
from core.design.specification import SLUMP, Limit, Specification
from core.materials.schema import STRENGTH, Mix, in_categories
from core.materials.specimens import SPECIMEN_KEY
from core.mixes.air import AIR_KEY
from core.prediction.margins import sd_of_mean, sd_of_test
from core.prediction.predictor import Prediction


@dataclass(frozen=True)
class ClassCheck:
    designation: str  # with its code
    lines: list[LimitLine]
    notes: list[str]

    @property
    def met(self) -> bool | None:
        """None if no limit fails, and one cannot be told."""
        verdicts = {line.met for line in self.lines}
        return False if False in verdicts else None if None in verdicts else True

    @property
    def summary(self) -> str:
        limits = [line for line in self.lines if not line.converted]
        failed, untold = (sum(line.met is verdict for line in limits) for verdict in (False, None))
        if failed:
            return f"The mix fails {counted(failed, 'limit')} of {self.designation}."
        if untold:
            return f"No limit of {self.designation} fails, but {untold} cannot be shown to be met."
        return f"The mix meets every limit of {self.designation} that is checked here."

    def plain(self) -> dict[str, Any]:
        limits = [asdict(line) for line in self.lines]
        return {"designation": self.designation, "met": self.met, "limits": limits, "notes": self.notes}


def class_basis(dataset: Dataset, mix: Mix, spec: Specification) -> CodeBasis:
    """What the class requires at 28 days. It needs no model, so a faulty class is refused before training."""
    fixed = {"age": USUAL_AGE, SPECIMEN_KEY: mix.get(SPECIMEN_KEY)}
    basis = code_basis(dataset, replace(spec, fixed=fixed, limits={}, from_mix=""))
    if not basis.code.has_class:
        raise InputError(
            "Give a strength class or an exposure class to check the mix against.",
            "class",
            name="class_needed",
        )
    check_masses(load_proportioning(dataset))
    return basis


def check_class(prediction: Prediction, spec: Specification) -> ClassCheck:
    dataset, mix = prediction.dataset, prediction.mix
    basis = class_basis(dataset, mix, spec)
    air = math.nan if AIR_KEY in prediction.defaulted else float(mix.get(AIR_KEY, math.nan))
    lines, notes = _strength_lines(prediction, basis, air) if STRENGTH in basis.limits else ([], [])

    proportioning = with_added_ingredients(load_proportioning(dataset), mix)
    rows = pd.DataFrame([mix])
    amounts, volume = proportioning.amounts(rows), proportioning.totals(rows)["volume"].iloc[0]
    if abs(volume - 1) > YIELD_TOLERANCE:
        amounts = amounts / volume
        notes.append(
            msg(
                "masses_scaled",
                f"The mix fills {100 * volume:.0f} % of its volume, so its masses are scaled to a full one.",
            )
        )
    masses = {name: mass[0] for name, mass in proportioning.binder_masses(rows, amounts).items()}
    lines += map(check_line, basis.code.checks(CodeMix(**masses, air=air)))
    if basis.code.air and math.isnan(air):
        notes.append(msg("class_needs_air", "The class needs entrained air. Give the mix's air content."))

    unchecked, slump = basis.code.unchecked, prediction.results.get(SLUMP)
    if basis.code.slump and slump and slump.is_predicted and not slump.outside:
        source = f"Slump {basis.code.concrete.slump_text(prediction.system)}"
        limit = MixLimit(SLUMP, "Slump, predicted", "mm", True, source)
        lines += (
            replace(check_line(it), binds=False) for it in range_checks(limit, slump.value, *basis.code.slump)
        )
    elif basis.code.slump:
        unchecked = ["the slump", *unchecked]
    rule = basis.spec.rule
    designation = f"{basis.code.concrete.text(prediction.system)} ({rule.variant or rule.design_code.label})"
    return ClassCheck(designation, lines, [*notes, unchecked_text(unchecked)])


def _strength_lines(
    prediction: Prediction, basis: CodeBasis, air: float
) -> tuple[list[LimitLine], list[str]]:
    """The mean strength at 28 days. It is met only with the confidence of the specification."""
    dataset, unit = prediction.dataset, units.shown("MPa", prediction.system)
    required, specimen = basis.required(basis.limits[STRENGTH].low or 0), basis.converts_to
    mix, share, notes = _as_tested(prediction, basis, air)
    result = prediction.predictor.predict(mix).results.get(STRENGTH)
    value, met = (share * result.value if result and result.is_predicted else math.nan), None
    sd = float(sd_of_test(result.model, result.value, result.sd, basis.spec.chance)) if result else math.nan
    if not result or math.isnan(value) or math.isnan(sd) or result.outside or dataset.provenance.simulated:
        notes.append(
            msg(
                "no_28_day_strength",
                "The data cannot show this mix's strength at 28 days, so that limit gets no verdict.",
            )
        )
    else:
        figure, sd = result.value, sd_of_mean(result.value, sd, repeat_scatter(dataset, STRENGTH))
        proportioning = load_proportioning(dataset)
        own = not dataset.provenance.published and not result.model.trial_mixes
        if own and (curve := design_curve(proportioning, basis, result.model)):  # as Design judges it
            found = design_figure(
                curve, result.model, pd.DataFrame([result.mix]), np.array([figure]), np.array([sd]), own
            )
            figure, sd = (float(it[0]) for it in found)
        chance = 100 * float(ndtr((share * figure - required.mean) / max(share * sd, 1e-12)))
        met = False if value < required.mean else True if chance >= basis.spec.chance else None
        notes.append(
            msg(
                "chance_of_meeting_limit",
                f"Given the model's error, the chance that the true mean meets {unit.text(required.mean)} is "
                f"{chance_text(chance)}. The limit counts as met from {units.plain(basis.spec.chance)} %.",
            )
        )
    if not basis.specimen:
        notes.append(
            msg(
                "cubes_assumed",
                "The data's specimens are unknown, and are taken to be cubes, which is the safe side.",
            )
        )
    label, source = "Mean strength at 28 d", basis.raised_by or basis.code.margin_source
    line = LimitLine(
        label=label, unit="MPa", least=True, bound=required.mean, value=value, source=source, met=met
    )
    return on_specimens(line, specimen, required.code_specimen, prediction.system), notes


def _as_tested(prediction: Prediction, basis: CodeBasis, air: float) -> tuple[Mix, float, list[str]]:
    """The mix at 28 days with an air content that the data covers, the share of its strength that its own
    air leaves, and a note on that."""
    held = {item.key for item in prediction.dataset.inputs}
    mix = {**prediction.mix, **({"age": USUAL_AGE} if "age" in held else {})}
    if math.isnan(air):
        return mix, 1.0, []
    plan = plan_air(prediction.dataset, replace(basis.spec, limits={AIR_KEY: Limit(air, air)}), None)
    mix[AIR_KEY] = air - plan.uncovered
    ignored = {AIR_KEY, *in_categories(prediction.material.inputs, "air_entrainer")} - held
    notes = [plan.loss_text] if plan.uncovered else []
    return (
        {key: it for key, it in mix.items() if key not in ignored},
        1 - STRENGTH_LOSS * plan.uncovered,
        notes,
    )
