"""What a batch sheet needs to know of a mix, whether it was designed or typed."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import pandas as pd

from app.design import text as design_text
from app.design.ingredients import load_proportioning, with_added_ingredients
from app.design.recommendation import headline
from app.predict import result_text
from app.predict.opening import OpeningPlan, opening_plan
from core.common import units
from core.common.errors import InputError
from core.common.messages import msg
from core.common.text import listed
from core.design.quantities import available_quantities
from core.design.result import Design
from core.design.specification import Limit
from core.materials.categories import AGGREGATE
from core.materials.schema import STRENGTH, Field, Mix, in_sentence
from core.mixes.air import AIR_KEY
from core.mixes.ingredients import Ingredient, absolute_volume
from core.mixes.temperature_history import TemperatureHistory
from core.prediction.opening import SETTING_TIME
from core.prediction.predictor import Prediction
from core.prediction.temperature_map import TEMPERATURE

_SAME_YIELD = 0.005
_WARMER_THAN_DESIGNED = (
    "The air at casting is warmer than the design allows for, so its {} min are not assured."
)
_LESS_SURE_THAN_THE_PAGE = (
    "The working time is a lower bound, and under the {} min of the design. To have them in full, design "
    "with a confidence of 95 % or more."
)


@dataclass(frozen=True, kw_only=True)
class MixToBatch:
    title: str
    mix: Mix
    masses: dict[str, float]  # kg/m3
    ingredients: dict[str, Ingredient]
    fresh: str  # the air and the slump to aim for
    solids: dict[str, float]  # the share in each solution
    ratios: list[list[str]]  # each with its value and its basis
    cautions: tuple[str, ...]
    notes: tuple[str, ...]
    simulated: bool
    outside: str = ""  # why it is outside the data, at the age that was typed
    needs_entrainer: bool = False
    warmest: float | None = None  # of the range of temperatures that it was designed for
    least_setting_time: float | None = None  # minutes, that it was designed for
    opening_strength: float | None = None  # MPa, that it was designed to reach early

    @property
    def aggregates(self) -> dict[str, str]:
        """The labels of the aggregates that it uses, by key."""
        used = {key: it for key, it in self.ingredients.items() if self.masses.get(key)}
        return {key: it.label for key, it in used.items() if it.category in AGGREGATE}


def designed_mix(design: Design, index: int, system: units.System) -> MixToBatch:
    if design.masses.empty:
        raise InputError(
            f"The masses of a mix are unknown for {design.dataset}, so there is no batch sheet.",
            name="no_masses_to_batch",
        )
    mix, slump = design.mixes.loc[index], design.spec.concrete.slump_text(system)
    amounts = [it for it in design.inputs if it.kind == "ingredient" and not it.is_choice]
    notes = [
        msg(
            "designed_on",
            f"Designed on {design.dataset} for: {design_text.conditions_text(design, index, system)}.",
        )
    ]
    if predictions := _prediction_texts(design, index, system):
        notes.append(f"Predicted: {'; '.join(predictions)}.")
    times = [it for it in design.of_kind("time") if it.output == STRENGTH]
    warmest = design.spec.limits.get(TEMPERATURE, Limit()).high
    early = [
        it.specified
        for it in design.requirements
        if it.key.startswith(STRENGTH) and it.least and warmest is not None
    ]
    return MixToBatch(
        title=" · ".join(
            dict.fromkeys((design.material, headline(design, system), f"mix {design.rank(index)}"))
        ),
        mix=design.mix(index),
        masses=design.masses.loc[index].to_dict(),
        ingredients=design.ingredients,
        fresh=f"Target air {units.plain(mix['#air'])} %." + (f" Slump {slump}." if slump else ""),
        solids={key: share for key in design.masses if (share := mix.get(f"#solids:{key}"))},
        ratios=[
            [design.quantities[key].label, design.quantities[key].text(mix[key], system), basis]
            for key, basis in design.bases.items()
        ],
        cautions=(
            *_unweighed(amounts, design.mix(index), [*design.masses, *design.bases], system),
            *design.cautions,
        ),
        notes=tuple(notes),
        simulated=design.simulated,
        needs_entrainer=design.needs_entrainer(index),
        warmest=warmest,
        least_setting_time=design.spec.limits.get(SETTING_TIME, Limit()).low,
        opening_strength=times[0].number if times else min(early, default=None),
    )


def typed_mix(prediction: Prediction) -> MixToBatch:
    """In the typed proportions, brought to a full cubic metre."""
    dataset, mix, system = prediction.dataset, prediction.mix, prediction.system
    proportioning = load_proportioning(dataset)
    if proportioning.why_no_masses:
        raise InputError(f"There is no batch sheet. {proportioning.why_no_masses}", name="no_masses_to_batch")
    proportioning, rows = with_added_ingredients(proportioning, mix), pd.DataFrame([mix])
    typed, air = proportioning.masses(rows), float(proportioning.air_content(rows).iloc[0])
    scale = (1 - air / 100) / float(absolute_volume(typed, 0, proportioning.densities).iloc[0])
    if not math.isfinite(scale):
        raise InputError(
            "This mix has no batch sheet: check for a blank, and for an ingredient without a density.",
            name="mix_without_masses",
        )
    names = available_quantities(proportioning)
    ratios = [it for it in proportioning.material.ratios if it.key in mix]
    amounts = [it for it in proportioning.inputs if it.kind == "ingredient" and not it.is_choice]
    cautions = _unweighed(amounts, mix, proportioning.raw, system)
    if abs(scale - 1) > _SAME_YIELD:
        cautions.append(
            msg(
                "batch_scaled",
                f"Every typed mass is multiplied by {scale:.3f}, so that the batch makes its volume.",
            )
        )
    predicted = [
        f"{it.output.label} {result_text.value_text(it, system)}"
        for it in prediction.results.values()
        if it.is_predicted
    ]
    conditions = [
        f"{in_sentence(it.label)} {it.text(mix[it.key], system)}"
        for it in dataset.inputs
        if it.kind == "condition"
    ]
    return MixToBatch(
        title=f"{dataset.material.label} · typed mix",
        mix=mix,
        masses=(scale * typed.iloc[0]).to_dict(),
        ingredients=proportioning.ingredients,
        fresh=f"Air is taken as {units.plain(air, 3)} %.",
        solids={
            key: float(pd.Series(it.solids_share(rows)).iloc[0])
            for key, it in proportioning.solutions.items()
        },
        ratios=[
            [names[it.key].label, names[it.key].text(mix[it.key], system), proportioning.basis(it)]
            for it in ratios
        ],
        cautions=tuple(cautions),
        outside=result_text.outside_text(prediction),
        notes=(
            msg(
                "predicted_on",
                f"Predicted on {dataset.name}, for {listed(conditions) or 'the tested curing'}: "
                f"{'; '.join(predicted)}.",
            ),
        ),
        simulated=dataset.provenance.simulated,
    )


def opening_of(
    mix: MixToBatch,
    prediction: Prediction,
    level: float,
    history: TemperatureHistory | None,
    cast: float | None,
) -> OpeningPlan:
    """Without a `history`, the mix is made at the warm end of its range and hardens at the cold end."""
    if history:
        plan = opening_plan(prediction, level, history.cast_at(cast))
    else:
        coldest = float(mix.mix.get(TEMPERATURE, math.nan))
        plan = opening_plan(prediction, level, TemperatureHistory.constant(coldest, cast), mix.warmest)
    if not (plan.setting and mix.least_setting_time and plan.setting.lower_bound < mix.least_setting_time):
        return plan
    too_warm = mix.warmest is not None and plan.setting.temperature > mix.warmest + 0.05
    warning = _WARMER_THAN_DESIGNED if too_warm else _LESS_SURE_THAN_THE_PAGE
    return replace(plan, warnings=(warning.format(units.plain(mix.least_setting_time)), *plan.warnings))


def _unweighed(amounts: Iterable[Field], mix: Mix, weighed: Iterable[str], system: units.System) -> list[str]:
    known = {*weighed, AIR_KEY}
    found = [
        f"{in_sentence(item.label)} {item.text(mix[item.key], system)}"
        for item in amounts
        if item.key not in known and float(mix[item.key]) > 0
    ]
    return (
        [f"The weights and the volume leave out what is not given as a mass: {listed(found)}."]
        if found
        else []
    )


def _prediction_texts(design: Design, index: int, system: units.System) -> list[str]:
    mix, parts = design.mixes.loc[index], []
    for item in design.of_kind("output"):
        if pd.notna(mix.get(item.key)):
            unit, low, high = units.shown(item.unit, system), mix[f"{item.key}#low"], mix[f"{item.key}#high"]
            interval = (
                "no interval" if pd.isna(low) else f"90 % interval {unit.number(low)} to {unit.number(high)}"
            )
            hardest = design.hardest_text(item.key, index, system)
            parts.append(f"{item.name(system)} {unit.text(mix[item.key])}{hardest} ({interval})")
    return parts
