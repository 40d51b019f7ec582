"""The savings of a plant's catalogue as one workbook, with the new batch weights."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd

from app.quality import savings as text
from app.reports.blocks import Answer, Block, Paragraph, Report, TableBlock, dated
from app.reports.save import save_report
from core.common import units
from core.common.progress import Progress
from core.design.savings import MixSaving, Savings

SAVINGS_SUFFIXES = (".xlsx", ".pdf")
_PRINTED = (0, 1, 2, 6, 8, 9)  # the columns that fit a page
_BASIS = (
    "Water and air stay as produced, and sand takes up the volume. The mean is that at today's level, "
    "without what the cold adds in winter. Weights are with the aggregates saturated and surface-dry. "
    "Where a cut has steps, make the next only when the tests of the last confirm its mean."
)


def save_savings(savings: Savings, system: units.System, path: Path, progress: Progress) -> None:
    dataset = savings.proportioning.dataset
    header, rows = text.savings_rows(savings, system)
    if path.suffix.lower() == ".pdf":
        header, *rows = ([row[place] for place in _PRINTED] for row in (header, *rows))
    blocks: list[Block] = [
        Answer(text.headline(savings)),
        Paragraph(text.summary(savings)),
        Paragraph(" ".join(text.caveats(savings, system)), warning=True),
        TableBlock(header, rows, left=2),
        Paragraph(_BASIS),
    ]
    changed = [it for it in savings.mixes if it.binder_change]
    sheets = {
        "New batch weights": _weights(
            savings, system, [(it, step) for it in changed for step in range(1, it.steps + 1)]
        ),
        "Batch weights today": _weights(savings, system, [(it, 0) for it in changed]),
    }
    subtitle = dated(dataset.name)
    report = Report("Savings", subtitle, blocks, dataset.provenance.simulated, sheets=sheets)
    save_report(report, path, progress)


def _weights(savings: Savings, system: units.System, lines: list[tuple[MixSaving, int]]) -> pd.DataFrame:
    """Of each mix after so many of its steps, rounded for weighing."""
    unit = units.shown("kg/m3", system)
    table = pd.DataFrame({"Mix": [it.scope.mix for it, _ in lines]})
    if any(plants := [it.scope.plant for it, _ in lines]):
        table["Plant"] = plants
    if any(step > 1 for _, step in lines):
        table["Step"] = [f"{step} of {it.steps}" for it, step in lines]
    for key, item in savings.proportioning.ingredients.items():
        weights = [np.interp(step, (0, it.steps), it.masses.get(key, (0, 0))) for it, step in lines]
        if (masses := unit.from_si(pd.Series(weights, dtype=float))).any():
            table[unit.titled(item.label)] = masses.round(0 if masses.max() >= 50 else 2)
    return table
