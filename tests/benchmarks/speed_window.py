"""Drives the window of the checkout in the working folder, for speed.py. Prints seconds by name, as JSON.

python speed_window.py START JOB, where START is the time at which it was called. It also works in 0.2.0.
"""

import json
import os
import sys
import time
import traceback
from statistics import median

from PyQt5.QtCore import QEvent, QObject, QTimer
from PyQt5.QtWidgets import QApplication, QLabel, QPushButton


def first_answer(window, start):
    while "predict" not in window.pages:
        yield
    results = window.pages["predict"].results
    while not any(it.isVisible() and it.text().startswith("90 %") for it in results.findChildren(QLabel)):
        yield
    window.repaint()
    interval = time.time() - start
    while results.prediction is None or results.prediction.predictor.pending:
        yield
    window.repaint()
    return {"interval": interval, "all": time.time() - start}


def settled(window):
    """The time since which there has been nothing to do."""
    busy = time.time()
    while True:
        if window.workspace.dataset is None or not window.workspace.worker.idle:
            busy = time.time()
        elif time.time() > busy + 0.5:
            return busy
        yield


class Painter(QObject):
    """Notes when the window was first painted with a prediction."""

    painted = None

    def eventFilter(self, window, event):
        if event.type() != QEvent.UpdateRequest:
            return False
        window.event(event)
        if self.painted is None and window.pages["predict"].results.prediction is not None:
            self.painted = time.time()
        return True


def edits(window, _):
    yield from settled(window)
    editor, painter, times = window.pages["predict"].form.editors["cement"], Painter(), []
    window.installEventFilter(painter)
    for step in range(30):
        start, painter.painted = time.time(), None
        editor.setText(f"{editor.value() + 10 * (-1) ** step:g}")
        editor.textEdited.emit(editor.text())
        while painter.painted is None or time.time() < painter.painted + 0.2:
            yield
        times.append(painter.painted - start)
    return {"edit": median(times)}


def open_page(window, start):
    return {"page": (yield from settled(window)) - start}


def press(window, _):
    """From a click on the page's main button until nothing is left to do."""
    yield from settled(window)
    buttons, start = window.stack.currentWidget().findChildren(QPushButton), time.time()
    next(it for it in buttons if it.property("role") == "primary" and it.isVisible()).click()
    assert not window.workspace.worker.idle, "The click started nothing."
    return {"press": (yield from settled(window)) - start}


def run(application, original=QApplication.exec):
    (window,) = (one for one in QApplication.topLevelWidgets() if hasattr(one, "side_bar"))
    steps = globals()[JOB](window, float(START))

    def step():
        try:
            next(steps)
        except StopIteration as end:
            print(json.dumps(end.value), flush=True)
            os._exit(0)
        except Exception:  # the window would show it, and wait
            traceback.print_exc()
            os._exit(1)
        timer.start()

    timer = QTimer(interval=20, singleShot=True, timeout=step)
    timer.start()
    return original()


if __name__ == "__main__":
    sys.path[0] = os.curdir
    import main

    START, JOB, sys.argv = *sys.argv[1:], sys.argv[:1]
    QApplication.exec = run
    main.main()
