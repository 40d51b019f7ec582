"""The Explain page: why the model predicts what it does, over the dataset and for one mix."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PyQt5.QtCore import Qt
from PyQt5.QtGui import QShowEvent
from PyQt5.QtWidgets import QStackedLayout, QWidget

from app.explain.options import FIGURES, ExplainOptions
from core.common.progress import Progress
from core.materials.schema import Mix
from ui.explain.finding_view import FindingView
from ui.widgets.chart_view import MakeMethods
from ui.widgets.export_buttons import Export, ExportButtons
from ui.widgets.figure_list import FigureList
from ui.widgets.files import REPORT_KINDS
from ui.widgets.inputs import Chooser, button
from ui.widgets.layout import card, column, container, row
from ui.widgets.paper_dialog import PAPER, PaperDialog
from ui.widgets.text import Text, set_role
from ui.workspace import TRAINING, Workspace


class ExplainPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.options: ExplainOptions | None = None  # None until a model is trained
        self._last: ExplainOptions | None = None  # its choices are kept when the model changes
        self._source: Mix | None = None  # `workspace.mix`, when it was last taken
        self._clicked: int | None = None  # the row id, if the mix came from a clicked point
        self.output, self.figures = Chooser(), FigureList(FIGURES)
        self.source = Text(role="muted")
        self.edit = button("Change it on the Predict page", self._edit, "link")
        self.paper = button(PAPER, self._export_figures)
        self.export_buttons = ExportButtons(workspace, self._export)
        self.result, self.message = FindingView(workspace, self._describe), Text(role="muted")
        self.train = button("Train and explain", workspace.train, "primary")
        self.import_file = button("Import your file…", workspace.import_requested.emit, "primary")
        self._arrange()

        self.output.chosen.connect(self._start)
        self.figures.chosen.connect(self._show)
        self.result.changed.connect(lambda fields: self.change(**fields))
        self.result.view.opened.connect(self._open)
        workspace.dataset_changed.connect(self._start)
        workspace.predictor_changed.connect(self._start)
        workspace.units_changed.connect(lambda: self.change(system=workspace.units))
        workspace.mix_requested.connect(self._take_mix)
        self._start()

    def _arrange(self) -> None:
        self.output.setAccessibleName("Output")
        self.output.setFixedWidth(self.figures.maximumWidth())
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        bar = row(self.output, (self.source, 1), self.edit, self.paper)
        body = row(self.figures, (card(column(self.result, margin=12)), 1))
        empty = card(
            column(None, self.message, row(None, self.train, self.import_file, None), None, margin=40)
        )
        self._states = QStackedLayout(self)
        self._states.addWidget(container(column(empty, margin=8)))
        self._states.addWidget(container(column(bar, (body, 1), margin=8)))

    def change(self, **fields: Any) -> None:
        """Change fields of the options."""
        if self.options:
            self.options = replace(self.options, **fields)
            self._show(more_rows=set(fields) == {"rows"})

    def showEvent(self, event: QShowEvent | None) -> None:
        self._take_mix()

    def _start(self, *_: object) -> None:
        predictor, self._last, self.options = self.workspace.predictor, self.options or self._last, None
        self.export_buttons.setEnabled(False)
        if predictor is None:
            self._states.setCurrentIndex(0)
            self._show_state()
            self._show()
            return
        from core.explanation.context import ExplanationContext

        outputs = {key: model.output.label for key, model in predictor.models.items()}
        self.output.set_options(outputs, self.output.currentData())
        context = ExplanationContext(predictor, self.output.currentData())
        options, last = ExplainOptions(context, self.workspace.units), self._last
        if last and last.context.dataset is context.dataset:
            kept = {
                name: key
                for name in ("key", "colour", "second")
                if (key := getattr(last, name)) in context.inputs
            }
            options = replace(options, edges=last.edges, other=last.other, **kept)
        self.options = replace(options, mix=self._mix())
        self._show()
        self._states.setCurrentIndex(1)
        self.export_buttons.setEnabled(True)

    def _show_state(self) -> None:
        workspace = self.workspace
        untrained = workspace.dataset is not None and not workspace.training
        self.import_file.setVisible(bool(workspace.no_data))
        self.train.setVisible(untrained and not workspace.training_problem)
        set_role(self.message, "error" if workspace.training_problem else "muted")
        if workspace.no_data:
            text = workspace.no_data
        elif workspace.training:
            text = TRAINING
        elif untrained:
            text = "See which inputs move the prediction, and by how much.\nThe model must be trained first."
        else:
            text = "Loading…"
        self.message.setText(workspace.training_problem or text)

    def _show(self, more_rows: bool = False) -> None:
        self.result.show_figure(self.figures.name, self.options, more_rows)
        self._show_source()

    def _show_source(self) -> None:
        if self.options and self._clicked is not None and self._clicked in self.options.context.tests.index:
            text = f"This mix is the test that you clicked. {self._describe(self._clicked)}"
        else:
            text = (
                "This mix is the one on the Predict page." if self._source else "This mix is a typical one."
            )
        of_a_mix = self.figures.name in ("waterfall", "comparison")
        self.source.setText(text if of_a_mix else "")
        self.edit.setVisible(of_a_mix)

    def _describe(self, row_id: int) -> str:
        from app.explain.text import point_text

        assert self.options
        return point_text(self.options.context, row_id, self.options.system)

    def _mix(self) -> Mix:
        assert self.workspace.dataset
        if self.workspace.mix is not self._source:
            self._source, self._clicked = self.workspace.mix, None
        return self._source or self.workspace.dataset.tested.typical

    def _take_mix(self) -> None:
        if self.options and self.workspace.mix is not self._source:
            self.change(mix=self._mix())
        if self.workspace.mix_sent_to == "explain":
            self.workspace.mix_sent_to = ""
            self.figures.choose("waterfall")
            self.workspace.train()

    def _open(self, row_id: int) -> None:
        assert self.workspace.dataset
        self.workspace.open_mix(self.workspace.dataset.mix(row_id), "explain")
        self._take_mix()  # again, as the Predict form may have answered with its own copy
        self._clicked = row_id
        self._show_source()

    def _edit(self) -> None:
        if self.options and self.options.mix:
            self.workspace.open_mix(self.options.mix)

    def methods(self) -> MakeMethods:
        from app.methods.paragraphs import explanation_methods

        options = self.options
        return lambda: explanation_methods(options) if options else None

    def _export(self) -> Export:
        assert self.options
        context = self.options.context
        return Export(
            f"explanation-{context.dataset.name}",
            REPORT_KINDS,
            partial(_write, self.options, [context.target]),
        )

    def _export_figures(self) -> None:
        assert self.options
        context, write = self.options.context, partial(_write, self.options)
        outputs = {key: model.output.label for key, model in context.predictor.models.items()}
        PaperDialog(
            self.workspace, self, f"explanation-{context.dataset.name}", outputs, context.target, write
        )


def _write(options: ExplainOptions, targets: list[str], path: Path, progress: Progress) -> None:
    from app.reports.explanation import save_explanation

    save_explanation([options.for_output(target) for target in targets], path, progress)
