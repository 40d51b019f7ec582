"""The predicted rows, how they did against measured results, and how the sheet was read."""

from __future__ import annotations

from PyQt5.QtWidgets import QPlainTextEdit, QTabWidget

from app.predict import text
from app.predict.sheet_results import SheetSummary, SheetTable, verification_rows, verification_warnings
from app.reports.sheet import sheet_methods
from core.figures.verification import verification_chart
from ui.widgets.chart_view import ChartView, MakeMethods
from ui.widgets.inputs import Chooser
from ui.widgets.layout import column, container, row
from ui.widgets.text import Banner, Text
from ui.widgets.text_table import TextTable
from ui.workspace import Workspace


class SheetResults(QTabWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.shown: SheetSummary | None = None
        self.sheet_table: SheetTable | None = None
        self.table, self.remark, self.basis = TextTable(left=3), Banner("warning"), Text(role="muted")
        self.only = Chooser({"": "All rows", "refused": "Not predicted", "outside": "Outside the data"})
        self.scores, self.warnings, self.chart = TextTable(), Banner("warning"), ChartView(workspace)
        self.notes = QPlainTextEdit()
        self.notes.setReadOnly(True)
        self.only.setMinimumContentsLength(14)
        self.only.setAccessibleName("Rows to show")
        self.table.horizontalHeader().setResizeContentsPrecision(40)
        rows = column(row((self.basis, 1), self.only), (self.table, 1), self.remark, margin=8)
        self.addTab(container(rows), "Predictions")
        self.addTab(
            container(column(self.scores, self.warnings, (self.chart, 1), margin=8)),
            "Against measured results",
        )
        self.addTab(self.notes, "")
        self.only.chosen.connect(self._filter_rows)
        self.table.selectionModel().currentRowChanged.connect(lambda cell: self._show_remark(cell.row()))
        self.scores.selectionModel().currentRowChanged.connect(lambda cell: self._draw(cell.row()))

    def show_results(self, results: SheetSummary) -> None:
        self.shown, prediction = results, results.prediction
        intervals = text.intervals_text(prediction.predictor.models.values())
        self.basis.setText(f"{intervals} Select a row to read its remarks.")
        self.only.choose("")
        self.setCurrentIndex(0)
        self.setTabVisible(1, bool(results.verifications))
        self.scores.fill(*verification_rows(results))
        self.scores.setFixedHeight(30 + self.scores.verticalHeader().length())
        self.scores.selectRow(0)
        self.warnings.say("\n".join(verification_warnings(results)))
        self.notes.setPlainText(
            "\n".join(prediction.notes) or "Nothing was converted, filled in or left out."
        )
        self.setTabText(2, f"How the table was read ({len(prediction.notes)})")

    def methods(self) -> MakeMethods:
        results = self.shown
        return lambda: sheet_methods(results) if results else None

    def _filter_rows(self, only: str) -> None:
        if self.shown:
            self.sheet_table = SheetTable.of(self.shown.prediction, only)
            self.table.fill(self.sheet_table.header, self.sheet_table)
            self.remark.say("" if self.sheet_table else "There are no such rows.", "note")
            self.table.selectRow(0)

    def _show_remark(self, index: int) -> None:
        if self.sheet_table and index >= 0:
            self.remark.say(
                self.sheet_table.remark(index), "warning" if self.sheet_table[index][2] else "note"
            )

    def _draw(self, index: int) -> None:
        if (results := self.shown) and index >= 0:
            found = results.verifications[index]
            self.chart.show_chart(
                lambda _: verification_chart(found, results.prediction.system, results.simulated)
            )
