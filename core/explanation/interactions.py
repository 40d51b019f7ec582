"""Interactions between pairs of inputs: the Shapley interaction index, on the SHAP background."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from core.common.parallel import in_parallel
from core.common.progress import Progress
from core.explanation.context import ExplanationContext
from core.explanation.shapley import background, differing
from core.models.model import Model

ROWS = 100
INPUTS = 12  # an interaction is shared between its two inputs, so a weak input has no strong one
_DRAWS = 64  # of a background row and a coalition, for each test
Pair = tuple[str, str]
NONE_VARIED_TOGETHER = (
    "No two inputs were varied together in the tests, so the data cannot show an interaction."
)


@dataclass(frozen=True, eq=False)
class Interactions:
    """The joint effect of each pair of `keys` beyond the sum of its parts, for the context's first tests.

    This is the whole effect of the pair. The shap library splits it into two equal halves.
    """

    context: ExplanationContext
    keys: tuple[str, ...]
    values: np.ndarray  # a row for each test, and a column for each of `pairs`

    @classmethod
    def empty(cls, context: ExplanationContext, keys: Sequence[str]) -> Interactions:
        return cls(context, tuple(keys), np.empty((0, len(keys) * (len(keys) - 1) // 2)))

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def pairs(self) -> list[Pair]:
        return [
            (self.keys[a], self.keys[b]) for a, b in zip(*np.triu_indices(len(self.keys), 1), strict=True)
        ]

    @cached_property
    def strength(self) -> dict[Pair, float]:
        """The mean absolute interaction of each pair that varied together in the tests, greatest first.

        For any other pair, the value comes from the form of the model and not from the data.
        """
        sizes = zip(self.pairs, np.abs(self.values).mean(axis=0).tolist(), strict=True)
        tested = [(pair, size) for pair, size in sizes if self.context.varied_together(*pair)]
        return dict(sorted(tested, key=lambda entry: -entry[1]))

    @property
    def unranked(self) -> int:
        """The number of pairs that never varied together."""
        return len(self.pairs) - len(self.strength)

    @property
    def additive(self) -> bool:
        """Whether every interaction that the tests can show is negligible."""
        return max(self.strength.values(), default=0.0) <= 0.005 * self.context.predictions.std()

    def of(self, pair: Pair) -> np.ndarray:
        return self.values[:, self.pairs.index(pair if pair in self.pairs else (pair[1], pair[0]))]

    def extended(self, count: int, progress: Progress) -> Interactions:
        context, rows = self.context, range(len(self), count)
        places = np.array([context.position(key) for key in self.keys])
        calls = [partial(_interactions, context.model, context.x[row], places, row) for row in rows]
        return Interactions(context, self.keys, np.vstack([self.values, *in_parallel(calls, progress)]))


def _interactions(
    model: Model, x: np.ndarray, places: np.ndarray, seed: int, progress: Progress
) -> np.ndarray:
    """Each pair's interaction for one test, from second differences around shared random coalitions.

    An input joins a coalition with a probability that is itself uniform, which gives the index's weights
    (Owen).
    """
    progress.check()
    random, references = np.random.default_rng(seed), background(model)
    references = np.tile(references, (max(1, _DRAWS // len(references)), 1))
    probabilities = (random.permutation(len(references)) + random.random(len(references))) / len(references)
    joined = random.random(references.shape) < probabilities[:, None]

    first, second = np.triu_indices(len(places), 1)
    singles = np.eye(len(x), dtype=bool)[places]
    flips = np.vstack([np.zeros(len(x), bool), singles, singles[first] | singles[second]])
    differs = differing(x, references)[:, places]
    both = differs[:, first] & differs[:, second]
    reference, flip = np.nonzero(np.hstack([np.ones((len(references), 1), bool), differs, both]))
    value = np.zeros((len(references), len(flips)))
    value[reference, flip] = model.predict_scaled(
        np.where(joined[reference] ^ flips[flip], x, references[reference])
    )

    none, one, two = np.split(value, [1, 1 + len(places)], axis=1)
    sign = np.where(joined[:, places], -1, 1)
    return (both * sign[:, first] * sign[:, second] * (two - one[:, first] - one[:, second] + none)).mean(
        axis=0
    )
