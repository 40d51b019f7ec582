"""A slider for the TOPSIS weight of each objective."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtWidgets import QSlider, QWidget

from core.common import units
from ui.widgets.inputs import NoWheel
from ui.widgets.layout import clear_layout, column, container, row
from ui.widgets.text import Text

if TYPE_CHECKING:
    from core.design.result import Design


class _Slider(NoWheel, QSlider):
    pass


class Weights(QWidget):
    changed = pyqtSignal(dict)

    def __init__(self) -> None:
        super().__init__()
        self.sliders: dict[str, QSlider] = {}
        self._labels: dict[str, Text] = {}
        self._row = row(spacing=14)
        self.setLayout(row(Text("RANKING\nWEIGHTS", "group", wrap=False), (self._row, 1), spacing=14))
        self.setToolTip("How much each objective counts in the score that ranks the proposals (TOPSIS)")

    def show_design(self, design: Design) -> None:
        clear_layout(self._row)
        self.sliders = {key: _Slider(Qt.Orientation.Horizontal) for key in design.goals}
        self._labels = {key: Text() for key in design.goals}
        scale = 100 / max(1, *(design.spec.goals[key].weight for key in design.goals))
        for key, slider in self.sliders.items():
            slider.setRange(0, 100)
            slider.setValue(round(scale * design.spec.goals[key].weight))
            slider.setAccessibleName(f"Weight of {design.quantities[key].label}")
            slider.valueChanged.connect(self._moved)
            self._row.addWidget(container(column(None, self._labels[key], slider, spacing=0)), 1)

    def update_labels(self, design: Design, system: units.System) -> None:
        for key, share in design.normalised_weights.items():
            self._labels[key].setText(f"{design.quantities[key].name(system)}  {share:.2f}")

    def _moved(self) -> None:
        all_zero = not any(slider.value() for slider in self.sliders.values())
        self.changed.emit(
            {key: (1 if all_zero else slider.value()) / 100 for key, slider in self.sliders.items()}
        )
