"""What a report is made of, whatever the file that it goes into."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from core.dataset import Dataset
from core.errors import InputError
from core.figures.style import Chart
from dao.files import replacing

REPORT_SUFFIXES = (".pdf",)


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Words:
    text: str
    warning: bool = False


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    left: int = 1  # the first columns hold words; the rest hold numbers


@dataclass(frozen=True)
class Figures:
    charts: Sequence[Chart]  # side by side
    height: float = 2.7  # inches


Block = Heading | Words | Table | Figures


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    blocks: Sequence[Block]
    simulated: bool


def data_blocks(dataset: Dataset) -> list[Block]:
    """Which data a report rests on, with its credit."""
    source = dataset.provenance
    kind = "simulated rows" if source.simulated else "measured tests"
    origin = f", imported from {source.source_file}" if source.source_file else ""
    lines = [
        f"{dataset.name} (revision {dataset.revision}, fingerprint {dataset.content_hash[:10]}): "
        f"{len(dataset.used):,} {kind} of {dataset.mixes.nunique():,} mixes{origin}. "
        f"Specimens: {source.specimen}.",
        " ".join(filter(None, (source.citation, source.licence and f"Licence: {source.licence}."))),
    ]
    return [Heading("Data"), *(Words(line) for line in lines if line)]


def save_report(report: Report, path: Path) -> None:
    from app.reports.pdf import pdf_bytes

    if path.suffix.lower() not in REPORT_SUFFIXES:
        raise InputError(
            f"Cannot save a report as {path.name}: end the name with {' or '.join(REPORT_SUFFIXES)}."
        )
    with replacing(path) as scratch:
        scratch.write_bytes(pdf_bytes(report))
