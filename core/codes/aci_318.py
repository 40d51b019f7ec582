"""ACI 318-19, the limits of the exposure classes (19.3). Its figures are in resources/codes/aci.toml."""

from __future__ import annotations

import re
from collections.abc import Sequence

from core.codes import aci_301
from core.codes.checks import AirContent, Check, CodeMix, MixLimit, exposure_checks
from core.codes.concrete_class import ConcreteClass, StrengthClass
from core.codes.design_code import ClassRules, CodeTable, DesignCode, Figures
from core.common.units import UNITS, plain

TABLE = CodeTable.read("aci")
_CLAUSE = f"{TABLE.edition} table 19.3.2.1"
_AIR_COLUMNS = ("air_9", "air_12", "air_19", "air_25", "air_37")
_STRENGTH = re.compile(r"(\d+(?:,\d{3})?(?:\.\d+)?) ?(psi|mpa)?", re.IGNORECASE)


def strengths(in_psi: bool) -> list[str]:
    if in_psi:
        return [f"{psi:,} psi" for psi in (*range(2500, 6000, 500), 6000, 7000, 8000, 10_000)]
    return [f"{mpa} MPa" for mpa in (17, 21, 24, 28, 31, 35, 40, 45, 50, 55, 60, 70)]


def strength(name: str) -> StrengthClass | None:
    """From "4,500 psi" or "31 MPa". A bare number is in psi from 1,000."""
    if not (found := _STRENGTH.fullmatch(name)):
        return None
    number = float(found[1].replace(",", ""))
    if found[2].lower() == "psi" if found[2] else number >= 1000:
        return (
            StrengthClass(f"{number:,.0f} psi", UNITS["psi"].to_si(number), True)
            if 1000 <= number <= 30_000
            else None
        )
    return StrengthClass(f"{plain(number)} MPa", number) if 7 <= number <= 200 else None


def air(concrete: ConcreteClass, figures: Figures) -> AirContent | None:
    """Table 19.3.3.1."""
    if not (found := concrete.strictest(figures, _AIR_COLUMNS[concrete.size_column])):
        return None
    target, tolerance = found[0], figures["air_tolerance"]
    return AirContent(
        target - tolerance, target, target + tolerance, f"{TABLE.edition} table 19.3.3.1, {found[1]}"
    )


def checks(concrete: ConcreteClass, specified: float | None, mix: CodeMix, figures: Figures) -> list[Check]:
    """w/cm, which counts every addition in full, and the caps on additions in class F3."""
    found = exposure_checks(concrete, figures, _CLAUSE, "cementitious material", mix.cementitious, mix.water)
    if "F3" in concrete.exposures:
        pozzolan = mix.fly_ash + mix.pozzolan
        for key, label, mass in (
            ("max_pozzolan", "Fly ash and pozzolan", pozzolan),
            ("max_slag", "Slag", mix.slag),
            ("max_silica_fume", "Silica fume", mix.silica_fume),
            ("max_pozzolan_and_fume", "Fly ash, pozzolan and fume", pozzolan + mix.silica_fume),
            ("max_additions", "All additions", mix.cementitious - mix.cement),
        ):
            limit = MixLimit(key, f"{label}, of cementitious", "%", False, f"{TABLE.edition}, F3")
            found.append(Check(limit, 100 * mass / mix.cementitious, figures[key]))
    return found


def unchecked(exposures: Sequence[str]) -> list[str]:
    found = []
    if any(name.startswith("S") and name != "S0" for name in exposures):
        found.append("the type of cement for sulfate exposure")
    if any(name.startswith("C") for name in exposures):
        found.append("the chloride content")
    if "F3" in exposures:
        found.append("additions that are blended into the cement")
    return [*found, "the quality and reactivity of the aggregates"]


CODE = DesignCode(
    "ACI 301 / 318",
    aci_301.required_mean,
    TABLE.constants,
    aci_301.deviation,
    ("cylinder-150",),
    "ACI 301",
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
