"""The use of a column whose header is no known name, such as "CEM I 52.5N" or "Compr. strength Rc"."""

from __future__ import annotations

import re
from dataclasses import replace

from core.importing import vocabulary
from core.importing.mapping import ColumnUse, by_mass, role_of
from core.importing.reasons import Why
from core.importing.table import Column
from core.importing.unit_names import LOADS, units_for
from core.importing.vocabulary import NamedIngredient
from core.materials.categories import AGGREGATE, CATEGORIES, POWDER
from core.materials.own_ingredients import own_ingredient
from core.materials.schema import STRENGTH, Field, Input, Material, Ratio
from core.mixes.ingredients import all_ingredients

MOST_FIBRE_PERCENT = 5
_LARGEST_SAND = 5.0  # mm
_STRESS_UNITS = ("MPa", "psi", "ksi", "kgf/cm2")


def result_by_words(column: Column, fields: dict[str, Field], at: float | None) -> ColumnUse | None:
    words = column.words
    if not column.cells.count or not column.cells.numeric:
        return None
    if at is None and "age" in fields and vocabulary.has("age", words) and _is_age(column, fields["age"]):
        return ColumnUse("condition", "age")
    if vocabulary.has("load", words) and (column.unit in (*LOADS, "lb") or words.casefold() != "load"):
        other_test = vocabulary.result_named(words) not in (None, STRENGTH)
        return (
            None
            if other_test or STRENGTH not in fields
            else ColumnUse("result", STRENGTH, _load(column), at=at)
        )
    concrete_words = re.sub(r"(?i)\b(fibre|fiber|rubber|recycled|geopolymer)\w* (\w+ )?concrete", "", words)
    if vocabulary.has("not_a_result", words) or vocabulary.ingredient_named(concrete_words):
        return None
    key, why = "charge_passed" if column.unit == "coulombs" else vocabulary.result_named(words), Why.BY_WORDS
    if key is None and (
        column.unit in _STRESS_UNITS or re.fullmatch(r"(?i)(test )?results?|average|mean|avg\.?", words)
    ):
        key, why = STRENGTH, Why.LAST_RESORT
    if key not in fields or (column.unit and column.unit not in units_for(fields[key])):
        return None
    return ColumnUse("result", key, at=at, why=Why.SPECIFIED if vocabulary.has("specified", words) else why)


def amount_by_words(column: Column, material: Material) -> ColumnUse | None:
    words, cells = column.words, column.cells
    if not cells.count or not cells.numeric:
        return None
    named = vocabulary.ingredient_named(words)
    described = column.is_description
    if not by_mass(material):
        if named and ratio_to_binder(column.header, material) and not column.unit:
            return ColumnUse("ingredient")
        return _as_ratio(column, named, material) if named else None
    if not named and not described and "air_content" in material.fields and vocabulary.has("air", words):
        return (
            ColumnUse("ingredient", "air_content")
            if column.unit in ("%", "") and cells.typical < 20
            else None
        )
    why = Why.SPECIFIED if vocabulary.has("target_amount", words) else Why.PLAIN
    if vocabulary.has("sand_ratio", words) and cells.typical < 100 and "sand" in material.fields:
        return ColumnUse(
            "ingredient", "sand", "% of aggregate" if cells.typical > 1 else "ratio to aggregate"
        )
    if (ratio := vocabulary.find("aggregate_ratio", words)) and cells.typical < 20:
        return ColumnUse("ingredient", unit=f"ratio to {ratio.lastgroup}", covers=AGGREGATE)
    # Under a heading such as "SCM", each column names an ingredient of its own.
    member = (
        len(column.stack) > 1
        and vocabulary.ingredient_named(column.stack[-1])
        and not vocabulary.total_named(column.stack[-1])
    )
    if (
        (covers := vocabulary.total_named(words))
        and not (described or member)
        and not re.search("[/:]", words)
    ):
        return ColumnUse("ingredient", covers=covers, why=why)
    if named and _is_fibre_by_volume(column, named):
        if named.resembles == "steel_fibre" and "steel_fibre" in material.fields:
            return ColumnUse("ingredient", "steel_fibre", "% by volume")
        if named.resembles == "other_fibre":  # without its density it has no mass
            return ColumnUse("ingredient", unit="%", why=Why.FIBRE_BY_VOLUME)
    if not named or described or (named.resembles == "water" and "/" in words) or ":" in words:
        return None
    use = ingredient_use(column, named, material)
    if use is None:
        return None
    item = material.fields.get(use.key) or ingredient_input("", use)
    fits_unit = column.unit in ("", *units_for(item)) or (column.unit == "%" and item.key != "cement")
    if not fits_unit:
        return None
    share = re.search(r"(?i)(?:/ ?|\b(?:of|to) )(cement|binder)", column.header)
    if (
        not share
        and not column.unit
        and (vocabulary.is_ratio(words) or re.fullmatch(r"[^\W\d]{1,2}/[^\W\d]{1,2}", words))
    ):
        return None
    unit = f"{'% of' if column.unit == '%' else 'ratio to'} {share[1].lower()}" if share else ""
    unit = unit if unit in units_for(item) and column.unit in ("", "%") else ""
    return ColumnUse(role_of(item), use.key, unit, category=use.category, resembles=use.resembles, why=why)


def ingredient_use(column: Column, named: NamedIngredient, material: Material) -> ColumnUse | None:
    """As the material's input where it has one for this ingredient, and else as an ingredient of its own."""
    resembles, category = named.resembles, named.category
    if not resembles:
        category = aggregate_by_size(column.header) or _rock_by_amount(column)
        if not category:
            return None
        resembles = CATEGORIES[category].usual
    if resembles == "other_fibre":  # no other fibre is dosed as heavily as steel
        return ColumnUse(
            "ingredient",
            category=category,
            resembles="steel_fibre" if column.cells.typical >= 20 else resembles,
        )
    item = material.fields.get(resembles)
    if isinstance(item, Input) and item.is_mass and not named.own:
        return ColumnUse("ingredient", item.key)
    return ColumnUse("ingredient", category=category, resembles=resembles)


def ingredient_input(key: str, use: ColumnUse, label: str = "") -> Input:
    """The input for a mass of the user's own, whose use has a category."""
    item = own_ingredient(use.category, use.category)
    return replace(item, key=key, label=label, resembles=use.resembles or item.resembles)


def aggregate_by_size(header: str) -> str:
    """The category that a grain size such as "0/4", "20 mm" or "3/4 in" stands for, or ""."""
    if fraction := re.search(r'(?i)(\d)/([248]) ?("|″|in\b|inch)', header):
        return (
            "coarse_aggregate"
            if 25.4 * int(fraction[1]) / int(fraction[2]) > _LARGEST_SAND
            else "fine_aggregate"
        )
    size = r"(\d+(?:[.,]\d+)?)"
    found = re.search(rf"{size} ?[-/_–] ?{size}", header) or re.search(rf"(?i){size} ?mm", header)
    if not found:
        return ""
    largest = max(float(number.replace(",", ".")) for number in found.groups())
    return "fine_aggregate" if largest <= _LARGEST_SAND else "coarse_aggregate" if largest <= 80 else ""


def _is_fibre_by_volume(column: Column, named: NamedIngredient) -> bool:
    in_per_cent = column.unit in ("", "%", "% by volume") and column.cells.amounts.max() <= MOST_FIBRE_PERCENT
    return named.category == "fibre" and in_per_cent and vocabulary.has("by_volume", column.header)


def _rock_by_amount(column: Column) -> str:
    if re.match(r"no \d|\d.*inch", vocabulary.plain_words(column.words)) and column.cells.typical >= 100:
        return "coarse_aggregate"  # a size number of ASTM C33, or a size in inches
    limestone = "limestone" in vocabulary.plain_words(column.words)
    if limestone and column.cells.typical < 250:
        return "filler"
    return "coarse_aggregate" if column.cells.typical >= 850 else ""


def _as_ratio(column: Column, named: NamedIngredient, material: Material) -> ColumnUse | None:
    """For a material that is given by ratios, "Borax (%)" is the ratio that fixes the borax."""
    for ratio in material.ratios:
        item = material.input(ratio.key)
        if ratio.of == (named.resembles,) and column.unit in ("", *units_for(item)):
            rest = re.sub(r"ratio|frac\w*|volume|share|比$|率", "", vocabulary.plain_words(column.words))
            if not vocabulary.describes(rest) and column.cells.typical <= 100:
                return ColumnUse("ingredient", item.key)
    return None


def ratio_to_binder(header: str, material: Material) -> Ratio | None:
    """The ratio that a header such as "Stone/binder" adds to a material that is given by ratios.

    A powder has none, as it may or may not count in that binder.
    """
    parts = re.fullmatch(r"(?i)(.+?) ?(?:[/:]| to |-to-) ?(?:binder|b)\b.*", header)
    named = vocabulary.ingredient_named(parts[1]) if parts else None
    water = next((it for it in material.ratios if it.of == ("water",)), None)
    listed = all_ingredients().get(named.resembles) if named else None
    if (
        not (water and listed)
        or listed.category in POWDER
        or any(listed.key in it.of for it in material.ratios)
    ):
        return None
    return Ratio(key="", of=(listed.key,), over=water.over)


def _is_age(column: Column, age: Field) -> bool:
    other = vocabulary.result_named(column.words) is not None or vocabulary.ingredient_named(column.words)
    named = column.unit or not re.fullmatch("(?i)cur(ed|ing)", column.words) or column.cells.typical >= 3
    not_total = vocabulary.has("other_duration", column.words)
    return bool(named) and not other and not not_total and column.unit in ("", *units_for(age))


def _load(column: Column) -> str:
    if column.unit in (*LOADS, "lb"):
        return "lbf" if column.unit == "lb" else column.unit
    return "kN" if column.cells.typical < 6000 else "lbf"
