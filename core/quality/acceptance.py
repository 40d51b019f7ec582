"""One mix's tests against an acceptance code."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.codes.acceptance.rules import AcceptanceCode, Judgement
from core.records.tables import group_numbers


@dataclass(frozen=True, eq=False)
class Failure:
    rule: str
    rows: np.ndarray  # the ids of its tests, in order
    value: float  # MPa: the test, or the mean of the tests
    limit: float
    runs: int = 1  # how many overlapping runs it stands for; `value` is then that of the worst
    warning: bool = False  # the code does not judge this run, so it fails nothing


def judge_mix(tests: pd.DataFrame, code: AcceptanceCode) -> tuple[list[Failure], Judgement | None]:
    """The failures that end in the period, and the judgement under the latest specified strength.

    `tests` are one mix's at the specified age, in order, with `date`, `specified` and `in_period`. Those of
    each specified strength are judged apart, and so are those on each side of a long stop.
    """
    tests = tests[tests["in_period"]] if code.by_lot else tests
    failures, latest = [], None
    strengths, results, in_period = (tests[key].to_numpy() for key in ("specified", "result", "in_period"))
    stops = tests["date"].groupby(strengths).diff().dt.days.gt(code.longest_stop).groupby(strengths).cumsum()
    runs = group_numbers(tests["specified"], stops).to_numpy()
    for same in (runs == run for run in pd.unique(runs)):
        specified = strengths[same][0]
        ids, shown = tests.index.to_numpy()[same], in_period[same]
        judged = code.judge(results[same], float(specified))
        failures += [
            Failure(one.rule, ids[one.start : one.start + one.count], one.value, one.limit, 1, one.warning)
            for one in judged.breaches
            if shown[one.start + one.count - 1]
        ]
        if same[-1]:
            latest = judged
    return failures, latest


def joined(failures: Iterable[Failure]) -> list[Failure]:
    """With the overlapping runs that fail one rule made one failure."""
    spells: list[list[Failure]] = []
    for failure in failures:
        if spells and _continues(spells[-1][-1], failure):
            spells[-1].append(failure)
        else:
            spells.append([failure])
    return [_as_one(spell) if len(spell) > 1 else spell[0] for spell in spells]


def _continues(earlier: Failure, later: Failure) -> bool:
    return (earlier.rule, earlier.warning) == (later.rule, later.warning) and later.rows[0] in earlier.rows


def _as_one(spell: list[Failure]) -> Failure:
    worst = min(spell, key=lambda one: one.value - one.limit)
    return replace(worst, rows=pd.unique(np.concatenate([one.rows for one in spell])), runs=len(spell))
