"""The default model: a blend of four monotone learners, weighted by grouped cross-validation."""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection
from copy import copy
from dataclasses import dataclass
from functools import partial

import numpy as np

from core.common.cells import cell
from core.common.parallel import in_parallel
from core.common.progress import Progress
from core.learners.additive import AdditiveModel
from core.learners.base import Contradiction, Ensemble, FitSummary, Learner, TrainingSet
from core.learners.blending import MEMBERS, blend_weights, prior_weights
from core.learners.boosters import fit_catboost
from core.learners.contradictions import contradictions
from core.learners.curve_knots import CurveKnots
from core.learners.forests import Forest
from core.learners.gaussian_process.fitting import STEPS
from core.learners.gaussian_process.grid import distinct_rows
from core.learners.gp import GaussianProcess
from core.preprocessing.splits import folds

_Step = Callable[[Progress], None]


@dataclass(frozen=True)
class _Size:
    steps: int  # of the search for the hyperparameters
    trees: tuple[int, int]  # of the two forests
    boosting: dict[str, float]


_FINAL = _Size(STEPS, (40, 20), {"iterations": 550, "depth": 5, "learning_rate": 0.1})
# A fold's fit is smaller and quicker. Its error is a little larger, which errs on the safe side.
_OF_FOLD = _Size(18, (16, 6), {"iterations": 220, "depth": 4, "learning_rate": 0.24})
# The folds use the hyperparameters of all rows if there are this many tests and mixes for each of them.
# With fewer, that would make the held-out error too low, and a fit for each fold is quick.
_TESTS_TO_SHARE, _MIXES_TO_SHARE = 30, 10


class BaseModels:
    """The members of `auto`. They are fitted in steps, so that several sets of them can share the cores."""

    def __init__(self, gp: GaussianProcess, sample: TrainingSet, size: _Size) -> None:
        """The Gaussian process needs only its scales so far."""
        self.gp_, self.sample, self.size = gp, sample, size
        self.knots_ = CurveKnots(gp.encoder, sample.x)
        self.given_up: Collection[str] = ()  # the inputs whose directions no member keeps

    def fit_booster(self, progress: Progress) -> None:
        gp, sample = self.gp_, self.sample
        snapped = gp.features_.standardised(self.knots_.snapped(sample.x))
        directions = dict(enumerate(gp.features_.directions_without(self.given_up)))
        settings = self.size.boosting | {"border_count": 48, "rsm": 0.4, "monotone_constraints": directions}
        self.booster_ = fit_catboost(snapped, gp.to_scale(sample.y) - gp.mean_, settings, gp.seed, progress)

    def fit_others(self, progress: Progress) -> None:
        """After the Gaussian process has its hyperparameters."""
        self.gp_.learn_weights(self.sample, progress.part(0, 0.6))
        self._fit_after_gp(progress.part(0.6, 1))

    def give_up(self, keys: Collection[str], progress: Progress) -> None:
        """Fit again, without the directions of these inputs."""
        self.given_up, self.gp_ = keys, self.gp_.without_directions(keys)
        self.gp_.mend(self.sample)
        self._fit_after_gp(progress.part(0, 0.4))
        self.fit_booster(progress.part(0.4, 1))

    def _fit_after_gp(self, progress: Progress) -> None:
        gp, features, sample = self.gp_, self.gp_.features_, self.sample
        directions = features.directions_without(self.given_up)
        self.free_ = [index for index, direction in enumerate(directions) if not direction]
        values, snapped = (features.standardised(x) for x in (sample.x, self.knots_.snapped(sample.x)))
        self.additive_ = AdditiveModel(features, values, sample.y, sample.groups)

        # Monotone constraints make a forest inaccurate. So the forests see only the features without a
        # direction. One learns what is left of each result after the GP's effects of age, water and study,
        # and the other what is left after the additive model.
        chunks = np.array_split(values, 1 + len(values) // 4096)
        axis_effect = np.concatenate([gp.scaled_prediction(chunk).axis_effect for chunk in chunks])
        additive = np.concatenate([self.additive_.predict_scaled(chunk, gp.grid_) for chunk in chunks])
        level = gp.to_scale(sample.y) - axis_effect - gp.study_effects_
        residuals = self.additive_.to_scale(sample.y) - additive
        # Rows with equal features end in one leaf, so the forests get only their mean.
        free, rows = distinct_rows(self._forest_features(snapped))
        counts, leaf = np.bincount(rows), 1 + len(free) // 2500
        self.forests_ = [
            Forest(gp.seed, True, trees, max_features=0.7, min_samples_leaf=leaf).fit(
                free, np.bincount(rows, left) / counts, part
            )
            for (trees, part), left in zip(progress.each(self.size.trees), (level, residuals), strict=True)
        ]

    def predict_members(self, x: np.ndarray) -> np.ndarray:
        """A column of predictions for each member."""
        gp, values = self.gp_, self.gp_.features_.standardised(x)
        scaled, (level, residual, boosted) = (
            gp.scaled_prediction(values),
            self.knots_.interpolated(self._trees, x).T,
        )
        additive = self.additive_.from_scale(self.additive_.predict_scaled(values, gp.grid_) + residual)
        return np.column_stack(
            [
                gp.mean_of(scaled.value),
                gp.from_scale(level + scaled.axis_effect),
                gp.from_scale(gp.mean_ + boosted),
                additive,
            ]
        )

    def _trees(self, x: np.ndarray) -> np.ndarray:
        """The predictions of the two forests and of CatBoost, each on the scale of its own fit."""
        values = self.gp_.features_.standardised(x)
        (free, rows), boosted = distinct_rows(self._forest_features(values)), np.zeros(len(x))
        if self.booster_ is not None:
            boosted = self.booster_.predict(np.asfortranarray(values, np.float32), thread_count=1)
        return np.column_stack([*(forest.predict(free)[rows] for forest in self.forests_), boosted])

    def _forest_features(self, values: np.ndarray) -> np.ndarray:
        return values[:, self.free_] if self.free_ else np.zeros((len(values), 1))


class Auto(Ensemble):
    def learn(self, sample: TrainingSet, progress: Progress) -> None:
        splits, gp = folds(sample.groups, self.seed), GaussianProcess(self.encoder, self.seed)
        gp.learn_scales(sample)
        enough = min(len(sample.y) / _TESTS_TO_SHARE, len(set(sample.mixes)) / _MIXES_TO_SHARE)
        shared = gp.hyperparameter_count() <= enough
        self.base_models_ = BaseModels(gp, sample, _FINAL)
        of_folds = [BaseModels(copy(gp), sample.take(train), _OF_FOLD) for train, _ in splits]
        every = [self.base_models_, *of_folds]
        if not shared:
            for models in of_folds:
                models.gp_.learn_scales(models.sample)

        searching = threading.Lock()

        def fit_others(models: BaseModels, part: Progress) -> None:
            if shared:
                with searching:
                    if not hasattr(gp, "kernel_"):
                        gp.learn_kernel(sample, STEPS, part.part(0, 0.4))
                models.gp_.kernel_ = gp.kernel_
            else:
                models.gp_.learn_kernel(models.sample, models.size.steps, part.part(0, 0.4))
            models.fit_others(part.part(0.4, 1))

        # One list of calls, so that no core waits for a whole step to end. The short ones come last.
        others: list[_Step] = [partial(fit_others, one) for one in every]
        boosters: list[_Step] = [one.fit_booster for one in every]
        in_parallel([others[0], boosters[0], *others[1:], *boosters[1:]], progress.part(0, 0.9))
        self.contradictions_ = contradictions(gp, [one.gp_ for one in of_folds], sample, splits)
        if given_up := [key for found in self.contradictions_ for key in found.directions]:
            in_parallel([partial(one.give_up, given_up) for one in every], progress.part(0.9, 1))

        held_out = np.empty((len(sample.y), len(MEMBERS)))

        def hold_out(models: BaseModels, test: np.ndarray, _: Progress) -> None:
            for chunk in np.array_split(test, 1 + len(test) // 4096):
                held_out[chunk] = models.predict_members(sample.x[chunk])

        calls = [partial(hold_out, one, test) for one, (_, test) in zip(of_folds, splits, strict=True)]
        in_parallel(calls, progress.part(1, 1))
        errors, prior = held_out - sample.y[:, None], prior_weights(self.encoder, sample)
        self.errors_ = np.sqrt(np.mean(errors**2, axis=0))
        self.weights_ = blend_weights(errors, sample.groups, prior)
        self.held_out_ = np.empty(len(sample.y))
        for train, test in splits:
            weights = blend_weights(errors[train], sample.groups[train], prior)
            self.held_out_[test] = held_out[test] @ weights

    def quickly_fitted(self, sample: TrainingSet, progress: Progress) -> Learner:
        """With the prior weights, and every direction."""
        fitted, gp = Auto(self.encoder, self.seed), GaussianProcess(self.encoder, self.seed)
        gp.learn_scales(sample)
        models = fitted.base_models_ = BaseModels(gp, sample, _FINAL)
        steps: list[_Step] = [partial(gp.learn_kernel, sample, STEPS), models.fit_booster]
        in_parallel(steps, progress.part(0, 0.6))
        models.fit_others(progress.part(0.6, 1))
        fitted.weights_ = prior_weights(self.encoder, sample)
        return fitted

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self.base_models_.predict_members(x) @ self.weights_

    def contradictions(self) -> tuple[Contradiction, ...]:
        return self.contradictions_

    def facts(self) -> FitSummary:
        members = zip(MEMBERS, self.weights_, self.errors_ / self.errors_.min(), strict=True)
        rows = [[name, cell(weight, 2), cell(error, 2)] for name, weight, error in members]
        return FitSummary(
            "Weights of the combined models", ["Model", "Weight", "Typical error relative to the best"], rows
        )
