"""Numbers as labs write them: "1.040,5", "45.2 ± 1.3", "28 d", "−5", "n/a"."""

from __future__ import annotations

import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.importing.grid import Cell, written
from core.importing.unit_names import unit_named

EMPTY, DASH, UNREPORTED, NUMBER, TEXT = range(5)
_UNREPORTED = re.compile(
    r"n[./]?r\.?|not (reported|given|stated|specified|available)|unknown|k\.? ?a\.|未报道|未给出|未知"
)
_DASHES = {"-", "--", "---", "/", "\\", ".", "n/a", "na", "n.a.", "n.a", "nan", "null", "nil", "none", "无"}
_MINUS = str.maketrans("−–—‒‐―", "------")
_PLAIN = re.compile(r"-?[0-9]{1,15}(\.(?:[0-9]{1,2}|[0-9]{4,}))?")
_DIGITS = r"(?:\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?|\d[\d.,]*|[.,]\d+)(?:[eE][+-]?\d+)?"
_QUANTITY = re.compile(rf"([+-]?) ?({_DIGITS})(?: ?(?:±|\+/?-) ?({_DIGITS}))?(?:[ -]?(\D.*))?")
_TWO_WAYS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d*)?")
_LONGEST = 60


class ParsedCell(NamedTuple):
    kind: int
    number: float = math.nan
    spread: float = math.nan
    unit: str = ""
    decimal: str = ""  # the decimal mark that this cell shows to be in use
    unsure: str = ""  # the mark in "1,040", which is read as a decimal mark until the table says otherwise


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).replace("\u200b", "").replace("\ufeff", "").split())


def read_cell(cell: Cell) -> ParsedCell:
    if not isinstance(cell, str):
        return ParsedCell(NUMBER, cell)
    if match := _PLAIN.fullmatch(cell):
        return ParsedCell(NUMBER, float(cell), decimal="." if match[1] else "")
    # Only digits that are as wide as letters become plain ones: 10² is not 102.
    text = "".join(c if c in "¹²³½¼¾" else unicodedata.normalize("NFKC", c) for c in tidy(cell[:200]))
    text = text.translate(_MINUS)
    if not text or text.casefold() in _DASHES:
        return ParsedCell(DASH if text else EMPTY)
    if _UNREPORTED.fullmatch(text.casefold()):
        return ParsedCell(UNREPORTED)
    match = _QUANTITY.fullmatch(text) if len(text) < _LONGEST else None
    if not match or (match[4] and not unit_named(match[4])):
        return ParsedCell(TEXT)
    try:
        number, decimal, unsure = _number(match[2])
        spread = _number(match[3])[0] if match[3] else math.nan
    except ValueError:
        return ParsedCell(TEXT)
    sign = -1 if match[1] == "-" else 1
    return ParsedCell(NUMBER, sign * number, spread, unit_named(match[4] or ""), decimal, unsure)


def _number(digits: str) -> tuple[float, str, str]:
    if match := _TWO_WAYS.fullmatch(digits):
        return float(digits.replace(",", ".")), "", match[1]
    if match := _GROUPED.fullmatch(digits):
        return float(digits.replace(match[1], "").replace(",", ".")), _other(match[1]), ""
    number = float(re.sub("[ '’]", "", digits).replace(",", "."))
    if math.isinf(number):
        raise ValueError(digits)
    return number, next((mark for mark in ".," if mark in digits), ""), ""


def _other(mark: str) -> str:
    return "," if mark == "." else "."


@dataclass(frozen=True, eq=False)
class Cells:
    """One column. Each array has an entry for each row."""

    raw: np.ndarray
    kinds: np.ndarray
    numbers: np.ndarray
    spreads: np.ndarray
    units: np.ndarray
    unsure: np.ndarray  # "." or "," where the cell can be read two ways, and nothing has settled it
    struck: np.ndarray  # whether the cell is struck out
    decimals: Counter[str]
    guessed: bool = False  # the cells marked in `unsure` were read with a decimal point, for want of evidence

    @cached_property
    def count(self) -> int:
        return int((self.kinds == NUMBER).sum())

    @cached_property
    def filled(self) -> int:
        return int((self.kinds >= NUMBER).sum())

    @property
    def numeric(self) -> bool:
        return 2 * self.count >= self.filled

    @cached_property
    def texts(self) -> pd.Series:
        """Tidied, with NaN for an empty cell or a dash."""
        codes, distinct = pd.factorize(self.raw)
        words = np.array([tidy(written(cell)) for cell in distinct], object)
        return pd.Series(words[codes], dtype="str").where(self.kinds > DASH)

    @cached_property
    def bare(self) -> np.ndarray:
        """The numbers, other than 0, that have no unit of their own."""
        return self.numbers[(self.kinds == NUMBER) & (self.units == "") & (self.numbers != 0)]

    @cached_property
    def unit(self) -> str:
        """The unit typed in the cells, where every number has the same."""
        found = set(self.units[(self.kinds == NUMBER) & (self.numbers != 0)])
        return found.pop() if len(found) == 1 else ""

    @cached_property
    def amounts(self) -> np.ndarray:
        """The numbers, with 0 for every other cell."""
        return np.nan_to_num(self.numbers)

    @cached_property
    def typical(self) -> float:
        """The median of the numbers other than 0; 0 if there are none."""
        used = self.amounts[self.amounts != 0]
        return float(np.median(used)) if len(used) else 0.0

    def at(self, places: np.ndarray) -> Cells:
        """Some of the rows."""
        arrays = ("raw", "kinds", "numbers", "spreads", "units", "unsure", "struck")
        return replace(self, **{name: getattr(self, name)[places] for name in arrays})

    def settled(self, table: Counter[str], separator: str, decimal: str = "") -> Cells:
        """With "1,040" and "1.040" read by the decimal mark that the column, or else the table, uses."""
        marks = set(self.unsure) - {""}
        if not marks:
            return self
        votes = self.decimals if self.decimals.total() >= 3 else table.copy()
        if separator == "," and "." in marks:
            votes = votes + Counter({".": 2})  # one slip of the finger must not multiply a column by 1000
        if not decimal and votes["."] != votes[","]:
            decimal = "." if votes["."] > votes[","] else ","
        numbers, grouped = self.numbers.copy(), (self.unsure != "") & (self.unsure != (decimal or "."))
        numbers[grouped] = np.round(numbers[grouped] * 1000)
        return replace(self, numbers=numbers, guessed=not decimal)


def read_cells(raw: np.ndarray, struck: np.ndarray | None = None) -> Cells:
    codes, distinct = pd.factorize(raw)
    reads = [read_cell(cell) for cell in distinct]

    def by_row(part: int, kind: type) -> np.ndarray:
        return np.array([read[part] for read in reads], kind)[codes]

    decimals = Counter(read.decimal for read in reads if read.decimal)
    parts = [by_row(part, kind) for part, kind in ((0, np.int8), (1, float), (2, float), (3, object))]
    struck = np.zeros(len(raw), bool) if struck is None else struck
    return Cells(raw, parts[0], parts[1], parts[2], parts[3], by_row(5, object), struck, decimals)
