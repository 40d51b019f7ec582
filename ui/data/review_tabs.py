"""The statistics of a dataset, and the rows that its checks flag."""

from __future__ import annotations

from functools import partial

from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtWidgets import QPushButton, QWidget

from app.datasets.review import Review, export_statistics
from core.datasets.statistics import statistics_text
from ui.widgets.files import export
from ui.widgets.inputs import button
from ui.widgets.layout import clear_layout, column, row
from ui.widgets.text import Text, tooltip
from ui.widgets.text_table import TextTable
from ui.workspace import Workspace


class StatisticsTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.review: Review | None = None
        self.table, self.choices = TextTable(), Text()
        self.save = button("Save…", self._save, "link")
        basis = Text(
            "Excluded rows and blank cells are not counted. An ingredient that a mix lacks counts as 0. "
            "SD is the standard deviation, and CoV the coefficient of variation.",
            "muted",
        )
        self.table.horizontalHeader().setMinimumSectionSize(96)
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignRight)
        self.setLayout(column((self.table, 1), self.choices, row(self.save, (basis, 1)), margin=8))

    def show_review(self, review: Review | None) -> None:
        self.review = review
        if review:
            self.table.fill(["", *review.statistics.columns[1:]], statistics_text(review.statistics))
        else:
            self.table.fill([], [])
        self.choices.say("\n".join(review.choices[:6]) if review else "")

    def _save(self) -> None:
        review = self.review
        if review:
            stem, kinds = f"{review.dataset.name} statistics", (".xlsx", ".csv")
            export(
                self.workspace,
                self,
                "Save statistics",
                stem,
                kinds,
                lambda to, _: export_statistics(review, to),
            )


class FlaggedRows(QWidget):
    """A button for each check that found something."""

    rows_requested = pyqtSignal(str)  # the key of a finding

    def __init__(self) -> None:
        super().__init__()
        self.buttons: dict[str, QPushButton] = {}
        self._row = row(spacing=6)
        self.setLayout(row(self._row, None))

    def show_review(self, review: Review | None) -> None:
        clear_layout(self._row)
        self.buttons = {}
        for finding in review.findings if review else ():
            if len(finding.rows):
                show = partial(self.rows_requested.emit, finding.key)
                made = self.buttons[finding.key] = button(
                    f"▲ {finding.title}: {len(finding.rows):,}", show, "small"
                )
                made.setToolTip(tooltip(finding.meaning))
                self._row.addWidget(made)
        self.setVisible(bool(self.buttons))
