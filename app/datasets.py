"""Listing, opening and storing datasets."""

from __future__ import annotations

from core.dataset import Dataset
from core.errors import InputError
from core.provenance import DatasetInfo
from dao.catalogue import BUILT_IN
from dao.store import Store


def list_datasets() -> list[DatasetInfo]:
    return [entry.info for entry in BUILT_IN.values()] + Store.instance().list_datasets()


def recent_datasets() -> list[str]:
    return Store.instance().recent()


def open_dataset(name: str) -> Dataset:
    return Store.instance().dataset(name, BUILT_IN[name].build if name in BUILT_IN else None)


def add_dataset(dataset: Dataset) -> Dataset:
    if not dataset.name.strip():
        raise InputError("Give the dataset a name.")
    if dataset.name in BUILT_IN:
        raise InputError(f"'{dataset.name}' is the name of one of Mixwright's own datasets. Choose another.")
    return Store.instance().add(dataset)
