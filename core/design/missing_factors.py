"""How a missing density, price or GWP restricts a search. An unknown value is never taken as zero."""

from __future__ import annotations

from dataclasses import dataclass, field

from core.common.messages import msg
from core.common.text import listed
from core.design.proportioning import DatasetProportioning
from core.design.specification import Limit, Specification
from core.materials.categories import CATEGORIES
from core.mixes.ingredient_library import FACTORS
from core.mixes.ingredients import Factor

_TOTALS: dict[str, Factor] = {"cost": "price", "gwp": "gwp"}
_NEARLY_ALL = 0.95  # an ingredient that this share of the tested mixes hold is essential


@dataclass(frozen=True)
class MissingFactors:
    left_out: dict[str, list[Factor]] = field(default_factory=dict)  # by input: the factors that it lacks
    switched_off: dict[str, list[str]] = field(default_factory=dict)  # by objective: ingredients that lack it
    without_density: list[str] = field(default_factory=list)  # essential ingredients without a density

    def missing_text(self, key: str) -> str:
        """What a left-out input lacks, as in "price and GWP"."""
        return listed(FACTORS[factor] for factor in self.left_out[key])

    def sentences(self, proportioning: DatasetProportioning) -> list[str]:
        def named(keys: list[str]) -> str:
            return ", ".join(proportioning.ingredients[key].label for key in keys)

        found = []
        if self.without_density:
            found.append(f"A density is needed to fill a cubic metre: {named(self.without_density)}.")
        for key, lacking in self.switched_off.items():
            title = "Cost" if key == "cost" else "GWP"
            found.append(
                msg(
                    "objective_switched_off",
                    f"{title} is switched off until these have a {FACTORS[_TOTALS[key]]}: {named(lacking)}.",
                )
            )
        groups: dict[str, list[str]] = {}
        for key in self.left_out:
            groups.setdefault(self.missing_text(key), []).extend(proportioning.raw[key])
        found += [
            msg(
                "ingredients_left_out", f"These are left out until they have a {missing_text}: {named(keys)}."
            )
            for missing_text, keys in groups.items()
        ]
        return found


def find_missing_factors(proportioning: DatasetProportioning, spec: Specification) -> MissingFactors:
    if proportioning.why_no_masses:
        return MissingFactors()
    available = [key for key in proportioning.raw if spec.limits.get(key, Limit()).high != 0]
    optional = [key for key in available if _is_optional(proportioning, spec, key)]
    optional = _without_last_members(proportioning, available, optional)
    dropped = {
        raw
        for key in proportioning.raw
        if key in optional or key not in available
        for raw in proportioning.raw[key]
    }
    dropped |= {
        raw
        for ratio in proportioning.material.ratios
        if ratio.key not in proportioning.raw
        for raw in ratio.of
    }
    for key, salts in proportioning.material.chosen.items():
        used = [spec.fixed[key]] if key in spec.fixed else proportioning.dataset.tested.choices[key]
        dropped |= {salt for choice, salt in salts.items() if choice not in used}

    def lacking(keys: list[str] | tuple[str, ...], factor: Factor) -> list[str]:
        return [
            key
            for key in keys
            if proportioning.library.factor(proportioning.library.get(key), factor) is None
        ]

    essential = [key for key in proportioning.keys if key not in dropped]
    requested = {
        key: factor
        for key, factor in _TOTALS.items()
        if key in spec.goals | spec.limits and key not in proportioning.dataset.material.fields
    }
    switched_off = {key: found for key, factor in requested.items() if (found := lacking(essential, factor))}
    needed: list[Factor] = [
        "density",
        *(factor for key, factor in requested.items() if key not in switched_off),
    ]
    missing = {
        key: [factor for factor in needed if lacking(proportioning.raw[key], factor)] for key in optional
    }
    return MissingFactors(
        {key: factors for key, factors in missing.items() if factors},
        switched_off,
        lacking(essential, "density"),
    )


def _without_last_members(
    proportioning: DatasetProportioning, available: list[str], optional: list[str]
) -> list[str]:
    """`optional`, less the members of any category that the tests always hold and that could be emptied.

    Each mix may have one of two cements, for example, and neither may have a price.
    """
    library, rows = proportioning.library, proportioning.dataset.included
    for category in CATEGORIES:
        members = [key for key in proportioning.in_categories(category) if key in available and key in rows]
        known = [
            key for key in members if None not in (library.factor(library.get(key), it) for it in FACTORS)
        ]
        always = rows[members].gt(0).any(axis=1).mean() >= _NEARLY_ALL
        if always and not known and set(members) <= set(optional):
            optional = [key for key in optional if key not in members]
    return optional


def _is_optional(proportioning: DatasetProportioning, spec: Specification, key: str) -> bool:
    item, dataset = proportioning.dataset.material.input(key), proportioning.dataset
    wanted = any(spec.limits.get(name, Limit()).low for name in (key, f"{key}_share"))
    wanted |= key in spec.goals and spec.goals[key].most
    needed = (
        item.essential or item.positive or set(proportioning.raw[key]) & set(proportioning.rules.essential)
    )
    return not (wanted or needed or dataset.included[key].dropna().gt(0).mean() >= _NEARLY_ALL)
