"""The units that sheets are written in, and their spellings."""

from __future__ import annotations

import re
import unicodedata
from functools import cache

from core.common.units import CUBIC_YARD, GALLON, POUND, UNITS, Unit
from core.materials.categories import ADMIXTURE
from core.materials.schema import STRENGTH, Field, Input
from core.mixes.ingredients import defaults

_SPELLINGS = {
    "kg/m3": "kgm-3 kgperm3 kg/cum kgcum kginam3mixture kgpercubicmetre g/l 千克/立方米",
    "lb/yd3": "lbs/yd3 lb/yd lbs/yd lb/cy lbs/cy lb/cuyd lbs/cuyd pcy lbperyd3",
    "lb/ft3": "pcf",
    "L/m3": "lit/m3 litre/m3 liter/m3 litres/m3 liters/m3 ltr/m3 lt/m3",
    "L": "litre litres liter liters ltr lit 升",
    "mL/m3": "",
    "g/m3": "",
    "gal/yd3": "gal/cy gal/yd gal gals gallons",
    "fl oz/yd3": "oz/yd3 oz/cy floz/cy floz",
    "fl oz/cwt": "oz/cwt oz/cwtbinder floz/100lb oz/100lb floz/100lbs",
    "mL/100 kg": "",
    "% of binder": "%binder pctbinder %vb %duliant %bwob %byweightofbinder %bymassofbinder %cm",
    "% of cement": "%cement pctcement %vz %duciment %bwoc %byweightofcement %bymassofcement",
    "% by volume": "vol% %vol %v %byvol %volume",
    "%": "percent pct percentage wt% %wt %w %bymass %byweight mass%",
    "g": "gram grams gm 克",
    "kg": "kgs 千克",
    "lb": "lbs",
    "MPa": "n/mm2 mpamegapascals megapascals 兆帕",
    "kPa": "kn/m2",
    "GPa": "kn/mm2",
    "psi": "lb/in2 lbf/in2",
    "ksi": "",
    "kgf/cm2": "kg/cm2 ksc",
    "Mpsi": "106psi",
    "kN": "",
    "N": "newton newtons",
    "lbf": "",
    "kip": "kips",
    "d": "day days 天 tage días dias jours",
    "h": "hr hrs hour hours 小时",
    "min": "mins minute minutes 分钟",
    "weeks": "week wk wks",
    "months": "month",
    "years": "yr yrs",
    "C": "°c oc degc celsius degreesc",
    "F": "°f degf fahrenheit degreesf",
    "K": "kelvin",
    "mm": "毫米",
    "cm": "厘米",
    "µm": "um micron microns micro-meter micrometre micrometer",
    "in": 'inch inches "',
    "cm3": "cc ml",
    "mm3": "",
    "in3": "",
    "coulombs": "coulomb 库仑",
    "cycles": "cycle 次",
    "mol/L": "",
    "molar": "",  # of a solution or of a ratio
}
US = frozenset({"lb/yd3", "lb", "psi", "ksi", "F", "in", "in3", "gal/yd3", "fl oz/cwt", "fl oz/yd3"})
# An amount that is a share of other ingredients: what it is a share of.
SHARES = {
    "% of binder": "binder",
    "ratio to binder": "binder",
    "ratio to powder": "powder",
    "% of aggregate": "aggregate",
    "ratio to aggregate": "aggregate",
    "fl oz/cwt": "binder",
    "mL/100 kg": "binder",
    "% of cement": "cement",
    "ratio to cement": "cement",
}
PER_BATCH = "per batch"  # masses of any one batch, or parts by mass, which are scaled to a cubic metre
BULK_UNITS = ("kg/m3", "lb/yd3", "lb/ft3", "kg", "lb", "g", PER_BATCH)  # which a table's masses share
LOADS = {
    "kN": 1e3,
    "N": 1.0,
    "lbf": 9.80665 * POUND,
    "kip": 9806.65 * POUND,
}  # newtons; a strength needs an area
_ANSWER_LABELS = {
    "fraction": "Fractions: 0.2 is 20 %",
    "%": "Percentages",
    "": "A plain ratio",
    "in": "inches",
    "h": "hours",
    "d": "days",
    "cm3": "cm³ (mL)",
    "ratio to binder": "Ratio to the binder",
    "ratio to cement": "Ratio to the cement",
    "ratio to powder": "Ratio to the binder and filler",
    PER_BATCH: "Scale them to a cubic metre",
}
_FLUID_OUNCE = GALLON / 128  # m3
_SCALES: dict[str, dict[str, float]] = {
    "kg/m3": {
        "kg": 1,
        "g/m3": 1e-3,
        "lb": POUND / CUBIC_YARD,
        "lb/ft3": 27 * POUND / CUBIC_YARD,
        PER_BATCH: 1,
        "g": 1e-3,
    },
    "GPa": {"MPa": 1e-3, "psi": UNITS["psi"].scale / 1e3, "ksi": UNITS["psi"].scale},
    "MPa": {"kPa": 1e-3, "GPa": 1e3, "kgf/cm2": 0.0980665},
    "d": {"min": 1 / 1440, "weeks": 7, "months": 30, "years": 365},
    "min": {"h": 60},
    "hours": {"h": 1, "d": 24, "min": 1 / 60},
    "mm": {"cm": 10, "µm": 1e-3},
    "cm3": {"mm3": 1e-3},
    "%": {"fraction": 100, "% by volume": 1, "% of binder": 1},
    "coulombs": {"C": 1},
    "mol/L": {"molar": 1},
    "g": {"kg": 1e3, "lb": 1e3 * POUND, "kg/m3": 1e3, "lb/yd3": 1e3 * POUND / CUBIC_YARD},
    "": {"%": 0.01},
}


def _squeezed(text: str) -> str:
    """Saved in the wrong encoding, ³ and ° come back as ? or after an Â."""
    text = re.sub(r"(?<=[mdtnMDTN])\?", "3", text).replace("Â", "").replace("?", "°")
    return re.sub(r"[\s^.,·*_/()]", "", unicodedata.normalize("NFKC", text).casefold().replace("−", "-"))


_NAMES = {_squeezed(word): name for name, words in _SPELLINGS.items() for word in (name, *words.split())}


def unit_named(text: str) -> str:
    """The usual name of a unit in any spelling, or ""."""
    return _NAMES.get(_squeezed(text), "")


def unit_label(name: str) -> str:
    return UNITS[name].label if name in UNITS else name.replace("3", "³").replace("m2", "m²")


def units_for(field: Field) -> dict[str, Unit]:
    """What a column of this field can be written in, the stored unit first."""
    category, resembles = (field.category, field.resembles) if isinstance(field, Input) else ("", "")
    return _units_for(field.key, field.unit, category, resembles or field.key)


@cache
def _units_for(key: str, si: str, category: str, resembles: str) -> dict[str, Unit]:
    scales = dict(_SCALES.get(si, {}))
    if key == STRENGTH:
        scales |= LOADS
    if si == "kg/m3" and key != "cement":
        scales |= {"% of binder": 0.01, "% of cement": 0.01, "ratio to binder": 1, "ratio to cement": 1}
        density = 1000.0 if category == "water" else defaults("density").get(resembles, 0)
        if category in ("water", "activator", *ADMIXTURE):
            scales |= {"L/m3": density / 1e3, "L": density / 1e3, "gal/yd3": density * GALLON / CUBIC_YARD}
        if category == "fine_aggregate":
            scales |= {"% of aggregate": 0.01, "ratio to aggregate": 1}
        elif category == "water":
            scales["ratio to powder"] = 1
        elif category in ADMIXTURE:
            scales |= {
                "mL/m3": density / 1e6,
                "cm3": density / 1e6,
                "fl oz/yd3": density * _FLUID_OUNCE / CUBIC_YARD,
                "fl oz/cwt": density * _FLUID_OUNCE / (100 * POUND),
                "mL/100 kg": density / 1e8,
            }
        elif category == "fibre" and density:
            scales["% by volume"] = density / 100
    if key in ("fly_ash_percent", "silica_fume_percent"):
        del scales["% by volume"]
    elif key == "steel_fibre_percent":
        del scales["% of binder"]
    found = {si: UNITS.get(si, Unit(si, si, si))} | {it.name: it for it in UNITS.values() if it.si == si}
    if si == "C":
        found["K"] = Unit("K", "K", si, zero=273.15)
    return found | {name: Unit(name, unit_label(name), si, scale) for name, scale in scales.items()}


def answer_label(name: str) -> str:
    """A unit as the answer to a question."""
    return _ANSWER_LABELS.get(name) or unit_label(name)


def conversion(name: str, field: Field) -> str:
    """As in "from psi to MPa"; "" where numbers in this unit are stored as they are."""
    unit, stored = units_for(field)[name], units_for(field)[field.unit]
    if name in (field.unit, PER_BATCH) or (
        unit.scale == 1 and field.unit != "C" and name not in (*SHARES, "L", "L/m3")
    ):
        return ""
    return f"from {unit.label} to {stored.label or 'a ratio'}"
