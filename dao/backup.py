"""Backing up the store to one file, and restoring it."""

from __future__ import annotations

import secrets
import shutil
import sqlite3
from contextlib import closing
from itertools import chain, count
from pathlib import Path

from sqlalchemy import select

from core.common.errors import InputError
from dao.paths import atomic_write, same_file, scratch_file
from dao.store import database, snapshots
from dao.store.datasets import Store, store_path
from dao.store.schema import metadata
from dao.user_files import require_replaceable


def back_up(path: Path) -> None:
    source = Store.instance().database
    _require_not_the_store(path)
    require_replaceable(path)
    with source.transaction() as connection:
        source.require_intact(connection)
        if not snapshots.holds_work(source.path) and snapshots.holds_work(path):
            raise InputError(
                f"{path.name} is a backup with data in it, and your store is empty, so it was not replaced. "
                "Restore that backup, or choose another name.",
                name="backup_not_replaced",
            )
        snapshots.write_snapshot(source.path, path)


def restore(path: Path) -> Path | None:
    """Replace the store, even a damaged one. Returns the path of a copy of the old store, if any."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.", name="no_such_file")
    _require_not_the_store(path)
    store = store_path()
    kept = _unused_name(store) if store.exists() and store.stat().st_size else None
    try:
        store.parent.mkdir(parents=True, exist_ok=True)
        with scratch_file(store.parent, "restoring") as checked:
            shutil.copyfile(path, checked)
            _check(checked, path.name)
            with closing(sqlite3.connect(checked)) as connection:
                connection.execute(f"PRAGMA user_version = {secrets.randbits(31)}")  # see restore_mark
            try:
                _replace_content(store, checked, kept)
            except sqlite3.Error as error:
                if not (kept and database.is_damage(error)):
                    raise database.unusable(store, error) from error
                _replace_file(store, checked, kept)
    except OSError as error:
        raise InputError(
            f"Cannot restore {path.name}: {error.strerror or error}. Nothing was changed.",
            name="cannot_restore",
        ) from error
    Store.forget_instance()
    return kept


def restore_mark() -> int:
    """A number that changes with every restore, by which other running copies learn of it."""
    with Store.instance().database.transaction() as connection:
        return connection.exec_driver_sql("PRAGMA user_version").scalar_one()


def _replace_content(store: Path, new: Path, kept: Path | None) -> None:
    """Keep the old content and write the new under one lock, and under SQLite's own journal."""
    with (
        closing(sqlite3.connect(store, timeout=database.WAIT_FOR_OTHER_COPY, isolation_level=None)) as live,
        closing(sqlite3.connect(new)) as source,
    ):
        live.execute("BEGIN EXCLUSIVE")
        live.execute("PRAGMA locking_mode = EXCLUSIVE")  # the lock now lasts until the connection closes
        live.execute("COMMIT")
        if kept:
            with atomic_write(kept) as scratch, closing(sqlite3.connect(scratch)) as copy:
                live.backup(copy)
        source.backup(live)


def _replace_file(store: Path, new: Path, kept: Path) -> None:
    """Replace a file that SQLite cannot open. Its journal is moved too, or it would damage the new one."""
    moved = []
    try:
        for ending in ("", "-journal"):
            if (old := Path(f"{store}{ending}")).exists():
                moved.append((old.replace(f"{kept}{ending}"), old))
        with atomic_write(store) as scratch:
            shutil.copyfile(new, scratch)
    except (OSError, InputError):
        for aside, old in moved:
            aside.replace(old)
        raise


def _unused_name(store: Path) -> Path:
    stem = f"before-restore-{snapshots.time_stamp()}"
    stems = chain([stem], (f"{stem}-{number}" for number in count(2)))
    names = (store.with_name(f"{candidate}.sqlite") for candidate in stems)
    return next(name for name in names if not name.exists())


def _require_not_the_store(path: Path) -> None:
    if same_file(path, store_path()):
        raise InputError(f"{path.name} is the store itself. Choose another file.", name="backup_is_store")


def _check(copy: Path, name: str) -> None:
    """Migrate the copy and read everything in it. Raises InputError if that fails."""

    def refusal(reason: str) -> InputError:
        return InputError(f"{reason} Nothing was changed.", name="bad_backup")

    try:
        with closing(sqlite3.connect(copy)) as connection:
            tables = {row[0] for row in connection.execute("SELECT name FROM sqlite_master")}
            if not {"alembic_version", "datasets"} <= tables:
                raise refusal(f"{name} is not a backup of Mixwright.")
            (version,) = connection.execute("SELECT max(version_num) FROM alembic_version").fetchone()
            intact = connection.execute("PRAGMA integrity_check(1)").fetchone() == ("ok",)
    except sqlite3.Error as error:
        raise refusal(f"{name} is not a backup of Mixwright, or is damaged ({error}).") from error
    if version and version not in database.schema_versions():
        raise refusal(f"{name} is from a newer Mixwright: update this one first.")
    if not intact:
        raise refusal(f"{name} is damaged.")
    try:
        store = Store(copy, automatic_backups=False)
        with store.database.transaction() as opened:
            for table in metadata.sorted_tables:
                for _ in opened.execute(select(table)):
                    pass
        for info in store.list_datasets():
            store.read(info.name)
    except (InputError, ValueError, KeyError, TypeError) as error:
        raise refusal(f"{name} is damaged: not everything in it can be read.") from error
