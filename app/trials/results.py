"""The results of a series from a file, and its tests as trials or as a dataset."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from app.datasets.catalogue import add_dataset, list_datasets
from app.importing import Source
from app.trials.reading import read_trials
from app.trials.text import is_awaited
from app.trials.workbook import with_workbook
from core.codes.specimen_conversion import converted
from core.common import units
from core.common.errors import InputError
from core.datasets.dataset import Dataset
from core.datasets.provenance import Provenance
from core.datasets.ranges import mix_of
from core.materials.own_ingredients import with_own_ingredients
from core.materials.schema import STRENGTH, blank_means_none
from core.materials.specimens import SPECIMEN_KEY, specimen_key, specimen_text
from core.mixes.air import AIR_KEY
from core.trials import entries
from core.trials.series import Series, Trial, outline
from core.trials.starting import on_specimen

_SAME = 2e-3  # a sheet has four figures


def with_file(
    series: Series, source: Path | str | Source, system: units.System = "SI"
) -> tuple[Series, list[str]]:
    """With the entries of its workbook, or with the results of any table of mixes; and notes."""
    source = Source.of(source)
    filled = with_workbook(series, source.file)
    if filled and not is_awaited(filled):
        return filled, []
    series = filled or series
    try:
        rows, notes = read_trials(source, _with_defaults(series), system)
    except InputError:
        if filled and any(it.entries for it in filled.latest):  # it was filled in on the day of casting
            return filled, []
        raise
    return with_tests(series, rows), notes


def _with_defaults(series: Series) -> Dataset:
    """To read a table against: an amount that it leaves out is 0, and a condition is that of the series."""
    bounds, columns = series.bounds, dict[str, Any]()
    planned = series.trials[0].mix if series.trials else {}
    for item in series.inputs:
        if item.kind == "ingredient" and not item.is_choice and item.usual is None:
            columns[item.key] = [1.0, 2.0]  # which differ, or the one value would be the default
        else:
            values = bounds and (bounds.choices.get(item.key) or bounds.ranges.get(item.key))
            columns[item.key] = [
                planned.get(item.key, values[0] if values else series.spec.fixed.get(item.key, item.usual))
            ] * 2
    mixes = pd.DataFrame(columns).dropna(axis=1)
    return outline(series.material, tuple(mixes), mixes)


def with_tests(series: Series, rows: pd.DataFrame) -> Series:
    """Each row's results go to the trial that has its name or its mix. Any other mix becomes a new trial."""
    series = _with_ingredients_of(series, rows)
    specimens = rows.reindex(columns=[SPECIMEN_KEY])[SPECIMEN_KEY].astype("str").fillna("").map(specimen_key)
    if not series.trials and specimens.any():
        series = on_specimen(series, specimens[specimens != ""].mode()[0])
    stages = {
        key: tuple(
            sorted({*found, *(it for it in rows[key].dropna() if not np.isclose(it, found, _SAME).any())})
        )
        for key, found in series.stages.items()
    }
    outputs = [it for it in series.material.outputs if it.key in rows and rows[it.key].notna().any()]
    series = replace(
        series, stages=stages, outputs=tuple(dict.fromkeys([*series.outputs, *(it.key for it in outputs)]))
    )
    rows = rows.fillna({it.key: 0.0 for it in series.inputs if blank_means_none(it)})
    read: dict[tuple[int, str], tuple[float, ...]] = {}
    for place, row in rows.iterrows():
        mix = dict(mix_of(row.reindex(series.keys), series.inputs))
        named = [it for it in series.trials if series.mark(it) == row.get("mix")]
        trial = next(iter(named or [it for it in series.trials if _is_same(it, mix)]), None)
        if trial is None:
            trial = Trial(
                number=1 + max((it.number for it in series.trials), default=0), round=series.round, mix=mix
            )
        found = {entries.AIR.key: float(row.get(AIR_KEY, np.nan))}
        for output in outputs:
            at = stages.get(output.curve)
            key = entries.result_key(output.key, at and min(at, key=lambda it: abs(it - row[output.curve])))  # type: ignore[arg-type]
            found[key] = float(row[output.key])
            if output.key == STRENGTH and specimens[place] and series.specimen:
                found[key] = converted(found[key], specimens[place], series.specimen)
        for key, value in found.items():
            if not np.isnan(value) and ("@" in key or value not in read.get((trial.number, key), ())):
                read[trial.number, key] = (*read.get((trial.number, key), ()), value)
        new = {key: values for (number, key), values in read.items() if number == trial.number}
        series = series.with_trial(
            replace(trial, mix=trial.mix if _is_same(trial, mix) else mix, entries={**trial.entries, **new})
        )
    return series


def _with_ingredients_of(series: Series, rows: pd.DataFrame) -> Series:
    """With any further ingredient that the rows hold. The mixes that it plans stay without it."""
    material = with_own_ingredients(series.material, dict.fromkeys(rows, 0.0))
    others = (it.key for it in material.inputs if blank_means_none(it) and it.key not in series.keys)
    none = {key: 0.0 for key in others if key in rows and rows[key].gt(0).any()}
    if not none:
        return series
    ranges = dict.fromkeys(none, (0.0, 0.0))
    return replace(
        series,
        material=material,
        library=series.library.for_material(material),
        keys=tuple(it.key for it in material.inputs if it.key in (*series.keys, *none)),
        bounds=series.bounds and replace(series.bounds, ranges={**series.bounds.ranges, **ranges}),
        candidates=series.candidates.assign(**none) if len(series.candidates) else series.candidates,
        trials=tuple(replace(it, mix={**it.mix, **none}) for it in series.trials),
    )


def with_ranges_of(series: Series, other: Series) -> Series:
    """With the other's conditions for its next round. Its own results keep their ages."""
    assert series.bounds and other.bounds
    ranges = {key: other.bounds.ranges.get(key, it) for key, it in series.bounds.ranges.items()}
    tests = entries.tests_of(series)
    stages = {key: tuple(sorted({*other.stages.get(key, ()), *tests[key]})) for key in series.stages}
    bounds = replace(series.bounds, ranges=ranges, levels=other.bounds.levels)
    return replace(series, bounds=bounds, stages=stages, spec=replace(series.spec, fixed=other.spec.fixed))


def _is_same(trial: Trial, mix: dict[str, float | str]) -> bool:
    return all(
        it == trial.mix[key]
        if isinstance(it, str) or isinstance(trial.mix[key], str)
        else np.isclose(it, trial.mix[key], _SAME, equal_nan=True)
        for key, it in mix.items()
        if key != AIR_KEY
    )


def measured_rows(series: Series) -> pd.DataFrame:
    """Its tests, with the mixes as they were batched."""
    return entries.tests_of(series).drop(columns=entries.TRIAL).dropna(axis=1, how="all")


def save_as_dataset(series: Series) -> str:
    """Stores the lab's tests as a new dataset, and returns its name."""
    rows = pd.concat([series.known, measured_rows(series)], ignore_index=True).drop(
        columns=SPECIMEN_KEY, errors="ignore"
    )
    if rows.empty:
        raise InputError("Type at least one measured result.", name="result_needed")
    taken, name = {it.name for it in list_datasets()}, f"Trials {series.code}, round {series.round}"
    name = next(it for it in (name, *(f"{name} ({n})" for n in range(2, len(taken) + 3))) if it not in taken)
    provenance = Provenance(simulated=series.simulated, specimen=specimen_text(series.specimen) or "unknown")
    return add_dataset(Dataset(name=name, material=series.material, rows=rows, provenance=provenance)).name
