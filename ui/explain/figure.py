"""A chart whose points open their mixes when clicked."""

from __future__ import annotations

from collections.abc import Callable

from PyQt5.QtCore import QEvent, QPoint, Qt, pyqtSignal
from PyQt5.QtGui import QHelpEvent, QMouseEvent
from PyQt5.QtWidgets import QToolTip

from ui.widgets.chart_view import ChartView
from ui.widgets.text import tooltip
from ui.workspace import Workspace

_CLICK_RADIUS = 12  # pixels


class PointView(ChartView):
    opened = pyqtSignal(int)  # a row's id

    def __init__(self, workspace: Workspace, describe: Callable[[int], str]) -> None:
        super().__init__(workspace)
        self._describe = describe
        self.setMouseTracking(True)

    def row_at(self, place: QPoint) -> int | None:
        size = self.width(), self.height()
        return self.spots.near((place.x(), place.y()), size, _CLICK_RADIUS) if self.spots else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        over = self.row_at(event.pos()) is not None
        self.setCursor(Qt.CursorShape.PointingHandCursor if over else Qt.CursorShape.ArrowCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        row_id = self.row_at(event.pos())
        if row_id is not None and event.button() == Qt.MouseButton.LeftButton:
            self.opened.emit(row_id)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (row_id := self.row_at(event.pos())) is not None:
            QToolTip.showText(
                event.globalPos(), tooltip(self._describe(row_id), "Click to open this mix."), self
            )
            return True
        return super().event(event)
