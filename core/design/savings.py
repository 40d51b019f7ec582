"""The adjustment of every mix in production, with what it saves in a year."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from enum import Enum

import numpy as np
from scipy.special import ndtri

from core.codes.margins import StrengthMargin
from core.common.errors import InputError
from core.common.progress import Progress
from core.datasets.dataset import Dataset
from core.design.adjustment import Adjuster, chance_of_failing, cheapest
from core.design.code_basis import code_basis
from core.design.production import FEWEST_TESTS, MixRecord, PlantRecord, plant_record
from core.design.proportioning import DatasetProportioning
from core.design.specification import Specification
from core.design.volumes import annual_volumes
from core.materials.schema import STRENGTH
from core.mixes.ingredient_library import IngredientLibrary
from core.models.model import Model
from core.quality.effects import TEMPERATURE
from core.quality.scope import Scope
from core.quality.settings import QualitySettings
from core.quality.shifts import Shift

_LARGEST_STEP = 1.1  # times the water/binder: more is too much for one change in production


class Outcome(Enum):
    """In the order of the table."""

    OUT_OF_REACH = "out_of_reach"  # it is short, and no step in binder mends it
    ADD = "add"
    LOOKS_SHORT = "looks_short"  # by its few tests
    CUT = "cut"
    NO_SURPLUS = "no_surplus"
    LEANEST = "leanest"  # it has strength to spare, but the record supports no leaner mix
    FEW_TESTS = "few_tests"
    UNSPECIFIED = "unspecified"
    UNWEIGHED = "unweighed"


@dataclass(frozen=True, kw_only=True)
class MixSaving:
    """In SI units.

    Pairs are before and after. A cut and a saving are negative, and what is unknown is NaN.
    """

    scope: Scope
    outcome: Outcome
    tests: int
    volume: float  # a year
    binder_change: float = 0.0
    cost_change: float = 0.0  # per m3
    gwp_change: float = 0.0
    required: float = math.nan  # the mean strength
    mean: tuple[float, float] = (math.nan, math.nan)
    failing: tuple[float, float] = (math.nan, math.nan)  # the chance in per cent, for one test
    water_binder: tuple[float, float] = (math.nan, math.nan)
    masses: dict[str, tuple[float, float]] = field(default_factory=dict)
    supported: bool = True

    @property
    def steps(self) -> int:
        """In how many steps to make the change.

        Binder goes in at once, and a large cut is made in several.
        """
        growth = math.log(self.water_binder[1] / self.water_binder[0]) if self.binder_change < 0 else 0
        return max(math.ceil(growth / math.log(_LARGEST_STEP)), 1)

    @property
    def cost_per_year(self) -> float:
        return self.cost_change and self.cost_change * self.volume

    @property
    def gwp_per_year(self) -> float:
        return self.gwp_change and self.gwp_change * self.volume


@dataclass(frozen=True, eq=False)
class Savings:
    proportioning: DatasetProportioning
    spec: Specification  # the code and the confidence
    mixes: list[MixSaving]  # those that are short first, and then the largest saving
    typed_volumes: bool
    trial_mixes: int
    summer_loss: float  # by what share the warmest tenth of the loads was weaker than these means
    falls: list[Shift]  # each plant's latest shift, if it is a recent fall

    def total(self, name: str, *outcomes: Outcome) -> float:
        """Of `cost_per_year` or `gwp_per_year`, over the mixes for which it is known; NaN if that is none."""
        changed = [it for it in self.mixes if it.outcome in (outcomes or (Outcome.ADD, Outcome.CUT))]
        known = [value for it in changed if not math.isnan(value := getattr(it, name))]
        return math.fsum(known) if known or not changed else math.nan


def find_savings(
    dataset: Dataset,
    settings: QualitySettings,
    library: IngredientLibrary,
    progress: Progress,
    model: Model | None = None,
) -> Savings:
    """Each mix as `adjust_mix` adjusts it to its specified strength. `model` is one calibrated to trials."""
    plant, proportioning = plant_record(dataset, settings), DatasetProportioning.of(dataset, library)
    if dataset.provenance.published:
        raise InputError(
            f"Savings need a plant's own records, and {dataset.name} is published data.",
            name="savings_need_own_data",
        )
    if not proportioning.rules.ordinary or plant.effects.curve is None or proportioning.why_no_masses:
        raise InputError(
            f"Savings need the batch weights of ordinary concrete, and {dataset.name} does not give them.",
            name="savings_need_weights",
        )
    spec = Specification(rule=StrengthMargin(plant.counted.settings.code), fixed={"age": settings.age})
    spec = replace(spec, chance=50.0) if dataset.provenance.simulated else spec
    adjuster = Adjuster(proportioning, plant, model) if len(plant.proved) else None
    volumes, found = annual_volumes(plant.counted.dataset, plant.tests, settings.volumes), []
    for scope, _ in progress.each(list(volumes)):
        record = _record_of(plant, scope)
        one = MixSaving(
            scope=scope,
            outcome=Outcome.FEW_TESTS,
            tests=record.level.tests if record else 0,
            volume=volumes[scope],
        )
        if record and record.specified is None:
            one = replace(one, outcome=Outcome.UNSPECIFIED)
        elif record and adjuster and one.tests >= FEWEST_TESTS:
            one = _adjusted(one, adjuster, dataset, replace(spec, from_mix=record.level.mix), settings)
        elif record and record.thin:
            one = replace(one, outcome=Outcome.LOOKS_SHORT)
        found.append(one)
    found.sort(key=_place)
    today = np.mean(list(plant.seasons.values()))
    summer = float(1 - np.exp(plant.effects.logs[TEMPERATURE].quantile(0.1) - today))
    return Savings(
        proportioning,
        spec,
        found,
        bool(settings.volumes),
        model.trial_mixes if model else 0,
        summer,
        plant.recent_falls,
    )


def _record_of(plant: PlantRecord, scope: Scope) -> MixRecord | None:
    record = plant.records.get(scope.label) or plant.records.get(scope.mix)
    return record if record and (record.listed["plant"].to_numpy() == scope.plant).all() else None


def _adjusted(
    one: MixSaving, adjuster: Adjuster, dataset: Dataset, spec: Specification, settings: QualitySettings
) -> MixSaving:
    try:
        basis = code_basis(dataset, spec, settings)
    except InputError:  # its loads lack a weight
        return replace(one, outcome=Outcome.UNWEIGHED)
    production, specified = basis.production, basis.limits[STRENGTH].low
    assert production and production.specified and specified
    required, steps = basis.required(specified).mean, adjuster.steps(production)
    mean, sd = (steps[STRENGTH + it].to_numpy() for it in ("", "#sd"))
    passes = mean - ndtri(spec.chance / 100) * sd >= required
    best, removed = cheapest(steps, passes), steps["#removed"].to_numpy()
    if best is None:
        outcome = Outcome.OUT_OF_REACH
    elif removed[best]:
        outcome = Outcome.CUT if removed[best] > 0 else Outcome.ADD
    else:
        outcome = Outcome.LEANEST if (passes & (removed > 0)).any() else Outcome.NO_SURPLUS
    pair = [0, best or 0]
    both = dict(zip(steps, map(tuple, steps.to_numpy()[pair].T.tolist()), strict=True))
    return replace(
        one,
        outcome=outcome,
        binder_change=0.0 - both["#removed"][1],
        cost_change=0.0 - both["#cost_saved"][1],
        gwp_change=0.0 - both["#gwp_saved"][1],
        required=required,
        mean=both[STRENGTH],
        failing=tuple(chance_of_failing(steps, production, production.specified)[pair].tolist()),
        water_binder=both["water_binder"],
        masses={key: both[key] for key in production.mix if key in both and any(both[key])},
        supported=bool(both["#supported"][1]),
    )


def _place(one: MixSaving) -> tuple[int, float, float, str]:
    """The likeliest to fail first among those that are short, and the largest saving among the cuts."""
    size = -one.failing[0] if one.outcome is Outcome.ADD else one.cost_per_year
    return list(Outcome).index(one.outcome), float(np.nan_to_num(size)), one.binder_change, one.scope.label
