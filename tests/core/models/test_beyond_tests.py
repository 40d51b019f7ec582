import pandas as pd
import pytest

from core.common.progress import Progress
from core.models.config import ModelConfig
from core.models.training import train
from tests.small_data import CS, lab, lab_rows, quick

MIX = {"cement": 350.0, "water": 175.0, "sand": 750.0, "material_source": "南 [1], b", "age": 28.0}


def estimate(model, **changes):
    return model.estimate(pd.DataFrame(MIX | changes))


@pytest.mark.parametrize("model_id", ["auto", "rf"])
@pytest.mark.parametrize("ages", [(7, 28), (28,)])
def test_strength_falls_before_the_earliest_test_and_is_less_sure(model_id, ages):
    model = train(lab(lab_rows(ages=ages)), CS, quick(model_id), Progress())
    found = estimate(model, age=[0, 1, 3, 28])
    assert found.value / found.value[-1] == pytest.approx([0, 0.34, 0.6, 1], abs=0.05)
    assert found.sd[1] > 1.5 * found.sd[-1]


@pytest.mark.parametrize("model_id", ["auto", "rf"])
def test_the_interval_of_a_mix_far_leaner_than_any_tested_reaches_down_to_its_strength(model_id):
    rows = lab_rows(80)
    model = train(lab(rows[rows["water"] < 0.55 * rows["cement"]]), CS, ModelConfig(model_id), Progress())
    found, truth = estimate(model, cement=[200, 350], water=[200, 175]), 110 / 8
    assert found.low[0] < truth < found.value[0]
    assert found.value[1] - found.low[1] == pytest.approx(found.high[1] - found.value[1])
