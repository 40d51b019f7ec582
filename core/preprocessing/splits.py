"""Groups and grouped folds, for outer and inner validation alike."""

from __future__ import annotations

import numpy as np
import pandas as pd

from core.common.errors import InputError
from core.datasets.dataset import Dataset
from core.datasets.plant_tests import FEWEST_DAYS, is_dated_record
from core.preprocessing.holdout import Holdout

FOLDS = 5
MIN_STUDIES = 5
FoldRows = tuple[np.ndarray, np.ndarray]  # positions of the training rows and of the held-out rows


def study_numbers(dataset: Dataset, rows: pd.DataFrame) -> np.ndarray:
    """A number for each row's study. Rows without a study share one number."""
    if "study" not in dataset.included:
        return np.zeros(len(rows), int)
    return pd.factorize(rows["study"], use_na_sentinel=False)[0]


def choose_holdout(dataset: Dataset, rows: pd.DataFrame, asked: Holdout | None = None) -> Holdout:
    """The hold-out asked for; by default studies if there are enough, time for a plant, else mixes."""
    studies = len(set(study_numbers(dataset, rows)))
    if asked == "study" and studies < MIN_STUDIES:
        raise InputError(
            f"Holding out studies needs a 'study' column that names at least {MIN_STUDIES}; "
            f"{dataset.name} has {studies}. Hold out mixes instead.",
            name="too_few_studies",
        )
    if asked == "time" and (days := dataset.dates[rows.index].dt.normalize().nunique()) < FEWEST_DAYS:
        raise InputError(
            f"Holding out later results needs tests cast on at least {FEWEST_DAYS} different dates; "
            f"{dataset.name} has {days}. Hold out mixes instead.",
            name="too_few_dates",
        )
    if asked or studies >= MIN_STUDIES:
        return asked or "study"
    return "time" if not dataset.provenance.published and is_dated_record(dataset, rows) else "mix"


def group_numbers(dataset: Dataset, rows: pd.DataFrame, holdout: Holdout) -> np.ndarray:
    """What a fold holds out together. Inside a split by time, that is whole mixes."""
    if holdout == "row":
        return np.arange(len(rows))
    return study_numbers(dataset, rows) if holdout == "study" else dataset.mixes[rows.index].to_numpy()


def folds(groups: np.ndarray, seed: int = 0, count: int = FOLDS) -> list[FoldRows]:
    from sklearn.model_selection import (
        GroupKFold,
    )  # slow to load, and the window starts a training without it

    splitter = GroupKFold(min(count, len(set(groups))), shuffle=True, random_state=seed)
    return list(splitter.split(groups, groups=groups))
