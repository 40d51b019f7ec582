"""Where the user states what a sheet leaves out because it never varies."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import QSizePolicy, QSpacerItem, QWidget

from core.common import units
from core.common.errors import InputError
from core.importing.mapping import Choices, is_choice
from core.materials.schema import Field, Input, is_blank
from core.materials.specimens import SPECIMEN_KEY
from ui.widgets.inputs import Chooser, NumberEdit, button
from ui.widgets.layout import clear_layout, container, row
from ui.widgets.text import Text

if TYPE_CHECKING:
    from app.importing.preview import Preview


class ConstantsBar(QWidget):
    stated = pyqtSignal(
        str, str, bool
    )  # a key, its value ("" takes it back), and whether it is an absorption
    refused = pyqtSignal(object)

    def __init__(self, system: units.System) -> None:
        super().__init__()
        self._system, self._fields, self._absorptions = system, dict[str, Field](), set[str]()
        self.field, self._value_box, self.given = Chooser(), container(row()), container(row(spacing=4))
        self.value: NumberEdit | Chooser | None = None
        self.add = button("Set", self.state)
        self.field.setFixedWidth(220)
        self.field.setAccessibleName("An input that is the same in every row")
        self.field.chosen.connect(self._show_editor)
        title = Text("The same in every row", wrap=False)
        self.setLayout(row(title, self.field, self._value_box, self.add, (self.given, 1)))
        self.given.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.hide()

    @property
    def has_unset_value(self) -> bool:
        """Whether the box shows a value for which Set has not been pressed."""
        text = (
            self.value.currentText() if isinstance(self.value, Chooser) else self.value and self.value.text()
        )
        return bool(text and text.strip())

    def show_fields(self, preview: Preview, choices: Choices) -> None:
        self._fields = {item.key: item for item in (*preview.absorptions, *preview.constants)}
        self._absorptions = {item.key for item in preview.absorptions}
        labels = {key: item.label for key, item in self._fields.items()}
        self.field.set_options({"": "Choose an input…"} | labels)
        self._show_editor("")
        clear_layout(self.given.layout())
        for key, text in (choices.constants | choices.absorption).items():
            if key in self._fields and key != SPECIMEN_KEY and text:
                item = self._fields[key]
                value = item.text(text if is_choice(item) else float(text), self._system)
                chip = button(
                    f"{item.label} {value}  ✕".replace("&", "&&"), partial(self._emit, key, ""), "small"
                )
                chip.setToolTip("Click to take this back.")
                self.given.layout().addWidget(chip)
        self.given.layout().addItem(QSpacerItem(0, 0, QSizePolicy.Policy.Expanding))
        self.setVisible(bool(self._fields))

    def _show_editor(self, key: str) -> None:
        clear_layout(self._value_box.layout())
        item, self.value = self._fields.get(key), None
        self.add.setVisible(item is not None)
        if isinstance(item, Input) and item.is_choice:
            self.value = Chooser({choice: choice for choice in item.choices})
            self.value.setEditable(item.open_choices)
            self.value.setFixedWidth(120)
            self._value_box.layout().addWidget(self.value)
        elif item:
            self.value = NumberEdit(item, self._system)
            self.value.setFixedWidth(70)
            self.value.returnPressed.connect(self.state)
            self._value_box.layout().addWidget(self.value)
            self._value_box.layout().addWidget(Text(units.shown(item.unit, self._system).label, wrap=False))
            self.value.setFocus()

    def state(self) -> None:
        """Take the value that is in the box."""
        if self.value is None:
            return
        try:
            value = self.value.currentText() if isinstance(self.value, Chooser) else self.value.value()
        except InputError as error:
            self.refused.emit(error)
            return
        if not is_blank(value):
            self._emit(self.field.currentData(), value if isinstance(value, str) else units.plain(value, 9))

    def _emit(self, key: str, value: str) -> None:
        self.stated.emit(key, value, key in self._absorptions)
