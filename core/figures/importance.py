"""Rankings of the inputs, as bars."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from core.common import units
from core.common.errors import InputError
from core.explanation.context import ExplanationContext
from core.explanation.interactions import NONE_VARIED_TOGETHER, Interactions
from core.explanation.native_importance import NativeImportance, native_importances
from core.explanation.permutation import PermutationImportance
from core.explanation.shap_summary import ShapSummary
from core.figures import palette
from core.figures.scale import label_rows, note, numbers, rows_that_fit, truncate
from core.figures.style import Chart
from core.learners.registry import LEARNERS


def importance_chart(summary: ShapSummary, system: units.System) -> Chart:
    context, unit = summary.context, summary.context.effect_unit(system)
    labels = [context.inputs[key].label for key in summary.importance]
    sizes, title = np.array(list(summary.importance.values())), unit.titled("Mean absolute contribution")

    def draw(figure: Figure) -> None:
        axes = _bars(
            figure, list(map(truncate, labels)), sizes, unit, unit.titled("Average effect, mean |SHAP|")
        )
        note(axes, summary.basis)

    table = pd.DataFrame({"Input": labels, title: sizes / unit.scale})
    table["Basis"] = summary.basis
    return Chart("Which inputs matter most (SHAP)", draw, table, context.simulated)


def interactions_chart(found: Interactions, system: units.System) -> Chart:
    context, unit = found.context, found.context.effect_unit(system)
    if not found.strength:
        raise InputError(NONE_VARIED_TOGETHER)
    if found.additive:
        raise InputError("In this model no two inputs that were varied together interact noticeably.")
    pairs = [[context.inputs[key].label for key in pair] for pair in found.strength]
    sizes, title = np.array(list(found.strength.values())), unit.titled("Mean absolute interaction")

    def draw(figure: Figure) -> None:
        labels = [f"{truncate(first, 20)} × {truncate(second, 20)}" for first, second in pairs]
        axes = _bars(figure, labels, sizes, unit, unit.titled("Average extra effect together"))
        note(axes, context.basis(len(found)))

    table = pd.DataFrame(pairs, columns=["Input", "With"])
    table[title], table["Basis"] = sizes / unit.scale, context.basis(len(found))
    return Chart("Which inputs act together", draw, table, context.simulated)


def permutation_chart(found: PermutationImportance, system: units.System) -> Chart:
    context, unit = found.context, found.context.effect_unit(system)
    rise, title = found.rmse_increase, unit.titled("Rise in held-out RMSE")
    labels, sizes = [context.inputs[key].label for key in rise], np.array(list(rise.values()))
    by_fold = np.array([found.by_fold(key) for key in rise]) / unit.scale
    held_out = {"row": "single rows (optimistic)", "mix": "whole mixes", "study": "whole studies"}
    text = f"{len(found)} of {found.folds} folds (dots) of {held_out[context.model.validation.holdout]}"

    def draw(figure: Figure) -> None:
        axis_label = unit.titled("Rise in typical error, RMSE")
        axes = _bars(figure, list(map(truncate, labels)), sizes, unit, axis_label, by_fold.max(axis=1))
        shown = by_fold[: rows_that_fit(figure)]
        axes.plot(shown, np.arange(len(shown)), "o", color=palette.INK, markersize=2, alpha=0.6)
        note(axes, text)

    table = pd.DataFrame({"Input": labels, title: sizes / unit.scale})
    table[[unit.titled(f"Fold {number + 1}") for number in range(len(found))]] = by_fold
    return Chart("Error added by shuffling an input (permutation)", draw, table, context.simulated)


def native_importance_chart(context: ExplanationContext, system: units.System) -> Chart:
    found = native_importances(context)
    if not found:
        raise InputError(
            f"{LEARNERS[context.predictor.config.model].label} has no coefficients or tree importances "
            "for the typed inputs. SHAP and permutation importance work for every model."
        )
    keys = sorted(context.inputs, key=lambda key: -sum(abs(native.sizes[key]) for native in found))
    labels = [context.inputs[key].label for key in keys]
    if found[0].coefficients is not None:
        return _coefficients(context, found[0], keys, system)
    shares = 100 * np.array([[native.sizes[key] for native in found] for key in keys])

    def draw(figure: Figure) -> None:
        names, title = list(map(truncate, labels)), "Share of the trees' importance (%)"
        axes = _bars(figure, names, shares.mean(axis=1), units.shown("%"), title, shares.max(axis=1))
        note(axes, found[0].source if len(found) == 1 else "Bars: the mean of these base learners")
        if len(found) > 1:
            for native, column, colour in zip(
                found, shares[: rows_that_fit(figure)].T, palette.SERIES[1:], strict=False
            ):
                axes.plot(
                    column, range(len(column)), "o", color=colour, ms=4, mec="w", mew=0.4, label=native.source
                )
            axes.legend(loc="lower right")

    table = pd.DataFrame(shares, columns=[f"{native.source} (%)" for native in found])
    table.insert(0, "Input", labels)
    return Chart("The model's built-in tree importance", draw, table, context.simulated)


def _coefficients(
    context: ExplanationContext, native: NativeImportance, keys: list[str], system: units.System
) -> Chart:
    unit, slopes = context.effect_unit(system), native.coefficients or {}
    items, sizes = [context.inputs[key] for key in keys], np.array([native.sizes[key] for key in keys])
    per = [units.shown(item.unit, system) for item in items]
    title = unit.titled("Effect of one standard deviation")

    def draw(figure: Figure) -> None:
        labels = [
            f"{truncate(item.label)} (no sign)" if item.is_choice else truncate(item.label) for item in items
        ]
        note(_bars(figure, labels, sizes, unit, title), native.source)

    table = pd.DataFrame(
        {
            "Input": [item.label for item in items],
            title: sizes / unit.scale,
            unit.titled("Coefficient"): [
                slopes.get(key, np.nan) * one.scale / unit.scale for key, one in zip(keys, per, strict=True)
            ],
            "Per": [one.label for one in per],
        }
    )
    return Chart("The model's built-in coefficients", draw, table, context.simulated)


def _bars(
    figure: Figure,
    labels: Sequence[str],
    sizes: np.ndarray,
    unit: units.Unit,
    title: str,
    beyond: np.ndarray | None = None,
) -> Axes:
    """Draw as many bars as fit. `sizes` are in SI units; each number is printed clear of `beyond`."""
    axes, count = figure.subplots(), min(rows_that_fit(figure), len(labels))
    widths = sizes[:count] / unit.scale
    colours = [palette.SKY if width >= 0 else palette.ORANGE for width in widths]
    axes.barh(range(count), widths, height=0.62, color=colours)
    ends = np.maximum(widths if beyond is None else np.maximum(widths, beyond[:count]), 0)
    for row, (text, end) in enumerate(zip(numbers(unit, widths), ends, strict=True)):
        axes.annotate(text, (end, row), (5, 0), textcoords="offset points", va="center")
    axes.axvline(0, color=palette.MUTED, linewidth=0.8)
    axes.update_datalim([(ends.max() + 0.14 * (ends.max() - min(0, widths.min())), 0)])
    axes.autoscale_view()
    label_rows(axes, labels[:count])
    axes.set_xlabel(f"{title}\nthe first {count} of {len(labels)}" if count < len(labels) else title)
    return axes
