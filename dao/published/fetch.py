"""A published dataset from its source, from MIXWRIGHT_MIRROR, or from files fetched by hand."""

from __future__ import annotations

import hashlib
import os
import pkgutil
import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from core.common.errors import InputError
from core.common.messages import msg
from core.common.progress import Progress
from core.common.text import counted
from core.datasets.dataset import Dataset
from core.materials.registry import get_material
from dao.published.download import LARGEST, download
from dao.published.sources import Published, PublishedFile


def fetch(entry: Published, progress: Progress, picked: Sequence[Path] = ()) -> Dataset:
    info = entry.info
    tables = [
        _from_picked(entry, file, picked) if picked else _from_source(entry, file, part)
        for file, part in progress.part(0, 0.9, f"Getting {info.name}").each(entry.files)
    ]
    progress.report(0.9, f"Converting {info.name}")
    rows, notes = pkgutil.resolve_name(f"{entry.module}:{entry.converter}")(*tables)
    return Dataset(
        name=info.name,
        material=get_material(info.material),
        rows=rows,
        provenance=info.provenance,
        notes=(
            *notes,
            msg("values_not_checked", "No value was checked against the paper that first reported it."),
        ),
    )


def _from_source(entry: Published, file: PublishedFile, progress: Progress) -> pd.DataFrame:
    mirror = os.environ.get("MIXWRIGHT_MIRROR", "").strip()
    failures = []
    for place in [f"{mirror.rstrip('/')}/{file.name}"] if mirror else file.addresses:
        progress.check()
        remote = place.lower().startswith(("http://", "https://"))
        try:
            if not remote:
                return _read(entry, file, Path(place).expanduser())
            with TemporaryDirectory(prefix="mixwright-") as folder:
                return _read(entry, file, download(place, Path(folder, file.name), progress))
        except (InputError, OSError) as error:
            reason = getattr(error, "strerror", None) or error
            failures.append(f"{_without_password(place) if remote else place}: {reason}")
    name, count = entry.info.name, len(entry.files)
    command = " ".join([f"mixwright datasets get {name}", *("--file FILE" for _ in entry.files)])
    lines = [
        f"Could not get {name}.",
        *failures,
        "",
        f"To do it by hand, download {counted(count, 'file')} on any computer:",
        *(item.addresses[0] for item in entry.files),
        "Then pick what you downloaded in the window.",
    ]
    hint = (
        f"To give the files here, run: {command}\n"
        f"Or set MIXWRIGHT_MIRROR to a folder or URL with {' and '.join(item.name for item in entry.files)}."
    )
    raise InputError("\n".join(lines), name="download_failed", hint=hint)


def _from_picked(entry: Published, file: PublishedFile, picked: Sequence[Path]) -> pd.DataFrame:
    """The table from the picked file whose content matches: a browser may save it under any name."""
    failures = []
    for path in picked:
        try:
            return _read(entry, file, path)
        except (InputError, OSError) as error:
            failures.append(f"{path.name}: {getattr(error, 'strerror', None) or error}")
    together = f" Pick all {len(entry.files)} files together." if len(entry.files) > 1 else ""
    raise InputError(
        f"{entry.info.name} needs the file at {file.addresses[0]}, as it was downloaded.{together} "
        f"{'. '.join(failures)}. A file that you have changed can be imported as your own data.",
        name="wrong_file_picked",
    )


def _read(entry: Published, file: PublishedFile, path: Path) -> pd.DataFrame:
    if not path.is_file():
        raise InputError("there is no such file", name="no_such_file")
    if path.stat().st_size > LARGEST:
        raise InputError("it is far larger than the published file", name="download_too_large")
    if file.checksums and hashlib.sha256(path.read_bytes()).hexdigest() not in file.checksums:
        raise InputError("its checksum is not that of the published file", name="wrong_checksum")
    return pkgutil.resolve_name(f"{entry.module}:{file.reader}")(path)


def _without_password(address: str) -> str:
    return re.sub(r"//[^/]*@", "//", address, count=1)
