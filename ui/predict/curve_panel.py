"""The live curve, with the choice of its input, the mixes kept beside it, and the time to a strength."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import QWidget

from core.common import units
from core.common.errors import InputError
from core.materials.schema import Mix
from ui.predict.curve_plot import CurvePlot
from ui.widgets.chart_view import MakeChart, add_save_button
from ui.widgets.inputs import Chooser, NumberEdit, button
from ui.widgets.layout import clear_layout, column, row
from ui.widgets.text import Text
from ui.workspace import Workspace

if TYPE_CHECKING:
    from app.predict.curves import CurveChoices
    from core.figures.line import Line
    from core.prediction.predictor import Prediction, Result


def _level_name(prediction: Prediction, result: Result) -> str:
    return f"{prediction.dataset.name}/{result.output.key}"


class CurvePanel(QWidget):
    level_edited = pyqtSignal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.levels: dict[str, NumberEdit] = {}  # the strength to reach, by output
        self.kept: list[Mix] = []  # the mixes drawn beside the one on the form
        self._against = ""
        self._shown: tuple[Prediction, Result] | None = None
        self.plot, self.key, self.answer, self.against = CurvePlot(), Text(role="muted"), Text(), Chooser()
        self.against.setAccessibleName("Input that the curve runs over")
        self.against.chosen.connect(self._choose_input)
        self.keep, self.clear = button("Keep curve", self._keep, "link"), button("Clear", self._clear, "link")
        self.keep.setToolTip("Keep this mix's curve while you type another mix. Up to four are shown.")
        add_save_button(self.plot, workspace, self._chart)
        self._prompt, self._unit, self._slot = Text("Time to reach", wrap=False), Text(wrap=False), row()
        self.curing = Text(role="muted")
        top = row(Text("AGAINST", "group", wrap=False), (self.against, 1), self.keep, self.clear, spacing=4)
        level_row = row(self._prompt, self._slot, self._unit, None, spacing=6)
        self.setLayout(column(top, (self.plot, 1), self.key, level_row, self.answer, self.curing, spacing=3))

    def choices(self) -> CurveChoices:
        """What the user chose here, with the valid strengths typed under "Time to reach"."""
        from app.predict.curves import CurveChoices

        found = {}
        for key, editor in self.levels.items():
            try:
                found[key] = editor.value()
            except InputError:
                continue
        levels = {key: level for key, level in found.items() if not math.isnan(level)}
        return CurveChoices(self._against, tuple(self.kept), levels)

    def clear_levels(self) -> None:
        clear_layout(self._slot)
        self.levels, self._shown = {}, None

    def forget_mixes(self) -> None:
        """Drop the kept mixes and the chosen input, which belong to one dataset."""
        self.kept, self._against = [], ""

    def type_level(self, text: str) -> None:
        """Take the strength to reach from another field."""
        assert self._shown
        self.levels[self._shown[1].output.key].setText(text)
        self._show_time()

    def show_result(self, prediction: Prediction, result: Result) -> None:
        from app.predict.curves import curve_input
        from core.prediction.sweeps import varied_inputs

        self._shown, along = (prediction, result), curve_input(result, self._against)
        self.setVisible(along is not None)
        if along is None:
            return
        self.against.set_options({item.key: item.label for item in varied_inputs(result.model)}, along.key)
        self._unit.setText(units.shown(result.output.unit, prediction.system).label)
        if result.output.key not in self.levels:
            editor = self.levels[result.output.key] = NumberEdit(result.output, prediction.system)
            editor.set_value(self.workspace.settings.levels.get(_level_name(prediction, result), math.nan))
            editor.setFixedWidth(62)
            editor.setAccessibleName("Strength to reach")
            editor.setToolTip("Type a strength, such as the one for stripping forms")
            editor.textEdited.connect(self._show_time)
            self._slot.addWidget(editor)
        has_level = result.curve is not None and result.curve.grows_with_age
        for key, editor in self.levels.items():
            editor.setVisible(has_level and key == result.output.key)
            if editor.system != prediction.system:
                editor.set_system(prediction.system)
        for widget in (self._prompt, self._unit, self.answer):
            widget.setVisible(has_level)
        self._draw()
        self._show_time()

    def _draw(self) -> None:
        from app.predict.curves import MAX_MIXES, curve_lines, key_text
        from core.figures.curve import axis_titles

        assert self._shown
        (prediction, result), choices = self._shown, self.choices()
        self.keep.setEnabled(len(self.kept) < MAX_MIXES - 1)
        self.clear.setVisible(bool(self.kept))

        def show(lines: Sequence[Line]) -> None:
            self.plot.show_lines(lines, axis_titles(lines[0].curve, prediction.system))
            self.key.say(key_text(lines, prediction.dataset.provenance.simulated))

        self.workspace.worker.submit(
            "curve", lambda _: curve_lines(prediction, result.output.key, choices), show, lane="quick"
        )

    def _choose_input(self, key: str) -> None:
        self._against = key
        self._draw()

    def _keep(self) -> None:
        assert self._shown
        if repr(mix := self._shown[0].mix) not in map(repr, self.kept):  # repr, because NaN != NaN
            self.kept.append(mix)
        self.workspace.status_message.emit("The curve is kept. Change the mix to compare another with it.")
        self._draw()

    def _clear(self) -> None:
        self.kept = []
        self._draw()

    def _show_time(self) -> None:
        from app.predict.time_to_strength import curing_text, time_to_strength_text

        assert self._shown
        prediction, result = self._shown
        try:
            level = self.levels[result.output.key].value()
            self.answer.setText(
                ""
                if math.isnan(level) or result.curve is None
                else time_to_strength_text(result.curve, level)
            )
        except InputError as error:
            level = math.nan
            self.answer.setText(str(error))
        self.curing.say("" if math.isnan(level) else curing_text(result, prediction.system))
        self.plot.show_level(units.shown(result.output.unit, prediction.system).from_si(level))
        self.workspace.settings.levels.pop(_level_name(prediction, result), None)
        if not math.isnan(level):
            self.workspace.settings.levels[_level_name(prediction, result)] = level
        self.level_edited.emit()

    def _chart(self) -> MakeChart | None:
        from core.figures.curve import curve_chart

        if not self._shown or not (lines := self.plot.lines):
            return None
        prediction = self._shown[0]
        return lambda _: curve_chart(lines, prediction.system, prediction.dataset.provenance.simulated)
