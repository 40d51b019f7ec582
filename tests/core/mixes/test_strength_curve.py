"""The strength curve, on labs that follow Bolomey's law, which is not its own."""

import numpy as np
import pandas as pd
import pytest

from core.materials.own_ingredients import own_ingredient
from core.materials.registry import glossary_input
from core.mixes.strength_curve import StrengthCurve

CLAY = own_ingredient("Clay", "pozzolan")
INPUTS = [*map(glossary_input, ("cement", "water", "recycled_aggregate", "age")), CLAY]


def lab(count, seed, k=1.0, loss=0.0):
    draw = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {"cement": draw.uniform(270, 420, count), "water": draw.uniform(165, 190, count), "age": 28.0}
    )
    rows[CLAY.key], rows["recycled_aggregate"] = np.resize([0.0, 70], count), np.resize([0.0, 0, 800], count)
    ratio = (rows["cement"] + k * rows[CLAY.key]) / rows["water"]
    return rows, 21 * (ratio - 0.5) * (1 - loss * rows["recycled_aggregate"] / 800)


def updated(rows, strengths):
    return StrengthCurve.usual(INPUTS).updated(rows, strengths, rows.index.to_series(), INPUTS)


def test_strength_falls_with_water_and_air_and_rises_with_age():
    mix, curve = {"cement": 350.0, "water": 175.0, "age": 28.0}, StrengthCurve.usual(INPUTS)
    assert 33 < curve.strength(mix)[0] < 41
    for change in ({"water": 190.0}, {"age": 7.0}, {"air_content": 6.0}):
        assert curve.strength(mix | change) < curve.strength(mix)
    assert np.isnan(curve.strength(mix | {"cement": 0.0})).all()


@pytest.mark.parametrize(("k", "loss"), [(0.3, 0), (1.3, 0), (1, 0.2)])
def test_a_labs_tests_move_it(k, loss):
    (rows, truth), curve = lab(40, 1, k, loss), updated(*lab(12, 0, k, loss))
    assert np.abs(curve.strength(rows) / truth - 1).mean() < 0.04
    assert (curve.sd(rows) < 0.4 * StrengthCurve.usual(INPUTS).sd(rows)).all()


def test_one_wrong_result_does_not_bend_it():
    rows, truth = lab(30, 0)
    curve = updated(rows, truth.mask(truth.index == 3, truth / 10))
    assert np.abs(curve.strength(rows) / truth - 1).mean() < 0.05
