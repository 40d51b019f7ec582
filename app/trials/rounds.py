"""Starting a series of trial mixes, reading its results, and adding a round."""

from __future__ import annotations

import math
import zlib
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from app.datasets.quality_settings import remembered_settings
from app.design.ingredients import load_ingredient_library
from app.trials.purposes import purposes
from app.trials.ranges import default_bounds, own_tests, typed_bounds, with_real_mixes
from core.common import units
from core.common.errors import InputError
from core.common.messages import msg
from core.datasets.dataset import Dataset
from core.datasets.plant_tests import USUAL_AGE
from core.datasets.ranges import mix_of
from core.design.code_basis import code_basis
from core.design.missing_factors import find_missing_factors
from core.design.presets import takes_classes
from core.design.proportioning import DatasetProportioning
from core.design.result import Design
from core.design.specification import Limit, Objective, Specification
from core.materials.schema import STRENGTH, Material, in_sentence
from core.materials.specimens import SPECIMEN_KEY, parse_specimen
from core.mixes.batch_weights import VOLUMES, BatchOrder
from core.trials import bracket
from core.trials.bounds import Bounds, mixes_within
from core.trials.entries import batch_lines, stages_of
from core.trials.improvement import improved
from core.trials.interpolation import cement_shares, interpolated
from core.trials.limits import Finding, with_totals
from core.trials.series import Series, Trial, outline
from core.trials.starting import new_series

USUAL_COUNT, MAX_MIXES = 3, 60
SPECIMENS = 3  # of one test
_FRESH_TESTS = 0.008  # m3, for the air meter
_SMALL_BATCH = 0.01  # m3, where the specimens are unknown
_SAME_SHARE, _OTHER_RATIO = 6, 0.03  # per cent of the binder, and water/binder
_MOST_ROWS = 3000  # of a dataset, the latest


def can_bracket(dataset: Dataset, spec: Specification) -> bool:
    """Whether it is Portland cement concrete that must reach a strength."""
    if not (
        with_real_mixes(dataset)
        and takes_classes(DatasetProportioning.of(dataset, load_ingredient_library(dataset)))
    ):
        return False
    return bool(
        code_basis(dataset, spec, remembered_settings(dataset.name)).limits.get(STRENGTH, Limit()).low
    )


def bracket_series(dataset: Dataset, spec: Specification) -> Series:
    """Without trials yet."""
    keys = [it.key for it in dataset.inputs if it.key != SPECIMEN_KEY]
    spec = replace(spec, fixed=spec.fixed | {"age": spec.fixed.get("age") or USUAL_AGE})
    return new_series(
        dataset, spec, load_ingredient_library(dataset), keys, {}, remembered_settings(dataset.name)
    )


def around_design(
    series: Series, design: Design, index: int, count: int = USUAL_COUNT, system: units.System = "SI"
) -> Series:
    """With a round that brackets the required mean, around one mix of a design."""
    _check_count(count)
    row = design.mixes.loc[index]
    required = next(it.required for it in design.requirements if it.key == STRENGTH and it.least)
    # The design's figures are on the data's specimens, and the series' on those of the lab.
    scale = series.strength.required / required if series.strength else 1
    strength, sd = (scale * float(row[STRENGTH + name]) for name in ("#law", "#sd"))
    mix = mix_of(row, series.inputs)
    sd = sd if math.isfinite(sd) and not design.first_trial else math.inf
    return with_round(
        series, Finding(next_mixes=bracket.first_round(series, mix, strength, sd, count)), system
    )


def is_one_series(series: Series) -> bool:
    """Whether its trials have nearly the same kind of binder and several ratios, as one curve needs."""
    mixes = with_totals(series, series.planned())
    shares = mixes[list(series.proportioning.additions)].join(100 * cement_shares(series, mixes))
    alike = (shares.max() - shares.min()).le(_SAME_SHARE).all()
    return bool(series.round or (alike and np.ptp(mixes["water_binder"]) >= _OTHER_RATIO))


def series_within(
    material: Material,
    dataset: Dataset | None,
    spec: Specification,
    trials: pd.DataFrame | None = None,
    candidates: pd.DataFrame | None = None,
    choices: Mapping[str, tuple[str, ...]] = {},
) -> tuple[Series, list[str]]:
    """Without trials yet, for mixes within ranges or from a list; and notes. `trials` are the lab's."""
    dataset, aimed = with_real_mixes(dataset), has_goal(material, spec)
    if spec.goals and not aimed:
        raise InputError(
            "Set a limit or an objective on a test result, such as the strength.",
            "goals",
            name="result_goal_needed",
        )
    library = load_ingredient_library(dataset)
    if dataset and aimed and candidates is None:  # as in a design, what has no price or GWP is left out
        unpriced = find_missing_factors(DatasetProportioning.of(dataset, library), spec).left_out
        spec = replace(spec, limits=dict.fromkeys(unpriced, Limit(0.0, 0.0)) | spec.limits)
    usual = default_bounds(material, dataset, trials)
    bounds = typed_bounds(material, replace(usual, choices={**usual.choices, **choices}), spec, aimed)
    stages = {it.curve: bounds.values(it.curve) for it in material.outputs if it.curve in bounds.ranges}
    keys = {*bounds.ranges, *bounds.choices} - stages.keys()
    held = {
        it.key: (bounds.choices.get(it.key) or bounds.ranges[it.key])[0]
        for it in material.inputs
        if it.key in keys and it.kind == "condition"
    }
    if candidates is None:
        for item in (it for it in (dataset or material).inputs if it.essential and not it.is_choice):
            if bounds.ranges.get(item.key, (0, 0))[1] <= 0:
                raise InputError(
                    f"Give a range for {in_sentence(item.label)} ({item.key}).", item.key, name="range_needed"
                )
    else:  # a candidate's own conditions count, where the list has any
        spec = replace(
            spec, fixed={key: it for key, it in spec.fixed.items() if key in stages or key not in candidates}
        )
        held = {key: it for key, it in held.items() if key not in candidates}
        candidates = candidates.assign(**held)
        keys = {it.key for it in material.inputs if it.key in candidates} - stages.keys()
        bounds = _of_list(material, candidates[list(keys)])
    spec = replace(spec, fixed=spec.fixed | held) if aimed else spec
    quality = remembered_settings(dataset.name) if dataset else None
    series = new_series(dataset or outline(material, tuple(keys)), spec, library, keys, stages, quality)
    columns = [*series.keys, *series.stages, *series.outputs, "mix"]
    published = dataset.included if dataset and dataset.provenance.published else pd.DataFrame()
    series = replace(
        series,
        dataset=dataset.name if dataset else "",
        bounds=bounds,
        known=own_tests(dataset, trials).filter(columns)[-_MOST_ROWS:],
        published=published.filter(columns)[-_MOST_ROWS:],
        candidates=pd.DataFrame() if candidates is None else candidates[[*series.keys, "sheet_row"]],
    )
    return _with_known_goals(series) if aimed else (series, [])


def has_goal(material: Material, spec: Specification) -> bool:
    """Whether it has a class, or a limit or an objective on a test result."""
    named = {key.partition("@")[0].removeprefix("time_to_") for key in (*spec.goals, *spec.limits)}
    return bool(
        spec.concrete.strength or spec.concrete.exposures or named & {it.key for it in material.outputs}
    )


def finding(series: Series, count: int = USUAL_COUNT, system: units.System = "SI") -> Finding:
    """What the results show so far, and the `count` mixes of another round."""
    _check_count(count)
    return improved(series, count, system) if series.bounds else interpolated(series, count)


def with_round(series: Series, found: Finding, system: units.System = "SI") -> Series:
    """With the next mixes as trials, to be batched as the latest ones were."""
    mixes, last = found.next_mixes, max((it.number for it in series.trials), default=0)
    if mixes.empty:
        return series
    order = series.latest[0].order if series.round else usual_order(series, system)
    new = [
        Trial(
            number=number,
            round=series.round + 1,
            mix=mix_of(row, series.inputs),
            purpose=purpose,
            expected=None if series.bounds else float(row[STRENGTH]),
            candidate_row=int(row["sheet_row"]) if "sheet_row" in row else None,
            order=replace(order, moistures={}),  # the stock has dried or got wet since
        )
        for number, ((_, row), purpose) in enumerate(
            zip(mixes.iterrows(), purposes(series, found, system), strict=True), start=last + 1
        )
    ]
    code = series.code or f"{zlib.crc32(repr([it.mix for it in new]).encode()):08X}"[:4]
    return replace(series, code=code, trials=(*series.trials, *new))


def with_order(series: Series, order: BatchOrder) -> Series:
    """With the batch and the moisture of the latest round."""
    trials = tuple(replace(it, order=order) if it.round == series.round else it for it in series.trials)
    series = replace(series, trials=trials)
    for trial in series.latest:
        batch_lines(series, trial)  # which refuses aggregates that are too wet for the mix
    return series


def needed_volume(series: Series) -> float:
    """The m³ that the compression specimens and the air meter take; 0 where the specimens are unknown."""
    specimen = parse_specimen(series.specimen.replace("-", " "))
    if not specimen or STRENGTH not in series.outputs:
        return 0.0
    each = specimen.area * specimen.size * (2 if specimen.shape == "cylinder" else 1) / 1e9
    tests = len(stages_of(series, series.material.output(STRENGTH)))
    return SPECIMENS * tests * each + _FRESH_TESTS * series.proportioning.rules.ordinary


def usual_order(series: Series, system: units.System) -> BatchOrder:
    unit, step = ("ft3", 0.25) if system == "US" else ("L", 5)
    volume = max(
        needed_volume(series) or _SMALL_BATCH * (4 if series.proportioning.rules.ordinary else 1),
        _SMALL_BATCH / 2,
    )
    return BatchOrder(step * math.ceil(VOLUMES[unit].from_si(volume) / step - 1e-6), unit, 10)


def _of_list(material: Material, candidates: pd.DataFrame) -> Bounds:
    items = [it for it in material.inputs if it.key in candidates and candidates[it.key].notna().any()]
    return Bounds(
        {
            it.key: (float(candidates[it.key].min()), float(candidates[it.key].max()))
            for it in items
            if not it.is_choice
        },
        {it.key: tuple(candidates[it.key].dropna().unique()) for it in items if it.is_choice},
    )


def _with_known_goals(series: Series) -> tuple[Series, list[str]]:
    """By default the objective is the cost. One that lacks the price or GWP of an ingredient is left out."""
    assert series.bounds
    goals = series.spec.goals or {key: Objective(False) for key in ["cost"] if key in series.quantities}
    totals = [key for key in goals if series.quantities[key].kind == "total"]
    if not totals:
        return series, []
    mixes = series.candidates
    if mixes.empty:
        mixes = mixes_within(series.inputs, series.bounds, pd.DataFrame(), series.air)[:50]
    unknown = with_totals(series, mixes)[totals].isna().any()
    notes = [
        msg(
            "objective_dropped",
            f"{series.quantities[key].label} is no objective here, as an ingredient lacks that figure.",
        )
        for key in totals
        if unknown[key]
    ]
    goals = {key: it for key, it in goals.items() if not unknown.get(key, False)}
    return replace(series, spec=replace(series.spec, goals=goals)), notes


def _check_count(count: int) -> None:
    if not 1 <= count <= MAX_MIXES:
        raise InputError(f"Ask for 1 to {MAX_MIXES} mixes, not {count}.", name="bad_mix_count")
