"""Models whose true explanation is known, and Shapley values computed by their definition."""

import math
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from core.common.progress import Progress
from core.datasets.dataset import Dataset
from core.datasets.provenance import Provenance
from core.explanation.context import ExplanationContext
from core.explanation.shapley import background
from core.materials.registry import get_material
from core.materials.schema import Input, Output
from core.models.config import ModelConfig
from core.models.training import train
from core.prediction.predictor import Predictor


@dataclass
class FormulaLearner:
    """Stands in for a fitted learner."""

    predict: Any
    extrapolates = True


def context_of(dataset, model_id="lightgbm", target=None):
    target, config = target or dataset.outputs[0].key, ModelConfig(model_id)
    return ExplanationContext(
        Predictor(dataset, config, {target: train(dataset, target, config, Progress())}), target
    )


def with_model(context, **changes):
    model = replace(context.model, identity=repr(np.random.default_rng().random()), **changes)
    return ExplanationContext(replace(context.predictor, models={context.target: model}), context.target)


def with_formula(context, formula):
    return with_model(context, learner=FormulaLearner(formula))


def table_of(rows, unit="MPa"):
    """A dataset of the user's own columns, of which "y" is the output."""
    inputs = [
        Input(key=key, label=key, kind="ingredient", unit="kg/m3")
        if rows[key].dtype.kind in "fi"
        else Input(key=key, label=key, kind="condition", open_choices=True)
        for key in rows
        if key != "y"
    ]
    material = get_material("custom").extended(inputs, [Output(key="y", label="Result", unit=unit)])
    return Dataset(name="own", material=material, rows=rows, provenance=Provenance())


def known_formula(x):
    """The first input matters most, the second and third interact, and the fifth and later do nothing."""
    return 40 + 0.3 * x[:, 0] + 0.006 * (x[:, 1] - 50) * (x[:, 2] - 50) - 0.05 * x[:, 3]


@cache
def known_context(model_id="linear", inputs=5, count=300):
    random = np.random.default_rng(1)
    x = random.uniform(1, 100, (count, inputs))
    rows = pd.DataFrame(x, columns=list("abcdefghijklmnop"[:inputs]))
    return context_of(table_of(rows.assign(y=known_formula(x) + random.normal(0, 0.3, count))), model_id)


def coalition_values(model, x):
    """Every coalition of the inputs, and its mean prediction over the background."""
    references, coalitions = background(model), np.array(list(product([False, True], repeat=len(x))))
    mixed = np.where(coalitions[:, None], x, references).reshape(-1, len(x))
    return coalitions, model.predict_encoded(mixed).reshape(len(coalitions), -1).mean(axis=1)


def by_definition(model, x):
    coalitions, value = coalition_values(model, x)
    count, values = len(x), []
    for joined in coalitions.T:
        weights = [1 / (count * math.comb(count - 1, size)) for size in coalitions[~joined].sum(axis=1)]
        values.append((value[joined] - value[~joined]) @ weights)
    return np.array(values)
