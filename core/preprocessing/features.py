"""The features of `gp` and `auto`: the inputs and derived features, each with its physical direction."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import reduce

import numpy as np

from core.materials.schema import DerivedFeature
from core.preprocessing.distance import robust_scale
from core.preprocessing.encoder import InputEncoder

_TINY = 1e-3
# The usual heat treatment of UHPC is a day in the mould, and then two at 90 degrees C.
_IN_MOULD, _HEATED_DAYS, _HOTTEST = 1.0, 2.0, 90.0
_ACTIVATION = 4000.0  # K: the activation energy over the gas constant, as in the maturity rule of EN 1992-1-1


@dataclass(frozen=True)
class Feature:
    source: DerivedFeature
    follows: tuple[str, ...] = ()  # the inputs with a physical direction that it depends on
    direction: int = 0  # 1 if the output rises with it, -1 if it falls, else 0


class FeatureTransformer:
    """Numeric features, then a flag for each choice and for each input that has blanks.

    A blank counts as the median of the training rows. A learner that is monotone in each feature's
    `direction` is monotone in the inputs too. So is one that uses only the `undirected` features and the
    `axes`, and is monotone in those. The axes are the first feature that follows each input with a direction.
    """

    def __init__(self, encoder: InputEncoder, x: np.ndarray) -> None:
        self.encoder = encoder
        numeric = [item for item in encoder.inputs if not item.is_choice]
        raw = [DerivedFeature(key=item.key, sum={item.key: 1}, log=item.log) for item in numeric]
        self._median = np.ma.filled(np.ma.median(np.ma.masked_invalid(x), axis=0), 0.0)
        self._blanks = np.flatnonzero(np.isnan(x).any(axis=0))
        self.numeric = [found for source in (*encoder.derived, *raw) if (found := self._feature(source))]
        values = self._all_features(x)
        # Drop constant and duplicate features, which would only dilute the rest.
        first = {column.tobytes(): index for index, column in reversed(list(enumerate(values.round(9).T)))}
        self._kept = np.array(
            [index for index in sorted(first.values()) if np.ptp(values[:, index]) > 1e-9], int
        )
        flags = [Feature(DerivedFeature(key="", sum={}))] * (values.shape[1] - len(self.numeric))
        self.kept = [(self.numeric + flags)[index] for index in self._kept]
        firsts = {key: index for index, one in reversed(list(enumerate(self.kept))) for key in one.follows}
        self.axes = sorted(set(firsts.values()))
        self.undirected = [index for index, one in enumerate(self.kept) if not one.follows]
        curve = encoder.output.curve
        self.curve = next((index for index, one in enumerate(self.kept) if curve in one.source.sum), None)
        values = values[:, self._kept]
        # Take square roots of amounts, because a change matters most at a low dose.
        self._use_sqrt = (values.min(axis=0) >= 0) & np.array([not one.source.log for one in self.kept], bool)
        values = self._sqrt_amounts(values)
        self._mean, self._scale = values.mean(axis=0), robust_scale(values)

    @property
    def directions(self) -> list[int]:
        return [feature.direction for feature in self.kept]

    def directions_without(self, keys: Collection[str]) -> list[int]:
        """Each feature's direction, or 0 if it follows only inputs among these."""
        return [0 if {*feature.follows} <= {*keys} else feature.direction for feature in self.kept]

    def standardised(self, x: np.ndarray) -> np.ndarray:
        return (self._sqrt_amounts(self._all_features(x)[:, self._kept]) - self._mean) / self._scale

    def _sqrt_amounts(self, values: np.ndarray) -> np.ndarray:
        return np.where(self._use_sqrt, np.sign(values) * np.sqrt(np.abs(values)), values)

    def _all_features(self, x: np.ndarray) -> np.ndarray:
        filled = np.ascontiguousarray(np.where(np.isnan(x), self._median, x).T)  # a row for each input
        columns = dict(zip(self.encoder.keys, filled, strict=True))
        values = [_value(feature.source, columns) for feature in self.numeric]
        return np.vstack([*values, self.encoder.flags(x).T, np.isnan(x[:, self._blanks]).T]).T

    def _feature(self, source: DerivedFeature) -> Feature | None:
        """The feature, or None if the data lacks its inputs or it could violate a physical direction."""
        keys = set(self.encoder.keys)
        numerator, denominator = keys & {*source.sum, *source.times}, keys & {*source.over}
        if not keys & {*source.sum} or not keys >= {*source.times} or (source.over and not denominator):
            return None
        direction = self.encoder.output.direction
        directed = tuple(sorted(key for key in numerator | denominator if direction(key)))
        signs = {direction(key) for key in numerator} | {-direction(key) for key in denominator}
        return None if {1, -1} <= signs else Feature(source, directed, sum(signs))


def equivalent_age(days: np.ndarray, temperature: np.ndarray) -> np.ndarray:
    """In days at 20 degrees C, of a specimen kept for the two days after demoulding at this temperature."""
    pace = np.exp(_ACTIVATION * (1 / 293 - 1 / (273 + np.minimum(temperature, _HOTTEST))))
    return days + np.clip(days - _IN_MOULD, 0, _HEATED_DAYS) * (pace - 1)


def _value(source: DerivedFeature, columns: dict[str, np.ndarray]) -> np.ndarray:
    def total(weights: dict[str, float]) -> np.ndarray:
        return reduce(np.add, [weight * columns[key] for key, weight in weights.items() if key in columns])

    value = total(source.sum)
    for key in source.times:
        value = value * columns[key]
    if source.heated_at in columns:
        value = equivalent_age(value, columns[source.heated_at])
    if source.over:
        value = value / np.maximum(total(source.over), _TINY)
    return np.log(np.maximum(value, _TINY)) if source.log else value
