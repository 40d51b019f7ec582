"""Shows a matplotlib chart, which is made and rendered on the worker."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PyQt5.QtCore import QPointF, QRectF, QSize, Qt, QTimer
from PyQt5.QtGui import QColor, QImage, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PyQt5.QtWidgets import QPushButton, QSizePolicy, QVBoxLayout, QWidget

from core.common.names import figure_stem
from core.common.progress import Progress
from core.figures import palette
from ui.widgets.files import export
from ui.widgets.inputs import button
from ui.workspace import Workspace

if TYPE_CHECKING:
    from app.methods.paragraphs import Methods
    from core.figures.hit_testing import ClickTargets
    from core.figures.style import Chart

MakeChart = Callable[[Progress], "Chart"]
MakeMethods = Callable[[], "Methods | None"]
_DPI = 96


def add_save_button(
    plot: QWidget, workspace: Workspace, current: Callable[[], MakeChart | None]
) -> QPushButton:
    """A button in the plot's corner that saves it as a picture or as its numbers."""

    def save() -> None:
        make, methods = current(), _methods_for(plot, workspace)

        def write(path: Path, progress: Progress) -> None:
            from app.reports.figure_export import save_chart

            assert make
            save_chart(make(progress), path, methods() if path.suffix.lower() == ".zip" else None, progress)

        if make:
            stem = figure_stem(plot.accessibleName())
            export(workspace, plot, "Save figure", stem, (".png", ".svg", ".pdf", ".csv", ".zip"), write)

    made = button("Save…", save, "link")
    made.setToolTip("Save as PNG, SVG, PDF or CSV, or as a zip for a journal paper")
    corner = QVBoxLayout(plot)
    corner.setContentsMargins(0, 0, 2, 0)
    corner.addWidget(made, alignment=Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignLeft)
    return made


def _methods_for(plot: QWidget, workspace: Workspace) -> MakeMethods:
    """The plot's Methods text, from the nearest ancestor widget with `methods`, or else the dataset's."""
    owner, dataset = plot, workspace.dataset
    while owner is not None:
        if hasattr(owner, "methods"):
            return owner.methods()
        owner = owner.parentWidget()

    def dataset_methods() -> Methods | None:
        from app.methods.paragraphs import data_methods

        return data_methods(dataset) if dataset else None

    return dataset_methods


class ChartView(QWidget):
    """Draws only while it is visible. Until the new picture arrives, the old one is greyed out."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.chart: Chart | None = None  # the one on show, once it is current
        self.spots: ClickTargets | None = None  # where its points are, if they stand for tests
        self._cached: Chart | None = None  # what `_make` has made
        self._make: MakeChart | None = None
        self._image: QImage | None = None
        self._message = ""
        self._requested = QSize()  # the pixels of the latest picture asked for
        self._kind = f"chart-{id(self)}"
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.setInterval(60)
        self._timer.timeout.connect(self._render)
        self._save = add_save_button(self, workspace, lambda: self._make)
        self._save.hide()
        self.setMinimumSize(200, 120)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_chart(self, make: MakeChart, refined: bool = False) -> None:
        """`make` runs on the worker. Its InputError is shown in place of the picture.

        With `refined`, the current chart is still valid and is not greyed out until the new one is ready.
        """
        if not refined:
            self.grey_out()
        self.workspace.worker.drop(self._kind)
        self._make, self._cached, self._message = make, None, "Drawing…"
        self._timer.start()

    def grey_out(self) -> None:
        self.workspace.worker.drop(self._kind)
        self._make = self._cached = self.chart = self.spots = None
        self._save.hide()
        self.update()

    def show_message(self, message: object) -> None:
        self.grey_out()
        self._image, self._message = None, str(message)

    def _render(self) -> None:
        make, cached = self._make, self._cached
        if make is None or not self.isVisible():
            return
        pixels = self._requested = self._pixels()
        ratio = self.devicePixelRatioF()
        # matplotlib rounds down, and a picture that is stretched by one pixel is blurred.
        size = ((pixels.width() + 0.01) / (_DPI * ratio), (pixels.height() + 0.01) / (_DPI * ratio))

        def work(progress: Progress) -> tuple[Chart, QImage, ClickTargets | None]:
            from core.figures.hit_testing import render_with_targets

            chart = cached or make(progress)
            progress.check()
            picture, spots = render_with_targets(chart, size, _DPI * ratio)
            image = QImage.fromData(picture)
            image.setDevicePixelRatio(ratio)
            return chart, image, spots

        self.workspace.worker.submit(self._kind, work, self._show_rendered, failed=self.show_message)

    def _pixels(self) -> QSize:
        return self.size() * self.devicePixelRatioF()

    def _show_rendered(self, result: tuple[Chart, QImage, ClickTargets | None]) -> None:
        self.chart, self._image, self.spots = result
        self._cached = self.chart
        self.setAccessibleName(self.chart.title)
        self._save.show()
        self.update()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self._timer.start()

    def showEvent(self, event: QShowEvent | None) -> None:
        if self._cached is None:
            self._timer.start()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.white)
            if self._image is None:
                painter.setPen(QColor(palette.MUTED))
                flags = int(Qt.AlignmentFlag.AlignCenter) | int(Qt.TextFlag.TextWordWrap)
                painter.drawText(self.rect().adjusted(16, 0, -16, 0), flags, self._message)
                return
            painter.setOpacity(1.0 if self.chart else 0.3)
            if self._image.size() == self._pixels():
                painter.drawImage(QPointF(), self._image)
                return
            # It was resized while hidden, or moved to a screen with another scale.
            if self._requested != self._pixels() and not self._timer.isActive():
                self._timer.start()
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(QRectF(self.rect()), self._image)
