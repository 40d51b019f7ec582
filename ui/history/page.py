"""The History page: what was saved on the left, and the selected entries side by side on the right."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from PyQt5.QtCore import QItemSelectionModel, Qt
from PyQt5.QtGui import QKeySequence, QShowEvent
from PyQt5.QtWidgets import QHeaderView, QLineEdit, QShortcut, QStackedWidget, QWidget

from app.history import entries, text
from app.history.entries import HistoryEntry
from core.common.cells import TextRows
from core.common.messages import msg
from core.common.progress import Progress
from core.datasets.provenance import DEMO_MARK
from ui.history.backup import ask_backup, ask_restore
from ui.history.measured_dialog import MeasuredDialog
from ui.history.reopening import Reopener
from ui.widgets.export_buttons import Export, ExportButtons
from ui.widgets.files import confirm
from ui.widgets.inputs import button
from ui.widgets.layout import card, column, container, row, scroll_area
from ui.widgets.text import Banner, Text
from ui.widgets.text_table import TextTable
from ui.workspace import Workspace

_EMPTY = msg(
    "nothing_saved",
    "Nothing is saved yet.\n\nEach time you press Predict or Design, the result is kept here "
    "with its inputs, dataset and model.",
)
_HINT = "Ctrl+click entries to compare them."


class HistoryPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.entries: list[HistoryEntry] = []  # all of them
        self.listed: list[HistoryEntry] = []
        self.search, self.name = QLineEdit(), QLineEdit()
        self.table, self.details, self.count = TextTable(left=3), TextTable(), Text(role="muted")
        self.demo, self.warnings, self.problem = Banner("demo"), Banner("warning"), Banner("error")
        self.remarks, self.placeholder = Text(role="muted"), Text(role="muted")
        self.reopen, self.measure = (
            button("Reopen", self._reopen, "primary"),
            button("Enter test result…", self._measure),
        )
        self.export_buttons, self.delete = (
            ExportButtons(workspace, self._export),
            button("Delete", self._delete),
        )
        self.reopener = Reopener(workspace, self, self.problem.say)
        self._current: HistoryEntry | None = None  # the selected entry, if exactly one is selected
        self._arrange()
        self.search.textChanged.connect(self._list)
        self.name.editingFinished.connect(self._rename)
        self.table.selectionModel().selectionChanged.connect(self._show_details)
        self.table.activated.connect(self._reopen)
        QShortcut(QKeySequence.StandardKey.Find, self).activated.connect(self.search.setFocus)
        workspace.history_changed.connect(self._load)
        workspace.units_changed.connect(self._list)
        self._show_details()

    def _arrange(self) -> None:
        self.search.setPlaceholderText("Search names, datasets, dates and ingredients")
        self.search.setClearButtonEnabled(True)
        self.search.setAccessibleName("Search")
        self.name.setAccessibleName("Name")
        self.name.setMaxLength(entries.LONGEST_NAME)
        self.table.horizontalHeader().setResizeContentsPrecision(50)
        self.table.horizontalHeader().setMaximumSectionSize(160)
        self.details.horizontalHeader().setMaximumSectionSize(150)
        self.details.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.details.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.placeholder.setAlignment(Qt.AlignmentFlag.AlignCenter)
        store = (
            button("Back up everything…", lambda: ask_backup(self.workspace, self), "link"),
            button("Restore…", lambda: ask_restore(self.workspace, self), "link"),
        )
        top = row(Text("History", "heading", wrap=False), (self.search, 1), spacing=16)
        listing = card(column(top, (self.table, 1), row((self.count, 1), *store, spacing=2), margin=10))
        self._name_row = container(row(Text("Name", wrap=False), (self.name, 1)))
        body = scroll_area(container(column(self.warnings, self.details, self.remarks, None)))
        actions = row(self.reopen, self.measure, None, self.delete, spacing=5)
        self._right = QStackedWidget()
        self._right.addWidget(card(column(self.placeholder, margin=40)))
        self._right.addWidget(
            card(column(self.demo, self._name_row, (body, 1), self.problem, actions, margin=10))
        )
        self.setLayout(row((listing, 1), (self._right, 1), margin=8))

    def showEvent(self, event: QShowEvent | None) -> None:
        self._load()

    @property
    def selected(self) -> list[HistoryEntry]:
        """The selected entries, oldest first."""
        places = sorted((cell.row() for cell in self.table.selectionModel().selectedRows()), reverse=True)
        return [self.listed[place] for place in places]

    def _load(self) -> None:
        def loaded(found: list[HistoryEntry]) -> None:
            if found[:1] and found[0].id not in {entry.id for entry in self.entries}:
                self.table.clearSelection()  # so that the newest comes into view
            self.entries = found
            self._list()

        if self.isVisible():
            self.workspace.worker.submit("history-load", lambda _: entries.all_entries(), loaded)

    def _list(self) -> None:
        known, query, system = self.entries, self.search.text(), self.workspace.units

        def work(_: Progress) -> tuple[list[HistoryEntry], TextRows]:
            found = [entry for entry in known if entry.matches(query)]
            return found, text.list_rows(found, system)

        self.workspace.worker.submit("history-list", work, lambda found: self._show(*found), lane="quick")

    def _show(self, listed: list[HistoryEntry], rows: TextRows) -> None:
        before, self.listed = {entry.id for entry in self.selected}, listed
        self.table.fill(*rows)
        self.table.hideColumn(len(rows[0]) - 1)  # the specimen, which stands beside the list
        self.table.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        flags = QItemSelectionModel.SelectionFlag
        for place in [at for at, entry in enumerate(listed) if entry.id in before] or [0][: len(listed)]:
            self.table.selectionModel().select(self.table.cells.index(place, 0), flags.Select | flags.Rows)
        self.count.setText(f"{len(listed):,} of {len(self.entries):,}. {_HINT}" if self.entries else "")
        self._show_details()

    def _show_details(self) -> None:
        chosen, system = self.selected, self.workspace.units
        self._right.setCurrentIndex(bool(chosen))
        self.export_buttons.setEnabled(bool(chosen))
        self.problem.say("")
        self._current = chosen[0] if len(chosen) == 1 else None
        if not chosen:
            nothing = "Nothing matches the search." if self.entries else _EMPTY
            self.placeholder.setText("Select an entry." if self.listed else nothing)
            return
        shown = chosen[: text.MAX_COMPARED]
        warnings = text.warnings(shown, system)
        if len(shown) < len(chosen):
            warnings.insert(
                0,
                msg(
                    "oldest_only",
                    f"The oldest {len(shown)} of {len(chosen):,} are shown. An export has them all.",
                ),
            )
        self._name_row.setVisible(self._current is not None)
        self.name.setText(chosen[0].name)
        self.name.setCursorPosition(0)
        self.demo.say(DEMO_MARK if any(entry.summary.simulated for entry in shown) else "")
        self.warnings.say("\n".join(warnings))
        self.details.fill(*text.side_by_side(shown, system))
        self.details.setFixedHeight(44 + self.details.verticalHeader().length())
        self.remarks.setText("\n".join(text.remarks(shown, system)))
        self.reopen.setEnabled(self._current is not None)
        self.measure.setEnabled(
            self._current is not None and any(it.testable for it in chosen[0].summary.results)
        )

    def _change(self, work: Callable[[], object]) -> None:
        self.workspace.worker.submit(
            "history-save", lambda _: work(), lambda _: self._load(), failed=self.problem.say, keep=True
        )

    def _rename(self) -> None:
        entry, name = self._current, self.name.text()
        if entry and name != entry.name:
            self._change(lambda: entries.rename(entry, name))

    def _reopen(self) -> None:
        if self._current:
            self.reopener.reopen(self._current)

    def _measure(self) -> None:
        if self._current:
            MeasuredDialog(self.workspace, self._current, self)

    def _delete(self) -> None:
        chosen = self.selected
        if len(chosen) == 1:
            question = f"Delete “{chosen[0].name}” permanently?"
        else:
            question = f"Delete these {len(chosen):,} entries permanently?"
        if any(entry.measured for entry in chosen):
            question += " The measured results remain stored as trials in My lab."
        if confirm(self, question):
            self._change(lambda: entries.delete(chosen))

    def _export(self) -> Export:
        from app.reports.history import HISTORY_SUFFIXES, save_entries

        chosen, system = self.selected, self.workspace.units

        def write(path: Path, progress: Progress) -> None:
            save_entries(chosen, system, path, progress)

        stem = chosen[0].name if len(chosen) == 1 else "saved mixes"
        return Export(stem, HISTORY_SUFFIXES, write)
