"""The menus."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PyQt5.QtWidgets import QAction, QMainWindow, QMenu, QMessageBox

from core import __version__
from ui.history.backup import ask_backup, ask_restore
from ui.importing import start_import
from ui.importing.drop_and_paste import DropAndPaste
from ui.importing.study_files import ask_open_study, ask_save_study
from ui.importing.table_files import ask_template
from ui.shell.pages import PAGES
from ui.shell.report_settings import ReportSettings
from ui.workspace import Workspace


def add_menus(window: QMainWindow, workspace: Workspace) -> None:
    file, view, help_menu = (QMenu(title, window) for title in ("&File", "&View", "&Help"))
    recent = QMenu("&Recent datasets", file)
    recent.aboutToShow.connect(lambda: _list_recent(workspace, recent))
    drop_and_paste = DropAndPaste(workspace, window)
    workspace.import_requested.connect(lambda: start_import(workspace, window))
    workspace.template_requested.connect(lambda: ask_template(workspace, window))
    workspace.download_requested.connect(lambda name: _get_published(window, workspace, name))
    workspace.lab_requested.connect(lambda: _open_lab(window, workspace))
    workspace.sheet_requested.connect(lambda: _open_table_prediction(window, workspace))
    _add(file, "&Import a table…", workspace.import_requested.emit, "Ctrl+O")
    _add(file, "&Paste a table", drop_and_paste.paste, "Ctrl+V")
    _add(file, "Save &template…", workspace.template_requested.emit)
    file.addMenu(recent)
    file.addSeparator()
    _add(file, "&Open a study…", lambda: ask_open_study(workspace, window))
    _add(file, "Save study for a &colleague…", lambda: ask_save_study(workspace, window))
    file.addSeparator()
    _add(file, "Predict a t&able of mixes…", workspace.sheet_requested.emit, "Ctrl+B")
    _add(file, "Report &settings…", lambda: ReportSettings(workspace, window))
    file.addSeparator()
    _add(file, "&Back up everything…", lambda: ask_backup(workspace, window))
    _add(file, "R&estore a backup…", lambda: ask_restore(workspace, window))
    file.addSeparator()
    _add(file, "&Quit", window.close, "Ctrl+Q")
    for number, (key, (title, _)) in enumerate(PAGES.items(), start=1):
        _add(view, title, partial(workspace.page_requested.emit, key), f"Ctrl+{number}")
    _add(help_menu, "&About Mixwright", lambda: _about(window))
    for menu in (file, view, help_menu):
        window.menuBar().addMenu(menu)


def _add(menu: QMenu, text: str, call: Callable[[], object], shortcut: str = "") -> QAction:
    action = QAction(text, menu)
    action.setShortcut(shortcut)
    action.triggered.connect(lambda: call())
    menu.addAction(action)
    return action


def _get_published(window: QMainWindow, workspace: Workspace, name: str) -> None:
    from ui.data.download_dialog import get_published

    get_published(workspace, window, name)


def _open_lab(window: QMainWindow, workspace: Workspace) -> None:
    from ui.lab.dialog import LabDialog

    if workspace.dataset:
        LabDialog(workspace, workspace.dataset, window)
    elif not workspace.dataset_name:  # not while it loads
        workspace.open_trials()


def _open_table_prediction(window: QMainWindow, workspace: Workspace) -> None:
    from ui.predict.sheet_dialog import SheetDialog

    if dataset := workspace.dataset:
        SheetDialog(workspace, dataset, window)
    else:
        workspace.status_message.emit("To predict a table of mixes, first choose a dataset.")


def _list_recent(workspace: Workspace, menu: QMenu) -> None:
    menu.clear()
    for name in workspace.recent:
        _add(menu, name.replace("&", "&&"), partial(workspace.select_dataset, name))


def _about(window: QMainWindow) -> None:
    QMessageBox.about(
        window,
        "About Mixwright",
        f"Mixwright {__version__}\n\nIts figures are predictions. Confirm a mix by a trial batch before you "
        "rely on it.\n\nFree software under the GNU General Public License, version 3, without warranty.",
    )
