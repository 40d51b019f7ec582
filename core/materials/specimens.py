"""The specimen that a compressive strength was measured on, such as "cube-150" or "cylinder-100"."""

from __future__ import annotations

import math
import re
import unicodedata
from dataclasses import dataclass

from core.common.units import System

SPECIMEN_KEY = "specimen"
_SHAPES = {
    "cube": r"cub(e|o|ic)|w[uü]rfel|\bf[ _]?cu\b|立方",
    "cylinder": r"[czs][iy]l[iy]nd|\bcyls?\b|\bdia(m|meter)?\b|[øφ⌀]|圆柱|直径",
}
_NOMINAL_SIZES = (40, 50, 70, 75, 100, 150, 200, 300)  # mm
_INCH = 25.4  # mm
_NOMINAL_INCH = 25  # mm: ASTM takes a 150 mm mould and a 6 in mould as the same size
_MOST_INCHES = 12  # a smaller size cannot be in mm


@dataclass(frozen=True)
class Specimen:
    shape: str  # cube or cylinder
    size: float = 150  # mm: the side of a cube, or the diameter of a cylinder

    @property
    def key(self) -> str:
        """The shape and the nominal size. A 4 in cylinder is cylinder-100."""
        nominal = min(_NOMINAL_SIZES, key=lambda size: abs(size - self.size))
        return f"{self.shape}-{nominal if abs(nominal - self.size) <= 0.03 * nominal else round(self.size)}"

    @property
    def area(self) -> float:
        """The loaded area in mm²."""
        return self.size**2 * (math.pi / 4 if self.shape == "cylinder" else 1)


def shape_named(text: str) -> str:
    """The shape that a header or a cell names; "" where it names neither or both."""
    words = unicodedata.normalize("NFKC", text).casefold().replace("_", " ")
    words = re.sub(r"cubic (met|yard|f[eo])", "", words)
    shapes = [shape for shape, pattern in _SHAPES.items() if re.search(pattern, words)]
    return shapes[0] if len(shapes) == 1 else ""


def parse_specimen(text: str) -> Specimen | None:
    """From "cube", "150 mm cubes", "Ø100x200", "4x8" and the like. Without a size it is 150 mm."""
    sizes = [float(size.replace(",", ".")) for size in re.findall(r"\d+(?:[.,]\d+)?", text)]
    shape = shape_named(text)
    if not shape and len(sizes) in (2, 3) and re.search(r"\d\D{0,4}[x×*]\s*\d", text, re.IGNORECASE):
        equal, twice = max(sizes) <= 1.03 * min(sizes), len(sizes) == 2 and max(sizes) >= 1.8 * min(sizes)
        shape = "cube" if equal else "cylinder" if twice else ""
    if not shape or re.search("prism|beam|core", text, re.IGNORECASE):
        return None
    if not sizes:
        return Specimen(shape)
    size = min(sizes)
    if "cm" in text.casefold() or _MOST_INCHES < size <= 30 or size == 10:
        size *= 10
    elif size <= _MOST_INCHES:
        size *= _INCH
    return Specimen(shape, size) if 20 <= size <= 500 else None


def specimen_key(text: str) -> str:
    """As in "cube-150", or "" where the text names no specimen."""
    specimen = parse_specimen(text)
    return specimen.key if specimen else ""


def specimen_volume(text: str) -> float:
    """The cm³ of a cube, of a cylinder twice as high as wide, or of a prism in mm; NaN for any other text."""
    if specimen := parse_specimen(text):
        return round(specimen.area * specimen.size * (1 if specimen.shape == "cube" else 2) / 1000, 1)
    prism = re.match(r"(\d+) ?[x×] ?(\d+) ?[x×] ?(\d+)", text)
    return math.prod(map(float, prism.groups())) / 1000 if prism else math.nan


def specimen_text(key: str, system: System = "SI") -> str:
    """As in "150 mm cubes" or "6 × 12 in cylinders". Any other text is returned as it is."""
    shape, _, size = key.partition("-")
    if shape not in _SHAPES or not size.isdigit():
        return key
    if system == "SI":
        return f"{size} mm {shape}s"
    inches = round(int(size) / (_INCH if int(size) % _NOMINAL_INCH else _NOMINAL_INCH), 1)
    return f"{inches:g} in cubes" if shape == "cube" else f"{inches:g} × {2 * inches:g} in cylinders"


def most_range(specimen: object) -> float:
    """The range of one test's specimens over their mean that is still usual, by ASTM C39 or else EN 206."""
    return 0.106 if str(specimen).startswith("cylinder") else 0.15
