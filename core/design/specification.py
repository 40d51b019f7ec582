"""What a design must do. Keys are those of core/design/quantities.py, and numbers are in SI units."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from core.codes.concrete_class import ConcreteClass
from core.codes.margins import StrengthMargin
from core.common.errors import InputError
from core.materials.schema import Field, Value
from core.mixes.air import USUAL_AIR

MAX_GOALS = 6
SLUMP = "slump"
ANNUAL_VOLUME = Field(key="annual_volume", label="Annual volume", unit="m3/year", positive=True, high=1e8)
CHANCE = Field(key="chance", label="Confidence", unit="%", low=50, high=99)
AIR = Field(key="air", label="Air content", unit="%", low=0, high=15)
ANY_ADDITIONS = 99  # more than any data has
ADDITIONS = Field(key="additions", label="Additions in one mix", low=1, high=ANY_ADDITIONS)
SEED = Field(key="seed", label="Random seed", low=0, high=1e9)
GENERATIONS = Field(key="generations", label="Search rounds (generations)", low=1, high=1000)
WEIGHT = Field(key="weight", label="A weight", low=0, high=1000)


class Infeasible(InputError):
    """No mix meets the specification. `key` is that of the first limit that fails."""


@dataclass(frozen=True)
class Objective:
    most: bool  # maximise, else minimise
    weight: float = 1.0


@dataclass(frozen=True)
class Limit:
    """An ingredient is fixed when both ends agree, and unavailable when `high` is 0."""

    low: float | None = None
    high: float | None = None

    def nearest(self, value: float) -> float:
        """The value, or the end that it is beyond."""
        value = value if self.low is None else max(value, self.low)
        return value if self.high is None else min(value, self.high)


@dataclass(frozen=True, kw_only=True)
class Specification:
    name: str = ""
    goals: dict[str, Objective] = field(default_factory=dict)
    limits: dict[str, Limit] = field(default_factory=dict)  # on a condition: the range that the mix is for
    fixed: dict[str, Value | None] = field(default_factory=dict)  # conditions, properties and choices
    extras: dict[str, float] = field(default_factory=dict)  # kg/m3 of ingredients that the data does not hold
    rule: StrengthMargin = field(default_factory=StrengthMargin)
    chance: float = 80.0  # the confidence, in per cent, that the mean result meets each requirement
    air: float = USUAL_AIR  # the target where the data has no air content; USUAL_AIR leaves it to the class
    seed: int = 0
    generations: int = 70
    concrete: ConcreteClass = field(default_factory=ConcreteClass)
    specimen: str = ""  # that the strengths were measured on, where the data does not say
    from_mix: str = ""  # the code of a mix in production, to adjust in place of a search
    annual_volume: float | None = None  # m3 of that mix
    additions: int | None = None  # the most powders beside cement in one mix; None is the material's usual

    def weighted(self, weights: Mapping[str, float]) -> Specification:
        goals = {key: replace(it, weight=weights.get(key, it.weight)) for key, it in self.goals.items()}
        return replace(self, goals=goals)
