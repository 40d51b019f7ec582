"""A Gaussian process with random effects for mix and study, monotone in every declared direction."""

from __future__ import annotations

from collections.abc import Collection
from copy import copy
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.common.progress import Progress
from core.learners.base import Learner, TrainingSet
from core.learners.gaussian_process.fitting import STEPS, fit_kernel
from core.learners.gaussian_process.grid import MonotoneGrid, distinct_rows
from core.learners.gaussian_process.kernel import AMPLITUDES, SINGLE, KernelInputs, matern
from core.preprocessing.features import FeatureTransformer

MAX_ROWS = 4000  # time grows with the cube of the rows, and memory with their square
_CELLS = 400_000  # kernel entries at a time, so that they fit the CPU cache


@dataclass(frozen=True)
class ScaledPrediction:
    """A prediction on the scale of the fit: the square root of the output, if that is never negative."""

    value: np.ndarray
    axis_effect: np.ndarray  # the part of `value` due to the axes differing from their means


class GaussianProcess(Learner):
    def learn_scales(self, sample: TrainingSet) -> None:
        """The quick first step of `learn`: the features, and the scale of the output."""
        self.features_ = FeatureTransformer(self.encoder, sample.x)
        self.axes_, self.undirected_ = self.features_.axes, self.features_.undirected
        # The scatter of a strength grows with it; that of its square root much less.
        self.use_sqrt_ = not self.encoder.scale.log and self.encoder.output.low >= 0 and sample.y.min() >= 0
        y = self.to_scale(sample.y)
        self.mean_, self.sd_ = y.mean(), y.std() or 1.0

    def learn(self, sample: TrainingSet, progress: Progress) -> None:
        self.learn_scales(sample)
        self.learn_kernel(sample, STEPS, progress.part(0, 0.7))
        self.learn_weights(sample, progress.part(0.7, 1))

    def hyperparameter_count(self) -> int:
        return len(self.undirected_) + 2 * len(self.axes_) + len(AMPLITUDES)

    def learn_kernel(self, sample: TrainingSet, steps: int, progress: Progress) -> None:
        """The second step: the hyperparameters."""
        blocks = pd.factorize(sample.studies if len(set(sample.studies)) >= 5 else sample.mixes)[0]
        shuffled = np.random.default_rng(self.seed).permutation(blocks.max() + 1)[blocks]
        is_curve = [index == self.features_.curve for index in self.axes_]
        order = np.lexsort((sample.mixes, shuffled))
        self.kernel_ = fit_kernel(*self._standardised(sample), order, is_curve, steps, progress)

    def learn_weights(self, sample: TrainingSet, progress: Progress) -> None:
        """The last step: the weight of each test."""
        (inputs, y), rows = self._standardised(sample), _subsample(sample.mixes, self.seed)
        self.grid_ = MonotoneGrid(inputs.axes, [self.features_.directions[index] for index in self.axes_])
        weights = self.kernel_.weights(inputs.take(rows), y[rows], progress)
        self._precompute(inputs.take(rows), weights)
        sums = np.bincount(inputs.studies[rows], weights, inputs.studies.max() + 1)[inputs.studies]
        self.study_effects_ = self.kernel_.variance["study"] * self.sd_ * sums * _by_study(sample)
        self.mend(sample)

    def _standardised(self, sample: TrainingSet) -> tuple[KernelInputs, np.ndarray]:
        values = self.features_.standardised(sample.x)
        studies = sample.studies if _by_study(sample) else sample.mixes
        inputs = KernelInputs(values[:, self.undirected_], values[:, self.axes_], sample.mixes, studies)
        return inputs, (self.to_scale(sample.y) - self.mean_) / self.sd_

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self.mean_of(self.scaled_prediction(self.features_.standardised(x)).value)

    def without_directions(self, keys: Collection[str]) -> GaussianProcess:
        """The same fit before `mend`, no longer made monotone in these inputs."""
        freed, directions = copy(self), self.features_.directions_without(keys)
        freed.grid_, freed.mending_ = copy(self.grid_), np.zeros_like(self.mending_)
        freed.grid_.directions = [directions[index] for index in self.axes_]
        return freed

    def mend(self, sample: TrainingSet) -> None:
        """Give each tested mix back the level that it lost or gained by being made monotone.

        Where a few mixes change in everything at once, the fit may explain them by an axis that runs the
        wrong way. That part is fitted again on the features without a direction, which keeps it monotone.
        """
        values = self.features_.standardised(sample.x[_subsample(sample.mixes, self.seed)])
        free = self.without_directions(self.encoder.keys).scaled_prediction(values).value
        mixes = distinct_rows(values[:, self.undirected_])[1]
        counts, noise = np.bincount(mixes), self.kernel_.variance["noise"]
        lost = np.bincount(mixes, free - self.scaled_prediction(values).value) / counts / self.sd_
        if np.square(lost).max() > noise:  # less is within the scatter of a test, and not worth the time
            covariance = self.kernel_.variance["local"] * matern(self.centres_, self.centres_)
            covariance[np.diag_indices(len(lost))] += noise / counts
            self.mending_ = self.kernel_.variance["local"] * np.linalg.solve(covariance, lost)

    def scaled_prediction(self, values: np.ndarray) -> ScaledPrediction:
        """Predicts from standardised features. Rows that differ only in their axes share a kernel row."""
        features, mixes = distinct_rows(values[:, self.undirected_])
        scaled, step = features / self.kernel_.lengths, max(8, _CELLS // len(self.centres_))
        loads = np.empty((len(features), self.loadings_.shape[1]))
        trend, axes = self.kernel_.feature_trends(features) @ self.slopes_, values[:, self.axes_]
        for start in range(0, len(features), step):
            similarity = matern(scaled[start : start + step], self.centres_, SINGLE).astype(float)
            loads[start : start + step] = similarity @ self.loadings_
            trend[start : start + step] += similarity @ self.mending_
        shapes, loads = (
            np.column_stack([self.components_, self.common_]),
            np.column_stack([loads, np.ones(len(loads))]),
        )
        value, average = trend[mixes] + self.grid_.at(
            lambda part: shapes @ loads[part].T, mixes, axes, np.zeros_like(axes)
        )
        return ScaledPrediction(self.mean_ + self.sd_ * value, self.sd_ * (value - average))

    def to_scale(self, y: np.ndarray) -> np.ndarray:
        return np.sqrt(y) if self.use_sqrt_ else y

    def from_scale(self, value: np.ndarray) -> np.ndarray:
        return np.maximum(value, 0) ** 2 if self.use_sqrt_ else value

    def mean_of(self, value: np.ndarray) -> np.ndarray:
        """The mean in the output's unit: the squared value is the median, so the variance is added."""
        variance = sum(self.kernel_.variance[name] for name in ("mix", "study", "study_local", "noise"))
        correction = min(variance, 1) * self.sd_**2 * self.use_sqrt_  # at most that of all the results
        median = self.from_scale(value)
        return median + np.minimum(correction, np.abs(median))

    def _precompute(self, inputs: KernelInputs, weights: np.ndarray) -> None:
        """Precompute each distinct mix's contribution to each point of the grid."""
        kernel, points = self.kernel_, self.grid_.points
        axes_factor = kernel.axes_product(inputs.axes, points)
        features, mixes = distinct_rows(inputs.features)
        loadings = np.zeros((len(features), len(points)))
        np.add.at(loadings, mixes, kernel.variance["local"] * weights[:, None] * axes_factor)
        # Neighbouring grid points are strongly correlated, so a few components suffice.
        self.centres_, (self.loadings_, self.components_) = features / kernel.lengths, _low_rank(loadings)
        self.mending_ = np.zeros(len(features))
        self.slopes_ = kernel.feature_trends(inputs.features).T @ weights
        self.common_ = kernel.variance["curve"] * weights @ axes_factor
        self.common_ += kernel.axis_trends(points) @ (kernel.axis_trends(inputs.axes).T @ weights)


def _by_study(sample: TrainingSet) -> bool:
    """Study effects are removed only if whole studies are held out."""
    return np.array_equal(sample.groups, sample.studies)


def _low_rank(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two narrow matrices, of which the first times the transpose of the second is nearly this one."""
    if len(matrix) < matrix.shape[1]:
        right, left = _low_rank(matrix.T)
        return left, right
    squares, components = np.linalg.eigh(matrix.T @ matrix)
    components = components[:, squares >= 1e-7 * squares[-1]]
    return matrix @ components, components


def _subsample(mixes: np.ndarray, seed: int) -> np.ndarray:
    """Indices of at most MAX_ROWS rows, dropping rows of the most often tested mixes first."""
    shuffled = np.random.default_rng(seed).permutation(len(mixes))
    repeat = pd.Series(mixes[shuffled]).groupby(mixes[shuffled]).cumcount().to_numpy()
    return np.sort(shuffled[np.argsort(repeat, kind="stable")[:MAX_ROWS]])
