"""Random forest and extra trees, built from scikit-learn's trees."""

from __future__ import annotations

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.tree import DecisionTreeRegressor, ExtraTreeRegressor

from core.common.progress import Progress
from core.learners.base import Importances, Learner, TrainingSet


class Forest:
    """The same trees as RandomForestRegressor grows from this seed, or ExtraTreesRegressor if `extra`.

    Those classes cannot be cancelled between trees. They also reset the process's warning filters around each
    tree, and two threads that do so at once lose the filters and flood stderr.
    """

    def __init__(self, seed: int, extra: bool, n_estimators: int = 100, **tree_settings: Any) -> None:
        self.seed, self.extra, self.n_estimators, self.tree_settings = (
            seed,
            extra,
            n_estimators,
            tree_settings,
        )

    def fit(self, x: np.ndarray, y: np.ndarray, progress: Progress) -> Self:
        x, y = np.asarray(x, np.float32), np.ascontiguousarray(y, float)
        has_blanks = not np.isfinite(x).all()  # a tree handles blanks only if it checks its input
        tree_class = ExtraTreeRegressor if self.extra else DecisionTreeRegressor
        seeds = np.random.RandomState(self.seed).randint(np.iinfo(np.int32).max, size=self.n_estimators)
        self.trees = []
        for seed, _ in progress.each(seeds.tolist()):
            tree = tree_class(**self.tree_settings, random_state=seed)
            counts = None if self.extra else _bootstrap_counts(len(y), seed)
            self.trees.append(tree.fit(x, y, sample_weight=counts, check_input=has_blanks))
        return self

    def predict(self, x: np.ndarray) -> np.ndarray:
        # For a few rows, a tree's own `predict` spends most of its time on checking them.
        x = np.ascontiguousarray(x, np.float32)
        return sum((tree.tree_.predict(x)[:, 0] for tree in self.trees), np.zeros(len(x))) / len(self.trees)

    def importances(self) -> np.ndarray:
        """Each column's share of the decrease in impurity; all 0 if no tree has a split."""
        total = np.sum([tree.feature_importances_ for tree in self.trees], axis=0)
        return total / (total.sum() or 1.0)


class RandomForest(Learner):
    defaults: ClassVar[dict[str, Any]] = {"n_estimators": 100}
    extra: ClassVar[bool] = False

    def learn(self, sample: TrainingSet, progress: Progress) -> None:
        forest = Forest(self.seed, self.extra, **self.settings)
        self.forest_ = forest.fit(self.encoder.one_hot(sample.x), sample.y, progress)

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self.forest_.predict(self.encoder.one_hot(x))

    def importances(self) -> Importances | None:
        return Importances(self.forest_.importances())


class ExtraTrees(RandomForest):
    extra = True


def _bootstrap_counts(rows: int, seed: int) -> np.ndarray:
    """How often each row is drawn into a bootstrap sample."""
    return np.bincount(np.random.RandomState(seed).randint(0, rows, rows), minlength=rows)
