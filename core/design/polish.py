"""Moves the best mixes of a search onto the limits that bind, so that the seed does not show.

Each step solves a linear programme within a shrinking reach. Slopes come from the figures of the search,
which are smooth where there is a strength curve; the values that must pass are the final ones.
"""

from __future__ import annotations

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import block_diag, eye, hstack

from core.design.constraint import Columns, Constraint
from core.design.evaluator import MixEvaluator
from core.design.repair import MixRepair

_REACHES = (0.4, 0.25, 0.12, 0.06, 0.03, 0.012, 0.005)  # in the unit cube
_DIFFERENCE = 0.004
_MOST_RECIPES = 4  # different sets of ingredients
_SPARE, _SAFE = 0.001, 0.04  # of each bound: for rounding, and for a step in the model
_PENALTY = 20  # on a shortfall, against the weighted objectives
_TIE = 0.02
_BETWEEN = np.linspace(0, 1, 9)[1:-1]
_RETREATS = np.array([0, 0.1, 0.2, 0.3, 0.5, 1])  # shares of the way from _SPARE to _SAFE


def polished(
    points: np.ndarray, evaluator: MixEvaluator, constraints: list[Constraint], repairer: MixRepair
) -> np.ndarray:
    """Repaired points near the best of these: by the weights, for each objective, and between those."""
    values = evaluator.objectives(evaluator.columns(repairer.unrounded_rows(points), constraints))
    if not np.isfinite(values).all():
        return points[:0]
    goals, names = evaluator.problem.goals, evaluator.problem.quantities
    # Beside one objective alone, the others count just enough to settle a tie.
    alone = np.eye(len(goals))[[evaluator.is_smooth or not names[key].output for key in goals]] + _TIE
    weights = np.vstack([[it.weight for it in goals.values()], alone])
    scale = np.maximum(np.abs(values).mean(axis=0), 1e-30)
    weights = weights / weights.sum(axis=1, keepdims=True) / scale
    recipes = np.unique(points > 0, axis=0, return_inverse=True)[1].ravel()
    starts, aims = list[np.ndarray](), list[np.ndarray]()
    for aim in weights:
        order = np.argsort(values @ aim, kind="stable")
        best = order[np.sort(np.unique(recipes[order], return_index=True)[1])][:_MOST_RECIPES]
        starts, aims = [*starts, *points[best]], [*aims, *[aim] * len(best)]
    here = np.array(starts)
    free = ((here > 0) | (repairer.least_used == 0)) & [not it.choices for it in evaluator.problem.variables]
    if evaluator.is_smooth:  # each also from a start that is the same for every seed
        here, free, aims = (
            np.vstack([here, repairer.repair(np.where(free, 0.4, 0.0))]),
            np.vstack([free, free]),
            aims * 2,
        )
    for reach in _REACHES:
        here = here + _step(here, np.array(aims), free * reach, _SPARE, evaluator, constraints, repairer)
    safer = here + _step(here, np.array(aims), free * _REACHES[3], _SAFE, evaluator, constraints, repairer)
    distinct = np.unique(repairer.repair(here), axis=0, return_index=True)[1]
    here, safer, free = here[distinct], safer[distinct], free[distinct]
    # Between two mixes of the same ingredients on the same limits, the front is nearly straight.
    first, second = np.nonzero(np.triu((free[:, None] == free).all(axis=2), 1))
    here, safer = (
        np.vstack([it, *(it[first] + _BETWEEN[:, None, None] * (it[second] - it[first]))])
        for it in (here, safer)
    )
    # Rounding takes a mix on a limit across it, so each is also tried a little further inside.
    return np.unique(repairer.repair(np.vstack(here + _RETREATS[:, None, None] * (safer - here))), axis=0)


def _step(
    here: np.ndarray,
    aims: np.ndarray,
    reach: np.ndarray,
    spare: float,
    evaluator: MixEvaluator,
    constraints: list[Constraint],
    repairer: MixRepair,
) -> np.ndarray:
    def shortfalls(evaluated: Columns) -> np.ndarray:
        return np.column_stack([it.shortfall(evaluated) for it in constraints])

    count, size = here.shape
    moved = here + _DIFFERENCE * np.vstack([np.zeros(size), np.eye(size)])[:, None] * (reach > 0)
    smooth = evaluator.columns(
        repairer.unrounded_rows(moved.reshape(-1, size)), constraints if evaluator.curve else ()
    )
    objectives, slopes = (
        np.nan_to_num(it).reshape(size + 1, count, -1)
        for it in (evaluator.objectives(smooth), shortfalls(smooth))
    )
    now = shortfalls(evaluator.columns(repairer.unrounded_rows(here))) if evaluator.curve else slopes[0]
    gains = ((objectives[1:] - objectives[0]) * aims).sum(axis=2).T / _DIFFERENCE
    slopes = (slopes[1:] - slopes[0]).transpose(1, 2, 0) / _DIFFERENCE
    low = np.maximum(np.minimum(repairer.least_used - here, 0), -reach)
    found = linprog(
        np.append(gains, np.full(now.size, _PENALTY)),
        A_ub=hstack([block_diag(list(slopes)), -eye(now.size)]),
        b_ub=(-np.nan_to_num(now) - [spare if it.predicted else _SPARE for it in constraints]).ravel(),
        bounds=[
            *zip(low.ravel(), np.minimum(1 - here, reach).clip(0).ravel(), strict=True),
            *[(0, None)] * now.size,
        ],
    )
    return np.asarray(found.x[: here.size].reshape(here.shape)) if found.success else np.zeros_like(here)
