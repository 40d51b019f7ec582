"""The SHAP waterfall: from the average tested mix to this one, or from this one to another."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from core.common import units
from core.common.cells import Cell, cell
from core.explanation.shapley import Explanation
from core.figures import palette
from core.figures.result_axis import use_scale
from core.figures.scale import label_rows, rows_height, rows_that_fit, truncate
from core.figures.style import Chart
from core.figures.terms import name_of
from core.materials.schema import in_sentence

_AROUND = 1.0  # inches for the axis, and the first and last rows


@dataclass(frozen=True)
class RoundedContributions:
    """Contributions in steps of the last printed digit, rounded so that the printed numbers add up too.

    On a log scale they are printed as factors.
    """

    unit: units.Unit
    decimals: int
    steps: dict[str, int]

    @classmethod
    def of(cls, explanation: Explanation, system: units.System) -> RoundedContributions:
        unit = explanation.model.scale.difference_unit(explanation.model.output.unit, system)
        if explanation.model.scale.log:
            return cls(unit, 3, {key: round(1000 * size) for key, size in explanation.contributions.items()})
        total = unit.number(explanation.baseline).change_to(unit.number(explanation.prediction))
        decimals = total.number.decimals
        unrounded = np.array(list(explanation.contributions.values())) / unit.scale * 10.0**decimals
        steps = np.round(unrounded)
        gap = round(total.value * 10**decimals - steps.sum())
        for _ in range(abs(gap)):  # adjust the largest rounding errors, but never a zero contribution
            errors = np.where(unrounded == 0, -np.inf, np.sign(gap) * (unrounded - steps))
            steps[errors.argmax()] += np.sign(gap)
        return cls(unit, decimals, dict(zip(explanation.contributions, map(int, steps), strict=True)))

    @property
    def title(self) -> str:
        return "Contribution" if self.unit is units.DECADES else self.unit.titled("Contribution")

    def signed(self, steps: int) -> str:
        if self.unit is units.DECADES:
            return f"{'÷' if steps < 0 else '×'} {10 ** (abs(steps) / 10**self.decimals):,.2f}"
        return cell(steps / 10**self.decimals, self.decimals, signed=True)

    def size(self, steps: int) -> str:
        if self.unit is units.DECADES:
            return self.unit.difference(abs(steps) / 10**self.decimals)
        return cell(abs(steps) / 10**self.decimals, self.decimals, self.unit.label)


def waterfall(explanation: Explanation, system: units.System, simulated: bool) -> Chart:
    output, scale = explanation.model.output, explanation.model.scale
    unit, rounded = units.shown(output.unit, system), RoundedContributions.of(explanation, system)
    compared = explanation.origin is not None
    first, last = ("This mix", "Other mix") if compared else ("Average tested mix", "This mix")
    kind = "exact" if explanation.exact else "sampled"

    def ranked_steps() -> list[tuple[str, float, int]]:
        names = _names(explanation, system)
        return [(name, explanation.contributions[key], rounded.steps[key]) for key, name in names]

    def draw(figure: Figure) -> None:
        max_rows, ranked = rows_that_fit(figure, _AROUND), ranked_steps()
        shown = ranked
        if len(ranked) > max_rows:
            rest = ranked[max_rows - 1 :]
            shown = [
                *ranked[: max_rows - 1],
                (f"{len(rest)} other inputs", sum(step[1] for step in rest), sum(step[2] for step in rest)),
            ]
        sizes = [value for _, value, _ in shown]
        levels = scale.unscaled(explanation.baseline + np.cumsum([0, *sizes]))
        ends, rows = unit.from_si(levels), np.arange(1, len(shown) + 1)
        axes = figure.subplots()
        colours = [palette.BLUE if size > 0 else palette.VERMILION for size in sizes]
        axes.barh(rows, np.diff(ends), left=ends[:-1], height=0.62, color=colours)
        axes.vlines(
            ends, np.append(0, rows), np.append(rows, len(rows) + 1), color=palette.MUTED, linewidth=0.6
        )
        axes.plot(ends[[0, -1]], [0, len(rows) + 1], "D", color=palette.INK, markersize=4)
        texts = [rounded.signed(steps) for *_, steps in shown]
        result = unit.number(scale.unscaled(explanation.prediction))
        texts = [unit.number(levels[0]), *texts, result]
        rights = [ends[0], *np.maximum(ends[:-1], ends[1:]), ends[-1]]
        for row, (text, right) in enumerate(zip(texts, rights, strict=True)):
            weight = "bold" if row in (0, len(rows) + 1) else "normal"
            axes.annotate(text, (right, row), (5, 0), textcoords="offset points", va="center", weight=weight)
        label_rows(axes, [first, *(name for name, *_ in shown), last])
        use_scale(axes, scale, "x")
        room = 1.0 if result.number.power else 0.3  # for the figure beside the last point
        axes.set_xlim(scale.limits(ends, 0.08)[0], scale.limits(ends, room)[1])
        axes.set_xlabel(unit.titled(truncate(name_of(output))), loc="right")

    lines = [
        (first, unit.from_si(scale.unscaled(explanation.baseline))),
        *(
            (f"{name} (factor)", 10**value) if scale.log else (name, value / unit.scale)
            for name, value, _ in ranked_steps()
        ),
        (last, unit.from_si(scale.unscaled(explanation.prediction))),
    ]
    table = pd.DataFrame(lines, columns=["Step", unit.titled(output.label)])
    table["SHAP values"] = kind
    label = in_sentence(output.label)
    title = f"What makes the difference in {label}" if compared else f"What drives the {label}"
    return Chart(f"{title} (SHAP)", draw, table, simulated, height=rows_height(len(lines) - 2, _AROUND))


def _names(explanation: Explanation, system: units.System) -> list[tuple[str, str]]:
    """The key and the name of each step, the greatest first."""
    names, origin, changed = [], explanation.origin, explanation.changed
    for item in explanation.inputs:
        label, value = truncate(name_of(item)), item.text(explanation.mix.get(item.key, 0.0), system)
        if origin is None:
            names.append((item.key, f"{label} = {truncate(value)}"))
        elif item.key in changed:
            before = item.text(origin.get(item.key, 0.0), system)
            if (
                isinstance(before, Cell)
                and isinstance(value, Cell)
                and before.number.unit == value.number.unit
            ):
                before = before.printed()
            names.append((item.key, f"{label}: {truncate(before)} → {truncate(value)}"))
    return sorted(names, key=lambda name: -abs(explanation.contributions[name[0]]))
