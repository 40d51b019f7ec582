"""Permutation importance: how much worse held-out groups are predicted when an input is shuffled."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from core.common.parallel import in_parallel
from core.common.progress import Progress
from core.explanation.context import ExplanationContext
from core.learners.base import TrainingSet, fitted_copy, make_learner
from core.models.training import prepare
from core.preprocessing.splits import FoldRows, folds

_SHUFFLED_ROWS = 2000  # for each input in each fold: small folds are shuffled several times


@dataclass(frozen=True, eq=False)
class PermutationImportance:
    """A row for each finished fold: its size, its mean squared error, and that with each input shuffled."""

    context: ExplanationContext
    values: np.ndarray

    @classmethod
    def empty(cls, context: ExplanationContext) -> PermutationImportance:
        return cls(context, np.empty((0, 2 + context.x.shape[1])))

    def __len__(self) -> int:
        return len(self.values)

    @property
    def folds(self) -> int:
        return len(self._splits()[1])

    @property
    def rmse_increase(self) -> dict[str, float]:
        """The increase in pooled RMSE when each input is shuffled, greatest first, on the result's scale."""
        pooled = self._pooled()
        increases = {
            key: float(pooled[1 + self.context.position(key)] - pooled[0]) for key in self.context.inputs
        }
        return dict(sorted(increases.items(), key=lambda entry: -entry[1]))

    def by_fold(self, key: str) -> np.ndarray:
        return np.sqrt(self.values[:, 2 + self.context.position(key)]) - np.sqrt(self.values[:, 1])

    def extended(self, count: int, progress: Progress) -> PermutationImportance:
        sample, splits = self._splits()
        found = [self._fold(sample, split, part) for split, part in progress.each(splits[len(self) : count])]
        return PermutationImportance(self.context, np.vstack([self.values, *found]))

    def _pooled(self) -> np.ndarray:
        return np.sqrt(np.average(self.values[:, 1:], axis=0, weights=self.values[:, 0]))

    def _splits(self) -> tuple[TrainingSet, list[FoldRows]]:
        """The folds of the model's own validation."""
        dataset, target = self.context.dataset, self.context.target
        _, sample = prepare(dataset, target, dataset.rows_for(target), self.context.model.validation.holdout)
        return sample, folds(sample.groups, self.context.predictor.config.seed)

    def _fold(self, sample: TrainingSet, split: FoldRows, progress: Progress) -> list[float]:
        encoder, config = self.context.model.encoder, self.context.predictor.config
        untrained = make_learner(config.model, encoder, config.seed, config.params.get(self.context.target))
        learner = fitted_copy(untrained, sample.take(split[0]), progress.part(0, 0.8))
        rows = np.tile(split[1], max(1, _SHUFFLED_ROWS // len(split[1])))
        # Values come from all tests: within a fold of one or two studies, an input may not vary at all.
        donors = np.random.default_rng(0).integers(len(sample.y), size=len(rows))

        def error(places: list[int], _: Progress) -> float:
            x = sample.x[rows]
            x[:, places] = sample.x[donors][:, places]
            return float(np.mean(encoder.errors(learner.predict(x), sample.y[rows]) ** 2))

        shuffles = [[], *([place] for place in range(len(encoder.inputs)))]
        calls = [partial(error, places) for places in shuffles]
        return [len(split[1]), *in_parallel(calls, progress.part(0.8, 1))]
