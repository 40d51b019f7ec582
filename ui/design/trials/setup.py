"""The ranges and the goal of a new series of trial mixes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import QWidget

from app.trials import rounds, saved
from app.trials.setup import SetupOptions
from core.common.errors import InputError
from core.common.progress import Progress
from core.design.specification import Limit, Specification
from core.materials.schema import Value
from ui.design.requirements import Limits, Objectives, QuantityPicker, Requirements
from ui.widgets.inputs import Chooser, button
from ui.widgets.layout import card, column, container, row, scroll_area
from ui.widgets.text import Banner, Text
from ui.workspace import Workspace

_COUNTS = (3, 4, 5, 6, 8, 10, 12, 16, 20, 30)
_FIRST_SERIES = 6  # mixes


class TrialSetup(QWidget):
    planned = pyqtSignal(str)  # the code of the saved series

    def __init__(self, workspace: Workspace, options: SetupOptions, back: Callable[[], object]) -> None:
        super().__init__()
        self.workspace, self._options = workspace, options
        known, spec, system = options.quantities, options.spec, workspace.units
        self.ranges, self.choosers = Limits(system), dict[str, Chooser]()
        self.ranges.heading("Your ranges", "from", "to")
        for item in options.inputs:
            if item.is_choice:
                given = options.bounds.choices.get(item.key, ())
                names = {name: name for name in (*given, *item.choices)}
                self.choosers[item.key] = Chooser(names if len(given) == 1 else {"": "any"} | names)
                self.choosers[item.key].setAccessibleName(item.label)
                self.ranges.add_row(item.key, Text(item.label), (self.choosers[item.key], 2))
            else:
                self.ranges.add_limit(known[item.key], Limit(*options.bounds.ranges.get(item.key, ())))
        self.requirements = Requirements(known, spec, system)
        self.objectives = Objectives(known, spec, system)
        timed = [it for it in known.values() if it.along]
        aims = [it for it in known.values() if it.kind != "setting" and not it.is_choice]
        pickers = (
            QuantityPicker("Add a requirement at another age…", timed, self.requirements.add, system),
            QuantityPicker("Add an objective…", aims, self.objectives.add, system),
        )
        self.count = Chooser(
            {it: f"{it} mixes" for it in _COUNTS}, rounds.USUAL_COUNT if options.has_tests else _FIRST_SERIES
        )
        self.count.setMinimumContentsLength(8)
        self.count.setAccessibleName("Number of mixes")
        self.plan, self.message = button("Plan the round", self._plan, "primary"), Banner("error")
        hint = Text(
            "One number fixes an input, and a blank leaves it out. Two ages are both tested, "
            "and the goal is at the later. An age may be in hours, as 2 h.",
            "muted",
        )
        sides = (
            column(self.ranges, hint, None, margin=10),
            column(self.requirements, pickers[0], self.objectives, pickers[1], None, margin=10),
        )
        title = Text(f"Plan trial mixes: {options.material.label}", "title", wrap=False)
        self.setLayout(
            column(
                row(title, None, button("Back to Design", back, "link")),
                (row(*((card(column(scroll_area(container(it)), margin=1)), 1) for it in sides)), 1),
                row((self.message, 1), None, self.count, self.plan),
                margin=8,
            )
        )
        self._parts = self.ranges, self.requirements, self.objectives
        self._pickers = pickers
        for part in self._parts:
            part.edited.connect(part.mark)
        workspace.units_changed.connect(self._follow_units)

    def _follow_units(self) -> None:
        for part in self._parts:
            part.set_system(self.workspace.units)
        for picker in self._pickers:
            picker.set_system(self.workspace.units)

    def _specification(self) -> Specification:
        options, limits = self._options, self.requirements.limits()
        fixed: dict[str, Value | None] = {
            key: it.currentData() for key, it in self.choosers.items() if it.currentData()
        }
        for item in (it for it in options.inputs if not it.is_choice):
            ends = [it for it in self.ranges.values(item.key) if it is not None]
            if len(set(ends)) == 1 and item.kind != "ingredient":
                fixed[item.key] = ends[0]
            elif ends or (item.kind == "ingredient" and item.key in options.bounds.ranges):
                limits[item.key] = Limit(*(ends[0], ends[-1]) if ends else (0.0, 0.0))
        return replace(
            options.spec, goals=self.objectives.goals(), limits=options.other_limits | limits, fixed=fixed
        )

    def _plan(self) -> None:
        options, count, system = self._options, self.count.currentData(), self.workspace.units

        def work(_: Progress) -> tuple[str, list[str]]:
            series, notes = rounds.series_within(options.material, options.dataset, spec, options.trials)
            return saved.started(
                rounds.with_round(series, rounds.finding(series, count, system), system)
            ).code, notes

        def done(found: tuple[str, list[str]]) -> None:
            self.planned.emit(found[0])
            self.workspace.status_message.emit(" ".join(found[1]))

        try:
            spec = self._specification()
        except InputError as error:
            self._refuse(error)
            return
        self._refuse(InputError("", name="bad_trial_setup"))
        self.workspace.worker.submit(
            "trials-start", work, done, failed=self._refuse, label="Planning the round"
        )

    def _refuse(self, error: InputError) -> None:
        text = str(error).replace(f" ({error.key})", "")
        marked = [part.mark(error.key, text) for part in self._parts]
        self.message.say("" if any(marked) else text)
