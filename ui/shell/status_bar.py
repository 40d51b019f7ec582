"""Progress and Cancel."""

from PyQt5.QtWidgets import QProgressBar, QPushButton, QStatusBar

from ui.widgets.text import Text
from ui.workspace import Workspace


class StatusBar(QStatusBar):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.label, self.bar, self.cancel = (
            Text(role="muted", wrap=False),
            QProgressBar(),
            QPushButton("Cancel"),
        )
        self.bar.setFixedSize(200, 8)
        self.bar.setTextVisible(False)
        self.cancel.setProperty("role", "small")
        self.cancel.setShortcut("Esc")
        self.cancel.clicked.connect(workspace.worker.cancel)
        for widget in (self.label, self.bar, self.cancel):
            self.addPermanentWidget(widget)
        self.setFixedHeight(28)
        workspace.worker.status_changed.connect(self._show)
        workspace.status_message.connect(lambda text: self.showMessage(text, 15_000))
        self._show("", 0)

    def _show(self, label: str, share: float) -> None:
        self.label.setText(label)
        self.bar.setValue(round(100 * share))
        for widget in (self.label, self.bar, self.cancel):
            widget.setVisible(bool(label))
