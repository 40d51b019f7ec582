"""A figure of the dataset, beside the list of columns to draw."""

from __future__ import annotations

import pkgutil
from dataclasses import dataclass

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QFrame, QListWidget, QListWidgetItem, QWidget

from app.datasets.review import Review
from core.datasets.columns import varying_columns
from core.materials.schema import Field, Output
from ui.widgets.chart_view import ChartView
from ui.widgets.inputs import Chooser, button
from ui.widgets.layout import column, row
from ui.widgets.text import tooltip
from ui.workspace import Workspace

_CHECKED, _UNCHECKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


@dataclass(frozen=True)
class FigureKind:
    source: str  # "module:function", imported on the worker
    ticked: int  # how many columns are ticked by default
    of_result: bool = False  # the function also takes the key of one result
    two_choices: bool = False  # it also takes a choice between two things


FIGURES = {
    "Histograms": FigureKind("core.figures.histograms:histograms", 28),
    "Correlations": FigureKind("core.figures.correlations:correlation_map", 28, two_choices=True),
    "Scatter matrix": FigureKind("core.figures.scatter_matrix:scatter_matrix", 5),
    "Result against inputs": FigureKind("core.figures.hexbins:hexbins", 24, of_result=True),
}


class FigureTab(QWidget):
    def __init__(self, workspace: Workspace, kind: FigureKind) -> None:
        super().__init__()
        self.kind, self.fields = kind, list[Field]()
        self.review: Review | None = None
        self.result, self.columns, self.view = Chooser(), QListWidget(), ChartView(workspace)
        self.result.setAccessibleName("Result")
        self.columns.setAccessibleName("Columns to draw")
        self.columns.setFrameShape(QFrame.Shape.NoFrame)
        self.columns.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.columns.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.columns.setFixedWidth(180)
        reset = button("Default", lambda: self._tick(self._default_fields()), "link")
        side = column(
            self.result, (self.columns, 1), row(reset, button("None", lambda: self._tick([]), "link"), None)
        )
        self.setLayout(row(side, (self.view, 1), margin=8))
        self.result.setVisible(kind.of_result)
        self.result.chosen.connect(self._list_columns)
        self.columns.itemChanged.connect(self._draw)

    def show_review(self, review: Review | None) -> None:
        self.review = review
        if review is None:
            self.view.show_message("")
            return
        self.result.set_options(
            {item.key: item.label for item in review.dataset.outputs}, self.result.currentData()
        )
        self._list_columns()

    def _list_columns(self) -> None:
        assert self.review
        fields, target = self.review.varying, self.result.currentData()
        if self.kind.two_choices:
            fields = varying_columns(self.review.dataset, two_choices=True)
        if self.kind.of_result:
            fields = [item for item in fields if target and item in self.review.dataset.inputs_for(target)]
        if fields == self.fields:
            self._draw()
        else:
            self.fields = fields
            self._tick(self._default_fields())

    def _default_fields(self) -> list[Field]:
        """The first inputs and results, with results making up at most a third."""
        results = [item for item in self.fields if isinstance(item, Output)][: self.kind.ticked // 3]
        inputs = [item for item in self.fields if not isinstance(item, Output)]
        inputs.sort(key=lambda item: not (getattr(item, "essential", False) or item.key == "age"))
        return inputs[: self.kind.ticked - len(results)] + results

    def _tick(self, ticked: list[Field]) -> None:
        self.columns.clear()
        for field in self.fields:
            item = QListWidgetItem(field.label)
            item.setToolTip(tooltip(field.label))
            item.setCheckState(_CHECKED if field in ticked else _UNCHECKED)
            self.columns.addItem(item)
        self._draw()

    def _draw(self) -> None:
        review, source = self.review, self.kind.source
        if review is None or not self.fields:
            self.view.show_message("There is nothing to draw until a numeric column holds different values.")
            return
        boxes = map(self.columns.item, range(len(self.fields)))
        ticked = [item for item, box in zip(self.fields, boxes, strict=True) if box and box.checkState()]
        result = [self.result.currentData()] if self.kind.of_result else []
        self.view.show_chart(
            lambda _: pkgutil.resolve_name(source)(review.dataset, ticked, review.system, *result)
        )
