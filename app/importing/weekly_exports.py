"""Which of a plant's exports is the break log, and to which stored record they belong."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from app.datasets.catalogue import list_datasets, open_dataset
from app.importing.source import Source
from core.common.progress import Progress
from core.datasets.recording import is_record
from core.importing.column_mapping import by_headers
from core.importing.mapping import Choices
from core.materials.registry import get_material
from core.materials.schema import STRENGTH


@dataclass(frozen=True)
class WeeklyExports:
    tickets: Path  # or the only file
    results: Path | None
    record: str  # the stored record whose own exports had these headers; "" if there is none, or several


def weekly_exports(paths: Sequence[Path], open_name: str, progress: Progress) -> WeeklyExports:
    """For one file or two. Of several records that fit, the one that is open is taken."""
    tables = {path: Source(path).table(Choices(), part) for path, part in progress.each(paths)}
    headers = {column.header.casefold() for table in tables.values() for column in table.columns}
    fitting = [
        info.name
        for info in list_datasets()
        if info.own and info.provenance.columns and {it[0] for it in info.provenance.columns} <= headers
    ]
    fitting = [open_name] if open_name in fitting else fitting
    record = fitting[0] if len(fitting) == 1 and is_record(open_dataset(fitting[0])) else ""

    def has_strengths(path: Path) -> bool:
        return STRENGTH in by_headers(tables[path], get_material("concrete"), Choices()).supplied

    tickets, *results = sorted(paths, key=has_strengths)
    return WeeklyExports(tickets, next(iter(results), None), record)
