"""The text that explains a whole model, shared by the window, the command line and reports."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from app.predict import text as predict_text
from app.predict.contradictions import contradiction_lines
from app.predict.specimen_text import specimen_line
from core.common import units
from core.common.cells import TextRows, cell
from core.common.messages import msg
from core.common.text import listed
from core.explanation import shapley
from core.explanation.context import ExplanationContext
from core.explanation.interactions import NONE_VARIED_TOGETHER, Interactions, Pair
from core.explanation.partial_dependence import PartialDependence
from core.explanation.patterns import pattern
from core.explanation.ranges import range_table
from core.explanation.shap_summary import ShapSummary
from core.figures.scale import numbers
from core.materials.schema import STRENGTH, in_sentence
from core.materials.specimens import SPECIMEN_KEY
from core.prediction.accuracy import has_skill

NOT_CAUSE = "This is not proof of cause."
CAUSATION_NOTE = msg(
    "not_proof_of_cause",
    "This is what the model learned from this data, not proof of cause: inputs that change together "
    "can stand in for each other. Confirm a change by a trial batch.",
)
PARTIAL_NOTE = msg(
    "partial_dependence_basis",
    "Tested mixes are predicted again with only the chosen inputs changed (partial dependence); the other "
    "ingredients are not adjusted to keep the volume. Shaded areas have no test nearby and are unreliable. "
    "This shows what the model learned, not proof of cause.",
)
PERMUTATION_NOTE = msg(
    "importance_basis",
    "Built-in importances describe how the model fits its training data. Permutation importance retrains "
    "the model without one part of the data (a fold), and measures how much worse that part is predicted "
    "when one input is shuffled. Neither includes calibration to trials.",
)
_SENTENCES = 4
_NO_EFFECT = "No input has a noticeable effect on this model's prediction."
_MIN_IMPORTANCE = 0.05  # of the standard deviation of the predictions


def basis_text(summary: ShapSummary, system: units.System) -> str:
    context = summary.context
    average = units.shown(context.output.unit, system).text(context.model.scale.unscaled(context.baseline))
    count = len(shapley.background(context.model))
    text = (
        f"{summary.basis}. A contribution (SHAP value) is how far an input moves a prediction from "
        f"{average}, the mean prediction for {count} representative rows."
    )
    if context.model.scale.log:
        return f"{text} {predict_text.LOG_SCALE}"
    if context.target != STRENGTH:
        return text
    if SPECIMEN_KEY in context.inputs and SPECIMEN_KEY not in context.model.tested.fixed:
        return f"{text} Each strength is on the specimen of its own test."
    specimen = specimen_line(context.dataset, {}, context.target)
    return f"{text} {specimen}." if specimen else text


def warnings(context: ExplanationContext) -> list[str]:
    found = [text for key, text in context.dataset.provenance.caveats if key == context.target]
    found += contradiction_lines(context.model, context.dataset)
    if not has_skill(context.model):
        found.append(
            msg(
                "explained_model_without_skill",
                "In validation this model did no better than the average of the tests, so this may be noise.",
            )
        )
    return found


def _leading(summary: ShapSummary) -> list[str]:
    least = _MIN_IMPORTANCE * summary.predictions.std()
    return [key for key, size in summary.importance.items() if size > least][:_SENTENCES]


def ranking_sentence(summary: ShapSummary) -> str:
    labels = [in_sentence(summary.context.inputs[key].label) for key in _leading(summary)[:3]]
    if not labels:
        return _NO_EFFECT
    text = f"The predicted {in_sentence(summary.context.output.label)} depends most on {labels[0]}"
    return f"{text}, then on {listed(labels[1:])}." if labels[1:] else f"{text}."


def sentences(summary: ShapSummary, system: units.System) -> list[str]:
    """A sentence on each of the most important inputs."""
    return [input_sentence(summary, key, system) for key in _leading(summary)] or [_NO_EFFECT]


def interaction_sentences(found: Interactions, system: units.System) -> list[str]:
    if not found.strength:
        return [NONE_VARIED_TOGETHER]
    if not found.additive:
        pair = next(iter(found.strength))
        labels = listed(in_sentence(found.context.inputs[key].label) for key in pair)
        lines = [f"In this model, {labels} act together most.", pair_sentence(found, pair, system)]
    elif found.unranked:
        lines = ["In this model the effects of the inputs that were varied together simply add up."]
    else:
        lines = ["In this model the effect of each input simply adds to the rest."]
    if len(found.keys) < len(found.context.inputs):
        lines.append(f"Only the {len(found.keys)} most important inputs were paired.")
    if found.unranked:
        lines.append(
            msg(
                "pairs_not_ranked",
                f"Pairs that were never varied together in the tests are not ranked ({found.unranked} of "
                f"{len(found.pairs)}), because the data cannot show how they act together.",
            )
        )
    return lines


def pair_sentence(found: Interactions, pair: Pair, system: units.System) -> str:
    labels = listed(in_sentence(found.context.inputs[key].label) for key in pair)
    size = _approximate(found.context, float(np.abs(found.of(pair)).mean()), system)
    return f"On average, the joint effect of {labels} differs by about {size} from the sum of the two."


def partial_sentence(found: PartialDependence, system: units.System) -> str:
    context, tested = found.context, found.mean[~found.untested]
    means = context.model.scale.unscaled(tested if tested.size else found.mean)
    low, high = map(units.shown(context.output.unit, system).text, (means.min(), means.max()))
    labels = listed(in_sentence(context.inputs[key].label) for key in found.keys)
    return f"Over the tested values of {labels}, the mean prediction lies between {low} and {high}."


def point_text(context: ExplanationContext, row_id: int, system: units.System) -> str:
    """The measured result and the source of the test at a chart's point."""
    row = context.tests.loc[row_id]
    value = units.shown(context.output.unit, system).text(row[context.target])
    names = [
        f"{name.replace('_', ' ')} {row[name]}".removesuffix(".0")
        for name in ("study", "mix", "sheet_row")
        if pd.notna(row.get(name))
    ]
    where = f" ({', '.join(names)})" if names else ""
    text = f"{'Simulated' if context.simulated else 'Measured'}: {value}{where}."
    specimen = specimen_line(context.dataset, context.dataset.mix(row_id), context.target)
    return f"{text} {specimen}." if specimen else text


def range_rows(summary: ShapSummary, key: str, edges: Sequence[float], system: units.System) -> TextRows:
    table, unit = range_table(summary, key, edges, system), summary.context.effect_unit(system)
    sizes = numbers(unit, table.iloc[:, 2:].to_numpy(float).ravel(), "+")
    named = enumerate(table.iloc[:, :2].itertuples(index=False, name=None))
    return list(table.columns), [
        [label, cell(count), *sizes[3 * at : 3 * at + 3]] for at, (label, count) in named
    ]


def input_sentence(summary: ShapSummary, key: str, system: units.System) -> str:
    context, found = summary.context, pattern(summary, key, system)
    if found:
        change = f"{'raises' if found.difference > 0 else 'lowers'} the prediction"
        size = _approximate(context, found.difference, system)
        return f"In this model, {found.group} {change} by about {size}, compared with {found.reference}."
    label, size = (
        in_sentence(context.inputs[key].label),
        _approximate(context, summary.importance[key], system),
    )
    return f"In this model, {label} moves the prediction by about {size} on average, with no simple pattern."


def _approximate(context: ExplanationContext, si_difference: float, system: units.System) -> str:
    unit = context.effect_unit(system)
    if context.model.scale.log:
        return unit.difference(abs(si_difference))
    size = units.significant(abs(si_difference) / unit.scale, 2)
    return unit.after(cell(size) if size >= 10 else units.plain(size))
