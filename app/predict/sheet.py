"""Predicting a sheet of mixes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from app.importing import MixSheet
from app.predict.contradictions import contradiction_lines
from app.predict.result_text import outside_tests_text, reasons_text
from app.predict.specimen_text import specimen_id
from app.predict.text import calibration_text, no_skill_text
from core.common import units
from core.common.messages import msg
from core.common.parallel import in_parallel
from core.common.progress import Progress
from core.common.text import counted, listed
from core.datasets.dataset import Dataset
from core.datasets.defaults import completed, missing_ingredient, usual_value
from core.datasets.provenance import DEMO_MARK
from core.materials.schema import STRENGTH, Material, in_sentence
from core.materials.specimens import SPECIMEN_KEY
from core.models.intervals import MIN_MIXES
from core.models.model import CHUNK_ROWS
from core.prediction.extrapolation import extrapolation_warnings, further_warnings, main_output
from core.prediction.predictor import Predictor
from core.prediction.stand_ins import as_tested
from core.prediction.typed_mixes import NO_BINDER, divided_totals, lacks_binder

RESULT_SUFFIXES = ("predicted", "low", "high")
SPECIMEN_COLUMN = "predicted_specimen"  # not "specimen", which would be read back as that of measured results
_DIGITS = 7


@dataclass(frozen=True, eq=False)
class SheetPrediction:
    predictor: Predictor
    sheet: MixSheet
    predicted: pd.DataFrame  # the columns added to the sheet, in SI units
    refused: pd.Series  # True for each row that could not be predicted
    outside_tests: dict[str, pd.Series]  # by output: True for each row that is outside its tests
    notes: list[str]
    system: units.System  # the units of its messages and its table

    def table(self, typed: bool = False) -> pd.DataFrame:
        """The user's rows and columns, then the predictions. `typed` turns numeric text into numbers."""
        original = self.sheet.original.copy()
        for name, numbers in self.sheet.numbers.items() if typed else ():
            original[name] = original[name].mask(numbers.notna(), numbers)
        models = self.predictor.models
        si_units = {
            f"{key}_{end}": model.output.unit for key, model in models.items() for end in RESULT_SUFFIXES
        }
        added = in_units(self.predicted, si_units, self.system)
        original = original.rename(columns=lambda name: _unique_name(name, added, self.sheet.original))
        return pd.concat([original, added], axis=1)

    @property
    def summary(self) -> str:
        refused, outside = int(self.refused.sum()), int((self.predicted["outside_data"] != "").sum())
        sentences = [
            msg(
                "rows_predicted",
                f"Predicted {len(self.predicted) - refused:,} of {counted(len(self.predicted), 'row')}.",
            )
        ]
        if refused:
            sentences.append("The note of each row that was not predicted gives the reason.")
        if outside:
            sentences.append(f"{counted(outside, 'row is', 'rows are')} outside the data.")
        for key, rows in self.outside_tests.items():
            if count := int((rows & (self.predicted["outside_data"] == "")).sum()):
                label = in_sentence(self.predictor.models[key].output.label)
                sentences.append(
                    msg(
                        "rows_outside",
                        f"For {label}, {counted(count, 'further row is', 'further rows are')} "
                        "outside its tests.",
                    )
                )
        return " ".join(sentences)


def predict_sheet(
    predictor: Predictor, sheet: MixSheet, progress: Progress, system: units.System = "SI"
) -> SheetPrediction:
    dataset = predictor.dataset
    rows, filled, problems = checked_rows(dataset, sheet)
    valid = problems == ""
    material = material_of(dataset, sheet)
    predicted = _predict_rows(predictor, material, rows[valid], progress, system).reindex(rows.index)

    simulated = dataset.provenance.simulated or sheet.simulated
    note = pd.Series(f"{DEMO_MARK}. " if simulated else "", rows.index) + problems
    row_notes, notes = _default_notes(dataset, sheet, filled, system)
    note[valid] += row_notes[valid]
    outside_tests = {}
    model_notes = [calibration_text(predictor)]
    for key, model in predictor.models.items():
        texts = predicted.pop(f"{key}#outside").astype("str").fillna("")
        outside_tests[key] = texts != ""
        note[outside_tests[key]] += texts[outside_tests[key]] + " "
        if key in predictor.without_skill:
            model_notes.append(no_skill_text(model, system))
            notes.append(model_notes[-1])
        elif model.error_model is None:
            label = model.output.label
            model_notes.append(
                msg(
                    "no_interval",
                    f"{label} has no interval, because fewer than {MIN_MIXES} mixes were tested.",
                )
            )
        notes += [text for output, text in dataset.provenance.caveats if output == key]
        notes += contradiction_lines(model, dataset)
    note[valid] += " ".join(filter(None, model_notes))
    if STRENGTH in predictor.models:
        asked = rows.get(SPECIMEN_KEY, pd.Series("", rows.index)).astype("str").fillna("")
        specimens = asked.map({name: specimen_id(dataset, {SPECIMEN_KEY: name}) for name in asked.unique()})
        predicted.insert(len(predicted.columns) - 1, SPECIMEN_COLUMN, specimens.where(valid, ""))
    predicted = predicted.assign(outside_data=predicted["outside_data"].fillna(""), note=note.str.strip())
    notes = [*sheet.notes, *notes, *predictor.skipped.values()]
    return SheetPrediction(predictor, sheet, predicted, ~valid, outside_tests, notes, system)


def material_of(dataset: Dataset, sheet: MixSheet) -> Material:
    """The dataset's material, with the ingredients that only the sheet has."""
    return dataset.material.extended(item for item in sheet.extra_inputs if item.kind == "ingredient")


def checked_rows(dataset: Dataset, sheet: MixSheet) -> tuple[pd.DataFrame, pd.DataFrame, pd.Series]:
    """The completed rows, a mask of the cells filled by default, and each row's error message or ""."""
    rows, filled = completed(dataset, sheet.values)
    labels = {item.key: item.label for item in dataset.inputs}
    found = missing_ingredient(dataset, rows).map(lambda key: key and f"{labels[key]} is blank.")
    found = found.mask((found == "") & lacks_binder(dataset, material_of(dataset, sheet), rows), NO_BINDER)
    return rows, filled, sheet.problems.where(sheet.problems != "", found)


def _default_notes(
    dataset: Dataset, sheet: MixSheet, filled: pd.DataFrame, system: units.System
) -> tuple[pd.Series, list[str]]:
    """What was filled in: a text for each row, and notes on whole columns."""
    row_notes, notes, filled = pd.Series("", filled.index), [], filled.copy()
    for key, (members, rows) in divided_totals(dataset, sheet.values, filled).items():
        labels = listed(in_sentence(dataset.material.input(member).label) for member in members)
        name = key.replace("_", " ")
        notes.append(
            msg(
                "total_divided",
                f"The {name} was taken as a total, and divided as in the tested mixes among {labels}.",
            )
        )
        row_notes[rows] += f"{notes[-1]} "
        filled.loc[rows, members] = False
    for item in dataset.inputs:
        default = item.text(usual_value(dataset, item), system)
        if item.key in sheet.values:
            row_notes[filled[item.key]] += f"{item.label} is blank, so it was taken as {default}. "
        elif filled[item.key].any():
            notes.append(
                msg(
                    "column_assumed",
                    f"There is no column for {in_sentence(item.label)}, so it was taken as {default}.",
                )
            )
            if item.kind == "condition" and item.key not in dataset.tested.fixed:
                # An exported row must state the age that its strength is for.
                row_notes += f"{item.label} was taken as {default}. "
    return row_notes, notes


def in_units(table: pd.DataFrame, si_units: Mapping[str, str], system: units.System) -> pd.DataFrame:
    """The table with the columns of `si_units` converted. A converted column's header gains its unit."""
    columns = {}
    for name, column in table.items():
        if name in si_units and column.dtype.kind == "f":
            unit = units.shown(si_units[name], system)
            name = name if unit == units.shown(si_units[name]) else unit.titled(name)
            column = unit.from_si(column).map(lambda value: float(f"{value:.{_DIGITS}g}"), na_action="ignore")
        columns[name] = column
    return pd.DataFrame(columns, table.index)


def _predict_rows(
    predictor: Predictor, material: Material, rows: pd.DataFrame, progress: Progress, system: units.System
) -> pd.DataFrame:
    """The predictions in SI units, `KEY#outside` for each output, and `outside_data`.

    Rows go in chunks, so that memory does not grow with the sheet.
    """
    dataset, without_skill = predictor.dataset, predictor.without_skill

    names = [f"{key}_{end}" for key in predictor.models for end in RESULT_SUFFIXES]
    names += [f"{key}#outside" for key in predictor.models]
    main = main_output(predictor.models)
    needed = [key for key in predictor.models if key == main or key not in without_skill]

    def predict_chunk(chunk: pd.DataFrame, part: Progress) -> pd.DataFrame:
        estimates, warnings = {}, {}
        for key, _ in part.each(needed):
            model = predictor.models[key]
            estimates[key] = found = model.estimate(as_tested(model, material, chunk))
            warnings[key] = extrapolation_warnings(dataset, model, chunk, found.distance, system, material)
        columns: dict[str, object] = dict.fromkeys(names, np.nan)
        of_mixes = warnings[main]
        for key in set(needed) - set(without_skill):
            found, output = estimates[key], predictor.models[key].output
            for end, values in zip(RESULT_SUFFIXES, (found.value, found.low, found.high), strict=True):
                columns[f"{key}_{end}"] = np.asarray(values, float)
            further = map(further_warnings, warnings[key], of_mixes)
            columns[f"{key}#outside"] = [outside_tests_text(output, of_row) for of_row in further]
        return pd.DataFrame(columns | {"outside_data": list(map(reasons_text, of_mixes))}, chunk.index)

    if rows.empty:
        return pd.DataFrame(columns=names, dtype=float).assign(outside_data="")
    calls = [
        partial(predict_chunk, rows[start : start + CHUNK_ROWS]) for start in range(0, len(rows), CHUNK_ROWS)
    ]
    return pd.concat(in_parallel(calls, progress))


def _unique_name(name: str, added: pd.DataFrame, original: pd.DataFrame) -> str:
    """The user's column name, with " (given)" appended if an added column has the same name."""
    clash = name in added
    while clash:
        name = f"{name} (given)"
        clash = name in original
    return name
