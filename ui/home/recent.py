"""The series of trial mixes, the datasets last used and the results last saved, on the Home page."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PyQt5.QtCore import Qt
from PyQt5.QtGui import QShowEvent
from PyQt5.QtWidgets import QFrame, QPushButton

from core.common.progress import Progress
from ui.widgets.inputs import button
from ui.widgets.layout import clear_layout, column, container, row
from ui.widgets.text import Text, tooltip
from ui.workspace import Workspace

if TYPE_CHECKING:
    from app.history.entries import HistoryEntry
    from app.trials.listing import SavedSeries
    from ui.history.reopening import Reopener

_WIDTH = 440
_TEXT_WIDTH = _WIDTH - 40
_SAVED_RESULTS = 5


class RecentWork(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.links: list[QPushButton] = []
        self._saved: tuple[list[HistoryEntry], list[SavedSeries]] = [], []
        self._reopener: Reopener | None = None
        self._lines = column(spacing=5)
        self.setProperty("role", "card")
        self.setFixedWidth(_WIDTH)
        self.show_all = button("All in History", lambda: workspace.page_requested.emit("history"), "link")
        self.setLayout(
            column(row(Text("Saved work", "heading"), None, self.show_all), self._lines, None, margin=12)
        )
        for signal in (workspace.datasets_listed, workspace.dataset_changed, workspace.history_changed):
            # Posted, so that opening the dataset comes first in the worker's queue.
            signal.connect(lambda: workspace.worker.post(self._load))

    def showEvent(self, event: QShowEvent | None) -> None:
        self._load()

    def _load(self) -> None:
        def work(_: Progress) -> tuple[list[HistoryEntry], list[SavedSeries]]:
            from app.history.entries import all_entries
            from app.trials.listing import saved_series

            return all_entries()[:_SAVED_RESULTS], saved_series()

        if self.isVisible() and self.workspace.infos:
            self._show(self._saved)
            self.workspace.worker.submit("recent-work", work, self._show)

    def _show(self, saved: tuple[list[HistoryEntry], list[SavedSeries]]) -> None:
        self._saved, self.links = saved, []
        entries, trials = saved
        clear_layout(self._lines)
        if trials:
            self._lines.addWidget(Text("TRIAL MIXES", "group"))
        for series in trials:
            self._add(f"{series.title} ({series.code})", series.state, partial(self._open_trials, series))
        infos = [info for name in self.workspace.recent if (info := self.workspace.info(name))]
        if infos:
            self._lines.addWidget(Text("DATASETS", "group"))
        for info in infos:
            self._add(info.name, info.summary, partial(self._open_dataset, info.name))
        self._lines.addWidget(Text("PREDICTIONS AND DESIGNS", "group"))
        for entry in entries:
            detail = f"{entry.when}, {'DEMO data' if entry.summary.simulated else entry.summary.dataset}"
            self._add(entry.name, detail, partial(self._reopen, entry))
        if not entries:
            self._lines.addWidget(Text("Press Predict or Design to keep a result here.", "muted"))

    def _add(self, name: str, detail: str, call: Callable[[], object]) -> None:
        link = button(self._elided(name).replace("&", "&&"), call, "link")
        link.setToolTip(tooltip(name, detail))
        about = Text(self._elided(detail), "muted", wrap=False)
        about.setIndent(4)  # in line with the link's text
        self._lines.addWidget(container(column(row(link, None), about, spacing=0)))
        self.links.append(link)

    def _elided(self, text: str) -> str:
        return self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, _TEXT_WIDTH)

    def _open_dataset(self, name: str) -> None:
        self.workspace.select_dataset(name)
        self.workspace.page_requested.emit("data")

    def _open_trials(self, series: SavedSeries) -> None:
        if self.workspace.material.id != series.material:
            self.workspace.select_material(series.material)
        self.workspace.open_trials(series.code)

    def _reopen(self, entry: HistoryEntry) -> None:
        from ui.history.reopening import Reopener

        self._reopener = self._reopener or Reopener(self.workspace, self, self.workspace.worker.refused.emit)
        self._reopener.reopen(entry)
