"""Hyperparameter search, cross-validated on grouped folds of the given training rows only."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from core.common.parallel import in_parallel
from core.common.progress import Progress
from core.learners.base import Learner, TrainingSet, learner_class, make_learner, predict_held_out
from core.learners.fit_cache import fingerprint, fit_cache
from core.learners.registry import LEARNERS, tuned_learners
from core.learners.search_spaces import Hyperparameter
from core.models.config import ModelConfig, Ranges, Tuning
from core.preprocessing.encoder import InputEncoder
from core.preprocessing.splits import FoldRows, folds
from core.tuning.algorithms.base import Search
from core.tuning.typed_settings import fixed_settings, search_space


@dataclass(frozen=True)
class Attempt:
    """The cross-validated error of one learner with one set of hyperparameters."""

    settings: dict[str, float]
    rmse: float
    fold_sse: np.ndarray  # the sum of the squared errors in each fold


@dataclass(frozen=True)
class Iteration:
    """One step of a search. A stack is scored with the best settings so far of each base learner."""

    params: dict[str, Any]  # in the form of ModelConfig.params[target]
    rmse: float
    attempts: dict[str, Attempt]  # by model id


@dataclass(frozen=True)
class SearchResult:
    model: str
    search: str
    budget: int
    fingerprint: str  # of the training rows
    iterations: tuple[Iteration, ...] = ()  # the first uses the starting settings, so the best is never worse
    ranges: Ranges = field(default_factory=dict)

    def space(self, learner: str) -> tuple[Hyperparameter, ...]:
        """The settings of a learner that were searched."""
        return search_space(learner, self.ranges) if self.budget > 1 else ()

    def of_member(self, learner: str) -> SearchResult:
        """The part of a stack's search that concerns one of its base learners."""
        attempts = (iteration.attempts[learner] for iteration in self.iterations)
        iterations = tuple(Iteration(one.settings, one.rmse, {learner: one}) for one in attempts)
        ranges = {name: typed for name, typed in self.ranges.items() if name == learner}
        return replace(self, model=learner, iterations=iterations, ranges=ranges)

    @property
    def best(self) -> Iteration:
        return min(self.iterations, key=lambda iteration: iteration.rmse)

    @property
    def convergence(self) -> np.ndarray:
        return np.minimum.accumulate([iteration.rmse for iteration in self.iterations])

    @property
    def optimism(self) -> float:
        """The factor, at least 1, by which the best iteration's RMSE understates the error.

        It is estimated by scoring each fold with the iteration that is best on the other folds.
        """
        factors = []
        for name in self.iterations[0].attempts:
            squares = np.array([iteration.attempts[name].fold_sse for iteration in self.iterations])
            totals = squares.sum(axis=1)
            chosen = (totals[:, None] - squares).argmin(axis=0)
            cross_validated = squares[chosen, np.arange(len(chosen))].sum()
            factors.append(np.sqrt(cross_validated / totals.min()) if totals.min() else 1.0)
        return max(1.0, float(np.mean(factors)))

    def applied(self, config: ModelConfig, target: str, dataset: str) -> ModelConfig:
        """`config` with the best settings so far for the output `target`."""
        if self.budget == 1:  # nothing was chosen, so nothing has to be repeated for a fair score
            return replace(config, params=config.params | {target: self.best.params})
        tuning = Tuning(
            self.search, len(self.iterations), self.fingerprint, self.optimism, dataset, self.ranges
        )
        params, tunings = config.params | {target: self.best.params}, config.tunings | {target: tuning}
        return replace(config, params=params, tunings=tunings)


def rows_fingerprint(training_set: TrainingSet) -> str:
    return fingerprint(training_set.x, training_set.y)


def tune(
    encoder: InputEncoder,
    training_set: TrainingSet,
    config: ModelConfig,
    tuning: Tuning,
    progress: Progress,
    watch: Callable[[SearchResult], object] = lambda _: None,
) -> SearchResult:
    """Run a search. `watch` gets the result after each iteration, so a cancel keeps the best so far."""
    names, stacked = tuned_learners(config.model), bool(LEARNERS[config.model].members)
    seed = config.seed + 1  # so that these folds differ from those that calibrate the model's interval
    fold_rows = folds(training_set.groups, seed)
    searches = {
        name: Search(tuning.search, space, tuning.budget - 1, [seed, place])
        for place, name in enumerate(names)
        if (space := search_space(name, tuning.ranges))
    }
    ranges = {name: tuning.ranges[name] for name in names if tuning.ranges.get(name)}
    result = SearchResult(
        config.model, tuning.search, tuning.budget, rows_fingerprint(training_set), (), ranges
    )
    best: dict[str, Attempt] = {}

    def proposed(name: str) -> dict[str, float]:
        if not result.iterations or name not in searches:
            return starting_settings(name, ranges)
        if len(result.iterations) == 1:
            return searches[name].first() | fixed_settings(name, ranges)
        return searches[name].after(result.iterations[-1].attempts[name].rmse) | fixed_settings(name, ranges)

    with fit_cache([learner_class(name) for name in names]):
        for _, part in progress.each(range(tuning.budget)):
            learners = [make_learner(name, encoder, seed, proposed(name)) for name in names]
            attempts = dict(
                zip(names, _attempts(learners, training_set, fold_rows, part.part(0, 0.9)), strict=True)
            )
            better = {
                name: attempt
                for name, attempt in attempts.items()
                if name not in best or attempt.rmse < best[name].rmse
            }
            best |= better
            if not stacked:
                iteration = Iteration(attempts[config.model].settings, attempts[config.model].rmse, attempts)
            elif better:
                params = {name: best[name].settings for name in names}
                _, held_out = make_learner(config.model, encoder, seed, params).validated(
                    training_set, part.part(0.9, 1)
                )
                iteration = Iteration(
                    params,
                    float(np.sqrt(_squared_errors(encoder, training_set.y, held_out).mean())),
                    attempts,
                )
            else:
                iteration = replace(result.iterations[-1], attempts=attempts)
            result = replace(result, iterations=(*result.iterations, iteration))
            watch(result)
    return result


def starting_settings(learner: str, ranges: Ranges) -> dict[str, float]:
    """The learner's defaults, with the typed values, and moved into the typed ranges."""
    defaults, settings = learner_class(learner).defaults, {}
    for parameter in search_space(learner, ranges):
        if parameter.name in defaults:
            settings[parameter.name] = min(max(defaults[parameter.name], parameter.low), parameter.high)
        elif parameter.name in ranges.get(learner, {}):
            settings[parameter.name] = parameter.value(0.5)
    return settings | fixed_settings(learner, ranges)


def _attempts(
    learners: Sequence[Learner], training_set: TrainingSet, fold_rows: Sequence[FoldRows], progress: Progress
) -> list[Attempt]:
    calls = [
        partial(predict_held_out, learner, training_set, split) for learner in learners for split in fold_rows
    ]
    predictions, found = iter(in_parallel(calls, progress)), []
    for learner in learners:
        squares = np.array(
            [
                _squared_errors(learner.encoder, training_set.y[rows], next(predictions)).sum()
                for _, rows in fold_rows
            ]
        )
        found.append(
            Attempt(learner.params or {}, float(np.sqrt(squares.sum() / len(training_set.y))), squares)
        )
    return found


def _squared_errors(encoder: InputEncoder, measured: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    return encoder.errors(predicted, measured) ** 2
