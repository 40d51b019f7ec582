import threading
from zipfile import ZipFile

import pandas as pd
import pytest
from PyQt5.QtCore import QPoint, Qt

from app.datasets.catalogue import add_dataset
from app.runtime.settings import Settings
from core.evaluation.paper_presets import PAPERS
from core.learners.registry import DEFAULT_MODEL, LEARNERS
from core.learners.standardised import Lasso
from core.tuning import search
from core.tuning.algorithms.registry import budget_warning
from core.tuning.typed_settings import read_ranges
from tests.messages import says
from tests.small_data import CS, lab, lab_rows
from tests.ui.research import assert_leads_with_its_answer
from ui.models.figure_panel import FIGURES, WILCOXON
from ui.models.settings_dialog import SettingsDialog
from ui.widgets.paper_dialog import PaperDialog


@pytest.fixture
def one_process(monkeypatch):
    """For a test that patches a learner, which the training process would not notice."""
    monkeypatch.setattr("ui.worker.use_training_process", lambda: None)


@pytest.fixture
def window(open_window, settle):
    rows = lab_rows()
    add_dataset(lab(rows.assign(flexural_strength=0.7 * rows[CS] ** 0.5)))
    window = open_window(Settings(page="models", datasets={"concrete": "lab"}, model="lightgbm"))
    settle(window)
    return window


@pytest.fixture
def page(window):
    return window.page("models")


@pytest.fixture
def compare(window, page, settle):
    def run(*models):
        page.compare.models.tick(*models)
        settle(window)
        page.compare.start.click()
        settle(window)

    return run


def names(table):
    return [table.item(row, 0).text() for row in range(table.rowCount())]


@pytest.mark.usefixtures("one_process")
def test_the_leaderboard_fills_sorts_converts_and_sets_the_model(window, page, qtbot, settle, monkeypatch):
    gate, tab, table = threading.Event(), page.compare, page.compare.table
    monkeypatch.setattr(Lasso, "learn", lambda *_: gate.wait(60) / 0)
    tab.details.toggle.click()
    tab.models.tick("tree", "ridge", "lasso")
    tab.start.click()
    qtbot.waitUntil(lambda: table.rowCount() == 3, timeout=60_000)
    assert not window.workspace.worker.idle and "2 of the 3" in tab.sentence.text()
    gate.set()
    settle(window)
    assert names(table) == ["Ridge", "Decision tree", "Baseline"] and "Lasso failed" in tab.remarks.text()
    assert (window.width(), window.height(), table.horizontalScrollBar().maximum()) == (1280, 680, 0)

    header = table.horizontalHeader()
    qtbot.mouseClick(header.viewport(), Qt.LeftButton, pos=QPoint(header.sectionPosition(3) + 15, 10))
    assert names(table) == ["Baseline", "Decision tree", "Ridge"] and table.chosen.config.model == "ridge"
    rmse = table.chosen.scores["rmse"]
    window.workspace.set_units("US")
    assert table.item(2, 3).text() == f"{145.038 * rmse:.0f}"
    tab.column_set.choose("train")
    assert table.columnCount() == 1 + 2 * 10

    table.selectRow(names(table).index("Decision tree"))
    tab.use.click()
    assert (window.top_bar.model.currentText(), tab.use.text()) == ("Decision tree", "In use")


def test_every_figure_draws_and_the_comparison_exports(window, page, compare, settle, pick_file, tmp_path):
    compare("ridge", "tree", "lasso")
    panel = page.compare.panel
    for name in FIGURES:
        panel.choice.choose(name)
        settle(window)
        assert (panel.view.chart is None) == (name == "weights") or name == WILCOXON, name
    assert [row[0] for row in panel.table.cells.rows][-2:] == ["Decision tree", "Baseline"]
    pick_file(tmp_path / "scores.xlsx")
    page.export_buttons.export.click()
    settle(window)
    assert list(pd.read_excel(tmp_path / "scores.xlsx", "Leaderboard", engine="calamine")["Model"]) == names(
        page.compare.table
    )


def test_it_opens_on_a_finding_with_one_chart_and_few_words(window, page):
    tab = page.compare
    assert tab.headline.text().startswith("Ridge has the smallest held-out error: ")
    assert list(tab.panel.view.chart.table["Model"]) == names(tab.table) and not tab.table.isVisible()
    assert_leads_with_its_answer(window, page)


def test_a_comparison_is_there_after_a_restart(window, page, compare, open_window, settle):
    page.bar.target.choose("flexural_strength")
    page.bar.seed.setValue(3)
    page.compare.models.preset.choose("rubber-pva")
    compare("lasso", "svr")
    headline = page.compare.headline.text()
    window.close()
    settle(again := open_window())
    tab = again.page("models").compare
    assert (tab.headline.text(), sorted(names(tab.table))) == (headline, ["Baseline", "Lasso", "SVR"])
    assert (tab.splits.target, tab.splits.cv_settings.split) == ("flexural_strength", "75/25")


@pytest.mark.usefixtures("one_process")
def test_cancel_leaves_the_finished_models_in_view(window, page, qtbot, settle, monkeypatch):
    gate, tab = threading.Event(), page.compare
    monkeypatch.setattr(Lasso, "learn", lambda *given: gate.wait(60) and given[-1].check())
    tab.models.tick("linear", "lasso")
    tab.start.click()
    qtbot.waitUntil(lambda: "Linear regression" in names(tab.table), timeout=60_000)
    window.status.cancel.click()
    gate.set()
    settle(window)
    assert list(tab.panel.view.chart.table["Model"]) == ["Linear regression", "Baseline"]
    assert tab.headline.isVisible() and tab.start.isEnabled() and page.export_buttons.export.isEnabled()


def test_figures_for_a_paper_put_two_results_together(
    window, page, compare, settle, pick_file, tmp_path, monkeypatch
):
    monkeypatch.setattr("app.reports.journal.WIDTHS", (90,))
    monkeypatch.setattr("app.reports.journal.DPI", 20)
    compare("ridge")
    pick_file(tmp_path / "paper.zip")
    page.paper.click()
    dialog = page.findChild(PaperDialog)
    dialog.boxes["flexural_strength"].click()
    dialog.symbols.click()
    dialog.ok.click()
    settle(window)
    with ZipFile(tmp_path / "paper.zip") as archive:
        table = pd.read_csv(archive.open("ridge-predicted-against-measured.csv"))
        assert "FS = Flexural strength" in archive.read("captions.txt").decode()
    assert list(table["Panel"].unique()) == ["(a) Compressive strength", "(b) Flexural strength"]


def test_scores_belong_to_the_choices_above_them(window, page, compare, settle, pick_file, tmp_path):
    bar, table = page.bar, page.compare.table
    compare("ridge")
    bar.holdout.choose("row")
    assert names(table) == []
    settle(window)
    assert "optimistic" in bar.notice.text()
    bar.holdout.choose("study")
    settle(window)
    assert says(bar.notice.text(), "too_few_studies") and not page.compare.start.isEnabled()
    bar.holdout.choose("mix")
    settle(window)
    assert names(table) == ["Ridge", "Baseline"]  # from the cache

    pd.concat([lab_rows(4, seed=3), lab_rows()[:1]]).to_csv(tmp_path / "new.csv", index=False)
    pick_file(tmp_path / "new.csv")
    bar.split.choose("other file")
    compare("ridge")
    assert says(bar.notice.text(), "shares_mixes", "1", "9") and len(table.chosen.rows) == 9

    page.compare.models.preset.choose("frost")
    settle(window)
    form = page.tune.form
    assert (len(bar.splits.parts), form.searches.chosen, form.budget.value()) == (
        10,
        ["dmsoa", "sca", "aoa"],
        100,
    )
    assert {config.model for config in page.compare.models.configs} == set(PAPERS["frost"].models)
    window.workspace.select_material("chloride")
    assert page.message.isVisible() and "no data" in page.message.text()


def test_a_tuned_config_joins_the_leaderboard_is_saved_and_is_chosen_after_a_restart(
    window, page, settle, open_window, monkeypatch
):
    tab = page.tune
    page.compare.models.tick()
    page.tabs.setCurrentWidget(tab)
    tab.form.model.choose("ridge")
    tab.form.search.choose("pso")
    tab.form.budget.setValue(4)
    tab.start.click()
    settle(window)
    assert says(tab.verdict.text(), "tuned_score") and len(tab.view.iterations.getData()[0]) == 4
    for name, view in (("heat", tab.view.heat_map), ("parallel", tab.view.parallel)):
        tab.view.choice.choose(name)
        settle(window)
        assert view.chart
    assert sorted(names(page.compare.table)) == ["Baseline", "PSO-Ridge", "Ridge"]

    tab.name.setText("rf")
    tab.save.click()
    settle(window)
    assert says(tab.problem.text(), "reserved_name")
    tab.name.setText("<b>mine</b>")
    tab.use.click()
    settle(window)
    assert window.top_bar.model.currentText() == "<b>mine</b> (tuned)"
    assert sorted(names(page.compare.table)) == ["<b>mine</b>", "Baseline", "Ridge"]
    window.close()

    again = open_window()
    again.workspace.train()
    settle(again)
    assert again.workspace.predictor.models[CS].learner.params == tab.tuned.result.best.params
    monkeypatch.setattr("ui.models.model_list.confirm", lambda *_: True)
    models = again.page("models").compare.models
    models.items.setCurrentRow(0)
    models.delete.click()
    again.workspace.train = lambda **_: None  # the default model is slow
    settle(again)
    assert (again.top_bar.model.currentData(), again.top_bar.model.count()) == (DEFAULT_MODEL, len(LEARNERS))


@pytest.mark.usefixtures("one_process")
def test_cancel_keeps_the_best_settings_so_far(window, page, qtbot, settle, monkeypatch):
    gate, attempts, calls, tab = threading.Event(), search._attempts, [], page.tune

    def held_at_the_fourth(*given):
        calls.append(1)
        assert len(calls) < 4 or gate.wait(60)
        return attempts(*given)

    monkeypatch.setattr(search, "_attempts", held_at_the_fourth)
    page.bar.split.choose("80/20")
    page.tabs.setCurrentWidget(tab)
    settle(window)
    tab.form.model.choose("tree")
    tab.form.search.choose("annealing")
    tab.start.click()
    qtbot.waitUntil(lambda: says(tab.summary.text(), "search_summary", "3 of 30"), timeout=60_000)
    assert len(tab.view.best.getData()[0]) == 3 and tab.time_left.isVisible()
    window.status.cancel.click()
    gate.set()
    settle(window)
    assert tab.save.isEnabled() and says(tab.verdict.text(), "tuned_not_scored")
    tab.score.click()
    settle(window)
    assert len(calls) == 4 and tab.tuned.scored.folds[0].config.params[CS] == tab.tuned.result.best.params

    page.bar.seed.setValue(1)
    settle(window)
    assert "earlier choices" in tab.title.text() and not tab.view.isEnabled() and tab.save.isEnabled()


def test_the_papers_name_real_models_and_searches():
    for paper in PAPERS.values():
        assert paper.tuned in paper.models and set(paper.models) <= set(LEARNERS)
        assert not budget_warning(paper.searches, paper.budget)
        assert bool(read_ranges(paper.ranges, [paper.tuned])) == bool(paper.ranges)


def test_searches_run_side_by_side_with_typed_settings(window, page, settle):
    tab, form = page.tune, page.tune.form
    page.bar.split.choose("80/20")
    page.tabs.setCurrentWidget(tab)
    page.compare.models.tick()
    form.models.choose(["tree", "ridge"])
    form.searches.choose(["random", "gwo"])
    form.budget.setValue(3)
    assert says(form.cost.text(), "training_runs", "60") and says(form.cost.text(), "budget_too_small", "GWO")
    form.edit.click()
    dialog = form.findChild(SettingsDialog)
    dialog.fields["tree"]["max_depth"].setText("1.5")
    dialog.ok.click()
    assert says(dialog.message.text(), "setting_not_whole") and dialog.isVisible()
    dialog.fields["tree"]["max_depth"].setText("18")
    dialog.ok.click()
    settle(window)
    tab.start.click()
    settle(window)
    table = tab.view.table
    assert [row[0] for row in table.cells.rows] == [
        "Decision tree",
        "Ridge",
    ] and tab.view.curves.chart
    assert tab.tuned.result.model == "ridge" and len(names(page.compare.table)) == 7
    table.setCurrentIndex(table.cells.index(0, 3))
    assert tab.name.text() == "GWO-Decision tree" and ["max_depth", "18", "fixed"] in tab.settings.cells.rows
    assert (window.width(), window.height()) == (1280, 680)
