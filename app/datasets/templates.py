"""An empty table for a material, to save and fill."""

from __future__ import annotations

from pathlib import Path

from core.common import units
from core.importing.headers import header_of
from core.materials.schema import Field, Input, Material
from dao.tables.template_output import TemplateColumn, write_template

_RULES = (
    "Fill the first sheet with one row for each mix and age. Delete any column that you do not need.",
    "Leave an ingredient blank where the mix has none, and a result blank where it was not tested.",
    "For several specimens, repeat the result's column and number it: Compressive strength 1, 2, 3.",
    "To use another unit, change it in the header. You may add columns of your own.",
)
_EXAMPLES = (
    TemplateColumn("Ingredient 1 (kg/m³)", "Rename it, and add a column for each further ingredient."),
    TemplateColumn("Ingredient 2 (kg/m³)", "Rename it, or delete it."),
    TemplateColumn("Age (d)", "A condition. Add a column for each further one."),
    TemplateColumn("Strength (MPa)", "A result. Rename it, and add a column for each further one."),
)


def save_template(material: Material, path: Path, system: units.System = "SI") -> None:
    """As .xlsx, with a guide on a second sheet, or as .csv."""
    columns = [_column(item, system) for item in material.fields.values()] or list(_EXAMPLES)
    mix = TemplateColumn("Mix", "Optional: your name for the mix, the same on each of its rows.")
    write_template([mix, *columns], [material.label, *filter(None, [material.basis]), *_RULES], path)


def _column(item: Field, system: units.System) -> TemplateColumn:
    header = header_of(item, system)
    if not isinstance(item, Input):
        return TemplateColumn(header, f"A result. {item.help}".strip())
    sentences = ["Required."] if item.essential else []
    if item.choices:
        sentences.append(f"One of: {', '.join(item.choices)}.")
    return TemplateColumn(header, " ".join([*sentences, item.help]).strip(), item.choices)
