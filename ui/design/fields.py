"""A grid of labelled fields that converts with the unit system, and shows each message under its field."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TypeVar

from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import QGridLayout, QWidget

from core.common import units
from core.common.errors import InputError
from core.materials.schema import Field
from ui.widgets.inputs import Chooser, NumberEdit
from ui.widgets.text import Text, set_role

W = TypeVar("W", bound=QWidget)


class FieldGrid(QWidget):
    """Five columns: a label, two fields, a unit and a link."""

    edited = pyqtSignal()
    entered = pyqtSignal()

    def __init__(self, system: units.System) -> None:
        super().__init__()
        self.system = system
        self.messages: dict[str, Text] = {}
        self.remarks: dict[str, Text] = {}
        self.editors: dict[str, list[NumberEdit]] = {}
        self._rows: dict[str, list[QWidget]] = {}
        self._unit_listeners: list[Callable[[units.System], object]] = []
        self.grid = QGridLayout(self)
        self.grid.setContentsMargins(0, 0, 0, 0)
        self.grid.setHorizontalSpacing(5)
        self.grid.setVerticalSpacing(3)
        self.grid.setColumnStretch(0, 1)

    def heading(self, *titles: str) -> None:
        place = self.grid.rowCount()
        for column, title in enumerate(titles):
            label = Text(title if column else title.upper(), "muted" if column else "group", wrap=False)
            self.grid.addWidget(label, place, column, 1, 5 if len(titles) == 1 else 1)
        self.grid.setRowMinimumHeight(place, 20)

    def add_row(self, key: str, *cells: QWidget | tuple[QWidget, int] | None) -> None:
        """A cell may come with the number of columns that it spans."""
        place, column, message = self.grid.rowCount(), 0, Text(role="error")
        self._rows[key], self.messages[key], self.remarks[key] = [], message, Text(role="muted")
        for cell in cells:
            widget, span = cell if isinstance(cell, tuple) else (cell, 1)
            if widget is not None:
                self.grid.addWidget(widget, place, column, 1, span)
                self._rows[key].append(widget)
            column += span
        self.grid.addWidget(message, place + 1, 0, 1, 5)
        self.grid.addWidget(self.remarks[key], place + 2, 0, 1, 5)
        self._hide_messages(key)

    def add_number(self, field: Field, value: float | None, key: str = "") -> NumberEdit:
        editor = self.number(key or field.key, field, value)
        self.add_row(key or field.key, Text(field.label), editor, self.unit(field))
        return editor

    def add_choice(self, key: str, label: str, chooser: Chooser) -> None:
        chooser.setAccessibleName(label)
        chooser.setMinimumWidth(190)
        chooser.chosen.connect(self.edited)
        self.add_row(key, Text(label), (chooser, 4))

    def show_row(self, key: str, shown: bool) -> None:
        self._hide_messages(key)
        for widget in self._rows[key]:
            widget.setVisible(shown)

    def drop_row(self, key: str) -> None:
        self.show_row(key, False)
        del self._rows[key], self.messages[key], self.remarks[key]
        self.editors.pop(key, None)
        self.edited.emit()

    def number(self, key: str, field: Field, value: float | None) -> NumberEdit:
        editor = NumberEdit(field, self.system)
        editor.setFixedWidth(60)
        editor.set_value(math.nan if value is None else value)
        editor.textEdited.connect(self.edited)
        editor.returnPressed.connect(self.entered)
        self.editors.setdefault(key, []).append(editor)
        self._unit_listeners.append(editor.set_system)
        return editor

    def following_units(self, widget: W, change: Callable[[W, units.System], object]) -> W:
        """Returns `widget`, and calls `change` on it now and whenever the unit system changes."""
        self._unit_listeners.append(lambda system: change(widget, system))
        change(widget, self.system)
        return widget

    def unit(self, field: Field) -> Text:
        return self.following_units(
            Text(wrap=False), lambda it, system: it.setText(units.shown(field.unit, system).label)
        )

    def set_system(self, system: units.System) -> None:
        self.system = system
        for listener in self._unit_listeners:
            listener(system)

    def values(self, key: str) -> list[float | None]:
        """The row's values in SI units, with None for a blank. An InputError has the row's key."""
        try:
            found = [editor.value() for editor in self.editors[key]]
        except InputError as error:
            raise InputError(error.message, key) from None
        return [None if math.isnan(value) else value for value in found]

    def required_value(self, key: str) -> float:
        value = self.values(key)[0]
        if value is None:
            raise InputError(f"{self.editors[key][0].field.label} is needed.", key, name="value_needed")
        return value

    def mark(self, key: str = "", text: str = "") -> bool:
        """Shows this error and clears the others. Returns whether the key has a row here."""
        for name, message in self.messages.items():
            message.say(text if name == key else "")
            for editor in self.editors.get(name, []):
                set_role(editor, "error" if name == key else "")
        return key in self.messages

    def remark(self, texts: dict[str, str]) -> None:
        for key, label in self.remarks.items():
            label.say(texts.get(key, ""))

    def _hide_messages(self, key: str) -> None:
        self.messages[key].hide()
        self.remarks[key].hide()
