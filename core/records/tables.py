"""Tables whose columns come and go with what each export had."""

from __future__ import annotations

import numpy as np
import pandas as pd


def texts(table: pd.DataFrame, name: str) -> pd.Series:
    """A column as text; blank if the table lacks it."""
    return table[name].astype("str") if name in table else pd.Series(None, table.index, "str")


def numbers(table: pd.DataFrame, name: str) -> pd.Series:
    return table[name].astype(float) if name in table else pd.Series(np.nan, table.index)


def given(table: pd.DataFrame, name: str) -> pd.Series:
    """Which rows have a value in a column."""
    return table[name].notna() if name in table else pd.Series(False, table.index)


def extended(table: pd.DataFrame, more: pd.DataFrame) -> pd.DataFrame:
    """The rows of both, and the columns of both that hold anything."""
    more = more.dropna(axis=1, how="all")
    if not len(table) or not len(more):
        return more if len(more) else table
    mixed = [name for name in more if name in table and _is_numeric(more[name]) != _is_numeric(table[name])]
    return pd.concat([part.astype(dict.fromkeys(mixed, "str")) for part in (table, more)])


def with_values(table: pd.DataFrame, values: pd.DataFrame) -> pd.DataFrame:
    """The table with each of `values` that is not blank in place of its own cell."""
    for name, column in values.items():
        table = with_column(table, str(name), column.dropna())
    return table


def with_column(table: pd.DataFrame, name: str, values: pd.Series) -> pd.DataFrame:
    """The table with some cells of a column replaced. `values` is by row id, and may hold blanks."""
    if values.empty or (name in table and table[name].loc[values.index].equals(values)):
        return table
    numeric = _is_numeric(values) and (name not in table or _is_numeric(table[name]))
    column = (numbers if numeric else texts)(table, name).copy()
    column.loc[values.index] = values.astype(float if numeric else "str")
    return table.assign(**{name: column})


def next_ids(table: pd.DataFrame, count: int) -> pd.Index:
    first = int(table.index.max()) + 1 if len(table) else 0
    return pd.Index(np.arange(first, first + count))


def group_numbers(*columns: pd.Series) -> pd.Series:
    """A number for each distinct combination of values, from 0. Blanks equal each other."""
    found = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        codes, distinct = pd.factorize(column)
        found = pd.factorize(found * (len(distinct) + 1) + codes + 1)[0]
    return pd.Series(found, columns[0].index)


def _is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "fi"
