"""Which column is the slump, which the slump flow, and which another test of the fresh concrete."""

from __future__ import annotations

import re

from core.importing import vocabulary
from core.importing.draft import MappingDraft
from core.importing.reasons import Why
from core.importing.table import Column
from core.importing.unit_names import units_for

SLUMP, FLOW = "slump", "slump_flow"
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
            draft.ignore([index], Why.OTHER_RESULT)
        elif use.key == FLOW and vocabulary.has("specified", column.words):
            draft.ignore([index], Why.TARGET)
        elif use.key == FLOW and _NAMES_BOTH.search(column.header):
            _ask_if_both(draft, column)


def _keep_first_reading(draft: MappingDraft, key: str) -> None:
    """In "Slump at 60 min" the time is no age of a specimen."""
    times = {
        index: at or 0
        for index in draft.holding(key)
        if (at := draft.uses[index].at) is None or (at < 1 and not draft.uses[index].chosen)
    }
    for index, time in times.items():
        if time > min(times.values()):
            draft.ignore([index], Why.LATER_READING)
        else:
            draft.change(index, at=None)


def _is_other_test(column: Column) -> bool:
    """Whether a flow is that of another apparatus, or a time, or a "spread" between specimens."""
    words = vocabulary.plain_words(column.words)
    too_small = not column.unit and "slump" not in words and column.cells.typical < 15
    return too_small or vocabulary.has("other_flow", column.words)


def _ask_if_both(draft: MappingDraft, column: Column) -> None:
    offered, cone = units_for(draft.fields[SLUMP]), draft.fields[SLUMP].high
    flowing = offered.get(column.unit, offered["mm"]).to_si(column.cells.bare) > cone
    if flowing.any() and not flowing.all():
        text = f"Both slumps and slump flows seem to be in {column.title}. To keep both, give each a column."
        draft.ask(column, text, {"Keep only the slumps": SLUMP, "Ignore it": "ignore"})
