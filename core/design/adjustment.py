"""The least binder with which a mix in production meets its class, at today's level and scatter."""

from __future__ import annotations

from dataclasses import fields, replace

import numpy as np
import pandas as pd
from scipy.special import ndtr

from core.codes.specimen_conversion import converted
from core.common import units
from core.common.errors import InputError
from core.design.constraint import violation
from core.design.infeasibility import explain_infeasibility
from core.design.optimiser import Designer
from core.design.problem import DesignProblem
from core.design.production import PlantRecord, ProductionMix
from core.design.repair import mix_table
from core.design.result import EFFECTIVE_RATIO, Design, Production
from core.design.specification import Objective
from core.materials.categories import AGGREGATE, BINDER
from core.materials.schema import STRENGTH
from core.mixes.air import AIR_KEY
from core.mixes.ingredients import weighted_sum
from core.mixes.proportions import Proportioning
from core.models.intervals import Z
from core.models.model import Model
from core.prediction.extrapolation import BATCHING_TOLERANCE
from core.quality.not_judged import not_judged_text

_STEPS = np.r_[-150.0:-4, 5:201]  # kg/m3 of binder to add. A smaller change is lost in the batching
_LEVEL_TESTS = 20  # a level drifts, so it is never known better than from this many tests
_CHANGE_ERROR = 0.25  # the standard deviation of a predicted change in strength, as a share of that change
_SLOPE_PENALTY = (0.03 / 0.3) ** 2  # the SD of ln f between mixes, over that of the slope at the lean end
_SHARE_TOLERANCE = 1.0  # per cent of the binder, by which rounding and batching move an addition's share


def adjust_mix(designer: Designer, production: ProductionMix, system: units.System = "SI") -> Design:
    """The cheapest adjustment that passes, and then the unchanged mix if that passes too."""
    problem, evaluator = designer.problem, designer.evaluator
    steps = Adjuster(problem.proportioning, production.plant, evaluator.models[STRENGTH]).steps(production)
    produced = {**production.mix, "age": problem.basis.age} if "age" in production.mix else production.mix
    rows = mix_table(problem, produced, len(steps)).assign(**steps[problem.proportioning.by_mass])
    evaluated = evaluator.evaluate(rows).assign(**steps)
    constraints = [it for it in designer.constraints if not it.for_new_mixes]
    broken = violation(constraints, evaluated) + _outside_limits(problem, evaluated)
    best = cheapest(steps, broken <= 0)
    if best is None:
        raise explain_infeasibility(problem, constraints, evaluated.iloc[[np.argmin(broken)]], system)
    chosen = evaluated.loc[list(dict.fromkeys([best, 0] if broken[0] <= 0 else [best]))]
    design = designer.finished(chosen.reset_index(drop=True), pd.DataFrame(), len(rows))
    record = _record(production, design, float(steps[STRENGTH].iloc[0]))
    mixes, current = (
        table.assign(**{"#failing": chance_of_failing(table, production, record.specified)})
        for table in map(designer.with_other_outputs, (design.mixes, designer.with_chances(evaluated[:1])))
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


class Adjuster:
    """Gives the steps by which the binder of a plant's mixes can change.

    A `model` counts only if it is calibrated to trials.
    """

    def __init__(self, proportioning: Proportioning, plant: PlantRecord, model: Model | None = None) -> None:
        if plant.effects.curve is None:
            raise InputError(
                f"The loads of {plant.dataset.name} do not give both cement and water.",
                "from_mix",
                name="loads_lack_cement_or_water",
            )
        self._proportioning, self._model, self._curve = proportioning, model, plant.effects.curve
        self._ranged = ["binder", "water_binder", EFFECTIVE_RATIO, *proportioning.additions]
        factors = {
            "cost": proportioning.library.factors("price"),
            "gwp": proportioning.library.factors("gwp"),
        }
        self._per_kg = {
            name: np.array([it.get(key, np.nan) for key in proportioning.keys])
            for name, it in factors.items()
        }
        proved = plant.proved.assign(**proportioning.totals(plant.proved))
        proved = proved.assign(**{EFFECTIVE_RATIO: self._curve.ratio(proved)})[self._ranged]
        low, high = proved.min(), proved.max()
        slack = BATCHING_TOLERANCE * low
        slack[list(proportioning.additions)] = _SHARE_TOLERANCE
        self._ends = (low - slack).to_numpy(), (high + slack).to_numpy()
        levels = [it.level.mean for it in plant.proved_records]
        ratios, logs = self._curve.terms(plant.proved.assign(age=plant.age))
        lines = np.column_stack([ratios, np.log(levels) - logs])  # each mix's level beside the curve
        self._departures = {it.scope: line for it, line in zip(plant.proved_records, lines, strict=True)}

    def steps(self, production: ProductionMix) -> pd.DataFrame:
        """The masses, totals and strength of the mix as produced, and then of each step from it.

        `#removed`, `#cost_saved` and `#gwp_saved` are per m3. `#supported` is 1 inside the range of binder,
        of each addition's share and of water/binder, plain and effective, that the plant's mixes have proved.
        """
        proportioning, masses = self._proportioning, self._masses(production)
        air = {key: it for key, it in production.mix.items() if key == AIR_KEY}
        found = dict(zip(proportioning.by_mass, masses.T, strict=True))
        rows = pd.DataFrame(found | air)
        amounts = proportioning.amounts(rows)
        totals = proportioning.total_arrays(rows, amounts) | {EFFECTIVE_RATIO: self._curve.ratio(found)}
        values = np.column_stack([totals[key] for key in self._ranged])
        inside = (values >= np.fmin(self._ends[0], values[0])) & (values <= np.fmax(self._ends[1], values[0]))
        saved = {
            f"#{key}_saved": -weighted_sum(amounts - amounts[0], per_kg)
            for key, per_kg in self._per_kg.items()
        }
        return pd.DataFrame(
            found
            | {key: totals[key] for key in ("binder", "water_binder")}
            | saved
            | {"#removed": totals["binder"][0] - totals["binder"], "#supported": inside.all(axis=1) * 1.0}
            | self._strengths(production, rows)
        )

    def _strengths(self, production: ProductionMix, rows: pd.DataFrame) -> dict[str, np.ndarray]:
        """Strength starts from the mix's measured level, and the record's curve gives the change."""
        level, by_curve = production.level, self._curve.strength(rows.assign(age=production.plant.age))
        start = level.mean * self._trial_factor(production)
        leaner = np.log(self._curve.ratio(rows) / self._curve.ratio(rows[:1])).clip(0)
        steeper, doubt = self._lean_end(production)
        value = start * by_curve / by_curve[0] * np.exp(-steeper * leaner)
        error = _CHANGE_ERROR * np.where(leaner > 0, doubt, 1)
        sd = np.hypot(production.sd / np.sqrt(min(level.tests, _LEVEL_TESTS)), error * (value - start))
        reach = Z * np.hypot(sd, production.sd)
        columns = {"": value, "#low": value - reach, "#high": value + reach, "#sd": sd, "#law": value}
        return {STRENGTH + name: it for name, it in columns.items()}

    def _lean_end(self, production: ProductionMix) -> tuple[float, float]:
        """By how much the plant's leaner mixes lose strength faster than the curve, in ln f over ln of the
        effective water/binder, and the share of the slope's error that they leave.

        A cut to the weights of another mix must not promise more than that one gives.
        """
        own, lines = production.scope, self._departures
        if own not in lines:
            return 0.0, 1.0
        others = np.array([it for scope, it in lines.items() if scope.plant == own.plant]) - lines[own]
        leaner, excess = others[others[:, 0] > 0].T
        evidence = leaner @ leaner + _SLOPE_PENALTY
        return max(-(leaner @ excess) / evidence, 0), np.sqrt(_SLOPE_PENALTY / evidence)

    def _trial_factor(self, production: ProductionMix) -> float:
        """Trials of weaker materials lower the level. Stronger ones must first show in the plant's tests."""
        if not (self._model and self._model.trial_mixes):
            return 1.0
        row = pd.DataFrame([{**production.mix, "age": production.plant.age}])
        before = Model(**{it.name: getattr(self._model, it.name) for it in fields(Model)})
        return min(float(self._model.predict(row)[0] / before.predict(row)[0]), 1)

    def _masses(self, production: ProductionMix) -> np.ndarray:
        """The mix as produced, and then with more or less of its cement alone, and of its whole binder.

        Water stays, and sand takes up the volume. Added binder brings its share of water reducer.
        """
        proportioning, keys = self._proportioning, self._proportioning.by_mass
        today = np.array([production.mix[key] for key in keys], float)
        volumes = 1 / np.array([proportioning.densities.get(key, np.inf) for key in keys])

        def of(*categories: str) -> np.ndarray:
            return today * np.isin(keys, proportioning.in_categories(*categories))

        binder, reducer = of(*BINDER), of("water_reducer")
        sand = of("fine_aggregate") if of("fine_aggregate").any() else of(*AGGREGATE)
        lines = [today[None]]
        for part in (of("cement"), binder) if (of("cement") != binder).any() else (binder,):
            steps = _STEPS[-part.sum() / 2 < _STEPS, None]
            change = (steps * part / (part.sum() or 1)).round()
            change += (reducer * steps.clip(0) / (binder.sum() or 1)).round(1)
            change -= (sand * (change @ volumes)[:, None] / (sand @ volumes or np.inf)).round()
            lines.append((today + change).round(9))
        return np.vstack(lines)


def cheapest(steps: pd.DataFrame, passes: np.ndarray) -> int | None:
    """The place of the best of `Adjuster.steps` that passes.

    Binder is taken out only as far as the record supports. Where the mix falls short, the amount to add is
    given even beyond that.
    """
    supported, removed = (steps[key].to_numpy() for key in ("#supported", "#removed"))
    places = np.flatnonzero(passes & ((supported > 0) | (removed < 0)))
    order = [steps[key].to_numpy()[places] for key in ("#removed", "#gwp_saved", "#cost_saved")]
    order = [it for it in order if not np.isnan(it).any()]
    # A mix that passes is never given more binder, whatever the prices.
    last = [supported[places], (removed[places] >= 0) * 1.0]
    return int(places[np.lexsort([-it for it in (*order, *last)])[0]]) if len(places) else None


def chance_of_failing(steps: pd.DataFrame, production: ProductionMix, specified: float) -> np.ndarray:
    """In per cent: of one test under the specified strength."""
    sd = np.hypot(steps[f"{STRENGTH}#sd"].to_numpy(), production.sd).clip(1e-9)
    return 100 * ndtr((specified - steps[STRENGTH].to_numpy()) / sd)


def _outside_limits(problem: DesignProblem, evaluated: pd.DataFrame) -> np.ndarray:
    """How many of the limits on ingredients each mix breaks."""
    count = np.zeros(len(evaluated))
    for key, limit in problem.spec.limits.items():
        if key in evaluated and key in problem.proportioning.by_mass:
            count += (evaluated[key].map(limit.nearest) != evaluated[key]).to_numpy()
    return count


def _record(production: ProductionMix, design: Design, mean: float) -> Production:
    strength = next(it for it in design.requirements if it.key == STRENGTH and it.least)
    specified, level, tests = strength.specified, production.level, production.listed
    if strength.code_specimen:
        specified = converted(specified, strength.code_specimen, design.specimen)
    dates, samples = tests["cast"].dt.strftime("%Y-%m-%d").fillna(""), tests["sample"].fillna("")
    recent = tuple(zip(dates, samples, tests["result"].tolist(), strict=True))
    return Production(
        tests=level.tests,
        mean=mean,
        sd=level.sd,
        date=level.date,
        specified=specified,
        recent=recent,
        not_judged=not_judged_text(production.not_judged),
    )
