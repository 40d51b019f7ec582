from dataclasses import replace

import pandas as pd
import pytest
from PyQt5.QtCore import QMimeData, QPointF, Qt, QUrl
from PyQt5.QtGui import QDropEvent
from PyQt5.QtWidgets import QLabel, QPushButton

from app.datasets import catalogue
from app.datasets.quality_settings import remembered_settings
from app.importing import Source, read
from app.runtime.settings import Settings
from core.materials.registry import get_material
from core.quality.scope import Scope
from tests.concrete_plant import concrete_plant
from tests.messages import says
from tests.reports import pdf_text
from tests.simulated_plant import register, simulated_plant
from tests.table_files import read_dataset
from tests.ui.page_checks import visible
from ui.importing import start_import
from ui.importing.dialog import ImportDialog
from ui.importing.drop_and_paste import DropAndPaste
from ui.quality.specified_dialog import SpecifiedDialog
from ui.quality.specimen_edits import CorrectionDialog, LoadDialog
from ui.quality.specimens_dialog import SpecimensDialog
from ui.widgets.change_dialog import TextDialog


@pytest.fixture
def open_page(open_window, settle):
    def open_it(dataset):
        catalogue.add_dataset(dataset)
        window = open_window(
            Settings(page="quality", material="concrete", datasets={"concrete": dataset.name})
        )
        settle(window)
        return window, window.page("quality")

    return open_it


def test_from_a_shift_to_a_load_and_a_report(open_page, settle, qtbot, pick_file, tmp_path):
    plant = simulated_plant(loads=400, days=150, drop=0.12, drop_day=100, mixes=3)
    window, page = open_page(replace(plant, rows=plant.rows.iloc[:-1]))
    assert page.attention.points[0].headline.startswith("Down 1")
    assert window.minimumSizeHint().width() <= 1280 and window.minimumSizeHint().height() <= 680

    page.tabs.setCurrentIndex(1)
    page.mixes.choose(Scope("M2", ""))
    settle(window)
    plot = page.evidence.plots["strength"]
    row_id = plot.chart.points["y"].idxmax()
    spot = plot.plot.getViewBox().mapViewToScene(QPointF(*plot.chart.points.loc[row_id, ["x", "y"]]))
    qtbot.mouseClick(plot.plot.viewport(), Qt.LeftButton, pos=plot.plot.mapFromScene(spot))
    assert plant.rows.at[row_id, "sample"] in page.evidence.load.text()
    assert "Cement" in page.evidence.weights.text()

    pick_file(tmp_path / "load.pdf")
    page.evidence.for_customer.click()
    settle(window)
    assert f"ticket {plant.rows.at[row_id, 'sample']}" in pdf_text(tmp_path / "load.pdf")

    page.period.choose(30)
    settle(window)
    assert page.mixes.scope.mix == "M2" and sum(one.tests for one in page.quality.mixes) < 120
    pick_file(tmp_path / "q.pdf")
    page.export_buttons.export.click()
    settle(window)
    assert "cast from 30 April 2024" in pdf_text(tmp_path / "q.pdf")


def test_a_name_counts_once_it_is_confirmed(open_page, settle):
    window, page = open_page(register([45, 44, 32, 50], mix=["C30/37"] * 3 + ["Floor"]))
    assert {one.status.value for one in page.quality.mixes} == {"Not judged"}
    page.attention.buttons[0].click()
    dialog = page.findChild(SpecifiedDialog)
    dialog.table.item(1, 2).setText("strong")
    dialog.ok.click()
    assert "Floor" in dialog.problem.text()
    dialog.table.item(1, 2).setText("C25/30")
    dialog.ok.click()
    settle(window)
    assert (remembered_settings("register").specified, remembered_settings("register").named) == (
        {"Floor": 30},
        ("C30/37",),
    )
    assert page.attention.points[0].headline == "C30/37 fails EN 206:2013+A2."
    page.attention.buttons[0].click()
    settle(window)
    page.evidence.tables["acceptance"].selectRow(0)
    assert page.evidence.weights.text() == "row 1, row 2 and row 3"
    page.code.choose("gb")
    settle(window)
    assert "GB/T" in page.attention.points[0].headline


def test_published_data_is_checked_only_on_request(open_window, settle):
    window = open_window(Settings(page="quality", material="concrete"))
    page = window.page("quality")
    assert page.quality is None and says(page.message.text(), "not_a_record")
    page.anyway.click()
    settle(window)
    assert len(page.quality.mixes) > 100


HEAD = "Ticket,Date cast,Mix,fck,Age,Cube 1,Cube 2,Cube 3\n"
LOG = HEAD + "\n".join(
    f"{day},2025-03-{day},K,37,28,44,45,{5 if day == 14 else 46}.5" for day in range(13, 19)
)


def test_a_specimen_is_voided_and_another_corrected_beside_its_original(open_page, settle):
    window, page = open_page(replace(read_dataset(LOG, "concrete"), name="log"))
    assert page.attention.points[0].headline == "K fails EN 206:2013+A2."
    assert "Testing in doubt" in page.evidence.tables["low_results"].cells.rows[0]
    page.evidence.tables["acceptance"].selectRow(len(page.evidence.tables["acceptance"].cells.rows) - 1)
    page.evidence.specimens.click()
    settle(window)
    dialog = page.findChild(SpecimensDialog)
    assert (dialog.query.text(), len(dialog.table.cells.rows)) == ("14", 3)

    dialog.table.selectRow(2)
    dialog.void.click()
    reason = dialog.findChild(TextDialog)
    reason.ok.click()
    settle(window)
    assert says(reason.problem.text(), "reason_needed")
    reason.answer.setText("Dropped")
    reason.ok.click()
    settle(window)
    assert dialog.table.cells.rows[2][-3:] == ["5.5 MPa", "5.5 MPa", "Void: Dropped"]
    headlines = [point.headline for point in page.attention.points]
    assert headlines == ["The tests that were judged need no attention.", "Not judged: 1 void result."]

    dialog.table.selectRow(0)
    dialog.correct.click()
    correction = dialog.findChild(CorrectionDialog)
    correction.numbers["#result"].setText("47")
    correction.reason.setText("Misread")
    correction.ok.click()
    settle(window)
    assert "ticket 14 from 44.0 to 47.0 MPa (Misread)" in " ".join(it.detail for it in page.attention.points)
    assert dialog.table.cells.rows[0][-3:-1] == ["47.0 MPa", "44.0 MPa"]
    assert page.quality.tests["result"].iloc[1] == 46
    dialog.restore.click()
    settle(window)
    assert page.quality.tests["result"].iloc[1] == 44.5


def test_an_append_shows_its_changes_and_a_waiting_result_is_given_to_its_load(open_page, settle):
    window, page = open_page(
        replace(read_dataset(LOG + "\n13,2025-04-20,K,37,7,30,31,32", "concrete"), name="log")
    )
    pasted = "Ticket,Age,Strength (MPa)\n13,56,52\n14,28,43"
    dialog = start_import(window.workspace, page, pasted, append_to="log")
    settle(window)
    assert "ticket 14 has 44.0, 45.0 and 5.5 stored and 43.0 MPa here" in dialog.question.text()
    settle(window)
    assert "Changed: 1 test. Waiting for a load: 1 result." in dialog.outcome.text()
    assert dialog.changes.cells.rows == [
        ["14, 2025-03-14", "28 d", "Compressive strength", "31.5 MPa", "34.4 MPa"]
    ]
    dialog.confirm.click()
    settle(window)

    specimens = SpecimensDialog(window.workspace, page, view="doubt")
    settle(window)
    specimens.table.selectRow(0)
    specimens.give.click()
    choice = specimens.findChild(LoadDialog)
    assert list(choice.ways) == ["13, 2025-03-13, K", "13, 2025-04-20, K"]
    choice.ok.click()
    settle(window)
    assert page.quality.not_judged.empty and 56 in set(page.quality.tests["age"])


def test_a_fall_stands_above_its_loads_and_only_the_chosen_line_is_open(open_page, settle):
    dataset = concrete_plant(loads=500, mixes=5, drop=0.2, drop_day=300).dataset
    rows = dataset.rows[(dataset.rows["age"] == 7) | (dataset.rows["date"] < "2024-12-01")]
    window, page = open_page(replace(dataset, rows=rows))
    headlines = [it.headline for it in page.attention.points]
    fall = next(place for place, it in enumerate(headlines) if it.startswith("Down"))
    loads = [place for place, it in enumerate(headlines) if it.endswith("may fail at 28 d: plant's level.")]
    assert fall < min(loads)

    def shown(place):
        return page.attention.points[place].detail in [it.text() for it in visible(page.attention, QLabel)]

    assert shown(0) and not shown(loads[0])
    page.attention.buttons[loads[0]].click()
    settle(window)
    assert shown(loads[0]) and not shown(0)


def test_both_exports_are_chosen_at_once_and_an_answer_is_not_asked_for_again(
    open_window, settle, pick_file, tmp_path
):
    truth = concrete_plant(loads=200)
    files = {week: truth.exports(tmp_path, week) for week in (False, True)}
    for tickets, _ in files.values():
        pd.read_csv(tickets).assign(**{"WR Admix L": 11.2}).to_csv(tickets, index=False)
    window = open_window(Settings(page="quality"))
    page = window.page("quality")
    pick_file(*files[False][::-1])
    next(it for it in page.findChildren(QPushButton) if it.text() == "Import your records…").click()
    settle(window)
    dialog = page.findChild(ImportDialog)
    assert "WR Admix L" in dialog.question.text()
    dialog.confirm.click()
    settle(window)
    assert page.isVisible() and len(page.quality.tests) < 400
    pick_file(*files[True])
    page.append.click()
    settle(window)
    assert len(page.quality.tests) == 400


def test_the_weeks_exports_are_dropped_and_lead_to_its_reasons_and_savings(
    open_page, settle, pick_file, tmp_path, qtbot
):
    truth = concrete_plant(loads=300, planted={-2: ("water", 14)})
    files = {week: truth.exports(tmp_path, week) for week in (False, True)}
    stored = read(Source(*files[False]), get_material("concrete")).dataset()
    window, page = open_page(replace(stored, name="works"))
    window.workspace.page_requested.emit("home")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(it)) for it in files[True][::-1]])
    drop = QDropEvent(QPointF(9, 9), Qt.CopyAction, data, Qt.LeftButton, Qt.NoModifier)
    window.findChild(DropAndPaste).eventFilter(window, drop)
    qtbot.wait(50)
    settle(window)
    assert page.isVisible() and len(page.quality.tests) > len(stored.rows)
    (point,) = (
        it for it in page.attention.points if truth.loads["sample"].iloc[-2] in it.headline + it.detail
    )
    assert "added on site" in point.detail
    assert page.tabs.count() == 3 and window.minimumSizeHint().height() <= 680

    page.tabs.setCurrentIndex(2)
    settle(window)
    before = page.savings.view.savings
    qtbot.keyClicks(page.savings.volume, f"{10 * sum(it.volume for it in before.mixes)}\r")
    settle(window)
    after = page.savings.view.savings
    assert after.total("cost_per_year") == pytest.approx(10 * before.total("cost_per_year"))
    assert page.answer.text() == page.savings.view.headline and remembered_settings("works").volumes
    pick_file(tmp_path / "savings.xlsx")
    page.export_buttons.export.click()
    settle(window)
    weights = pd.read_excel(tmp_path / "savings.xlsx", "New batch weights", engine="calamine")
    assert len(weights) == sum(it.steps for it in after.mixes if it.binder_change) > 0
