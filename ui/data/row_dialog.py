"""Adding or editing one row."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from PyQt5.QtWidgets import QComboBox, QGridLayout, QLineEdit, QWidget

from app.datasets import editing
from core.common import units
from core.common.errors import InputError
from core.datasets import edits
from core.datasets.dataset import Dataset
from core.materials.schema import Field, Input, Value
from ui.widgets.change_dialog import ChangeDialog
from ui.widgets.inputs import Chooser, NumberEdit
from ui.widgets.layout import container, scroll_area
from ui.widgets.text import Text, set_role, tooltip
from ui.workspace import Workspace

_HELP = "Leave an ingredient blank if the mix has none, and a result blank if it was not tested."


class RowDialog(ChangeDialog):
    def __init__(
        self, workspace: Workspace, parent: QWidget, dataset: Dataset, row_id: int | None, adding: bool
    ) -> None:
        """When adding, `row_id` names a row whose inputs are the starting point."""
        title = "Add a row" if adding or row_id is None else f"Edit row {edits.row_number(row_id):,}"
        super().__init__(workspace, parent, title, "Add" if adding else "Save")
        self.dataset, self.row_id = dataset, None if adding else row_id
        self.editors: dict[str, QLineEdit | Chooser] = {}
        start = edits.starting_values(dataset, row_id, with_results=not adding)
        grid = QGridLayout()
        down = max(10, math.ceil(len(start) / 2))
        for place, (field, value) in enumerate(start):
            across, line = divmod(place, down)
            self.editors[field.key] = editor = self._editor(field, value)
            editor.setFixedWidth(110)
            editor.setAccessibleName(field.label)
            editor.setToolTip(tooltip(field.help))
            unit = Text(units.shown(field.unit, workspace.units).label + "    ", "muted", wrap=False)
            for offset, widget in enumerate((Text(field.label, wrap=False), editor, unit)):
                grid.addWidget(widget, line, 3 * across + offset)
        grid.setRowStretch(down, 1)
        self._before = self._texts()
        form = container(grid)
        area = scroll_area(form)
        area.setMinimumSize(min(form.sizeHint().width() + 24, 1000), min(form.sizeHint().height() + 4, 520))
        self.arrange((area, 1), Text(_HELP, "muted"))

    def change(self) -> Callable[[], Any]:
        name, row_id, values = self.dataset.name, self.row_id, dict[str, Value]()
        for key, text in self._texts().items():
            editor = self.editors[key]
            if row_id is None or text != self._before[key]:
                values[key] = editor.value() if isinstance(editor, NumberEdit) else text
        if row_id is None:
            return lambda: editing.add_row(name, values)
        return lambda: editing.edit_row(name, row_id, values) if values else None

    def refuse(self, error: InputError) -> None:
        super().refuse(error)
        for key, editor in self.editors.items():
            set_role(editor, "error" if key == error.key else "")
        self.focus(error.key)

    def focus(self, key: str) -> None:
        editor = self.editors.get(key)
        if editor is not None:
            editor.setFocus()
        if isinstance(editor, QLineEdit):
            editor.selectAll()

    def _editor(self, field: Field, value: Value) -> QLineEdit | Chooser:
        if not isinstance(value, str):
            number = NumberEdit(field, self.workspace.units)
            number.set_value(value)
            return number
        if not isinstance(field, Input):
            return QLineEdit(value)
        names = ("", *field.choices, *self.dataset.tested.choices.get(field.key, ()), value)
        chooser = Chooser({name: name for name in names}, value)
        chooser.setEditable(field.open_choices)
        return chooser

    def _texts(self) -> dict[str, str]:
        return {
            key: (editor.currentText() if isinstance(editor, QComboBox) else editor.text()).strip()
            for key, editor in self.editors.items()
        }
