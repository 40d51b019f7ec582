"""What the dialogs share."""

from __future__ import annotations

from PyQt5.QtWidgets import QDialog, QLayout, QPushButton, QWidget


class Dialog(QDialog):
    """It is deleted once it is closed."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.finished.connect(self.deleteLater)

    def arrange(self, layout: QLayout, width: int, height: int) -> None:
        """For a dialog without a default button."""
        self.setLayout(layout)
        self.resize(width, height)
        self.ignore_enter()

    def ignore_enter(self) -> None:
        """Enter in a field must not press whichever button comes first."""
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(False)
