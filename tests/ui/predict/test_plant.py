from dataclasses import replace

import pytest

from app.datasets import catalogue
from app.datasets.quality_settings import remember_settings
from app.runtime.settings import Settings
from core.datasets.usual_mixes import mixes_by_code
from core.quality.settings import QualitySettings
from tests.messages import says
from tests.simulated_plant import simulated_plant


def test_a_mix_code_is_predicted_for_today_and_from_its_early_result(open_window, settle, qtbot):
    plant = catalogue.add_dataset(replace(simulated_plant(loads=300), name="plant"))
    own = plant.rows[plant.rows["mix"] == "M2"].groupby("age")["compressive_strength"].mean()
    remember_settings("plant", QualitySettings(specified={"M2": 0.85 * own[28]}))
    window = open_window(
        Settings(page="predict", material="concrete", model="lightgbm", datasets={"concrete": "plant"})
    )
    page = window.page("predict")
    page.picker.codes.choose("M2")
    page.predict.click()
    settle(window)
    assert page.form.mix() == pytest.approx(mixes_by_code(plant)["M2"]) and page.form.mix()["age"] == 28
    assert "later results from earlier ones" in page.results.accuracy.text()
    assert "December 2024" in page.results.basis.text()

    early = page.results.early
    qtbot.keyClicks(early.strength, f"{0.7 * own[7]:.1f}")
    settle(window)
    assert 0.65 < float(early.figure.text().split()[0]) / own[28] < 0.85
    assert "chance of a result under the specified" in early.lines.text()

    page.form.editors["cement"].clear()
    qtbot.keyClicks(page.form.editors["cement"], "500")
    early.age.clear()
    qtbot.keyClicks(early.age, "56")
    settle(window)
    assert page.picker.codes.currentData() == ""
    assert "new mix" in page.results.basis.text()
    assert says(early.lines.text(), "early_result_too_late")
