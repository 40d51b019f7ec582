"""Amounts and results that are far from the others: of their own mix, where that is made regularly."""

from __future__ import annotations

import pandas as pd

from core.datasets.dataset import Dataset
from core.datasets.plant_tests import mix_codes, standard_age
from core.materials.schema import Field

RESULT_FENCE = 1.5  # interquartile ranges
AMOUNT_FENCE = 3.0  # amounts are varied on purpose: 1.5 would flag over a third of the published UHPC rows
_LEAST_MARGIN = 0.15  # within a mix, as a share of the value: a smaller departure is ordinary production
_FEWEST_FOR_QUARTILES = 12
_FEWEST_LOADS = 3  # that show a rare mix of a plant to be no slip


def outliers(dataset: Dataset) -> list[tuple[Field, pd.DataFrame]]:
    """For each ingredient and result: the `value`, `low` and `high` of the rows outside their limits."""
    rows, found = dataset.included, list[tuple[Field, pd.DataFrame]]()
    mixes = _mixes_of_a_plant(dataset)
    for item in dataset.inputs:
        if not item.is_choice and item.kind == "ingredient":
            # Both quartiles of a rare ingredient are 0, which would make every use of it an outlier.
            values = rows[item.key]
            found.append((item, _outside(values[values.notna() & (values != 0)], AMOUNT_FENCE, None, mixes)))
    for output in dataset.outputs:
        tests = dataset.rows_for(output.key)
        ages = tests.get(output.curve)
        if mixes is not None and output.curve == "age" and ages is not None:
            ages = pd.Series(standard_age(ages.to_numpy(float)), tests.index)
        scale = dataset.scale_for(output.key)
        # The margins within a mix are shares of a value, which a logarithm has not.
        outside = _outside(scale.scaled(tests[output.key]), RESULT_FENCE, ages, None if scale.log else mixes)
        found.append((output, scale.unscaled(outside)))
    return found


def _mixes_of_a_plant(dataset: Dataset) -> pd.Series | None:
    """A number for each row's mix and specimen, if most rows are of mixes that were tested many times."""
    rows = dataset.included
    if rows.empty or not {"mix", "sample", "date"} & set(rows):
        return None
    mixes = rows.groupby([mix_codes(dataset), dataset.specimens]).ngroup()
    curves = [rows[key] for key in {item.curve for item in dataset.outputs} if key in rows]
    repeats = mixes.groupby([mixes, *curves], dropna=False).transform("size")
    return mixes if (repeats >= _FEWEST_FOR_QUARTILES).mean() >= 0.5 else None


def _outside(
    values: pd.Series, fence: float, ages: pd.Series | None, mixes: pd.Series | None
) -> pd.DataFrame:
    """The values outside Tukey's fences, with those fences. Small groups use the overall quartiles."""
    everything = pd.Series(0, values.index)
    ages = everything if ages is None else ages
    overall, of_age = (_quartiles(values, [groups]) for groups in (everything, ages))
    lower, upper = (own.fillna(wider) for own, wider in zip(of_age, overall, strict=True))
    # Where most values are equal there is no spread, and a slip of the decimal point must still show.
    margin = (fence * (upper - lower)).mask(upper == lower, upper.abs() / 2)
    low, high = lower - margin.where(margin > 0), upper + margin.where(margin > 0)
    if mixes is not None:
        groups = [mixes[values.index], ages]
        own = values.groupby(groups)
        usual = own.transform("median").where(own.transform("size") >= _FEWEST_LOADS)
        least, most = (usual.groupby(ages).transform(end) for end in ("min", "max"))
        low = low.clip(upper=least - 2 * _LEAST_MARGIN * least.abs())
        high = high.clip(lower=most + 2 * _LEAST_MARGIN * most.abs())
        lower, upper = _quartiles(values, groups)
        margin = (AMOUNT_FENCE * (upper - lower)).clip(lower=_LEAST_MARGIN * usual.abs())
        low, high = (lower - margin).fillna(low), (upper + margin).fillna(high)
    return pd.DataFrame({"value": values, "low": low, "high": high})[(values < low) | (values > high)]


def _quartiles(values: pd.Series, groups: list[pd.Series]) -> tuple[pd.Series, pd.Series]:
    """The lower and upper quartile of each value's group; NaN in a small group."""
    grouped = values.astype(float).groupby(groups)
    large = grouped.transform("size") >= _FEWEST_FOR_QUARTILES
    return grouped.transform("quantile", 0.25).where(large), grouped.transform("quantile", 0.75).where(large)
