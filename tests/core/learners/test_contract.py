"""The one contract that every learner of the registry keeps."""

import threading
import time
import warnings
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from sklearn.ensemble import AdaBoostRegressor, ExtraTreesRegressor, RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from core.common.errors import Cancelled
from core.common.progress import Progress
from core.common.result_scale import ResultScale
from core.learners.aw_stacking import MEMBERS
from core.learners.base import fitted_copy, make_learner
from core.learners.registry import LEARNERS
from core.learners.standardised import SupportVectors
from core.models.metrics import scores
from core.models.training import prepare
from dao import model_cache
from tests.small_data import CS, FEW_TREES, lab, lab_rows

every_learner = pytest.mark.parametrize("model_id", LEARNERS)


@cache
def data():
    """An encoder, training rows and new rows. Both have a category and blanks."""
    rows = lab_rows(60)
    rows.loc[rows.index // 2 % 7 == 0, "sand"] = np.nan
    rows.loc[[4, 5, 100], "material_source"] = None
    encoder, sample = prepare(lab(rows), CS, rows, "mix")
    return encoder, sample.take(np.arange(80)), sample.take(np.arange(80, 120))


def untrained(model_id, seed=0):
    """A stack is kept small: its members keep the contract at full size by themselves."""
    return make_learner(model_id, data()[0], seed, FEW_TREES if LEARNERS[model_id].members else None)


@cache
def trained(model_id):
    return fitted_copy(untrained(model_id), data()[1], Progress())


@every_learner
def test_it_learns_from_categories_and_blanks(model_id):
    encoder, _, new = data()
    assert scores(new.y, trained(model_id).predict(new.x), ResultScale())["r2"] > 0.6
    north, south, unknown = (new.x.copy() for _ in range(3))
    for x, code in ((north, 0), (south, 1), (unknown, -1)):
        x[:, encoder.keys.index("material_source")] = code
    assert np.mean(trained(model_id).predict(north) - trained(model_id).predict(south)) > 2
    assert np.isfinite(trained(model_id).predict(unknown)).all()


@every_learner
def test_the_same_seed_gives_the_same_model(model_id):
    _, sample, new = data()
    again = fitted_copy(untrained(model_id), sample, Progress())
    assert again.predict(new.x) == pytest.approx(trained(model_id).predict(new.x), rel=1e-9)


@pytest.mark.parametrize(
    "model_id", ["rf", "extra-trees", "adaboost", "mlp", "xgboost", "catboost", "lightgbm"]
)
def test_another_seed_gives_another_model(model_id):
    _, sample, new = data()
    other = fitted_copy(untrained(model_id, seed=1), sample, Progress())
    assert not np.allclose(other.predict(new.x), trained(model_id).predict(new.x))


@every_learner
def test_it_cancels(model_id):
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        untrained(model_id).learn(data()[1], progress)


@pytest.mark.parametrize(
    "model_id",
    ["rf", "extra-trees", "adaboost", "gradient-boosting", "hist-gradient-boosting", "mlp", "stacking"],
)
def test_a_long_fit_cancels_half_way(model_id):
    progress = Progress(lambda done, _: done > 0.2 and progress.cancel())
    with pytest.raises(Cancelled):
        untrained(model_id).learn(data()[1], progress)


@every_learner
def test_it_survives_the_cache(model_id):
    new = data()[2]
    model_cache.save(model_id, trained(model_id))
    assert np.array_equal(model_cache.load(model_id).predict(new.x), trained(model_id).predict(new.x))


@every_learner
def test_a_row_is_predicted_the_same_alone_and_among_others(model_id):
    x = data()[2].x
    assert trained(model_id).predict(x[:1]) == pytest.approx(trained(model_id).predict(x)[:1], rel=1e-6)


@pytest.mark.parametrize("model_id", [name for name, entry in LEARNERS.items() if entry.space])
def test_both_ends_of_its_search_space_fit_and_differ(model_id):
    encoder, sample, new = data()
    ends = [
        {parameter.name: parameter.value(share) for parameter in LEARNERS[model_id].space} for share in (0, 1)
    ]
    ends[1] |= {key: 60 for key in ("n_estimators", "iterations", "max_iter", "width") if key in ends[1]}
    low, high = (fitted_copy(make_learner(model_id, encoder, 0, end), sample, Progress()) for end in ends)
    assert np.isfinite([low.predict(new.x), high.predict(new.x)]).all()
    assert not np.allclose(low.predict(new.x), high.predict(new.x))


@pytest.mark.parametrize("model_id", [name for name, entry in LEARNERS.items() if not entry.members])
def test_a_fold_with_an_empty_column_and_one_result_fits(model_id):
    encoder, sample, new = data()
    few = sample.take(np.arange(8))
    few.x[:, encoder.keys.index("sand")] = np.nan
    fitted = fitted_copy(untrained(model_id), replace(few, y=np.full(8, 30.0)), Progress())
    assert fitted.predict(new.x) == pytest.approx(30, abs=2)


def test_scaling_does_not_change_a_linear_regression():
    rows = lab_rows()
    encoder, sample = prepare(lab(rows), CS, rows, "mix")
    x = encoder.one_hot(sample.x)
    fitted = fitted_copy(make_learner("linear", encoder), sample, Progress())
    assert fitted.predict(sample.x) == pytest.approx(LinearRegression().fit(x, sample.y).predict(x))


@pytest.mark.parametrize("blanks", [False, True])
@pytest.mark.parametrize(
    ("model_id", "reference"), [("rf", RandomForestRegressor), ("extra-trees", ExtraTreesRegressor)]
)
def test_a_forest_equals_that_of_scikit_learn(model_id, reference, blanks):
    encoder, sample, new = data()
    sample = sample if blanks else replace(sample, x=np.nan_to_num(sample.x))
    settings = {"n_estimators": 15, "max_features": 0.6, "max_depth": 6, "min_samples_leaf": 2}
    ours = fitted_copy(make_learner(model_id, encoder, 3, settings), sample, Progress())
    theirs = reference(**settings, random_state=3).fit(encoder.one_hot(sample.x), sample.y)
    assert ours.predict(new.x) == pytest.approx(theirs.predict(encoder.one_hot(new.x)), rel=1e-12)
    assert ours.importances().values == pytest.approx(theirs.feature_importances_)


def test_adaboost_and_svr_equal_those_of_scikit_learn():
    encoder, sample, new = data()
    x, new_x = encoder.one_hot(sample.x), encoder.one_hot(new.x)
    ours = trained("adaboost")
    theirs = AdaBoostRegressor(DecisionTreeRegressor(max_depth=8), random_state=0)
    theirs.fit(ours.imputer_.transform(x), sample.y)
    assert ours.predict(new.x) == pytest.approx(theirs.predict(ours.imputer_.transform(new_x)))
    ours = trained("svr")
    theirs = SVR(C=10).fit(ours.scaler_.transform(x), (sample.y - ours.mean_) / ours.sd_)
    expected = ours.mean_ + ours.sd_ * theirs.predict(ours.scaler_.transform(new_x))
    assert ours.predict(new.x) == pytest.approx(expected)


@pytest.mark.parametrize("model_id", ["rf", "extra-trees", "hist-gradient-boosting"])
def test_parallel_fits_never_reset_the_warning_filters_at_once(model_id, monkeypatch):
    busy, overlaps = threading.Lock(), []

    def slow_reset():
        overlaps.append(busy.locked())
        with busy:
            time.sleep(0.005)

    monkeypatch.setattr(warnings, "resetwarnings", slow_reset)
    untrained(model_id).validated(data()[1], Progress())
    assert not any(overlaps)


def test_voting_is_the_mean_of_svr_and_the_forest():
    encoder, sample, new = data()
    fitted, _ = make_learner("voting", encoder).validated(sample, Progress())
    assert fitted.predict(new.x) == pytest.approx(
        (trained("svr").predict(new.x) + trained("rf").predict(new.x)) / 2
    )


def test_equal_stacking_weighs_the_members_of_aw_stacking_alike():
    assert LEARNERS["aw-stacking"].members == MEMBERS
    assert np.all(trained("equal-stacking").fold_weights_ == 0.25)


def test_svr_says_when_it_left_rows_out(monkeypatch):
    assert trained("svr").facts() is None
    monkeypatch.setattr(SupportVectors, "max_rows", 50)
    fitted = fitted_copy(untrained("svr"), data()[1], Progress())
    assert fitted.regressor_.shape_fit_[0] == 50
    assert fitted.facts().rows == [["Drawn at random", "50", "80"]]
