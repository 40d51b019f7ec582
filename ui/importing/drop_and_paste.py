"""Tables that are dropped on the window or pasted into it."""

from __future__ import annotations

from pathlib import Path

from PyQt5.QtCore import QEvent, QMimeData, QObject, Qt, QTimer
from PyQt5.QtGui import QDropEvent
from PyQt5.QtWidgets import QApplication, QWidget

from app.sharing.suffix import is_study_file
from ui.importing import TOO_MANY, import_exports, start_import
from ui.workspace import Workspace


class DropAndPaste(QObject):
    def __init__(self, workspace: Workspace, window: QWidget) -> None:
        super().__init__(window)
        self._workspace, self._window = workspace, window
        window.setAcceptDrops(True)
        window.installEventFilter(self)

    def paste(self) -> None:
        self._take(_sources(QApplication.clipboard().mimeData()))

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        if not isinstance(event, QDropEvent) or not (sources := _sources(event.mimeData())):
            return False
        event.setDropAction(Qt.DropAction.CopyAction)  # a move would take the cells out of their sheet
        event.accept()
        if event.type() == QEvent.Type.Drop:  # the program that it came from waits until this returns
            QTimer.singleShot(0, lambda: self._take(sources))
        return True

    def _take(self, sources: list[Path | str]) -> None:
        files = [it for it in sources if isinstance(it, Path) and not is_study_file(it)]
        counts = (1, 2) if self._workspace.settings.page == "quality" else (2,)
        if len(files) == len(sources) and len(files) in counts:
            import_exports(self._workspace, self._window, files)
        elif len(sources) == 1:
            start_import(self._workspace, self._window, sources[0])
        elif sources:
            self._workspace.worker.refused.emit(TOO_MANY)
        else:
            self._workspace.status_message.emit(
                "To paste a table, first copy its header and rows in your spreadsheet."
            )


def _sources(data: QMimeData | None) -> list[Path | str]:
    if data is None:
        return []
    files: list[Path | str] = [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
    return files or ([data.text()] if "\n" in data.text().strip().replace("\r", "\n") else [])
