"""Scores of a model on held-out rows, which are used for neither its fit, its tuning nor its interval."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from core.common.cpu_time import timed
from core.common.progress import Progress
from core.common.result_scale import ResultScale
from core.datasets.plant_tests import dated_tests
from core.evaluation.cv_splits import CVSplits, Split
from core.learners.aw_stacking import AwStacking
from core.learners.base import Ensemble, fitted_copy, make_learner
from core.models.config import ModelConfig
from core.models.dated import level_changes
from core.models.metrics import scores
from core.models.training import prepare, train
from core.tuning.search import rows_fingerprint, tune


@dataclass(frozen=True)
class Fold:
    config: ModelConfig  # with the settings that this fold's own search chose
    rows: pd.DataFrame  # held out, by row id: measured, predicted, low, high, group
    fitted: pd.DataFrame  # the training rows: measured, predicted
    seconds: float  # processor time of one fit, including cached fits that it reused
    weights: np.ndarray | None  # AW-stacking's, a row for each inner fold
    intervals: bool  # whether they were requested; with too few mixes, low and high are still NaN
    scale: ResultScale  # of the scores

    @property
    def scores(self) -> dict[str, float]:
        return _scores(self.rows, self.scale)


@dataclass(frozen=True)
class Evaluation:
    config: ModelConfig
    folds: tuple[Fold, ...]

    @property
    def scale(self) -> ResultScale:
        return self.folds[0].scale

    @property
    def errors(self) -> pd.Series:
        """Predicted minus measured for each held-out row, on the result's scale."""
        return self.scale.scaled(self.rows["predicted"]) - self.scale.scaled(self.rows["measured"])

    @cached_property
    def rows(self) -> pd.DataFrame:
        return pd.concat([fold.rows.assign(fold=place) for place, fold in enumerate(self.folds)]).sort_index()

    @cached_property
    def scores(self) -> dict[str, float]:
        """The held-out scores, pooled over the folds."""
        return _scores(self.rows, self.scale) | {"coverage": float(self.inside.mean())}

    @cached_property
    def train_scores(self) -> dict[str, float]:
        return _scores(pd.concat([fold.fitted for fold in self.folds]), self.scale)

    @cached_property
    def spread(self) -> dict[str, float]:
        """Each score's standard deviation over the folds; NaN for a single split."""
        return pd.DataFrame([fold.scores for fold in self.folds]).std().to_dict()

    @property
    def inside(self) -> pd.Series:
        """For each held-out row that has an interval, whether its measurement is in it."""
        rows = self.rows.dropna(subset="low")
        return rows["measured"].between(rows["low"], rows["high"])

    @property
    def intervals(self) -> bool:
        return self.folds[0].intervals

    @property
    def seconds(self) -> float:
        return float(np.mean([fold.seconds for fold in self.folds]))


def score_split(
    splits: CVSplits, part: Split, config: ModelConfig, intervals: bool, progress: Progress
) -> Fold:
    """Fit and score on one split. Intervals take five more fits, which a stack has already made."""
    dataset, target, config = splits.dataset, splits.target, splits.with_holdout_and_seed(config)
    encoder, training_set = prepare(dataset, target, part.train, splits.holdout)
    tuning = config.tunings.get(target)
    if tuning and tuning.seen != rows_fingerprint(training_set):
        # The settings were tuned on other rows, which may include the held-out ones: search again.
        result = tune(encoder, training_set, config, tuning, progress.part(0, 0.95))
        config, progress = result.applied(config, target, dataset.name), progress.part(0.95, 1)

    if splits.holdout == "time":
        return _score_forward(splits, part, config, progress)

    untrained = make_learner(config.model, encoder, config.seed, config.params.get(target))
    stack = isinstance(untrained, Ensemble)
    share = 0.2 if intervals and not stack else 1.0
    learner, seconds = timed(lambda: fitted_copy(untrained, training_set, progress.part(0, share)))
    intervals = intervals or stack

    def predicted(x: np.ndarray) -> np.ndarray:
        values = learner.predict(x)
        if not np.isfinite(values).all():
            raise ArithmeticError("some of its predictions are not numbers")
        return encoder.results(values)

    rows = part.test[[target]].set_axis(["measured"], axis=1).astype(float)
    rows = rows.assign(
        predicted=predicted(encoder.transform(part.test)), low=np.nan, high=np.nan, group=part.groups
    )
    if intervals:
        model = train(dataset, target, config, progress.part(share, 1), part.train)
        # Rows of the same dataset get no between-lab allowance, which would inflate their coverage.
        found = (model if splits.external else replace(model, between_labs=0.0)).estimate(part.test)
        rows = rows.assign(low=found.low, high=found.high)
    fitted = pd.DataFrame(
        {"measured": part.train[target].to_numpy(float), "predicted": predicted(training_set.x)},
        part.train.index,
    )
    weights = learner.fold_weights_ if isinstance(learner, AwStacking) else None
    return Fold(config, rows, fitted, seconds, weights, intervals, encoder.scale)


def _score_forward(splits: CVSplits, part: Split, config: ModelConfig, progress: Progress) -> Fold:
    """As in use: the model is fitted once, and its level follows the results as they become known."""
    dataset, target = splits.dataset, splits.target
    model, seconds = timed(lambda: train(dataset, target, config, progress, part.train))
    found, factors = model.estimate(part.test), np.ones(len(part.test))
    if model.dated and not splits.external:
        results = dataset.rows_for(target)
        tests = dated_tests(dataset, target, results)
        predicted = model.predict(results.loc[tests.index])
        changes = level_changes(tests, predicted, model.dated.level, model.dated.weighting)
        factors = changes[tests.index.get_indexer(part.test.index)]
    figures = {"predicted": found.value, "low": found.low, "high": found.high}
    rows = pd.DataFrame({name: values * factors for name, values in figures.items()}, part.test.index)
    rows.insert(0, "measured", part.test[target].astype(float))
    fitted = pd.DataFrame(
        {"measured": model.validation.measured, "predicted": model.predict_encoded(model.x)}, part.train.index
    )
    weights = model.learner.fold_weights_ if isinstance(model.learner, AwStacking) else None
    return Fold(config, rows.assign(group=part.groups), fitted, seconds, weights, True, model.scale)


def _scores(rows: pd.DataFrame, scale: ResultScale) -> dict[str, float]:
    return scores(rows["measured"].to_numpy(), rows["predicted"].to_numpy(), scale)
