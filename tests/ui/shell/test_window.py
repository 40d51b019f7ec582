import os
import shutil
import subprocess
import sys
from pathlib import Path

import PyQt5
import pytest
from PyQt5.QtCore import QEvent
from PyQt5.QtWidgets import QDialog, QLabel, QMessageBox, QWidget

from app.datasets import catalogue
from app.runtime import backup, startup
from app.runtime.settings import Settings
from dao.store.datasets import Store
from tests.messages import says
from tests.published_files import made_up_li_files
from tests.small_data import CS, lab, lab_rows
from ui.shell.application import show_error
from ui.shell.pages import PAGES
from ui.shell.screen_fit import fit_to_screen

FIRST_PAINT = """
import os, sys
import main, ui.workspace
from PyQt5.QtWidgets import QApplication
def report(workspace):
    heavy = {"pandas", "sklearn", "scipy", "matplotlib", "catboost", "xgboost", "lightgbm"} & set(sys.modules)
    ratio = QApplication.primaryScreen().devicePixelRatio()
    print(QApplication.platformName(), workspace.parent().isVisible(), ratio, *heavy, flush=True)
    os._exit(0)
ui.workspace.Workspace.start = report
main.main()
"""


def test_the_window_is_up_before_any_slow_library_and_150_percent_stays_150(qapp):
    found = subprocess.run(
        [sys.executable, "-c", FIRST_PAINT],
        cwd=Path(__file__).parents[3],
        env=os.environ | {"QT_SCREEN_SCALE_FACTORS": "1.5", "QT_FONT_DPI": "96"},
        capture_output=True,
        text=True,
    )
    assert found.stdout.split() == [qapp.platformName(), "True", "1.5"], found.stderr


def test_the_tab_key_goes_through_a_form_before_its_button(open_window, settle):
    window = open_window(Settings(page="predict"))
    predict, design = window.page("predict"), window.page("design").panel
    settle(window)
    for start, fields, end in (
        (predict.reset, list(predict.form.editors.values()), predict.predict),
        (design.save, design.form.requirements.editors["compressive_strength"], design.design),
    ):
        passed = [start]
        while passed[-1] is not end:
            passed.append(passed[-1].nextInFocusChain())
        assert [widget for widget in passed if widget in fields] == fields


def test_a_page_that_needs_more_room_scrolls_and_the_window_keeps_its_size(window, settle):
    size, page = window.size(), window.stack.currentWidget()
    bars = window.page_area.horizontalScrollBar(), window.page_area.verticalScrollBar()
    assert not any(bar.isVisible() for bar in bars)
    page.layout().addWidget(large := QWidget())
    large.setMinimumSize(1400, 800)
    settle(window)
    assert window.size() == size and all(bar.isVisible() for bar in bars) and page.width() >= 1400
    window.show_page("history")
    settle(window)
    assert not any(bar.isVisible() for bar in bars)


def test_a_window_or_dialog_larger_than_the_screen_is_fitted_to_it(qtbot, qapp):
    qtbot.addWidget(dialog := QDialog())
    room = qapp.primaryScreen().availableGeometry()
    dialog.setGeometry(room.adjusted(50, 50, 300, 300))
    fit_to_screen(dialog)
    assert room.contains(dialog.geometry()) and dialog.width() > 0.95 * room.width()


def test_a_material_without_its_download_offers_it_on_the_page(open_window, settle, monkeypatch, tmp_path):
    made_up_li_files(tmp_path)
    monkeypatch.setenv("MIXWRIGHT_MIRROR", str(tmp_path))
    window = open_window(Settings(material="rubber", page="predict"))
    assert window.offer.isVisible()
    window.offer.download.click()
    settle(window)
    assert window.workspace.dataset.name == "rubber-li" and not window.offer.isVisible()


def test_an_unexpected_error_is_shown_and_logged(window, monkeypatch, caplog):
    shown = []
    monkeypatch.setattr(QMessageBox, "exec", lambda box: shown.append(box.text()))
    show_error(KeyError, KeyError("<b>odd</b>"), None)
    assert "<b>odd</b>" in shown[0]
    assert "Unexpected error" in caplog.text
    assert window.isVisible()


def test_damaged_settings_fall_back_one_by_one(home):
    (home / "settings.json").write_text('{"units": "US", "page": 7}')
    assert Settings.load() == Settings(units="US")


@pytest.mark.skipif(sys.platform != "win32", reason="other systems can wait for less than a millisecond")
def test_a_thread_that_waits_for_the_gil_does_not_spin(qapp):
    assert 0.001 <= sys.getswitchinterval() < 0.005


@pytest.mark.skipif(sys.platform != "linux", reason="Qt's xcb plugin is Linux's")
def test_missing_system_libraries_are_named(monkeypatch):
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.delenv("QT_QPA_PLATFORM", raising=False)
    monkeypatch.setitem(startup.XCB_PACKAGES, "libnot-there.so.4", "libnot-there4")
    assert "libnot-there4" in startup.prepare_for_qt()


def test_a_restore_in_another_copy_is_shown_on_returning_to_the_window(open_window, settle, qapp, tmp_path):
    Store(tmp_path / "other.sqlite").add(lab(lab_rows(8)))
    catalogue.add_dataset(lab())
    window = open_window(Settings(datasets={"concrete": "lab"}))
    assert len(window.workspace.dataset.rows) == 60
    backup.restore(tmp_path / "other.sqlite")
    qapp.sendEvent(window, QEvent(QEvent.Type.WindowActivate))
    settle(window)
    assert len(window.workspace.dataset.rows) == 16


@pytest.mark.skipif(sys.platform == "win32", reason="links need an administrator there")
def test_the_window_opens_when_installed_under_a_chinese_name(qapp, tmp_path):
    installed, folder = Path(PyQt5.__file__).parent, tmp_path / "张三" / "PyQt5"
    shutil.copytree(installed, folder, copy_function=os.symlink)
    found = subprocess.run(
        [sys.executable, "-c", FIRST_PAINT],
        cwd=Path(__file__).parents[3],
        env=os.environ | {"PYTHONPATH": str(folder.parent)},
        capture_output=True,
        text=True,
    )
    assert found.stdout.split()[:2] == [qapp.platformName(), "True"], found.stderr


def test_no_page_goes_on_loading_a_dataset_that_cannot_be_read(open_window, settle):
    catalogue.add_dataset(lab())
    with Store.instance().database.transaction() as connection:
        connection.exec_driver_sql("UPDATE parts SET rows = x'00'")
    window = open_window(Settings(datasets={"concrete": "lab"}, page="predict"))
    assert says(window.problem.text(), "store_damaged")
    for key in PAGES:
        window.show_page(key)
        settle(window)
        shown = [label.text() for label in window.findChildren(QLabel) if label.isVisible()]
        assert (key, "Loading…" in shown) == (key, False)


def test_a_prediction_of_six_outputs_fits_a_small_laptop(open_window, settle):
    rows = lab_rows(15)
    shares = {
        "slump": 3,
        "flexural_strength": 0.1,
        "splitting_strength": 0.08,
        "elastic_modulus": 0.8,
        "charge_passed": 90,
    }
    catalogue.add_dataset(lab(rows.assign(**{key: rows[CS] * share for key, share in shares.items()})))
    window = open_window(Settings(datasets={"concrete": "lab"}, page="predict", model="ridge", units="US"))
    window.workspace.train()
    settle(window)
    assert len(window.page("predict").results.cards) == 6
    assert window.minimumSizeHint().width() <= 1280 and window.minimumSizeHint().height() <= 680
