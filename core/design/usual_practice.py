"""Concrete as people make it: few additions, real amounts and, if ordinary, water and stone for the slump."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from core.codes import aci_211
from core.codes.checks import Check, own_limit, range_checks
from core.datasets.column_names import SUPERPLASTICISER
from core.design.problem import DesignProblem
from core.design.specification import SLUMP, Limit
from core.materials.categories import POWDER
from core.mixes.proportions import total_key

_SOURCE = "Usual practice"
_USUAL_SLUMP = 87.5  # mm, where none is asked for
_MOST_WATER = 1.06  # times what the slump takes: more would give the next class
_STONE = (0.9, 1.04)  # times the volume by ACI 211.1, which allows a tenth less for pumping
_INSIDE = 0.004  # a repaired amount is this share inside its limits, so that rounding keeps it there


@dataclass(frozen=True)
class _Share:
    """An ingredient is left out, or is between these shares of the powder."""

    key: str
    place: int  # in the amounts
    low: float
    high: float


class UsualPractice:
    """A limit that the user typed replaces the usual one. The user's own mixes widen it."""

    def __init__(self, problem: DesignProblem) -> None:
        self._problem, proportioning = problem, problem.proportioning
        self._powder = np.isin(proportioning.keys, proportioning.in_categories(*POWDER))
        self._waters = np.isin(proportioning.keys, proportioning.in_categories("water"))
        self._stones = np.isin(proportioning.keys, proportioning.in_categories("coarse_aggregate"))
        densities = [proportioning.densities.get(key, np.inf) for key in proportioning.keys]
        self._stone_per_kg = self._stones / np.array(densities)  # m3
        dataset = problem.dataset
        own = dataset.included[proportioning.by_mass].groupby(dataset.mixes).median().dropna()
        self._own = proportioning.amounts(own[:0] if dataset.provenance.published else own)
        searched = [it.key for it in problem.variables if it.key in proportioning.by_mass]
        additions = [
            key for key in proportioning.in_categories("addition", "filler") if key in proportioning.by_mass
        ]
        rules = proportioning.rules
        reducers = proportioning.in_categories("water_reducer") if rules.ordinary else []
        self._shares = [
            self._share(key)
            for key in (*additions, *reducers)
            if key in searched and not self._is_limited(key)
        ]
        self._additions = np.isin(proportioning.keys, additions)
        lows = {it.key: it.low for it in problem.variables} | problem.fixed
        self._required = np.array(
            [key in additions and float(lows.get(key, 0)) > 0 for key in proportioning.keys]
        )
        self._required |= [
            problem.limits.get(f"{key}_share", Limit()).low is not None for key in proportioning.keys
        ]
        self._most_additions = max(problem.spec.additions or rules.additions or 1, int(self._required.sum()))
        self._strong = np.array(
            [
                key in reducers and bool(SUPERPLASTICISER.search(it.label))
                for key, it in proportioning.ingredients.items()
            ]
        )
        self._plain = np.isin(proportioning.keys, reducers) & ~self._strong
        ends, predicted = problem.code.slump, SLUMP in (*problem.limits, *problem.unpredicted)
        # Without a slump to aim for, the user's own mixes are known to be castable.
        self.sets_water = (
            rules.ordinary
            and not predicted
            and bool(ends or (dataset.provenance.published and not self._is_limited("water")))
        )
        slump = (ends[0] + (ends[1] or ends[0])) / 2 if ends else _USUAL_SLUMP
        self._water = aci_211.mixing_water(problem.spec.concrete, slump, problem.air.entrained)
        self.stone_volume = self._stone_volume(searched) if rules.ordinary else ()

    def checks(self, amounts: np.ndarray) -> list[Check]:
        found, powder = [], amounts @ self._powder
        if self._additions.sum() > self._most_additions:
            limit = own_limit("additions", "Additions in the mix", "count", _SOURCE, least=False)
            found.append(Check(limit, (amounts > 0) @ self._additions.astype(float), self._most_additions))
        for it in self._shares:
            share = 100 * amounts[:, it.place] / np.where(powder > 0, powder, np.nan)
            label = f"{self._problem.proportioning.ingredients[it.key].label}, of the powder"
            limit = own_limit(f"{it.key}_dose", label, "%", _SOURCE)
            found += range_checks(limit, share, 100 * it.low * (share > 0), 100 * it.high * (share > 0))
        if self.sets_water:
            source, needed = "ACI 211.1, less the admixture's saving", self._water_for_slump(amounts)
            for key, water in (("water", needed), ("most_water", _MOST_WATER * needed)):
                limit = own_limit(key, "Water for the slump", "kg/m3", source, least=key == "water")
                found.append(Check(limit, amounts @ self._waters, water))
        if self.stone_volume:
            limit = own_limit("stone", "Coarse aggregate, of the volume", "%", "ACI 211.1")
            found += range_checks(
                limit, 100 * amounts @ self._stone_per_kg, *(100 * it for it in self.stone_volume)
            )
        return found

    def nearest(self, amounts: np.ndarray, free: np.ndarray) -> np.ndarray:
        """The amounts, with those that are `free` brought within the limits.

        A search would seldom hit them.
        """
        amounts = amounts.copy()
        sizes = np.where(self._additions, np.where(self._required, np.inf, amounts), -1)
        ranks = np.argsort(np.argsort(-sizes, axis=1, kind="stable"), axis=1)
        amounts[self._additions & free & (ranks >= self._most_additions)] = 0
        for it in self._shares:
            is_powder = self._powder[it.place]
            rest = amounts @ self._powder - is_powder * amounts[:, it.place]
            low, high = (
                rest * share / (1 - is_powder * share)
                for share in (it.low * (1 + 5 * _INSIDE), it.high * (1 - _INSIDE))
            )
            amounts[:, it.place] = amounts[:, it.place].clip(low, high) * (amounts[:, it.place] >= low / 2)
        if self.sets_water:
            needed = self._water_for_slump(amounts)
            _scale(amounts, self._waters & free, self._waters, needed, _MOST_WATER * needed)
        if self.stone_volume:
            _scale(amounts, self._stones & free, self._stone_per_kg, *self.stone_volume)
        return amounts

    def _is_limited(self, key: str) -> bool:
        limits = self._problem.spec.limits
        return any(limits.get(name, Limit()) != Limit() for name in (key, f"{key}_share"))

    def _share(self, key: str) -> _Share:
        proportioning = self._problem.proportioning
        item, place = proportioning.ingredients[key], proportioning.keys.index(key)
        kind = item.addition_kind or ("pozzolan" if item.category == "addition" else item.category)
        low, *highs = proportioning.rules.shares.get(key) or proportioning.rules.shares[kind]
        high = highs[-1] if self._problem.basis.is_high_strength else highs[0]
        own = self._own[:, place] / (self._own @ self._powder)
        own = np.quantile(own[own > 0], [0.25, 0.75]) if (own > 0).any() else np.array([np.inf, 0])
        return _Share(key, place, min(low / 100, own[0]), min(max(high / 100, own[1]), 0.9))

    def _water_for_slump(self, amounts: np.ndarray) -> np.ndarray:
        powder = np.maximum(amounts @ self._powder, 1e-9)
        saving = aci_211.water_saving(
            100 * (amounts @ self._plain) / powder, 100 * (amounts @ self._strong) / powder
        )
        return np.asarray(self._water * (1 - saving))

    def _stone_volume(self, searched: list[str]) -> tuple[float, ...]:
        """Its least and most in m³; none for a mortar, or where the user limits an aggregate's total."""
        proportioning = self._problem.proportioning
        stones, sands = (proportioning.in_categories(it) for it in ("coarse_aggregate", "fine_aggregate"))
        totals = [
            names[0] if len(names) == 1 else total_key(it)
            for it, names in (("coarse_aggregate", stones), ("fine_aggregate", sands))
        ]
        if not (set(stones) & set(searched) and set(sands) & set(searched)) or any(
            map(self._is_limited, totals)
        ):
            return ()
        usual = aci_211.stone_volume(self._problem.spec.concrete) * np.array(_STONE)
        tested = proportioning.amounts(self._problem.dataset.included) @ self._stone_per_kg
        if len(self._own) or np.nanquantile(tested, 0.9) < usual[0] or np.nanquantile(tested, 0.1) > usual[1]:
            own = np.nanquantile(tested[tested > 0], [0.1, 0.9])
            return min(usual[0], own[0]), max(usual[1], own[1])
        return tuple(usual)


def usual_practice(problem: DesignProblem) -> UsualPractice | None:
    proportioning = problem.proportioning
    applies = proportioning.rules.ordinary or proportioning.rules.additions
    return UsualPractice(problem) if applies and proportioning.has_paste else None


def _scale(amounts: np.ndarray, free: np.ndarray, weights: np.ndarray, low: Any, high: Any) -> None:
    """Scales the free amounts, in place, until the weighted sum of all is within its limits."""
    total, movable = amounts @ weights, amounts @ (weights * free)
    change = np.clip(total, np.multiply(low, 1 + _INSIDE), np.multiply(high, 1 - _INSIDE)) - total
    amounts[:, free] *= 1 + np.divide(change, movable, out=np.zeros(len(total)), where=movable > 0)[:, None]
