"""Trial mixes of Portland cement concrete that differ in their binder alone, on either side of a strength."""

from __future__ import annotations

import numpy as np
import pandas as pd

from core.materials.categories import ADMIXTURE, AGGREGATE, POWDER
from core.materials.schema import STRENGTH, Mix
from core.mixes.strength_curve import StrengthCurve
from core.trials.limits import checks, with_totals
from core.trials.series import Series

# Of ln f. The richest trial passes, with 7 % to spare for its test, at a lab that is 20 % weaker.
WIDEST, NARROWEST = float(np.log(1.07 / 0.8)), 0.1
_LEAN_SIDE = 0.9  # a lab that is 20 % stronger is nearer, on that scale, than one that is 20 % weaker
_FACTORS = np.exp(np.linspace(-0.8, 0.8, 401))  # on the binder
_USUAL = {"binder": (170, 600), "water_binder": (0.28, 0.9)}
_ALWAYS = 0.1  # a mix at the end of those ranges may still vary by this share
# The least water/binder that can be cast, in ordinary concrete and from a required mean of _HIGH_STRENGTH
# MPa.
_LEAST_RATIO, _LEAST_HIGH_STRENGTH_RATIO, _HIGH_STRENGTH = 0.28, 0.25, 55


def first_round(series: Series, mix: Mix, strength: float, sd: float, count: int) -> pd.DataFrame:
    """Mixes around this one, whose mean is expected at `strength` with this `sd`, the leanest first."""
    assert series.strength
    line, curve = varied(series, mix), StrengthCurve.usual(series.material.inputs)
    expected = strength * curve.strength(line) / curve.strength(line.loc[[0]])
    reach, required = float(np.clip(3 * sd / strength, NARROWEST, WIDEST)), series.strength.required
    ends = (
        min(required * np.exp(-_LEAN_SIDE * reach), strength * np.exp(-NARROWEST)),
        max(required * np.exp(reach), strength * np.exp(NARROWEST)),
    )
    return spread(line.assign(**{STRENGTH: expected}), 0, ends, count)


def spread(line: pd.DataFrame, middle: int, ends: tuple[float, float], count: int) -> pd.DataFrame:
    """The mixes of the line whose strengths run from one end, through that of `middle`, to the other."""
    logs = np.log(line[STRENGTH])
    low, high = np.log(ends).clip(logs.min(), logs.max())
    # Where a limit leaves no room on one side, that mix is the end, and the others spread evenly.
    has_room = min(logs[middle] - low, high - logs[middle]) > NARROWEST / 3
    aims = [low, logs[middle] if has_room else (low + high) / 2, high]
    wanted = np.interp(np.linspace(-1, 1, count), [-1, 0, 1], aims) if count > 1 else [logs[middle]]
    nearest = np.abs(logs.to_numpy()[:, None] - wanted).argmin(axis=0)
    return line.iloc[np.unique(nearest)]


def varied(series: Series, mix: Mix, water: float = 1.0) -> pd.DataFrame:
    """The castable mixes with less and more binder than this one, which has the index 0, with their totals.

    The water and the stone stay, as the slump and the aggregate set those. Additions and admixtures keep
    their shares, and sand takes up the volume. `water` is a factor on the whole paste.
    """
    proportioning, middle = series.proportioning, len(_FACTORS) // 2
    start = pd.DataFrame([mix], columns=series.keys)

    def held(*categories: str) -> list[str]:
        return [key for key in proportioning.in_categories(*categories) if key in series.keys and mix[key]]

    line = start.iloc[np.zeros(len(_FACTORS), int)].set_index(np.arange(len(_FACTORS)) - middle)
    paste, sands = held(*POWDER, *ADMIXTURE), held("fine_aggregate") or held(*AGGREGATE)
    line[paste] = line[paste].mul(water * _FACTORS, axis=0)
    line[held("water")] *= water
    freed = proportioning.totals(start)["volume"].iloc[0] - proportioning.totals(line)["volume"]
    volume = sum(float(mix[key]) / proportioning.densities[key] for key in sands)
    line[sands] = line[sands].mul(1 + freed / (volume or np.inf), axis=0)
    line = with_totals(series, rounded(series, line))
    castable = line[sands].gt(start[sands].iloc[0] / 2).all(axis=1)
    for key, (low, high) in _USUAL.items():
        own = line[key][0]
        castable &= line[key].between(min(low, own * (1 - _ALWAYS)), max(high, own * (1 + _ALWAYS)))
    is_high = series.strength and series.strength.required >= _HIGH_STRENGTH
    least = _LEAST_HIGH_STRENGTH_RATIO if is_high else _LEAST_RATIO
    castable &= line["water_binder"] >= min(least, line["water_binder"][0])
    for check in checks(series, line):  # the user cannot batch beyond a limit on an ingredient
        if not check.limit.by_code and check.limit.key in paste and check.shortfall[middle] <= 0:
            castable &= check.shortfall <= 0
    return line[castable | (line.index == 0)]


def rounded(series: Series, mixes: pd.DataFrame) -> pd.DataFrame:
    """To 1 kg/m³, and a small dose to three figures."""
    masses = mixes[series.proportioning.by_mass].astype(float)
    decimals = {key: 0 if top >= 20 else 1 if top >= 2 else 2 for key, top in masses.max().items()}
    return mixes.assign(**masses.round(decimals))
