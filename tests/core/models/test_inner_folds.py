"""No learner of the registry splits a group, whether to validate, to blend, to stop early or to tune.

All rows of a study share one result here, and no two studies do. So the results that a fit is given show
whether it has whole studies, however they have been scaled.
"""

from functools import cache, wraps

import catboost
import lightgbm
import numpy as np
import pytest
import xgboost
from sklearn.base import RegressorMixin
from sklearn.tree import BaseDecisionTree

from core.common.progress import Progress
from core.learners.base import Learner, learner_class
from core.learners.registry import LEARNERS
from core.models.config import ModelConfig, Tuning
from core.models.training import prepare, train
from core.tuning.search import tune
from tests.small_data import CS, lab, lab_rows, quick

STUDIES, ROWS_PER_STUDY = 20, 6


@cache
def dataset():
    """The results are random, but a model that has seen a study can recognise it by its sand."""
    rows = lab_rows(STUDIES * ROWS_PER_STUDY // 2, studies=STUDIES)
    study = rows["study"].factorize()[0]
    results = np.random.default_rng(0).normal(40, 8, STUDIES)
    return lab(rows.assign(sand=650.0 + 12 * study, **{CS: results[study]}))


def subclasses(parent):
    return {found for child in parent.__subclasses__() for found in (child, *subclasses(child))}


def row_splitting_options(estimator):
    """The options with which a library would hold out single rows inside its own fit."""
    params = estimator.get_params(deep=False)
    stopping = "early_stopping" if "early_stopping" in params else "n_iter_no_change"
    options = [name for name in (stopping, "oob_score", "eval_fraction") if params.get(name)]
    return [*options, *params.keys() & {"cv"}]


@pytest.fixture
def fits(monkeypatch):
    """For each fit of a learner or of a library's regressor: its name, results and row-splitting options."""
    recorded = []

    def spy(owner, name, describe):
        original = getattr(owner, name)

        @wraps(original)
        def record(*args, **kwargs):
            recorded.append((f"{owner.__name__}.{name}", *describe(*args)))
            return original(*args, **kwargs)

        monkeypatch.setattr(owner, name, record)

    for model_id in LEARNERS:
        learner_class(model_id)  # imports it, and the regressors that it uses
    for owner in subclasses(Learner):
        for step in {"learn", "learn_kernel", "learn_weights"} & set(vars(owner)):
            spy(owner, step, lambda _, sample, *rest: (sample.y, []))
    for owner in {*subclasses(RegressorMixin), catboost.CatBoostRegressor}:
        if hasattr(owner, "fit") and not issubclass(owner, BaseDecisionTree):  # trees get bootstrap samples
            spy(owner, "fit", lambda estimator, x, y, *rest: (y, row_splitting_options(estimator)))
    for library in (xgboost, lightgbm):
        spy(library, "train", lambda _, table, *rest: (table.get_label(), []))
    return recorded


def assert_whole_studies(fits):
    for name, results, options in fits:
        assert not options, f"{name} holds out single rows"
        assert set(np.unique(results, return_counts=True)[1]) == {ROWS_PER_STUDY}, f"{name} splits a study"
    assert sum(len(results) < STUDIES * ROWS_PER_STUDY for _, results, _ in fits) >= 5, "no folds were seen"


@pytest.mark.parametrize("model_id", LEARNERS)
def test_training_keeps_studies_whole_and_reports_no_skill_on_random_results(model_id, fits):
    model = train(dataset(), CS, quick(model_id), Progress())
    assert_whole_studies(fits)
    assert model.validation.scores["r2"] < 0.2


@pytest.mark.parametrize("model_id", [key for key, entry in LEARNERS.items() if entry.space or entry.members])
def test_tuning_keeps_studies_whole(model_id, fits):
    encoder, sample = prepare(dataset(), CS, dataset().rows, "study")
    tune(encoder, sample, ModelConfig(model_id), Tuning("random", 1), Progress())
    assert_whole_studies(fits)


@pytest.mark.parametrize(("mixes", "searches"), [(60, 6), (400, 1)])
def test_only_the_folds_of_a_large_table_share_hyperparameters_and_gain_no_skill_by_it(mixes, searches, fits):
    rows = lab_rows(mixes)
    rows[CS] = np.random.default_rng(0).normal(40, 8, mixes).repeat(2)
    model = train(lab(rows), CS, ModelConfig("auto"), Progress())
    assert [name for name, *_ in fits].count("GaussianProcess.learn_kernel") == searches
    assert model.validation.scores["r2"] < 0.05


def test_the_distance_behind_an_interval_is_never_to_a_repeat_of_the_same_mix():
    model = train(lab(lab_rows(ages=(28, 28, 28))), CS, ModelConfig("ridge"), Progress())
    assert model.validation.distance.min() > 0
