"""Saving a dataset with its model settings, trials and ingredient figures, and adding one to the store."""

from __future__ import annotations

import uuid
from collections.abc import Container
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import pandas as pd

from app.datasets import catalogue
from app.datasets.editing import delete_dataset
from app.design.ingredients import load_ingredient_library, save_ingredient_library
from app.lab import trials
from app.models import configs
from core.common.names import valid_name
from core.common.text import counted
from core.datasets.dataset import Dataset
from core.datasets.provenance import DEMO_MARK
from core.design.proportioning import DatasetProportioning
from core.learners.registry import LEARNERS
from core.models.config import ModelConfig
from dao.store import trials as trial_store
from dao.study_file import Study, read_study, write_study


@dataclass(frozen=True)
class OpenedStudy:
    dataset: Dataset
    config: ModelConfig
    trials: int

    @property
    def text(self) -> str:
        source = self.dataset.provenance
        text = (
            f"Added {self.dataset.name}: {source.rows_text(len(self.dataset.included))}, the model "
            f"{self.config.label} and {counted(self.trials, 'trial')}. "
            "Its trials and prices apply to it alone."
        )
        return f"{text} {DEMO_MARK}." if source.simulated else text


def export_study(
    dataset: Dataset,
    config: ModelConfig,
    path: Path,
    stored_trials: bool = True,
    more_trials: pd.DataFrame | None = None,
) -> str:
    """Write the file, and return a sentence on what it holds. Only the dataset's ingredients go into it."""
    stored = trial_store.read(trials.trial_key(dataset)) if stored_trials else {}
    rows = [stored[key] for key in trials.stored_trials(dataset).index] if stored else []
    if more_trials is not None:
        rows += [row for row in trials.plain_trials(dataset, more_trials) if row not in rows]
    proportioning = DatasetProportioning.of(dataset, load_ingredient_library(dataset))
    own = {key: item for key, item in proportioning.library.own.items() if key in proportioning.keys}
    write_study(Study(dataset, config, rows, replace(proportioning.library, own=own)), path)
    return (
        f"Saved {path}, with the model {config.label}, {counted(len(rows), 'trial')} and your figures for "
        f"{counted(len(own), 'ingredient')}."
    )


def import_study(path: Path, name: str = "") -> OpenedStudy:
    """Add a study to the store, under `name` or else under its own name, numbered if that is in use."""
    study = read_study(path)
    taken = {info.name for info in catalogue.list_datasets()}
    name = catalogue.checked_name(
        name or _unused(study.dataset.name, "dataset", taken, catalogue.LONGEST_NAME)
    )
    config = _local_config(study.config)
    provenance = replace(study.dataset.provenance, study_id=uuid.uuid4().hex, study_model=config.key)
    dataset = catalogue.add_dataset(
        replace(study.dataset, name=name, provenance=provenance), [path.resolve()]
    )
    try:
        trial_store.change(trials.trial_key(dataset), study.trials, {})
        save_ingredient_library(study.library, dataset)
        if config.name:
            configs.store_config(config)
    except BaseException:  # without its trials, the dataset would give other predictions than the sender's
        delete_dataset(dataset.name)
        raise
    return OpenedStudy(dataset, config, len(study.trials))


def _local_config(config: ModelConfig) -> ModelConfig:
    """The config under a name that no other settings have here. A model with default settings needs none."""
    saved = configs.saved_configs()
    if config in (ModelConfig(config.model), saved.get(config.name)):
        return config
    reserved = {configs.ALL, *LEARNERS, *(entry.label for entry in LEARNERS.values())}
    return replace(
        config, name=_unused(config.label, "tuned model", {*saved, *reserved}, configs.LONGEST_NAME)
    )


def _unused(name: str, noun: str, taken: Container[str], longest: int) -> str:
    name = valid_name(name, noun, longest)
    numbered = (f"{name[: longest - 6].rstrip()} ({number})" for number in count(2))
    return next(one for one in numbered if one not in taken) if name in taken else name
