"""The Taylor diagram: a model's distance from the star is its RMSE once its bias is taken out."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Wedge
from matplotlib.ticker import MaxNLocator

from core.common import units
from core.common.errors import InputError
from core.evaluation.cross_validation import Evaluation
from core.evaluation.cv_splits import CVSplits
from core.figures import palette
from core.figures.panels import legend_above, size_of
from core.figures.style import Chart, usual_height

_CORRELATIONS = np.array([0.2, 0.4, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99])
_MARKERS = "osD^v"
_WIDE = 4.5  # inches, from which the legend goes beside the diagram


def taylor(splits: CVSplits, evaluations: Sequence[Evaluation], system: units.System) -> Chart:
    unit = splits.error_unit(system)
    reference = float(splits.scale.scaled(evaluations[0].rows["measured"]).std(ddof=0)) / unit.scale
    if not reference:
        raise InputError(
            "The held-out results are all the same, so they have no scatter to compare with.",
            name="results_without_scatter",
        )
    labels = [one.config.label for one in evaluations]
    sd = reference * np.array([one.scores["sd_ratio"] for one in evaluations])
    r = np.nan_to_num([one.scores["correlation"] for one in evaluations])  # a constant sits at the origin
    x, y = sd * r, sd * np.sqrt(1 - r**2)
    radius_max = 1.15 * np.clip(sd.max(), reference, 2 * reference)  # an outlier must not shrink the rest

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        _frame(axes, reference, radius_max, both_sides=bool((r < 0).any()))
        axes.plot(
            reference, 0, "*", ms=12, color=palette.VERMILION, clip_on=False, zorder=5, label="Test results"
        )
        for place, label in enumerate(labels):
            own = sorted(labels).index(label)  # the same for every output, whatever the ranking
            colour, marker = palette.SERIES[own % 8], _MARKERS[own % len(_MARKERS)]
            visible = sd[place] <= radius_max
            point = (x[place], y[place]) if visible else (np.nan, np.nan)
            if not visible:
                label = f"{label} (off the scale)"
            axes.plot(
                *point, marker, ms=5, mec="w", mew=0.4, color=colour, label=label, zorder=4 - place / 100
            )
        axes.plot([], [], color=palette.GREEN, lw=0.8, label="Centred RMSE")
        axes.set_xlabel(unit.titled("Standard deviation"))
        if (size := size_of(figure))[0] < _WIDE:
            legend_above(figure)
        else:  # it must fit the height that it is given, in the window as in a report
            points = float(np.clip((72 * size[1] - 28) / (len(labels) + 2) / 1.25, 6, 8))
            figure.legend(loc="outside right center", fontsize=points, labelspacing=0.2, handletextpad=0.1)

    def height(width: float) -> float:
        return usual_height(width) if width >= _WIDE else 0.95 * width + 0.075 * (len(labels) + 3)

    table = pd.DataFrame(
        {
            "Model": ["Test results", *labels],
            unit.titled("Standard deviation"): [reference, *sd],
            "Correlation": [1, *r],
            unit.titled("Centred RMSE"): [0, *np.hypot(x - reference, y)],
        }
    )
    return Chart("Taylor diagram", draw, table, splits.simulated, f"{splits.text}.", height)


def _frame(axes: Axes, reference: float, radius_max: float, both_sides: bool) -> None:
    edge = Wedge((0, 0), radius_max, 0, 180 if both_sides else 90, fill=False, color=palette.MUTED, lw=0.8)
    axes.add_patch(edge).set_clip_on(False)
    rays = [-0.9, -0.6, -0.3, 0, 0.3, 0.6, 0.8, 0.9, 0.99] if both_sides else _CORRELATIONS
    for r in rays:
        tip = radius_max * np.array([r, np.sqrt(1 - r**2)])
        axes.plot([0, tip[0]], [0, tip[1]], color=palette.GRID, lw=0.7, zorder=0)
        axes.annotate(
            f"{r:g}", tip, tip * 10 / radius_max, textcoords="offset points", ha="center", va="center", size=7
        )
    middle = radius_max * 0.707, radius_max * 0.707
    axes.annotate(
        "Correlation", middle, (19, 19), textcoords="offset points", ha="center", va="center", rotation=-45
    )
    circle = Circle((0, 0), reference, fill=False, color=palette.MUTED, ls="--", lw=0.7)
    axes.add_patch(circle).set_clip_path(edge)
    for radius in MaxNLocator(4).tick_values(0, reference):
        if 0 < radius <= reference:
            arc = Circle((reference, 0), radius, fill=False, color=palette.GREEN, lw=0.6, alpha=0.5)
            axes.add_patch(arc).set_clip_path(edge)
            place = reference - 0.97 * radius, 0.24 * radius
            axes.annotate(f"{radius:g}", place, color=palette.GREEN, size=7, ha="left", va="center")
    ticks = [tick for tick in MaxNLocator(4).tick_values(0, radius_max) if tick <= radius_max]
    axes.set(xticks=ticks, yticks=[] if both_sides else ticks, aspect="equal", anchor="S")
    axes.set(xlim=(-radius_max * both_sides, 1.1 * radius_max), ylim=(0, 1.08 * radius_max))
    axes.spines[:].set_visible(False)
