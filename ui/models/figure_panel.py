"""One figure of a comparison, or its Wilcoxon test, beside the list of the others."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PyQt5.QtWidgets import QFrame, QStackedWidget

from core.common.progress import Progress
from ui.widgets.chart_view import ChartView
from ui.widgets.figure_list import FigureList
from ui.widgets.layout import column, container, row
from ui.widgets.text import Text
from ui.widgets.text_table import TextTable
from ui.workspace import Workspace

if TYPE_CHECKING:
    from app.models.leaderboard import Leaderboard
    from core.common.cells import TextRows
    from core.evaluation.cross_validation import Evaluation
    from core.figures.style import Chart

WILCOXON = "wilcoxon"
FIGURES = {
    "ranking": "Ranking",
    "parity": "Scatter",
    "parity-all": "Scatter, all models",
    "errors": "Errors",
    "samples": "Test by test",
    "taylor": "Taylor diagram",
    "radar": "Radar of scores",
    "train-test": "Radar of errors",
    "coverage": "Interval coverage",
    "learning": "Learning curve",
    "weights": "Stacking weights",
    WILCOXON: "Wilcoxon test",
}
_OF_ONE_MODEL = ("parity", "errors", "samples", "coverage", "learning", "weights")
_OF_ALL_MODELS = ("ranking", "taylor", "parity-all")  # these do not depend on the selected model
_COSTLY = ("coverage", "learning")  # these train the model again


class FigurePanel(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace, self._kind = workspace, f"figure-{id(self)}"
        self._leaderboard: Leaderboard | None = None
        self._selected: Evaluation | None = None
        self._drawn: object = None
        self.choice = FigureList(FIGURES)
        self.view, self.table, self.method = ChartView(workspace), TextTable(left=2), Text(role="muted")
        self._stack = QStackedWidget()
        self._stack.addWidget(self.view)
        self._stack.addWidget(container(column((self.table, 1), self.method, spacing=2)))
        self.setLayout(row((self._stack, 1), self.choice))
        for signal in (self.choice.chosen, self.choice.clicked):
            signal.connect(lambda: self.show_results(self._leaderboard, self._selected))

    def show_results(self, leaderboard: Leaderboard | None, selected: Evaluation | None) -> None:
        name, system, worker = self.choice.name, self.workspace.units, self.workspace.worker
        # A figure of one model need not be drawn again each time that another model finishes.
        source = leaderboard and (leaderboard.splits if name in _OF_ONE_MODEL else leaderboard)
        content = name, system, source, selected.config if selected and name not in _OF_ALL_MODELS else None
        self._leaderboard, self._selected = leaderboard, selected
        if content == self._drawn:
            return
        self._drawn = content
        worker.drop(self._kind)
        self._stack.setCurrentIndex(int(name == WILCOXON and selected is not None))
        if leaderboard is None or selected is None:
            self.view.show_message("")
            return

        def make(progress: Progress) -> Chart:
            from app.models import figures

            return figures.FIGURES[name](leaderboard, selected, system, progress)

        def paired_test_rows(_: Progress) -> tuple[TextRows, str]:
            from app.models.leaderboard import wilcoxon_text

            return leaderboard.paired_test_rows(selected), wilcoxon_text(leaderboard.splits)

        if name == WILCOXON:
            self.table.setEnabled(False)
            worker.submit(self._kind, paired_test_rows, self._show_paired_tests)
        elif name in _COSTLY:
            self.view.show_message(f"Training {selected.config.label} again for this figure…")
            worker.submit(
                self._kind,
                make,
                lambda chart: self.view.show_chart(lambda _: chart),
                failed=self.view.show_message,
                stopped=self._stopped,
                label=FIGURES[name],
            )
        else:
            self.view.show_chart(make)

    def _stopped(self) -> None:
        self._drawn = None
        self.view.show_message("Stopped. Click the figure's name again to draw it.")

    def _show_paired_tests(self, found: tuple[TextRows, str]) -> None:
        (header, rows), method = found
        self.table.fill(header, rows)
        self.table.setEnabled(True)
        self.method.setText(method if rows else "Compare at least two models.")
