"""Input widgets. None reacts to the mouse wheel, which is for scrolling past them."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtGui import QWheelEvent
from PyQt5.QtWidgets import QComboBox, QLabel, QLineEdit, QPushButton, QSpinBox, QWidget

from core.common import units
from core.common.errors import InputError
from core.materials.parsing import parse_number
from core.materials.schema import Field, is_blank


class NoWheel:
    def wheelEvent(self, event: QWheelEvent | None) -> None:
        if event:
            event.ignore()


def button(text: str, call: Callable[[], object], role: str = "") -> QPushButton:
    """Roles: primary, small, link."""
    made = QPushButton(text)
    made.setProperty("role", role)
    made.clicked.connect(lambda: call())
    return made


class IntegerBox(NoWheel, QSpinBox):
    def __init__(self, low: int, high: int, value: int) -> None:
        super().__init__()
        self.setRange(low, high)
        self.setValue(value)
        self.setKeyboardTracking(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)


def label_for(text: str, control: QWidget) -> QLabel:
    label = QLabel(text)
    label.setBuddy(control)
    control.setAccessibleName(text)
    return label


class Chooser(NoWheel, QComboBox):
    chosen = pyqtSignal(object)  # by the user, never by `offer`

    def __init__(self, options: Mapping[Any, str] | None = None, current: Any = None) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(3)
        self.setMaxVisibleItems(24)
        self.activated.connect(lambda index: self.chosen.emit(self.itemData(index)))
        self.set_options(options or {}, current)

    def set_options(self, options: Mapping[Any, str], current: Any = None) -> None:
        """Show the labels of these values, and select `current` or else the first."""
        if list(options.items()) != [(self.itemData(i), self.itemText(i)) for i in range(self.count())]:
            self.clear()
            for value, label in options.items():
                self.addItem(label, value)
        self.setCurrentIndex(list(options).index(current) if current in options else 0)

    def choose(self, value: Any) -> None:
        """Select a value as the user would."""
        self.setCurrentIndex([self.itemData(index) for index in range(self.count())].index(value))
        self.chosen.emit(value)


class NumberEdit(QLineEdit):
    """A quantity, typed in the units shown and read in SI. Takes "0,16", and a unit as in "6 h"."""

    def __init__(self, field: Field, system: units.System = "SI") -> None:
        super().__init__()
        self.field, self.system = field, system
        # Rounding for display must not change a value that nobody edited.
        self._given = ("", field, system), float("nan")
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setAccessibleName(field.label)

    def value(self) -> float:
        """NaN when blank. Raises InputError when the text is no number, or an impossible one."""
        shown, value = self._given
        same = shown == (self.text(), self.field, self.system)
        return value if same else parse_number(self.field, self.text(), self.system)

    @property
    def ends_in_unit(self) -> bool:
        """As in "6 h", after which the field's own unit must not be shown."""
        typed = self.text().rstrip(" .,-")
        return bool(typed) and not typed[-1].isdigit()

    def set_value(self, value: float) -> None:
        if is_blank(value):
            text = ""
        elif self.field.unit == "d" and value < 1:
            text = units.duration(value)
        else:
            unit = units.shown(self.field.unit, self.system)
            text = self.field.sieve_name(value, self.system) or unit.written(value)
        self._given = (text, self.field, self.system), value
        self.setText(text)
        self.setCursorPosition(0)

    def set_system(self, system: units.System) -> None:
        """Show the same quantity in other units. Text that is no number stays as typed."""
        try:
            value = self.value()
        except InputError:
            self.system = system
            return
        self.system = system
        self.set_value(value)


class NumberChooser(Chooser):
    """A quantity that is picked from a few values, such as the volume of a specimen. It is read in SI."""

    def __init__(self, field: Field, values: Sequence[float], system: units.System = "SI") -> None:
        super().__init__()
        self.field, self.system, self._values = field, system, list(values)
        self.setAccessibleName(field.label)
        self.set_value(self._values[0] if values else math.nan)

    def value(self) -> float:
        return math.nan if self.currentData() is None else float(self.currentData())

    def set_value(self, value: float) -> None:
        """A value that is not among those offered is shown too."""
        offered = [None if math.isnan(it) else it for it in (*sorted(self._values), value)]
        names = {it: self.field.text(math.nan if it is None else it, self.system) for it in offered}
        self.set_options(names, offered[-1])

    def offer(self, values: Sequence[float]) -> None:
        """Keeps the value if it is among these, and otherwise takes the first."""
        self._values = list(values)
        self.set_value(self.value() if self.value() in values or not values else values[0])

    def set_system(self, system: units.System) -> None:
        self.system = system
        self.set_value(self.value())
