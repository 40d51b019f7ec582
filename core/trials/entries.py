"""What a lab writes down for a trial, and the tests that follow: of each mix as it was really batched."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from core.common import units
from core.materials.schema import STRENGTH, Field, Mix, Output
from core.materials.specimens import SPECIMEN_KEY
from core.mixes.air import AIR_KEY, gives_air
from core.mixes.batch_weights import BatchLine, batch_weights
from core.trials.series import Series, Trial

AIR = Field(key="#air", label="Air content", unit="%", low=0, high=25)
DENSITY = Field(key="#density", label="Fresh density", unit="kg/m3", low=300, high=6000)
WATER_ADDED = Field(key="#added", label="Water added", unit="kg", low=-1e5, high=1e5)
CAST = Field(key="#cast", label="Date cast")  # as the number of the day, `date.toordinal`
_STRONGEST = 200  # MPa, of ordinary concrete: more is a load in kN, or a slipped decimal point
TRIAL = "#trial"  # the column with the number of a test's trial


def weighed_key(ingredient: str) -> str:
    return f"#weighed:{ingredient}"


def result_key(output: str, stage: float | None) -> str:
    return output if stage is None else f"{output}@{units.plain(stage, 9)}"


def stages_of(series: Series, output: Output) -> tuple[float | None, ...]:
    """The ages or cycles at which an output is measured; None alone for a result of the fresh mix."""
    return series.stages.get(output.curve, (None,))


def required_stage(series: Series, key: str) -> float:
    """The age, or the number of cycles, at which the specification requires its results."""
    return float(series.spec.fixed.get(key) or series.stages[key][-1])


def result_fields(series: Series) -> list[Output]:
    """Each result at each of its stages, under the key of its entry."""
    found = []
    for output in map(series.material.output, series.outputs):
        for stage in stages_of(series, output):
            label = output.label
            if stage is not None:
                along = series.material.input(output.curve)
                label += f" at {along.text(stage)}" if along.unit else f" at {along.text(stage)} cycles"
            found.append(replace(output, key=result_key(output.key, stage), label=label))
            if output.key == STRENGTH and series.proportioning.rules.ordinary:
                found[-1] = replace(found[-1], positive=True, high=_STRONGEST)
    return found


def batch_lines(series: Series, trial: Trial) -> list[BatchLine]:
    """What to weigh out; nothing where the masses of a mix are unknown."""
    proportioning = series.proportioning
    if proportioning.why_no_masses:
        return []
    masses = proportioning.masses(pd.DataFrame([trial.mix])).iloc[0]
    return batch_weights(masses.to_dict(), proportioning.ingredients, trial.order)


def as_batched(series: Series, trial: Trial) -> Mix:
    """The mix from the weights that went in and the water that was added, at the yield that was planned."""
    if not any(key == WATER_ADDED.key or key.startswith(weighed_key("")) for key in trial.entries):
        return trial.mix
    proportioning, lines = series.proportioning, batch_lines(series, trial)
    planned, masses = {it.ingredient.key: it.design for it in lines}, dict[str, float]()
    water = np.nan_to_num(trial.value(WATER_ADDED.key))
    for line in lines:
        key = line.ingredient.key
        weight = masses[key] = float(np.nan_to_num(trial.value(weighed_key(key)), nan=line.weight))
        if damp := trial.order.moistures.get(key):
            masses[key] = weight * (100 + damp.absorption) / (100 + damp.moisture)
            water += weight - masses[key]
    for key in proportioning.in_categories("water")[:1]:
        masses[key] = masses.get(key, 0.0) + float(water)

    def volume(of: dict[str, float]) -> float:
        return sum(mass / proportioning.densities.get(key, np.inf) for key, mass in of.items())

    scale = volume(planned) / volume(masses) if volume(masses) > 0 else 1 / trial.order.mixed
    mix = {key: masses.get(key, 0.0) * scale for key in proportioning.by_mass}
    masses |= {
        slot: masses.get(names.get(str(trial.mix.get(slot)), ""), 0.0)
        for slot, names in series.material.chosen.items()
    }
    for ratio in (it for it in series.material.ratios if trial.mix.get(it.key)):
        of, over = (sum(masses.get(key, 0.0) for key in keys) for keys in (ratio.of, ratio.over))
        if over:
            mix[ratio.key] = of / over * (100 if series.material.input(ratio.key).unit == "%" else 1)
        elif not ratio.over:  # a share of the volume
            mix[ratio.key] = float(trial.mix[ratio.key]) * of * scale / sum(planned[it] for it in ratio.of)
    return {**trial.mix, **{key: float(f"{value:.4g}") for key, value in mix.items()}}


def tests_of(series: Series, blanks: bool = False) -> pd.DataFrame:
    """A row for each trial and stage that has a result, or with `blanks` for every one."""
    rows: dict[tuple[Any, ...], dict[str, Any]] = {}
    usual = {key: required_stage(series, key) for key in series.stages}
    for trial in series.trials:
        mix = {TRIAL: trial.number, "mix": series.mark(trial), **as_batched(series, trial)}
        if (AIR.key in trial.entries or series.air_entrained) and gives_air(series.material):
            mix[AIR_KEY] = trial.value(AIR.key) if AIR.key in trial.entries else mix.get(AIR_KEY, series.air)
        if series.specimen and SPECIMEN_KEY in series.material.fields:
            mix[SPECIMEN_KEY] = series.specimen
        for output in map(series.material.output, series.outputs):
            for stage in stages_of(series, output):
                if blanks or result_key(output.key, stage) in trial.entries:
                    at = usual if stage is None else usual | {output.curve: stage}
                    row = rows.setdefault((trial.number, *at.values()), mix | at)
                    row[output.key] = trial.value(result_key(output.key, stage))
    table = pd.DataFrame([rows[key] for key in sorted(rows)])
    return table.reindex(columns=list(dict.fromkeys([TRIAL, *series.keys, *usual, *table, *series.outputs])))
