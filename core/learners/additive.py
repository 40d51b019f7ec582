"""A model in which each feature multiplies the result by a factor of its own.

It is a Gaussian process that is additive in the logarithm of the result, written as a Bayesian regression on
a few smooth functions of each feature. A table that varies one factor at a time never shows two changes
together, and this model combines them. Each feature may also change the shape of the age curve.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from core.learners.gaussian_process.grid import MonotoneGrid, distinct_rows
from core.preprocessing.features import FeatureTransformer

_KNOTS = 6
_LENGTH = 2.0  # of the smooth functions, in standard deviations of the feature
_OFFSET = 0.05  # of the mean result; added before the logarithm, so that a result may be 0
_ROUNDS = 10
# The kinds of term, and the prior variance of all terms of each kind together.
_LINE, _BEND, _CURVE, _WITH_CURVE = range(4)
_PRIOR_VARIANCE = np.array([0.5, 0.5, 1.0, 0.03])
_PRIOR_SCATTER = 0.02
_PRIOR_COUNT = 2.0  # the weight of a prior variance, as a number of observations

Terms = list[tuple[int, np.ndarray]]  # the kind of each term, and its columns


class AdditiveModel:
    """Fitted to standardised features. Rows of one of the `groups` share a random effect."""

    def __init__(
        self, features: FeatureTransformer, values: np.ndarray, y: np.ndarray, groups: np.ndarray
    ) -> None:
        self._axes, self._undirected, self._curve = features.axes, features.undirected, features.curve
        positive = y.min() >= 0 and y.any() and not features.encoder.scale.log
        self._offset = _OFFSET * y.mean() if positive else None
        scaled = self.to_scale(y)
        self._mean, self._sd = scaled.mean(), scaled.std() or 1.0
        self._ends = scaled.min() - 2 * self._sd, scaled.max() + self._sd
        bases = [_SmoothBasis(column) for column in values.T]
        indices = [*self._axes, *self._undirected]
        own = {index: _own_terms(bases[index], values[:, index], index == self._curve) for index in indices}
        shapes = {} if self._curve is None else self._shape_terms(values, self._curve)
        terms = [term for found in (*own.values(), *shapes.values()) for term in found]
        self._level, weights = _fit(terms, (scaled - self._mean) / self._sd, groups)
        parts = iter(weights)
        # For each feature: the weight of its line, and its knots with their weights, padded with zeros.
        self._slopes = np.zeros(values.shape[1])
        self._knots, self._bends = np.zeros((2, _KNOTS, values.shape[1]))
        for index, found in own.items():
            self._slopes[index], basis = next(parts)[0], bases[index]
            if len(found) > 1:
                self._knots[: len(basis.knots), index] = basis.knots
                self._bends[: len(basis.knots), index] = basis.whitening @ next(parts)
        self._shape_weights = np.zeros((values.shape[1], 2))
        for index in shapes:
            self._shape_weights[index] = next(parts)

    def predict_scaled(self, values: np.ndarray, grid: MonotoneGrid) -> np.ndarray:
        """The prediction on the scale of `to_scale`, monotone in the directions of the grid."""
        undirected, mixes = distinct_rows(values[:, self._undirected])
        points = grid.points
        # The value at a point of the grid, for a mix, is the product of a row of each of these two.
        of_point, of_mix = self._sum(self._axes, points)[:, None], np.ones((len(undirected), 1))
        if self._curve is not None:
            by_point = _line(points) @ self._shape_weights[self._axes]
            by_mix = _line(undirected) @ self._shape_weights[self._undirected]
            if self._curve in self._axes:
                shapes = _shapes(points[:, self._axes.index(self._curve)])
                of_point = np.column_stack([of_point[:, 0] + (shapes * by_point).sum(axis=1), shapes])
                of_mix = np.column_stack([of_mix, by_mix])
            else:
                shapes = _shapes(undirected[:, self._undirected.index(self._curve)])
                of_point = np.column_stack([of_point, by_point, np.ones(len(points))])
                of_mix = np.column_stack([of_mix, shapes, (shapes * by_mix).sum(axis=1)])
        (found,) = grid.at(lambda part: of_point @ of_mix[part].T, mixes, values[:, self._axes])
        found += self._level + self._sum(self._undirected, undirected)[mixes]
        return np.clip(self._mean + self._sd * found, *self._ends)

    def to_scale(self, y: np.ndarray) -> np.ndarray:
        """The logarithm, unless results can be negative or are logarithms already."""
        return y if self._offset is None else np.log(y + self._offset)

    def from_scale(self, value: np.ndarray) -> np.ndarray:
        return value if self._offset is None else np.exp(value) - self._offset

    def _shape_terms(self, values: np.ndarray, curve: int) -> dict[int, Terms]:
        shapes = _shapes(values[:, curve])
        return {
            index: [(_WITH_CURVE, _line(values[:, [index]]) * shapes)]
            for index in (*self._axes, *self._undirected)
            if index != curve
        }

    def _sum(self, indices: list[int], columns: np.ndarray) -> np.ndarray:
        total = _line(columns) @ self._slopes[indices]
        for knots, bends in zip(self._knots[:, indices], self._bends[:, indices], strict=True):
            total += _matern(columns - knots) @ bends
        return total


class _SmoothBasis:
    """Functions of one feature whose sum, with standard normal weights, is a Matérn process."""

    def __init__(self, column: np.ndarray) -> None:
        tested = np.unique(column)
        self.knots = tested if len(tested) <= _KNOTS else np.quantile(tested, np.linspace(0.02, 0.98, _KNOTS))
        sizes, shapes = np.linalg.eigh(_matern(self.knots[:, None] - self.knots))
        kept = sizes > 1e-3 * sizes[-1]
        self.whitening = shapes[:, kept] / np.sqrt(sizes[kept])


def _own_terms(basis: _SmoothBasis, column: np.ndarray, is_curve: bool) -> Terms:
    terms = [(_CURVE if is_curve else _LINE, _line(column)[:, None])]
    if len(basis.knots) > 2:
        bends = _matern(column[:, None] - basis.knots) @ basis.whitening
        terms.append((_CURVE if is_curve else _BEND, bends))
    return terms


def _matern(differences: np.ndarray) -> np.ndarray:
    distance = np.abs(differences) * (np.sqrt(3) / _LENGTH)
    return (1 + distance) * np.exp(-distance)


def _line(values: np.ndarray) -> np.ndarray:
    """A straight line that levels off, so that a far mix is not extrapolated without end."""
    return 3 * np.tanh(values / 3)


def _shapes(ages: np.ndarray) -> np.ndarray:
    """The two ways in which a feature may change the curve: its slope and its bend."""
    line = _line(ages)
    return np.column_stack([line, 0.4 * (line**2 - 1)])


def _fit(terms: Terms, y: np.ndarray, groups: np.ndarray) -> tuple[float, list[np.ndarray]]:
    """The constant and each term's weights. The variances maximise the evidence, by MacKay's updates."""
    kinds = np.array([kind for kind, _ in terms], int)
    term_of = np.repeat(np.arange(len(terms)), [columns.shape[1] for _, columns in terms])
    table = np.column_stack([np.ones(len(y)), *(columns for _, columns in terms), y])
    groups = pd.factorize(groups)[0]
    counts, means = np.bincount(groups), pd.DataFrame(table).groupby(groups).mean().to_numpy()
    table -= means[groups]
    within = table.T @ table
    prior = _PRIOR_VARIANCE / np.maximum(np.bincount(kinds, minlength=len(_PRIOR_VARIANCE)), 1)
    variances, noise, between = prior[kinds], 0.05, 0.05
    for _ in range(_ROUNDS):
        precision = 1 / (between + noise / counts)  # of each group's mean
        weighted = means * np.sqrt(precision)[:, None]
        gram, of_column = within / noise + weighted.T @ weighted, np.append(4.0, variances[term_of])
        covariance = np.linalg.inv(gram[:-1, :-1] + np.diag(1 / of_column))
        weights = covariance @ gram[:-1, -1]

        # A variance is a sum of squares over the degrees of freedom that the data determines.
        degrees = np.bincount(term_of, (1 - np.diag(covariance) / of_column)[1:])
        squares = np.bincount(term_of, weights[1:] ** 2)
        of_kind = _variance(
            np.bincount(kinds, squares, len(prior)), np.bincount(kinds, degrees, len(prior)), prior
        )
        variances = _variance(squares, degrees, of_kind[kinds])
        to_errors = np.append(-weights, 1)
        errors, share = means @ to_errors, between * precision
        group_degrees = share @ (1 - ((weighted[:, :-1] @ covariance) * weighted[:, :-1]).sum(axis=1))
        between = _variance(np.square(share * errors).sum(), group_degrees, _PRIOR_SCATTER)
        unexplained = to_errors @ within @ to_errors + counts @ np.square((1 - share) * errors)
        noise = _variance(unexplained, max(len(y) - degrees.sum() - group_degrees - 1, 0), _PRIOR_SCATTER)
    return weights[0], [weights[1:][term_of == term] for term in range(len(terms))]


def _variance(squares: Any, degrees: Any, prior: Any) -> Any:
    return (squares + _PRIOR_COUNT * prior) / (degrees + _PRIOR_COUNT)
