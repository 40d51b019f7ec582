"""What a header says: a name, perhaps with a unit, an age or the number of a specimen."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache

from core.common import units
from core.importing.unit_names import unit_named
from core.materials.registry import all_materials
from core.materials.schema import Field, Input

_BRACKET = re.compile(r"[(\[{【]([^()\[\]{}【】]*)[)\]}】]")
_SPAN = r"days?|d[ií]as?|tagen?|jours?|giorni|gg|d|j|hours?|hrs?|h|min|weeks?|cycles?|天|小时|次"
_AGE = re.compile(
    rf"(?<![\d.])(\d+(?:[.,]\d+)?)[\s_-]*({_SPAN})(?![a-z])|(?<![a-z])(day)[\s_-]*(\d+)(?!\d)", re.IGNORECASE
)
_DAYS = {"h": 1 / 24, "min": 1 / 1440, "weeks": 7}
_FILLER = frozenset(
    {
        "content",
        "amount",
        "quantity",
        "qty",
        "dosage",
        "dose",
        "mass",
        "weight",
        "wt",
        "of",
        "the",
        "at",
        "to",
    }
    | {"in", "after", "input", "output", "measured", "actual", "value", "result", "ratio", "used", "per"}
)
_RESPELT = (("fiber", "fibre"), ("izer", "iser"), ("mold", "mould"), ("burned", "burnt"))
# A lone letter after a name is a unit only where it cannot be a class or a specimen.
_LETTER_AFTER = {"d": "age|time|龄期", "h": "age|time|龄期", "C": "temp|温度", "F": "temp|温度", "g": "..."}

_LETTER_UNIT = re.compile(
    r"(?i:temp|charge|flux|rcpt|\bage|time|cur(ed|ing)|load|force|^\W*[tq]?\W*[(\[])|温度|电通量|龄期|^[A-FH-Z][^a-z]*[(\[]G"
)


@dataclass(frozen=True)
class Header:
    text: str  # as written
    name: str  # without unit, age and remarks
    remark: str  # what else stood in brackets
    unit: str
    at: float | None  # an age in days, or a number of cycles
    at_unit: str  # d or cycles


@lru_cache(maxsize=4096)
def parse_header(text: str) -> Header:
    rest, unit, at, remarks = unicodedata.normalize("NFKC", text[:200]), "", None, []
    at_unit = ""
    if age := _AGE.search(rest):
        number, span = (age[1], age[2]) if age[1] else (age[4], age[3])
        at = float(number.replace(",", ".")) * _DAYS.get(unit_named(span), 1)
        at_unit = "cycles" if unit_named(span) == "cycles" else "d"
        rest = f"{rest[: age.start()]} {rest[age.end() :]}"
    for inside in _BRACKET.findall(rest):
        words, found = ("", unit_named(inside)) if unit_named(inside) else _without_unit(inside)
        length = inside == "L" and re.search("length|长度", rest, re.IGNORECASE)
        if length or (inside in ("C", "F", "K", "G", "D", "H", "N") and not _LETTER_UNIT.search(rest)):
            remarks.append(inside)  # a symbol or a class, as in "Cement (C)" and "Fly ash (F)"
        elif found and not re.search(r"\d\W*$", words):  # "(10 mm)" is a size
            unit = found
            remarks.append(words)
        elif not re.fullmatch(r"component \d+|[-/]", inside, re.IGNORECASE):
            remarks.append(inside)
    name = " ".join(_BRACKET.sub(" ", rest).split()).strip(" _,;:*")
    if not unit:
        words, found = _without_unit(name)
        if found and not re.search(r"(?<![\w.])\d+([.,]\d+)?\W*$", words if found == "mm" else ""):
            name, unit = words, found
    return Header(
        text, name.rstrip(" /_,-"), " ".join(filter(None, map(str.strip, remarks))), unit, at, at_unit
    )


def _without_unit(text: str) -> tuple[str, str]:
    if unit_named(text) and (len(text) > 1 or text in "%dhg") and text.casefold() not in ("cc", "cm", "oc"):
        return "", unit_named(text)
    if text.startswith("%") and not unit_named(text):
        return text[1:].strip(), "%"
    for cut in re.finditer(r"[\s_,/:-]+|(?=[%°])|(?<=[\u4e00-\u9fff])(?=[A-Za-z])", text):
        words, tail = text[: cut.start()], text[cut.end() :]
        unit = unit_named(tail)
        if tail.casefold() == "cm" and re.search(r"(?i)\b(w|water)$", words):  # cementitious material
            break
        if words and unit and (len(tail) > 1 or unit == "%" or _takes_letter(words, unit)):
            return re.sub(r"\s+in$", "", words, flags=re.IGNORECASE), unit
    return text, ""


def _takes_letter(words: str, unit: str) -> bool:
    return unit in _LETTER_AFTER and bool(re.search(_LETTER_AFTER[unit], words, re.IGNORECASE))


def words_of(text: str) -> list[str]:
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z]|ID\b)", " ", unicodedata.normalize("NFKC", text)).casefold()
    for american, british in _RESPELT:
        text = text.replace(american, british)
    return re.findall(r"[^\W_]+", text)


@lru_cache(maxsize=16384)
def normalised_name(text: str) -> str:
    """What two spellings of one name have in common."""
    kept = [re.sub(r"(?<=[a-z]{2}[^s])s$", "", word) for word in words_of(text) if word not in _FILLER]
    return re.sub("掺量|用量|含量", "", "".join(kept))


def names_of(field: Field) -> set[str]:
    """The normalised form of each name that a field goes by."""
    return {normalised_name(name) for name in (field.key, field.label, field.symbol, *field.aliases)} - {""}


def is_known(text: str) -> bool:
    """Whether a cell names an input or a result of some material."""
    name = normalised_name(parse_header(text).name)
    return len(name) > 1 and name in _known()


@cache
def _known() -> frozenset[str]:
    fields = [field for material in all_materials().values() for field in material.fields.values()]
    return frozenset(name for field in fields for name in names_of(field))


def header_of(item: Field, system: units.System) -> str:
    """A column header that the import recognises as this field."""
    header = units.shown(item.unit, system).titled(item.label)
    return f"{header} ({item.symbol})" if isinstance(item, Input) and item.symbol_in_header else header
