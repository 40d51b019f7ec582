"""How quickly the window opens and answers. Needs a display: xvfb-run python -m tests.benchmarks.window"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial

BARE = """
import pyqtgraph, sqlalchemy
from PyQt5.QtWidgets import QApplication, QMainWindow
application = QApplication([]); window = QMainWindow(); window.show(); application.processEvents()
print(flush=True)
"""
OURS = """
import os
from PyQt5.QtCore import QTimer
import main, ui.workspace
def usable(workspace):
    print(flush=True); os._exit(0)
ui.workspace.Workspace.start = lambda self: QTimer.singleShot(0, lambda: usable(self))
main.main()
"""


def opening():
    times = {BARE: [], OURS: []}
    for _ in range(5):
        for script, taken in times.items():
            start = time.perf_counter()
            with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as process:
                process.stdout.readline()
                taken.append(time.perf_counter() - start)
    bare, ours = map(statistics.median, times.values())
    print(f"Opening: {ours:.2f} s, bare script {bare:.2f} s, ratio {ours / bare:.2f}")


class Driver:
    def __init__(self):
        from app.runtime.settings import Settings
        from ui.shell.application import make_application
        from ui.shell.window import MainWindow

        self.application = make_application()
        self.window = MainWindow(Settings(page="predict", model="ridge"))
        self.window.show()
        self.workspace = self.window.workspace
        self.workspace.start()

    def until(self, condition):
        """The seconds until it holds, and the longest time for which the event loop did not turn."""
        start = last = time.perf_counter()
        stall = 0.0
        while not condition():
            self.application.processEvents()
            time.sleep(0.001)
            now = time.perf_counter()
            stall, last = max(stall, now - last), now
        return time.perf_counter() - start, stall

    def settle(self):
        return self.until(lambda: self.workspace.worker.idle)

    def edits(self, title):
        self.timed_edits(f"{title}, 0.2 s apart", [0.2] * 30)
        # Many of these land while the last explanation is being computed or drawn.
        self.timed_edits(f"{title}, 0.1 to 1.2 s apart", [0.1 + 0.1 * (7 * step % 12) for step in range(36)])

    def timed_edits(self, title, pauses):
        page, times = self.window.page("predict"), []
        editor = page.form.editors["cement" if "cement" in page.form.editors else "temperature"]
        for step, seconds in enumerate(pauses):
            start = time.perf_counter()
            editor.setText(f"{editor.value() + (-1) ** step:g}")
            editor.textEdited.emit(editor.text())
            self.until(lambda: page.results.prediction is not None)
            self.application.processEvents()  # and painted
            times.append(1000 * (time.perf_counter() - start))
            pause = time.perf_counter() + seconds
            self.until(lambda pause=pause: time.perf_counter() > pause)
        print(
            f"{title}: edit to figure, median {statistics.median(times):.0f} ms, longest {max(times):.0f} ms"
        )


def answering(cases):
    from app.datasets.catalogue import get_published
    from app.runtime.training_process import run_training
    from core.common.progress import Progress
    from core.models.config import ModelConfig
    from core.models.training import train

    driver = Driver()
    workspace = driver.workspace
    driver.settle()
    for name, model_id in cases:
        if not workspace.info(name).available:
            get_published(name, Progress())
        workspace.refresh(name)
        driver.until(lambda name=name: workspace.dataset and workspace.dataset.name == name)
        workspace.select_config(ModelConfig(model_id))
        pause = time.perf_counter() + 1
        driver.until(lambda pause=pause: time.perf_counter() > pause)
        workspace.worker.cancel()
        cancel, _ = driver.settle()
        workspace.train()
        seconds, stall = driver.until(lambda: workspace.predictor is not None)
        title = f"{model_id} on {name}"
        print(
            f"{title}: trained in {seconds:.1f} s, longest stall {1000 * stall:.0f} ms, Cancel {cancel:.2f} s"
        )
        driver.settle()
        driver.edits(title)

        def busy(progress, dataset=workspace.dataset):
            while True:
                run_training(partial(train, dataset, "compressive_strength", ModelConfig("auto")), progress)

        workspace.worker.submit("busy", busy)
        driver.edits(f"{title}, while another model trains")
        workspace.worker.drop("busy")
        workspace.select_config(ModelConfig("ridge"))
        driver.settle()
    driver.window.close()


if __name__ == "__main__":
    from tests.benchmarks.tasks import TIDY

    os.environ |= {"MIXWRIGHT_HOME": tempfile.mkdtemp(), "MIXWRIGHT_MIRROR": str(TIDY.parent / "published")}
    opening()
    answering([("concrete-yeh", "aw-stacking"), ("concrete-yeh", "auto"), ("uhpc-malik", "auto")])
