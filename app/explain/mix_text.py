"""The text that explains one mix, or the difference between two."""

from __future__ import annotations

from app.explain.explanations import MixExplanation
from app.predict import result_text
from app.predict.specimen_text import specimen_line
from core.common import units
from core.common.cells import TextRows
from core.explanation import shapley
from core.figures.waterfall import RoundedContributions
from core.prediction.predictor import Prediction


def prediction_lines(found: MixExplanation) -> str:
    """Each prediction with its interval."""
    lines = []
    for name, prediction in _named(found):
        result, system = prediction.results[found.explanation.model.output.key], prediction.system
        interval = result_text.interval_text(result, system)
        line = f"{name}: {result_text.value_text(result, system)} ({interval})"
        specimen = specimen_line(prediction.dataset, prediction.mix, result.output.key, system)
        lines.append(f"{line}. {specimen}" if specimen else line)
    return "\n".join(lines)


def outside_lines(found: MixExplanation) -> list[str]:
    texts = [(name, result_text.outside_text(prediction)) for name, prediction in _named(found)]
    return [f"{name}: {text[0].lower()}{text[1:]}" for name, text in texts if text]


def sentences(found: MixExplanation) -> list[str]:
    rounded = RoundedContributions.of(found.explanation, found.prediction.system)
    gap, steps = sum(rounded.steps.values()), rounded.steps
    which, against = ("the other mix", "this one") if found.origin else ("this mix", "the average tested mix")
    if gap > 0:
        lines = [f"The prediction for {which} is {rounded.size(gap)} higher than for {against}."]
    elif gap < 0:
        lines = [f"The prediction for {which} is {rounded.size(gap)} lower than for {against}."]
    else:
        lines = [f"The prediction for {which} is the same as for {against}."]
    for sign, verb in ((1, "raises"), (-1, "lowers")):
        item = max(found.explanation.inputs, key=lambda item: sign * steps[item.key])
        if sign * steps[item.key] > 0:
            lines.append(f"{item.label} {verb} it most, by {rounded.size(steps[item.key])}.")
    return lines


def basis_text(found: MixExplanation) -> str:
    explanation, model = found.explanation, found.explanation.model
    method = "SHAP" if explanation.exact else "SHAP, estimated by sampling"
    if found.origin:
        return (
            f"Each change's effect is averaged over the orders in which the changes can be made ({method})."
        )
    average = units.shown(model.output.unit, found.prediction.system).text(
        model.scale.unscaled(explanation.baseline)
    )
    count = len(shapley.background(model))
    return (
        f"Each input's share of the difference from {average}, the mean prediction for {count} "
        f"representative tests ({method})."
    )


def contribution_rows(found: MixExplanation) -> TextRows:
    explanation, system = found.explanation, found.prediction.system
    rounded, named = RoundedContributions.of(explanation, system), _named(found)
    items = sorted(explanation.inputs, key=lambda item: -abs(explanation.contributions[item.key]))
    changed, key = explanation.changed, explanation.model.output.key
    rows = [
        [
            item.label,
            *(item.text(prediction.results[key].mix.get(item.key, 0.0), system) for _, prediction in named),
            rounded.signed(rounded.steps[item.key]),
        ]
        for item in items
        if found.origin is None or item.key in changed
    ]
    return ["Input", *(name for name, _ in named), rounded.title], rows


def _named(found: MixExplanation) -> list[tuple[str, Prediction]]:
    if found.origin:
        return [("This mix", found.origin), ("Other mix", found.prediction)]
    return [("This mix", found.prediction)]
