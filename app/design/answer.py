"""A design's answer in a few words: the figures of a mix, the three that stand out, and how sure it is."""

from __future__ import annotations

import math

from app.design import text
from app.design.recommendation import adjustment, headline
from core.common import units
from core.common.text import listed
from core.design.quantities import Quantity
from core.design.result import Design
from core.materials.schema import STRENGTH

_MOST_FIGURES = 3


def main_figures(design: Design) -> list[Quantity]:
    """What a mix is chosen by: the result that is aimed for or required, its cost and its carbon."""
    asked = [*design.goals, *(it.key for it in design.requirements if not it.workability)]
    keys = [*[key for key in asked if design.quantities[key].output][:1], "cost", "gwp", *design.goals]
    known = [key for key in dict.fromkeys(keys) if key in design.mixes and design.mixes[key].notna().all()]
    return [design.quantities[key] for key in known[:_MOST_FIGURES]]


def figure_text(design: Design, item: Quantity, index: int, system: units.System) -> str:
    """As in "47.2 MPa" or "30 MPa in 6.2 h"."""
    value = float(design.mixes[item.key][index])
    if item.kind == "time":
        return f"{item.number_field.text(item.number or 0, system)} in {units.duration(value, 2)}"
    found = units.shown(item.unit, system).text(value)
    if item.kind == "total" or item.output == STRENGTH:
        return found if item.number is None else f"{found} at {item.number_field.text(item.number, system)}"
    return f"{item.name(system)} {found}"


def figures_text(design: Design, index: int, system: units.System) -> str:
    return " · ".join(figure_text(design, it, index, system) for it in main_figures(design))


def outstanding_mixes(design: Design) -> dict[int, str]:
    """The best mix by the weights, and the best in each main figure, each with what it stands out by.

    A mix that is best in several ways stands once. An adjustment has its mixes in their order.
    """
    ranked = design.ranked
    if not design.searched:
        return {it: "Adjusted" if adjustment(design, it).change else "As it is" for it in ranked.index}
    names = {ranked.index[0]: ["balanced"]}
    words = {"cost": "cheapest", "gwp": "lowest carbon", STRENGTH: "strongest"}
    for item in sorted(main_figures(design), key=lambda it: it.kind != "total"):
        if (goal := design.spec.goals.get(item.key)) and goal.weight:
            best = ranked[item.key].idxmax() if goal.most else ranked[item.key].idxmin()
            usual = (
                "quickest"
                if item.kind == "time"
                else f"{'most' if goal.most else 'least'} {item.inline_label}"
            )
            if best in names or len(names) < _MOST_FIGURES:
                names.setdefault(best, []).append(
                    words.get(item.key, usual) if goal.most == item.most else usual
                )
    order = sorted(names, key=lambda it: ("cheapest" not in names[it], "balanced" not in names[it]))
    return {it: listed(names[it]) for it in order}


def title(design: Design, index: int, system: units.System) -> str:
    best = "First trial mix" if design.first_trial else "Recommended mix"
    name = best if design.rank(index) == 1 else f"Mix {design.rank(index)}"
    return f"{name} for {headline(design, system)}"


def verdicts(design: Design, index: int, system: units.System) -> list[str]:
    """One sentence for each required result: how it stands against what is required, and how sure that is."""
    mix, parts = design.mixes.loc[index], []
    for requirement in sorted(
        (it for it in design.requirements if it.needs_margin), key=lambda it: it.workability
    ):
        item, result = design.quantities[requirement.key], requirement.result
        unit, chance = units.shown(item.unit, system), mix.get(requirement.column("chance"), math.nan)
        low, high = mix.get(f"{result}#low", math.nan), mix.get(f"{result}#high", math.nan)
        interval = "" if math.isnan(low) else f" (90 % interval {unit.number(low)} to {unit.number(high)})"
        needed = (
            f"a mean of {'at least' if requirement.least else 'at most'} {unit.text(requirement.required)}"
        )
        sure = (
            f"{needed} is needed"
            if math.isnan(chance)
            else f"the chance of {needed} is {text.chance_text(chance)}"
        )
        hardest = design.hardest_text(result, index, system)
        parts.append(f"{item.name(system)} is {unit.text(mix[result])}{interval}{hardest}; {sure}.")
    return parts
