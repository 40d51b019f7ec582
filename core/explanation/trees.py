"""The shap library's tree algorithm, for the models whose trees split on the typed inputs themselves."""

from __future__ import annotations

import numpy as np

from core.common.progress import Progress
from core.explanation.shapley import background
from core.learners.boosters import LightGBM, XGBoost
from core.models.model import Model

_ROWS_AT_ONCE = 4  # the algorithm holds the GIL, so long calls would freeze the window


def tree_values(model: Model, x: np.ndarray, progress: Progress) -> np.ndarray:
    """The exact Shapley values of the learner's trees, or NaN where the algorithm does not apply.

    The values of a choice's columns of 0 and 1 do not sum to the value of the choice.
    """
    if not isinstance(model.learner, LightGBM | XGBoost) or model.encoder.choices:
        return np.full(x.shape, np.nan)
    import shap

    trees = model.learner.booster_
    explainer = shap.TreeExplainer(trees, background(model), feature_perturbation="interventional")
    pieces = np.split(x, range(_ROWS_AT_ONCE, len(x), _ROWS_AT_ONCE))
    # The caller checks each row's sum, and against the whole model rather than its trees.
    return np.vstack(
        [explainer.shap_values(piece, check_additivity=False) for piece, _ in progress.each(pieces)]
    )
