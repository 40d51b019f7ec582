"""NSGA-III over the unit cube, for any objectives and constraints.

The operators and the niching are pymoo's. They are called on arrays, because pymoo's population objects take
longer than the models do.
"""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import moocore
import numpy as np
from pymoo.algorithms.moo.nsga3 import HyperplaneNormalization, associate_to_niches, niching
from pymoo.operators.crossover.sbx import cross_sbx
from pymoo.operators.mutation.pm import mut_pm
from pymoo.util.ref_dirs import get_reference_directions
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from core.common.progress import Progress

POPULATION = 100
OFFSPRING = 200  # in each generation: a model predicts many mixes at once almost as quickly as a few
MAX_FRONT_SIZE = 150
_CROSSOVER = 0.6  # a mix halfway between two tested ones is seldom near either, so it is often skipped
_DIFFERENTIAL = 0.25  # the share of offspring that move along the difference between two other points
_PATIENCE = 4  # generations
_GAIN = 1.01  # the growth of the hypervolume in those, for which the search goes on
_PROBES = 4000  # random points that estimate a gain in hypervolume
_REFERENCE = 1.1  # of the hypervolume, where 1 is the worst of the first generation

# For each point: its objectives, to be minimised, and by how much it breaks the limits (0: not at all).
# The objectives of a point that breaks them may be NaN.
Evaluate = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Nsga3Result:
    points: np.ndarray  # every feasible point that no other beats
    values: np.ndarray  # their objectives
    closest: np.ndarray  # the point that breaks the limits least
    evaluations: int
    hypervolume: tuple[float, ...]  # by generation
    spacing: tuple[float, ...]

    @cached_property
    def front(self) -> np.ndarray:
        """At most MAX_FRONT_SIZE of the points, evenly spread; none if nothing was feasible."""
        return self.points[thinned(self.values)]


def search(
    evaluate: Evaluate,
    repair: Callable[[np.ndarray], np.ndarray],
    starts: np.ndarray,
    objectives: int,
    seed: int,
    generations: int,
    progress: Progress,
    watch: Callable[[Nsga3Result], object] | None = None,
    smooth: bool = False,
) -> Nsga3Result:
    """`watch` is called after each generation. A `smooth` problem is left once its front hardly improves."""
    random, archive = np.random.default_rng(seed), Archive(starts.shape[1], objectives)
    survival = _Survival(objectives, random)
    points, values, violation = starts[:0], np.empty((0, objectives)), np.empty(0)
    offspring = archive.unseen(repair(starts))
    volumes: list[float] = []
    spacings: list[float] = []
    while True:
        progress.report(len(volumes) / generations)
        new_values, new_violation = evaluate(offspring)
        archive.add(offspring, new_values, new_violation)
        points, values = np.vstack([points, offspring]), np.vstack([values, new_values])
        violation = np.append(violation, new_violation)
        kept = survival.survivors(values, violation)
        points, values, violation = points[kept], values[kept], violation[kept]
        scaled = archive.scaled()
        volumes.append(hypervolume(scaled))
        spacings.append(_spacing(scaled))
        outcome = Nsga3Result(
            archive.front,
            archive.values,
            points[[violation.argmin()]],
            archive.count,
            tuple(volumes),
            tuple(spacings),
        )
        offspring = archive.unseen(repair(_offspring(points, violation, random)))
        settled = (
            smooth and len(volumes) > 2 * _PATIENCE and 0 < volumes[-1] < _GAIN * volumes[-1 - _PATIENCE]
        )
        if len(volumes) == generations or not len(offspring) or settled:
            return outcome
        if watch:
            watch(outcome)


def unbeaten(values: np.ndarray) -> np.ndarray:
    """The positions of the points that no other beats in every objective."""
    return values.argmin(axis=0) if values.shape[1] == 1 else np.flatnonzero(moocore.is_nondominated(values))


def hypervolume(scaled: np.ndarray) -> float:
    """The hypervolume of scaled objectives, as a share of the box between 0 and the reference point."""
    return (
        float(moocore.hypervolume(scaled / _REFERENCE, ref=np.ones(scaled.shape[1]))) if len(scaled) else 0.0
    )


def _spacing(scaled: np.ndarray) -> float:
    """The standard deviation of the city-block distance from each point to the next (Schott, 1995)."""
    return float(KDTree(scaled).query(scaled, [2], p=1)[0].std()) if len(scaled) > 1 else math.nan


class Archive:
    """Keeps the front of all that was evaluated: NSGA-III itself keeps only points near its directions."""

    def __init__(self, variables: int, objectives: int) -> None:
        self.count = 0
        self.front, self.values = np.empty((0, variables)), np.empty((0, objectives))
        self._seen: set[bytes] = set()

    def unseen(self, points: np.ndarray) -> np.ndarray:
        """The distinct points that have not been evaluated."""
        places = {point.tobytes(): place for place, point in enumerate(points)}
        new = [name for name in places if name not in self._seen]
        self._seen.update(new)
        return points[[places[name] for name in new]]

    def scaled(self) -> np.ndarray:
        return (self.values - self._best) / self._span

    def add(self, points: np.ndarray, values: np.ndarray, violation: np.ndarray) -> None:
        if not self.count:
            known = np.ma.masked_invalid(values)
            self._best, span = known.min(axis=0).filled(0), known.ptp(axis=0).filled(0)
            self._span = np.where(span > 0, span, 1.0)
        self.count += len(points)
        if (feasible := violation <= 0).any():
            points = np.vstack([self.front, points[feasible]])
            values = np.vstack([self.values, values[feasible]])
            kept = unbeaten(values)
            self.front, self.values = points[kept], values[kept]


class _Survival:
    """Feasible points first, by their front and then by reference direction; the rest by their violation."""

    def __init__(self, objectives: int, random: np.random.Generator) -> None:
        self._random, self._scale = random, HyperplaneNormalization(objectives)
        self._directions = reference_directions(objectives)

    def survivors(self, values: np.ndarray, violation: np.ndarray) -> np.ndarray:
        feasible = np.flatnonzero(violation <= 0)
        if len(feasible) <= POPULATION or values.shape[1] == 1:
            return np.lexsort((values[:, 0], violation))[:POPULATION]
        values = values[feasible]
        ranks = moocore.pareto_rank(values)
        cut = np.sort(ranks)[POPULATION - 1]
        taken, last = np.flatnonzero(ranks < cut), np.flatnonzero(ranks == cut)
        with warnings.catch_warnings():  # or pymoo would turn off all warnings for the process
            self._scale.update(values, np.flatnonzero(ranks == ranks.min()))
        niches, distances, _ = associate_to_niches(
            values, self._directions, self._scale.ideal_point, self._scale.nadir_point
        )
        counts = np.bincount(niches[taken], minlength=len(self._directions))
        more = niching(
            last, POPULATION - len(taken), counts, niches[last], distances[last], random_state=self._random
        )
        return feasible[np.append(taken, last[more])]


def _offspring(points: np.ndarray, violation: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """New points, by binary tournament, simulated binary crossover and polynomial mutation."""
    variables, each = points.shape[1], np.ones((OFFSPRING // 2, 1))
    low, high = np.zeros(variables), np.ones(variables)
    first, second = random.integers(len(points), size=(2, 2, len(each)))
    parents = points[np.where(violation[second] < violation[first], second, first)]
    crossed = cross_sbx(parents, low, high, 15 * each, each / 2, each / 2, random_state=random)
    children = np.where(random.random(each.shape) < _CROSSOVER, crossed, parents).reshape(-1, variables)
    eta, share = np.full((2, len(children)), [[20], [min(0.5, 2 / variables)]])
    children = mut_pm(children, low, high, eta, share, at_least_once=False, random_state=random)
    # The difference between two good mixes points along the limits, which a change of one ingredient breaks.
    one, other = points[random.integers(len(points), size=(2, len(children)))]
    moved = parents.reshape(-1, variables) + random.uniform(0.1, 0.6, (len(children), 1)) * (one - other)
    return np.where(random.random((len(children), 1)) < _DIFFERENTIAL, moved.clip(0, 1), children)


def thinned(values: np.ndarray) -> np.ndarray:
    """Positions of at most MAX_FRONT_SIZE points.

    They are the best in each objective, then those that add most hypervolume, then farthest-point picks.
    """
    if len(values) <= MAX_FRONT_SIZE:
        return np.arange(len(values))
    points = (values - values.min(axis=0)) / np.maximum(np.ptp(values, axis=0), 1e-30)
    taken = list(dict.fromkeys(points.argmin(axis=0)))
    probes = _REFERENCE * np.random.default_rng(0).random((_PROBES, points.shape[1]))
    beats = np.ones((len(probes), len(points)), bool)
    for probe, column in zip(probes.T, points.T, strict=True):
        beats &= probe[:, None] >= column
    open_probes = ~beats[:, taken].any(axis=1)
    gains = beats[open_probes].sum(axis=0)
    while gains.any() and len(taken) < 0.6 * MAX_FRONT_SIZE:
        taken.append(gains.argmax())
        covered = open_probes & beats[:, taken[-1]]
        gains -= beats[covered].sum(axis=0)
        open_probes &= ~covered
    gap = cdist(points, points[taken]).min(axis=1)
    while len(taken) < MAX_FRONT_SIZE:
        taken.append(gap.argmax())
        gap = np.minimum(gap, cdist(points, points[taken[-1:]])[:, 0])
    return np.sort(taken)


def reference_directions(objectives: int) -> np.ndarray:
    """The finest Das-Dennis reference directions that do not outnumber the population."""
    parts = max(n for n in range(1, POPULATION) if math.comb(n + objectives - 1, n) <= POPULATION)
    return get_reference_directions("das-dennis", objectives, n_partitions=parts)
