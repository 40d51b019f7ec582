"""Small made-up datasets, on which every learner is quick."""

import numpy as np
import pandas as pd

from core.dataset import Dataset
from core.materials import get_material
from core.provenance import Provenance

CS = "compressive_strength"


def lab_rows(mixes=30, ages=(7, 28), seed=0, studies=0):
    """Abrams' law with a little noise, from two sources of materials."""
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "cement": random.uniform(250, 500, mixes),
            "water": random.uniform(150, 210, mixes),
            "sand": random.uniform(650, 900, mixes),
            "material_source": np.resize(["north", "南 [1], b"], mixes),
        }
    )
    if studies:
        rows["study"] = [f"study {number % studies}" for number in range(mixes)]
    rows = rows.merge(pd.DataFrame({"age": np.array(ages, float)}), how="cross")
    strength = 110 / 8 ** (rows["water"] / rows["cement"]) * (rows["age"] / 28) ** 0.2
    rows[CS] = strength + 8 * (rows["material_source"] == "north") + random.normal(0, 1, len(rows))
    return rows


def lab(rows=None, name="lab", **provenance):
    rows = lab_rows() if rows is None else rows
    return Dataset(
        name=name, material=get_material("concrete"), rows=rows, provenance=Provenance(**provenance)
    )
