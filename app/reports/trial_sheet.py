"""The sheet of a round of trial mixes, to print or to fill in."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from app.reports.blocks import Block, Heading, Paragraph, Report, TableBlock, dated
from app.reports.save import save_report
from app.trials import sheet, text
from app.trials.workbook import SIDE_BY_SIDE, save_workbook
from core.common import units
from core.common.text import listed
from core.trials.limits import Finding
from core.trials.series import Series, Trial
from dao.tables.table_output import write_table

SHEET_SUFFIXES = (".pdf", ".xlsx", ".csv")


def save_trial_sheet(series: Series, path: Path, system: units.System = "SI") -> None:
    """A CSV table has the mixes and their results alone."""
    if path.suffix.lower() == ".xlsx":
        save_workbook(series, path, system)
    elif path.suffix.lower() == ".csv":
        write_table(sheet.plain_table(series, system), path)
    else:
        subtitle = dated(text.title(series, system), f"round {series.round}")
        save_report(Report("Trial sheet", subtitle, _blocks(series, system), series.simulated), path)


def _blocks(series: Series, system: units.System) -> list[Block]:
    blocks: list[Block] = [
        Paragraph(
            " ".join(filter(None, [text.conditions(series, system), *sheet.instructions(series, system)]))
        )
    ]
    if series.bounds and (
        series.material.ratios
        or series.proportioning.why_no_masses
        or any(not it.is_mass and series.planned()[it.key].nunique() > 1 for it in series.inputs)
    ):
        blocks.append(TableBlock(*text.mix_rows(series, Finding(), system, priced=False)))
    for start in range(0, len(series.latest), SIDE_BY_SIDE):
        trials = series.latest[start : start + SIDE_BY_SIDE]
        blocks += [
            Heading(f"Mark the specimens {listed(map(series.mark, trials))}", new_page=start > 0),
            Paragraph("\n".join(f"{it.name}: {it.purpose}" for it in trials)),
        ]
        blocks += _weights_table(series, trials, system)
        rows = [
            [
                f"\n{sheet.title_of(field, system)}",
                *(f"\n{sheet.entry_text(it, field, system) or '_' * 26}" for it in trials),
            ]
            for field in sheet.test_fields(series)
        ]
        blocks.append(TableBlock(["", *(it.name for it in trials)], rows))
        blocks.append(Paragraph("\nBatched by: ____________________      Tested by: ____________________"))
    return blocks


def _weights_table(series: Series, trials: Sequence[Trial], system: units.System) -> list[Block]:
    if not (weights := sheet.weights(series, trials, system)):
        return []
    unit, per_volume = sheet.unit_of(weights[0].field, system).label, units.shown("kg/m3", system).label
    header, rows = [""], [[weight.field.label] for weight in weights]
    for place, trial in enumerate(trials):
        header += [f"{trial.name}\n{per_volume}", f"Weigh\nout, {unit}", "\nWeighed"]
        for row, weight in zip(rows, weights, strict=True):
            weighed = sheet.entry_text(trial, weight.field, system) or "_______" * bool(weight.target[place])
            row += [weight.design[place], weight.target[place], weighed]
    return [TableBlock(header, rows)]
