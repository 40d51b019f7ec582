"""One line of the table of ingredients."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

from PyQt5.QtWidgets import QLineEdit, QWidget

from core.common import units
from core.common.errors import InputError
from core.materials.categories import ACTIVATOR, category_and_kind, category_choices
from core.mixes.ingredient_library import (
    FACTORS,
    FIELDS,
    GRAVITY,
    OWN_SOURCE,
    WATER_DENSITY,
    IngredientLibrary,
)
from core.mixes.ingredients import Ingredient, Price, SourcedValue
from ui.widgets.inputs import Chooser, NumberEdit
from ui.widgets.text import Text, set_role, tooltip


class IngredientRow:
    def __init__(
        self, item: Ingredient, label: str, library: IngredientLibrary, used: bool, system: units.System
    ) -> None:
        """An unknown value is highlighted if the current dataset has the ingredient (`used`)."""
        self.item, self._label, self._library, self._used = item, label, library, used
        self._per = library.price_unit(system)
        self._scales = {"density": WATER_DENSITY if system == "US" else 1, "price": 1, "gwp": 1}
        fields = FIELDS | ({"density": GRAVITY} if system == "US" else {})
        self.category = Chooser(
            category_choices() | {"": "None of these"}, item.addition_kind or item.category
        )
        self.numbers = {
            name: NumberEdit(replace(fields[name], label=f"{label}: {FACTORS[name]}")) for name in FACTORS
        }
        self.sources = {name: QLineEdit() for name in FACTORS}
        self._shown: dict[str, str] = {}
        for name, editor in self.numbers.items():
            sourced = getattr(item, name)
            value = sourced and (
                library.price_per(item, self._per) if name == "price" else sourced.value / self._scales[name]
            )
            editor.set_value(math.nan if value is None else value)
            self._shown[name] = editor.text()
            set_role(editor, "warning" if value is None and used else "")
            editor.setFixedWidth(68)
            editor.setPlaceholderText("unknown")
            editor.textEdited.connect(lambda _, name=name: self._typed(name))
            self.sources[name].setMaxLength(300)
            self.sources[name].setText(sourced.source if sourced else "")
            self.sources[name].setToolTip(tooltip(self.sources[name].text()))
            self.sources[name].setCursorPosition(0)
        self.category.setFixedWidth(160)
        if (price := item.price) and (price.per, price.currency) != (self._per, library.currency):
            stored = f"Stored as {units.plain(price.value)} {price.currency}/{price.per}."
            lacking = "" if self._shown["price"] else " It takes a density or an exchange rate to convert it."
            self.numbers["price"].setToolTip(tooltip(stored + lacking))

    @property
    def cells(self) -> list[QWidget]:
        basis = "\nPrice and GWP of dry solids" if self.item.category == ACTIVATOR else ""
        label = Text(self._label + basis, "" if self._used else "muted")
        label.setFixedWidth(170)
        density, price, gwp = ((self.numbers[name], self.sources[name]) for name in FACTORS)
        return [label, self.category, *density, *price, *gwp]

    def read(self) -> Ingredient:
        category, kind = category_and_kind(self.category.currentData())
        changes: dict[str, Any] = {"category": category, "addition_kind": kind}
        for name, editor in self.numbers.items():
            sourced, source = getattr(self.item, name), self.sources[name].text().strip() or OWN_SOURCE
            try:
                value = editor.value() * self._scales[name]
            except InputError:
                set_role(editor, "error")
                editor.setFocus()
                raise
            if editor.text() == self._shown[name]:
                changes[name] = sourced and replace(sourced, source=source)
            elif math.isnan(value):
                changes[name] = None
            elif name == "price":
                changes[name] = Price(value, source, self._per, self._library.currency)
            else:
                changes[name] = SourcedValue(value, source)
        return replace(self.item, **changes)

    def _typed(self, name: Any) -> None:
        """Replaces the cited source, which does not apply to a value that the user typed."""
        sourced = getattr(self.item, name)
        if self.sources[name].text() == (sourced.source if sourced else ""):
            self.sources[name].setText(OWN_SOURCE)
        set_role(self.numbers[name], "")
