"""The mix of the Predict page against a class of concrete, limit by limit."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import QWidget

from core.common.errors import InputError
from core.common.progress import Progress
from core.datasets.provenance import DEMO_MARK
from core.design.specification import Specification
from ui.design.class_fields import ClassFields, CodeFields
from ui.design.requirements import Margins
from ui.widgets.dialog import Dialog
from ui.widgets.inputs import button
from ui.widgets.layout import column, container, row, scroll_area
from ui.widgets.text import Banner, Text
from ui.widgets.text_table import TextTable
from ui.workspace import Workspace

if TYPE_CHECKING:
    from app.design.class_check import ClassCheck
    from app.design.designs import DesignOptions
    from core.common.cells import TextRows
    from core.prediction.predictor import Prediction

_ROLES = {True: "good", False: "error", None: "warning"}


class ClassCheckDialog(Dialog):
    checked = pyqtSignal(object)  # the Specification
    export_requested = pyqtSignal(object)

    def __init__(
        self,
        workspace: Workspace,
        prediction: Prediction,
        options: DesignOptions,
        spec: Specification,
        parent: QWidget,
    ) -> None:
        super().__init__(parent, "Check the mix against a class")
        self._workspace, self._prediction, self._spec = workspace, prediction, spec
        simulated = prediction.dataset.provenance.simulated
        self.code = CodeFields(workspace, spec, options.variants, options.asks_for_specimen)
        self.concrete = ClassFields(self.code, spec, {}, workspace.units)
        self.margins = Margins(spec, simulated, workspace.units)
        self.verdict = Banner()
        self.table = TextTable(left=2)
        self.notes = Text(role="muted")
        demo = Banner("demo")
        self.export = button("Export report…", lambda: self.export_requested.emit(self._spec))
        fields = scroll_area(container(column(self.code, self.concrete, self.margins, None, spacing=4)))
        fields.setFixedWidth(350)
        body = row(fields, (column(self.verdict, self.table, self.notes, None), 1), spacing=16)
        self.arrange(
            column(demo, (body, 1), row(None, self.export, button("Close", self.reject)), margin=12),
            1180,
            500,
        )
        demo.say(DEMO_MARK if simulated else "")
        self.code.rule_changed.connect(lambda: self.margins.follow(self.code.rule))
        for part in (self.code, self.concrete, self.margins):
            part.edited.connect(self._update)
        self.finished.connect(lambda: workspace.worker.drop("class-check"))
        self._update()

    def _update(self) -> None:
        self._workspace.worker.drop("class-check")
        prediction = self._prediction
        try:
            spec = self._spec = self.margins.read(self.code.read(self.concrete.read(Specification())))
            if self.code.needs_specimen:
                raise InputError(
                    "Say which specimens the data's strengths were measured on.", name="specimen_needed"
                )
        except InputError as error:
            self._show_error(error)
            return

        def work(_: Progress) -> tuple[ClassCheck, TextRows]:
            from app.design.class_check import check_class
            from app.design.limits import limit_rows

            check = check_class(prediction, spec)
            return check, limit_rows(check.lines, prediction.system, binding=False)

        self._workspace.worker.submit("class-check", work, self._show, failed=self._show_error, lane="quick")

    def _show(self, found: tuple[ClassCheck, TextRows]) -> None:
        check, rows = found
        self.verdict.say(check.summary, _ROLES[check.met])
        self.table.show_whole(*rows)
        self.notes.say("\n\n".join(check.notes))
        self.export.setEnabled(True)
        self.checked.emit(self._spec)

    def _show_error(self, error: InputError) -> None:
        self.verdict.say(error, "note")
        self.table.hide()
        self.notes.hide()
        self.export.setEnabled(False)
