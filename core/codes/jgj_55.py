"""JGJ 55-2011, the mix design of ordinary concrete. Its figures are in resources/codes/gb.toml."""

from __future__ import annotations

from collections.abc import Sequence

from core.codes.checks import Check, CodeMix, MixLimit, exposure_checks
from core.codes.concrete_class import ConcreteClass, StrengthClass
from core.codes.design_code import ClassRules, CodeTable, DesignCode, Figures

TABLE = CodeTable.read("gb")
_CLAUSE = "Your exposure table"
_ESTABLISHED = 30  # tests, from which a measured σ counts
_RATIOS = {"binder_45": 0.45, "binder_50": 0.50, "binder_55": 0.55, "binder_60": 0.60}


def strengths(in_psi: bool) -> list[str]:
    return [f"C{grade}" for grade in range(10, 85, 5)]


def strength(name: str) -> StrengthClass | None:
    name = name.upper().replace(" ", "")
    return StrengthClass(name, float(name[1:])) if name in strengths(False) else None


def deviation(measured: float, tests: int | None, specified: float, figures: Figures) -> float:
    """σ in MPa. From too few tests, it may raise the tabulated σ but not lower it."""
    if tests is not None and tests < _ESTABLISHED:
        return max(measured, _tabulated_sigma(specified, figures))
    return max(measured, figures["least_sigma_30" if specified <= 30 else "least_sigma_55"])


def required_mean(specified: float, sigma: float | None, figures: Figures) -> float:
    """The target strength in MPa."""
    if specified >= 60:
        return figures["high_factor"] * specified
    return specified + figures["factor"] * (sigma or _tabulated_sigma(specified, figures))


def checks(concrete: ConcreteClass, specified: float | None, mix: CodeMix, figures: Figures) -> list[Check]:
    """The least binder of reinforced concrete above C15, on a straight line between the table's rows."""
    import numpy as np

    own = exposure_checks(concrete, figures, _CLAUSE, "binder", mix.cementitious, mix.water)
    if specified is not None and specified <= figures["exempt_grade"]:
        return own
    least = np.interp(mix.water / mix.cementitious, list(_RATIOS.values()), [figures[key] for key in _RATIOS])
    limit = MixLimit("reinforced", "Binder", "kg/m3", True, f"{TABLE.edition}, reinforced concrete")
    return [Check(limit, mix.cementitious, least), *own]


def unchecked(exposures: Sequence[str]) -> list[str]:
    found = ["the caps on additions", "the chloride and alkali content"]
    return found if exposures else ["the exposure limits of GB 50010 (type them as limits)", *found]


def _tabulated_sigma(specified: float, figures: Figures) -> float:
    return figures["sigma_20" if specified <= 20 else "sigma_45" if specified <= 45 else "sigma_55"]


CODE = DesignCode(
    "JGJ 55",
    required_mean,
    TABLE.constants,
    deviation,
    ("cube-150",),
    TABLE.edition,
    ClassRules(
        table=TABLE,
        strengths=strengths,
        strength=strength,
        exposure_clause=_CLAUSE,
        checks=checks,
        unchecked=unchecked,
    ),
)
