"""EN 206:2013+A2, the limits of the exposure classes. Its figures are in resources/codes/en206.toml."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from core.codes.checks import AirContent, Check, CodeMix, exposure_checks
from core.codes.concrete_class import ConcreteClass, StrengthClass
from core.codes.design_code import ClassRules, CodeTable, DesignCode, Figures
from core.codes.strength_classes import CUBE_STRENGTHS

TABLE = CodeTable.read("en206")
SLUMP_CLASSES = {"S1": (10, 40), "S2": (50, 90), "S3": (100, 150), "S4": (160, 210), "S5": (220, None)}  # mm
_CLAUSE = f"{TABLE.edition} table F.1"
_ESTABLISHED = 35  # results, from which σ is established


def strengths(in_psi: bool) -> list[str]:
    return [f"C{cylinder}/{cube}" for cylinder, cube in CUBE_STRENGTHS.items()]


def strength(name: str) -> StrengthClass | None:
    """From "C30/37", or "C30" for short."""
    for cylinder, full_name in zip(CUBE_STRENGTHS, strengths(False), strict=True):
        if name.upper().replace(" ", "") in (full_name, f"C{cylinder}"):
            return StrengthClass(full_name, float(cylinder))
    return None


def deviation(measured: float, tests: int | None, specified: float, figures: Figures) -> float:
    """σ in MPa. Until it is established, it may raise the margin but not lower it."""
    few = tests is not None and tests < _ESTABLISHED
    return max(measured, figures["margin"] / figures["factor"]) if few and figures["factor"] else measured


def required_mean(specified: float, sigma: float | None, figures: Figures) -> float:
    """fck plus the design margin, in MPa."""
    if sigma is None:
        return specified + figures["margin"]
    return specified + max(figures["factor"] * sigma, figures["least_margin"])


def equivalent_cement(mix: CodeMix, figures: Figures) -> Any:
    """Cement + k x addition in kg/m³ (5.2.5.2). Any excess, and any other addition, counts as nothing.

    Of fly ash and slag, only the larger credit counts, unless a variant allows both.
    """
    import numpy as np

    fly_ash, slag, silica_fume = (
        figures[f"k_{kind}"] * np.minimum(getattr(mix, kind), figures[f"max_{kind}"] * mix.cement)
        for kind in ("fly_ash", "slag", "silica_fume")
    )
    credit = fly_ash + slag if figures["credit_both"] == 1 else np.maximum(fly_ash, slag)
    return mix.cement + credit + silica_fume


def air(concrete: ConcreteClass, figures: Figures) -> AirContent | None:
    """The minimum of table F.1, and the most that a mix may have above it."""
    if not (found := concrete.strictest(figures, "min_air")):
        return None
    low, source = found[0], f"{_CLAUSE}, {found[1]}"
    target, high = low + figures["air_margin"], low + figures["air_range"]
    return (
        AirContent(low, min(target, high), high, source)
        if high > low
        else AirContent(low, target, None, source)
    )


def checks(concrete: ConcreteClass, specified: float | None, mix: CodeMix, figures: Figures) -> list[Check]:
    cement = equivalent_cement(mix, figures)
    return exposure_checks(concrete, figures, _CLAUSE, "cement + k × addition", cement, mix.water)


def unchecked(exposures: Sequence[str]) -> list[str]:
    found = [
        "the type of cement (the k-values take it as CEM I)",
        "the chloride class",
        "the water in admixtures",
    ]
    if any(name.startswith("XF") for name in exposures):
        found.append("the frost resistance of the aggregates")
    if {"XF2", "XF4"} & set(exposures):
        found.append("scaling by de-icing salt, for which national rules limit slag and fly ash")
    if {"XA2", "XA3"} & set(exposures):
        found.append("the sulfate resistance of the cement")
    return found


CODE = DesignCode(
    "EN 206",
    required_mean,
    TABLE.constants,
    deviation,
    ("cylinder-150", "cube-150"),
    f"{TABLE.edition}, with Mixwright's margin",
    ClassRules(
        table=TABLE,
        strengths=strengths,
        strength=strength,
        exposure_clause=_CLAUSE,
        checks=checks,
        unchecked=unchecked,
        air=air,
    ),
)
