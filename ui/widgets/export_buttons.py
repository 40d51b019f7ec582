"""Print and Export, which the top bar shows for the page that is open."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from PyQt5.QtCore import QUrl
from PyQt5.QtGui import QDesktopServices
from PyQt5.QtWidgets import QWidget

from core.common.progress import Progress
from ui.widgets.files import export, file_name
from ui.widgets.inputs import button
from ui.widgets.layout import row
from ui.workspace import Workspace


@dataclass(frozen=True)
class Export:
    stem: str  # the name that is proposed for the file
    suffixes: Sequence[str]
    write: Callable[[Path, Progress], object]  # runs on the worker


class ExportButtons(QWidget):
    """A page keeps these as `export_buttons`, and enables them while `offer` has something."""

    def __init__(self, workspace: Workspace, offer: Callable[[], Export | None], prints: bool = True) -> None:
        super().__init__()
        self.workspace, self._offer = workspace, offer
        self.print, self.export = button("Print…", self._print), button("Export…", self._export)
        self.print.setShortcut("Ctrl+P")
        self.export.setShortcut("Ctrl+E")
        self.print.setToolTip("Open the report in your PDF viewer, to print it (Ctrl+P)")
        self.export.setToolTip("Save it as a file (Ctrl+E)")
        self.setLayout(row(self.print, self.export, spacing=6))
        self.print.setVisible(prints)
        self.setEnabled(False)

    def _export(self) -> None:
        if found := self._offer():
            export(self.workspace, self, "Export", found.stem, found.suffixes, found.write)

    def _print(self) -> None:
        if not (found := self._offer()):
            return

        def work(progress: Progress) -> Path:
            path = Path(mkdtemp(dir=_print_folder().name), file_name(found.stem, ".pdf"))
            found.write(path, progress)
            return path

        def show(path: Path) -> None:
            if not QDesktopServices.openUrl(QUrl.fromLocalFile(str(path))):
                self.workspace.worker.refused.emit(
                    "No PDF viewer could be opened. Export the report instead."
                )

        self.workspace.worker.submit("export", work, show, label="Preparing to print", keep=True)


@cache
def _print_folder() -> TemporaryDirectory[str]:
    """It is deleted when the program ends."""
    return TemporaryDirectory(prefix="mixwright-", ignore_cleanup_errors=True)
