"""Trial results from a filled trial sheet, or from any other table."""

from __future__ import annotations

from pathlib import Path

import pandas as pd

from app.importing import Source, read_mixes
from app.lab.trials import check_count
from app.predict.sheet import checked_rows
from app.trials.workbook import workbook_tests
from core.common import units
from core.common.errors import InputError
from core.common.messages import msg
from core.common.text import counted
from core.datasets.dataset import Dataset
from core.datasets.defaults import defaults_text
from core.datasets.ranges import mix_of
from core.importing.row_checks import mistyped_results
from core.materials.schema import in_sentence


def read_trials(
    source: Path | str | Source, dataset: Dataset, system: units.System = "SI"
) -> tuple[pd.DataFrame, list[str]]:
    """The rows that have a result, and notes.

    A result that looks mistyped is left out by name. Any other bad row refuses the file.
    """
    source = Source.of(source)
    if (batched := workbook_tests(source.file, dataset)) is not None:
        return batched, []
    sheet = read_mixes(source, dataset, system=system)
    name = source.name
    if sheet.simulated:
        raise InputError(
            f"{name} holds simulated data, which cannot calibrate a model.", name="simulated_trials"
        )
    results = [item.key for item in dataset.outputs if item.key in sheet.values]
    tested = sheet.values[results].notna().any(axis=1)
    rows, filled, problems = checked_rows(dataset, sheet)
    bad = tested & (problems != "")
    mistyped = bad & (
        problems
        == mistyped_results(sheet.values, dataset.material.extended(sheet.extra_inputs), sheet.system)
    )
    for place in problems.index[bad & ~mistyped if (tested & ~bad).any() else bad]:
        raise InputError(f"{name}, row {sheet.sheet_rows[place]}: {problems[place]}", name="bad_row")
    if not tested.any():
        wanted = " or ".join(in_sentence(item.label) for item in dataset.outputs)
        raise InputError(
            " ".join([f"{name} has no measured {wanted}.", *sheet.notes[-3:]]), name="no_measured_results"
        )
    check_count(int(tested.sum()))
    notes = [
        msg("trial_row_left_out", f"Row {sheet.sheet_rows[at]} is left out. {problems[at]}")
        for at in problems.index[mistyped]
    ]
    notes += sheet.notes
    if untested := int((~tested).sum()):
        notes.append(msg("trials_without_result", f"Left out {counted(untested, 'row')} without a result."))
    first = rows.index[tested][0]
    absent = tuple(key for key in filled if key not in sheet.values and filled.at[first, key])
    notes.append(defaults_text(dataset, mix_of(rows.loc[first], dataset.inputs), absent, system))
    return rows[tested & ~mistyped].assign(sheet_row=sheet.sheet_rows), [text for text in notes if text]
