"""A series of trial mixes: what the lab types on the left, and what that shows on the right."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtGui import QHideEvent
from PyQt5.QtWidgets import QInputDialog, QWidget

from app.reports.submittal import save_trial_submittal
from app.reports.trial_sheet import SHEET_SUFFIXES, save_trial_sheet
from app.trials import results, rounds, saved, sheet, text
from core.common import units
from core.common.cells import TextRows
from core.common.errors import InputError
from core.common.progress import Progress
from core.datasets.provenance import DEMO_MARK
from core.figures.style import Chart
from core.figures.trials import trials_chart
from core.materials.specimens import specimen_text
from core.trials.limits import Finding
from core.trials.series import Series
from core.trials.starting import on_specimen
from ui.design.batch_dialog import open_batch_sheet
from ui.design.trials.entries import BatchFields, EntryGrid, Line
from ui.widgets.chart_view import ChartView
from ui.widgets.details import Details
from ui.widgets.export_buttons import Export, ExportButtons
from ui.widgets.files import ask_open, confirm, export
from ui.widgets.inputs import Chooser, button
from ui.widgets.layout import card, clear_layout, column, container, row, scroll_area
from ui.widgets.text import Banner, Text, set_role
from ui.widgets.text_table import TextTable
from ui.workspace import Workspace

_SPECIMENS = ("cube-150", "cube-100", "cylinder-150", "cylinder-100")
_TABLES = "Tables (*.xlsx *.xls *.ods *.csv *.tsv *.txt)"


@dataclass(frozen=True)
class _Shown:
    series: Series
    found: Finding
    system: units.System
    round: int  # whose entries are on show
    answer: text.Answer
    mixes: TextRows
    notes: str
    chart: Chart | None
    results: list[Line]
    casting: list[Line]
    aggregates: dict[str, str]

    @classmethod
    def of(cls, code: str, wanted: int | None, system: units.System) -> _Shown:
        series = saved.open_series(code)
        found, number = rounds.finding(series, rounds.USUAL_COUNT, system), wanted or series.round
        trials = [it for it in series.trials if it.round == number]
        lines = [
            Line(
                it.key,
                sheet.title_of(it, system),
                {one.number: sheet.entry_text(one, it, system) for one in trials},
                {},
            )
            for it in sheet.test_fields(series)
        ]
        for weight in sheet.weights(series, trials, system):
            targets = {it.number: target for it, target in zip(trials, weight.target, strict=True) if target}
            typed = {
                it.number: sheet.entry_text(it, weight.field, system) for it in trials if it.number in targets
            }
            lines.append(Line(weight.field.key, sheet.title_of(weight.field, system), typed, targets))
        deciding = text.deciding_keys(series)
        return cls(
            series,
            found,
            system,
            number,
            text.answer(series, found, system),
            text.upright(text.mix_rows(series, found, system)),
            "\n".join(text.notes(series, system)),
            trials_chart(series, found, system),
            [it for it in lines if it.key in deciding],
            [it for it in lines if it.key not in deciding],
            sheet.aggregates(series),
        )


class TrialsView(QWidget):
    """Each entry is saved as it is typed, and the page is then made again from what is stored."""

    left = pyqtSignal()
    change_requested = pyqtSignal(object)  # the series whose ranges or goal to change

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace, self.code = workspace, ""
        self.shown: _Shown | None = None
        self.batch: BatchFields | None = None
        self._round: int | None = None  # None: the latest
        self._batch_of: object = None
        self._changed = False  # since the model last took the lab's trials
        self.title, self.rounds = Text(role="heading"), Chooser()
        self.results = EntryGrid(across=True)
        self.casting = EntryGrid()
        self.message = Banner("error", closable=True)
        self.headline, self.sentence, self.advice = Text(role="figure"), Text(), Text(role="strong")
        self.demo, self.warnings, self.notes = Banner("demo"), Banner("warning"), Text()
        self.chart, self.mixes = ChartView(workspace), TextTable(narrow=True)
        self.export_buttons = ExportButtons(workspace, self._sheet)
        self.buttons = {
            "sheet": button("Trial sheet…", self.export_buttons.export.click),
            "load": button("Load results…", self._load),
            "next": button("Plan another round", self._next_round),
            "submittal": button("Submittal…", self._submittal),
            "batch": button("Batch sheet…", self._batch_sheet),
            "dataset": button("Save as a dataset", self._save_dataset),
            "change": button(
                "Change ranges or goal…",
                lambda: self.change_requested.emit(self.shown and self.shown.series),
                "link",
            ),
            "delete": button("Delete", self._delete, "link"),
            "back": button("Back to Design", self.left.emit, "link"),
        }
        self._arrange()
        self.rounds.chosen.connect(self._choose_round)
        for grid in (self.results, self.casting):
            grid.typed.connect(self._type)
            grid.edited.connect(lambda: self._mark_current(False))
        workspace.units_changed.connect(self._refresh)

    def _arrange(self) -> None:
        buttons, self._batch_layout = self.buttons, column()
        self.rounds.setMinimumContentsLength(8)
        self.rounds.setAccessibleName("Round")
        self.chart.setMinimumHeight(210)
        hint = Text("Type a mean, or each specimen with a space between.", "muted")
        self.details = Details(
            self.workspace.settings, "trials", column(self.casting), "Fresh tests, and weights as batched"
        )
        entries = column(
            self._batch_layout, Text("RESULTS", "group"), self.results, hint, self.details, None, spacing=6
        )
        inputs = card(
            column(
                row((self.title, 1), self.rounds),
                (scroll_area(container(entries)), 1),
                self.message,
                row((buttons["sheet"], 1), (buttons["load"], 1)),
                margin=8,
            )
        )
        inputs.setFixedWidth(496)
        answer = column(
            self.demo,
            self.headline,
            self.sentence,
            self.advice,
            self.warnings,
            (self.chart, 1),
            self.mixes,
            self.notes,
            spacing=4,
        )
        answer.addStretch(0)
        self._answer = container(answer)
        actions = row(*(buttons[it] for it in ("submittal", "next", "batch", "dataset")), None)
        links = row(None, *(buttons[it] for it in ("change", "delete", "back")), spacing=2)
        self.setLayout(
            row(
                inputs,
                (card(column(links, (scroll_area(self._answer), 1), actions, spacing=2, margin=10)), 1),
                margin=8,
            )
        )

    def show_series(self, code: str) -> None:
        self.code, self.shown, self._round = code, None, None
        self.message.say("")
        self.setEnabled(False)
        self._refresh()

    def hideEvent(self, event: QHideEvent | None) -> None:
        if self._changed:
            self._changed = False
            self.workspace.worker.submit(
                "trials-save", lambda _: None, lambda _: self.workspace.recalibrate(), keep=True
            )

    def _refresh(self) -> None:
        code, wanted, system = self.code, self._round, self.workspace.units
        if code:
            self.workspace.worker.submit(
                "trials-view", lambda _: _Shown.of(code, wanted, system), self._show, failed=self._fail
            )

    def _fail(self, error: InputError) -> None:
        self.setEnabled(True)
        self.message.say(error)

    def _show(self, shown: _Shown) -> None:
        self.shown, series, found, chart = shown, shown.series, shown.found, shown.chart
        awaited = text.is_awaited(series)
        numbers = [it.number for it in series.trials if it.round == shown.round]
        self.setEnabled(True)
        self.title.setText(f"Trials {series.code}: {text.title(series, shown.system)}")
        self.rounds.set_options({it.round: f"Round {it.round}" for it in series.trials}, shown.round)
        self.rounds.setVisible(series.round > 1)
        self.results.show_lines(series.code, numbers, shown.results)
        self.casting.show_lines(series.code, numbers, shown.casting)
        self._mark_current(self.results.is_saved and self.casting.is_saved)
        self._show_batch(shown)
        self.demo.say(DEMO_MARK if series.simulated else "")
        self.headline.setText(shown.answer.headline)
        set_role(self.headline, "provisional" if found.provisional and not awaited else "figure")
        self.sentence.setText(shown.answer.sentence)
        self.advice.say(shown.answer.advice)
        self.warnings.say(" ".join(shown.answer.warnings))
        self.notes.say(shown.notes)
        self.mixes.show_whole(*shown.mixes)
        self.mixes.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.mixes.setFixedHeight(
            self.mixes.height() + 14 * (self.mixes.horizontalHeader().length() > self.chart.width())
        )
        self.chart.setVisible(chart is not None)
        if chart:
            self.chart.show_chart(lambda _: chart)
        proved = bool(found.design and found.basis and not found.provisional)
        offered = {
            "submittal": proved,
            "next": not awaited and not found.next_mixes.empty,
            "batch": bool(found.design and not found.design.masses.empty),
            "dataset": not series.dataset and (series.round > 1 or not awaited),
            "change": bool(series.bounds),
        }
        first = "sheet" if awaited else "next" if found.worthwhile and not found.provisional else "submittal"
        for name, control in self.buttons.items():
            control.setVisible(offered.get(name, True))
            if control.property("role") != "link":
                set_role(control, "primary" if name == first else "")

    def _mark_current(self, current: bool) -> None:
        """While the answer is not that of the entries beside it, it is grey and nothing is made from it."""
        made = (self.buttons[it] for it in ("sheet", "submittal", "next", "batch", "dataset"))
        for widget in (self._answer, self.export_buttons, *made):
            widget.setEnabled(current)
        if not current:
            self.chart.grey_out()

    def _show_batch(self, shown: _Shown) -> None:
        series = shown.series
        order, about = series.latest[0].order, (series.code, series.round, shown.round, shown.system)
        with suppress(InputError):  # which leaves what is half typed
            if about != self._batch_of or (
                self.batch and not self.batch.isAncestorOf(self.focusWidget()) and self.batch.order() != order
            ):
                self._batch_of, self.batch = about, None
                clear_layout(self._batch_layout)
        if self.batch is None and shown.round == series.round:
            names = dict.fromkeys(
                [*_SPECIMENS, series.specimen] if series.specimen and series.round == 1 else []
            )
            specimens = {it: specimen_text(it, shown.system) for it in names}
            self.batch = BatchFields(order, shown.aggregates, specimens, series.specimen, shown.system)
            self.batch.entered.connect(self._set_order)
            self.batch.specimen.chosen.connect(lambda name: self._change(lambda it: on_specimen(it, name)))
            self._batch_layout.addWidget(self.batch)

    def _change(
        self, change: Callable[[Series], Series], failed: Callable[[InputError], object] | None = None
    ) -> None:
        code = self.code

        def done(_: None) -> None:
            self._changed = True
            self.workspace.history_changed.emit()
            self._refresh()

        def refuse(error: InputError) -> None:
            self.message.say(error, "error")
            if failed:
                failed(error)

        editors = (self.results.editors | self.casting.editors).values()
        refused = [it.toolTip() for it in editors if it.property("role") == "error"]
        self.message.say(" ".join(refused), "error")  # those entries are still not saved
        self.workspace.worker.submit(
            "trials-save",
            lambda _: saved.save_series(change(saved.open_series(code))),
            done,
            failed=refuse,
            keep=True,
        )

    def _type(self, number: int, key: str, typed: str) -> None:
        system = self.shown.system if self.shown else self.workspace.units

        def change(series: Series) -> Series:
            trial = next(it for it in series.trials if it.number == number)
            return series.with_trial(sheet.with_typed(series, trial, {key: typed}, system))

        def mark(error: InputError) -> None:
            if editor := (self.results.editors | self.casting.editors).get((number, key)):
                if not editor.hasFocus():
                    editor.setText(typed)
                editor.setToolTip(str(error))
                set_role(editor, "error")

        self._change(change, mark)

    def _set_order(self) -> None:
        with suppress(InputError):
            if (
                self.batch
                and self.shown
                and (order := self.batch.order()) != self.shown.series.latest[0].order
            ):
                self._change(lambda it: rounds.with_order(it, order))

    def _choose_round(self, number: int) -> None:
        self._round = number
        self._refresh()

    def _next_round(self) -> None:
        system, self._round = self.workspace.units, None

        def change(series: Series) -> Series:
            found = (
                Finding() if text.is_awaited(series) else rounds.finding(series, rounds.USUAL_COUNT, system)
            )
            return rounds.with_round(series, found, system)

        self._change(change)

    def _load(self) -> None:
        system, worker = self.workspace.units, self.workspace.worker

        if not (path := ask_open(self.workspace, self, "Load results", _TABLES)):
            return

        def change(series: Series) -> Series:
            filled, notes = results.with_file(series, path, system)
            worker.post(lambda: self.message.say(" ".join([f"Read {path.name}.", *notes]), "note"))
            return filled

        self._change(change)

    def _sheet(self) -> Export | None:
        if not (shown := self.shown):
            return None
        code, system = self.code, self.workspace.units

        def write(path: Path, _: Progress) -> None:
            save_trial_sheet(saved.open_series(code), path, system)

        try:
            if self.batch:
                self.batch.order()
        except InputError:
            return None
        return Export(f"trials {code} round {shown.series.round}", SHEET_SUFFIXES, write)

    def _submittal(self) -> None:
        if not (shown := self.shown):
            return
        code, agreed = QInputDialog.getText(self, "Submittal", "Mix code", text=shown.series.spec.name)

        def write(path: Path, _: Progress) -> None:
            series = saved.open_series(shown.series.code)
            save_trial_submittal(series, rounds.finding(series), path, shown.system, code.strip())

        if agreed:
            export(
                self.workspace, self, "Save submittal", f"submittal {code}".strip(), (".pdf", ".xlsx"), write
            )

    def _batch_sheet(self) -> None:
        if self.shown and self.shown.found.design:
            open_batch_sheet(self.workspace, self, (self.shown.found.design, 0))

    def _save_dataset(self) -> None:
        code = self.code

        def done(name: str) -> None:
            self.workspace.refresh(select=name)
            self.workspace.status_message.emit(f"The results are saved as the dataset “{name}”.")

        self.workspace.worker.submit(
            "trials-save", lambda _: results.save_as_dataset(saved.open_series(code)), done, keep=True
        )

    def _delete(self) -> None:
        code = self.code
        kept = (
            "stay under My lab"
            if self.shown and self.shown.series.dataset
            else "go with it, unless you saved them as a dataset"
        )
        if confirm(self, f"Delete the series of trials {code}? Its results {kept}."):
            self.code = ""
            self.workspace.worker.submit(
                "trials-save",
                lambda _: saved.delete_series(code),
                lambda _: self.workspace.history_changed.emit(),
                keep=True,
            )
            self.left.emit()
