from dataclasses import replace

from PyQt5.QtWidgets import QAction, QLabel

from app.datasets.catalogue import add_dataset
from app.lab.trials import add_trial
from app.runtime.settings import Settings
from tests.mpc_study import CENTRE, CS, study
from tests.ui.predict.test_page import retype
from ui.importing import start_import
from ui.widgets.contents_dialog import ContentsDialog


def open_study(open_window, settle):
    settings = Settings(page="predict", material="mpc", model="ridge", datasets={"mpc": "winter"})
    window = open_window(settings)
    window.page("predict").predict.click()
    settle(window)
    return window, window.page("predict")


def test_the_form_opens_in_the_cold_with_all_its_inputs_in_view(open_window, settle, qtbot):
    window = open_window(Settings(page="predict", material="mpc"))
    window.resize(1280, 680)
    settle(window)
    form = window.page("predict").form
    assert (form.mix()["temperature"], len(form.editors)) == (-10, 14)
    assert all(it.visibleRegion().boundingRect() == it.rect() for it in form.editors.values())
    for typed, shows_days in (("6 h", False), ("6", True)):
        retype(qtbot, form.editors["age"], typed)
        assert ("days" in [label.text() for label in form.findChildren(QLabel)]) == shows_days


def test_kept_curves_and_the_map_follow_the_form(open_window, settle, qtbot):
    add_dataset(study())
    window, page = open_study(open_window, settle)
    curve, tab = page.results.curve, page.results.map
    curve.keep.click()
    retype(qtbot, page.form.editors["water_binder_ratio"], "18 %")
    settle(window)
    assert [line.name for line in curve.plot.lines] == ["W/B 0.18", "W/B 0.14"]
    curve.against.choose("temperature")
    settle(window)
    assert [len(items.measured.data) for items in curve.plot.mixes[:2]] == [1, 3]

    page.results.tabs.setCurrentWidget(tab)
    qtbot.keyClicks(tab.level, "70")
    settle(window)
    wet = tab.table.cells.rows
    assert curve.choices().levels == {CS: 70}
    assert tab.chart.chart.title == "Compressive strength over temperature and age"
    retype(qtbot, page.form.editors["water_binder_ratio"], "0.12")
    settle(window)
    assert float(tab.table.cells.rows[-1][1].split()[0]) < float(wet[-1][1].split()[0])


def test_a_saved_study_opens_with_its_own_model_and_trials(
    open_window, settle, pick_file, tmp_path, monkeypatch
):
    add_trial(add_dataset(study()), CENTRE | {"age": 2.0}, {CS: 72.0})
    window, page = open_study(open_window, settle)
    sent = page.results.prediction.results[CS]
    pick_file(path := tmp_path / "winter.mixwright")
    next(it for it in window.findChildren(QAction) if "colleague" in it.text()).trigger()
    settle(window)
    window.findChild(ContentsDialog).ok.click()
    settle(window)
    window.close()

    monkeypatch.setenv("MIXWRIGHT_HOME", str(tmp_path / "colleague"))
    window = open_window(Settings(model="lasso"))
    start_import(window.workspace, window, path)  # as a drop does
    settle(window)
    window.page("predict").predict.click()
    settle(window)
    found = window.page("predict").results.prediction.results[CS]
    assert (found.value, found.low, found.model.trial_mixes) == (sent.value, sent.low, 1)
    window.workspace.select_dataset("concrete-yeh")
    assert window.workspace.config.key == window.workspace.settings.model == "lasso"
    settle(window)


def test_the_form_opens_on_a_mix_that_was_tested_in_the_cold(open_window, settle):
    dataset = study()
    rows = dataset.rows.assign(temperature=10.0)
    unusual = rows["mgo_phosphate_ratio"] == rows["mgo_phosphate_ratio"].max()
    rows.loc[unusual, "temperature"] = -10.0
    add_dataset(replace(dataset, rows=rows))
    mix = open_study(open_window, settle)[1].form.mix()
    assert (mix["temperature"], mix["mgo_phosphate_ratio"]) == (-10, rows["mgo_phosphate_ratio"].max())
