"""Every model id. Importing this loads no ML library."""

from __future__ import annotations

import importlib
import sys
from dataclasses import dataclass
from functools import cache

from core.errors import InputError


@dataclass(frozen=True)
class Entry:
    label: str
    source: str  # "module:Class" of a core.learners.base.Learner
    libraries: tuple[str, ...] = ()  # native ones, which may fail to load


_BOOSTERS = ("xgboost", "catboost", "lightgbm")

LEARNERS = {
    "aw-stacking": Entry("AW-stacking", "core.learners.aw_stacking:AwStacking", _BOOSTERS),
    "rf": Entry("Random forest", "core.learners.forests:RandomForest"),
    "xgboost": Entry("XGBoost", "core.learners.boosters:XGBoost", ("xgboost",)),
    "catboost": Entry("CatBoost", "core.learners.boosters:CatBoost", ("catboost",)),
    "lightgbm": Entry("LightGBM", "core.learners.boosters:LightGBM", ("lightgbm",)),
}
DEFAULT_MODEL = "aw-stacking"


def entry_for(model_id: str) -> Entry:
    if model_id not in LEARNERS:
        raise InputError(f"There is no model '{model_id}'. Choose from: {', '.join(LEARNERS)}.")
    return LEARNERS[model_id]


def problem_with(model_id: str) -> str:
    """Why a model cannot run on this computer, or ""."""
    entry = entry_for(model_id)
    failure = next(filter(None, map(_load_failure, entry.libraries)), "")
    return f"{entry.label} is off: {failure}" if failure else ""


@cache
def _load_failure(library: str) -> str:
    try:
        importlib.import_module(library)
    except Exception as error:  # without libomp, XGBoost and LightGBM raise other things than ImportError
        remedy = " Run 'brew install libomp' and start again." if sys.platform == "darwin" else ""
        return f"{library} does not load ({' '.join(str(error).split())[:160]}).{remedy}"
    return ""
