"""Trained models: from the cache, or trained and then cached."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from app.runtime.training_process import run_training
from core.common.errors import InputError
from core.common.progress import Progress
from core.datasets.dataset import Dataset
from core.materials.schema import STRENGTH, in_sentence
from core.models.config import ModelConfig
from core.models.few_mixes import curve_model, needs_curve
from core.models.model import Audience, Model
from core.models.training import train, why_untrainable
from core.prediction.predictor import Predictor
from dao import model_cache


def is_trained(dataset: Dataset, config: ModelConfig) -> bool:
    targets, _ = learnable(dataset, config, ())
    return all(model_cache.holds(model_key(dataset, target, config)) for target in targets)


def predictor_for(
    dataset: Dataset,
    config: ModelConfig,
    progress: Progress,
    targets: Sequence[str] = (),
    watch: Callable[[Predictor], object] | None = None,
) -> Predictor:
    """Models of the `targets`, or of every output that has enough tests.

    Compressive strength is trained first. While there is training to wait for, `watch` gets a predictor of
    the outputs that are ready.
    """
    targets, skipped = learnable(dataset, config, targets)
    models: dict[str, Model] = {}

    def so_far() -> Predictor:
        ready = {key: models[key] for key in targets if key in models}
        pending = tuple(key for key in targets if key not in models)
        return Predictor(dataset, config, ready, skipped, pending=pending)

    in_turn = sorted(targets, key=lambda key: key != STRENGTH)
    ends = np.cumsum([len(dataset.rows_for(key)) for key in in_turn])  # the time goes with the tests
    for target, start, end in zip(in_turn, [0, *ends], ends, strict=False):
        label = f"Training {config.label}: {in_sentence(dataset.material.output(target).label)}"
        part = progress.part(start / ends[-1], end / ends[-1], label)
        part.report(0)
        if watch and models and not model_cache.holds(model_key(dataset, target, config)):
            watch(so_far())
        models[target] = model_for(dataset, target, config, part)
    return so_far()


def model_for(dataset: Dataset, target: str, config: ModelConfig, progress: Progress) -> Model:
    key = model_key(dataset, target, config)
    model = model_cache.load(key)
    if model is None:
        if needs_curve(dataset, target):
            model = curve_model(dataset, target, progress)
        else:
            model = run_training(partial(train, dataset, target, config), progress)
        if dataset.provenance.simulated:
            model = replace(model, holds_for=Audience.SIMULATED)
        model_cache.save(key, model)
        model_cache.supersede((dataset.name, *_settings(target, config)), key)
    return model


def model_key(dataset: Dataset, target: str, config: ModelConfig) -> tuple[object, ...]:
    """The cache key: everything that a model depends on, apart from the code."""
    origin = dataset.provenance
    source = dataset.content_hash, dataset.material, origin.published, origin.simulated, origin.ageless
    return *source, *_settings(target, config)


def _settings(target: str, config: ModelConfig) -> tuple[object, ...]:
    """The part of a model's key that stays the same when its data changes."""
    tuning = config.params.get(target), config.optimism(target)
    return target, config.model, config.holdout, config.seed, *tuning


def learnable(
    dataset: Dataset, config: ModelConfig, targets: Sequence[str]
) -> tuple[list[str], dict[str, str]]:
    """The outputs that have enough tests, and why each of the others has not."""
    problems = {  # counting the mixes is slow, and needless for an output that has been trained
        key: ""
        if model_cache.holds(model_key(dataset, key, config)) or needs_curve(dataset, key)
        else why_untrainable(dataset, key)
        for key in targets or [item.key for item in dataset.outputs]
    }
    if all(problems.values()):
        raise InputError(
            next(iter(problems.values()), f"{dataset.name} has no results to learn from."),
            name="nothing_to_learn",
        )
    skipped = {key: problem for key, problem in problems.items() if problem}
    return [key for key in problems if key not in skipped], skipped
