"""The figure of one output, with its interval."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ui.widgets.figure_card import FigureCard
from ui.widgets.text import set_role

if TYPE_CHECKING:
    from core.prediction.predictor import Prediction


class OutputCard(FigureCard):
    def show_result(self, prediction: Prediction, key: str) -> None:
        from app.predict import result_text as text

        result, system = prediction.results.get(key), prediction.system
        self.setEnabled(result is not None)
        if result is None:
            self.figure.setText("Training…")
            set_role(self.figure, "heading")
            self.below.say("")
            return
        outside = bool(prediction.outside_for(key))
        self.figure.setText(text.value_text(result, system))
        set_role(self.figure, "figure" if result.is_predicted else "heading")
        self.below.say(text.interval_text(result, system) + "\nOutside the tests of this result" * outside)
        set_role(self.below, "warning" if outside else "")
