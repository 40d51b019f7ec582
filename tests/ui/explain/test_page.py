import threading

import pandas as pd
import pytest
from pypdf import PdfReader
from PyQt5.QtCore import QPoint, Qt

from app.datasets import catalogue
from app.runtime.settings import Settings
from core.explanation.shap_summary import ShapSummary
from core.figures.style import Chart, render
from tests.small_data import CS, lab, lab_rows
from tests.ui.conftest import PATIENCE

BLANK = render(Chart("", lambda _: None, pd.DataFrame(), False), dpi=5)


@pytest.fixture
def window(open_window):
    rows = lab_rows()
    catalogue.add_dataset(lab(rows.assign(slump=rows["water"] - 100)))
    return open_window(Settings(page="explain", model="lightgbm", datasets={"concrete": "lab"}))


@pytest.fixture
def page(window, settle):
    page = window.page("explain")
    page.train.click()
    settle(window)
    return page


@pytest.fixture
def visit(window, page, settle):
    def go(tab):
        page.tabs.setCurrentWidget(tab)
        settle(window)
        return tab

    return go


def enter(qtbot, field, text):
    field.selectAll()
    qtbot.keyClicks(field, text)
    qtbot.keyClick(field, Qt.Key_Return)


def test_every_tab_draws_within_the_screen_and_follows_units_and_output(window, page, visit, settle):
    assert "In this model" in page.overview.sentences.text()
    assert page.overview.figures["importance"].chart.table["Basis"][0] == "From all 60 tests"
    window.workspace.set_units("US")
    assert page.overview.figures["importance"].chart is None
    page.two_mixes.nearest.click()
    for place in range(page.tabs.count()):
        tab = visit(page.tabs.widget(place))
        for view in tab.views:
            assert any("(psi)" in name or "(%)" in name for name in view.chart.table)
        assert (window.width(), window.height()) == (1280, 680)
    page.output.choose("slump")
    table = visit(page.overview).figures["importance"].chart.table
    assert table["Input"][0] == "Water"
    assert "Age" not in table["Input"].tolist()

    window.workspace.select_material("chloride")
    settle(window)
    assert page.import_file.isVisible() and not page.tabs.isVisible()


def test_a_click_opens_the_mix_with_the_contributions_of_the_predict_page(window, page, visit, settle, qtbot):
    tab = visit(page.dependence)
    tab.input.choose("cement")
    settle(window)
    view = tab.figures["dependence"]
    qtbot.mouseClick(view, Qt.LeftButton, pos=QPoint(2, 2))
    assert page.tabs.currentWidget() is tab

    x, y = view.spots.places[view.spots.places[:, 0].argmax()] * (view.width(), view.height())
    picture = view.grab().toImage()
    assert picture.pixelColor(QPoint(round(x), round(y)) * picture.devicePixelRatio()) != Qt.white
    qtbot.mouseClick(view, Qt.LeftButton, pos=QPoint(round(x), round(y)))
    settle(window)
    assert page.tabs.currentWidget() is page.one_mix
    assert window.workspace.mix["cement"] == window.workspace.dataset.rows["cement"].max()
    assert "Measured:" in page.one_mix.source.text()
    explained = page.one_mix.waterfall.chart.table

    page.one_mix.change.click()
    settle(window)
    predict = window.page("predict")
    pd.testing.assert_frame_equal(predict.results.waterfall.chart.table, explained)
    assert predict.results.cards[CS].figure.text() in page.one_mix.figure.text()

    enter(qtbot, predict.form.editors["cement"], "900")
    window.show_page("explain")
    settle(window)
    assert ["Cement", "900 kg/m³"] in [row[:2] for row in page.one_mix.table.cells.rows]
    assert "Cement is outside what was tested" in page.one_mix.outside.text()


def test_a_mix_sent_from_another_page_is_explained_at_once(open_window, settle):
    dataset = catalogue.add_dataset(lab())
    window = open_window(Settings(page="home", model="ridge", datasets={"concrete": "lab"}))
    window.workspace.open_mix(dataset.mix(3), "explain")
    settle(window)
    page = window.page("explain")
    assert page.one_mix.isVisible()
    assert page.one_mix.found.prediction.mix == dataset.mix(3)

    window.workspace.select_dataset("rubber-pva-demo")
    settle(window)
    page.train.click()
    settle(window)
    assert page.one_mix.found.prediction.mix == window.workspace.dataset.tested.typical
    assert page.one_mix.waterfall.chart.simulated


def test_ranges_are_edited_and_exported(window, page, visit, settle, qtbot, pick_file, tmp_path, monkeypatch):
    tab = visit(page.dependence)
    tab.input.choose("water")
    settle(window)
    enter(qtbot, tab.edges, "170; lots")
    assert "must be a number" in tab.problem.text()
    enter(qtbot, tab.edges, "177")
    settle(window)
    below = (window.workspace.dataset.rows["water"] < 177).sum()
    assert [row[:2] for row in tab.table.cells.rows] == [
        ["< 177 kg/m³", f"{below}"],
        ["≥ 177 kg/m³", f"{60 - below}"],
    ]
    assert not tab.problem.isVisible()

    monkeypatch.setattr("app.reports.pdf.render", lambda *_: BLANK)  # the command's test draws the figures
    pick_file(tmp_path / "why.pdf")
    page.export.click()
    settle(window)
    assert "≥ 177 kg/m³" in "".join(sheet.extract_text() for sheet in PdfReader(tmp_path / "why.pdf").pages)
    tab.reset_limits.click()
    settle(window)
    assert len(tab.table.cells.rows) == 4


def test_two_mixes_are_compared_as_the_user_types(window, page, visit, settle, qtbot):
    tab = visit(page.two_mixes)
    assert tab.found is None
    enter(qtbot, tab.form.editors["cement"], "480")
    settle(window)
    found = tab.found.explanation
    assert found.changed == ["cement"]
    assert found.contributions["cement"] == pytest.approx(found.prediction - found.baseline)
    for text in ("-4", " "):
        enter(qtbot, tab.form.editors["cement"], text)
        settle(window)
        assert tab.waterfall.chart is None and tab.form.messages["cement"].isVisible()
    tab.copy.click()
    assert tab.form.mix() == page.state.options.mix


def test_cancel_keeps_the_first_picture_and_continue_finishes(window, settle, qtbot, monkeypatch):
    extended, released = ShapSummary.extended, threading.Event()

    def blocking(summary, count, progress):
        while len(summary) and not released.wait(0.01):
            progress.check()
        return extended(summary, count, progress)

    monkeypatch.setattr(ShapSummary, "extended", blocking)
    page = window.page("explain")
    view = page.overview.figures["beeswarm"]
    page.train.click()
    qtbot.waitUntil(lambda: view.chart is not None, timeout=PATIENCE)
    window.status.cancel.click()
    settle(window)
    assert len(view.chart.table) == 20
    assert "20 of 60 tests" in page.overview.caveat.text()
    released.set()
    assert page.resume.isVisible()
    page.resume.click()
    settle(window)
    assert len(view.chart.table) == 60
    assert not page.resume.isVisible() and not page.more.isVisible()

    page.state.change(rows=30)
    settle(window)
    assert page.more.text() == "Explain 30 more tests"
    page.more.click()
    settle(window)
    assert len(view.chart.table) == 60
