from dataclasses import replace

import pandas as pd
import pytest
from PyQt5.QtCore import QPoint, Qt
from PyQt5.QtWidgets import QApplication, QFileDialog, QMessageBox

from app.datasets import catalogue
from app.runtime.settings import Settings
from core.common.progress import Progress
from core.datasets.provenance import DEMO_MARK
from tests.messages import says
from tests.plant_data import plant_data
from tests.published_files import made_up_li_files


@pytest.fixture
def window(open_window, settle):
    plant = plant_data(count=30)
    rows = pd.concat([plant.rows, plant.rows.head(1)], ignore_index=True)
    catalogue.add_dataset(replace(plant, rows=rows))
    window = open_window(Settings(page="data", datasets={"concrete": "plant"}))
    settle(window)
    return window


@pytest.fixture
def page(window):
    return window.page("data")


def dialog():
    return QApplication.activeModalWidget()


def column(page, key):
    view = page.rows.table.rows.view
    at = [item.key for item in view.columns].index(key)
    return [page.rows.table.model().index(row, at).data() for row in range(len(view.ids))]


def test_filter_sort_edit_and_undo(qtbot, window, page, settle):
    rows, table = page.rows, page.rows.table
    assert page.counts.text() == "31 measured tests · 15 mixes"
    qtbot.keyClicks(rows.query, "age = 28")
    header = table.horizontalHeader()
    strength = QPoint(header.sectionViewportPosition(2) + 20, 10)
    qtbot.mouseClick(header.viewport(), Qt.LeftButton, pos=strength)
    settle(window)
    shown = [float(cell) for cell in column(page, "compressive_strength")]
    assert (rows.count.text(), shown) == ("15 of 31 rows", sorted(shown))

    window.workspace.set_units("US")
    settle(window)
    table.selectRow(0)
    row_id, before = table.current_id(), window.workspace.dataset.rows
    rows.edit.click()
    dialog().editors["compressive_strength"].setText("-5")
    dialog().ok.click()
    assert "must be at least 0" in dialog().problem.text()
    dialog().editors["compressive_strength"].setText("10000")
    dialog().ok.click()
    settle(window)
    changed = window.workspace.dataset.rows.compare(before)
    assert changed.shape == (1, 2)  # the other cells are not rounded by their trip through US units
    assert changed.loc[row_id].iloc[0] == pytest.approx(68.948, abs=0.001)
    assert (column(page, "compressive_strength")[-1], table.current_id()) == ("10000", row_id)

    rows.undo.click()
    settle(window)
    assert window.workspace.dataset.rows.equals(before)
    assert (rows.undo.isEnabled(), rows.redo.isEnabled()) == (False, True)
    rows.query.setText("granite > 1")
    settle(window)
    assert (rows.remark.text(), table.isEnabled()) == ("No column is named 'granite'.", False)


def test_add_a_row_and_exclude_what_a_check_found(window, page, settle):
    rows = page.rows
    rows.table.selectRow(2)
    rows.add.click()
    dialog().editors["age"].setText("56")
    dialog().ok.click()
    settle(window)
    assert dialog().problem.text() == "Give at least one result."
    dialog().editors["compressive_strength"].setText("47,5")
    dialog().ok.click()
    settle(window)
    dataset = window.workspace.dataset
    assert dataset.mix(31) == dataset.mix(2) | {"age": 56}
    assert (dataset.rows.loc[31, "compressive_strength"], rows.table.selected_ids()) == (47.5, [31])

    page.checks.buttons["duplicate"].click()
    settle(window)
    rows.table.selectAll()
    assert rows.remark.text() == "Repeats row 1."
    rows.exclude.click()
    dialog().ok.click()
    settle(window)
    assert window.workspace.dataset.rows["excluded"].dropna().to_dict() == {30: "Duplicates"}
    assert "duplicate" not in page.checks.buttons
    rows.only.choose("excluded")
    settle(window)
    rows.table.selectAll()
    rows.include.click()
    settle(window)
    assert len(window.workspace.dataset.included) == 32


def test_append_rename_and_delete(window, page, settle, monkeypatch, pick_file, tmp_path):
    plant_data(seed=1).rows.to_csv(tmp_path / "june.csv", index=False)
    pick_file(tmp_path / "june.csv")
    page.append.click()
    settle(window)
    dialog().confirm.click()
    settle(window)
    assert page.rows.count.text() == "43 of 43 rows"
    assert says(page.source.toPlainText(), "rows_appended", "32", "43", "june.csv")

    page.rename.click()
    for name in ("concrete-yeh", "<b>Plant & 2</b>"):
        dialog().answer.setText(name)
        dialog().ok.click()
        settle(window)
    assert page.name.text() == window.workspace.dataset.name == "<b>Plant & 2</b>"

    for answer, left in ((QMessageBox.No, "<b>Plant & 2</b>"), (QMessageBox.Yes, "concrete-yeh")):
        monkeypatch.setattr(QMessageBox, "exec", lambda _, answer=answer: answer)
        page.delete.click()
        settle(window)
        assert page.name.text() == left
    assert not any(info.own for info in catalogue.list_datasets())


def test_a_demo_is_edited_as_a_copy_that_stays_marked(window, page, settle, pick_file, tmp_path):
    window.workspace.select_material("rubber-pva")
    settle(window)
    page.rows.table.selectRow(0)
    assert not any(control.isEnabled() for control in (page.rows.add, page.rows.edit, page.rows.exclude))
    assert not any(control.isVisible() for control in (page.append, page.rename, page.delete))
    page.copy.click()
    dialog().ok.click()
    settle(window)
    assert (page.name.text(), window.demo.text()) == ("rubber-pva-demo copy", DEMO_MARK)
    assert page.rows.add.isEnabled()
    for control in (page.export_buttons.export, page.statistics.save):
        pick_file(tmp_path / "out.csv")
        control.click()
        settle(window)
        assert set(pd.read_csv(tmp_path / "out.csv")["note"]) == {DEMO_MARK}

    page.tabs.setCurrentIndex(2)
    for name, tab in page.figures.items():
        page.figure.choose(name)
        settle(window)
        assert tab.view.chart.simulated
    tab.columns.item(0).setCheckState(Qt.Unchecked)
    tab.result.choose("flexural_strength")
    settle(window)
    assert tab.view.chart.table.columns.tolist() == ["Water / binder", "Age (d)", "Flexural strength (MPa)"]
    assert window.minimumSizeHint().width() <= 1280
    assert window.minimumSizeHint().height() <= 680


def test_offline_the_published_files_are_picked_by_hand(window, page, settle, monkeypatch, tmp_path):
    window.workspace.select_material("rubber")
    assert says(page.message.text(), "download_needed")
    assert page.download.isVisible()
    page.download.click()
    getting = dialog()
    settle(window)
    assert "CC BY 4.0" in getting.credit.text()
    assert "Then pick what you downloaded" in getting.problem.text()
    files = [str(path) for path in made_up_li_files(tmp_path)]
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: (files, ""))
    getting.pick.click()
    settle(window)
    assert (dialog(), page.name.text(), page.rows.add.isEnabled()) == (None, "rubber-li", False)
    assert "Li, He and Liu" in page.source.toPlainText()


def test_one_click_on_the_home_page_gets_a_dataset(window, settle, monkeypatch, tmp_path):
    made_up_li_files(tmp_path)
    monkeypatch.setenv("MIXWRIGHT_MIRROR", str(tmp_path))
    window.page("home").materials.rows["rubber"].get.click()
    settle(window)
    assert (dialog(), window.workspace.dataset.name) == (None, "rubber-li")
    assert "CC BY 4.0" in window.status.currentMessage()


def test_the_window_says_that_the_store_is_damaged(home, open_window):
    (home / "mixwright.sqlite").write_bytes(b"not a store" * 99)
    window = open_window()
    assert says(window.problem.text(), "store_damaged")
    window.close()
    assert (home / "mixwright.sqlite").read_bytes() == b"not a store" * 99


def test_concrete_world_is_the_default_once_it_is_downloaded(open_window, shared, monkeypatch):
    monkeypatch.setenv("MIXWRIGHT_MIRROR", str(shared / "datasets" / "published"))
    catalogue.get_published("concrete-world", Progress())
    assert open_window(Settings(material="concrete")).workspace.dataset_name == "concrete-world"
    chosen = Settings(material="concrete", datasets={"concrete": "concrete-yeh"})
    assert open_window(chosen).workspace.dataset_name == "concrete-yeh"
