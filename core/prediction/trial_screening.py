"""Which trial results show what a lab's materials do. Only those may calibrate a model."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from core.codes.specimen_conversion import converted
from core.datasets.dataset import Dataset, without_repeats
from core.datasets.defaults import arrays
from core.materials.categories import AGGREGATE
from core.materials.own_ingredients import with_own_ingredients
from core.materials.schema import Input, Material, Value, in_categories
from core.materials.specimens import SPECIMEN_KEY, specimen_key
from core.mixes.air import AIR_KEY
from core.models.calibration import LabEffects, calibrated, far_off
from core.models.model import Model
from core.prediction.stand_ins import stand_ins

RECYCLED_KEY = "recycled_aggregate"
_STRENGTH = "compressive_strength"  # the output whose specimen is recorded
_SOURCE_KEY = "material_source"  # another source is just what calibration is for
# An ordinary value of a condition of the user's own has only these words, and 18 to 27 degrees C.
_ORDINARY = re.compile(
    r"standard|std|normal|water|moist|wet|fog|lime|lab|none|no|tank|bath|room|cured?|curing|in|at"
    r"|标准养护|标养|水养|(1[89]|2[0-7])( ?± ?\d)? ?°? ?c?|[ ,()-]"
)
_SAME_CURING = 7.0  # degrees C; standard curing is at 20 to 27
_SAME_AIR = 2.0  # % of the volume
_SAME_SHARE = 0.25
_ROUNDING = 0.005


@dataclass(frozen=True)
class UnusedResult:
    trial: int  # the index of its row
    output: str
    cause: Literal["untested input", "other specimen", "in the data", "far off"]
    item: Input | None = None  # the untested input
    value: Value = math.nan  # that input's value, the specimen, or the result that is far off
    expected: float = math.nan  # in place of a result that is far off


@dataclass(frozen=True)
class TrialUse:
    """What became of the trial results."""

    unused: tuple[UnusedResult, ...] = ()
    specimen: str = ""  # that the calibrated compressive strength is on
    converted_from: tuple[str, ...] = ()  # the other specimens among the trials
    specimen_assumed: bool = False  # some trials name none, and are taken to be on `specimen`

    def joined(self, other: TrialUse) -> TrialUse:
        return TrialUse(
            self.unused + other.unused,
            self.specimen or other.specimen,
            self.converted_from + other.converted_from,
            self.specimen_assumed or other.specimen_assumed,
        )


def trial_material(dataset: Dataset, trials: pd.DataFrame) -> Material:
    """The dataset's material, with the inputs that only the trials have."""
    material = with_own_ingredients(dataset.material, trials)
    others = [
        Input(key=key, label=key.replace("_", " ").capitalize(), kind="condition", open_choices=is_text)
        for key in trials
        if key not in material.fields and key != "sheet_row"
        for is_text in [trials[key].dtype.kind not in "fi"]
    ]
    return material.extended(others)


def calibrated_to(
    dataset: Dataset, model: Model, effects: LabEffects, trials: pd.DataFrame
) -> tuple[Model, TrialUse]:
    """The model calibrated to those of the completed `trials` that it can use, and what became of them."""
    target, material = model.output.key, trial_material(dataset, trials)
    rows = without_repeats(trials[trials[target].notna()], target, model.encoder.inputs, dataset.inputs)
    rows = _with_ordinary_materials(model, material, rows)
    unused: dict[int, UnusedResult] = {}
    for item, untested in _untested_inputs(model, material, rows):
        for index, value in rows.loc[untested, item.key].items():
            unused.setdefault(index, UnusedResult(index, target, "untested input", item, value))
    for index in rows.index[_in_the_data(dataset, model, rows)]:
        unused[index] = UnusedResult(index, target, "in the data")
    rows, use = rows.drop(index=list(unused)), TrialUse(tuple(unused.values()))
    if target == _STRENGTH and len(rows):
        rows, specimens = _on_one_specimen(dataset, material, rows)
        use = use.joined(specimens)
    if len(rows):
        expected = far_off(model, effects, rows)
        expected *= (trials[target] / rows[target]).fillna(1)[expected.index]  # on the specimen as tested
        questioned = [
            UnusedResult(index, target, "far off", value=trials.at[index, target], expected=value)
            for index, value in expected.items()
        ]
        rows, use = rows.drop(index=expected.index), use.joined(TrialUse(tuple(questioned)))
    return (calibrated(model, effects, rows), use) if len(rows) else (model, TrialUse(use.unused))


def _with_ordinary_materials(model: Model, material: Material, rows: pd.DataFrame) -> pd.DataFrame:
    """The trials without the untested ingredients that are merely the lab's own materials.

    Those are any water reducer, and a cement or natural aggregate, or an addition of a tested kind, that
    every trial holds. Each is moved to its tested stand-in, if it has one.
    """
    counted_as = stand_ins(model, material)
    for item in material.inputs:
        if not item.is_mass or item.key not in rows or _was_tested(model, item) or item.key == RECYCLED_KEY:
            continue
        amounts, stand_in = rows[item.key].fillna(0), counted_as.get(item.key)
        same_kind = stand_in is not None and stand_in.addition_kind == item.addition_kind != "pozzolan"
        ordinary = item.category in ("cement", "water", *AGGREGATE) or (item.addition_kind and same_kind)
        if item.category == "water_reducer" or (ordinary and (amounts > 0).all()):
            moved = {stand_in.key: rows[stand_in.key] + amounts} if stand_in else {}
            rows = rows.assign(**moved, **{item.key: 0.0})
    return rows


def _was_tested(model: Model, item: Input) -> bool:
    return item.key in model.encoder.keys and model.tested.ranges[item.key][1] > 0


def _untested_inputs(
    model: Model, material: Material, rows: pd.DataFrame
) -> Iterator[tuple[Input, np.ndarray]]:
    """Each input, with the rows in which it has a value whose effect the model cannot know."""
    skipped = {*model.output.ignores, SPECIMEN_KEY, _SOURCE_KEY}
    for key, column in arrays(rows, material.inputs).items():
        item = material.input(key)
        if key in skipped or item.kind == "property":
            continue
        untested = _other_choice if item.is_choice else _other_amount
        yield item, ~pd.isna(column) & untested(model, item, column)


def _other_choice(model: Model, item: Input, column: np.ndarray) -> np.ndarray:
    if item.key in model.encoder.keys:
        return ~model.tested.covers(item, column)
    if item.kind == "ingredient" and item.usual is None:
        return np.full(len(column), len(pd.unique(column)) > 1)  # one kind throughout is the lab's own
    return np.array(
        [cell != item.usual and _ORDINARY.sub("", str(cell).casefold()) != "" for cell in column], bool
    )


def _other_amount(model: Model, item: Input, column: np.ndarray) -> np.ndarray:
    if item.key not in model.encoder.keys and item.usual is None and (item.essential or item.positive):
        return np.zeros(len(column), bool)  # every mix has it, so the data only fails to record it
    usual = float(item.usual or 0)
    low, high = model.tested.ranges[item.key] if item.key in model.encoder.keys else (usual, usual)
    if item.unit == "C" or item.key == AIR_KEY:
        slack = _SAME_CURING if item.unit == "C" else _SAME_AIR
        return (column < low - slack) | (column > high + slack)
    if item.kind == "ingredient" and low < high:
        return (column > 2 * high) & (not item.essential)
    return (column < low - _SAME_SHARE * abs(low)) | (column > high + _SAME_SHARE * abs(high))


def _in_the_data(dataset: Dataset, model: Model, rows: pd.DataFrame) -> np.ndarray:
    """Whether each trial is one of the model's own tests."""
    # A rounded copy of the user's own test is that test. Among published ones, a near match is chance.
    tolerance = 1e-6 if dataset.provenance.published else _ROUNDING
    found = []
    for x, result in zip(model.encoder.transform(rows), rows[model.output.key], strict=True):
        tests = model.x[np.isclose(model.validation.measured, result, rtol=tolerance, atol=0)]
        found.append(np.isclose(tests, x, rtol=_ROUNDING, equal_nan=True).all(axis=1).any())
    return np.array(found, bool)


def _on_one_specimen(
    dataset: Dataset, material: Material, rows: pd.DataFrame
) -> tuple[pd.DataFrame, TrialUse]:
    """The trials on a specimen that the data has. Where that is unknown, on their own commonest."""
    names = rows.get(SPECIMEN_KEY, pd.Series("", rows.index)).fillna("").map(specimen_key)
    tested = dataset.specimens[dataset.specimens != ""].value_counts().index
    commonest = next(iter((*tested, *names[names != ""].mode())), "")
    other = (names != "") & ~names.isin([commonest, *tested])
    # The ratios between specimens hold for ordinary concrete, which has coarse aggregate.
    coarse = [key for key in in_categories(material.inputs, "coarse_aggregate") if key in rows]
    convertible = other & (rows[coarse].sum(axis=1) > 0)
    rows = rows.copy()
    for index, name in names[convertible].items():
        rows.at[index, _STRENGTH] = converted(rows.at[index, _STRENGTH], name, commonest)
        rows.at[index, SPECIMEN_KEY] = commonest
    unused = tuple(
        UnusedResult(index, _STRENGTH, "other specimen", value=name)
        for index, name in names[other & ~convertible].items()
    )
    use = TrialUse(
        unused, commonest, tuple(names[convertible].unique()), bool(commonest and (names == "").any())
    )
    return rows[~other | convertible], use
