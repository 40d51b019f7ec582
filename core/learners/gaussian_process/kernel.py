"""The covariance of two tests, and the marginal likelihood of the data.

A test has `features`, and `axes`: the few features with a physical direction, such as log age. The kernel
is a product over the two, so one row of it gives a mix's prediction at every point of a grid of the axes.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike
from scipy.linalg import cho_solve, cholesky, lapack, solve_triangular
from scipy.special import expit

from core.common.progress import Progress

_CHUNK = 256  # columns of a large kernel at a time
SINGLE = np.float32  # the precision of the square matrices, which halves the time
AMPLITUDES = ("local", "curve", "mix", "study", "study_local", "linear", "axes", "noise")


def squared_distances(left: np.ndarray, right: np.ndarray, dtype: DTypeLike = float) -> np.ndarray:
    """As one product of matrices, which is always in double precision, because its terms cancel."""
    left = np.column_stack([left, np.square(left).sum(axis=1), np.ones(len(left))])
    right = np.column_stack([-2 * right, np.ones(len(right)), np.square(right).sum(axis=1)])
    result = (left @ right.T).astype(dtype, copy=False)
    return np.abs(result, out=result)


def matern(left: np.ndarray, right: np.ndarray, dtype: DTypeLike = float) -> np.ndarray:
    """Matérn 3/2 of unit length scale."""
    return matern_and_decay(squared_distances(left * np.sqrt(3), right * np.sqrt(3), dtype))[0]


def matern_and_decay(squares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(1 + d) exp(-d), which overwrites the squares of d, and exp(-d)."""
    distance = np.sqrt(squares, out=squares)
    decay = np.negative(distance)
    distance += 1
    distance *= np.exp(decay, out=decay)
    return distance, decay


@dataclass(frozen=True)
class KernelInputs:
    features: np.ndarray
    axes: np.ndarray
    mixes: np.ndarray
    studies: np.ndarray

    def take(self, rows: np.ndarray | slice) -> KernelInputs:
        return KernelInputs(self.features[rows], self.axes[rows], self.mixes[rows], self.studies[rows])


def _by_row_pair(by_value_pair: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """From a matrix over an axis's distinct values, the one over the rows with these indices."""
    return by_value_pair.take(indices, axis=1).take(indices, axis=0)


class Block:
    """A few hundred tests, with what does not depend on the hyperparameters. `y` sets the precision."""

    def __init__(self, tests: KernelInputs, y: np.ndarray) -> None:
        self.tests, self.y = tests, y
        self.axes = [np.unique(column, return_inverse=True) for column in tests.axes.T.astype(y.dtype)]
        self.same_mix = tests.mixes[:, None] == tests.mixes
        self.same_study = (tests.studies[:, None] == tests.studies).astype(y.dtype)


class Kernel:
    """Hyperparameters: the features' log lengths, each axis's log length and logit share, log amplitudes."""

    def __init__(self, hyperparameters: np.ndarray, width: int) -> None:
        self.lengths = np.exp(hyperparameters[:width])
        self.axis_parameters = hyperparameters[width : -len(AMPLITUDES)].reshape(-1, 2)
        variances = np.exp(2 * hyperparameters[-len(AMPLITUDES) :]).tolist()
        self.variance: dict[str, float] = dict(zip(AMPLITUDES, variances, strict=True))

    def axis_factor(
        self, axis: int, left: np.ndarray, right: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """One axis's factor (a constant share plus a Matérn term), and its two partial derivatives."""
        log_length, logit_share = self.axis_parameters[axis]
        share = float(expit(logit_share))
        distance = np.abs(left[:, None] - right) * float(np.sqrt(3) / np.exp(log_length))
        decay = (1 - share) * np.exp(-distance)
        value = share + (1 + distance) * decay
        return value, distance**2 * decay, share * (1 - value)

    def axes_product(self, left: np.ndarray, right: np.ndarray, dtype: DTypeLike = float) -> np.ndarray:
        """The product of the axes' factors, computed once for each distinct value of `left`."""
        product = np.ones((len(left), len(right)), dtype)
        for axis in range(left.shape[1]):
            values, indices = np.unique(left[:, axis].astype(dtype), return_inverse=True)
            product *= self.axis_factor(axis, values, right[:, axis].astype(dtype))[0][indices]
        return product

    def weights(self, tests: KernelInputs, y: np.ndarray, progress: Progress) -> np.ndarray:
        """The inverse of the covariance of the tests, times their results.

        The Cholesky factor is built a block of columns at a time. LAPACK's own routine in single precision
        holds the GIL, so the folds could not use a core each, and it cannot be cancelled.
        """
        scaled, trends = tests.features / self.lengths, self.trends(tests).astype(SINGLE)
        factor = np.zeros((len(y), len(y)), SINGLE)
        for start, _ in progress.each(range(0, len(y), _CHUNK)):
            rows, columns = slice(start, None), slice(start, start + _CHUNK)  # the lower triangle
            left, right = tests.take(rows), tests.take(columns)
            block = matern(scaled[rows], scaled[columns], SINGLE)
            block = self._with_group_effects(
                block, left.mixes[:, None] == right.mixes, left.studies[:, None] == right.studies
            )
            block *= self.axes_product(left.axes, right.axes, SINGLE)
            block += trends[rows] @ trends[columns].T
            self._add_noise(block[:_CHUNK], len(y))
            block -= factor[rows, :start] @ factor[columns, :start].T
            corner = factor[columns, columns] = np.linalg.cholesky(block[:_CHUNK])
            below = solve_triangular(corner, block[_CHUNK:].T, lower=True, check_finite=False)
            factor[start + _CHUNK :, columns] = below.T
        return cho_solve((factor.T, False), y.astype(SINGLE), check_finite=False).astype(float)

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

    def _add_noise(self, covariance: np.ndarray, tests: int) -> None:
        """And a little more, in proportion to the tests, lest rounding make the covariance indefinite."""
        rounding = 2 * tests * np.finfo(covariance.dtype).eps
        np.fill_diagonal(covariance, covariance.diagonal() * (1 + rounding) + self.variance["noise"])

    def loss(self, block: Block) -> tuple[float, np.ndarray]:
        """The negative log marginal likelihood of a block of tests, and its gradient."""
        tests, y, variance = block.tests, block.y, self.variance
        scaled, trends = tests.features * (np.sqrt(3) / self.lengths), self.trends(tests).astype(y.dtype)
        # Most of the time goes on square matrices, so they are changed in place and all kept in row order.
        local, decay = matern_and_decay(squared_distances(scaled, scaled, y.dtype))
        axes = [self.axis_factor(axis, values, values) for axis, (values, _) in enumerate(block.axes)]
        axes_factor = np.ones_like(local)
        for (factor, *_), (_, at) in zip(axes, block.axes, strict=True):
            axes_factor *= _by_row_pair(factor, at)
        smooth = self._with_group_effects(local, block.same_mix, block.same_study)
        smooth *= axes_factor
        covariance = trends @ trends.T
        covariance += smooth
        self._add_noise(covariance, len(y))
        upper = cholesky(covariance.T, overwrite_a=True, check_finite=False)
        weights = cho_solve((upper, False), y, check_finite=False)
        value = float(y @ weights / 2 + np.log(np.diag(upper)).sum())
        inverse = lapack.get_lapack_funcs("trtri", [upper])(upper, overwrite_c=True)[0]
        by_cell = inverse @ inverse.T  # the inverse covariance, and then 2 x d(loss)/d(covariance)
        by_cell -= np.outer(weights, weights)

        by_groups = np.multiply(by_cell, axes_factor, out=axes_factor)
        by_local = np.multiply(by_groups, local, out=local)
        by_trends = ((by_cell @ trends) * trends).sum(axis=0)
        width = scaled.shape[1]
        amplitudes = {
            "local": by_local.sum(),
            "curve": by_groups.sum(),
            "mix": by_groups[block.same_mix].sum(),
            "study": np.vdot(by_groups, block.same_study),
            "study_local": np.vdot(by_local, block.same_study),
            "linear": by_trends[:width].sum() / variance["linear"],
            "axes": by_trends[width:].sum() / variance["axes"],
            "noise": np.trace(by_cell),
        }
        decay *= by_groups
        decay *= block.same_study * variance["study_local"] + variance["local"]
        by_distance = decay.astype(float)
        lengths = by_distance.sum(axis=1) @ scaled**2 - ((by_distance @ scaled) * scaled).sum(axis=0)
        smooth *= by_cell
        axis_gradient = [
            np.vdot(smooth, _by_row_pair(slope / factor, at)) / 2
            for (factor, *slopes), (_, at) in zip(axes, block.axes, strict=True)
            for slope in slopes
        ]
        gradient = [*lengths, *axis_gradient, *(amplitudes[name] * variance[name] for name in AMPLITUDES)]
        return value, np.array(gradient, float)

    def _with_group_effects(
        self, local: np.ndarray, same_mix: np.ndarray, same_study: np.ndarray
    ) -> np.ndarray:
        variance = self.variance
        result = local * variance["study_local"]
        result += variance["study"]
        result *= same_study
        result += variance["curve"]
        result += local * variance["local"]
        return np.add(result, variance["mix"], out=result, where=same_mix)
