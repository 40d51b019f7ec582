"""Starts Qt and opens the window."""

from __future__ import annotations

import logging
import sys
import traceback
from pathlib import Path
from types import TracebackType

import PyQt5
from PyQt5.QtCore import Qt, QTimer
from PyQt5.QtGui import QIcon
from PyQt5.QtWidgets import QApplication, QMessageBox
from pyqtgraph.util.garbage_collector import GarbageCollector

import resources
from app.runtime.log import log_path, start_log
from app.runtime.settings import Settings
from app.runtime.startup import switch_threads_often
from ui.importing.study_files import open_study
from ui.shell.screen_fit import fit_new_window, fit_to_screen
from ui.shell.window import MainWindow


def make_application() -> QApplication:
    # PyQt5 garbles the path of its plugins under a folder such as 张三, and Qt then aborts.
    QApplication.addLibraryPath(str(Path(PyQt5.__file__).with_name("Qt5") / "plugins"))
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_EnableHighDpiScaling)
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_UseHighDpiPixmaps)
    # By default Qt 5 rounds 150 % up to 200 %, and the window no longer fits a laptop's screen.
    QApplication.setHighDpiScaleFactorRoundingPolicy(Qt.HighDpiScaleFactorRoundingPolicy.PassThrough)
    application = QApplication(["mixwright"])
    application.setApplicationName("Mixwright")
    application.setStyle("Fusion")
    application.setPalette(application.style().standardPalette())
    application.setStyleSheet((resources.FOLDER / "style.qss").read_text("utf-8"))
    application.setWindowIcon(QIcon(str(resources.FOLDER / "icon.svg")))
    # Garbage is collected on the GUI thread alone: a widget destroyed on a worker crashes Qt.
    application.setProperty("collector", GarbageCollector(interval=1.0))
    switch_threads_often()
    return application


def run_window(study: Path | None = None) -> int:
    """Run until the window closes. `study` is a .mixwright file to open in it."""
    start_log()
    application = make_application()
    sys.excepthook = show_error
    window = MainWindow(Settings.load())
    fit_to_screen(window)
    application.focusWindowChanged.connect(fit_new_window)
    window.show()
    QTimer.singleShot(0, window.workspace.start)
    if study:
        QTimer.singleShot(0, lambda: open_study(window.workspace, study))
    return application.exec()


def show_error(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """The one hook for unexpected errors. The window stays open, with all that was typed."""
    if kind is KeyboardInterrupt:
        QApplication.closeAllWindows()
        return
    logging.getLogger("mixwright").error("Unexpected error", exc_info=(kind, error, trace))
    if isinstance(QApplication.activeModalWidget(), QMessageBox):
        return
    box = QMessageBox(QMessageBox.Icon.Warning, "Mixwright", "", parent=QApplication.activeWindow())
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(
        f"That step failed: {error}\n\nWhat you typed and stored is kept. The details are in {log_path()}."
    )
    box.setDetailedText("".join(traceback.format_exception(kind, error, trace)))
    box.exec()
