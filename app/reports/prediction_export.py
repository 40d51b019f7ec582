"""Saving one prediction."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import pandas as pd

from app.predict import result_text
from app.predict.curves import CurveChoices
from app.predict.sheet import RESULT_SUFFIXES, SPECIMEN_COLUMN, in_units
from app.predict.specimen_text import specimen_id
from app.predict.text import calibration_text
from app.reports.contents import FOR_CLIENT, ReportContents
from app.reports.prediction import prediction_report
from app.reports.save import save_report
from core.common.progress import Progress
from core.datasets.provenance import DEMO_MARK
from core.materials.schema import STRENGTH
from core.prediction.predictor import Prediction
from dao.tables.table_output import write_table


def save_prediction(
    prediction: Prediction,
    path: Path,
    progress: Progress,
    choices: CurveChoices | None = None,
    contents: ReportContents = FOR_CLIENT,
) -> None:
    contents = replace(contents, appendix=contents.appendix or path.suffix.lower() != ".pdf")
    save_report(
        prediction_report(prediction, progress.part(0, 0.6), choices, contents), path, progress.part(0.6, 1)
    )


def save_row(prediction: Prediction, path: Path) -> None:
    """Write the prediction as a one-row table with the columns of a predicted sheet."""
    row, si_units = dict(prediction.mix), {item.key: item.unit for item in prediction.material.inputs}
    for key, result in prediction.results.items():
        row |= {f"{key}_predicted": result.value, f"{key}_low": result.low, f"{key}_high": result.high}
        si_units |= {f"{key}_{end}": result.output.unit for end in RESULT_SUFFIXES}
    if STRENGTH in prediction.results:
        row[SPECIMEN_COLUMN] = specimen_id(prediction.dataset, prediction.mix)
    notes = [f"{DEMO_MARK}."] if prediction.dataset.provenance.simulated else []
    notes += result_text.notes(prediction)
    notes += filter(None, [calibration_text(prediction.predictor)])
    for key, result in prediction.results.items():
        notes += [f"{result.output.label}: {text}" for text in result_text.remarks(prediction, key)]
    row |= {"outside_data": result_text.reasons_text(prediction.outside), "note": " ".join(notes)}
    write_table(in_units(pd.DataFrame([row]), si_units, prediction.system), path)
