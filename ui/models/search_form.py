"""What to tune and how: models, searches, the budget, and typed values and ranges."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import QAction, QFormLayout, QMenu, QPushButton, QWidget

from core.common.messages import msg
from core.common.text import counted
from core.evaluation.paper_presets import PaperPreset
from core.learners.registry import LEARNERS
from core.models.config import Ranges
from core.tuning.algorithms.registry import (
    DEFAULT_BUDGET,
    DEFAULT_SEARCH,
    MAX_BUDGET,
    MIN_BUDGET,
    SEARCHES,
    budget_warning,
)
from core.tuning.typed_settings import learners_of, read_ranges
from ui.models.settings_dialog import SettingsDialog
from ui.widgets.inputs import Chooser, IntegerBox, button, label_for
from ui.widgets.layout import column, row
from ui.widgets.text import Text, tooltip

_INNER_FOLDS = 5


class MoreButton(QPushButton):
    """A menu of further options, to compare with the one selected in a Chooser."""

    changed = pyqtSignal()

    def __init__(self, first: Chooser, options: Mapping[str, str], name: str) -> None:
        super().__init__()
        self.first, self.ticks = first, dict[str, QAction]()
        menu = QMenu(self)
        for key, label in options.items():
            self.ticks[key] = QAction(label, menu)
            self.ticks[key].setCheckable(True)
            self.ticks[key].toggled.connect(self._show)
            menu.addAction(self.ticks[key])
        self.setMenu(menu)
        self.setFixedWidth(76)
        self.setAccessibleName(name)
        self.setToolTip(tooltip(f"{name}, to compare them side by side."))
        first.chosen.connect(self._show)
        self._show()

    @property
    def chosen(self) -> list[str]:
        """The Chooser's option, and then the ticked ones."""
        ticked = (key for key, tick in self.ticks.items() if tick.isChecked())
        return list(dict.fromkeys([self.first.currentData(), *ticked]))

    def choose(self, keys: Sequence[str]) -> None:
        for key, tick in self.ticks.items():
            tick.setChecked(key in keys[1:])
        self.first.choose(keys[0])

    def _show(self) -> None:
        others = len(self.chosen) - 1
        self.setText(f"+ {others}" if others else "More")
        self.changed.emit()


class SearchForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.ranges: Ranges = {}
        self._parts = 1
        tunable = {key: entry.label for key, entry in LEARNERS.items() if entry.space or entry.members}
        searches = {key: entry.label for key, entry in SEARCHES.items()}
        self.model, self.search = Chooser(tunable, "catboost"), Chooser(searches, DEFAULT_SEARCH)
        self.models = MoreButton(self.model, tunable, "Add more models")
        self.searches = MoreButton(self.search, searches, "Add more searches")
        self.budget, self.cost = IntegerBox(MIN_BUDGET, MAX_BUDGET, DEFAULT_BUDGET), Text(role="muted")
        self.edit = button("", self._edit)
        form = QFormLayout()
        form.setVerticalSpacing(4)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for text, more in (("Model", self.models), ("Search", self.searches)):
            form.addRow(label_for(text, more.first), row((more.first, 1), more, spacing=4))
            more.changed.connect(self._show)
        form.addRow(label_for("Iterations", self.budget), row(self.budget, (self.edit, 1), spacing=4))
        self.setLayout(column(form, self.cost, spacing=6))
        self.budget.valueChanged.connect(self._show)
        self._show()

    def set_parts(self, count: int) -> None:
        """Give the number of outer splits, on which the cost depends."""
        self._parts = count
        self._show()

    def use(self, paper: PaperPreset) -> None:
        self.ranges = read_ranges(paper.ranges, [paper.tuned])
        self.models.choose([paper.tuned])
        self.searches.choose(paper.searches)
        self.budget.setValue(paper.budget)

    def _edit(self) -> None:
        SettingsDialog(learners_of(self.models.chosen), self.ranges, self).typed.connect(self._set_ranges)

    def _set_ranges(self, ranges: Ranges) -> None:
        self.ranges = self.ranges | ranges
        self._show()

    def _show(self) -> None:
        models, searches, budget = self.models.chosen, self.searches.chosen, self.budget.value()
        typed = sum(len(self.ranges.get(learner, {})) for learner in learners_of(models))
        self.edit.setText(f"{counted(typed, 'typed setting')}…" if typed else "Values and ranges…")
        if budget == 1:
            self.cost.setText("There is no search: the typed values are used, and defaults for the rest.")
            return
        learners = sum(len(learners_of([model])) for model in models)
        repeats = self._parts + 1 if self._parts > 1 else 1
        fits = learners * len(searches) * budget * _INNER_FOLDS * repeats
        lines = [msg("training_runs", f"This takes about {fits:,} training runs.")]
        if self._parts > 1:
            lines.append(
                f"Scoring repeats the search in all {self._parts} folds; a train/test split is quicker."
            )
        self.cost.setText(" ".join([*lines, budget_warning(searches, budget)]).strip())
