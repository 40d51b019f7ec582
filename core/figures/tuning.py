"""Charts of a hyperparameter search."""

from __future__ import annotations

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from core.common import units
from core.common.errors import InputError
from core.evaluation.cv_splits import CVSplits
from core.figures import palette
from core.figures.panels import legend_above
from core.figures.style import Chart
from core.figures.terms import term
from core.learners.registry import LEARNERS
from core.learners.search_spaces import Hyperparameter
from core.tuning.search import SearchResult

_COLOURS = "viridis_r"
_CELLS = 6


def convergence(splits: CVSplits, result: SearchResult, system: units.System) -> Chart:
    unit, number = splits.error_unit(system), np.arange(len(result.iterations)) + 1
    each, best = (
        np.array([[iteration.rmse for iteration in result.iterations], result.convergence]) / unit.scale
    )

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        axes.axhline(each[0], color=palette.MUTED, ls="--", lw=0.9, label="Starting settings")
        axes.plot(number, each, "o", ms=3.5, color=palette.SKY, label="Iteration")
        axes.step(number, best, where="post", color=palette.BLUE, label="Best so far")
        axes.set(xlabel="Iteration", ylabel=unit.titled(term("Inner-fold error", "RMSE")))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid()
        legend_above(figure)

    table = pd.DataFrame({"Trial": number, unit.titled("RMSE"): each, unit.titled("Best so far"): best})
    return Chart("Progress of the search (convergence on inner folds)", draw, table, splits.simulated)


def iteration_table(
    splits: CVSplits, result: SearchResult, learner: str, system: units.System
) -> pd.DataFrame:
    """A row per iteration: its number, its settings (blank if left to the learner), and its RMSE."""
    unit = splits.error_unit(system)
    attempts = [iteration.attempts[learner] for iteration in result.iterations]
    table = pd.DataFrame(
        [one.settings for one in attempts], columns=[parameter.name for parameter in result.space(learner)]
    )
    table.insert(0, "Trial", table.index + 1)
    return table.assign(**{unit.titled("RMSE"): [one.rmse / unit.scale for one in attempts]})


def heat_map(
    splits: CVSplits, result: SearchResult, learner: str, names: tuple[str, str] | None, system: units.System
) -> Chart:
    """The lowest RMSE in each cell of two settings, by default the two that matter most."""
    space = {parameter.name: parameter for parameter in _searched(result, learner)}
    across, *rest = (space[name] for name in dict.fromkeys(names or list(space)[:2]))
    table = iteration_table(splits, result, learner, system)
    tried = _complete(table, [across, *rest])
    rmse = tried.iloc[:, -1]

    def along_one(figure: Figure) -> None:
        axes = figure.subplots()
        axes.plot(tried[across.name], rmse, "o", ms=4)
        axes.set(xlabel=across.name, ylabel=rmse.name, xscale="log" if across.log else "linear")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("")
        axes.grid()

    def over_two(figure: Figure) -> None:
        axes, (up,) = figure.subplots(), rest
        (columns, x_labels), (rows, y_labels) = _cells(across, tried), _cells(up, tried)
        lowest = np.full((len(y_labels), len(x_labels)), np.nan)
        np.fmin.at(lowest, (rows, columns), rmse.to_numpy())
        scale = _scale(rmse)
        image = axes.imshow(lowest, _COLOURS, scale, aspect="auto", origin="lower")
        for row, column in np.argwhere(np.isfinite(lowest)):
            value = lowest[row, column]
            colour, weight = "w" if scale(value) > 0.5 else "k", "bold" if value == rmse.min() else "normal"
            axes.text(
                column,
                row,
                units.plain(value, 3),
                ha="center",
                va="center",
                size=7.5,
                c=colour,
                weight=weight,
            )
        axes.set_xticks(range(len(x_labels)), [text.replace("–", "–\n") for text in x_labels], size=7.5)
        axes.set_yticks(range(len(y_labels)), y_labels, size=7.5)
        axes.set(xlabel=across.name, ylabel=up.name)
        figure.colorbar(image, label=f"Lowest {rmse.name}", extend="max")

    caption = "A blank cell was not tried." if rest else ""
    shown = " and ".join(parameter.name for parameter in (across, *rest))
    title = f"{LEARNERS[learner].label}: inner-fold error by {shown}"
    return Chart(title, over_two if rest else along_one, table, splits.simulated, caption)


def parallel_coordinates(splits: CVSplits, result: SearchResult, learner: str, system: units.System) -> Chart:
    space, table = _searched(result, learner), iteration_table(splits, result, learner, system)
    tried = _complete(table, list(space)).sort_values(table.columns[-1], ascending=False)
    rmse = tried.iloc[:, -1]
    heights = [
        *(tried[parameter.name].map(parameter.share) for parameter in space),
        (rmse - rmse.min()) / (np.ptp(rmse) or 1),
    ]
    lines = [np.column_stack([np.arange(len(heights)), line]) for line in np.transpose(heights)]

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        bundle = LineCollection(lines, array=rmse, cmap=_COLOURS, norm=_scale(rmse), lw=1, alpha=0.8)
        axes.add_collection(bundle)
        axes.plot(*lines[-1].T, color=palette.VERMILION, lw=2.2, label="Best iteration")
        marks: list[list[tuple[float, float]]] = [
            [(parameter.share(value), value) for value in map(parameter.value, (0, 0.5, 1))]
            for parameter in space
        ]
        marks.append([(0, rmse.min()), (1, rmse.max())])
        box: dict[str, Any] = {"fc": "w", "ec": "none", "alpha": 0.8, "pad": 1}
        for place, ticks in enumerate(marks):
            axes.axvline(place, color=palette.MUTED, lw=0.8)
            for height, value in ticks:
                axes.text(place, height, units.plain(value, 3), size=7, ha="center", va="center", bbox=box)
        names = [
            *("\n".join(textwrap.wrap(parameter.name.replace("_", " "), 10)) for parameter in space),
            str(rmse.name).replace(" ", "\n", 1),
        ]
        axes.set_xticks(range(len(names)), names, size=7.5)
        axes.set(yticks=[], xlim=(-0.25, len(space) + 0.25), ylim=(-0.05, 1.05))
        axes.spines[:].set_visible(False)
        legend_above(figure)

    title = f"{LEARNERS[learner].label}: the settings of every iteration"
    return Chart(title, draw, table, splits.simulated, "A lighter line has a smaller error.")


def _searched(result: SearchResult, learner: str) -> tuple[Hyperparameter, ...]:
    if not (space := result.space(learner)):
        raise InputError(f"No setting of {LEARNERS[learner].label} was searched.", name="no_setting_searched")
    return space


def _complete(table: pd.DataFrame, space: list[Hyperparameter]) -> pd.DataFrame:
    tried = table.dropna(subset=[parameter.name for parameter in space])
    if tried.empty:
        raise InputError("Only the default settings were tried.", name="only_defaults_tried")
    return tried


def _scale(rmse: pd.Series) -> Normalize:
    """A colour scale over the best 80 % of the iterations, so that a few very poor ones do not stretch it."""
    return Normalize(rmse.min(), max(rmse.quantile(0.8), 1.001 * rmse.min() + 1e-12), clip=True)


def _cells(parameter: Hyperparameter, tried: pd.DataFrame) -> tuple[np.ndarray, list[str]]:
    """Each iteration's cell, and the cells' names: the values themselves if they are few, else ranges."""
    values, cells = np.unique(tried[parameter.name], return_inverse=True)
    if len(values) <= _CELLS + 1:
        return cells, [units.plain(value, 3) for value in values]
    used, cells = np.unique(
        (tried[parameter.name].map(parameter.share) * _CELLS).clip(0, _CELLS - 1).astype(int),
        return_inverse=True,
    )
    spans = [tried[parameter.name][cells == place].agg(["min", "max"]) for place in range(len(used))]
    return cells, ["–".join(dict.fromkeys(units.plain(end, 2) for end in span)) for span in spans]
