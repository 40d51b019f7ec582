"""Going back to a saved prediction or design."""

from __future__ import annotations

from collections.abc import Callable

from PyQt5.QtCore import QObject
from PyQt5.QtWidgets import QDialog, QPushButton, QWidget

from app.history import text
from app.history.entries import HistoryEntry, design_of
from core.datasets.provenance import DEMO_MARK
from core.design.result import Design
from core.learners.registry import LEARNERS
from ui.design.results import DesignResults
from ui.widgets.inputs import button
from ui.widgets.layout import column, row
from ui.widgets.text import Banner, Text
from ui.workspace import Workspace


class DesignViewer(QDialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self.results, self.demo, self.about = DesignResults(workspace), Banner("demo"), Text(role="muted")
        foot = row((self.about, 1), self.results.export_buttons, button("Close", self.accept))
        self.setLayout(column(self.demo, (self.results, 1), foot, margin=12))
        for control in self.findChildren(QPushButton):
            control.setAutoDefault(False)
        workspace.mix_requested.connect(self.accept)
        self.resize(1060, 640)

    def show_design(self, entry: HistoryEntry, design: Design, chosen: int, has_dataset: bool) -> None:
        summary = entry.summary
        self.setWindowTitle(entry.name)
        self.demo.say(DEMO_MARK if summary.simulated else "")
        self.about.setText(
            f"As saved on {entry.when}: {summary.model} on {summary.dataset}, revision {summary.revision}."
        )
        for page in ("predict", "explain"):
            self.results.buttons[page].setEnabled(has_dataset)
        self.results.show_design(design)
        self.results.pick(chosen)
        self.open()


class Reopener(QObject):
    """Selects an entry's dataset and model again, and then shows the entry."""

    def __init__(self, workspace: Workspace, page: QWidget, say: Callable[[str], object]) -> None:
        super().__init__(page)
        self.workspace, self._page, self._say = workspace, page, say
        self.viewer: DesignViewer | None = None
        self._pending: HistoryEntry | None = None  # the entry to show once its dataset has loaded
        workspace.dataset_changed.connect(self._show_pending)

    def reopen(self, entry: HistoryEntry) -> None:
        workspace, summary = self.workspace, entry.summary
        name = text.dataset_to_open(entry, workspace.infos)
        if not name and workspace.dataset and workspace.material.id == summary.material:
            name = workspace.dataset_name
        if not name and summary.kind == "design":
            self._view(entry, has_dataset=False)
        elif not name:
            self._say(
                f"{summary.dataset} was deleted or renamed. Choose a dataset of “{summary.material_label}” "
                "in the bar above, and reopen this again."
            )
        elif workspace.dataset and workspace.dataset_name == name:
            self._show(entry)
        else:
            self._pending = None
            workspace.select_dataset(name)
            self._pending = entry

    def _show_pending(self) -> None:
        entry, self._pending = self._pending, None
        if entry and self.workspace.dataset:
            self.workspace.worker.post(lambda: self._show(entry))  # once every page has seen the dataset

    def _show(self, entry: HistoryEntry) -> None:
        workspace, summary = self.workspace, entry.summary
        if entry.summary.config != workspace.config and entry.summary.config.model in LEARNERS:
            workspace.select_config(entry.summary.config)
        if summary.kind == "design":
            self._view(entry, has_dataset=True)
            return
        workspace.open_mix(entry.mix)
        workspace.train()
        if workspace.dataset and workspace.dataset.content_hash == summary.fingerprint:
            message = "The mix is predicted again with your current trials."
        else:
            message = f"The mix is predicted again from data that differs from the data used on {entry.when}."
        workspace.status_message.emit(f"{message} The saved figures stay in History.")

    def _view(self, entry: HistoryEntry, has_dataset: bool) -> None:
        viewer = self.viewer = self.viewer or DesignViewer(self.workspace, self._page)
        self.workspace.worker.submit(
            "reopen", lambda _: design_of(entry), lambda found: viewer.show_design(entry, *found, has_dataset)
        )
