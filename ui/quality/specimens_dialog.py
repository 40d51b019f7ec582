"""A record's single specimens: finding one, and voiding, correcting or confirming it."""

from __future__ import annotations

from collections.abc import Callable

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QDialog, QLineEdit, QWidget

from app.datasets import editing
from app.quality.specimens import VIEWS, SpecimenList, specimen_list
from core.common.messages import msg
from core.common.text import counted
from ui.quality.specimen_edits import CorrectionDialog, LoadDialog
from ui.widgets.change_dialog import TextDialog
from ui.widgets.inputs import Chooser, button
from ui.widgets.layout import column, row
from ui.widgets.text import Banner, Text
from ui.widgets.text_table import TextTable
from ui.workspace import Workspace

_VOID = (
    "Why is it void? A specimen is discarded for a known fault of its making, curing or testing, and never "
    "for being low. It stays in the record with your reason."
)


class SpecimensDialog(QDialog):
    def __init__(self, workspace: Workspace, parent: QWidget, query: str = "", view: str = "all") -> None:
        super().__init__(parent)
        self.workspace, self.name = workspace, workspace.dataset_name
        self.shown: SpecimenList | None = None
        self.query, self.view, self.table = QLineEdit(query), Chooser(VIEWS, view), TextTable(left=20)
        self.remark, self.problem = Text(role="muted"), Banner("error")
        self.void, self.correct = button("Void…", self._void), button("Correct…", self._correct)
        self.confirm = button("Confirm as valid", lambda: self._change(editing.confirm_specimens))
        self.give = button("Give to a load…", self._give)
        self.restore = button("As exported", lambda: self._change(editing.restore_specimens))
        self._arrange()
        self.query.textChanged.connect(self._list)
        self.view.chosen.connect(self._list)
        self.table.selectionModel().selectionChanged.connect(self._show_selection)
        self.table.doubleClicked.connect(self._correct)
        workspace.dataset_changed.connect(self._list)
        self._list()
        self.open()

    def done(self, result: int) -> None:
        self.workspace.worker.drop("specimens")
        super().done(result)

    def _arrange(self) -> None:
        self.setWindowTitle(f"Specimens of {self.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.query.setPlaceholderText("A ticket, a mix code, a plant or a date")
        self.query.setAccessibleName("Find")
        self.query.setClearButtonEnabled(True)
        self.view.setAccessibleName("Specimens to show")
        self.view.setFixedWidth(230)
        self.confirm.setToolTip("The result is right, and the specimen counts.")
        self.restore.setToolTip("Take back your changes to these specimens.")
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.horizontalHeader().setResizeContentsPrecision(100)
        actions = self.void, self.correct, self.confirm, self.give, self.restore
        close = button("Close", self.accept)
        for control in (*actions, close):
            control.setAutoDefault(False)
        top, bottom = row((self.query, 1), self.view), row(*actions, None, close, spacing=6)
        self.setLayout(column(top, (self.table, 1), self.remark, self.problem, bottom, margin=12))
        self.resize(1060, 520)

    def _list(self) -> None:
        dataset, system = self.workspace.dataset, self.workspace.units
        query, view = self.query.text(), self.view.currentData()
        self.table.setEnabled(False)
        self._show_selection()
        if dataset and dataset.name == self.name:
            self.workspace.worker.submit(
                "specimens",
                lambda _: specimen_list(dataset, query, view, system),
                self._show,
                failed=self.problem.say,
                lane="quick",
            )

    def _show(self, found: SpecimenList) -> None:
        chosen, self.shown = self._selected_ids(), found
        self.table.fill(*found.table)
        self.table.setEnabled(True)
        if len(chosen) == 1 and chosen[0] in found.specimens.index:
            self.table.selectRow(found.specimens.index.get_loc(chosen[0]))
        self._show_selection()

    def _selected_ids(self) -> list[int]:
        places = sorted(index.row() for index in self.table.selectionModel().selectedRows())
        return self.shown.specimens.index[places].tolist() if self.shown else []

    def _show_selection(self) -> None:
        found, ids = self.shown, self._selected_ids() if self.table.isEnabled() else []
        for control in (self.void, self.confirm):
            control.setEnabled(bool(ids))
        self.correct.setEnabled(len(ids) == 1)
        self.give.setEnabled(bool(found and found.are_waiting(ids)))
        self.restore.setEnabled(bool(found and found.is_corrected(ids)))
        if found and len(ids) == 1:
            self.remark.setText(found.origin(ids[0]))
        elif found:
            more = (
                f" These are the latest {len(found.specimens)}." if found.count > len(found.specimens) else ""
            )
            self.remark.setText(f"{counted(found.count, 'specimen')}.{more}")

    def _void(self) -> None:
        name, ids = self.name, self._selected_ids()
        TextDialog(
            self.workspace, self, "Void", _VOID, "", lambda why: editing.void_specimens(name, ids, why)
        )

    def _correct(self) -> None:
        if self.shown and len(ids := self._selected_ids()) == 1:
            CorrectionDialog(self.workspace, self, self.shown, ids[0])

    def _give(self) -> None:
        assert self.shown
        if ways := self.shown.possible_loads(self._selected_ids()):
            LoadDialog(self.workspace, self, self.name, ways)
        else:
            self.problem.say(
                msg(
                    "tickets_not_stored",
                    "No stored loads have all of these tickets. Append the tickets, or select fewer results.",
                )
            )

    def _change(self, edit: Callable[[str, list[int]], object]) -> None:
        name, ids, workspace = self.name, self._selected_ids(), self.workspace
        self.problem.say("")
        workspace.worker.submit("edit", lambda _: edit(name, ids), lambda _: workspace.refresh(), keep=True)
