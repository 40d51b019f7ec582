"""Backing up and restoring the store, from the File menu and the History page."""

from __future__ import annotations

from datetime import date
from pathlib import Path

from PyQt5.QtCore import QEvent, QObject
from PyQt5.QtWidgets import QWidget

from core.common.progress import Progress
from ui.widgets.files import ask_open, confirm, export
from ui.workspace import Workspace

_QUESTION = (
    "Replace your datasets, trials, tuned models, specifications and history with those in {}?\n\n"
    "What you have now is kept as a file in the data folder, and can be restored the same way."
)


def ask_backup(workspace: Workspace, parent: QWidget) -> None:
    def write(path: Path, _: Progress) -> None:
        from app.runtime.backup import back_up

        back_up(path)

    export(workspace, parent, "Back up everything", f"mixwright-backup-{date.today()}", (".sqlite",), write)


class RestoreWatcher(QObject):
    """Reloads the window when the user returns to it after a restore in another running copy."""

    def __init__(self, workspace: Workspace, window: QWidget) -> None:
        super().__init__(window)
        self.workspace = workspace
        self._mark: int | None = None
        self._listed = False  # until then, the store's libraries are still being imported
        workspace.datasets_listed.connect(self._note_mark)
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowActivate and self._listed:
            self._check()
        return False

    def _note_mark(self) -> None:
        if not self._listed:
            self._listed = True
            self._check()

    def _check(self) -> None:
        def work(_: Progress) -> int:
            from app.runtime.backup import restore_mark

            return restore_mark()

        # A store that cannot be read is reported by whatever the user does next.
        self.workspace.worker.submit("restore-mark", work, self._compare, failed=lambda _: None, lane="quick")

    def _compare(self, mark: int) -> None:
        known, self._mark = self._mark, mark
        if known not in (None, mark):
            _reload(self.workspace, "A backup was restored. This window now shows the restored data.")


def ask_restore(workspace: Workspace, parent: QWidget) -> None:
    def work(_: Progress) -> str:
        from app.runtime.backup import restore

        assert path
        return restore(path)

    def done(message: str) -> None:
        _reload(workspace, message)

    if workspace.worker.is_saving:
        workspace.worker.refused.emit("Something is still being saved. Restore when that has finished.")
        return
    path = ask_open(workspace, parent, "Restore a backup", "Mixwright backup (*.sqlite);;All files (*)")
    if path and confirm(parent, _QUESTION.format(path.name)):
        workspace.worker.submit("restore", work, done, label="Restoring", keep=True)


def _reload(workspace: Workspace, message: str) -> None:
    workspace.start()
    workspace.ingredients_changed.emit()
    workspace.history_changed.emit()
    workspace.status_message.emit(message)
