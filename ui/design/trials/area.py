"""The part of the Design page that takes its place while trial mixes are planned or read."""

from __future__ import annotations

from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import QStackedWidget, QWidget

from app.trials import rounds, saved
from app.trials.setup import SetupOptions, setup_options
from core.common.progress import Progress
from core.design.result import Design
from core.design.specification import Specification
from core.trials.series import Series
from ui.design.trials.setup import TrialSetup
from ui.design.trials.view import TrialsView
from ui.workspace import Workspace


class TrialsArea(QStackedWidget):
    wanted = pyqtSignal(bool)  # whether it has something to show

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace, self.view = workspace, TrialsView(workspace)
        self.setup: TrialSetup | None = None
        self._setup_of: object = None
        self.addWidget(self.view)
        self.view.left.connect(self._leave)
        self.view.change_requested.connect(lambda series: self.ask(None, series))
        workspace.dataset_changed.connect(self._follow_dataset)

    def show_series(self, code: str) -> None:
        self.view.show_series(code)
        self.workspace.history_changed.emit()
        self._show(self.view)

    def bracket(self, design: Design, index: int) -> None:
        """Starts a series around this mix of a design on the current dataset."""
        dataset, system = self.workspace.dataset, self.workspace.units

        def work(_: Progress) -> str:
            assert dataset
            series = rounds.bracket_series(dataset, design.spec)
            return saved.started(rounds.around_design(series, design, index, system=system)).code

        self.workspace.worker.submit("trials-start", work, self.show_series)

    def ask(self, spec: Specification | None, earlier: Series | None = None) -> None:
        """Shows the form of a new series. What was typed in it stays while it is for the same start."""
        material, dataset = self.workspace.material, self.workspace.dataset
        start = material.id, dataset, spec, earlier

        def work(_: Progress) -> SetupOptions:
            return setup_options(
                material, saved.dataset_of(earlier.dataset) if earlier else dataset, spec, earlier
            )

        def show(options: SetupOptions) -> None:
            if self.setup:
                self.setup.deleteLater()
            self.setup, self._setup_of = TrialSetup(self.workspace, options, self._leave), start
            self.setup.planned.connect(self.show_series)
            self.addWidget(self.setup)
            self._show(self.setup)

        if self.setup and start == self._setup_of:
            self._show(self.setup)
        else:
            self.workspace.worker.submit("trials-start", work, show)

    def _follow_dataset(self) -> None:
        shown = self.view.shown
        if self.currentWidget() is self.setup or (
            shown and shown.series.material.id != self.workspace.material.id
        ):
            self._leave()

    def _show(self, widget: QWidget) -> None:
        self.setCurrentWidget(widget)
        self.view.export_buttons.setEnabled(False)  # until the series is read
        self.wanted.emit(True)

    def _leave(self) -> None:
        self.wanted.emit(False)
