"""Single strengths that physics speaks against, such as a slip of the decimal point."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.materials.schema import STRENGTH, Input, Output
from core.mixes.strength_curve import StrengthCurve

_FEWEST = 5  # tests, to tell what is usual in a table or at one age


def slips(tests: pd.DataFrame, output: Output, inputs: Sequence[Input]) -> pd.DataFrame:
    """The tests whose strength cannot be right, with its `ratio` to what such tests reach.

    `tenfold` says whether that is ten or a tenth, within the scatter of the table.
    """
    none = pd.DataFrame({"ratio": np.empty(0), "tenfold": np.empty(0, bool)})
    if output.unit != "MPa" and output.curve != "age":
        return none
    measured = tests[output.key].where(tests[output.key] > 0)
    ages = tests["age"] if "age" in tests else pd.Series(28.0, tests.index)
    expected = (
        pd.Series(StrengthCurve.usual(inputs).strength(tests), tests.index)
        if output.key == STRENGTH
        else pd.Series(np.nan, tests.index)
    )
    physical = expected.notna().any()
    excess = np.log(measured / expected if physical else measured).where(ages >= (3 if physical else 0))
    if excess.count() < (1 if physical else 2 * _FEWEST):
        return none
    by_age = excess.groupby(ages)
    overall = excess.median() if excess.count() > 2 else 0.0
    excess -= by_age.transform("median").where(
        by_age.transform("count") >= _FEWEST, overall if physical else np.nan
    )
    sd = 1.5 * excess.abs().median() if excess.count() >= _FEWEST else 0.0
    tenfold = (excess.abs() - np.log(10)).abs() < max(2.5 * sd, 0.45)
    # Where other tests trail off towards it, an extreme one is a real result of an extreme mix.
    trail_up, trail_down = ((sign * excess).between(0.8, 1.5).mean() > 0.002 for sign in (1, -1))
    alone = measured > 2 * measured.quantile(0.97, interpolation="lower")
    high = (excess > max(np.log(3.5 if physical else 6), 5 * sd)) & (alone | (not trail_up))
    low = (excess < -max(np.log(6), 6 * sd)) & (ages >= 7)
    low &= (
        physical
        and not trail_down
        and excess.count() >= _FEWEST
        and all(it.category for it in inputs if it.is_mass)
    )
    found = (high & (tenfold | physical)) | (low & tenfold)
    return pd.DataFrame({"ratio": np.exp(excess), "tenfold": tenfold})[found]
