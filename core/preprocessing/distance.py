"""How far a mix is from the tested ones."""

from __future__ import annotations

import numpy as np
from scipy.spatial import KDTree

from core.preprocessing.encoder import InputEncoder

_CATEGORY_SCALE = 1.5 / np.sqrt(2)  # a different category counts as 1.5 standard deviations
_NEIGHBOURS = 8


def robust_scale(values: np.ndarray) -> np.ndarray:
    """Each column's SD, or a sixth of its range if that is larger.

    Scaled by its SD alone, a rare ingredient would make its few mixes outliers.
    """
    return np.maximum(values.std(axis=0), (values.max(axis=0) - values.min(axis=0)) / 6)


class TrainingDistance:
    """Distances in units of `robust_scale` of the training rows. A blank counts as the median."""

    def __init__(self, encoder: InputEncoder, x: np.ndarray) -> None:
        self.encoder = encoder
        self.numeric = [index for index, item in enumerate(encoder.inputs) if not item.is_choice]
        self._logs = np.array([encoder.inputs[index].log for index in self.numeric], bool)
        values = np.ma.masked_invalid(self._values(x))
        self._median = np.ma.filled(np.ma.median(values, axis=0), 0.0)
        scale = np.ma.filled(robust_scale(values), 0.0)
        self._scale = np.where(scale > 1e-12, scale, np.inf)
        self._tree = KDTree(np.unique(self.points(x), axis=0))

    def points(self, x: np.ndarray) -> np.ndarray:
        scaled = np.nan_to_num((self._values(x) - self._median) / self._scale)
        return np.hstack([scaled, _CATEGORY_SCALE * self.encoder.flags(x)])

    def distance(self, x: np.ndarray) -> np.ndarray:
        """The distance from each row to the nearest training row."""
        return self.of_points(self.points(x))

    def of_points(self, points: np.ndarray) -> np.ndarray:
        return self._tree.query(points)[0]

    def distance_beyond(self, x: np.ndarray, tolerance: float) -> np.ndarray:
        """The distance that is left if each ingredient may be off by `tolerance`, a share of its amount."""
        amounts = np.array([item.kind == "ingredient" and not item.is_choice for item in self.encoder.inputs])
        points = self.points(x)
        allowed = np.abs(self.points(x * (1 + tolerance * amounts)) - points)
        nearest = self._tree.query(points, range(1, min(_NEIGHBOURS, self._tree.n) + 1))[1]
        gaps = np.abs(self._tree.data[nearest] - points[:, None]) - allowed[:, None]
        return np.linalg.norm(np.maximum(gaps, 0), axis=2).min(axis=1)

    def held_out_distance(self, x: np.ndarray, train: np.ndarray) -> np.ndarray:
        return KDTree(np.unique(self.points(train), axis=0)).query(self.points(x))[0]

    def furthest_input(self, x: np.ndarray) -> list[str]:
        """For each row, the key of the input in which it differs most from the nearest training row."""
        points = self.points(x)
        gaps = np.abs(points - self._tree.data[self._tree.query(points)[1]])
        keys = [self.encoder.keys[index] for index in self.numeric]
        keys += [key for key, names in self.encoder.choices.items() for _ in names]
        return [keys[index] for index in gaps.argmax(axis=1)]

    def _values(self, x: np.ndarray) -> np.ndarray:
        values = x[:, self.numeric]
        values[:, self._logs] = np.log(np.maximum(values[:, self._logs], 1e-6))
        return values
