"""The specified strength of each test, in MPa on the specimen as tested."""

from __future__ import annotations

import re

import pandas as pd

from core.codes.strength_classes import CUBE_STRENGTHS
from core.common.units import UNITS
from core.datasets.dataset import Dataset
from core.datasets.record_fields import SPECIFIED
from core.quality.settings import QualitySettings
from core.records.names import name_id
from core.records.tables import numbers

_PAIR = re.compile(r"(?<![A-Z])L?C ?(\d{1,3})[/_-](\d{2,3})(?!\d)")
_GRADE = re.compile(r"(?<![A-Z])(C|B|В|M|N|FCK?|F'C) ?-?(\d{1,3}(?:[.,]5)?)(?!\d)")
_PSI = re.compile(r"(?<![\d.])([2-9]|1[0-5])[05]00(?![\d.])")


def specified_strengths(dataset: Dataset, tests: pd.DataFrame, settings: QualitySettings) -> pd.Series:
    """By row id: what was typed for the mix, or else confirmed from its name, or else the dataset's column.

    A blank cell takes the value of its mix's test before it, or else after it. NaN where there is none.
    """
    column = numbers(dataset.rows, SPECIFIED.key)[tests.index]
    by_mix = column.where(column > 0).groupby(tests["mix"])
    typed, named = (
        {name_id(mix): it for mix, it in settings.specified.items()},
        set(map(name_id, settings.named)),
    )
    chosen = {
        mix: typed.get(name_id(mix))
        or (strength_in_name(mix, specimen, settings.code) if name_id(mix) in named else None)
        for mix, specimen in tests.groupby("mix")["specimen"].last().items()
    }
    return tests["mix"].map(chosen).astype(float).fillna(by_mix.ffill()).fillna(by_mix.bfill())


def class_strength(name: str, specimen: str) -> float | None:
    """The strength of a class such as C30/37 on this specimen; None without a class or a known specimen."""
    pair = _PAIR.search(name.upper())
    if not pair or not specimen or not 1 < int(pair[2]) / max(int(pair[1]), 1) <= 1.35:
        return None
    return float(pair[2] if specimen.startswith("cube") else pair[1])


def strength_in_name(name: str, specimen: str, code: str) -> float | None:
    """The specified strength that a mix code suggests, for the user to confirm.

    Under EN 206 the C30 of a name is the class C30/37; under the other codes it is 30 MPa as tested.
    """
    if strength := class_strength(name, specimen):
        return strength
    if grade := _GRADE.search(name.upper()):
        number = float(grade[2].replace(",", "."))
        if code == "en206" and grade[1] == "C" and not specimen.startswith("cylinder"):
            cube = CUBE_STRENGTHS.get(int(number)) if specimen else None
            return float(cube) if cube else None
        return number if (15 if grade[1] in "MN" else 5) <= number <= 120 else None
    psi = _PSI.search(name)
    return UNITS["psi"].to_si(float(psi[0])) if psi else None
