"""Results go to stdout; progress and notes go to stderr."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from core.common.json_values import without_nan
from core.common.progress import Progress


def note(text: str) -> None:
    print(text, file=sys.stderr)


def print_json(value: Any) -> None:
    print(json.dumps(without_nan(value), indent=2, ensure_ascii=False))


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for row in (header, *rows):
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A Progress that draws a bar if stderr is a terminal."""
    from tqdm import tqdm

    with tqdm(total=1, disable=None, leave=False, delay=0.3, bar_format="{desc} {bar} {remaining}") as bar:

        def show(done: float, label: str) -> None:
            bar.set_description_str(label, refresh=False)
            bar.update(min(done, 1) - bar.n)

        yield Progress(show)


@contextmanager
def saving(path: Path) -> Iterator[Progress]:
    """A progress bar while a file is written, and then a note that it is saved."""
    with progress_bar() as progress:
        yield progress
    note(f"Saved {path}")
