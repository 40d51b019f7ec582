"""Listing, opening, fetching and storing datasets."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from app.datasets.quality_settings import remembered_settings
from core.common.errors import InputError
from core.common.names import valid_name
from core.common.progress import Progress
from core.datasets.dataset import Dataset
from core.datasets.provenance import DatasetInfo
from core.datasets.recording import under_code
from dao.published.built_in import BUILT_IN
from dao.published.sources import PUBLISHED, Published
from dao.store.datasets import Store

LONGEST_NAME = 80


def list_datasets() -> list[DatasetInfo]:
    """The built-in ones, the published ones whether fetched or not, and then the user's own."""
    stored = {info.name: info for info in Store.instance().list_datasets()}
    published = [
        replace(stored.pop(name, entry.info), own=False, preferred=entry.info.preferred)
        for name, entry in PUBLISHED.items()
    ]
    return [*(entry.info for entry in BUILT_IN.values()), *published, *stored.values()]


def recent_datasets() -> list[str]:
    return Store.instance().recent()


def open_dataset(name: str) -> Dataset:
    if name in PUBLISHED and not _is_stored(name):
        raise InputError(
            f"{name} is not downloaded yet.",
            name="not_downloaded",
            hint=f"Get it with: mixwright datasets get {name}",
        )
    dataset = Store.instance().dataset(name, BUILT_IN[name].build if name in BUILT_IN else None)
    return dataset if dataset.record is None else under_code(dataset, remembered_settings(name).code)


def add_dataset(dataset: Dataset, sources: Sequence[Path] = ()) -> Dataset:
    """`sources` are the files that it was read from, which no output may then replace."""
    return Store.instance().add(replace(dataset, name=checked_name(dataset.name)), sources)


def checked_name(name: str) -> str:
    """The name with its spaces tidied. Raises InputError if a user's dataset cannot have it."""
    name = valid_name(name, "dataset", LONGEST_NAME)
    if name in BUILT_IN or name in PUBLISHED:
        raise InputError(
            f"'{name}' is the name of one of Mixwright's own datasets. Choose another.", name="reserved_name"
        )
    return name


def published_source(name: str) -> Published:
    choices = f"The datasets to download are: {', '.join(PUBLISHED)}."
    if name in BUILT_IN:
        raise InputError(f"{name} is built in and needs no download. {choices}", name="needs_no_download")
    if name not in PUBLISHED:
        raise InputError(
            f"There is no published dataset named '{name}'. {choices}", name="unknown_published_dataset"
        )
    return PUBLISHED[name]


def get_published(name: str, progress: Progress, files: Sequence[Path] = ()) -> Dataset:
    """Download a published dataset, or read it from `files`, unless it is stored already."""
    published_source(name)
    if not _is_stored(name):
        _download(name, progress, files)
    return open_dataset(name)


def get_all_published(progress: Progress) -> tuple[list[str], dict[str, str]]:
    """Download those not yet stored. Returns the names of those that arrived, and why each other did not."""
    missing, failures = [name for name in PUBLISHED if not _is_stored(name)], {}
    for name, part in progress.each(missing):
        try:
            _download(name, part)
        except InputError as error:
            failures[name] = str(error)
    return [name for name in missing if name not in failures], failures


def _download(name: str, progress: Progress, files: Sequence[Path] = ()) -> None:
    from dao.published.fetch import fetch

    dataset = fetch(published_source(name), progress, files)
    progress.check()
    if not _is_stored(name):  # another running copy may have been quicker
        Store.instance().add(dataset, [path.resolve() for path in files])


def _is_stored(name: str) -> bool:
    return any(info.name == name for info in Store.instance().list_datasets())
