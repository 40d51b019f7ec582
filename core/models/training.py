"""Trains a Model from a dataset and a ModelConfig."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from core.common.errors import InputError
from core.common.messages import msg
from core.common.progress import Progress
from core.common.text import counted
from core.datasets.dataset import Dataset
from core.datasets.plant_tests import is_dated_record
from core.datasets.ranges import input_ranges
from core.learners.base import Learner, TrainingSet, make_learner
from core.materials.schema import Input, Output, in_sentence
from core.models.config import ModelConfig
from core.models.dated import Predict, at_todays_level
from core.models.intervals import MIN_MIXES, fit_error_model
from core.models.model import Audience, Model
from core.models.validation import Validation
from core.preprocessing.distance import TrainingDistance
from core.preprocessing.encoder import InputEncoder
from core.preprocessing.holdout import Holdout
from core.preprocessing.splits import choose_holdout, folds, group_numbers, study_numbers

MIN_TRAINING_MIXES = 5


def why_untrainable(dataset: Dataset, target: str) -> str:
    """Why an output cannot be learned, or ""."""
    rows, label = dataset.rows_for(target), in_sentence(dataset.material.output(target).label)
    mixes = dataset.mixes[rows.index].nunique()
    if mixes < MIN_TRAINING_MIXES:
        problem = msg(
            "too_few_mixes",
            f"{dataset.name} has {label} for {counted(mixes, 'different mix', 'different mixes')} in "
            f"{counted(len(rows), 'row')}. A model needs at least {MIN_TRAINING_MIXES} mixes, "
            f"and an interval needs {MIN_MIXES}.",
        )
        if is_dated_record(dataset, rows):
            return f"{problem} The Quality page gives today's strength of each mix without a model."
        return problem
    if rows[target].nunique() == 1:
        return f"Every {label} in {dataset.name} is the same, so there is nothing to learn."
    if not any(rows[item.key].nunique() > 1 for item in dataset.inputs_for(target)):
        return f"No input varies among the tests of {label} in {dataset.name}, so there is nothing to learn."
    return ""


def prepare(
    dataset: Dataset, target: str, rows: pd.DataFrame, holdout: Holdout
) -> tuple[InputEncoder, TrainingSet]:
    """The encoder and the training set for these rows of a dataset."""
    inputs = [item for item in dataset.inputs_for(target) if rows[item.key].notna().any()]
    output = _with_physics(dataset.material.output(target), rows, inputs)
    scale = dataset.scale_for(target)
    encoder = InputEncoder.of(rows, inputs, output, dataset.material.derived_features, scale)
    groups, mixes = group_numbers(dataset, rows, holdout), group_numbers(dataset, rows, "mix")
    y = scale.scaled(rows[target].to_numpy(float))
    return encoder, TrainingSet(encoder.transform(rows), y, groups, mixes, study_numbers(dataset, rows))


def _with_physics(output: Output, rows: pd.DataFrame, inputs: Sequence[Input]) -> Output:
    """The output, with the direction of each category given to its members.

    Where it declares no lower bound or age direction, they are inferred from the rows.
    """
    numeric = [item for item in inputs if not item.is_choice]
    rises, falls = (
        tuple(item.key for item in numeric if item.key in names or item.category in names)
        for names in (output.rises_with, output.falls_with)
    )
    output = replace(output, rises_with=rises, falls_with=falls)
    results = rows[output.key]
    if output.low == -np.inf and results.min() >= 0:
        output = replace(output, low=0.0)
    if output.curve == "age" and "age" in rows and not output.direction("age"):
        ranks = rows[["age", output.key]].rank()
        if ranks.cov().iloc[0, 1] > 0:  # under attack by sulphate or heat, strength falls with time
            output = replace(output, rises_with=(*output.rises_with, "age"))
    return output


def _without_contradicted(learner: Learner) -> InputEncoder:
    """The learner's encoder, whose output has only the directions that the fit has kept."""
    encoder = learner.encoder
    given_up = {key for found in learner.contradictions() for key in found.directions}
    rises, falls = (
        tuple(key for key in keys if key not in given_up)
        for keys in (encoder.output.rises_with, encoder.output.falls_with)
    )
    return replace(encoder, output=replace(encoder.output, rises_with=rises, falls_with=falls))


def train(
    dataset: Dataset, target: str, config: ModelConfig, progress: Progress, rows: pd.DataFrame | None = None
) -> Model:
    """A model trained on all tests of the output, or on some `rows` of them."""
    if problem := why_untrainable(dataset, target):
        raise InputError(problem, name="cannot_train")
    holdout = choose_holdout(dataset, dataset.rows_for(target), config.holdout)
    rows = dataset.rows_for(target) if rows is None else rows
    if holdout == "time":
        return _train_for_today(dataset, target, replace(config, holdout="mix"), progress, rows)
    encoder, sample = prepare(dataset, target, rows, holdout)
    untrained = make_learner(config.model, encoder, config.seed, config.params.get(target))
    learner, predicted = untrained.validated(sample, progress)
    # Tuned settings were chosen on these rows, so their errors are too low by a measured factor.
    predicted = predicted + (config.optimism(target) - 1) * (predicted - sample.y)
    model = without_interval(dataset, rows, holdout, learner, sample, predicted)
    progress.check()
    if model.validation.mixes < MIN_MIXES:
        return model
    held_out = model.validation
    error_model = fit_error_model(
        held_out.measured, held_out.predicted, held_out.distance, len(set(sample.groups)), encoder.scale
    )
    return replace(model, error_model=error_model)


def without_interval(
    dataset: Dataset,
    rows: pd.DataFrame,
    holdout: Holdout,
    learner: Learner,
    sample: TrainingSet,
    predicted: np.ndarray,
) -> Model:
    """The model of a fitted learner, whose held-out predictions of the rows are `predicted`."""
    encoder = _without_contradicted(learner)
    measured, predicted = rows[encoder.output.key].to_numpy(float), encoder.results(predicted)
    space, distance = TrainingDistance(encoder, sample.x), np.empty(len(rows))
    for train_rows, test_rows in folds(sample.groups, learner.seed):
        distance[test_rows] = space.held_out_distance(sample.x[test_rows], sample.x[train_rows])
    other_labs = dataset.provenance.published or holdout == "study"
    return Model(
        encoder=encoder,
        learner=learner,
        x=sample.x,
        row_ids=rows.index,
        tested=input_ranges(rows, encoder.inputs),
        space=space,
        validation=Validation(
            holdout, measured, predicted, distance, sample.mixes, sample.studies, encoder.scale
        ),
        error_model=None,
        holds_for=Audience.OTHER_LAB if other_labs else Audience.OWN,
        between_labs=encoder.output.between_labs if other_labs and holdout != "study" else 0.0,
    )


def _train_for_today(
    dataset: Dataset, target: str, config: ModelConfig, progress: Progress, rows: pd.DataFrame
) -> Model:
    def fit(earlier: pd.DataFrame) -> Predict:
        encoder, sample = prepare(dataset, target, earlier, "mix")
        untrained = make_learner(config.model, encoder, config.seed, config.params.get(target))
        learner = untrained.quickly_fitted(sample, progress.part(0, 0.2))
        return lambda later: encoder.scale.unscaled(learner.predict(encoder.transform(later)))

    restated, dated = at_todays_level(dataset, target, rows, fit)
    return replace(train(dataset, target, config, progress.part(0.2, 1), restated), dated=dated)
