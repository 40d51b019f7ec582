"""Training in the background, and what the Predict page shows meanwhile."""

import threading

import pytest

from app.datasets import catalogue
from app.history import entries
from app.lab import trials
from app.models import training
from app.runtime.settings import Settings
from tests.messages import says
from tests.small_data import CS, lab, lab_rows
from tests.ui.conftest import PATIENCE
from ui.shell.window import MainWindow

FS = "flexural_strength"
pytestmark = pytest.mark.usefixtures("training_ahead")


@pytest.fixture
def dataset():
    rows = lab_rows(14)
    return catalogue.add_dataset(lab(rows.assign(**{FS: rows[CS] ** 0.5})))


@pytest.fixture
def go_on(monkeypatch):
    """Holds back each trained model until the test calls this."""
    allowed, run_training = threading.Semaphore(0), training.run_training

    def held_back(call, progress):
        model = run_training(call, progress)
        while not allowed.acquire(timeout=0.02):
            progress.check()
        return model

    monkeypatch.setattr(training, "run_training", held_back)
    return allowed.release


@pytest.fixture
def start(qtbot, dataset):
    def open_it(page="predict", model="auto"):
        window = MainWindow(Settings(page=page, datasets={"concrete": dataset.name}, model=model))
        qtbot.addWidget(window)
        window.show()
        window.workspace.start()
        qtbot.waitUntil(lambda: window.workspace.dataset is not None, timeout=PATIENCE)
        return window, window.page("predict")

    return open_it


def wait_for(qtbot, page, pending):
    def is_shown():
        return page.results.prediction is not None and page.results.prediction.predictor.pending == pending

    qtbot.waitUntil(is_shown, timeout=PATIENCE)


def can_save(page):
    return [button.isEnabled() for button in (page.export_buttons.export, page.batch, page.check)]


def test_strength_comes_first_and_only_the_whole_is_saved(start, go_on, qtbot, settle):
    window, page = start()
    go_on()
    wait_for(qtbot, page, (FS,))
    cards, before = page.results.cards, page.results.prediction.results[CS].value
    assert cards[CS].figure.text() == f"{before:.1f} MPa"
    assert cards[CS].below.text().startswith("90 % interval")
    assert cards[FS].figure.text() == "Training…"
    assert page.results.tabs.isVisible()
    assert can_save(page) == [False] * 3

    page.form.editors["water"].selectAll()
    qtbot.keyClicks(page.form.editors["water"], "260")
    page.predict.click()
    wait_for(qtbot, page, (FS,))
    assert page.results.prediction.results[CS].value < before
    assert says(page.results.outside.text(), "input_outside", "Water")

    assert says(window.status.currentMessage(), "saved_after_training")
    page.form.editors["water"].selectAll()
    qtbot.keyClicks(page.form.editors["water"], "170")
    assert not entries.all_entries()

    go_on()
    settle(window)
    assert cards[FS].below.text().startswith("90 % interval")
    assert can_save(page) == [True] * 3
    (saved,) = entries.all_entries()
    assert saved.mix["water"] == 260


def test_with_trials_no_uncalibrated_figure_is_shown(start, dataset, go_on, qtbot):
    rows = lab_rows(3, ages=(28,), seed=5)
    trials.add_trials(dataset, rows.assign(**{CS: rows[CS] + 2}))
    window, page = start()
    shown = []
    window.workspace.partial_changed.connect(lambda: shown.append(window.workspace.partial.models[CS]))
    go_on()
    wait_for(qtbot, page, (FS,))
    assert [model.trial_mixes for model in shown] == [3]


def test_a_cancel_takes_the_first_figure_away_and_holds_until_predict_is_pressed(start, go_on, qtbot, settle):
    window, page = start()
    go_on()
    wait_for(qtbot, page, (FS,))
    window.status.cancel.click()
    settle(window)
    assert not page.results.isVisible()
    assert says(page.message.text(), "training_stopped")
    window.show_page("home")
    window.show_page("predict")
    assert not window.workspace.training
    go_on()
    page.predict.click()
    wait_for(qtbot, page, ())


def test_a_first_figure_does_not_outlast_its_dataset(start, go_on, qtbot):
    window, page = start()
    go_on()
    wait_for(qtbot, page, (FS,))
    page.predict.click()
    window.workspace.select_material("frost")
    assert says(window.status.currentMessage(), "mix_not_saved")
    assert window.workspace.partial is None
    assert not page.results.isVisible()


def test_training_starts_unasked_on_home_but_not_on_the_data_page(start, settle):
    window, _ = start("data", "ridge")
    settle(window)
    assert window.workspace.predictor is None
    window.show_page("home")
    settle(window)
    assert list(window.workspace.predictor.models) == [CS, FS]
    assert not entries.all_entries()


def test_closing_asks_before_it_loses_a_prediction_that_waits_for_its_model(start, go_on, qtbot, monkeypatch):
    window, page = start()
    go_on()
    wait_for(qtbot, page, (FS,))
    page.predict.click()
    monkeypatch.setattr("ui.shell.window.confirm", lambda *_: False)
    assert not window.close()
    go_on()
    qtbot.waitUntil(lambda: len(entries.all_entries()) == 1, timeout=PATIENCE)
    assert window.close()
