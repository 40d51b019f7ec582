"""The questions about a table: a line each, with its answer chosen."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtWidgets import QFrame, QScrollArea

from core.importing.mapping import Answer, Question
from ui.widgets.inputs import Chooser
from ui.widgets.layout import clear_layout, column, container, row
from ui.widgets.text import Text

_LINE_HEIGHT, _MOST_LINES = 38, 4  # further lines are scrolled to


class QuestionList(QScrollArea):
    answered = pyqtSignal(str, str)  # the text of the question, and the label of the answer

    def __init__(self) -> None:
        super().__init__()
        self.choosers: list[Chooser] = []
        self._texts: list[str] = []
        self._lines = QFrame()
        self._lines.setObjectName("banner")
        self._lines.setProperty("role", "warning")
        self._lines.setLayout(column(margin=6, spacing=2))
        self.setWidget(self._lines)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.hide()

    def text(self) -> str:
        return "\n".join(self._texts)

    def ask(self, asked: Sequence[tuple[Question, Answer]]) -> None:
        """The lines stay while the questions do, so that the keyboard's focus does too."""
        if (texts := [question.text for question, _ in asked]) != self._texts:
            clear_layout(self._lines.layout())
            self._texts, self.choosers = texts, [Chooser() for _ in asked]
            for text, chooser in zip(texts, self.choosers, strict=True):
                chooser.setFixedWidth(290)
                chooser.setAccessibleName(text)
                chooser.chosen.connect(partial(self.answered.emit, text))
                self._lines.layout().addWidget(container(row((Text(text), 1), chooser)))
        for (question, answer), chooser in zip(asked, self.choosers, strict=True):
            chooser.set_options({it.label: it.label for it in question.answers}, answer.label)
        self.setFixedHeight(12 + _LINE_HEIGHT * min(len(asked), _MOST_LINES))
        self.setVisible(bool(asked))
