"""The kinds of file that hold a table, and saving an empty one to fill in."""

from __future__ import annotations

from pathlib import Path

from PyQt5.QtWidgets import QWidget

from core.common.progress import Progress
from core.materials.schema import Material
from ui.widgets.files import export
from ui.workspace import Workspace

TABLE_FILTER = "Tables (*.csv *.tsv *.txt *.xlsx *.xlsm *.xls *.ods);;All files (*)"


def ask_template(workspace: Workspace, parent: QWidget, material: Material | None = None) -> None:
    chosen, system = material or workspace.material, workspace.units

    def write(path: Path, _: Progress) -> None:
        from app.datasets.templates import save_template

        save_template(chosen, path, system)

    export(
        workspace,
        parent,
        f"Save a template: {chosen.label}",
        f"{chosen.id}-template",
        (".xlsx", ".csv"),
        write,
    )
