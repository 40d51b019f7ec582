"""Predicting a sheet of mixes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from app.importing import MixSheet
from app.statements import calibration_text
from core.defaults import completed, lacking, usual_value
from core.intervals import MIN_MIXES
from core.model import BATCH
from core.outside import outside
from core.predictor import Predictor
from core.progress import Progress
from core.provenance import DEMO_MARK


@dataclass(frozen=True)
class Batch:
    table: pd.DataFrame  # the user's rows, order and columns, then ours
    figures: pd.DataFrame  # our columns alone, in SI units
    refused: int  # rows without a figure
    notes: list[str]


def predict_sheet(predictor: Predictor, sheet: MixSheet, progress: Progress) -> Batch:
    dataset = predictor.dataset
    rows, filled = completed(dataset, sheet.values)
    labels = {item.key: item.label for item in dataset.inputs}
    missing = lacking(dataset, rows).map(lambda key: key and f"{labels[key]} is blank.")
    problems = sheet.problems.where(sheet.problems != "", missing)
    figures = predict_rows(predictor, rows[problems == ""], progress).reindex(rows.index)

    note = pd.Series(DEMO_MARK + ". " if dataset.provenance.simulated else "", rows.index) + problems
    notes = list(sheet.notes)
    for item in dataset.inputs:
        taken = f"taken as {item.text(usual_value(dataset, item))}"
        if item.key in sheet.values:
            note[filled[item.key] & (problems == "")] += f"{item.label} is blank: {taken}. "
        elif filled[item.key].any():
            notes.append(f"There is no column for {item.label.lower()}: {taken}.")
    if calibration := calibration_text(predictor):
        note[problems == ""] += f"{calibration} "
    for model in predictor.models.values():
        if model.spread is None:
            note[problems == ""] += f"{model.output.label} has no interval: under {MIN_MIXES} tested mixes. "
    figures = figures.assign(outside_data=figures["outside_data"].fillna(""), note=note.str.strip())
    theirs = sheet.original.rename(columns=lambda name: f"{name} (given)" if name in figures else name)
    return Batch(pd.concat([theirs, figures], axis=1), figures, int((problems != "").sum()), notes)


def predict_rows(predictor: Predictor, rows: pd.DataFrame, progress: Progress) -> pd.DataFrame:
    """For complete mixes: `<key>_predicted`, `_low` and `_high` of each output, then `outside_data`."""
    parts = []
    for start, _ in progress.each(range(0, max(len(rows), 1), BATCH)):
        some, columns = rows[start : start + BATCH], {}
        reasons: list[dict[str, None]] = [{} for _ in range(len(some))]
        for key, model in predictor.models.items():
            found = model.estimate(some)
            for name, values in (("predicted", found.value), ("low", found.low), ("high", found.high)):
                columns[f"{key}_{name}"] = np.round(values, 4)
            for known, more in zip(
                reasons, outside(predictor.dataset, model, some, found.distance), strict=True
            ):
                known.update({reason.text: None for reason in more})
        parts.append(
            pd.DataFrame(columns | {"outside_data": [". ".join(row) for row in reasons]}, some.index)
        )
    return pd.concat(parts)
