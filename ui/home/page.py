"""The Home page: the main jobs, the materials with their data, and recent work."""

from __future__ import annotations

from collections.abc import Callable

from PyQt5.QtWidgets import QFrame, QWidget

from ui.home.materials import MaterialList
from ui.home.recent import RecentWork
from ui.widgets.inputs import button
from ui.widgets.layout import card, column, container, row, scroll_area
from ui.widgets.text import Text
from ui.workspace import Workspace

_MATERIAL_WITH_CLASSES = "concrete"


class HomePage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.jobs: dict[str, QWidget] = {}  # their buttons, by label
        jobs = (
            self._job(
                "Predict a mix",
                "Its strength, and what drives it.",
                lambda: workspace.page_requested.emit("predict"),
            ),
            self._job(
                "Load my tests…",
                "Any Excel or CSV table.",
                workspace.import_requested.emit,
            ),
            self._job(
                "Check my production",
                "What needs attention this week.",
                lambda: workspace.page_requested.emit("quality"),
            ),
            self._job(
                "Design to a class",
                "The cheapest and the greenest mix.",
                self._design,
            ),
        )
        self.materials, self.recent = MaterialList(workspace), RecentWork(workspace)
        body = column(
            Text("What do you want to do?", "title"),
            row(*((job, 1) for job in jobs), spacing=10),
            row((self.materials, 1), self.recent, spacing=10),
            None,
            spacing=10,
            margin=12,
        )
        self.setLayout(column(scroll_area(container(body))))

    def _job(self, label: str, description: str, start: Callable[[], object]) -> QFrame:
        self.jobs[label] = button(label, start, "primary")
        return card(column(self.jobs[label], Text(description, "muted"), None, spacing=6, margin=10))

    def _design(self) -> None:
        if self.workspace.material.id != _MATERIAL_WITH_CLASSES:
            self.workspace.select_material(_MATERIAL_WITH_CLASSES)
        self.workspace.page_requested.emit("design")
