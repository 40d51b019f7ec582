"""What a choice of candidates costs as a whole: how far its mixes are from concrete."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from core.importing.candidates import Candidate, Subject
from core.importing.masses import masses_from_shares
from core.importing.relations import replaced_by
from core.importing.sample import Sample
from core.importing.unit_names import PER_BATCH, SHARES, units_for
from core.importing.usual_ranges import cost, ranges
from core.materials.categories import AGGREGATE, CATEGORIES, POWDER
from core.materials.registry import glossary_input
from core.materials.schema import STRENGTH, Input
from core.mixes.ingredients import defaults
from core.mixes.mass_balance import FULL_VOLUME, ROCK_DENSITY
from core.mixes.strength_curve import usual_strength

_YOUNGEST = 3  # days: before this, strength depends too much on temperature and cement to be checked
# What remains in a table that is read right: of the volume in m³, and of the logarithm of strength.
_LEAST_SCATTER = {"volume": 0.003, "strength": 0.08}
_MOST_ROWS, _FEWEST_ROWS = 150, 5  # of a table, and of those that use an ingredient
_MAIN = ("cement", "water", "sand", "coarse_aggregate")


@dataclass
class Mixes:
    """A table's mixes under one choice of candidates."""

    misfit: float = 0.0
    scatters: dict[str, float] = field(default_factory=dict)  # by the keys of _LEAST_SCATTER
    medians: dict[str, float] = field(default_factory=dict)  # by the names in resources/usual_ranges.toml
    masses: dict[int, np.ndarray] = field(default_factory=dict)  # in kg/m³, by the place of the subject


class Physics:
    def __init__(self, sample: Sample, subjects: Sequence[Subject]) -> None:
        self._sample, self._subjects, self._densities = sample, subjects, defaults("density")
        weighed = {
            it.columns[0]: at for at, it in enumerate(subjects) if any(c.category for c in it.candidates)
        }
        minor = [it for it in weighed if sample.use(it).key not in _MAIN]
        pairs = ((it, replaced_by(it, list(weighed))) for it in minor)
        self._replacing = [(weighed[one], weighed[other]) for one, other in pairs if other]
        blank = [np.isnan(it.cells.numbers) for it in sample.masses if sample.use(it).key in _MAIN]
        self._rows = ~np.any([np.zeros(sample.size, bool), *(it for it in blank if it.mean() < 0.8)], axis=0)
        usable = np.flatnonzero(self._rows | (not self._rows.any()))
        sparse = [usable[it.cells.amounts[usable] > 0][:_FEWEST_ROWS] for it in weighed]
        self._rows = np.unique(np.concatenate([usable[:: 1 + len(usable) // _MOST_ROWS], *sparse]))
        self._names = {
            it: sample.name_of(it.item)
            for subject in subjects
            for it in subject.candidates
            if it.item and not it.category
        }
        self._supplied = sample.mapping.supplied - {sample.use(it.columns[0]).key for it in subjects}
        self._scales = {name: unit.scale for name, unit in units_for(glossary_input("cement")).items()}
        mixes = len(np.unique(np.array([sample.total(it) for it in CATEGORIES]), axis=1).T)
        self._weights = {"volume": min(mixes - 1, 10) / 2, "strength": min(mixes - 1, 30) / 3}
        self._as_headed = self.mixes([it.candidates[0] for it in subjects], sample.mass_unit).scatters

    def cost(self, mixes: Mixes) -> float:
        """A reading under which volume and strength scatter less than as the headers are written gains."""
        changes = (
            self._weights[name] * math.log(scatter / self._as_headed.get(name, scatter))
            for name, scatter in mixes.scatters.items()
        )
        return mixes.misfit + sum(changes)

    def most_gain(self, mixes: Mixes, pick: Candidate) -> float:
        """About the most that the physics could gain by another pick in this one's place, or come close
        to.
        """
        gains = (
            self._weights[name] * math.log(it / _LEAST_SCATTER[name]) for name, it in mixes.scatters.items()
        )
        return (
            mixes.misfit
            + min(sum(gains), cost("symbol" if pick.plain and pick.item else "words"))
            + cost("close")
        )

    def mixes(self, picks: Sequence[Candidate], mass_unit: str) -> Mixes:
        found = Mixes(self._cost_of_keys(picks), masses=self._masses(picks, mass_unit))
        # Grams are those of a batch, which has nothing per cubic metre in it.
        guessed = {it.unit for it in picks if it.category and not it.plain and not it.shares_unit}
        if any("/m3" in it or "/yd3" in it for it in guessed) if mass_unit == PER_BATCH else "g" in guessed:
            found.misfit = math.inf
        if not found.masses:
            return found
        totals = dict.fromkeys(CATEGORIES, np.zeros(len(self._rows)))
        volume = totals["water"]
        for at, masses in found.masses.items():
            totals[picks[at].category] = totals[picks[at].category] + masses
            volume = volume + masses / self._density(picks[at])
        held = {picks[at].category for at in found.masses}
        whole = all(held & set(group) for group in (POWDER, AGGREGATE, ("water", "activator")))
        if mass_unit == PER_BATCH and (whole or not held & set(AGGREGATE)):
            scale = FULL_VOLUME / np.maximum(volume, 1e-12)
            found.masses = {at: masses * scale for at, masses in found.masses.items()}
            totals = {name: masses * scale for name, masses in totals.items()}
        else:
            found.medians["volume"] = filled = _median(volume)
            shortfall = ranges("mixes")["volume"].cost(min(filled, FULL_VOLUME)) if whole else 0
            # A table may list its sand and not its stone.
            found.misfit += shortfall if held >= set(AGGREGATE) else min(shortfall, cost("one_aggregate"))
            found.misfit += ranges("mixes")["volume"].cost(max(filled, FULL_VOLUME))
            found.scatters |= {"volume": _scatter(volume, "volume")} if whole else {}
        found.misfit += cost("incomplete") * (not whole or mass_unit == PER_BATCH)
        with np.errstate(all="ignore"):
            self._judge_amounts(found, picks, totals, held)
            self._judge_strength(found, picks, totals)
        return found

    def _cost_of_keys(self, picks: Sequence[Candidate]) -> float:
        sample = self._sample
        keys = [it.item.key for it in picks if it.item and it.item.key]
        taken = [it.item.key for it in picks if it.item and it.item.key and it.choice]
        if any(keys.count(key) > 1 for key in taken):
            return math.inf
        held = {*keys, *self._supplied}
        lacking = sum(it.essential and it.key not in held for it in sample.base.inputs)
        untested = not (sample.is_for_prediction or sample.is_custom) and not any(
            it.role == "result" for it in picks
        )
        groups = [
            [POWDER if it.category in POWDER else it.category for it in (picks[a], picks[b])]
            for a, b in self._replacing
        ]
        apart = sum(one != other for one, other in groups if one and other) / max(len(groups), 1) ** 0.5
        missing = cost("lacking") * lacking + cost("no_result") * untested
        return missing * (not sample.table.of_record) + cost("replacing") * apart

    def _masses(self, picks: Sequence[Candidate], mass_unit: str) -> dict[int, np.ndarray]:
        scale = self._scales[mass_unit]
        weighed = {at: it for at, it in enumerate(picks) if it.category and it.values.size}
        names = {
            at: "cement" if it.item and it.item.key == "cement" else str(at) for at, it in weighed.items()
        }
        amounts = {
            names[at]: it.values[0, self._rows] * (scale if it.shares_unit else 1)
            for at, it in weighed.items()
        }
        shares = {names[at]: SHARES[it.unit] for at, it in weighed.items() if it.unit in SHARES}
        totals = {names[at]: it.covers for at, it in weighed.items() if it.covers}
        if shares or totals:
            categories = {names[at]: it.category for at, it in weighed.items()}
            amounts |= masses_from_shares(amounts, categories, self._sample.material.binder, shares, totals)
        return {
            at: np.where(amounts[names[at]] > 0, amounts[names[at]], 0)
            for at in weighed
            if weighed[at].values.any()
        }

    def _density(self, pick: Candidate) -> float:
        name = pick.item.resembles or pick.item.key if isinstance(pick.item, Input) else ""
        return self._densities.get(name, ROCK_DENSITY)

    def _judge_amounts(
        self, found: Mixes, picks: Sequence[Candidate], totals: dict[str, np.ndarray], held: set[str]
    ) -> None:
        powder = totals["cement"] + totals["addition"] + totals["filler"]
        water, (sand, stone) = totals["water"] + totals["activator"], (totals[it] for it in AGGREGATE)
        has_binder = "cement" in held or {"addition", "activator"} <= held
        for at, masses in found.masses.items():
            if (own := picks[at].usual) and not picks[at].covers and (has_binder or not own.dose):
                found.misfit += own.cost_of(masses / powder if own.dose else masses)
            # Shares that leave no room for the cement.
            found.misfit += cost("impossible") * (
                picks[at].unit in SHARES and has_binder and not masses.any()
            )
        is_mortar = "fine_aggregate" in held and "coarse_aggregate" not in held
        figures = {
            "water_in_mortar" if is_mortar else "water": water,
            "binder": powder * has_binder,
            "cement": totals["cement"],
            "water_binder": water / powder * has_binder,
            "sand_share": sand / (sand + stone) * (stone > 0),
        }
        for name, values in figures.items():
            found.medians[name] = median = _median(values)
            found.misfit += ranges("mixes")[name].cost(median) if name in ranges("mixes") else 0
        found.misfit += cost("no_sand") * ("coarse_aggregate" in held and "fine_aggregate" not in held)

    def _judge_strength(
        self, found: Mixes, picks: Sequence[Candidate], totals: dict[str, np.ndarray]
    ) -> None:
        sample, named = (
            self._sample,
            {self._names[it]: at for at, it in enumerate(picks) if it in self._names},
        )
        if STRENGTH not in named or not (strengths := picks[named[STRENGTH]].values).size:
            return
        own_ages = picks[named["age"]].values if "age" in named else sample.days_between_dates
        ages = (
            np.full(sample.size, 28.0)
            if own_ages is None or not own_ages.size
            else np.nan_to_num(np.ravel(own_ages), nan=28)
        )
        columns = self._subjects[named[STRENGTH]].columns
        ages = np.array([np.full(sample.size, at) if (at := sample.use(it).at) else ages for it in columns])
        ages = ages[:, self._rows]
        expected = usual_strength(totals["cement"], totals["addition"], totals["water"], ages) / np.where(
            ages >= _YOUNGEST, 1, np.nan
        )
        ratios = (strengths[:, self._rows] / expected).ravel()
        if len(ratios := ratios[ratios > 0]):
            found.medians |= {"strength_ratio": _median(ratios), STRENGTH: _median(expected.ravel())}
            found.misfit += ranges("mixes")["strength_ratio"].cost(found.medians["strength_ratio"])
            found.scatters["strength"] = _scatter(np.log(ratios), "strength")
        else:  # a reading gains nothing by escaping the check
            found.misfit += cost("unchecked")


def _median(values: np.ndarray) -> float:
    """Of those above 0; NaN if there are none."""
    used = np.sort(values[(values > 0) & (values < math.inf)])
    return float(used[(len(used) - 1) // 2]) if len(used) else math.nan


def _scatter(values: np.ndarray, name: str) -> float:
    """The standard deviation, with the outer twentieth on each side drawn in."""
    ordered, edge = np.sort(values), len(values) // 20
    return math.hypot(float(ordered.clip(ordered[edge], ordered[-1 - edge]).std()), _LEAST_SCATTER[name])
