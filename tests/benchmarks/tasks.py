"""The measured data and the folds that the accuracy benchmarks share."""

import hashlib
import pickle
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import resources
from core.common.progress import Progress
from core.datasets.dataset import Dataset
from core.datasets.provenance import Provenance
from core.materials.registry import get_material
from core.models.config import ModelConfig
from core.models.training import train
from core.preprocessing.splits import folds, group_numbers
from dao.published.fetch import fetch
from dao.published.sources import PUBLISHED
from tests.benchmarks import wild_tables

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
MODEL_FILES = (
    "resources/materials/*.toml",
    "resources/glossary.toml",
    "core/**/*.py",
)

_SOURCES = {
    "concrete-yeh": ("concrete", resources.FOLDER / "data" / "concrete-yeh.csv"),
    "concrete-boxcrete": ("concrete", TIDY / "boxcrete.csv"),
    "uhpc-malik": ("uhpc", TIDY / "uhpc.csv"),
    "rubber-li": ("rubber", TIDY / "rubber.csv"),
    "chloride": ("chloride", TIDY / "chloride.csv"),
}


@cache
def load(name):
    if name in wild_tables.TABLES:
        return wild_tables.load(name)
    if name not in _SOURCES:
        return fetch(PUBLISHED[name], Progress(), list(TIDY.with_name("published").glob("*.xlsx")))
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
    rows = dataset.rows_for(target)
    return [(rows.iloc[a], rows.iloc[b]) for a, b in folds(group_numbers(dataset, rows, holdout), seed)]


def input_keys(name, target):
    return [item.key for item in load(name).inputs_for(target)]


def cached(key, make, sources):
    """What `make` returns, cached between runs while the files that match `sources` are unchanged."""
    files = [file for pattern in sources for file in Path(__file__).parents[2].glob(pattern)]
    digest = hashlib.sha256(repr(key).encode() + b"".join(file.read_bytes() for file in sorted(files)))
    path = Path(tempfile.gettempdir(), "mixwright-benchmarks", digest.hexdigest())
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(pickle.dumps(make()))
    return pickle.loads(path.read_bytes())


def trained(name, target, holdout, model_id="auto"):
    """For each fold: a model of its training rows, the processor seconds that took, and its held-out rows."""

    def fit(rows):
        start = time.process_time()
        model = train(load(name), target, ModelConfig(model_id, holdout), Progress(), rows)
        return model, time.process_time() - start

    for fold, (train_rows, test_rows) in enumerate(splits(name, target, holdout)):
        yield (
            *cached(
                (name, target, holdout, model_id, fold),
                lambda train_rows=train_rows: fit(train_rows),
                MODEL_FILES,
            ),
            test_rows,
        )


def rmse(errors):
    return float(np.sqrt(np.mean(np.square(errors))))
