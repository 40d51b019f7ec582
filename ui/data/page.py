"""The Data page: the chosen dataset's rows, statistics, figures and checks."""

from __future__ import annotations

from PyQt5.QtCore import Qt
from PyQt5.QtGui import QShowEvent
from PyQt5.QtWidgets import QFrame, QPlainTextEdit, QSizePolicy, QStackedWidget, QTabWidget, QWidget

from app.datasets import editing
from app.datasets.review import (
    Review,
    caveat_lines,
    export_rows,
    filtered_review,
    review_dataset,
    size_text,
    source_text,
    verdict,
)
from app.datasets.table_view import TableView
from core.common.messages import msg
from core.common.text import counted
from ui import importing
from ui.data.figure_tab import FIGURES, FigureTab
from ui.data.review_tabs import FlaggedRows, StatisticsTab
from ui.data.rows_tab import RowsTab
from ui.lab.starting_point import StartingPointOffer
from ui.widgets.change_dialog import TextDialog
from ui.widgets.details import Details
from ui.widgets.export_buttons import Export, ExportButtons
from ui.widgets.files import confirm
from ui.widgets.inputs import Chooser, button
from ui.widgets.layout import card, column, container, row
from ui.widgets.text import Banner, Text
from ui.workspace import Workspace


class DataPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace, self._stale = workspace, True
        self.review: Review | None = None
        self.name, self.counts = Text(role="strong", wrap=False), Text(role="muted", wrap=False)
        self.message = Text(role="muted")
        self.append = button("Append a file…", self._append)
        self.copy, self.rename = button("", self._copy, "link"), button("Rename…", self._rename, "link")
        self.delete = button("Delete…", self._delete, "link")
        self.trials = button("Trial results…", workspace.lab_requested.emit)
        self.export_buttons = ExportButtons(workspace, self._export, prints=False)
        self.answer, self.next_step, self.figure = (
            Text(role="figure"),
            Text(),
            Chooser({it: it for it in FIGURES}),
        )
        self.download = button("Download published data…", self._download)
        self.rows, self.statistics, self.checks = RowsTab(workspace), StatisticsTab(workspace), FlaggedRows()
        self.figures = {title: FigureTab(workspace, kind) for title, kind in FIGURES.items()}
        self.source, self.tabs, self._stack = QPlainTextEdit(), QTabWidget(), QStackedWidget()
        self._views = QStackedWidget()
        self.filter_note = Banner()
        self._filtered: tuple[object, ...] = ()  # what the statistics and figures are of
        self.offer = StartingPointOffer(workspace)
        self._arrange()
        self.rows.filtered.connect(self._follow_filter)
        self.tabs.currentChanged.connect(self._place_filter_note)
        self.checks.rows_requested.connect(self._show_flagged)
        self.figure.currentIndexChanged.connect(self._views.setCurrentIndex)
        for signal in (workspace.dataset_changed, workspace.units_changed):
            signal.connect(self._reload)

    def showEvent(self, event: QShowEvent | None) -> None:
        if self._stale:
            self._reload()

    def _arrange(self) -> None:
        self.source.setReadOnly(True)
        self.source.setFrameShape(QFrame.Shape.NoFrame)
        self.source.document().setDocumentMargin(14)
        for view in self.figures.values():
            self._views.addWidget(view)
        self.figure.setAccessibleName("Figure")
        self.figure.setMinimumWidth(180)
        self.tabs.addTab(self.rows, "Rows")
        self.tabs.addTab(self.statistics, "Statistics")
        self.tabs.addTab(
            container(column(row(self.figure, None), (self._views, 1), spacing=2, margin=4)), "Figures"
        )
        self.source.setFixedHeight(130)
        details = Details(self.workspace.settings, "data", column(self.source), "Source and notes")
        self.filter_note.layout().addWidget(button("Show all rows", lambda: self._show_only("all"), "small"))
        self.name.setMaximumWidth(380)
        self.counts.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        top = row((self.answer, 1), self.trials, self.append)
        about = row(self.name, (self.counts, 1), self.copy, self.rename, self.delete)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        own = button("Import your file…", self.workspace.import_requested.emit, "primary")
        template = button("Save a template…", self.workspace.template_requested.emit)
        self._import_buttons = container(row(None, own, template, self.download, None))
        self._stack.addWidget(card(column(None, self.message, self._import_buttons, None, margin=40)))
        self._stack.addWidget(
            container(
                column(
                    top,
                    self.next_step,
                    self.checks,
                    self.offer,
                    about,
                    (self.tabs, 1),
                    self.filter_note,
                    details,
                    spacing=4,
                )
            )
        )
        self.setLayout(column(self._stack, margin=8))

    def _reload(self) -> None:
        """Review the dataset again, but only once the page is shown: that is slow for a large dataset."""
        workspace, dataset, system = self.workspace, self.workspace.dataset, self.workspace.units
        for kind in ("review", "filtered-review", "dataset-size"):
            workspace.worker.drop(kind)
        self._stale = not self.isVisible()
        if dataset is None or (self.review and self.review.dataset.name != dataset.name):
            self._show(None)
        for tab in self.figures.values():
            tab.view.grey_out()
        if self.review is None:
            self._show_placeholder()
        if dataset and not self._stale:
            workspace.worker.submit("review", lambda _: review_dataset(dataset, system), self._show)

    def _show_placeholder(self) -> None:
        self.message.setText(self.workspace.no_data or "Loading…")
        self._import_buttons.setVisible(bool(self.workspace.no_data))
        self.download.setVisible(bool(self._downloadable()))

    def _show(self, review: Review | None) -> None:
        self.review, info = review, self.workspace.info(self.workspace.dataset_name)
        own = bool(info and info.own)
        self.rows.show_review(review, own)
        self.checks.show_review(review)
        self._filtered = ()
        if review is None:
            self._show_filtered(None)
        self._stack.setCurrentIndex(int(review is not None))
        self.export_buttons.setEnabled(review is not None)
        if review is None:
            return
        dataset = review.dataset
        self.name.setText(dataset.name)
        self.counts.setText(size_text(dataset, with_mixes=False))
        self.workspace.worker.submit(
            "dataset-size", lambda _: size_text(dataset, with_mixes=True), self.counts.setText
        )
        self.source.setPlainText("\n".join([source_text(dataset), *caveat_lines(dataset)]))
        answer, next_step = verdict(review, own)
        self.answer.setText(answer)
        self.next_step.setText(next_step)
        self.copy.setText("Copy…" if own else "Edit a copy…")
        self.rename.setVisible(own)
        self.append.setVisible(own)
        self.delete.setVisible(editing.can_delete(dataset.name))

    def _follow_filter(self, view: TableView) -> None:
        review = self.review
        if review and self._filtered != (wanted := (view.filter.query, view.filter.only)):
            self._filtered = wanted
            for tab in self.figures.values():
                tab.view.grey_out()
            self.workspace.worker.submit(
                "filtered-review", lambda _: filtered_review(review, view.ids), self._show_filtered
            )

    def _show_filtered(self, review: Review | None) -> None:
        self.statistics.show_review(review)
        for tab in self.figures.values():
            tab.show_review(review)
        note = ""
        if review and self.review and review is not self.review:
            shown, count = len(review.dataset.rows), len(self.review.dataset.rows)
            note = msg(
                "follows_filter",
                f"This follows the filter on the Rows tab, which leaves {shown:,} of {count:,} rows.",
            )
        self.filter_note.label.setText(note)
        self._place_filter_note()

    def _place_filter_note(self) -> None:
        follows = self.tabs.currentWidget() is not self.rows
        self.filter_note.setVisible(follows and bool(self.filter_note.text()))

    def _show_only(self, key: str) -> None:
        self.rows.query.clear()
        self.rows.only.choose(key)

    def _show_flagged(self, key: str) -> None:
        self._show_only(key)
        self.tabs.setCurrentWidget(self.rows)

    def _downloadable(self) -> str:
        """A published dataset of this material that is not yet downloaded."""
        infos, material = self.workspace.infos, self.workspace.material.id
        return next((info.name for info in infos if info.material == material and not info.available), "")

    def _download(self) -> None:
        self.workspace.download_requested.emit(self._downloadable())

    def _append(self) -> None:
        importing.start_import(self.workspace, self, append_to=self.name.text())

    def _copy(self) -> None:
        name = self.name.text()
        question = (
            "Name the copy. It keeps the source's credit and caveats, and simulated data stays simulated."
        )
        TextDialog(
            self.workspace,
            self,
            "Copy",
            question,
            f"{name} copy",
            lambda new: editing.copy_dataset(name, new).name,
        )

    def _rename(self) -> None:
        name = self.name.text()
        TextDialog(
            self.workspace, self, "Rename", "New name", name, lambda new: editing.rename_dataset(name, new)
        )

    def _export(self) -> Export | None:
        if self.review is None:
            return None
        dataset, system = self.review.dataset, self.workspace.units
        return Export(dataset.name, (".xlsx", ".csv"), lambda path, _: export_rows(dataset, path, system))

    def _delete(self) -> None:
        assert self.review
        name, count = self.review.dataset.name, len(self.review.dataset.rows)
        outcome = "This cannot be undone." if self.rows.own else "You can download it again."
        if confirm(self, f"Delete “{name}” and its {counted(count, 'row')}? {outcome}"):
            self.workspace.worker.submit(
                "edit", lambda _: editing.delete_dataset(name), lambda _: self.workspace.refresh(), keep=True
            )
