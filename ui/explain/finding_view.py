"""One figure of an explanation, led by what it shows. It is worked out only while it is in view."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PyQt5.QtCore import pyqtSignal
from PyQt5.QtGui import QHideEvent, QShowEvent
from PyQt5.QtWidgets import QWidget

from app.explain.options import FIGURES, ROWS, ExplainOptions
from core.common.errors import InputError
from core.common.progress import Progress
from core.common.text import counted
from ui.explain.controls import FigureControls
from ui.explain.figure import PointView
from ui.explain.other_mix import OtherMix
from ui.widgets.details import Details
from ui.widgets.inputs import button
from ui.widgets.layout import column, row
from ui.widgets.text import Banner, Text
from ui.widgets.text_table import TextTable
from ui.workspace import Workspace

if TYPE_CHECKING:
    from app.explain.figures import Finding

_JOB = "explain"


class FindingView(QWidget):
    changed = pyqtSignal(dict)  # fields of the options

    def __init__(self, workspace: Workspace, describe: Callable[[int], str]) -> None:
        super().__init__()
        self.workspace = workspace
        self.found: Finding | None = None
        self._name = ""
        self._options: ExplainOptions | None = None
        self._run: object = None  # of the job whose results are wanted; None while it is yet to start
        self._running = False
        self.headline, self.sentence, self.caution = Text(role="finding"), Text(), Banner("warning")
        self.controls = FigureControls()
        self.other = OtherMix(workspace)
        self.view = PointView(workspace, describe)
        self.notes, self.table = Text(role="muted"), TextTable()
        self.resume, self.more = button("Continue", self._start, "primary"), button("", self._more, "link")
        self.details = Details(
            workspace.settings, "explain", row((self.notes, 2), (self.table, 3), spacing=16)
        )
        self.table.setMaximumHeight(150)
        lead = row((column(self.headline, self.sentence, spacing=2), 1), self.more, self.resume)
        figure = row(self.other, (self.view, 1))
        self.setLayout(column(lead, self.caution, self.controls, (figure, 1), self.details, spacing=6))
        self.controls.changed.connect(self.changed)
        self.other.changed.connect(self.changed)
        self.other.refused.connect(self._refuse)

    def show_figure(self, name: str, options: ExplainOptions | None, more_rows: bool = False) -> None:
        """With `more_rows`, what is on show is still true, and stays until there is more."""
        self._stop()
        same = options and self._options and (name, options.context) == (self._name, self._options.context)
        self._name, self._options = name, options
        if not more_rows:
            self.found = None
            self.view.grey_out()
            for part in (self.headline, self.sentence, self.caution, self.details.content):
                part.setEnabled(False)
        if not same:
            self._say("Calculating…")
        self.other.setVisible(name == "comparison")
        if options:
            self.controls.show_options(name, options)
            if name == "comparison":
                self.other.show_options(options)
            if self.isVisible():
                self._start()

    def showEvent(self, event: QShowEvent | None) -> None:
        if self._run is None:
            self._start()

    def hideEvent(self, event: QHideEvent | None) -> None:
        # Not when minimised, and not for a fold of the permutation, which can take long to train again.
        if self._running and self._name != "permutation" and not (event and event.spontaneous()):
            self._stop()

    def _stop(self) -> None:
        self.workspace.worker.drop(_JOB)
        self._run, self._running = None, False
        self.resume.hide()
        self.more.hide()

    def _start(self) -> None:
        self._stop()
        name, options, worker = self._name, self._options, self.workspace.worker
        if options is None:
            return
        if name == "comparison" and options.other is None:
            self._say("Change an input of the other mix, or take the nearest tested one.")
            return
        run, self._running = object(), True
        self._run = run

        def work(progress: Progress) -> Finding:
            from app.explain.figures import find

            return find(name, options, progress, lambda part: worker.post(partial(self._show, run, part)))

        def done(found: Finding) -> None:
            self._running = False
            self._show(run, found)

        label = f"Calculating: {FIGURES[name]}"
        worker.submit(_JOB, work, done, failed=self._refuse, stopped=self._cancelled, label=label)

    def _show(self, run: object, found: Finding) -> None:
        from app.explain.text import warnings

        if run is not self._run or self._options is None:
            return
        context, refined, self.found = self._options.context, self.found is not None, found
        self.headline.setText(found.headline)
        calibrated = " The model is calibrated to your trials." if context.model.trial_mixes else ""
        self.sentence.say(found.sentence + calibrated)
        self.caution.say(" ".join([*found.warnings, *warnings(context)]))
        self.notes.setText("\n".join(found.details))
        self.table.fill(*found.table or ([], []))
        self.table.setVisible(bool(found.table))
        self.details.setVisible(bool(found.details))
        for part in (self.headline, self.sentence, self.caution, self.details.content):
            part.setEnabled(True)
        self.more.setText(f"Explain {counted(min(ROWS, found.more_tests), 'more test')}")
        self.more.setVisible(found.more_tests > 0)
        self.view.show_chart(lambda _: found.chart, refined)
        self.controls.show_finding(found)

    def _say(self, text: str) -> None:
        """Show this in place of a finding."""
        self.found = None
        self.headline.setText(text)
        self.headline.setEnabled(True)
        for part in (self.sentence, self.caution, self.details):
            part.hide()
        self.view.show_message("")

    def _refuse(self, error: InputError) -> None:
        self._stop()
        self._say(str(error))
        if self._name == "comparison" and self.other.form and error.key:
            self.other.form.mark({error.key: str(error)}, "error")

    def _cancelled(self) -> None:
        self._running = False
        self.resume.show()
        if self.found is None:
            self._say("Stopped.")

    def _more(self) -> None:
        assert self._options
        self.changed.emit({"rows": self._options.rows + ROWS})
