"""The cells of a table. A cell prints as text and keeps its number, so that no text is ever read back."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

SMALLEST_DECIMAL = 1e-4  # a smaller number is written with a power of ten
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Number:
    value: float  # in `unit`, and rounded as it is printed
    decimals: int  # of the value, not of the digits before a power of ten
    unit: str = ""
    signed: bool = False  # a gain has a plus sign
    grouped: bool = True  # in thousands
    typed: bool = False  # as it can be typed: 2.4e-12, not 2.4 × 10⁻¹²

    @property
    def power(self) -> int:
        """The power of ten with which it is written, or 0."""
        tiny = 0 < abs(self.value) < SMALLEST_DECIMAL
        return math.floor(math.log10(abs(self.value)) + 1e-12) if tiny else 0

    def __str__(self) -> str:
        power, sign = self.power, "+" if self.signed and self.value else ""
        text = f"{self.value / 10.0**power:{sign}{',' * self.grouped}.{self.decimals + power}f}"
        if self.signed:
            text = text.replace("-", "−")
        if power:
            text += f"e{power}" if self.typed else f" × 10{str(power).translate(_RAISED)}"
        return f"{text} {self.unit}" if self.unit else text


class Cell(str):
    """A number as it is printed. Whatever is joined to it or cut from it is only text."""

    number: Number

    @classmethod
    def of(cls, number: Number) -> Cell:
        made = cls(number)
        made.number = number
        return made

    @property
    def value(self) -> float:
        return self.number.value

    def printed(self, unit: str = "") -> Cell:
        """With this unit after it, and a power of ten typeset."""
        return Cell.of(replace(self.number, unit=unit, typed=False))

    def change_to(self, other: Cell) -> Cell:
        """The difference of the rounded values, so that it agrees with the two that are shown."""
        decimals = max(self.number.decimals, other.number.decimals)
        return cell(other.value - self.value, decimals, self.number.unit, signed=True)


class Blank(str):
    """A cell without a number. Its text is the reason, such as "not given"."""


BLANK = Blank("–")


def cell(value: float, decimals: int = 0, unit: str = "", signed: bool = False, grouped: bool = True) -> Cell:
    return Cell.of(Number(round(float(value), decimals) + 0.0, decimals, unit, signed, grouped))


def cell_or_blank(value: float, decimals: int = 0, unit: str = "", signed: bool = False) -> Cell | Blank:
    return cell(value, decimals, unit, signed) if math.isfinite(value) else BLANK


def joined(separator: str, cells: Iterable[str]) -> str:
    """A single cell keeps its number."""
    parts = list(cells)
    return parts[0] if len(parts) == 1 else separator.join(parts)


def value_of(text: str) -> float | str:
    """The number of a cell, for a sheet whose headers give the units. Anything else stays text."""
    return text.value if isinstance(text, Cell) and not text.number.unit else str(text)


def is_nothing(text: str) -> bool:
    """Whether a cell is empty, blank or zero."""
    return not text or isinstance(text, Blank) or (isinstance(text, Cell) and not text.value)


TextRows = tuple[list[str], list[list[str]]]  # a header and its rows


def text_rows(columns: Mapping[str, Sequence[str]]) -> TextRows:
    """From each column's cells, by its heading."""
    return list(columns), [list(cells) for cells in zip(*columns.values(), strict=True)]
