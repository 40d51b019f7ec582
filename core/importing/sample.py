"""Some rows of a table under the mapping that its headers give: what its candidates are judged on."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from core.importing import relations, vocabulary
from core.importing.dates import ages_between, read_dates
from core.importing.header_matching import looks_measured, may_be_amount
from core.importing.headers import normalised_name
from core.importing.mapping import ColumnUse, Mapping, is_choice, mass_category
from core.importing.own_columns import is_category
from core.importing.reasons import Why
from core.importing.row_specimens import RowSpecimens
from core.importing.table import Column, Table
from core.importing.unit_names import BULK_UNITS, LOADS, US, units_for
from core.importing.usual_ranges import UsualRange, cost, costs, ranges, usual, usual_amount
from core.materials.categories import ADMIXTURE, AGGREGATE, BINDER, CATEGORIES, POWDER
from core.materials.registry import glossary_input
from core.materials.schema import STRENGTH, Field, Material
from core.mixes.strength_curve import usual_strength

_LEAST_BULK = 15  # kg/m³
_CUBE_FACE = 22_500  # mm², for a load whose specimen is not known yet
_SUMS = (
    BINDER,
    POWDER,
    AGGREGATE,
    ("water", "activator"),
    (*POWDER, "water"),
    (*POWDER, *AGGREGATE),
    tuple(CATEGORIES),
)


class Sample:
    def __init__(self, table: Table, mapping: Mapping, base: Material, is_for_prediction: bool) -> None:
        self.table, self.mapping, self.base, self.is_for_prediction = (
            table.sample,
            mapping,
            base,
            is_for_prediction,
        )
        self.material, self.fields, self.keys = mapping.material, mapping.fields, mapping.keys
        self.is_custom, self.size = not base.fields, len(self.table.rows)
        self.is_american = any(use.unit in US for use in mapping.uses.values())
        self.results = [it for it in self.table.columns if self.use(it).role == "result" and it.cells.typical]
        self.masses = [it for it in self.table.columns if self.category(it) and it.cells.typical]
        self.categories = {self.category(it) for it in self.masses}
        self._own_keys = self.material.fields.keys() - base.fields.keys()
        self.has_age = "age" in mapping.supplied
        bulk = Counter(self.use(it).unit for it in self.masses if self.category(it) not in ADMIXTURE)
        self.mass_unit = next((unit for unit, _ in bulk.most_common() if unit in BULK_UNITS), "kg/m3")

    def use(self, column: Column) -> ColumnUse:
        return self.mapping.uses[column.index]

    def category(self, column: Column) -> str:
        return mass_category(self.fields.get(self.use(column).key))

    def is_open(self, column: Column) -> bool:
        """Whether its use is neither the user's choice nor asked about already."""
        return not self.use(column).chosen and column.index not in self.mapping.in_doubt

    def is_own(self, item: Field) -> bool:
        return item.key in self._own_keys and not mass_category(item)

    def lacks_category(self, column: Column) -> bool:
        """Whether it is a bulk mass of the user's own material, without which its water/binder would be
        wrong.
        """
        has_ratio = self.categories & set(BINDER) and self.categories & {"water", "activator"}
        like_masses = (
            any(column.unit == it.unit for it in self.masses) and column.cells.typical >= _LEAST_BULK
        )
        return bool(
            self.is_custom
            and self.use(column).guessed
            and self.use(column).role == "ingredient"
            and has_ratio
            and like_masses
            and may_be_amount(column)
            and not vocabulary.total_named(column.words)
        )

    def is_keyed(self, column: Column) -> bool:
        """Whether it is an input of a table to predict whose headers are the keys, which stand for SI
        units.
        """
        keys = [
            (it.header, self.use(it).key) for it in self.table.columns if self.use(it).key in self.base.fields
        ]
        return self.is_for_prediction and column not in self.results and all(a == b for a, b in keys)

    is_category = staticmethod(is_category)
    may_be_amount = staticmethod(may_be_amount)

    def name_of(self, item: Field) -> str:
        """The key under which resources/usual_ranges.toml lists a field."""
        return (
            (vocabulary.result_named(item.label) or "")
            if self.is_own(item) and item.unit == "MPa"
            else item.key
        )

    def usual(self, item: Field) -> UsualRange | None:
        name = self.name_of(item)
        if "coarse_aggregate" in self.categories and (with_stone := usual(f"{name}_with_stone", self.base)):
            return replace(ranges()[name], usual=with_stone.usual, spread=with_stone.spread)
        if vocabulary.has("any_admixture", item.label) and "water_reducer" not in self.categories:
            return usual_amount(glossary_input("superplasticiser"))
        known = not self.is_own(item) or name != item.key or item.key in ("age", STRENGTH)
        return usual_amount(item) or (usual(name, self.base) if known and not is_choice(item) else None)

    def values(self, column: Column, item: Field, unit: str, as_written: bool = False) -> np.ndarray:
        """In SI units if the column is in this one. Blank and negative cells are NaN, or for a mass 0."""
        offered, cells = units_for(item), column.cells
        values = offered[unit].to_si(cells.numbers)
        for own in set(cells.units) & offered.keys() - {""}:
            values = np.where(cells.units == own, offered[own].to_si(cells.numbers), values)
        if unit in LOADS:
            areas = RowSpecimens(self.table, self.mapping).areas(self.use(column).specimen)
            values = values / np.nan_to_num(areas, nan=_CUBE_FACE)
        if mass_category(item):
            return np.nan_to_num(values / offered[unit].scale if as_written else values).clip(0)
        return values if item.low < 0 and not item.positive else np.where(cells.numbers > 0, values, np.nan)

    def total(self, *categories: str) -> np.ndarray:
        """Of the masses that are written in the table's common unit."""
        members = [it for it in self.masses if self.category(it) in categories]
        amounts = (
            it.cells.amounts for it in members if self.use(it).unit in BULK_UNITS and not self.use(it).covers
        )
        return sum(amounts, np.zeros(self.size))

    @cached_property
    def days_between_dates(self) -> np.ndarray | None:
        columns = {self.use(it).key: it.cells for it in self.table.columns}
        if not {"date", "test_date"} <= columns.keys():
            return None
        dates = (read_dates(columns[key], self.mapping.date_order) for key in ("date", "test_date"))
        return ages_between(*dates).to_numpy()

    def cost_of_share(self, column: Column) -> float:
        """Masses are worked out: a dose from the powder, the cement as what an addition leaves of the
        binder.
        """
        amounts, cement, powder = column.cells.amounts, self.total("cement"), self.total(*POWDER)
        used = (amounts > 0) & (powder > 0)
        doses, steps = np.unique((100 * amounts[used] / powder[used]).round(2)), np.unique(amounts[used])
        of_binder = len(np.unique((cement + amounts).round())) < 0.6 * len(np.unique(cement.round()))
        if of_binder or 2 * len(doses) <= len(steps):
            return cost("worked_out")
        return -cost("close") * (len(steps) > 2 and not (steps % 2.5).any())

    @cached_property
    def _derived(self) -> set[Column]:
        """The unknown columns that follow from the inputs, or from unknown columns to their left."""
        unknown = [it for it in self.table.columns if self.use(it).why is Why.UNKNOWN and it.cells.numeric]
        terms = [it.cells.amounts for it in self._inputs if it.cells.numeric]
        terms += [total for group in (*_SUMS, *zip(CATEGORIES)) if (total := self.total(*group)).any()]
        found = set()
        for column in unknown:
            if relations.follows_from(column, terms[:60], multiples=not may_be_amount(column)):
                found.add(column)
            else:
                terms.append(column.cells.amounts)
        return found

    def is_derived(self, column: Column) -> bool:
        return self.use(column).why is Why.UNKNOWN and column in self._derived

    @cached_property
    def _inputs(self) -> list[Column]:
        return [it for it in self.table.columns if self.use(it).role in ("ingredient", "condition")]

    @cached_property
    def _numeric(self) -> list[Column]:
        return [it for it in self.table.columns if it.cells.typical and self.use(it).role != "id"]

    @cached_property
    def _named_results(self) -> list[Column]:
        return [it for it in self.results if not self.use(it).guessed]

    def is_further_result(self, column: Column) -> bool:
        """Whether an unknown column of a lab's table was measured, by its place and its numbers."""
        idle = self.mapping.is_record or self.is_for_prediction or self.use(column).why is not Why.UNKNOWN
        if idle or any(
            vocabulary.has(it, column.words) for it in ("outcome", "other_quantity", "worked_out")
        ):
            return False
        return self.measured(column) > cost("close") and not (
            self.is_derived(column) or self.follows_result(column)
        )

    def follows_result(self, column: Column) -> bool:
        named = vocabulary.names_input(column.words) or self.use(column).key == "age"
        others = [it for it in self._named_results if column not in self.results and not named]
        return column.cells.numeric and any(relations.in_disguise(column, it) for it in others[:4])

    def measured(self, column: Column) -> float:
        """The natural logarithm of the odds that a column was measured, and not set."""
        use, cells, results = self.use(column), column.cells, self._named_results
        if (
            not cells.numeric
            or (use.key in self.base.fields and use.role != "result")
            or self.category(column)
        ):
            return costs("measured")["named_input"]
        distinct, named = len(np.unique(cells.numbers[~np.isnan(cells.numbers)])), column in results
        # A symbol such as CS may be no result at all, so the results begin at the first that has a name.
        first = next(
            (it for it in results if len(normalised_name(it.words)) > 3), results[-1] if results else None
        )
        place = np.sign(column.index - first.index) if first and not named else 0
        many = distinct > max(5, 0.6 * min(cells.count, 100))
        holds = {
            "named_result": named or looks_measured(column),
            "named_input": not named and vocabulary.names_input(column.words),
            "named_outcome": not named and vocabulary.has("outcome", column.words),
            "weighed": not named
            and bool(column.unit)
            and may_be_amount(column)
            and column.unit in BULK_UNITS,
            "after_results": place > 0,
            "before_results": place < 0,
            "last": not results and [column] == self._numeric[-1:],
            "few_values": not named and distinct <= max(3, min(cells.count, 100) / 6),
            "many_values": many,
            "ticks": set(cells.bare) == {1} and cells.count >= 4,
            "many_zeros": not named and (cells.numbers == 0).mean() > 0.2,
            "varies_in_replicates": many
            and not named
            and relations.varies_in_replicates(column, self._inputs),
            "follows_result": self.follows_result(column),
        }
        return float(sum(costs("measured")[name] for name, held in holds.items() if held))

    def explains(self, column: Column) -> bool:
        """Whether the result depends on a column, beyond the inputs and the study."""
        result = max(
            self.results[:8] or self._numeric[-1:],
            key=lambda it: (self.use(it).key == STRENGTH, it.cells.count),
            default=column,
        )
        outcome = vocabulary.has("outcome", column.words) and not column.cells.numeric
        if result is column or outcome or not (column.cells.numeric or is_category(column)):
            return False
        with np.errstate(all="ignore"):
            known = [
                np.log(usual_strength(self.total("cement"), self.total("addition"), self.total("water"), 28))
            ]
            known += [np.log(it.cells.numbers) for it in self._inputs if self.use(it).key == "age"]
            known += [] if self.days_between_dates is None else [np.log(self.days_between_dates)]
        for other in (*self._inputs, *(it for it in self.table.columns if self.use(it).key == "study")):
            if other.cells.numeric and other in self._inputs:
                known.append(other.cells.amounts)
            else:
                known += list(pd.get_dummies(other.cells.texts.ffill()).to_numpy(float).T)
        return relations.explains(column, result, known)
