"""Which input or result a column's header names: by one of its names, or else by its words."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from core.importing import vocabulary
from core.importing.headers import Header, names_of, normalised_name, parse_header, words_of
from core.importing.mapping import ColumnUse, axis_of, by_mass, fields_of, is_choice, role_of
from core.importing.table import Column
from core.importing.unit_names import BULK_UNITS, LOADS, SHARES, units_for
from core.importing.word_matching import amount_by_words, result_by_words
from core.materials.registry import all_materials
from core.materials.schema import STRENGTH, Field, Input, Material, Output
from core.materials.specimens import SPECIMEN_KEY

# A word that makes a header mean something else than the name beside it.
_ANOTHER_THING = re.compile(
    r"\b(tensile|split\w*|flexur\w*|bond|shear|residual|predict\w*|target|design|specified|required|price|cost"
    r"|density|gravity|absorption|moisture|fineness|grade|type|size|std|sd|dev\w*|cov|cv|error|load|min|max)\b"
)
_MEAN = re.compile(r"\b(mean|average|avg|ave)\b|平均值?")
_SPECIMEN = re.compile(
    r"\b(cube|cylinder|cyl|specimen|sample|prism|beam|test|break|rep|replicate|no)\b|试件|试块"
)
_NUMBERED = re.compile(r"(.*?)(?: ?(\d+)|(?:^| )([a-f]))")
_SIZED = re.compile(r"(\D+) (\d[\d ]{0,9}?) ?mm")
_AMOUNT_UNITS = {"", "%", "L", "L/m3", "mL/m3", "cm3", "fl oz/yd3", *BULK_UNITS, *SHARES}
_NO_AMOUNT_UNIT = re.compile(
    r"[(\[](s|sec|M|mol.*|m/s|km/s|kJ.*|µm|με|ohm.*|kΩ.*)[)\]]|^\(?[^\W\d]{1,3}/[^\W\d]{1,3}(\).*)?$|:"
)


def looks_measured(column: Column) -> bool:
    """Whether a column's header names a result, such as a break load or a setting time, and so no input."""
    words = " ".join(column.stack)
    measured = vocabulary.has("measured", words) or column.unit in (*LOADS, "MPa", "psi", "ksi", "coulombs")
    outputs = [item for material in all_materials().values() for item in material.outputs]
    named = normalised_name(parse_header(column.header).name)
    known = len(named) > 1 and any(named in names_of(item) for item in outputs)
    known = known or any(parse_header(part).at is not None for part in column.stack)
    known = known or vocabulary.result_named(column.words) not in (None, "", STRENGTH)
    return bool(measured or known) and column.cells.numeric and not vocabulary.has("of_an_input", words)


def may_be_amount(column: Column) -> bool:
    """Whether nothing in a column's header or cells rules out an ingredient."""
    words, named = column.words, vocabulary.ingredient_named(column.words)
    described = (
        column.is_description or vocabulary.has("specified", words) or _NO_AMOUNT_UNIT.search(column.header)
    )
    weighed = named or column.unit not in ("", "%", "kg", "g", "lb")
    other = (vocabulary.has("other_quantity", words) or vocabulary.has("outcome", words)) and not weighed
    positive = column.cells.numeric and (column.cells.amounts < 0).mean() < 0.5
    return bool(column.unit in _AMOUNT_UNITS and positive and not described and not other)


def coded_choice(column: Column, fields: dict[str, Field]) -> Input | None:
    """The choice that a column holds as 0 and 1, without saying which is which."""
    name = normalised_name(parse_header(column.header).name)
    for item in fields.values():
        if isinstance(item, Input) and item.choices and not item.open_choices and name in names_of(item):
            return item if column.cells.texts.nunique() <= len(item.choices) else None
    return None


def candidates(column: Column, material: Material, with_batch_masses: bool = True) -> list[ColumnUse]:
    """The uses that fit a column best: more than one where the header has two meanings."""
    fields, axis = fields_of(material) if with_batch_masses else material.fields, axis_of(material)
    exact = [item for item in fields.values() if column.header in (item.key, *item.aliases[:1])]
    if exact and (use := _use(column, exact[-1], None, exact=True)):
        own_addition = getattr(exact[-1], "resembles", "") == "pozzolan"
        return [replace(use, covers=vocabulary.total_named(column.words)) if own_addition else use]
    parts = [parse_header(part) for part in column.stack]
    dated = next((part for part in parts[::-1] if part.at is not None), None)
    if dated and axis and dated.at_unit != axis.unit:  # days are no cycles
        return []
    at = dated.at if dated else None
    if by_mass(material) and vocabulary.has("sand_ratio", column.words):  # not the sand that it names
        return [use] if (use := amount_by_words(column, material)) else []
    if uses := _by_name(column, parts, fields, at):
        return uses
    use = _as_share(column, fields) or result_by_words(column, fields, at)
    if use and use.role == "result":
        marks = _without_marks(parts[-1])[1]
        return [replace(use, number=None if "size" in marks else marks.get("number"), mean="mean" in marks)]
    if not use and at is None and (by_mass(material) or material.ratios):
        use = amount_by_words(column, material)
    return [use] if use else []


def _by_name(
    column: Column, parts: list[Header], fields: dict[str, Field], at: float | None
) -> list[ColumnUse]:
    context = " ".join(words_of(column.words))
    for name, marks in _names_to_try(parts):
        found = [item for item in fields.values() if normalised_name(name) in names_of(item)]
        bare_age = len(parts) == 1 and marks.get("number") in (7, 14, 28, 56, 90)
        if not name and (at is not None or "specimen" in marks or bare_age):
            curves = [item for item in fields.values() if isinstance(item, Output) and item.curve][:1]
            found = [item for item in curves if item.curve == "age" or not bare_age]
        uses = [
            replace(use, number=marks.get("number"), mean="mean" in marks)
            for item in found
            if _may_be(item, name, marks, context) and (use := _use(column, item, at))
        ]
        if uses:
            same_case = [use for use in uses if fields[use.key].symbol == name]
            return same_case if len(name) == 1 and same_case else uses
    return []


def _names_to_try(parts: list[Header]) -> Iterator[tuple[str, dict[str, int]]]:
    """Names to try, the fullest first, each with what was taken off it to get there."""
    if parts:
        yield parts[-1].text, {}
    names: list[str] = []
    marks: dict[str, int] = {}
    for place in reversed(range(len(parts))):
        part, above = parts[place], parts[place - 1].name if place else ""
        names += [f"{part.remark} {part.name}", f"{part.name} {part.remark}"] if part.remark else []
        names += (
            [f"{above} {part.name}", f"{part.name} {above}"] if above and normalised_name(part.name) else []
        )
        names += [part.name] if part.name else [part.text] if len(parts) == 1 and part.at is None else []
        name, own = _without_marks(part)
        numbered = own.keys() & {"number", "mean"} and part.name
        for whole in names:
            if normalised_name(whole) and not (numbered and whole == part.name and part.remark):
                yield whole, dict(marks)
        names, marks = [], marks | own
        if name:
            if above:
                yield f"{above} {name}", marks
            yield name, marks
            return
    if parts:
        yield "", marks


def _without_marks(part: Header) -> tuple[str, dict[str, int]]:
    """A name without "mean", "cube" and a specimen's number, and which of these it had."""
    name, marks = " ".join(words_of(part.name)), {}
    remark = " ".join(words_of(part.remark))
    if _MEAN.search(f"{name} {remark}"):
        name, marks = _MEAN.sub("", name), {"mean": 1}
    if remark.isdigit() or _SPECIMEN.match(remark):
        name = f"{name} {remark}"
    if sized := _SIZED.fullmatch(f"{name} {remark}".strip()):
        return sized[1], marks | {"number": int(sized[2].replace(" ", "")), "size": 1}
    if (numbered := _NUMBERED.fullmatch(name.strip())) and (
        numbered[1] or part.name.isdigit() or part.at is not None
    ):
        name, marks["number"] = numbered[1], int(numbered[2]) if numbered[2] else ord(numbered[3]) - 96
    if _SPECIMEN.search(name):
        rest = _SPECIMEN.sub("", name)
        name = rest if normalised_name(rest) or marks or part.at is not None else name
        marks |= {"specimen": 1} if "number" in marks else {}
    return (name.strip() if normalised_name(name) else ""), marks


def _may_be(item: Field, name: str, marks: dict[str, int], context: str) -> bool:
    own = " ".join(words_of(" ".join((item.label, *item.aliases))))
    if any(word not in own for word in _ANOTHER_THING.findall(context)):
        return False
    if "/" in name and "/" not in item.symbol and len(normalised_name(name)) == 2:  # E/C is no Ec
        return isinstance(item, Input)
    if "number" in marks and not isinstance(item, Output):  # S1, S2 and S3 are not three sands
        return item.unit == "kg/m3" and (len(normalised_name(name)) > 2 or not name.isascii())
    return "number" not in marks or ("size" not in marks and len(normalised_name(name)) != 1)


def _use(column: Column, item: Field, at: float | None, exact: bool = False) -> ColumnUse | None:
    """None where the column's cells or unit cannot be this field's."""
    if at is not None and not isinstance(item, Output):
        return None
    if isinstance(item, Input) and is_choice(item):
        if item.key == SPECIMEN_KEY and item.choices:  # recognised by its cells, in strength_columns.py
            return None
        words = not column.cells.numeric or not column.cells.filled
        may_be_coded = exact or item.open_choices or "yes" in item.choices
        return ColumnUse(role_of(item), item.key) if (words or may_be_coded) and not column.unit else None
    short = len(normalised_name(column.header)) < 3
    if column.cells.filled > 2 and not column.cells.count and not exact and short:
        return None
    near = next((unit for part in column.stack[-2:][::-1] if (unit := parse_header(part).unit)), "")
    own = parse_header(column.stack[-1]).unit if column.stack else ""
    offered = units_for(item)
    if own and own not in offered and not exact and not (own == "%" and "% of binder" in offered):
        return None
    if (near == "%" and item.unit == "g") or (item.key == STRENGTH and own == "GPa"):
        return None
    return ColumnUse(role_of(item), item.key, at=at)


def _as_share(column: Column, fields: dict[str, Field]) -> ColumnUse | None:
    """Water as w/c, or an addition as "silica fume/cement", where the material takes masses."""
    name = (parse_header(column.stack[0]).name if column.stack else "") or column.header
    match = re.fullmatch(r"(.*?)(c|cement|灰比|(b|binder|cm|胶比))", normalised_name(name))
    ratio = vocabulary.find("water_ratio", column.words)
    if ratio and 0 < column.cells.typical < (100 if column.unit == "%" else 2):
        share_of, base = "water", {"wcm": "binder", None: "cement"}.get(ratio.lastgroup, ratio.lastgroup)
    elif match:
        share_of, base = match[1], "binder" if match[3] else "cement"
    else:
        return None
    unit = f"% of {base}" if column.unit == "%" else f"ratio to {base}"
    for item in fields.values():
        named = item.unit == "kg/m3" and share_of in names_of(item)
        if named and unit in units_for(item) and ("/" in name or item.key == "water"):
            return ColumnUse("ingredient", item.key, unit)
    return None
