"""What each trial result shows: the lab's materials, an input that the data lacks, or nothing."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np
import pandas as pd

from core.codes.specimen_conversion import converted
from core.datasets.dataset import Dataset, without_repeats
from core.datasets.defaults import arrays
from core.materials.categories import AGGREGATE
from core.materials.own_ingredients import RECYCLED_KEY, with_own_ingredients
from core.materials.schema import STRENGTH, Input, Material, Output, Value, in_categories
from core.materials.specimens import SPECIMEN_KEY, specimen_key
from core.mixes.air import AIR_KEY
from core.mixes.ingredients import typical_densities
from core.models.calibration import CalibratedModel, calibrated, far_off, with_k_values
from core.models.lab_effects import LabEffects
from core.models.model import Model
from core.models.new_inputs import Departure, KValue, NewInputs
from core.prediction.stand_ins import as_tested, stand_ins

# The user's answer, kept with a trial: it stands for all concrete, or only for mixes with its new ingredient.
STANDS_FOR, FOR_ALL, FOR_INGREDIENT = "stands_for", "all", "ingredient"
_SOURCE_KEY = "material_source"  # another source is just what calibration is for
# An ordinary value of a condition of the user's own has only these words, and 18 to 27 degrees C.
_ORDINARY = re.compile(
    r"standard|std|normal|water|moist|wet|fog|lime|lab|none|no|tank|bath|room|cured?|curing|in|at"
    r"|标准养护|标养|水养|(1[89]|2[0-7])( ?± ?\d)? ?°? ?c?|[ ,()-]"
)
_ROOM, _SAME_CURING = 20.0, 7.0  # degrees C; standard curing is at 20 to 27
_SAME_AIR = 2.0  # % of the volume
_SAME_SHARE = 0.25
_SERIES = 1.9  # the greatest dose over the least, as in a series of 10 and 20 %
_FEWEST_IN_SERIES = 3
_ROUNDING = 0.005


class Cause(Enum):
    """Why a trial's result is not used."""

    UNTESTED_AGE = auto()
    OTHER_SPECIMEN = auto()
    FORMER_CEMENT = auto()
    IN_DATA = auto()
    FAR_OFF = auto()


@dataclass(frozen=True)
class UnusedResult:
    trial: int  # the index of its row
    output: str
    cause: Cause
    item: Input | None = None  # the age or another input with a physical direction, or the new cement
    value: Value = math.nan  # that input's value, the specimen, or the result that is far off
    expected: float = math.nan  # in place of a result that is far off

    @property
    def is_far_off(self) -> bool:
        return self.cause is Cause.FAR_OFF


@dataclass(frozen=True)
class NewInput:
    """Something that trials have and the data lacks."""

    item: Input
    trials: tuple[int, ...]  # the index of each trial that has it
    for_all: bool  # whether those stand for all concrete, but for any that hold a further new input
    k: KValue | None = None
    has_control: bool = True  # whether the user's lab has also tested mixes without it
    amounts: tuple[float, ...] = ()  # of an ingredient that the model learned: the least and the most tried
    effect: tuple[Output, float] | None = None  # of the most tried, as a share of the result without it


@dataclass(frozen=True)
class TrialUse:
    """What became of the trial results."""

    unused: tuple[UnusedResult, ...] = ()
    specimen: str = ""  # that the calibrated compressive strength is on
    converted_from: tuple[str, ...] = ()  # the other specimens among the trials
    specimen_assumed: bool = False  # some trials name none, and are taken to be on `specimen`
    new_inputs: tuple[NewInput, ...] = ()

    def joined(self, other: TrialUse) -> TrialUse:
        return TrialUse(
            self.unused + other.unused,
            self.specimen or other.specimen,
            self.converted_from + other.converted_from,
            self.specimen_assumed or other.specimen_assumed,
            (
                *self.new_inputs,
                *(it for it in other.new_inputs if it.item not in [one.item for one in self.new_inputs]),
            ),
        )


def trial_material(dataset: Dataset, trials: pd.DataFrame) -> Material:
    """The dataset's material, with the inputs that only the trials have."""
    material = with_own_ingredients(dataset.material, trials)
    others = [
        Input(key=key, label=key.replace("_", " ").capitalize(), kind="condition", open_choices=is_text)
        for key in trials
        if key not in material.fields and key not in ("sheet_row", STANDS_FOR)
        for is_text in [trials[key].dtype.kind not in "fi"]
    ]
    return material.extended(others)


def calibrated_to(
    dataset: Dataset, model: Model, effects: LabEffects, trials: pd.DataFrame
) -> tuple[Model, TrialUse]:
    """The model calibrated to those of the completed `trials` that it can use, and what became of them."""
    target, material = model.output.key, trial_material(dataset, trials)
    rows = without_repeats(
        trials[trials[target].notna()], target, _told_apart(model, material, trials), dataset.inputs
    )
    rows, own = _with_own_materials(model, material, rows)
    cements = [it for it in own if it.item.category == "cement"]
    former = rows.index.difference([index for it in cements for index in it.trials]) if cements else []
    unused = {index: UnusedResult(index, target, Cause.FORMER_CEMENT, cements[0].item) for index in former}
    departing = np.zeros(len(rows), bool)
    for one in _departures(model, material, rows):
        departs = one.doses(rows) > 0
        departing |= departs
        # Learned as a free effect, such an input could break its physical direction.
        for index, value in rows.loc[
            departs & bool(model.output.direction(one.item.key)), one.item.key
        ].items():
            unused.setdefault(index, UnusedResult(index, target, Cause.UNTESTED_AGE, one.item, value))
    for index in rows.index[_in_the_data(dataset, model, rows) & ~departing]:
        unused[index] = UnusedResult(index, target, Cause.IN_DATA)
    rows, use = rows.drop(index=list(unused)), TrialUse(tuple(unused.values()))
    if target == STRENGTH and len(rows):
        rows, specimens = _on_one_specimen(dataset, material, rows)
        use = use.joined(specimens)
    if len(rows):
        new = _new_inputs(model, material, effects, rows)
        expected = far_off(model, effects, rows, new)
        expected *= (trials[target] / rows[target]).fillna(1)[expected.index]  # on the specimen as tested
        questioned = [
            UnusedResult(index, target, Cause.FAR_OFF, value=trials.at[index, target], expected=value)
            for index, value in expected.items()
        ]
        rows, use = rows.drop(index=expected.index), use.joined(TrialUse(tuple(questioned)))
    if not len(rows):
        return model, TrialUse(use.unused)
    new = _new_inputs(model, material, effects, rows) if questioned else new
    for_all, learned = _stand_for_all(material, effects, new, rows)
    mine = calibrated(model, effects, rows, new, for_all)
    return mine, replace(use, new_inputs=(*own, *(_with_effect(mine, rows, it) for it in learned)))


def _with_effect(model: CalibratedModel, rows: pd.DataFrame, new: NewInput) -> NewInput:
    """With an ingredient's tried amounts, and its effect on the trial that has the most of it."""
    key = new.item.key
    if new.item.kind != "ingredient" or new.item.is_choice or key in model.encoder.keys:
        return new
    amounts = rows.loc[list(new.trials), key]
    x = model.encode(rows.loc[[amounts.idxmax()] * 2])
    x[1, [it.key == key for it in model.columns]] = 0
    if stand_in := model.new.stand_ins.get(key):
        densities = typical_densities([new.item, stand_in])
        if key not in model.new.k_values and len(densities) == 2:  # the same volume takes its place
            more = densities[stand_in.key] / densities[key] - 1
            x[1, model.encoder.keys.index(stand_in.key)] += more * amounts.max()
    held, without = model.predict_learned(x)
    effect = (model.output, float(held / without - 1)) if without > 0 else None
    return replace(new, amounts=(float(amounts.min()), float(amounts.max())), effect=effect)


def _stand_for_all(
    material: Material, effects: LabEffects, new: NewInputs, rows: pd.DataFrame
) -> tuple[np.ndarray, list[NewInput]]:
    """Whether each trial stands for all concrete, by the user's answer or by default, and the new inputs."""
    held, confounded = dict[str, np.ndarray](), np.zeros(len(rows), bool)
    for one in (it for it in new.departures if it.item.key != AIR_KEY):  # whose rule holds for all mixes
        doses = one.doses(rows)
        held[one.item.key] = held.get(one.item.key, False) | (doses > 0)
        # A series, with a control mix or several doses, tells its effect from that of an unknown lab.
        is_series = (doses > 0).sum() >= _FEWEST_IN_SERIES and doses.max() >= _SERIES * doses.min()
        # A cement or aggregate that stood for all concrete would replace the one beside it.
        if effects.same_lab or not is_series or (one.start == 0 and _is_supply(one.item)):
            confounded |= doses > 0
    apart = np.where(_answers(rows) == "", confounded, _answers(rows) == FOR_INGREDIENT)
    for_all = ~(apart & np.any([*held.values()], axis=0))
    learned = []
    for key, has in held.items():
        found = NewInput(material.input(key), tuple(rows.index[has]), bool(for_all[has].any()))
        learned.append(replace(found, k=new.k_values.get(key), has_control=effects.same_lab or not has.all()))
    return for_all, learned


def _is_supply(item: Input) -> bool:
    """Whether it is a cement, a water or a natural aggregate, of which every lab has its own."""
    return item.category in ("cement", "water", *AGGREGATE) and RECYCLED_KEY not in (item.key, item.resembles)


def _answers(rows: pd.DataFrame) -> pd.Series:
    return rows.get(STANDS_FOR, pd.Series("", rows.index)).fillna("")


def _told_apart(model: Model, material: Material, rows: pd.DataFrame) -> list[Input]:
    """The inputs by which two trials with the same result are two tests."""
    return [it for it in material.inputs if it.key in rows and it.key not in model.output.ignores]


def _new_inputs(model: Model, material: Material, effects: LabEffects, rows: pd.DataFrame) -> NewInputs:
    new = NewInputs(model, tuple(_departures(model, material, rows)), stand_ins(model, material))
    return with_k_values(effects, new, rows)


def _with_own_materials(
    model: Model, material: Material, rows: pd.DataFrame
) -> tuple[pd.DataFrame, list[NewInput]]:
    """The trials without what is merely the lab's own materials from now on, and a list of those.

    That is any water reducer. In a trial that stands for all concrete it is also a cement, a natural
    aggregate, an addition of a tested kind, and any untested choice. Until the user says otherwise, trials
    stand for all concrete if every one holds that ingredient.
    """
    counted_as, answers, found, rows = stand_ins(model, material), _answers(rows), [], rows.copy()
    for one in _departures(model, material, rows):
        item, has, stand_in = one.item, one.doses(rows) > 0, counted_as.get(one.item.key)
        same_kind = stand_in is not None and stand_in.addition_kind == item.addition_kind != "pozzolan"
        ordinary = one.start == 0 and (_is_supply(item) or bool(item.addition_kind and same_kind))
        by_default = has.all() and (
            ordinary or (item.is_choice and item.kind == "ingredient" and item.key not in model.encoder.keys)
        )
        own = has & ((answers == FOR_ALL) | ((answers == "") & by_default))
        if item.category == "water_reducer" and one.start == 0:
            own = has
        elif own.any() and (ordinary or item.is_choice):
            found.append(NewInput(item, tuple(rows.index[own]), True))
        else:
            continue
        if stand_in:
            rows[stand_in.key] += rows[item.key].where(own, 0)
        rows.loc[own, item.key] = model.tested.choices.get(item.key, [np.nan])[0] if item.is_choice else 0.0
    return rows, found


def _departures(model: Model, material: Material, rows: pd.DataFrame) -> Iterator[Departure]:
    """Each way in which some trials have a value whose effect the model cannot know."""
    skipped = {*model.output.ignores, SPECIMEN_KEY, _SOURCE_KEY}
    if AIR_KEY in rows and rows[AIR_KEY].notna().all():  # an air entrainer acts through the air
        skipped |= {*in_categories(material.inputs, "air_entrainer")}
    # Natural stone that recycled stone replaces is no departure of its own.
    replaced = as_tested(model, material, rows)[list({it.key for it in stand_ins(model, material).values()})]
    for key, column in arrays(rows.assign(**replaced), material.inputs).items():
        item, values = material.input(key), column[~pd.isna(column)]
        if key in skipped or item.kind == "property":
            continue
        if item.is_choice:
            yield from (
                Departure(item, name) for name in pd.unique(values) if _is_untested(model, item, name)
            )
            continue
        for side, end in zip((-1, 1), _covered(model, item), strict=True):
            if (beyond := values[side * values > side * end]).size:
                start = end - side * _SAME_AIR * (key == AIR_KEY)  # the rule for air holds from the last test
                step = float(beyond.mean() - start)
                yield Departure(item, start, step, float(((beyond - start) / step).max()))


def _is_untested(model: Model, item: Input, choice: str) -> bool:
    if item.key in model.encoder.keys:
        return choice not in model.tested.choices[item.key]
    return choice != item.usual and _ORDINARY.sub("", str(choice).casefold()) != ""


def _covered(model: Model, item: Input) -> tuple[float, float]:
    """The amounts for which the model can speak."""
    if item.key not in model.encoder.keys and item.usual is None and (item.essential or item.positive):
        return -np.inf, np.inf  # every mix has it, so the data only fails to record it
    usual = float(item.usual or _ROOM * (item.unit == "C"))
    low, high = model.tested.ranges[item.key] if item.key in model.encoder.keys else (usual, usual)
    if item.unit == "C" or item.key == AIR_KEY:
        slack = _SAME_CURING if item.unit == "C" else _SAME_AIR
        return low - slack, high + slack
    if item.kind == "ingredient" and low < high:
        return -np.inf, np.inf if item.essential else 2 * high
    return low - _SAME_SHARE * abs(low), high + _SAME_SHARE * abs(high)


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
        rows.at[index, STRENGTH] = converted(rows.at[index, STRENGTH], name, commonest)
        rows.at[index, SPECIMEN_KEY] = commonest
    unused = tuple(
        UnusedResult(index, STRENGTH, Cause.OTHER_SPECIMEN, value=name)
        for index, name in names[other & ~convertible].items()
    )
    use = TrialUse(
        unused, commonest, tuple(names[convertible].unique()), bool(commonest and (names == "").any())
    )
    return rows[~other | convertible], use
