"""The tab in which an early result of the mix is typed, and its later strength forecast."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from PyQt5.QtWidgets import QGridLayout, QWidget

from core.common import units
from core.common.errors import InputError
from core.datasets.record_fields import EARLY_AGE, EARLY_RESULT, SPECIFIED
from ui.widgets.inputs import NumberEdit
from ui.widgets.layout import column, row
from ui.widgets.text import Text, set_role
from ui.workspace import Workspace

if TYPE_CHECKING:
    from app.quality.early_result import EarlyForecast
    from core.prediction.predictor import Prediction

_HELP = "Type an early result of this mix to forecast its strength at the age on the form."


class EarlyResultTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.prediction: Prediction | None = None
        self.strength, self.age, self.specified = map(NumberEdit, (EARLY_RESULT, EARLY_AGE, SPECIFIED))
        self.figure, self.lines = Text(role="figure"), Text()
        self._units = {editor: Text(wrap=False) for editor in (self.strength, self.age, self.specified)}
        self.age.set_value(7)
        self.specified.setPlaceholderText("optional")
        grid = QGridLayout()
        for line, (editor, unit) in enumerate(self._units.items()):
            editor.setFixedWidth(80)
            editor.textEdited.connect(lambda _: self._forecast())
            for place, widget in enumerate((Text(editor.field.label, wrap=False), editor, unit)):
                grid.addWidget(widget, line, place)
        answer = column(self.figure, self.lines, None, spacing=4)
        self.setLayout(row(column(grid, None), (answer, 1), spacing=32, margin=16))

    def show_prediction(self, prediction: Prediction) -> None:
        if self.prediction and self.prediction.dataset.name != prediction.dataset.name:
            self.strength.clear()
            self.specified.clear()
        self.prediction = prediction
        for editor, unit in self._units.items():
            if editor.system != prediction.system:
                editor.set_system(prediction.system)
            unit.setText("days" if editor is self.age else units.shown("MPa", prediction.system).label)
        self._forecast()

    def _forecast(self) -> None:
        from app.quality.early_result import early_forecast

        prediction = self.prediction
        self.workspace.worker.drop("early-result")
        try:
            strength, age, specified = (editor.value() for editor in self._units)
        except InputError as error:
            self._refuse(error)
            return
        if prediction is None or math.isnan(strength + age):
            self._say("", _HELP, "muted")
            return
        self.figure.setEnabled(False)
        self.lines.setEnabled(False)
        self.workspace.worker.submit(
            "early-result",
            lambda _: early_forecast(prediction, strength, age, specified),
            self._show,
            failed=self._refuse,
        )

    def _show(self, forecast: EarlyForecast) -> None:
        self._say(forecast.headline, "\n".join(forecast.lines), "")

    def _refuse(self, error: InputError) -> None:
        self._say("", str(error), "error")

    def _say(self, figure: str, lines: str, role: str) -> None:
        for label, text in ((self.figure, figure), (self.lines, lines)):
            label.setEnabled(True)
            label.say(text)
        set_role(self.lines, role)
