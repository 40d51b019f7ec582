"""The live Pareto front on any two axes, over the tested mixes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pyqtgraph as pg
from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import QWidget

from core.common import units
from core.figures import palette
from ui.widgets.chart_view import MakeChart, add_save_button
from ui.widgets.inputs import Chooser
from ui.widgets.layout import column, row
from ui.widgets.live_plot import LivePlot
from ui.widgets.text import Text, tooltip
from ui.workspace import Workspace

if TYPE_CHECKING:
    from core.design.result import Design

_CLICK_RADIUS = 14  # pixels


class FrontPlot(QWidget):
    picked = pyqtSignal(int)
    opened = pyqtSignal(int)  # by a double click

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._shown: tuple[Design, int | None, units.System] | None = None
        self._chosen_axes: dict[Chooser, str] = {}  # the axes that the user chose
        self.plot, self.x_axis, self.y_axis = LivePlot(), Chooser(), Chooser()
        self.tested = pg.ScatterPlotItem(size=5, brush=palette.FAINT, pen=None)
        self.front = pg.ScatterPlotItem(
            size=8, brush=palette.BLUE, pen="w", hoverable=True, hoverSize=12, tip=self._describe
        )
        self.current = pg.ScatterPlotItem(size=13, brush=palette.INK, pen="w", symbol="d")
        self.chosen = pg.ScatterPlotItem(size=13, brush=palette.VERMILION, pen="w", symbol="s")
        for item in (self.tested, self.front, self.current, self.chosen):
            self.plot.addItem(item)
        self.plot.scene().sigMouseClicked.connect(self._clicked)
        add_save_button(self.plot, workspace, self._chart)
        self._legend = [Text(wrap=False) for _ in range(4)]
        for label, colour in zip(
            self._legend, (palette.BLUE, palette.VERMILION, palette.MUTED, palette.INK), strict=True
        ):
            label.setStyleSheet(f"color: {colour}; font-size: 11px")
        for chooser, name in ((self.x_axis, "Horizontal axis"), (self.y_axis, "Vertical axis")):
            chooser.setAccessibleName(name)
            chooser.chosen.connect(lambda key, chooser=chooser: self._choose_axis(chooser, key))
        axes = row((self.y_axis, 3), Text("against", wrap=False), (self.x_axis, 2), spacing=5)
        self.setLayout(column(axes, (self.plot, 1), row(None, *self._legend, None), spacing=3))

    def show_design(self, design: Design, chosen: int | None, system: units.System) -> None:
        from core.figures.design import default_axes, shown_values, tested_label, view_range

        self._shown = design, chosen, system
        names = {item.key: item.name(system) for item in design.axes}
        for chooser, default in zip((self.x_axis, self.y_axis), default_axes(design), strict=True):
            chooser.set_options(
                names, self._chosen_axes[chooser] if self._chosen_axes.get(chooser) in names else default
            )
        items = [design.quantities[chooser.currentData()] for chooser in (self.x_axis, self.y_axis)]
        tables = {
            self.front: design.mixes,
            self.chosen: design.mixes.loc[[] if chosen is None else [chosen]],
            self.tested: design.tested,
            self.current: design.current,
        }
        captions = "● Proposals", "■ Chosen", f"● {tested_label(design)}", "◆ Current"
        for (scatter, table), label, caption in zip(tables.items(), self._legend, captions, strict=True):
            x, y = (shown_values(table, item, system) for item in items)
            known = np.isfinite(x + y)
            scatter.setData(x=x[known], y=y[known], data=table.index[known].tolist())
            label.say(caption if known.any() else "")
        x_range, y_range = (view_range(design, item, system) for item in items)
        self.plot.setRange(xRange=x_range, yRange=y_range, padding=0)
        self.plot.name_axes(*(item.title(system) for item in items))

    def _describe(self, x: float, y: float, data: int) -> str:
        """The tool tip of a proposal."""
        from app.design.answer import figures_text
        from app.design.recommendation import proportion_rows

        if self._shown is None:
            return ""
        design, _, system = self._shown
        header, rows = proportion_rows(design, data, system)
        amounts = ", ".join(f"{label} {amount}" for label, amount, *_ in rows)
        unit = f" ({header[1]})" if header[1] else ""
        return tooltip(figures_text(design, data, system), f"{amounts}{unit}", "Click to choose it.")

    def _choose_axis(self, chooser: Chooser, key: str) -> None:
        self._chosen_axes[chooser] = key
        if self._shown:
            self.show_design(*self._shown)

    def _clicked(self, event: Any) -> None:
        """Picks the nearest proposal. The chosen mix's marker would intercept a click on a point under it."""
        distances = {
            int(point.data()): (self.front.mapToScene(point.pos()) - event.scenePos()).manhattanLength()
            for point in self.front.points()
        }
        nearest = min(distances, key=distances.__getitem__, default=None)
        if nearest is not None and distances[nearest] <= _CLICK_RADIUS:
            (self.opened if event.double() else self.picked).emit(nearest)

    def _chart(self) -> MakeChart | None:
        from core.figures.design import front_chart

        if self._shown is None or (chosen := self._shown[1]) is None:
            return None
        (design, _, system), keys = self._shown, (self.x_axis.currentData(), self.y_axis.currentData())
        return lambda _: front_chart(design, keys, chosen, system)
