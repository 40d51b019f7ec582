"""Each figure of an explanation with what it shows, by its name in `options.FIGURES`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from app.explain import explanations, mix_text, text
from app.explain.options import ExplainOptions
from app.predict import result_text
from core.common.cells import TextRows
from core.common.errors import InputError
from core.common.progress import Progress
from core.explanation.interactions import NONE_VARIED_TOGETHER, Interactions, Pair
from core.explanation.permutation import PermutationImportance
from core.explanation.shap_summary import ShapSummary
from core.explanation.shapley import differing
from core.figures.contributions import beeswarm_chart, heat_map_chart
from core.figures.dependence import dependence_chart, pair_chart, ranges_chart
from core.figures.importance import (
    importance_chart,
    interactions_chart,
    native_importance_chart,
    permutation_chart,
)
from core.figures.partial import partial_chart
from core.figures.style import Chart
from core.figures.waterfall import waterfall
from core.materials.schema import Mix, in_sentence


@dataclass(frozen=True)
class Finding:
    chart: Chart
    headline: str
    sentence: str = text.NOT_CAUSE
    details: Sequence[str] = ()
    table: TextRows | None = None
    warnings: Sequence[str] = ()
    key: str = ""  # the input that it is about
    pairs: Sequence[Pair] = ()  # to choose from, with the one shown first
    more_tests: int = 0  # that are left once those asked for are explained


def find(
    name: str, options: ExplainOptions, progress: Progress, show: Callable[[Finding], object] | None = None
) -> Finding:
    """`show` is called with the findings from partial results."""
    context, system = options.context, options.system

    def in_steps(compute: Callable[..., Any], finding: Callable[..., Finding]) -> Finding:
        def show_part(part: Any) -> None:
            with suppress(InputError):  # the whole may yet have a figure
                if show:
                    show(finding(name, options, part))

        return finding(name, options, compute(context, progress, show=show_part if show else None))

    match name:
        case "own":
            chart = native_importance_chart(context, system)
            headline = f"The model's built-in measure ranks {in_sentence(chart.table['Input'][0])} first."
            return Finding(chart, headline, details=[text.PERMUTATION_NOTE])
        case "permutation":
            return in_steps(explanations.permutation_of, _of_permutation)
        case "interactions" | "pair":
            if len(context.inputs) < 2:
                raise InputError(
                    "Only one input varies, so there is no pair to show.", name="no_pair_of_inputs"
                )
            pair = options.pair if name == "pair" else None
            return in_steps(partial(explanations.interactions_of, pair=pair), _of_interactions)
        case "partial":
            curves = explanations.partial_of(context, partial_keys(options, progress), progress)
            chart, headline = partial_chart(curves, system), text.partial_sentence(curves, system)
            return Finding(chart, headline, details=[text.PARTIAL_NOTE], key=curves.keys[0])
        case "waterfall" | "comparison":
            mix = explain_selected_mix(options, progress, name == "comparison")
            headline, *rest = mix_text.sentences(mix)
            return Finding(
                waterfall(mix.explanation, system, context.simulated),
                headline,
                mix_text.prediction_lines(mix),
                [*rest, mix_text.basis_text(mix), *result_text.notes(mix.prediction)],
                mix_text.contribution_rows(mix),
                mix_text.outside_lines(mix),
            )
    return in_steps(partial(explanations.summary_of, rows=options.rows), _of_summary)


def _of_summary(name: str, options: ExplainOptions, summary: ShapSummary) -> Finding:
    chart, system = summary_figure(name, options, summary), options.system
    notes = [text.basis_text(summary, system), text.CAUSATION_NOTE]
    more = len(options.context.tests) - len(summary) if len(summary) >= options.rows else 0
    if name in ("dependence", "ranges"):
        key = options.key or next(iter(summary.importance))
        table = text.range_rows(summary, key, options.edges_of(key), system)
        headline = text.input_sentence(summary, key, system)
        return Finding(chart, headline, details=notes, table=table, key=key, more_tests=more)
    first, *rest = text.sentences(summary, system)
    sentence = f"{first} {text.NOT_CAUSE}"
    return Finding(chart, text.ranking_sentence(summary), sentence, [*rest, *notes], more_tests=more)


def _of_interactions(name: str, options: ExplainOptions, found: Interactions) -> Finding:
    system = options.system
    if name == "interactions":
        headline, *rest = text.interaction_sentences(found, system)
        return Finding(interactions_chart(found, system), headline, details=rest)
    if not (options.pair or found.strength):
        raise InputError(NONE_VARIED_TOGETHER, name="none_varied_together")
    pair = options.pair or next(iter(found.strength))
    pairs = list(dict.fromkeys([pair, *found.strength]))
    return Finding(pair_chart(found, pair, system), text.pair_sentence(found, pair, system), pairs=pairs)


def _of_permutation(_: str, options: ExplainOptions, found: PermutationImportance) -> Finding:
    key, rise = next(iter(found.rmse_increase.items()))
    label = in_sentence(options.context.inputs[key].label)
    headline = f"Shuffling {label} adds the most error." if rise > 0 else "Shuffling no input adds error."
    return Finding(permutation_chart(found, options.system), headline, details=[text.PERMUTATION_NOTE])


def summary_figure(name: str, options: ExplainOptions, summary: ShapSummary) -> Chart:
    key, system = options.key or next(iter(summary.importance)), options.system
    if name == "dependence":
        return dependence_chart(summary, key, system, options.colour)
    if name == "ranges":
        return ranges_chart(summary, key, options.edges_of(key), system)
    return {"importance": importance_chart, "beeswarm": beeswarm_chart, "heatmap": heat_map_chart}[name](
        summary, system
    )


def partial_keys(options: ExplainOptions, progress: Progress) -> list[str]:
    key = options.key
    if not key:
        key = next(iter(explanations.summary_of(options.context, progress, explanations.STEP).importance))
    return list(dict.fromkeys(filter(None, (key, options.second))))


def explain_selected_mix(
    options: ExplainOptions, progress: Progress, compared: bool = False
) -> explanations.MixExplanation:
    context, mix, other = options.context, options.mix, options.other
    assert mix is not None
    if compared and other is not None:
        return explanations.explain_mix(context, other, options.system, progress, origin=mix)
    return explanations.explain_mix(context, mix, options.system, progress)


def nearest_other(options: ExplainOptions) -> Mix:
    """The nearest tested mix that is not this mix itself."""
    context = options.context
    mix = context.predictor.predict(options.mix or {}).results[context.target].mix
    tests, encoder = context.predictor.nearest(context.target, mix), context.model.encoder
    differs = differing(encoder.transform(pd.DataFrame([mix])), encoder.transform(tests)).any(axis=1)
    return context.dataset.mix(tests.index[differs.argmax()])
