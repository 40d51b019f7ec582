"""A search's live convergence plot, then its iterations as a heat map and parallel coordinates."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pyqtgraph as pg
from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QWidget

from core.common.progress import Progress
from core.figures import palette
from core.learners.registry import LEARNERS, tuned_learners
from ui.models.split_bar import label_for
from ui.shell.workspace import Workspace
from ui.widgets.chart_view import ChartView, MakeChart, add_save_button
from ui.widgets.inputs import Chooser
from ui.widgets.layout import column, row
from ui.widgets.live_plot import LivePlot

if TYPE_CHECKING:
    from app.models.tuning import TunedModel
    from core.figures.style import Chart


class SearchView(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self._tuned: TunedModel | None = None
        self._searching = False
        self.plot, self.heat_map, self.parallel = LivePlot(), ChartView(workspace), ChartView(workspace)
        self.learner, self.across, self.up = Chooser(), Chooser(), Chooser()
        self.plot.addLegend(offset=(-4, 2), colCount=3, labelTextColor=palette.INK, brush="w")
        dots = {"pen": None, "symbol": "o", "symbolSize": 6, "symbolPen": None, "symbolBrush": palette.SKY}
        self.defaults = self.plot.plot(
            pen=pg.mkPen(palette.MUTED, style=Qt.PenStyle.DashLine), name="Starting settings"
        )
        self.iterations = self.plot.plot(**dots, name="Iteration")
        self.best = self.plot.plot(pen=pg.mkPen(palette.BLUE, width=2), name="Best so far", stepMode="right")
        add_save_button(self.plot, workspace, self._convergence)
        choices = row(
            *(
                label_for("Heat map of", self.across),
                (self.across, 1),
                label_for("and", self.up),
                (self.up, 1),
            ),
            *(label_for("Base model", self.learner), (self.learner, 1), None),
        )
        figures = row((self.heat_map, 1), (self.parallel, 1))
        self.setLayout(column((self.plot, 4), choices, (figures, 5), spacing=4))
        for box in (self.learner, self.across, self.up):
            box.chosen.connect(self._draw_iterations)

    def show_search(self, tuned: TunedModel | None, searching: bool) -> None:
        self._tuned, self._searching = tuned, searching
        if tuned:
            result, unit = tuned.result, tuned.splits.error_unit(self.workspace.units)
            numbers = list(range(1, len(result.iterations) + 1))
            errors = [iteration.rmse / unit.scale for iteration in result.iterations]
            self.iterations.setData(numbers, errors)
            self.best.setData(numbers, result.convergence / unit.scale)
            self.defaults.setData([1, result.budget], [errors[0]] * 2)
            # Very poor iterations are cut off at the top, as they would flatten the best-so-far line.
            low, high = min(errors), min(max(errors), 1.3 * errors[0])
            self.plot.setRange(xRange=(0, result.budget + 1), yRange=(low, high + 0.2 * (high - low or low)))
            self.plot.name_axes("Iteration", unit.titled("Typical error"))
        self._draw_iterations()

    def _draw_iterations(self) -> None:
        tuned, system = self._tuned, self.workspace.units
        if tuned is None:
            return
        self.learner.set_options(
            {key: LEARNERS[key].label for key in tuned_learners(tuned.result.model)},
            self.learner.currentData(),
        )
        learner = self.learner.currentData()
        parameters = {parameter.name: parameter.name for parameter in tuned.result.space(learner)}
        if not parameters:
            for box, view in ((self.across, self.heat_map), (self.up, self.parallel)):
                box.set_options({})
                view.show_message(f"No setting of {LEARNERS[learner].label} was searched.")
            return
        same = list(parameters) == [self.across.itemData(place) for place in range(self.across.count())]
        for box, usual in ((self.across, next(iter(parameters))), (self.up, list(parameters)[:2][-1])):
            box.set_options(parameters, box.currentData() if same else usual)
        names = self.across.currentData(), self.up.currentData()
        if self._searching:
            self.heat_map.show_message("The heat map is drawn when the search ends.")
            self.parallel.show_message("The settings tried are drawn when the search ends.")
            return

        def heat_map(_: Progress) -> Chart:
            from core.figures import tuning

            return tuning.heat_map(tuned.splits, tuned.result, learner, names, system)

        def parallel(_: Progress) -> Chart:
            from core.figures import tuning

            return tuning.parallel_coordinates(tuned.splits, tuned.result, learner, system)

        self.heat_map.show_chart(heat_map)
        self.parallel.show_chart(parallel)

    def _convergence(self) -> MakeChart | None:
        tuned, system = self._tuned, self.workspace.units
        if tuned is None:
            return None

        def make(_: Progress) -> Chart:
            from core.figures import tuning

            return tuning.convergence(tuned.splits, tuned.result, system)

        return make
