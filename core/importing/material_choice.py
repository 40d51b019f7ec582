"""Which material a table is likeliest to hold."""

from __future__ import annotations

from collections import Counter

from core.importing import messages
from core.importing.cheapest import Search
from core.importing.column_mapping import by_headers, explained
from core.importing.mapping import Choices, Mapping, category_of
from core.importing.sample import Sample
from core.importing.table import Table
from core.importing.usual_ranges import cost
from core.materials.registry import all_materials, get_material
from core.materials.schema import Material


def likeliest_material(table: Table, preferred: str = "") -> Material:
    """Of the materials that explain the table, the one with a key for most columns. Else `custom`."""
    table = table.sample
    sharing = Counter(key for material in all_materials().values() for key in material.fields)
    mappings = {it.id: by_headers(table, it, Choices()) for it in all_materials().values() if it.fields}

    def rank(name: str) -> tuple[float, bool, bool]:
        material = get_material(name)
        # A column that few materials have, such as rubber, says more than one that all have.
        weight = sum(
            1 + 1 / sharing[it] if it in material.fields else 1 for it in sorted(mappings[name].keys)
        )
        special = _has_typical_mixes(material) or bool(material.signature)
        return round(weight, 6) + cost("name") * _has_typical_mixes(material), special, name == preferred

    for name in sorted(mappings, key=rank, reverse=True):
        if _has_signature(mappings[name]) and _explains(table, get_material(name), mappings[name]):
            return get_material(name)
    return get_material(preferred if preferred in mappings and not table.header else "custom")


def _has_typical_mixes(material: Material) -> bool:
    return "binder" in material.typical


def _has_signature(mapping: Mapping) -> bool:
    held = mapping.keys | {category_of(mapping.fields[key]) for key in mapping.keys}
    return all(held & set(names.split("|")) for names in mapping.material.signature)


def _explains(table: Table, material: Material, mapping: Mapping) -> bool:
    """Whether the table has what the material needs, in columns whose numbers fit.

    Where an unknown column has to stand in for one of those, the mixes must fit as a whole.
    """
    essential = {item.key for item in material.inputs if item.essential}
    named = not messages.missing(mapping, tuple(map(material.input, essential)), results=False)
    if not named and (len(essential - mapping.supplied) > 1 or material.ratios or material.signature):
        return not messages.missing_for_dataset(table, mapping)
    search = Search(Sample(table, mapping, material, False))
    mixes, best = search.mixes(search.best), explained(search, Choices())
    typical = ((mixes.medians.get(name, 0), limits) for name, limits in material.typical.items())
    if _has_typical_mixes(material) and not all(low <= it <= high for it, (low, high) in typical if it):
        return False
    if messages.missing_for_dataset(table, best):  # mixes without results are told that they lack one
        return named and essential <= best.supplied and "volume" in mixes.scatters and not material.signature
    overruled = any(
        pick.choice and it.candidates[0].item
        for it, pick in zip(search.subjects, search.best.picks, strict=True)
    )
    return named or (not overruled and "volume" in mixes.scatters and mixes.misfit < cost("dropped_amount"))
