"""Reading a sheet of mixes, checking its predictions against measured results, and its rows as text."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from app.importing import MixSheet, Source, read_mixes
from app.predict.sheet import (
    RESULT_SUFFIXES,
    SPECIMEN_COLUMN,
    SheetPrediction,
    checked_rows,
    material_of,
    predict_sheet,
)
from app.predict.specimen_text import specimen_label
from app.predict.text import error_unit
from core.common import units
from core.common.cells import BLANK, TextRows, cell, cell_or_blank
from core.common.errors import InputError
from core.common.messages import msg
from core.common.progress import Progress
from core.datasets.dataset import Dataset
from core.importing.grid import written
from core.materials.schema import STRENGTH
from core.materials.specimens import SPECIMEN_KEY
from core.prediction.accuracy import typical_error
from core.prediction.predictor import Predictor
from core.prediction.stand_ins import as_tested
from core.prediction.verification import Verification

_FEWEST_FOR_R2 = 5


@dataclass(frozen=True)
class LoadedSheet:
    name: str
    mixes: MixSheet  # each of the user's rows, once
    tests: MixSheet | None  # a row for each age at which a mix was tested


@dataclass(frozen=True)
class SheetSummary:
    name: str
    prediction: SheetPrediction
    verifications: list[Verification]

    @property
    def simulated(self) -> bool:
        return self.prediction.predictor.dataset.provenance.simulated or self.prediction.sheet.simulated


def read_sheet(
    source: Path | str | Source, dataset: Dataset, progress: Progress, system: units.System
) -> LoadedSheet:
    """The sheet's mixes and measured results. Unreadable results give a note, not an error."""
    opened = Source.of(source)
    mixes = read_mixes(opened, dataset, progress, measured=False, system=system)
    if not mixes.has_results:
        return LoadedSheet(opened.name, mixes, None)
    try:
        tests = read_mixes(opened, dataset, progress.part(1, 1), system=system)
    except InputError as error:
        note = msg("not_compared", f"The predictions were not compared with the measured results. {error}")
        return LoadedSheet(opened.name, replace(mixes, notes=(*mixes.notes, note)), None)
    return LoadedSheet(
        opened.name, replace(mixes, notes=tuple(dict.fromkeys(mixes.notes + tests.notes))), tests
    )


def summarise_sheet(
    predictor: Predictor, sheet: LoadedSheet, progress: Progress, system: units.System
) -> SheetSummary:
    prediction = predict_sheet(predictor, sheet.mixes, progress.part(0, 0.9), system)
    verifications: list[Verification] = []
    if sheet.tests and sheet.tests.values.columns.intersection(list(predictor.models)).size:
        rows, _, problems = checked_rows(predictor.dataset, sheet.tests)
        rows = rows.set_axis(sheet.tests.sheet_rows)[(problems == "").to_numpy()]
        material = material_of(predictor.dataset, sheet.tests)
        for model, _ in progress.part(0.9, 1).each(list(predictor.models.values())):
            verifications += filter(None, [Verification.of(model, as_tested(model, material, rows))])
    return SheetSummary(sheet.name, prediction, verifications)


def verification_rows(results: SheetSummary) -> TextRows:
    """A row for each measured output: the errors of the predictions, in the units shown."""
    rows = []
    for found in results.verifications:
        unit, scores = error_unit(found.model, results.prediction.system), found.scores
        count, has_interval = len(found.tests), found.model.error_model and not results.simulated
        errors = scores["rmse"], typical_error(found.model, found.estimate.sd), scores["mae"], scores["bias"]
        r2 = cell_or_blank(scores["r2"], 2) if count >= _FEWEST_FOR_R2 else BLANK
        inside = cell(100 * found.inside.mean(), 0, "%") if has_interval else BLANK
        rows.append([found.model.output.label, cell(count), *map(unit.difference, errors), r2, inside])
    error_names = "Typical error (RMSE)", "Expected RMSE", "Mean absolute error", "Predicted − measured"
    return ["Output", "Tests", *error_names, "R²", "In interval"], rows


def verification_warnings(results: SheetSummary) -> list[str]:
    found = [
        msg(
            "trained_on_these_tests",
            f"{one.model.output.label}: "
            f"the model was trained on {one.seen:,} of these {len(one.tests):,} tests, "
            "or on identical ones, so it does better here than it will on new mixes.",
        )
        for one in results.verifications
        if one.seen
    ]
    if any(one.model.trial_mixes for one in results.verifications):
        found.append(
            msg(
                "calibrated_on_these_tests",
                "The model is calibrated to your trials, so it does better on them than on new mixes.",
            )
        )
    return found


class SheetTable(Sequence[Sequence[str]]):
    """Selected rows as text, formatted on demand. The predictions follow the user's first column."""

    def __init__(
        self, prediction: SheetPrediction, positions: np.ndarray, without: Collection[str] = ()
    ) -> None:
        """`without` names columns of the user's to leave out."""
        original = prediction.sheet.original.drop(columns=list(without))
        original = original.assign(**{"": ""}) if original.columns.empty else original
        self.prediction, self.positions = prediction, positions
        self._original = [column.to_numpy() for _, column in original.items()]
        self._added = {name: column.to_numpy() for name, column in prediction.predicted.items()}
        self._numbers, self._refused = prediction.sheet.sheet_rows.to_numpy(), prediction.refused.to_numpy()
        outputs = [model.output for model in prediction.predictor.models.values()]
        self._units = {item.key: units.shown(item.unit, prediction.system) for item in outputs}
        first, *rest = map(str, original)
        self._outside = {key: rows.to_numpy() for key, rows in prediction.outside_tests.items()}
        added = []
        for item in outputs:
            added += [self._units[item.key].titled(f"{item.label}, predicted"), "90 % interval"]
            if item.key == STRENGTH:
                added.append("Specimen")
        self.header = ["Row", first, "Remark", *added, *rest]

    @classmethod
    def of(cls, prediction: SheetPrediction, only: str = "") -> SheetTable:
        """`only` is "refused", "outside" or "" for all."""
        chosen = {"refused": prediction.refused, "outside": prediction.predicted["outside_data"] != ""}
        return cls(prediction, np.flatnonzero(chosen[only]) if only else np.arange(len(prediction.predicted)))

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, index: Any) -> Any:
        at = self.positions[index]
        first, *rest = (written(column[at]) for column in self._original)
        added = []
        for key, unit in self._units.items():
            value, low, high = (self._added[f"{key}_{end}"][at] for end in RESULT_SUFFIXES)
            added.append("" if math.isnan(value) else unit.number(value))
            added.append("" if math.isnan(low) else f"{unit.number(low)} to {unit.number(high)}")
            if key == STRENGTH:
                dataset, specimen = self.prediction.predictor.dataset, self._added[SPECIMEN_COLUMN][at]
                added.append(specimen and specimen_label(dataset, {SPECIMEN_KEY: specimen}))
        remark = ""
        if self._refused[at]:
            remark = "Not predicted"
        elif self._added["outside_data"][at]:
            remark = "Outside the data"
        elif any(rows[at] for rows in self._outside.values()):
            remark = "Partly outside"
        return [str(self._numbers[at]), first, remark, *added, *rest]

    def remark(self, index: int) -> str:
        """The warnings and notes of one row, or ""."""
        at = self.positions[index]
        outside, note = self._added["outside_data"][at], self._added["note"][at]
        text = " ".join(filter(None, (outside and f"{outside}.", note)))
        return text and f"Row {self._numbers[at]}: {text}"
