"""What needs attention in a plant's records, most urgent first."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from app.quality.causes import main_cause, reason_text
from app.quality.left_out import field_cured_of
from app.quality.text import (
    capitalised,
    chance_text,
    dated_names,
    failures_of,
    mix_names,
    result_text,
    sample_names,
)
from core.codes.aci_214 import RATINGS
from core.common import units
from core.common.messages import msg
from core.common.text import counted, day_text, names_text
from core.quality.assessment import RECENT, Quality, Status
from core.quality.not_judged import Why, not_judged_text, with_identity
from core.quality.scope import EVERYTHING, Scope
from core.quality.shifts import Shift
from core.records.columns import MEASURE, RESULT
from core.records.tables import numbers, texts

MARKS = {"error": "✕", "warning": "▲", "note": "●", "good": "✓"}  # by role
_LOW_LEVEL = 0.95  # of the record's average
_MOST_SHIFTS = _MOST_LOADS = 3
_MOST_NAMED = 8  # tickets in one line
_NOTICEABLE = 0.03  # a change of level
_URGENT = (Status.FAILS, Status.LOAD_AT_RISK)
_TO_MEND = (Why.WAITING, Why.UNREAD, Why.DOUBTED)


@dataclass(frozen=True)
class Point:
    """`role` is error, warning, note or good. `shows` is what backs it: a chart's or a table's key."""

    role: str
    headline: str
    detail: str = ""
    shows: str = ""
    scope: Scope = EVERYTHING  # the mix or plant to show
    row: int | None = None  # the id of the test to select


def attention(quality: Quality, system: units.System) -> list[Point]:
    found = [
        *_failures(quality, system),
        *_shifts(quality),
        *_loads_at_risk(quality, system),
        *_drift(quality),
    ]
    found += _low_results(quality, system, {point.row for point in found})
    found += [*_thin_margins(quality), *_doubted(quality), *_misdated(quality), *_field_curing(quality)]
    found += [*_testing(quality), *_corrected(quality, system), *_unjudged(quality)]
    order = ("error", "warning", "note")
    found.sort(key=lambda point: order.index(point.role))
    judged = [one for one in quality.mixes if one.judgement]
    if not judged or any(point.role != "note" for point in found):
        return found or [Point("note", "No change of strength was found.")]
    recent = " in the last 90 days" if any(one.failures for one in judged) else ""
    detail = f"No test{recent} fails {quality.code.label}, and no load is at risk."
    everything = quality.not_judged.empty and all(
        one.status is not Status.UNSPECIFIED for one in quality.mixes
    )
    headline = "Nothing needs attention." if everything else "The tests that were judged need no attention."
    return [Point("good", headline, detail), *found]


def answer(quality: Quality, points: Sequence[Point]) -> str:
    """The page's and the report's first line."""
    count = sum(point.role in ("error", "warning") for point in points)
    if not count:
        return points[0].headline.removesuffix(".")
    return f"{counted(count, 'thing needs', 'things need')} attention{' this week' if quality.dated else ''}"


def shift_headline(quality: Quality, shift: Shift) -> str:
    where = names_text(shift.mixes) if shift.mixes else "all mixes"
    if not shift.mixes and quality.tests["mix"].nunique() == 1:
        where = quality.tests["mix"].iloc[0]
    if quality.tests["plant"].nunique() > 1:
        where += " at all plants" if shift.plant is None else f" at {shift.plant or 'an unknown plant'}"
    size, since = f"{100 * abs(shift.change):.0f} %", day_text(shift.since, quality.latest)
    return f"{'Down' if shift.change < 0 else 'Up'} {size} since about {since}, in {where}."


def _failures(quality: Quality, system: units.System) -> list[Point]:
    found, unit = [], units.shown(quality.output.unit, system)
    for status, role, one_mix, several in (
        (Status.FAILS, "error", "{} fails {}.", "{} fail {}."),
        (
            Status.SHORT_RUN,
            "warning",
            "{} has a run of tests close to failing {}.",
            "{} have runs close to failing {}.",
        ),
        (Status.FAILED_EARLIER, "note", "{} failed {} over 90 days ago.", "{} failed {} over 90 days ago."),
    ):
        if scopes := [one.scope for one in quality.mixes if one.status is status]:
            headline = (several if scopes[1:] else one_mix).format(
                _mixes_text(quality, scopes), quality.code.label
            )
            warned = status is Status.SHORT_RUN
            short = [it for scope, it in failures_of(quality) if scope in scopes and it.warning == warned]
            latest = next((it for it in short if len(it.rows) == 1 and it.rows[0] in short[0].rows), short[0])
            tests = quality.tests.loc[latest.rows]
            names, lowest = names_text(dated_names(tests, quality.latest, True), 3), tests["result"].idxmin()
            side = "under " if tests["bound"].eq("<").any() else ""
            detail = (
                f"{capitalised(names)} {'average' if len(tests) > 1 else 'gave'} "
                f"{side}{unit.text(latest.value)} "
                f"against a limit of {unit.number(latest.limit)}."
            )
            if len(tests) == 1 and role != "note":
                detail = f"{detail} {reason_text(quality, lowest, system)}".strip()
            found.append(Point(role, headline, detail, "strength", _scope(tests.iloc[0]), int(lowest)))
    return found


def _loads_at_risk(quality: Quality, system: units.System) -> list[Point]:
    loads, unit, found = quality.at_risk, units.shown(quality.output.unit, system), []
    age, shown = units.duration(quality.settings.age), loads.head(_MOST_LOADS)
    for (row, load), name in zip(shown.iterrows(), _load_names(quality, shown), strict=True):
        detail = (
            f"The forecast is {unit.text(load['predicted'])}, and the chance of a result under "
            f"{unit.number(load['specified'])} is {chance_text(load['chance_of_failing'])}. "
            f"It gave {result_text(quality.tests.loc[row], unit)}. {reason_text(quality, row, system)}"
        )
        role = "error" if load["chance_of_failing"] >= 0.5 else "warning"
        headline = _with_cause(f"{name} may fail at {age}", quality, row)
        found.append(Point(role, headline, detail.strip(), "strength", _scope(load), row))
    if len(rest := loads[_MOST_LOADS:]):
        headline = f"{counted(len(rest), 'more load')} may fail at {age}."
        found.append(Point("warning", headline, _causes_text(quality, rest), "forecasts"))
    return found


def _low_results(quality: Quality, system: units.System, told: set[int | None]) -> list[Point]:
    """This week's, the furthest under its specified strength first. One that still meets it is a note."""
    tests, unit, found = quality.low_results, units.shown(quality.output.unit, system), []
    tests = quality.this_week(tests[~tests.index.isin(told)]) if quality.dated else tests[:0]
    tests = tests.loc[(tests["result"] / tests["specified"]).sort_values(kind="stable").index]
    shown = tests.head(_MOST_LOADS)
    for (row, test), name in zip(shown.iterrows(), _load_names(quality, shown), strict=True):
        short = test["result"] < test["specified"]
        against = unit.number(test["specified"] if short else quality.accounts.at[row, "usual"])
        detail = (
            f"It gave {unit.text(test['result'])} against the {'specified' if short else 'usual'} {against}."
        )
        detail = f"{detail} {reason_text(quality, row, system)}".strip()
        role = "warning" if short else "note"
        found.append(
            Point(role, _with_cause(f"{name} broke low", quality, row), detail, "strength", _scope(test), row)
        )
    if len(rest := tests[_MOST_LOADS:]):
        role = "warning" if (rest["result"] < rest["specified"]).any() else "note"
        headline = f"{counted(len(rest), 'more load')} broke low this week."
        found.append(Point(role, headline, _causes_text(quality, rest), "low_results"))
    return [] if quality.dataset.provenance.simulated else found


def _with_cause(headline: str, quality: Quality, row_id: int) -> str:
    cause = main_cause(quality, row_id)
    return f"{headline}: {cause.lower()}." if cause else f"{headline}."


def _causes_text(quality: Quality, tests: pd.DataFrame) -> str:
    """The first tickets, each with its main cause."""
    first = tests.head(_MOST_NAMED)
    names = [
        f"{name} ({cause.lower()})" if (cause := main_cause(quality, row)) else name
        for row, name in zip(first.index, sample_names(first, worded=True), strict=True)
    ]
    return f"{capitalised(names_text([*names, *[''] * (len(tests) - len(first))], _MOST_NAMED))}."


def _mixes_text(quality: Quality, scopes: Sequence[Scope]) -> str:
    """A plant that they all share is named once."""
    *others, last = scopes
    shared = all(it.plant == last.plant for it in others) and len(scopes) <= _MOST_LOADS + 1
    return names_text([*(it.mix if shared else quality.name(it) for it in others), quality.name(last)])


def _load_names(quality: Quality, tests: pd.DataFrame) -> list[str]:
    names = zip(sample_names(tests, worded=True), mix_names(quality, tests), strict=True)
    return [f"{capitalised(ticket)} ({mix})" for ticket, mix in names]


def _scope(test: pd.Series) -> Scope:
    return Scope(test["mix"], test["plant"])


def _shifts(quality: Quality) -> list[Point]:
    """The latest few, largest first. A fall is a warning while it is recent, or strength is still down.

    Where its mixes fail or may fail, it is an error, and so stands above the loads that it explains.
    """
    found = []
    by_plant = {it.plant: [one for one in quality.shifts if one.plant == it.plant] for it in quality.shifts}
    for shift in sorted(
        (it for own in by_plant.values() for it in own[-_MOST_SHIFTS:]), key=lambda one: -abs(one.change)
    ):
        age, signalled = units.plain(shift.age), day_text(shift.signalled, quality.latest)
        detail, now = f"The {age}-day results showed it on {signalled}.", shift.change
        if quality.latest - shift.since > RECENT:
            now = _change_until_now(quality, shift)
            side = "under" if now < 0 else "over"
            if abs(now) < _NOTICEABLE:
                detail += " The latest results are back at the earlier average."
            else:
                detail += f" The latest results are {100 * abs(now):.0f} % {side} the earlier average."
        role = "warning" if shift.change < 0 and now <= -_NOTICEABLE else "note"
        if role == "warning" and any(
            it.status in _URGENT and shift.concerns(it.scope) for it in quality.mixes
        ):
            role = "error"
        scopes = [one.scope for one in quality.mixes if len(shift.mixes) == 1 and shift.concerns(one.scope)]
        scope = scopes[0] if len(scopes) == 1 else Scope(plant=shift.plant)
        found.append(Point(role, shift_headline(quality, shift), detail, "strength", scope))
    return found


def _change_until_now(quality: Quality, shift: Shift) -> float:
    """The level of the last 15 days of casting over that of the year before a shift, less 1."""
    tests = Scope(plant=shift.plant).of(quality.tests.dropna(subset="ratio"))
    tests = tests[tests["mix"].isin(shift.mixes)] if shift.mixes else tests
    days = (tests["date"] - shift.since).dt.days
    latest = days.isin(days[days >= 0].drop_duplicates().tail(15))
    before = days.between(days[days < 0].max() - 365, -1)
    return float(tests["ratio"][latest].mean() / tests["ratio"][before].mean() - 1)


def _drift(quality: Quality) -> list[Point]:
    found = []
    for plant, level in quality.levels.items():
        scope = Scope(plant=plant if quality.plants else None)
        if level < _LOW_LEVEL and not any(it.change < 0 and it.concerns(scope) for it in quality.shifts):
            where = f" at {plant}" if len(quality.levels) > 1 else ""
            headline = f"Strength{where} has drifted to {100 * (1 - level):.0f} % under its average."
            found.append(Point("warning", headline, "No sudden change was found.", "strength", scope))
    return found


def _recent(quality: Quality, table: pd.DataFrame) -> pd.DataFrame:
    return table[~(table["date"] < quality.latest - RECENT)]


def _doubted(quality: Quality) -> list[Point]:
    tests = _recent(quality, quality.tests[quality.tests["in_period"] & quality.tests["doubt"].notna()])
    if tests.empty:
        return []
    headline = msg(
        "check_low_result",
        f"Check the low result of {names_text(list(dict.fromkeys(sample_names(tests, worded=True))))}.",
    )
    detail = f"{tests['doubt'].iloc[-1]} It is judged as it stands until you correct or void it."
    return [Point("warning", headline, detail, "specimens")]


def _corrected(quality: Quality, system: units.System) -> list[Point]:
    """A verdict that rests on a figure typed by hand says so."""
    record, unit = quality.dataset.record, units.shown(quality.output.unit, system)
    if record is None or (made := record.corrections_of("specimens", RESULT).set_index("row")).empty:
        return []
    specimens = record.current_specimens.loc[made.index]
    loads = with_identity(specimens, record)
    shown = texts(specimens, MEASURE).eq(quality.output.key) & ~(
        texts(loads, "date") < quality.settings.since
    )
    shown &= texts(loads, "mix").isin(quality.settings.mixes) | (not quality.settings.mixes)
    before = numbers(record.specimens, RESULT)
    changes = [
        f"{name} from {unit.number(before[at]) if pd.notna(before[at]) else 'no figure'} "
        f"to {unit.text(specimens[RESULT][at])}"
        + (f" ({why})" if pd.notna(why := texts(made, "reason")[at]) else "")
        for at, name in zip(loads.index[shown], sample_names(loads[shown], True), strict=True)
    ]
    headline = f"{counted(len(changes), 'result was', 'results were')} corrected by hand."
    return (
        [Point("note", headline, f"They count as corrected: {names_text(changes, 10)}.", "specimens")]
        if changes
        else []
    )


def _misdated(quality: Quality) -> list[Point]:
    tests = quality.tests[quality.tests["in_period"]].drop_duplicates("load")
    tests = tests[tests.index.isin(quality.dataset.likelier_dates.index)]
    if tests.empty:
        return []
    names = [
        f"{it} ({day_text(day)})" for it, day in zip(sample_names(tests, True), tests["cast"], strict=True)
    ]
    detail = (
        "It breaks the run of the tickets, or lies in the future. The load is judged in the place of its "
        "ticket. Correct the date on the Data page."
    )
    return [Point("warning", msg("check_date", f"Check the date of {names_text(names, 3)}."), detail)]


def _field_curing(quality: Quality) -> list[Point]:
    found = _recent(quality, field_cured_of(quality))
    found = found[(found["age"] == quality.settings.age) & found["adequate"].eq(False)]
    if found.empty:
        return []
    headline = f"The curing on site was not adequate for {counted(len(found), 'load')} of the last 90 days."
    detail = (
        "Field-cured specimens are under 85 % of their companions: "
        f"{names_text(sample_names(found, True), 3)}."
    )
    return [Point("warning", headline, detail, "field_cured")]


def _thin_margins(quality: Quality) -> list[Point]:
    mixes = [one for one in quality.mixes if one.status is Status.THIN_MARGIN]
    if not mixes:
        return []
    headline = f"The margin is thin in {_mixes_text(quality, [one.scope for one in mixes])}."
    detail = "At today's level, over one test in ten will be under the specified strength."
    return [Point("warning", headline, detail, "strength", mixes[0].scope)]


def _testing(quality: Quality) -> list[Point]:
    latest = quality.tests.loc[quality.tests["in_period"], "variation"].dropna().tail(30)
    if len(latest) < 10 or latest.mean() <= RATINGS["good"]:
        return []
    detail = (
        f"They vary by {latest.mean():.1f} % in the last {len(latest)} tests, and {RATINGS['good']:g} % is "
        "still good. Check how they are made, cured and crushed."
    )
    return [Point("warning", "The specimens of one test disagree.", detail, "scatter")]


def _unjudged(quality: Quality) -> list[Point]:
    found, age = [], units.duration(quality.settings.age)
    if not any(one.tests for one in quality.mixes):
        found.append(
            Point("note", f"There is no result at {age} yet.", "Only those are judged.", "forecasts")
        )
    if names := list(dict.fromkeys(one.mix for one in quality.mixes if one.status is Status.UNSPECIFIED)):
        which = "any mix" if len(names) == len({one.mix for one in quality.mixes}) > 1 else names_text(names)
        detail = "Acceptance and the chance of failing need it."
        found.append(Point("note", f"There is no specified strength for {which}.", detail, "specified"))
    if len(entries := quality.not_judged):
        role = "warning" if _recent(quality, entries)["why"].isin(_TO_MEND).any() else "note"
        found.append(Point(role, f"Not judged: {not_judged_text(entries)}.", "", "not_judged"))
    return found
