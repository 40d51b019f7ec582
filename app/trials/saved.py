"""The series of trial mixes in the store. Their results also count among the lab's trials."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime

from app.datasets.catalogue import list_datasets, open_dataset
from app.design.ingredients import load_ingredient_library
from app.lab.trials import add_trials, remove_trials, trial_key
from app.trials import text
from app.trials.listing import LISTED, SavedSeries
from app.trials.results import measured_rows
from core.common.errors import InputError
from core.common.json_values import to_json
from core.datasets.dataset import Dataset
from core.trials.series import Series
from dao.store import trials
from dao.store.named_values import NamedValues

_SERIES = NamedValues("trial series", Series)


def open_series(code: str) -> Series:
    series = _SERIES.get(code)
    if series is None:
        raise InputError("That series of trials was deleted.", name="series_deleted")
    return replace(series, library=load_ingredient_library(dataset_of(series.dataset)))


def started(series: Series) -> Series:
    """Saves a new series. One that is saved with the same plan is opened in its place, with its results."""
    plan = to_json([series.spec, series.dataset])
    while (old := _SERIES.get(series.code)) and to_json([old.spec, old.dataset]) != plan:
        series = replace(series, code=f"{(int(series.code, 16) + 1) % 0x10000:04X}")
    if old:
        return open_series(series.code)
    save_series(series)
    return series


def save_series(series: Series) -> None:
    _SERIES.write(series.code, series)
    earlier, dataset = LISTED.get(series.code), dataset_of(series.dataset)
    ids = earlier.trials if earlier else []
    listed = SavedSeries(
        series.code,
        text.title(series, "SI"),
        text.state(series),
        series.material.id,
        series.dataset,
        datetime.now().astimezone().isoformat(),
        ids,
    )
    LISTED.write(series.code, listed)
    if dataset and not series.simulated:
        remove_trials(ids)  # first, or a corrected result would count as a repeat
        before = trials.read(trial_key(dataset))
        if len(rows := measured_rows(series)):
            add_trials(dataset, rows.drop(columns="mix"), is_sheet=False)
        LISTED.write(
            series.code, replace(listed, trials=list(trials.read(trial_key(dataset)).keys() - before))
        )


def delete_series(code: str) -> None:
    """Its results stay among the lab's trials."""
    LISTED.write(code, None)
    _SERIES.write(code, None)


def dataset_of(name: str) -> Dataset | None:
    """None if it was deleted or renamed, which a series outlives."""
    return open_dataset(name) if any(it.name == name and it.available for it in list_datasets()) else None
