"""The strength of a pour through the night, over the temperatures that it meets."""

from __future__ import annotations

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from core.common import units
from core.figures import palette
from core.figures.style import Chart
from core.prediction.opening import Hardening, OpeningTime

_BEYOND = 1.35  # times the opening time: where the chart ends
_POINTS = 300


def opening_chart(
    hardening: Hardening, opening: OpeningTime, level: float, system: units.System, simulated: bool
) -> Chart:
    history, gain = hardening.history, hardening.gain(level)
    unit, degrees = units.shown(hardening.map.output.unit, system), units.shown("C", system)
    reached = [it for it in (opening.lower_bound, opening.predicted) if np.isfinite(it)]
    end = max(_BEYOND * reached[0] if reached else 24 * hardening.map.ages[-1], 2 * hardening.earliest)
    by_clock = history.cast is not None and end <= 24
    hours, start = np.linspace(0, end, _POINTS), (history.cast or 0.0) * by_clock

    def strengths(times: np.ndarray) -> np.ndarray:
        known = np.isfinite(times)
        if not known.any():
            return np.full(len(hours), np.nan)
        found = np.interp(hours, times[known], gain.strengths[known], left=np.nan)
        return np.asarray(unit.from_si(np.where(hours > hardening.earliest, found, np.nan)))

    value, low, air = strengths(gain.predicted), strengths(gain.lower_bound), history.at(hours)
    untested, x = hardening.is_untested(air), start + hours

    def draw(figure: Figure) -> None:
        top, below = figure.subplots(2, sharex=True, height_ratios=(3, 1))
        top.fill_between(x, low, value, color=palette.BLUE, alpha=0.12, lw=0)
        lines = (value, "Predicted", "--", "bottom"), (low, "Lower bound", "-", "top")
        for line, name, style, side in lines:
            top.plot(x, line, style, color=palette.BLUE)
            top.annotate(
                name, (x[-1], line[-1]), (4, 0), textcoords="offset points", va=side, color=palette.BLUE
            )
        top.axhline(unit.from_si(level), color=palette.MUTED, lw=0.8)
        if np.isfinite(opening.lower_bound):
            point = start + opening.lower_bound, unit.from_si(level)
            top.plot(*point, "o", color=palette.INK)
            top.annotate("Open", point, (5, -12), textcoords="offset points", fontweight="bold")
        top.set(ylabel=unit.titled("Strength"), xlim=x[[0, -1]], ylim=(0, None))
        given = hours <= history.hours[-1] if len(history.hours) > 1 else hours >= 0
        below.plot(x[given], degrees.from_si(air[given]), color=palette.INK)
        below.plot(x[~given], degrees.from_si(air[~given]), ":", color=palette.INK)
        below.set(ylabel=degrees.titled("Air"), xlabel="Time" if by_clock else "Hours from casting")
        below.margins(y=0.25)
        below.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
        below.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 3, 6, 10], integer=end > 3))
        if by_clock:
            below.xaxis.set_major_formatter(FuncFormatter(lambda at, _: history.clock(at - start)))
        for axes in (top, below) if untested.any() else ():
            across = axes.get_xaxis_transform()
            axes.fill_between(
                x, 0, 1, untested, transform=across, fc="none", ec=palette.FAINT, hatch="//", lw=0
            )
        if untested.any():
            top.set_title(
                "Hatched: outside the tested temperatures", loc="left", fontsize=8, color=palette.DEMO
            )

    table = pd.DataFrame(
        {
            "Hours from casting": hours,
            degrees.titled("Air"): degrees.from_si(air),
            unit.titled("Predicted"): value,
            unit.titled("Lower bound"): low,
            "Outside the tested temperatures": np.where(untested, "yes", "no"),
        }
    )
    return Chart(f"{hardening.map.output.label} after casting", draw, table, simulated)
