"""A trained model of one output, with its held-out error and its intervals."""

from __future__ import annotations

import uuid
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

import numpy as np
import pandas as pd

from core.common.result_scale import ResultScale
from core.datasets.ranges import InputRanges
from core.learners.base import Learner
from core.materials.schema import Input, Mix, Output
from core.models.beyond_tests import EarlyAge, Trends
from core.models.dated import Dated
from core.models.intervals import ErrorModel, Estimate, Z
from core.models.start_value import StartValue
from core.models.validation import Validation
from core.preprocessing.distance import TrainingDistance
from core.preprocessing.encoder import InputEncoder
from core.preprocessing.support import Support


class Audience(StrEnum):
    """Whose materials an interval holds for. The values are those of `predict --json`."""

    OWN = "your materials"
    OTHER_LAB = "another lab's materials"
    SIMULATED = "the simulated data only"


CHUNK_ROWS = 4096  # rows predicted at a time, which limits memory use


@dataclass(frozen=True, kw_only=True)
class Model:
    encoder: InputEncoder
    learner: Learner
    x: np.ndarray  # the training rows
    row_ids: pd.Index  # their ids in the dataset
    tested: InputRanges  # their ranges
    space: TrainingDistance
    validation: Validation  # of the training rows, in their order
    error_model: ErrorModel | None  # None: too few mixes to support an interval
    holds_for: Audience
    between_labs: float = 0.0  # SD of the between-lab error that validation misses, as a share of the value
    trial_mixes: int = 0  # the number of trial mixes to which it is calibrated
    dated: Dated | None = None  # for a plant's dated records
    identity: str = field(default_factory=lambda: uuid.uuid4().hex)  # keys what is derived from it and cached

    @property
    def output(self) -> Output:
        return self.encoder.output

    @property
    def scale(self) -> ResultScale:
        return self.encoder.scale

    @property
    def columns(self) -> tuple[Input, ...]:
        """The input of each column of `encode`. After the encoder's come those learned from trials."""
        return self.encoder.inputs

    @property
    def inputs(self) -> list[Input]:
        """Every input that can change a prediction."""
        return list({item.key: item for item in self.columns}.values())

    def encode(self, rows: pd.DataFrame) -> np.ndarray:
        return self.encoder.transform(rows)

    def as_tested(self, x: np.ndarray) -> np.ndarray:
        """Rows of `encode` in the columns of the training rows."""
        return x

    def within_trials(self, x: np.ndarray) -> dict[str, np.ndarray]:
        """By the key of each input learned from trials: which rows of `encode` have a value that they
        cover.
        """
        return {}

    def for_mix(self, mix: Mix) -> Model:
        """The same predictions, with the audience and the count of trial mixes that hold for this mix."""
        return self

    @property
    def knows_error(self) -> bool:
        """Whether it has an interval, or dated records from which its error is measured."""
        return bool(self.error_model or (self.dated and not self.scale.log))

    @cached_property
    def far(self) -> float:
        """Beyond this distance from the training rows, the held-out error says little."""
        return max(float(np.quantile(self.validation.distance, 0.95)), 1.0)

    @cached_property
    def support(self) -> Support:
        return Support(self.encoder, self.x, self.tested.fixed)

    @cached_property
    def start(self) -> StartValue | None:
        return StartValue.of(self.encoder, self.x)

    @cached_property
    def early_age(self) -> EarlyAge | None:
        return None if self.learner.extrapolates else EarlyAge.of(self.encoder, self.x)

    @cached_property
    def trends(self) -> Trends | None:
        return None if self.learner.extrapolates else Trends(self.encoder, self.x, self.validation.measured)

    def predict_encoded(self, x: np.ndarray) -> np.ndarray:
        """Predictions for rows of `encode` or of the encoder.

        Every curve, explanation and design calls this.
        """
        return self.start.predict(self.predict_learned, x) if self.start else self.predict_learned(x)

    def predict_learned(self, x: np.ndarray) -> np.ndarray:
        """Predictions within the output's possible range, without regard to its value at the start."""
        return self.early_age.predict(self._from_learner, x) if self.early_age else self._from_learner(x)

    def _from_learner(self, x: np.ndarray) -> np.ndarray:
        parts = [
            self.learner.predict(x[start : start + CHUNK_ROWS]) for start in range(0, len(x), CHUNK_ROWS)
        ]
        return self.encoder.results(np.concatenate([np.empty(0), *parts]))

    def predict_scaled(self, x: np.ndarray) -> np.ndarray:
        """Predictions on the result's scale, on which contributions add up."""
        values = self.predict_encoded(x)
        return np.log10(values) if self.scale.log else values

    def predict(self, rows: pd.DataFrame) -> np.ndarray:
        return self.predict_encoded(self.encode(rows))

    def estimate(self, rows: pd.DataFrame) -> Estimate:
        x = self.encode(rows)
        value, distance = self.predict_encoded(x), self.space.distance(self.as_tested(x))
        sd = self.sd(x, value, distance)
        trend = self.trends.factor(self.as_tested(x)) if self.trends else 1.0
        down, up = np.minimum(trend, 1), np.maximum(trend, 1)
        if self.scale.log:
            factor = self.scale.unscaled(Z * sd)
            return Estimate(
                value, down * value / factor, up * value * factor, value * (factor - 1) / Z, distance
            )
        low, high = np.clip([down * value - Z * sd, up * value + Z * sd], self.output.low, self.output.high)
        return Estimate(value, low, high, sd, distance)

    def no_estimate(self, rows: pd.DataFrame) -> Estimate:
        """Only the distances, for a model that gives no figure."""
        none = np.full(len(rows), np.nan)
        return Estimate(none, none, none, none, self.space.distance(self.as_tested(self.encode(rows))))

    def sd(self, x: np.ndarray, value: np.ndarray, distance: np.ndarray) -> np.ndarray:
        """Of one test about the prediction, on the result's scale. It is never less than a real test's."""
        least = self.scale.share_of(self.output.least_scatter, value)
        return np.maximum(self.measured_sd(x, value, distance), least)

    def measured_sd(self, x: np.ndarray, value: np.ndarray, distance: np.ndarray) -> np.ndarray:
        sd = np.full(len(x), np.nan) if self.error_model is None else self.error_model.sd(value, distance)
        if self.dated:
            forward = self.dated.error_model.sd(value, distance)
            sd = np.where(self.is_regular(x), forward, np.maximum(sd, forward))
        sd = np.hypot(sd, self.scale.share_of(self.between_labs, value))
        sd = self.early_age.sd(sd, x, value) if self.early_age else sd
        return self.start.sd(sd, x) if self.start else sd

    def is_regular(self, x: np.ndarray) -> np.ndarray:
        """Whether each row is of a mix that the plant of a dated record makes regularly."""
        if self.dated is None:
            return np.zeros(len(x), bool)
        return self.dated.regular.holds(
            x[:, [self.encoder.keys.index(key) for key in self.dated.regular.keys]]
        )

    def validation_for(self, mix: Mix) -> Validation:
        """The validation whose error holds for a mix: forward in time for a regular one."""
        if self.dated and self.is_regular(self.encoder.transform(pd.DataFrame([mix])))[0]:
            return self.dated.validation
        return self.validation
