"""The figure of one output, with its interval and its error."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtGui import QKeyEvent, QMouseEvent
from PyQt5.QtWidgets import QFrame

from ui.widgets.layout import column
from ui.widgets.text import Text, set_role

if TYPE_CHECKING:
    from core.prediction.predictor import Prediction


class OutputCard(QFrame):
    chosen = pyqtSignal()

    def __init__(self, label: str) -> None:
        super().__init__()
        self.figure, self.interval, self.error = Text(role="figure", wrap=False), Text(), Text(role="muted")
        self.specimen, self.outside = Text(), Text(role="warning")
        lines = (self.figure, self.specimen, self.interval, self.error, self.outside)
        self.setLayout(column(Text(label.upper(), "group"), *lines, None, spacing=1, margin=8))
        self.setProperty("role", "card")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName(label)

    def show_result(self, prediction: Prediction, key: str) -> None:
        from app.predict import result_text as text

        result, system = prediction.results.get(key), prediction.system
        self.setEnabled(result is not None)
        if result is None:
            self.figure.setText("Training…")
            set_role(self.figure, "heading")
            for line in (self.specimen, self.interval, self.error, self.outside):
                line.say("")
            return
        provisional = result.model.provisional
        self.figure.setText(text.value_text(result, system))
        set_role(
            self.figure, "provisional" if provisional else "figure" if result.is_predicted else "heading"
        )
        self.specimen.say(text.specimen_text(prediction, key))
        self.interval.say(text.interval_text(result, system))
        set_role(self.interval, "warning" if provisional else "")
        self.error.say(text.error_text(result, system))
        self.outside.say("Outside the tests of this result" if prediction.outside_for(key) else "")

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        self.chosen.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return):
            self.chosen.emit()
        else:
            super().keyPressEvent(event)
