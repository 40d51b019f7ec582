"""A predicted sheet, as a table or as a report."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

import numpy as np

from app.methods.paragraphs import Methods, model_methods
from app.predict import text as predict_text
from app.predict.sheet_results import SheetSummary, SheetTable, verification_rows, verification_warnings
from app.reports.blocks import Block, Heading, Paragraph, Report, TableBlock, data_blocks, dated, in_rows
from app.reports.prediction import model_blocks
from app.reports.save import save_report
from app.sharing.contents import NOTES, Contents
from core.common.progress import Progress
from core.figures.verification import verification_chart
from dao.tables.table_output import write_table

SHEET_SUFFIXES = (".xlsx", ".csv", ".pdf")
PRINTED_ROWS = 500


def save_sheet_prediction(
    results: SheetSummary, path: Path, progress: Progress, include: Collection[str] = ()
) -> None:
    """A PDF has the columns that say nothing of the mixes only if `include` holds NOTES."""
    without = () if NOTES in include else results.prediction.sheet.private
    if path.suffix.lower() == ".csv":
        write_table(results.prediction.table(), path)
    else:
        save_report(_report(results, printed=path.suffix.lower() == ".pdf", without=without), path, progress)


def printed_contents(results: SheetSummary) -> Contents:
    sheet = results.prediction.sheet
    columns = "; ".join(str(name) for name in sheet.original if name not in sheet.private)
    optional = {NOTES: f"The hidden and unused columns: {'; '.join(sheet.private)}"} if sheet.private else {}
    return Contents([f"The predictions, and the columns: {columns}"], optional)


def sheet_methods(results: SheetSummary) -> Methods:
    return model_methods(results.prediction.predictor, results.prediction.system)


def _report(results: SheetSummary, printed: bool, without: Collection[str]) -> Report:
    prediction, predictor = results.prediction, results.prediction.predictor
    blocks: list[Block] = [
        Paragraph(f"{prediction.summary} {predict_text.intervals_text(predictor.models.values())}"),
        Paragraph(predict_text.CONFIRM),
    ]
    if results.verifications:
        blocks += [Heading("Against the measured results"), TableBlock(*verification_rows(results))]
        blocks += [Paragraph(text, warning=True) for text in verification_warnings(results)]
        charts = [
            verification_chart(one, prediction.system, results.simulated) for one in results.verifications
        ]
        blocks += in_rows(charts, 3.0)
    if printed:
        rows = SheetTable(prediction, np.arange(min(len(prediction.predicted), PRINTED_ROWS)), without)
        blocks.append(Heading("Predictions"))
        if len(prediction.predicted) > PRINTED_ROWS:
            text = f"These are the first {PRINTED_ROWS} rows. Export to Excel or CSV for them all."
            blocks.append(Paragraph(text, warning=True))
        blocks += [
            TableBlock(rows.header, list(rows), left=3),
            *(Paragraph(rows.remark(at)) for at, row in enumerate(rows) if row[2]),
        ]
    if notes := [it for it in prediction.notes if not (printed and any(name in it for name in without))]:
        blocks += [Heading("How the table was read"), Paragraph("\n".join(notes))]
    blocks += [*data_blocks(predictor.dataset), *model_blocks(predictor, prediction.system)]
    subtitle = dated(results.name, predictor.dataset.material.label)
    table = None if printed else prediction.table(typed=True)
    return Report(
        "Predictions for a table of mixes",
        subtitle,
        blocks,
        results.simulated,
        sheet_methods(results),
        mixes=table,
    )
