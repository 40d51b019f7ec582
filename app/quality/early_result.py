"""The forecast of one mix's strength from an early result that the user types."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache

import pandas as pd

from app.datasets.quality_settings import remembered_settings
from app.quality.text import chance_text, forecast_basis
from core.common import units
from core.common.errors import InputError
from core.datasets.dataset import Dataset
from core.datasets.plant_tests import plant_tests, standard_age, strength_output
from core.datasets.usual_mixes import code_of
from core.models.model import Model
from core.prediction.forecasts import Forecaster
from core.prediction.predictor import Prediction, Result
from core.quality.specified import specified_strengths


@dataclass(frozen=True)
class EarlyForecast:
    figures: dict[str, float | str]  # in MPa; without a specified strength, it and the chance are NaN
    headline: str
    lines: list[str]


def forecast_result(prediction: Prediction) -> Result | None:
    """The strength that an early result can forecast, if the prediction has one with an age."""
    output = strength_output(prediction.dataset)
    result = prediction.results.get(output.key) if output else None
    return result if result and "age" in result.model.encoder.keys else None


def early_forecast(
    prediction: Prediction, early: float, age: float, specified: float = math.nan
) -> EarlyForecast:
    """From `early` MPa at `age` days, for the age of the mix. `specified` defaults to its code's."""
    dataset, result = prediction.dataset, forecast_result(prediction)
    if result is None:
        raise InputError(
            f"An early result needs strengths with their ages, and {dataset.name} has none.",
            name="early_needs_ages",
        )
    early_age, later_age = map(float, standard_age([age, float(result.mix["age"])]))
    if not early_age < later_age:
        raise InputError(
            f"The early result must be from before the age of the mix, which is {units.duration(later_age)}.",
            name="early_result_too_late",
        )
    forecaster, code = (
        _forecaster(dataset, _ByIdentity(result.model), later_age),
        code_of(dataset, result.mix),
    )
    if math.isnan(specified):
        specified = _specified(forecaster, code)
    own = {"mix": code, "age": early_age, "tested_at": age, "early": early, "level": forecaster.latest_level}
    load = pd.DataFrame(
        [dict.fromkeys((item.key for item in dataset.inputs), math.nan) | {**result.mix, **own}]
    )
    found = forecaster.forecast(load, pd.Series([specified])).assign(age=early_age)
    unit, row = units.shown(result.output.unit, prediction.system), found.iloc[0]
    lines = [f"90 % interval {unit.number(row['low'])} to {unit.text(row['high'])}"]
    chance = math.nan if dataset.provenance.simulated else float(row["chance_of_failing"])
    if not math.isnan(chance):
        lines.append(
            f"The chance of a result under the specified {unit.text(specified)} is {chance_text(chance)}."
        )
    lines.append(forecast_basis(found, later_age))
    if dataset.provenance.published:
        lines.append("That is another lab's concrete: your cement may gain strength faster or more slowly.")
    headline = f"{unit.text(row['predicted'])} at {units.duration(later_age)}"
    figures = {key: row[key] for key in ("predicted", "low", "high", "basis")}
    return EarlyForecast(figures | {"specified": specified, "chance_of_failing": chance}, headline, lines)


class _ByIdentity:
    """A model as the key of a cache."""

    def __init__(self, model: Model) -> None:
        self.model = model

    def __hash__(self) -> int:
        return hash(self.model.identity)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByIdentity) and other.model.identity == self.model.identity


@lru_cache(maxsize=1)
def _forecaster(dataset: Dataset, key: _ByIdentity, age: float) -> Forecaster:
    target = key.model.output.key
    return Forecaster(dataset, target, plant_tests(dataset, target), age, lambda: key.model)


def _specified(forecaster: Forecaster, code: str) -> float:
    """The code's specified strength, if it has one at the age of the forecast."""
    settings, tests = remembered_settings(forecaster.dataset.name), forecaster.tests
    own = tests[tests["mix"] == code]
    if own.empty or settings.age != forecaster.age:
        return math.nan
    return float(specified_strengths(forecaster.dataset, own, settings).iloc[-1])
