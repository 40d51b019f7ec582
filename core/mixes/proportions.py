"""From a mix as it is typed to the masses in a cubic metre, and what follows from those."""

from __future__ import annotations

from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from core.materials.categories import ACTIVATOR, ADDITION_KINDS, AGGREGATE, CATEGORIES, LIQUID, POWDER
from core.materials.schema import Input, Material, Ratio, in_sentence
from core.mixes.air import AIR_KEY, USUAL_AIR, gives_air
from core.mixes.ingredient_library import FACTORS, IngredientLibrary
from core.mixes.ingredients import Factor, Ingredient, absolute_volume, mass_keys, weighted_sum
from core.mixes.solutions import Columns, Solution, solution


def total_key(category: str) -> str:
    """The key of the summed mass of a category, as in "total_fine_aggregate"."""
    return f"total_{category}"


@dataclass(frozen=True)
class Proportioning:
    material: Material
    inputs: tuple[Input, ...]  # those of the material that the mixes give
    library: IngredientLibrary
    air: float = USUAL_AIR  # where it is not an input
    extras: Mapping[str, float] = field(default_factory=dict)

    @cached_property
    def by_mass(self) -> list[str]:
        """The inputs that are masses."""
        return mass_keys(self.inputs)

    @cached_property
    def raw(self) -> dict[str, tuple[str, ...]]:
        """Each input that stands for raw materials, with those that go when it is 0."""
        held = {item.key for item in self.inputs}
        found = {ratio.key: ratio.of for ratio in self.material.ratios if ratio.key in held}
        return found | {key: (key,) for key in self.by_mass}

    @cached_property
    def keys(self) -> list[str]:
        """The raw materials that a mix may hold."""
        salts = [key for names in self.material.chosen.values() for key in names.values()]
        found = [*(key for keys in self.raw.values() for key in keys), *salts, *self.extras]
        if self.material.ratios:
            found.sort(key=lambda key: self.library.get(key).category not in POWDER)
        return list(dict.fromkeys(found))

    @cached_property
    def densities(self) -> dict[str, float]:
        return self.library.factors("density")

    def in_categories(self, *categories: str) -> list[str]:
        return [key for key, item in self.ingredients.items() if item.category in categories]

    @cached_property
    def ingredients(self) -> dict[str, Ingredient]:
        return {key: self.library.get(key) for key in self.keys}

    @cached_property
    def binders(self) -> list[str]:
        """The ingredients that count in water/binder."""
        return self.in_categories(*self.material.binder)

    @cached_property
    def solutions(self) -> dict[str, Solution]:
        resembled = {item.key: item.resembles for item in self.inputs}
        return {key: solution(key, resembled.get(key, "")) for key in self.in_categories(ACTIVATOR)}

    @cached_property
    def aggregate_totals(self) -> dict[str, list[str]]:
        """The keys of the aggregates, by the key of their total, for each category that has several."""
        found = {total_key(category): self.in_categories(category) for category in AGGREGATE}
        return {key: members for key, members in found.items() if len(members) > 1}

    def meant_by(self, key: str, named: Container[str]) -> list[str]:
        """The ingredients that a typed key stands for. `named` are all the keys that were typed.

        Alone, `sand` or `coarse_aggregate` stands for its whole category.
        """
        for category in AGGREGATE:
            members = self.in_categories(category)
            if key == CATEGORIES[category].usual and members:
                rest = [member for member in members if member == key or member not in named]
                return [key] if key in members and rest != members else rest
        return [key]

    def air_content(self, rows: pd.DataFrame) -> pd.Series:
        return pd.Series(self._air(rows), rows.index)

    def masses(self, rows: pd.DataFrame) -> pd.DataFrame:
        """As typed where the inputs are masses. Ratios give the masses that fill a cubic metre."""
        return pd.DataFrame(self.amounts(rows), rows.index, self.keys)

    def amounts(self, rows: pd.DataFrame) -> np.ndarray:
        """`masses` as an array, with a column for each of `keys`."""
        if self.material.ratios:
            given = rows[self.by_mass].astype(float).assign(**self.extras)
            return self._solved(rows, given).join(given)[self.keys].to_numpy(float)
        extras = np.tile([self.extras[key] for key in self.keys[len(self.by_mass) :]], (len(rows), 1))
        return np.hstack([rows[self.by_mass].to_numpy(float), extras])

    def summed(self, amounts: np.ndarray, keys: Container[str]) -> np.ndarray:
        """Each mix's mass of these ingredients, in kg/m³."""
        return amounts[:, [key in keys for key in self.keys]].sum(axis=1)

    def without_solution_water(self, rows: Columns, amounts: np.ndarray) -> np.ndarray:
        """`amounts`, with only the dry solids of each solution."""
        dry = amounts.copy()
        for key, item in self.solutions.items():
            dry[:, self.keys.index(key)] *= item.solids_share(rows)
        return dry

    def water(self, rows: Columns, amounts: np.ndarray) -> np.ndarray:
        """Each mix's water in kg/m³, with that in its solutions."""
        in_solutions = self.summed(amounts - self.without_solution_water(rows, amounts), self.solutions)
        return self.summed(amounts, self.in_categories("water")) + in_solutions

    def binder_masses(self, rows: Columns, amounts: np.ndarray) -> dict[str, np.ndarray]:
        """Each mix's kg/m³ of cement, of water and of each kind of addition."""
        kinds = {
            key: it.addition_kind or "pozzolan" if it.category == "addition" else it.category
            for key, it in self.ingredients.items()
        }
        return {
            name: self.summed(amounts, [key for key, kind in kinds.items() if kind == name])
            for name in ("cement", *ADDITION_KINDS)
        } | {"water": self.water(rows, amounts)}

    def totals(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Each mix's volume (m³), total masses, water/binder, cost, GWP and shares of additions."""
        return pd.DataFrame(self.total_arrays(rows, self.amounts(rows)), rows.index)

    def total_arrays(self, rows: pd.DataFrame, amounts: np.ndarray) -> dict[str, np.ndarray]:
        """`totals` as arrays, for rows whose `amounts` are known."""

        def summed(keys: list[str]) -> np.ndarray:
            return self.summed(amounts, keys) if keys else np.full(len(rows), np.nan)

        binder, dry = summed(self.binders), self.without_solution_water(rows, amounts)
        water = self.water(rows, amounts) if self.in_categories(*LIQUID) else np.nan
        binder[binder == 0] = np.nan
        found = {
            "volume": weighted_sum(amounts, 1 / self._factors["density"]) + self._air(rows) / 100,
            "total_mass": summed(self.keys),
            "binder": binder,
            "water_binder": water / binder,
            "cost": weighted_sum(dry, self._factors["price"]),
            "gwp": weighted_sum(dry, self._factors["gwp"]),
        }
        found |= {key: summed(members) for key, members in self.aggregate_totals.items()}
        return found | {key: 100 * summed(added) / binder for key, added in self.additions.items()}

    @cached_property
    def _factors(self) -> dict[Factor, np.ndarray]:
        """A figure for each of `keys`, with NaN where it is unknown."""
        return {
            factor: np.array([self.library.factor(item, factor) for item in self.ingredients.values()], float)
            for factor in FACTORS
        }

    def _air(self, rows: pd.DataFrame) -> np.ndarray:
        known = AIR_KEY in rows and gives_air(self.material)
        given = rows[AIR_KEY].to_numpy(float) if known else np.full(len(rows), np.nan)
        return np.where(np.isnan(given), self.air, given)

    @cached_property
    def additions(self) -> dict[str, list[str]]:
        """The replacement shares, by key, each with the binders that it counts."""
        binders = [key for key in self.binders if key in self.by_mass]
        added = [key for key in binders if self.library.get(key).category != "cement"]
        shares = {f"{key}_share": [key] for key in added if len(binders) > 1}
        return ({"replacement": added} if 1 < len(added) < len(binders) else {}) | shares

    def basis(self, ratio: Ratio) -> str:
        def named(keys: tuple[str, ...]) -> str:
            labels = [key if key in self.material.chosen else self.library.get(key).label for key in keys]
            return " + ".join(in_sentence(label) for label in labels)

        if not ratio.over:
            return f"Volume of {named(ratio.of)} over the volume of all the ingredients"
        return f"Mass of {named(ratio.of)} over mass of {named(ratio.over)}"

    def _solved(self, rows: pd.DataFrame, given: pd.DataFrame) -> pd.DataFrame:
        """Each ratio is a linear equation in the masses, and the volume is the last one."""
        ratios, chosen = self.material.ratios, self.material.chosen
        slots = list(dict.fromkeys(key for ratio in ratios for key in (*ratio.of, *ratio.over)))
        names = {
            key: rows[key].map(chosen[key]) if key in chosen else pd.Series(key, rows.index) for key in slots
        }
        volume_per_kg = np.column_stack([1 / names[key].map(self.densities).to_numpy(float) for key in slots])
        known, filled = np.nan_to_num(volume_per_kg), 1 - self.air_content(rows).to_numpy() / 100
        left, right = np.zeros((len(rows), len(slots), len(slots))), np.zeros((len(rows), len(slots)))
        for place, ratio in enumerate(ratios):
            value = rows[ratio.key].to_numpy(float) if ratio.key in rows else np.zeros(len(rows))
            value = value / (100 if self.material.input(ratio.key).unit == "%" else 1)
            of, over = np.isin(slots, ratio.of), np.isin(slots, ratio.over)
            if ratio.over:
                left[:, place] = of - value[:, None] * over
            else:
                left[:, place], right[:, place] = of * np.nan_to_num(volume_per_kg, nan=1.0), value * filled
        left[:, -1], right[:, -1] = known, 1 - absolute_volume(given, self.air_content(rows), self.densities)
        masses = np.full(right.shape, np.nan)
        solvable = np.asarray(np.isfinite(left).all(axis=(1, 2)))
        solvable[solvable] = np.abs(np.linalg.det(left[solvable])) > 1e-18
        masses[solvable] = np.linalg.solve(left[solvable], right[solvable, :, None])[..., 0].round(6) + 0.0
        masses[((masses < 0) | ((masses > 0) & np.isnan(volume_per_kg))).any(axis=1)] = np.nan
        solved = pd.DataFrame(masses, rows.index, slots)
        for key, salts in chosen.items():
            for salt in salts.values():
                solved[salt] = solved[key] * (names[key] == salt)
        return solved
