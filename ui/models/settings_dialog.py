"""Typing the values and search ranges of hyperparameters."""

from __future__ import annotations

from collections.abc import Sequence

from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import QGridLayout, QLineEdit, QTabWidget, QWidget

from core.common.errors import InputError
from core.learners.registry import LEARNERS
from core.models.config import Ranges
from core.tuning.typed_settings import range_text, read_range, settings_of
from ui.widgets.dialog import Dialog
from ui.widgets.inputs import button
from ui.widgets.layout import column, container, row
from ui.widgets.text import Banner, Text

_LEAD = (
    "Type a value, such as 18, to fix a setting, or a range, such as 2:20, to search it. A blank field keeps "
    "what it shows in grey. To use your values without a search, set Iterations to 1."
)


class SettingsDialog(Dialog):
    typed = pyqtSignal(object)  # the Ranges of the learners shown

    def __init__(self, learners: Sequence[str], ranges: Ranges, parent: QWidget) -> None:
        super().__init__(parent, "Values and ranges of the settings (hyperparameters)")
        self.fields: dict[str, dict[str, QLineEdit]] = {}
        self.tabs, self.message, self.ok = QTabWidget(), Banner("error"), button("OK", self._read, "primary")
        for learner in learners:
            self.tabs.addTab(self._page(learner, ranges), LEARNERS[learner].label)
        buttons = row(button("Clear all", self._clear), None, button("Cancel", self.reject), self.ok)
        self.setLayout(column(Text(_LEAD, "muted"), self.tabs, self.message, buttons, spacing=10, margin=14))
        self.ok.setDefault(True)
        self.setMinimumWidth(620)
        self.open()

    def _page(self, learner: str, ranges: Ranges) -> QWidget:
        grid, typed = QGridLayout(), ranges.get(learner, {})
        usual = {one.name: range_text([one.low, one.high], ":") for one in LEARNERS[learner].space}
        for place, (name, setting) in enumerate(settings_of(learner).items()):
            field = QLineEdit(range_text(typed.get(name, ()), ":"))
            field.setPlaceholderText(usual.get(name, "default"))
            field.setAccessibleName(name)
            field.setFixedWidth(130)
            self.fields.setdefault(learner, {})[name] = field
            for at, part in enumerate((Text(name, wrap=False), field, Text(setting.meaning, "muted", False))):
                grid.addWidget(part, place, at)
        grid.setColumnStretch(2, 1)
        grid.setSpacing(6)
        return container(column(grid, None, margin=10))

    def _clear(self) -> None:
        for fields in self.fields.values():
            for field in fields.values():
                field.clear()

    def _read(self) -> None:
        found: Ranges = {learner: {} for learner in self.fields}
        for page, (learner, fields) in enumerate(self.fields.items()):
            for name, field in fields.items():
                try:
                    if text := field.text().strip():
                        found[learner][name] = read_range(learner, name, text)
                except InputError as error:
                    self.message.say(error)
                    self.tabs.setCurrentIndex(page)
                    field.setFocus()
                    return
        self.typed.emit(found)
        self.accept()
