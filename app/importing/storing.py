"""Storing a reading, as a new dataset or as an append."""

from __future__ import annotations

from dataclasses import replace

from app.datasets.catalogue import add_dataset
from app.datasets.editing import add_to_record, append_rows
from app.importing.reading import Reading
from core.datasets.dataset import Dataset


def store(reading: Reading, name: str) -> Dataset:
    """Stores exactly what was previewed."""
    dataset = reading.dataset()
    reading.remember()  # first, so that no failure can follow a stored dataset
    if not reading.appending:
        return add_dataset(replace(dataset, name=name), reading.paths)
    if reading.addition:
        return add_to_record(name, reading.addition, reading.paths)
    return append_rows(name, dataset, reading.paths)
