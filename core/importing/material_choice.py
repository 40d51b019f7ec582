"""Which material a table is likeliest to hold."""

from __future__ import annotations

import math
from collections import Counter

import numpy as np

from core.importing import messages
from core.importing.candidates import least_cost
from core.importing.cheapest import Search
from core.importing.column_mapping import by_headers, explained
from core.importing.load_size import per_unit_volume
from core.importing.mapping import Choices, Mapping, category_of
from core.importing.sample import Sample
from core.importing.table import Table
from core.importing.usual_ranges import cost
from core.materials.categories import POWDER
from core.materials.registry import all_materials, get_material
from core.materials.schema import Material


def likeliest_material(table: Table, preferred: str = "") -> Material:
    """Of the materials that explain the table, the one with a key for most columns. Else `custom`."""
    table = per_unit_volume(table.sample, get_material("concrete"), Choices())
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
    essential = tuple(item for item in material.inputs if item.essential)
    lacking = [item for item in essential if item.key not in mapping.supplied]
    complete, sample = (
        not messages.missing_for_dataset(table, mapping),
        Sample(table, mapping, material, False),
    )
    for column in (it for it in table.columns if mapping.fields.get(sample.use(it).key) in essential):
        if material.ratios and least_cost(sample, column) > cost("name"):  # MP may be marble powder
            return False
    if _has_typical_mixes(material):
        if not complete or np.median(sample.total(*POWDER)) < material.typical["cement"][0]:
            return False
        medians = (search := Search(sample)).mixes(search.best).medians
        typical = {name: it for name, it in material.typical.items() if name not in material.fields}
        return all(low <= medians.get(name, math.nan) <= high for name, (low, high) in typical.items())
    if complete or len(lacking) > 1 or material.ratios or material.signature:
        return complete
    search = Search(sample)
    mixes, pairs = search.mixes(search.best), zip(search.subjects, search.best.picks, strict=True)
    if "volume" not in mixes.scatters or any(pick.choice and it.candidates[0].item for it, pick in pairs):
        return False
    if not lacking:  # mixes without results are told that they lack one
        return True
    return not messages.missing_for_dataset(table, explained(search, Choices())) and mixes.misfit < cost(
        "dropped_amount"
    )
