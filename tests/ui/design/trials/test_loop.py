"""The loop of trial mixes in the real window. All results are simulated."""

import os

import openpyxl
import pandas as pd
import pytest
from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QInputDialog

from app.runtime.settings import Settings
from core.datasets.demo import mpc
from tests.messages import says
from tests.reports import pdf_text
from tests.simulated_labs import CS, Lab

# tests/benchmarks/trial_window.py sets these.
MODEL, PICTURES = os.environ.get("TRIAL_MODEL", "ridge"), os.environ.get("TRIAL_PICTURES")


def picture(window, name):
    if PICTURES:
        window.grab().save(f"{PICTURES}/{name}.png")


def enter(qtbot, editor, text):
    editor.selectAll()
    qtbot.keyClicks(editor, str(text))
    qtbot.keyClick(editor, Qt.Key.Key_Return)


def test_a_class_leads_to_a_submittal_that_cites_its_trials(
    open_window, qtbot, settle, pick_file, tmp_path, monkeypatch
):
    window = open_window(Settings(material="concrete", model=MODEL, page="design"))
    settle(window)
    page = window.page("design")
    page.panel.form.concrete.strength.choose("C30/37")
    settle(window)
    page.panel.design.click()
    settle(window)
    picture(window, "design")
    page.results.buttons["trials"].click()
    settle(window)
    view = page.area.view
    view.batch.specimen.choose("cube-150")
    for editor, text in zip(view.batch.editors["sand"], (4, 1), strict=True):
        enter(qtbot, editor, text)
    settle(window)
    picture(window, "first-round")
    assert view.headline.text() == "Cast 3 trial mixes" and "45.0 MPa on 150 mm cubes" in view.sentence.text()
    assert not view.buttons["submittal"].isVisible()
    assert page.export_buttons.isVisible() and page.export_buttons.print.isEnabled()
    for name, control in (("sheet.pdf", page.export_buttons.export), ("sheet.xlsx", view.buttons["sheet"])):
        pick_file(tmp_path / name)
        control.click()
        settle(window)
    assert says(pdf_text(tmp_path / "sheet.pdf"), "moisture_corrected", "4")

    enter(qtbot, view.results.editors[1, f"{CS}@7"], "2o")
    settle(window)
    assert "Trial 1" in view.message.text() and view.results.editors[1, f"{CS}@7"].text() == "2o"
    enter(qtbot, view.casting.editors[2, "slump"], 90)
    settle(window)
    assert "Trial 1" in view.message.text()  # while its entry is not saved
    assert view.results.editors[1, f"{CS}@7"].nextInFocusChain() is view.results.editors[2, f"{CS}@7"]
    true = [round(Lab(level=1.1).strength(it.mix), 1) for it in view.shown.series.trials]
    early = [f"{0.69 * it:.1f} {0.71 * it:.1f}" for it in true]
    for number, text in enumerate(early, start=1):
        enter(qtbot, view.results.editors[number, f"{CS}@7"], text)
    settle(window)
    picture(window, "provisional")
    assert view.sentence.text().startswith("Provisional") and not view.buttons["submittal"].isVisible()
    window.close()

    window = open_window(Settings(material="mpc", model=MODEL, page="home"))
    settle(window)
    picture(window, "home")
    window.page("home").recent.links[0].click()
    settle(window)
    view = window.page("design").area.view
    assert view.results.editors[1, f"{CS}@7"].text() == early[0].replace(".0", "")
    book = openpyxl.load_workbook(tmp_path / "sheet.xlsx")
    lines = {row[0].value: row for row in book["Trial sheet"].iter_rows()}
    for column, result in zip((2, 5, 8), true, strict=True):
        lines[f"{CS}@28"][column].value = result
        lines["slump"][column].value = 90
        lines["#cast"][column].value = pd.Timestamp("2026-11-30")
    lines["#added"][5].value = 0.3
    book.save(tmp_path / "filled.xlsx")
    pick_file(tmp_path / "filled.xlsx")
    view.buttons["load"].click()
    settle(window)
    view.details.set_open(True)
    settle(window)
    picture(window, "proven")
    assert "between Trial" in view.sentence.text() and "stop here" in view.advice.text()
    editor, offered = view.results.editors[3, f"{CS}@28"], view.buttons["submittal"].isEnabled
    enter(qtbot, editor, 451)
    settle(window)
    assert not offered() and not view.headline.isEnabled()
    enter(qtbot, editor, f"{true[2] - 7} {true[2] + 7}")
    settle(window)
    assert says(view.warnings.text(), "specimens_disagree", "Trial 3")
    editor.selectAll()
    qtbot.keyClicks(editor, str(true[2]))
    assert not offered()
    qtbot.waitUntil(offered, timeout=30_000)  # after a pause, without Return
    assert not view.warnings.text()
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("M-30", True))
    pick_file(tmp_path / "submittal.pdf")
    view.buttons["submittal"].click()
    settle(window)
    text = pdf_text(tmp_path / "submittal.pdf")
    assert all(part in text for part in ("Mix submittal", "M-30", *map(str, true), "2026-11-30"))
    assert "predicted" not in text and "USD" not in text
    view.buttons["back"].click()
    window.workspace.train()
    settle(window)
    assert window.workspace.predictor.models[CS].trial_mixes == 3
    page = window.page("design")
    page.panel.form.concrete.strength.choose("C30/37")
    settle(window)
    page.panel.design.click()
    settle(window)
    picture(window, "calibrated")
    assert view.code in page.state.text() and page.export_buttons is page.results.export_buttons


def test_an_empty_mpc_study_goes_through_two_rounds(open_window, qtbot, settle, pick_file, tmp_path):
    window = open_window(Settings(material="concrete", model=MODEL, page="home"))
    window.page("home").materials.rows["mpc"].plan.click()
    settle(window)
    area = window.page("design").area
    setup = area.setup
    assert not window.demo.isVisible() and not setup.ranges.editors["water_binder_ratio"][0].text()
    assert not window.top_bar.dataset.isVisible()  # which would name the demo
    setup.plan.click()
    settle(window)
    assert setup.ranges.messages["mgo_phosphate_ratio"].text() == "Give a range for MgO / phosphate."
    ranges = {
        "mgo_phosphate_ratio": (2.5, 6),
        "water_binder_ratio": (0.12, 0.2),
        "borax_mgo_ratio": (0.04, 0.12),
        "sand_binder_ratio": (1, 1),
        "steel_fibre_percent": (0, 2),
        "age": (1, 28),
        "temperature": (-10, -10),
    }
    for key, ends in ranges.items():
        for editor, end in zip(setup.ranges.editors[key], ends, strict=True):
            enter(qtbot, editor, end)
    setup.choosers["phosphate"].choose("ADP")
    picture(window, "ranges")
    setup.plan.click()
    settle(window)
    view, best = area.view, []
    picture(window, "mpc-first-round")
    pick_file(tmp_path / "mpc.pdf")
    view.buttons["sheet"].click()
    settle(window)
    for count in (6, 3):
        trials = view.shown.series.latest
        assert len(trials) == count and all(it.purpose for it in trials)
        for trial in trials:
            assert all(low <= trial.mix[key] <= high for key, (low, high) in ranges.items() if key != "age")
            rest = dict.fromkeys(("fly_ash_percent", "silica_fume_percent", "light_burnt_ratio"), 0)
            rows = pd.DataFrame({**trial.mix, **rest, "fibre_aspect_ratio": 65, "age": [1, 28]})
            for age, result in zip((1, 28), mpc.strengths(rows)[CS], strict=True):
                enter(qtbot, view.results.editors[trial.number, f"{CS}@{age}"], round(result, 1))
        settle(window)
        picture(window, f"mpc-results-{count}")
        best.append(view.shown.found.design.mixes[CS].iloc[0])
        assert says(view.sentence.text(), "best_tested")
        view.buttons["next"].click()
        settle(window)
        picture(window, f"mpc-next-{count}")
    assert best[1] > best[0]
    view.buttons["dataset"].click()
    settle(window)
    dataset = window.workspace.dataset
    assert not dataset.provenance.simulated and dataset.mixes.nunique() == 9
    assert dataset.rows[CS].max() == pytest.approx(best[1])
