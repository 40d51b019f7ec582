"""The least binder with which a mix in production meets its class, at today's level and scatter."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtr

from core.codes.specimen_conversion import converted
from core.common import units
from core.design.constraint import violation
from core.design.evaluator import MixEvaluator
from core.design.infeasibility import explain_infeasibility
from core.design.optimiser import Designer
from core.design.problem import DesignProblem
from core.design.production import ProductionMix
from core.design.repair import mix_table
from core.design.result import DISTANCE, Design, Production
from core.design.specification import STRENGTH, Objective
from core.materials.categories import AGGREGATE, BINDER
from core.materials.schema import Mix
from core.mixes.ingredients import weighted_sum
from core.models.intervals import Z
from core.quality.not_judged import not_judged_text

_STEPS = np.arange(-150.0, 201.0)  # kg/m3 of binder to add
_LEVEL_TESTS = 10  # a level drifts, so it is never known better than from this many tests
_CHANGE_ERROR = 0.25  # the standard deviation of a predicted change in strength, as a share of that change


def adjust_mix(designer: Designer, production: ProductionMix, system: units.System = "SI") -> Design:
    """The cheapest adjustment that passes, and then the unchanged mix if that passes too.

    Binder is taken out only as far as the data supports. Where the mix falls short, the amount to add is
    given even beyond that, and `#supported` is 0.
    """
    problem, evaluator, proportioning = designer.problem, designer.evaluator, designer.problem.proportioning
    produced = {**production.mix, "age": problem.basis.age} if "age" in production.mix else production.mix
    rows = _candidates(problem, produced)
    evaluated = _from_level(evaluator.evaluate(rows), evaluator, production)
    today = evaluated.iloc[[0]]
    change = proportioning.amounts(rows) - proportioning.amounts(rows[:1])
    evaluated["#removed"] = -proportioning.summed(change, proportioning.in_categories(*BINDER))
    for key, factor in (("cost", "price"), ("gwp", "gwp")):
        per_kg = proportioning.library.factors(factor)  # type: ignore[arg-type]
        evaluated[f"#{key}_saved"] = -weighted_sum(
            change, np.array([per_kg.get(it, np.nan) for it in proportioning.keys])
        )
    evaluated["#supported"] = (_supported(problem, evaluated) | (evaluated.index == 0)).astype(float)
    constraints = [it for it in evaluator.constraints if not it.for_new_mixes]
    broken = violation(constraints, evaluated) + _outside_limits(problem, evaluated)
    passes = evaluated[(broken <= 0) & (evaluated["#supported"].eq(1) | evaluated["#removed"].lt(0))]
    if passes.empty:
        raise explain_infeasibility(problem, constraints, evaluated.iloc[[np.argmin(broken)]], system)
    order = [key for key in ("#supported", "#cost_saved", "#gwp_saved") if passes[key].notna().all()]
    best = passes.sort_values([*order, "#removed"], ascending=False, kind="stable").index[0]
    chosen = evaluated.loc[list(dict.fromkeys([best, 0] if 0 in passes.index else [best]))]
    design = designer.finished(chosen.reset_index(drop=True), pd.DataFrame(), len(rows))
    record = _record(production, design)
    mixes, current = (
        _with_failing(designer.with_other_outputs(table), record)
        for table in (design.mixes, designer.with_chances(today))
    )
    return replace(
        design,
        spec=replace(design.spec, goals={"binder": Objective(False)}),
        goals=("binder",),
        mixes=mixes,
        current=current,
        mix_limits=tuple(it for it in design.mix_limits if it.by_code),
        production=record,
    )


def _from_level(evaluated: pd.DataFrame, evaluator: MixEvaluator, production: ProductionMix) -> pd.DataFrame:
    """Strength starts from the first mix's measured level, and the curve gives the change from there.

    A loss is the model's where that is larger.
    """
    assert evaluator.curve
    level, both = production.level, np.array([evaluator.curve.strength(evaluated), evaluated[STRENGTH]])
    by_curve, by_model = both / both[:, :1]
    value = level.mean * np.where(by_curve < 1, np.fmin(by_curve, by_model), by_curve)
    sd = np.hypot(level.sd / np.sqrt(min(level.tests, _LEVEL_TESTS)), _CHANGE_ERROR * (value - level.mean))
    reach = Z * np.hypot(sd, level.sd)
    columns = {"": value, "#low": value - reach, "#high": value + reach, "#sd": sd, "#law": value}
    return evaluated.assign(**{STRENGTH + name: it for name, it in columns.items()})


def _candidates(problem: DesignProblem, produced: Mix) -> pd.DataFrame:
    """The mix as produced, and then with more or less of its cement alone, and of its whole binder.

    Water stays, and sand takes up the volume. Added binder brings its share of water reducer.
    """
    proportioning = problem.proportioning
    today = mix_table(problem, produced, 1)
    binders, reducers = (
        [key for key in proportioning.in_categories(*categories) if key in today]
        for categories in (BINDER, ["water_reducer"])
    )
    sands = [
        key
        for key in proportioning.in_categories("fine_aggregate") or proportioning.in_categories(*AGGREGATE)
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
            proportioning.totals(today)["volume"].iloc[0] - proportioning.totals(rows)["volume"].to_numpy()
        )
        volume = sum(today[key].iloc[0] / proportioning.densities.get(key, np.inf) for key in sands)
        rows[sands] += (today[sands].to_numpy(float) * freed[:, None] / (volume or np.inf)).round()
        lines.append(rows.round(9))
    return pd.concat(lines).drop_duplicates().reset_index(drop=True)


def _supported(problem: DesignProblem, evaluated: pd.DataFrame) -> np.ndarray:
    """Whether each mix is near tested mixes, and inside their range of binders and of water/binder."""
    dataset, proportioning = problem.dataset, problem.proportioning
    keys = [key for key in proportioning.in_categories(*BINDER) if key in dataset.included]
    tested = dataset.included[keys].join(proportioning.totals(dataset.included)[["binder", "water_binder"]])
    # By mix, since the scatter of batching is no evidence.
    tested = pd.concat([tested.groupby(dataset.mixes).median(), evaluated.loc[[0], tested.columns]])
    values = evaluated[tested.columns]
    inside = (values.ge(tested.min()) & values.le(tested.max())).all(axis=1)
    return (inside & (evaluated[[DISTANCE, f"{STRENGTH}#far"]] <= 1).all(axis=1)).to_numpy()


def _outside_limits(problem: DesignProblem, evaluated: pd.DataFrame) -> np.ndarray:
    """How many of the limits on ingredients each mix breaks."""
    count = np.zeros(len(evaluated))
    for key, limit in problem.spec.limits.items():
        if key in evaluated and key in problem.proportioning.by_mass:
            count += (evaluated[key].map(limit.nearest) != evaluated[key]).to_numpy()
    return count


def _record(production: ProductionMix, design: Design) -> Production:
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


def _with_failing(evaluated: pd.DataFrame, record: Production) -> pd.DataFrame:
    """Adds `#failing`: the chance in per cent that one test is under the specified strength."""
    sd = np.hypot(evaluated[f"{STRENGTH}#sd"], record.sd).clip(lower=1e-9)
    return evaluated.assign(**{"#failing": 100 * ndtr((record.specified - evaluated[STRENGTH]) / sd)})
