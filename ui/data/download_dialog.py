"""Getting a published dataset: its credit, then a download or files picked by hand."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QDialog, QFileDialog, QLayout, QProgressBar, QWidget

from app.datasets import catalogue
from core.common.errors import InputError
from core.common.progress import Progress
from ui.widgets.files import starting_folder
from ui.widgets.inputs import button
from ui.widgets.layout import column, row
from ui.widgets.text import Banner, Text
from ui.workspace import Workspace

_WIDTH = 640


def get_published(workspace: Workspace, parent: QWidget, name: str) -> PublishedDialog:
    """Starts the download at once, and opens the dataset when it has arrived."""
    dialog = PublishedDialog(workspace, parent, name)
    dialog.open()
    dialog.start()
    return dialog


class PublishedDialog(QDialog):
    def __init__(self, workspace: Workspace, parent: QWidget, name: str) -> None:
        super().__init__(parent)
        self.workspace, self.name = workspace, name
        self.source = source = catalogue.published_source(name)
        self.setWindowTitle(f"Download {name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        credit = source.info.provenance
        self.credit = Text(f"{credit.citation}\nLicence: {credit.licence}", "muted")
        self.credit.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.problem, self.bar = Banner("error"), QProgressBar()
        self.bar.setTextVisible(False)
        self.bar.setFixedHeight(8)
        self.again = button("Try again", self.start, "primary")
        self.pick = button(
            "Pick downloaded files…" if source.files[1:] else "Pick a downloaded file…", self._pick
        )
        buttons = row(self.pick, None, self.again, button("Cancel", self.reject))
        heading, description = Text(name, "heading"), Text(source.description)
        layout = column(
            heading, description, self.credit, self.bar, self.problem, buttons, spacing=10, margin=16
        )
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        for widget in (self.credit, self.problem):
            widget.setFixedWidth(_WIDTH)
        self.setLayout(layout)
        workspace.worker.status_changed.connect(self._show_progress)
        self.rejected.connect(lambda: workspace.worker.drop("download"))

    def start(self, files: Sequence[Path] = ()) -> None:
        name = self.name

        def work(progress: Progress) -> None:
            catalogue.get_published(name, progress, files)

        self._show_state(running=True)
        self.workspace.worker.submit(
            "download", work, self._finish, failed=self._failed, stopped=self.reject, label=f"Getting {name}"
        )

    def _pick(self) -> None:
        names, _ = QFileDialog.getOpenFileNames(self, self.windowTitle(), starting_folder(self.workspace))
        if names:
            self.start([Path(name) for name in names])

    def _finish(self, _: None) -> None:
        credit = self.source.info.provenance
        self.workspace.refresh(select=self.name)
        self.workspace.status_message.emit(f"Downloaded {self.name} ({credit.licence}): {credit.citation}")
        self.accept()

    def _failed(self, error: InputError) -> None:
        self._show_state(running=False, problem=str(error))

    def _show_state(self, running: bool, problem: str = "") -> None:
        self.bar.setVisible(running)
        self.again.setVisible(not running)
        self.problem.say(problem)

    def _show_progress(self, _label: str, share: float) -> None:
        self.bar.setValue(round(100 * share))
