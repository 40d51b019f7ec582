"""What is said of the models behind a prediction: their error, and whom their intervals hold for."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date

from core.common import units
from core.common.cells import TextRows, cell
from core.common.messages import msg
from core.common.text import counted, day_text
from core.materials.schema import Mix, in_sentence
from core.models.few_mixes import is_curve
from core.models.intervals import MIN_MIXES
from core.models.model import Audience, Model
from core.prediction.accuracy import range_of_tests, typical_error
from core.prediction.predictor import Predictor
from core.preprocessing.holdout import HOLDOUT_TEXT, Holdout
from core.tuning.algorithms.registry import SEARCHES

_AUDIENCES = {
    Audience.OWN: "your materials",
    Audience.OTHER_LAB: "another lab's materials",
    Audience.SIMULATED: "the simulated data only",
}
CONFIRM = "This is a prediction, not a test result. Confirm the mix by a trial batch before you rely on it."
LOG_SCALE = (
    "The result is learned on a log scale, so errors and contributions are factors, or decades: "
    "0.3 decades is a factor of 2."
)
_TESTED_ON: dict[Holdout, str] = {
    "row": "on repeat tests of known mixes; a new mix has more",
    "mix": "on mixes that the model had not seen",
    "study": "on studies that the model had not seen",
    "time": "when predicting later results from earlier ones",
}
CURVE_MODEL = (
    "The plant has too few mixes for the chosen model, so its strength comes from the strength curve, "
    "fitted to its tests."
)


def audience_text(model: Model) -> str:
    """Whose materials the interval holds for, such as "another lab's materials"."""
    whose = _AUDIENCES[model.holds_for]
    return f"{whose}, calibrated to {_trial_count(model)}" if model.trial_mixes else whose


def audiences_text(models: Iterable[Model]) -> str:
    return " or ".join(dict.fromkeys(map(audience_text, models)))


def intervals_text(models: Iterable[Model], outside: bool = False) -> str:
    """A sentence on whom the intervals hold for, or on why there are none."""
    if with_interval := [model for model in models if model.knows_error]:
        whose = audiences_text(with_interval)
        if outside:
            return msg(
                "intervals_inside_only",
                f"The intervals hold for {whose} only inside the data, so this mix may fall beyond them.",
            )
        return f"The intervals hold for {whose}."
    return f"There are no intervals, as they need {MIN_MIXES} tested mixes."


def calibration_text(predictor: Predictor) -> str:
    """A sentence on which outputs are calibrated to trial mixes, or "" if none is."""
    parts = [
        f"{in_sentence(model.output.label)} to {_trial_count(model)}"
        for model in predictor.models.values()
        if model.trial_mixes
    ]
    return f"Calibrated to your lab: {'; '.join(parts)}." if parts else ""


def _trial_count(model: Model) -> str:
    return counted(model.trial_mixes, "trial mix", "trial mixes")


def error_unit(model: Model, system: units.System) -> units.Unit:
    return model.scale.difference_unit(model.output.unit, system)


def error_text(model: Model, system: units.System, sd: float | None = None, mix: Mix | None = None) -> str:
    """The typical error for the materials that the interval holds for. `sd` is that of one mix's interval."""
    error = error_unit(model, system).difference(typical_error(model, sd, mix))
    tested_on = _TESTED_ON[(model.validation_for(mix) if mix else model.validation).holdout]
    if model.trial_mixes and model.error_model:
        return f"Typical error about {error} (RMSE), estimated after calibration"
    if model.trial_mixes:
        return f"Typical error {error} (RMSE) before calibration, {tested_on}"
    if model.between_labs:
        return f"Typical error about {error} (RMSE) in another lab"
    return f"Typical error {error} (RMSE) {tested_on}"


def dated_day(model: Model) -> str:
    """The day that the predictions of a dated record are for, as in "22 December 2026"; otherwise ""."""
    return day_text(date.fromisoformat(model.dated.date)) if model.dated else ""


def range_text(model: Model, system: units.System) -> str:
    """The range of the model's tests, as in "100 to 900 mm"."""
    unit, (low, high) = units.shown(model.output.unit, system), range_of_tests(model)
    return f"{unit.number(low)} to {unit.text(high)}"


def no_skill_text(model: Model, system: units.System) -> str:
    return (
        f"{model.output.label} is not predicted, because the model did no better than the average of the "
        f"tests, which range from {range_text(model, system)}."
    )


def validation_rows(predictor: Predictor, system: units.System) -> TextRows:
    rows = []
    for model in predictor.models.values():
        unit = error_unit(model, system)
        for found in (model.dated.validation, model.validation) if model.dated else (model.validation,):
            counts = cell(len(found.measured)), cell(found.mixes)
            errors = unit.difference(found.scores["rmse"]), unit.difference(found.scores["mae"])
            how = HOLDOUT_TEXT[found.holdout].capitalize()
            rows.append([model.output.label, how, *counts, *errors, cell(found.scores["r2"], 2)])
    return [
        "Output",
        "Validation",
        "Tests",
        "Mixes",
        "Validation RMSE",
        "Mean absolute error",
        "R²",
    ], rows


def tuning_lines(predictor: Predictor) -> list[str]:
    """For a tuned model, how each output was tuned. Empty for any other model."""
    config, lines = predictor.config, []
    for key, model in predictor.models.items() if config.tunings else ():
        output = in_sentence(model.output.label)
        if tuning := config.tunings.get(key):
            lines.append(
                f"For {output}, the model '{config.name}' was tuned on {tuning.dataset} "
                f"({SEARCHES[tuning.search].label}, {counted(tuning.budget, 'iteration')}). "
                f"Its errors and interval are widened by {100 * (tuning.optimism - 1):.1f} %, "
                "because the best of many settings was chosen."
            )
        elif key in config.params:
            lines.append(f"For {output}, the model '{config.name}' has settings that were typed.")
        else:
            lines.append(
                f"For {output}, the model '{config.name}' was not tuned and has the default settings."
            )
    return lines


def interval_basis(model: Model) -> str:
    """Where an interval comes from, and whom it holds for."""
    source = f"the model's errors with {HOLDOUT_TEXT[model.validation.holdout]}"
    source = "how far labs differ from the strength curve" if is_curve(model) else source
    if model.dated:
        sentences = [
            f"Predictions are for the plant's level on {dated_day(model)}. For a mix that it makes "
            "regularly, the interval comes from predicting later results from earlier ones.",
            f"For any other mix it comes from {source}."
            if model.error_model
            else f"Any other mix has no interval, as there are fewer than {MIN_MIXES} tested mixes.",
        ]
    elif model.error_model is None:
        return f"With fewer than {MIN_MIXES} tested mixes there is no interval."
    else:
        sentences = [f"The interval comes from {source}."]
    if model.scale.log:
        sentences.append(LOG_SCALE)
    if model.between_labs:
        sentences.append(
            "That validation measures the error within the lab that made the data, so the interval adds an "
            f"allowance of {100 * model.between_labs:.0f} % (one SD) for differences between labs."
        )
    if model.trial_mixes:
        sentences.append(f"It is adjusted to the results of your {_trial_count(model)}.")
    if model.holds_for == Audience.SIMULATED:
        sentences.append("It describes simulated data, and says nothing about any real materials.")
    else:
        sentences.append(
            f"It holds for {_AUDIENCES[model.holds_for]}: inside the data, "
            "nine tests in ten should fall within it."
        )
    return " ".join(sentences)
