"""One mix of a design in plain words: what it is for, what it holds, and why it is the one to use."""

from __future__ import annotations

import math
from dataclasses import dataclass

from app.design import text
from app.design.assumptions import assumed_figures
from app.design.limits import limit_lines
from core.codes.specimen_conversion import converted
from core.common import units
from core.common.cells import Cell, TextRows, cell
from core.common.text import counted, listed
from core.design.result import Design
from core.design.specification import ANNUAL_VOLUME
from core.materials.schema import STRENGTH, in_sentence
from core.materials.specimens import specimen_text
from core.mixes.ingredient_library import GWP_IN_FULL

BY_TRIAL = "dose by trial"
_AT_EDGE = 0.97  # of the distance that a proposal may be from the tested mixes


@dataclass(frozen=True)
class Adjustment:
    """The change to a mix in production, in SI units. These fields are those of `adjustment` in the JSON."""

    mix: str
    tests: int
    mean_before: float
    mean_after: float
    sd: float
    required_mean: float
    binder_removed: float  # negative where binder is added, as the savings then are
    change: dict[str, float]  # kg/m3 by ingredient
    chance_of_failing_before: float  # per cent, of one test under the specified strength
    chance_of_failing_after: float
    cost_saved: float  # per m3; NaN where a price is unknown
    gwp_saved: float
    annual_cost_saved: float  # NaN without a volume
    annual_tonnes_co2_saved: float


def adjustment(design: Design, index: int) -> Adjustment:
    assert design.production
    before = design.current.iloc[0]
    after = design.mixes.loc[index]
    volume = design.spec.annual_volume or math.nan
    change = {key: round(float(after[key] - before[key]), 6) for key in design.masses if key in before}
    return Adjustment(
        mix=design.spec.from_mix,
        tests=design.production.tests,
        mean_before=design.production.mean,
        mean_after=float(after[STRENGTH]),
        sd=design.production.sd,
        required_mean=next(it.required for it in design.requirements if it.key == STRENGTH and it.least),
        binder_removed=float(after["#removed"]) + 0.0,
        change={key: mass for key, mass in change.items() if mass},
        chance_of_failing_before=float(before["#failing"]),
        chance_of_failing_after=float(after["#failing"]),
        cost_saved=float(after["#cost_saved"]) + 0.0,
        gwp_saved=float(after["#gwp_saved"]) + 0.0,
        annual_cost_saved=float(volume * after["#cost_saved"]),
        annual_tonnes_co2_saved=float(volume * after["#gwp_saved"] / 1000),
    )


def headline(design: Design, system: units.System) -> str:
    """What was designed for, as in "C30/37 XC4 S3 (EN 206)"."""
    spec = design.spec
    code = spec.rule.variant or spec.rule.design_code.label
    designation = (
        f"{spec.concrete.text(system)} ({code})" if spec.concrete.strength else spec.concrete.text(system)
    )
    return " · ".join(filter(None, (spec.from_mix or spec.name, designation))) or design.material


def proportion_rows(design: Design, index: int, system: units.System) -> TextRows:
    """Everything in a cubic metre or yard, with its change where a mix in production is adjusted."""
    unit, mix, rows = units.shown("kg/m3", system), design.mixes.loc[index], []
    change = adjustment(design, index).change if design.production else {}
    ratios = [
        item
        for item in design.inputs
        if item.kind == "ingredient" and item.key not in design.masses and item.key != "air_content"
        if design.masses.empty or item.unit != "kg/m3"
    ]
    for key, mass in design.masses.loc[index].items() if not design.masses.empty else ():
        if mass > 0:
            amount = unit.after(_mass(mass, unit)) if ratios else _mass(mass, unit)
            rows.append([design.ingredients[key].label, amount, _signed(change.get(key, 0), unit)])
    if design.needs_entrainer(index):
        rows.append(["Air entrainer", BY_TRIAL, ""])
    for item in ratios:
        if item.is_choice or mix[item.key] > 0:
            rows.append([item.label, item.text(mix[item.key], system), ""])
    if (ratio := design.quantities.get("water_binder")) and ratio.kind == "proportion":
        rows.append(["Water / binder", cell(mix["water_binder"], 3), ""])
    if "#air" in mix:
        rows.append([text.air_label(design), units.plain(mix["#air"]).printed("%"), ""])
    header = ["Proportions", "" if design.masses.empty or ratios else unit.label, "Change"]
    return (header, rows) if change else (header[:2], [row[:2] for row in rows])


def reasons(design: Design, index: int, system: units.System) -> list[str]:
    if design.production:
        return _adjustment_reasons(design, index, system)
    mix, found = design.mixes.loc[index], _strength_reasons(design, index, system)
    goals = [design.quantities[key].inline_label for key, share in design.normalised_weights.items() if share]
    if design.rank(index) == 1 and len(design.mixes) > 1:
        found.append(
            f"Of {len(design.mixes)} proposals that meet every limit, it has the best balance of "
            f"{listed(goals)}."
        )
    totals = [it for it in design.of_kind("total") if not math.isnan(mix[it.key])]
    if totals:
        named = [(GWP_IN_FULL if it.key == "gwp" else it.label, it) for it in totals]
        found.append(
            " ".join(f"{name} is {units.shown(it.unit, system).text(mix[it.key])}." for name, it in named)
        )
        found += assumed_figures(design.used(index))
    return [*found, *text.savings(design, index, system), *_binding_reasons(design, index, system)]


def _strength_reasons(design: Design, index: int, system: units.System) -> list[str]:
    mix, found = design.mixes.loc[index], []
    for requirement in design.requirements:
        if not requirement.needs_margin:
            continue
        item = design.quantities[requirement.key]
        unit, chance = units.shown(item.unit, system), mix.get(requirement.column("chance"), math.nan)
        hardest = design.hardest_text(requirement.result, index, system)
        sentences = [f"{item.name(system)} is predicted at {unit.text(mix[requirement.result])}{hardest}."]
        if requirement.code_specimen:
            specified = converted(requirement.specified, requirement.code_specimen, design.specimen)
            sentences.append(
                f"On {specimen_text(design.specimen, system)}, the specified strength is "
                f"{unit.text(specified)} and the code's margin makes that a mean of "
                f"{unit.text(requirement.required)}."
            )
        if item.key == STRENGTH and not design.curve.empty:
            sentences.append(
                f"The design goes by the strength curve, which gives {unit.text(mix[f'{STRENGTH}#law'])}."
            )
        if not math.isnan(chance):
            sentences.append(
                "Allowing for the error of that, the chance that the true mean meets "
                f"{unit.text(requirement.required)} is {text.chance_text(chance)}."
            )
        found.append(" ".join(sentences))
    for item in design.of_kind("time"):
        hardest = design.hardest_text(item.key, index, system)
        found.append(f"{item.name(system)} is {units.duration(mix[item.key], 2)}{hardest}.")
    return found


def _binding_reasons(design: Design, index: int, system: units.System) -> list[str]:
    mix = design.mixes.loc[index]
    binding = [in_sentence(line.label) for line in limit_lines(design, index, system) if line.binds]
    if max(value for name, value in mix.items() if name == "#near" or name.endswith("#far")) >= _AT_EDGE:
        binding.append("the distance from the tested mixes")
    return [f"The limits that bind are: {'; '.join(dict.fromkeys(binding))}."] if binding else []


def _adjustment_reasons(design: Design, index: int, system: units.System) -> list[str]:
    assert design.production
    found = adjustment(design, index)
    strength = units.shown("MPa", system)
    mass = units.shown("kg/m3", system)
    failing = (
        text.chance_text(found.chance_of_failing_before, 1),
        text.chance_text(found.chance_of_failing_after, 1),
    )
    specified, amount = strength.text(design.production.specified), mass.text(abs(found.binder_removed))
    lines = [
        f"{found.mix} averages {strength.text(found.mean_before)} today, with a standard deviation of "
        f"{strength.text(found.sd)} ({counted(found.tests, 'test')}). It needs a mean of "
        f"{strength.text(found.required_mean)}."
    ]
    if not found.change:
        lines.append(f"It passes as it is. The chance of a test under {specified} is {failing[0]}.")
        if len(design.mixes) == 1:
            lines.append("No binder can be taken out within its limits and its data.")
        return lines
    if found.binder_removed > 0:
        lines.append(
            f"Take out {amount} of binder. The mean falls to about {strength.text(found.mean_after)}."
        )
    else:
        lines.append(
            f"Add {amount} of binder, as {_why_short(design, found)}. The mean rises to about "
            f"{strength.text(found.mean_after)}."
        )
    lines.append(
        f"The chance of a test under {specified} is {failing[0]} now, and {failing[1]} after the change."
    )
    return [*lines, *_saving_reasons(design, found, system), *_binding_reasons(design, index, system)]


def _why_short(design: Design, found: Adjustment) -> str:
    if found.mean_before < found.required_mean:
        return "the mix is short of its margin"
    today = design.current.iloc[0]
    for limit in design.mix_limits:
        if limit.check(today).shortfall > 0:
            return f"the mix fails the limit on {in_sentence(limit.label)}"
    return f"the mix does not meet its requirement with a confidence of {units.plain(design.spec.chance)} %"


def _saving_reasons(design: Design, found: Adjustment, system: units.System) -> list[str]:
    lines = []
    for key, saved, annual in (
        ("cost", found.cost_saved, found.annual_cost_saved),
        ("gwp", found.gwp_saved, found.annual_tonnes_co2_saved),
    ):
        item = design.quantities[key]
        if math.isnan(saved):
            lines.append(f"The change in {item.inline_label} is unknown, as an ingredient lacks that figure.")
            continue
        line = (
            f"{item.label} {'falls' if saved >= 0 else 'rises'} by "
            f"{units.shown(item.unit, system).text(abs(saved))}."
        )
        if volume := design.spec.annual_volume:
            unit = item.unit.partition("/")[0] if key == "cost" else "tonnes of CO₂e"
            line += (
                f" At {units.shown(ANNUAL_VOLUME.unit, system).text(volume)}, that is "
                f"{units.shown(unit).text(abs(annual))} a year."
            )
        lines.append(line)
    return lines


def _mass(mass: float, unit: units.Unit) -> Cell:
    return units.weighed(unit.from_si(mass))


def _signed(mass: float, unit: units.Unit) -> str:
    return cell(unit.from_si(mass), _mass(abs(mass), unit).number.decimals, signed=True) if mass else ""
