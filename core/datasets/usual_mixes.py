"""The proportions that each of a plant's mix codes is batched with now."""

from __future__ import annotations

import re
from functools import lru_cache

import numpy as np
import pandas as pd

from core.datasets.dataset import Dataset
from core.datasets.plant_tests import USUAL_AGE, casting_dates, mix_codes
from core.materials.schema import Mix

LATEST_LOADS = 30  # loads of a code
_TOLERANCE, _LEAST_MASS = 0.03, 1.0  # a share of an amount, and kg/m3


@lru_cache(maxsize=2)
def mixes_by_code(dataset: Dataset) -> dict[str, Mix]:
    """By code, in order (M2 before M10): the median of its latest loads, at 28 days if the data has that age.

    Empty unless the dataset has both mix codes and proportions.
    """
    rows = dataset.included
    if "mix" not in rows or not any(item.kind == "ingredient" for item in dataset.inputs):
        return {}
    order = casting_dates(dataset)[rows["mix"].notna()].sort_values(kind="stable", na_position="first").index
    codes = mix_codes(dataset)[order]
    table = recent_medians(dataset, codes)
    if "age" in table:
        table["age"] = USUAL_AGE if (rows["age"] == USUAL_AGE).any() else rows["age"].groupby(codes).max()
    found = table.to_dict("index")
    return {code: _rounded(found[code]) for code in sorted(found, key=_natural_order)}


def recent_medians(dataset: Dataset, codes: pd.Series) -> pd.DataFrame:
    """A row for each code, with the median of each input over its latest loads, and the latest of a choice.

    `codes` is by row id, in order of casting. The rows of one ticket count as one load.
    """
    rows = dataset.included.loc[codes.index]
    if "sample" in rows:
        tickets = rows.filter(["plant", "date", "sample"]).assign(code=codes)
        codes = codes[rows["sample"].isna() | ~tickets.duplicated(keep="last")]
    latest = codes.groupby(codes).tail(LATEST_LOADS)
    loads = rows.loc[latest.index].groupby(latest)
    return pd.DataFrame(
        {
            item.key: loads[item.key].last() if item.is_choice else loads[item.key].median()
            for item in dataset.inputs
        }
    )


def code_of(dataset: Dataset, mix: Mix) -> str:
    """The code whose ingredients a mix has, within batching tolerance; "" if there is none.

    Of codes with the same amounts, it is the one whose other inputs, such as the curing, differ least.
    """
    keys = [item.key for item in dataset.inputs if item.kind == "ingredient" and not item.is_choice]
    usual = mixes_by_code(dataset)
    if not usual or not keys:
        return ""
    amounts = np.array([[one[key] for key in keys] for one in usual.values()], float)
    floors = [_LEAST_MASS if dataset.material.input(key).is_mass else 1e-9 for key in keys]
    gaps = np.abs(amounts - np.array([mix.get(key, 0.0) for key in keys], float))
    worst = np.nan_to_num(gaps / np.fmax(_TOLERANCE * amounts, floors)).max(axis=1)
    if worst.min() > 1:
        return ""
    nearest = [code for code, gap in zip(usual, worst, strict=True) if gap == worst.min()]
    return min(nearest, key=lambda code: sum(it != mix.get(key) for key, it in usual[code].items()))


def _natural_order(code: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), code.casefold())


def _rounded(mix: Mix) -> Mix:
    return {key: value if isinstance(value, str) else float(f"{value:.4g}") for key, value in mix.items()}
