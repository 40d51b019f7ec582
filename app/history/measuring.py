"""A measured result, entered against a saved prediction. It becomes a trial."""

from __future__ import annotations

from collections.abc import Mapping

import pandas as pd

from app.datasets.catalogue import list_datasets
from app.history.entries import HistoryEntry, ResultLine
from app.lab.trials import add_trial, remove_trials, trial_key
from core.common.errors import InputError
from core.datasets.dataset import Dataset
from core.datasets.provenance import Provenance
from core.materials.own_ingredients import with_own_ingredients
from core.materials.registry import get_material
from core.materials.schema import STRENGTH, Input, Material, Output, is_blank
from core.materials.specimens import SPECIMEN_KEY
from dao.store import history, trials


def material_of(entry: HistoryEntry) -> Material:
    """The entry's material, extended with the user's own columns that the entry records."""
    summary = entry.summary
    material = with_own_ingredients(get_material(summary.material), entry.mix)

    def own_input(line: ResultLine) -> Input:
        choice = isinstance(line.value, str)
        return Input(key=line.key, label=line.label, unit=line.unit, kind="condition", open_choices=choice)

    return material.extended(
        [own_input(line) for line in summary.inputs if line.key not in material.fields],
        [
            Output(key=line.key, label=line.label, unit=line.unit)
            for line in summary.results
            if line.testable and line.key not in material.fields
        ],
    )


def testable_outputs(entry: HistoryEntry) -> list[Output]:
    return [material_of(entry).output(line.key) for line in entry.summary.results if line.testable]


def enter_results(entry: HistoryEntry, results: Mapping[str, float], specimen: str | None = None) -> None:
    """Store results (in SI units) as trials. Correcting one replaces its trial; a blank removes it.

    `specimen` is that of the compressive strength. Without it, the entry's stays.
    """
    specimen = entry.measured_specimen if specimen is None else specimen
    measured, material = history.read(entry.id, "measured", dict), material_of(entry)
    if not measured and all(map(is_blank, results.values())):
        raise InputError("Type at least one measured result.", name="result_needed")
    # The entry's dataset may have been changed or deleted, so the trial is checked against the mix alone.
    source = next((it.provenance for it in list_datasets() if it.name == entry.summary.dataset), Provenance())
    single_mix = Dataset(
        name=entry.summary.dataset,
        material=material,
        rows=pd.DataFrame([entry.mix]),
        provenance=Provenance(study_id=source.study_id),
    )
    for key, value in results.items():
        old = measured.pop(key, {})
        stated = {SPECIMEN_KEY: specimen} if key == STRENGTH and specimen else {}
        if old.get("value") == value and old.get(SPECIMEN_KEY) == stated.get(SPECIMEN_KEY):
            measured[key] = old
            continue
        remove_trials(old.get("trials", []))  # first, or the same value would count as stored already
        if not is_blank(value):
            before = trials.read(trial_key(single_mix))
            add_trial(single_mix, {**entry.mix, **stated}, {key: value})
            measured[key] = {
                "value": value,
                "trials": list(trials.read(trial_key(single_mix)).keys() - before),
                **stated,
            }
        history.change(entry.id, measured=measured)
