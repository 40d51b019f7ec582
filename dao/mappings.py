"""What the user chose for a table's columns, kept for the next file with the same headers."""

from __future__ import annotations

from typing import Any

from sqlalchemy import delete, insert, select

from dao.schema import mappings
from dao.store import Store


def recall(signature: str) -> dict[str, Any]:
    with Store.instance().database.transaction() as connection:
        return connection.scalar(select(mappings.c.choices).where(mappings.c.signature == signature)) or {}


def remember(signature: str, choices: dict[str, Any]) -> None:
    with Store.instance().database.transaction() as connection:
        connection.execute(delete(mappings).where(mappings.c.signature == signature))
        connection.execute(insert(mappings).values(signature=signature, choices=choices))
