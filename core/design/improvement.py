"""The least binder with which a mix in production meets its class, at today's level and scatter."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtr

from core.codes import en_206
from core.codes.checks import Check, CodeMix
from core.codes.specimen_conversion import converted
from core.common import units
from core.common.progress import Progress
from core.design.evaluator import DISTANCE, Columns, MixEvaluator
from core.design.infeasibility import explain_infeasibility
from core.design.optimiser import Designer
from core.design.production import ProductionMix
from core.design.quantities import Quantity
from core.design.repair import mix_table
from core.design.result import Design, Production
from core.design.specification import STRENGTH, Objective
from core.materials.categories import AGGREGATE, BINDER
from core.materials.schema import Mix
from core.mixes.ingredients import weighted_sum
from core.models.intervals import Z
from core.quality.not_judged import not_judged_text

_STEPS = np.arange(-150.0, 201.0)  # kg/m3 of binder to add
_LEVEL_TESTS = 10  # a level drifts, so it is never known better than from this many tests
_CHANGE_ERROR = 0.25  # the standard deviation of a predicted change in strength, as a share of that change
_LEAST_GAIN = 0.6  # of the gain by Bolomey's law: a model that predicts less has too few mixes to show it


def _production(evaluator: MixEvaluator) -> ProductionMix:
    assert evaluator.problem.basis.production
    return evaluator.problem.basis.production


class ProductionEvaluator(MixEvaluator):
    """Strength starts from the mix's measured level. The models give only the change from there."""

    def constraints(self, evaluated: Columns) -> dict[str, np.ndarray]:
        """All are met: water and volume stay as produced, and `Improver` limits the size of a step."""
        return {"": np.zeros(len(evaluated[DISTANCE]))}

    def _knows_error(self, target: str) -> bool:
        return target == STRENGTH or super()._knows_error(target)

    def _proportions(self, rows: pd.DataFrame) -> tuple[dict[str, np.ndarray], list[Check]]:
        found, checks = super()._proportions(rows)
        return found, [check for check in checks if check.limit.by_code]

    def _output(self, item: Quantity, rows: pd.DataFrame) -> dict[str, np.ndarray]:
        if item.key != STRENGTH:
            return super()._output(item, rows)
        level, today = _production(self).level, mix_table(self.problem, produced_mix(self), 1)
        both = pd.concat([today, rows], ignore_index=True)
        found, proportioning = super()._output(item, both), self.problem.proportioning
        mix = CodeMix(**proportioning.binder_masses(both, proportioning.amounts(both)))
        bolomey = en_206.equivalent_cement(mix, en_206.CODE.defaults) / mix.water - 0.5
        model, regression, law = (
            np.log(np.maximum(values[1:], 0.05) / max(values[0], 0.05))
            for values in (found[""], found["#law"], bolomey)
        )
        change = np.minimum(np.minimum(model, regression), law)
        value = level.mean * np.exp(np.where(law > 0, np.maximum(change, _LEAST_GAIN * law), change))
        sd = np.hypot(
            level.sd / np.sqrt(min(level.tests, _LEVEL_TESTS)), _CHANGE_ERROR * (value - level.mean)
        )
        reach = Z * np.hypot(sd, level.sd)
        return {
            "": value,
            "#low": value - reach,
            "#high": value + reach,
            "#sd": sd,
            "#law": value,
            "#far": found["#far"][1:],
        }


def produced_mix(evaluator: MixEvaluator) -> Mix:
    """The mix in production, at the age of the specification."""
    mix = _production(evaluator).mix
    return {**mix, "age": evaluator.problem.basis.age} if "age" in mix else mix


class Improver(Designer):
    evaluator_type = ProductionEvaluator

    def design(
        self,
        progress: Progress,
        system: units.System = "SI",
        watch: Callable[[Callable[[], Design]], object] | None = None,
    ) -> Design:
        """The cheapest adjustment that passes, and then the unchanged mix if that passes too.

        Binder is taken out only as far as the data supports. Where the mix falls short, the amount to add is
        given even beyond that, and `#supported` is 0.
        """
        evaluator, proportioning = self.evaluator, self.problem.proportioning
        rows = self._candidates()
        evaluated = evaluator.evaluate(rows)
        today = evaluated.iloc[[0]]
        change = proportioning.amounts(rows) - proportioning.amounts(rows[:1])
        evaluated["#removed"] = -proportioning.summed(change, proportioning.in_categories(*BINDER))
        for key, factor in (("cost", "price"), ("gwp", "gwp")):
            per_kg = proportioning.library.factors(factor)  # type: ignore[arg-type]
            evaluated[f"#{key}_saved"] = -weighted_sum(
                change, np.array([per_kg.get(it, np.nan) for it in proportioning.keys])
            )
        evaluated["#supported"] = (self._supported(evaluated) | (evaluated.index == 0)).astype(float)
        violation = evaluator.violation(evaluated) + self._outside_limits(evaluated)
        passes = evaluated[(violation <= 0) & (evaluated["#supported"].eq(1) | evaluated["#removed"].lt(0))]
        if passes.empty:
            raise explain_infeasibility(evaluator, evaluated.iloc[[np.argmin(violation)]], system)
        order = [key for key in ("#supported", "#cost_saved", "#gwp_saved") if passes[key].notna().all()]
        best = passes.sort_values([*order, "#removed"], ascending=False, kind="stable").index[0]
        chosen = evaluated.loc[list(dict.fromkeys([best, 0] if 0 in passes.index else [best]))]
        design = self._design(chosen.reset_index(drop=True), pd.DataFrame(), len(rows))
        record = self._record(design)
        mixes, current = (
            self._with_failing(self._with_other_outputs(table), record)
            for table in (design.mixes, self._with_chances(today))
        )
        spec = replace(design.spec, goals={"binder": Objective(False)})
        return replace(design, spec=spec, goals=("binder",), mixes=mixes, current=current, production=record)

    def with_current_mix(self, design: Design, mix: Mix | None) -> Design:
        """The current mix is always the one in production."""
        return design

    def _candidates(self) -> pd.DataFrame:
        """The mix as produced, and then with more or less of its cement alone, and of its whole binder.

        Water stays, and sand takes up the volume. Added binder brings its share of water reducer.
        """
        proportioning = self.problem.proportioning
        today = mix_table(self.problem, produced_mix(self.evaluator), 1)
        binders, reducers = (
            [key for key in proportioning.in_categories(*categories) if key in today]
            for categories in (BINDER, ["water_reducer"])
        )
        sands = [
            key
            for key in proportioning.in_categories("fine_aggregate")
            or proportioning.in_categories(*AGGREGATE)
            if key in today
        ]
        lines = [today]
        for keys in ([key for key in binders if key in proportioning.in_categories("cement")], binders):
            masses = today[keys].to_numpy(float)
            steps = _STEPS[-masses.sum() / 2 < _STEPS]
            rows = today.iloc[np.zeros(len(steps), int)].reset_index(drop=True)
            rows[keys] = masses + (steps[:, None] * masses / (masses.sum() or 1)).round()
            growth = steps.clip(0)[:, None] / today[binders].to_numpy().sum()
            rows[reducers] += (today[reducers].to_numpy(float) * growth).round(1)
            freed = (
                proportioning.totals(today)["volume"].iloc[0]
                - proportioning.totals(rows)["volume"].to_numpy()
            )
            volume = sum(today[key].iloc[0] / proportioning.densities.get(key, np.inf) for key in sands)
            rows[sands] += (today[sands].to_numpy(float) * freed[:, None] / (volume or np.inf)).round()
            lines.append(rows.round(9))
        return pd.concat(lines).drop_duplicates().reset_index(drop=True)

    def _supported(self, evaluated: pd.DataFrame) -> np.ndarray:
        """Whether each mix is near tested mixes, and inside their range of binders and of water/binder."""
        dataset, proportioning = self.problem.dataset, self.problem.proportioning
        keys = [key for key in proportioning.in_categories(*BINDER) if key in dataset.included]
        tested = dataset.included[keys].join(
            proportioning.totals(dataset.included)[["binder", "water_binder"]]
        )
        # By mix, since the scatter of batching is no evidence.
        tested = pd.concat([tested.groupby(dataset.mixes).median(), evaluated.loc[[0], tested.columns]])
        values = evaluated[tested.columns]
        inside = (values.ge(tested.min()) & values.le(tested.max())).all(axis=1)
        return (inside & (evaluated[[DISTANCE, f"{STRENGTH}#far"]] <= 1).all(axis=1)).to_numpy()

    def _outside_limits(self, evaluated: pd.DataFrame) -> np.ndarray:
        """How many of the limits on ingredients each mix breaks."""
        count = np.zeros(len(evaluated))
        for key, limit in self.problem.spec.limits.items():
            if key in evaluated and key in self.problem.proportioning.by_mass:
                count += (evaluated[key].map(limit.nearest) != evaluated[key]).to_numpy()
        return count

    def _record(self, design: Design) -> Production:
        production = _production(self.evaluator)
        strength = next(it for it in design.requirements if it.key == STRENGTH and it.least)
        specified, level, tests = strength.specified, production.level, production.listed
        if strength.code_specimen:
            specified = converted(specified, strength.code_specimen, design.specimen)
        dates, samples = tests["cast"].dt.strftime("%Y-%m-%d").fillna(""), tests["sample"].fillna("")
        recent = tuple(zip(dates, samples, tests["result"].tolist(), strict=True))
        return Production(
            tests=level.tests,
            mean=level.mean,
            sd=level.sd,
            date=level.date,
            specified=specified,
            recent=recent,
            not_judged=not_judged_text(production.not_judged),
        )

    def _with_failing(self, evaluated: pd.DataFrame, record: Production) -> pd.DataFrame:
        """Adds `#failing`: the chance in per cent that one test is under the specified strength."""
        sd = np.hypot(evaluated[f"{STRENGTH}#sd"], record.sd).clip(lower=1e-9)
        return evaluated.assign(**{"#failing": 100 * ndtr((record.specified - evaluated[STRENGTH]) / sd)})
