"""The parts of a specification that say what goes into the mix."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from PyQt5.QtWidgets import QCheckBox

from core.common import units
from core.design.specification import Limit, Specification
from core.materials.schema import Field, Input
from ui.design.fields import FieldGrid
from ui.design.requirements import Limits
from ui.widgets.inputs import Chooser
from ui.widgets.text import Text

if TYPE_CHECKING:
    from app.design.designs import DesignOptions


class Ingredients(Limits):
    def __init__(
        self, options: DesignOptions, spec: Specification, ticks: dict[str, QCheckBox], system: units.System
    ) -> None:
        """The limits of an ingredient are switched off while its tick is."""
        super().__init__(system)
        dataset = options.proportioning.dataset
        self._ticks = ticks
        self.choices: dict[str, Chooser] = {}
        self.heading("Amounts", "at least", "at most")
        for item in dataset.inputs:
            if item.kind == "ingredient" and item.is_choice:
                names = {name: name for name in dataset.tested.choices[item.key]}
                chooser = self.choices[item.key] = Chooser(
                    {"": "Automatic"} | names, spec.fixed.get(item.key)
                )
                chooser.chosen.connect(self.edited)
                self.add_row(item.key, Text(item.label), (chooser, 2))
            elif item.kind == "ingredient":
                self._add_ingredient(options, item, spec.limits.get(item.key, Limit()))
        proportions = [item for item in options.quantities.values() if item.kind == "proportion"]
        if proportions:
            self.heading("Proportions", "at least", "at most")
        for proportion in proportions:
            self.add_limit(proportion, spec.limits.get(proportion.key, Limit()))

    def read(self, spec: Specification) -> Specification:
        unavailable = [key for key, box in self._ticks.items() if not box.isChecked()]
        chosen = {key: it.currentData() for key, it in self.choices.items() if it.currentData()}
        return replace(spec, limits=spec.limits | self.limits(but=unavailable), fixed=spec.fixed | chosen)

    def _add_ingredient(self, options: DesignOptions, item: Input, limit: Limit) -> None:
        key, ends = item.key, options.proportioning.dataset.tested.ranges[item.key]
        box, label = self._ticks.get(key), Text(item.label)
        absent = box is not None and not box.isChecked()
        self.add_limit(options.quantities[key], Limit() if absent else limit, label)
        for editor, end in zip(self.editors[key], ends, strict=True):
            self.following_units(
                editor,
                lambda it, system, end=end: it.setPlaceholderText(  # type: ignore[misc]
                    units.plain(units.shown(item.unit, system).from_si(end), 3)
                ),
            )
        if box:
            for widget in (label, *self.editors[key]):
                widget.setEnabled(not absent)
                box.toggled.connect(widget.setEnabled)


class Extras(FieldGrid):
    """The user's own ingredients that are not in the data. They count only in yield, cost and GWP."""

    def __init__(self, options: DesignOptions, spec: Specification, system: units.System) -> None:
        super().__init__(system)
        if options.extras:
            self.heading("Your ingredients, at a fixed dose")
        for key, label in options.extras.items():
            field = Field(key=key, label=label, unit="kg/m3", low=0, high=500)
            self.add_number(field, spec.extras.get(key))

    def read(self, spec: Specification) -> Specification:
        return replace(spec, extras={key: dose for key in self.editors if (dose := self.values(key)[0])})
