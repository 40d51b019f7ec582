"""The questions that the cheapest explanation leaves: where it rests on a guess, or another is close."""

from __future__ import annotations

import re

import numpy as np

from core.common.messages import msg
from core.common.text import listed
from core.common.units import plain, shown
from core.importing.candidates import Candidate, Finding, Subject
from core.importing.cheapest import Search
from core.importing.headers import parse_header
from core.importing.mapping import Answer, Question
from core.importing.unit_names import BULK_UNITS, PER_BATCH, answer_label, unit_label
from core.importing.usual_ranges import cost, ranges
from core.materials.categories import category_choices
from core.materials.schema import STRENGTH, Input, in_sentence

_SAME = 0.02  # two readings whose figures differ by less than this share store the same
_ROLES = {
    "ingredient": "An ingredient",
    "condition": "A condition",
    "result": "A result",
    "ignore": "Ignore it",
}


def best_answers(search: Search) -> list[Answer]:
    """What turns the mapping by the headers into the cheapest explanation."""
    best, answers = search.best, []
    if best.mass_unit != search.as_headed.mass_unit:
        answers.append(_mass_unit_answer(search, best.mass_unit))
    for subject, pick in zip(search.subjects, best.picks, strict=True):
        use = search.sample.use(subject.columns[0])
        if pick.choice or (pick.item and pick.unit != use.unit):
            answers.append(_answer(search, subject, pick))
    return answers


def questions(search: Search) -> list[Question]:
    found = [_about_subject(search, at) for at, it in enumerate(search.subjects) if len(it.candidates) > 1]
    return [question for question in (_about_mass_unit(search), *found) if question]


def _about_mass_unit(search: Search) -> Question | None:
    best, headed = search.best, search.as_headed.mass_unit
    close = [it for it in search.by_mass_unit if search.cost(it) < search.cost(best) + cost("close")]
    if best.mass_unit == headed and (len(close) == 1 or search.sample.is_for_prediction):
        return None
    columns = [
        it.columns[0] for it, pick in zip(search.subjects, best.picks, strict=True) if pick.shares_unit
    ]
    total = float(np.median(sum((column.cells.amounts for column in columns), np.zeros(1))))
    likely = next(it.mass_unit for it in close if it.mass_unit != headed)
    asked = (
        "the weights of one batch, or parts by mass" if likely == PER_BATCH else f"in {unit_label(likely)}"
    )
    units = dict.fromkeys((*(it.mass_unit for it in close), headed if headed != "g" else "kg/m3"))
    return Question(
        f"The masses add up to about {plain(total, 3)}. Are they {asked}?",
        tuple(_mass_unit_answer(search, unit) for unit in units),
        tuple(column.index for column in columns),
    )


def _mass_unit_answer(search: Search, unit: str) -> Answer:
    sharing = [it for it, pick in zip(search.subjects, search.best.picks, strict=True) if pick.shares_unit]
    return Answer(answer_label(unit), units={it.columns[0].ref: unit for it in sharing})


def _about_subject(search: Search, at: int) -> Question | None:
    subject, pick, least = search.subjects[at], search.best.picks[at], search.cost(search.best)
    close = [it for total, it in search.ranked(search.best, at) if total < least + cost("close")]
    # A table to predict may hold odd mixes on purpose.
    rivals = [it for it in close if it.plain or not search.sample.is_for_prediction]
    rivals = [it for it in rivals if not (it.choice and search.sample.use(subject.columns[0]).chosen)]
    if pick.plain and not any(_differs(search, at, it) for it in rivals):
        return None
    ranked = [it for total, it in search.ranked(search.best, at, every=True) if total < np.inf]
    of_unit = all(
        (it.item, it.role) == (subject.candidates[0].item, subject.candidates[0].role) for it in close
    )
    offered: dict[tuple[str, str], Candidate] = {}
    for it in (pick, *ranked):  # every use in its best unit, and the use of the header in every unit
        if it.choice.startswith("ingredient:") and any(
            _takes_key_of(other, it) for other in offered.values()
        ):
            continue
        if it in close or not it.choice or (not of_unit and it.choice not in dict(offered.keys())):
            offered.setdefault((it.choice, it.unit), it)
    if not any(it.role in ("ignore", "id") for it in close):  # it comes last, where the user looks for it
        offered = {key: it for key, it in offered.items() if it.role not in ("ignore", "id")}
        offered["ignore", ""] = Candidate(role="ignore", choice="ignore")
    answers: dict[str, Answer] = {}
    for it in offered.values():
        answer = _answer(search, subject, it, of_unit)
        answers.setdefault(answer.label, answer)
    text = _text(search, subject, [pick, *(it for it in close if it is not pick)], of_unit)
    return Question(text, tuple(answers.values()), tuple(it.index for it in subject.columns))


def _takes_key_of(first: Candidate, second: Candidate) -> bool:
    """As "Sand" does, beside which "Fine aggregate" would say the same."""
    return bool(first.choice) and ":" not in first.choice and first.category == second.category != "fibre"


def _differs(search: Search, at: int, other: Candidate) -> bool:
    """Whether it would store other figures than the pick."""
    pick, changed = search.best.picks[at], search.best.with_picks({at: other})
    if (other.role, other.item) != (pick.role, pick.item):
        return True
    ours, theirs = (search.mixes(it).masses.get(at, it.picks[at].values) for it in (search.best, changed))
    return not np.allclose(ours, theirs, rtol=_SAME, equal_nan=True)


def _answer(search: Search, subject: Subject, pick: Candidate, of_unit: bool = False) -> Answer:
    use, refs = search.sample.use(subject.columns[0]), [column.ref for column in subject.columns]
    unit = search.best.mass_unit if pick.shares_unit else pick.unit
    own = search.sample.is_own(pick.item) if pick.item else False
    kept = f"ingredient:{use.category}" if use.category else use.role if own or not use.key else use.key
    if not pick.item:
        return Answer(_ROLES.get(pick.role, _ROLES["ignore"]), dict.fromkeys(refs, pick.choice or kept))
    units = dict.fromkeys(refs, unit or "ratio") if pick.values.size else {}
    if pick.category and unit in BULK_UNITS and not pick.shares_unit:  # or the other masses would follow it
        units = _mass_unit_answer(search, search.best.mass_unit).units | units
    if of_unit and not pick.choice:
        return Answer(answer_label(unit), units=units)
    named = bool(units) and not pick.shares_unit and unit != pick.item.unit
    label = f"{_name(search, pick)}, in {unit_label(unit)}" if named else _name(search, pick)
    return Answer(label, dict.fromkeys(refs, pick.choice or kept), units if named else {})


def _name(search: Search, pick: Candidate) -> str:
    item = pick.item
    if isinstance(item, Input) and item.category and item.key not in search.sample.base.fields:
        return category_choices()[item.addition_kind or item.category]
    return item.label if item and not search.sample.is_own(item) else _ROLES.get(pick.role, _ROLES["ignore"])


def _text(search: Search, subject: Subject, close: list[Candidate], of_unit: bool) -> str:
    column, headed = subject.columns[0], subject.candidates[0]
    title, typical = f"Column {column.letter} ({column.header})", plain(column.cells.typical, 4)
    if subject.finding is Finding.FOLLOWS_RESULT:
        return f"{title} follows the result almost exactly, as if it came from the same test. What is it?"
    if subject.finding is Finding.EXPLAINS_RESULT:
        return msg(
            "unrecognised_column", f"{title} is not recognised, but the result depends on it. What is it?"
        )
    if not headed.item and not column.cells.numeric:
        return f"{title} is not recognised. What is it?"
    if not headed.item:
        return f"{title} is not recognised, and is typically {typical}. What is it?"
    fact = f"{title} is typically {typical}. {_evidence(search, headed)}".strip()
    if not of_unit:
        uses = [it for it in (*close, headed) if it.role != "ignore"]
        names = list(dict.fromkeys(re.sub("^A ", "a ", in_sentence(_name(search, it))) for it in uses))[:3]
        return f"{fact} Is it {listed([*names, 'something else'][: max(len(names), 2)], 'or')}?"
    if column.unit == "%" and headed.category:
        return f"{title} is a percentage. Of what?"
    if not headed.plain and (written := column.unit or parse_header(column.header).remark):
        return f"{title} seems to be in '{written}', which is not known as its unit. What is it in?"
    units = [re.sub("^A ", "a ", in_sentence(answer_label(it.unit))) for it in (*close, headed)]
    return f"{fact} Is it {listed(list(dict.fromkeys(units))[:2], 'or')}?"


def _evidence(search: Search, headed: Candidate) -> str:
    """What speaks against the table as its headers are written, where one sentence can say it."""
    medians = search.mixes(search.as_headed).medians
    if headed.item and search.sample.name_of(headed.item) == STRENGTH and STRENGTH in medians:
        expected = search.mixes(search.best).medians.get(STRENGTH, medians[STRENGTH])
        return f"Mixes of this water/binder and age reach about {shown('MPa').text(expected)}."
    if (
        headed.category
        and "volume" in search.mixes(search.as_headed).scatters
        and ranges("mixes")["volume"].cost(medians.get("volume", np.nan)) > cost("close")
    ):
        return f"As their headers are written, the mixes fill {medians['volume']:.2f} m³."
    return ""
