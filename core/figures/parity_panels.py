"""Predicted against measured results of every compared model, a panel for each."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from core.common import units
from core.evaluation.cross_validation import Evaluation
from core.evaluation.cv_splits import CVSplits
from core.figures import palette
from core.figures.panels import shortened
from core.figures.result_axis import use_scale
from core.figures.style import Chart
from core.figures.validation import measured_label, predictions_table

_MAX_VECTOR_POINTS = 20_000  # more would make a PDF slow to open


def parity_panels(splits: CVSplits, evaluations: Sequence[Evaluation], system: units.System) -> Chart:
    unit, count = units.shown(splits.output.unit, system), len(evaluations)
    points = [unit.from_si(one.rows[["measured", "predicted"]].to_numpy()) for one in evaluations]
    ends = splits.scale.limits(np.array(points), 0.05)
    error_unit = splits.error_unit(system)
    many = count * len(points[0]) > _MAX_VECTOR_POINTS

    def draw(figure: Figure) -> None:
        width, height = figure.get_size_inches()
        across = max(range(1, count + 1), key=lambda n: min(width / n, height / math.ceil(count / n)))
        down = math.ceil(count / across)
        size = float(np.clip(7 * width / across, 4.5, 8))
        # A subfigure, as the figure's own bottom label is kept for the mark of simulated data.
        frame = figure.add_subfigure(figure.add_gridspec()[0])
        grid = list(frame.subplots(down, across, squeeze=False).flat)
        for axes in grid[count:]:
            axes.remove()
        for place, (axes, one, values) in enumerate(zip(grid, evaluations, points, strict=False)):
            axes.plot(ends, ends, color=palette.INK, lw=0.6)
            dot = size * (0.6 if len(values) < 250 else 0.35)
            axes.plot(*values.T, ".", ms=dot, mew=0, alpha=0.65, color=palette.BLUE, rasterized=many)
            r2 = "–" if math.isnan(one.scores["r2"]) else f"{one.scores['r2']:.3f}"
            error = error_unit.after(units.plain(one.scores["rmse"] / error_unit.scale, 3))
            where = {"transform": axes.transAxes, "size": size - 0.5, "in_layout": False}
            axes.text(0.04, 0.98, f"R² {r2}", va="top", **where)
            axes.text(0.99, 0.03, f"RMSE {error}", ha="right", va="bottom", **where)
            axes.set_title(shortened(one.config.label, 22), size=size, pad=2)
            axes.locator_params(nbins=4)
            use_scale(axes, splits.scale, "xy")
            axes.set(xlim=ends, ylim=ends)
            axes.tick_params(labelsize=size - 0.5, length=2, pad=1.5)
            axes.tick_params(labelleft=place % across == 0, labelbottom=place + across >= count)
        frame.supxlabel(measured_label(splits, unit), size="medium")
        frame.supylabel(unit.titled("Predicted, held out"), size="medium")

    table = predictions_table(splits, evaluations, system)
    return Chart("Predicted against measured, for every model", draw, table, splits.simulated)
