"""The sentences of a methods paragraph on inputs, hold-out, models, hyperparameters and software."""

from __future__ import annotations

import importlib
import platform
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from app.methods.references import cited, departures, description, works_of
from core.common import units
from core.common.text import counted, listed
from core.datasets.dataset import Dataset
from core.evaluation.cv_settings import SPLITS
from core.evaluation.cv_splits import CVSplits
from core.learners.base import learner_class
from core.learners.registry import entry_for
from core.materials.schema import in_sentence
from core.models.config import ModelConfig
from core.preprocessing.holdout import HOLDOUT_TEXT
from core.tuning.typed_settings import learners_of

_LIBRARIES = {
    "numpy": "NumPy",
    "scipy": "SciPy",
    "sklearn": "scikit-learn",
    "xgboost": "XGBoost",
    "catboost": "CatBoost",
    "lightgbm": "LightGBM",
    "optuna": "Optuna",
    "pymoo": "pymoo",
}


def inputs_sentence(dataset: Dataset, target: str) -> str:
    """The inputs that varied, and the values in SI units of those that were the same in every test."""
    rows, inputs = dataset.rows_for(target), dataset.inputs_for(target)
    varied = [in_sentence(item.label) for item in inputs if rows[item.key].nunique() > 1]
    constants = [
        f"{in_sentence(item.label)} ({item.text(rows[item.key].iloc[0], 'SI')})"
        for item in dataset.inputs
        if rows[item.key].nunique() == 1 and rows[item.key].notna().all()
    ]
    text = (
        f"{dataset.material.output(target).label} was predicted from {counted(len(varied), 'input')} that "
        f"varied in the data: {listed(varied)}."
    )
    return f"{text} All tests had the same {listed(constants)}." if constants else text


def holdout_sentences(splits: CVSplits) -> list[str]:
    settings, tests = splits.cv_settings, counted(splits.test_count, "test")
    if splits.external:
        text = f"Training used the whole dataset, and scoring {tests} of {splits.external.name}"
    else:
        method = f"stratified {SPLITS[settings.split]}" if settings.stratified else SPLITS[settings.split]
        article = "" if len(splits.parts) > 1 else "one "
        text = f"Scores were computed on {tests} by {article}{method} with {HOLDOUT_TEXT[splits.holdout]}"
    return [f"{text} (random seed {settings.seed}).", *filter(None, [splits.warning])]


def named(method: str) -> str:
    """A model or a search with its citation, as in "a random forest (Breiman 2001)"."""
    works = works_of(method)
    return f"{description(method)} {cited(*works)}" if works else description(method)


def model_sentences(configs: Sequence[ModelConfig], targets: Mapping[str, str]) -> list[str]:
    """The hyperparameters of the models and their departures from papers. `targets` are labels by key."""
    models, found = [config.model for config in configs], []
    for config in configs:
        for target, label in targets.items():
            owner = f"For {in_sentence(label)}, " if config.params and len(targets) > 1 else ""
            found += _settings_sentences(config, target, owner)
    if found:
        found.append("Other hyperparameters had their default values.")
    if members := [name for name in learners_of(models) if name not in models]:
        found.insert(0, f"The base models were {listed(map(named, members))}.")
    return [*dict.fromkeys(found), *departures([*models, *members])]


def software_sentence(models: Iterable[str], libraries: Iterable[str] = ()) -> str:
    """The versions of the libraries that these models use, and of further `libraries`."""
    used = {"numpy", "scipy", "sklearn", *libraries}
    used |= {library for model in models for library in entry_for(model).libraries}
    versions = {
        module: f"{label} {importlib.import_module(module).__version__}"
        for module, label in _LIBRARIES.items()
        if module in used
    }
    versions["sklearn"] += f" {cited('scikit-learn')}"
    return f"The calculations used Python {platform.python_version()} with {listed(versions.values())}."


def _settings_sentences(config: ModelConfig, target: str, owner: str) -> list[str]:
    params, members = config.params.get(target, {}), entry_for(config.model).members
    found = []
    for learner in members or (config.model,):
        own: dict[str, Any] = params.get(learner, {}) if members else params
        if settings := learner_class(learner).defaults | own:
            label = entry_for(learner).label
            if own:
                label = f"{label} within {config.label}" if members else config.label
            values = listed(f"{name} = {units.plain(value, 12)}" for name, value in settings.items())
            found.append(f"{owner}{label} used {values}.")
    return found
