"""A quality assessment as sentences and tables of text."""

from __future__ import annotations

import math
from collections.abc import Sequence

import pandas as pd

from core.codes.aci_214 import rating
from core.common import units
from core.common.cells import TextRows, cell, text_rows
from core.common.messages import msg
from core.common.text import counted, day_text, listed, names_text
from core.datasets.edits import row_number
from core.materials.specimens import specimen_text
from core.prediction.forecasts import MODEL_CURVE, PAIRS
from core.quality.acceptance import Failure
from core.quality.assessment import Quality
from core.quality.scope import EVERYTHING, Scope

MOST_ROWS = 500  # of a table on the page or on paper; JSON and Excel have them all
_BLANK = "–"
_BOUNDS = {"<": "under ", ">": "over "}


def chance_text(chance: float) -> str:
    if math.isnan(chance):
        return _BLANK
    return "under 1 %" if chance < 0.01 else "over 99 %" if chance > 0.99 else cell(100 * chance, 0, "%")


def sample_names(tests: pd.DataFrame, worded: bool = False) -> list[str]:
    """Each test's ticket, or else its row in the sheet. `worded` puts "ticket" before a ticket."""
    rows = tests["sheet_row"].fillna(pd.Series(row_number(tests.index), tests.index))
    return [
        (f"ticket {sample}" if worded else sample) if isinstance(sample, str) else f"row {row:.0f}"
        for sample, row in zip(tests["sample"].tolist(), rows.tolist(), strict=True)
    ]


def dated_names(tests: pd.DataFrame, latest: pd.Timestamp, worded: bool = False) -> list[str]:
    """Each test's ticket with its day of casting, and with its age if it was late."""
    found = []
    for name, cast, late, age in zip(
        sample_names(tests, worded), *(tests[it] for it in ("cast", "late", "tested_at")), strict=True
    ):
        remarks = [day_text(cast, latest)] if pd.notna(cast) else []
        remarks += [f"late, at {units.duration(age)}"] if late else []
        found.append(f"{name} ({', '.join(remarks)})" if remarks else name)
    return found


def week_text(quality: Quality) -> str:
    """How many tests are new, by which code they are judged, and how many results are not."""
    tests = quality.tests[quality.tests["in_period"]]
    if quality.dated:
        count = len(quality.this_week(tests))
        size = f"{counted(count, 'test')} came in the week to {day_text(quality.last_tested)}"
    else:
        size = f"The record has {counted(len(tests), 'test')}"
    left_out = f" Not judged in the period: {len(quality.not_judged):,}." if len(quality.not_judged) else ""
    return f"{size}. The code is {quality.code.label}.{left_out}"


def period_text(quality: Quality) -> str:
    tests = quality.tests[quality.tests["in_period"]]
    size = f"{counted(len(tests), 'test')} of {counted(tests['mix'].nunique(), 'mix', 'mixes')}"
    size += f" at {len(quality.plants)} plants" if quality.plants else ""
    if tests["date"].isna().all():
        return size
    return f"{size}, cast from {day_text(tests['date'].min())} to {day_text(tests['date'].max())}"


def mix_names(quality: Quality, table: pd.DataFrame) -> list[str]:
    """Each row's mix, with its plant where there are several."""
    return [
        quality.name(Scope(*it)) if it[0] else it[1] or _BLANK
        for it in zip(table["mix"], table["plant"], strict=True)
    ]


def basis_text(quality: Quality, system: units.System) -> str:
    """The unit, age and specimen of the strengths in the table of mixes."""
    unit = units.shown(quality.output.unit, system).label or "the sheet's unit"
    specimens = sorted({specimen_text(one.specimen, system) for one in quality.mixes if one.specimen})
    basis = f"Strengths are in {unit} at {units.duration(quality.settings.age)}"
    return f"{basis}, on {listed(specimens)}." if specimens else f"{basis}."


def notes(quality: Quality) -> list[str]:
    """What the assessment had to assume or leave out."""
    tests, dataset, found = quality.tests, quality.dataset, []
    if not any(item.key == "age" for item in dataset.inputs_for(quality.output.key)):
        found.append(
            msg(
                "tests_without_ages",
                "The data has no ages, "
                f"so each test counts as one at {units.duration(quality.settings.age)}.",
            )
        )
    if not quality.dated:
        found.append(
            msg(
                "tests_without_dates",
                "The data has no dates, so tests are judged in row order and no shift is looked for.",
            )
        )
    elif len(undated := tests[tests["date"].isna()]):
        found.append(
            msg(
                "dates_missing",
                f"The date of {names_text(sample_names(undated, worded=True))} is missing. "
                "Such tests are judged as the earliest, and are not drawn.",
            )
        )
    shown = tests[tests["in_period"]]
    if len(late := shown[shown["late"]]):
        found.append(
            msg(
                "late_tests_judged",
                f"{counted(len(late), 'test was', 'tests were')} made late and judged all the same: "
                f"{names_text(dated_names(late.iloc[::-1], quality.latest))}.",
            )
        )
    for (specimen, factor), _ in shown[shown["factor"] != 1].groupby(["tested_on", "factor"]):
        found.append(
            msg(
                "size_factor",
                f"Results on {specimen_text(specimen)} are multiplied by {factor:g}, "
                f"as {quality.code.label} asks.",
            )
        )
    if len(bounds := shown[shown["bound"].notna()]):
        found.append(
            msg(
                "bound_counted",
                "A result that is only a bound counts at that bound: "
                f"{names_text(sample_names(bounds, True))}.",
            )
        )
    if not all(one.specimen for one in quality.mixes):
        found.append(
            msg(
                "specimen_unknown",
                "The specimen is unknown: "
                "check that each specified strength is for the kind that was tested.",
            )
        )
    shape = quality.code.shape
    if shape and any(one.judgement and one.specimen and shape not in one.specimen for one in quality.mixes):
        found.append(
            msg(
                "code_for_other_specimen",
                f"{quality.code.label} is written for {shape}s. The results are judged as they were tested.",
            )
        )
    return found


def mix_rows(quality: Quality, system: units.System) -> TextRows:
    unit = units.shown(quality.output.unit, system)
    header = [
        "Mix",
        *(["Plant"] if quality.plants else []),
        "Status",
        "Tests",
        "Mean",
        "SD",
        "Specified",
        *(["Now"] if quality.dated else []),
    ]
    rows = []
    for one in quality.mixes:
        figures = one.mean, one.sd, one.specified, one.today.mean if one.today else math.nan
        cells = [one.mix, *_plant(quality, one.plant), one.status.value, cell(one.tests)]
        cells += [_number(unit, value) for value in figures]
        rows.append(cells[: len(header)])
    return header, rows


def mix_text(quality: Quality, scope: Scope, system: units.System) -> str:
    """What to expect of a mix, and how well its specimens agree. For all mixes, the latter alone."""
    unit, lines = units.shown(quality.output.unit, system), []
    today = quality.mix(scope).today if scope.mix else None
    if today and math.isfinite(today.low):
        when = f" as of {day_text(pd.Timestamp(today.date))}" if today.date else ""
        lines.append(
            f"The next test of {quality.name(scope)} is expected at {unit.text(today.mean)}{when} "
            f"(90 % interval: {unit.number(today.low)} to {unit.number(today.high)})."
        )
    shown = scope.of(quality.tests[quality.tests["in_period"]])
    variation = quality.mix(scope).variation if scope.mix else shown["variation"].mean()
    if math.isfinite(variation):
        lines.append(f"The specimens of a test vary by {variation:.1f} %, which is {rating(variation)}.")
    return " ".join(lines)


def failures_of(quality: Quality, scope: Scope = EVERYTHING) -> list[tuple[Scope, Failure]]:
    """Each failure with its mix, latest first, and then the warnings. Overlapping runs are one."""
    found = [
        (one.scope, it) for one in quality.mixes if scope.covers(one.mix, one.plant) for it in one.spells
    ]
    places = quality.tests.index.get_indexer([failure.rows[-1] for _, failure in found])
    return sorted((found[at] for at in (-places).argsort(kind="stable")), key=lambda it: it[1].warning)


def rule_text(quality: Quality, failure: Failure) -> str:
    """The rule without its code, as in "mean of three"."""
    return failure.rule.removeprefix(quality.code.label).lstrip(", ")


def failure_rows(
    quality: Quality, failures: Sequence[tuple[Scope, Failure]], system: units.System, tickets: int = 6
) -> TextRows:
    unit, rows = units.shown(quality.output.unit, system), []
    named = quality.tests.loc[list({row for _, failure in failures for row in failure.rows.tolist()})]
    names = dict(zip(named.index, dated_names(named, quality.latest), strict=True))
    for scope, failure in failures:
        rule = rule_text(quality, failure)
        rule = f"Warning: {rule}" if failure.warning else capitalised(rule)
        rule += f", {failure.runs:,} runs" if failure.runs > 1 else ""
        samples = names_text([names[row] for row in failure.rows.tolist()], tickets)
        rows.append(
            [quality.name(scope), rule, unit.number(failure.value), unit.number(failure.limit), samples]
        )
    return [
        "Mix",
        "Rule",
        unit.titled("Result"),
        unit.titled("Limit"),
        "Tickets, and when they were cast",
    ], rows


def forecasts_of(quality: Quality, scope: Scope = EVERYTHING) -> pd.DataFrame:
    """The likeliest to fail first, and then the latest."""
    found = scope.of(quality.forecasts)
    return found.iloc[::-1].sort_values(["recent", "chance_of_failing"], ascending=False, kind="stable")


def forecast_rows(quality: Quality, forecasts: pd.DataFrame, system: units.System) -> TextRows:
    unit = units.shown(quality.output.unit, system)
    columns: dict[str, Sequence[str]] = {
        "Ticket": sample_names(forecasts),
        "Mix": mix_names(quality, forecasts),
        "Cast": dates_text(forecasts["cast"]),
        "Chance of failing": [chance_text(chance) for chance in forecasts["chance_of_failing"]],
        "Specified": [_number(unit, value) for value in forecasts["specified"]],
        "Forecast": [unit.number(value) for value in forecasts["predicted"]],
        "90 % interval": [
            f"{unit.number(one.low)}–{unit.number(one.high)}" for one in forecasts.itertuples()
        ],
        "Early result": [
            f"{unit.number(one.early)} at {units.duration(one.tested_at)}" for one in forecasts.itertuples()
        ],
    }
    return text_rows(columns)


def forecast_basis(forecasts: pd.DataFrame, age: float) -> str:
    """What the forecasts from each early age rest on."""
    lines = []
    for early, basis, pairs in forecasts[["age", "basis", "pairs"]].drop_duplicates().head(4).to_numpy():
        ages = f"{units.plain(early, 3)} and {units.duration(age)}"
        if basis == PAIRS:
            lines.append(f"Learned from {counted(int(pairs), 'load')} tested at both {ages}.")
        else:
            curve = (
                "the model's age curve" if basis == MODEL_CURVE else "the standard age curve of Eurocode 2"
            )
            lines.append(
                f"Too few loads were tested at both {ages} ({pairs:.0f}), so the forecast follows {curve} "
                "and is rough."
            )
    return " ".join(lines)


def result_text(test: pd.Series, unit: units.Unit) -> str:
    result = f"{_BOUNDS.get(test['bound'], '')}{unit.text(test['result'])}"
    return f"{result} at {units.duration(test['tested_at'])}{', late' if test['late'] else ''}"


def load_text(quality: Quality, row_id: int, system: units.System) -> tuple[str, str]:
    """A headline for the load that a test is of, and its results and batch weights."""
    tests, unit = quality.tests, units.shown(quality.output.unit, system)
    own = tests[tests["load"] == tests.at[row_id, "load"]].sort_values("age")
    name, date = sample_names(tests.loc[[row_id]], worded=True)[0], tests.at[row_id, "cast"]
    cast = [f"cast on {day_text(date)}"] if pd.notna(date) else []
    results = [
        result_text(test, unit)
        + (f" (range {unit.difference(test['range'])})" if math.isfinite(test["range"]) else "")
        for _, test in own.iterrows()
    ]
    for cured in quality.field_cured[quality.field_cured["test"].isin(own.index)].itertuples():
        results.append(f"field-cured {unit.text(cured.field)} at {units.duration(cured.age)}")
    for load in quality.forecasts[quality.forecasts.index.isin(own.index)].itertuples():
        results.append(
            f"forecast {unit.number(load.predicted)} ({unit.number(load.low)} to {unit.number(load.high)})"
        )
    row, others = quality.dataset.rows.loc[own.index].bfill().iloc[0], []
    for item in (*quality.dataset.inputs, *quality.dataset.outputs):
        value = row[item.key]
        if item.key not in ("age", "specimen", quality.output.key) and pd.notna(value) and value != 0:
            own_unit = units.shown(item.unit, system)
            shown = (
                value if isinstance(value, str) else own_unit.after(units.plain(own_unit.from_si(value), 3))
            )
            others.append(f"{item.label} {shown}")
    headline = ", ".join([capitalised(name), *mix_names(quality, own[:1]), *cast])
    return f"{headline}: {', '.join(results)}", " · ".join(part.replace(" ", "\u00a0") for part in others)


def failure_text(quality: Quality, scope: Scope, failure: Failure, system: units.System) -> tuple[str, str]:
    """A headline for a failure, and its tickets with their dates."""
    unit, tests = units.shown(quality.output.unit, system), quality.tests.loc[failure.rows]
    figures = f"{unit.text(failure.value)} against {unit.number(failure.limit)}"
    verdict = "has an overlapping run that is short of" if failure.warning else "fails"
    return f"{quality.name(scope)} {verdict} {failure.rule}: {figures}", names_text(
        dated_names(tests, quality.latest), 20
    )


def dates_text(dates: pd.Series) -> list[str]:
    return dates.dt.strftime("%Y-%m-%d").fillna(_BLANK).tolist()


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves a mix code in the rest of the text as it is."""
    return text[0].upper() + text[1:]


def _plant(quality: Quality, plant: str) -> list[str]:
    return [plant or _BLANK] if quality.plants else []


def _number(unit: units.Unit, value: float) -> str:
    return unit.number(value) if math.isfinite(value) else _BLANK
