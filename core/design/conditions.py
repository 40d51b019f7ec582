"""The conditions that a mix is designed for: one value or a range of each, within what was tested."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import numpy as np

from core.common import units
from core.common.errors import InputError
from core.datasets.dataset import Dataset
from core.datasets.defaults import usual_value
from core.datasets.ranges import InputRanges
from core.datasets.regimes import untested_regime
from core.design.quantities import Quantity
from core.design.specification import Limit, Specification
from core.materials.schema import Input, Value, is_blank

_INSIDE = 2  # values between the ends of a range, as a result need not rise or fall all through it


def condition_ranges(dataset: Dataset, spec: Specification) -> dict[str, tuple[float, ...]]:
    """For each condition that has limits: both ends, and the commonest tested values between them."""
    found = {}
    for item in dataset.material.inputs:
        limit = spec.limits.get(item.key, Limit())
        if item.kind != "condition" or item.is_choice or limit == Limit():
            continue
        if limit.low is None or limit.high is None:
            raise InputError(
                f"{item.label} needs both ends of its range, or one value.",
                item.key,
                name="range_needs_both_ends",
            )
        if item not in dataset.inputs:
            raise _not_in_data(item.label, item.key, dataset)
        low, high = sorted((limit.low, limit.high))
        tested = dataset.included[item.key]
        inside = tested[(tested > low) & (tested < high)].value_counts().index[:_INSIDE]
        found[item.key] = tuple(np.unique([low, *inside, high]).tolist())
    return found


def fixed_values(
    dataset: Dataset,
    spec: Specification,
    ranges: Mapping[str, Sequence[float]],
    predicted: Sequence[tuple[Quantity, InputRanges]],
    system: units.System,
) -> dict[str, Value]:
    """Every input that is not searched. `predicted` has each result that is asked for, with its tests."""
    held, fixed = {item.key: item for item in dataset.inputs}, dict[str, Value]()
    for key in spec.fixed.keys() - held.keys():
        item = dataset.material.fields.get(key)
        if not isinstance(item, Input) or spec.fixed[key] not in (None, item.usual):
            raise _not_in_data(item.label if item else f"'{key}'", key, dataset)
    for key, item in held.items():
        if item.kind == "ingredient" and spec.fixed.get(key) is None:
            continue
        value = spec.fixed.get(key, usual_value(dataset, item))
        if value is None or (item.of and value == 0):
            if not item.of and not dataset.tested.has_blanks[key]:
                raise InputError(f"{item.label} is needed.", key, name="value_needed")
            value = math.nan
        # A result that is asked for at an age of its own does not depend on the age among the conditions.
        tests = [tested for it, tested in predicted if it.along != key or it.number is None]
        values: Sequence[Value] = () if is_blank(value) else ranges.get(key, [value])
        for one in values:
            check_tested(item, one, tests, system, key)
            if problem := untested_regime(dataset, item, one, fixed, system):
                raise InputError(
                    f"{problem}, and a design stays inside the data.", key, name="design_outside_data"
                )
        fixed[key] = value
    return fixed


def _not_in_data(label: str, key: str, dataset: Dataset) -> InputError:
    return InputError(
        f"{label} is not in {dataset.name}, so no design can allow for it.", key, name="condition_not_in_data"
    )


def check_tested(
    item: Input, value: Value, tested_ranges: Sequence[InputRanges], system: units.System, key: str
) -> None:
    for found in tested_ranges:
        if item.key in found.usual and not found.covers(item, np.array([value]))[0]:
            tested = found.tested_text_with_unit(item, system)
            raise InputError(
                f"{item.label} of {item.text(value, system)} is outside what was tested ({tested}), and a "
                "design stays inside the data. Design for the nearest value that was tested, or add tests.",
                key,
                name="condition_outside_data",
            )
