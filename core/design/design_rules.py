"""The design rules of a material, read from resources/design/."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import resources
from core.design.specification import Specification
from core.materials.schema import frozen


@dataclass(frozen=True, kw_only=True)
class DesignRules:
    """See resources/design/common.toml."""

    specified: tuple[str, ...]
    workability: tuple[str, ...]
    lower_is_better: tuple[str, ...]
    shares: dict[str, list[float]]
    ordinary: bool = False
    air_entrained: bool = False
    holds_fibre: bool = False
    retarder: tuple[str, ...] = ()
    liquids: tuple[str, ...] = ()
    essential: tuple[str, ...] = ()
    goals: dict[str, dict[str, Any]] = field(default_factory=dict)
    initial_limits: dict[str, dict[str, float]] = field(default_factory=dict)
    presets: tuple[Specification, ...] = ()


@cache
def design_rules(material_id: str) -> DesignRules:
    table = _read("common") | _read(material_id)
    shared = table.pop("every_preset", {})
    table["presets"] = [
        Specification.from_plain(
            shared | entry | {"limits": entry.get("limits", {}) | shared.get("limits", {})}
        )
        for entry in table.get("presets", [])
    ]
    return DesignRules(**frozen(table))


def _read(name: str) -> dict[str, Any]:
    file = resources.FOLDER / "design" / f"{name}.toml"
    return tomllib.loads(file.read_text("utf-8")) if file.is_file() else {}
