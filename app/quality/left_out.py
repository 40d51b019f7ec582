"""What stands beside a verdict: the results that were not judged, and the field-cured ones."""

from __future__ import annotations

import pandas as pd

from app.quality.text import dates_text, mix_names, sample_names
from core.common import units
from core.common.cells import TextRows, cell, text_rows
from core.quality.assessment import Quality
from core.quality.not_judged import Why, with_identity
from core.quality.scope import EVERYTHING, Scope

FIELD_CURING_RULE = (
    "Field-cured specimens never count for acceptance. By ACI 318 the curing is adequate if, "
    "at the specified "
    "age, they reach 85 % of their standard-cured companions, "
    "or the specified strength plus 3.5 MPa (500 psi)."
)


def not_judged_of(quality: Quality, scope: Scope = EVERYTHING) -> pd.DataFrame:
    """Those that the user can mend first, and of those the latest first."""
    return scope.of(quality.not_judged).sort_values(
        "why", key=lambda whys: whys.map(list(Why).index), kind="stable"
    )


def to_list(quality: Quality) -> pd.DataFrame:
    """`not_judged_of` without those that have a table of their own: field-cured ones, and whole mixes."""
    entries = not_judged_of(quality)
    cured = [it for ids in quality.field_cured["specimen_ids"] for it in ids]
    return entries[~entries.index.isin(cured) & (entries["why"] != Why.UNSPECIFIED)]


def not_judged_rows(quality: Quality, entries: pd.DataFrame) -> TextRows:
    columns = {
        "Ticket": entry_names(entries),
        "Mix": mix_names(quality, entries),
        "Cast": dates_text(entries["date"]),
        "Why it was not judged": entries["reason"].tolist(),
    }
    return text_rows(columns)


def entry_names(entries: pd.DataFrame) -> list[str]:
    named = (entries["sample"].notna() | entries["sheet_row"].notna() | (entries.index >= 0)).tolist()
    return [name if known else "–" for name, known in zip(sample_names(entries), named, strict=True)]


def field_cured_of(quality: Quality, scope: Scope = EVERYTHING) -> pd.DataFrame:
    """Those of the period, latest first, by the id of their first specimen."""
    found, record = quality.field_cured, quality.dataset.record
    if found.empty or record is None:
        return found.assign(mix="", plant="", sample="", date=pd.NaT, sheet_row=0.0)
    ids = found["specimen_ids"].map(min)
    names = with_identity(record.current_specimens.loc[ids], record)[
        ["plant", "sample", "date", "mix", "sheet_row"]
    ]
    found = found.set_axis(ids).join(names.fillna({"plant": "", "mix": ""}))
    found = found[found.index.isin(quality.not_judged.index)].assign(
        date=lambda it: pd.to_datetime(it["date"])
    )
    return scope.of(found).sort_values("date", ascending=False, kind="stable")


def field_cured_rows(quality: Quality, found: pd.DataFrame, system: units.System) -> TextRows:
    unit, rows = units.shown(quality.output.unit, system), []
    for name, mix, one in zip(
        sample_names(found), mix_names(quality, found), found.itertuples(), strict=True
    ):
        known = pd.notna(one.companions)
        check = (
            "Adequate"
            if one.adequate
            else "Not adequate"
            if one.age == quality.settings.age
            else "Under 85 %"
        )
        figures = (
            [unit.number(one.companions), cell(100 * one.field / one.companions, 0, "%"), check]
            if known
            else ["–"] * 3
        )
        cast = f"{one.date:%Y-%m-%d}" if pd.notna(one.date) else "–"
        rows.append([name, mix, cast, units.duration(one.age), unit.number(one.field), *figures])
    header = [
        "Ticket",
        "Mix",
        "Cast",
        "Age",
        unit.titled("Field"),
        unit.titled("Standard"),
        "Share",
        "Curing",
    ]
    return header, rows
