"""The predictions and totals of candidate mixes, and by how much each violates the limits."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from core.codes.checks import Check, CodeMix, MixLimit
from core.common.errors import InputError
from core.design.abrams_check import AbramsRegression
from core.design.castability import Castability
from core.design.constraint import Columns, Constraint, violation
from core.design.design_curve import design_curve, design_figure
from core.design.neighbours import Neighbourhood, repeat_scatter
from core.design.problem import DesignProblem
from core.design.quantities import Quantity
from core.design.result import DISTANCE, EFFECTIVE_RATIO, LIQUID_DEVIATION, OTHER_END, YIELD, Requirement
from core.design.rounding import rounding_step
from core.design.specification import SLUMP
from core.materials.schema import STRENGTH
from core.models.intervals import Estimate
from core.prediction.curves import tested_ages, time_to_reach
from core.prediction.margins import sd_of_mean, sd_of_test
from core.prediction.predictor import Predictor

_MIN_WORKABILITY_R2 = 0.5  # from which a model of workability replaces the limits on water and admixture
_SLUMP_INSIDE = 0.35  # a mix aims this share inside its slump class
_SLUMP_CLASS = 50  # mm: the width of a class that has no upper end
_SAMPLED_MIXES = 40


class MixEvaluator:
    """Evaluates mixes against a design problem, in SI units.

    An evaluated table has a column under each quantity's key. A predicted result also has `key#low` and
    `key#high` (its interval), `key#sd` (of the mean result), `key#law` (what a design goes by) and
    `key#far` (distance to the training data, 1 at its limit). Over a range of conditions they are those
    of its least favourable point, `key#at:CONDITION`. Saved designs store these names.
    """

    def __init__(self, problem: DesignProblem, predictor: Predictor) -> None:
        self.problem, self.models, rules = problem, predictor.models, problem.proportioning.rules
        for key in problem.targets:
            if key not in self.models:
                raise InputError(predictor.skipped[key], key, name="result_without_model")
        self.simulated = problem.dataset.provenance.simulated
        self.chance = 50.0 if self.simulated else problem.spec.chance
        # No margin covers another lab's materials at a sensible cost, so every code has trial mixes cast.
        self.first_trial = not self.simulated and not any(self._has_own_tests(key) for key in problem.targets)
        self.neighbourhood = Neighbourhood(problem)
        self.scatter = {key: repeat_scatter(problem.dataset, key) for key in self.models}
        self.requirements = list(self._requirements())
        self.limited_workability = [
            key for key in rules.workability if any(it.key == key and it.least for it in self.requirements)
        ]
        predicted = [
            key
            for key in self.limited_workability
            if self.models[key].validation.scores["r2"] >= _MIN_WORKABILITY_R2
        ]
        self.requested = [problem.quantities[key] for key in dict.fromkeys([*problem.limits, *problem.goals])]
        self.curve = (
            design_curve(problem.proportioning, problem.basis, self.models[STRENGTH])
            if STRENGTH in problem.targets
            else None
        )
        self.castability = Castability(problem, "setting_time" in predicted)
        self.constrains_liquids = (
            bool(self.neighbourhood.liquids) and not predicted and not self.castability.water_by_table
        )
        self.regressions: dict[str, AbramsRegression] = {}
        for item in self.requested:
            needs_margin = item.kind == "time" or any(
                it.key == item.key and it.needs_margin for it in self.requirements
            )
            if not needs_margin or self.simulated or (item.output == STRENGTH and self.curve):
                continue
            self.regressions.setdefault(item.output, AbramsRegression(self.models[item.output]))
        material, used = problem.dataset.material, problem.dataset.included
        self._steps = np.array(
            [rounding_step(material.input(key), used[key]) for key in self.neighbourhood.liquids]
        )

    @cached_property
    def is_smooth(self) -> bool:
        """Whether the curve gives all that the search asks, without a model or similar tested mixes."""
        return (
            bool(self.curve)
            and not self.constrains_liquids
            and all((it.output, it.kind) == (STRENGTH, "output") for it in self.requested if it.output)
        )

    def _has_own_tests(self, target: str) -> bool:
        return not self.problem.dataset.provenance.published or self.models[target].trial_mixes > 0

    def _z(self, target: str) -> float:
        """The margin for the model's error, in standard deviations."""
        return float(ndtri(self.chance / 100)) if self._has_own_tests(target) else 0.0

    @cached_property
    def mix_limits(self) -> list[MixLimit]:
        """The limits of the class and on castability. An evaluated table has each one's value and bound."""
        return [check.limit for check in self._proportions(self.neighbourhood.mixes[:1])[1]]

    def proportions(self, rows: pd.DataFrame) -> dict[str, np.ndarray]:
        """The columns that need no model: the inputs, their totals, and those of `mix_limits`."""
        found, checks = self._proportions(rows)
        for check in checks:
            value, bound = check.limit.columns
            found[value], found[bound] = check.value, np.broadcast_to(check.bound, len(rows)).astype(float)
        return found

    def _proportions(self, rows: pd.DataFrame) -> tuple[dict[str, np.ndarray], list[Check]]:
        proportioning = self.problem.proportioning
        found = {key: column.to_numpy() for key, column in rows.items()}
        if proportioning.why_no_masses:
            return found, self.castability.checks(found, np.empty(0))
        amounts = proportioning.amounts(rows)
        totals = proportioning.total_arrays(rows, amounts)
        found = {YIELD: totals.pop("volume"), **totals, **found}
        if fibres := proportioning.in_categories("fibre"):
            found["#fibre"] = proportioning.summed(amounts, fibres)
        if self.curve:
            found[EFFECTIVE_RATIO] = self.curve.ratio(found)
        checks = self.castability.checks(found, amounts)
        if self.problem.code.has_class:
            mix = CodeMix(
                **proportioning.binder_masses(rows, amounts), air=proportioning.air_content(rows).to_numpy()
            )
            with np.errstate(all="ignore"):  # a mix without cement fails on its infinite ratio
                checks = self.problem.code.checks(mix) + checks
        return found, checks

    def evaluate(self, rows: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(self.columns(rows), rows.index)

    def columns(
        self, rows: pd.DataFrame, searched_within: Sequence[Constraint] = ()
    ) -> dict[str, np.ndarray]:
        """In a search, strength is the curve's if there is one, and results are blank for a mix that breaks
        one of its constraints for which no model is needed."""
        found, searching = self.proportions(rows), bool(searched_within)
        if self.constrains_liquids or not (searching and self.curve):
            points = self.neighbourhood.points(self.problem.air.as_tested(rows)[0])
            found[DISTANCE] = self.neighbourhood.distance(points) / self.neighbourhood.radius
        if self.constrains_liquids:
            amounts = np.column_stack([found[key] for key in self.neighbourhood.liquids]).astype(float)
            found[LIQUID_DEVIATION] = self.neighbourhood.liquid_deviation(points, amounts, self._steps)
        passes = np.ones(len(rows), bool)
        if searching and not self.is_smooth:
            passes = violation((it for it in searched_within if not it.predicted), found) <= 0
            passes |= not passes.any()
            rows = rows[passes]
        for item in (it for it in self.requested if it.output):
            for name, values in self._at_hardest(item, rows, searching).items():
                found[item.key + name] = np.full(len(passes), np.nan)
                found[item.key + name][passes] = values
        return found

    def _at_hardest(self, item: Quantity, rows: pd.DataFrame, searching: bool) -> dict[str, np.ndarray]:
        """A result's columns, for each mix under those conditions of the range that are least favourable."""
        inputs, count = self.models[item.output].encoder.keys, len(rows)
        ranges = {
            key: values
            for key, values in self.problem.ranges.items()
            if key in inputs and (key != item.along or item.number is None)
        }
        if ranges:
            cases = np.repeat(list(product(*ranges.values())), count, axis=0)
            at = dict(zip(ranges, cases.T, strict=True))
            rows = rows.iloc[np.arange(len(cases)) % count].assign(**at)
        columns = self._time(item, rows) if item.kind == "time" else self._output(item, rows, searching)
        if not ranges:  # then both limits of a result are hardest at the same point
            both = any(it.key == item.key and it.at_other_end for it in self.requirements)
            return columns | {OTHER_END + name: values for name, values in columns.items() if both}
        columns |= {f"#at:{key}": values for key, values in at.items()}
        by_case = {name: values.reshape(-1, count) for name, values in columns.items()}
        value, found = by_case[""], dict[str, np.ndarray]()
        sides = {it.result.removeprefix(it.key): it.sign for it in self.requirements if it.key == item.key}
        for name, sign in (sides or {"": 1 if self.problem.goals[item.key].most else -1}).items():
            cautious = np.minimum(sign * value, sign * by_case.get("#law", value)) - by_case.get("#short", 0)
            hardest = (cautious - self._z(item.output) * np.nan_to_num(by_case.get("#sd", 0))).argmin(axis=0)
            found |= {name + key: values[hardest, np.arange(count)] for key, values in by_case.items()}
        return found | {"#far": by_case["#far"].max(axis=0)}

    def objectives(self, evaluated: Columns) -> np.ndarray:
        """A column for each objective, signed so that lower is better."""
        goals = self.problem.goals
        signs = [-1 if goal.most else 1 for goal in goals.values()]
        return np.column_stack([evaluated[key] for key in goals]).astype(float) * signs

    def margin(self, requirement: Requirement, evaluated: Columns) -> np.ndarray:
        """The margin for the model's error by which each prediction must pass, in the result's unit."""
        if not requirement.needs_margin:
            ends = self.problem.code.slump if requirement.key == SLUMP else None
            inside = _SLUMP_INSIDE * ((ends[1] or ends[0] + _SLUMP_CLASS) - ends[0]) if ends else 0.0
            return np.full(len(evaluated[requirement.result]), inside)
        z = self._z(self.problem.quantities[requirement.key].output)
        for_error = z * np.asarray(evaluated[f"{requirement.result}#sd"], float) if z else 0
        return np.asarray(np.maximum(self._excess_over_law(requirement, evaluated) + for_error, 0))

    def chances(self, requirement: Requirement, evaluated: Columns) -> np.ndarray:
        """The probability that each mix's mean result meets the requirement, in per cent."""
        surplus = requirement.sign * (
            np.asarray(evaluated[requirement.result], float) - requirement.required
        ) - self._excess_over_law(requirement, evaluated)
        return 100 * ndtr(
            surplus / np.maximum(np.asarray(evaluated[f"{requirement.result}#sd"], float), 1e-30)
        )

    def violation(self, constraints: Sequence[Constraint], evaluated: Columns) -> np.ndarray:
        """The weighted sum of each mix's violations; 0 for a feasible mix."""
        return violation(constraints, evaluated) + 1e3 * ~np.isfinite(self.objectives(evaluated)).all(axis=1)

    def _requirements(self) -> Iterable[Requirement]:
        rules, basis = self.problem.proportioning.rules, self.problem.basis
        for key, limit in self.problem.limits.items():
            item, by_class = self.problem.quantities[key], key == SLUMP and basis.code.slump
            # A slump class is narrower than any model's error, and is met by dosing at the plant.
            needs_margin = item.kind == "output" and not by_class
            two_ends = bool(item.output and self.problem.ranges) and limit.low is not None
            for least, bound in ((True, limit.low), (False, limit.high)):
                if bound is None:
                    continue
                requirement = Requirement(
                    key=key,
                    least=least,
                    specified=bound,
                    required=bound,
                    needs_margin=needs_margin,
                    source=f"Slump {basis.code.concrete.slump}" if by_class else "",
                    workability=item.output in rules.workability,
                    at_other_end=two_ends and not least,
                )
                if least and needs_margin and item.output in rules.specified:
                    strength = basis.required(bound)
                    requirement = replace(
                        requirement,
                        specified=strength.specified,
                        required=strength.mean,
                        source=(key == STRENGTH and basis.raised_by) or basis.code.margin_source,
                        code_specimen=strength.code_specimen,
                    )
                yield requirement

    def _excess_over_law(self, requirement: Requirement, evaluated: Columns) -> np.ndarray:
        """By how much the prediction is more favourable than the figure that a design goes by."""
        key = requirement.result
        excess = requirement.sign * np.asarray(evaluated[key] - evaluated[f"{key}#law"], float)
        return (
            excess
            if self.curve and self.problem.quantities[requirement.key].output == STRENGTH
            else np.maximum(excess, 0)
        )

    def estimate(self, target: str, rows: pd.DataFrame) -> tuple[Estimate, np.ndarray, np.ndarray]:
        """The model's estimate, the figure that a design goes by, and the SD of a mix's mean about that.

        All are less the strength that air beyond the data costs.
        """
        rows, share = self.problem.air.as_tested(rows)
        model, regression = self.models[target], self.regressions.get(target)
        found = model.estimate(rows)
        law = regression.predict(rows, found.value) if regression else found.value
        sd = sd_of_mean(
            found.value, sd_of_test(model, found.value, found.sd, self.chance), self.scatter[target]
        )
        if target != STRENGTH:
            return found, law, sd
        if self.curve:
            own = not self.problem.dataset.provenance.published and not model.trial_mixes
            law, sd = design_figure(self.curve, model, rows, found.value, sd, own)
        scaled = {name: share * getattr(found, name) for name in ("value", "low", "high", "sd")}
        return replace(found, **scaled), share * law, share * sd

    def _output(self, item: Quantity, rows: pd.DataFrame, searching: bool) -> dict[str, np.ndarray]:
        model = self.models[item.output]
        rows = rows if item.number is None else rows.assign(**{item.along: item.number})
        if searching and self.curve and item.output == STRENGTH:
            rows, share = self.problem.air.as_tested(rows)
            value = share * self.curve.strength(rows)
            far = model.space.distance(model.encoder.transform(rows))
            return {"": value, "#sd": value * self._usual_sd, "#law": value, "#far": far / model.far}
        found, law, sd = self.estimate(item.output, rows)
        return {
            "": found.value,
            "#low": found.low,
            "#high": found.high,
            "#sd": sd,
            "#law": law,
            "#far": found.distance / model.far,
        }

    @cached_property
    def _usual_sd(self) -> float:
        """The SD of a mean strength as a share of it, in the median of some tested mixes."""
        mixes = self.neighbourhood.mixes
        _, law, sd = self.estimate(
            STRENGTH, mixes[:: 1 + len(mixes) // _SAMPLED_MIXES].assign(**self.problem.conditions)
        )
        return float(np.nan_to_num(np.ma.median(np.ma.masked_invalid(sd / law))))

    def _time(self, item: Quantity, rows: pd.DataFrame) -> dict[str, np.ndarray]:
        """The earliest age from which the strength stays above the level, at the specified confidence."""
        model, level, count = self.models[item.output], item.number or 0.0, len(rows)
        ages = tested_ages(model)
        if len(ages) < 2:
            raise InputError(
                f"{model.output.label} was tested at one age only, so the time to reach it is unknown.",
                item.key,
                name="one_age_only",
            )
        at_ages = rows.iloc[np.repeat(np.arange(count), len(ages))].assign(
            **{item.along: np.tile(ages, count)}
        )
        found, law, sd = self.estimate(item.output, at_ages)
        margin = z * sd if (z := self._z(item.output)) else 0
        strengths = (np.minimum(found.value, law) - margin).reshape(count, -1)
        days = np.minimum(time_to_reach(ages, strengths, level), ages[-1])
        far = found.distance.reshape(count, -1)[np.arange(count), np.searchsorted(ages, days)] / model.far
        return {"": days, "#far": far, "#short": np.maximum(level - strengths[:, -1], 0) / (level or 1)}
