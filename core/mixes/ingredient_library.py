"""The user's table of ingredients: the defaults, with their own figures and currency laid over them."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace

from core.common import units
from core.common.errors import InputError
from core.common.names import valid_name
from core.materials.categories import ACTIVATOR
from core.materials.schema import Field, Material
from core.mixes.ingredients import Factor, Ingredient, Price, all_ingredients
from core.mixes.solutions import solution

FACTORS: dict[Factor, str] = {"density": "density", "price": "price", "gwp": "GWP"}
BY_MASS = {"kg": 1.0, "tonne": 1000.0, "lb": units.POUND, "ton": 2000 * units.POUND}  # the US short ton
BY_VOLUME = {"litre": 1e-3, "gallon": units.GALLON}
FIELDS = {
    "density": Field(key="density", label="Density (kg/m³)", low=10, high=25000),
    "price": Field(key="price", label="Price", low=0, high=1e12),
    "gwp": Field(key="gwp", label="GWP (kg CO₂e/kg)", low=-10, high=1000),
}
GRAVITY = Field(key="density", label="Specific gravity", low=0.01, high=25)  # the density, in US units
GWP_IN_FULL = "Global warming potential (GWP)"
GWP_NOTE = "GWP is the global warming potential: the embodied carbon of the ingredients."
WATER_DENSITY = 1000  # kg/m3, of a specific gravity of 1
RATE = Field(key="rate", label="The exchange rate", positive=True, high=1e9)
LONGEST_NAME = 60
OWN_SOURCE = "Your own figure"


@dataclass(frozen=True)
class IngredientLibrary:
    currency: str = "USD"
    rates: dict[str, float] = field(default_factory=dict)  # of each currency, to one US dollar
    own: dict[str, Ingredient] = field(default_factory=dict)  # those that the user changed or added
    per: str = ""  # the unit that the user chose for the table's prices

    @property
    def ingredients(self) -> dict[str, Ingredient]:
        return all_ingredients() | self.own

    def get(self, key: str) -> Ingredient:
        return self.ingredients.get(key) or Ingredient(key=key, label=key)

    def for_material(self, material: Material) -> IngredientLibrary:
        """With an entry under the key of each mass that is a column of the user's own.

        That is the user's entry of the same key or name. Until that has a category, it takes any missing
        figure from the ingredient that it resembles, so a second sand starts with the price of sand.
        """
        named = {item.label.casefold(): item for item in self.ingredients.values()}
        own = dict(self.own)
        for item in material.inputs:
            if not item.is_mass:
                continue
            entry = self.ingredients.get(item.key) or named.get(item.label.casefold())
            entry = entry or Ingredient(key=item.key, label=item.label)
            if item.resembles and not entry.category:
                like = self.get(item.resembles)
                entry = replace(
                    entry, **{name: getattr(entry, name) or getattr(like, name) for name in FACTORS}
                )
            if item.category and not (entry.category and entry.key in self.own):
                entry = replace(entry, category=item.category, addition_kind=item.addition_kind)
            if entry != self.ingredients.get(item.key):
                own.pop(entry.key, None)
                own[item.key] = replace(entry, key=item.key)
        return replace(self, own=own)

    def factors(self, factor: Factor) -> dict[str, float]:
        """Per kg, or kg/m³ for density, without the ingredients for which it is unknown."""
        found = {key: self.factor(item, factor) for key, item in self.ingredients.items()}
        return {key: value for key, value in found.items() if value is not None}

    def factor(self, item: Ingredient, factor: Factor) -> float | None:
        sourced = getattr(item, factor)
        if factor != "price" or sourced is None:
            return sourced and sourced.value
        value, mass = self.exchanged(sourced), _mass_of(item, sourced.per)
        return None if value is None or mass is None else value / mass

    def price_unit(self, system: units.System) -> str:
        """A key of BY_MASS or BY_VOLUME."""
        return self.per if self.per in BY_MASS | BY_VOLUME else "ton" if system == "US" else "tonne"

    def price_per(self, item: Ingredient, per: str) -> float | None:
        """The price in this unit and the user's currency; None if that takes an unknown density or rate."""
        if item.price and item.price.per == per:
            return self.exchanged(item.price)
        per_kg, mass = self.factor(item, "price"), _mass_of(item, per)
        return None if per_kg is None or mass is None else per_kg * mass

    def exchanged(self, price: Price) -> float | None:
        """The price in the user's currency, or None without the exchange rate."""
        if price.currency == self.currency:
            return price.value
        rates = self.rates | {"USD": 1.0}
        known = price.currency in rates and self.currency in rates
        return price.value / rates[price.currency] * rates[self.currency] if known else None

    def with_ingredient(self, item: Ingredient) -> IngredientLibrary:
        own = self.own | {item.key: item}
        return replace(self, own={key: it for key, it in own.items() if it != all_ingredients().get(key)})

    def without(self, key: str) -> IngredientLibrary:
        """With the default figures of a listed ingredient restored, or with an added ingredient removed."""
        return replace(self, own={name: item for name, item in self.own.items() if name != key})

    def new(self, name: str) -> Ingredient:
        name = valid_name(name, "ingredient", LONGEST_NAME)
        key = re.sub(r"\W+", "_", name.casefold()).strip("_")
        if not key:
            raise InputError("Give the ingredient a name with a letter or a digit in it.", name="bad_name")
        if key in self.ingredients or name.casefold() in {
            it.label.casefold() for it in self.ingredients.values()
        }:
            raise InputError(f"'{name}' is in the table already.", name="already_in_table")
        return Ingredient(key=key, label=name)

    def in_currency(self, code: str, rate: float | None) -> IngredientLibrary:
        code = code.strip().upper()
        if not re.fullmatch("[A-Z]{3}", code):
            raise InputError(
                f"A currency is a code of three letters, such as EUR, not '{code}'.",
                "currency",
                name="bad_currency",
            )
        rates = {name: known for name, known in self.rates.items() if name != code}
        return replace(self, currency=code, rates=rates | ({code: rate} if rate and code != "USD" else {}))


def _mass_of(item: Ingredient, per: str) -> float | None:
    """The kg that a price is for: of dry solids, if the ingredient is a solution."""
    if per in BY_MASS:
        return BY_MASS[per]
    solids = solution(item.key).typical_solids / 100 if item.category == ACTIVATOR else 1
    return BY_VOLUME[per] * item.density.value * solids if item.density else None
