"""Fits the kernel's hyperparameters by marginal likelihood, with priors strong enough for ten mixes."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from core.common.progress import Progress
from core.learners.gaussian_process.kernel import AMPLITUDES, SINGLE, Block, Kernel, KernelInputs

_ROWS_FOR_EACH, _MAX_ROWS = 50, 2700  # the most rows that the fit uses: for each hyperparameter, and in all
_BLOCK_ROWS = 450  # blocks count as independent
_ROWS_IN_TURN, _TURNS = 20, 5  # of one mix
STEPS = 25
# Priors (mean, SD) of an axis's log length scale and logit share. A mix is tested at many ages but at one
# water content, so its own effect may change its age curve but hardly its response to the other axes.
_CURVE_AXIS = (0.7, 0.5), (0.5, 1.0)
_OTHER_AXIS = (1.2, 0.2), (1.5, 0.5)


def fit_kernel(
    inputs: KernelInputs,
    y: np.ndarray,
    order: np.ndarray,
    is_curve: Sequence[bool],
    steps: int,
    progress: Progress,
) -> Kernel:
    """The fitted kernel. `y` is standardised, and `order` keeps the rows of a study or mix together."""
    width = inputs.features.shape[1]
    has_studies = not np.array_equal(inputs.studies, inputs.mixes)
    amplitudes = {"local": 0.6, "curve": 0.3, "mix": 0.15, "linear": 0.3, "axes": 0.4, "noise": 0.15}
    amplitudes |= {"study": 0.3 if has_studies else 0.03, "study_local": 0.2 if has_studies else 0.03}
    priors = [(float(np.log(max(width, 1))) / 2, 0.7)] * width
    priors += [prior for curve in is_curve for prior in (_CURVE_AXIS if curve else _OTHER_AXIS)]
    priors += [(np.log(amplitudes[name]), 0.7) for name in AMPLITUDES]
    mean, sd = np.array(priors).T
    rows = _rows_in_turns(order, inputs.mixes)[: min(_ROWS_FOR_EACH * len(mean), _MAX_ROWS)]
    parts = np.array_split(rows, -(-len(rows) // _BLOCK_ROWS))
    blocks = [Block(inputs.take(part), y[part].astype(SINGLE)) for part in parts]
    taken = itertools.count()

    def loss(shift: np.ndarray) -> tuple[float, np.ndarray]:
        progress.report(min(next(taken) / steps, 1))
        kernel = Kernel(mean + sd * shift, width)
        values, gradients = zip(*map(kernel.loss, blocks), strict=True)
        return sum(values) + shift @ shift / 2, sum(gradients) * sd + shift

    options = {"maxfun": steps, "maxiter": steps, "ftol": 1e-4}
    best = minimize(loss, np.zeros(len(mean)), jac=True, bounds=[(-4.5, 4.5)] * len(mean), options=options)
    return Kernel(mean + sd * best.x, width)


def _rows_in_turns(order: np.ndarray, mixes: np.ndarray) -> np.ndarray:
    """`order`, in which the often tested mixes of a plant take turns.

    A block of one mix would say nothing about how much mixes differ.
    """
    turn = pd.Series(order).groupby(mixes[order]).cumcount().to_numpy() // _ROWS_IN_TURN
    kept = turn < _TURNS
    return order[kept][np.argsort(turn[kept], kind="stable")]
