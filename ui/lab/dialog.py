"""The My lab dialog."""

from __future__ import annotations

from PyQt5.QtWidgets import QWidget

from core.datasets.dataset import Dataset
from ui.lab.trials_tab import TrialsTab
from ui.widgets.dialog import Dialog
from ui.widgets.inputs import button
from ui.widgets.layout import column, row
from ui.workspace import Workspace


class LabDialog(Dialog):
    def __init__(self, workspace: Workspace, dataset: Dataset, parent: QWidget) -> None:
        super().__init__(parent, f"My lab: {workspace.material.label}")
        self.workspace, self.trials = workspace, TrialsTab(workspace, dataset)
        self.plan = button("Plan trial mixes…", self._plan)
        self.arrange(
            column((self.trials, 1), row(self.plan, None, button("Close", self.accept)), margin=12), 1100, 620
        )
        self.open()

    def _plan(self) -> None:
        self.accept()
        self.workspace.open_trials()

    def done(self, result: int) -> None:
        if self.trials.isEnabled():  # stay open while trials are being saved
            self.trials.stop_listing()
            super().done(result)
