"""The text of one mix's prediction, shared by the window, the command line and reports."""

from __future__ import annotations

import math
from collections.abc import Iterable

import pandas as pd

from app.predict import text
from app.predict.contradictions import ROWS_ON_SCREEN, contradiction_lines
from app.predict.specimen_text import named_specimen, specimen_line
from app.predict.standards import standard_remarks
from app.predict.text import CURVE_MODEL
from app.predict.trial_text import trial_summary
from core.common import units
from core.common.messages import msg
from core.common.text import listed
from core.datasets.defaults import defaults_text
from core.learners.registry import LEARNERS
from core.materials.schema import STRENGTH, Output, in_sentence
from core.models.few_mixes import is_curve
from core.models.intervals import MIN_MIXES
from core.prediction.extrapolation import ExtrapolationWarning
from core.prediction.predictor import Prediction, Result
from core.prediction.typed_mixes import divided_totals


def value_text(result: Result, system: units.System) -> str:
    return (
        units.shown(result.output.unit, system).text(result.value) if result.is_predicted else "No prediction"
    )


def bounds_text(result: Result, system: units.System) -> str:
    if not result.is_predicted:
        return f"none: the tests range from {text.range_text(result.model, system)}"
    if math.isnan(result.low):
        return f"none: it needs {MIN_MIXES} tested mixes, and there are {result.model.validation.mixes}"
    unit = units.shown(result.output.unit, system)
    return f"{unit.number(result.low)} to {unit.text(result.high)}"


def interval_text(result: Result, system: units.System) -> str:
    """The interval. Without a prediction, the range of the tests."""
    if not result.is_predicted:
        return f"The tests range from {text.range_text(result.model, system)}"
    if math.isnan(result.low):
        mixes = result.model.validation.mixes
        return f"No 90 % interval: it needs {MIN_MIXES} tested mixes, and there are {mixes}"
    return f"90 % interval {bounds_text(result, system)}"


def error_text(result: Result, system: units.System) -> str:
    if not result.is_predicted:
        return "The model did no better than the average of the tests"
    return text.error_text(result.model, system, result.sd, result.mix)


def specimen_text(prediction: Prediction, key: str) -> str:
    """As in "Specimen: 150 mm cubes", or "" for another output than compressive strength."""
    line = specimen_line(prediction.dataset, prediction.mix, key, prediction.system)
    return line or ("Specimen: unknown" if key == STRENGTH else "")


def reasons_text(warnings: Iterable[ExtrapolationWarning]) -> str:
    return ". ".join(warning.text for warning in warnings)


def outside_text(prediction: Prediction) -> str:
    """Why the mix is outside the data, or "" if it is inside."""
    return f"Outside the data. {reasons_text(prediction.outside)}." if prediction.outside else ""


def basis_text(prediction: Prediction) -> str:
    """What goes with the figures: whom they hold for, their specimen, and any result that has none."""
    results = prediction.results.values()
    predicted = [it.model for it in results if it.is_predicted]
    sentences = [] if prediction.outside else ["The mix is inside the data."]
    if any(model.knows_error for model in predicted):
        sentences.append(text.intervals_text(predicted, bool(prediction.outside)))
    if STRENGTH in prediction.results and (
        specimen := named_specimen(prediction.dataset, prediction.mix, prediction.system)
    ):
        sentences.append(f"Compressive strength is on {specimen}.")
    if unpredicted := [in_sentence(it.output.label) for it in results if not it.is_predicted]:
        sentences.append(f"The model is no better than the average of the tests for {listed(unpredicted)}.")
    return " ".join(sentences)


def outside_tests_text(output: Output, warnings: list[ExtrapolationWarning]) -> str:
    """Why a mix is outside the tests of one output, or "" without warnings."""
    if not warnings:
        return ""
    return msg(
        "outside_tests", f"Outside the tests of {in_sentence(output.label)}. {reasons_text(warnings)}."
    )


def remarks(prediction: Prediction, key: str, most_rows: int = ROWS_ON_SCREEN) -> list[str]:
    """Everything that is said of one output, a sentence each."""
    result = prediction.results[key]
    if not result.is_predicted:
        return [text.no_skill_text(result.model, prediction.system), *_source_caveats(prediction, key)]
    return [
        *caveats(prediction, key, most_rows),
        *findings(prediction, key),
        *_source_caveats(prediction, key),
    ]


def caveats(prediction: Prediction, key: str, most_rows: int = ROWS_ON_SCREEN) -> list[str]:
    """What speaks against this figure in particular."""
    outside = outside_tests_text(prediction.results[key].output, prediction.outside_for(key))
    return [*filter(None, [outside]), *unphysical_trends(prediction, key, most_rows)]


def findings(prediction: Prediction, key: str) -> list[str]:
    """What the figure means: the day that it is for, and its class under a test standard."""
    result = prediction.results[key]
    if not result.is_predicted:
        return []
    found = [level_text(result)] if result.model.dated else []
    return found + standard_remarks(prediction.results, key, prediction.dataset.provenance.simulated)


def details(prediction: Prediction, key: str) -> list[str]:
    """What holds for every mix of the dataset."""
    return list(filter(None, [specimen_text(prediction, key), *_source_caveats(prediction, key)]))


def _source_caveats(prediction: Prediction, key: str) -> list[str]:
    found = [caveat for output, caveat in prediction.dataset.provenance.caveats if output == key]
    if prediction.results[key].is_predicted and math.isnan(prediction.results[key].low):
        found.append("Tests that differ only in age or curing count as one mix.")
    return found


def unphysical_trends(prediction: Prediction, key: str, most_rows: int = ROWS_ON_SCREEN) -> list[str]:
    """The remarks that say where the tests, or the model's curve, run against a known trend."""
    result = prediction.results[key]
    found = contradiction_lines(result.model, prediction.dataset, most_rows) if result.is_predicted else []
    if result.curve and result.curve.dip:
        size = units.shown(result.output.unit, prediction.system).difference(result.curve.dip)
        verb = "dips" if result.curve.direction > 0 else "rises"
        model = LEARNERS[prediction.predictor.config.model].label
        found.append(f"This curve {verb} by {size}, which is not physical: {model} has no such constraint.")
    return found


def level_text(result: Result) -> str:
    """For a dated record: the day and level that the prediction is for, and whether the mix is new."""
    dated = result.model.dated
    assert dated
    day, change = text.dated_day(result.model), round(100 * (dated.level - 1))
    level = f"{abs(change)} % {'over' if change > 0 else 'under'}" if change else "at"
    said = f"This is for the plant's level on {day}, which is {level} the average of the record."
    if result.model.validation_for(result.mix) is dated.validation:
        return said
    return f"{said} The plant does not make this mix regularly, so it has the wider error of a new mix."


def notes(prediction: Prediction) -> list[str]:
    """How totals were divided, the defaults that were used, the outputs without a model, and the trials."""
    dataset, mix, system = prediction.dataset, prediction.mix, prediction.system
    filled = pd.DataFrame([{item.key: item.key in prediction.defaulted for item in dataset.inputs}])
    found, defaulted = [], prediction.defaulted
    for key, (members, _) in divided_totals(dataset, pd.DataFrame([prediction.given]), filled).items():
        items = [dataset.material.input(member) for member in members]
        shares = [f"{it.text(mix[it.key], system)} of {in_sentence(it.label)}" for it in items]
        found.append(
            msg(
                "total_divided",
                f"The {items[0].text(prediction.given[key], system)} of {key.replace('_', ' ')} "
                "was taken as a "
                f"total, and divided as in the tested mixes: {listed(shares, 'and')}.",
            )
        )
        defaulted = tuple(other for other in defaulted if other not in members)
    found += [defaults_text(dataset, mix, defaulted, system), *prediction.predictor.skipped.values()]
    if any(map(is_curve, prediction.predictor.models.values())):
        found.append(CURVE_MODEL)
    return list(filter(None, [*found, *trial_summary(prediction)]))
