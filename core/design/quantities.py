"""Everything that a specification can aim for or limit.

A key is that of an ingredient, an output or a value computed from the masses. `compressive_strength@7` is an
output at another age (or number of cycles). `time_to_compressive_strength@30` is the age at which it is 30.
"""

from __future__ import annotations

import difflib
import math
from collections.abc import Container
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from core.common import units
from core.common.cells import BLANK, cell
from core.common.errors import InputError
from core.materials.categories import CATEGORIES, LIQUID
from core.materials.schema import Field, Input, Value, in_sentence, is_blank
from core.mixes.ingredient_library import GWP_NOTE

if TYPE_CHECKING:
    from core.design.proportioning import DatasetProportioning

Kind = Literal["ingredient", "setting", "output", "time", "total", "proportion"]


@dataclass(frozen=True, kw_only=True)
class Quantity(Field):
    kind: Kind
    is_choice: bool = False
    most: bool = False  # whether it is usually maximised
    output: str = ""  # the key of the output whose model predicts it
    along: str = ""  # the input that the output varies along, such as age
    number: float | None = None  # after the "@"
    number_unit: str = ""

    def name(self, system: units.System = "SI") -> str:
        if self.number is None:
            return self.label
        number = self.number_field.text(self.number, system)
        return f"{self.label} {'of' if self.kind == 'time' else 'at'} {number}"

    @property
    def number_field(self) -> Field:
        label = "The strength to reach" if self.kind == "time" else f"The {self.along}"
        return Field(key=self.key, label=label, unit=self.number_unit, positive=True)

    @property
    def inline_label(self) -> str:
        """Its label within a sentence, where MgO and GWP keep their capitals."""
        return in_sentence(self.label)

    def title(self, system: units.System = "SI") -> str:
        return self.axis_unit(system).titled(self.name(system))

    def axis_unit(self, system: units.System) -> units.Unit:
        return units.UNITS["h"] if self.kind == "time" else units.shown(self.unit, system)

    def heading(self, system: units.System = "SI") -> str:
        return self.name(system) if self.kind == "time" else self.title(system)

    def value_text(self, value: Value, system: units.System = "SI") -> str:
        """The value as text, without the unit that `heading` gives. A time is in hours or days."""
        unit = units.shown(self.unit, system)
        if isinstance(value, str) or is_blank(value):
            return value if isinstance(value, str) else BLANK
        if self.kind == "time":
            return units.duration(value, 2)
        if self.kind == "proportion" and not self.unit:
            return cell(value, 3)
        if self.kind in ("ingredient", "setting"):
            return units.plain(unit.from_si(value), 5 if unit.scale == 1 else 4)
        return unit.number(value)

    def at(self, number: float) -> Quantity:
        return replace(self, key=f"{self.key}@{units.plain(number, 9)}", number=units.plain(number, 9).value)


def available_quantities(proportioning: DatasetProportioning) -> dict[str, Quantity]:
    """The dataset's quantities by key, without any "@". A user's own column overrides a computed value."""
    dataset, found = proportioning.dataset, []
    for item in dataset.outputs:
        held = {other.key: other for other in dataset.inputs_for(item.key)}
        along = held.get(item.curve) if item.curve not in dataset.tested.fixed else None
        output = replace(
            _from_field(item, "output"),
            most=item.key not in proportioning.rules.lower_is_better,
            output=item.key,
        )
        found.append(replace(output, along=along.key, number_unit=along.unit) if along else output)
    found += [
        _time_to(it)
        for it in found
        if it.most and it.number_unit == "d" and dataset.material.output(it.key).direction(it.along) >= 0
    ]
    if not proportioning.why_no_masses:
        found += [item for item in _mass_quantities(proportioning) if item.key not in dataset.material.fields]
    found += [
        _from_field(item, "ingredient" if item.kind == "ingredient" else "setting") for item in dataset.inputs
    ]
    return {item.key: item for item in found}


def quantity(known: dict[str, Quantity], key: str) -> Quantity:
    base, at, number = key.rpartition("@") if key not in known and "@" in key else (key, "", "")
    if base not in known:
        names = [name for name, item in known.items() if item.kind != "setting"]
        sentences = [f"This data has no '{base}' to design for."]
        if close := difflib.get_close_matches(base, names, 1):
            sentences.append(f"Did you mean {close[0]}?")
        raise InputError(" ".join([*sentences, f"It has: {', '.join(names)}."]), key, name="unknown_quantity")
    item = known[base]
    if at and not item.along:
        raise InputError(
            f"{item.label} does not change with age in this data, so no age can be given.",
            key,
            name="result_has_no_age",
        )
    if item.kind == "time" and not at:
        raise InputError(
            f"{item.label} needs the strength to reach, as in {base}@30.", key, name="time_needs_strength"
        )
    return replace(item, key=key, number=float(number)) if at else item


def quantity_key(proportioning: DatasetProportioning, key: str, named: Container[str]) -> str:
    """The key of the quantity that a typed key stands for: `sand` alone is the total of several sands."""
    members = proportioning.meant_by(key, named)
    totals = [total for total, summed in proportioning.aggregate_totals.items() if summed == members]
    return totals[0] if totals else members[0] if len(members) == 1 else key


def _time_to(output: Quantity) -> Quantity:
    time = Quantity(
        key=f"time_to_{output.key}", label=f"Time to {output.inline_label}", kind="time", unit="d"
    )
    return replace(time, positive=True, output=output.key, along=output.along, number_unit=output.unit)


def _from_field(item: Field, kind: Kind) -> Quantity:
    names = "key", "label", "unit", "help", "low", "high", "positive", "specimens"
    kept = {name: getattr(item, name) for name in names}
    return Quantity(kind=kind, is_choice=isinstance(item, Input) and item.is_choice, **kept)


def _mass_quantities(proportioning: DatasetProportioning) -> list[Quantity]:
    def make(key: str, label: str, unit: str, kind: Kind = "proportion", high: float = math.inf) -> Quantity:
        return Quantity(key=key, label=label, unit=unit, kind=kind, low=0, high=high)

    found = [
        make("cost", "Cost", f"{proportioning.library.currency}/m³", "total"),
        replace(make("gwp", "GWP", "kg CO₂e/m³", "total"), help=GWP_NOTE),
    ]
    if binders := proportioning.binders:
        names = ", ".join(proportioning.library.get(key).label for key in binders)
        if proportioning.in_categories(*LIQUID) and not proportioning.material.ratios:
            water = " The water in the solutions counts." if proportioning.solutions else ""
            found.append(
                replace(make("water_binder", "Water / binder", "", high=5), help=f"Binder: {names}.{water}")
            )
        found.append(replace(make("binder", "Binder", "kg/m3"), help=f"{names}."))
    for key, members in proportioning.aggregate_totals.items():
        items = [proportioning.ingredients[member] for member in members]
        summed = make(key, f"{CATEGORIES[items[0].category].label}, total", "kg/m3")
        found.append(replace(summed, help=f"{', '.join(item.label for item in items)}."))
    found.append(make("total_mass", "Total mass", "kg/m3"))
    for key, added in proportioning.additions.items():
        label = f"{proportioning.library.get(added[0]).label} share" if len(added) == 1 else "Cement replaced"
        found.append(replace(make(key, label, "%", high=100), help="As a share of the binder, by mass."))
    return found
