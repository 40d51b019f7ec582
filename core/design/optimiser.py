"""From a checked specification and trained models to a design."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from core.common import units
from core.common.errors import InputError
from core.common.progress import Progress
from core.datasets.defaults import complete_mix
from core.design.air_plan import STRENGTH_LOSS
from core.design.constraints import constraints_of
from core.design.evaluator import MixEvaluator
from core.design.infeasibility import explain_infeasibility
from core.design.neighbours import comparable_mixes
from core.design.nsga3 import POPULATION, Nsga3Result, search, thinned, unbeaten
from core.design.polish import polished
from core.design.problem import DesignProblem
from core.design.repair import MixRepair, mix_table
from core.design.result import EFFECTIVE_RATIO, YIELD, Design
from core.design.skill import with_skilled_outputs
from core.design.specification import SLUMP
from core.materials.schema import STRENGTH, Mix
from core.prediction.extrapolation import extrapolation_warnings
from core.prediction.predictor import Predictor

MAX_INITIAL_POINTS = 600
_BY_CHANCE = 0.05  # of a total: a smaller gain on the polished mixes is owed to a step in the model
MAX_TESTED = 3000  # mixes to compare with and to draw


class Designer:
    def __init__(self, problem: DesignProblem, predictor: Predictor) -> None:
        problem = with_skilled_outputs(problem, predictor)
        self.problem, self.predictor = problem, predictor
        self.evaluator = MixEvaluator(problem, predictor)
        self.repairer = MixRepair(problem, self.evaluator.castability)
        self.constraints = constraints_of(self.evaluator)
        tested = comparable_mixes(problem, self.evaluator.proportions)
        self._tested = tested.sample(min(len(tested), MAX_TESTED), random_state=0, ignore_index=True)

    def design(
        self,
        progress: Progress,
        system: units.System = "SI",
        watch: Callable[[Callable[[], Design]], object] | None = None,
    ) -> Design:
        """The Pareto front as a design, without cautions and notes. Raises Infeasible if it is empty.

        After each generation that has a front, `watch` is given a function that returns the design so far.
        """

        def result(evaluated: pd.DataFrame, outcome: Nsga3Result) -> Design:
            history = pd.DataFrame({"hypervolume": outcome.hypervolume, "spacing": outcome.spacing})
            return self.finished(evaluated.reset_index(drop=True), history, outcome.evaluations)

        def report(outcome: Nsga3Result) -> None:
            if watch and len(outcome.front):
                watch(lambda: result(self.evaluator.evaluate(self.repairer.rows(outcome.front)), outcome))

        outcome = search(
            self.score,
            self.repairer.repair,
            self.initial_population(),
            len(self.problem.goals),
            self.problem.spec.seed,
            self.problem.spec.generations,
            progress,
            report,
            smooth=self.evaluator.is_smooth,
        )
        found = result(self._front(outcome.front if len(outcome.front) else outcome.closest, system), outcome)
        return replace(found, mixes=self.with_other_outputs(found.mixes))

    def _front(self, points: np.ndarray, system: units.System) -> pd.DataFrame:
        """The best of the search's points and of their polished forms, now evaluated by the models."""
        better = polished(points, self.evaluator, self.constraints, self.repairer)
        evaluated = self.evaluator.evaluate(self.repairer.rows(np.vstack([better, points])))
        violation = self.evaluator.violation(self.constraints, evaluated)
        if self.evaluator.is_smooth and (passes := np.flatnonzero(violation[: len(better)] <= 0)).size:
            totals = [not self.problem.quantities[key].output for key in self.problem.goals]
            values = self.evaluator.objectives(evaluated)[:, totals]
            gains = (values[passes].min(axis=0) - values) / np.abs(values[passes].min(axis=0)).clip(1e-30)
            if gains[violation <= 0].max(initial=0) < _BY_CHANCE:
                violation += (gains > 0).any(axis=1)
        if not (violation <= 0).any():
            closest = evaluated.iloc[[violation.argmin()]]
            raise explain_infeasibility(self.problem, self.constraints, closest, system)
        evaluated = evaluated[violation <= 0].drop_duplicates(self.repairer.keys)
        values = self.evaluator.objectives(evaluated)
        front = unbeaten(values)
        return evaluated.iloc[front[thinned(values[front])]]

    def score(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The objectives of each repaired point, and by how much it violates the limits."""
        columns = self.evaluator.columns(self.repairer.rows(points), self.constraints)
        return self.evaluator.objectives(columns), self.evaluator.violation(self.constraints, columns)

    def initial_population(self) -> np.ndarray:
        """Points in the unit cube: the tested mixes that fit the limits best, and variations of them."""
        mixes, random = self.evaluator.neighbourhood.mixes, np.random.default_rng(self.problem.spec.seed)
        mixes = mixes.iloc[random.permutation(len(mixes))]
        points = self.repairer.points(mixes.fillna(mixes.median(numeric_only=True)))
        misfit = np.abs(points - points.clip(0, 1)).sum(axis=1)
        for item in self.problem.dataset.inputs:
            if item.kind == "ingredient" and self.problem.fixed.get(item.key) == 0:
                misfit += mixes[item.key].to_numpy(float) > 0
        points = points[np.argsort(misfit, kind="stable")[:MAX_INITIAL_POINTS]]
        more = points[random.integers(len(points), size=POPULATION)]
        return np.vstack([points, more + random.normal(0, 0.05, more.shape)]).clip(0, 1)

    def with_current_mix(self, design: Design, mix: Mix | None) -> Design:
        """The design with the user's own mix, under the specification's conditions and at equal yield."""
        problem = self.problem
        try:
            mix = mix and complete_mix(problem.dataset, {**mix, **problem.conditions})[0]
        except InputError:  # the mix is incomplete
            mix = None
        if not mix:
            return replace(design, current=pd.DataFrame())
        rows = mix_table(problem, mix, 1)
        evaluated = self.with_other_outputs(self.with_chances(self.evaluator.evaluate(rows)))
        if not problem.proportioning.why_no_masses:
            facts = problem.proportioning.totals(problem.proportioning.at_yield(rows))
            totals = [key for key, item in problem.quantities.items() if item.kind == "total"]
            evaluated[totals] = facts[totals]
        for item in self.evaluator.requested:
            if item.kind == "time":
                evaluated[item.key] = evaluated[item.key].mask(evaluated[f"{item.key}#short"] > 0)
        return replace(design, current=evaluated)

    def finished(self, evaluated: pd.DataFrame, history: pd.DataFrame, evaluations: int) -> Design:
        problem, proportioning = self.problem, self.problem.proportioning
        masses = pd.DataFrame() if proportioning.why_no_masses else proportioning.masses(evaluated)
        masses = masses.loc[:, (masses > 0).any()]
        curve, shares = self.evaluator.curve, proportioning.rules.shares
        requested = {item.key: item for item in self.evaluator.requested}
        others = {key: item for key, item in problem.quantities.items() if item.kind != "time"}
        return Design(
            dataset=problem.dataset.name,
            material=problem.dataset.material.label,
            simulated=self.evaluator.simulated,
            spec=problem.spec,
            goals=tuple(problem.goals),
            quantities=others | requested,
            requirements=tuple(self.evaluator.requirements),
            mixes=self.with_chances(evaluated),
            masses=masses,
            tested=self._tested,
            history=history,
            evaluations=evaluations,
            mix_limits=tuple(self.evaluator.mix_limits),
            unchecked=(*self._unchecked_results(), *problem.code.unchecked),
            specimen=problem.basis.specimen or problem.basis.converts_to,
            specimen_assumed=bool(problem.basis.converts_to and not problem.basis.specimen),
            first_trial=self.evaluator.first_trial,
            curve=self._curve(evaluated),
            k_values={
                proportioning.ingredients[key].label: curve.k_value(key, sum(shares[kind]) / 200)
                for key, kind in curve.additions.items()
            }
            if curve
            else {},
            air_entrained=problem.air.entrained,
            air_loss=100 * STRENGTH_LOSS * problem.air.uncovered,
            ingredients={key: proportioning.ingredients[key] for key in masses},
            bases={
                it.key: proportioning.basis(it) for it in proportioning.material.ratios if it.key in evaluated
            },
        )

    def _curve(self, evaluated: pd.DataFrame) -> pd.DataFrame:
        """The first mix's strength with more and less water, over the tested and proposed ratios."""
        if not (curve := self.evaluator.curve):
            return pd.DataFrame()
        ends = pd.concat([evaluated[EFFECTIVE_RATIO], self._tested[EFFECTIVE_RATIO].quantile([0.01, 0.99])])
        ratios = np.linspace(0.95 * ends.min(), 1.05 * ends.max(), 40)
        rows = evaluated.iloc[np.zeros(len(ratios), int)]
        waters = rows[list(curve.waters)].mul(ratios / rows[EFFECTIVE_RATIO].to_numpy(), axis=0)
        rows, share = self.problem.air.as_tested(rows.assign(**waters))
        return pd.DataFrame({EFFECTIVE_RATIO: ratios, STRENGTH: share * curve.strength(rows)})

    def _unchecked_results(self) -> list[str]:
        """The names of the results that the specification limits and that are not predicted."""
        problem = self.problem
        names = [f"the {problem.quantities[key].inline_label}" for key in problem.unpredicted]
        if problem.code.slump and SLUMP not in (*problem.limits, *problem.unpredicted):
            names.append("the slump")
        return names

    def with_chances(self, evaluated: pd.DataFrame) -> pd.DataFrame:
        more = {"#air": self.problem.proportioning.air_content(evaluated)} if YIELD in evaluated else {}
        for key, solution in self.problem.proportioning.solutions.items():
            more[f"#solids:{key}"] = pd.Series(solution.solids_share(evaluated), evaluated.index)
        for requirement in self.evaluator.requirements:
            if requirement.needs_margin and not self.evaluator.simulated:
                more[requirement.column("margin")] = self.evaluator.margin(requirement, evaluated)
                if not self.evaluator.first_trial:
                    more[requirement.column("chance")] = self.evaluator.chances(requirement, evaluated)
        return evaluated.assign(**more)

    def with_other_outputs(self, evaluated: pd.DataFrame) -> pd.DataFrame:
        """Adds the outputs that the search did not use, blank for a mix outside that output's data.

        An output whose model has no skill is blank for every mix.
        """
        more = {}
        rows = evaluated[[item.key for item in self.problem.dataset.inputs]]
        for key, model in self.predictor.models.items():
            if self.problem.quantities[key] not in self.evaluator.requested:
                found, as_tested = self.evaluator.estimate(key, rows)[0], self.problem.air.as_tested(rows)[0]
                warnings = extrapolation_warnings(self.problem.dataset, model, as_tested, found.distance)
                outside = np.array([bool(of_mix) for of_mix in warnings])
                outside |= key in self.predictor.without_skill
                for name, values in (("", found.value), ("#low", found.low), ("#high", found.high)):
                    more[key + name] = np.where(outside, np.nan, values)
        return evaluated.assign(**more)
