"""Asking for a file, and writing one on the worker."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from PyQt5.QtCore import QStandardPaths, Qt
from PyQt5.QtWidgets import QFileDialog, QMessageBox, QWidget

from core.common.progress import Progress
from ui.workspace import Workspace

_KINDS = {
    ".pdf": "PDF document",
    ".xlsx": "Excel workbook",
    ".csv": "CSV table",
    ".png": "PNG picture",
    ".svg": "SVG drawing",
    ".zip": "Figures and methods for a journal paper",
    ".mixwright": "Mixwright study",
    ".sqlite": "Mixwright backup",
}
REPORT_KINDS = (".pdf", ".xlsx", ".zip")


def starting_folder(workspace: Workspace) -> str:
    """The folder last used in a file dialog, or else the user's documents."""
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    return workspace.settings.folder or (documents if Path(documents).is_dir() else str(Path.home()))


def file_name(stem: str, suffix: str) -> str:
    return re.sub(r'[\\/:*?"<>|]+', "-", stem) + suffix


def ask_open(workspace: Workspace, parent: QWidget, title: str, filters: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, starting_folder(workspace), filters)
    return _remembered(workspace, name)


def ask_open_several(workspace: Workspace, parent: QWidget, title: str, filters: str) -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, title, starting_folder(workspace), filters)
    return [path for name in names if (path := _remembered(workspace, name))]


def ask_save(
    workspace: Workspace, parent: QWidget, title: str, stem: str, suffixes: Sequence[str]
) -> Path | None:
    filters = {f"{_KINDS.get(suffix, 'File')} (*{suffix})": suffix for suffix in suffixes}
    proposed = Path(starting_folder(workspace), file_name(stem, suffixes[0]))
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(proposed), ";;".join(filters))
    if name and Path(name).suffix.lower() not in suffixes:
        name += filters.get(chosen, suffixes[0])
        # The dialog's own overwrite check did not see the added suffix.
        if Path(name).exists() and not confirm(parent, f"{Path(name).name} exists. Replace it?"):
            return None
    return _remembered(workspace, name)


def export(
    workspace: Workspace,
    parent: QWidget,
    title: str,
    stem: str,
    suffixes: Sequence[str],
    write: Callable[[Path, Progress], object],
) -> None:
    """Ask where to save, write there on the worker, and report it in the status bar."""
    if path := ask_save(workspace, parent, title, stem, suffixes):
        write_file(workspace, path, write)


def write_file(workspace: Workspace, path: Path, write: Callable[[Path, Progress], object]) -> None:
    workspace.worker.submit(
        "export",
        lambda progress: write(path, progress),
        lambda _: workspace.status_message.emit(f"Saved {path}"),
        label=f"Saving {path.name}",
        keep=True,
    )


def confirm(parent: QWidget, question: str) -> bool:
    buttons = QMessageBox.StandardButton
    box = QMessageBox(QMessageBox.Icon.Question, "Mixwright", question, buttons.Yes | buttons.No, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(buttons.No)
    return box.exec() == buttons.Yes


def _remembered(workspace: Workspace, name: str) -> Path | None:
    if not name:
        return None
    workspace.settings.folder = str(Path(name).parent)
    return Path(name)
