"""What needs attention, a line for each point."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtWidgets import QFrame, QPushButton, QWidget

from app.quality.attention import Point
from ui.widgets.inputs import button
from ui.widgets.layout import clear_layout, column, row
from ui.widgets.text import Text

_FOLDED = 4  # lines
_LONGEST_HEADLINE = 70  # characters that stay on one line


class AttentionList(QWidget):
    chosen = pyqtSignal(object)  # a Point

    def __init__(self) -> None:
        super().__init__()
        self.points: Sequence[Point] = ()
        self.buttons: list[QPushButton] = []
        self._lines = column(spacing=3)
        self.setLayout(self._lines)

    def show_points(self, points: Sequence[Point], unfolded: bool = False) -> None:
        clear_layout(self._lines)
        self.points, self.buttons = points, []
        shown = points if unfolded else points[:_FOLDED]
        for point in shown:
            headline = Text(point.headline, "strong", wrap=len(point.headline) > _LONGEST_HEADLINE)
            line = row(
                (headline, int(headline.wordWrap())),
                (Text(point.detail), int(bool(point.detail) or not headline.wordWrap())),
            )
            line.setContentsMargins(10, 3, 6, 3)
            if point is shown[-1] and len(points) > _FOLDED:
                label = "Fewer" if unfolded else f"{len(points) - _FOLDED} more"
                line.addWidget(button(label, partial(self.show_points, points, not unfolded), "link"))
            if point.shows:
                label = "Set…" if point.shows == "Specified" else "Show"
                self.buttons.append(button(label, partial(self.chosen.emit, point), "small"))
                line.addWidget(self.buttons[-1], alignment=Qt.AlignmentFlag.AlignVCenter)
            frame = QFrame()
            frame.setObjectName("banner")
            frame.setProperty("role", point.role)
            frame.setLayout(line)
            self._lines.addWidget(frame)
