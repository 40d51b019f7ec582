"""Score several models on the same splits, in parallel and sharing fits. One failure stops no other."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from core.common.errors import InputError
from core.common.parallel import in_parallel
from core.common.progress import Progress
from core.evaluation.cross_validation import Evaluation, Fold, score_split
from core.evaluation.cv_splits import CVSplits
from core.learners.base import learner_class
from core.learners.fit_cache import fit_cache
from core.learners.registry import entry_for
from core.models.config import ModelConfig


@dataclass(frozen=True)
class ModelFailure:
    config: ModelConfig
    reason: str


def compare(
    splits: CVSplits,
    configs: Sequence[ModelConfig],
    intervals: bool,
    progress: Progress,
    finished: Callable[[Evaluation | ModelFailure], object],
) -> None:
    """Call `finished` for each model, from any thread but one call at a time. Quick models go first."""
    configs = sorted(configs, key=lambda config: _cost(config, splits.target))
    costs = np.array([_cost(config, splits.target) for config in configs])
    done = np.zeros((len(configs), len(splits.parts)))
    folds: list[dict[int, Fold]] = [{} for _ in configs]
    failed, lock = set[int](), threading.Lock()

    def run(model_index: int, fold_index: int, fold_progress: Progress) -> None:
        def report(share: float, _: str) -> None:
            done[model_index, fold_index] = share
            progress.report(float(done.mean(axis=1) @ costs / costs.sum()), f"Scoring {config.label}")

        config = configs[model_index]
        if model_index in failed:
            return
        try:
            fold = score_split(
                splits, splits.parts[fold_index], config, intervals, replace(fold_progress, listener=report)
            )
        except Exception as error:
            with lock:
                if model_index not in failed:
                    failed.add(model_index)
                    done[model_index] = 1
                    finished(ModelFailure(config, _reason(config, error)))
            return
        with lock:
            done[model_index, fold_index], folds[model_index][fold_index] = 1, fold
            if len(folds[model_index]) == len(splits.parts):
                finished(Evaluation(config, tuple(it for _, it in sorted(folds[model_index].items()))))

    members = {name for config in configs for name in entry_for(config.model).members}
    if any(config.model == "auto" for config in configs):
        members.add("gp")
    calls = [partial(run, model_index, fold_index) for model_index, fold_index in np.ndindex(done.shape)]
    with fit_cache([learner_class(name) for name in members]):
        in_parallel(calls, replace(progress, listener=None, _start=0.0, _width=1.0))


def _cost(config: ModelConfig, target: str) -> float:
    """A rough run time, in fits of a single learner."""
    entry = entry_for(config.model)
    one = 1 + len(entry.members) ** 2 + 70 * entry.slow + 30 * (config.model == "auto")
    return one * (1 + (config.tunings[target].budget if target in config.tunings else 0))


def _reason(config: ModelConfig, error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    logging.getLogger("mixwright").warning("%s failed", config.label, exc_info=error)
    return f"{config.label} failed: {' '.join(str(error).split())[:200] or type(error).__name__}"
