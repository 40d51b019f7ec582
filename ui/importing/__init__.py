"""Bringing in the user's own tables."""

from __future__ import annotations

from pathlib import Path

from PyQt5.QtWidgets import QWidget

from ui.widgets.files import ask_open
from ui.workspace import Workspace


def start_import(
    workspace: Workspace, parent: QWidget, source: Path | str | None = None, append_to: str | None = None
) -> None:
    """`source` is a file or pasted text; without one, ask for a file. `append_to` names a dataset."""
    path = source or ask_open(workspace, parent, "Import a table", "Tables (*.csv *.xlsx)")
    material = workspace.material.id

    def work(_: object) -> str:
        from app.datasets import add_dataset
        from app.importing import read_dataset

        return add_dataset(read_dataset(Path(str(path)), material)).name

    if path:
        workspace.worker.submit("import", work, workspace.refresh, label="Importing", keep=True)
