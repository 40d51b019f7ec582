"""Entering, importing and removing trial results."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PyQt5.QtWidgets import QApplication, QCheckBox, QGridLayout, QWidget

from app.importing import Source
from app.lab import trials
from app.predict import trial_text
from app.trials.reading import read_trials
from core.common import units
from core.common.cells import TextRows
from core.common.errors import InputError
from core.common.text import counted
from core.datasets.dataset import Dataset
from core.materials.schema import STRENGTH, in_sentence
from core.materials.specimens import SPECIMEN_KEY
from core.prediction.trial_screening import FOR_ALL, FOR_INGREDIENT, NewInput
from ui.importing import show_or_settle
from ui.importing.table_files import TABLE_FILTER
from ui.lab.specimen_chooser import specimen_chooser
from ui.predict.form import MixForm
from ui.widgets.files import ask_open, confirm
from ui.widgets.inputs import Chooser, NumberEdit, button
from ui.widgets.layout import clear_layout, column, container, row, scroll_area
from ui.widgets.text import Banner, Text
from ui.widgets.text_table import TextTable
from ui.workspace import Workspace

_INTRODUCTION = (
    "Much of a model's error in your lab comes from your own materials. Trial results of three or more "
    "different mixes correct every prediction, explanation and design of this material, and usually narrow "
    "the intervals."
)
_OF_A_STUDY = (
    "This dataset is a colleague's study. The trials that came with it, and any that you add here, correct "
    "its predictions alone. Your own trials are not used for it."
)
_MOST_REASONS = 6


class TrialsTab(QWidget):
    def __init__(self, workspace: Workspace, dataset: Dataset) -> None:
        super().__init__()
        self.workspace, self.dataset, self.ids = workspace, dataset, list[int]()
        self.form = MixForm(dataset, workspace.units, own_ingredients=True)
        self.table = TextTable(2, narrow=True)
        self.message = Banner()
        self.form.set_mix(workspace.mix or {})
        self.results = {item.key: NumberEdit(item, workspace.units) for item in dataset.outputs}
        measured = QGridLayout()
        for place, item in enumerate(dataset.outputs):
            self.results[item.key].setFixedWidth(80)
            label = units.shown(item.unit, workspace.units).titled(f"Measured {in_sentence(item.label)}")
            measured.addWidget(Text(label), place, 0)
            measured.addWidget(self.results[item.key], place, 1)
        predicted = dataset.specimen_for({})
        self.doubts, self.specimen = Banner("warning"), specimen_chooser(predicted, predicted)
        self._asks_specimen = STRENGTH in self.results and SPECIMEN_KEY not in self.form.editors
        if self._asks_specimen:
            measured.addWidget(Text("Specimen"), len(self.results), 0)
            measured.addWidget(self.specimen, len(self.results), 1)
        self.add = button("Add this trial", self._add, "primary")
        self.load, self.paste = button("Import a sheet…", self._load), button("Paste", self._paste)
        self.remove, self.count = button("Remove selected", self._remove), Text(role="muted")
        self.use = QCheckBox("Calibrate to these trials")
        self.use.setChecked(workspace.settings.use_trials)
        self.use.toggled.connect(workspace.use_trials)
        entry = container(column((scroll_area(self.form), 1), measured, self.add))
        entry.setFixedWidth(390)
        tools = row(self.use, None, self.load, self.paste, self.remove)
        introduction = Text(_OF_A_STUDY if dataset.provenance.study_id else _INTRODUCTION)
        self.learned, self.scopes = column(), dict[str, Chooser]()
        right = column(
            introduction, self.learned, tools, (self.table, 1), self.count, self.doubts, self.message
        )
        self.setLayout(row(entry, (right, 1), spacing=16, margin=10))
        workspace.predictor_changed.connect(self._load_table)
        self._load_table()

    def stop_listing(self) -> None:
        """Call before the tab is deleted."""
        self.workspace.predictor_changed.disconnect(self._load_table)
        self.workspace.worker.drop("trials-list")

    def _load_table(self) -> None:
        """List the trials. What became of them is added when the calibrated model is ready."""
        dataset, system, predictor = self.dataset, self.workspace.units, self.workspace.predictor
        predictor = predictor if self.workspace.settings.use_trials else None

        def work(_: object) -> tuple[list[int], TextRows, list[str]]:
            rows = trials.stored_trials(dataset)
            table = trial_text.trial_table(dataset, rows, predictor.trials if predictor else None, system)
            if predictor is None:
                return list(rows.index), table, []
            numbers = {key: number for number, key in enumerate(rows.index, start=1)}
            lines = trial_text.unused_lines(predictor, numbers, "Trial", system)
            specimens = [*trial_text.specimen_lines(predictor), *trial_text.assumed_specimen_lines(predictor)]
            return list(rows.index), table, [*lines[:_MOST_REASONS], *specimens]

        def show(found: tuple[list[int], TextRows, list[str]]) -> None:
            self.ids = found[0]
            self.table.fill(*found[1])
            self.doubts.say("\n".join(found[2]))
            self.count.say("" if self.ids else "No trials yet. Type one on the left, or import a sheet.")
            self.remove.setEnabled(bool(self.ids))
            self._show_new(predictor.trials.new_inputs if predictor else ())

        self.workspace.worker.submit("trials-list", work, show)

    def _show_new(self, inputs: Sequence[NewInput]) -> None:
        """What was learned of each input that the data lacks, and the question of what its trials stand
        for.
        """
        clear_layout(self.learned)
        self.scopes = {}
        self.form.show_tried(inputs)
        for new in inputs:
            question, answers = trial_text.scope_question(new)
            chooser = self.scopes[new.item.key] = Chooser(answers, FOR_ALL if new.for_all else FOR_INGREDIENT)
            chooser.chosen.connect(partial(self._answer, new))
            if learned := trial_text.learned_text(new, self.workspace.units):
                self.learned.addWidget(Text(learned, "heading"))
            self.learned.addWidget(container(row(Text(question, wrap=False), (chooser, 1))))

    def _answer(self, new: NewInput, answer: str) -> None:
        def work() -> str:
            trials.set_stands_for(self.dataset, new.trials, answer)
            return ""

        self._change(work)

    def _add(self) -> None:
        try:
            mix, results = self.form.mix(), {key: editor.value() for key, editor in self.results.items()}
        except InputError as error:
            self.message.say(error, "error")
            return
        if self._asks_specimen:
            mix = {**mix, SPECIMEN_KEY: self.specimen.currentData()}
        self._change(lambda: trials.add_trial(self.dataset, mix, results))

    def _load(self) -> None:
        if path := ask_open(self.workspace, self, "Import trial results", TABLE_FILTER):
            self._import(path)

    def _paste(self) -> None:
        self._import(QApplication.clipboard().text())

    def _import(self, source: Path | str | Source) -> None:
        def work() -> str:
            rows, notes = read_trials(source, self.dataset, self.workspace.units)
            return "\n".join([trials.add_trials(self.dataset, rows, system=self.workspace.units), *notes])

        show = partial(self.message.say, role="error")
        self._change(work, show_or_settle(self.workspace, self, source, self.dataset, show, self._import))

    def _remove(self) -> None:
        ids = [self.ids[index.row()] for index in self.table.selectionModel().selectedRows()]

        def work() -> str:
            trials.remove_trials(ids)
            return f"Removed {counted(len(ids), 'trial result')}."

        if not ids:
            self.message.say("Select the rows to remove.", "note")
        elif confirm(self, f"Remove {counted(len(ids), 'trial result')} permanently?"):
            self._change(work)

    def _change(self, work: Callable[[], str], explain: Callable[[InputError], object] | None = None) -> None:
        def done(outcome: str) -> None:
            finish(outcome, "note")
            for editor in self.results.values():
                editor.clear()
            self.workspace.recalibrate()
            self.workspace.train()  # only the model can tell whether a result is far off

        def finish(outcome: object = "", role: str = "error") -> None:
            self.setEnabled(True)
            self.message.say(outcome, role)

        def failed(error: InputError) -> None:
            finish(error)
            if explain:
                explain(error)

        self.setEnabled(False)
        self.workspace.worker.submit(
            "trials", lambda _: work(), done, failed=failed, stopped=finish, keep=True
        )
