"""The charts and lists of the chosen mix, and the load that was picked in one of them."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PyQt5.QtCore import QModelIndex, Qt, pyqtSignal
from PyQt5.QtWidgets import QAbstractItemView, QStackedWidget, QTabWidget, QWidget

from app.quality.text import failure_text, load_text
from app.quality.views import MixView
from core.quality.control_charts import CHARTS, ControlChart
from ui.quality.plot import ControlPlot
from ui.shell.workspace import Workspace
from ui.widgets.chart_view import MakeChart, add_save_button
from ui.widgets.inputs import Chooser, button
from ui.widgets.layout import card, column, container, row
from ui.widgets.text import Text
from ui.widgets.text_table import TextTable

if TYPE_CHECKING:
    from core.figures.style import Chart

_HINT = "Click a point or a line of a list to see that load."
_LISTS = {"Acceptance": 5, "Forecasts": 3, "Not judged": 4, "Field-cured": 3}  # and their columns of words
_NARROW = ("Forecasts", "Field-cured")


class Details(QWidget):
    specimens_requested = pyqtSignal(str)  # a ticket, or "" for all

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.view: MixView | None = None
        self.tabs, self.chart, self._ticket = QTabWidget(), Chooser({name: name for name in CHARTS}), ""
        self.plots = {name: ControlPlot() for name in CHARTS}
        self.tables = {name: TextTable(left=left, narrow=name in _NARROW) for name, left in _LISTS.items()}
        self.remarks = {name: Text(role="muted") for name in (*self.plots, *self.tables)}
        self.load, self.weights = Text(role="strong"), Text(role="muted")
        self.specimens = button("Specimens…", lambda: self.specimens_requested.emit(self._ticket), "small")
        self.specimens.setToolTip("See the single specimens, and void or correct one.")
        charts = QStackedWidget()
        for name, plot in self.plots.items():
            charts.addWidget(container(column((plot, 1), self.remarks[name], spacing=2)))
            plot.picked.connect(self.show_load)
            add_save_button(plot.plot, workspace, partial(self._figure, name))
        self.chart.setAccessibleName("Chart")
        self.chart.setFixedWidth(170)
        self.chart.currentIndexChanged.connect(charts.setCurrentIndex)
        self.tabs.addTab(container(column(row(self.chart, None), (charts, 1), spacing=2, margin=6)), "Chart")
        for name, table in self.tables.items():
            self.tabs.addTab(container(column((table, 1), self.remarks[name], spacing=2, margin=6)), name)
            table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
            table.horizontalHeader().setResizeContentsPrecision(60)
            table.selectionModel().currentRowChanged.connect(partial(self._show_line, name))
        for name in ("Acceptance", "Not judged"):
            self.tables[name].horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
            self.tables[name].horizontalHeader().setStretchLastSection(True)
        for label in (self.load, self.weights):
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        texts = column(self.load, self.weights, None, spacing=1)
        below = card(row((texts, 1), column(self.specimens, None), margin=6))
        below.setMinimumHeight(66)
        self.setLayout(column((self.tabs, 1), below, spacing=6))

    def show_view(self, view: MixView) -> None:
        self.view, self._ticket = view, ""
        self.setEnabled(True)
        for name, chart in view.charts.items():
            self.plots[name].show_chart(chart)
            self.remarks[name].say(chart.note if isinstance(chart, ControlChart) else "")
        for place, (name, listing) in enumerate(view.listings.items(), 1):
            self.tables[name].fill(*listing.table)
            self.remarks[name].say(listing.remark)
            self.tabs.setTabText(place, f"{name} ({listing.count:,})")
            self.tabs.setTabVisible(place, bool(listing.count) or name in ("Acceptance", "Forecasts"))
        self.load.say(view.summary)
        self.weights.say(_HINT)

    def open_tab(self, name: str) -> None:
        """`name` is that of a chart or a list."""
        if name in self.plots:
            self.chart.choose(name)
        self.tabs.setCurrentIndex(0 if name in self.plots else 1 + list(self.tables).index(name))

    def show_load(self, row_id: int) -> None:
        assert self.view
        tests = self.view.quality.tests
        self._say(*load_text(self.view.quality, row_id, self.view.system), tests.at[row_id, "sample"])
        for plot in self.plots.values():
            plot.mark(tests.index[tests["load"] == tests.at[row_id, "load"]].tolist())

    def _say(self, headline: str, detail: str, ticket: object) -> None:
        self._ticket = ticket if isinstance(ticket, str) else ""
        self.load.say(headline)
        self.weights.say(detail)

    def _show_line(self, name: str, index: QModelIndex, _: QModelIndex) -> None:
        if not self.view or not index.isValid():
            return
        quality, listing = self.view.quality, self.view.listings[name]
        row_id, cells = listing.row_ids[index.row()], listing.table[1][index.row()]
        if name == "Not judged" or row_id not in quality.tests.index:
            entry = quality.not_judged.loc[[row_id]].iloc[0]
            self._say(", ".join(cells[:3]), entry["reason"], entry["sample"])
            return
        self.show_load(row_id)
        if listing.failures and len(listing.failures[index.row()][1].rows) > 1:
            self._say(*failure_text(quality, *listing.failures[index.row()], self.view.system), self._ticket)

    def _figure(self, name: str) -> MakeChart | None:
        chart, view = self.plots[name].chart, self.view
        if chart is None or view is None:
            return None

        def make(_: object) -> Chart:
            from core.figures.control import control_figure

            return control_figure(chart, view.quality.dataset.provenance.simulated)

        return make
