"""A comparison of models: which is best, its figures, and the leaderboard."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import QWidget

from core.common.progress import Progress
from core.learners.registry import BASELINE
from core.materials.schema import in_sentence
from ui.models.figure_panel import FigurePanel
from ui.models.leaderboard_table import LeaderboardTable
from ui.models.model_list import ModelList
from ui.widgets.chart_view import MakeMethods
from ui.widgets.details import Details
from ui.widgets.export_buttons import Export
from ui.widgets.files import REPORT_KINDS
from ui.widgets.inputs import Chooser, button
from ui.widgets.layout import column, container, row
from ui.widgets.paper_dialog import PaperDialog
from ui.widgets.text import Banner, Text, tooltip
from ui.workspace import Workspace

if TYPE_CHECKING:
    from app.models.comparison import Outcome
    from app.models.leaderboard import Leaderboard
    from core.evaluation.cv_splits import CVSplits

_COLUMN_SETS = {
    "test": "Held-out scores",
    "train": "With training scores",
    "spread": "With spread over folds",
}
_FIRST_LOOK = ("ridge", "tree", "lightgbm")
_MAX_PROBLEMS = 6  # in the banner
_INSTRUCTIONS = (
    "Tick the models, or choose a paper's, and press Compare. Each is scored on tests that it never saw."
)


class CompareTab(QWidget):
    use_requested = pyqtSignal(object)  # a ModelConfig
    shown = pyqtSignal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.splits: CVSplits | None = None
        self.leaderboard: Leaderboard | None = None
        self._run: object = None  # identifies the latest job, so that late results of older ones are ignored
        self._running = False
        self.models = ModelList(workspace)
        self.table = LeaderboardTable()
        self.column_set = Chooser(_COLUMN_SETS)
        self.start = button("Compare", self._compare, "primary")
        self.use = button("Use this model", self._use)
        self.headline, self.sentence, self.remarks = Text(role="finding"), Text(), Banner("warning")
        self.model, self.panel, self.baseline = Chooser(), FigurePanel(workspace), Text(role="muted")
        self._arrange()
        self.model.chosen.connect(self.table.pick)
        self.models.changed.connect(self.show_cached)
        self.table.chosen_changed.connect(self._show_chosen)
        self.column_set.chosen.connect(self._show)
        workspace.units_changed.connect(self._show)
        workspace.model_changed.connect(self._show_chosen)
        self._show()

    def set_splits(self, splits: CVSplits | None) -> None:
        self.workspace.worker.drop("compare")
        self.splits, self.leaderboard, self._run, self._running = splits, None, None, False
        self._show()
        if splits:
            self.models.target = splits.target
            self.models.refill()

    def show_cached(self) -> None:
        """Show the cached scores of the ticked models, without training any."""
        if not self._running:
            self._compare(fit=False)

    def _arrange(self) -> None:
        self.models.setFixedWidth(180)
        for chooser, name in ((self.column_set, "Columns"), (self.model, "Selected model")):
            chooser.setFixedWidth(180)
            chooser.setAccessibleName(name)
        self.model.setToolTip(tooltip("The model of the figures that show only one."))
        self.use.setToolTip(tooltip("Every page then predicts with the selected model."))
        self.table.setFixedHeight(164)
        scores = column(self.table, row((self.baseline, 1), self.column_set), spacing=2)
        self.details = Details(self.workspace.settings, "models", scores)
        self._results = container(column((self.panel, 1), self.details, spacing=2))
        self._choice = container(column(self.model, self.use, None, spacing=4))
        lead = row((column(self.headline, self.sentence, None, spacing=2), 1), self._choice)
        results = column(lead, self.remarks, (self._results, 1), spacing=4)
        results.addStretch(0)
        self.setLayout(
            row(column((self.models, 1), self.start, spacing=4), (results, 1), spacing=12, margin=8)
        )

    @property
    def has_results(self) -> bool:
        return bool(self.leaderboard and self.leaderboard.models)

    def first_look(self) -> None:
        """Score a few models that take only seconds, so that the page opens on a result."""
        self._compare(only=_FIRST_LOOK)

    def _compare(self, fit: bool = True, only: Sequence[str] = ()) -> None:
        splits, worker = self.splits, self.workspace.worker
        configs = [config for config in self.models.configs if not only or config.key in only]
        if splits is None:
            return
        run = self._run = object()

        def arrived(leaderboard: Leaderboard) -> None:
            if run is self._run:
                self.leaderboard = leaderboard
                self._show()

        def work(progress: Progress) -> None:
            from app.models.comparison import cached_scores, score_configs
            from app.models.leaderboard import Leaderboard

            def watch(outcomes: list[Outcome]) -> None:
                leaderboard = Leaderboard.of(splits, outcomes)
                worker.post(lambda: arrived(leaderboard))

            if fit:
                score_configs(splits, configs, progress, watch=watch)
            else:
                watch([*cached_scores(splits, configs, progress)])

        def ended(_: object = None) -> None:
            self._running = False
            self._show()
            if self.models.configs != configs:
                self.show_cached()

        self._running = fit
        worker.submit("compare", work, ended, stopped=ended, label="Comparing models" if fit else "")
        self._show()

    def _show(self) -> None:
        leaderboard, splits, wanted = self.leaderboard, self.splits, len(self.models.configs)
        done = len(leaderboard.models) if leaderboard else 0
        self.start.setEnabled(bool(splits and wanted and not self._running))
        if leaderboard and done:
            headline, sentence = leaderboard.finding(self.workspace.units)
            sentence += (
                f" Only {done} of the {wanted} ticked models are scored so far." if done < wanted else ""
            )
        else:
            headline = f"Which model predicts {in_sentence(splits.output.label)} best?" if splits else ""
            sentence = "Scoring the first model…" if self._running else _INSTRUCTIONS if splits else ""
        self.headline.setText(headline)
        self.sentence.setText(sentence)
        problems = leaderboard.problems if leaderboard else []
        if len(problems) > _MAX_PROBLEMS:
            problems = [*problems[:_MAX_PROBLEMS], "…"]
        self.baseline.setText(f"{splits.text}. {leaderboard.baseline_text}" if splits and leaderboard else "")
        self.remarks.say(" ".join(problems))
        self._results.setVisible(done > 0)
        self._choice.setVisible(done > 0)
        beside = self.column_set.currentData()
        columns = leaderboard.columns(self.workspace.units, beside) if leaderboard else []
        # The usual columns fit the page without MSE, which only repeats RMSE.
        self.table.fill(leaderboard, [one for one in columns if beside != "test" or one.title != "MSE"])
        self.shown.emit()

    def _show_chosen(self) -> None:
        selected = self.table.chosen
        in_use = bool(selected and selected.config == self.workspace.config)
        self.use.setText("In use" if in_use else "Use this model")
        self.use.setEnabled(bool(selected and selected.config.model != BASELINE) and not in_use)
        ranked = self.leaderboard.ranked if self.leaderboard else ()
        self.model.set_options(
            {it.config.key: it.config.label for it in ranked}, selected and selected.config.key
        )
        self.panel.show_results(self.leaderboard, selected)

    def _use(self) -> None:
        if selected := self.table.chosen:
            self.use_requested.emit(selected.config)

    def methods(self) -> MakeMethods:
        from app.reports.comparison import comparison_methods

        leaderboard, system = self.leaderboard, self.workspace.units
        return lambda: (
            comparison_methods([leaderboard], system) if leaderboard and leaderboard.ranked else None
        )

    def report(self) -> Export:
        assert self.leaderboard
        splits = self.leaderboard.splits
        return Export(f"{splits.dataset.name} models", REPORT_KINDS, partial(self._writer(), [splits.target]))

    def export_for_paper(self) -> None:
        assert self.leaderboard
        splits = self.leaderboard.splits
        outputs = {item.key: item.label for item in splits.dataset.outputs}
        PaperDialog(self.workspace, self, self.report().stem, outputs, splits.target, self._writer())

    def _writer(self) -> Callable[[list[str], Path, Progress], None]:
        leaderboard, selected, system = self.leaderboard, self.table.chosen, self.workspace.units
        assert leaderboard and selected

        def write(targets: list[str], path: Path, progress: Progress) -> None:
            from app.reports.comparison import save_comparison

            each = [leaderboard.for_output(key, part) for key, part in progress.part(0, 0.5).each(targets)]
            save_comparison(each, system, path, selected.config.key, progress.part(0.5, 1))

        return write
