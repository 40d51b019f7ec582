"""The data access object: one per process, with an LRU cache of the datasets last used."""

from __future__ import annotations

import threading
import zlib
from collections import OrderedDict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar
from zipfile import BadZipFile

from sqlalchemy import Connection, delete, func, insert, select, update

from core.common.errors import InputError
from core.common.json_values import to_json
from core.datasets.dataset import Dataset
from core.datasets.provenance import DatasetInfo, Provenance
from core.materials.registry import StoredMaterial
from dao.paths import home
from dao.store import serialisation
from dao.store.database import Database
from dao.store.parts import Parts
from dao.store.schema import datasets, recents, revisions, source_files

CACHED_DATASETS = 3
UNDO_STEPS = 30
_Cached = tuple[Any, Dataset]  # the row of its revision, or None for a built-in one, and the dataset


def store_path() -> Path:
    return home() / "mixwright.sqlite"


class Store:
    _instance: ClassVar[Store | None] = None
    _creating: ClassVar = threading.Lock()

    def __init__(self, path: Path, automatic_backups: bool = True) -> None:
        self.database = Database(path, automatic_backups)
        self._cache: OrderedDict[str, _Cached] = OrderedDict()
        self._caching = threading.Lock()

    @classmethod
    def instance(cls) -> Store:
        path = store_path()
        with cls._creating:
            if cls._instance is None or cls._instance.database.path != path:
                cls._instance = cls(path)
            return cls._instance

    @classmethod
    def forget_instance(cls) -> None:
        """Discard the instance and its cached datasets. Call this after replacing the file."""
        with cls._creating:
            cls._instance = None

    def read(self, name: str) -> Dataset:
        """A stored dataset, without caching it or counting it as used."""
        return self._read(name, None)[1]

    def list_datasets(self) -> list[DatasetInfo]:
        query = _select_current(
            datasets.c.name, datasets.c.material, revisions.c.provenance, revisions.c.row_count
        )
        with self.database.transaction() as connection:
            found = connection.execute(query.order_by(datasets.c.id)).all()
        return [
            DatasetInfo(
                name=name, material=material, provenance=self._provenance(name, stored), rows=rows, own=True
            )
            for name, material, stored, rows in found
        ]

    def add(self, dataset: Dataset, sources: Sequence[Path] = ()) -> Dataset:
        """Store a new dataset, which was read from `sources`. One of the same name is never overwritten."""
        parts = Parts.of(serialisation.tables_of(dataset), {}, {})
        with self.database.transaction() as connection:
            _require_unused_name(connection, dataset.name)
            new = insert(datasets).values(name=dataset.name, material=dataset.material.id)
            dataset_id = connection.execute(new.returning(datasets.c.id)).scalar_one()
            _insert_revision(connection, dataset_id, replace(dataset, revision=1), "", parts, sources)
        return replace(dataset, revision=1)

    def source_files(self) -> list[tuple[str, Path]]:
        """Each file that a dataset was read from, after the dataset's name."""
        with self.database.transaction() as connection:
            found = connection.execute(select(datasets.c.name, source_files.c.path).join(source_files))
            return [(name, Path(path)) for name, path in found]

    def dataset(self, name: str, build: Callable[[], Dataset] | None = None) -> Dataset:
        """The current revision of a stored dataset, or the built-in one that `build` makes."""
        with self._caching:
            cached = self._cache.get(name)
            entry = (cached or (None, build())) if build else self._read(name, cached)
            self._cache[name] = entry
            self._cache.move_to_end(name)
            while len(self._cache) > CACHED_DATASETS:
                self._cache.popitem(last=False)
        with (
            suppress(InputError),
            self.database.transaction() as connection,
        ):  # opening must work on a full disk
            _mark_recent(connection, name)
        return entry[1]

    def recent(self) -> list[str]:
        """The datasets last used, newest first. Survives a restart, unlike the cached rows."""
        with self.database.transaction() as connection:
            return list(connection.scalars(select(recents.c.name).order_by(recents.c.position.desc())))

    def revise(
        self, name: str, change: str, edit: Callable[[Dataset], Dataset], sources: Sequence[Path] = ()
    ) -> Dataset:
        """Store what `edit` makes of the current revision as the next. `change` names the step for Undo."""
        base, before = self._read(name, self._cache.get(name))
        after = edit(before)
        parts = Parts.of(serialisation.tables_of(after), serialisation.tables_of(before), base.parts)
        with self.database.transaction() as connection:
            if _whole_revision(connection, name) != base:
                raise InputError(
                    f"'{name}' was changed meanwhile, perhaps in another window. Try again.",
                    name="changed_meanwhile",
                )
            own = revisions.c.dataset_id == base.dataset_id
            number = connection.execute(select(func.max(revisions.c.number)).where(own)).scalar_one() + 1
            kept = select(revisions.c.id).where(own, ~revisions.c.undone).order_by(revisions.c.id.desc())
            connection.execute(delete(revisions).where(own, revisions.c.id.not_in(kept.limit(UNDO_STEPS))))
            after = replace(after, revision=number)
            _insert_revision(connection, base.dataset_id, after, change, parts, sources)
        return after

    def undo_redo_labels(self, name: str) -> tuple[str, str]:
        """The changes that Undo would take back and that Redo would make again; "" for none."""
        with self.database.transaction() as connection:
            undo, redo = _undo_redo_revisions(connection, name)
        return undo.change if undo else "", redo.change if redo else ""

    def undo(self, name: str) -> None:
        with self.database.transaction() as connection:
            revision, _ = _undo_redo_revisions(connection, name)
            if revision is None:
                raise InputError(f"There is nothing to undo in '{name}'.", name="nothing_to_undo")
            connection.execute(update(revisions).where(revisions.c.id == revision.id).values(undone=True))

    def redo(self, name: str) -> None:
        with self.database.transaction() as connection:
            _, revision = _undo_redo_revisions(connection, name)
            if revision is None:
                raise InputError(f"There is nothing to redo in '{name}'.", name="nothing_to_redo")
            connection.execute(update(revisions).where(revisions.c.id == revision.id).values(undone=False))

    def rename(self, name: str, new_name: str) -> None:
        with self.database.transaction() as connection:
            _current_revision(connection, name)
            _require_unused_name(connection, new_name)
            connection.execute(update(datasets).where(datasets.c.name == name).values(name=new_name))
            connection.execute(delete(recents).where(recents.c.name == new_name))
            connection.execute(update(recents).where(recents.c.name == name).values(name=new_name))
        self._forget(name)

    def delete(self, name: str) -> None:
        with self.database.transaction() as connection:
            _current_revision(connection, name)
            connection.execute(delete(datasets).where(datasets.c.name == name))
            connection.execute(delete(recents).where(recents.c.name == name))
        self._forget(name)

    def _forget(self, name: str) -> None:
        with self._caching:
            self._cache.pop(name, None)

    def _read(self, name: str, cached: _Cached | None) -> _Cached:
        with self.database.transaction() as connection:
            row = _whole_revision(connection, name)
            if cached and cached[0] == row:  # by its digests, not its id: a restored store uses the same ids
                return cached
            parts = Parts.read(connection, row.dataset_id, row.parts)
        try:
            tables = parts.tables()
        except (BadZipFile, zlib.error, KeyError, ValueError) as error:
            raise self.database.damaged(f"the rows of '{name}' cannot be read") from error
        what = f"the columns of '{name}'"
        own = self.database.parsed(dict, row.own_columns, what)
        material = self.database.parsed(StoredMaterial, own | {"id": row.material}, what).material
        provenance = self._provenance(name, row.provenance)
        return row, replace(serialisation.dataset_of(name, material, provenance, tables), revision=row.number)

    def _provenance(self, name: str, stored: Any) -> Provenance:
        return self.database.parsed(Provenance, stored, f"the origin of '{name}'")


def _select_current(*columns: Any) -> Any:
    newest = select(func.max(revisions.c.id)).where(~revisions.c.undone).group_by(revisions.c.dataset_id)
    return select(*columns).select_from(revisions.join(datasets)).where(revisions.c.id.in_(newest))


def _current_revision(connection: Connection, name: str) -> Any:
    query = _select_current(revisions.c.id, revisions.c.dataset_id).where(datasets.c.name == name)
    found = connection.execute(query).first()
    if found is None:
        raise InputError(f"There is no dataset named '{name}'.", name="unknown_dataset")
    return found


def _whole_revision(connection: Connection, name: str) -> Any:
    current = revisions.c.id == _current_revision(connection, name).id
    return connection.execute(select(revisions, datasets.c.material).join(datasets).where(current)).one()


def _undo_redo_revisions(connection: Connection, name: str) -> tuple[Any, Any]:
    query = select(revisions.c.id, revisions.c.change, revisions.c.undone).order_by(revisions.c.id)
    found = connection.execute(
        query.where(revisions.c.dataset_id == _current_revision(connection, name).dataset_id)
    ).all()
    done = [row for row in found if not row.undone]
    return done[-1] if len(done) > 1 else None, next((row for row in found if row.undone), None)


def _require_unused_name(connection: Connection, name: str) -> None:
    if connection.scalar(select(datasets.c.id).where(datasets.c.name == name)):
        raise InputError(
            f"There is already a dataset named '{name}'. Choose another name.", name="dataset_name_taken"
        )


def _insert_revision(
    connection: Connection,
    dataset_id: int,
    dataset: Dataset,
    change: str,
    parts: Parts,
    sources: Sequence[Path],
) -> None:
    own = StoredMaterial.of(dataset.material)
    connection.execute(
        insert(revisions).values(
            dataset_id=dataset_id,
            number=dataset.revision,
            change=change,
            row_count=len(dataset.for_verdicts.included),
            provenance=to_json(dataset.provenance),
            own_columns=to_json({"inputs": own.inputs, "outputs": own.outputs}),
            parts=parts.digests,
        )
    )
    parts.write(connection, dataset_id)
    for path in sources:
        known = insert(source_files).prefix_with("OR IGNORE")
        connection.execute(known.values(dataset_id=dataset_id, path=str(path)))


def _mark_recent(connection: Connection, name: str) -> None:
    latest = select(recents.c.name).order_by(recents.c.position.desc())
    if connection.scalar(latest) != name:
        connection.execute(delete(recents).where(recents.c.name == name))
        connection.execute(insert(recents).values(name=name))
        connection.execute(delete(recents).where(recents.c.name.not_in(latest.limit(CACHED_DATASETS))))
