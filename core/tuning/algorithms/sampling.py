"""Grids, random search and simulated annealing."""

from __future__ import annotations

import itertools
import math

import numpy as np

from core.tuning.algorithms.base import Proposals, SearchTask

_ROUNDS = 4  # of the adaptive grid


def uniform(task: SearchTask) -> Proposals:
    while True:
        yield task.random.random(task.dimensions)


def grid(task: SearchTask) -> Proposals:
    """The smallest grid that fills the budget, shuffled so that unused points fall at random."""
    width = np.ones(task.dimensions)
    points = _cell_centres(width / 2, width, _steps(task, width, task.budget))
    for point in itertools.cycle(task.random.permutation(points)):  # noqa: UP028 - cycle() has no send()
        yield point


def adaptive_grid(task: SearchTask) -> Proposals:
    """About four grids, each around the best cell so far, dividing the coarsest axes first."""
    centre, width = np.full(task.dimensions, 0.5), np.ones(task.dimensions)
    best, lowest = centre, math.inf
    while True:
        steps = _steps(task, width, max(3, task.budget // _ROUNDS))
        for point in task.random.permutation(_cell_centres(centre, width, steps)):
            if (loss := (yield point)) < lowest:
                best, lowest = point, loss
        # The next grid spans the best cell and a margin, in case the minimum lies just over its edge.
        width = np.where(steps > 1, width * np.minimum(0.6, 1.7 / steps), width)
        centre = np.clip(best, width / 2, 1 - width / 2)


def annealing(task: SearchTask) -> Proposals:
    """Metropolis steps, whose length and temperature both fall geometrically over the budget."""
    current = task.random.random(task.dimensions)
    losses = [current_loss := (yield current)]
    while True:
        spent = min(1, len(losses) / task.budget)
        step = 0.35 * 0.1**spent * task.random.standard_normal(task.dimensions)
        candidate = np.abs((current + step + 1) % 2 - 1)  # reflected at the bounds
        losses.append(loss := (yield candidate))
        # Scaled by the interquartile range of the losses, so that the output's unit does not matter.
        temperature = 0.3 * 0.01**spent * float(np.subtract(*np.percentile(losses, [75, 25])))
        if loss - current_loss <= temperature * task.random.exponential():
            current, current_loss = candidate, loss


def _steps(task: SearchTask, width: np.ndarray, points: int) -> np.ndarray:
    """The number of grid steps in each dimension that gives at least `points` points."""
    most = np.array(
        [parameter.high - parameter.low + 1 if parameter.whole else math.inf for parameter in task.space]
    )
    steps = np.ones(task.dimensions, int)
    while steps.prod() < points and (steps < most).any():
        steps[np.argmax(np.where(steps < most, width / steps, -1))] += 1
    return steps


def _cell_centres(centre: np.ndarray, width: np.ndarray, steps: np.ndarray) -> np.ndarray:
    cells = np.indices(tuple(steps)).reshape(len(steps), -1).T
    return centre + width * ((cells + 0.5) / steps - 0.5)
