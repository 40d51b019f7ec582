"""The leaderboard on concrete-yeh, against a plain loop over the same models, folds and settings.

python -m tests.benchmarks.leaderboard [MODEL ...]     every model, or these
python -m tests.benchmarks.leaderboard window [MODEL ...]     the window's longest stall meanwhile
"""

import os
import sys
import tempfile
import time

import numpy as np

from app.models.comparison import score_configs
from app.models.leaderboard import Leaderboard
from core.common.progress import Progress
from core.evaluation.cv_settings import CVSettings
from core.evaluation.cv_splits import make_splits
from core.learners.base import make_learner
from core.learners.registry import LEARNERS
from core.models.config import ModelConfig
from core.models.training import prepare
from tests.benchmarks.tasks import CS, load
from ui.libraries import load_libraries


def plain_loop(models):
    """One model and fold after another. A stack still spreads its own fits over the cores."""
    splits, found = make_splits(load("concrete-yeh"), CS, CVSettings()), {}
    for model in models:
        errors = []
        for part in splits.parts:
            encoder, training_set = prepare(splits.dataset, CS, part.train, splits.holdout)
            learner = make_learner(model, encoder)
            learner.learn(training_set, Progress())
            learner.predict(training_set.x)  # for the training scores
            errors.append(learner.predict(encoder.transform(part.test)).clip(0) - part.test[CS])
        found[model] = np.sqrt(np.mean(np.concatenate(errors) ** 2))
    return found


def leaderboard(models):
    splits = make_splits(load("concrete-yeh"), CS, CVSettings())
    ranked = Leaderboard.of(splits, score_configs(splits, list(map(ModelConfig, models)), Progress())).ranked
    return {one.config.model: one.scores["rmse"] for one in ranked}


def timed(name, run, models):
    wall, processor = time.perf_counter(), time.process_time()
    found = run(models)
    wall, processor = time.perf_counter() - wall, time.process_time() - processor
    print(f"{name:12}{wall:8.2f} s{processor:8.1f} s of processor time", flush=True)
    return found, wall, processor


def window(models):
    from tests.benchmarks.window import Driver

    driver = Driver()
    driver.settle()
    driver.window.show_page("models")
    tab = driver.window.page("models").compare
    tab.models.tick(*models)
    driver.settle()
    tab.start.click()
    seconds, stall = driver.settle()
    print(f"{tab.table.rowCount()} models in {seconds:.0f} s; longest stall {1000 * stall:.0f} ms")
    driver.window.close()


def main(models):
    if models[0] == "window":
        return window(models[1:] or list(LEARNERS))
    load_libraries()
    shared, wall, processor = timed("Leaderboard", leaderboard, models)
    _, repeat, _ = timed("Repeat", leaderboard, models)
    plain, plain_wall, plain_processor = timed("Plain loop", plain_loop, models)
    for model, rmse in shared.items():
        print(f"{model:24}RMSE {rmse:.2f} MPa")
        assert np.isclose(rmse, plain[model]), f"sharing changed {model}"
    print(f"{wall / plain_wall:.0%} of the plain loop's time (target 60%)")
    print(f"{processor / plain_processor:.0%} of its processor time")
    return wall > 0.6 * plain_wall or repeat >= 2


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["MIXWRIGHT_HOME"]:
        sys.exit(main(sys.argv[1:] or list(LEARNERS)))
