"""The parts of a specification that say how the mix is cured and tested, and what else is not searched."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import TYPE_CHECKING

from core.common import units
from core.design.specification import AIR, GENERATIONS, SEED, Limit, Specification
from core.materials.schema import Input, Value
from core.mixes.air import AIR_KEY, USUAL_AIR
from ui.design.fields import FieldGrid
from ui.widgets.conditions import condition_chooser
from ui.widgets.inputs import Chooser
from ui.widgets.text import Text, tooltip

if TYPE_CHECKING:
    from app.design.designs import DesignOptions


class Conditions(FieldGrid):
    """The inputs of one kind that keep the value, or the range, that is set here."""

    kind, title = "condition", "Curing and test"

    def __init__(self, options: DesignOptions, spec: Specification, system: units.System) -> None:
        super().__init__(system)
        self._dataset = dataset = options.proportioning.dataset
        self.choices: dict[str, Chooser] = {}
        items = [item for item in dataset.inputs if item.kind == self.kind]
        self._keys = [item.key for item in items]
        if items:
            self.heading(self.title)
        for item in items:
            self._add_setting(
                item, spec.fixed.get(item.key, options.initial.fixed[item.key]), spec.limits.get(item.key)
            )

    def read(self, spec: Specification) -> Specification:
        fixed, limits = dict(spec.fixed), dict(spec.limits)
        for key in self._keys:
            if key in self.choices:
                fixed[key] = self.choices[key].currentData()
                continue
            ends = sorted({it for it in self.values(key) if it is not None})
            fixed[key] = ends[0] if ends else None
            if len(ends) == 2:
                limits[key] = Limit(*ends)
        return replace(spec, fixed=fixed, limits=limits)

    def _add_setting(self, item: Input, value: Value | None, ends: Limit | None) -> None:
        tested, label = self._dataset.tested, Text(item.label)
        label.setToolTip(tooltip(item.help))
        picked = None if ends else condition_chooser(self._dataset, item, self.choices, self.system)
        if item.is_choice:
            names = {name: item.text(name) for name in tested.choices[item.key]}
            self.choices[item.key] = Chooser({value: f"{value or 'not given'} (untested)"} | names, value)
        elif picked is not None:
            picked.set_value(math.nan if value is None else float(value))
            self.choices[item.key] = self.following_units(picked, lambda it, system: it.set_system(system))
        if item.key in self.choices:
            self.choices[item.key].setAccessibleName(item.label)
            self.choices[item.key].chosen.connect(self.edited)
            self.add_row(item.key, label, (self.choices[item.key], 4))
            return
        editor = self.number(item.key, item, ends.low if ends else None if value is None else float(value))
        unit, hint = self.unit(item), Text(role="muted", wrap=False)
        self.following_units(hint, lambda it, system: it.setText(tested.tested_text(item, system)))
        if ends or (item.unit == "C" and item.key not in tested.fixed):
            other = self.number(item.key, item, ends.high if ends else None)
            other.setPlaceholderText("to")
            other.setAccessibleName(f"{item.label}, the other end of its range")
            other.setToolTip(
                tooltip("For a range, type its other end. Every limit then holds over all of it.")
            )
            self.add_row(item.key, label, editor, other, unit, hint)
        else:
            self.add_row(item.key, label, editor, unit, (hint, 2))
        editor.textChanged.connect(lambda: unit.setHidden(editor.ends_in_unit))
        unit.setHidden(editor.ends_in_unit)


class OtherSettings(Conditions):
    """The properties of the ingredients, the air and the search."""

    kind, title = "property", "Properties of ingredients"

    def __init__(self, options: DesignOptions, spec: Specification, system: units.System) -> None:
        super().__init__(options, spec, system)
        if not options.proportioning.why_no_masses and AIR_KEY not in options.quantities:
            self.heading("Fresh concrete")
            editor = self.add_number(AIR, None if spec.air == USUAL_AIR else spec.air, "#air")
            editor.setPlaceholderText("auto")
            editor.setToolTip(
                tooltip("Leave this blank for the air that the class requires, or else the entrapped air.")
            )
        self.heading("Search")
        for field in (SEED, GENERATIONS):  # "#" avoids a clash with a condition of the same name
            self.add_number(field, getattr(spec, field.key), f"#{field.key}")

    def read(self, spec: Specification) -> Specification:
        typed = self.values("#air")[0] if "#air" in self.editors else None
        seed, generations = int(self.required_value("#seed")), int(self.required_value("#generations"))
        return replace(
            super().read(spec), air=USUAL_AIR if typed is None else typed, seed=seed, generations=generations
        )
