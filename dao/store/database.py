"""The SQLite file: opening it, migrating it, and reporting its errors."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect
from sqlalchemy.exc import DatabaseError
from sqlalchemy.pool import NullPool

from core.common.errors import InputError
from core.common.json_values import from_json
from core.common.messages import msg
from dao.paths import scratch_file
from dao.store import snapshots

T = TypeVar("T")
WAIT_FOR_OTHER_COPY = 30  # seconds
_MIGRATIONS = Path(__file__).with_name("migrations")
_ADVICE = {
    "SQLITE_BUSY": msg(
        "store_in_use", "Another running copy of Mixwright is using it: try again when that has finished."
    ),
    "SQLITE_FULL": "Make room on that disk and try again.",
}


class Database:
    def __init__(self, path: Path, automatic_backups: bool = True) -> None:
        self.path = path
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():
                _create(path)
        except (OSError, DatabaseError) as error:
            cause = error.orig if isinstance(error, DatabaseError) else error.strerror
            raise InputError(
                f"Cannot use the data folder {path.parent}: {cause}. Set MIXWRIGHT_HOME to another.",
                name="bad_data_folder",
            ) from error
        self.engine = _engine(path)
        self._migrate(automatic_backups)

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """All or nothing, and one at a time across threads and running copies."""
        if not self.path.exists() or not self.path.stat().st_size:  # SQLite would take it for a new store
            raise self.damaged("the file is empty or missing")
        try:
            with self.engine.begin() as connection:
                yield connection
        except DatabaseError as error:
            if is_damage(error.orig):
                raise self.damaged(str(error.orig)) from error
            raise unusable(self.path, error.orig) from error
        except json.JSONDecodeError as error:
            raise self.damaged("a saved value is not JSON") from error

    def parsed(self, kind: type[T], value: Any, what: str) -> T:
        """A stored JSON value as its type. `what` names it in the error, if it is damaged."""
        try:
            return from_json(kind, value)
        except ValueError as error:
            raise self.damaged(f"{what} cannot be read: {error}") from error

    def damaged(self, cause: str) -> InputError:
        folder = snapshots.backups_folder(self.path)
        automatic = f" Automatic backups are in {folder}." if any(folder.glob("*.sqlite")) else ""
        return InputError(
            f"The store {self.path} is damaged ({cause}), and is left as it is. Restore a backup "
            f"(File menu), or move it away to start with an empty one.{automatic}",
            name="store_damaged",
        )

    def require_intact(self, connection: Connection) -> None:
        """SQLite would otherwise go on writing to a file whose damage it has not yet detected."""
        if connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok":
            raise self.damaged("it fails SQLite's own check")

    def _migrate(self, automatic_backups: bool) -> None:
        known = schema_versions()
        with self.transaction() as connection:
            current = _version_of(connection)
            if current is not None and current not in known:
                raise InputError(
                    f"The store {self.path} is from a newer Mixwright, and is left as it is. "
                    "Update Mixwright, or set MIXWRIGHT_HOME to another folder.",
                    name="store_newer",
                )
            if current is None:
                raise self.damaged("its tables are not those of Mixwright")
            self.require_intact(connection)
            if current != known[0]:
                if automatic_backups:
                    snapshots.back_up_before_migration(self.path, current)
                _upgrade(connection)
            elif automatic_backups:
                snapshots.back_up_daily(self.path)


def is_damage(error: BaseException | None) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def unusable(path: Path, error: BaseException | None) -> InputError:
    """The refusal for an error of SQLite that is not damage."""
    code = getattr(error, "sqlite_errorname", "")
    advice = _ADVICE.get(code, "Check that its disk has room and that you may write there.")
    return InputError(
        f"Cannot use the store {path}: {error}. Nothing was changed. {advice}", name="store_unusable"
    )


def schema_versions() -> list[str]:
    """Those that this release knows, newest first. The file of each migration is named after its version."""
    files = (_MIGRATIONS / "versions").glob("[0-9]*.py")
    return sorted((file.name.partition("_")[0] for file in files), reverse=True)


def _version_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT max(version_num) FROM alembic_version").scalar()


def _create(path: Path) -> None:
    """Make a new store that appears whole or not at all, so that an empty file always means damage."""
    with scratch_file(path.parent, "new-store") as new:
        new.touch()
        with _engine(new).begin() as connection:
            _upgrade(connection)
        try:
            os.link(new, path)  # unlike a rename, never replaces a store that another copy has just made
        except OSError:
            if not path.exists():  # the disk has no hard links
                new.rename(path)


def _upgrade(connection: Connection) -> None:
    from alembic import command  # slow to load, and needed only for a new or an older store
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    config.attributes["connection"] = connection
    command.upgrade(config, "head")


def _engine(path: Path) -> Engine:
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        connect_args={"timeout": WAIT_FOR_OTHER_COPY},
        poolclass=NullPool,
    )
    event.listen(engine, "connect", _configure)
    event.listen(engine, "begin", _begin)
    return engine


def _configure(connection: Any, _record: Any) -> None:
    connection.isolation_level = None  # the driver's own transactions would leave schema changes out
    connection.execute("PRAGMA foreign_keys = ON")


def _begin(connection: Connection) -> None:
    connection.exec_driver_sql("BEGIN IMMEDIATE")
