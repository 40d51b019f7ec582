"""Which strength was measured and which specified, and on what specimen."""

from __future__ import annotations

import re

import numpy as np

from core.importing import vocabulary
from core.importing.draft import MappingDraft
from core.importing.mapping import ColumnUse, label_use
from core.importing.reasons import Why
from core.importing.table import Column
from core.importing.unit_names import LOADS
from core.materials.schema import STRENGTH
from core.materials.specimens import SPECIMEN_KEY, parse_specimen, shape_named

_ABOUT_SPECIMEN = re.compile(
    r"(?i)specimen|sample|mou?ld|shape|geometry|dimension|cube|cylinder|^(size|side|dia\w*|type)\b|试件|试块|尺寸"
)
_NOT_ITS_SIZE = re.compile(
    r"(?i)height|weight|mass|density|area|volume|\b(no|id|number|count|age)\b|flex|prism|beam|predict"
)
_CLASS_STRENGTHS = (8, 12, 16, 17, 21, 24, 27, 28, 31, 32, 37, 42, 67)  # MPa, beside the multiples of 5


def settle_strengths(draft: MappingDraft) -> None:
    _set_aside_specified(draft)
    strengths = draft.holding(STRENGTH)
    loads = [i for i in strengths if {draft.uses[i].unit, draft.columns[i].unit} & LOADS.keys()]
    if len(loads) < len(strengths):
        draft.ignore([index for index in loads if not draft.uses[index].chosen], Why.REPEATED)
    if SPECIMEN_KEY not in draft.fields:
        return
    for index in draft.holding(STRENGTH):
        draft.change(index, specimen=_specimen_in_header(draft.columns[index]))
    for index, column in draft.columns.items():
        use = draft.uses[index]
        if use.role in ("ignore", "id") and not use.chosen and _holds_specimens(column):
            draft.uses[index] = ColumnUse("condition", SPECIMEN_KEY)


def specimen_words(column: Column) -> list[str]:
    """Each cell of a specimen column, with the shape that its header names."""
    shape, inches = shape_named(column.header), " in" if column.unit == "in" else ""
    texts = column.cells.texts.fillna("")
    return [f"{'' if shape_named(text) else shape} {text}{inches}" if text else "" for text in texts]


def _set_aside_specified(draft: MappingDraft) -> None:
    """A specified strength takes a few round values, or says so in its header beside a measured one."""
    strengths = [
        index
        for index, use in draft.uses.items()
        if use.key == STRENGTH
        or (
            not draft.fields
            and use.role == "result"
            and vocabulary.result_named(draft.columns[index].words) == STRENGTH
        )
        or _only_named_specified(draft, index)
    ]
    free = [index for index in strengths if not draft.uses[index].chosen]
    named = [index for index in free if vocabulary.has("specified", draft.columns[index].words)]
    round_ones = [index for index in free if _holds_classes(draft.columns[index])]
    measured = [index for index in strengths if index not in (*named, *round_ones)]
    if not measured:
        measured = [
            index for index in named if index not in round_ones and draft.uses[index].role == "result"
        ]
        for index in measured:
            draft.change(index, why=Why.VARIES_AS_MEASURED)
    specified = [index for index in dict.fromkeys((*named, *round_ones)) if index not in measured]
    if measured:
        for index in specified:
            in_header = index in named or re.fullmatch(r"(?i)f\W?c\W?", draft.columns[index].words)
            if in_header or (
                draft.fields and draft.uses[index].at is None and draft.uses[index].number is None
            ):
                draft.uses[index] = label_use("specified_strength")
                draft.change(index, why=Why.BY_WORDS if index in named else Why.ROUND_VALUES)
        return
    for index in specified:
        column = draft.columns[index]
        if draft.uses[index].key == STRENGTH and (index in named or column.cells.count >= 8):
            text = f"The numbers in {column.title} look like specified strengths. Were they measured?"
            draft.ask(column, text, {"No, specified": "specified_strength", "Yes, measured": STRENGTH})


def _only_named_specified(draft: MappingDraft, index: int) -> bool:
    """As "fck", "Grade" and "Target strength" are, when they hold numbers."""
    column, use = draft.columns[index], draft.uses[index]
    words = vocabulary.plain_words(column.words)
    about_strength = vocabulary.result_named(words) == STRENGTH or re.fullmatch(
        "f ?ck|(concrete )?grade", words
    )
    unclaimed = use.role == "ignore" and use.why in (Why.UNKNOWN, Why.OTHER_RESULT) and column.cells.count > 0
    said = vocabulary.has("specified", words) and not vocabulary.ingredient_named(words)
    return bool(unclaimed and about_strength and said and column.cells.numeric)


def _holds_classes(column: Column) -> bool:
    numbers = column.cells.bare
    if len(numbers) < 3 or 2 * len(np.unique(numbers)) > len(numbers):
        return False
    if np.median(numbers) > 1000:  # psi
        return not (numbers % 250).any()
    return bool(
        ((numbers % 5 == 0) | np.isin(numbers, _CLASS_STRENGTHS)).all() and np.mean(numbers % 5 == 0) > 0.3
    )


def _specimen_in_header(column: Column) -> str:
    """The shape, with the size where the header gives one: "cube" or "cube 100"."""
    header = " ".join(column.stack)
    size = re.search(r"(?<![\d.])(\d+ ?[x×] ?\d+|\d{2,3} ?mm|100|150)(?![\d.])(?! ?-?d)", header)
    words = f"{shape_named(re.sub(r'(?i)fcu', 'fcu ', header))} {size[0] if size else ''}".strip()
    return words if parse_specimen(words) else ""


def _holds_specimens(column: Column) -> bool:
    header = column.words
    if not column.cells.filled or vocabulary.ingredient_named(header) or _NOT_ITS_SIZE.search(header):
        return False
    texts = column.cells.texts.dropna()[:200]
    if column.cells.numeric:  # a size, whose shape may stand in another column or header
        sizes = (
            (2, 3, 4, 6)
            if column.unit == "in"
            else (10, 15)
            if column.unit == "cm"
            else (50, 70, 100, 150, 200)
        )
        nominal = np.abs(column.cells.bare[:200, None] / np.array(sizes) - 1).min(axis=1) < 0.03
        return bool(_ABOUT_SPECIMEN.search(header)) and len(nominal) > 0 and bool(nominal.mean() > 0.8)
    shapes = texts.map(lambda text: parse_specimen(text) is not None).mean()
    repeats = texts.nunique() <= 6  # "Cube 101", "Cube 102" and so on are ids
    numbered = texts.str.fullmatch(r"(?i)\D+ ?([1-35]|\W[a-f])").any()
    return bool(shapes > 0.5 and repeats and not numbered)
