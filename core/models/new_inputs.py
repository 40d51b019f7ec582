"""The inputs that a lab's trials have and the data lacks, and such a mix in the terms that the model
knows.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from core.materials.schema import STRENGTH, Input, Value, in_categories
from core.mixes.air import AIR_KEY
from core.mixes.strength_curve import StrengthCurve
from core.models.model import Model

_OF_AIR = 0.2  # the usual rule for air leaves little to learn


@dataclass(frozen=True)
class Departure:
    """One way in which trials leave the data: by a choice, or by an amount on one side of what was tested."""

    item: Input
    start: Value  # the choice, or the amount at which the data ends
    step: float = 1.0  # how far beyond that the trials lie on average; negative below
    greatest: float = 1.0  # dose among them

    def doses(self, rows: pd.DataFrame) -> np.ndarray:
        """How far each row departs: 0 inside the data, and 1 for the average trial."""
        if self.item.key not in rows:
            return np.zeros(len(rows))
        if isinstance(self.start, str):
            return (rows[self.item.key] == self.start).to_numpy(float, na_value=0)
        amounts = rows[self.item.key].to_numpy(float, na_value=np.nan)
        return np.nan_to_num((amounts - self.start) / self.step).clip(0)


@dataclass(frozen=True)
class KValue:
    """The mass of cement that a kilogram of an addition replaces at equal strength, with its 90 %
    interval.
    """

    value: float
    low: float
    high: float
    share: float  # of the binder, in the trials
    age: float  # days


@dataclass(frozen=True)
class NewInputs:
    """A row of `encode` is the model's own columns, and then the dose of each departure."""

    model: Model
    departures: tuple[Departure, ...] = ()
    stand_ins: Mapping[str, Input] = field(default_factory=dict)  # by key: the tested ingredient of its kind
    k_values: Mapping[str, KValue] = field(default_factory=dict)

    @property
    def uncertainty(self) -> np.ndarray:
        """Of each departure's effect, relative to one of which nothing is known beforehand."""
        return np.array([_OF_AIR if it.item.key == AIR_KEY else 1.0 for it in self.departures])

    def encode(self, rows: pd.DataFrame) -> np.ndarray:
        """A new ingredient without a k-value is added to its stand-in, and its dose tells them apart."""
        x, doses = self.model.encode(rows), [it.doses(rows) for it in self.departures]
        for one, dose in zip(self.departures, doses, strict=True):
            if one.item.key in self.stand_ins and one.item.key not in self.k_values:
                x[:, self.model.encoder.keys.index(self.stand_ins[one.item.key].key)] += dose * one.step
        return np.column_stack([x, *doses])

    def doses(self, x: np.ndarray) -> np.ndarray:
        """Rows that have only the model's own columns have none."""
        found = x[:, len(self.model.encoder.inputs) :]
        return found if found.size else np.zeros((len(x), len(self.departures)))

    def as_tested(self, x: np.ndarray) -> np.ndarray:
        """The most similar mixes that the model knows.

        An addition with a k-value counts as that much cement, and the rest of its mass as sand.
        """
        encoder = self.model.encoder
        keys, known = encoder.keys, x[:, : len(encoder.inputs)].copy()
        for one, dose in zip(self.departures, self.doses(x).T, strict=True):
            key = one.item.key
            if key in encoder.choices:
                known[dose > 0, keys.index(key)] = encoder.choices[key].index(
                    self.model.tested.choices[key][0]
                )
            elif key in keys:
                known[dose > 0, keys.index(key)] = one.start
            if key in self.k_values:
                k = self.k_values[key].value
                for category, share in (("cement", k), ("fine_aggregate", 1 - k)):
                    for name in self._of(category)[:1]:
                        known[:, keys.index(name)] += share * dose * one.step
        return known

    def air_factor(self, x: np.ndarray) -> np.ndarray:
        """The share of the strength that is left with more air than the data has, by the usual rule."""
        beyond = [
            (it.item.key == AIR_KEY and self.model.output.key == STRENGTH) * it.step for it in self.departures
        ]
        return np.exp(-StrengthCurve.usual(()).air_loss * self.doses(x) @ beyond)

    def additions(self) -> list[int]:
        """The places of the departures that have a k-value: new powders, where strength rises with cement."""
        if self.model.output.key != STRENGTH or not any(map(self.model.output.direction, self._of("cement"))):
            return []
        return [
            place
            for place, it in enumerate(self.departures)
            if it.item.category in ("addition", "filler") and it.item.is_mass and it.start == 0
        ]

    def _of(self, category: str) -> list[str]:
        """The model's ingredients of a category, the most used first."""
        encoder = self.model.encoder
        members = in_categories(encoder.inputs, category)
        return sorted(members, key=lambda key: -np.nansum(self.model.x[:, encoder.keys.index(key)]))
