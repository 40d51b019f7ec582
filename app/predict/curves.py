"""The curves that go with a prediction: over any input, beside other mixes and the user's measurements."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from core.common import units
from core.common.cells import TextRows
from core.common.errors import InputError
from core.figures.line import Line
from core.materials.own_ingredients import with_own_ingredients
from core.materials.schema import Input, Mix, in_sentence, is_blank
from core.prediction.measurements import measurements
from core.prediction.predictor import Prediction, Predictor, Result
from core.prediction.sweeps import mix_curve, varied_inputs

MAX_MIXES = 4
_MOST_NAMED = 2  # inputs in the name of a curve


@dataclass(frozen=True)
class CurveChoices:
    against: str = ""  # the key of the input; by default the output's age or cycles
    others: Sequence[Mix] = ()  # mixes to draw beside the predicted one
    levels: Mapping[str, float] = field(default_factory=dict)  # by output, the strength to reach in MPa


def curve_input(result: Result, against: str) -> Input | None:
    """The input with that key if the result can be drawn against it, or else the first that it can."""
    items = varied_inputs(result.model) if result.is_predicted else []
    return next((item for item in items if item.key == against), next(iter(items), None))


def curve_lines(prediction: Prediction, target: str, choices: CurveChoices) -> list[Line]:
    """A line for the mix, and one for each other mix whose curve is another. Empty if there is no curve."""
    if len(choices.others) >= MAX_MIXES:
        raise InputError(
            f"A figure holds up to {MAX_MIXES} mixes, not {len(choices.others) + 1}.", name="too_many_mixes"
        )
    result, predictor, system = prediction.results[target], prediction.predictor, prediction.system
    along = curve_input(result, choices.against)
    if along is None:
        return []
    shown = [prediction]
    items = [it for it in prediction.material.inputs if it != along and it.key not in result.output.ignores]
    for other in (predictor.predict(mix, system) for mix in choices.others):
        if all(_differences(items, [other.mix, one.mix]) for one in shown):
            shown.append(other)
    lines, tests = [], _own_tests(predictor, target, prediction.mix)
    for one, name in zip(shown, _names(items, [one.mix for one in shown], system), strict=True):
        found = mix_curve(one, target, along)
        measured = measurements(
            tests, with_own_ingredients(one.material, tests), one.mix, result.output, along
        )
        point = float(one.mix[along.key]), found.value
        lines.append(Line.of(found.curve, point, system, name, found.outside, measured))
    return lines


def compared_rows(prediction: Prediction, others: Sequence[Mix]) -> TextRows:
    """Each input in which the compared mixes differ, with a column for each mix."""
    mixes = [prediction.mix, *(prediction.predictor.predict(mix).mix for mix in others)]
    rows = [
        [item.label, *(item.text(mix.get(item.key, 0.0), prediction.system) for mix in mixes)]
        for item in _differences(prediction.material.inputs, mixes)
    ]
    return ["Input", "This mix", *["Compared mix"] * len(others)], rows


def key_text(lines: Sequence[Line], simulated: bool) -> str:
    """What the marks on the live plot stand for."""
    parts = ["Shaded: 90 % interval."] if lines[0].has_interval else []
    if any(np.isnan(line.inside).any() for line in lines):
        parts.append("Dotted: outside the data.")
    if any(len(line.measured) for line in lines):
        parts.append("Squares: simulated rows ± SD." if simulated else "Squares: your tests ± SD.")
    return " ".join([*parts, held_constant_text(lines[0].curve.along)]).strip()


def held_constant_text(along: Input) -> str:
    """What a curve over an ingredient's mass assumes, or "" for any other input."""
    if not along.is_mass:
        return ""
    return f"Only the {in_sentence(along.label)} changes along a curve, so the mix's volume changes with it."


def _own_tests(predictor: Predictor, target: str, mix: Mix) -> pd.DataFrame:
    """The tests of the user's lab: their own dataset's, and the trials that calibrate the model."""
    source = predictor.dataset.provenance
    own = predictor.dataset.included if source.is_users else pd.DataFrame()
    trials = predictor.trial_rows
    # A measurement is never drawn on a simulated curve.
    if source.simulated or trials is None or target not in trials:
        return own
    unused = [it.trial for it in predictor.trials.unused if it.output == target and not it.is_far_off]
    for new in predictor.trials.new_inputs:
        unused += () if new.for_all or mix.get(new.item.key) else new.trials
    return pd.concat([own, trials.drop(index=unused)], ignore_index=True)


def _differences(items: Sequence[Input], mixes: Sequence[Mix]) -> list[Input]:
    """The inputs in which the mixes differ, with the properties of ingredients last."""

    def values(item: Input) -> set[float | str]:
        found = (mix.get(item.key, 0.0) for mix in mixes)
        return {"" if is_blank(value) else value for value in found}

    return sorted((item for item in items if len(values(item)) > 1), key=lambda item: bool(item.of))


def _names(items: Sequence[Input], mixes: Sequence[Mix], system: units.System) -> list[str]:
    """Each mix by the fewest inputs that tell the mixes apart, as in "W/B 0.14, T -10 °C"."""
    if len(mixes) == 1:
        return ["Prediction"]
    differing, parts = _differences(items, mixes), [()] * len(mixes)
    for item in differing:
        longer = [
            (*part, f"{item.symbol or item.label} {item.text(mix.get(item.key, 0.0), system)}")
            for part, mix in zip(parts, mixes, strict=True)
        ]
        if len(set(longer)) > len(set(parts)) or (len(differing) <= _MOST_NAMED and not item.of):
            parts = longer  # type: ignore[assignment]
    ending = ", …" if sum(not item.of for item in differing) > len(parts[0]) else ""
    return [", ".join(part) + ending for part in parts]
