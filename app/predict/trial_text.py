"""What is said of trial results: their table, which of them are not used, and their specimen."""

from __future__ import annotations

from collections.abc import Mapping

import pandas as pd

from core.common import units
from core.common.cells import TextRows
from core.common.messages import msg
from core.common.text import counted, listed
from core.datasets.dataset import Dataset
from core.importing.headers import header_of
from core.materials.schema import Field, Input, in_sentence
from core.materials.specimens import specimen_text
from core.prediction.predictor import Prediction, Predictor
from core.prediction.trial_screening import (
    FOR_ALL,
    FOR_INGREDIENT,
    Cause,
    NewInput,
    TrialUse,
    UnusedResult,
    trial_material,
)

_MOST_NAMED = 12
_STATUS = {
    Cause.UNTESTED_AGE: "Set aside",
    Cause.OTHER_SPECIMEN: "Set aside",
    Cause.FORMER_CEMENT: "Set aside",
    Cause.IN_DATA: "In the data",
    Cause.FAR_OFF: "Check it",
}


def trial_table(dataset: Dataset, rows: pd.DataFrame, use: TrialUse | None, system: units.System) -> TextRows:
    """Each trial's number and use, its results and age, what the data lacks, and the other inputs."""
    material, tested = trial_material(dataset, rows), {item.key for item in dataset.inputs}
    inputs = sorted(
        material.inputs, key=lambda it: (it.key != "age", it.key in tested or it.kind != "ingredient")
    )
    shown = [
        item
        for item in (*material.outputs, *inputs)
        if item.key in rows and (rows[item.key].fillna(0) != 0).any()
    ]
    unused = {one.trial: _STATUS[one.cause] for one in use.unused} if use else {}
    table = [
        [
            str(number),
            unused.get(index, "Used") if use else "",
            *(_cell(item, row[item.key], system) for item in shown),
        ]
        for number, (index, row) in enumerate(rows.iterrows(), start=1)
    ]
    return ["Trial", "Use", *(header_of(item, system) for item in shown)] if table else [], table


def unused_lines(
    predictor: Predictor, numbers: Mapping[int, int], noun: str, system: units.System
) -> list[str]:
    """Which results are not used, and why. `numbers` name the trials by their index, after the `noun`."""
    by_reason: dict[str, list[int]] = {}
    for one in predictor.trials.unused:
        if one.trial in numbers:
            by_reason.setdefault(_reason(predictor.dataset, one, system), []).append(numbers[one.trial])
    return [f"{_named(sorted(set(found)), noun)}: {reason}" for reason, found in by_reason.items()]


def new_input_lines(predictor: Predictor, system: units.System) -> list[str]:
    """What was learned of each input that the data lacks, and which mixes its trials correct."""
    lines: list[str] = []
    for new in predictor.trials.new_inputs:
        name = in_sentence(new.item.label)
        scope = (
            f"The trials with this {name} stand for all concrete from now on."
            if new.for_all
            else msg(
                "learned_from_trials",
                f"The effect of this {name} is learned from its trials, which correct only mixes with it.",
            )
        )
        lines += filter(None, [scope, learned_text(new, system)])
    return lines


def learned_text(new: NewInput, system: units.System) -> str:
    """The k-value of a new addition with its interval, the effect of another ingredient, or ""."""
    name = in_sentence(new.item.label)
    if new.k is None:
        if new.effect is None:
            return ""
        if not new.has_control:
            return msg("control_needed", f"Test a control mix without {name} to learn its own effect.")
        output, share = new.effect
        return msg(
            "learned_effect",
            f"With {new.item.text(new.amounts[-1], system)} of {name}, the {in_sentence(output.label)} is "
            f"about {abs(100 * share):.0f} % {'lower' if share < 0 else 'higher'} than without it.",
        )
    k = new.k
    text = (
        f"{new.item.label} has a k-value of {k.value:.1f} (90 % interval {k.low:.1f} to {k.high:.1f}), "
        f"at {100 * k.share:.0f} % of the binder and {units.duration(k.age)}."
    )
    return text if new.has_control else f"{text} A control mix without it would narrow this."


def learned_lines(prediction: Prediction) -> list[str]:
    """What the trials showed of each new ingredient in the mix."""
    held = [new for new in prediction.predictor.trials.new_inputs if prediction.mix.get(new.item.key)]
    return [text for new in held if (text := learned_text(new, prediction.system))]


def scope_question(new: NewInput) -> tuple[str, dict[str, str]]:
    """The question on trials with something new, and the label of each answer."""
    name = in_sentence(new.item.label)
    answers = {FOR_INGREDIENT: "only mixes that have it", FOR_ALL: "all concrete from now on"}
    return f"The trials with this {name} stand for", answers


def specimen_lines(predictor: Predictor) -> list[str]:
    """Which specimen the calibrated strength is on, where the trials leave that in doubt."""
    use, lines = predictor.trials, []
    specimen = specimen_text(use.specimen)
    if use.converted_from:
        lines.append(
            f"Trial strengths on {listed(map(specimen_text, use.converted_from))} were converted to "
            f"{specimen} by the usual ratios (EN 206). Predicted strengths are on {specimen}."
        )
    if use.specimen and not predictor.dataset.specimens.ne("").any():
        lines.append(
            f"The data names no specimen, so calibrated strengths are on {specimen}, like the trials."
        )
    return lines


def assumed_specimen_lines(predictor: Predictor) -> list[str]:
    if not predictor.trials.specimen_assumed:
        return []
    return [
        msg(
            "trial_specimen_assumed",
            f"Trials that name no specimen are taken to be on {specimen_text(predictor.trials.specimen)}. "
            "If they are not, load their sheet with a Specimen column.",
        )
    ]


def trial_summary(prediction: Prediction) -> list[str]:
    """What someone who reads a prediction must know about the trials behind it."""
    predictor = prediction.predictor
    causes = [one.cause for one in predictor.trials.unused]
    lines = [*learned_lines(prediction), *specimen_lines(predictor)]
    if count := causes.count(Cause.FAR_OFF):
        lines.append(f"Left out as far off the rest, and to be checked: {counted(count, 'trial result')}.")
    if count := causes.count(Cause.UNTESTED_AGE) + causes.count(Cause.OTHER_SPECIMEN):
        lines.append(f"Set aside as unlike anything in the data: {counted(count, 'trial result')}.")
    return lines


def _reason(dataset: Dataset, unused: UnusedResult, system: units.System) -> str:
    output = dataset.material.output(unused.output)
    label = in_sentence(output.label)
    if unused.cause is Cause.IN_DATA:
        return f"the {label} is in {dataset.name} already, and counts once."
    if unused.cause is Cause.FAR_OFF:
        expected = units.shown(output.unit, system).text(max(unused.expected, output.low))
        return (
            f"is {output.text(unused.value, system)} right? About {expected} was to be expected, so this "
            f"{label} is not used. Correct it, or test the mix again."
        )
    if unused.cause is Cause.FORMER_CEMENT and unused.item:
        return msg(
            "former_cement",
            "set aside as made with the former cement, "
            f"since {in_sentence(unused.item.label)} stands for all concrete.",
        )
    if unused.item is None:
        return (
            f"set aside, because a strength of this material on {specimen_text(str(unused.value))} cannot be "
            "converted to the specimen of the other tests."
        )
    return (
        f"set aside for {label}, because {dataset.name} has no tests with {in_sentence(unused.item.label)} "
        f"{unused.item.text(unused.value, system)}."
    )


def _named(numbers: list[int], noun: str) -> str:
    """As in "Trials 2 and 5"."""
    names = [str(number) for number in numbers[:_MOST_NAMED]]
    if len(numbers) > _MOST_NAMED:
        names.append(f"{len(numbers) - _MOST_NAMED} more")
    return f"{noun} {names[0]}" if len(numbers) == 1 else f"{noun}s {listed(names)}"


def _cell(item: Field, cell: object, system: units.System) -> str:
    if isinstance(cell, str):
        return item.text(cell) if isinstance(item, Input) else cell
    return "" if pd.isna(cell) else units.plain(units.shown(item.unit, system).from_si(cell), 4)
