"""The import dialog: a proposed reading, which the user corrects until the preview is right."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtGui import QKeyEvent
from PyQt5.QtWidgets import QDialog, QLineEdit, QPlainTextEdit, QSplitter, QTabWidget, QWidget

from core.common.errors import InputError
from core.common.progress import Progress
from core.common.text import counted
from core.datasets.provenance import DEMO_MARK
from core.importing.mapping import Answer, Choices
from core.materials.registry import all_materials, get_material, glossary_input
from core.materials.specimens import SPECIMEN_KEY, specimen_text
from ui.importing.column_list import ColumnList
from ui.importing.constants_bar import ConstantsBar
from ui.importing.layout_bar import LayoutBar
from ui.importing.question_list import QuestionList
from ui.importing.table_files import TABLE_FILTER, ask_template
from ui.widgets.files import ask_open
from ui.widgets.inputs import Chooser, button
from ui.widgets.layout import card, column, container, row
from ui.widgets.text import Banner, Text, set_role
from ui.widgets.text_table import TextTable
from ui.workspace import Workspace

if TYPE_CHECKING:
    from app.importing import Source
    from app.importing.preview import Preview
    from core.datasets.dataset import Dataset

_MORTAR_SPECIMENS = ("cube-40", "cube-50", "cube-70")
_SPECIMENS = {"": "As in the sheet, or unknown"} | {
    key: specimen_text(key) for key in (*_MORTAR_SPECIMENS, *glossary_input(SPECIMEN_KEY).choices)
}


class ImportDialog(QDialog):
    """Imports a dataset, or appends to one.

    With `mixes_for`, it only settles how a sheet of mixes is read. `results` is a file to join. With
    `unasked`, an append that raises no question and changes no stored result is stored at once.
    """

    settled = pyqtSignal(object)  # the Source of such a sheet, with the user's choices

    def __init__(
        self,
        workspace: Workspace,
        parent: QWidget,
        source: Path | str,
        append_to: str = "",
        mixes_for: Dataset | None = None,
        choices: Choices | None = None,
        results: Path | None = None,
        unasked: bool = False,
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._workspace, self._given, self._append_to, self._mixes_for = (
            workspace,
            source,
            append_to,
            mixes_for,
        )
        self._sources: dict[Path | None, Source] = {}  # by the file of results that is joined to it
        self._results, self._unasked = results, unasked
        self._choices, self._fresh, self._storing = choices or Choices(), False, False
        self._material_settled = bool(append_to)
        self._answers: dict[str, str] = {}
        self.preview: Preview | None = None

        info = workspace.info(append_to)
        self.name = QLineEdit(append_to or self._free_name())
        self.specimen = Chooser(_SPECIMENS, self._choices.constants.get(SPECIMEN_KEY, ""))
        materials = {key: item.label for key, item in all_materials().items()}
        self.material = Chooser(materials, info.material if info else workspace.material.id)
        self.layout_bar, self.columns, self.tabs = LayoutBar(), ColumnList(), QTabWidget()
        self.problem, self.question, self.demo = Banner("error"), QuestionList(), Banner("demo")
        self.constants, self.headline, self.mix = ConstantsBar(workspace.units), Text(role="heading"), Text()
        self.stored, self.left_out, self.sheet = TextTable(0), TextTable(3), TextTable(0)
        self.changes = TextTable(5)
        self.notes, self.outcome = QPlainTextEdit(), Text()
        self.outcome.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.join = button(self._join_text(), self._join_results)
        self.afresh = button("Mapped as last time. Start afresh", self._start_afresh, "link")
        self._confirmed = False  # but first the table is read again with a constant that was not yet set
        action = "Read it like this" if mixes_for else "Append" if append_to else "Import"
        self.confirm = button(action, self._confirm, "primary")
        self._arrange()

        self.material.chosen.connect(self._take_material)
        self.specimen.chosen.connect(lambda key: self._state(SPECIMEN_KEY, key, False))
        self.constants.stated.connect(self._state)
        self.constants.refused.connect(self._refuse_constant)
        self.question.answered.connect(self._answer)
        self.layout_bar.changed.connect(lambda anew: self._read(Choices() if anew else self._choices))
        self.columns.used.connect(self._take_use)
        self.columns.measured.connect(
            lambda ref, unit: self._read(self._choices.answered(Answer("", units={ref: unit})))
        )
        self.columns.named.connect(self._take_name)
        self._read(self._choices)

    def done(self, result: int) -> None:
        if not self._storing:
            self._workspace.worker.drop("import preview")
            super().done(result)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        """Enter ends the typing in a box, and must not import a table that nobody has looked at."""
        if event and event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)

    def _arrange(self) -> None:
        what = self._given.name if isinstance(self._given, Path) else "the pasted table"
        self.setWindowTitle(f"Append {what} to {self._append_to}" if self._append_to else f"Import {what}")
        self.name.setReadOnly(bool(self._append_to))
        self.material.setEnabled(not self._append_to)
        self.material.setMinimumWidth(240)
        self.specimen.setMinimumWidth(200)
        self.join.setToolTip(
            "For batch tickets whose test results are in a second file, with the same ticket numbers."
        )
        self.notes.setReadOnly(True)
        self.notes.setFrameShape(QPlainTextEdit.Shape.NoFrame)
        self.afresh.hide()
        for page in (self.stored, self.left_out, self.notes, self.sheet, self.changes):
            self.tabs.addTab(page, "")
        for table in (self.stored, self.left_out, self.sheet):
            table.horizontalHeader().setResizeContentsPrecision(8)
        for table in (self.left_out, self.changes):
            table.horizontalHeader().setStretchLastSection(True)
        self._title_tabs(0, 0, 0)
        halves = QSplitter()
        halves.addWidget(card(column(self.columns, margin=4)))
        halves.addWidget(self.tabs)
        halves.setSizes([700, 490])
        halves.setChildrenCollapsible(False)
        naming = container(
            row(
                Text("Name", wrap=False),
                (self.name, 1),
                Text("Material", wrap=False),
                self.material,
                self.join,
            )
        )
        if self._mixes_for:
            self.setWindowTitle(f"How to read {what}")
            naming.hide()
        template = button("Save a template…", self._save_template)
        buttons = row(template, self.afresh, (self.outcome, 1), button("Cancel", self.reject), self.confirm)
        self.setLayout(
            column(
                naming,
                self.demo,
                self.problem,
                column(self.headline, self.mix, spacing=2),
                self.question,
                self.layout_bar,
                row(Text("Specimens", wrap=False), self.specimen, (self.constants, 100), None),
                (halves, 1),
                buttons,
                margin=12,
            )
        )
        self.resize(1220, 650)

    def _free_name(self) -> str:
        stem = self._given.stem if isinstance(self._given, Path) else "pasted"
        names = (
            stem if number == 1 else f"{stem} {number}" for number in range(1, len(self._workspace.infos) + 2)
        )
        return next(name for name in names if not self._workspace.info(name))

    def _take_material(self) -> None:
        self._material_settled = True
        self._read(self._without_column_choices())

    def _take_use(self, ref: str, use: str) -> None:
        """The unit of what a column was before does not carry over, unless only its age changes."""
        units = {name: unit for name, unit in self._choices.units.items() if name != ref or "@" in use}
        self._read(replace(self._choices, columns=self._choices.columns | {ref: use}, units=units))

    def _take_name(self, letter: str, name: str) -> None:
        self._read(replace(self._choices, names=self._choices.names | {letter: name}))

    def _answer(self, question: str, label: str) -> None:
        self._answers[question] = label
        self._read(self._choices)

    def _state(self, key: str, value: str, is_absorption: bool) -> None:
        stated = self._choices.absorption if is_absorption else self._choices.constants
        stated = {name: text for name, text in (stated | {key: value}).items() if name != key or value}
        self._read(
            replace(self._choices, absorption=stated)
            if is_absorption
            else replace(self._choices, constants=stated)
        )

    def _join_results(self) -> None:
        self._results = (
            None if self._results else ask_open(self._workspace, self, "Open the test results", TABLE_FILTER)
        )
        self.join.setText(self._join_text())
        self._material_settled = bool(self._append_to)
        self._read(self._without_column_choices())

    def _join_text(self) -> str:
        return f"Without {self._results.name}".replace("&", "&&") if self._results else "Join test results…"

    def _without_column_choices(self) -> Choices:
        specimen = {key: text for key, text in self._choices.constants.items() if key == SPECIMEN_KEY}
        return replace(self._choices, columns={}, units={}, constants=specimen, absorption={})

    def _start_afresh(self) -> None:
        self._fresh = True
        self._read(replace(self._choices, columns={}, units={}))

    def _save_template(self) -> None:
        ask_template(self._workspace, self, get_material(self.material.currentData()))

    def _read(self, choices: Choices) -> None:
        self._choices = choices
        self._set_current(False, "Reading…")
        try:
            choices = self.layout_bar.applied(choices)
        except InputError as error:
            self._workspace.worker.drop("import preview")
            self._refuse(error)
            return
        material, settled = self.material.currentData(), self._material_settled
        fresh, system, results = self._fresh, self._workspace.units, self._results

        answers = dict(self._answers)

        def work(progress: Progress) -> Preview:
            from app.importing import Source
            from app.importing.preview import Request, preview

            if results not in self._sources:
                self._sources[results] = Source(self._given, results)
            request = Request(
                choices=choices,
                answers=answers,
                material=material,
                settled=settled,
                append_to=self._append_to,
                mixes_for=self._mixes_for,
                fresh=fresh,
                system=system,
            )
            return preview(self._sources[results], request, progress)

        self._workspace.worker.submit(
            "import preview",
            work,
            self._show,
            failed=self._refuse,
            stopped=self.reject,
            label="Reading the table",
        )

    def _set_current(self, current: bool, outcome: str = "") -> None:
        """What is shown belongs to the choices beside it, or is greyed out."""
        self.outcome.setText(outcome)
        for widget in (
            self.stored,
            self.left_out,
            self.changes,
            self.notes,
            self.headline,
            self.mix,
            self.confirm,
        ):
            widget.setEnabled(current)

    def _refuse_constant(self, error: InputError) -> None:
        self._confirmed = False
        self.problem.say(error)

    def _refuse(self, error: InputError) -> None:
        self._confirmed = False
        self.problem.say(error)
        self.outcome.setText("")

    def _show(self, preview: Preview) -> None:
        self.preview, reading = preview, preview.reading
        confirmed, self._confirmed = self._confirmed, False
        self.problem.say(preview.error)
        self.headline.say(preview.headline)
        self.mix.say(preview.mix)
        set_role(self.mix, "warning" if reading and reading.rows.warnings else "")
        self.sheet.fill(*preview.sheet)
        if source := self._sources.get(self._results):
            self.layout_bar.show_found(source, reading.table.header if reading else None)
        self.question.ask(preview.asked)
        self._set_current(reading is not None, preview.outcome)
        if reading is None:
            self.tabs.setCurrentWidget(self.sheet)
            return
        self._material_settled = True
        self.material.setCurrentIndex(self.material.findData(reading.base.id))
        self.columns.show_columns(preview)
        self.constants.show_fields(preview, reading.choices)
        self.specimen.set_options(_SPECIMENS, reading.choices.constants.get(SPECIMEN_KEY, ""))
        self.stored.fill(*preview.stored)
        self.left_out.fill(*preview.left_out)
        self.notes.setPlainText("\n\n".join(reading.notes))
        self.changes.fill(*preview.changes)
        self._title_tabs(len(preview.left_out[1]), len(reading.notes), len(preview.changes[1]))
        if preview.changes[1]:
            self.tabs.setCurrentWidget(self.changes)
        self.demo.say(DEMO_MARK if reading.draft.provenance.simulated else "")
        self.afresh.setVisible(reading.remembered)
        self.confirm.setEnabled(preview.storable)
        unasked, self._unasked = self._unasked and not (preview.asked or preview.changes[1]), False
        if confirmed or unasked:
            self.confirm.click()

    def _title_tabs(self, left_out: int, notes: int, changes: int) -> None:
        first = "As it is read" if self._mixes_for else "New" if self._append_to else "As it will be stored"
        titles = (
            first,
            f"Left out ({left_out:,})",
            f"Notes ({notes})",
            "As in the sheet",
            f"Changes ({changes:,})",
        )
        for place, title in enumerate(titles):
            self.tabs.setTabText(place, title)
        self.tabs.setTabVisible(len(titles) - 1, bool(changes))

    def _confirm(self) -> None:
        if self.constants.has_unset_value:
            self._confirmed = True
            self.constants.state()
        elif self._mixes_for:
            self._settle()
        else:
            self._store()

    def _settle(self) -> None:
        if self.preview and self.preview.reading:
            source = self._sources[None]
            source.choices = self.preview.reading.choices
            self.accept()
            self.settled.emit(source)

    def _store(self) -> None:
        if not self.preview or not (reading := self.preview.reading):
            return
        name, workspace = self.name.text(), self._workspace

        def work(_: Progress) -> tuple[str, int]:
            from app.datasets.catalogue import open_dataset
            from app.importing.storing import store

            before = len(open_dataset(name).rows) if reading.appending else 0
            dataset = store(reading, name)
            return dataset.name, len(dataset.rows) - before

        def finish(error: InputError | None = None) -> None:
            self._storing = False
            self.setEnabled(True)
            self.problem.say(error or "")

        def stored(outcome: tuple[str, int]) -> None:
            stored_name, added = outcome
            finish()
            self.accept()
            workspace.refresh(stored_name)
            if not reading.appending and workspace.settings.page != "quality":
                workspace.page_requested.emit("data")
            workspace.status_message.emit(f"Imported {counted(added, 'test')} into {stored_name}.")

        self._storing = True
        self.setEnabled(False)
        workspace.worker.submit(
            "import", work, stored, failed=finish, stopped=finish, label="Storing the table", keep=True
        )
