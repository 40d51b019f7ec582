"""What becomes of a table in the hands of a user who takes the first answer to every question."""

from enum import Enum
from functools import reduce

import pytest

from app.importing import read
from app.importing.summary import summary
from core.common.errors import InputError
from core.importing.mapping import Choices


class Outcome(Enum):
    AT_ONCE = "right at once"
    BY_ANSWERS = "right by first answers"
    WRONG_BY_ANSWERS = "wrong by first answers"
    STUCK = "stuck"
    WRONG_IN_SILENCE = "wrong in silence"


RIGHT = (Outcome.AT_ONCE, Outcome.BY_ANSWERS)


def answered(source, material=None, choices=None):
    """The reading after the first answer to each question, and whether there was any."""
    choices, asked = choices or Choices(), False
    for _ in range(8):
        reading = read(source, material, choices, fresh=True)
        if not reading.mapping.questions:
            break
        firsts = [question.answers[0] for question in reading.mapping.questions]
        choices, asked = reduce(Choices.answered, firsts, choices), True
    return reading, asked


def figures(reading):
    """Means by key, and by total after a #; the role of each header after a ?; and counts."""
    found = summary(reading)
    return (
        {it["key"]: it["mean"] for it in found["stored"]}
        | {f"n {it['key']}": it["count"] for it in found["stored"]}
        | {f"#{name}": mass for name, mass in (found["totals"] or {}).items()}
        | {f"?{it['header']}": it["role"] for it in found["columns"]}
        | found["specimens"]
        | {"tests": found["tests"], "material": found["material"]}
    )


def misses(reading, expected, tolerance=1e-3):
    """`expected` has some of `figures`: None for one that must be absent, and a set for any of its
    members.
    """
    found = figures(reading)

    def agrees(key, figure):
        if figure is None or isinstance(figure, set):
            return found.get(key) in figure if figure else key not in found
        if isinstance(figure, str):
            return found.get(key) == figure
        return key in found and found[key] == pytest.approx(figure, rel=tolerance)

    return {key: found.get(key) for key, figure in expected.items() if not agrees(key, figure)}


def outcome(source, expected, material=None, tolerance=1e-3):
    """With the figures that are wrong, or with what stands in the way."""
    try:
        reading, asked = answered(source, material)
    except InputError as error:
        return Outcome.STUCK, str(error)
    if reading.problems():
        return Outcome.STUCK, reading.problems()
    if wrong := misses(reading, expected, tolerance):
        return Outcome.WRONG_BY_ANSWERS if asked else Outcome.WRONG_IN_SILENCE, wrong
    return Outcome.BY_ANSWERS if asked else Outcome.AT_ONCE, {}
