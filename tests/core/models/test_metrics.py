import math

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from core.common.result_scale import ResultScale
from core.models.metrics import scores


def test_scores_agree_with_scikit_learn_and_scipy():
    random = np.random.default_rng(0)
    measured = random.normal(20, 15, 200)  # some are negative, as a mass loss can be
    predicted = 0.8 * measured + random.normal(3, 4, 200)
    expected = {
        "r2": metrics.r2_score(measured, predicted),
        "rmse": metrics.root_mean_squared_error(measured, predicted),
        "mse": metrics.mean_squared_error(measured, predicted),
        "mae": metrics.mean_absolute_error(measured, predicted),
        "mape": 100 * metrics.mean_absolute_percentage_error(measured, predicted),
        "correlation": stats.pearsonr(measured, predicted).statistic,
        "sd_ratio": stats.tstd(predicted) / stats.tstd(measured),
    }
    found = scores(measured, predicted, ResultScale())
    assert {key: found[key] for key in expected} == pytest.approx(expected)


def test_bands_are_shares_of_the_measurement():
    found = scores(
        np.array([100, 100, 100, -100, 100.0]), np.array([110, 85, 125, -131, 100.0]), ResultScale()
    )
    assert [found[f"within_{band}"] for band in (10, 20, 30)] == [0.4, 0.6, 0.8]


@pytest.mark.parametrize(
    ("measured", "predicted", "undefined"),
    [
        ([0, 1, 2], [1, 1, 3], {"mape"}),
        ([0.1, 0.1, 0.1], [1, 2, 3], {"r2", "correlation", "sd_ratio"}),
        ([1, 2, 3], [0.1, 0.1, 0.1], {"correlation"}),
    ],
)
def test_what_is_undefined_is_nan(measured, predicted, undefined):
    found = scores(np.array(measured, float), np.array(predicted, float), ResultScale())
    assert {key for key, value in found.items() if math.isnan(value)} == undefined
