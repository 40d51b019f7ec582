"""The sheet of a round as a workbook to fill in, and the entries of one that comes back.

A hidden column has the key of each line, and a hidden row each trial as it was planned.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from app.design.ingredients import load_ingredient_library
from app.trials import sheet, text
from core.common import units
from core.common.cells import Cell
from core.common.errors import InputError
from core.common.json_values import from_json, to_json
from core.common.progress import Progress
from core.datasets.dataset import Dataset
from core.datasets.defaults import completed
from core.datasets.provenance import DEMO_MARK
from core.design.specification import Specification
from core.importing.grid import written
from core.materials.schema import blank_means_none
from core.mixes.air import MOST_ENTRAPPED, USUAL_AIR
from core.trials.entries import TRIAL, tests_of
from core.trials.series import Series, Trial
from core.trials.starting import on_specimen
from dao.tables.table_input import TableFile
from dao.tables.workbook_output import WARNING_FILL, add_table, workbook

_SHEET, _EARLIER, _PLAN = "Trial sheet", "Earlier rounds", "#plan"
SIDE_BY_SIDE = 3  # trials
_WIDTH = 125  # characters


def save_workbook(series: Series, path: Path, system: units.System) -> None:
    with workbook(path) as book:
        add_table(book, "Tests", sheet.plain_table(series, system))
        notes = [
            *([DEMO_MARK] if series.simulated else []),
            " ".join(filter(None, [text.conditions(series, system), *sheet.instructions(series, system)])),
            *(f"{series.mark(it)}: {it.purpose}" for it in series.latest),
            "Fill in the shaded cells: a weight only where it differs, "
            "and a test as its mean or as each specimen.",
        ]
        _add_sheet(book, _SHEET, series, series.latest, notes, system).activate()
        if earlier := [it for it in series.trials if it.round < series.round]:
            _add_sheet(book, _EARLIER, series, earlier, [], system)


def _add_sheet(
    book: Any, name: str, series: Series, trials: Sequence[Trial], notes: Sequence[str], system: units.System
) -> Any:
    page, style = book.add_worksheet(name), book.add_format
    bold, wrapped = (
        style({"bold": True, "align": "center", "bottom": 1}),
        style({"text_wrap": True, "valign": "top"}),
    )
    blank = style({"bg_color": WARNING_FILL, "border": 4, "align": "center"})
    day = style({"bg_color": WARNING_FILL, "border": 4, "align": "center", "num_format": "yyyy-mm-dd"})
    last, per_volume = 1 + 3 * SIDE_BY_SIDE, units.shown("kg/m3", system).label
    page.set_column(0, 0, None, None, {"hidden": True})
    page.set_column(1, 1, 36)
    page.set_column(2, last, 10.5)
    page.set_landscape()
    page.fit_to_pages(1, 0)

    def put(row: int, first: int, end: int, cell: str, look: Any = None) -> None:
        if end > first:
            page.merge_range(row, first, row, end, "", look)
        if isinstance(cell, Cell):
            page.write_number(row, first, cell.value, look)
        else:
            page.write_string(row, first, cell, look) if cell else page.write_blank(row, first, None, look)

    put(0, 1, last, f"{name}: {text.title(series, system)}", style({"bold": True, "font_size": 14}))
    for row, note in enumerate(notes, start=1):
        put(row, 1, last, note, wrapped)
        page.set_row(row, 15 * (1 + len(note) // _WIDTH))
    row = len(notes) + 2
    for start in range(0, len(trials), SIDE_BY_SIDE):
        part = trials[start : start + SIDE_BY_SIDE]
        places = list(zip(range(2, last, 3), part, strict=False))
        weights = sheet.weights(series, part, system)
        page.write_string(row, 0, _PLAN)
        page.set_row(row, None, None, {"hidden": True})
        for column, trial in places:
            about = {"code": series.code, "units": system, "specimen": series.specimen, "air": series.air}
            page.write_string(
                row, column + 2, json.dumps(about | {"trial": to_json(replace(trial, entries={}))})
            )
            put(row + 1, column, column + 2, series.mark(trial), bold)
            for offset, title in enumerate((per_volume, "Weigh out", "Weighed") if weights else ()):
                put(row + 2, column + offset, 0, title, style({"align": "right", "italic": True}))
        row += 3
        for weight in weights:
            put(row, 0, 0, weight.field.key)
            page.write_string(row, 1, sheet.title_of(weight.field, system))
            for (column, trial), design, target in zip(places, weight.design, weight.target, strict=True):
                put(row, column, 0, design)
                put(row, column + 1, 0, target, style({"bold": True}))
                put(
                    row,
                    column + 2,
                    0,
                    sheet.entry_text(trial, weight.field, system),
                    blank if target else None,
                )
            row += 1
        for place, field in enumerate(sheet.test_fields(series)):
            put(row, 0, 0, field.key)
            page.write_string(row, 1, sheet.title_of(field, system))
            for column, trial in places:
                put(row, column, column + 2, sheet.entry_text(trial, field, system), blank if place else day)
            row += 1
        row += 1
    return page


def with_workbook(series: Series, file: TableFile) -> Series | None:
    """With the entries of a workbook that `save_workbook` wrote; None for any other file.

    A blank cell removes no entry. A series without trials takes the workbook's own.
    """
    if _SHEET not in file.sheets:
        return None
    is_new = not series.trials
    for plan, typed in (
        it for name in (_EARLIER, _SHEET) if name in file.sheets for it in _columns(file, name)
    ):
        try:
            about = json.loads(plan)
            trial, code, system = from_json(Trial, about["trial"]), about["code"], about["units"]
            known = next((it for it in series.trials if it.number == trial.number), None)
            if is_new:
                air = float(about["air"])
                keys = series.keys or tuple(it.key for it in series.material.inputs if it.key in trial.mix)
                series = replace(series, code=code, keys=keys, air=air, air_entrained=air > MOST_ENTRAPPED)
                series = on_specimen(series, about["specimen"])
            specimen = about["specimen"]
        except (ValueError, KeyError, TypeError, AttributeError):
            raise InputError(
                f"The hidden cells of {file.name} were changed. Save the sheet again, "
                "and copy the results into it.",
                name="hidden_cells_changed",
            ) from None
        if not is_new and (code != series.code or known is None):
            raise InputError(
                f"{file.name} is the sheet of another series of trials ({code}), and this is {series.code}.",
                name="sheet_of_other_series",
            )
        if specimen != series.specimen:
            raise InputError(
                f"{file.name} is for other specimens than this series. Choose the same ones.",
                name="sheet_of_other_specimens",
            )
        if {key for key, it in trial.mix.items() if it and it == it} - {*series.keys}:
            raise InputError(
                f"{file.name} was planned with other ingredients or conditions than these.",
                name="sheet_of_other_inputs",
            )
        blank = {it.key: 0.0 if blank_means_none(it) else float("nan") for it in series.inputs}
        trial = replace(
            trial,
            mix=blank | {key: it for key, it in trial.mix.items() if key in blank},
            entries=known.entries if known else {},
        )
        series = _with_tests_named(series, typed) if is_new else series
        try:
            series = series.with_trial(sheet.with_typed(series, trial, typed, system))
        except InputError as error:
            raise InputError(f"{file.name}, {error}", name="bad_trial_sheet") from None
    return series


def workbook_tests(file: TableFile, dataset: Dataset) -> pd.DataFrame | None:
    """The tests on a filled trial sheet, as batched, with the trial's number as `sheet_row`; or None."""
    bare = Series(
        dataset=dataset.name,
        material=dataset.material,
        library=load_ingredient_library(dataset),
        keys=(),
        stages={},
        outputs=(),
        spec=Specification(),
        air=USUAL_AIR,
    )
    series = with_workbook(bare, file)
    if series is None or not series.stages:
        return None
    if any(DEMO_MARK in str(cell) for cell in file.grid(_SHEET, "", "", Progress()).cells[:3].flat):
        raise InputError(
            f"{file.name} holds simulated data, which cannot calibrate a model.", name="simulated_trials"
        )
    return completed(dataset, tests_of(series).rename(columns={TRIAL: "sheet_row"}).drop(columns="mix"))[0]


def _with_tests_named(series: Series, typed: dict[str, str]) -> Series:
    """With the results and the ages that a sheet has, which another specification may have asked for."""
    outputs, stages = {it.key: it for it in series.material.outputs}, dict(series.stages)
    named = [(outputs[key], stage) for key, _, stage in (it.partition("@") for it in typed) if key in outputs]
    for output, stage in (it for it in named if it[1]):
        if not any(units.plain(it, 9) == stage for it in stages.get(output.curve, ())):
            stages[output.curve] = tuple(sorted([*stages.get(output.curve, ()), float(stage)]))
    return replace(
        series, outputs=tuple(dict.fromkeys([*series.outputs, *(it.key for it, _ in named)])), stages=stages
    )


def _columns(file: TableFile, name: str) -> list[tuple[str, dict[str, str]]]:
    """The plan of each trial on a sheet, with what is typed under it by key."""
    found: list[tuple[str, dict[str, str]]] = []
    block: dict[int, dict[str, str]] = {}
    for key, *cells in file.grid(name, "", "", Progress()).cells:
        if key == _PLAN:
            block = {place: {} for place, cell in enumerate(cells) if cell != ""}
            found += [(written(cells[place]), typed) for place, typed in block.items()]
        elif key != "":
            for place, typed in block.items():
                if (cell := cells[place if str(key).startswith("#weighed") else place - 2]) != "":
                    typed[str(key)] = written(cell)
    return found
