"""Saved predictions and designs, as plain values."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from datetime import datetime
from typing import Any, TypeVar

from sqlalchemy import delete, insert, select, update

from core.common.errors import InputError
from dao.store.datasets import Store
from dao.store.schema import history

T = TypeVar("T")
_LISTED = [column for column in history.c if column.name not in ("content", "fingerprint")]
_GONE = "That entry is no longer in the history."


def add(name: str, facts: dict[str, Any], content: dict[str, Any]) -> tuple[int, bool]:
    """The entry's id, and whether it is new. An identical entry is not stored twice."""
    fingerprint = hashlib.sha256(json.dumps([facts, content], allow_nan=False).encode()).hexdigest()
    when = datetime.now().astimezone().isoformat(timespec="seconds")
    with Store.instance().database.transaction() as connection:
        if known := connection.scalar(select(history.c.id).where(history.c.fingerprint == fingerprint)):
            return known, False
        new = insert(history).values(
            name=name, saved=when, fingerprint=fingerprint, facts=facts, measured={}, content=content
        )
        return connection.execute(new.returning(history.c.id)).scalar_one(), True


def read_all(kind: type[T]) -> list[T]:
    """All entries, newest first, and without their content, which is large."""
    database = Store.instance().database
    with database.transaction() as connection:
        rows = connection.execute(select(*_LISTED).order_by(-history.c.id)).mappings().all()
    return [database.parsed(kind, dict(row), f"'{row['name']}' in History") for row in rows]


def read(entry_id: int, column: str, kind: type[T]) -> T:
    database = Store.instance().database
    with database.transaction() as connection:
        found = connection.scalar(select(history.c[column]).where(history.c.id == entry_id))
    if found is None:
        raise InputError(_GONE, name="entry_gone")
    return database.parsed(kind, found, "an entry in History")


def change(entry_id: int, **values: Any) -> None:
    with Store.instance().database.transaction() as connection:
        if not connection.execute(update(history).where(history.c.id == entry_id).values(**values)).rowcount:
            raise InputError(_GONE, name="entry_gone")


def remove(ids: Sequence[int]) -> None:
    with Store.instance().database.transaction() as connection:
        connection.execute(delete(history).where(history.c.id.in_(ids)))
