"""The proposals beside each other, and the figures of the search."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PyQt5.QtCore import QModelIndex, pyqtSignal
from PyQt5.QtGui import QShowEvent
from PyQt5.QtWidgets import QAbstractItemView, QStackedWidget, QWidget

from ui.widgets.chart_view import ChartView
from ui.widgets.inputs import Chooser
from ui.widgets.layout import column, row
from ui.widgets.text_table import TextTable
from ui.workspace import Workspace

if TYPE_CHECKING:
    from ui.design.view import DesignView


class AllMixes(QWidget):
    picked = pyqtSignal(int)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._view: DesignView | None = None
        self.best = TextTable()
        self.table = TextTable(left=0)
        self.chooser = Chooser()
        self._stack = QStackedWidget()
        self.curve, self.parallel, self.convergence = (ChartView(workspace) for _ in range(3))
        self._parts: dict[str, QWidget] = {
            "The best mixes side by side": self.best,
            "Strength against water / binder": self.curve,
            "Every proposal": self.table,
            "Profiles of the proposals": self.parallel,
            "Progress of the search (NSGA-III)": self.convergence,
        }
        for part in self._parts.values():
            self._stack.addWidget(part)
        self.best.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectColumns)
        self.best.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.best.verticalHeader().setDefaultSectionSize(19)
        self.chooser.setAccessibleName("Table or figure")
        self.chooser.setMinimumWidth(260)
        self.setLayout(column(row(self.chooser, None), (self._stack, 1), spacing=4, margin=6))
        self.chooser.chosen.connect(self._show_part)
        self.best.clicked.connect(lambda cell: self._pick_column(cell.column()))
        self.best.activated.connect(lambda cell: self._pick_column(cell.column()))
        self.best.horizontalHeader().sectionClicked.connect(self._pick_column)
        self.table.clicked.connect(self._pick_row)
        self.table.activated.connect(self._pick_row)

    def show_view(self, view: DesignView) -> None:
        from core.figures.design import convergence_chart, curve_chart, parallel_chart

        design, chosen, system, self._view = view.design, view.chosen, view.system, view
        shown = {self.best: True, self.curve: not design.curve.empty}
        names = {name: name for name, part in self._parts.items() if shown.get(part, design.searched)}
        self.chooser.set_options(names, self.chooser.currentData())
        self.best.fill(*view.side_by_side)
        self.best.selectColumn(self._first_column() + view.best_indices.index(chosen))
        self.curve.show_chart(lambda _: curve_chart(design, chosen, system))
        self.parallel.show_chart(lambda _: parallel_chart(design, chosen, system))
        self.convergence.show_chart(lambda _: convergence_chart(design))
        self._show_part()

    def forget(self) -> None:
        self._view = None
        for chart in (self.curve, self.parallel, self.convergence):
            chart.grey_out()

    def showEvent(self, event: QShowEvent | None) -> None:
        self._show_part()

    def _show_part(self) -> None:
        if not (view := self._view):
            return
        self._stack.setCurrentWidget(self._parts[self.chooser.currentData()])
        if self.table.isVisible():  # filling it takes too long to do at every click
            if (self.table.cells.header, self.table.cells.rows) != view.all_mixes:
                self.table.fill(*view.all_mixes)
            self.table.selectRow(view.design.rank(view.chosen) - 1)

    def _first_column(self) -> int:
        assert self._view
        return len(self._view.side_by_side[0]) - len(self._view.best_indices)

    def _pick_column(self, place: int) -> None:
        if self._view:
            place -= self._first_column()
            self.picked.emit(self._view.best_indices[place] if place >= 0 else self._view.chosen)

    def _pick_row(self, cell: QModelIndex) -> None:
        if self._view:
            self.picked.emit(self._view.design.ranked.index[cell.row()])
