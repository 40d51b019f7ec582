"""A figure that comes early: from a slow learner's fit to all tests, before its error is measured."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from core.common.progress import Progress
from core.datasets.dataset import Dataset
from core.learners.base import fitted_copy, make_learner
from core.learners.fit_cache import fit_cache
from core.models.config import ModelConfig
from core.models.model import Model
from core.models.training import prepare, train, without_interval
from core.preprocessing.splits import choose_holdout

_SHARE = 0.2  # of the training time


def train_with_provisional(
    dataset: Dataset, target: str, config: ModelConfig, progress: Progress, show: Callable[[Model], object]
) -> Model:
    """The same model as `train` gives. Before that, `show` gets a provisional one if the learner has any.

    A plant's dated records have none, because their present level is known only after the training.
    """
    rows = dataset.rows_for(target)
    holdout = choose_holdout(dataset, rows, config.holdout)
    encoder, sample = prepare(dataset, target, rows, holdout)
    untrained = make_learner(config.model, encoder, config.seed, config.params.get(target)).provisional()
    if untrained is None or holdout == "time":
        return train(dataset, target, config, progress)
    with fit_cache([type(untrained)]):  # so that the training goes on from this fit
        learner = fitted_copy(untrained, sample, progress.part(0, _SHARE))
        unknown = np.full(len(rows), np.nan)
        show(replace(without_interval(dataset, rows, holdout, learner, sample, unknown), provisional=True))
        return train(dataset, target, config, progress.part(_SHARE, 1))
