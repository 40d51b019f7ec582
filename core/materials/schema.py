"""What a material declares. Forms, templates, import and reports are built from it."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

from cattrs import override

from core.common import units
from core.common.cells import Blank
from core.materials.categories import ADDITION_KINDS, BINDER, CATEGORIES
from core.materials.specimens import SPECIMEN_KEY, specimen_text, specimen_volume

STRENGTH = "compressive_strength"  # the result that a class sets, and whose specimen is recorded
Value = float | str  # a number in SI units or a choice; NaN is a blank
Mix = Mapping[str, Value]
_RangeEnd = Annotated[float, override(omit_if_default=True)]  # JSON has no infinity


def in_sentence(label: str) -> str:
    """A label within a sentence, where MgO and GGBS keep their capitals."""
    return re.sub(r"\b[A-Z](?=[a-z]+\b)", lambda found: found[0].lower(), label)


def is_blank(value: Value) -> bool:
    return value == "" if isinstance(value, str) else math.isnan(value)


@dataclass(frozen=True, kw_only=True)
class Field:
    key: str
    label: str
    unit: str = ""
    symbol: str = ""
    aliases: tuple[str, ...] = ()
    help: str = ""
    low: _RangeEnd = -math.inf  # the possible range, not the tested one
    high: _RangeEnd = math.inf
    positive: bool = False  # 0 itself is impossible
    sieved: bool = False  # the size of an aggregate, which in the US is that of a sieve
    specimens: tuple[str, ...] = ()  # for the volume of a specimen: the shapes and sizes that it is chosen by

    def possible(self, value: Any) -> Any:
        """Whether a number, or each number of an array, can exist at all."""
        above = value > 0 if self.positive else value >= self.low
        return above & (value <= self.high) & (abs(value) < math.inf)

    def refusal(self, value: float, system: units.System = "SI") -> str:
        """Why an impossible number is refused."""
        unit = units.shown(self.unit, system)
        if value > self.high:
            rule = f"be at most {unit.after(unit.written(self.high))}"
        elif self.positive:
            rule = "be above 0"
        elif value < self.low:
            rule = f"be at least {unit.after(unit.written(self.low))}"
        else:
            rule = "be a finite number"
        return f"{self.label} must {rule}, not {unit.amount(value)}."

    def text(self, value: Value, system: units.System = "SI") -> str:
        """A value as typed, with its unit."""
        if is_blank(value):
            return Blank("not given")
        if isinstance(value, str):
            return specimen_text(value, system) if self.key == SPECIMEN_KEY else value
        if named := [it for it in self.specimens if math.isclose(specimen_volume(it), value, rel_tol=0.005)]:
            return specimen_text(named[0], system)
        if sieve := self.sieve_name(value, system):
            return f"{sieve} in"
        unit = units.shown(self.unit, system)
        return units.duration(value) if self.unit == "d" else unit.after(unit.written(value))

    def sieve_name(self, size: float, system: units.System) -> str:
        """As in "3/4" for an aggregate of 19 mm in US units; otherwise ""."""
        sieves = units.SIEVES.items() if self.sieved and system == "US" else ()
        return next((name for mm, name in sieves if abs(size / mm - 1) < 0.02), "")


@dataclass(frozen=True, kw_only=True)
class Input(Field):
    kind: Literal["ingredient", "property", "condition"]
    group: str = "Other inputs"  # the heading on the form
    choices: tuple[str, ...] = ()
    open_choices: bool = False  # any text is a choice, such as the name of a source
    of: tuple[str, ...] = ()  # the ingredients that a property describes
    goes_with: str = ""  # the choice of curing on which the tested values of a condition depend
    usual: Value | None = None  # the value of a condition that the user leaves out
    essential: bool = False  # no mix is without it, so a table must have the column
    category: str = ""  # of an ingredient that is given by mass: a key of CATEGORIES
    addition_kind: str = ""  # of an addition: a key of ADDITION_KINDS
    resembles: str = ""  # the ingredient of resources/ingredients.toml whose default figures it takes
    log: bool = False  # acts on a logarithmic scale, as age does
    symbol_in_header: bool = False  # a column headed by the label alone would be imported as a mass

    @property
    def is_choice(self) -> bool:
        return self.open_choices or bool(self.choices)

    @property
    def is_mass(self) -> bool:
        """Whether it is the mass of an ingredient in a cubic metre."""
        return self.kind == "ingredient" and self.unit == "kg/m3"


@dataclass(frozen=True, kw_only=True)
class Output(Field):
    ignores: tuple[str, ...] = ()  # it may use every other input
    rises_with: tuple[str, ...] = ()  # keys of inputs, or categories of ingredient
    falls_with: tuple[str, ...] = ()
    curve: str = ""  # the input that it is drawn against: age or cycles
    starts_at: float | None = None  # its value by definition where that input is 0
    between_labs: float = 0.0  # the standard deviation from one lab's materials to another's, as a share
    least_scatter: float = 0.0  # the standard deviation below which no test repeats, as a share
    standard: str = ""  # the test standard that classifies its results, such as "astm-c1202"

    def direction(self, key: str) -> int:
        return (key in self.rises_with) - (key in self.falls_with)


@dataclass(frozen=True, kw_only=True)
class DerivedFeature:
    """A feature for the models: weighted `sum` of inputs, times each of `times`, over a weighted sum.

    A term of a sum names an input, a kind of addition or a category. An input takes the weight of the first
    of these that names it.
    """

    key: str
    sum: dict[str, float]
    over: dict[str, float] = field(default_factory=dict)
    times: tuple[str, ...] = ()
    heated_at: str = ""  # the input with a heat treatment's temperature: the sum is then an equivalent age
    log: bool = False


@dataclass(frozen=True, kw_only=True)
class Ratio:
    """An input that is the mass of one group of raw materials over that of another."""

    key: str
    of: tuple[str, ...]
    over: tuple[str, ...] = ()  # none: by volume, of all the ingredients


@dataclass(frozen=True, kw_only=True)
class Material:
    id: str
    label: str
    description: str
    order: int  # its place on the Home page
    basis: str = ""  # what the amounts and ratios refer to
    binder: tuple[str, ...] = BINDER  # the categories that count in its water/binder
    opens_with: dict[str, float] = field(default_factory=dict)  # on the form, where the data tested it
    # A table is proposed as this material only if it has the `signature` keys, and its medians are `typical`.
    signature: tuple[str, ...] = ()
    typical: dict[str, list[float]] = field(default_factory=dict)
    inputs: tuple[Input, ...] = ()
    outputs: tuple[Output, ...] = ()
    derived: tuple[DerivedFeature, ...] = ()
    ratios: tuple[Ratio, ...] = ()  # how inputs that are ratios become masses
    chosen: dict[str, dict[str, str]] = field(default_factory=dict)  # the ingredient that each choice names

    @property
    def fields(self) -> dict[str, Field]:
        return {item.key: item for item in (*self.inputs, *self.outputs)}

    def input(self, key: str) -> Input:
        return {item.key: item for item in self.inputs}[key]

    def output(self, key: str) -> Output:
        return {item.key: item for item in self.outputs}[key]

    @property
    def derived_features(self) -> tuple[DerivedFeature, ...]:
        """`derived`, with each category replaced by the inputs that belong to it."""
        return tuple(
            replace(feature, sum=self._weights(feature.sum), over=self._weights(feature.over))
            for feature in self.derived
            if self._weights(feature.over) or not feature.over
        )

    def extended(self, inputs: Iterable[Input] = (), outputs: Iterable[Output] = ()) -> Material:
        """This material with columns of the user's own. Each replaces any field that has its key."""
        inputs, outputs = tuple(inputs), tuple(outputs)
        keys = {item.key for item in (*inputs, *outputs)}
        return replace(
            self,
            inputs=(*(item for item in self.inputs if item.key not in keys), *inputs),
            outputs=(*(item for item in self.outputs if item.key not in keys), *outputs),
        )

    def with_fields_of(self, other: Material) -> Material:
        """This material with the fields that only the other has."""
        return self.extended(
            [item for item in other.inputs if item.key not in self.fields],
            [item for item in other.outputs if item.key not in self.fields],
        )

    def _weights(self, terms: Mapping[str, float]) -> dict[str, float]:
        weights = {}
        for item in self.inputs:
            names = [name for name in (item.key, item.addition_kind, item.category) if name in terms]
            # A percentage that is headed "Pozzolan" has that category's name as its key, but is no member.
            lookalike = not item.category and item.key in (*CATEGORIES, *ADDITION_KINDS)
            if names and not item.is_choice and not lookalike:
                weights[item.key] = terms[names[0]]
        return weights


def blank_means_none(item: Input) -> bool:
    """Whether an input is an amount that a mix can do without.

    Air is there whether or not it was measured.
    """
    amount = item.kind == "ingredient" and not item.is_choice and item.usual is None
    return amount and not item.essential and bool(item.possible(0.0))


def in_categories(inputs: Iterable[Input], *categories: str) -> list[str]:
    """The keys of the ingredients that belong to any of these categories."""
    return [item.key for item in inputs if item.category in categories]
