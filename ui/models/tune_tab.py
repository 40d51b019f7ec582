"""Runs a search, and offers the tuned model for saving."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import QLineEdit, QWidget

from app.models.configs import LONGEST_NAME
from core.common.errors import InputError
from core.common.progress import Progress
from core.common.text import listed
from core.learners.registry import LEARNERS
from core.materials.schema import in_sentence
from ui.models.search_form import SearchForm
from ui.models.search_view import SearchView
from ui.widgets.chart_view import MakeMethods
from ui.widgets.details import Details
from ui.widgets.export_buttons import Export
from ui.widgets.files import REPORT_KINDS
from ui.widgets.inputs import button, label_for
from ui.widgets.layout import column, container, row
from ui.widgets.text import Banner, Text
from ui.widgets.text_table import TextTable
from ui.workspace import Workspace

if TYPE_CHECKING:
    from app.models.search_comparison import SearchComparison
    from app.models.tuning import TunedModel
    from core.evaluation.cv_splits import CVSplits

_INSTRUCTIONS = (
    "Choose a model and a search, and press Tune. The result is scored on tests that it never saw."
)


class TuneTab(QWidget):
    scored = pyqtSignal(object)  # a ModelConfig, whose score on the current splits is cached
    save_requested = pyqtSignal(object, str, bool)  # a ModelConfig, its name, and whether to use it too
    shown = pyqtSignal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.splits: CVSplits | None = None
        self.comparison: SearchComparison | None = None
        self._picked = ""  # the name of the tuned model that the user selected
        self._shown = ""
        self._running = False
        self.form, self.start, self.time_left = SearchForm(), button("Tune", self._tune, "primary"), Text()
        self.settings, self.name, self.problem = TextTable(), QLineEdit(), Banner("error")
        self.save, self.use = button("Save", self._save), button("Save and use", lambda: self._save(use=True))
        self.score, self.view = button("Score it", self._score), SearchView(workspace)
        self.verdict, self.title, self.summary = Text(role="finding"), Text(), Text(role="muted")
        self._arrange()
        self.view.picked.connect(self._pick)
        workspace.units_changed.connect(self._show)
        self._show()

    @property
    def tuned(self) -> TunedModel | None:
        """The running search, or else the selected one, or else the best."""
        if not self.comparison:
            return None
        runs = {run.name: run for run in (*self.comparison.runs, *self.comparison.members)}
        return runs.get(self._picked, self.comparison.runs[-1] if self._running else self.comparison.best)

    def set_splits(self, splits: CVSplits | None) -> None:
        """A search on earlier splits is too costly to discard, so it continues and is greyed out."""
        self.splits = splits
        self.form.set_parts(len(splits.parts) if splits else 1)
        self._show()

    def _arrange(self) -> None:
        self.name.setMaxLength(LONGEST_NAME)
        self.settings.horizontalHeader().setStretchLastSection(True)
        self.settings.setMaximumHeight(150)
        saving = row(label_for("Save as", self.name), self.name), row(self.save, self.use, spacing=4)
        side = container(
            column(self.form, self.start, self.time_left, None, self.problem, *saving, spacing=6)
        )
        side.setFixedWidth(300)
        self.details = Details(self.workspace.settings, "tune", row((self.summary, 1), (self.settings, 1)))
        results = column(
            self.verdict, row((self.title, 1), self.score), (self.view, 1), self.details, spacing=4
        )
        results.addStretch(0)
        self.setLayout(row(side, (results, 1), spacing=12, margin=8))

    @property
    def has_results(self) -> bool:
        return bool(self.tuned) and not self._running

    def _tune(self) -> None:
        form, splits = self.form, self.splits
        form.budget.interpretText()
        models = form.models.chosen
        searches = form.searches.chosen
        budget = form.budget.value()
        ranges = form.ranges
        if splits is None:
            return

        def work(progress: Progress) -> SearchComparison:
            from app.models.search_comparison import compare_searches

            def watch(found: SearchComparison) -> None:
                self.workspace.worker.post(lambda: self._show_iteration(found))

            return compare_searches(splits, models, searches, budget, ranges, progress, watch)

        self._picked = ""  # an earlier search stays in view until this one has something to show
        self.view.choice.choose("all" if len(models) * len(searches) > 1 else "progress")
        self._run(work, f"Tuning {listed(LEARNERS[model].label for model in models)}")

    def _score(self) -> None:
        comparison, tuned = self.comparison, self.tuned

        def work(progress: Progress) -> SearchComparison:
            from app.models.tuning import score_tuned

            assert comparison and tuned
            return comparison.with_run(score_tuned(tuned, progress))

        self._run(work, "Scoring the tuned model")

    def _run(self, work: Callable[[Progress], SearchComparison], label: str) -> None:
        worker = self.workspace.worker

        def with_time_estimate(progress: Progress) -> SearchComparison:
            from app.models.tuning import with_time_left

            return work(
                with_time_left(
                    progress, lambda text: worker.post(lambda: self.time_left.say(f"{label}: {text}"))
                )
            )

        def ended(found: SearchComparison | None = None) -> None:
            self._running, self.comparison = False, found or self.comparison
            self.time_left.say("")
            self._show()
            for run in self.comparison.runs if self.comparison and self._current else ():
                if run.scored:
                    self.scored.emit(run.config)

        def refused(error: InputError) -> None:
            self.problem.say(error)
            ended()

        self._running = True
        self.problem.say("")
        self.time_left.say(f"{label}…")
        worker.submit("tune", with_time_estimate, ended, failed=refused, stopped=ended, label=label)
        self._show()

    def _show_iteration(self, found: SearchComparison) -> None:
        self.comparison = found
        self._show()

    def _pick(self, name: str) -> None:
        self._picked = name
        self._show()

    @property
    def _current(self) -> bool:
        return bool(self.tuned and self.splits and self.tuned.splits.cache_key == self.splits.cache_key)

    def _show(self) -> None:
        tuned, system = self.tuned, self.workspace.units
        self.start.setEnabled(bool(self.splits) and not self._running)
        self.form.setEnabled(not self._running)
        for control in (self.name, self.save, self.use):
            control.setEnabled(self.has_results)
        self.view.setVisible(bool(tuned))
        self.details.setVisible(bool(tuned))
        self.score.setVisible(bool(tuned and not tuned.scored) and not self._running)
        self.shown.emit()
        if tuned is None or self.comparison is None:
            self.verdict.setText("Do other settings make a model better?")
            self.title.setText("Trying the starting settings…" if self._running else _INSTRUCTIONS)
            return
        if tuned.name != self._shown:
            self._shown = tuned.name
            self.name.setText(tuned.name)
        self.view.show_comparison(self.comparison, self._running)
        splits, searching = tuned.splits, self._running and len(tuned.result.iterations) < tuned.result.budget
        title = f"{tuned.name}: {in_sentence(splits.output.label)}"
        self.title.setText(title if self._current else f"{title} of {splits.dataset.name} (earlier choices)")
        self.summary.setText(f"{splits.text}. {tuned.search_text(system)}")
        self.verdict.setText(tuned.verdict_text(system))
        self.settings.fill(*tuned.settings_rows())
        self.view.show_search(tuned, searching)
        for part in (self.verdict, self.settings, self.view):
            part.setEnabled(self._current)

    def _save(self, use: bool = False) -> None:
        if self.tuned:
            self.problem.say("")
            self.save_requested.emit(self.tuned.config, self.name.text(), use)

    def methods(self) -> MakeMethods:
        from app.reports.tuning import tuning_methods

        found, tuned, system = self.comparison, self.tuned, self.workspace.units
        return lambda: tuning_methods(found, tuned, system) if found and tuned else None

    def report(self) -> Export | None:
        found, tuned, system = self.comparison, self.tuned, self.workspace.units
        if found is None or tuned is None:
            return None

        def write(path: Path, _: Progress) -> None:
            from app.reports.tuning import save_tuning

            save_tuning(found, tuned, system, path)

        return Export(tuned.name, REPORT_KINDS, write)
