"""Rows and user-defined columns as plain JSON, which every later release can read."""

from __future__ import annotations

import json
import zlib
from dataclasses import asdict
from typing import Any

import pandas as pd

from core.materials import Input, Material, Output, frozen, get_material
from core.provenance import Provenance


def pack_rows(rows: pd.DataFrame) -> bytes:
    """Deflated JSON: the row ids, and each column's name, type and cells, with null for a blank."""
    columns = []
    for name, column in rows.items():
        kind = {"f": "float64", "i": "int64"}.get(column.dtype.kind, "str")
        cells = column.astype(kind).astype(object).where(column.notna(), None)
        columns.append({"name": name, "type": kind, "cells": cells.tolist()})
    return zlib.compress(json.dumps({"ids": rows.index.tolist(), "columns": columns}).encode(), 1)


def unpack_rows(packed: bytes) -> pd.DataFrame:
    table = json.loads(zlib.decompress(packed))
    index = pd.Index(table["ids"], dtype="int64")
    columns = {
        column["name"]: pd.Series(column["cells"], index, column["type"]) for column in table["columns"]
    }
    return pd.DataFrame(columns, index)


def pack_own_columns(material: Material) -> dict[str, Any]:
    declared = get_material(material.id).fields
    return {
        "inputs": [asdict(item) for item in material.inputs if item.key not in declared],
        "outputs": [asdict(item) for item in material.outputs if item.key not in declared],
    }


def unpack_material(material_id: str, own_columns: dict[str, Any]) -> Material:
    return get_material(material_id).extended(
        [Input(**frozen(entry)) for entry in own_columns["inputs"]],
        [Output(**frozen(entry)) for entry in own_columns["outputs"]],
    )


def unpack_provenance(entry: dict[str, Any]) -> Provenance:
    return Provenance(**frozen(entry | {"caveats": [tuple(pair) for pair in entry["caveats"]]}))
