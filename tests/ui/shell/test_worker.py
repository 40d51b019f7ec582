import threading

import pytest

from core.common.errors import InputError
from ui.worker import Worker


@pytest.fixture
def worker(qapp):
    made = Worker()
    yield made
    made.shut_down()


def held(gate, value):
    return lambda _: gate.wait(60) and value


def test_work_runs_off_the_gui_thread_and_its_result_arrives_on_it(worker, qtbot):
    seen = []
    worker.submit(
        "a", lambda _: threading.get_ident(), lambda other: seen.extend([other, threading.get_ident()])
    )
    qtbot.waitUntil(lambda: worker.idle)
    assert seen[0] != seen[1] == threading.get_ident()


def test_a_request_supersedes_its_own_kind_only_and_never_an_export(worker, qtbot):
    gate, seen = threading.Event(), []
    for kind, value in (("train", "old"), ("export", "first"), ("train", "new"), ("export", "second")):
        worker.submit(kind, held(gate, value), seen.append, keep=kind == "export")
    gate.set()
    qtbot.waitUntil(lambda: worker.idle)
    assert seen == ["first", "new", "second"]


def test_a_prediction_does_not_wait_for_long_work(worker, qtbot):
    gate, seen = threading.Event(), []
    worker.submit("train", held(gate, "long"), seen.append)
    worker.submit("predict", lambda _: "quick", seen.append, lane="quick")
    qtbot.waitUntil(lambda: seen == ["quick"])
    gate.set()


def test_an_unhandled_input_error_goes_to_the_window(worker, qtbot):
    def refuse(_):
        raise InputError("No room.")

    with qtbot.waitSignal(worker.refused) as refused:
        worker.submit("export", refuse)
    assert refused.args == ["No room."]


def test_closing_finishes_the_exports_that_wait(qapp):
    worker, written = Worker(), []
    for name in ("one", "two"):
        worker.submit("export", lambda _, name=name: written.append(name), keep=True)
    worker.shut_down()
    assert written == ["one", "two"]
