"""The data folder, and atomic replacement of a file."""

from __future__ import annotations

import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from core.common.errors import InputError

_PAUSES = (0.01, 0.03, 0.1, 0.3, 0.6)  # seconds between tries to replace a file


def home() -> Path:
    return Path(os.environ.get("MIXWRIGHT_HOME") or platformdirs.user_data_dir("Mixwright", appauthor=False))


def same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return one.resolve() == other.resolve()


@contextmanager
def atomic_write(path: Path, scratch: Path | None = None) -> Iterator[Path]:
    """An empty scratch file to write, which takes the place of `path` only once it is complete.

    It is for the data folder. A file that the user names goes through dao/user_files.py.
    """
    scratch = scratch or path.with_name(f".{uuid.uuid4().hex[:12]}{path.suffix}")
    try:
        scratch.write_bytes(b"")
        yield scratch
        _replace(scratch, path)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. "
            "Close the file if another program has it open, or choose another folder."
        ) from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def _replace(scratch: Path, path: Path) -> None:
    """Windows refuses while either file is open, as it briefly is in a virus scanner or another thread."""
    for pause in _PAUSES:
        try:
            scratch.replace(path)
            return
        except PermissionError:
            time.sleep(pause)
    scratch.replace(path)
