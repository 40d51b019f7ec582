"""Saving a dataset with its model settings, trials and ingredient figures, and adding one to the store."""

from __future__ import annotations

import uuid
from collections.abc import Collection, Container
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import pandas as pd

from app.datasets import catalogue
from app.datasets.editing import delete_dataset
from app.datasets.quality_settings import remember_settings, remembered_settings
from app.design.ingredients import load_ingredient_library, save_ingredient_library
from app.lab import trials
from app.models import configs
from app.sharing import private
from app.sharing.contents import NOTES, PRICES, Contents
from core.common.names import valid_name
from core.common.text import counted, listed
from core.datasets.columns import IDS, all_columns
from core.datasets.dataset import Dataset
from core.datasets.provenance import DEMO_MARK
from core.datasets.record_fields import SPECIFIED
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


def gather_study(
    dataset: Dataset, config: ModelConfig, stored_trials: bool = True, more_trials: pd.DataFrame | None = None
) -> Study:
    """All that a study could hold. Only the dataset's ingredients go into it."""
    stored = trial_store.read(trials.trial_key(dataset)) if stored_trials else {}
    rows = [stored[key] for key in trials.stored_trials(dataset).index] if stored else []
    if more_trials is not None:
        rows += [row for row in trials.plain_trials(dataset, more_trials) if row not in rows]
    proportioning = DatasetProportioning.of(dataset, load_ingredient_library(dataset))
    own = {key: item for key, item in proportioning.library.own.items() if key in proportioning.keys}
    return Study(
        dataset, config, rows, replace(proportioning.library, own=own), remembered_settings(dataset.name)
    )


def study_contents(study: Study) -> Contents:
    dataset, optional = study.dataset, {}
    kept = private.kept_columns(dataset)
    shared = [
        it.label for it in all_columns(dataset) if it.key in (*IDS, *dataset.material.fields, SPECIFIED.key)
    ]
    always = [f"{dataset.provenance.rows_text(len(dataset.rows))}, with: {'; '.join(shared)}"]
    always += [f"The settings of the model {study.config.label}", counted(len(study.trials), "trial")]
    if study.quality.specified or study.quality.named:
        always.append("The specified strengths of the mixes")
    if study.library.own:
        always.append(
            f"The density and carbon figure of {listed(it.label for it in study.library.own.values())}"
        )
    if priced := private.own_prices(study.library):
        optional[PRICES] = (
            f"Your prices of {listed(it.label for it in priced)}, and the sources of your figures"
        )
    if dataset.provenance.is_users:
        columns = f", and the columns: {'; '.join(kept)}" if kept else ""
        optional[NOTES] = f"The names of your files, the notes and your reasons for exclusions{columns}"
    return Contents(always, optional)


def export_study(study: Study, path: Path, include: Collection[str] = ()) -> str:
    """Write the file, and return a sentence on it. `include` may hold PRICES and NOTES."""
    dataset = study.dataset if NOTES in include else private.without_notes(study.dataset, path.name)
    library = study.library if PRICES in include else private.without_prices(study.library)
    write_study(replace(study, dataset=dataset, library=library), path)
    left_out = [word for word in study_contents(study).optional if word not in include]
    without = f", without your {listed(left_out)}" if left_out else ""
    return (
        f"Saved {path}, "
        f"with the model {study.config.label} and {counted(len(study.trials), 'trial')}{without}."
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
        remember_settings(dataset.name, study.quality)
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
