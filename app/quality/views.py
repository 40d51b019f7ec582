"""All that the Quality page shows of one mix, or of all."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from app.quality import causes, left_out, text
from core.common import units
from core.common.cells import TextRows
from core.common.errors import InputError
from core.common.messages import msg
from core.quality.acceptance import Failure
from core.quality.assessment import Quality
from core.quality.control_charts import CHARTS, ControlChart
from core.quality.not_judged import not_judged_text
from core.quality.scope import Scope


@dataclass(frozen=True)
class Listing:
    table: TextRows
    row_ids: list[int]  # of a test, or of a specimen that is in none, for each line
    count: int  # of all lines, shown or not
    remark: str
    failures: Sequence[tuple[Scope, Failure]] = ()  # for each line, where it lists failures


@dataclass(frozen=True, eq=False)
class MixView:
    quality: Quality
    scope: Scope
    system: units.System
    summary: str
    charts: dict[str, ControlChart | str]  # by name: the chart, or why there is none
    listings: dict[str, Listing]


def mix_view(quality: Quality, scope: Scope, system: units.System) -> MixView:
    charts: dict[str, ControlChart | str] = {}
    for name, make in CHARTS.items():
        try:
            charts[name] = make(quality, scope, system)
        except InputError as error:
            charts[name] = str(error)
    listings = {
        "acceptance": _failures(quality, scope, system),
        "low_results": _low_results(quality, scope, system),
        "forecasts": _forecasts(quality, scope, system),
        "not_judged": _not_judged(quality, scope),
        "field_cured": _field_cured(quality, scope, system),
    }
    return MixView(quality, scope, system, text.mix_text(quality, scope, system), charts, listings)


def _failures(quality: Quality, scope: Scope, system: units.System) -> Listing:
    failures, code = text.failures_of(quality, scope), quality.code
    shown, remark = failures[: text.MOST_ROWS], f"{code.label}: {code.summary}"
    if quality.dataset.provenance.simulated:
        remark = msg("simulated_no_verdict", "Simulated data gets no verdict.")
    elif not any(one.judgement for one in quality.mixes if scope.covers(one.mix, one.plant)):
        remark = msg(
            "nothing_judged",
            "Nothing was judged. That needs a specified strength, and results at the specified age.",
        )
    elif all(failure.warning for _, failure in failures):
        remark = msg("no_test_fails", f"No test that was judged fails. {remark}")
    ids = [int(failure.rows[-1]) for _, failure in shown]
    table = text.failure_rows(quality, shown, system, tickets=3)
    return Listing(table, ids, len(failures), _noted(remark, len(failures)), shown)


def _low_results(quality: Quality, scope: Scope, system: units.System) -> Listing:
    tests = scope.of(quality.low_results)
    shown = tests.head(text.MOST_ROWS)
    remark = "A result is low if it is under the specified strength, or 2.5 SD under its mix's level."
    table = causes.low_rows(quality, shown, system)
    return Listing(table, shown.index.tolist(), len(tests), _noted(remark, len(tests)))


def _forecasts(quality: Quality, scope: Scope, system: units.System) -> Listing:
    forecasts, age = text.forecasts_of(quality, scope), quality.settings.age
    shown = forecasts.head(text.MOST_ROWS)
    remark = f"{text.forecast_basis(forecasts, age)} Failing means a result under the specified strength."
    if forecasts.empty:
        remark = msg(
            "no_load_waiting",
            f"No load has an early result and is still waiting for one at {units.duration(age)}.",
        )
    table = text.forecast_rows(quality, shown, system)
    return Listing(table, shown.index.tolist(), len(forecasts), _noted(remark, len(forecasts)))


def _not_judged(quality: Quality, scope: Scope) -> Listing:
    entries = left_out.not_judged_of(quality, scope)
    shown, remark = entries.head(text.MOST_ROWS), f"Not judged: {not_judged_text(entries)}."
    table = left_out.not_judged_rows(quality, shown)
    return Listing(table, shown.index.tolist(), len(entries), _noted(remark, len(entries)))


def _field_cured(quality: Quality, scope: Scope, system: units.System) -> Listing:
    found = left_out.field_cured_of(quality, scope)
    shown = found.head(text.MOST_ROWS)
    table = left_out.field_cured_rows(quality, shown, system)
    ids = shown["test"].fillna(shown.index.to_series()).astype(int).tolist()
    return Listing(table, ids, len(found), _noted(left_out.FIELD_CURING_RULE, len(found)))


def _noted(remark: str, count: int) -> str:
    if count <= text.MOST_ROWS:
        return remark
    return msg(
        "first_rows_only", f"{remark} These are the first {text.MOST_ROWS}; the Excel report has them all."
    )
