"""The parts of a specification that say what the concrete must do: requirements, margins and objectives."""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Iterable
from dataclasses import replace

from PyQt5.QtWidgets import QWidget

from core.codes.margins import DEVIATION, TESTS, StrengthMargin
from core.common import units
from core.common.errors import InputError
from core.design.quantities import Quantity, quantity
from core.design.specification import CHANCE, Limit, Objective, Specification
from core.materials.schema import Field
from ui.design.fields import FieldGrid
from ui.widgets.inputs import Chooser, NumberEdit, button
from ui.widgets.layout import column, row
from ui.widgets.text import Text, tooltip

_NEW_WEIGHT = 0.25


class QuantityPicker(QWidget):
    """Picks a quantity, with its age or the strength to reach where it takes one."""

    def __init__(
        self, prompt: str, items: Iterable[Quantity], add: Callable[[Quantity], object], system: units.System
    ) -> None:
        super().__init__()
        self._items, self._add, self._system = {item.key: item for item in items}, add, system
        self.chooser = Chooser({"": prompt} | {key: item.label for key, item in self._items.items()})
        self.chooser.setAccessibleName(prompt)
        self.number, self.message = NumberEdit(Field(key="", label="")), Text(role="error")
        self.number.setFixedWidth(48)
        self._word = Text(wrap=False)
        self._unit = Text(wrap=False)
        self._button = button("Add", self.add, "small")
        parts = row((self.chooser, 1), self._word, self.number, self._unit, self._button, spacing=4)
        self.setLayout(column(parts, self.message, spacing=2))
        self.chooser.chosen.connect(self._chosen)
        self.number.returnPressed.connect(self.add)
        self._arrange()

    def set_system(self, system: units.System) -> None:
        self._system = system
        self.number.set_system(system)
        self._arrange()

    def add(self) -> None:
        item = self._items[self.chooser.currentData()]
        try:
            number = self.number.value() if item.along else math.nan
            if item.kind == "time" and math.isnan(number):
                raise InputError("Type the strength to reach.", name="time_needs_strength")
        except InputError as error:
            self.message.say(str(error))
            return
        self._add(item if math.isnan(number) else item.at(number))
        self.chooser.choose("")

    def _chosen(self, key: str) -> None:
        self.number.clear()
        self._arrange()
        if key and self._items[key].along:
            self.number.setFocus()
        elif key:
            self.add()

    def _arrange(self) -> None:
        item = self._items.get(self.chooser.currentData())
        self.message.say("")
        for widget in (self._word, self.number, self._unit, self._button):
            widget.setVisible(bool(item and item.along))
        if item and item.along:
            self.number.field, self.number.system = item.number_field, self._system
            self.number.setToolTip(
                "" if item.kind == "time" else "Leave this blank to use the age under Curing and test"
            )
            self._word.setText("of" if item.kind == "time" else "at")
            self._unit.setText(units.shown(item.number_unit, self._system).label)


class Limits(FieldGrid):
    """Rows with a lower and an upper limit."""

    def add_limit(
        self, item: Quantity, limit: Limit, label: QWidget | None = None, link: QWidget | None = None
    ) -> None:
        label = label or self.following_units(Text(), lambda it, system: it.setText(item.name(system)))
        label.setToolTip(tooltip(item.help))
        low, high = (self.number(item.key, item, end) for end in (limit.low, limit.high))
        low.setAccessibleName(f"{item.label}, at least")
        high.setAccessibleName(f"{item.label}, at most")
        low.setEnabled(item.kind != "time")
        self.add_row(item.key, label, low, high, self.unit(item), link)

    def limits(self, but: Container[str] = ()) -> dict[str, Limit]:
        found = {key: Limit(*self.values(key)) for key in self.editors if key not in but}
        return {key: limit for key, limit in found.items() if limit != Limit()}


class Requirements(Limits):
    def __init__(self, known: dict[str, Quantity], spec: Specification, system: units.System) -> None:
        super().__init__(system)
        self.heading("Requirements", "at least", "at most")
        for key, item in known.items():
            if item.kind in ("output", "total"):
                self.add_limit(item, spec.limits.get(key, Limit()))
        for key, limit in spec.limits.items():
            if key not in known:
                self.add(quantity(known, key), limit)

    def add(self, item: Quantity, limit: Limit | None = None) -> None:
        if item.key not in self.editors:
            self.add_limit(item, limit or Limit(), link=button("✕", lambda: self.drop_row(item.key), "link"))
        self.editors[item.key][item.kind == "time"].setFocus()


class Margins(FieldGrid):
    def __init__(self, spec: Specification, simulated: bool, system: units.System) -> None:
        super().__init__(system)
        self.heading("Margins")
        deviation = self.add_number(
            replace(DEVIATION, label="Plant's standard deviation"), spec.rule.deviation
        )
        deviation.setToolTip(
            tooltip("Leave this blank to take it from the dataset's tests of a similar mix.")
        )
        deviation.setPlaceholderText("auto")
        self.add_number(TESTS, spec.rule.tests).setPlaceholderText("auto")
        self.add_number(CHANCE, spec.chance).setToolTip(
            tooltip("The chance that the mean result meets each requirement, given the model's error.")
        )
        self.add_row(
            "demo", (Text("With simulated data, the design has no margin for the model's error.", "muted"), 5)
        )
        self.show_row("chance", not simulated)
        self.show_row("demo", simulated)
        self.follow(spec.rule)

    def follow(self, rule: StrengthMargin) -> None:
        for field in (DEVIATION, TESTS):
            self.show_row(field.key, rule.design_code.uses_deviation)

    def read(self, spec: Specification) -> Specification:
        rule = spec.rule
        if rule.design_code.uses_deviation:
            deviation, tests = (self.values(field.key)[0] for field in (DEVIATION, TESTS))
            if tests and not deviation:
                raise InputError(
                    "Give the standard deviation of those tests too.", DEVIATION.key, name="tests_need_sd"
                )
            rule = replace(rule, deviation=deviation, tests=None if tests is None else int(tests))
        return replace(spec, rule=rule, chance=self.required_value("chance"))


class Objectives(FieldGrid):
    def __init__(self, known: dict[str, Quantity], spec: Specification, system: units.System) -> None:
        super().__init__(system)
        self.directions: dict[str, Chooser] = {}
        self.weights: dict[str, float] = {}  # set by the sliders beside the result
        self._times: dict[str, Quantity] = {}  # by the key of the row
        self.heading("Objectives")
        self.add_row("goals")
        for key, goal in spec.goals.items():
            self.add(quantity(known, key), goal)

    def add(self, item: Quantity, goal: Objective | None = None) -> None:
        if item.key in self.directions:
            return
        goal, key = goal or Objective(item.most, _NEW_WEIGHT), item.key
        direction = self.directions[key] = Chooser({False: "minimise", True: "maximise"}, goal.most)
        direction.setFixedWidth(96)
        direction.setAccessibleName(f"Aim for {item.label}")
        direction.chosen.connect(self.edited)
        self.weights[key] = goal.weight
        remove = button("✕", lambda: self.remove(key), "link")
        if item.kind == "time":  # always minimised, and the strength to reach takes the chooser's place
            self._times[key] = replace(item, key=key.partition("@")[0])
            level = self.number(key, item.number_field, item.number)
            self.add_row(
                key, Text(f"Least {item.inline_label} of"), level, (self.unit(item.number_field), 2), remove
            )
        else:
            label = self.following_units(Text(), lambda it, system: it.setText(item.name(system)))
            self.add_row(key, label, (direction, 3), remove)
        self.edited.emit()

    def remove(self, key: str) -> None:
        del self.directions[key]
        self.drop_row(key)

    def goals(self) -> dict[str, Objective]:
        found = {}
        for key, direction in self.directions.items():
            typed = self._times[key].at(self.required_value(key)).key if key in self._times else key
            found[typed] = Objective(direction.currentData(), self.weights.get(typed, self.weights[key]))
        return found
