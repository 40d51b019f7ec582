"""The contract of every learner."""

from __future__ import annotations

import pkgutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np

from core.common.errors import InputError
from core.common.parallel import in_parallel
from core.common.progress import Progress
from core.learners.fit_cache import cached_fit
from core.learners.registry import entry_for, problem_with
from core.preprocessing.encoder import InputEncoder
from core.preprocessing.splits import FoldRows, folds


@dataclass(frozen=True)
class TrainingSet:
    """Training rows with their groups, which every inner fold must keep whole."""

    x: np.ndarray
    y: np.ndarray  # on the encoder's scale
    groups: np.ndarray  # what a fold holds out together
    mixes: np.ndarray
    studies: np.ndarray

    def take(self, rows: np.ndarray) -> TrainingSet:
        return TrainingSet(
            self.x[rows], self.y[rows], self.groups[rows], self.mixes[rows], self.studies[rows]
        )


@dataclass(frozen=True)
class FitSummary:
    """A small table of what a learner found, such as the weights of its members."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Importances:
    """A learner's built-in importance of each column of `InputEncoder.one_hot`."""

    values: np.ndarray
    coefficients: bool = False  # True: output units per unit of the column. False: tree importances


@dataclass(frozen=True)
class Contradiction:
    """Physical directions that a learner gave up, because its training rows run against them."""

    directions: dict[str, int]  # by input: 1 if the output should rise with it, -1 if it should fall
    rows: np.ndarray  # positions of the training rows that disagree, the plainest first


class Learner:
    """Predicts from an InputEncoder's matrix. It fits on one thread; `cross_fit` runs fits in parallel."""

    defaults: ClassVar[dict[str, Any]] = {}
    extrapolates: ClassVar[bool] = False  # by physical laws, so that it does not level off beyond the tests
    members_: Sequence[Learner] = ()  # the fitted base learners of a stack

    def __init__(self, encoder: InputEncoder, seed: int = 0, params: dict[str, Any] | None = None) -> None:
        self.encoder, self.seed, self.params = encoder, seed, params

    @property
    def settings(self) -> dict[str, Any]:
        return self.defaults | (self.params or {})

    def learn(self, sample: TrainingSet, progress: Progress) -> None:
        raise NotImplementedError

    def predict(self, x: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def validated(self, sample: TrainingSet, progress: Progress) -> tuple[Learner, np.ndarray]:
        """A copy fitted on all rows, and for each row the prediction of a fit that never saw its group."""
        (fitted,), held_out = cross_fit([self], sample, folds(sample.groups, self.seed), progress)
        return fitted, held_out[:, 0]

    def quickly_fitted(self, sample: TrainingSet, progress: Progress) -> Learner:
        """A fitted copy, for which a learner may skip the folds that would only refine it."""
        return fitted_copy(self, sample, progress)

    def member(self, model_id: str) -> Learner:
        return make_learner(model_id, self.encoder, self.seed, self.settings.get(model_id))

    def facts(self) -> FitSummary | None:
        return None

    def contradictions(self) -> tuple[Contradiction, ...]:
        return ()

    def importances(self) -> Importances | None:
        return None


class Ensemble(Learner):
    """A learner whose fit needs held-out predictions anyway, and so is validated at no further cost."""

    held_out_: np.ndarray

    def validated(self, sample: TrainingSet, progress: Progress) -> tuple[Learner, np.ndarray]:
        fitted = fitted_copy(self, sample, progress)
        assert isinstance(fitted, Ensemble)
        return fitted, fitted.held_out_


def make_learner(
    model_id: str, encoder: InputEncoder, seed: int = 0, params: dict[str, Any] | None = None
) -> Learner:
    if problem := problem_with(model_id):
        raise InputError(problem, name="cannot_fit")
    return learner_class(model_id)(encoder, seed, params)


def learner_class(model_id: str) -> type[Learner]:
    return pkgutil.resolve_name(entry_for(model_id).source)


def fitted_copy(learner: Learner, sample: TrainingSet, progress: Progress) -> Learner:
    return cached_fit(_fit_key(learner, sample), partial(_fit, learner, sample, progress), progress)


def predict_held_out(
    learner: Learner, sample: TrainingSet, split: FoldRows, progress: Progress
) -> np.ndarray:
    train, test_x = sample.take(split[0]), sample.x[split[1]]
    key = (*_fit_key(learner, train), test_x)
    return cached_fit(key, lambda: _fit(learner, train, progress).predict(test_x), progress)


def cross_fit(
    learners: Sequence[Learner], sample: TrainingSet, splits: Sequence[FoldRows], progress: Progress
) -> tuple[list[Learner], np.ndarray]:
    """Each learner fitted on all rows, and a column of its held-out predictions."""
    held_out = np.empty((len(sample.y), len(learners)))

    def hold_out(column: int, split: FoldRows, part: Progress) -> None:
        held_out[split[1], column] = predict_held_out(learners[column], sample, split, part)

    calls: list[Any] = [partial(fitted_copy, learner, sample) for learner in learners]
    calls += [partial(hold_out, column, split) for column in range(len(learners)) for split in splits]
    return in_parallel(calls, progress)[: len(learners)], held_out


def _fit(learner: Learner, sample: TrainingSet, progress: Progress) -> Learner:
    copy = type(learner)(learner.encoder, learner.seed, learner.params)
    copy.learn(sample, progress)
    return copy


def _fit_key(learner: Learner, sample: TrainingSet) -> tuple[object, ...]:
    """The cache key: everything that a fit depends on."""
    settings = sorted(learner.settings.items())
    return type(learner), learner.encoder, learner.seed, settings, *vars(sample).values()
