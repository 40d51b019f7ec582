"""The data access object: one per process, with an LRU cache of the datasets last used."""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, ClassVar

from sqlalchemy import Connection, Select, delete, func, insert, select

from core.dataset import Dataset
from core.errors import InputError
from core.provenance import DatasetInfo
from dao import packing
from dao.database import Database
from dao.files import home
from dao.schema import datasets, recents, revisions

CACHED_DATASETS = 3


class Store:
    _instance: ClassVar[Store | None] = None
    _creating: ClassVar = threading.Lock()

    def __init__(self, path: Path) -> None:
        self.database = Database(path)
        # By name: the id of the stored revision (None for a built-in dataset), and the dataset.
        self._cache: OrderedDict[str, tuple[int | None, Dataset]] = OrderedDict()
        self._caching = threading.Lock()

    @classmethod
    def instance(cls) -> Store:
        path = home() / "mixwright.sqlite"
        with cls._creating:
            if cls._instance is None or cls._instance.database.path != path:
                cls._instance = cls(path)
            return cls._instance

    def list_datasets(self) -> list[DatasetInfo]:
        query = _newest(datasets.c.name, datasets.c.material, revisions.c.provenance, revisions.c.row_count)
        with self.database.transaction() as connection:
            found = connection.execute(query.order_by(datasets.c.id)).all()
        return [_info(*row) for row in found]

    def add(self, dataset: Dataset) -> Dataset:
        """Store a new dataset. One of the same name is never overwritten."""
        values = _revision_values(dataset)
        with self.database.transaction() as connection:
            if connection.scalar(select(datasets.c.id).where(datasets.c.name == dataset.name)):
                raise InputError(f"There is already a dataset named '{dataset.name}'. Choose another name.")
            new = insert(datasets).values(name=dataset.name, material=dataset.material.id)
            dataset_id = connection.scalar(new.returning(datasets.c.id))
            connection.execute(insert(revisions).values(dataset_id=dataset_id, number=1, **values))
        return replace(dataset, revision=1)

    def dataset(self, name: str, build: Callable[[], Dataset] | None = None) -> Dataset:
        """The newest revision of a stored dataset, or the built-in one that `build` makes."""
        with self.database.transaction() as connection:
            current = (
                None if build else connection.scalar(_newest(revisions.c.id).where(datasets.c.name == name))
            )
            if current is None and build is None:
                raise InputError(f"There is no dataset named '{name}'.")
            _touch(connection, name)
        with self._caching:
            if name not in self._cache or self._cache[name][0] != current:
                self._cache[name] = current, build() if build else self._read(name, current)
            self._cache.move_to_end(name)
            while len(self._cache) > CACHED_DATASETS:
                self._cache.popitem(last=False)
            return self._cache[name][1]

    def recent(self) -> list[str]:
        """The datasets last used, newest first. Survives a restart, unlike the cached rows."""
        with self.database.transaction() as connection:
            return list(connection.scalars(select(recents.c.name).order_by(recents.c.position.desc())))

    def _read(self, name: str, revision_id: int | None) -> Dataset:
        query = select(revisions, datasets.c.material).join(datasets).where(revisions.c.id == revision_id)
        with self.database.transaction() as connection:
            row = connection.execute(query).one()
        return Dataset(
            name=name,
            material=packing.unpack_material(row.material, row.own_columns),
            rows=packing.unpack_rows(row.rows),
            provenance=packing.unpack_provenance(row.provenance),
            notes=tuple(row.notes),
            revision=row.number,
        )


def _newest(*columns: Any) -> Select[Any]:
    newest = select(func.max(revisions.c.id)).group_by(revisions.c.dataset_id)
    return select(*columns).select_from(revisions.join(datasets)).where(revisions.c.id.in_(newest))


def _info(name: str, material: str, packed_provenance: dict[str, Any], rows: int) -> DatasetInfo:
    provenance = packing.unpack_provenance(packed_provenance)
    return DatasetInfo(name=name, material=material, provenance=provenance, rows=rows, own=True)


def _revision_values(dataset: Dataset) -> dict[str, Any]:
    return {
        "row_count": len(dataset.used),
        "provenance": asdict(dataset.provenance),
        "own_columns": packing.pack_own_columns(dataset.material),
        "notes": list(dataset.notes),
        "rows": packing.pack_rows(dataset.rows),
    }


def _touch(connection: Connection, name: str) -> None:
    latest = select(recents.c.name).order_by(recents.c.position.desc())
    if connection.scalar(latest) != name:
        connection.execute(delete(recents).where(recents.c.name == name))
        connection.execute(insert(recents).values(name=name))
        connection.execute(delete(recents).where(recents.c.name.not_in(latest.limit(CACHED_DATASETS))))
