"""The Quality page: what needs attention in a plant's records, its mixes, and what they could save."""

from __future__ import annotations

from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PyQt5.QtCore import Qt
from PyQt5.QtGui import QShowEvent
from PyQt5.QtWidgets import QLabel, QStackedWidget, QTabBar, QWidget

from app.datasets.quality_settings import remember_settings, remembered_settings
from app.quality import text
from app.quality.assessing import assess_dataset
from app.quality.attention import Point, answer, attention
from app.quality.views import MixView, mix_view
from core.codes.acceptance.registry import ACCEPTANCE_CODES
from core.common import units
from core.common.errors import InputError
from core.common.messages import msg
from core.common.progress import Progress
from core.datasets.plant_tests import USUAL_AGE, casting_dates
from core.datasets.recording import is_record
from core.quality.assessment import Quality
from core.quality.control_charts import CHARTS
from core.quality.scope import EVERYTHING
from core.quality.settings import QualitySettings
from ui import importing
from ui.quality.attention_list import AttentionList
from ui.quality.evidence import Evidence
from ui.quality.mix_table import MixTable
from ui.quality.savings_table import SavingsTable
from ui.quality.specified_dialog import SpecifiedDialog
from ui.quality.specimens_dialog import SpecimensDialog
from ui.widgets.chart_view import MakeMethods
from ui.widgets.details import Details
from ui.widgets.export_buttons import Export, ExportButtons
from ui.widgets.inputs import Chooser, button
from ui.widgets.layout import card, column, container, row
from ui.widgets.text import Text
from ui.workspace import Workspace

if TYPE_CHECKING:
    from app.quality.savings import SavingsView

_WEEK, _MIXES, _SAVINGS = range(3)  # the tabs
_LIST_WIDTH = 440  # pixels
_PERIODS = {0: "Whole record", 365: "Last 12 months", 90: "Last 90 days", 30: "Last 30 days"}
_INVITATION = (
    "This page checks a plant's own records: whether each mix passes its code, whether strength has shifted, "
    "and which loads may fail. Import batch tickets with a break log, or just a register of dates, mix codes "
    "and strengths."
)


class QualityPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace, self._stale = workspace, True
        self.quality: Quality | None = None
        self._settings: dict[str, QualitySettings] = {}  # of the dataset on show, as they are remembered
        self._followed: Point | None = None  # whose chart and load are to be shown
        self._savings_answer: tuple[str, str] | None = None  # None until they are asked for
        self.code = Chooser({key: code.label for key, code in ACCEPTANCE_CODES.items()})
        self.period, self.age = Chooser(_PERIODS), Chooser()
        self.specified = button("Specified strengths…", self._ask_specified)
        self.append, self.export_buttons = (
            button("Add results…", self._append),
            ExportButtons(workspace, self._export),
        )
        self.answer, self.sentence = Text(role="title"), Text(role="muted")
        self.basis, self.message = Text(role="muted"), Text()
        self.attention, self.mixes, self.evidence = AttentionList(), MixTable(), Evidence(workspace)
        self.tabs, self.savings = QTabBar(), SavingsTable()
        self.anyway = button("Check this dataset anyway", self._assess)
        self._stack, self._mix_card = QStackedWidget(), card(column(self.mixes, margin=6))
        self._arrange()
        self.code.chosen.connect(lambda code: self._change(code=code))
        self.age.chosen.connect(lambda age: self._change(age=age))
        self.period.chosen.connect(lambda _: self._assess())
        self.tabs.currentChanged.connect(lambda _: self._show_tab())
        self.mixes.chosen.connect(self._show_mix)
        self.evidence.specimens_requested.connect(self._show_specimens)
        self.attention.chosen.connect(self._follow)
        self.savings.volume_typed.connect(self._take_volume)
        workspace.dataset_changed.connect(self._reload)
        workspace.units_changed.connect(self._reload)
        for changed in (workspace.ingredients_changed, workspace.predictor_changed):
            changed.connect(self._renew_savings)

    def showEvent(self, event: QShowEvent | None) -> None:
        if self._stale:
            self._reload()
        elif self.quality:
            self._show_tab()

    def methods(self) -> MakeMethods:
        quality = self.quality

        def make() -> Any:
            from app.reports.quality import quality_methods

            return quality_methods(quality) if quality else None

        return make

    def _arrange(self) -> None:
        tools: list[QWidget] = []
        for name, box, width in (
            ("&Code", self.code, 140),
            ("&Period", self.period, 125),
            ("&Age", self.age, 66),
        ):
            label = QLabel(name)
            label.setBuddy(box)
            box.setFixedWidth(width)
            tools += [label, box]
        self.age.setToolTip("The age at which the strengths are specified")
        self.append.setToolTip("Append the newer exports, one file or both. Only what is new is added.")
        for name in ("This week", "Mixes", "Savings"):
            self.tabs.addTab(name)
        self.tabs.setDrawBase(False)
        self.tabs.setExpanding(False)
        self.attention.setFixedWidth(_LIST_WIDTH)
        actions = column(self.append, None)
        top = row((column(self.answer, self.sentence, spacing=0), 1), actions)
        parts = row(self.attention, self._mix_card, (self.evidence, 1), (self.savings, 1))
        self._results = container(parts)
        settings = column(row(*tools, self.specified, None, spacing=6), self.basis, spacing=4)
        self.details = Details(self.workspace.settings, "quality", settings)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setFixedWidth(560)
        own = button("Import your records…", lambda: importing.ask_exports(self.workspace, self), "primary")
        self._buttons = container(row(None, own, self.anyway, None))
        self._stack.addWidget(
            card(column(None, row(None, self.message, None), self._buttons, None, spacing=16))
        )
        self._stack.addWidget(container(column(top, self.tabs, (self._results, 1), self.details, spacing=4)))
        self.setLayout(column(self._stack, margin=10))
        for part in (self._mix_card, self.savings):
            part.hide()

    def _reload(self) -> None:
        """Assess the dataset again, but only once the page is shown."""
        dataset = self.workspace.dataset
        for kind in ("quality", "quality-mix", "savings"):
            self.workspace.worker.drop(kind)
        self._stale = not self.isVisible()
        if dataset and self.quality and dataset.name == self.quality.dataset.name:
            self._results.setEnabled(False)
            if not self._stale:
                self._assess()
            return
        self._settings = {}
        self.period.set_options(_PERIODS)
        if dataset is None:
            self._say(_INVITATION if self.workspace.no_data else "Loading…", bool(self.workspace.no_data))
        elif dataset.provenance.published or (dataset.provenance.simulated and "date" not in dataset.rows):
            self._say(msg("not_a_record", f"{_INVITATION}\n\n{dataset.name} is not a plant's record."), True)
            self.anyway.show()
        elif not self._stale:
            self._say("Checking the records…")
            self._assess()

    def _say(self, message: object, invite: bool = False) -> None:
        self.quality = self._followed = None
        self.message.setText(str(message))
        self._buttons.setVisible(invite)
        self.anyway.hide()
        self._stack.setCurrentIndex(0)

    def _assess(self) -> None:
        dataset, system, days = self.workspace.dataset, self.workspace.units, self.period.currentData()
        if dataset is None:
            return
        known = self._settings.get(dataset.name)

        def work(progress: Progress) -> tuple[QualitySettings, Quality, list[Point]]:
            settings, dates = (
                known or remembered_settings(dataset.name),
                casting_dates(dataset.for_verdicts).dropna(),
            )
            since = (dates.max() - timedelta(days - 1)).date().isoformat() if days and len(dates) else ""
            quality = assess_dataset(dataset, replace(settings, since=since), progress)
            return settings, quality, attention(quality, system)

        def refuse(error: InputError) -> None:
            self.period.set_options(_PERIODS)
            self._say(error, True)
            self.anyway.setVisible(bool(days))

        def stop() -> None:
            self._say("The check was stopped.", True)
            self.anyway.show()

        self._results.setEnabled(False)
        self.export_buttons.setEnabled(False)
        self.workspace.worker.submit(
            "quality",
            work,
            lambda found: self._show(*found),
            failed=refuse,
            stopped=stop,
            label="Checking quality",
        )

    def _show(self, settings: QualitySettings, quality: Quality, points: list[Point]) -> None:
        system, info = self.workspace.units, self.workspace.info(quality.dataset.name)
        scope = self.mixes.scope if self.quality and self.tabs.currentIndex() == _MIXES else None
        self.quality, self._settings = quality, {quality.dataset.name: settings}
        self.code.setCurrentIndex(self.code.findData(quality.settings.code))
        ages = sorted({USUAL_AGE, settings.age, *quality.tests["age"].value_counts().index[:6].tolist()})
        self.age.set_options({age: units.duration(age) for age in ages}, settings.age)
        self.period.setEnabled(quality.dated)
        self.append.setVisible(bool(info and info.own))
        self.evidence.specimens.setVisible(bool(info and info.own) and is_record(quality.dataset))
        self.basis.setText(
            " ".join(
                [f"{text.period_text(quality)}.", text.basis_text(quality, system), *text.notes(quality)]
            )
        )
        self.attention.show_points(points)
        self._followed = None
        self._results.setEnabled(True)
        self.mixes.show_rows(quality, system, scope or EVERYTHING)
        if scope is None and points[0].shows in CHARTS:
            self.attention.buttons[0].click()
        self._stack.setCurrentIndex(1)
        self._renew_savings()

    def _show_tab(self) -> None:
        assert self.quality
        tab, has_savings = self.tabs.currentIndex(), self.savings.view is not None
        shown = {self.attention: tab == _WEEK, self._mix_card: tab == _MIXES, self.evidence: tab != _SAVINGS}
        for part, visible in (shown | {self.savings: tab == _SAVINGS}).items():
            part.setVisible(visible)
        if tab == _SAVINGS and self._savings_answer is None:
            self._find_savings()
        week = answer(self.quality, self.attention.points), text.week_text(self.quality)
        headline, sentence = self._savings_answer if tab == _SAVINGS and self._savings_answer else week
        self.answer.setText(headline)
        self.sentence.setText(sentence)
        self.export_buttons.setEnabled(tab != _SAVINGS or (has_savings and self.savings.isEnabled()))

    def _renew_savings(self) -> None:
        self._savings_answer = None
        self.workspace.worker.drop("savings")
        if self.quality and self.isVisible():
            self._show_tab()

    def _find_savings(self) -> None:
        assert self.quality
        workspace, dataset, (settings,) = self.workspace, self.workspace.dataset, self._settings.values()
        config, system = workspace.config if workspace.settings.use_trials else None, workspace.units
        if dataset is None:
            return

        def work(progress: Progress) -> SavingsView:
            from app.quality.savings import savings_view

            return savings_view(dataset, settings, config, system, progress)

        def say(headline: str, sentence: str = "") -> None:
            self._savings_answer = headline, sentence
            if self.quality:
                self._show_tab()

        def show(view: SavingsView) -> None:
            self.savings.show_view(view, settings)
            say(view.headline, view.summary)

        def refuse(error: InputError | str = "The calculation was stopped.") -> None:
            self.savings.table.fill([], [])
            self.savings.caveats.say("")
            say("No savings were worked out", str(error))

        self._savings_answer = "Working out the savings…", ""
        self.savings.setEnabled(False)
        workspace.worker.submit(
            "savings", work, show, failed=refuse, stopped=refuse, label="Adjusting the mixes"
        )

    def _take_volume(self, name: str, volume: float) -> None:
        from app.quality.savings import with_volume

        for dataset, before in self._settings.items():
            self._settings[dataset] = with_volume(before, name, volume)
            self._remember(dataset, self._settings[dataset], False)
        self._renew_savings()

    def _show_mix(self) -> None:
        quality, scope, system = self.quality, self.mixes.scope, self.workspace.units
        if not quality:
            return

        def show(view: MixView) -> None:
            point, self._followed = self._followed, None
            self.evidence.show_view(view)
            if point:
                self.evidence.open(point.shows)
                if point.row is not None:
                    self.evidence.show_load(point.row, in_full=False)

        self.evidence.setEnabled(False)
        self.workspace.worker.submit(
            "quality-mix", lambda _: mix_view(quality, scope, system), show, lane="quick"
        )

    def _follow(self, point: Point) -> None:
        if point.shows == "specified":
            self._ask_specified()
        elif point.shows == "specimens":
            self._show_specimens("", "doubt")
        elif point.shows:
            self._followed = point
            self.mixes.choose(point.scope)
            self._show_mix()

    def _change(self, **changes: Any) -> None:
        for name, before in self._settings.items():
            self._settings[name] = settings = replace(before, **changes)
            self._remember(name, settings, "code" in changes)
        self._assess()

    def _remember(self, name: str, settings: QualitySettings, new_code: bool) -> None:
        def done(_: object) -> None:
            dataset = self.workspace.dataset
            # A code may derive the tests its own way, for every page.
            if new_code and dataset and dataset.record:
                self.workspace.refresh()

        self.workspace.worker.submit("edit", lambda _: remember_settings(name, settings), done, keep=True)

    def _ask_specified(self) -> None:
        assert self.quality
        dialog = SpecifiedDialog(self, self.quality, self.workspace.units)
        dialog.saved.connect(lambda chosen: self._change(specified=chosen.specified, named=chosen.named))

    def _show_specimens(self, ticket: str, view: str = "all") -> None:
        SpecimensDialog(self.workspace, self, ticket, view)

    def _append(self) -> None:
        importing.ask_exports(self.workspace, self, self.workspace.dataset_name)

    def _export(self) -> Export:
        quality, system, appendix = (
            self.quality,
            self.workspace.units,
            self.workspace.settings.report_appendix,
        )
        view = self.savings.view if self.tabs.currentIndex() == _SAVINGS else None
        assert quality

        def write(path: Path, progress: Progress) -> None:
            from app.reports.quality import save_quality
            from app.reports.savings import save_savings

            if view:
                save_savings(view.savings, system, path, progress)
            else:
                save_quality(quality, system, path, progress, appendix)

        if view:
            return Export(f"{quality.dataset.name} savings", (".xlsx", ".pdf"), write)
        return Export(f"{quality.dataset.name} quality", (".pdf", ".xlsx"), write)
