"""Reports of saved predictions and designs, made from the stored values alone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from app.history import text
from app.history.entries import HistoryEntry, content_of, design_of
from app.history.measuring import material_of
from app.methods.paragraphs import Methods
from app.predict import text as predict_text
from app.predict.sheet import SPECIMEN_COLUMN, in_units
from app.reports.blocks import Block, Heading, Paragraph, Report, TableBlock, in_rows
from app.reports.design import design_report
from app.reports.save import save_report
from core.common import units
from core.common.progress import Progress
from core.datasets.provenance import DEMO_MARK
from core.figures.curve import curve_chart
from core.figures.line import Line
from core.figures.style import Chart
from core.materials.specimens import SPECIMEN_KEY
from core.models.intervals import Estimate
from core.prediction.curves import Curve
from dao.tables.table_output import write_table

HISTORY_SUFFIXES = (".pdf", ".xlsx", ".csv")


def save_entries(
    entries: Sequence[HistoryEntry], system: units.System, path: Path, progress: Progress
) -> None:
    if path.suffix.lower() == ".csv":
        write_table(entries_table(entries, system), path)
    else:
        save_report(
            _entry_report(entries[0], system) if len(entries) == 1 else _comparison_report(entries, system),
            path,
            progress,
        )


def entries_table(entries: Sequence[HistoryEntry], system: units.System) -> pd.DataFrame:
    """A row for each entry, in a form that can be read back as a table of mixes."""
    rows, column_units = [], dict[str, str]()
    for entry in entries:
        summary, row = entry.summary, dict[str, Any](id=entry.name, date=entry.when) | dict(entry.mix)
        column_units |= {line.key: line.unit for line in summary.inputs}
        for line in summary.results:
            figures = {"_predicted": line.value, "_low": line.low, "_high": line.high}
            figures[""] = entry.measured.get(line.key, {}).get("value")
            row |= {line.key + end: value for end, value in figures.items() if value is not None}
            column_units |= {line.key + end: line.unit for end in figures}
            if specimen := text.specimen_of(line):
                row[SPECIMEN_COLUMN] = specimen
            if text.other_specimen(entry, line):
                row[SPECIMEN_KEY] = entry.measured_specimen
        kind = summary.kind.capitalize()
        source = f"{kind} by {summary.model} on {summary.dataset}, revision {summary.revision}."
        note = " ".join([source, *summary.warnings[system]])
        row["note"] = f"{DEMO_MARK}. {note}" if summary.simulated else note
        rows.append(row)
    table = pd.DataFrame(rows)
    return in_units(table[[*table.columns.drop("note"), "note"]], column_units, system)


def _entry_report(entry: HistoryEntry, system: units.System) -> Report:
    summary = entry.summary
    subtitle = f"{entry.name} · {summary.material_label} · saved {entry.when}"
    if summary.kind == "design":
        design, chosen = design_of(entry)
        report = design_report(design, system, chosen)
        measured: list[Block] = []
        if entry.measured:
            measured = [Heading("Measured"), TableBlock(*text.side_by_side([entry], system))]
        return replace(report, subtitle=subtitle, blocks=[*measured, *report.blocks])
    content = content_of(entry)
    charts = [_curve(entry, key, curve, system) for key, curve in content["curves"].items()]
    blocks = [*_comparison_blocks([entry], system), *in_rows(charts)]
    stored = content["methods"][system]
    methods = Methods(stored["paragraph"], stored["references"])
    return Report("Saved prediction", subtitle, blocks, summary.simulated, methods)


def _comparison_report(entries: Sequence[HistoryEntry], system: units.System) -> Report:
    step = 4 if len(entries) > text.MAX_COMPARED else len(entries)
    blocks = [
        block
        for at in range(0, len(entries), step)
        for block in _comparison_blocks(entries[at : at + step], system)
    ]
    simulated = any(entry.summary.simulated for entry in entries)
    sheets = {"Entries": entries_table(entries, system)}
    return Report("Saved mixes side by side", f"{len(entries):,} entries", blocks, simulated, sheets=sheets)


def _comparison_blocks(entries: Sequence[HistoryEntry], system: units.System) -> list[Block]:
    return [
        TableBlock(*text.side_by_side(entries, system)),
        *(Paragraph(line, warning=True) for line in text.warnings(entries, system)),
        *map(Paragraph, [*text.remarks(entries, system), predict_text.CONFIRM]),
    ]


def _curve(entry: HistoryEntry, key: str, plain: dict[str, Any], system: units.System) -> Chart:
    material = material_of(entry)
    at, value, low, high = (np.array(plain[name], float) for name in ("at", "value", "low", "high"))
    unknown = np.full(len(at), np.nan)
    curve = Curve(
        material.output(key), material.input(plain["along"]), at, Estimate(value, low, high, unknown, unknown)
    )
    predicted = next(line.value for line in entry.summary.results if line.key == key)
    line = Line.of(curve, (float(entry.mix[plain["along"]]), float(predicted or 0)), system)
    return curve_chart([line], system, entry.summary.simulated)
