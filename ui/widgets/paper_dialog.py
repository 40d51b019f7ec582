"""The choices for the export of figures for a paper."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from PyQt5.QtWidgets import QCheckBox, QWidget

from core.common.progress import Progress
from ui.widgets.dialog import Dialog
from ui.widgets.files import export
from ui.widgets.inputs import button
from ui.widgets.layout import column, row
from ui.widgets.text import Text
from ui.workspace import Workspace

PAPER = "Figures for a paper…"
SYMBOLS = "The papers' symbols and terms (M/P, SHAP value)"


class PaperDialog(Dialog):
    def __init__(
        self,
        workspace: Workspace,
        parent: QWidget,
        stem: str,
        outputs: Mapping[str, str],
        current: str,
        write: Callable[[list[str], Path, Progress], object],
    ) -> None:
        """`write` runs on the worker, with the keys of the ticked `outputs`."""
        super().__init__(parent, PAPER.removesuffix("…"))
        self.boxes = {key: QCheckBox(label.replace("&", "&&")) for key, label in outputs.items()}
        self.symbols, self.ok = QCheckBox(SYMBOLS), button("Save…", self.accept, "primary")
        self.symbols.setChecked(workspace.settings.figure_symbols)
        self.ok.setDefault(True)
        for key, box in self.boxes.items():
            box.setChecked(key == current)
            box.toggled.connect(lambda: self.ok.setEnabled(any(it.isChecked() for it in self.boxes.values())))
        about = (
            "One zip, with each figure 90, 140 and 190 mm wide, its numbers, the captions and the methods."
        )
        results = Text("Results. Two become panels (a) and (b) of one figure.", "strong")
        buttons = row(None, self.ok, button("Cancel", self.reject))
        parts = Text(about, "muted"), results, *self.boxes.values(), Text("Labels", "strong"), self.symbols
        self.setLayout(column(*parts, buttons, margin=16))

        def save() -> None:
            workspace.settings.figure_symbols = self.symbols.isChecked()
            settings = replace(workspace.settings)
            keys = [k for k, it in self.boxes.items() if it.isChecked()]

            def with_settings(path: Path, progress: Progress) -> None:
                settings.save()  # figures take their lettering from there
                write(keys, path, progress)

            export(workspace, parent, self.windowTitle(), stem, (".zip",), with_settings)

        self.accepted.connect(save)
        self.open()
