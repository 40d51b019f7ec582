"""Rows in plain formats, which every later release can read."""

from __future__ import annotations

import io
import json
from collections.abc import Mapping, Sequence
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd

from core.datasets.dataset import Dataset
from core.datasets.provenance import Provenance
from core.datasets.recording import with_record
from core.materials.schema import Material
from core.records.record import Record

RECORD_TABLES = ("loads", "specimens", "corrections")


def tables_of(dataset: Dataset) -> dict[str, pd.DataFrame]:
    """What is stored of a dataset. The names of the tables are part of the format."""
    notes = pd.DataFrame({"note": pd.Series(dataset.notes, dtype="str")})
    if dataset.record is None:
        return {"rows": dataset.rows, "notes": notes}
    return {name: getattr(dataset.record, name) for name in RECORD_TABLES} | {"notes": notes}


def dataset_of(
    name: str, material: Material, provenance: Provenance, tables: Mapping[str, pd.DataFrame]
) -> Dataset:
    rows, notes = tables.get("rows", pd.DataFrame()), tuple(tables["notes"]["note"])
    dataset = Dataset(name=name, material=material, rows=rows, provenance=provenance, notes=notes)
    return (
        dataset if "rows" in tables else with_record(dataset, Record(*(tables[it] for it in RECORD_TABLES)))
    )


def pack_rows(rows: pd.DataFrame) -> bytes:
    """A zip: the row ids, each column's name and type as JSON, and then each column under its position.

    Numbers are little-endian, 8 bytes each. Text is a JSON list, with null for a blank.
    """
    packed, columns = io.BytesIO(), []
    with ZipFile(packed, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("ids", rows.index.to_numpy("<i8").tobytes())
        for position, (name, column) in enumerate(rows.items()):
            if column.dtype.kind in "fi":
                kind = "<f8" if column.dtype.kind == "f" or column.hasnans else "<i8"
                cells = column.to_numpy(kind).tobytes()
            else:
                kind = "str"
                cells = json.dumps(column.astype("str").to_numpy(object, na_value=None).tolist()).encode()
            archive.writestr(str(position), cells)
            columns.append((name, kind))
        archive.writestr("columns", json.dumps(columns))
    return packed.getvalue()


def unpack_rows(parts: Sequence[bytes]) -> pd.DataFrame:
    """The rows of all parts, with the columns of the last. A later row replaces one with the same id."""
    archives = [ZipFile(io.BytesIO(part)) for part in parts]
    ids = [np.frombuffer(archive.read("ids"), "<i8") for archive in archives]
    layouts = [json.loads(archive.read("columns")) for archive in archives]
    places = [{name: (str(at), kind) for at, (name, kind) in enumerate(layout)} for layout in layouts]

    def cells(part: int, name: str) -> np.ndarray:
        if name not in places[part]:
            return np.full(len(ids[part]), np.nan)
        position, kind = places[part][name]
        data = archives[part].read(position)
        return np.array(json.loads(data), object) if kind == "str" else np.frombuffer(data, kind)

    every_id = np.concatenate(ids)
    latest = pd.Series(np.arange(len(every_id))).groupby(every_id, sort=False).last()
    columns = {
        name: pd.Series(
            np.concatenate([cells(part, name) for part in range(len(parts))])[latest.to_numpy()],
            latest.index,
            kind,
        )
        for name, kind in layouts[-1]
    }
    return pd.DataFrame(columns, latest.index)
