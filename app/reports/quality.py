"""The quality report of a plant's records."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from app.methods.paragraphs import Methods, data_methods
from app.quality import causes, left_out, text
from app.quality.attention import MARKS, answer, attention, shift_headline
from app.quality.plain_values import quality_values
from app.reports.blocks import (
    Answer,
    Block,
    Figures,
    Heading,
    Paragraph,
    Report,
    TableBlock,
    data_blocks,
    dated,
)
from app.reports.save import save_report
from core.common import units
from core.common.errors import InputError
from core.common.messages import msg
from core.common.progress import Progress
from core.common.text import day_text
from core.figures.control import control_figure
from core.materials.specimens import specimen_text
from core.quality.assessment import Quality
from core.quality.control_charts import ControlChart, cusum_chart, scatter_chart, strength_chart
from core.quality.not_judged import not_judged_text
from core.quality.scope import EVERYTHING, Scope

_CHARTED_MIXES = 12
_PRINTED_FIELD_TESTS = 30
_PRINTED_ROWS = 100
_WEEK_POINTS, _WEEK_MIXES, _WEEK_ROWS = 8, 12, 5  # what two pages hold
_STRENGTH_LABELS = {
    "mean": "Mean",
    "sd": "Standard deviation",
    "specified": "Specified",
    "margin": "Margin",
    "now": "Mean now",
    "now_low": "Mean now, low",
    "now_high": "Mean now, high",
    "value": "Result",
    "limit": "Limit",
    "early_result": "Early result",
    "predicted": "Forecast",
    "field": "Field-cured",
    "companions": "Standard-cured",
    "low": "90 % interval, low",
    "high": "90 % interval, high",
    "result": "Result",
    "usual": "Usual result",
    "unexplained": "Unexplained",
    **causes.LABELS,
}
_OTHER_LABELS = {  # any other key is plain words
    "within_test_percent": "Variation within a test (%)",
    "change_percent": "Change (%)",
    "signalled": "Signalled on",
    "text": "Shift",
    "sheet_row": "Row in the sheet",
    "date": "Cast",
    "dates": "Cast",
    "late": "Tested late",
    "age": "Age (d)",
    "adequate": "Curing adequate",
    "early_age": "Early age (d)",
    "chance_of_failing": "Chance of failing (%)",
}
_METHODS = (
    "The effects of a load's air, water, binder and temperature start from the strength curve, and are "
    "corrected by comparing loads of one mix in one fortnight. Each result, after allowing for air and "
    "temperature, is taken as a share of the average of its mix at its age, and the mixes are pooled. A "
    "shift is signalled when the latest days differ from those before them by more than chance and slow "
    "drift explain. A forecast is a regression on the early result, the proportions and the mix code, "
    "learned from the loads that were tested at both ages, with its interval from held-out errors. The "
    "chance of failing is the chance of a result under the specified strength. The limits of the codes are "
    "taken from secondary sources: check them against your own copy before you reject concrete."
)


def save_quality(
    quality: Quality, system: units.System, path: Path, progress: Progress, appendix: bool = False
) -> None:
    """A PDF has the week on two pages. Its `appendix`, which the other formats always have, has the rest."""
    dataset, suffix = quality.dataset, path.suffix.lower()
    appendix = appendix or suffix != ".pdf"
    blocks = _attention(quality, system, None if appendix else _WEEK_POINTS)
    if appendix:
        blocks += [*_shifts(quality), *_acceptance(quality, system), *_low_results(quality, system)]
        blocks += [*_not_judged(quality), *_mixes(quality, system), *_forecasts(quality, system)]
        blocks += [*_field_cured(quality, system), *_charts(quality, system), *data_blocks(dataset)]
    else:
        blocks += [*_main_chart(quality, system), *_mixes(quality, system, _WEEK_MIXES)]
        blocks += [*_acceptance(quality, system, _WEEK_ROWS), *_low_results(quality, system, _WEEK_ROWS)]
        blocks += _not_judged(quality, _WEEK_ROWS)
    report = Report(
        "Quality report",
        dated(dataset.name, text.period_text(quality)),
        blocks,
        dataset.provenance.simulated,
        quality_methods(quality) if appendix else None,
        _sheets(quality, system) if suffix == ".xlsx" else {},
    )
    save_report(report, path, progress)


def quality_methods(quality: Quality) -> Methods:
    return data_methods(quality.dataset).with_text(_METHODS)


def _attention(quality: Quality, system: units.System, most: int | None) -> list[Block]:
    points = attention(quality, system)
    blocks: list[Block] = [Answer(answer(quality, points)), Paragraph(text.week_text(quality))]
    for point in points[:most]:
        blocks.append(
            Paragraph(f"{MARKS[point.role]} {point.headline} {point.detail}", point.role == "error")
        )
    rest = " ".join(point.headline for point in points[most:]) if most else ""
    return [*blocks, Paragraph(rest), Paragraph(" ".join(text.notes(quality)))]


def _shifts(quality: Quality) -> list[Block]:
    rows = [[shift_headline(quality, one), day_text(one.signalled)] for one in quality.shifts]
    return [Heading("Shifts"), TableBlock(["Shift", "Signalled on"], rows, left=2)] if rows else []


def _main_chart(quality: Quality, system: units.System) -> list[Block]:
    """Of the only mix, or else of all mixes at the plant whose level is lowest."""
    weakest = min(quality.plants, key=quality.levels.__getitem__, default=None)
    scope = quality.mixes[0].scope if len(quality.mixes) == 1 else Scope(plant=weakest)
    return _drawn(quality, strength_chart, scope, system)


def _low_results(quality: Quality, system: units.System, most: int = _PRINTED_ROWS) -> list[Block]:
    tests, unit = quality.low_results, units.shown(quality.output.unit, system)
    if tests.empty:
        return []
    table = TableBlock(*causes.low_rows(quality, tests.head(most), system), left=4)
    return [Heading(unit.titled("Low results, latest first")), table, _shortened(len(tests), most)]


def _mixes(quality: Quality, system: units.System, most: int | None = None) -> list[Block]:
    now = " Now is the mean that is expected at today's level." if quality.dated else ""
    header, rows = text.mix_rows(quality, system)
    others = Counter(one.status.value for one in quality.mixes[most:]) if most else {}
    rest = "; ".join(f"{status}: {count:,}" for status, count in others.items())
    return [
        Heading("Mixes, most urgent first"),
        Paragraph(f"{text.basis_text(quality, system)}{now}"),
        TableBlock(header, rows[:most], left=2 + bool(quality.plants)),
        Paragraph(rest and f"The other mixes by status. {rest}."),
    ]


def _drawn(
    quality: Quality,
    make: Callable[[Quality, Scope, units.System], ControlChart],
    scope: Scope,
    system: units.System,
) -> list[Block]:
    try:
        chart = make(quality, scope, system)
    except InputError:
        return []
    figure = control_figure(chart, quality.dataset.provenance.simulated)
    remark = text.mix_text(quality, scope, system) if scope.mix else ""
    return [Figures([figure], 2.5), Paragraph(f"{chart.note} {remark}".strip())]


def _charts(quality: Quality, system: units.System) -> list[Block]:
    drawn = partial(_drawn, quality, system=system)
    plants = [Scope(plant=plant) for plant in quality.plants] or [EVERYTHING]
    blocks = [
        block for scope in plants for make in (strength_chart, cusum_chart) for block in drawn(make, scope)
    ]
    blocks += [*drawn(scatter_chart, EVERYTHING), Paragraph(text.mix_text(quality, EVERYTHING, system))]
    charted = [one for one in quality.mixes if one.tests > 1]
    blocks += [block for one in charted[:_CHARTED_MIXES] for block in drawn(strength_chart, one.scope)]
    if len(charted) > _CHARTED_MIXES:
        blocks.append(Paragraph(f"Only the first {_CHARTED_MIXES} mixes of the table are drawn."))
    return [Heading("Control charts"), *blocks] if len(blocks) > 1 else []


def _acceptance(quality: Quality, system: units.System, most: int = _PRINTED_ROWS) -> list[Block]:
    if not any(one.judgement for one in quality.mixes):
        return []
    failures = text.failures_of(quality)
    blocks: list[Block] = [
        Heading(f"Acceptance by {quality.code.label}"),
        Paragraph(f"The rules: {quality.code.summary}"),
    ]
    if not failures:
        return [*blocks, Paragraph("No test that was judged fails.")]
    tickets = 30 if most == _PRINTED_ROWS else 3
    table = TableBlock(*text.failure_rows(quality, failures[:most], system, tickets), left=6)
    return [*blocks, table, _shortened(len(failures), most)]


def _not_judged(quality: Quality, most: int = _PRINTED_ROWS) -> list[Block]:
    """Field-cured specimens are counted with the rest, and listed beside their companions."""
    entries = quality.not_judged
    if entries.empty:
        return []
    blocks: list[Block] = [Heading("Not judged"), Paragraph(f"{not_judged_text(entries)}.")]
    listed = left_out.to_list(quality)
    if len(listed):
        blocks.append(TableBlock(*left_out.not_judged_rows(quality, listed.head(most)), left=4))
        blocks.append(_shortened(len(listed), most))
    return blocks


def _field_cured(quality: Quality, system: units.System) -> list[Block]:
    cured = left_out.field_cured_of(quality)
    if cured.empty:
        return []
    table = TableBlock(*left_out.field_cured_rows(quality, cured.head(_PRINTED_FIELD_TESTS), system), left=3)
    shortened = _shortened(len(cured), _PRINTED_FIELD_TESTS)
    return [Heading("Field-cured specimens"), Paragraph(left_out.FIELD_CURING_RULE), table, shortened]


def _forecasts(quality: Quality, system: units.System) -> list[Block]:
    forecasts = text.forecasts_of(quality)
    if forecasts.empty:
        return []
    return [
        Heading(f"Forecasts for {units.duration(quality.settings.age)}"),
        Paragraph(
            f"{text.basis_text(quality, system)} {text.forecast_basis(forecasts, quality.settings.age)}"
        ),
        TableBlock(*text.forecast_rows(quality, forecasts.head(_PRINTED_ROWS), system), left=3),
        _shortened(len(forecasts)),
    ]


def _shortened(count: int, printed: int = _PRINTED_ROWS) -> Paragraph:
    note = msg(
        "first_rows_only",
        f"These are the first {printed} of {count:,}. The Excel report has a sheet of them all.",
    )
    return Paragraph(note if count > printed else "")


def _sheets(quality: Quality, system: units.System) -> dict[str, pd.DataFrame]:
    """The values of `--json`, under labels and in the reader's units."""
    values, unit = quality_values(quality), units.shown(quality.output.unit, system)
    failures = [
        {"mix": mix["mix"], "plant": mix["plant"], **failure}
        | {
            key: ", ".join(it or "undated" for it in failure[key][:1000])
            for key in ("samples", "dates", "late")
        }
        for mix in values["mixes"]
        for failure in mix["failures"]
    ]
    tables = {
        "Mixes": [
            {
                **mix,
                "specimen": specimen_text(mix["specimen"] or "", system),
                "failures": len(mix["failures"]),
            }
            for mix in values["mixes"]
        ],
        "Failures": failures,
        "Shifts": [{**shift, "mixes": ", ".join(shift["mixes"]) or "all"} for shift in values["shifts"]],
        "Forecasts": values["forecasts"],
        "Low results": [
            {key: it for key, it in low.items() if key not in ("effects", "expected")}
            | {"causes": ", ".join(causes.LABELS[it["cause"]] for it in low["causes"])}
            | low["effects"]
            for low in values["low_results"]
        ],
        "Not judged": values["not_judged"],
        "Field-cured": values["field_cured"],
    }
    return {name: _labelled(pd.DataFrame(rows), unit) for name, rows in tables.items() if rows}


def _labelled(table: pd.DataFrame, unit: units.Unit) -> pd.DataFrame:
    columns = {}
    for key, column in table.items():
        if key in _STRENGTH_LABELS:
            columns[unit.titled(_STRENGTH_LABELS[key])] = unit.from_si(column.astype(float))
        else:
            label = _OTHER_LABELS.get(key, key.replace("_", " ").capitalize())
            columns[label] = 100 * column.astype(float) if key == "chance_of_failing" else column
    return pd.DataFrame(columns)
