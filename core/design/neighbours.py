"""Proposals against the tested mixes: their distance from them, and the mixes to compare them with."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from core.datasets.dataset import Dataset
from core.design.problem import DesignProblem
from core.learners.gaussian_process.kernel import squared_distances
from core.materials.categories import LIQUID
from core.materials.schema import is_blank
from core.mixes.air import AIR_KEY
from core.preprocessing.distance import TrainingDistance
from core.preprocessing.encoder import InputEncoder

_SIMILAR_MIXES = 5  # mixes
_MAX_MIXES = 20_000  # a larger dataset is sampled, which bounds the memory of a table of distances
_MIN_REPEATS = 10
_MAX_SCATTER = 0.05  # repeats that differ by more than this differ in something unrecorded
_CONDITION_TOLERANCE = {"C": 5.0}  # conditions in these units are the same within this much


class Neighbourhood:
    """The tested mixes by their ingredients alone, each brought to a cubic metre."""

    def __init__(self, problem: DesignProblem) -> None:
        dataset, proportioning = problem.dataset, problem.proportioning
        rows = dataset.included[dataset.included[problem.targets].notna().any(axis=1)]
        rows = rows[~dataset.mixes[rows.index].duplicated()]
        rows = rows.sample(_MAX_MIXES, random_state=0) if len(rows) > _MAX_MIXES else rows
        items = [
            item for item in dataset.inputs if item.kind == "ingredient" and rows[item.key].notna().any()
        ]
        rows = rows[[item.key for item in dataset.inputs]]
        # An amount that never varied stays as tested. Scaled, it would seem to have a very narrow range.
        self.mixes = proportioning.at_yield(rows).assign(**rows[sorted(dataset.tested.fixed)])
        self._encoder = InputEncoder.of(rows, items, dataset.material.output(problem.targets[0]))
        x = self._encoder.transform(self.mixes)
        self._distance = TrainingDistance(self._encoder, x)
        points = self._distance.points(x)
        # The 90th percentile of the nearest-neighbour distances, and at least one standard deviation.
        gaps = np.nan_to_num(KDTree(points).query(points, 2)[0][:, 1], posinf=0)  # one mix has no neighbour
        self.radius = max(1.0, float(np.quantile(gaps, 0.9)))

        by_category = {*proportioning.in_categories(*LIQUID, "water_reducer", "other_admixture")} & {
            *proportioning.by_mass
        }
        self.liquids = [
            item.key for item in items if item.key in {*by_category, *proportioning.rules.liquids}
        ]
        numeric = [self._encoder.keys[place] for place in self._distance.numeric]
        self._dry = ~np.isin(np.arange(points.shape[1]), [numeric.index(key) for key in self.liquids])
        complete = self.mixes[self.liquids].notna().all(axis=1).to_numpy()
        self._liquid_amounts = self.mixes[self.liquids].to_numpy(float)[complete]
        self._dry_points = points[complete][:, self._dry]

    def points(self, rows: pd.DataFrame) -> np.ndarray:
        """The mixes on the scale on which distances are measured."""
        return self._distance.points(self._encoder.transform(rows))

    def distance(self, points: np.ndarray) -> np.ndarray:
        return self._distance.of_points(points)

    def furthest_input(self, rows: pd.DataFrame) -> str:
        return self._distance.furthest_input(self._encoder.transform(rows))[0]

    def liquid_deviation(self, points: np.ndarray, amounts: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """How far water and admixture are outside those of similar tested mixes, in standard deviations.

        Neither may exceed the highest amount among those mixes. Both must also reach the amounts of one
        single mix: the least water of one mix with the least admixture of another would be stiffer than any
        of them.
        """
        if not self._liquid_amounts.size:
            return np.zeros(len(points))
        gaps = squared_distances(points[:, self._dry], self._dry_points)
        last = min(_SIMILAR_MIXES, len(self._liquid_amounts)) - 1
        # Choose by radius, so that mixes that differ only in water are all included.
        own, near = np.nonzero(gaps <= np.partition(gaps, last)[:, [last]] + 1e-9)
        starts = np.searchsorted(own, np.arange(len(points)))
        scale = np.maximum(self._liquid_amounts.std(axis=0), steps)
        similar = self._liquid_amounts[near]
        short = (np.maximum(similar - amounts[own] - steps / 2, 0) / scale).sum(axis=1)
        excess = np.maximum(amounts - np.maximum.reduceat(similar, starts) - steps / 2, 0) / scale
        return np.minimum.reduceat(short, starts) + excess.sum(axis=1)


def repeat_scatter(dataset: Dataset, target: str) -> float:
    """The scatter of repeated tests of one mix, as a share of the result; 0 where too few are repeated.

    Rows that only seem to be repeats would inflate it, and so shrink a margin: hence a median, and a cap.
    """
    rows = dataset.rows_for(target)
    keys = [item.key for item in dataset.inputs_for(target) if item.kind != "ingredient"]
    same = [dataset.mixes[rows.index], *(rows[key] for key in (*keys, "study") if key in rows)]
    before = rows[target].groupby(same, dropna=False).shift()
    differences = (2 * (rows[target] - before).abs() / (rows[target].abs() + before.abs())).dropna()
    differences = differences[differences > 1e-3]  # copies of one result
    return (
        min(float(differences.median() / (0.6745 * np.sqrt(2))), _MAX_SCATTER)
        if len(differences) >= _MIN_REPEATS
        else 0.0
    )


def comparable_mixes(
    problem: DesignProblem, proportions: Callable[[pd.DataFrame], Mapping[str, np.ndarray]]
) -> pd.DataFrame:
    """A row for each mix that was tested under the specification's curing.

    It has the measured results, and the `proportions` of a full cubic metre, such as its cost and GWP.
    """
    dataset, proportioning = problem.dataset, problem.proportioning
    measured = {}
    for key, item in problem.quantities.items():
        if item.kind == "output":
            fixed = problem.fixed | ({} if item.number is None else {item.along: item.number})
            rows = dataset.rows_for(item.output)
            for other in dataset.inputs_for(item.output):
                wanted, column = fixed.get(other.key), rows[other.key]
                if other.kind != "condition" or wanted is None or is_blank(wanted):
                    continue
                if isinstance(wanted, str):
                    rows = rows[column == wanted]
                elif other.key == item.along or other.unit in _CONDITION_TOLERANCE:
                    rows = rows[
                        ~((column - wanted).abs() > _CONDITION_TOLERANCE.get(other.unit, 0.01 * abs(wanted)))
                    ]
            measured[key] = rows[item.output].groupby(dataset.mixes[rows.index]).mean()
    table = pd.DataFrame(measured)
    first = dataset.included[~dataset.mixes.duplicated()].set_axis(dataset.mixes.drop_duplicates())
    # A tested mix without an air content has no more air than the data covers.
    proportioning = replace(proportioning, air=min(proportioning.air, problem.air.covered[1]))
    rows = proportioning.at_yield(first.loc[table.index, [item.key for item in dataset.inputs]])
    settings = {item.key for item in dataset.inputs if item.kind != "ingredient"}
    found = proportions(
        rows.assign(**{AIR_KEY: proportioning.air_content(rows)} if problem.air.in_rows else {})
    )
    table = table.assign(**{key: it for key, it in found.items() if key not in {*settings, *table}})
    return table.reset_index(drop=True)
