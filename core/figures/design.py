"""Charts of a design: its Pareto front, its parallel coordinates, and the convergence of its search."""

from __future__ import annotations

import textwrap

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from core.common import units
from core.design.quantities import Quantity
from core.design.result import EFFECTIVE_RATIO, Design
from core.figures import palette
from core.figures.panels import legend_above, size_of
from core.figures.style import Chart
from core.materials.schema import STRENGTH

_BY_CLOSENESS = LinearSegmentedColormap.from_list("closeness", ["#DCECF7", palette.SKY, "#003F63"])
_MOST_AXES = 13


def shown_values(table: pd.DataFrame, item: Quantity, system: units.System) -> np.ndarray:
    if item.key not in table:
        return np.full(len(table), np.nan)
    return item.axis_unit(system).from_si(table[item.key].to_numpy(float))


def default_axes(design: Design) -> tuple[str, str]:
    """The keys of the default axes: cost or another objective on x, and a test result on y."""
    keys = [item.key for item in design.axes]
    y_key = next((key for key in design.goals if design.quantities[key].output), keys[0])
    x_key = next((key for key in ("cost", *keys) if key in keys and key != y_key), y_key)
    return x_key, y_key


def view_range(design: Design, item: Quantity, system: units.System) -> tuple[float, float]:
    """Axis limits that cover the whole front, and the tested mixes without their outliers."""
    tested = shown_values(design.tested, item, system)
    tested = tested[np.isfinite(tested)]
    ends = np.quantile(tested, [0.02, 0.95]) if len(tested) > 50 else tested
    own = [shown_values(table, item, system) for table in (design.mixes, design.current)]
    values = np.concatenate([*own, ends])
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    padding = 0.06 * (high - low) or 0.1 * abs(high) or 1.0
    return low - padding, high + padding


def tested_label(design: Design) -> str:
    return "Simulated mixes" if design.simulated else "Tested mixes"


def front_chart(design: Design, keys: tuple[str, str], chosen: int, system: units.System) -> Chart:
    items = [design.quantities[key] for key in keys]
    groups = {
        tested_label(design): (design.tested, {"s": 7, "color": palette.FAINT, "lw": 0}),
        "Proposals": (design.ranked, {"s": 14, "color": palette.BLUE, "lw": 0}),
        "Current mix": (design.current, {"s": 36, "color": palette.INK, "marker": "D"}),
        f"Mix {design.rank(chosen)}": (design.mixes.loc[[chosen]], {"s": 48, "color": palette.VERMILION}),
    }
    points = {
        name: pd.DataFrame({it.title(system): shown_values(table, it, system) for it in items}).dropna()
        for name, (table, _) in groups.items()
    }

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        for name, found in points.items():
            if len(found):
                axes.scatter(found.iloc[:, 0], found.iloc[:, -1], label=name, **groups[name][1])  # type: ignore[arg-type]
        axes.set(xlabel=items[0].title(system), ylabel=items[1].title(system))
        axes.set(xlim=view_range(design, items[0], system), ylim=view_range(design, items[1], system))
        axes.grid()
        legend_above(figure)

    table = pd.concat(points, names=["Series"]).reset_index(level=0).reset_index(drop=True)
    return Chart("Best trade-offs (Pareto front)", draw, table, design.simulated)


def parallel_chart(design: Design, chosen: int, system: units.System) -> Chart:
    ranked = design.ranked
    varied = [it for it in design.axes if it.kind == "ingredient" and ranked[it.key].nunique() > 1]
    commonest = sorted(varied, key=lambda item: -ranked[item.key].gt(0).sum())[
        : _MOST_AXES - len(design.goals)
    ]
    items = [item for item in design.axes if item.key in design.goals or item in commonest]
    values = np.column_stack([shown_values(ranked, item, system) for item in items])
    span = np.ptp(values, axis=0)
    heights = np.where(span > 0, (values - values.min(axis=0)) / np.where(span > 0, span, 1), 0.5)
    places, closeness = np.arange(len(items)), ranked["#closeness"].to_numpy()

    def draw(figure: Figure) -> None:
        axes, narrow = figure.subplots(), size_of(figure)[0] / len(items) < 0.5
        segments = [np.column_stack([places, line]) for line in heights[::-1]]
        lines = LineCollection(segments, array=closeness[::-1], cmap=_BY_CLOSENESS, lw=0.7, alpha=0.8)
        axes.add_collection(lines)
        axes.vlines(places, 0, 1, color=palette.MUTED, lw=0.8)
        rank = design.rank(chosen)
        axes.plot(places, heights[rank - 1], "o-", color=palette.VERMILION, ms=4, label=f"Mix {rank}")
        for place, item in enumerate(items):
            for height, end in ((-0.055, ranked[item.key].min()), (1.02, ranked[item.key].max())):
                axes.text(
                    place, height, item.value_text(end, system), ha="center", fontsize=6 if narrow else 7.5
                )
        names = [
            textwrap.fill(item.name(system), 11 if len(items) > 9 else 16, break_long_words=False)
            for item in items
        ]
        labels = [
            f"{name}\n{units.shown(it.unit, system).label}" for name, it in zip(names, items, strict=True)
        ]
        axes.set_xticks(places, labels, fontsize=7.5 if len(items) < 8 else 6.3, rotation=90 if narrow else 0)
        axes.set(xlim=(-0.4, len(items) - 0.6), ylim=(-0.08, 1.08), yticks=[], frame_on=False)
        axes.tick_params(length=0)
        legend_above(figure)
        figure.colorbar(lines, ax=axes, label="Score (TOPSIS)", aspect=35, pad=0.01)

    table = pd.DataFrame(values, columns=[item.title(system) for item in items]).assign(Closeness=closeness)
    return Chart("Objectives and ingredients of every proposal", draw, table, design.simulated)


def convergence_chart(design: Design) -> Chart:
    table = design.history.rename(columns=str.capitalize)
    table.insert(0, "Generation", table.index + 1)

    def draw(figure: Figure) -> None:
        for axes, name in zip(figure.subplots(1, 2), ("Hypervolume", "Spacing"), strict=True):
            axes.plot(table["Generation"], table[name].astype(float))
            axes.set(xlabel="Generation", ylabel=name)
            axes.grid()

    caption = "Hypervolume is quality: higher is better. Spacing is unevenness: lower is better."
    return Chart("Progress of the search", draw, table, design.simulated, caption)


def curve_chart(design: Design, chosen: int, system: units.System) -> Chart:
    """Strength against water over effective binder, with the tests and the chosen mix."""
    unit, mix = units.shown("MPa", system), design.mixes.loc[chosen]
    tests = design.tested[[EFFECTIVE_RATIO, STRENGTH]].dropna()
    tests = tests[tests[EFFECTIVE_RATIO].between(*design.curve[EFFECTIVE_RATIO].agg(["min", "max"]))]
    required = [it.required for it in design.requirements if it.key == STRENGTH and it.least]
    x_label = "Water / (cement + k × additions)" if design.k_values else "Water / cement"
    at_air = f" at {units.plain(mix['#air'])} % air" if design.air_entrained else ""

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        x, y = tests[EFFECTIVE_RATIO], unit.from_si(tests[STRENGTH])
        whose = "Other labs' tested mixes" if design.first_trial else "Tested mixes"
        axes.plot(x, y, "o", ms=3 if len(x) > 40 else 5, color=palette.FAINT, label=whose)
        axes.plot(
            design.curve[EFFECTIVE_RATIO],
            unit.from_si(design.curve[STRENGTH]),
            color=palette.BLUE,
            label=f"Strength curve{at_air}",
        )
        for level in required:
            axes.axhline(unit.from_si(level), color=palette.INK, ls="--", lw=1, label="Required mean")
        if STRENGTH in mix:
            axes.plot(
                mix[EFFECTIVE_RATIO],
                unit.from_si(mix[STRENGTH]),
                "D",
                color=palette.VERMILION,
                label="This mix, by the model",
            )
        axes.set(xlabel=x_label, ylabel=unit.titled("Compressive strength"), ylim=(0, None))
        legend_above(figure)

    table = pd.DataFrame(
        {
            x_label: design.curve[EFFECTIVE_RATIO],
            unit.titled("Strength"): unit.from_si(design.curve[STRENGTH]),
        }
    )
    return Chart("The strength curve", draw, table, design.simulated)
