"""Values that the user saves under a name, such as the specifications of one material."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from sqlalchemy import delete, insert, select

from core.common.json_values import to_json
from dao.store.datasets import Store
from dao.store.schema import saved

T = TypeVar("T")


@dataclass(frozen=True)
class NamedValues(Generic[T]):
    name: str  # part of the store's format
    kind: type[T]

    def read(self) -> dict[str, T]:
        return self._read()

    def get(self, name: str) -> T | None:
        return self._read(saved.c.name == name).get(name)

    def write(self, name: str, content: T | None) -> None:
        """Store `content` under the name, replacing what was there. None deletes the entry."""
        with Store.instance().database.transaction() as connection:
            connection.execute(delete(saved).where(saved.c.shelf == self.name, saved.c.name == name))
            if content is not None:
                connection.execute(insert(saved).values(shelf=self.name, name=name, content=to_json(content)))

    def _read(self, *conditions: Any) -> dict[str, T]:
        query = select(saved).where(saved.c.shelf == self.name, *conditions).order_by(saved.c.name)
        database = Store.instance().database
        with database.transaction() as connection:
            rows = connection.execute(query).all()
        return {
            it.name: database.parsed(self.kind, it.content, f"'{it.name}' among the {self.name}")
            for it in rows
        }
