"""The contributions of every explained test at once: the beeswarm and the heat map."""

from __future__ import annotations

import numpy as np
import pandas as pd
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from core.common import units
from core.explanation.shap_summary import ShapSummary
from core.figures import palette
from core.figures.hit_testing import Points
from core.figures.result_axis import use_scale
from core.figures.scale import LOW_TO_HIGH, InputScale, label_rows, rows_height, rows_that_fit, truncate
from core.figures.style import Chart
from core.figures.terms import name_of, term
from core.materials.schema import in_sentence

_ORIGINS = {"sheet_row": "Sheet row", "study": "Study", "mix": "Mix"}
_LOWERS_TO_RAISES = LinearSegmentedColormap.from_list("", [palette.VERMILION, "#FFFFFF", palette.BLUE])


def contributions_table(summary: ShapSummary, system: units.System) -> pd.DataFrame:
    """A row for each explained test: its inputs, their contributions and what these add up to."""
    context, unit = summary.context, summary.context.effect_unit(system)
    scales = [InputScale(context, key, system) for key in summary.importance]
    result = units.shown(context.output.unit, system)
    columns = [
        ("Row id", summary.row_ids),
        *(
            (name, context.tests[key][: len(summary)])
            for key, name in _ORIGINS.items()
            if key in context.tests
        ),
        *((scale.title, scale.cells(summary.column(scale.key))) for scale in scales),
        (result.titled("Baseline"), np.full(len(summary), context.shown(context.baseline, system))),
        *(
            (unit.titled(f"Contribution: {scale.item.label}"), summary.of(scale.key) / unit.scale)
            for scale in scales
        ),
        (result.titled("Prediction"), context.shown(summary.predictions, system)),
        ("SHAP values", np.where(summary.exact, "exact", "sampled")),
    ]
    return pd.concat([pd.Series(np.asarray(cells), name=name) for name, cells in columns], axis=1)


def beeswarm_chart(summary: ShapSummary, system: units.System) -> Chart:
    context, unit = summary.context, summary.context.effect_unit(system)

    def draw(figure: Figure) -> Points:
        axes = figure.subplots()
        scales = every[: rows_that_fit(figure)]
        x = np.array([summary.of(scale.key) for scale in scales]) / unit.scale
        y = np.array([row + _swarm(values, np.ptp(x)) for row, values in enumerate(x)])
        shades = LOW_TO_HIGH(np.concatenate([_shades(summary, scale) for scale in scales]))
        axes.axvline(0, color=palette.MUTED, linewidth=0.8, zorder=0)
        axes.scatter(x, y, s=7 if len(summary) > 100 else 12, c=shades, linewidths=0)
        label_rows(axes, [truncate(name_of(scale.item)) for scale in scales])
        axes.set_xlabel(unit.titled(term("Contribution", "SHAP value")))
        axes.grid(axis="y")
        bar = figure.colorbar(ScalarMappable(cmap=LOW_TO_HIGH), ax=axes, aspect=50, pad=0.02)
        bar.set_ticks([0, 1], labels=["low", "high"])
        bar.set_label(term("Value of the input", "Feature value"), labelpad=-14)
        bar.outline.set_visible(False)
        return Points(axes, x.ravel(), y.ravel(), np.tile(summary.row_ids, len(scales)))

    every = [InputScale(context, key, system) for key in summary.importance]
    caption = f"{summary.basis}."
    if two := [f"{in_sentence(s.item.label)} {' → '.join(s.names)}" for s in every if len(s.names) == 2]:
        caption += f" Low to high: {'; '.join(two)}."
    if any(np.isnan(_shades(summary, scale)).any() for scale in every):
        caption += " Grey: blank, or one of several choices."
    table, height = contributions_table(summary, system), rows_height(len(every))
    return Chart("SHAP values of each test (beeswarm)", draw, table, context.simulated, caption, height)


def heat_map_chart(summary: ShapSummary, system: units.System) -> Chart:
    context, unit = summary.context, summary.context.effect_unit(system)
    order = np.argsort(summary.predictions, kind="stable")

    def draw(figure: Figure) -> Points:
        above, axes = figure.subplots(2, sharex=True, height_ratios=[1, 4])
        keys = list(summary.importance)
        labels = [truncate(name_of(context.inputs[key])) for key in keys]
        cells = np.array([summary.of(key)[order] for key in keys]) / unit.scale
        count = rows_that_fit(figure, 1.3)
        if len(keys) > count:
            cells = np.vstack([cells[: count - 1], cells[count - 1 :].sum(axis=0)])
            labels[count - 1 :] = [f"{len(keys) - count + 1} other inputs"]
        above.plot(context.shown(summary.predictions[order], system), color=palette.INK, linewidth=1.2)
        above.axhline(context.shown(context.baseline, system), color=palette.MUTED, lw=0.8, ls="--")
        use_scale(above, context.model.scale, "y")
        result = units.shown(context.output.unit, system).titled(term("Prediction", "f(x)"))
        above.set_ylabel(result.replace(" (", "\n("), rotation=0, ha="right", va="center")
        above.tick_params(axis="x", length=0)
        limit = float(np.quantile(np.abs(cells), 0.995)) or 1.0
        picture = axes.imshow(
            cells, _LOWERS_TO_RAISES, vmin=-limit, vmax=limit, aspect="auto", interpolation="nearest"
        )
        label_rows(axes, labels)
        axes.set_xlabel("Tests")
        bar = figure.colorbar(
            picture,
            ax=axes,
            aspect=35,
            pad=0.015,
            extend="both",
            label=unit.titled(term("Contribution", "SHAP value")),
        )
        bar.outline.set_visible(False)
        y, x = np.indices((3 * len(cells), len(order))).reshape(2, -1)  # three down each cell
        return Points(axes, x, (y - 1) / 3, summary.row_ids[order][x])

    table = contributions_table(summary, system).iloc[order]
    caption = f"{summary.basis}, from the lowest prediction to the highest. Dashed: the average tested mix."
    height = rows_height(len(summary.importance), 1.3)
    return Chart("SHAP values of each test (heat map)", draw, table, context.simulated, caption, height)


def _swarm(values: np.ndarray, span: float) -> np.ndarray:
    """Offsets that stack neighbouring points on both sides of their row."""
    bins = np.round(90 * values / (span or 1.0))
    layer = pd.Series(bins).groupby(bins).cumcount().to_numpy()
    steps = np.ceil(layer / 2) * np.where(layer % 2, 1, -1)
    return 0.4 * steps / max(np.abs(steps).max(), 4)


def _shades(summary: ShapSummary, scale: InputScale) -> np.ndarray:
    """Colour positions from 0 to 1, by rank, so that one extreme dosage does not compress the rest."""
    values = summary.column(scale.key)
    if len(scale.names) > 2:
        return np.full(len(values), np.nan)
    levels = np.unique(scale.context.column(scale.key))
    levels = levels[~np.isnan(levels)]
    return np.where(np.isnan(values), np.nan, np.searchsorted(levels, values) / max(1, len(levels) - 1))
