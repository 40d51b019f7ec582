"""The parts of a report, independent of the file format."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

import pandas as pd

from app.methods.paragraphs import Methods, data_lines
from core import __version__
from core.datasets.dataset import Dataset
from core.figures.style import Chart

ZEBRA_FILL = "#F3F5F7"


@dataclass(frozen=True)
class Heading:
    text: str
    new_page: bool = False


@dataclass(frozen=True)
class Answer:
    """What the report found, in large type."""

    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    warning: bool = False


@dataclass(frozen=True)
class TableBlock:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    left: int = 1  # the first columns hold words; the rest hold numbers
    side_by_side: int = 1  # a long, narrow table is printed in up to so many parts beside each other


@dataclass(frozen=True)
class Figures:
    charts: Sequence[Chart]  # side by side
    height: float = 2.7  # inches


Block = Answer | Heading | Paragraph | TableBlock | Figures


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    blocks: Sequence[Block]
    simulated: bool
    methods: Methods | None = None
    sheets: Mapping[str, pd.DataFrame] = field(default_factory=dict)  # unrounded numbers, for Excel alone
    mixes: pd.DataFrame | None = None  # Excel's first sheet, so that the file can be read as mixes again

    @property
    def body(self) -> list[Block]:
        blocks = [block for block in self.blocks if not isinstance(block, Paragraph) or block.text]
        if methods := self.methods:
            blocks += [Heading("Methods"), Paragraph(methods.paragraph)]
            if methods.references:
                blocks += [Heading("References"), Paragraph("\n".join(methods.references))]
        return blocks

    @property
    def charts(self) -> list[Chart]:
        return charts_of(self.blocks)


def dated(*parts: str) -> str:
    """A subtitle that ends with today's date."""
    return " · ".join(filter(None, (*parts, f"{date.today():%d %B %Y}")))


def in_rows(charts: Sequence[Chart], height: float = Figures.height, across: int = 2) -> list[Block]:
    return [Figures(charts[at : at + across], height) for at in range(0, len(charts), across)]


def charts_of(blocks: Sequence[Block]) -> list[Chart]:
    return [chart for block in blocks if isinstance(block, Figures) for chart in block.charts]


def footer() -> str:
    return f"Mixwright {__version__} · {date.today()} · Not a test certificate"


def data_blocks(dataset: Dataset) -> list[Block]:
    return [Heading("Data"), *map(Paragraph, data_lines(dataset))]
