"""The tab with the map of strength over temperature and age, and the hours to a strength."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PyQt5.QtGui import QShowEvent
from PyQt5.QtWidgets import QLineEdit, QWidget

from core.common import units
from core.common.errors import InputError
from ui.predict.curve_panel import CurvePanel
from ui.widgets.chart_view import ChartView
from ui.widgets.layout import column, container, row
from ui.widgets.text import Text
from ui.widgets.text_table import TextTable
from ui.workspace import Workspace

if TYPE_CHECKING:
    from core.prediction.predictor import Prediction
    from core.prediction.temperature_map import TemperatureMap


class MapTab(QWidget):
    """Computes only while it is visible. Its strength is the one typed under the curve."""

    def __init__(self, workspace: Workspace, curve: CurvePanel) -> None:
        super().__init__()
        self.workspace, self._curve = workspace, curve
        self._shown: tuple[Prediction, str] | None = None
        self._map: TemperatureMap | None = None
        self.chart, self.table, self.notes = ChartView(workspace), TextTable(), Text(role="muted")
        self.level, self._unit = QLineEdit(), Text(wrap=False)
        self.level.setFixedWidth(62)
        self.level.setAccessibleName("Strength to reach")
        self.level.textEdited.connect(curve.type_level)
        curve.level_edited.connect(self._show_level)
        prompt = row(Text("Hours to reach", wrap=False), self.level, self._unit, None, spacing=6)
        side = container(column(prompt, (self.table, 1), self.notes, spacing=4))
        side.setFixedWidth(340)
        self.setLayout(row((self.chart, 1), side, margin=8))

    def mark_stale(self) -> None:
        self.workspace.worker.drop("temperature-map")
        self._shown = self._map = None
        self.chart.grey_out()
        self.table.setEnabled(False)

    def show_result(self, prediction: Prediction, target: str) -> None:
        self.mark_stale()
        self._shown = prediction, target
        self._unit.setText(units.shown(prediction.results[target].output.unit, prediction.system).label)
        if self.isVisible():
            self._compute()

    def showEvent(self, event: QShowEvent | None) -> None:
        if self._map is None:
            self._compute()

    def _compute(self) -> None:
        from core.prediction.temperature_map import temperature_map

        def done(found: TemperatureMap) -> None:
            self._map = found
            self._show_level()

        if shown := self._shown:
            self.workspace.worker.submit("temperature-map", lambda _: temperature_map(*shown), done)

    def _show_level(self) -> None:
        from app.predict.time_to_strength import hours_notes, hours_rows
        from core.figures.temperature_map import map_chart

        if self._shown is None or self._map is None:
            return
        (prediction, target), found = self._shown, self._map
        editor, system = self._curve.levels[target], prediction.system
        if self.level.text() != editor.text():
            self.level.setText(editor.text())
        level, simulated = self._curve.choices().levels.get(target), prediction.dataset.provenance.simulated
        self.chart.show_chart(lambda _: map_chart(found, level, system, simulated))
        self.table.setEnabled(True)
        if level is not None:
            self.table.fill(*hours_rows(found, level, system))
            self.notes.setText(" ".join(hours_notes(found, level, system)))
            return
        self.table.fill([], [])
        try:
            editor.value()
            self.notes.setText("Type a strength, such as the one for opening to traffic.")
        except InputError as error:
            self.notes.setText(str(error))
