"""The strength curve of the tests that a design rests on."""

from __future__ import annotations

import numpy as np
import pandas as pd

from core.codes.specimen_conversion import cylinder_factor
from core.design.code_basis import CodeBasis
from core.design.proportioning import DatasetProportioning
from core.materials.schema import STRENGTH
from core.mixes.strength_curve import StrengthCurve
from core.models.model import CHUNK_ROWS, Model
from core.prediction.accuracy import typical_error

_MOST_MISFIT = 2  # times the model's held-out error: a curve that misses the tests by more is not used


def design_curve(proportioning: DatasetProportioning, basis: CodeBasis, model: Model) -> StrengthCurve | None:
    """None unless the mixes are Portland cement concrete whose strength follows such a curve.

    A model that follows a plant's level or trial mixes speaks for the user's materials today, which the tests
    themselves do not. Its predictions of them then stand in their place.
    """
    dataset = proportioning.dataset
    inputs = dataset.inputs_for(STRENGTH)
    usual = StrengthCurve.usual(inputs, cylinder_factor(basis.specimen))
    if not (proportioning.rules.ordinary and usual.cements and usual.waters) or proportioning.why_no_masses:
        return None
    tests = dataset.rows_for(STRENGTH)
    tests = tests.iloc[:: 1 + len(tests) // CHUNK_ROWS]
    strengths = (
        pd.Series(model.predict(tests), tests.index) if model.dated or model.trial_mixes else tests[STRENGTH]
    )
    curve = usual.updated(tests, strengths, dataset.mixes[tests.index], inputs)
    misfit = np.sqrt((strengths - curve.strength(tests)).pow(2).mean())
    return None if misfit > _MOST_MISFIT * typical_error(model) and not basis.spec.from_mix else curve


def design_figure(
    curve: StrengthCurve, model: Model, rows: pd.DataFrame, value: np.ndarray, sd: np.ndarray, own: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The mean strength that a design goes by and its SD, from the model's `value` and the `sd` of that.

    It is the curve's, unless the model is lower by more than its own error. On the user's `own` tests the
    smaller SD counts, and the model's is then about the lower of the two figures.
    """
    law = curve.strength(rows)
    lower = value < law - typical_error(model)
    if own:
        of_curve = law * curve.sd(rows)
        lower, sd = lower | ((sd < of_curve) & (value < law)), np.fmin(sd, of_curve)
    return np.where(lower, value, law), sd
