"""Trial mixes in the window for a lab that has tests already, or changes its mind."""

from PyQt5.QtWidgets import QMessageBox

from app.datasets.catalogue import add_dataset
from app.runtime.settings import Settings
from app.trials.listing import saved_series
from tests.mpc_study import CS, study
from tests.plant_data import plant_data
from tests.ui.design.trials.test_loop import enter, picture
from ui.lab.dialog import LabDialog


def test_my_lab_plans_on_a_study_and_a_new_goal_keeps_its_results(open_window, qtbot, settle, monkeypatch):
    add_dataset(study())
    window = open_window(Settings(material="mpc", model="ridge", datasets={"mpc": "winter"}, units="US"))
    window.top_bar.lab.click()
    settle(window)
    window.findChild(LabDialog).plan.click()
    settle(window)
    area = window.page("design").area
    assert [it.text() for it in area.setup.ranges.editors["water_binder_ratio"]] == ["0.12", "0.18"]
    picture(window, "study-ranges")
    area.setup.plan.click()
    settle(window)
    view = area.view
    assert "expected improvement" in view.sentence.text()
    enter(qtbot, view.results.editors[1, f"{CS}@28"], 20000)
    settle(window)
    picture(window, "study-result")
    assert view.headline.text().startswith("20,000 psi")
    view.buttons["change"].click()
    settle(window)
    enter(qtbot, area.setup.requirements.editors[CS][0], 15000)
    area.setup.plan.click()
    settle(window)
    assert "20,000 psi" in view.advice.text() and len(saved_series()) == 2
    monkeypatch.setattr(QMessageBox, "exec", lambda _: QMessageBox.StandardButton.Yes)
    view.buttons["delete"].click()
    settle(window)
    assert len(saved_series()) == 1 and window.page("design").panel.isVisible()


def test_a_plant_goes_from_the_form_straight_to_a_narrower_bracket(open_window, settle):
    add_dataset(plant_data())
    window = open_window(
        Settings(material="concrete", model="gp", page="design", datasets={"concrete": "plant"})
    )
    settle(window)
    page = window.page("design")
    page.panel.form.code.specimen.choose("cube-150")
    page.trials.click()
    settle(window)
    picture(window, "plant-first-round")
    lean, _, rich = page.area.view.shown.series.trials
    assert lean.expected < page.area.view.shown.series.strength.required < rich.expected < 1.6 * lean.expected
