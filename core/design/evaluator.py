"""The predictions and totals of candidate mixes, and by how much each violates the limits."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri, stdtrit

from core.codes.checks import Check, CodeMix, MixLimit
from core.common.errors import InputError
from core.design.abrams_check import AbramsRegression
from core.design.castability import Castability
from core.design.neighbours import Neighbourhood, repeat_scatter
from core.design.problem import DesignProblem
from core.design.quantities import Quantity
from core.design.result import Requirement
from core.design.rounding import rounding_step
from core.design.specification import SLUMP, STRENGTH
from core.models.intervals import MIN_MIXES, Estimate
from core.models.model import Model
from core.prediction.accuracy import typical_error
from core.prediction.curves import curve_points
from core.prediction.extrapolation import BATCHING_TOLERANCE
from core.prediction.predictor import Predictor

YIELD_TOLERANCE = 0.002  # m3. Rounding needs less, and a search would exploit a wider tolerance.
DISTANCE, YIELD, LIQUID_DEVIATION = "#near", "#yield", "#wetness"
UNTESTED_RATIO = "#ratio"  # the constraint that keeps water/binder within its tested range
_MIN_WORKABILITY_R2 = (
    0.5  # the R² from which a model of workability replaces the constraint on water and admixture
)
_COARSE_AGES = 6  # ages at which a strength curve is evaluated before bisection
_CONSTRAINT_WEIGHT = (
    10  # of constraints against predicted results, so that the closest infeasible mix can be made
)

# A search uses arrays, which are quicker than a table.
Columns: TypeAlias = pd.DataFrame | dict[str, np.ndarray]


class MixEvaluator:
    """Evaluates mixes against a design problem, in SI units.

    An evaluated table has a column under each quantity's key. A predicted result also has `key#low` and
    `key#high` (its interval), `key#sd` (of the mean result), `key#law` (the Abrams-type regression) and
    `key#far` (distance to the training data, 1 at its limit). Saved designs store these names.
    """

    def __init__(self, problem: DesignProblem, predictor: Predictor) -> None:
        self.problem, self.models, rules = problem, predictor.models, problem.proportioning.rules
        for key in problem.targets:
            if key not in self.models:
                raise InputError(predictor.skipped[key], key)
        self.simulated = problem.dataset.provenance.simulated
        self.chance = 50.0 if self.simulated else problem.spec.chance
        self._z = float(ndtri(self.chance / 100))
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
        self.constrains_liquids = bool(self.neighbourhood.liquids) and not predicted
        self.castability = Castability(problem, "setting_time" in predicted)
        self.requested = [problem.quantities[key] for key in dict.fromkeys([*problem.limits, *problem.goals])]
        self.regressions: dict[str, AbramsRegression] = {}
        for item in self.requested:
            needs_margin = item.kind == "time" or any(
                it.key == item.key and it.needs_margin for it in self.requirements
            )
            if needs_margin and not self.simulated and item.output not in self.regressions:
                self.regressions[item.output] = AbramsRegression(self.models[item.output])
            if needs_margin and self._z > 0 and not self._knows_error(item.output):
                raise InputError(
                    f"With fewer than {MIN_MIXES} tested mixes, {item.inline_label} has no interval. "
                    "Set the confidence (--chance) to 50 % to design on the prediction alone.",
                    "chance",
                )
        material, used = problem.dataset.material, problem.dataset.included
        self._steps = np.array(
            [rounding_step(material.input(key), used[key]) for key in self.neighbourhood.liquids]
        )

    def _knows_error(self, target: str) -> bool:
        return self.models[target].knows_error

    @cached_property
    def mix_limits(self) -> list[MixLimit]:
        """The limits of the class and on castability. An evaluated table has each one's value and bound."""
        return [check.limit for check in self._proportions(self.neighbourhood.mixes[:1])[1]]

    @cached_property
    def tested_ratios(self) -> tuple[float, float] | None:
        """The lowest and the highest water/binder at which every result that is asked for was tested."""
        problem, item = self.problem, self.problem.quantities.get("water_binder")
        if not item or item.kind != "proportion":
            return None
        ratios = [
            problem.proportioning.totals(problem.dataset.rows_for(key))[item.key] for key in problem.targets
        ]
        low, high = max(it.min() for it in ratios), min(it.max() for it in ratios)
        return (float(low), float(high)) if 0 < low <= high else None

    def check(self, limit: MixLimit, evaluated: Columns) -> Check:
        value, bound = (np.asarray(evaluated[f"#{part}:{limit.key}"], float) for part in ("limit", "bound"))
        return Check(limit, value, bound)

    def proportions(self, rows: pd.DataFrame) -> dict[str, np.ndarray]:
        """The columns that need no model: the inputs, their totals, and those of `mix_limits`."""
        found, checks = self._proportions(rows)
        for check in checks:
            found[f"#limit:{check.limit.key}"] = check.value
            found[f"#bound:{check.limit.key}"] = np.broadcast_to(check.bound, len(rows)).astype(float)
        return found

    def _proportions(self, rows: pd.DataFrame) -> tuple[dict[str, np.ndarray], list[Check]]:
        proportioning, found = (
            self.problem.proportioning,
            {key: column.to_numpy() for key, column in rows.items()},
        )
        if proportioning.why_no_masses:
            return found, self.castability.checks(found, np.empty(0))
        amounts = proportioning.amounts(rows)
        totals = proportioning.total_arrays(rows, amounts)
        found = {YIELD: totals.pop("volume"), **totals, **found}
        if fibres := proportioning.in_categories("fibre"):
            found["#fibre"] = proportioning.summed(amounts, fibres)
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

    def columns(self, rows: pd.DataFrame, screen: bool = False) -> dict[str, np.ndarray]:
        """With `screen`, the results are blank for a mix that breaks a limit for which no model is needed."""
        found = self.proportions(rows)
        points = self.neighbourhood.points(self.problem.air.as_tested(rows)[0])
        found[DISTANCE] = self.neighbourhood.distance(points) / self.neighbourhood.radius
        if self.constrains_liquids:
            amounts = np.column_stack([found[key] for key in self.neighbourhood.liquids]).astype(float)
            found[LIQUID_DEVIATION] = self.neighbourhood.liquid_deviation(points, amounts, self._steps)
        passes = self._excess(found) <= 0 if screen else np.ones(len(rows), bool)
        passes |= not passes.any()
        rows = rows[passes]
        for item in self.requested:
            if item.output:
                columns = self._time(item, rows) if item.kind == "time" else self._output(item, rows)
                for name, values in columns.items():
                    found[item.key + name] = np.full(len(passes), np.nan)
                    found[item.key + name][passes] = values
        return found

    def objectives(self, evaluated: Columns) -> np.ndarray:
        """A column for each objective, signed so that lower is better."""
        goals = self.problem.goals
        signs = [-1 if goal.most else 1 for goal in goals.values()]
        return np.column_stack([evaluated[key] for key in goals]).astype(float) * signs

    def margin(self, requirement: Requirement, evaluated: Columns) -> np.ndarray:
        """The margin for the model's error by which each prediction must pass, in the result's unit."""
        if not requirement.needs_margin:
            return np.zeros(len(evaluated[requirement.key]))
        return self._excess_over_regression(requirement, evaluated) + (
            self._z * np.asarray(evaluated[f"{requirement.key}#sd"], float) if self._z else 0
        )

    def shortfall(self, requirement: Requirement, evaluated: Columns) -> np.ndarray:
        """By how much each mix misses the requirement, in the quantity's unit; negative if it passes."""
        return requirement.sign * (
            requirement.required - np.asarray(evaluated[requirement.key], float)
        ) + self.margin(requirement, evaluated)

    def chances(self, requirement: Requirement, evaluated: Columns) -> np.ndarray:
        """The probability that each mix's mean result meets the requirement, in per cent."""
        surplus = requirement.sign * (
            np.asarray(evaluated[requirement.key], float) - requirement.required
        ) - self._excess_over_regression(requirement, evaluated)
        return 100 * ndtr(surplus / np.maximum(np.asarray(evaluated[f"{requirement.key}#sd"], float), 1e-30))

    def constraints(self, evaluated: Columns) -> dict[str, np.ndarray]:
        """The constraints that hold for every specification, by name. A value above 0 is a violation."""
        found = {
            name: np.asarray(evaluated[name], float) - 1
            for name in evaluated
            if name == DISTANCE or name.endswith("#far")
        }
        if YIELD in evaluated:
            found[YIELD] = 10 * (np.abs(np.asarray(evaluated[YIELD], float) - 1) - YIELD_TOLERANCE)
        if self.tested_ratios:
            (low, high), ratio = self.tested_ratios, np.asarray(evaluated["water_binder"], float)
            found[UNTESTED_RATIO] = np.maximum(low / ratio, ratio / high) - 1 - BATCHING_TOLERANCE
        if LIQUID_DEVIATION in evaluated:
            found[LIQUID_DEVIATION] = np.asarray(evaluated[LIQUID_DEVIATION], float)
        return found

    def violation(self, evaluated: Columns) -> np.ndarray:
        """The weighted sum of each mix's violations; 0 for a feasible mix."""
        parts = [
            self._relative_shortfall(it, evaluated) for it in self.requirements if self._is_predicted(it)
        ]
        parts += [
            np.asarray(evaluated[f"{it.key}#short"], float) for it in self.requested if it.kind == "time"
        ]
        parts.append(np.where(np.isfinite(self.objectives(evaluated)).all(axis=1), 0, np.nan))
        return _CONSTRAINT_WEIGHT * self._excess(evaluated) + _summed(parts)

    def _excess(self, evaluated: Columns) -> np.ndarray:
        """The summed violations of the constraints, and of the limits on what is not predicted."""
        parts = [
            self._relative_shortfall(it, evaluated) for it in self.requirements if not self._is_predicted(it)
        ]
        checks = [self.check(limit, evaluated) for limit in self.mix_limits]
        parts += [check.shortfall / np.where(check.bound > 0, check.bound, 1) for check in checks]
        return _summed([*parts, *self.constraints(evaluated).values()])

    def _is_predicted(self, requirement: Requirement) -> bool:
        return bool(self.problem.quantities[requirement.key].output)

    def _relative_shortfall(self, requirement: Requirement, evaluated: Columns) -> np.ndarray:
        return self.shortfall(requirement, evaluated) / (abs(requirement.required) or 1) - 1e-9

    def _requirements(self) -> Iterable[Requirement]:
        rules, basis = self.problem.proportioning.rules, self.problem.basis
        for key, limit in self.problem.limits.items():
            item = self.problem.quantities[key]
            # Workability can be adjusted during batching, so it gets no margin for the model's error.
            needs_margin = item.kind == "output" and item.output not in rules.workability
            for least, bound in ((True, limit.low), (False, limit.high)):
                if bound is not None:
                    requirement = Requirement(
                        key=key, least=least, specified=bound, required=bound, needs_margin=needs_margin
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
                    elif key == SLUMP and basis.code.slump:
                        requirement = replace(requirement, source=f"Slump {basis.code.concrete.slump}")
                    yield requirement

    def _excess_over_regression(self, requirement: Requirement, evaluated: Columns) -> np.ndarray:
        """By how much the prediction is more favourable than the regression's, in the result's unit."""
        return np.maximum(
            requirement.sign
            * np.asarray(evaluated[requirement.key] - evaluated[f"{requirement.key}#law"], float),
            0,
        )

    def estimate(self, target: str, rows: pd.DataFrame) -> tuple[Estimate, np.ndarray]:
        """The model's estimate and the regression's, less the strength that air beyond the data costs."""
        rows, share = self.problem.air.as_tested(rows)
        found, regression = self.models[target].estimate(rows), self.regressions.get(target)
        law = regression.predict(rows, found.value) if regression else found.value
        if target != STRENGTH:
            return found, law
        return replace(
            found, **{name: share * getattr(found, name) for name in ("value", "low", "high", "sd")}
        ), share * law

    def _mean_sd(self, target: str, found: Estimate) -> np.ndarray:
        sd = sd_of_test(self.models[target], found.sd, self.chance)
        return sd_of_mean(found.value, sd, self.scatter[target])

    def _output(self, item: Quantity, rows: pd.DataFrame) -> dict[str, np.ndarray]:
        model = self.models[item.output]
        found, regression = self.estimate(
            item.output, rows if item.number is None else rows.assign(**{item.along: item.number})
        )
        sd, far = self._mean_sd(item.output, found), found.distance / model.far
        return {
            "": found.value,
            "#low": found.low,
            "#high": found.high,
            "#sd": sd,
            "#law": regression,
            "#far": far,
        }

    def _time(self, item: Quantity, rows: pd.DataFrame) -> dict[str, np.ndarray]:
        """The earliest age from which the strength stays above the level, at the specified confidence."""
        model, level, count = self.models[item.output], item.number or 0.0, len(rows)
        ages = curve_points(model)
        if not len(ages):
            raise InputError(
                f"{model.output.label} was tested at one age only, so the time to reach it is unknown.",
                item.key,
            )

        def surplus(positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            at_ages = rows.iloc[np.arange(len(positions)) % count].assign(**{item.along: ages[positions]})
            found, regression = self.estimate(item.output, at_ages)
            margin = self._z * self._mean_sd(item.output, found) if self._z else 0
            return np.minimum(found.value, regression) - margin - level, found.distance / model.far

        coarse = np.unique(np.linspace(0, len(ages) - 1, _COARSE_AGES).astype(int))
        surpluses, distances = (part.reshape(-1, count) for part in surplus(np.repeat(coarse, count)))
        holds = np.logical_and.accumulate(surpluses[::-1] >= 0).sum(axis=0)  # at this many of the last ages
        first = np.minimum(len(coarse) - holds, len(coarse) - 1)
        high, far = coarse[first], distances[first, np.arange(count)]
        low = np.where((holds > 0) & (first > 0), coarse[first - 1], high)
        while (high - low > 1).any():
            middle = (low + high + 1) // 2
            remaining, distance = surplus(middle)
            passes = remaining >= 0
            low, high, far = (
                np.where(passes, low, middle),
                np.where(passes, middle, high),
                np.where(passes, distance, far),
            )
        return {"": ages[high], "#far": far, "#short": np.maximum(-surpluses[-1], 0) / (level or 1)}


def sd_of_mean(value: Any, sd: Any, scatter: float) -> Any:
    """The standard deviation of a mean result: that of one test, less the scatter of repeats (a share)."""
    return np.sqrt(np.maximum(sd**2 - (scatter * value) ** 2, sd**2 / 2))


def sd_of_test(model: Model, sd: Any, chance: float) -> Any:
    """The model's `sd` of one test, filled in for a new mix at a plant with too few mixes for an interval.

    That is the error of whole mixes held out, widened by Student's t for their number at `chance` per cent.
    """
    if model.error_model or not model.dated:
        return sd
    share = max(chance / 100, 0.6)  # the ratio is undefined at one half, and nearly constant around it
    widening = float(stdtrit(model.validation.mixes - 1, share) / ndtri(share))
    return np.where(np.isnan(sd), widening * typical_error(model), sd)


def _summed(violations: list[np.ndarray]) -> np.ndarray:
    """A blank counts as a large violation."""
    return np.nan_to_num(np.maximum(violations, 0), nan=1e3).sum(axis=0)
