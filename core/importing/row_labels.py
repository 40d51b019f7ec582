"""The columns of a dataset that name its rows: ids, dates, groups and the specified strength."""

from __future__ import annotations

import numpy as np
import pandas as pd

from core.common.messages import msg
from core.common.units import UNITS
from core.importing.dates import times_of_day
from core.importing.mapping import LABELS
from core.importing.table import Column
from core.importing.unit_names import units_for
from core.importing.values import Values
from core.materials.registry import get_material
from core.materials.schema import STRENGTH
from core.records.columns import TEST_DATE, TIME, is_internal

_NOT_EXCLUDED = ("no", "n", "false", "0", "nein", "non", "否", "included", "ok")


def row_labels(values: Values) -> tuple[pd.DataFrame, list[str]]:
    """A column for each label, with a row for each row of the table; and notes."""
    found, notes = dict[str, pd.Series](), []
    taken = {*values.mapping.fields, *LABELS, "sheet_row"} - {"id"}
    for column in values.table.columns:
        use = values.mapping.uses[column.index]
        if use.role not in ("id", "date", "group"):
            continue
        labels = column.cells.texts
        if use.key == "study" and labels.isna().any() and labels.notna().any():
            labels = labels.ffill()
            notes.append(
                msg(
                    "study_from_above",
                    f"{column.header}: a row without a study belongs to the one named above it.",
                )
            )
        elif use.key in ("mix", "sample", "plant"):
            labels = pd.Series(values.carried(labels.to_numpy(object), labels.isna().to_numpy()), dtype="str")
        elif use.key == "excluded":
            labels = labels.mask(labels.str.casefold().isin(_NOT_EXCLUDED))
        elif use.key == "specified_strength":
            labels = pd.Series(_specified_strengths(values, column))
        elif (dates := values.dates.get(use.key)) is not None:
            labels = _written(dates, "%Y-%m-%d")
            if use.key == "date" and (dates != dates.dt.normalize())[dates.notna()].any():
                found.setdefault(TIME, _written(dates, "%H:%M"))
        elif use.key == TIME:
            labels = _written(pd.Timestamp(0) + times_of_day(column.cells), "%H:%M").where(labels.notna())
        name = (
            f"{column.header} (given)"
            if column.header in taken or is_internal(column.header)
            else column.header
        )
        found[
            {"": name, "test_date": TEST_DATE if values.mapping.is_record else name}.get(use.key, use.key)
        ] = labels
    return pd.DataFrame(found, pd.RangeIndex(values.size)), notes


def _written(times: pd.Series, form: str) -> pd.Series:
    codes, distinct = pd.factorize(times)
    return pd.Series(np.append(distinct.strftime(form).to_numpy(object), [np.nan])[codes], dtype="str")


def _specified_strengths(values: Values, column: Column) -> np.ndarray:
    """In MPa. Without a unit they are in psi if they run into thousands, and else in that of the results."""
    offered = units_for(get_material("concrete").output(STRENGTH))
    measured = next((use.unit for use in values.mapping.uses.values() if use.key == STRENGTH), "")
    small = measured if measured in ("ksi", "kgf/cm2") else "MPa"
    unit = offered.get(column.unit) or (UNITS["psi"] if column.cells.typical > 1000 else offered[small])
    strengths = unit.to_si(column.cells.numbers)
    return values.carried(np.where(strengths > 0, strengths, np.nan), np.isnan(strengths))
