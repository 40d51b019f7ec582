"""The right-hand side of the Design page: the mixes that stand out, the chosen one, and the Pareto front."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtWidgets import QInputDialog, QPushButton, QTabWidget, QWidget

from core.common import units
from core.common.messages import msg
from core.common.progress import Progress
from ui.design.all_mixes import AllMixes
from ui.design.front_plot import FrontPlot
from ui.design.weights import Weights
from ui.widgets.chart_view import MakeMethods
from ui.widgets.export_buttons import Export, ExportButtons
from ui.widgets.figure_card import FigureCard
from ui.widgets.files import export
from ui.widgets.inputs import button
from ui.widgets.layout import column, container, row, scroll_area
from ui.widgets.text import Banner, Text, set_role, tooltip
from ui.widgets.text_table import TextTable
from ui.workspace import Workspace

if TYPE_CHECKING:
    from core.design.result import Design
    from ui.design.view import DesignView

_MOST_CARDS = 4  # three that stand out, and one that the user picked
_MAX_TABLE_WIDTH = 380  # pixels, beside the front


class DesignResults(QWidget):
    """Needs no model, so it can show a stored design too."""

    weighted = pyqtSignal(dict)
    trials_requested = pyqtSignal(object, int)  # around this mix of this design

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.design: Design | None = None
        self.view: DesignView | None = None
        self._picked: int | None = None  # None: whichever is best
        self._job = f"design-view-{id(self)}"
        self.cards = [FigureCard() for _ in range(_MOST_CARDS)]
        self.sentence, self.cautions, self.conditions = Text(), Banner("warning"), Text(role="muted")
        self.proportions, self.front, self.weights = TextTable(narrow=True), FrontPlot(workspace), Weights()
        self.limits = TextTable(left=2)
        self.margins = TextTable()
        self.reasons = Text()
        self.notes = Text(role="muted")
        self.all_mixes, self.tabs = AllMixes(workspace), QTabWidget()
        self.export_buttons = ExportButtons(workspace, self._report)
        self.buttons: dict[str, QPushButton] = {
            "trials": button("Start trials…", self._trials),
            "batch": button("Batch sheet…", self._batch, "primary"),
            "submittal": button("Submittal…", self._submittal),
            "predict": button("Open in Predict", partial(self._open_in, "predict"), "link"),
            "explain": button("Explain", partial(self._open_in, "explain"), "link"),
        }
        self.buttons["submittal"].setToolTip("A document of this mix for the client, without prices")
        self._arrange()
        for place, one in enumerate(self.cards):
            one.chosen.connect(partial(self._pick_card, place))
        self.weights.changed.connect(self._set_weights)
        self.front.picked.connect(self.pick)
        self.front.opened.connect(lambda index: self._open_in("predict", index))
        self.all_mixes.picked.connect(self.pick)
        self.tabs.currentChanged.connect(self._show_weights)
        workspace.units_changed.connect(self._refresh)

    def _arrange(self) -> None:
        self.proportions.setSelectionMode(self.proportions.SelectionMode.NoSelection)
        self.proportions.verticalHeader().setDefaultSectionSize(19)
        self.reasons.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        why = column(self.conditions, self.limits, self.reasons, self.margins, self.notes, None, margin=8)
        self.tabs.addTab(container(row(self.proportions, (self.front, 1), spacing=12, margin=6)), "Mix")
        self.tabs.addTab(scroll_area(container(why)), "Limits and reasons")
        self.tabs.addTab(self.all_mixes, "Other mixes")
        *documents, predict, explain = self.buttons.values()
        self._answer = container(
            column(row(*((it, 1) for it in self.cards)), self.sentence, self.cautions, spacing=5)
        )
        self._actions = container(row(*documents, None, predict, explain, spacing=6))
        self.setLayout(column(self._answer, (self.tabs, 1), self.weights, self._actions, spacing=5))

    def show_progress(self, design: Design) -> None:
        """The front so far, with nothing to choose from yet."""
        self.forget()
        self.setEnabled(True)
        self.tabs.setCurrentIndex(0)
        for widget in (self._answer, self.weights, self.proportions, self._actions, self.tabs.tabBar()):
            widget.hide()
        self._show_front(design, None, self.workspace.units)

    def show_design(self, design: Design) -> None:
        self.design, self.view, self._picked = design, None, None
        self.weights.show_design(design)
        self.tabs.setCurrentIndex(0)
        self._show_weights()
        self._refresh()

    def take_current(self, compared: Design) -> None:
        if self.design:
            self.design = replace(self.design, current=compared.current)
            self.tabs.setCurrentWidget(self.all_mixes)
            self._refresh()

    def forget(self) -> None:
        """Greys out the results, which no longer belong to the specification."""
        self.workspace.worker.drop(self._job)
        self.design = self.view = None
        self.setEnabled(False)
        self.export_buttons.setEnabled(False)
        self.front.plot.getPlotItem().setOpacity(0.3)
        self.all_mixes.forget()

    def methods(self) -> MakeMethods:
        from app.design.methods import design_methods

        view = self.view
        return lambda: design_methods(view.design) if view else None

    def pick(self, index: int) -> None:
        self._picked = index
        self._refresh()

    def _pick_card(self, place: int) -> None:
        if self.view:
            self.pick(list(self.view.cards)[place])

    def _set_weights(self, weights: dict[str, float]) -> None:
        if self.design:
            self.design, self._picked = self.design.weighted(weights), None
            self.weighted.emit(weights)
            self._refresh()

    def _refresh(self) -> None:
        design = self.design
        picked = self._picked
        dataset = self.workspace.dataset
        system = self.workspace.units

        def work(_: Progress) -> DesignView:
            from ui.design.view import design_view

            assert design
            return design_view(design, picked, dataset, system)

        if design:
            self.workspace.worker.submit(self._job, work, self._show, lane="quick")

    def _show(self, view: DesignView) -> None:
        design, self.view = view.design, view
        self.setEnabled(True)
        self.export_buttons.setEnabled(True)
        for widget in (self._answer, self.proportions, self._actions, self.tabs.tabBar()):
            widget.show()
        self._show_answer(view)
        self._show_front(design, view.chosen, view.system)
        self.tabs.setTabText(0, "Trial mixes to cast" if view.has_trials else "Mix")
        self.proportions.fill(*view.proportions)
        excess = min(max(0, self.proportions.horizontalHeader().length() - _MAX_TABLE_WIDTH), 100)
        self.proportions.setColumnWidth(0, self.proportions.columnWidth(0) - excess)  # labels, never numbers
        self.proportions.setFixedWidth(self.proportions.horizontalHeader().length() + 18)
        self.conditions.setText(f"{view.conditions}. {view.unchecked}")
        self.limits.show_whole(*view.limits)
        self.margins.show_whole(*view.margins)
        self.reasons.setText("\n".join(f"• {reason}" for reason in view.reasons))
        self.notes.setText("\n".join([*design.notes, *design.sources]))
        self.all_mixes.show_view(view)
        self.weights.update_labels(design, view.system)
        self.buttons["batch"].setVisible(not design.masses.empty)
        self.buttons["trials"].setVisible(bool(self.receivers(self.trials_requested)))
        for name in ("trials", "batch"):
            set_role(self.buttons[name], "primary" if (name == "trials") == design.first_trial else "")

    def _show_answer(self, view: DesignView) -> None:
        for place, one in enumerate(self.cards):
            one.setVisible(place < len(view.cards))
        for one, (index, (name, figures)) in zip(self.cards, view.cards.items(), strict=False):
            one.name(name)
            one.figure.setText(figures[0] if figures else "")
            one.below.setText(" · ".join(it.replace(" ", "\N{NO-BREAK SPACE}") for it in figures[1:]))
            one.setToolTip(tooltip(f"Mix {view.design.rank(index)} of {len(view.design.mixes)}"))
            set_role(
                one.figure, "figure" if len(one.figure.text()) <= 60 // len(view.cards) - 2 else "heading"
            )
            set_role(one, "chosen" if index == view.chosen else "card")
        self.sentence.setText(view.sentence)
        self.cautions.say(" ".join(view.design.cautions))

    def _show_front(self, design: Design, chosen: int | None, system: units.System) -> None:
        self.front.show_design(design, chosen, system)
        self.front.plot.getPlotItem().setOpacity(1)

    def _show_weights(self) -> None:
        beside_others = self.tabs.currentWidget() is self.all_mixes and self.design and self.design.searched
        self.weights.setVisible(bool(beside_others) and len(self.weights.sliders) > 1)

    def _open_in(self, page: str, index: int | None = None) -> None:
        if not self.view:
            return
        design = self.view.design
        self.workspace.open_mix(design.mix(self.view.chosen if index is None else index), page)
        if design.air_loss:
            self.workspace.worker.refused.emit(
                msg(
                    "air_reduction_not_made",
                    "The data does not cover this design's air, so Design took "
                    f"{units.plain(design.air_loss)} % off its strength. "
                    "This page does not make that reduction.",
                )
            )

    def _trials(self) -> None:
        if self.view:
            self.trials_requested.emit(self.view.design, self.view.chosen)

    def _batch(self) -> None:
        from ui.design.batch_dialog import open_batch_sheet

        if self.view:
            open_batch_sheet(self.workspace, self, (self.view.design, self.view.chosen))

    def _submittal(self) -> None:
        if not (view := self.view):
            return
        spec = view.design.spec
        code, agreed = QInputDialog.getText(self, "Submittal", "Mix code", text=spec.from_mix or spec.name)

        def write(path: Path, _: Progress) -> None:
            from app.reports.submittal import save_submittal

            save_submittal(view.design, view.chosen, path, view.system, code.strip())

        if agreed:
            export(
                self.workspace, self, "Save submittal", f"submittal {code}".strip(), (".pdf", ".xlsx"), write
            )

    def _report(self) -> Export | None:
        view, appendix = self.view, self.workspace.settings.report_appendix

        def write(path: Path, _: Progress) -> None:
            from app.reports.design import save_design

            assert view
            save_design(view.design, path, view.system, view.chosen, appendix)

        return (
            Export(f"design-{view.design.dataset}", (".pdf", ".xlsx", ".csv", ".zip"), write)
            if view
            else None
        )
