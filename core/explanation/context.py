"""One output's model with its training data, as every explanation needs them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from core.common import units
from core.datasets.dataset import Dataset
from core.explanation.joint_variation import varied_together
from core.explanation.shapley import background
from core.materials.schema import Input, Output
from core.models.model import Model
from core.prediction.predictor import Predictor


@dataclass(frozen=True, eq=False)
class ExplanationContext:
    predictor: Predictor
    target: str

    @property
    def dataset(self) -> Dataset:
        return self.predictor.dataset

    @property
    def model(self) -> Model:
        return self.predictor.models[self.target]

    @property
    def output(self) -> Output:
        return self.model.output

    @property
    def simulated(self) -> bool:
        return self.dataset.provenance.simulated

    @property
    def inputs(self) -> dict[str, Input]:
        """The inputs that vary in the data, by key."""
        return {
            item.key: item for item in self.model.encoder.inputs if item.key not in self.model.tested.fixed
        }

    @cached_property
    def tests(self) -> pd.DataFrame:
        """The tests in a fixed random order, so that the first few are a random sample."""
        return self.dataset.rows_for(self.target).sample(frac=1, random_state=0)

    @cached_property
    def x(self) -> np.ndarray:
        return self.model.encoder.transform(self.tests)

    @cached_property
    def predictions(self) -> np.ndarray:
        """On the result's scale, as are `baseline` and all contributions."""
        return self.model.predict_scaled(self.x)

    @cached_property
    def baseline(self) -> float:
        return float(self.model.predict_scaled(background(self.model)).mean())

    def effect_unit(self, system: units.System) -> units.Unit:
        """The unit of a contribution."""
        return self.model.scale.difference_unit(self.output.unit, system)

    def shown(self, scaled: Any, system: units.System) -> Any:
        """Predictions on the result's scale, as results in the unit shown."""
        return units.shown(self.output.unit, system).from_si(self.model.scale.unscaled(scaled))

    def basis(self, count: int, exact: bool = False) -> str:
        """A caption such as "From 20 of 60 tests"."""
        rows = f"all {count:,}" if count == len(self.tests) else f"{count:,} of {len(self.tests):,}"
        kind = "simulated rows" if self.simulated else "tests"
        return f"{'From' if exact else 'Estimated from'} {rows} {kind}"

    def position(self, key: str) -> int:
        return self.model.encoder.keys.index(key)

    def column(self, key: str) -> np.ndarray:
        """One input's encoded value for each test. A choice is given as its code."""
        return self.x[:, self.position(key)]

    def varied_together(self, first: str, second: str) -> bool:
        """Whether the tests can show an interaction of two inputs."""
        return varied_together(self.column(first), self.column(second))

    def applies(self, key: str) -> np.ndarray:
        """A mask of the tests in which an input applies: fibre length only in mixes with fibre."""
        described = [name for name in self.inputs[key].of if name in self.tests]
        used = self.tests[described].ne(0).any(axis=1).to_numpy()
        return used if (used & ~np.isnan(self.column(key))).any() else np.ones(len(used), bool)
