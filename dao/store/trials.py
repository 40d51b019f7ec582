"""The trial results of the user's lab, as plain values, by material or by the id of a colleague's study."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import delete, insert, select, update

from dao.store.datasets import Store
from dao.store.schema import trials


def read(material: str) -> dict[int, dict[str, Any]]:
    query = select(trials.c.id, trials.c.content).where(trials.c.material == material).order_by(trials.c.id)
    database = Store.instance().database
    with database.transaction() as connection:
        rows = connection.execute(query).all()
    return {row.id: database.parsed(dict[str, float | str], row.content, "a trial") for row in rows}


def change(material: str, added: Sequence[dict[str, Any]], changed: Mapping[int, dict[str, Any]]) -> None:
    """Add some trials and rewrite others by their id, all or none. One that becomes empty is removed."""
    with Store.instance().database.transaction() as connection:
        if added:
            connection.execute(insert(trials), [{"material": material, "content": one} for one in added])
        for key, content in changed.items():
            statement = update(trials).values(content=content) if content else delete(trials)
            connection.execute(statement.where(trials.c.id == key))


def remove(ids: Sequence[int]) -> None:
    with Store.instance().database.transaction() as connection:
        connection.execute(delete(trials).where(trials.c.id.in_(ids)))
