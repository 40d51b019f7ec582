"""The models of a dataset's outputs, and their prediction for one mix."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from core.common import units
from core.datasets.dataset import Dataset
from core.datasets.ranges import mix_of
from core.materials.own_ingredients import with_own_ingredients
from core.materials.schema import Material, Mix, Output
from core.models.config import ModelConfig
from core.models.intervals import Estimate
from core.models.model import Model
from core.prediction.accuracy import has_skill
from core.prediction.curves import Curve, curve_points
from core.prediction.extrapolation import (
    ExtrapolationWarning,
    extrapolation_warnings,
    further_warnings,
    main_output,
)
from core.prediction.stand_ins import as_tested
from core.prediction.trial_screening import TrialUse
from core.prediction.typed_mixes import checked_mix

NEAREST = 5


@dataclass(frozen=True)
class Result:
    model: Model
    mix: Mix  # as the model took it, with each untested ingredient counted as its stand-in
    value: float  # NaN where the model is no better than the average of its tests
    low: float  # NaN without an interval
    high: float
    sd: float
    outside: tuple[ExtrapolationWarning, ...]
    curve: Curve | None

    @property
    def output(self) -> Output:
        return self.model.output

    @property
    def is_predicted(self) -> bool:
        return not math.isnan(self.value)


@dataclass(frozen=True)
class Prediction:
    predictor: Predictor
    given: Mix  # as the user typed it
    mix: Mix  # completed
    defaulted: tuple[str, ...]  # the inputs that were not given
    results: dict[str, Result]
    system: units.System  # the units used in its warnings

    @property
    def dataset(self) -> Dataset:
        return self.predictor.dataset

    @property
    def material(self) -> Material:
        """The dataset's material, with any ingredients of the user's own that the mix has."""
        return with_own_ingredients(self.dataset.material, self.mix)

    @property
    def outside(self) -> tuple[ExtrapolationWarning, ...]:
        """Each way in which the mix is outside the data."""
        return self.results[main_output(self.predictor.models)].outside

    def outside_for(self, key: str) -> list[ExtrapolationWarning]:
        """The further ways in which the mix is outside the tests of one predicted output."""
        result = self.results[key]
        return further_warnings(result.outside, self.outside) if result.is_predicted else []


@dataclass(frozen=True)
class Predictor:
    dataset: Dataset
    config: ModelConfig
    models: dict[str, Model]
    skipped: dict[str, str] = field(default_factory=dict)  # why an output has no model
    trials: TrialUse = field(default_factory=TrialUse)
    trial_rows: pd.DataFrame | None = field(default=None, compare=False)
    pending: tuple[str, ...] = ()  # the outputs still in training

    def predict(self, given: Mix, system: units.System = "SI") -> Prediction:
        mix, defaulted = checked_mix(self.dataset, given)
        material = with_own_ingredients(self.dataset.material, mix)
        results = {key: self._result(model, material, mix, system) for key, model in self.models.items()}
        return Prediction(self, given, mix, defaulted, results, system)

    @property
    def outputs(self) -> list[str]:
        """The keys of the outputs that have a model or will have one."""
        return [item.key for item in self.dataset.outputs if item.key in (*self.models, *self.pending)]

    @cached_property
    def without_skill(self) -> list[str]:
        """The outputs that get no figure, because their model is no better than the average of the tests."""
        return [key for key, model in self.models.items() if not has_skill(model)]

    def nearest(self, target: str, mix: Mix) -> pd.DataFrame:
        """The closest test of each of the closest mixes, closest first."""
        model, tests = self.models[target], self._tests[target]
        row = as_tested(model, with_own_ingredients(self.dataset.material, mix), pd.DataFrame([mix]))
        point = model.space.points(model.encoder.transform(row))
        order = np.argsort(np.square(model.space.points(model.x) - point).sum(axis=1), kind="stable")
        mixes = self.dataset.mixes[tests.index[order]]
        return tests.loc[mixes.drop_duplicates().index[:NEAREST]]

    @cached_property
    def _tests(self) -> dict[str, pd.DataFrame]:
        return {target: self.dataset.rows_for(target) for target in self.models}

    def _result(self, model: Model, material: Material, mix: Mix, system: units.System) -> Result:
        key, skilled = model.output.curve, model.output.key not in self.without_skill
        points = curve_points(model, float(mix.get(key, np.nan))) if skilled else np.empty(0)
        rows = pd.DataFrame(
            {**mix, **({key: np.append(mix[key], points)} if len(points) else {})}, range(len(points) + 1)
        )
        counted = as_tested(model, material, rows)
        estimate = model.estimate(counted) if skilled else model.no_estimate(counted)
        rest = Estimate(**{name: values[1:] for name, values in vars(estimate).items()})
        curve = Curve.of(model, material.input(key), points, rest) if len(points) else None
        (reasons,) = extrapolation_warnings(
            self.dataset, model, rows[:1], estimate.distance[:1], system, material
        )
        value, low, high, sd = (
            float(it[0]) for it in (estimate.value, estimate.low, estimate.high, estimate.sd)
        )
        taken = mix_of(counted.iloc[0], [item for item in material.inputs if item.key in mix])
        return Result(model.for_mix(mix), taken, value, low, high, sd, tuple(reasons), curve)
