"""Several columns for one key: specimens to average, fractions to add up, or a question."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from core.common.text import listed
from core.importing.draft import MappingDraft
from core.importing.mapping import LABELS, Answer, ColumnUse, Question, axis_of, is_choice
from core.importing.reasons import Why
from core.importing.unit_names import SHARES, units_for
from core.materials.schema import Output, in_sentence
from core.materials.specimens import SPECIMEN_KEY

_MOST_SPECIMENS = 12


def settle_rivals(draft: MappingDraft) -> None:
    axis = axis_of(draft.material)
    has_axis = axis is not None and bool(draft.holding(axis.key))
    claims = defaultdict(list)
    for index, use in draft.uses.items():
        if use.key and use.key != SPECIMEN_KEY:
            claims[use.key, use.at].append(index)
    for (key, at), indexes in claims.items():
        undated = at is None and not has_axis and any(other == key and age for other, age in claims)
        if undated and not any(draft.uses[index].chosen for index in indexes):
            draft.ignore(indexes, Why.AGELESS)
            continue
        specimens = {draft.uses[index].specimen for index in indexes}
        if "" in specimens:  # "Mean strength" beside "Cube 1" and "Cube 2"
            _settle(draft, key, indexes)
        else:
            for specimen in specimens:
                _settle(draft, key, [index for index in indexes if draft.uses[index].specimen == specimen])


def _settle(draft: MappingDraft, key: str, indexes: list[int]) -> None:
    if len(indexes) < 2:
        return
    uses = {index: draft.uses[index] for index in indexes}
    item = draft.fields.get(key)
    if item is None:  # a second column of studies, mixes or dates is kept, and means nothing
        keep = next((index for index in indexes if uses[index].chosen), indexes[0])
        role = "date" if LABELS[key] == "date" else "id"
        draft.uses |= {index: ColumnUse(role) for index in indexes if index != keep}
        return
    numbers = [use.number for use in uses.values() if not use.mean and not use.chosen]
    can_combine = isinstance(item, Output) or item.unit in ("kg/m3", "g")
    numbered = None not in numbers and len(set(numbers)) == len(numbers)
    if isinstance(item, Output) and max(filter(None, numbers), default=0) > _MOST_SPECIMENS:
        numbered = False  # these are sizes, or something else
    if can_combine and numbered and (numbers or all(use.chosen for use in uses.values())):
        return
    weaker = [index for index in indexes if not uses[index].chosen]
    if draft.confirmed.isdisjoint(indexes):
        weaker = [i for i in weaker if _is_share(draft, i) or uses[i].why or _is_empty(draft, i)]
        if len(weaker) == len(indexes):
            weaker = _all_but_the_likeliest(draft, weaker)
        weaker = weaker or [index for index in indexes[1:] if _repeats(draft, indexes[0], index)]
    if weaker:
        draft.ignore(weaker, Why.REPEATED)
        guessed = [index for index in weaker if uses[index].why in (Why.BY_WORDS, Why.LAST_RESORT)]
        draft.ignore([index for index in guessed if uses[index].role == "result"], Why.OTHER_RESULT)
        draft.ignore([index for index in guessed if not draft.columns[index].unit], Why.UNKNOWN)
        _settle(draft, key, [index for index in indexes if index not in weaker])
        return
    rivals = [draft.columns[index] for index in indexes]
    none = {column.ref: "ignore" for column in rivals}
    answers = [Answer(f"Only {column.letter}", none | {column.ref: key}) for column in rivals]
    if can_combine:
        together = "Average them as specimens" if isinstance(item, Output) else "Add them up"
        answers.append(Answer(together, dict.fromkeys(none, key)))
    text = f"Which is {in_sentence(item.label)}: {listed((column.title for column in rivals), 'or')}?"
    draft.questions.append(Question(text, tuple(answers), tuple(indexes)))


def _all_but_the_likeliest(draft: MappingDraft, indexes: list[int]) -> list[int]:
    """Of w/c and w/b either gives the water. Two doubtful results are left to a question."""
    filled = [index for index in indexes if not _is_empty(draft, index)]
    if len(filled) > 1 and draft.uses[indexes[0]].role == "result":
        named = [index for index in filled if draft.uses[index].why is Why.BY_WORDS]
        return [index for index in indexes if index not in (named or filled)]
    return [index for index in indexes if index != (filled or indexes)[0]]


def _is_empty(draft: MappingDraft, index: int) -> bool:
    cells = draft.columns[index].cells
    return not (cells.filled if is_choice(draft.fields[draft.uses[index].key]) else cells.count)


def _is_share(draft: MappingDraft, index: int) -> bool:
    """Whether a column gives as a share what the material takes as a mass."""
    use = draft.uses[index]
    return draft.fields[use.key].unit == "kg/m3" and bool(
        {use.unit, draft.columns[index].unit} & {*SHARES, "%"}
    )


def _repeats(draft: MappingDraft, first: int, second: int) -> bool:
    """Whether the second column repeats the first, perhaps in another unit."""
    offered = units_for(draft.fields[draft.uses[first].key])
    columns = draft.columns[first], draft.columns[second]
    if np.array_equal(columns[0].cells.raw, columns[1].cells.raw) and columns[0].words == columns[1].words:
        return True
    if columns[0].unit == columns[1].unit or not all(column.unit in offered for column in columns):
        return False
    left, right = (offered[column.unit].to_si(column.cells.amounts) for column in columns)
    return bool(np.isclose(left, right, rtol=0.02, atol=0.1).mean() > 0.95)
