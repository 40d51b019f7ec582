"""Loads and specimens as they were exported, and the user's corrections to them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from core.materials.schema import Material, Value
from core.mixes.air import AIR_KEY
from core.records.columns import DATE, DELIVERY_TEMPERATURE, LOAD, TEST_DATE, WAITING
from core.records.tables import extended, given, next_ids, numbers, texts, with_column

TableName = Literal["loads", "specimens"]


@dataclass(frozen=True, eq=False)
class Record:
    """Each table is indexed by a stable id, and has columns of core/records/columns.py.

    A correction has the `table`, `row` and `key` of its cell, the new `number` or `text`, a `reason` and the
    `day` on which it was made. It never changes the cell itself, and so outranks any later export.
    """

    loads: pd.DataFrame = field(default_factory=pd.DataFrame)
    specimens: pd.DataFrame = field(default_factory=pd.DataFrame)
    corrections: pd.DataFrame = field(default_factory=pd.DataFrame)

    @cached_property
    def current_loads(self) -> pd.DataFrame:
        """With the corrections."""
        return self._corrected("loads", self.loads)

    @cached_property
    def current_specimens(self) -> pd.DataFrame:
        """With the corrections, and with the age of those that give only the day of their test."""
        return with_ages(self._corrected("specimens", self.specimens), self.current_loads)

    def corrections_of(self, table: TableName, key: str = "") -> pd.DataFrame:
        if self.corrections.empty:
            return pd.DataFrame(columns=["table", "row", "key", "reason", "day"])
        found = self.corrections[self.corrections["table"] == table]
        return found[found["key"] == key] if key else found

    def corrected(
        self, table: TableName, ids: Iterable[int], values: Mapping[str, Value], reason: str
    ) -> Record:
        """With these values in each of these rows. They replace earlier corrections of the same cells."""
        if not (ids := list(ids)):
            return self
        made = pd.DataFrame(
            {
                "table": table,
                "row": row,
                "key": key,
                "number": np.nan if isinstance(value, str) else float(value),
                "text": (value or None) if isinstance(value, str) else None,
                "reason": reason or None,
                "day": date.today().isoformat(),
            }
            for row in ids
            for key, value in values.items()
        )
        kept = self.uncorrected(table, ids, list(values)).corrections
        return replace(self, corrections=extended(kept, made.set_axis(next_ids(kept, len(made)))))

    def uncorrected(self, table: TableName, ids: Iterable[int], keys: list[str] | None = None) -> Record:
        """Without the corrections of these rows: all, or those of some columns."""
        found = self.corrections_of(table)
        found = found[found["row"].isin(list(ids)) & (found["key"].isin(keys) if keys else True)]
        return replace(self, corrections=self.corrections.drop(found.index))

    def _corrected(self, name: TableName, table: pd.DataFrame) -> pd.DataFrame:
        for key, made in self.corrections_of(name).set_index("row").groupby("key"):
            is_text = given(made, "text").any() or (key in table and table[key].dtype.kind not in "fi")
            table = with_column(table, str(key), texts(made, "text") if is_text else numbers(made, "number"))
        return table


def load_ids(specimens: pd.DataFrame) -> pd.Series:
    return numbers(specimens, LOAD).fillna(WAITING).astype(int)


def of_load(specimens: pd.DataFrame, column: pd.Series) -> pd.Series:
    """For each specimen, its load's value in a column of the loads; blank while it waits."""
    return column.reindex(load_ids(specimens)).set_axis(specimens.index)


def day_numbers(dates: pd.Series) -> pd.Series:
    """ISO 8601 dates as days since 1970; NaN for a blank."""
    codes, distinct = pd.factorize(dates)
    days = pd.to_datetime(distinct, format="ISO8601", errors="coerce").normalize() - pd.Timestamp(0)
    return pd.Series(np.append(days.days.to_numpy(float), np.nan)[codes], dates.index)


def with_ages(specimens: pd.DataFrame, loads: pd.DataFrame) -> pd.DataFrame:
    """A specimen without an age gets the days from its load's casting to its test."""
    ageless = specimens[given(specimens, TEST_DATE) & ~given(specimens, "age")]
    if ageless.empty:
        return specimens
    days = day_numbers(ageless[TEST_DATE]) - of_load(ageless, day_numbers(texts(loads, DATE)))
    return with_column(specimens, "age", days[days > 0])


def weight_keys(material: Material, table: pd.DataFrame) -> list[str]:
    """The table's columns that say what was batched. Air is measured, with the specimens."""
    return [
        it.key for it in material.inputs if it.kind != "condition" and it.key != AIR_KEY and it.key in table
    ]


def condition_keys(material: Material, table: pd.DataFrame) -> list[str]:
    """The table's columns that tell one test of a load from another, such as the age and the specimen."""
    keys = [it.key for it in material.inputs if it.kind == "condition" and it.key != DELIVERY_TEMPERATURE]
    return [key for key in dict.fromkeys([*keys, "specimen"]) if key in table]
