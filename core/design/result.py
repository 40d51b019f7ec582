"""A finished design. It holds no model, and is stored as JSON."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any

import numpy as np
import pandas as pd
from cattrs import override

from core.codes.checks import MixLimit
from core.common.json_values import from_json, to_json
from core.common.text import listed
from core.common.units import System
from core.datasets.ranges import mix_of
from core.design.quantities import Kind, Quantity
from core.design.specification import Specification
from core.design.topsis import closeness
from core.materials.schema import Mix
from core.mixes.ingredients import Ingredient

DISTANCE, YIELD, LIQUID_DEVIATION, EFFECTIVE_RATIO = "#near", "#yield", "#wetness", "#effective"  # columns
OTHER_END = "#most"


def _table(columns: Any, _: Any) -> pd.DataFrame:
    cells = from_json(dict[str, list[Any]], columns)
    return pd.DataFrame({key: [np.nan if it is None else it for it in cells[key]] for key in cells})


def _as_list(kind: Any) -> Any:
    """Stores a dict as the list of its items, each of which has its own key."""
    return override(
        struct_hook=lambda items, _: {item.key: item for item in from_json(list[kind], items)},
        unstruct_hook=lambda items: to_json(list(items.values())),
    )


StoredTable = Annotated[
    pd.DataFrame, override(struct_hook=_table, unstruct_hook=lambda table: table.to_dict("list"))
]


@dataclass(frozen=True, kw_only=True)
class Requirement:
    key: str
    least: bool  # a lower limit
    specified: float
    required: float  # with the design code's margin, which is for the plant's scatter
    # For the model's error, so that it is met with the specified confidence.
    needs_margin: Annotated[bool, override(rename="assured")]
    source: str = ""  # the code or the class that sets it; "" for a typed limit
    code_specimen: str = ""  # that `specified` is on, where a code sets it; `required` is on that of the data
    workability: bool = False  # it is on the fresh mix
    at_other_end: bool = False  # the upper of two limits, which is hardest elsewhere in a range of conditions

    @property
    def result(self) -> str:
        """The column of its prediction, under the conditions at which it is hardest to meet."""
        return self.key + OTHER_END * self.at_other_end

    @property
    def sign(self) -> int:
        return 1 if self.least else -1

    def column(self, name: str) -> str:
        """The name of its "margin" or "chance" column in `Design.mixes`."""
        return f"{self.key}#{name}" if self.least else f"{self.key}#{name}_below"


@dataclass(frozen=True, kw_only=True)
class Production:
    """The record of the mix that a design adjusts. Strengths are in MPa, on the specimen as tested."""

    tests: int
    mean: float  # today
    sd: float
    date: str  # of the latest casting, in ISO 8601; "" without dates
    specified: float
    recent: tuple[tuple[str, str, float], ...]  # the date, sample and result of its last tests
    not_judged: str = ""  # what those leave out, as in "2 void results and 1 retest"


@dataclass(frozen=True, kw_only=True, eq=False)
class Design:
    """Each table has its columns under the keys of `quantities`, in SI units. A mix is known by its index."""

    dataset: str
    material: str  # its label
    simulated: bool
    spec: Specification
    goals: tuple[str, ...]  # the objectives that were not switched off
    quantities: Annotated[dict[str, Quantity], _as_list(Quantity)]
    requirements: tuple[Requirement, ...]
    mixes: StoredTable  # the front; also `key#low` and `key#high` of each output, `#yield` and `#air`
    # `mixes` has the share of solids in each solution as `#solids:KEY`.
    masses: StoredTable  # kg/m3 of each raw material; no columns where the masses are unknown
    tested: StoredTable  # measured, at equal yield
    history: StoredTable  # hypervolume and spacing by generation
    evaluations: int
    current: StoredTable = field(default_factory=pd.DataFrame)  # the user's own mix, if any, in one row
    ingredients: Annotated[dict[str, Ingredient], _as_list(Ingredient)] = field(
        default_factory=dict
    )  # as priced
    bases: dict[str, str] = field(default_factory=dict)  # what each input that is a ratio means
    cautions: tuple[str, ...] = ()  # to be read before using a mix
    notes: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()  # the data and the model
    credit: str = ""  # of published data
    methods: str = ""
    references: tuple[str, ...] = ()
    mix_limits: tuple[MixLimit, ...] = ()  # `mixes` has each one's `columns`
    unchecked: tuple[str, ...] = ()  # what the class asks for and the design cannot show
    specimen: str = ""  # that strengths are on; "" where it is unknown
    specimen_assumed: bool = False
    air_entrained: bool = False
    air_loss: float = 0.0  # per cent of the strength, taken off for air that the data does not cover
    production: Production | None = None
    first_trial: bool = False  # none of its tests are the user's, so it aims at the required mean itself
    # The strength curve under its conditions: the strength at each EFFECTIVE_RATIO.
    curve: StoredTable = field(default_factory=pd.DataFrame)
    k_values: dict[str, float] = field(default_factory=dict)  # of that curve, by the addition's label
    # Unused: 0.1.0 and 0.2.0 stored it.
    options: Annotated[Any, override(omit_if_default=True, struct_hook=lambda *_: None)] = None

    @property
    def searched(self) -> bool:
        """Whether its mixes are the front of a search."""
        return not self.history.empty

    @cached_property
    def ranked(self) -> pd.DataFrame:
        """The mixes with their `#closeness`, best first."""
        goals = [self.spec.goals[key] for key in self.goals]
        values = self.mixes[list(self.goals)].to_numpy(float)
        found = closeness(values, [goal.weight for goal in goals], [goal.most for goal in goals])
        return self.mixes.assign(**{"#closeness": found}).iloc[np.argsort(-found, kind="stable")]

    @property
    def inputs(self) -> list[Quantity]:
        return [item for item in self.quantities.values() if item.kind in ("ingredient", "setting")]

    @cached_property
    def axes(self) -> list[Quantity]:
        """What can be plotted, the objectives first."""
        items = [self.quantities[key] for key in dict.fromkeys([*self.goals, *self.quantities])]
        items = [it for it in items if it.kind != "setting" and not it.is_choice and it.key in self.mixes]
        return [it for it in items if it.key in self.goals or self.mixes[it.key].fillna(0).ne(0).any()]

    @cached_property
    def passing_mixes(self) -> pd.DataFrame:
        """The tested mixes that met the strength, the durability and the class required."""
        with_margin = [it for it in self.requirements if it.needs_margin and not it.workability]
        met = pd.Series(bool(with_margin), self.tested.index)
        for requirement in with_margin:
            met &= requirement.sign * (self.tested[requirement.key] - requirement.required) >= 0
        for limit in self.mix_limits:
            if limit.by_code:
                met &= limit.check(self.tested).shortfall <= 0
        return self.tested[met]

    def peers(self, index: int) -> pd.DataFrame:
        """The passing mixes that are like this proposal in having fibre or none."""
        passing = self.passing_mixes
        return (
            passing[(passing["#fibre"] > 0) == (self.mixes["#fibre"][index] > 0)]
            if "#fibre" in passing
            else passing
        )

    @property
    def normalised_weights(self) -> dict[str, float]:
        """The weights of the objectives, adding up to 1."""
        weights = {key: self.spec.goals[key].weight for key in self.goals}
        return {key: weight / (sum(weights.values()) or 1) for key, weight in weights.items()}

    def used(self, index: int) -> list[Ingredient]:
        return [it for key, it in self.ingredients.items() if self.masses[key][index] > 0]

    def needs_entrainer(self, index: int) -> bool:
        """Whether a mix has entrained air, and no dose of air entrainer from the data."""
        return self.air_entrained and not any(it.category == "air_entrainer" for it in self.used(index))

    def of_kind(self, kind: Kind) -> list[Quantity]:
        return [item for item in self.quantities.values() if item.kind == kind]

    def hardest_text(self, result: str, index: int, system: System) -> str:
        """Where in the range of conditions a result is least favourable, as in ", at -5 °C"; else ""."""
        mix = self.mixes.loc[index]
        values = [
            it.text(mix[name], system) for it in self.inputs if (name := f"{result}#at:{it.key}") in mix
        ]
        return f", at {listed(values)}" if values else ""

    def rank(self, index: int) -> int:
        return int(self.ranked.index.get_loc(index)) + 1

    def mix(self, index: int) -> Mix:
        return mix_of(self.mixes.loc[index], self.inputs)

    def weighted(self, weights: Mapping[str, float]) -> Design:
        return replace(self, spec=self.spec.weighted(weights))
