"""From the average tested mix to this one, or from this one to another, input by input."""

from __future__ import annotations

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from core import palette, units
from core.figures.scale import short
from core.figures.style import Chart
from core.shapley import Explanation

_ROW_HEIGHT = 0.2  # inches


def waterfall(explanation: Explanation, system: units.System, simulated: bool) -> Chart:
    output = explanation.model.output
    unit = units.shown(output.unit, system)
    ranked = _steps(explanation, system)
    compared = explanation.origin is not None
    first, last = ("This mix", "Other mix") if compared else ("Average tested mix", "This mix")
    kind = "exact" if explanation.exact else "sampled"

    def draw(figure: Figure) -> None:
        room = max(3, int((figure.get_figheight() - 0.6) / _ROW_HEIGHT) - 2)
        shown = ranked
        if len(ranked) > room:
            rest = ranked[room - 1 :]
            shown = [*ranked[: room - 1], (f"{len(rest)} other inputs", sum(value for _, value in rest))]
        sizes = [value for _, value in shown]
        levels = explanation.baseline + np.cumsum([0, *sizes])
        ends, rows = unit.from_si(levels), np.arange(1, len(shown) + 1)
        axes = figure.subplots()
        colours = [palette.BLUE if size > 0 else palette.VERMILION for size in sizes]
        axes.barh(rows, np.diff(ends), left=ends[:-1], height=0.62, color=colours)
        axes.vlines(
            ends, np.append(0, rows), np.append(rows, len(rows) + 1), color=palette.MUTED, linewidth=0.6
        )
        axes.plot(ends[[0, -1]], [0, len(rows) + 1], "D", color=palette.INK, markersize=4)
        # Differences of the rounded levels, so that the printed numbers add up too.
        printed = [float(unit.number(level).replace(",", "")) for level in levels]
        decimals = max(len(unit.number(level).partition(".")[2]) for level in levels)
        texts = [f"{step + 0.0:+,.{decimals}f}".replace("-", "−") for step in np.diff(printed)]
        texts = [unit.number(levels[0]), *texts, unit.number(explanation.prediction)]
        rights = [ends[0], *np.maximum(ends[:-1], ends[1:]), ends[-1]]
        for row, (text, right) in enumerate(zip(texts, rights, strict=True)):
            weight = "bold" if row in (0, len(rows) + 1) else "normal"
            axes.annotate(text, (right, row), (5, 0), textcoords="offset points", va="center", weight=weight)
        axes.set_yticks(range(len(rows) + 2), [first, *(name for name, _ in shown), last])
        span = np.ptp(ends) or 1.0
        axes.set(xlim=(ends.min() - 0.08 * span, ends.max() + 0.3 * span), ylim=(len(rows) + 1.6, -0.6))
        axes.set_xlabel(f"{unit.titled(short(output.label))}, {kind} values", loc="right")
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)

    lines = [
        (first, unit.from_si(explanation.baseline)),
        *((name, value / unit.scale) for name, value in ranked),
        (last, unit.from_si(explanation.prediction)),
    ]
    table = pd.DataFrame(lines, columns=["Step", unit.titled(output.label)])
    table["Values"] = kind
    title = f"What makes the difference in {output.label.lower()}" if compared else f"What moves the {output.label.lower()}"
    return Chart(f"{title} (SHAP)", draw, table, simulated)


def _steps(explanation: Explanation, system: units.System) -> list[tuple[str, float]]:
    """The greatest first."""
    steps, origin = [], explanation.origin
    for item in explanation.model.layout.inputs:
        label, value = short(item.label), short(item.text(explanation.mix[item.key], system))
        share = explanation.contributions[item.key]
        if origin is None:
            steps.append((f"{label} = {value}", share))
        elif (before := short(item.text(origin[item.key], system))) != value or share:
            steps.append((f"{label}: {before} → {value}", share))
    return sorted(steps, key=lambda step: -abs(step[1]))
