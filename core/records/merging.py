"""Adding exports to a record. They may overlap, come twice or come in any order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from core.materials.schema import Material
from core.records.adding_loads import with_loads
from core.records.columns import (
    DATE,
    FITS,
    LOAD,
    MEASURE,
    MIX,
    PINNED,
    PLANT,
    REPLACED,
    RESULT,
    SHEET_ROW,
    SOURCE,
    TEST_DATE,
    TICKET,
    WAITING,
)
from core.records.comparing import Comparison, Difference, compare, test_numbers, twins_among
from core.records.export import IDENTITY, Export
from core.records.linking import fitting_loads, preferring
from core.records.names import name_ids, ticket_ids
from core.records.record import Record, condition_keys, load_ids, of_load, weight_keys, with_ages
from core.records.tables import (
    extended,
    given,
    group_numbers,
    next_ids,
    numbers,
    texts,
    with_column,
    with_values,
)

ADD, REPLACE = "add", "replace"  # what to do with results that differ from the stored ones of their test


@dataclass
class Merge:
    """A record while exports are added to it, and what was found on the way."""

    record: Record
    material: Material
    differing: str = ADD
    known: list[int] = field(default_factory=list)  # the stored specimen, for each that came again
    differences: list[Difference] = field(default_factory=list)
    # The export's result, for each specimen whose correction stands against it.
    outranked: dict[int, float] = field(default_factory=dict)
    _own_loads: list[int] = field(default_factory=list)

    def add(self, export: Export) -> None:
        before = self.record
        record, loads = with_loads(before, export, self.material)
        self._own_loads += loads[loads != WAITING].unique().tolist()
        new = export.specimens(self.material)
        certain = ~loads.isin(before.loads.index) | bool(weight_keys(self.material, export.lines))
        new = new.assign(
            **{
                LOAD: loads[new.index],
                PINNED: np.where(certain & (loads != WAITING), 1.0, np.nan)[: len(new)],
            }
        )
        new = new.set_axis(next_ids(record.specimens, len(new)))
        record = replace(record, specimens=extended(record.specimens, new))
        if len(record.specimens):
            self.record = self._linked(record, new.index, loads.unique())
            moved = load_ids(before.specimens).ne(load_ids(self.record.specimens)[before.specimens.index])
            self._reconcile(new.index, moved.index[moved], export.name)
            record = _without_empty_loads(self.record, before)
        self.record = record

    def _linked(self, record: Record, new: pd.Index, stated: np.ndarray) -> Record:
        """With the load sought for each new or waiting specimen, and for each that a stated load may
        claim.
        """
        specimens, loads = record.specimens, load_ids(record.specimens)
        sought = specimens.index.isin(new) | (loads == WAITING)
        if (stated != WAITING).any() and not sought.all():
            tickets = ticket_ids(texts(record.loads, TICKET))
            sought |= loads.isin(tickets.index[tickets.isin(tickets[tickets.index.isin(stated)].dropna())])
        lines = specimens[sought & ~given(specimens, PINNED)]
        pairs = fitting_loads(lines, record)
        # A lab may call the mixes something else than the plant does. Only a code of the plant can disagree.
        coded = name_ids(texts(lines, MIX)).isin(
            name_ids(texts(record.current_loads, MIX).drop_duplicates()).dropna()
        )
        pairs = pairs[(pairs["same_mix"] != 0) | ~coded[pairs["line"]].to_numpy()]
        pairs = preferring(pairs, pairs["same_mix"] == 1)
        fits = pairs["line"].value_counts().reindex(lines.index, fill_value=0)
        found = pairs.drop_duplicates("line", keep=False).set_index("line")["load"].reindex(lines.index)
        specimens = with_column(specimens, LOAD, found.fillna(WAITING))
        specimens = with_column(specimens, FITS, fits.where(fits != 1)[(fits != 1) | given(lines, FITS)])
        # Without a date, only coming with its ticket tells a result from those of a later load of that
        # number.
        undated = ~given(lines, DATE) & ~given(lines, TEST_DATE) & lines.index.isin(new)
        pinned = pd.Series(1.0, lines.index[undated & found.isin(self._own_loads)])
        return replace(record, specimens=with_column(specimens, PINNED, pinned))

    def _reconcile(self, new: pd.Index, moved: pd.Index, source: str) -> None:
        """Passes over the new specimens that are known, and settles those that differ."""
        record = self.record
        if len(new) == len(record.specimens) or not len(arrivals := new.union(moved)):
            return
        found = self._compared(new, arrivals)
        twins = pd.concat([found.twins, self._twins_of_waiting(new.difference(found.twins.index))])
        again = twins[twins.index.isin(new)]
        specimens = _with_known_rows(record, again)
        differences = [it for one in found.differences for it in _of_one_load(one, specimens, again)]
        corrected = record.corrections_of("specimens")
        corrected = set(corrected["row"][corrected["key"].isin([RESULT, "age"])])
        results = numbers(record.specimens, RESULT)
        reasons = dict.fromkeys(found.outdated, f"Replaced by {source}.")
        reasons |= dict.fromkeys([*twins.index, *found.needless], "It is in the record twice.")
        for difference in differences if self.differing == REPLACE else ():
            if outranked := sorted(corrected.intersection(difference.stored)):
                reasons |= dict.fromkeys(difference.arrived, "Your correction of this test stands.")
                self.outranked |= dict.fromkeys(outranked, results[difference.arrived].mean())
            else:
                reasons |= dict.fromkeys(difference.stored, f"Replaced by {source}.")
        stated = results[again.index].to_numpy()
        differs = ~np.isclose(
            stated, numbers(record.current_specimens, RESULT)[again].to_numpy(), equal_nan=True
        )
        self.outranked |= {row: results[twin] for twin, row in again[differs].items() if row in corrected}
        self.known += again[given(record.specimens, MEASURE)[again.index]].tolist()
        self.differences += differences
        specimens = with_column(specimens, REPLACED, pd.Series(reasons, dtype="str").drop(again.index))
        self.record = replace(
            record, specimens=specimens.drop([*again.index, *new.intersection(found.needless)])
        )

    def _compared(self, new: pd.Index, arrivals: pd.Index) -> Comparison:
        record = self.record
        loads = of_load(record.specimens, _load_numbers(record.loads, self.material))
        waiting = record.specimens[loads.isna()]
        loads = loads.fillna(-1 - _as_stated(waiting))
        touched = record.specimens[loads.isin(loads[arrivals])]
        arrived = touched.index.isin(arrivals)
        touched = with_ages(touched.iloc[np.argsort(arrived, kind="stable")], record.current_loads)
        origins = _as_stated(touched.loc[arrivals]).mask(arrivals.isin(new), -2).reindex(touched.index)
        tests = test_numbers(touched, loads[touched.index], condition_keys(self.material, touched))
        corrected = numbers(record.corrections_of("specimens", RESULT).set_index("row"), "number")
        return compare(touched, tests, origins, corrected[corrected.index.isin(touched.index)])

    def _twins_of_waiting(self, new: pd.Index) -> pd.Series:
        """An undated export that comes again, after its ticket numbers were used anew, fits two loads.

        It is known by its results, if most of them are stored.
        """
        specimens = self.record.specimens
        unclear = new[numbers(specimens, FITS)[new] > 1]
        if unclear.empty:
            return pd.Series(dtype=int)
        both = specimens[
            specimens.index.isin(unclear) | (given(specimens, PINNED) & ~specimens.index.isin(new))
        ]
        tests = test_numbers(both, _as_stated(both), condition_keys(self.material, both))
        twins = twins_among(both, tests, pd.Series(both.index.isin(unclear), both.index))
        return twins if 2 * len(twins) > len(unclear) else twins[:0]


def merged(record: Record, exports: Sequence[Export], material: Material, differing: str = ADD) -> Merge:
    """Tickets go in before the results that refer to them."""
    merge = Merge(record, material, differing)
    for export in sorted(exports, key=lambda export: export.has_results):
        merge.add(export)
    return merge


def _as_stated(specimens: pd.DataFrame) -> pd.Series:
    """A number for what each specimen's own line said of its load."""
    dates = (texts(specimens, name) for name in (DATE, TEST_DATE))
    return group_numbers(ticket_ids(texts(specimens, TICKET)), name_ids(texts(specimens, PLANT)), *dates)


def _load_numbers(loads: pd.DataFrame, material: Material) -> pd.Series:
    """A number for each load. Those without a ticket share one where nothing else tells them apart."""
    unnamed = loads[~given(loads, TICKET)]
    names = (name_ids(texts(unnamed, name)) for name in (PLANT, MIX, "study"))
    alike = group_numbers(
        texts(unnamed, DATE),
        *names,
        *(
            unnamed[key].round(1) if unnamed[key].dtype.kind == "f" else unnamed[key]
            for key in weight_keys(material, unnamed)
        ),
    )
    first = unnamed.index.to_series().groupby(alike).transform("first")
    return first.combine_first(loads.index.to_series())


def _with_known_rows(record: Record, twins: pd.Series) -> pd.DataFrame:
    """The specimens, with what their twins add, such as a note that voids one.

    A row without a ticket that repeats one result is that result's load, for its other results too.
    """
    specimens = record.specimens
    own = [*IDENTITY, LOAD, FITS, PINNED, RESULT, SOURCE, SHEET_ROW]
    again = specimens.loc[twins.index]
    news = again.drop(columns=own, errors="ignore").set_axis(twins)
    specimens = with_values(specimens, news[~news.index.duplicated()])
    loads = load_ids(specimens)
    same = pd.Series(loads[twins].to_numpy(), loads[twins.index])[~given(again, TICKET).to_numpy()]
    return with_column(specimens, LOAD, loads.map(same[~same.index.duplicated()]).dropna())


def _of_one_load(difference: Difference, specimens: pd.DataFrame, twins: pd.Series) -> list[Difference]:
    """The difference, unless its rows have no ticket and are shown to be different loads of one day."""
    if given(specimens, TICKET)[difference.arrived].any():
        return [difference]
    loads = load_ids(specimens)
    stored, arrived = set(loads[difference.stored]), set(loads[difference.arrived])
    if stored & arrived:
        return [difference]
    return [] if arrived <= set(loads[twins]) else [replace(difference, restated=False)]


def _without_empty_loads(record: Record, before: Record) -> Record:
    """Without the new loads that have neither a ticket nor, in the end, a specimen."""
    loads = record.loads
    kept = (
        given(loads, TICKET)
        | loads.index.isin(before.loads.index)
        | loads.index.isin(load_ids(record.specimens))
    )
    return record if kept.all() else replace(record, loads=loads[kept])
