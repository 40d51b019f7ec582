"""The Design page: a specification on the left, and the mixes that meet it on the right."""

from __future__ import annotations

import time
from collections.abc import Callable
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING

from PyQt5.QtCore import Qt
from PyQt5.QtGui import QShowEvent
from PyQt5.QtWidgets import QStackedWidget, QWidget

from app.trials.listing import SavedSeries, saved_series
from core.common.errors import InputError
from core.common.messages import msg
from core.common.progress import Progress
from core.design.specification import Infeasible, Specification
from ui.design.comparison_dialog import ComparisonDialog
from ui.design.ingredient_dialog import MissingFiguresDialog
from ui.design.panel import SpecificationPanel
from ui.design.results import DesignResults
from ui.widgets.history_saving import save_design_to_history
from ui.widgets.inputs import button
from ui.widgets.layout import card, column, container, row
from ui.widgets.text import Banner, Text, set_role
from ui.workspace import TRAINING, Workspace

if TYPE_CHECKING:
    from app.design.comparison import Comparison
    from core.common.cells import TextRows
    from core.design.problem import DesignProblem
    from core.design.result import Design
    from ui.design.trials.area import TrialsArea

_REDRAW_INTERVAL = 0.25  # seconds between redraws of the front during a search
_PREDICTED = "These mixes are predicted. For the mix that your trials support, open series {} on Home."
_OUTDATED = msg("design_outdated", "The specification, the prices or the model changed. Press Design again.")
_PROMPT = "Choose a class or enter the requirements, and press Design."


class _Showing(Enum):
    PROMPT = auto()  # nothing has been asked for
    OUTDATED = auto()  # a design that no longer belongs to the form
    OTHER = auto()


class DesignPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.panel, self.results = SpecificationPanel(workspace), DesignResults(workspace)
        self.message, self.missing_factors, self.state = Text(role="muted"), Banner("note"), Banner("note")
        self._problems: list[DesignProblem] = []  # of what is shown or being searched for
        self._asked: set[str] = set()  # the ingredients whose missing figures the user has been asked for
        self._after_loading: Callable[[], object] | None = None
        self._showing = _Showing.OTHER
        self._waiting = False  # for the model
        self._for_trials = False  # the design is wanted as the middle of a first round
        self._no_design = False  # the specification found none
        self._unasked = False  # the design is the one that the page opens with
        self.export_buttons = self.results.export_buttons
        self.compare = button("Compare with my mix", self._compare, "link")
        self.compare.setToolTip("Compare the proposals with the mix that is now on the Predict form")
        self.save = button("Save", self._save_to_history, "link")
        self.save.setToolTip("Save the design in History, with these weights and this mix chosen")
        self.results.tabs.setCornerWidget(container(row(self.save, self.compare, spacing=0)))
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.trials = button("Plan trial mixes…", self.plan_trials)
        self.import_button = button("Import your file…", workspace.import_requested.emit, "primary")
        actions = row(None, self.import_button, self.trials, None)
        self._right = QStackedWidget()
        self._right.addWidget(
            card(column(None, self.message, actions, self.missing_factors, None, spacing=20, margin=60))
        )
        self._right.addWidget(self.results)
        self._designing = container(
            row(self.panel, (column(self.state, (self._right, 1), spacing=5), 1), margin=8)
        )
        self.setLayout(column(self._designing))
        self.results.trials_requested.connect(self._trials_around)
        workspace.trials_requested.connect(
            lambda code: self.area.show_series(code) if code else self.plan_trials()
        )
        self.panel.requested.connect(self.design)
        self.panel.comparison_requested.connect(self.design_presets)
        self.panel.loaded.connect(self._resume)
        self.panel.changed.connect(self._invalidate)
        self.panel.missing_factors_found.connect(lambda lines: self.missing_factors.say("\n".join(lines)))
        self.results.weighted.connect(self._copy_weights_to_form)
        workspace.predictor_changed.connect(self._model_changed)
        self.panel.reload()

    @cached_property
    def area(self) -> TrialsArea:
        from ui.design.trials.area import TrialsArea

        area = TrialsArea(self.workspace)
        area.hide()
        area.wanted.connect(self._show_trials)
        self.layout().addWidget(area)
        return area

    def plan_trials(self) -> None:
        """Around a design where a curve can join the trials, and otherwise within ranges."""
        dataset, spec = self.workspace.dataset, self.panel.read()
        if (
            self.workspace.dataset_name
            and not self.workspace.no_data
            and not (dataset and (self.panel.design.isEnabled() or not dataset.outputs))
        ):
            self._after_loading = self.plan_trials
        elif self.results.view:
            self._trials_around(self.results.view.design, self.results.view.chosen)
        else:
            self._if_bracketed(None if self._no_design else spec, self._design_for_trials, spec)

    def _design_for_trials(self) -> None:
        self._show_trials(False)
        self.design()
        self._for_trials = True

    def _trials_around(self, design: Design, index: int) -> None:
        self._if_bracketed(design.spec, lambda: self.area.bracket(design, index), design.spec)

    def _if_bracketed(
        self, spec: Specification | None, then: Callable[[], object], start: Specification | None
    ) -> None:
        """Otherwise asks for ranges, beginning from `start`."""
        dataset = self.workspace.dataset

        def work(_: Progress) -> bool:
            import ui.design.trials.area  # noqa: F401 - loaded here, so that the GUI thread finds it ready
            from app.trials.rounds import can_bracket

            return bool(dataset and spec and can_bracket(dataset, spec))

        self.workspace.worker.submit(
            "trials-start", work, lambda can: then() if can else self.area.ask(start)
        )

    def _show_trials(self, shown: bool) -> None:
        if shown != self.workspace.trials_shown:
            self.workspace.trials_shown = shown
            self._designing.setVisible(not shown)
            self.area.setVisible(shown)
        self.export_buttons = (self.area.view if shown else self.results).export_buttons
        self.workspace.page_requested.emit(self.workspace.settings.page)  # for its banners and its buttons

    def design(self) -> None:
        spec, form, self._for_trials, self._unasked = self.panel.read(), self.panel.form, False, False
        if form and spec and form.code.needs_specimen:
            form.mark(
                "specimen",
                msg(
                    "specimen_needed",
                    "Say which specimens these strengths were measured on. Cubes read higher than cylinders.",
                ),
            )
        elif spec:
            self._start([spec], self.design)

    def design_presets(self) -> None:
        self._unasked = False
        if self.panel.options:
            self._start(self.panel.series, self.design_presets)

    def _start(self, specs: list[Specification], again: Callable[[], object]) -> None:
        """Asks once for any missing prices, and then checks the specifications and trains the model."""
        options, dataset, system = self.panel.options, self.workspace.dataset, self.workspace.units
        if not (options and dataset and self.panel.design.isEnabled()):
            return

        def lacking(_: Progress) -> list[str]:
            keys = dict.fromkeys(key for spec in specs for key in options.without_figures(spec))
            return [] if dataset.provenance.simulated else list(keys)

        def ask(keys: list[str]) -> None:
            if self._unasked or set(keys) <= self._asked:
                self.workspace.worker.submit("design", check, train, failed=self._show_error)
                return
            dialog = MissingFiguresDialog(self.workspace, options.proportioning.library, keys, self)
            dialog.accepted.connect(lambda: self._answered(keys, again))
            dialog.skipped.connect(lambda: self._answered(keys, again))
            dialog.open()

        def check(_: Progress) -> list[DesignProblem]:
            from app.design import designs

            return [designs.checked_problem(dataset, spec, system) for spec in specs]

        def train(problems: list[DesignProblem]) -> None:
            self.workspace.train()
            self._problems, self._waiting = problems, True
            self._model_changed()

        self._invalidate()
        if self._showing is _Showing.OUTDATED:
            self._showing = _Showing.OTHER
        self.state.say("")
        self.workspace.worker.submit("design", lacking, ask, failed=self._show_error)

    def _answered(self, keys: list[str], again: Callable[[], object]) -> None:
        self._asked.update(keys)
        self._after_loading = again
        if self.panel.design.isEnabled():  # or else the form is being loaded with the new prices
            self._resume()

    def _resume(self) -> None:
        action, self._after_loading = self._after_loading, None
        if action:
            action()
        else:
            self._design_unasked()

    def showEvent(self, event: QShowEvent | None) -> None:
        self.workspace.worker.post(self._design_unasked)

    def _design_unasked(self) -> None:
        """So that the page opens with an answer. It asks for no price, and is not saved."""
        form, workspace = self.panel.form, self.workspace
        is_blank = self._showing is _Showing.PROMPT and not self._problems
        if not (form and is_blank and self._designing.isVisible() and workspace.trains_ahead):
            return
        if (spec := self.panel.read()) and not form.code.needs_specimen and not workspace.training_stopped:
            self._unasked = True
            self._start([spec], self.design)

    def _model_changed(self) -> None:
        workspace = self.workspace
        if self._waiting and workspace.predictor:
            self._waiting = False
            (self._search if len(self._problems) == 1 else self._search_each)()
        elif self._waiting and workspace.training:
            self._show_message(TRAINING)
        elif self._problems:
            self._invalidate()
            if workspace.training_problem:
                self._show_message(workspace.training_problem, "error")

    def _search(self) -> None:
        workspace, problem = self.workspace, self._problems[0]
        predictor, system, current = workspace.predictor, workspace.units, workspace.mix
        assert predictor

        def work(progress: Progress) -> Design:
            from app.design.designs import design_mix

            due = 0.0

            def watch(so_far: Callable[[], Design]) -> None:
                nonlocal due
                if time.monotonic() > due:
                    due, front = time.monotonic() + _REDRAW_INTERVAL, so_far()
                    workspace.worker.post(lambda: self._show_progress(problem, front))

            return design_mix(problem, predictor, progress, system, current, watch)

        self._show_message("Searching for a mix that meets every limit…")
        workspace.worker.submit(
            "design", work, self._show, failed=self._show_error, stopped=self._invalidate, label="Searching"
        )

    def _search_each(self) -> None:
        workspace, problems = self.workspace, self._problems
        predictor, system = workspace.predictor, workspace.units

        def work(progress: Progress) -> tuple[Comparison, TextRows]:
            from app.design.comparison import compare_specifications

            assert predictor
            comparison = compare_specifications(problems, predictor, progress, system)
            return comparison, comparison.table(system)

        def done(found: tuple[Comparison, TextRows]) -> None:
            self._invalidate()
            for design in found[0].designs:
                save_design_to_history(workspace, design)
            ComparisonDialog(workspace, *found, self).open()

        self._show_message("Searching for the best mix of each specification…")
        workspace.worker.submit(
            "design", work, done, failed=self._show_error, stopped=self._invalidate, label="Searching"
        )

    def _show_progress(self, problem: DesignProblem, design: Design) -> None:
        if any(problem is it for it in self._problems):
            self.state.say(f"Search round {len(design.history)} of {design.spec.generations}")
            self.results.tabs.cornerWidget().hide()
            self._right.setCurrentWidget(self.results)
            self.results.show_progress(design)

    def _show(self, design: Design) -> None:
        self.state.say("")
        self.results.tabs.cornerWidget().show()
        self.compare.setVisible(design.searched)
        self._right.setCurrentWidget(self.results)
        self.results.show_design(design)
        if not self._unasked:
            save_design_to_history(self.workspace, design)
        self._name_trials(design)
        if self._for_trials:
            self._for_trials = False
            self._trials_around(design, design.ranked.index[0])

    def _name_trials(self, design: Design) -> None:
        """Says so where the lab has trials of this class, as their mix will differ from these."""
        name, dataset = design.spec.name or design.spec.concrete.text("SI"), self.workspace.dataset_name

        def show(found: list[SavedSeries]) -> None:
            codes = [it.code for it in found if it.trials and (it.dataset, it.title) == (dataset, name)]
            if codes and self.results.design:
                self.state.say(_PREDICTED.format(codes[0]))

        self.workspace.worker.submit("design-trials", lambda _: saved_series(), show)

    def _save_to_history(self) -> None:
        if view := self.results.view:
            save_design_to_history(self.workspace, view.design, view.chosen)

    def _compare(self) -> None:
        design, problem = self.results.design, next(iter(self._problems), None)
        predictor, mix = self.workspace.predictor, self.workspace.mix
        if not mix:
            self.workspace.status_message.emit("Type your mix on the Predict page first.")
            return

        def work(_: Progress) -> Design:
            from app.design.designs import compare_with

            assert design and problem and predictor
            return compare_with(design, problem, predictor, mix)

        if design:
            self.workspace.worker.submit("design", work, self.results.take_current)

    def _copy_weights_to_form(self, weights: dict[str, float]) -> None:
        if self.panel.form:
            self.panel.form.objectives.weights |= weights

    def _invalidate(self) -> None:
        workspace, finished = self.workspace, bool(self.results.design) or self._showing is _Showing.OUTDATED
        workspace.worker.drop("design")
        self._problems, self._waiting, self._no_design = [], False, False
        self.results.forget()
        if self.panel.form and finished:
            self._showing = _Showing.OUTDATED
            self.state.say(_OUTDATED)
        elif self.panel.form:
            self._show_message(_PROMPT)
            self._showing = _Showing.PROMPT
            self.trials.show()
        else:
            self.missing_factors.say("")
            no_results = workspace.dataset and not workspace.dataset.outputs
            self._show_message(
                workspace.no_data
                or ("This dataset has no results to learn from." if no_results else "Loading…")
            )

    def _show_error(self, error: InputError) -> None:
        self._problems = []
        infeasible = isinstance(error, Infeasible)
        self._show_message(str(error), "" if infeasible else "error")
        self._no_design, self._for_trials = True, False
        self.trials.setVisible(infeasible)
        if self.panel.form:
            self.panel.form.mark(error.key, "No mix was found that meets this." if infeasible else str(error))

    def _show_message(self, text: str, role: str = "muted") -> None:
        self._showing = _Showing.OTHER
        self.state.say("")
        self.trials.setVisible(bool(self.workspace.no_data and self.workspace.material.inputs))
        self.import_button.setVisible(bool(self.workspace.no_data))
        self.message.setText(text)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter if role else Qt.AlignmentFlag.AlignLeft)
        set_role(self.message, role)
        self._right.setCurrentIndex(0)
