"""What each load's air, water, binder and temperature did to its strength, beside its mix's usual load.

The strength curve gives the size of each effect. The plant's own loads then correct it, by comparing loads of
one mix in one fortnight, where neither the mix nor a change of level can be mistaken for it.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.codes.specimen_conversion import cylinder_factor
from core.datasets.dataset import Dataset
from core.datasets.usual_mixes import LATEST_LOADS
from core.materials.schema import STRENGTH, Input
from core.mixes.air import AIR_KEY, gives_air
from core.mixes.strength_curve import SHAPE, StrengthCurve
from core.models.levels import robust_sd
from core.records.columns import DELIVERY_TEMPERATURE
from core.records.tables import group_numbers, numbers

AIR, WATER, BINDER, TEMPERATURE = FACTORS = ("air", "water", "binder", "temperature")
_AIR_LOSS = SHAPE.index("air_loss")
# The loss for each degree Celsius on delivery, as a share. Assumed, like the standard deviations of `_PRIOR`.
_WARM_LOSS = 0.003
_PRIOR = np.array([0.25, 0.3, 0.3, 1.3])  # the SD of each factor's effect at a plant, as a share of the usual
_FEWEST_LOADS = 5
_MOST_FOR_CURVE = 20_000  # tests
_MOST_EFFECT = 0.6  # on ln f: a larger one comes from a mistyped weight


@dataclass(frozen=True, eq=False)
class Effects:
    """Both tables are by test, with a column for each of FACTORS."""

    values: pd.DataFrame  # in %, kg/m3 and degrees Celsius; NaN where they were not recorded
    # On ln f, and 0 where unknown. They count from the mix's latest loads at its plant, and that of the
    # temperature from the record's median.
    logs: pd.DataFrame
    curve: StrengthCurve | None  # of the record; None without the weights of Portland cement concrete


def load_effects(dataset: Dataset, target: str, tests: pd.DataFrame) -> Effects:
    """`tests` are of `plant_tests`."""
    values, logs = (pd.DataFrame(it, tests.index, list(FACTORS)) for it in (np.nan, 0.0))
    if target != STRENGTH or dataset.material.ratios:
        return Effects(values, logs, None)
    rows, inputs = dataset.rows.loc[tests.index], dataset.inputs_for(target)
    # Version 0.2.0 stored the temperature on a ticket under the key of the curing temperature.
    values[TEMPERATURE] = numbers(rows, DELIVERY_TEMPERATURE).fillna(numbers(rows, "temperature"))
    if gives_air(dataset.material):
        values[AIR] = numbers(rows, AIR_KEY)
    usual = StrengthCurve.usual(inputs, cylinder_factor(tests["specimen"].value_counts().idxmax()))
    weighed = usual.cements and usual.waters
    keys = [*usual.cements, *usual.additions, *usual.waters] if weighed else []
    loads = rows[keys].astype(float).assign(**{AIR_KEY: values[AIR]})
    mixes = group_numbers(tests["plant"], tests["mix"])
    reference = _latest_median(loads, tests, mixes)
    reference[is_rare(tests)] = _latest_median(loads, tests, tests["mix"])
    curve = _fitted(usual, loads.assign(age=tests["age"]), tests, inputs) if weighed else None
    logs[AIR] = -usual.figures[_AIR_LOSS] * (loads[AIR_KEY] - reference[AIR_KEY])
    logs[TEMPERATURE] = -_WARM_LOSS * (values[TEMPERATURE] - values[TEMPERATURE].dropna().median())
    if curve:
        base = reference.assign(age=tests["age"])
        for name, own in ((WATER, [*curve.waters]), (BINDER, [*curve.cements, *curve.additions])):
            values[name] = loads[own].sum(axis=1, min_count=1)
            changed = curve.terms(base.assign(**loads[own]))[1] - curve.terms(base)[1]
            logs[name] = np.where(values[name] > 0, changed, np.nan)
    logs = logs.where(logs.abs() < _MOST_EFFECT, 0.0)
    scales = _scales(logs, tests)
    if curve:  # the loads of one mix tell the loss for air better than the mixes do
        figures = curve.figures.copy()
        figures[_AIR_LOSS] = usual.figures[_AIR_LOSS] * scales[0]
        curve = replace(curve, figures=figures)
    return Effects(values, logs * scales, curve)


def is_rare(tests: pd.DataFrame) -> pd.Series:
    """Which tests are of a mix that their plant has made too seldom to have a usual load of its own."""
    return tests.groupby(["plant", "mix"])["load"].transform("nunique") < _FEWEST_LOADS


def _latest_median(loads: pd.DataFrame, tests: pd.DataFrame, groups: pd.Series) -> pd.DataFrame:
    once = ~tests["load"].duplicated(keep="last")
    latest = loads[once].groupby(groups[once]).tail(LATEST_LOADS)
    return latest.groupby(groups[latest.index]).median().reindex(groups).set_axis(tests.index)


def _fitted(
    usual: StrengthCurve, loads: pd.DataFrame, tests: pd.DataFrame, inputs: tuple[Input, ...]
) -> StrengthCurve:
    some = slice(None, None, 1 + 2 * (len(loads) // (2 * _MOST_FOR_CURVE)))  # odd, so that ages take turns
    known = [it for it in inputs if it.key in loads]
    return usual.updated(loads[some], tests["result"][some], tests["mix"][some], known)


def _scales(logs: pd.DataFrame, tests: pd.DataFrame) -> np.ndarray:
    """By how much to multiply each factor's effect: a ridge regression towards 1, with outliers drawn in."""
    used = (tests["result"] > 0).to_numpy()
    if not logs.to_numpy().any() or not used.any():
        return np.ones(len(FACTORS))
    fortnights = tests["date"].to_numpy("datetime64[D]").astype(np.int64) // 14
    groups = [tests["series"], group_numbers(tests["plant"], pd.Series(fortnights, tests.index))]
    numbered = [pd.factorize(it[used])[0] for it in groups]
    table = np.column_stack([np.log(tests["result"][used]) - logs[used].sum(axis=1), logs[used]]).T.copy()
    for group in numbered * 4:
        for column in table:
            column -= (np.bincount(group, column) / np.bincount(group))[group]
    left, x = table[0], table[1:].T
    spare = max(1 - sum(it.max() + 1 for it in numbered) / len(left), 0.05)
    change = np.zeros(len(FACTORS))
    for _ in range(3):
        errors = left - x @ change
        sd = max(robust_sd(errors) / np.sqrt(spare), 0.02)
        weighted = x.T / np.maximum(np.abs(errors) / (2.5 * sd), 1) ** 2
        change = np.linalg.solve(weighted @ x + np.diag((sd / _PRIOR) ** 2), weighted @ left)
    return np.append((1 + change[:-1]).clip(0), 1 + change[-1])
