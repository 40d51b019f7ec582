import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from core.common.progress import Progress
from core.learners import gp
from core.learners.base import fitted_copy, make_learner
from core.learners.gaussian_process import kernel
from core.learners.gaussian_process.grid import MonotoneGrid
from core.models.training import prepare
from tests.small_data import CS, lab, lab_rows

RANDOM = np.random.default_rng(0)
MIXES = np.arange(300) // 3
INPUTS = kernel.KernelInputs(
    RANDOM.normal(size=(100, 3))[MIXES], RANDOM.normal(size=(300, 2)).round(), MIXES, MIXES // 10
)
Y, HYPERPARAMETERS = RANDOM.normal(size=300), RANDOM.normal(-0.3, 0.3, 3 + 4 + len(kernel.AMPLITUDES))


def test_the_gradient_is_the_slope_of_the_loss():
    def loss(hyperparameters):
        return kernel.Kernel(hyperparameters, 3).loss(kernel.Block(INPUTS.take(slice(60)), Y[:60]))

    assert loss(HYPERPARAMETERS)[1] == pytest.approx(
        approx_fprime(HYPERPARAMETERS, lambda at: loss(at)[0], 1e-6), abs=1e-3
    )


def test_the_weights_and_the_loss_use_the_same_covariance():
    covariance = kernel.Kernel(HYPERPARAMETERS, 3)
    with_y, without = (covariance.loss(kernel.Block(INPUTS, y))[0] for y in (Y, 0 * Y))
    assert Y @ covariance.weights(INPUTS, Y, Progress()) == pytest.approx(2 * (with_y - without), rel=1e-3)


@pytest.mark.parametrize("length", [-2.0, 4.0])
def test_single_precision_holds_for_repeated_tests_without_scatter(length):
    tests, y = INPUTS.take(np.arange(3000) % 300), np.sin(INPUTS.features[np.arange(3000) % 300, 0])
    extreme = kernel.Kernel(np.array([length] * 3 + [2.0, 5.0] * 2 + [2.6, 2, -5, -5, -5, 2, 2.2, -5.1]), 3)
    assert np.isfinite(extreme.weights(tests, y, Progress())).all()
    assert np.isfinite(
        extreme.loss(kernel.Block(tests.take(slice(450)), y[:450].astype(np.float32)))[1]
    ).all()


def test_any_values_on_the_grid_become_monotone_and_monotone_ones_stay():
    grid = MonotoneGrid(INPUTS.axes, [1, -1])
    noise, steps = RANDOM.normal(size=(len(grid.points), 1)), np.linspace(-5, 5, 41)
    axes = np.array(list(itertools.product(steps, steps)))
    values = grid.at(lambda _: noise, np.zeros(len(axes), int), axes).reshape(41, 41)
    assert np.diff(values, axis=0).min() > -1e-12
    assert np.diff(values, axis=1).max() < 1e-12
    planes, mixes = (grid.points @ [2.0, -3.0])[:, None] + np.arange(3000), np.array([2999, 0, 1500])
    (found,) = grid.at(lambda part: planes[:, part], mixes, np.tile([0.3, -0.7], (3, 1)))
    assert found == pytest.approx(2.7 + mixes)


def test_a_large_dataset_is_subsampled_without_losing_a_mix(monkeypatch):
    monkeypatch.setattr(gp, "MAX_ROWS", 40)
    rows = lab_rows(30, ages=(3, 7, 28, 90))
    encoder, sample = prepare(lab(rows), CS, rows, "mix")
    fitted = fitted_copy(make_learner("gp", encoder), sample, Progress())
    assert len(fitted.centres_) == 30
    assert np.abs(fitted.predict(sample.x) - sample.y).mean() < 2


def test_a_study_that_reads_high_is_not_taken_for_a_better_mix():
    rows = lab_rows(60, studies=6)
    encoder, sample = prepare(lab(rows), CS, rows, "study")
    odd = sample.studies == 0
    fitted = fitted_copy(make_learner("gp", encoder), replace(sample, y=sample.y + 15 * odd), Progress())
    assert np.mean(fitted.predict(sample.x[odd]) - sample.y[odd]) < 5
