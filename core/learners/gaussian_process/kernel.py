"""The covariance of two tests, and the marginal likelihood of the data.

A test has `features`, and `axes`: the few features with a physical direction, such as log age. The kernel
is a product over the two, so one row of it gives a mix's prediction at every point of a grid of the axes.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve, lapack
from scipy.special import expit

_CHUNK = 256  # rows of a large kernel at a time
AMPLITUDES = ("local", "curve", "mix", "study", "study_local", "linear", "axes", "noise")


def squared_distances(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    result = left @ (-2 * right.T)
    result += np.square(left).sum(axis=1)[:, None]
    result += np.square(right).sum(axis=1)
    return np.maximum(result, 0, out=result)


def matern(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Matérn 3/2 of unit length scale, computed in place because it dominates prediction time."""
    distance = squared_distances(left * np.sqrt(3), right * np.sqrt(3))
    np.sqrt(distance, out=distance)
    decay = np.negative(distance)
    distance += 1
    distance *= np.exp(decay, out=decay)
    return distance


def _by_row_pair(by_value_pair: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """From a matrix over an axis's distinct values, the one over the rows with these indices."""
    return by_value_pair.take(indices, axis=1).take(indices, axis=0)


@dataclass(frozen=True)
class KernelInputs:
    features: np.ndarray
    axes: np.ndarray
    mixes: np.ndarray
    studies: np.ndarray

    def take(self, rows: np.ndarray | slice) -> KernelInputs:
        return KernelInputs(self.features[rows], self.axes[rows], self.mixes[rows], self.studies[rows])


class Kernel:
    """Hyperparameters: the features' log lengths, each axis's log length and logit share, log amplitudes."""

    def __init__(self, hyperparameters: np.ndarray, width: int) -> None:
        self.lengths = np.exp(hyperparameters[:width])
        self.axis_parameters = hyperparameters[width : -len(AMPLITUDES)].reshape(-1, 2)
        self.variance = dict(zip(AMPLITUDES, np.exp(2 * hyperparameters[-len(AMPLITUDES) :]), strict=True))

    def axis_factor(
        self, axis: int, left: np.ndarray, right: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """One axis's factor (a constant share plus a Matérn term), and its two partial derivatives."""
        length, share = np.exp(self.axis_parameters[axis, 0]), expit(self.axis_parameters[axis, 1])
        distance = np.abs(left[:, None] - right) * (np.sqrt(3) / length)
        decay = (1 - share) * np.exp(-distance)
        value = share + (1 + distance) * decay
        return value, distance**2 * decay, share * (1 - value)

    def axes_product(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """The product of the axes' factors, computed once for each distinct value of `right`."""
        product = np.ones((len(left), len(right)))
        for axis in range(left.shape[1]):
            values, indices = np.unique(right[:, axis], return_inverse=True)
            product *= self.axis_factor(axis, left[:, axis], values)[0][:, indices]
        return product

    def weights(self, tests: KernelInputs, y: np.ndarray) -> np.ndarray:
        """The inverse of the covariance of the tests, times their results."""
        covariance, scaled, trends = (
            np.zeros((len(y), len(y))),
            tests.features / self.lengths,
            self.trends(tests),
        )
        for start in range(0, len(y), _CHUNK):
            rows, columns = slice(start, start + _CHUNK), slice(start + _CHUNK)  # the lower triangle
            left, right = tests.take(rows), tests.take(columns)
            block = self._with_group_effects(matern(scaled[rows], scaled[columns]), left, right)
            covariance[rows, columns] = (
                block * self.axes_product(left.axes, right.axes) + trends[rows] @ trends[columns].T
            )
        covariance[np.diag_indices(len(y))] += self.variance["noise"]
        # NumPy's Cholesky releases the GIL; SciPy's would freeze the window for a second.
        return cho_solve((np.linalg.cholesky(covariance).T, False), y, check_finite=False)

    def trends(self, tests: KernelInputs) -> np.ndarray:
        return np.hstack([self.feature_trends(tests.features), self.axis_trends(tests.axes)])

    def feature_trends(self, features: np.ndarray) -> np.ndarray:
        """Linear terms that saturate, so that extrapolation to a distant mix is bounded."""
        return 3 * np.tanh(features / 3) * np.sqrt(self.variance["linear"] / max(features.shape[1], 1))

    def axis_trends(self, axes: np.ndarray) -> np.ndarray:
        bent = 2 * np.tanh(axes / 2)
        pairs = [
            0.4 * bent[:, one] * bent[:, other] for one in range(axes.shape[1]) for other in range(one + 1)
        ]
        return np.column_stack([np.full(len(axes), 2.0), axes, *pairs]) * np.sqrt(self.variance["axes"])

    def loss(self, tests: KernelInputs, y: np.ndarray) -> tuple[float, np.ndarray]:
        """The negative log marginal likelihood of a few hundred tests, and its gradient."""
        scaled, trends = tests.features / self.lengths, self.trends(tests)
        # Most of the time goes on square matrices, so they are changed in place and all kept in row order.
        local = squared_distances(scaled * np.sqrt(3), scaled * np.sqrt(3))
        np.sqrt(local, out=local)
        decay = np.negative(local)
        local += 1
        local *= np.exp(decay, out=decay)
        uniques = [np.unique(column, return_inverse=True) for column in tests.axes.T]
        axes = [
            (self.axis_factor(axis, values, values), indices)
            for axis, (values, indices) in enumerate(uniques)
        ]
        axes_factor = np.ones_like(local)
        for parts, at in axes:
            axes_factor *= _by_row_pair(parts[0], at)
        smooth = self._with_group_effects(local, tests, tests)
        smooth *= axes_factor
        covariance = trends @ trends.T
        covariance += smooth
        covariance[np.diag_indices(len(y))] += self.variance["noise"]
        factor = np.linalg.cholesky(covariance).T  # upper, in the column order that LAPACK takes
        weights = cho_solve((factor, False), y, check_finite=False)
        value = float(y @ weights / 2 + np.log(np.diag(factor)).sum())
        half = lapack.dpotri(factor, overwrite_c=True)[0]
        by_cell = np.add(half.T, half, out=covariance)  # the inverse, and then 2 x d(loss)/d(covariance)
        by_cell[np.diag_indices(len(y))] /= 2
        by_cell -= np.outer(weights, weights)

        same_mix, same_study = tests.mixes[:, None] == tests.mixes, tests.studies[:, None] == tests.studies
        by_groups = np.multiply(by_cell, axes_factor, out=axes_factor)
        by_local = np.multiply(by_groups, local, out=local)
        by_trends = ((by_cell @ trends) * trends).sum(axis=0)
        width = scaled.shape[1]
        amplitudes = {
            "local": by_local.sum(),
            "curve": by_groups.sum(),
            "mix": by_groups[same_mix].sum(),
            "study": by_groups[same_study].sum(),
            "study_local": by_local[same_study].sum(),
            "linear": by_trends[:width].sum() / self.variance["linear"],
            "axes": by_trends[width:].sum() / self.variance["axes"],
            "noise": np.trace(by_cell),
        }
        by_distance = np.multiply(by_groups, decay, out=decay)
        by_distance[same_study] *= 1 + self.variance["study_local"] / self.variance["local"]
        lengths = by_distance.sum(axis=1) @ scaled**2 - ((by_distance @ scaled) * scaled).sum(axis=0)
        smooth *= by_cell
        axis_gradient = [
            np.vdot(smooth, _by_row_pair(slope / parts[0], at)) / 2
            for parts, at in axes
            for slope in parts[1:]
        ]
        gradient = [
            *(3 * self.variance["local"] * lengths),
            *axis_gradient,
            *(amplitudes[name] * self.variance[name] for name in AMPLITUDES),
        ]
        return value, np.array(gradient)

    def _with_group_effects(self, local: np.ndarray, left: KernelInputs, right: KernelInputs) -> np.ndarray:
        variance, same_study = self.variance, left.studies[:, None] == right.studies
        result = variance["local"] * local
        result += variance["curve"]
        result[left.mixes[:, None] == right.mixes] += variance["mix"]
        result[same_study] += variance["study"] + variance["study_local"] * local[same_study]
        return result
