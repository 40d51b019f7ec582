"""Reading the user's own tables."""

from __future__ import annotations

import io
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from core.dataset import Dataset
from core.errors import InputError
from core.materials import Input, Material, get_material
from core.provenance import Provenance


@dataclass(frozen=True, eq=False)
class MixSheet:
    original: pd.DataFrame  # the user's rows, order and columns, as they wrote them
    values: pd.DataFrame  # SI values under the material's keys
    problems: pd.Series  # why a row cannot be used, or ""
    notes: tuple[str, ...]


def read_dataset(path: Path, material_id: str) -> Dataset:
    material = get_material(material_id)
    sheet = _read(path, material)
    rows = sheet.values[sheet.problems == ""]
    return Dataset(name=path.stem, material=material, rows=rows, provenance=Provenance(source_file=path.name))


def read_mixes(source: Path | str, dataset: Dataset) -> MixSheet:
    return _read(source, dataset.material)


def _read(source: Path | str, material: Material) -> MixSheet:
    if isinstance(source, str):
        original = pd.read_csv(io.StringIO(source), sep="\t", dtype=str)
    else:
        original = (pd.read_excel if source.suffix == ".xlsx" else pd.read_csv)(source, dtype=str)
    values, problems = pd.DataFrame(index=original.index), pd.Series("", original.index)
    for key, item in material.fields.items():
        header = next((name for name in (key, item.label) if name in original), None)
        if header is None:
            if isinstance(item, Input) and item.essential:
                raise InputError(f"The sheet has no column for {item.label.lower()} ({key}).")
        elif isinstance(item, Input) and item.is_choice:
            values[key] = original[header]
        else:
            values[key] = pd.to_numeric(original[header], errors="coerce").astype(float)
            problems[original[header].notna() & ~item.possible(values[key])] = f"{item.label} is impossible."
            if isinstance(item, Input) and item.kind == "ingredient":
                values[key] = values[key].fillna(0)
    return MixSheet(original, values, problems, ())
