"""The choice that a cell names, as "Steam-cured at 90 C" names steam."""

from __future__ import annotations

import re

from core.importing.headers import words_of
from core.materials.schema import Input

_SAME = {
    "yes": "y, true, 1, 1 0, 是, 有, with, treated",
    "no": "n, false, 0, 0 0, 否, without, untreated",
    "ADP": "nh4h2po4, map, ammonium, 磷酸二氢铵",
    "KDP": "kh2po4, mkp, potassium, 磷酸二氢钾",
    "water": "liquid, 水",
    "ice": "冰, 碎冰, 冰屑, 冰块",
    "steel": "钢, 钢模",
    "plastic": "塑料, 塑料模",
    "standard": "normal, moist, water, 标准养护, 标养",
    "heat": "hot, hot air, thermal, oven, 热养护",
    "hot water": "warm water, warm bath, hot bath, 热水养护",
    "steam": "蒸汽养护, 蒸养",
    "autoclave": "autoclaved, 蒸压养护",
}


def choice_in(item: Input, text: str) -> str:
    """ "" where the cell names none of the choices, or more than one."""
    words = " ".join(words_of(text))
    rest = " ".join(re.sub(r"\b(curing|cured|mould)\b", "", words).split())
    for choice in item.choices:
        if choice.casefold() in (words, text.casefold()):
            return choice
    for choice in item.choices:
        if rest in _SAME.get(choice, choice).split(", "):
            return choice
    if item.open_choices or re.search(r"\b(not?|non|without)\b", words):
        return ""
    named = [choice for choice in item.choices if f" {choice.casefold()} " in f" {words} "]
    return named[0] if len(named) == 1 else ""
