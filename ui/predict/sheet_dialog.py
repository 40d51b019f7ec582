"""Open or paste a sheet of mixes, and get it back with predictions."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PyQt5.QtCore import Qt
from PyQt5.QtGui import QKeySequence
from PyQt5.QtWidgets import (
    QApplication,
    QDialog,
    QProgressBar,
    QPushButton,
    QShortcut,
    QStackedWidget,
    QWidget,
)

from app.importing import Source
from app.predict.sheet_results import LoadedSheet, SheetSummary, read_sheet, summarise_sheet
from app.reports.sheet import SHEET_SUFFIXES, printed_contents, save_sheet_prediction
from core.common.progress import Progress
from core.common.text import counted
from core.datasets.dataset import Dataset
from core.datasets.provenance import DEMO_MARK
from ui.importing import settle_reading, show_or_settle
from ui.importing.table_files import TABLE_FILTER, ask_template
from ui.predict.sheet_results import SheetResults
from ui.widgets.contents_dialog import ContentsDialog
from ui.widgets.files import ask_open, ask_save, write_file
from ui.widgets.inputs import button
from ui.widgets.layout import card, column, row
from ui.widgets.text import Banner, Text
from ui.workspace import Workspace

_INSTRUCTIONS = (
    "Open a table with a header and one mix on each row, or copy one in your spreadsheet and paste it.\n\n"
    "Your rows and columns come back as they are, with the predictions beside them.\n"
    "If the table has measured results, the predictions are compared with them."
)


class SheetDialog(QDialog):
    def __init__(self, workspace: Workspace, dataset: Dataset, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Predict a table of mixes: {dataset.name}, {workspace.config.label}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.workspace, self.dataset = workspace, dataset
        self.results, self.message, self.demo = SheetResults(workspace), Banner(), Banner("demo")
        self.load, self.paste = button("&Open a file…", self._load, "primary"), button("&Paste", self._paste)
        self.export, self.stop = button("&Export…", self._export), button("Cancel", workspace.worker.cancel)
        self.columns = button("&Columns and units…", self._correct_reading)
        self.columns.setEnabled(False)
        self.status, self.bar = Text(role="muted", wrap=False), QProgressBar()
        self._pending: LoadedSheet | None = None  # predicted once the model is trained
        self._source: Path | str | Source = ""
        self._arrange()
        QShortcut(QKeySequence.StandardKey.Paste, self).activated.connect(self._paste)
        workspace.predictor_changed.connect(self._predict)
        # The status bar and its messages are out of reach behind this dialog.
        workspace.worker.status_changed.connect(self._show_progress)
        workspace.worker.refused.connect(self._show_error)
        workspace.status_message.connect(self._show_success)
        self.open()

    def _arrange(self) -> None:
        instructions, self._body = Text(_INSTRUCTIONS, "muted"), QStackedWidget()
        instructions.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._body.addWidget(card(column(instructions, margin=40)))
        self._body.addWidget(self.results)
        self.bar.setTextVisible(False)
        self.bar.setFixedSize(200, 8)
        template = button("Save a template…", lambda: ask_template(self.workspace, self), "link")
        tools = row(self.load, self.paste, self.columns, template, None, self.export)
        foot = row(self.bar, self.status, self.stop, None, button("Close", self.accept))
        self.setLayout(column(self.demo, tools, self.message, (self._body, 1), foot, margin=12))
        for control in self.findChildren(QPushButton):
            control.setAutoDefault(False)
        self.demo.say(DEMO_MARK if self.dataset.provenance.simulated else "")
        self.export.setEnabled(False)
        self._show_progress("", 0)
        self.resize(1160, 640)

    def read_source(self, source: Path | str | Source) -> None:
        def read(progress: Progress) -> LoadedSheet:
            return read_sheet(source, dataset, progress, system)

        def loaded(sheet: LoadedSheet) -> None:
            self.workspace.train()
            self._pending = sheet
            self._predict()

        dataset, system, self._source, self._pending = self.dataset, self.workspace.units, source, None
        self._body.setCurrentIndex(0)
        self.export.setEnabled(False)
        self.message.say("")
        self.columns.setEnabled(True)
        failed = show_or_settle(self.workspace, self, source, dataset, self._show_error, self.read_source)
        self.workspace.worker.submit("sheet", read, loaded, failed=failed, label="Reading the table")

    def done(self, result: int) -> None:
        self._pending = None
        self.workspace.worker.drop("sheet")
        self.results.chart.grey_out()
        super().done(result)

    def _load(self) -> None:
        if path := ask_open(self.workspace, self, "Open a table of mixes", TABLE_FILTER):
            self.read_source(path)

    def _correct_reading(self) -> None:
        settle_reading(self.workspace, self, self._source, self.dataset, self.read_source)

    def _paste(self) -> None:
        if (text := QApplication.clipboard().text()).strip():
            self.read_source(text)
        else:
            self.message.say("First copy the header and the rows in your spreadsheet.", "note")

    def _predict(self) -> None:
        workspace, sheet = self.workspace, self._pending
        predictor, system = workspace.predictor, workspace.units
        if sheet is None or workspace.training:
            return
        self._pending = None
        if predictor is None:
            self._show_error(
                workspace.training_problem or "The training was stopped, so nothing was predicted."
            )
            return
        workspace.worker.submit(
            "sheet",
            lambda progress: summarise_sheet(predictor, sheet, progress, system),
            self._show,
            failed=self._show_error,
            label=f"Predicting {counted(len(sheet.mixes.values), 'row')}",
        )

    def _show(self, results: SheetSummary) -> None:
        prediction = results.prediction
        self.demo.say(DEMO_MARK if results.simulated else "")
        self.message.say(
            f"{results.name}: {prediction.summary}", "warning" if prediction.refused.any() else "good"
        )
        self.results.show_results(results)
        self._body.setCurrentWidget(self.results)
        self.export.setEnabled(True)

    def _export(self) -> None:
        results = self.results.shown
        source = self._source.origin if isinstance(self._source, Source) else self._source
        assert results

        stem = f"{source.stem if isinstance(source, Path) else 'mixes'}-predicted"
        title, contents = "Export the predictions", printed_contents(results)
        path = ask_save(self.workspace, self, title, stem, SHEET_SUFFIXES)

        def save(include: set[str]) -> None:
            assert path
            write_file(self.workspace, path, partial(save_sheet_prediction, results, include=include))

        if path and path.suffix.lower() == ".pdf" and contents.optional:
            ContentsDialog(self, title, contents, save)
        elif path:
            save(set())

    def _show_progress(self, label: str, share: float) -> None:
        self.status.setText(label)
        self.bar.setValue(round(100 * share))
        for widget in (self.bar, self.stop):
            widget.setVisible(bool(label))

    def _show_error(self, problem: object) -> None:
        self.message.say(problem, "error")

    def _show_success(self, text: str) -> None:
        self.message.say(text, "good")
