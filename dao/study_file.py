"""The .mixwright file: one study as JSON, with a format version and a checksum. It holds no fitted model."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import NoneType
from typing import Any, Literal

import pandas as pd

from core import __version__
from core.codes.acceptance.registry import ACCEPTANCE_CODES
from core.common.errors import InputError
from core.common.json_values import from_json, to_json
from core.datasets.dataset import Dataset
from core.datasets.provenance import Provenance
from core.datasets.recording import with_record
from core.learners.registry import entry_for
from core.materials.categories import ADDITION_KINDS, CATEGORIES
from core.materials.registry import StoredMaterial, get_material
from core.materials.schema import Input, Material, Output
from core.mixes.ingredient_library import BY_MASS, BY_VOLUME, FIELDS, RATE, IngredientLibrary
from core.mixes.ingredients import Ingredient
from core.models.config import ModelConfig
from core.quality.settings import QualitySettings
from core.records.record import Record
from core.tuning.algorithms.registry import SEARCHES
from core.tuning.typed_settings import settings_of
from dao.store.serialisation import RECORD_TABLES
from dao.user_files import output_file, read_input

FORMAT, VERSION = "mixwright-study", 2
MAX_MEGABYTES = 64
_DTYPES = {"number": "float64", "integer": "int64", "text": "str"}
_CELL_TYPES: dict[str, set[type]] = {
    "number": {int, float, NoneType},
    "integer": {int},
    "text": {str, NoneType},
}

Trial = dict[str, float | str]


@dataclass(frozen=True)
class Study:
    dataset: Dataset
    config: ModelConfig
    trials: list[Trial]
    library: IngredientLibrary
    quality: QualitySettings = field(default_factory=QualitySettings)


@dataclass(frozen=True)
class _Column:
    name: str
    type: Literal["number", "integer", "text"]
    values: Any  # checked by `_series`, which is quicker on many rows


@dataclass(frozen=True)
class _Table:
    row_ids: list[int]
    columns: list[_Column]


@dataclass(frozen=True)
class _Content:
    """The file's "study" object. Its keys, and those of the dataclasses in it, are part of the format."""

    name: str
    material: str
    own_inputs: list[Input]
    own_outputs: list[Output]
    provenance: Provenance
    notes: tuple[str, ...]
    model: ModelConfig
    trials: list[Trial]
    ingredients: IngredientLibrary
    row_ids: list[int]
    columns: list[_Column]
    # From version 2. A plant's record has its tables here, and no rows: those are derived from it.
    record: dict[str, _Table] = field(default_factory=dict)
    tests_by: str = ""
    quality: QualitySettings = field(default_factory=QualitySettings)


def write_study(study: Study, path: Path) -> None:
    dataset = study.dataset
    own = StoredMaterial.of(dataset.material)
    described = {
        "name": dataset.name,
        "material": own.id,
        "own_inputs": own.inputs,
        "own_outputs": own.outputs,
        "provenance": replace(dataset.provenance, study_id="", study_model=""),
        "notes": dataset.notes,
        "model": study.config,
        "trials": study.trials,
        "ingredients": study.library,
        "tests_by": dataset.tests_by,
        "quality": study.quality,
    }
    record = {name: _plain_table(getattr(dataset.record, name)) for name in RECORD_TABLES if dataset.record}
    rows = _plain_table(pd.DataFrame() if dataset.record else dataset.rows)
    content = to_json(described) | rows | {"record": record}
    head = {"format": FORMAT, "version": VERSION, "made_by": f"Mixwright {__version__}"}
    data = json.dumps(head | {"sha256": checksum(content), "study": content}, ensure_ascii=False).encode()
    if len(data) > MAX_MEGABYTES * 2**20:
        raise InputError(
            f"{dataset.name} is too large for a study file, which holds up to {MAX_MEGABYTES} MB.",
            name="too_large_for_study",
        )
    with output_file(path) as scratch:
        scratch.write_bytes(data)


def read_study(path: Path) -> Study:
    """Raises InputError for a file that is damaged, too large, or of a newer format."""
    data = read_input(path, MAX_MEGABYTES * 2**20)
    if len(data) > MAX_MEGABYTES * 2**20:
        raise InputError(
            f"{path.name} is too large: a study file holds up to {MAX_MEGABYTES} MB.", name="study_too_large"
        )
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(
            f"{path.name} is damaged, or is not a Mixwright study. Ask for it to be sent again.",
            name="not_a_study",
        )
    version = document.get("version")
    if isinstance(version, int) and version > VERSION:
        raise InputError(
            f"{path.name} was made by a newer Mixwright: it has format {version}, and this one reads format "
            f"{VERSION}. Update Mixwright to open it.",
            name="study_newer",
        )
    try:
        if version not in range(1, VERSION + 1) or document.get("sha256") != checksum(document.get("study")):
            raise ValueError("its content does not match its version and checksum")
        return _study(from_json(_Content, document["study"], blanks=False))
    except (
        InputError,
        ValueError,
        TypeError,
        KeyError,
        IndexError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as error:
        reason = str(error).rstrip(".")
        raise InputError(
            f"{path.name} is damaged ({reason}). Ask for it to be sent again.", name="study_damaged"
        ) from error


def checksum(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True, allow_nan=False).encode()).hexdigest()


def _plain_table(table: pd.DataFrame) -> dict[str, Any]:
    columns = [_plain_column(str(name), column) for name, column in table.items()]
    return {"row_ids": table.index.tolist(), "columns": columns}


def _plain_column(name: str, column: pd.Series) -> dict[str, Any]:
    kind = {"f": "number", "i": "number" if column.hasnans else "integer"}.get(column.dtype.kind, "text")
    values = column.astype(_DTYPES[kind]).to_numpy(object, na_value=None).tolist()
    return {"name": name, "type": kind, "values": values}


def _study(content: _Content) -> Study:
    material = get_material(content.material).extended(content.own_inputs, content.own_outputs)
    rows = _table(_Table(content.row_ids, content.columns), material)
    for trial in content.trials:
        _require(all(_fits(material, key, not isinstance(it, str)) for key, it in trial.items()), "a trial")
    dataset = Dataset(
        name=content.name, material=material, rows=rows, provenance=content.provenance, notes=content.notes
    )
    if content.record:
        record = Record(*(_table(content.record[name], material) for name in RECORD_TABLES))
        dataset = with_record(replace(dataset, tests_by=content.tests_by), record)
    _require(bool(dataset.outputs and (dataset.inputs or dataset.record)), "it has no tests")
    ingredients: list[Input | Ingredient] = [*material.inputs, *content.ingredients.own.values()]
    for item in ingredients:
        known = item.category in ("", *CATEGORIES) and item.addition_kind in ("", *ADDITION_KINDS)
        _require(known, f"the category of {item.label}")
    _check_model(content.model)
    _check_library(content.ingredients)
    quality = content.quality
    _require(
        quality.code in ("", *ACCEPTANCE_CODES) and min([quality.age, *quality.specified.values()]) > 0,
        "a specified strength",
    )
    return Study(dataset, content.model, content.trials, content.ingredients, quality)


def _table(table: _Table, material: Material) -> pd.DataFrame:
    index = pd.Index(table.row_ids, dtype="int64")
    rows = pd.DataFrame({column.name: _series(column, index) for column in table.columns}, index)
    _require(index.is_unique and len(rows.columns) == len(table.columns), "a row or column is there twice")
    for name, column in rows.items():
        _require(
            column.isna().all() or _fits(material, str(name), column.dtype.kind in "fi"), f"column {name}"
        )
    return rows


def _series(column: _Column, index: pd.Index) -> pd.Series:
    allowed = _CELL_TYPES[column.type]
    _require(
        isinstance(column.values, list) and set(map(type, column.values)) <= allowed, f"column {column.name}"
    )
    return pd.Series(column.values, index, _DTYPES[column.type])


def _fits(material: Material, key: str, is_number: bool) -> bool:
    item = material.fields.get(key)
    return item is None or is_number != (isinstance(item, Input) and item.is_choice)


def _check_model(config: ModelConfig) -> None:
    """Only settings that a user could have typed may reach a learner."""
    members = entry_for(config.model).members
    for params in config.params.values():
        for learner, settings in (params if members else {config.model: params}).items():
            _check_settings(
                learner, {name: [it] for name, it in from_json(dict[str, float], settings).items()}
            )
    for tuning in config.tunings.values():
        _require(
            tuning.search in SEARCHES and tuning.budget > 0 and tuning.optimism > 0, "the model's search"
        )
        for learner, ranges in tuning.ranges.items():
            _check_settings(learner, ranges)
    _require(0 <= config.seed < 2**32, "the model's seed")


def _check_settings(learner: str, values: dict[str, list[float]]) -> None:
    known = settings_of(learner)
    for name, numbers in values.items():
        allowed = name in known and all(known[name].low <= it <= known[name].high for it in numbers)
        _require(allowed, f"the model's setting {name}")


def _check_library(library: IngredientLibrary) -> None:
    _require(all(map(RATE.possible, library.rates.values())), "an exchange rate")
    for item in library.own.values():
        figures = ((limits, getattr(item, name)) for name, limits in FIELDS.items())
        possible = all(limits.possible(figure.value) for limits, figure in figures if figure)
        priced = item.price is None or item.price.per in BY_MASS | BY_VOLUME
        _require(possible and priced, f"a figure of {item.label}")


def _require(condition: bool, what: str) -> None:
    if not condition:
        raise ValueError(f"at fault: {what}")
