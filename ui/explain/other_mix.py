"""The form of the mix that another is compared with."""

from __future__ import annotations

from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtWidgets import QWidget

from app.explain.options import ExplainOptions
from core.common.errors import InputError
from core.common.progress import Progress
from core.materials.schema import Mix
from ui.predict.form import MixForm
from ui.widgets.inputs import button
from ui.widgets.layout import column, row, scroll_area, tab_after
from ui.widgets.text import Text
from ui.workspace import Workspace


class OtherMix(QWidget):
    changed = pyqtSignal(dict)  # fields of the options
    refused = pyqtSignal(object)  # an InputError

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.form: MixForm | None = None
        self._options: ExplainOptions | None = None
        self._area, self._typing = scroll_area(QWidget()), False
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.copy = button("Copy this mix", lambda: self.changed.emit({"other": None}), "link")
        self.nearest = button("Nearest tested", self._take_nearest, "link")
        heading = row(Text("OTHER MIX", "group"), None, self.copy, self.nearest)
        self.setLayout(column(heading, (self._area, 1), spacing=4))
        self.setFixedWidth(420)

    def show_options(self, options: ExplainOptions) -> None:
        old, self._options = self._options, options
        if self.form is None or old is None or old.context is not options.context:
            self.form = MixForm(options.context.dataset, options.system, own_ingredients=True)
            self.form.edited.connect(self._take_form)
            self._area.setWidget(self.form)
            tab_after(self.nearest, self.form)
        if not self._typing:
            self.form.set_system(options.system)
            self.form.set_mix(options.other or options.mix or {})
            self.form.mark({}, "")

    def _take_form(self) -> None:
        assert self.form
        try:
            mix, problem = self.form.mix(), None
        except InputError as error:
            mix, problem = None, error
        self._typing = True
        self.changed.emit({"other": mix})
        self._typing = False
        if problem:
            self.refused.emit(problem)

    def _take_nearest(self) -> None:
        options = self._options
        assert options

        def work(_: Progress) -> Mix:
            from app.explain.figures import nearest_other

            return nearest_other(options)

        def done(mix: Mix) -> None:
            if self._options and self._options.context is options.context:
                self.changed.emit({"other": mix})

        self.workspace.worker.submit("explain-nearest", work, done, lane="quick")
