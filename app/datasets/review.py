"""A dataset's checks, statistics and source as the Data page shows them, and their export."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from app.datasets.editing import undo_redo_labels
from core.common import units
from core.common.text import counted, listed
from core.datasets import checks, statistics
from core.datasets.columns import all_columns, title, varying_columns
from core.datasets.dataset import Dataset
from core.datasets.provenance import DEMO_MARK
from core.materials.schema import STRENGTH, Field, in_sentence
from core.records.columns import BOUND
from dao.tables.table_output import write_table


@dataclass(frozen=True, eq=False)
class Review:
    dataset: Dataset
    system: units.System
    findings: list[checks.Finding]
    statistics: pd.DataFrame
    choices: list[str]
    varying: list[Field]  # the numeric columns worth drawing
    undo: str
    redo: str


def review_dataset(dataset: Dataset, system: units.System) -> Review:
    return Review(
        dataset,
        system,
        checks.check(dataset, system),
        statistics.statistics(dataset, system),
        statistics.choice_counts(dataset),
        varying_columns(dataset),
        *undo_redo_labels(dataset.name),
    )


def filtered_review(review: Review, row_ids: np.ndarray) -> Review:
    """The review with the dataset, statistics and varying columns of these rows alone."""
    rows = review.dataset.rows
    if len(row_ids) == len(rows):
        return review
    dataset = review.dataset.only(rows.index[rows.index.isin(row_ids)])
    return replace(
        review,
        dataset=dataset,
        statistics=statistics.statistics(dataset, review.system),
        choices=statistics.choice_counts(dataset),
        varying=varying_columns(dataset),
    )


def size_text(dataset: Dataset, with_mixes: bool) -> str:
    """As in "31 measured tests · 15 mixes". Counting the mixes is slow for a large dataset."""
    included, judged = dataset.included, len(dataset.for_verdicts.included)
    parts, excluded = [dataset.provenance.rows_text(judged)], len(dataset.rows) - judged
    if with_mixes:
        parts.append(counted(dataset.mixes.nunique(), "mix", "mixes"))
    if "study" in included and included["study"].nunique() > 1:
        parts.append(f"{included['study'].nunique():,} studies")
    if judged > len(included):
        parts.append(f"{judged - len(included):,} not learned")
    if excluded:
        parts.append(f"{excluded:,} excluded")
    if dataset.provenance.licence:
        parts.append(dataset.provenance.licence)
    return " · ".join(parts)


def verdict(review: Review, own: bool) -> tuple[str, str]:
    """Whether the data is sound, and what to do next."""
    dataset, flagged = review.dataset, len({row for it in review.findings for row in it.rows})
    tests = dataset.provenance.rows_text(len(dataset.for_verdicts.included))
    skipped = [in_sentence(it.title) for it in review.findings if it.skipped]
    unchecked = f" Not checked: {listed(skipped)}." if skipped else ""
    if not flagged:
        return f"No problems in {tests}", f"Predict a mix from it, or design one.{unchecked}"
    advice = (
        "Correct or exclude any that are wrong." if own else "They stay as published; a copy can be edited."
    )
    return (
        f"{counted(flagged, 'row')} to look at, of {tests}",
        f"The checks change nothing. {advice}{unchecked}",
    )


def caveat_lines(dataset: Dataset) -> list[str]:
    """Each caveat once, after the results that it concerns."""
    concerned: dict[str, list[str]] = {}
    for key, text in dataset.provenance.caveats:
        concerned.setdefault(text, []).append(in_sentence(dataset.material.fields[key].label))
    return [f"{', '.join(labels).capitalize()}: {text}" for text, labels in concerned.items()]


def source_text(dataset: Dataset) -> str:
    origin = dataset.provenance
    details = {
        "Source": origin.citation,
        "Licence": origin.licence,
        "Imported from": origin.source_file,
        "Specimens": "" if origin.simulated else origin.specimen,
        "Basis": dataset.material.basis,
    }
    lines = [DEMO_MARK] if origin.simulated else []
    lines += [f"{name}: {text}" for name, text in details.items() if text]
    if dataset.notes:
        lines += ["", "Left out, filled in or converted", *(f"•  {note}" for note in dataset.notes)]
    return "\n".join(lines)


def export_rows(dataset: Dataset, path: Path, system: units.System = "SI") -> None:
    """Every row, the excluded ones with their reason, in a form that can be imported again."""
    columns, headers = [], []
    for item in all_columns(dataset):
        cells, declared = dataset.rows[item.key], item.key in dataset.material.fields
        columns.append(units.shown(item.unit, system).from_si(cells) if item.unit else cells)
        if item.key == STRENGTH and BOUND in dataset.rows:
            columns[-1] = columns[-1].mask(
                dataset.rows[BOUND].notna(), dataset.rows[BOUND] + columns[-1].map(units.plain)
            )
        headers.append(title(item, system) if declared else units.shown(item.unit, system).titled(item.key))
    write_table(_with_source_note(pd.concat(columns, axis=1).set_axis(headers, axis=1), dataset), path)


def export_statistics(found: Review, path: Path) -> None:
    write_table(_with_source_note(found.statistics, found.dataset), path)


def _with_source_note(table: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    """The table with a note column: the citation, or on every row the demo mark, so that copies keep it."""
    origin, table = dataset.provenance, table.reset_index(drop=True)
    if origin.simulated:
        table.insert(table.shape[1], "note", DEMO_MARK, allow_duplicates=True)
    elif origin.citation:
        credit = " ".join([origin.credit, *caveat_lines(dataset)])
        table.insert(table.shape[1], "note", pd.Series([credit]), allow_duplicates=True)
    return table
