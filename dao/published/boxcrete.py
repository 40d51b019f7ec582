"""concrete-boxcrete: mortars and concretes from one laboratory, in psi and inches."""

from __future__ import annotations

from pathlib import Path

import pandas as pd

from core.common.units import UNITS
from core.materials.schema import STRENGTH
from dao.published.reading import Converted, read_csv

FROZEN = "Cured at −20 °C: these strengths would mislead about frozen concrete"
_OVERFULL = "From source A, whose mixes fill a median 1.11 m³. "
_ENTRAINED = "Contains an air entrainer, which is not an input. "
_KEYS = {
    "Cement (kg/m3)": "cement",
    "Slag (kg/m3)": "ggbs",
    "Fly Ash (kg/m3)": "fly_ash",
    "Water (kg/m3)": "water",
    "HRWR (kg/m3)": "superplasticiser",
    "Coarse Aggregates (kg/m3)": "coarse_aggregate",
    "Fine Aggregate (kg/m3)": "sand",
    "Temp (C)": "temperature",
    "Time": "age",
}


def read(path: Path) -> pd.DataFrame:
    return read_csv(path, [*_KEYS, "Material Source", "Strength (Mean)", "Slump (in)", "AE (oz/cwt)"], 789)


def convert(table: pd.DataFrame) -> Converted:
    rows = table[list(_KEYS)].rename(columns=_KEYS)
    rows.insert(0, "mix", table["Mix Name"])
    rows.insert(1, "sheet_row", table.index + 2)
    rows["material_source"] = table["Material Source"].map({0: "A", 1: "B"})
    rows[STRENGTH] = UNITS["psi"].to_si(table["Strength (Mean)"])
    rows["slump"] = UNITS["in"].to_si(table["Slump (in)"])
    rows["excluded"] = pd.Series(FROZEN, rows.index).where(rows["temperature"] < 0)
    flags = table["Material Source"].eq(0).map({True: _OVERFULL, False: ""})
    flags += table["AE (oz/cwt)"].gt(0).map({True: _ENTRAINED, False: ""})
    rows["flag"] = flags.str.strip().where(flags != "")
    tested = rows[STRENGTH] > 0
    return rows[tested].reset_index(drop=True), (
        "Strength is converted from psi, and slump from inches.",
        f"{(~tested).sum()} rows with no strength, or a strength of 0, are left out: among them, all "
        "those cured at 4.5 °C.",
        f"{rows['excluded'][tested].count()} rows cured at −20 °C are excluded.",
        "Slump is repeated on each age of a mix, and is counted once. Mortars have no coarse aggregate.",
        "The mixes of source A, which fill a median 1.11 m³, and those with an air entrainer are flagged.",
    )
