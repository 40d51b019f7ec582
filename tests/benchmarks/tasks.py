"""The measured data and the folds that the accuracy benchmarks share."""

from functools import cache
from pathlib import Path

import pandas as pd

import resources
from core.dataset import Dataset
from core.holdout import folds, group_numbers
from core.materials import get_material
from core.provenance import Provenance

TIDY = Path(__file__).parents[3] / "shared" / "datasets" / "tidy"
CS, FS = "compressive_strength", "flexural_strength"
GROUPED = [
    ("concrete-yeh", CS, "mix"),
    ("concrete-boxcrete", CS, "mix"),
    ("uhpc-malik", CS, "mix"),
    ("uhpc-malik", CS, "study"),
    ("uhpc-malik", FS, "mix"),
    ("uhpc-malik", FS, "study"),
    ("rubber-li", CS, "mix"),
    ("rubber-li", CS, "study"),
]
BY_ROW = [(name, target, "row") for name, target, holdout in GROUPED if holdout == "mix"]
_SOURCES = {
    "concrete-yeh": ("concrete", resources.FOLDER / "data" / "concrete-yeh.csv"),
    "concrete-boxcrete": ("concrete", TIDY / "boxcrete.csv"),
    "uhpc-malik": ("uhpc", TIDY / "uhpc.csv"),
    "rubber-li": ("rubber", TIDY / "rubber.csv"),
    "chloride": ("chloride", TIDY / "chloride.csv"),
}


@cache
def load(name):
    material, path = _SOURCES[name]
    rows = pd.read_csv(path)
    if name == "concrete-boxcrete":
        rows = rows[rows["temperature"] > -20]
    ageless = (FS, "slump_flow", "charge_passed") if name == "uhpc-malik" else ()
    provenance = Provenance(published=True, ageless=ageless)
    return Dataset(name=name, material=get_material(material), rows=rows, provenance=provenance)


def splits(name, target, holdout, seed=0):
    """(training rows, held-out rows) of each of the five folds."""
    dataset = load(name)
    rows = dataset.tests(target)
    return [(rows.iloc[a], rows.iloc[b]) for a, b in folds(group_numbers(dataset, rows, holdout), seed)]


def input_keys(name, target):
    return [item.key for item in load(name).inputs_for(target)]
