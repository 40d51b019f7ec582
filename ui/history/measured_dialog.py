"""Entering what was measured on a saved mix."""

from __future__ import annotations

import math

from PyQt5.QtWidgets import QDialog, QGridLayout, QWidget

from app.history import measuring
from app.history.entries import TEST_TIME_KEYS, HistoryEntry
from core.common import units
from core.common.errors import InputError
from core.common.text import listed
from core.materials.schema import STRENGTH
from ui.lab.specimen_chooser import specimen_chooser
from ui.widgets.inputs import NumberEdit, button
from ui.widgets.layout import column, row
from ui.widgets.text import Banner, Text
from ui.workspace import Workspace


class MeasuredDialog(QDialog):
    def __init__(self, workspace: Workspace, entry: HistoryEntry, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Enter test result")
        self.workspace, self.entry, system = workspace, entry, workspace.units
        self.editors = {item.key: NumberEdit(item, system) for item in measuring.testable_outputs(entry)}
        self.message, self.save = Banner("error"), button("Save", self._save, "primary")
        grid = QGridLayout()
        for place, line in enumerate(line for line in entry.summary.results if line.testable):
            editor = self.editors[line.key]
            editor.set_value(entry.measured.get(line.key, {}).get("value", math.nan))
            editor.setFixedWidth(80)
            grid.addWidget(Text(units.shown(line.unit, system).titled(line.label), wrap=False), place, 0)
            grid.addWidget(editor, place, 1)
            grid.addWidget(Text(f"predicted {line.result_text(system)}", "muted", wrap=False), place, 2)
        self.specimen = specimen_chooser(entry.predicted_specimen, entry.measured_specimen)
        if STRENGTH in self.editors:
            grid.addWidget(Text("Specimen", wrap=False), len(self.editors), 0)
            grid.addWidget(self.specimen, len(self.editors), 1, 1, 2)
        times = listed(line.input_text(system) for line in entry.summary.inputs if line.key in TEST_TIME_KEYS)
        if times:
            request = f"Type what your lab measured on this exact mix at {times}."
        else:
            request = "Type what your lab measured on this exact mix."
        lead = (
            f"{request} The result is stored as a trial, and calibrates later "
            "predictions of this material. The saved prediction stays as it is.\n\n"
            "For another age or a changed mix, use My lab."
        )
        buttons = row(None, button("Cancel", self.reject), self.save)
        self.setLayout(
            column(
                Text(entry.name, "heading"), Text(lead), grid, self.message, buttons, spacing=12, margin=14
            )
        )
        self.save.setDefault(True)
        self.setMinimumWidth(460)
        self.open()

    def _save(self) -> None:
        workspace, entry, specimen = self.workspace, self.entry, self.specimen.currentData()
        try:
            results = {key: editor.value() for key, editor in self.editors.items()}
        except InputError as error:
            self.message.say(error)
            return

        def done(_: object) -> None:
            self.accept()
            workspace.history_changed.emit()
            if workspace.material.id == entry.summary.material:
                workspace.recalibrate()
            if workspace.settings.use_trials:
                workspace.status_message.emit("Your trials were updated.")
            else:
                workspace.status_message.emit(
                    "Your trials were updated, but calibration is switched off in My lab."
                )

        workspace.worker.submit(
            "trials",
            lambda _: measuring.enter_results(entry, results, specimen),
            done,
            failed=self.message.say,
            keep=True,
        )
