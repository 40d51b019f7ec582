"""Which column is the slump, which the slump flow, and which another test of the fresh concrete."""

from __future__ import annotations

import re

from core.common.units import plain
from core.importing import vocabulary
from core.importing.draft import MappingDraft
from core.importing.mapping import OTHER_RESULT
from core.importing.table import Column
from core.importing.unit_names import units_for

SLUMP, FLOW = "slump", "slump_flow"
_CONE_HEIGHT = 305  # mm: no slump is larger, and concrete that spreads less has not flowed
_NAMES_BOTH = re.compile(r"(?i)slump ?(/|or\b|&|and\b) ?(slump.?)?(flow|spread)|坍落度 ?/ ?扩展度")


def settle_workability(draft: MappingDraft) -> None:
    for key in (SLUMP, FLOW):
        _keep_first_reading(draft, key)
    if not {SLUMP, FLOW} <= draft.fields.keys():
        return
    for index in (*draft.holding(SLUMP), *draft.holding(FLOW)):
        column, use = draft.columns[index], draft.uses[index]
        if use.chosen or not len(column.cells.bare):
            continue
        if use.key == FLOW and _is_other_test(column):
            draft.ignore([index], OTHER_RESULT)
        elif use.key == FLOW and vocabulary.has("specified", column.words):
            draft.ignore([index], "a target, not a measurement")
        else:
            _check_size(draft, column)


def _keep_first_reading(draft: MappingDraft, key: str) -> None:
    """In "Slump at 60 min" the time is no age of a specimen."""
    times = {
        index: at or 0
        for index in draft.holding(key)
        if (at := draft.uses[index].at) is None or (at < 1 and not draft.uses[index].chosen)
    }
    for index, time in times.items():
        if time > min(times.values()):
            draft.ignore([index], "a later reading of the same fresh concrete")
        else:
            draft.change(index, at=None)


def _is_other_test(column: Column) -> bool:
    """Whether a flow is that of another apparatus, or a time, or a "spread" between specimens."""
    words = vocabulary.plain_words(column.words)
    too_small = not column.unit and "slump" not in words and column.cells.typical < 15
    return too_small or vocabulary.has("other_flow", column.words)


def _check_size(draft: MappingDraft, column: Column) -> None:
    """Asks where the numbers are those of the other test. A missing unit is asked about later."""
    key, offered = draft.uses[column.index].key, units_for(draft.fields[SLUMP])
    sizes = offered.get(column.unit, offered["mm"]).to_si(column.cells.bare)
    flowing = float((sizes > _CONE_HEIGHT).mean())
    typical = f"{column.title} are typically {plain(column.cells.typical, 3)}"
    slump, flow, neither = {"Slump": SLUMP}, {"Slump flow": FLOW}, {"Ignore it": "ignore"}
    has_stone = "coarse_aggregate" in map(draft.category, draft.uses)  # a mortar is tested with a small cone
    if key == SLUMP and flowing > 0.6:
        text = f"The numbers in {typical}, more than the cone is high. Are they the slump flow?"
        draft.ask(column, text, flow | neither)
    elif key == FLOW and _NAMES_BOTH.search(column.header) and 0 < flowing < 1:
        text = f"Both slumps and slump flows seem to be in {column.title}. To keep both, give each a column."
        draft.ask(column, text, {"Keep only the slumps": SLUMP} | neither)
    elif key == FLOW and has_stone and not flowing and (column.unit or column.cells.typical >= 80):
        text = f"The numbers in {typical}, too little for the slump flow of concrete. What are they?"
        draft.ask(column, text, (neither if draft.holding(SLUMP) else slump) | flow | neither)
