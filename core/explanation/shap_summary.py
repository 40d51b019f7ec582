"""Shapley values of many tests."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from core.common.parallel import in_parallel
from core.common.progress import Progress
from core.explanation import shapley
from core.explanation.context import ExplanationContext
from core.explanation.trees import tree_values

_BUDGET = 28  # coalitions for each background row


@dataclass(frozen=True, eq=False)
class ShapSummary:
    """The contributions for the context's first tests: a row for each test, a column for each input."""

    context: ExplanationContext
    values: np.ndarray
    exact: np.ndarray  # for each row

    @classmethod
    def empty(cls, context: ExplanationContext) -> ShapSummary:
        return cls(context, np.empty((0, context.x.shape[1])), np.empty(0, bool))

    def __len__(self) -> int:
        return len(self.values)

    @property
    def row_ids(self) -> pd.Index:
        return self.context.tests.index[: len(self)]

    @property
    def predictions(self) -> np.ndarray:
        return self.context.predictions[: len(self)]

    @property
    def basis(self) -> str:
        return self.context.basis(len(self), bool(self.exact.all()))

    @cached_property
    def importance(self) -> dict[str, float]:
        """The mean absolute contribution of each input, greatest first."""
        sizes = {key: float(np.abs(self.of(key)).mean()) for key in self.context.inputs}
        return dict(sorted(sizes.items(), key=lambda entry: -entry[1]))

    def of(self, key: str) -> np.ndarray:
        return self.values[:, self.context.position(key)]

    def column(self, key: str) -> np.ndarray:
        return self.context.column(key)[: len(self)]

    def first(self, count: int) -> ShapSummary:
        return ShapSummary(self.context, self.values[:count], self.exact[:count])

    def extended(self, count: int, progress: Progress) -> ShapSummary:
        """A summary of `count` tests in all. A row's values do not depend on when it is added."""
        context, done = self.context, len(self)
        model, references = context.model, shapley.background(context.model)
        x, predictions = context.x[done:count], context.predictions[done:count]
        values = tree_values(model, x, progress)
        # Tree SHAP ignores clipping and calibration. Rows that those change do not add up, and are redone.
        exact = shapley.adds_up(model, context.baseline, values, predictions)
        rest = np.flatnonzero(~exact).tolist()
        budget = shapley.budget_for(model, _BUDGET)
        calls = [
            partial(shapley.shapley_values, model, x[row], references, budget, done + row) for row in rest
        ]
        for row, per_reference in zip(rest, in_parallel(calls, progress), strict=True):
            values[row], exact[row] = per_reference.mean(axis=0), shapley.is_exact(x[row], references, budget)
        shapley.check_sums(model, context.baseline, values, predictions)
        return ShapSummary(context, np.vstack([self.values, values]), np.append(self.exact, exact))
