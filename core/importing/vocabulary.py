"""What the words of a header mean, by resources/header_words.toml."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA

from core.importing.headers import words_of
from core.materials.registry import resource_table
from core.mixes.ingredients import all_ingredients

_GRADE = re.compile(r"\b(type|class|grade|size|max) ([a-z]{1,2}|iii|\d\w*)\b|\d (grade|mm (max|size))\b")
_CURING = re.compile(r"\b(water|air|moist|steam|wet|lab|field) cur(ed|ing)\b")


@dataclass(frozen=True)
class NamedIngredient:
    resembles: str  # a key of resources/ingredients.toml; "" for a rock that may be a powder, sand or stone
    category: str  # or the kind of an addition
    own: bool  # a different material from the one that it resembles
    rank: int  # its place in the vocabulary


@lru_cache(maxsize=4096)
def plain_words(text: str) -> str:
    """The words of a header in the form that the vocabulary is written for."""
    bare = "".join(c for c in unicodedata.normalize("NFKD", text[:200]) if not unicodedata.combining(c))
    return " ".join(map(_respelt, words_of(bare.replace("#", " no "))))


def has(group: str, text: str) -> bool:
    """Whether a header has one of the words of a group, such as "specified"."""
    return find(group, text) is not None


def find(group: str, text: str) -> re.Match[str] | None:
    return _compiled(_vocabulary()[group]).search(plain_words(text))


def ingredient_named(text: str) -> NamedIngredient | None:
    """The ingredient that a header mentions, whether or not the column holds its amount."""
    words = _CURING.sub("", plain_words(text))
    for rank, entry in enumerate(_vocabulary()["ingredients"]):
        if _compiled(entry["words"]).search(words):
            listed = all_ingredients().get(entry["resembles"])
            category = entry.get("category") or (listed.addition_kind or listed.category if listed else "")
            return NamedIngredient(entry["resembles"], category, entry.get("own", False), rank)
    return None


def describes(text: str, per_volume: bool = False) -> bool:
    """Whether a header is about something other than an amount, as "Cement type" and "Sand moisture" are.

    "Type IL cement" is an amount. So is anything but a density or an emission whose unit is `per_volume`.
    """
    words = _GRADE.sub("", plain_words(text))
    return bool(_compiled(_vocabulary()["per_volume" if per_volume else "not_an_amount"]).search(words))


def total_named(text: str) -> tuple[str, ...]:
    """The categories that a header such as "Binder" adds up; none for any other header."""
    entry = _first("totals", text)
    return tuple(entry["covers"]) if entry else ()


def result_named(text: str) -> str | None:
    """The key of the result that a header names, "" for a result that has no key, or else None."""
    entry = _first("results", text)
    return entry["key"] if entry else None


def names_input(text: str) -> bool:
    """Whether a header names something that is set: an ingredient, a ratio or a condition."""
    groups = ("water_ratio", "condition", "age", "description", "property", "set", "of_an_input")
    described = ingredient_named(text) and not has("outcome", text)
    return bool(described or total_named(text) or is_ratio(text) or any(has(it, text) for it in groups))


def is_ratio(text: str) -> bool:
    """Whether a header sets one quantity against another, as Na2SiO3/NaOH does. CEM II/B does not."""
    parts = [ingredient_named(it) or total_named(it) for it in re.split("[/:]| to ", text)]
    return has("ratio", text) or (len(parts) == 2 and all(parts) and parts[0] != parts[1])


def meanings(text: str) -> list[str]:
    """The keys that a symbol with several meanings stands for."""
    return list(_vocabulary()["symbols"].get(plain_words(text), ()))


def abbreviated(text: str) -> set[str]:
    """The kinds of ingredient that a header may abbreviate, as STF does steel fibre."""
    letters = "".join(re.findall("[a-z]", plain_words(text)))
    if not 2 <= len(letters) <= 5:
        return set()
    return {
        kind
        for kind, names in _vocabulary()["abbreviated"].items()
        for name in names
        if re.fullmatch("".join(f"{word[0]}{'?'.join(word[1:])}?" for word in name.split()), letters)
    }


def has_word(group: str, word: str) -> bool:
    return bool(_compiled(_vocabulary()[group]).fullmatch(word))


def _first(name: str, text: str) -> dict[str, Any] | None:
    words = plain_words(text)
    return next((entry for entry in _vocabulary()[name] if _compiled(entry["words"]).search(words)), None)


def _vocabulary() -> dict[str, Any]:
    return resource_table("header_words")


@cache
def _compiled(words: str) -> re.Pattern[str]:
    alternatives = words.replace("\n", "")
    return re.compile(rf"(?:(?<![a-z])|(?![a-z]))(?:{alternatives})(?:(?![a-z])|(?<![a-z]))")


def _respelt(word: str) -> str:
    """The vocabulary's word that this one differs from by one letter, or by two if it is long."""
    if len(word) < 5 or not word.isascii() or has_word("not_misspelt", word):
        return word
    close = process.extractOne(word, _spellings(), scorer=OSA.distance, score_cutoff=1 + (len(word) >= 10))
    return close[0] if close and close[0][0] == word[0] else word


@cache
def _spellings() -> list[str]:
    patterns = [
        value if isinstance(value, str) else " ".join(entry["words"] for entry in value)
        for name, value in _vocabulary().items()
        if not isinstance(value, dict) and name != "not_misspelt"
    ]
    whole_words = re.findall(r"(?<![a-z\]])[a-z]{5,}(?![a-z\\\[])", " ".join(patterns).replace("s?", ""))
    return sorted(
        {*whole_words, "superplasticiser", "metakaolin", "pozzolan", "admixture", "aggregate", "flyash"}
    )
