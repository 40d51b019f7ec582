"""What a model of a plant's dated records knows about time.

The model learns from results restated at today's level, so that every prediction, explanation and design is
for today. The error of a mix that the plant makes regularly comes from predicting later results from earlier
ones. Any other mix keeps the error of whole mixes held out.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.datasets.dataset import Dataset
from core.datasets.plant_tests import REPEATED, dated_tests, tested_before
from core.models.intervals import ErrorModel, fit_error_model
from core.models.levels import Level, Weighting
from core.models.validation import Validation

Predict = Callable[[pd.DataFrame], np.ndarray]
_EARLIER = 0.6  # the share of the record from which the rest is predicted
_FEWEST_TESTS, _FEWEST_MIXES = 20, 2
_CONDITION_EFFECT = 0.03  # the likely size of a condition's effect, as a share, for one standard deviation
_BATCHING_SDS, _LEAST_TOLERANCE = 4, 0.02


@dataclass(frozen=True)
class RegularMixes:
    """The mixes that the plant has cast on several days, each as the range of its batched amounts."""

    keys: list[str]
    low: np.ndarray  # a row for each mix
    high: np.ndarray

    @classmethod
    def of(cls, dataset: Dataset, target: str, rows: pd.DataFrame) -> RegularMixes:
        keys = [
            item.key
            for item in dataset.inputs_for(target)
            if item.kind == "ingredient" and not item.is_choice
        ]
        keys = [key for key in keys if rows[key].notna().any()]
        regular = rows[_is_regular(dataset, rows)]
        loads = regular[keys].astype(float).groupby(dataset.mixes[regular.index])
        usual = loads.median()
        sd = (loads.quantile(0.75) - loads.quantile(0.25)).to_numpy() / 1.349
        reach = np.maximum(_BATCHING_SDS * sd, _LEAST_TOLERANCE * usual.abs().to_numpy())
        return cls(keys, usual.to_numpy() - reach, usual.to_numpy() + reach)

    def holds(self, amounts: np.ndarray) -> np.ndarray:
        """Whether each row, with a column for each of `keys`, could be a load of one of the mixes."""
        found = np.zeros(len(amounts), bool)
        for low, high in zip(self.low, self.high, strict=True):
            found |= ~((amounts < low) | (amounts > high)).any(axis=1)
        return found


@dataclass(frozen=True, kw_only=True)
class Dated:
    date: str  # of the latest casting, in ISO 8601
    level: float  # on that date, as a share of the record's average
    weighting: Weighting
    regular: RegularMixes
    validation: (
        Validation  # later results of regular mixes, each predicted from what was known at its casting
    )
    error_model: ErrorModel


def at_todays_level(
    dataset: Dataset, target: str, rows: pd.DataFrame, fit: Callable[[pd.DataFrame], Predict]
) -> tuple[pd.DataFrame, Dated | None]:
    """The rows with their results restated; as they are, and None, if too few can be predicted forwards."""
    tests = dated_tests(dataset, target, rows)
    start = tests["date"].quantile(_EARLIER)
    earlier = tests[tested_before(tests, start)]
    regular = dataset.mixes[earlier.index[_is_regular(dataset, earlier)]].unique()
    later = ((tests["date"] >= start) & dataset.mixes[tests.index].isin(regular)).to_numpy()
    if later.sum() < _FEWEST_TESTS or len(regular) < min(_FEWEST_MIXES, dataset.mixes.nunique()):
        return rows, None
    then = _level(dataset, target, earlier)
    predicted = fit(_restated(rows.loc[earlier.index], target, then, earlier.index))(rows.loc[tests.index])
    forward = predicted * level_changes(tests, predicted, then.today, then.weighting)
    measured, mixes = tests["result"].to_numpy()[later], dataset.mixes[tests.index].to_numpy()[later]
    zeros, scale = np.zeros(len(measured)), dataset.scale_for(target)
    # Against the fit, so that more cement under the same mix code is not taken for a rise of level.
    relative = tests.assign(result=tests["result"] / predicted) if (predicted > 0).all() else tests
    now = _level(dataset, target, relative)
    return _restated(rows, target, now, tests.index), Dated(
        date=now.latest,
        level=now.today,
        weighting=now.weighting,
        regular=RegularMixes.of(dataset, target, rows),
        validation=Validation("time", measured, forward[later], zeros, mixes, zeros.astype(int), scale),
        error_model=fit_error_model(measured, forward[later], zeros, tests["load"][later].nunique(), scale),
    )


def level_changes(
    tests: pd.DataFrame, predicted: np.ndarray, level: float, weighting: Weighting
) -> np.ndarray:
    """The factor on each prediction, made at `level`, that the results known at its casting called for."""
    return Level.against(tests, predicted / level).expected(weighting) / level


def _level(dataset: Dataset, target: str, tests: pd.DataFrame) -> Level:
    """The level without what recorded conditions explain, such as the temperature: the model learns that.

    Their effect is measured between the loads of one week, where it cannot be mistaken for a change of level.
    """
    level = Level.of(tests)
    inputs = [item for item in dataset.inputs_for(target) if item.kind != "ingredient" and not item.is_choice]
    values = dataset.included.loc[tests.index, [item.key for item in inputs if item.key != "age"]].astype(
        float
    )
    values = ((values - values.groupby(tests["series"]).transform("mean")) / values.std()).fillna(0)
    if values.columns.empty or level.counts.sum() < _FEWEST_TESTS:
        return level
    table = pd.DataFrame(np.column_stack([level.ratio, values]))[level.counts]
    weeks = tests["date"].to_numpy("datetime64[W]").astype(int)[level.counts]
    ratio, *columns = (table - table.groupby(weeks).transform("mean")).to_numpy().T
    x = np.column_stack(columns)
    penalty = max(ratio.var(), 1e-9) / _CONDITION_EFFECT**2 * np.eye(x.shape[1])
    effects = np.linalg.solve(x.T @ x + penalty, x.T @ ratio)
    return Level.of(tests.assign(result=tests["result"] / np.exp(values.to_numpy() @ effects)))


def _restated(rows: pd.DataFrame, target: str, level: Level, ids: pd.Index) -> pd.DataFrame:
    factors = pd.Series(level.today / level.smooth, ids).reindex(rows.index, fill_value=level.today)
    return rows.assign(**{target: rows[target] * factors})


def _is_regular(dataset: Dataset, rows: pd.DataFrame) -> np.ndarray:
    days = dataset.dates[rows.index].groupby(dataset.mixes[rows.index]).transform("nunique")
    return days.to_numpy() >= REPEATED
