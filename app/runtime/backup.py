"""Backing up and restoring the store."""

from __future__ import annotations

from pathlib import Path

from core.common.errors import InputError
from dao import backup

SUFFIX = ".sqlite"


def back_up(path: Path) -> None:
    if path.suffix.lower() != SUFFIX:
        raise InputError(f"Cannot back up to {path.name}: end the name with {SUFFIX}.", name="wrong_suffix")
    backup.back_up(path)


def restore(path: Path) -> str:
    """Replace the store with a backup, and return a message for the user."""
    kept = backup.restore(path)
    if kept:
        return f"Restored {path.name}. Your previous data is kept as {kept}."
    return f"Restored {path.name}."


def restore_mark() -> int:
    """A number that changes whenever any running copy restores a backup."""
    return backup.restore_mark()
