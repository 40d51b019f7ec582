"""What a workbook's number format makes of a number: a date, a duration, a percentage or a quantity."""

from __future__ import annotations

import datetime
import re
from collections.abc import Callable
from functools import lru_cache

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils.datetime import from_excel

from core.importing.cells import read_cell, tidy
from core.importing.grid import Cell

NumberFormat = Callable[[float], Cell]

# A file gives only the id of these. openpyxl lacks the East Asian dates and times (ECMA-376, 18.8.30).
STANDARD_FORMATS = BUILTIN_FORMATS | dict.fromkeys([*range(27, 37), *range(50, 59)], "yyyy-mm-dd")
_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|General|E[+-]|.', re.IGNORECASE | re.DOTALL)
_DIGITS = {"0", "#", "?", "general"}


def number_format(code: str, epoch: datetime.datetime) -> NumberFormat | None:
    """The function that gives a number's cell under this format code; None where it stays a number."""
    if is_timedelta_format(code):
        return lambda days: duration(24 * days)
    if is_date_format(code):
        return lru_cache(4096)(lambda days: _date(days, epoch))
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    units = [_unit(section) for section in sections[:3] if "@" not in section]
    if not any(unit for _, unit in units):
        return None
    conditions = [_condition(section) for section in sections]
    if not any(conditions):
        conditions = [lambda number: number >= 0, lambda number: number < 0]

    def shown(number: float) -> Cell:
        fitting = (
            it for it, test in zip(units, [*conditions, None], strict=False) if not test or test(number)
        )
        scale, unit = next(fitting, units[0])
        return quantity(number * scale, unit) if unit else number

    return shown


def known_unit(text: str) -> str:
    """The text after a number, if the importer reads it as a unit; else its per cent sign, or ""."""
    text = tidy(text)
    return text if read_cell(f"1 {text}").unit else "%" if text.startswith("%") else ""


def quantity(number: float, unit: str) -> str:
    """As in "6.25 %", with every digit that a spreadsheet keeps."""
    digits = f"{number:.15g}"
    if digits[-4:-3] == "." and read_cell(digits).unsure:  # 1.125 could be read as 1125, and 1.1250 cannot
        digits += "0"
    return f"{digits} {unit}"


def duration(hours: float) -> str:
    return quantity(float(f"{hours:.10g}"), "h")


def iso_text(moment: datetime.date | datetime.time) -> str:
    return str(moment).removesuffix(" 00:00:00")


def _date(days: float, epoch: datetime.datetime) -> Cell:
    try:
        return iso_text(from_excel(days, epoch))
    except (OverflowError, ValueError):
        return days


def _unit(section: list[str]) -> tuple[float, str]:
    """The factor from the stored number to the one shown, and the unit that stands with it."""
    places = [at for at, token in enumerate(section) if token.lower() in _DIGITS]
    if not places:
        return 1, ""
    after = section[places[-1] + 1 :]
    thousands = next((at for at, token in enumerate(after) if token != ","), len(after))
    unit = known_unit("".join(map(_literal, after[thousands:])))
    if "%" in section:  # only outside quotation marks does it multiply
        return 100, unit if unit.startswith("%") else "%"
    return 1000.0**-thousands, unit


def _literal(token: str) -> str:
    if token.startswith("[$"):  # a currency symbol, where some keep a unit
        return token[2:-1].partition("-")[0]
    if token[0] in "[_*":  # a colour, a condition or padding
        return ""
    return token[1:] if token[0] == "\\" else token.strip('"')


def _condition(section: list[str]) -> Callable[[float], bool] | None:
    """The test of a section such as [<1]0" min"."""
    for token in section:
        if match := re.fullmatch(r"\[([<>=]+) *(-?\d+(?:\.\d+)?)\]", token):
            signs, limit = match[1], float(match[2])
            return lambda number: ("<" if number < limit else ">" if number > limit else "=") in signs
    return None
