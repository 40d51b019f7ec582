"""Loads the slow libraries, off the GUI thread and after the window is up."""

from __future__ import annotations

import gc
import importlib

from app.runtime.startup import load_scikit_learn
from core.learners.registry import LEARNERS, problem_with


def load_training_libraries() -> None:
    """Import what is needed to ask for a model, so that it can train while the rest is imported."""
    importlib.import_module("app.lab.calibrated")


def load_libraries() -> None:
    """Import the rest, and exclude their objects from garbage collection."""
    load_scikit_learn()
    load_training_libraries()
    for module in (
        "app.reports.prediction_export",
        "app.reports.figure_export",
        "app.reports.explanation",
        "app.design.designs",
        "app.history.saving",
        "app.reports.sheet",
        "app.reports.history",
    ):
        importlib.import_module(module)
    for model_id in LEARNERS:
        problem_with(model_id)
    gc.freeze()
