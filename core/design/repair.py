"""Turns any point of the search into a mix that can be weighed out and that fills a cubic metre."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from core.design.castability import Castability
from core.design.problem import DesignProblem
from core.design.specification import Limit
from core.materials.categories import AGGREGATE, POWDER
from core.mixes.ingredients import absolute_volume


class MixRepair:
    def __init__(self, problem: DesignProblem, castability: Castability) -> None:
        self.problem, proportioning = problem, problem.proportioning
        self.keys = [variable.key for variable in problem.variables]
        self._low, self._high, self._step, self._min_dose = (
            np.array([getattr(variable, name) for variable in problem.variables], float)
            for name in ("low", "high", "step", "min_dose")
        )
        self._practice, self._activators = castability.practice, castability.activators
        self._corrects_yield = not proportioning.why_no_masses and not proportioning.material.ratios
        if not self._corrects_yield:
            return
        self._mass = np.isin(self.keys, proportioning.by_mass)
        self._binder, self._water = self._among(*POWDER), self._among("water")
        self._aggregate, self._stone = self._among(*AGGREGATE), self._among("coarse_aggregate")
        self._places = np.array(self.keys)[:, None] == np.array(proportioning.keys)  # of variables in amounts
        densities = proportioning.densities
        self._specific_volumes = self._mass / np.array([densities.get(key, np.inf) for key in self.keys])
        empty_mix = self._rows(np.zeros((1, len(self.keys))))
        masses, air = proportioning.masses(empty_mix), proportioning.air_content(empty_mix)
        self._free_volume = 1 - absolute_volume(masses, air, densities).iloc[0]
        self._fixed = masses.iloc[0]
        self._fixed_binder = self._fixed[proportioning.binders].sum()
        self._fixed_water = proportioning.water(problem.fixed, masses.to_numpy())[0]
        self._solution_water = np.zeros(len(self.keys))  # kg in a kg of each variable
        for key in proportioning.solutions.keys() & self.keys:
            share = proportioning.solutions[key].solids_share(problem.fixed)
            self._solution_water[self.keys.index(key)] = 1 - share

    def _among(self, *categories: str) -> np.ndarray:
        return np.isin(self.keys, self.problem.proportioning.in_categories(*categories))

    def rows(self, points: np.ndarray) -> pd.DataFrame:
        """The mixes at repaired points, with every input of the dataset."""
        return self._rows(self._rounded(self._low + points * (self._high - self._low)))

    def unrounded_rows(self, points: np.ndarray) -> pd.DataFrame:
        return self._rows(self._low + points * (self._high - self._low))

    @property
    def least_used(self) -> np.ndarray:
        return np.asarray((self._min_dose / (self._high - self._low)).clip(0, 1))

    def points(self, rows: pd.DataFrame) -> np.ndarray:
        """The mixes as points of the search, outside the unit cube if they break an ingredient's limit."""
        columns = [
            rows[it.key].map({name: place for place, name in enumerate(it.choices)})
            if it.choices
            else rows[it.key]
            for it in self.problem.variables
        ]
        return np.nan_to_num((np.column_stack(columns).astype(float) - self._low) / (self._high - self._low))

    def repair(self, points: np.ndarray) -> np.ndarray:
        values = self._rounded(self._low + np.clip(points, 0, 1) * (self._high - self._low))
        if self._corrects_yield:
            # As in proportioning by hand, the aggregate takes up the difference; the paste only if it cannot.
            for place, group in enumerate((self._aggregate, self._mass, self._aggregate)):
                values = self._with_water_in_limits(self._with_activators_in_ratio(values))
                values, held = self._with_totals_in_limits(self._with_usual_practice(values))
                if place == 0 and self._practice and self._practice.stone_volume:
                    held |= self._stone
                values = self._rounded(self._scaled_to_yield(values, group & ~held))
        return (values - self._low) / (self._high - self._low)

    def _rounded(self, values: np.ndarray) -> np.ndarray:
        values = np.where(values < self._min_dose, self._min_dose * (values >= self._min_dose / 2), values)
        return np.clip(np.round(np.round(values / self._step) * self._step, 9), self._low, self._high)

    def _scaled(self, values: np.ndarray, group: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """With the amounts in `group` scaled to the `wanted` total of each mix."""
        total = values @ group
        scale = np.divide(wanted, total, out=np.ones(len(total)), where=total > 0)
        return self._rounded(np.where(group, values * scale[:, None], values))

    def _with_usual_practice(self, values: np.ndarray) -> np.ndarray:
        if not self._practice:
            return values
        usual = self._practice.nearest(
            self._fixed.to_numpy() + values @ self._places, self._places.any(axis=0)
        )
        return self._rounded(np.where(self._places.any(axis=1), usual @ self._places.T, values))

    def _with_activators_in_ratio(self, values: np.ndarray) -> np.ndarray:
        """Scales the activators into their tested ratios, which may be too narrow to hit by chance."""
        for ratio in self._activators:
            of, over = np.isin(self.keys, ratio.of), np.isin(self.keys, ratio.over)
            free, fixed = values @ of, self._fixed[ratio.of].sum()
            below = values @ over + self._fixed[ratio.over].sum()
            wanted = np.clip(free, ratio.low * below - fixed, ratio.high * below - fixed)
            values = self._scaled(values, of, wanted)
        return values

    def _with_water_in_limits(self, values: np.ndarray) -> np.ndarray:
        """Brings the water within the limits on water / binder, which a search would seldom hit by chance."""
        limit = self.problem.limits.get("water_binder", Limit())
        if limit == Limit() or self._water.sum() != 1:
            return values
        binder, step = values @ self._binder + self._fixed_binder, self._step[self._water]
        other_water = values @ self._solution_water + self._fixed_water
        least = np.ceil(((limit.low or 0) * binder - other_water) / step - 1e-9) * step
        most = np.floor(((limit.high or np.inf) * binder - other_water) / step + 1e-9) * step
        water = np.clip(values @ self._water, least, most)
        return np.clip(np.where(self._water, water[:, None], values), self._low, self._high)

    def _with_totals_in_limits(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Brings each total of several aggregates within its limits. Also marks the amounts at a limit."""
        held = np.zeros(values.shape, bool)
        for key, members in self.problem.proportioning.aggregate_totals.items():
            limit, group = self.problem.limits.get(key, Limit()), np.isin(self.keys, members)
            if limit == Limit() or not group.any():
                continue
            fixed = sum(float(self.problem.fixed.get(member, 0)) for member in members)
            low, high = (limit.low or 0) - fixed, (limit.high or np.inf) - fixed
            wanted = np.clip(values @ group, low, high)
            values = self._scaled(values, group, wanted)
            values[np.arange(len(values)), (values * group).argmax(axis=1)] += wanted - values @ group
            held |= group & ((wanted <= low) | (wanted >= high))[:, None]
        return np.clip(values, self._low, self._high), held

    def _scaled_to_yield(self, values: np.ndarray, group: np.ndarray) -> np.ndarray:
        """Scales the ingredients in `group` until each mix fills a cubic metre."""
        least = np.where(values > 0, np.maximum(self._low, self._min_dose), self._low)
        for _ in range(4):  # an ingredient that reaches its limit leaves the rest to the others
            gap = (self._free_volume - values @ self._specific_volumes)[:, None]
            free = group & np.where(gap > 0, values < self._high, values > least) & (np.abs(gap) > 5e-4)
            scalable = (values * free) @ self._specific_volumes
            growth = np.divide(gap, scalable[:, None], out=np.zeros_like(gap), where=scalable[:, None] > 0)
            values = np.clip(values * (1 + free * growth), least, self._high)
        return values

    def _rows(self, values: np.ndarray) -> pd.DataFrame:
        columns: dict[str, object] = dict(self.problem.fixed)
        for variable, column in zip(self.problem.variables, values.T, strict=True):
            columns[variable.key] = (
                np.array(variable.choices)[column.astype(int)] if variable.choices else column
            )
        return mix_table(self.problem, columns, len(values))


def mix_table(problem: DesignProblem, columns: Mapping[str, Any], count: int) -> pd.DataFrame:
    """`count` mixes with every input of the dataset, from a value or an array for each.

    The properties of an unused ingredient, such as fibre length, are as the data has them: blank or 0.
    """
    table = {item.key: columns[item.key] for item in problem.dataset.inputs}
    for item in problem.dataset.inputs:
        if described := [np.broadcast_to(table[key], count) > 0 for key in item.of if key in table]:
            ends = np.array(
                [problem.dataset.tested.without[item.key], table[item.key]],
                object if item.is_choice else float,
            )
            table[item.key] = ends[np.any(described, axis=0).astype(int)]
    return pd.DataFrame(table, range(count))
