"""The user's own name for an ingredient, where the standard one would send a batcher to the wrong bin."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import replace

from core.datasets.provenance import Provenance
from core.materials.categories import CATEGORIES
from core.materials.schema import Material

SUPERPLASTICISER = re.compile(
    r"super|hrwr|high.range|\bpce\b|\bsp\b|polycarb|高效|高性能|聚羧酸", re.IGNORECASE
)
_WATER_REDUCER = re.compile(
    r"(?P<plain>water.?reduc)|plastici[sz]er|\b(?P<initials>[mln]?r?wra?)\b|mid.range|lignosul\w*",
    re.IGNORECASE,
)
_HELP = "Water-reducing admixture, by mass as supplied."
_KIND_OF_SAND = re.compile(r"\b(natural|river|concrete) sand\b", re.IGNORECASE)


def with_column_names(material: Material, provenance: Provenance) -> Material:
    """The material, with the labels that the imported file's headers call for."""
    headers = defaultdict(list)
    for header, key, *_ in provenance.columns:
        headers[key].append(header.replace("_", " "))
    reducer, sand = CATEGORIES["water_reducer"].usual, CATEGORIES["fine_aggregate"].usual
    names = {reducer: _reducer_names(headers[reducer]), sand: _sand_names(headers[sand])}
    inputs = list(material.inputs)
    for place, item in enumerate(inputs):
        taken = {other.label.casefold() for other in inputs if other is not item}
        if free := [name for name in names.get(item.key, ()) if name.casefold() not in taken]:
            inputs[place] = replace(item, label=free[0])
            if item.key == reducer and item.label != free[0]:
                aliases = (*item.aliases, item.symbol)
                inputs[place] = replace(inputs[place], symbol="WR", aliases=aliases, help=_HELP)
    return material if tuple(inputs) == material.inputs else replace(material, inputs=tuple(inputs))


def _reducer_names(headers: list[str]) -> list[str]:
    """The general name, and then the header's own word in case another column has that name."""
    text = " ".join(headers)
    found = _WATER_REDUCER.search(text)
    if not found or SUPERPLASTICISER.search(text):
        return []
    general = CATEGORIES["water_reducer"].label
    if found["plain"]:
        return [general, headers[0].capitalize()]
    return [general, found[0].upper() if found["initials"] else found[0].capitalize()]


def _sand_names(headers: list[str]) -> list[str]:
    kind = _KIND_OF_SAND.search(headers[0]) if len(headers) == 1 else None
    return [kind[0].capitalize()] if kind else []
