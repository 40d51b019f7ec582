"""The rows: finding, sorting and changing them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from PyQt5.QtCore import QModelIndex, Qt, pyqtSignal
from PyQt5.QtGui import QKeySequence
from PyQt5.QtWidgets import QLineEdit, QWidget

from app.datasets import editing
from app.datasets.review import Review
from app.datasets.table_view import TableFilter, TableView
from core.common.errors import InputError
from core.datasets.recording import is_record
from ui.data.row_dialog import RowDialog
from ui.data.table import RowTable
from ui.quality.specimens_dialog import SpecimensDialog
from ui.widgets.change_dialog import TextDialog
from ui.widgets.inputs import Chooser, button
from ui.widgets.layout import column, row
from ui.widgets.text import Text, set_role, tooltip
from ui.workspace import Workspace

_READ_ONLY = "This dataset is read-only. To add, edit or exclude rows, choose “Edit a copy”."


class RowsTab(QWidget):
    filtered = pyqtSignal(object)  # the TableView on show

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace, self.filter, self.own = workspace, TableFilter(), False
        self.review: Review | None = None
        self.table, self.query, self.only = RowTable(), QLineEdit(), Chooser()
        self.count, self.remark = Text(role="muted", wrap=False), Text(role="muted")
        self.query.setAccessibleName("Filter")
        self.query.setClearButtonEnabled(True)
        self.only.setAccessibleName("Rows to show")
        self.only.setFixedWidth(210)
        self.add = button("Add row…", lambda: self._edit(adding=True))
        self.edit = button("Edit…", self._edit)
        self.exclude, self.include = button("Exclude…", self._exclude), button("Include", self._include)
        self.specimens = button("Specimens…", self._show_specimens)
        self.undo = button("Undo", lambda: self._change(editing.undo))
        self.redo = button("Redo", lambda: self._change(editing.redo))
        self.undo.setShortcut(QKeySequence.StandardKey.Undo)
        self.redo.setShortcut(QKeySequence.StandardKey.Redo)
        self.remark.setFixedHeight(34)
        self.remark.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.count.setAlignment(Qt.AlignmentFlag.AlignTop)
        buttons = self.add, self.edit, self.exclude, self.include, self.specimens, self.undo, self.redo
        tools = row((self.query, 1), self.only, *buttons, spacing=6)
        self.setLayout(column(tools, (self.table, 1), row((self.remark, 1), self.count), spacing=6, margin=8))

        self.query.textChanged.connect(lambda text: self._apply_filter(replace(self.filter, query=text)))
        self.only.chosen.connect(lambda key: self._apply_filter(replace(self.filter, only=key)))
        self.table.horizontalHeader().sortIndicatorChanged.connect(self._sort)
        self.table.selectionModel().selectionChanged.connect(self._show_selection)
        self.table.doubleClicked.connect(self._open_cell)

    def show_review(self, review: Review | None, own: bool) -> None:
        if review is None or self.review is None or review.dataset.name != self.review.dataset.name:
            self.review, self.filter = None, TableFilter()
            self.table.show_view(None)
            self.query.clear()
            self.table.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.review, self.own = review, own
        self.specimens.setVisible(own and review is not None and is_record(review.dataset))
        example = "date >= 2026-07-01" if review and "date" in review.dataset.rows else "cement > 300"
        self.query.setPlaceholderText(f"Filter by any text, or by value: age = 28; {example}")
        options = {"all": "All rows", "used": "Rows in use", "excluded": "Excluded rows"}
        for finding in review.findings if review else ():
            if len(finding.rows) or finding.key == self.filter.only:
                options[finding.key] = finding.title
        self.only.set_options(options, self.filter.only)
        for control, step in ((self.undo, review and review.undo), (self.redo, review and review.redo)):
            control.setEnabled(bool(step))
            control.setToolTip(tooltip(f"{control.text()} {step}" if step else ""))
        self._show_selection()
        self._apply_filter(self.filter)

    def _apply_filter(self, row_filter: TableFilter) -> None:
        self.filter, review = row_filter, self.review
        self.workspace.worker.drop("rows")
        if review:
            self.workspace.worker.submit(
                "rows",
                lambda _: TableView(review.dataset, review.findings, row_filter, review.system),
                self._show_view,
                failed=self._refuse_query,
            )

    def _show_view(self, view: TableView) -> None:
        set_role(self.query, "")
        self.table.setEnabled(True)
        self.table.show_view(view)
        self.filtered.emit(view)
        self.count.setText(f"{len(view.ids):,} of {len(view.dataset.rows):,} rows")
        self._show_selection()

    def _refuse_query(self, error: InputError) -> None:
        set_role(self.query, "error")
        self.table.clearSelection()
        self.table.setEnabled(False)
        self._say(str(error), "error")

    def _sort(self, section: int, order: Qt.SortOrder) -> None:
        view = self.table.rows.view
        if view and section >= 0:
            descending = order == Qt.SortOrder.DescendingOrder
            self._apply_filter(replace(self.filter, sort=view.columns[section].key, descending=descending))

    def _show_selection(self) -> None:
        view, chosen = self.table.rows.view, len(self.table.selected_ids())
        self.add.setEnabled(self.own and self.review is not None)
        self.edit.setEnabled(self.own and chosen == 1)
        for control in (self.exclude, self.include):
            control.setEnabled(self.own and chosen > 0)
        text = f"{chosen:,} rows selected." if chosen > 1 else ""
        if view and chosen == 1:
            text = view.remarks(self.table.selectionModel().selection()[0].top())
        elif view and not len(view.ids):
            text = "No row matches. Clear the filter, or show all rows."
        self._say(text or ("" if self.own or view is None else _READ_ONLY))

    def _say(self, text: str, role: str = "muted") -> None:
        self.remark.setText(text)
        set_role(self.remark, role)

    def _open_cell(self, index: QModelIndex) -> None:
        if not self.own:
            self._say(_READ_ONLY, "warning")
        elif self.table.rows.view:
            self._edit(key=self.table.rows.view.columns[index.column()].key)

    def _edit(self, adding: bool = False, key: str = "") -> None:
        view, row_id = self.table.rows.view, next(iter(self.table.selected_ids()), None)
        if view and (adding or row_id is not None):
            RowDialog(self.workspace, self, view.dataset, row_id, adding).focus(key)

    def _exclude(self) -> None:
        assert self.review
        name, ids = self.review.dataset.name, self.table.selected_ids()
        reason = next((item.title for item in self.review.findings if item.key == self.filter.only), "")
        question = (
            "Why is this row excluded?" if len(ids) == 1 else f"Why are these {len(ids):,} rows excluded?"
        )
        question += " An excluded row stays in the table, but no model, statistic or verdict uses it."
        TextDialog(
            self.workspace,
            self,
            "Exclude",
            question,
            reason,
            lambda why: editing.exclude_rows(name, ids, why),
        )

    def _show_specimens(self) -> None:
        assert self.review
        rows, ids = self.review.dataset.rows, self.table.selected_ids()
        ticket = rows.at[ids[0], "sample"] if len(ids) == 1 and "sample" in rows else ""
        SpecimensDialog(self.workspace, self, ticket if isinstance(ticket, str) else "")

    def _include(self) -> None:
        ids = self.table.selected_ids()
        self._change(lambda name: editing.include_rows(name, ids))

    def _change(self, work: Callable[[str], object]) -> None:
        assert self.review
        name = self.review.dataset.name
        self.workspace.worker.submit(
            "edit",
            lambda _: work(name),
            lambda _: self.workspace.refresh(),
            failed=lambda error: self._say(str(error), "error"),
            keep=True,
        )
