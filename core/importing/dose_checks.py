"""Questions about an admixture without a unit, whose dose is unlikely as a mass."""

from __future__ import annotations

import numpy as np

from core.common.units import plain
from core.importing.evidence import Evidence
from core.importing.table import Column
from core.importing.unit_names import PER_BATCH, SHARES, units_for
from core.materials.categories import POWDER

# Doses are shares of the powder's mass.
_LARGEST_DOSE = {"water_reducer": 0.05, "air_entrainer": 0.007, "other_admixture": 0.15}
_LARGEST_IN_DRY_MIXES = 0.1  # of a water reducer, below a water/powder of _DRY
_DRY = 0.3
_LEAST_REDUCER = 0.003
_USUAL_PERCENTAGES = (0.2, 3)  # of a water reducer


def dose_doubt(evidence: Evidence, column: Column) -> tuple[str, tuple[str, ...]] | None:
    """The rest of a sentence about the column, and the units that it may be in, the likeliest first."""
    use, category, typical = (
        evidence.mapping.uses[column.index],
        evidence.category(column),
        column.cells.typical,
    )
    if use.assumed and any(it.unit in ("lb/yd3", "lb") for it in evidence.mapping.uses.values()):
        per_yard = typical >= (2.5 if category == "air_entrainer" else 16)
        ounces = ("fl oz/yd3", "fl oz/cwt") if per_yard else ("fl oz/cwt", "fl oz/yd3")
        return "has no unit, and the masses are in lb/yd³. What is it in?", (*ounces, "lb/yd3")
    powder = _powder(evidence, use.unit)
    if use.unit not in ("kg/m3", "kg", PER_BATCH) or not powder > 0:
        return None
    dose, largest = typical / powder, _LARGEST_DOSE[category]
    if category == "water_reducer" and np.median(evidence.total("water")) < _DRY * _powder(evidence, "kg/m3"):
        largest = _LARGEST_IN_DRY_MIXES
    as_mass = f"is typically {plain(typical, 4)}, which as a mass is {plain(100 * dose, 2)} % of the binder"
    like_percent = _USUAL_PERCENTAGES[0] <= typical and column.cells.bare.max() <= _USUAL_PERCENTAGES[1]
    if dose > largest:
        units = (
            _batch_units(like_percent)
            if use.unit == PER_BATCH
            else _small_units(evidence, column, powder, largest)
        )
        return f"{as_mass}: too much for this admixture. What is it in?", units
    # A table's only admixture is a water reducer, unless its header names another kind.
    reduces = category == "water_reducer" or (
        "water_reducer" not in evidence.categories and column.words.casefold().startswith("admix")
    )
    if reduces and like_percent and dose < _LEAST_REDUCER and not _follows_powder(evidence, column):
        return f"{as_mass}: very little. Is it a percentage?", ("% of binder", "% of cement", use.unit)
    return None


def _powder(evidence: Evidence, unit: str) -> float:
    """The typical mass of powder, in kg/m³ or as the weights of a batch are written."""
    if unit != PER_BATCH:
        return float(np.median(evidence.total(*POWDER)))
    weighed = [it for it in evidence.mass_columns if evidence.mapping.uses[it.index].unit == PER_BATCH]
    return float(np.median(sum(it.cells.amounts for it in weighed if evidence.category(it) in POWDER)))


def _batch_units(like_percent: bool) -> tuple[str, ...]:
    return ("% of binder", "g", "cm3", PER_BATCH) if like_percent else ("g", "cm3", "% of binder", PER_BATCH)


def _small_units(evidence: Evidence, column: Column, powder: float, largest: float) -> tuple[str, ...]:
    """Those that would leave next to no dose come after the others."""
    offered = units_for(evidence.mapping.fields[evidence.mapping.uses[column.index].key])

    def is_negligible(name: str) -> bool:
        dose = offered[name].to_si(column.cells.typical) / (1 if name in SHARES else powder)
        return bool(dose < largest / 100)

    return *sorted(("mL/m3", "g/m3", "mL/100 kg", "fl oz/yd3", "fl oz/cwt"), key=is_negligible), "kg/m3"


def _follows_powder(evidence: Evidence, column: Column) -> bool:
    """Whether the amounts were worked out from a few percentages of the powder, and so are masses."""
    amounts, powder = column.cells.amounts, evidence.total(*POWDER)
    used = (amounts > 0) & (powder > 0)
    percentages = np.unique((100 * amounts[used] / powder[used]).round(2))
    return bool(2 * len(percentages) <= len(np.unique(amounts[used])))
