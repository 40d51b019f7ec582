import numpy as np
import pandas as pd

from core.common.progress import Progress
from core.models.config import ModelConfig
from core.models.training import train
from core.prediction.predictor import Predictor
from tests.small_data import CS, lab, lab_rows


def reasons_for(rows):
    dataset, config = lab(rows.reset_index(drop=True)), ModelConfig("linear")
    predictor = Predictor(dataset, config, {CS: train(dataset, CS, config, Progress())})
    return lambda **changes: [it.text for it in predictor.predict(dataset.tested.typical | changes).outside]


def test_an_age_that_only_other_mixes_reached_is_outside():
    rows = lab_rows(80, ages=(3, 7, 28, 90))
    reasons = reasons_for(rows[(rows["age"] < 90) | (rows["cement"] > 380)])
    assert reasons(cement=300.0, age=90.0) == [
        "No test combines age near 90 d or above with cement near 300 kg/m³ or below"
    ]
    assert reasons(cement=300.0, age=28.0) == reasons(cement=420.0, age=90.0) == []


def test_conditions_count_together():
    rows = lab_rows(80)
    rows["temperature"] = np.where(rows["material_source"] == "north", 60.0, 20.0)
    reasons = reasons_for(rows)
    assert reasons(material_source="north", temperature=60.0) == []
    (text,) = reasons(material_source="north", temperature=20.0)
    assert "'north'" in text and "temperature near 20 °C or below" in text


def test_an_age_that_two_tests_in_a_thousand_have_is_outside():
    reasons = reasons_for(pd.concat([lab_rows(499, ages=(7, 90)), lab_rows(2, ages=(1,))]))
    assert reasons(age=1.0) == ["Only 2 of 1,000 tests had age near 1 d or below"]
    assert reasons(age=28.0) == []  # between two ages that were tested well


def test_another_choice_than_all_the_tests_had_is_outside():
    reasons = reasons_for(lab_rows().assign(material_source="north"))
    assert reasons(material_source="south") == ["Material source is none of those tested (north)"]
