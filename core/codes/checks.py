"""A limit on the proportions of a mix, and the amounts that it is checked on. Each amount may be an array."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from core.codes.concrete_class import ConcreteClass
from core.common import units

_ROUNDING = 1e-9


@dataclass(frozen=True, kw_only=True)
class CodeMix:
    """In kg/m³, and air in per cent. A filler is in none of these."""

    cement: Any
    water: Any
    fly_ash: Any = 0.0
    slag: Any = 0.0
    silica_fume: Any = 0.0
    pozzolan: Any = 0.0
    air: Any = 0.0

    @property
    def cementitious(self) -> Any:
        return self.cement + self.fly_ash + self.slag + self.silica_fume + self.pozzolan


@dataclass(frozen=True)
class MixLimit:
    """What a check is about. A saved design stores these fields."""

    key: str
    label: str
    unit: str
    least: bool  # a lower limit
    source: str
    by_code: bool = True  # or else it is Mixwright's own, to keep a mix castable

    @property
    def columns(self) -> tuple[str, str]:
        """The names of its value and its bound in a table of mixes."""
        return f"#limit:{self.key}", f"#bound:{self.key}"

    def check(self, mixes: Any) -> Check:
        """Of a table, or one row of it, that has its `columns`."""
        return Check(self, *(mixes[name] for name in self.columns))

    def text(self, value: float, system: units.System = "SI") -> str:
        if not self.unit:
            return f"{value:.3f}"
        return f"{value:.0f}" if self.unit == "count" else units.shown(self.unit, system).text(value)


@dataclass(frozen=True)
class Check:
    limit: MixLimit
    value: Any
    bound: Any

    @property
    def shortfall(self) -> Any:
        """By how much the value misses its bound, in the limit's unit; 0 or less if it passes."""
        return (self.bound - self.value) * (1 if self.limit.least else -1) - _ROUNDING


@dataclass(frozen=True)
class AirContent:
    """In per cent."""

    low: float
    target: float
    high: float | None
    source: str

    def checks(self, air: Any) -> list[Check]:
        return range_checks(MixLimit("air", "Air content", "%", True, self.source), air, self.low, self.high)


def range_checks(limit: MixLimit, value: Any, low: Any, high: Any) -> list[Check]:
    """The checks `min_KEY` and `max_KEY`. An end that is None has none."""
    return [
        Check(replace(limit, key=f"{end}_{limit.key}", least=end == "min"), value, bound)
        for end, bound in (("min", low), ("max", high))
        if bound is not None
    ]


def own_limit(key: str, label: str = "", unit: str = "", source: str = "", least: bool = True) -> MixLimit:
    return MixLimit(key, label, unit, least, source, by_code=False)


def exposure_checks(
    concrete: ConcreteClass, figures: Mapping[str, float], clause: str, name: str, binder: Any, water: Any
) -> list[Check]:
    """The largest water/binder and the least binder of the exposures. `name` is what counts as binder."""
    found = []
    if ratio := concrete.strictest(figures, "max_ratio"):
        label = f"Water / ({name})" if "+" in name else f"Water / {name}"
        limit = MixLimit("max_ratio", label, "", False, f"{clause}, {ratio[1]}")
        found.append(Check(limit, water / binder, ratio[0]))
    if least := concrete.strictest(figures, "min_binder"):
        limit = MixLimit("min_binder", name.capitalize(), "kg/m3", True, f"{clause}, {least[1]}")
        found.append(Check(limit, binder, least[0]))
    return found
