"""Correcting one specimen, and giving waiting ones to their loads."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from PyQt5.QtWidgets import QFormLayout, QLineEdit, QWidget

from app.datasets import editing
from app.quality.specimens import SpecimenList
from core.common import units
from core.materials.schema import Value
from core.records.columns import ACCELERATED, BOUND, CURING, FIELD, MEASURE, RESULT
from ui.widgets.change_dialog import ChangeDialog
from ui.widgets.inputs import Chooser, NumberEdit
from ui.widgets.layout import row
from ui.widgets.text import Text
from ui.workspace import Workspace

_CURINGS = {"": "Standard", FIELD: "In the field", ACCELERATED: "Accelerated"}
_HELP = "What was exported stays in the record beside your correction, and no later export takes that back."


class CorrectionDialog(ChangeDialog):
    def __init__(self, workspace: Workspace, parent: QWidget, found: SpecimenList, specimen: int) -> None:
        super().__init__(workspace, parent, "Correct a specimen", "Save")
        self.name, self.specimen = found.dataset.name, specimen
        one, fields = found.specimens.loc[specimen].dropna(), found.dataset.material.fields
        items = {RESULT: fields[one[MEASURE]]} | (
            {"age": fields["age"]} if "age" in one or "age" in found.dataset.rows else {}
        )
        self.numbers = {key: NumberEdit(item, workspace.units) for key, item in items.items()}
        curing = one.get(CURING, "")
        self.curing, self.reason = Chooser({curing: curing} | _CURINGS, curing), QLineEdit()
        self.reason.setMinimumWidth(340)
        form = QFormLayout()
        for key, editor in self.numbers.items():
            editor.set_value(math.nan if key == RESULT and BOUND in one else one.get(key, math.nan))
            editor.setFixedWidth(90)
            unit = Text(units.shown(items[key].unit, workspace.units).label, "muted", wrap=False)
            form.addRow(items[key].label, row(editor, unit, None))
        form.addRow("Curing", self.curing)
        form.addRow("Reason", self.reason)
        self._before = {key: editor.text() for key, editor in self.numbers.items()} | {CURING: curing}
        self.arrange(form, Text(_HELP, "muted"))
        self.numbers[RESULT].setFocus()
        self.numbers[RESULT].selectAll()

    def change(self) -> Callable[[], Any]:
        name, specimen, reason = self.name, self.specimen, self.reason.text()
        values: dict[str, Value] = {
            key: it.value() for key, it in self.numbers.items() if it.text() != self._before[key]
        }
        if self.curing.currentData() != self._before[CURING]:
            values[CURING] = self.curing.currentData()
        return lambda: editing.correct_specimen(name, specimen, values, reason) if values else None


class LoadDialog(ChangeDialog):
    def __init__(
        self, workspace: Workspace, parent: QWidget, name: str, ways: dict[str, dict[int, int]]
    ) -> None:
        """`ways` has, by their labels, the loads that the specimens could be given to."""
        super().__init__(workspace, parent, "Give to a load", "Give")
        self.name, self.ways, self.load = name, ways, Chooser({label: label for label in ways})
        self.load.setMinimumWidth(380)
        self.arrange(Text("Which concrete were these specimens made of?"), self.load)

    def change(self) -> Callable[[], Any]:
        name, loads = self.name, self.ways[self.load.currentData()]
        return lambda: editing.give_to_loads(name, loads)
