"""The fields in which a lab types what it measured and weighed, and how it batches a round."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, product

from PyQt5.QtCore import Qt, QTimer, pyqtSignal
from PyQt5.QtWidgets import QGridLayout, QLineEdit, QWidget

from core.common import units
from core.common.errors import InputError
from core.mixes.batch_weights import VOLUME, VOLUMES, BatchOrder
from ui.design.fields import FieldGrid
from ui.design.moisture_rows import add_moisture_rows, typed_moistures
from ui.widgets.inputs import Chooser
from ui.widgets.layout import clear_layout
from ui.widgets.text import Text, set_role

_SIDE_BY_SIDE = 3  # trials
_PAUSE = 1200  # ms after the last key, when an entry is taken


@dataclass(frozen=True)
class Line:
    key: str
    title: str
    typed: Mapping[int, str]  # by the number of each trial that has this entry
    hints: Mapping[int, str]


class EntryGrid(QWidget):
    """A column for each trial, as on the printed sheet."""

    typed = pyqtSignal(int, str, str)  # the trial, the key and the text
    edited = pyqtSignal()

    def __init__(self, across: bool = False) -> None:
        """`across`: Tab goes from trial to trial, as the results of one age arrive together."""
        super().__init__()
        self._across = across
        self.editors: dict[tuple[int, str], QLineEdit] = {}
        self._arranged: object = None
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(3)
        self._grid.setColumnStretch(0, 1)

    def show_lines(self, code: str, numbers: Sequence[int], lines: Sequence[Line]) -> None:
        """What is being typed, or was refused, stays as it is."""
        arrangement = code, numbers, [(it.key, it.title) for it in lines]
        if arrangement != self._arranged:
            self._arranged = arrangement
            self._arrange(numbers, lines)
        for line in lines:
            for number, text in line.typed.items():
                editor = self.editors[number, line.key]
                editor.setPlaceholderText(line.hints.get(number, ""))
                kept = editor.hasFocus() or editor.isModified() or editor.property("role") == "error"
                if not kept and editor.text() != text:
                    editor.setText(text)
                    editor.setCursorPosition(0)
                if editor.property("role") != "error":
                    editor.setToolTip(text)  # three specimens may not fit

    @property
    def is_saved(self) -> bool:
        """Whether no entry is still being typed, or was refused."""
        return not any(it.isModified() or it.property("role") == "error" for it in self.editors.values())

    def _arrange(self, numbers: Sequence[int], lines: Sequence[Line]) -> None:
        clear_layout(self._grid)
        self.editors = {}
        for place, number in enumerate(numbers):
            top, column = place // _SIDE_BY_SIDE * (len(lines) + 1), 1 + place % _SIDE_BY_SIDE
            self._grid.addWidget(Text(f"Trial {number}", "muted"), top, column, Qt.AlignmentFlag.AlignRight)
            for row, line in enumerate(lines, start=top + 1):
                if column == 1:
                    self._grid.addWidget(Text(line.title), row, 0)
                if number in line.typed:
                    editor = self.editors[number, line.key] = QLineEdit()
                    editor.setFixedWidth(104)
                    editor.setAlignment(Qt.AlignmentFlag.AlignRight)
                    editor.setAccessibleName(f"Trial {number}, {line.title}")
                    pause, take = QTimer(editor), partial(self._finished, editor, number, line.key)
                    pause.setSingleShot(True)
                    pause.setInterval(_PAUSE)
                    pause.timeout.connect(take)
                    editor.textEdited.connect(partial(self._edited, editor, pause))
                    editor.editingFinished.connect(take)
                    self._grid.addWidget(editor, row, column)
        if self._across:
            cells = (
                self._grid.itemAtPosition(*it)
                for it in product(range(self._grid.rowCount()), range(1 + _SIDE_BY_SIDE))
            )
            editors = [it.widget() for it in cells if it and isinstance(it.widget(), QLineEdit)]
            for pair in pairwise(editors):
                self.setTabOrder(*pair)

    def _edited(self, editor: QLineEdit, pause: QTimer, _: str) -> None:
        editor.setModified(True)  # also after Undo
        pause.start()
        self.edited.emit()

    def _finished(self, editor: QLineEdit, number: int, key: str) -> None:
        if editor.isModified():
            editor.setModified(False)
            set_role(editor, "")
            self.typed.emit(number, key, editor.text())


class BatchFields(FieldGrid):
    """The specimens, the size of a batch, and the water in its aggregates."""

    def __init__(
        self,
        order: BatchOrder,
        aggregates: Mapping[str, str],
        specimens: Mapping[str, str],
        specimen: str,
        system: units.System,
    ) -> None:
        super().__init__(system)
        self._aggregates, self._waste = aggregates, order.waste
        self.specimen = Chooser(specimens, specimen)
        self.measure = Chooser({key: it.label for key, it in VOLUMES.items()}, order.unit)
        self.measure.setAccessibleName("Unit of the volume")
        self.measure.chosen.connect(self.entered)
        if specimens:
            self.add_choice("specimen", "Specimens", self.specimen)
        self.add_row("volume", Text("Batch"), self.number("volume", VOLUME, order.volume), self.measure)
        add_moisture_rows(self, "", aggregates, order.moistures)
        for editors in self.editors.values():
            for editor in editors:
                editor.editingFinished.connect(self.entered)

    def order(self) -> BatchOrder:
        """Raises InputError, and shows it under its field."""
        try:
            moistures = typed_moistures(self, self._aggregates)
            order = BatchOrder(
                self.required_value("volume"), self.measure.currentData(), self._waste, moistures
            )
        except InputError as error:
            self.mark(error.key, str(error))
            raise
        self.mark()
        return order
