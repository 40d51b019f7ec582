"""The mix that a form opens with."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from core.datasets.ranges import input_ranges
from core.materials.schema import Mix
from core.mixes.air import AIR_KEY, USUAL_AIR
from core.mixes.ingredients import absolute_volume, mass_keys, typical_densities

if TYPE_CHECKING:
    from core.datasets.dataset import Dataset

_FULL = (0.985, 1.015)  # m3
_MOST_ROWS = 5000  # of the latest, among which it is sought


@lru_cache(maxsize=2)
def opening_mix(dataset: Dataset) -> Mix:
    """A typical tested mix of those that fill a cubic metre, under the material's usual conditions."""
    rows, masses = dataset.included, mass_keys(dataset.inputs)
    for key, value in dataset.material.opens_with.items():
        if key in rows and (rows[key] == value).any():
            rows = rows[rows[key] == value]
    rows = rows.tail(_MOST_ROWS)
    air = rows[AIR_KEY].fillna(USUAL_AIR) if AIR_KEY in rows else USUAL_AIR
    full = absolute_volume(rows[masses], air, typical_densities(dataset.inputs)).between(*_FULL)
    return input_ranges(rows[full] if full.any() else rows, dataset.inputs, dataset.outputs).typical
