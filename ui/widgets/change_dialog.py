"""Dialogs that change the store. Each stays open until the change succeeds, so no input is lost."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QDialog, QLineEdit, QWidget

from core.common.errors import InputError
from ui.widgets.inputs import button
from ui.widgets.layout import Part, column, row
from ui.widgets.text import Banner, Text
from ui.workspace import Workspace


class ChangeDialog(QDialog):
    def __init__(self, workspace: Workspace, parent: QWidget, title: str, verb: str) -> None:
        super().__init__(parent)
        self.workspace = workspace
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.problem = Banner("error")
        self.ok, self.cancel = button(verb, self._submit, "primary"), button("Cancel", self.reject)
        self.ok.setDefault(True)

    def change(self) -> Callable[[], Any]:
        """The function to run on the worker. If it returns a dataset's name, that dataset is opened."""
        raise NotImplementedError

    def arrange(self, *parts: Part) -> None:
        self.setLayout(column(*parts, self.problem, row(None, self.ok, self.cancel), spacing=10, margin=16))
        self.open()

    def refuse(self, error: InputError) -> None:
        self._set_busy(False)
        self.problem.say(error)

    def reject(self) -> None:
        if self.cancel.isEnabled():  # a change that is under way cannot be cancelled
            super().reject()

    def _submit(self) -> None:
        try:
            work = self.change()
        except InputError as error:
            self.refuse(error)
            return
        self._set_busy(True)
        self.workspace.worker.submit(
            "edit", lambda _: work(), self._finish, failed=self.refuse, stopped=self.accept, keep=True
        )

    def _finish(self, result: object) -> None:
        self.workspace.refresh(result if isinstance(result, str) else "")
        self.accept()

    def _set_busy(self, busy: bool) -> None:
        for control in (self.ok, self.cancel):
            control.setEnabled(not busy)


class TextDialog(ChangeDialog):
    """Asks for a name or a reason, and hands it to `work`."""

    def __init__(
        self,
        workspace: Workspace,
        parent: QWidget,
        verb: str,
        question: str,
        text: str,
        work: Callable[[str], Any],
    ) -> None:
        super().__init__(workspace, parent, verb, verb)
        self.work, self.answer = work, QLineEdit(text)
        self.answer.setAccessibleName(question)
        self.answer.setMinimumWidth(420)
        self.answer.selectAll()
        self.arrange(Text(question), self.answer)
        self.answer.setFocus()

    def change(self) -> Callable[[], Any]:
        work, text = self.work, self.answer.text()
        return lambda: work(text)
