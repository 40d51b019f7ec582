"""A recipe scored on outer folds, which had no part in its fit, its choices or its interval."""

from __future__ import annotations

import time
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.dataset import Dataset
from core.errors import InputError
from core.holdout import choose_holdout, folds, group_numbers
from core.metrics import scores
from core.progress import Progress
from core.recipe import Holdout, Recipe
from core.training import shortage, train


@dataclass(frozen=True)
class Evaluation:
    recipe: Recipe
    target: str
    holdout: Holdout
    rows: pd.DataFrame  # by row id: measured, predicted, low, high, fold
    seconds: float  # of one training

    @property
    def scores(self) -> dict[str, float]:
        rows = self.rows
        inside = rows["measured"].between(rows["low"], rows["high"])[rows["low"].notna()]
        found = scores(rows["measured"].to_numpy(), rows["predicted"].to_numpy())
        return found | {"coverage": float(inside.mean())}


def evaluate(dataset: Dataset, target: str, recipe: Recipe, progress: Progress) -> Evaluation:
    if problem := shortage(dataset, target):
        raise InputError(problem)
    rows = dataset.tests(target)
    holdout = choose_holdout(dataset, rows, recipe.holdout)
    splits = folds(group_numbers(dataset, rows, holdout), recipe.seed)
    table, start = np.empty((len(rows), 4)), time.perf_counter()
    for fold, ((seen, unseen), part) in enumerate(progress.each(splits)):
        model = train(dataset, target, replace(recipe, holdout=holdout), part, rows.iloc[seen])
        # The held-out rows are of the same lab, for which the allowance would only flatter the coverage.
        found = replace(model, between_labs=0.0).estimate(rows.iloc[unseen])
        table[unseen] = np.column_stack([found.value, found.low, found.high, np.full(len(unseen), fold)])
    frame = pd.DataFrame(table, rows.index, ["predicted", "low", "high", "fold"]).assign(
        measured=rows[target]
    )
    return Evaluation(recipe, target, holdout, frame, (time.perf_counter() - start) / len(splits))
