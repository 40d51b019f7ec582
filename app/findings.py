"""What is said about an explanation, in the same words on the screen, on the command line and in reports."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from app import statements
from app.explaining import MixExplained
from core import shapley, units
from core.explanation.dependence import given
from core.explanation.interactions import Interactions
from core.explanation.ranges import at_least, range_table, rounded
from core.explanation.subject import Subject
from core.explanation.summary import Summary
from core.figures.scale import basis
from core.predictor import Prediction

NOT_CAUSE = (
    "This is what the model learned from this data, not proof of cause: inputs that change together "
    "can stand in for each other. Confirm a change by a trial batch."
)
PARTIAL = (
    "Tested mixes are predicted again with only this changed, so they no longer fill the same volume. "
    "Where the figure is shaded no test is near, and the model is guessing. It shows what the model learned, not cause."
)
PERMUTATION = (
    "A model's own importances come from the rows that it learned from. Permutation importance trains it again "
    "without each fold, and measures how much worse that fold is predicted with one input shuffled."
)
_SENTENCES = 4
_FEWEST = 3  # tests on each side of a limit
_WORTH_SAYING = 0.05  # of the standard deviation of the predictions
_CLEAR = 0.3  # the share of a contribution's variance that a sentence must account for
_TURN = 0.15  # the further share that two limits must account for, against one


def in_sentence(label: str) -> str:
    """A label without its capital, unless it is an abbreviation or a formula such as MgO."""
    word = label.partition(" ")[0]
    return label[0].lower() + label[1:] if word[1:].islower() else label


def basis_text(summary: Summary, system: units.System) -> str:
    subject = summary.subject
    average = units.shown(subject.output.unit, system).text(subject.baseline)
    count = len(shapley.background(subject.model))
    return (
        f"{basis(subject, len(summary), summary.exact.all())}. A contribution is a step from {average}, "
        f"the mean prediction for {count} rows that stand for the whole dataset."
    )


def cautions(subject: Subject) -> list[str]:
    found = [text for key, text in subject.dataset.provenance.caveats if key == subject.target]
    if subject.model.validation.scores["r2"] <= 0:
        found.append("On held-out tests this model did no better than their average: what it learned may be noise.")
    return found


def sentences(summary: Summary, system: units.System) -> list[str]:
    """One for each of the inputs that matter most."""
    least = _WORTH_SAYING * summary.predictions.std()
    keys = [key for key, size in summary.importance.items() if size > least][:_SENTENCES]
    found = [_sentence(summary, key, system) for key in keys]
    return found or ["No input moves this model's prediction to speak of."]


def interaction_sentence(found: Interactions, system: units.System) -> str:
    subject = found.subject
    if found.additive:
        return "In this model the effect of each input simply adds to the rest."
    pair, size = next(iter(found.strength.items()))
    first, second = (in_sentence(subject.inputs[key].label) for key in pair)
    text = (
        f"In this model, {first} and {second} act together most: on average their joint effect differs "
        f"by about {_about(subject, size, system)} from the sum of the two."
    )
    if len(found.keys) < len(subject.inputs):
        text += f" Pairs among the {len(found.keys)} inputs that matter most were tried."
    return text


def mix_sentence(found: MixExplained, system: units.System) -> str:
    explanation = found.explanation
    model, gap = explanation.model, explanation.prediction - explanation.baseline
    unit = units.shown(model.output.unit, system)
    subject, against = ("the other mix", "this one") if found.origin else ("this mix", "the average tested mix")
    text = f"The model puts {subject} {unit.difference(abs(gap))} {'above' if gap >= 0 else 'below'} {against}."
    labels = {item.key: in_sentence(item.label) for item in model.layout.inputs}
    for sign, verb in ((1, "raises"), (-1, "lowers")):
        key = max(labels, key=lambda key: sign * explanation.contributions[key])
        size = unit.difference(max(0, sign * explanation.contributions[key]))
        if size != unit.difference(0):
            text += f" What {verb} it most is {labels[key]}, by {size}."
    return text


def figure_lines(found: MixExplained) -> str:
    """Each prediction with its interval."""
    lines = []
    for name, prediction in _named(found):
        result, system = prediction.results[found.explanation.model.output.key], prediction.system
        interval = " ".join(statements.interval_text(result, system).split())
        lines.append(f"{name}: {statements.figure_text(result, system)} ({interval}).")
    return "\n".join(lines)


def outside_lines(found: MixExplained) -> list[str]:
    texts = [(name, statements.outside_text(prediction)) for name, prediction in _named(found)]
    return [f"{name}: {text[0].lower()}{text[1:]}" for name, text in texts if text]


def mix_basis(found: MixExplained, system: units.System) -> str:
    explanation = found.explanation
    kind = "Exact values" if explanation.exact else "Sampled values"
    if found.origin:
        return f"{kind}: each changed input gets its mean effect over the orders in which the changes can be made."
    average = units.shown(explanation.model.output.unit, system).text(explanation.baseline)
    count = len(shapley.background(explanation.model))
    return f"{kind}, as steps from {average}, the mean prediction for {count} rows that stand for the whole dataset."


def point_text(subject: Subject, row_id: int, system: units.System) -> str:
    """Which test a point stands for."""
    row = subject.tests.loc[row_id]
    value = units.shown(subject.output.unit, system).text(row[subject.target])
    names = [f"{name.replace('_', ' ')} {row[name]}".removesuffix(".0") for name in ("study", "mix", "sheet_row") if pd.notna(row.get(name))]
    where = f" ({', '.join(names)})" if names else ""
    return f"{'Simulated' if subject.simulated else 'Measured'}: {value}{where}."


def range_rows(summary: Summary, key: str, edges: Sequence[float], system: units.System) -> statements.TextRows:
    table, unit = range_table(summary, key, edges, system), units.shown(summary.subject.output.unit, system)
    rows = [
        [label, f"{count:,}", *(signed(unit, size * unit.scale) if count else "" for size in sizes)]
        for label, count, *sizes in table.itertuples(index=False, name=None)
    ]
    return list(table.columns), rows


def contribution_rows(found: MixExplained, system: units.System) -> statements.TextRows:
    explanation = found.explanation
    unit = units.shown(explanation.model.output.unit, system)
    mixes = [explanation.mix] if explanation.origin is None else [explanation.origin, explanation.mix]
    items = sorted(explanation.model.layout.inputs, key=lambda item: -abs(explanation.contributions[item.key]))
    rows = [
        [item.label, *(item.text(mix[item.key], system) for mix in mixes), signed(unit, explanation.contributions[item.key])]
        for item in items
    ]
    return ["Input", *["This mix", "Other mix"][: len(mixes)], unit.titled("Contribution")], rows


def signed(unit: units.Unit, si_difference: float) -> str:
    number = unit.difference(abs(si_difference)).removesuffix(unit.label).strip()
    return number if not number.strip("0.") else f"{'+' if si_difference > 0 else '−'}{number}"


def _named(found: MixExplained) -> list[tuple[str, Prediction]]:
    if found.origin:
        return [("This mix", found.origin), ("Other mix", found.prediction)]
    return [("This mix", found.prediction)]


def _sentence(summary: Summary, key: str, system: units.System) -> str:
    subject, rows = summary.subject, given(summary, key)
    item, x, y = subject.inputs[key], summary.column(key)[rows], summary.of(key)[rows]
    label = in_sentence(item.label)
    claims = _choices(subject, key, x) if item.is_choice else _limits(subject, key, x, system)
    scored = [(_accounted(y, inside, outside) - handicap, inside, outside, words) for inside, outside, handicap, words in claims if min(inside.sum(), outside.sum()) >= _FEWEST]
    if scored:
        score, inside, outside, (what, against) = max(scored, key=lambda claim: claim[0])
        gap = y[inside].mean() - y[outside].mean()
        if score >= _CLEAR and abs(gap) > _WORTH_SAYING * summary.predictions.std():
            verb = "raises" if gap > 0 else "lowers"
            return f"In this model, {what} {verb} the prediction by about {_about(subject, gap, system)}, against {against}."
    size = _about(subject, summary.importance[key], system)
    return f"In this model, {label} moves the prediction by about {size} on average, with no simple pattern."


# The tests that a sentence is about, those that it compares them with, its handicap, and its words for the two.
_Claim = tuple[np.ndarray, np.ndarray, float, tuple[str, str]]


def _choices(subject: Subject, key: str, x: np.ndarray) -> list[_Claim]:
    """The commonest choice against each of the others."""
    names, label = subject.model.layout.choices[key], in_sentence(subject.inputs[key].label)
    usual = np.bincount(x.astype(int), minlength=1).argmax()
    return [
        (x == code, x == usual, 0.0, (f"{label} “{name}”", f"“{names[usual]}”"))
        for code, name in enumerate(names)
        if code != usual
    ]


def _limits(subject: Subject, key: str, x: np.ndarray, system: units.System) -> list[_Claim]:
    """At or above a round value against below it, between two against the rest, and some against none."""
    item = subject.inputs[key]
    label, claims = in_sentence(item.label), []
    if not len(x):
        return []
    if item.kind == "ingredient":
        claims.append((x > 0, x == 0, -0.02, (f"using {label}", "none")))
    marks = np.concatenate([np.quantile(values, np.linspace(0.05, 0.95, 19), method="nearest") for values in (x, np.unique(x))])
    edges = [(at_least(x, edge), item.text(edge, system)) for edge in rounded(item, marks, system)]
    for place, (above, low) in enumerate(edges):
        claims.append((above, ~above, 0.0, (f"{label} of {low} or more", "less")))
        for beyond, high in edges[place + 1 :]:
            if min(beyond.sum(), (~above).sum()) >= _FEWEST:
                words = f"{label} from {low} to under {high}", "less or more"
                claims.append((above & ~beyond, ~above | beyond, _TURN, words))
    return claims


def _accounted(y: np.ndarray, inside: np.ndarray, outside: np.ndarray) -> float:
    """The share of the variance of `y` that lies between two groups of its values."""
    sizes, gap = (inside.sum(), outside.sum()), y[inside].mean() - y[outside].mean()
    return float(sizes[0] * sizes[1] / sum(sizes) * gap**2 / (len(y) * y.var() or 1.0))


def _about(subject: Subject, si_difference: float, system: units.System) -> str:
    unit = units.shown(subject.output.unit, system)
    return unit.after(units.plain(float(f"{abs(si_difference) / unit.scale:.2g}")))
