"""Changing, copying, renaming and deleting datasets. Each edit is a revision that can be undone."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from app.datasets.catalogue import add_dataset, checked_name, open_dataset
from app.datasets.quality_settings import copy_settings, forget_settings
from core.common.errors import InputError
from core.common.text import counted
from core.datasets import edits, record_edits
from core.datasets.addition import Addition
from core.datasets.appending import appended
from core.datasets.dataset import Dataset
from core.materials.schema import Value
from dao.published.built_in import BUILT_IN
from dao.published.sources import PUBLISHED
from dao.store.datasets import Store
from dao.store.studies import forget_study


def append_rows(name: str, dataset: Dataset, sources: Sequence[Path] = ()) -> Dataset:
    change = f"appending {counted(len(dataset.rows), 'row')}"
    return _revise(name, change, lambda current: appended(current, dataset), sources)


def add_to_record(name: str, addition: Addition, sources: Sequence[Path] = ()) -> Dataset:
    def edit(current: Dataset) -> Dataset:
        if current.revision != addition.before.revision:
            raise InputError(
                f"'{name}' was changed meanwhile, perhaps in another window. Try again.",
                name="changed_meanwhile",
            )
        return addition.require_news()

    return _revise(name, f"appending {addition.source}", edit, sources)


def void_specimens(name: str, ids: Sequence[int], reason: str) -> Dataset:
    if not reason.strip():
        raise InputError(
            "Give the reason for voiding, such as a fault of the specimen or of its test.",
            name="reason_needed",
        )
    change = f"voiding {counted(len(ids), 'specimen')}"
    return _revise(name, change, lambda current: record_edits.with_void(current, ids, reason.strip()))


def confirm_specimens(name: str, ids: Sequence[int]) -> Dataset:
    change = f"confirming {counted(len(ids), 'specimen')}"
    return _revise(name, change, lambda current: record_edits.with_void(current, ids, ""))


def correct_specimen(name: str, specimen: int, values: Mapping[str, Value], reason: str) -> Dataset:
    def edit(current: Dataset) -> Dataset:
        return record_edits.with_specimen_corrected(current, specimen, values, reason.strip())

    return _revise(name, "correcting a specimen", edit)


def give_to_loads(name: str, loads: Mapping[int, int]) -> Dataset:
    change = f"joining {counted(len(loads), 'result')} to a load"
    return _revise(name, change, lambda current: record_edits.with_specimens_given_to(current, loads))


def restore_specimens(name: str, ids: Sequence[int]) -> Dataset:
    change = f"restoring {counted(len(ids), 'specimen')}"
    return _revise(name, change, lambda current: record_edits.without_corrections(current, ids))


def add_row(name: str, values: Mapping[str, Value]) -> Dataset:
    return _revise(name, "adding a row", lambda current: edits.with_row(current, None, values))


def edit_row(name: str, row_id: int, values: Mapping[str, Value]) -> Dataset:
    change = f"editing row {edits.row_number(row_id):,}"
    return _revise(name, change, lambda current: edits.with_row(current, row_id, values))


def exclude_rows(name: str, row_ids: Sequence[int], reason: str) -> Dataset:
    if not reason.strip():
        raise InputError("Give the reason for excluding the rows.", name="reason_needed")
    change = f"excluding {counted(len(row_ids), 'row')}"
    return _revise(name, change, lambda current: edits.with_exclusion(current, row_ids, reason.strip()))


def include_rows(name: str, row_ids: Sequence[int]) -> Dataset:
    change = f"including {counted(len(row_ids), 'row')}"
    return _revise(name, change, lambda current: edits.with_exclusion(current, row_ids, ""))


def undo(name: str) -> None:
    Store.instance().undo(_require_editable(name))


def redo(name: str) -> None:
    Store.instance().redo(_require_editable(name))


def undo_redo_labels(name: str) -> tuple[str, str]:
    """What `undo` and `redo` would do; "" where there is nothing."""
    return ("", "") if name in BUILT_IN else Store.instance().undo_redo_labels(name)


def copy_dataset(name: str, new_name: str) -> Dataset:
    """The copy keeps the provenance: its credit, its caveats, and whether it is simulated."""
    dataset = open_dataset(name)
    note = f"A copy of {name}, which may have been edited since."
    sources = [path for owner, path in Store.instance().source_files() if owner == name]
    copy = add_dataset(replace(dataset, name=new_name, notes=(*dataset.notes, note)), sources)
    copy_settings(name, copy.name)
    return copy


def rename_dataset(name: str, new_name: str) -> str:
    new_name = checked_name(new_name)
    if new_name != _require_editable(name):
        Store.instance().rename(name, new_name)
        copy_settings(name, new_name)
        forget_settings(name)
    return new_name


def can_delete(name: str) -> bool:
    return name not in BUILT_IN


def delete_dataset(name: str) -> None:
    """Delete the dataset and all its revisions. A published dataset can be downloaded again."""
    if not can_delete(name):
        raise InputError(f"{name} is built in and cannot be deleted.", name="built_in_not_deleted")
    study_ids = [it.provenance.study_id for it in Store.instance().list_datasets() if it.name == name]
    Store.instance().delete(name)
    for study_id in filter(None, study_ids):
        forget_study(study_id)
    forget_settings(name)


def _revise(
    name: str, change: str, edit: Callable[[Dataset], Dataset], sources: Sequence[Path] = ()
) -> Dataset:
    return Store.instance().revise(_require_editable(name), change, edit, sources)


def _require_editable(name: str) -> str:
    if name in BUILT_IN or name in PUBLISHED:
        raise InputError(
            f"{name} is read-only. Make a copy on the Data page, and edit that.", name="read_only"
        )
    return name
