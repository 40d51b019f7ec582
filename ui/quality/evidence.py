"""The charts and lists of the chosen mix, and the load that was picked in one of them."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PyQt5.QtCore import QModelIndex, Qt, pyqtSignal
from PyQt5.QtWidgets import QAbstractItemView, QStackedWidget, QWidget

from app.quality.causes import judged_test, verdict_text
from app.quality.text import failure_text, load_text
from app.quality.views import MixView
from core.common.progress import Progress
from core.quality.control_charts import CHARTS, ControlChart
from ui.quality.plot import ControlPlot
from ui.widgets.chart_view import MakeChart, add_save_button
from ui.widgets.files import export
from ui.widgets.inputs import Chooser, button
from ui.widgets.layout import card, column, container, row
from ui.widgets.text import Text
from ui.widgets.text_table import TextTable
from ui.workspace import Workspace

if TYPE_CHECKING:
    from core.figures.style import Chart

_HINT = "Click a point to see its load."
_TITLES = {
    "strength": "Strength",
    "cusum": "CUSUM",
    "scatter": "Scatter within tests",
    "acceptance": "Acceptance",
    "low_results": "Low results",
    "forecasts": "Forecasts",
    "not_judged": "Not judged",
    "field_cured": "Field-cured",
}
# The lists, and their columns of words.
_LISTS = {"low_results": 4, "acceptance": 5, "forecasts": 3, "not_judged": 4, "field_cured": 3}
_NARROW = ("low_results", "forecasts", "field_cured")


class Evidence(QWidget):
    specimens_requested = pyqtSignal(str)  # a ticket, or "" for all

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.view: MixView | None = None
        self._workspace, self._ticket = workspace, ""
        self._test: int | None = None  # the id of the test by which the chosen load is judged
        self.shown, self.title, self._pages = Chooser(), Text(role="strong"), QStackedWidget()
        self.plots = {name: ControlPlot() for name in CHARTS}
        self.tables = {name: TextTable(left=left, narrow=name in _NARROW) for name, left in _LISTS.items()}
        self.remarks = {name: Text(role="muted") for name in (*self.plots, *self.tables)}
        self.load, self.reason, self.weights = Text(role="strong"), Text(), Text(role="muted")
        self.specimens = button("Specimens…", lambda: self.specimens_requested.emit(self._ticket), "small")
        self.specimens.setToolTip("See the single specimens, and void or correct one.")
        self.for_customer = button("Page for the customer…", self._save_load, "small")
        self.for_customer.setToolTip(
            "One page with this load's results, air, water, "
            "binder and temperature beside the usual ones, and "
            "the plant's level. It names no other load, and no price."
        )
        for name, part in (self.plots | self.tables).items():
            self._pages.addWidget(container(column((part, 1), self.remarks[name], spacing=2)))
        for name, plot in self.plots.items():
            plot.picked.connect(self.show_load)
            add_save_button(plot.plot, workspace, partial(self._figure, name))
        for name, table in self.tables.items():
            table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
            table.horizontalHeader().setResizeContentsPrecision(60)
            table.selectionModel().currentRowChanged.connect(partial(self._show_line, name))
        for name in ("acceptance", "not_judged"):
            self.tables[name].horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
            self.tables[name].horizontalHeader().setStretchLastSection(True)
        self.shown.setAccessibleName("Chart or list")
        self.shown.setFixedWidth(170)
        self.shown.chosen.connect(self.open)
        for label in (self.load, self.reason, self.weights):
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        texts = column(self.load, self.reason, self.weights, None, spacing=2)
        above = card(column(row((self.title, 1), self.shown), (self._pages, 1), spacing=2, margin=8))
        below = card(row((texts, 1), column(self.specimens, self.for_customer, None, spacing=4), margin=8))
        self.setLayout(column((above, 1), below, spacing=6))

    def show_view(self, view: MixView) -> None:
        self.view = view
        self.setEnabled(True)
        for name, chart in view.charts.items():
            self.plots[name].show_chart(chart)
            self.remarks[name].say(chart.note if isinstance(chart, ControlChart) else "")
        for name, listing in view.listings.items():
            self.tables[name].fill(*listing.table)
            self.remarks[name].say(listing.remark)
        lists = {name: f"{_TITLES[name]} ({view.listings[name].count:,})" for name in self.tables}
        self.shown.set_options({name: _TITLES[name] for name in self.plots} | lists, self.shown.currentData())
        name = view.quality.name(view.scope)
        self.title.setText(name if view.scope.mix else f"A{name[1:]}")
        self._say("", view.summary, _HINT)

    def open(self, name: str) -> None:
        """`name` is that of a chart or a list."""
        place = list(self.plots | self.tables).index(name)
        self.shown.setCurrentIndex(place)
        self._pages.setCurrentIndex(place)

    def show_load(self, row_id: int, in_full: bool = True) -> None:
        """Unless `in_full`, without the reason and the weights."""
        assert self.view
        quality, system, tests = self.view.quality, self.view.system, self.view.quality.tests
        (headline, weights), test = load_text(quality, row_id, system), judged_test(quality, row_id)
        texts = (verdict_text(quality, test, system), weights) if in_full else ("", "")
        self._say(headline, *texts, tests.at[row_id, "sample"], test)
        for plot in self.plots.values():
            plot.mark(tests.index[tests["load"] == tests.at[row_id, "load"]].tolist())

    def _say(
        self, headline: str, reason: str, detail: str, ticket: object = "", test: int | None = None
    ) -> None:
        self._ticket, self._test = ticket if isinstance(ticket, str) else "", test
        self.load.say(headline)
        self.reason.say(reason)
        self.weights.say(detail)
        self.for_customer.setVisible(test is not None)

    def _save_load(self) -> None:
        view, test = self.view, self._test
        assert view and test is not None

        def write(path: Path, progress: Progress) -> None:
            from app.reports.load import save_load_page

            save_load_page(view.quality, test, view.system, path, progress)

        stem = f"Ticket {self._ticket}" if self._ticket else "Load"
        export(self._workspace, self, "Save the page for the customer", stem, (".pdf",), write)

    def _show_line(self, name: str, index: QModelIndex, _: QModelIndex) -> None:
        if not self.view or not index.isValid():
            return
        quality, listing = self.view.quality, self.view.listings[name]
        row_id, cells = listing.row_ids[index.row()], listing.table[1][index.row()]
        if name == "not_judged" or row_id not in quality.tests.index:
            entry = quality.not_judged.loc[[row_id]].iloc[0]
            self._say(", ".join(cells[:3]), entry["reason"], "", entry["sample"])
            return
        self.show_load(row_id)
        if listing.failures and len(listing.failures[index.row()][1].rows) > 1:
            headline, tickets = failure_text(quality, *listing.failures[index.row()], self.view.system)
            self._say(headline, "", tickets, self._ticket)

    def _figure(self, name: str) -> MakeChart | None:
        chart, view = self.plots[name].chart, self.view
        if chart is None or view is None:
            return None

        def make(_: object) -> Chart:
            from core.figures.control import control_figure

            return control_figure(chart, view.quality.dataset.provenance.simulated)

        return make
