"""An empty table for a material, to save and fill."""

from __future__ import annotations

from pathlib import Path

import pandas as pd

from core import units
from core.materials import Material
from dao.table_output import write_table


def save_template(material: Material, path: Path, system: units.System = "SI") -> None:
    headers = [units.shown(item.unit, system).titled(item.label) for item in material.fields.values()]
    write_table(pd.DataFrame(columns=["Mix", *headers]), path)
