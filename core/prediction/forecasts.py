"""Forecasts of strength at the specified age, for loads that have only an early result."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from core.codes.en_1992 import strength_share
from core.datasets.dataset import Dataset
from core.models.levels import Level
from core.models.model import Model
from core.prediction.early_result import FEWEST_PAIRS, LaterStrength, PairedGain

PAIRS, MODEL_CURVE, STANDARD_CURVE = "pairs", "model age curve", "standard age curve"
_FEWEST_AT_AGE = 5  # tests, for a model's curve to be trusted there
# An age curve knows nothing of this cement. Its error is a constant and a share of the expected gain.
_CURVE_ERROR, _CURVE_SHARE = 0.06, 0.9
_FIGURES = ["predicted", "low", "high", "chance_of_failing", "basis", "pairs"]


@dataclass(frozen=True, eq=False)
class Forecaster:
    dataset: Dataset
    target: str
    tests: pd.DataFrame  # of `plant_tests`
    age: float  # days, to which it forecasts
    model: Callable[[], Model | None]  # called only where there are too few pairs
    _gains: dict[float, PairedGain] = field(default_factory=dict)

    def pending(self, specified: pd.Series) -> pd.DataFrame:
        """A forecast for each load without a result at the age, by the row id of the early result used.

        That is its latest result of an age with pairs enough, or else its latest. `specified` is by row id.
        """
        early = self._early[self._early["later"].isna()]
        learned = early["age"].map(self._pair_counts).ge(FEWEST_PAIRS)
        best = early.assign(learned=learned).sort_values(["learned", "age"], kind="stable")
        loads = early[early.index.isin(best.drop_duplicates("load", keep="last").index)]
        return loads.join(self.forecast(self._with_inputs(loads), specified[loads.index]))

    def forecast(self, loads: pd.DataFrame, specified: pd.Series) -> pd.DataFrame:
        """For loads as `PairedGain` takes them, with their standard `age`: strengths in MPa, and a chance."""
        parts = []
        for age, part in loads.groupby("age"):
            found, basis, pairs = self._later(part, float(age))
            chance = found.chance_below(specified[part.index].to_numpy(float))
            figures = found.value, *found.interval, chance, basis, pairs
            parts.append(pd.DataFrame(dict(zip(_FIGURES, figures, strict=True)), part.index))
        return pd.concat(parts) if parts else pd.DataFrame(columns=_FIGURES, dtype=float)

    @property
    def latest_level(self) -> float:
        """The level of the latest early results, as a share of their average."""
        return float(self._early["level"].iloc[-1]) if len(self._early) else 1.0

    @cached_property
    def _early(self) -> pd.DataFrame:
        """The early results, each with the `later` result of its load if there is one."""
        tests = self.tests
        later = tests[tests["age"] == self.age].groupby("load")["result"].mean()
        early = tests[(tests["age"] < self.age) & (tests["age"] > 0) & (tests["result"] > 0)]
        means = early.groupby(["load", "age"])["result"].transform("mean")
        early = early.assign(early=means, level=1.0)
        for _, own in early.groupby("plant"):
            early.loc[own.index, "level"] = Level.of(own).smooth
        return early.drop_duplicates(["load", "age"]).assign(later=early["load"].map(later))

    @cached_property
    def _pair_counts(self) -> pd.Series:
        return self._early.loc[self._early["later"] > 0, "age"].value_counts()

    def _with_inputs(self, loads: pd.DataFrame) -> pd.DataFrame:
        keys = [item.key for item in self.dataset.inputs if item.key != "age"]
        own = ["mix", "age", "tested_at", "early", "later", "level"]
        return loads[own].join(self.dataset.included[[key for key in keys if key not in own]])

    def _later(self, loads: pd.DataFrame, age: float) -> tuple[LaterStrength, str, int]:
        pairs = int(self._pair_counts.get(age, 0))
        if pairs >= FEWEST_PAIRS:
            if age not in self._gains:
                paired = self._early[(self._early["age"] == age) & (self._early["later"] > 0)]
                self._gains[age] = PairedGain(self.dataset, self.target, self._with_inputs(paired))
            return self._gains[age].forecast(loads), PAIRS, self._gains[age].count
        standard = strength_share(self.age) / strength_share(loads["tested_at"].to_numpy(float))
        modelled = self._modelled_gain(loads, age)
        gain = standard if modelled is None else modelled
        spread = np.hypot(_CURVE_ERROR, _CURVE_SHARE * np.log(standard))
        found = LaterStrength(loads["early"].to_numpy(float) * gain, spread)
        return found, STANDARD_CURVE if modelled is None else MODEL_CURVE, pairs

    def _modelled_gain(self, loads: pd.DataFrame, age: float) -> np.ndarray | None:
        """None unless a model has learned from tests on both sides of the two ages."""
        ages = self.tests["age"]
        if min((ages <= age).sum(), (ages >= self.age).sum()) < _FEWEST_AT_AGE or not (model := self.model()):
            return None
        early, later = (model.predict(loads.assign(age=at)) for at in (loads["tested_at"], self.age))
        return later / early if (early > 0).all() and (later > early).all() else None
