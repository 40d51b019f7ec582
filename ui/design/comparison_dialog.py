"""The best mix of several specifications, side by side."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PyQt5.QtWidgets import QWidget

from core.common.progress import Progress
from ui.widgets.dialog import Dialog
from ui.widgets.files import export
from ui.widgets.inputs import button
from ui.widgets.layout import column, container, row, scroll_area
from ui.widgets.text import Banner, Text
from ui.widgets.text_table import TextTable
from ui.workspace import Workspace

if TYPE_CHECKING:
    from app.design.comparison import Comparison
    from core.common.cells import TextRows


class ComparisonDialog(Dialog):
    def __init__(self, workspace: Workspace, comparison: Comparison, rows: TextRows, parent: QWidget) -> None:
        super().__init__(parent, "The best mix of each specification")
        self._workspace, self._comparison = workspace, comparison
        self.table, failures = TextTable(), Banner("error")
        conditions = comparison.conditions(workspace.units)
        self.notes = Text("\n\n".join([" ".join(comparison.cautions), *conditions, *comparison.notes]))
        notes = scroll_area(container(column(failures, self.notes, None)))
        notes.setFixedWidth(340)
        buttons = row(None, button("Export…", self._export, "primary"), button("Close", self.reject))
        self.arrange(column((row((self.table, 1), notes, spacing=14), 1), buttons, margin=12), 1040, 640)
        self.table.fill(*rows)
        for place in range(1, len(rows[0])):
            self.table.setColumnWidth(place, self.table.columnWidth(place) + 24)
        failures.say("\n".join(comparison.failures))

    def _export(self) -> None:
        comparison, system = self._comparison, self._workspace.units

        def write(path: Path, _: Progress) -> None:
            from app.reports.design import save_comparison

            save_comparison(comparison, path, system)

        export(self._workspace, self, "Export designs", "designs", (".pdf", ".xlsx"), write)
