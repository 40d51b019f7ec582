"""The figures of a search, one at a time: its live progress, its iterations, and searches side by side."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pyqtgraph as pg
from PyQt5.QtCore import QModelIndex, Qt, pyqtSignal
from PyQt5.QtWidgets import QAbstractItemView, QHeaderView, QStackedWidget, QWidget

from core.common.progress import Progress
from core.figures import palette
from core.learners.registry import LEARNERS, tuned_learners
from ui.widgets.chart_view import ChartView, MakeChart, add_save_button
from ui.widgets.figure_list import FigureList
from ui.widgets.inputs import Chooser, label_for
from ui.widgets.layout import column, container, row
from ui.widgets.live_plot import LivePlot
from ui.widgets.text import Text
from ui.widgets.text_table import TextTable
from ui.workspace import Workspace

if TYPE_CHECKING:
    from app.models.search_comparison import SearchComparison
    from app.models.tuning import TunedModel
    from core.figures.style import Chart

_FIGURES = {"progress": "Progress", "heat": "Heat map", "parallel": "Settings tried", "all": "Side by side"}
_LEADING_COLUMNS = 2  # of the table of searches: the model, and its untuned score
_MAX_ROWS = 6  # in view at once


class SearchView(QWidget):
    picked = pyqtSignal(str)  # the name of a tuned model

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self._comparison: SearchComparison | None = None
        self._tuned: TunedModel | None = None
        self._searching, self._drawn = False, object()
        self.plot, self.heat_map, self.parallel = LivePlot(), ChartView(workspace), ChartView(workspace)
        self.table, self.legend, self.curves = TextTable(), Text(role="muted"), ChartView(workspace)
        self.learner = Chooser()
        self.across = Chooser()
        self.up = Chooser()
        self.choice = FigureList(_FIGURES)
        self.plot.setAccessibleName("Progress of the search")
        self.plot.addLegend(offset=(-4, 2), colCount=3, labelTextColor=palette.INK, brush="w")
        dots = {"pen": None, "symbol": "o", "symbolSize": 6, "symbolPen": None, "symbolBrush": palette.SKY}
        self.defaults = self.plot.plot(
            pen=pg.mkPen(palette.MUTED, style=Qt.PenStyle.DashLine), name="Starting settings"
        )
        self.iterations = self.plot.plot(**dots, name="Iteration")
        self.best = self.plot.plot(pen=pg.mkPen(palette.BLUE, width=2), name="Best so far", stepMode="right")
        add_save_button(self.plot, workspace, self._convergence)
        self.table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.selectionModel().currentChanged.connect(self._pick)
        self.learner.setAccessibleName("Base model")
        axes = row(label_for("Across", self.across), (self.across, 1), label_for("Up", self.up), (self.up, 1))
        stack, searches = QStackedWidget(), column(self.table, self.legend, (self.curves, 1), spacing=3)
        for part in (
            self.plot,
            container(column(axes, (self.heat_map, 1))),
            self.parallel,
            container(searches),
        ):
            stack.addWidget(part)
        self.setLayout(row((stack, 1), column(self.learner, self.choice)))
        self.choice.currentRowChanged.connect(stack.setCurrentIndex)
        for box in (self.learner, self.across, self.up):
            box.chosen.connect(self._draw_iterations)

    def show_comparison(self, comparison: SearchComparison, running: bool) -> None:
        from app.models.search_comparison import TABLE_TEXT

        self._comparison, system = comparison, self.workspace.units
        header, rows = comparison.text_rows(system)
        # Drawing is slow, so while searches run it is repeated only when one of them has been scored.
        if (content := (header, rows, running, comparison.splits)) == self._drawn:
            return
        self._drawn = content
        self.table.fill(header, rows)
        height = min(len(rows), _MAX_ROWS) * self.table.verticalHeader().defaultSectionSize()
        self.table.setFixedHeight(height + self.table.horizontalHeader().sizeHint().height() + 18)
        self.legend.setText(f"{TABLE_TEXT} Click one to select that model. {comparison.choice_text}")
        self.curves.show_chart(lambda _: comparison.convergence(system), refined=True)

    def _pick(self, cell: QModelIndex) -> None:
        if self._comparison and cell.column() >= _LEADING_COLUMNS:
            runs = list(self._comparison.grid.values())[cell.row()]
            if run := runs.get(self._comparison.searches[cell.column() - _LEADING_COLUMNS]):
                self.picked.emit(run.name)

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
            self.plot.name_axes("Iteration", unit.titled("Inner-fold error"))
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
        self.learner.setVisible(self.learner.count() > 1)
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
