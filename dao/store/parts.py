"""A dataset's tables in parts. Each revision adds one part, with the rows that it added or changed."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sqlalchemy import Connection, delete, insert, select

from dao.store.schema import parts, revisions
from dao.store.serialisation import pack_rows, unpack_rows

Tables = Mapping[str, pd.DataFrame]
Digests = Mapping[str, list[str]]  # of each table's parts, oldest first


@dataclass(frozen=True)
class Parts:
    digests: Digests
    packed: dict[str, bytes]  # by digest; when writing, only those that are new

    @classmethod
    def of(cls, tables: Tables, before: Tables, stored: Digests) -> Parts:
        """The parts of tables that were `before` when their parts were `stored`."""
        digests, packed = {}, {}
        for name, table in tables.items():
            changed = _changed_rows(before[name], table) if name in before else None
            digests[name] = [] if changed is None else list(stored[name])
            if changed is None or len(changed) or not table.dtypes.equals(before[name].dtypes):
                part = pack_rows(table if changed is None else changed)
                digests[name].append(digest := hashlib.sha256(part).hexdigest()[:20])
                packed[digest] = part
        return cls(digests, packed)

    @classmethod
    def read(cls, connection: Connection, dataset_id: int, digests: Digests) -> Parts:
        query = select(parts.c.digest, parts.c.rows).where(parts.c.dataset_id == dataset_id)
        wanted = [digest for table in digests.values() for digest in table]
        return cls(
            digests,
            {it.digest: it.rows for it in connection.execute(query.where(parts.c.digest.in_(wanted)))},
        )

    def tables(self) -> Tables:
        return {name: unpack_rows([self.packed[it] for it in own]) for name, own in self.digests.items()}

    def write(self, connection: Connection, dataset_id: int) -> None:
        """Store the new parts, and delete those that no revision uses any more."""
        own = parts.c.dataset_id == dataset_id
        stored = set(connection.scalars(select(parts.c.digest).where(own)))
        for digest in self.packed.keys() - stored:
            connection.execute(
                insert(parts).values(dataset_id=dataset_id, digest=digest, rows=self.packed[digest])
            )
        listed = connection.scalars(select(revisions.c.parts).where(revisions.c.dataset_id == dataset_id))
        used = {digest for digests in listed for table in digests.values() for digest in table}
        connection.execute(delete(parts).where(own, parts.c.digest.in_(stored - used)))


def _changed_rows(before: pd.DataFrame, after: pd.DataFrame) -> pd.DataFrame | None:
    """The rows that are new or differ. None where rows or columns went, moved or changed their type."""
    if not after.index[: len(before)].equals(before.index) or not set(before) <= set(after):
        return None
    changed = np.arange(len(after)) >= len(before)
    for name, column in after.iloc[: len(before)].items():
        if name not in before:
            changed[: len(before)] |= column.notna().to_numpy()
        elif (column.dtype.kind in "fi") != (before[name].dtype.kind in "fi"):
            return None
        elif not column.equals(before[name]):
            differs = column.ne(before[name]) & (column.notna() | before[name].notna())
            changed[: len(before)] |= differs.to_numpy()
    return after[changed]
