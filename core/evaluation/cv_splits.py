"""The training and held-out rows that all models of a comparison share."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from core.common import units
from core.common.errors import InputError
from core.common.messages import msg
from core.common.result_scale import ResultScale
from core.common.text import counted
from core.datasets.dataset import Dataset
from core.datasets.mix_groups import mix_group_ids
from core.datasets.plant_tests import dated_tests, tested_before
from core.evaluation.cv_settings import FOLD_COUNTS, SPLITS, TEST_SHARES, CVSettings
from core.materials.schema import Output, in_sentence
from core.models.config import ModelConfig
from core.models.training import MIN_TRAINING_MIXES, why_untrainable
from core.preprocessing.holdout import HOLDOUT_TEXT, Holdout
from core.preprocessing.splits import FoldRows, choose_holdout, folds, group_numbers

_STRATA = 5
MIN_GROUPS = 3  # in a training part, so that a stack still has inner folds
GROUP_NAMES: dict[Holdout, str] = {"row": "rows", "mix": "mixes", "study": "studies", "time": "periods"}


@dataclass(frozen=True, eq=False)
class Split:
    train: pd.DataFrame
    test: pd.DataFrame
    groups: np.ndarray  # of the test rows: those of one group are not independent of each other


@dataclass(frozen=True, eq=False)
class CVSplits:
    dataset: Dataset
    target: str
    cv_settings: CVSettings
    holdout: Holdout
    parts: tuple[Split, ...]
    external: Dataset | None = None
    shared_tests: int = 0  # tests of the external file whose mix is in the training data
    notes: tuple[str, ...] = ()

    @property
    def output(self) -> Output:
        return self.dataset.material.output(self.target)

    @cached_property
    def scale(self) -> ResultScale:
        return self.dataset.scale_for(self.target)

    def error_unit(self, system: units.System) -> units.Unit:
        return self.scale.difference_unit(self.output.unit, system)

    @property
    def simulated(self) -> bool:
        return self.dataset.provenance.simulated

    @property
    def test_count(self) -> int:
        return sum(len(part.test) for part in self.parts)

    @property
    def paired_on(self) -> str:
        """The name of the groups on which the significance test pairs the errors."""
        return "studies" if self.holdout == "study" and not self.external else "mixes"

    @property
    def text(self) -> str:
        if self.external:
            tests = counted(self.test_count, "test")
            return f"Trained on all of {self.dataset.name}; scored on {tests} of {self.external.name}"
        method, tests = SPLITS[self.cv_settings.split], counted(self.test_count, "held-out test")
        if self.cv_settings.stratified:
            return f"{method}, stratified, {HOLDOUT_TEXT[self.holdout]}; {tests}"
        return f"{method}, {HOLDOUT_TEXT[self.holdout]}; {tests}"

    @property
    def warning(self) -> str:
        """Why the scores may be optimistic for new mixes, or ""."""
        if self.external and self.shared_tests:
            return msg(
                "shares_mixes",
                f"{self.external.name} shares mixes with the training data: {self.shared_tests:,} of its "
                f"{len(self.parts[0].test):,} tests are of mixes in {self.dataset.name}, so the scores are "
                "optimistic.",
            )
        if self.holdout == "row" and not self.external:
            return msg(
                "rows_are_optimistic",
                "Holding out single rows gives optimistic scores, because a mix is then used for both "
                "training and scoring. Use it only to compare with papers.",
            )
        return ""

    @property
    def cache_key(self) -> tuple[object, ...]:
        """A key that is equal for splits with the same training and held-out rows."""
        split = (
            self.external.content_hash
            if self.external
            else (self.cv_settings.split, self.cv_settings.stratified)
        )
        return self.dataset.content_hash, self.target, self.holdout, self.cv_settings.seed, split

    def with_holdout_and_seed(self, config: ModelConfig) -> ModelConfig:
        """`config` with these splits' hold-out and seed, so that inner folds are grouped like outer ones."""
        return replace(config, holdout=self.holdout, seed=self.cv_settings.seed)


def make_splits(
    dataset: Dataset, target: str, cv_settings: CVSettings, external: Dataset | None = None
) -> CVSplits:
    if problem := why_untrainable(dataset, target):
        raise InputError(problem, name="cannot_validate")
    rows = dataset.rows_for(target)
    holdout = choose_holdout(dataset, rows, cv_settings.holdout)
    if external:
        return _with_external_test(CVSplits(dataset, target, cv_settings, holdout, (), external), external)
    groups = group_numbers(dataset, rows, holdout)
    if holdout == "time":
        cv_settings = replace(cv_settings, stratified=False)
        fold_rows = _later_rows(dataset, target, rows, cv_settings.split)
    else:
        fold_rows = _fold_rows(groups, rows[target].to_numpy(float), cv_settings)
    paired = group_numbers(dataset, rows, "mix") if holdout == "row" else groups
    parts = tuple(Split(rows.iloc[train], rows.iloc[test], paired[test]) for train, test in fold_rows)
    notes: tuple[str, ...] = ()
    if len(parts) < FOLD_COUNTS.get(cv_settings.split, 1):
        notes = (
            msg(
                "fewer_folds",
                f"There are only {len(parts)} {GROUP_NAMES[holdout]}, so there are {len(parts)} folds.",
            ),
        )
    return CVSplits(dataset, target, cv_settings, holdout, parts, notes=notes)


def _fold_rows(groups: np.ndarray, y: np.ndarray, cv_settings: CVSettings) -> list[FoldRows]:
    if cv_settings.split in FOLD_COUNTS and not cv_settings.stratified:
        return folds(groups, cv_settings.seed, FOLD_COUNTS[cv_settings.split])
    sizes = _shuffled_group_sizes(groups, y, cv_settings)
    if cv_settings.split in FOLD_COUNTS:
        held = np.array_split(sizes.index.to_numpy(), min(FOLD_COUNTS[cv_settings.split], len(sizes)))
    else:
        misses = np.abs(sizes.cumsum().to_numpy() - TEST_SHARES[cv_settings.split] * len(y))
        held = [sizes.index[: 1 + int(misses[:-MIN_GROUPS].argmin())]]
    masks = [np.isin(groups, names) for names in held]
    return [(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in masks]


def _later_rows(dataset: Dataset, target: str, rows: pd.DataFrame, split: str) -> list[FoldRows]:
    """Periods of the record, each with the results known at its start. Folds share its later half."""
    tests = dated_tests(dataset, target, rows)
    shares = (
        np.linspace(0.5, 1, FOLD_COUNTS[split] + 1)[:-1] if split in FOLD_COUNTS else [1 - TEST_SHARES[split]]
    )
    starts = tests["date"].quantile(shares, interpolation="higher").unique()
    found = []
    for start, end in pairwise([*starts, pd.Timestamp.max]):
        known, held = tests.index[tested_before(tests, start)], tests["date"].between(start, end, "left")
        if dataset.mixes[known].nunique() >= MIN_TRAINING_MIXES:
            found.append((np.sort(rows.index.get_indexer(known)), rows.index.get_indexer(tests.index[held])))
    if not found:
        raise InputError(
            f"Holding out later results needs earlier results of at least {MIN_TRAINING_MIXES} mixes, which "
            f"{dataset.name} lacks. Hold out mixes instead.",
            name="too_few_earlier_mixes",
        )
    return found


def _shuffled_group_sizes(groups: np.ndarray, y: np.ndarray, cv_settings: CVSettings) -> pd.Series:
    """The size of each group, in random order. If stratified, the strata are evenly interleaved."""
    table = pd.Series(y).groupby(groups).agg(["mean", "size"]).sample(frac=1, random_state=cv_settings.seed)
    strata = (
        (table["mean"].rank(method="first") - 1) * (_STRATA if cv_settings.stratified else 1) // len(table)
    )
    sizes = table["size"].groupby(strata)
    place = (sizes.cumsum() - table["size"] / 2) / sizes.transform("sum")
    return table["size"][place.sort_values(kind="stable").index]


def _with_external_test(splits: CVSplits, external: Dataset) -> CVSplits:
    dataset, label = splits.dataset, in_sentence(splits.output.label)
    if splits.output not in external.outputs:
        raise InputError(
            f"{external.name} has no measured {label} to score against.", name="nothing_to_score"
        )
    train, test = dataset.rows_for(splits.target), external.rows_for(splits.target)
    # Mixes are matched by their ingredients alone, as two files may use one mix id for different mixes.
    inputs = dataset.inputs
    keys = [item.key for item in inputs]
    mixes = mix_group_ids(pd.concat([train[keys], test[keys]], ignore_index=True), inputs)
    external_mixes = mixes[len(train) :]
    notes = external.notes
    if blank := int(external.included[splits.target].isna().sum()):
        notes += (f"Left out {counted(blank, 'row')} of {external.name} with no {label}.",)
    shared = int(np.isin(external_mixes, mixes[: len(train)]).sum())
    return replace(splits, parts=(Split(train, test, external_mixes),), shared_tests=shared, notes=notes)
