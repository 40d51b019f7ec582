"""Mixes against the limits of a series that need no test, and a mix that meets all of them as a design."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from core.codes.checks import Check, CodeMix, MixLimit
from core.design.result import Design
from core.design.specification import Objective
from core.materials.schema import in_sentence
from core.trials.entries import AIR, required_stage
from core.trials.series import Series, Trial

# Columns: whether a mix meets every limit, and whether a result was carried over from another age.
PASSES, EARLY = "#passes", "#early"
SCATTER = 0.045  # the standard deviation of one batch and its test, as a share of the result


@dataclass(frozen=True, kw_only=True, eq=False)
class Finding:
    """What the results of a series show so far."""

    design: Design | None = None  # of the one mix that meets the specification
    basis: tuple[str, ...] = ()  # the names of the trials that it is, or lies between
    provisional: bool = False  # it rests on early results, or on too few
    tests: pd.DataFrame = field(default_factory=pd.DataFrame)  # the totals and results of each tested mix
    curve: pd.DataFrame = field(default_factory=pd.DataFrame)
    doubtful: dict[int, str] = field(default_factory=dict)  # by trial, a result far from the others, by name
    left_out: tuple[int, ...] = ()  # the trials whose doubtful result would have flattered the mix
    unconfirmed: int | None = None  # the trial on which alone a leaner mix, or any, would rest
    other_cement: tuple[int, ...] = ()  # the trials that are not on the curve, as their cement differs
    narrow: tuple[str, ...] = ()  # the keys of the results that meet their limit by less than a test scatters
    next_mixes: pd.DataFrame = field(default_factory=pd.DataFrame)  # of another round
    gains: dict[str, float] = field(default_factory=dict)  # the change that round is expected to bring
    worthwhile: bool = True


def with_totals(series: Series, mixes: pd.DataFrame) -> pd.DataFrame:
    """The mixes with their cost, water/binder and the like, for the concrete that each makes."""
    proportioning = series.proportioning
    if proportioning.why_no_masses:
        return mixes
    totals = proportioning.totals(proportioning.at_yield(mixes[list(series.keys)]))
    return mixes.join(totals[totals.columns.difference(mixes.columns, sort=False)])


def class_checks(series: Series, mixes: pd.DataFrame) -> list[Check]:
    proportioning, rows = series.proportioning, mixes[list(series.keys)]
    if not series.class_limits.has_class:
        return []
    masses = proportioning.binder_masses(rows, proportioning.amounts(rows))
    with np.errstate(all="ignore"):  # a mix without cement fails on its infinite ratio
        return series.class_limits.checks(CodeMix(**masses, air=proportioning.air_content(rows).to_numpy()))


def checks(series: Series, mixes: pd.DataFrame, tolerance: float = 0.0) -> list[Check]:
    """The limits of the class, and those that the user typed on amounts and totals. `mixes` have totals.

    An ingredient may be beyond its range by the share `tolerance`, as it is in a real batch.
    """
    found = class_checks(series, mixes)
    for it in series.requirements:
        if not (item := series.quantities[it.key]).output:
            bound = it.required * (1 - it.sign * tolerance * (item.kind == "ingredient"))
            limit = MixLimit(it.key, item.label, item.unit, it.least, "", by_code=False)
            found.append(Check(limit, mixes[it.key].to_numpy(float), bound))
    return found


def keeps_limits(series: Series, mixes: pd.DataFrame, tolerance: float = 0.0) -> np.ndarray:
    kept = [it.shortfall <= 0 for it in checks(series, mixes, tolerance)]
    return np.asarray(np.all([np.ones(len(mixes), bool), *kept], axis=0))


def missed_air(series: Series, names: tuple[str, ...]) -> list[Trial]:
    """Those of the named trials whose air was measured outside the range of the class."""
    if not (air := series.class_limits.air):
        return []
    named = (it for it in series.trials if it.name in names and AIR.key in it.entries)
    return [it for it in named if not air.low <= it.value(AIR.key) <= (air.high or np.inf)]


def as_design(series: Series, mix: pd.DataFrame) -> Design:
    """One row with its totals and results, for the table of limits, the batch sheet and the submittal."""
    proportioning, found = series.proportioning, class_checks(series, mix)
    mix = mix.reset_index(drop=True).assign(**{key: required_stage(series, key) for key in series.stages})
    for check in found:
        mix[f"#limit:{check.limit.key}"], mix[f"#bound:{check.limit.key}"] = check.value, check.bound
    masses = pd.DataFrame()
    if not proportioning.why_no_masses:
        masses = proportioning.masses(mix).loc[:, lambda it: it.gt(0).any()]
        mix["#air"] = proportioning.air_content(mix)
    known = {
        key: it
        for key, it in series.quantities.items()
        if key in mix and (mix[key].notna().all() or not it.output)
    }
    for key in (key for key, item in known.items() if item.output and f"{key}#low" not in mix):
        mix[f"{key}#low"] = mix[f"{key}#high"] = np.nan
    unmeasured = [series.quantities[it.key] for it in series.requirements if it.key not in known]
    ranged = [it for it in series.inputs if it.kind == "condition" and it.key in series.spec.limits]
    limits = {key: it for key, it in series.spec.limits.items() if key not in {one.key for one in ranged}}
    no_air = series.air_entrained and not any(AIR.key in it.entries for it in series.trials)
    return Design(
        dataset=f"trial series {series.code}",
        material=series.material.label,
        simulated=series.simulated,
        spec=replace(series.spec, goals={"#rank": Objective(False)}, limits=limits),
        goals=("#rank",),
        quantities=known,
        requirements=tuple(
            it for it in series.requirements if it.key in known and known[it.key].kind != "ingredient"
        ),
        mixes=mix.assign(**{"#rank": 1.0}),
        masses=masses,
        tested=pd.DataFrame(),
        history=pd.DataFrame(),
        evaluations=0,
        ingredients={key: proportioning.ingredients[key] for key in masses},
        bases={it.key: proportioning.basis(it) for it in series.material.ratios if it.key in mix},
        mix_limits=tuple(it.limit for it in found),
        unchecked=(
            *dict.fromkeys(f"the {in_sentence(it.name())}" for it in unmeasured),
            *(f"the whole range of {in_sentence(it.label)}" for it in ranged),
            *["the air content of the trials"] * no_air,
            *series.class_limits.unchecked,
        ),
        specimen=series.specimen,
        air_entrained=series.air_entrained,
    )
