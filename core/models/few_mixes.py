"""The model of a plant that has too few mixes for any learner: the strength curve, moved by its tests."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import softmax

from core.codes.specimen_conversion import cylinder_factor
from core.common.progress import Progress
from core.datasets.dataset import Dataset
from core.datasets.plant_tests import is_dated_record
from core.datasets.recording import is_record
from core.learners.base import Learner, TrainingSet, fitted_copy
from core.materials.schema import STRENGTH, in_categories
from core.mixes.air import AIR_KEY
from core.mixes.strength_curve import StrengthCurve
from core.models.dated import Predict, at_todays_level
from core.models.intervals import ErrorModel
from core.models.model import Model
from core.models.training import MIN_TRAINING_MIXES, prepare, without_interval
from core.preprocessing.holdout import Holdout

_FEWEST_TESTS = 10
_NEAR = 0.1  # a change of the paste by this share makes another mix
_MISFIT = 0.05  # assumed: the SD of ln f by which a plant's mixes, all of its own materials, leave one curve
_PENALTY = 2.0  # for how many tests the curve counts against each correction
_STEP = 0.15  # of the binder: the change from a tested mix for which the interval of a new one is sized


def needs_curve(dataset: Dataset, target: str) -> bool:
    """Whether it is the strength of a plant that has weights and tests enough, but too few mixes."""
    if target != STRENGTH or dataset.material.ratios or not is_record(dataset):
        return False
    rows = dataset.rows_for(target)
    paste = (rows[in_categories(dataset.inputs, it)].sum(axis=1) > 0 for it in ("cement", "water"))
    usable = np.logical_and.reduce([*paste, rows[target] > 0])
    return bool(
        usable.all()
        and len(rows) >= _FEWEST_TESTS
        and dataset.mixes[rows.index].nunique() < MIN_TRAINING_MIXES
    )


class CurveLearner(Learner):
    """The curve, corrected by the level and gain of the nearest mixes, and by a line in each condition."""

    extrapolates = True

    def learn(self, sample: TrainingSet, progress: Progress) -> None:
        progress.report(0)
        rows, inputs = self._rows(sample.x), self.encoder.inputs
        self.lines_ = [it.key for it in inputs if it.kind == "condition" or it.key == AIR_KEY]
        usual = replace(StrengthCurve.usual(inputs, self.settings["scale"]), misfit=_MISFIT)
        self.paste_ = [*usual.cements, *usual.additions, *usual.waters]
        self.curve_ = usual.updated(rows, pd.Series(sample.y), pd.Series(sample.mixes), ())
        self.centres_ = rows[self.paste_].groupby(sample.mixes).median().fillna(0).to_numpy()
        conditions = self._conditions(sample.x)
        self.middle_, self.spread_ = conditions.mean(), conditions.std().replace(0, np.inf)
        terms, left = self._terms(sample.x), np.log(sample.y / self.curve_.strength(rows))
        self.effects_ = np.linalg.solve(terms.T @ terms + _PENALTY * np.eye(terms.shape[1]), terms.T @ left)
        self.scatter_ = float(np.std(left - terms @ self.effects_))

    def predict(self, x: np.ndarray) -> np.ndarray:
        found = self.curve_.strength(self._rows(x)) * np.exp(self._terms(x) @ self.effects_)
        return np.nan_to_num(found)

    def new_mix_error(self, x: np.ndarray) -> float:
        """The SD of a test, as a share, for these mixes with more binder and with less."""
        rows, binders = self._rows(x), [*self.curve_.cements, *self.curve_.additions]
        changed = pd.concat(rows.assign(**rows[binders] * (1 + step)) for step in (-_STEP, _STEP))
        return float(np.hypot(self.scatter_, np.median(self.curve_.sd(changed))))

    def _rows(self, x: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(x, columns=self.encoder.keys)

    def _conditions(self, x: np.ndarray) -> pd.DataFrame:
        rows = self._rows(x)[[key for key in self.lines_ if key not in self.encoder.choices]]
        rows = rows.assign(age=np.minimum(rows["age"], 28) ** -0.5) if "age" in rows else rows
        return rows.join(pd.DataFrame(self.encoder.flags(x)).add_prefix("#"))

    def _terms(self, x: np.ndarray) -> np.ndarray:
        gaps = self._rows(x)[self.paste_].fillna(0).to_numpy()[:, None] - self.centres_
        distances = np.linalg.norm(gaps, axis=2) / np.linalg.norm(self.centres_, axis=1)
        near = softmax(-np.square(distances / _NEAR), axis=1)
        lines = ((self._conditions(x) - self.middle_) / self.spread_).fillna(0).clip(-4, 4)
        return np.hstack([near, near * lines.reindex(columns=["age"], fill_value=0).to_numpy(), lines])


def curve_model(dataset: Dataset, target: str, progress: Progress) -> Model:
    """For a dataset that `needs_curve`. A mix that the plant makes regularly has its measured error."""
    rows, dated = dataset.rows_for(target), None
    settings = {"scale": cylinder_factor(dataset.specimens[rows.index].mode().iloc[0])}
    holdout: Holdout = "mix" if dataset.mixes[rows.index].nunique() > 1 else "row"

    def fit(earlier: pd.DataFrame) -> Predict:
        encoder, sample = prepare(dataset, target, earlier, holdout)
        learner = fitted_copy(CurveLearner(encoder, params=settings), sample, progress)
        return lambda later: learner.predict(encoder.transform(later))

    if is_dated_record(dataset, rows):
        rows, dated = at_todays_level(dataset, target, rows, fit)
    encoder, sample = prepare(dataset, target, rows, holdout)
    learner, held_out = CurveLearner(encoder, params=settings).validated(sample, progress)
    assert isinstance(learner, CurveLearner)
    mean = float(sample.y.mean())
    error = ErrorModel(mean, 1.0, power=1.0, distance_weight=0.0)
    size = mean * learner.new_mix_error(sample.x) / float(error.sd(np.array(mean), np.array(0.0)))
    model = without_interval(dataset, rows, holdout, learner, sample, held_out)
    return replace(model, error_model=replace(error, size=size), dated=dated)


def is_curve(model: Model) -> bool:
    return isinstance(model.learner, CurveLearner)
