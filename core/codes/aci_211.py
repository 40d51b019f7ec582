"""ACI 211.1, mixing water, stone and entrapped air. Its figures are taken from secondary sources."""

from __future__ import annotations

from typing import Any

import numpy as np

from core.codes.concrete_class import ConcreteClass

# Each row has a figure for aggregate of 9.5, 12.5, 19, 25 and 37.5 mm.
_SLUMPS = (37.5, 87.5, 162.5)  # mm: the middle of 25 to 50, 75 to 100 and 150 to 175
_WATER = ((207, 199, 190, 179, 166), (228, 216, 205, 193, 181), (243, 228, 216, 202, 190))
_WATER_WITH_AIR = ((181, 175, 168, 160, 150), (202, 193, 184, 175, 165), (216, 205, 197, 184, 174))
_ENTRAPPED_AIR = (3.0, 2.5, 2.0, 1.5, 1.0)
_RODDED_VOLUME = (0.50, 0.59, 0.66, 0.71, 0.75)  # of dry-rodded stone, with a fineness modulus of 2.4
_USUAL_FINENESS = 2.7
_RODDED_SOLIDS = 1600 / 2680
# The doses are assumed, in per cent of the powder. The savings, as shares of the water, are unconfirmed.
_REDUCER, _SUPERPLASTICISER = (0.5, 0.12), (1.5, 0.30)


def mixing_water(concrete: ConcreteClass, slump: float, entrained: bool) -> float:
    """The kg/m³ that this slump in mm takes without a water reducer."""
    rows = _WATER_WITH_AIR if entrained else _WATER
    return float(np.interp(slump, _SLUMPS, [row[concrete.size_column] for row in rows]))


def stone_volume(concrete: ConcreteClass) -> float:
    """The m³ of solid stone in a cubic metre, with a sand of the usual fineness."""
    return (_RODDED_VOLUME[concrete.size_column] - 0.1 * (_USUAL_FINENESS - 2.4)) * _RODDED_SOLIDS


def entrapped_air(concrete: ConcreteClass) -> float:
    """In per cent."""
    return _ENTRAPPED_AIR[concrete.size_column]


def water_saving(reducer: Any, superplasticiser: Any) -> Any:
    """The share of the water that these doses, in per cent of the powder, can save."""
    doses, savings = zip((0.0, 0.0), _REDUCER, _SUPERPLASTICISER, strict=True)
    by_reducer = np.interp(reducer, doses[:2], savings[:2])
    return np.minimum(by_reducer + np.interp(superplasticiser, doses, savings), savings[-1])
