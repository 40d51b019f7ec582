"""The list of what a file for someone else will hold, before it is saved."""

from __future__ import annotations

from collections.abc import Callable

from PyQt5.QtWidgets import QCheckBox, QWidget

from app.sharing.contents import Contents
from ui.widgets.dialog import Dialog
from ui.widgets.inputs import button
from ui.widgets.layout import column, row
from ui.widgets.text import Text


class ContentsDialog(Dialog):
    def __init__(
        self, parent: QWidget, title: str, contents: Contents, save: Callable[[set[str]], object]
    ) -> None:
        """`save` is called with the words of the optional parts that were ticked."""
        super().__init__(parent, title)
        self.boxes = {word: QCheckBox(word.capitalize()) for word in contents.optional}
        self.ok = button("Save", self.accept, "primary")
        self.ok.setDefault(True)
        lines = column(
            Text("The file will hold", "strong"), *(Text(f"•  {it}") for it in contents.always), margin=16
        )
        if self.boxes:
            lines.addWidget(Text("Left out, unless you tick it", "strong"))
        for word, box in self.boxes.items():
            box.setFixedWidth(80)
            lines.addLayout(row(column(box, None), (Text(contents.optional[word]), 1)))
        lines.addLayout(row(None, self.ok, button("Cancel", self.reject)))
        self.setLayout(lines)
        self.setMinimumWidth(600)
        self.accepted.connect(lambda: save({word for word, box in self.boxes.items() if box.isChecked()}))
        self.open()
