"""A record's specimens for the user to look through, each beside what was exported."""

from __future__ import annotations

from dataclasses import dataclass

import pandas as pd

from app.quality.text import MOST_ROWS
from core.common import units
from core.common.cells import TextRows
from core.datasets.dataset import Dataset
from core.datasets.recording import record_of
from core.materials.schema import Material
from core.quality.not_judged import specimen_reasons, with_identity
from core.records.columns import (
    BOUND,
    COUNT,
    CURING,
    DOUBT,
    MEASURE,
    REPLACED,
    RESULT,
    SHEET_ROW,
    SOURCE,
    VOID,
    WAITING,
    WRITTEN,
)
from core.records.deriving import tested_specimens
from core.records.linking import fitting_loads
from core.records.names import name_id, name_ids, ticket_ids
from core.records.record import Record, load_ids
from core.records.tables import given, numbers, texts

VIEWS = {
    "all": "All specimens",
    "doubt": "Waiting, unread or in doubt",
    "changed": "Void or corrected",
    "curing": "Not standard-cured",
}


@dataclass(frozen=True, eq=False)
class SpecimenList:
    dataset: Dataset
    record: Record
    specimens: pd.DataFrame  # those that are shown, latest first, with the names of their loads
    count: int  # of all that match
    table: TextRows

    def origin(self, specimen: int) -> str:
        """Where a specimen came from, and the note on it."""
        one, note = self.specimens.loc[specimen], self.table[1][self.specimens.index.get_loc(specimen)][-1]
        row = f", row {one[SHEET_ROW]:.0f}" if pd.notna(one.get(SHEET_ROW)) else ""
        return f"From {one[SOURCE]}{row}. {note}".strip()

    def are_waiting(self, ids: list[int]) -> bool:
        return bool(ids) and bool((load_ids(self.specimens.loc[ids]) == WAITING).all())

    def is_corrected(self, ids: list[int]) -> bool:
        return bool(self.record.corrections_of("specimens")["row"].isin(ids).any())

    def possible_loads(self, ids: list[int]) -> dict[str, dict[int, int]]:
        """For waiting specimens, the ways to give them to loads of their tickets: by label, a load for
        each.
        """
        lines = self.specimens.loc[ids]
        pairs = fitting_loads(lines, self.record)
        if set(pairs["line"]) != set(ids):
            pairs = fitting_loads(lines[["sample"]], self.record)
        loads = self.record.current_loads.reindex(
            index=pairs["load"], columns=["plant", "sample", "date", "mix"]
        )
        pairs = pairs.join(loads.set_axis(pairs.index)).sort_values("date", kind="stable")
        if ticket_ids(lines["sample"]).nunique() == 1:
            names = pairs.drop_duplicates("load").set_index("load")[list(loads)]
            return {", ".join(row.dropna()): dict.fromkeys(ids, int(load)) for load, row in names.iterrows()}
        ways = {
            f"The loads of {plant}": own
            for plant, own in pairs.groupby("plant")
            if pairs["plant"].nunique() > 1
        }
        ways |= {
            f"The loads cast in {month}": own for month, own in pairs.groupby(texts(pairs, "date").str[:7])
        }
        return {
            label: dict(zip(own["line"], own["load"], strict=True))
            for label, own in ways.items()
            if sorted(own["line"]) == sorted(ids)
        }


def specimen_list(dataset: Dataset, query: str, view: str, system: units.System) -> SpecimenList:
    """`query` is a ticket, or part of a mix code, a plant or a date. `view` is a key of VIEWS."""
    record = record_of(dataset)
    specimens = with_identity(record.current_specimens, record)
    specimens = specimens[given(specimens, MEASURE)]
    notes = _notes(dataset, record, specimens)
    changed = specimens.index.isin(record.corrections_of("specimens")["row"]) | given(specimens, VOID)
    views = {
        "doubt": specimens.index.isin(notes.index)
        & ~(changed | given(specimens, CURING) | given(specimens, REPLACED)),
        "changed": changed | given(specimens, REPLACED),
        "curing": given(specimens, CURING),
    }
    specimens = specimens[views[view]] if view in views else specimens
    if words := name_id(query):
        ticket = ticket_ids(specimens["sample"]) == ticket_ids(pd.Series([query.strip()]))[0]
        part = [
            name_ids(specimens[it]).str.contains(words, regex=False)
            for it in ("sample", "mix", "plant", "date")
        ]
        specimens = specimens[ticket if ticket.any() else pd.concat(part, axis=1).any(axis=1)]
    order = specimens.assign(load=load_ids(specimens), age=numbers(specimens, "age"))
    order = order.sort_values(
        ["date", "load", "age"], ascending=[False, False, True], kind="stable", na_position="first"
    )
    shown = order.head(MOST_ROWS)
    return SpecimenList(
        dataset, record, shown, len(specimens), _table(dataset.material, record, shown, notes, system)
    )


def _notes(dataset: Dataset, record: Record, specimens: pd.DataFrame) -> pd.Series:
    """Why a specimen is in no test, or why its test is in doubt."""
    tests = tested_specimens(record, dataset.material)[1] if DOUBT in dataset.rows else pd.Series(dtype=int)
    doubts = tests.map(texts(dataset.rows, DOUBT)).astype("str")
    bounds = texts(specimens, BOUND).mask(given(specimens, BOUND), "Its result is only a bound.")
    return (
        texts(specimens, REPLACED)
        .fillna(specimen_reasons(specimens)["reason"])
        .fillna(bounds)
        .fillna(doubts)
        .dropna()
    )


def _table(
    material: Material, record: Record, shown: pd.DataFrame, notes: pd.Series, system: units.System
) -> TextRows:
    exported, made = record.specimens.loc[shown.index], record.corrections_of("specimens")
    corrected = made[made["key"].isin([RESULT, "age", CURING])].drop_duplicates("row").set_index("row")
    remarks = (
        "Corrected on " + texts(corrected, "day") + (": " + texts(corrected, "reason")).fillna("") + ". "
    )
    columns = {
        "Ticket": shown["sample"],
        "Plant": shown["plant"],
        "Cast": shown["date"],
        "Mix": shown["mix"],
        "Curing": texts(shown, CURING).fillna("standard")
        if given(shown, CURING).any()
        else texts(shown, CURING),
        "Of": shown[MEASURE].map(lambda key: material.fields[key].label)
        if shown[MEASURE].nunique() > 1
        else None,
        "Age": shown["age"].dropna().map(units.duration),
        "Result": _results(material, shown, system),
        "As exported": _results(material, exported, system, as_written=True),
        "Note": remarks.reindex(shown.index).fillna("") + notes.reindex(shown.index).fillna(""),
    }
    table = pd.DataFrame(columns, shown.index).astype("str")
    table = table.loc[:, table.notna().any() | table.columns.isin(["Result", "As exported", "Note"])].fillna(
        ""
    )
    return list(table), table.to_numpy().tolist()


def _results(
    material: Material, specimens: pd.DataFrame, system: units.System, as_written: bool = False
) -> pd.Series:
    columns = (
        specimens[MEASURE],
        numbers(specimens, RESULT),
        texts(specimens, BOUND).fillna(""),
        numbers(specimens, COUNT),
    )
    found = [
        bound
        + units.shown(material.fields[key].unit, system).text(result)
        + (f", mean of {count:.0f}" if count > 1 else "")
        if pd.notna(result)
        else "–"
        for key, result, bound, count in zip(*columns, strict=True)
    ]
    results = pd.Series(found, specimens.index, "str")
    return texts(specimens, WRITTEN).fillna(results) if as_written else results
