"""The design rules of a material, read from resources/design/."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import resources
from core.common.json_values import from_json
from core.design.specification import Limit, Objective, Specification


@dataclass(frozen=True, kw_only=True)
class DesignRules:
    """See resources/design/common.toml."""

    specified: tuple[str, ...]
    workability: tuple[str, ...]
    lower_is_better: tuple[str, ...]
    shares: dict[str, list[float]]
    ordinary: bool = False
    additions: int = 0
    most_replaced: float | None = None
    air_entrained: bool = False
    holds_fibre: bool = False
    retarder: tuple[str, ...] = ()
    liquids: tuple[str, ...] = ()
    essential: tuple[str, ...] = ()
    goals: dict[str, Objective] = field(default_factory=dict)
    initial_limits: dict[str, Limit] = field(default_factory=dict)
    presets: tuple[Specification, ...] = ()
    side_by_side: tuple[tuple[str, ...], ...] = ()  # the names of the presets of each series


@cache
def design_rules(material_id: str) -> DesignRules:
    table = _read("common") | _read(material_id)
    series = table.pop("series", [])
    table["presets"] = [
        shared | entry | {"limits": entry.get("limits", {}) | shared.get("limits", {})}
        for one in series
        for shared in [one.get("every_preset", {})]
        for entry in one["presets"]
    ]
    table["side_by_side"] = [tuple(entry["name"] for entry in one["presets"]) for one in series]
    return from_json(DesignRules, table)


def _read(name: str) -> dict[str, Any]:
    file = resources.FOLDER / "design" / f"{name}.toml"
    return tomllib.loads(file.read_text("utf-8")) if file.is_file() else {}
