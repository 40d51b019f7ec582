"""The materials, read from resources/materials/."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import resources
from core.common.errors import InputError
from core.common.json_values import from_json
from core.materials.schema import Input, Material, Output


def parse_material(material_id: str, text: str) -> Material:
    """An input or output that resources/glossary.toml defines needs only its key and what differs."""
    table = tomllib.loads(text)
    for name in ("inputs", "outputs"):
        table[name] = [resource_table("glossary").get(it["key"], {}) | it for it in table.get(name, [])]
    material = from_json(Material, table | {"id": material_id})
    return replace(material, inputs=tuple(map(_categorised, material.inputs)))


def glossary_input(key: str) -> Input:
    """An input that any material may take up, such as the age or the specimen."""
    return _categorised(from_json(Input, resource_table("glossary")[key] | {"key": key}))


def _categorised(item: Input) -> Input:
    """A mass takes its category from resources/ingredients.toml, unless the material gives one."""
    listed = resource_table("ingredients")["ingredients"].get(item.key, {})
    if item.category or not item.is_mass:
        return item
    return replace(item, category=listed.get("category", ""), addition_kind=listed.get("addition_kind", ""))


@cache
def resource_table(name: str) -> dict[str, Any]:
    """The content of resources/NAME.toml. It is shared, so do not change it."""
    return tomllib.loads((resources.FOLDER / f"{name}.toml").read_text("utf-8"))


@cache
def all_materials() -> dict[str, Material]:
    files = (resources.FOLDER / "materials").glob("*.toml")
    found = [parse_material(file.stem, file.read_text("utf-8")) for file in files]
    return {item.id: item for item in sorted(found, key=lambda item: item.order)}


def get_material(material_id: str) -> Material:
    if material_id not in all_materials():
        raise InputError(
            f"There is no material '{material_id}'. Choose from: {', '.join(all_materials())}.",
            name="unknown_material",
        )
    return all_materials()[material_id]


@dataclass(frozen=True)
class StoredMaterial:
    """A material as it is stored: its id, and the columns that the user added to it or changed."""

    id: str
    inputs: tuple[Input, ...]
    outputs: tuple[Output, ...]

    @classmethod
    def of(cls, material: Material) -> StoredMaterial:
        declared = get_material(material.id).fields
        return cls(
            material.id,
            tuple(item for item in material.inputs if item != declared.get(item.key)),
            tuple(item for item in material.outputs if item != declared.get(item.key)),
        )

    @property
    def material(self) -> Material:
        return get_material(self.id).extended(self.inputs, self.outputs)
