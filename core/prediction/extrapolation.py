"""Whether a mix is outside the data, and in which input."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.common import units
from core.common.messages import msg
from core.datasets.dataset import Dataset
from core.datasets.defaults import arrays
from core.materials.categories import LIQUID
from core.materials.schema import Input, Material, in_categories, in_sentence
from core.materials.specimens import SPECIMEN_KEY, specimen_key, specimen_text
from core.mixes.solutions import mixing_water
from core.models.model import Model
from core.prediction.stand_ins import as_tested, stand_ins

BATCHING_TOLERANCE = 0.03  # an amount this close to a tested one, as a share of it, counts as tested


@dataclass(frozen=True)
class ExtrapolationWarning:
    key: str  # the input that is outside the data
    text: str


def main_output(models: Mapping[str, Model]) -> str:
    """The key of the output with the most tests. A mix is outside the data if it is outside these.

    An output with few tests covers a small part of the data, so its warnings concern that output alone.
    """
    return max(models, key=lambda key: len(models[key].x))


def further_warnings(
    of_output: Iterable[ExtrapolationWarning], of_mix: Iterable[ExtrapolationWarning]
) -> list[ExtrapolationWarning]:
    """An output's warnings about inputs that the warnings of the whole mix do not name."""
    named = {warning.key for warning in of_mix}
    return [warning for warning in of_output if warning.key not in named]


def extrapolation_warnings(
    dataset: Dataset,
    model: Model,
    rows: pd.DataFrame,
    distance: np.ndarray,
    system: units.System = "SI",
    material: Material | None = None,
) -> list[list[ExtrapolationWarning]]:
    """For each row, the ways in which it is unlike the model's training rows.

    `material` is the dataset's, extended with any ingredients that only the rows have.
    """
    material = material or dataset.material
    warnings: list[list[ExtrapolationWarning]] = [[] for _ in range(len(rows))]

    def warn(item: Input, outside: np.ndarray, text: str) -> None:
        for row in np.flatnonzero(outside):
            warnings[row].append(ExtrapolationWarning(item.key, text))

    ignored = {*model.output.ignores, *(["age"] if model.output.key in dataset.provenance.ageless else [])}
    counted_as, counted = stand_ins(model, material), as_tested(model, material, rows)
    columns, encoded = arrays(counted, material.inputs), model.encode(counted)
    tried, x = model.within_trials(encoded), model.as_tested(encoded)
    masses = zip(model.encoder.inputs, x.T, strict=True)
    columns |= {it.key: column for it, column in masses if it.is_mass and it.key not in tried}
    for item in material.inputs:
        if item.key not in rows or item.key in ignored:
            continue
        if item.key in counted_as:
            label = in_sentence(counted_as[item.key].label)
            text = msg(
                "input_counted_as", f"{item.label} is not in the data, so the prediction counts it as {label}"
            )
            warn(item, rows[item.key].to_numpy(float) > 0, text)
        elif item.key == SPECIMEN_KEY and item.is_choice and item.key not in model.encoder.keys:
            warn(item, *_other_specimen(dataset, columns[item.key]))
        elif item.key in tried:
            outside = _out_of_range(model, item, columns, system)[0] & ~tried[item.key]
            warn(
                item,
                outside,
                msg(
                    "outside_data_and_trials", f"{item.label} is outside what the data and your trials cover"
                ),
            )
        else:
            warn(item, *_out_of_range(model, item, columns, system))
    water, outside, text = _water_binder_outside(model, material, x)
    for row in np.flatnonzero(outside):
        warnings[row] = warnings[row] or [ExtrapolationWarning(water, text)]
    inside = [row for row, of_mix in enumerate(warnings) if not of_mix]
    for place, reason in zip(inside, model.support.gaps(x[inside], system), strict=True):
        if reason:
            warnings[place].append(ExtrapolationWarning(*reason))
    far = [row for row in np.flatnonzero(distance > model.far) if not warnings[row]]
    if far:
        still_far = model.space.distance_beyond(x[far], BATCHING_TOLERANCE) > model.far
        for row, key, is_far in zip(far, model.space.furthest_input(x[far]), still_far, strict=True):
            if is_far:
                label = in_sentence(model.encoder.inputs[model.encoder.keys.index(key)].label)
                text = msg("no_similar_mix", f"No tested mix is like this one; it differs most in {label}")
                warnings[row].append(ExtrapolationWarning(key, text))
    return warnings


def _water_binder_outside(model: Model, material: Material, x: np.ndarray) -> tuple[str, np.ndarray, str]:
    """The key of the water, the rows whose water/binder was not tested, and the warning.

    Water and binder can each be within their range, while their ratio is that of another kind of concrete.
    """
    inputs = model.encoder.inputs
    water, binder = in_categories(inputs, *LIQUID), in_categories(inputs, *material.binder)

    def ratios(mixes: np.ndarray) -> np.ndarray:
        above = mixing_water(dict(zip(model.encoder.keys, mixes.T, strict=True)), inputs)
        below = mixes[:, np.isin(model.encoder.keys, binder)].sum(axis=1)
        return above / np.where(below > 0, below, np.nan)

    tested = ratios(model.x)
    if not water or np.isnan(tested).all():
        return "", np.zeros(len(x), bool), ""
    low, high, found = np.nanmin(tested), np.nanmax(tested), ratios(x)
    slack = (1 + BATCHING_TOLERANCE) / (1 - BATCHING_TOLERANCE)
    text = msg("water_binder_outside", f"Water / binder is outside what was tested ({low:.2f} to {high:.2f})")
    return water[0], (found < low / slack) | (found > high * slack), text


def _other_specimen(dataset: Dataset, asked: np.ndarray) -> tuple[np.ndarray, str]:
    """The rows that ask for another specimen than the one that the whole dataset was tested on."""
    tested = dataset.specimen_for({})
    other = [name for name in pd.unique(asked) if isinstance(name, str) and specimen_key(name) != tested]
    rows = np.isin(asked, np.array(other, object)) if tested else ~pd.isna(asked)
    if tested:
        return rows, msg(
            "other_specimen",
            f"All the tests were on {specimen_text(tested)}, and the strength is not converted",
        )
    return rows, msg(
        "tested_specimen_unknown",
        "The specimen of the tests is unknown, so the prediction ignores the one asked for",
    )


def _out_of_range(
    model: Model, item: Input, columns: dict[str, np.ndarray], system: units.System
) -> tuple[np.ndarray, str]:
    column, tested = columns[item.key], model.tested
    given = ~pd.isna(column)
    if described := [columns[key] > 0 for key in item.of if key in columns]:
        given &= np.any(described, axis=0)  # fibre length is irrelevant in a mix without fibre
    if item.key not in model.encoder.keys:
        stated = column != (0 if item.kind == "ingredient" else item.usual)
        return given & stated, msg(
            "input_ignored", f"{item.label} is not in the data, so the prediction ignores it"
        )
    covered = tested.covers(item, column)
    if item.is_choice:
        names = ", ".join(map(item.text, tested.choices[item.key][:8]))
        return given & ~covered, msg("choice_untested", f"{item.label} is none of those tested ({names})")
    if item.kind == "ingredient":
        nearest = np.clip(column, *tested.ranges[item.key])
        covered |= np.abs(column - nearest) <= BATCHING_TOLERANCE * np.abs(nearest)
    outside = given & ~covered
    if not outside.any():  # the usual case, in which the text would take most of the time
        return outside, ""
    return outside, msg(
        "input_outside",
        f"{item.label} is outside what was tested ({tested.tested_text_with_unit(item, system)})",
    )
