"""The loads of an export, added to a record or found in it."""

from __future__ import annotations

from dataclasses import replace

import pandas as pd

from core.materials.schema import Material
from core.records.columns import (
    DATE,
    FAULT,
    MIX,
    PLANT,
    RESULT,
    SHEET_ROW,
    SOURCE,
    TEST_DATE,
    TICKET,
    WAITING,
)
from core.records.export import LOAD_FAULT, Export
from core.records.linking import fitting_loads, preferring
from core.records.names import name_ids, ticket_ids
from core.records.record import Record, day_numbers, load_ids, weight_keys
from core.records.tables import extended, given, group_numbers, next_ids, numbers, texts, with_values


def with_loads(record: Record, export: Export, material: Material) -> tuple[Record, pd.Series]:
    """The record with the export's loads, and each line's load; WAITING where the line only refers to one."""
    lines = export.lines[export.load_columns(material)].rename(columns={LOAD_FAULT: FAULT})
    weights = weight_keys(material, lines)
    if not _states_loads(record, export, material):
        lines = lines[~given(lines, TICKET) & (MIX in lines)]
    if lines.empty:
        return record, pd.Series(WAITING, export.lines.index)
    lines, numbered = _numbered(_dated(lines, export.lines), weights)
    loads = lines.groupby(numbered).first().assign(**{SOURCE: export.name})
    pairs = _matches(record, loads, export.lines.loc[lines.index].assign(line=numbered), material)
    ids = (
        pairs.drop_duplicates("line", keep=False)
        .drop_duplicates("load", keep=False)
        .set_index("line")["load"]
    )
    unclear = pairs["line"][pairs["line"].duplicated() & export.has_results & (not weights)]
    new = loads.drop(ids.index.union(pd.Index(unclear)))
    stored = with_values(record.loads, _news(record.loads, loads.loc[ids.index].set_axis(ids)))
    added = next_ids(stored, len(new))
    ids = pd.concat([ids, pd.Series(added, new.index)])
    of_lines = numbered.map(ids).reindex(export.lines.index).fillna(WAITING).astype(int)
    return replace(record, loads=extended(stored, new.set_axis(added))), of_lines


def _states_loads(record: Record, export: Export, material: Material) -> bool:
    """False for a break log, which says less of its loads than the record knows of the others."""
    if not export.has_results or weight_keys(material, export.lines):
        return True
    return not weight_keys(material, record.loads) and (MIX in export.lines or MIX not in record.loads)


def _dated(lines: pd.DataFrame, whole: pd.DataFrame) -> pd.DataFrame:
    """A table that gives only the day and the age of each test has its casting dates worked out."""
    if DATE in lines or TEST_DATE not in whole:
        return lines
    days = (day_numbers(whole[TEST_DATE]) - numbers(whole, "age").round())[lines.index]
    return lines.assign(**{DATE: pd.to_datetime(days, unit="D").dt.strftime("%Y-%m-%d")})


def _numbered(lines: pd.DataFrame, weights: list[str]) -> tuple[pd.DataFrame, pd.Series]:
    """The lines, with a blank filled where the ticket's other lines agree, and a number for each load."""
    tickets = ticket_ids(texts(lines, TICKET))
    for name in (name for name in (PLANT, DATE, MIX, *weights) if name in lines and lines[name].hasnans):
        beside = () if name in (PLANT, DATE) else (texts(lines, PLANT), texts(lines, DATE))
        of_ticket = lines[name].groupby(group_numbers(tickets, *beside))
        agreed = of_ticket.transform("first").where(of_ticket.transform("nunique").eq(1) & tickets.notna())
        lines = lines.assign(**{name: lines[name].fillna(agreed)})
    rows = numbers(lines, SHEET_ROW).fillna(-1 - lines.index.to_series()).where(tickets.isna())
    names = (name_ids(texts(lines, name)) for name in (PLANT, MIX))
    return lines, group_numbers(tickets, rows, texts(lines, DATE), *names, *(lines[key] for key in weights))


def _matches(record: Record, loads: pd.DataFrame, lines: pd.DataFrame, material: Material) -> pd.DataFrame:
    """The stored loads that each of `loads` may be.

    Under another mix code it is another load, unless the two share a result, or one is a ticket and the
    other a lab's line, which may call the mix something else.
    """
    pairs = fitting_loads(loads, record)
    if pairs.empty:
        return pairs
    ours, theirs = loads.loc[pairs["line"]], record.loads.loc[pairs["load"]]
    weighed = [table[weight_keys(material, table)].notna().any(axis=1).to_numpy() for table in (ours, theirs)]
    possible = (pairs["same_mix"] != 0) | (weighed[0] != weighed[1])
    if not possible.all() and RESULT in lines and RESULT in record.specimens:
        stored = pd.DataFrame({"load": load_ids(record.specimens), RESULT: record.specimens[RESULT]}).dropna()
        shared = pairs[~possible].reset_index().merge(lines[["line", RESULT]]).merge(stored)
        possible[shared["index"]] = True
    keys = [key for key in weight_keys(material, ours) if key in theirs]
    same_weights = pd.Series((ours[keys].to_numpy() == theirs[keys].to_numpy()).all(axis=1), pairs.index)
    pairs = pairs[possible]
    for better in (pairs["same_mix"] == 1, same_weights):
        pairs = preferring(preferring(pairs, better), better, by="load")
    return pairs


def _news(stored: pd.DataFrame, restated: pd.DataFrame) -> pd.DataFrame:
    """What restated loads add to the stored ones or change in them. A ticket keeps its fullest spelling."""
    news = restated.drop(columns=[SOURCE, SHEET_ROW], errors="ignore")
    if len(news):
        fuller = news[TICKET].str.len().to_numpy() > stored.loc[news.index, TICKET].str.len().to_numpy()
        news[TICKET] = news[TICKET].where(fuller)
    return news
