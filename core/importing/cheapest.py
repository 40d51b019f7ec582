"""The cheapest explanation of a table: one candidate for each column, and one unit for its masses."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from itertools import combinations, product

from core.importing.candidates import Candidate, subjects_of
from core.importing.physics import Mixes, Physics
from core.importing.sample import Sample
from core.importing.usual_ranges import cost, costs
from core.materials.categories import AGGREGATE

_PAIRED = 4  # unknown columns, and candidates of each, that are tried two at a time


@dataclass(frozen=True)
class Explanation:
    picks: tuple[Candidate, ...]  # one for each subject
    mass_unit: str

    def with_picks(self, picks: dict[int, Candidate]) -> Explanation:
        return replace(self, picks=tuple(picks.get(at, pick) for at, pick in enumerate(self.picks)))


class Search:
    def __init__(self, sample: Sample) -> None:
        self.sample, self.subjects = sample, subjects_of(sample)
        self._physics = Physics(sample, self.subjects)
        self._mixes: dict[Explanation, Mixes] = {}
        self.as_headed = Explanation(tuple(it.candidates[0] for it in self.subjects), sample.mass_unit)
        self._unit_costs = {sample.mass_unit: 0.0} | self._other_mass_units()
        # For each unit of the masses that has a chance, the cheapest explanation; the cheapest first.
        self.by_mass_unit = [self._descended(self.as_headed)]
        # Unknown columns may have made up for a wrong unit, or may make up for what another leaves.
        has_unknown = any(
            not it.candidates[0].item and self._likely_amounts(at) for at, it in enumerate(self.subjects)
        )
        reach = self.cost(self.best) + cost("name" if has_unknown else "symbol")
        for unit in list(self._unit_costs)[1:]:
            starts = [replace(it, mass_unit=unit) for it in (self.as_headed, self.best)]
            if self.cost(start := min(starts, key=self.cost)) < reach:
                self.by_mass_unit = sorted([*self.by_mass_unit, self._descended(start)], key=self.cost)

    @property
    def best(self) -> Explanation:
        return self.by_mass_unit[0]

    def mixes(self, explanation: Explanation) -> Mixes:
        if explanation not in self._mixes:
            self._mixes[explanation] = self._physics.mixes(explanation.picks, explanation.mass_unit)
        return self._mixes[explanation]

    def cost(self, explanation: Explanation) -> float:
        return self._own_cost(explanation) + self._physics.cost(self.mixes(explanation))

    def ranked(self, explanation: Explanation, at: int, every: bool = False) -> list[tuple[float, Candidate]]:
        """A subject's candidates with the cost of each, the cheapest first, while the other picks stay.

        Unless `every`, those are passed over that cost more by themselves than the physics could make up for.
        """
        gain = math.inf if every else self._physics.most_gain(self.mixes(explanation), explanation.picks[at])
        hopeful = [it for it in self.subjects[at].candidates if it.cost <= explanation.picks[at].cost + gain]
        return sorted(
            ((self.cost(explanation.with_picks({at: it})), it) for it in hopeful), key=lambda it: it[0]
        )

    def _own_cost(self, explanation: Explanation) -> float:
        return self._unit_costs[explanation.mass_unit] + sum(it.cost for it in explanation.picks)

    def _other_mass_units(self) -> dict[str, float]:
        sample = self.sample
        columns = [it.columns[0] for it in self.subjects if it.candidates[0].shares_unit]
        if not columns or any(sample.use(it).unit_chosen for it in columns):
            return {}
        found = dict(costs("masses", sample.mass_unit if any(it.unit for it in columns) else ""))
        found.pop(sample.mass_unit, None)
        return found

    def _likely_amounts(self, at: int) -> list[Candidate]:
        """The bulk ingredients that fit an unknown column best by itself."""
        typical = self.subjects[at].columns[0].cells.typical
        bulk = [
            (it.usual.cost(typical), it)
            for it in self.subjects[at].candidates
            if it.usual and not it.usual.dose and it.shares_unit
        ]
        fitting = [it for misfit, it in bulk if not misfit and it.category in (*AGGREGATE, "cement", "water")]
        return sorted(fitting, key=lambda it: it.cost)[:_PAIRED]

    def _descended(self, explanation: Explanation) -> Explanation:
        """Changes the pick that gains most, or else those of two unknown columns, until nothing gains."""
        places = [at for at, it in enumerate(self.subjects) if len(it.candidates) > 1]
        unknown = [at for at in places if not self.subjects[at].candidates[0].item]
        while True:
            ranks = {at: [it for _, it in self.ranked(explanation, at)] for at in places}
            moves = [explanation, *(explanation.with_picks({at: ranks[at][0]}) for at in places)]
            if min(moves, key=self.cost) == explanation:
                weighed = [at for at in unknown if self._likely_amounts(at)][:_PAIRED]
                moves += [
                    explanation.with_picks(dict(zip(pair, picks, strict=True)))
                    for pair in combinations(weighed, 2)
                    for picks in product(*map(self._likely_amounts, pair))
                ]
            if (cheapest := min(moves, key=self.cost)) == explanation:
                return explanation
            explanation = cheapest
            for at in places:  # the other columns have their picks ranked already
                explanation = min(explanation, explanation.with_picks({at: ranks[at][0]}), key=self.cost)
