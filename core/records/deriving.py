"""The tests of a record. Quality, training, Design and the submittal all count these, and so count alike."""

from __future__ import annotations

import numpy as np
import pandas as pd

from core.codes.acceptance.rules import AcceptanceCode
from core.materials.categories import AGGREGATE
from core.materials.schema import STRENGTH, Material, blank_means_none, in_categories
from core.mixes.air import AIR_KEY
from core.mixes.slips import slips
from core.records.columns import (
    BOUND,
    CONFIRMED,
    COUNT,
    CURING,
    DELIVERY_TEMPERATURE,
    DOUBT,
    FAULT,
    MEASURE,
    MIX,
    NOT_LEARNED,
    PLANT,
    RANGE,
    REPLACED,
    RESULT,
    SD,
    SHEET_ROW,
    SITE_WATER,
    SITE_WATER_OF_LOAD,
    TIME,
    VOID,
    VOLUME,
    WAITING,
    is_internal,
)
from core.records.export import IDENTITY
from core.records.names import in_one_spelling
from core.records.record import Record, condition_keys, load_ids, weight_keys
from core.records.tables import given, group_numbers, numbers, texts, with_column

_OF_THE_FRESH_CONCRETE = (AIR_KEY, DELIVERY_TEMPERATURE, "specified_strength")
_SCATTERED = "Two of its three specimens are over 15 % from the middle one, so {code} voids the test."


def tested_specimens(record: Record, material: Material) -> tuple[pd.DataFrame, pd.Series]:
    """The standard-cured specimens that have a load and could be read, and the id of each one's test.

    A test's id is that of its first specimen.
    """
    specimens = record.current_specimens
    apart = given(specimens, REPLACED) | given(specimens, CURING) | given(specimens, FAULT)
    specimens = specimens[(load_ids(specimens) != WAITING) & ~apart]
    tests = group_numbers(
        load_ids(specimens), *(specimens[key] for key in condition_keys(material, specimens))
    )
    return specimens, specimens.index.to_series().groupby(tests).transform("first")


def derived_tests(record: Record, material: Material, code: AcceptanceCode | None = None) -> pd.DataFrame:
    """A dataset's rows: one for each load and age, from its valid, standard-cured specimens.

    A test is their mean, unless the code has a rule of its own. One that has only void specimens is excluded.
    """
    specimens, tests = tested_specimens(record, material)
    void = given(specimens, VOID)
    used = ~void | void.groupby(tests).transform("all")
    specimens, tests, void = specimens[used], tests[used], void[used]
    loads = _with_site_water(_with_absent_ingredients(record.current_loads, material), record)
    rows = _with_loads(specimens, tests, loads)
    notes = {"excluded": texts(specimens, VOID)[void], DOUBT: _doubts(specimens[~void], loads, material)}
    notes[BOUND] = texts(specimens, BOUND).dropna()
    for name, of_specimens in notes.items():
        rows = with_column(rows, name, of_specimens.groupby(tests[of_specimens.index]).first())
    for key, own in specimens.groupby(texts(specimens, MEASURE)):
        rows = _with_results(rows, str(key), own, tests[own.index], code if key == STRENGTH else None)
    rows = with_column(rows, NOT_LEARNED, _why_not_learned(rows, material))
    order = [name for name in (*IDENTITY, TIME, "study", *material.fields) if name in rows]
    return rows[[*order, *(name for name in rows if name not in (*order, FAULT))]].dropna(axis=1, how="all")


def _with_loads(specimens: pd.DataFrame, tests: pd.Series, loads: pd.DataFrame) -> pd.DataFrame:
    """All that the specimens of each test and its load say. What the lab measured outranks the ticket."""
    own = [name for name in specimens if not is_internal(name) and name not in (*IDENTITY, VOID, CURING)]
    rows = specimens[own].groupby(tests).first()
    ids = load_ids(specimens).groupby(tests).first()
    for name in (name for name in _OF_THE_FRESH_CONCRETE if name in rows):
        rows[name] = rows[name].fillna(rows[name].groupby(ids).transform("first"))
    of_loads = loads.reindex(ids).set_axis(rows.index)
    for name, column in of_loads.items():
        if name not in rows and (name in (FAULT, SITE_WATER) or not is_internal(str(name))):
            rows[name] = in_one_spelling(column) if name in (PLANT, MIX) else column
        elif name in rows and name != SHEET_ROW:
            rows = with_column(rows, str(name), column[rows[name].isna()].dropna())
    return rows


def _with_site_water(loads: pd.DataFrame, record: Record) -> pd.DataFrame:
    """With the water that the lab's log says was added on site, unless the ticket has its own figure."""
    specimens = record.current_specimens
    if "water" not in loads or not {SITE_WATER, SITE_WATER_OF_LOAD} & set(specimens):
        return loads
    per_volume, per_load = (
        numbers(specimens, name).groupby(load_ids(specimens)).max().reindex(loads.index)
        for name in (SITE_WATER, SITE_WATER_OF_LOAD)
    )
    added = per_volume.fillna(per_load / numbers(loads, VOLUME)).mask(numbers(loads, SITE_WATER) > 0).dropna()
    return with_column(with_column(loads, SITE_WATER, added), "water", loads["water"][added.index] + added)


def _with_absent_ingredients(loads: pd.DataFrame, material: Material) -> pd.DataFrame:
    """A weighed load has none of an ingredient that its export had no column for.

    Missing stone is unknown.
    """
    keys = weight_keys(material, loads)
    weighed = loads[keys].notna().any(axis=1)
    for item in (item for item in map(material.input, keys) if blank_means_none(item)):
        like = [key for key in in_categories(material.inputs, item.category) if key in loads]
        listed = loads[like].notna().any(axis=1) if item.category in AGGREGATE else weighed
        loads = with_column(loads, item.key, pd.Series(0.0, loads.index[listed & loads[item.key].isna()]))
    return loads


def _with_results(
    rows: pd.DataFrame, key: str, specimens: pd.DataFrame, tests: pd.Series, code: AcceptanceCode | None
) -> pd.DataFrame:
    results, counts = specimens[RESULT], numbers(specimens, COUNT).fillna(1)
    figures = results.groupby(tests).agg(["size", "min", "median", "max", "std", "first"])
    count = counts.groupby(tests).sum()
    alone, singles = figures["size"] == 1, figures["size"] == count
    value = ((results * counts).groupby(tests).sum() / count).mask(alone, figures["first"])
    if code and code.test_of_three:
        three = figures[singles & (count == 3)]
        by_code = pd.Series(code.test_of_three(*three[["min", "median", "max"]].to_numpy().T), three.index)
        value = by_code.combine_first(value)
        scattered = by_code.index[by_code.isna() & ~given(rows, "excluded")[by_code.index]]
        rows = with_column(rows, "excluded", pd.Series(_SCATTERED.format(code=code.label), scattered))
    stated = {name: numbers(specimens, name).groupby(tests).first().where(alone) for name in (SD, RANGE)}
    columns = {
        key: value,
        f"{key}_specimens": count if count.max() > 1 else np.nan,
        f"{key}_sd": figures["std"].where(singles).fillna(stated[SD]),
        f"{key}_range": (figures["max"] - figures["min"]).where(singles & ~alone).fillna(stated[RANGE]),
    }
    return rows.assign(**columns)


def _doubts(specimens: pd.DataFrame, loads: pd.DataFrame, material: Material) -> pd.Series:
    """For each specimen whose result may be wrong, and that nobody has confirmed: why."""
    doubts = texts(specimens, DOUBT)
    weights = loads[[key for key in weight_keys(material, loads) if material.input(key).is_mass]]
    for key, own in specimens.filter([RESULT, "age"]).groupby(texts(specimens, MEASURE)):
        mixes = weights.reindex(load_ids(specimens)[own.index]).set_axis(own.index)
        ratios = slips(
            mixes.join(own.rename(columns={RESULT: key})), material.output(str(key)), material.inputs
        )["ratio"]
        doubts = doubts.fillna(ratios.map(_slip_text).astype("str"))
    return doubts[~given(specimens, CONFIRMED)].dropna()


def _slip_text(ratio: float) -> str:
    size = f"{ratio:.0f} times" if ratio > 1 else f"{100 * ratio:.0f} % of"
    return f"A result is {size} what such tests reach, and may be mistyped."


def _why_not_learned(rows: pd.DataFrame, material: Material) -> pd.Series:
    reasons = texts(rows, DOUBT).mask(given(rows, BOUND), "Its result is only a bound.")
    unweighed = rows[weight_keys(material, rows)].isna().all(axis=1)
    if not unweighed.all():
        reasons = reasons.fillna(texts(rows, FAULT).fillna("Its load has no batch weights.").where(unweighed))
    return reasons.dropna()
