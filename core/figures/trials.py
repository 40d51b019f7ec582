"""A series of trial mixes: the lab's strength curve, or its results against what they cost."""

from __future__ import annotations

import textwrap

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patheffects import AbstractPathEffect, withStroke

from core.common import units
from core.figures import palette
from core.figures.style import Chart
from core.materials.schema import STRENGTH
from core.trials.entries import AIR, TRIAL
from core.trials.interpolation import MEASURED
from core.trials.limits import EARLY, PASSES, Finding, with_totals
from core.trials.series import Series

_RATIO = "water_binder"
_HALO: list[AbstractPathEffect] = [withStroke(linewidth=3, foreground="white")]  # for labels over a line


def trials_chart(series: Series, found: Finding, system: units.System) -> Chart | None:
    """None while there is nothing to draw."""
    if not series.bounds:
        return _curve_chart(series, found, system)
    keys = dict.fromkeys([*(it.key for it in series.requirements if it.needs_margin), *series.spec.goals])
    measured = [key for key in keys if key in found.tests and found.tests[key].notna().any()]
    results = [key for key in measured if series.quantities[key].output]
    return (
        _results_chart(series, found, results[0], [it for it in measured if it != results[0]], system)
        if results
        else None
    )


def _curve_chart(series: Series, found: Finding, system: units.System) -> Chart:
    unit, tests, curve = units.shown("MPa", system), found.tests, found.curve
    tests = (
        with_totals(series, tests)
        if len(tests)
        else pd.DataFrame(columns=[TRIAL, _RATIO, STRENGTH + MEASURED, EARLY])
    )
    planned = with_totals(series, series.planned())
    planned[STRENGTH] = [it.expected for it in series.trials]
    planned = planned.drop(tests[TRIAL]).dropna(subset=STRENGTH)
    restated = [it.number for it in series.trials if series.air_entrained and it.value(AIR.key) < series.air]
    x_label, y_label = "Water / binder", unit.titled("Strength")

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        if len(curve):
            x, y, sd = curve[_RATIO], unit.from_si(curve[STRENGTH]), unit.from_si(curve[f"{STRENGTH}#sd"])
            axes.fill_between(x, y - sd, y + sd, color=palette.BLUE, alpha=0.12, lw=0)
            axes.plot(x, y, color=palette.BLUE, ls="--" if found.provisional else "-")
        else:
            axes.plot(planned[_RATIO], unit.from_si(planned[STRENGTH]), color=palette.FAINT, ls=":")
        for number, mix in planned.iterrows():
            _point(
                axes,
                mix[_RATIO],
                unit.from_si(mix[STRENGTH]),
                f"Trial {number}, expected",
                palette.MUTED,
                False,
            )
        for _, mix in tests.iterrows():
            label = f"Trial {mix[TRIAL]:.0f}{', forecast' if mix[EARLY] else ''}"
            if mix[TRIAL] in restated:
                label += f", as at {units.plain(series.air)} % air"
            _point(
                axes, mix[_RATIO], unit.from_si(mix[STRENGTH + MEASURED]), label, palette.INK, not mix[EARLY]
            )
        if series.strength:
            _limit(
                axes,
                unit.from_si(series.strength.required),
                f"Required mean, {unit.text(series.strength.required)}",
            )
        if found.design:
            mix = found.design.mixes.iloc[0]
            _chosen(axes, mix[_RATIO], unit.from_si(mix[STRENGTH]), "This mix")
        axes.margins(0.15, 0.15)
        axes.set(xlabel=x_label, ylabel=y_label)

    table = pd.DataFrame(
        {"Trial": tests[TRIAL], x_label: tests[_RATIO], y_label: unit.from_si(tests[STRENGTH + MEASURED])}
    )
    return Chart("The strength curve through the trials", draw, table, series.simulated)


def _results_chart(
    series: Series, found: Finding, key: str, others: list[str], system: units.System
) -> Chart:
    """One result against the first other objective, or against the order of the tests."""
    tests = found.tests.dropna(subset=key)
    columns = {"Mix, in the order of testing": pd.Series(range(1, len(tests) + 1), tests.index)}
    for item in (
        series.quantities[it] for it in (*[it for it in others if it in series.spec.goals][:1], key)
    ):
        columns[item.title(system)] = units.shown(item.unit, system).from_si(tests[item.key])
    table, unit = pd.DataFrame(columns), units.shown(series.quantities[key].unit, system)
    x, y = table.iloc[:, -2], table.iloc[:, -1]

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        for place, mix in tests.iterrows():
            label = "" if pd.isna(mix[TRIAL]) else f"{mix[TRIAL]:.0f}"
            _point(axes, x[place], y[place], label, palette.BLUE if label else palette.FAINT, mix[PASSES])
        for it in (it for it in series.requirements if it.key == key):
            _limit(
                axes,
                unit.from_si(it.required),
                f"{'At least' if it.least else 'At most'} {unit.text(it.required)}",
            )
        if found.design and (best := tests.index[tests[key] == found.design.mixes[key].iloc[0]]).size:
            _chosen(axes, x[best[0]], y[best[0]], "Best")
        axes.margins(0.08, 0.15)
        axes.set(xlabel=x.name, ylabel=y.name)
        if not tests[PASSES].all():
            axes.set_title(
                "○ not shown to be within every limit", loc="right", size="small", color=palette.MUTED
            )

    return Chart("The results of the trials", draw, table, series.simulated)


def _point(axes: Axes, x: float, y: float, label: str, colour: str, filled: bool) -> None:
    axes.plot(x, y, "o", ms=6, color=colour, mfc=colour if filled else "white", zorder=3)
    axes.annotate(label, (x, y), (5, 5), textcoords="offset points", color=colour, path_effects=_HALO)


def _chosen(axes: Axes, x: float, y: float, label: str) -> None:
    axes.plot(x, y, "D", ms=7, color=palette.VERMILION, zorder=4)
    axes.annotate(
        label,
        (x, y),
        (-4, -16),
        textcoords="offset points",
        color=palette.VERMILION,
        ha="right",
        weight="bold",
        path_effects=_HALO,
    )


def _limit(axes: Axes, level: float, label: str) -> None:
    axes.axhline(level, color=palette.INK, ls="--", lw=1)
    beside: dict = {"xycoords": ("axes fraction", "data"), "textcoords": "offset points", "va": "center"}
    axes.annotate(textwrap.fill(label, 10), (1, level), (4, 0), **beside)
