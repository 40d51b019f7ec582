"""Predictors calibrated to the user's trial results."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pandas as pd

from app.lab.trials import stored_trials
from app.models.training import predictor_for
from app.runtime.training_process import run_training
from core.common.progress import Progress
from core.datasets.dataset import Dataset
from core.models.config import ModelConfig
from core.models.lab_effects import LabEffects
from core.prediction.predictor import Predictor
from core.prediction.trial_screening import TrialUse, calibrated_to
from dao import model_cache


def calibrated_predictor(
    dataset: Dataset,
    config: ModelConfig,
    use_trials: bool,
    progress: Progress,
    watch: Callable[[Predictor], object],
) -> Predictor:
    """As `predictor_for`, and with `use_trials` calibrated to the stored trials.

    `watch` never gets an uncalibrated figure in place of a calibrated one, as the two can be far apart.
    """
    if not use_trials:
        return predictor_for(dataset, config, progress, watch=watch)
    rows = stored_trials(dataset)

    def calibrate(so_far: Predictor) -> None:
        watch(with_trials(so_far, rows, replace(progress, listener=None)))

    predictor = predictor_for(dataset, config, progress.part(0, 0.95), watch=calibrate)
    return with_trials(predictor, rows, progress.part(0.95, 1))


def with_trials(predictor: Predictor, rows: pd.DataFrame, progress: Progress) -> Predictor:
    """Each model calibrated to the trials that measured its output, as far as it can use them."""
    models, use = dict(predictor.models), TrialUse()
    for key, part in progress.each(_measured(predictor, rows)):
        model, cached = models[key], ("lab effects", models[key].identity)
        effects = model_cache.load(cached)
        if effects is None:
            effects = run_training(partial(LabEffects, model), part)
            model_cache.save(cached, effects)
        models[key], of_output = calibrated_to(predictor.dataset, model, effects, rows)
        use = use.joined(of_output)
    return replace(predictor, models=models, trials=use, trial_rows=rows)


def _measured(predictor: Predictor, rows: pd.DataFrame) -> list[str]:
    """The predictor's outputs of which the trials have a result."""
    return [key for key in predictor.models if key in rows and rows[key].notna().any()]
