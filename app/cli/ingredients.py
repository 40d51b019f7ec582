"""mixwright ingredients"""

from __future__ import annotations

import argparse
import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from app.cli.arguments import add_json, add_list, add_units
from app.cli.console import print_json, print_table
from core.common import units
from core.common.errors import InputError
from core.materials.categories import ADDITION_KINDS, CATEGORIES, category_and_kind
from core.materials.parsing import parse_number

if TYPE_CHECKING:
    from core.mixes.ingredient_library import IngredientLibrary
    from core.mixes.ingredients import Ingredient


def register(commands: Any) -> None:
    parser = commands.add_parser(
        "ingredients", help="list or change densities, prices and embodied carbon (GWP)"
    )
    add_list(
        parser,
        "--set",
        "KEY.PROPERTY=VALUE",
        "such as adp.price=900/tonne, rubber.density=1100 or borax.gwp=1.6; a blank makes it unknown",
    )
    parser.add_argument(
        "--add", action="append", default=[], metavar="NAME", help="add an ingredient of your own"
    )
    parser.add_argument("--source", default="", metavar="TEXT", help="the source of the values in --set")
    parser.add_argument(
        "--force", action="store_true", help="save a figure even if it is ten times off the usual one"
    )
    parser.add_argument(
        "--currency", metavar="CODE[=RATE]", help="the currency and its rate per US dollar, such as EUR=0.92"
    )
    parser.add_argument("--data", metavar="NAME", help="a colleague's study, which has figures of its own")
    add_units(parser, "in US, a density is a specific gravity")
    add_json(parser)
    parser.set_defaults(run=_ingredients)


def _ingredients(options: argparse.Namespace) -> None:
    from app.datasets.catalogue import open_dataset
    from app.design.ingredients import (
        load_ingredient_library,
        save_ingredient_library,
        with_stored_ingredients,
    )
    from core.mixes.ingredient_library import FACTORS, RATE
    from core.mixes.ingredients import all_ingredients
    from core.mixes.unusual_figures import unusual_figures

    dataset = open_dataset(options.data) if options.data else None
    library = before = load_ingredient_library(dataset)
    if options.currency:
        code, _, text = options.currency.partition("=")
        rate = parse_number(RATE, text)
        library = library.in_currency(code, library.rates.get(code.upper()) if math.isnan(rate) else rate)
    listed = {item.label.casefold() for item in all_ingredients().values()}
    for name in options.add:
        if name.casefold() not in listed:
            library = library.with_ingredient(library.new(name))
    for pair in options.set:
        changed = _changed(with_stored_ingredients(library), pair, options.source, options.units)
        library = library.with_ingredient(changed)
    if library != before:
        unusual = unusual_figures(with_stored_ingredients(before), library, options.units)
        if unusual and not options.force:
            raise InputError(
                "\n".join([*unusual, "Nothing was saved. To save it as typed, add --force."]),
                name="unusual_figures",
            )
        save_ingredient_library(library, dataset)
    library = with_stored_ingredients(library)
    found = [
        {
            "key": key,
            "category": item.addition_kind or item.category or None,
            **{factor: library.factor(item, factor) for factor in FACTORS},
        }
        for key, item in library.ingredients.items()
    ]
    if options.json:
        print_json({"currency": library.currency, "ingredients": found})
        return
    _print_ingredients(found, library.currency, options.units)


def _print_ingredients(found: list[dict[str, Any]], currency: str, system: units.System) -> None:
    from core.mixes.ingredient_library import WATER_DENSITY

    header = ["density (kg/m³)", f"price ({currency}/kg)", "GWP (kg CO₂e/kg)"]
    scales = {"density": 1.0, "price": 1.0, "gwp": 1.0}
    if system == "US":
        header = ["specific gravity", f"price ({currency}/lb)", "GWP (lb CO₂e/lb)"]
        scales = {"density": 1 / WATER_DENSITY, "price": units.POUND, "gwp": 1.0}
    rows = [
        [
            item["key"],
            item["category"] or "unknown",
            *(
                "unknown" if item[name] is None else units.plain(item[name] * scale)
                for name, scale in scales.items()
            ),
        ]
        for item in found
    ]
    print_table(["key", "category", *header], rows)
    print("The price and the GWP of an activator are those of its dry solids.")


def _changed(library: IngredientLibrary, pair: str, source: str, system: units.System) -> Ingredient:
    from core.mixes.ingredient_library import BY_MASS, BY_VOLUME, FIELDS, GRAVITY, OWN_SOURCE, WATER_DENSITY
    from core.mixes.ingredients import Price, SourcedValue

    name, equals, text = pair.partition("=")
    key, _, attribute = name.rpartition(".")
    if not equals or attribute not in (*FIELDS, "category"):
        raise InputError(
            f"--set takes KEY.density, KEY.price, KEY.gwp or KEY.category, then =VALUE, not '{pair}'.",
            name="bad_ingredient_setting",
        )
    labels = {item.label.casefold(): item.key for item in library.ingredients.values()}
    key = key if key in library.ingredients else labels.get(key.casefold(), key)
    if key not in library.ingredients:
        raise InputError(
            f"There is no ingredient '{key}'. Add it with --add, or see: mixwright ingredients",
            name="unknown_ingredient",
        )
    if attribute == "category":
        if text not in CATEGORIES | ADDITION_KINDS:
            raise InputError(
                f"A category is one of {', '.join(CATEGORIES | ADDITION_KINDS)}, not '{text}'.",
                name="unknown_category",
            )
        category, kind = category_and_kind(text)
        return replace(library.get(key), category=category, addition_kind=kind)
    number, _, per = text.partition("/") if attribute == "price" else (text, "", "")
    is_gravity, source = attribute == "density" and system == "US", source or OWN_SOURCE
    value = (
        parse_number(GRAVITY, number) * WATER_DENSITY
        if is_gravity
        else parse_number(FIELDS[attribute], number)
    )
    if attribute == "price" and not math.isnan(value) and per not in BY_MASS | BY_VOLUME:
        raise InputError(
            f"Say what the price is for, as in {key}.price={number}/tonne: {', '.join(BY_MASS | BY_VOLUME)}.",
            name="price_needs_unit",
        )
    sourced: Any = (
        Price(value, source, per, library.currency) if attribute == "price" else SourcedValue(value, source)
    )
    changes: dict[str, Any] = {attribute: None if math.isnan(value) else sourced}
    return replace(library.get(key), **changes)
