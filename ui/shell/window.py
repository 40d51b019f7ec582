"""The main window: side bar, top bar, pages and status bar."""

from __future__ import annotations

import pkgutil
from contextlib import suppress

from PyQt5.QtCore import QByteArray, QSize
from PyQt5.QtGui import QCloseEvent
from PyQt5.QtWidgets import QGridLayout, QMainWindow, QStackedWidget, QWidget

from app.runtime.settings import Settings
from core.common.errors import InputError
from core.datasets.provenance import DEMO_MARK
from ui.history.backup import RestoreWatcher
from ui.shell.download_offer import DownloadOffer
from ui.shell.menus import add_menus
from ui.shell.page_area import PageArea
from ui.shell.pages import PAGES, UNDER_HOME
from ui.shell.side_bar import SideBar
from ui.shell.status_bar import StatusBar
from ui.shell.top_bar import TopBar
from ui.widgets.files import confirm
from ui.widgets.text import Banner
from ui.workspace import Workspace

# These use the chosen model, or lead to it. On the others, training would only compete with their own work.
TRAINING_AHEAD: tuple[str, ...] = ("home", "predict", "explain", "design")
_NOT_SAVED = "Your prediction is not in History yet, because its model is still training. Close without it?"


class MainWindow(QMainWindow):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.workspace = workspace = Workspace(settings, self)
        self.pages: dict[str, QWidget] = {}
        self.side_bar, self.stack, self.top_bar = SideBar(), QStackedWidget(), TopBar(workspace)
        self.demo, self.problem = Banner("demo"), Banner("error", closable=True)
        self.offer, self.page_area = DownloadOffer(workspace), PageArea(self.stack)
        self.status = StatusBar(workspace)
        self._arrange()
        add_menus(self, workspace)
        RestoreWatcher(workspace, self)

        self.side_bar.chosen.connect(self.show_page)
        workspace.page_requested.connect(self.show_page)
        workspace.worker.refused.connect(self.problem.say)
        workspace.dataset_changed.connect(self._show_banners)

        # A page may need pandas, which is loaded off the GUI thread by the time the datasets are listed.
        self._listed = False
        workspace.datasets_listed.connect(self._resume_page)
        self.show_page(settings.page if settings.page in PAGES else "home")

    def page(self, key: str) -> QWidget:
        if key not in self.pages:
            self.pages[key] = pkgutil.resolve_name(PAGES[key][1])(self.workspace)
            self.stack.addWidget(self.pages[key])
        return self.pages[key]

    def show_page(self, key: str) -> None:
        self.workspace.settings.page = key
        self.side_bar.mark(key)
        self.stack.setCurrentWidget(self.page(key if self._listed else "home"))
        buttons = getattr(self.stack.currentWidget(), "export_buttons", None)
        self.top_bar.show_page(key if self._is_about_dataset() else "home", buttons)
        self.workspace.train_ahead(key in TRAINING_AHEAD)
        self._show_banners()

    def minimumSizeHint(self) -> QSize:
        """The size at which the page on show needs no scroll bars. The window itself may be smaller."""
        least, page = super().minimumSizeHint(), self.page_area.widget().minimumSizeHint()
        height = least.height() - self.page_area.minimumSizeHint().height() + page.height()
        return QSize(max(least.width(), self.side_bar.width() + page.width()), height)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.workspace.training and self.workspace.mixes_to_save and not confirm(self, _NOT_SAVED):
            event.ignore()
            return
        self.hide()
        self.workspace.worker.shut_down()
        self.workspace.settings.geometry = self.saveGeometry().toBase64().data().decode()
        with suppress(InputError):
            self.workspace.settings.save()
        super().closeEvent(event)

    def _arrange(self) -> None:
        self.setWindowTitle("Mixwright")
        body = QWidget()
        grid = QGridLayout(body)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        grid.addWidget(self.side_bar, 0, 0, 5, 1)
        for row, widget in enumerate((self.top_bar, self.demo, self.offer, self.problem, self.page_area)):
            grid.addWidget(widget, row, 1)
        grid.setRowStretch(4, 1)
        self.setCentralWidget(body)
        self.setStatusBar(self.status)
        self.resize(1280, 680)
        self.restoreGeometry(QByteArray.fromBase64(self.workspace.settings.geometry.encode()))

    def _resume_page(self) -> None:
        if not self._listed:
            self._listed = True
            self.show_page(self.workspace.settings.page)

    def _is_about_dataset(self) -> bool:
        page = self.workspace.settings.page
        return page not in UNDER_HOME and not (page == "design" and self.workspace.trials_shown)

    def _show_banners(self) -> None:
        info = self.workspace.info(self.workspace.dataset_name)
        one_dataset = self._is_about_dataset()
        self.demo.say(DEMO_MARK if info and info.provenance.simulated and one_dataset else "")
        self.offer.update_offer(one_dataset)
