"""mixwright suggest"""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from app.cli.arguments import add_list
from app.cli.batch_options import order_from
from app.cli.console import note, print_json, print_table, progress_bar
from app.cli.data_option import add_data_options, dataset_from, sheet_from
from app.cli.design_options import add_specification_options, specification_from
from app.cli.mix_options import add_model_options, mix_from, predictor_from
from app.cli.out_option import check_out
from core.common.errors import InputError
from core.common.messages import msg
from core.datasets.provenance import DEMO_MARK
from core.design.specification import Limit, Specification
from core.materials.registry import get_material

if TYPE_CHECKING:
    import pandas as pd

    from core.datasets.dataset import Dataset
    from core.materials.schema import Material
    from core.mixes.batch_weights import BatchOrder
    from core.trials.limits import Finding
    from core.trials.series import Series

_FOR_CLASSES = "concrete-yeh"  # the data that a class starts from, where the user gives none


def register(commands: Any) -> None:
    parser = commands.add_parser("suggest", help="plan a round of trial mixes, and read its results")
    add_data_options(parser, required=False)
    add_model_options(parser)
    parser.add_argument("--count", type=int, default=3, metavar="N", help="how many mixes (default: 3)")
    add_list(parser, "--range", "KEY=LOW:HIGH", "the range of an input; KEY=VALUE fixes it")
    parser.add_argument("--candidates", type=Path, metavar="FILE", help="choose from the mixes of this table")
    parser.add_argument("--out", type=Path, metavar="FILE", help="the round's sheet: .pdf, .xlsx or .csv")
    add_specification_options(parser.add_argument_group("the specification"))
    group = parser.add_argument_group("the batch, and the documents of the mix that the trials prove")
    group.add_argument("--volume", metavar="V", help="such as 40L (default: enough for the specimens)")
    group.add_argument("--waste", metavar="PERCENT", help="the allowance for waste (default: 10 for a trial)")
    text = "the total moisture of an aggregate, such as sand=4; give its --absorption too"
    add_list(group, "--moisture", "KEY=PERCENT", text)
    for name, what in (("--batch", "a batch sheet"), ("--submittal", "a submittal that cites the trials")):
        group.add_argument(name, type=Path, metavar="FILE", help=f"write {what}, as .pdf or .xlsx")
    group.add_argument("--mix-code", metavar="TEXT", help="the mix's code on the submittal")
    parser.set_defaults(run=_suggest, mixer=None)


def _suggest(options: argparse.Namespace) -> None:
    from app.reports.batch_sheet import BATCH_SUFFIXES
    from app.reports.trial_sheet import SHEET_SUFFIXES, save_trial_sheet
    from app.trials import rounds
    from app.trials.ranges import with_real_mixes

    check_out(options, SHEET_SUFFIXES)
    for name in ("batch", "submittal"):
        check_out(options, BATCH_SUFFIXES, name)
    if options.out and options.out.exists():
        raise InputError(
            f"{options.out} exists, and may hold your results. Choose another name.", name="file_exists"
        )
    if not (options.data or options.material):
        raise InputError(
            "Give --data. For a first series without data, give --material instead.",
            name="data_or_material_needed",
        )
    if options.from_mix or len(options.spec or ()) > 1:
        raise InputError(
            "Trials are planned for one specification of a new mix. Use design for this.",
            name="trials_need_one_spec",
        )
    if options.material == "concrete" and (options.strength_class or options.exposure):
        options.data = options.data or _FOR_CLASSES
    given = dataset_from(options) if options.data else None
    material, dataset = given.material if given else get_material(options.material), with_real_mixes(given)
    if given and not dataset:
        note(
            msg(
                "data_not_used",
                f"{given.name} is not used, as it has no measured mixes with their proportions.",
            )
        )
    spec, choices = _specification(options, material, dataset)
    found = _around_design(options, dataset, spec) if dataset and not options.candidates else None
    series, result, planned = found or _within_ranges(options, material, dataset, spec, choices)
    order = _order(options, planned)
    planned = rounds.with_order(planned, order) if order else planned
    _save_documents(options, series, result)
    if options.out and planned.round > series.round:
        save_trial_sheet(planned, options.out, options.units)
        note(f"Saved {options.out}")
    elif options.out:
        note(msg("no_further_round", f"There is no further round, so {options.out} is not written."))
    (_print_json if options.json else _print)(series, result, planned, options)


def _specification(
    options: argparse.Namespace, material: Material, dataset: Dataset | None
) -> tuple[Specification, dict[str, tuple[str, ...]]]:
    """As typed, with --range among its limits; and the choices that --range leaves open."""
    from app.design import designs
    from app.trials.rounds import has_goal
    from core.design.design_rules import design_rules
    from core.trials.series import outline

    available, start = (
        designs.design_options(dataset or outline(material)),
        next(iter(options.spec or ()), None),
    )
    if not dataset:  # a preset is then taken whole, as no data narrows it
        available = replace(available, presets={it.name: it for it in design_rules(material.id).presets})
    spec = specification_from(options, replace(available, saved={"": Specification()}), "")
    if start or (dataset and has_goal(material, spec)):
        spec = specification_from(options, available, start)
    limits, fixed, choices = dict(spec.limits), dict(spec.fixed), {}
    for given in options.range:
        name, equals, ends = given.rpartition("=")
        if not equals or not all(ends.split(":")) or ends.count(":") > 1:
            raise InputError(f"--range takes KEY=LOW:HIGH or KEY=VALUE, not '{given}'.", name="bad_range")
        found = [mix_from([f"{name}={end}"], material, options.units).popitem() for end in ends.split(":")]
        item, values = material.input(found[0][0]), [value for _, value in found]
        if len(values) == 1 and (item.is_choice or item.kind != "ingredient"):
            fixed[item.key] = values[0]
        elif item.is_choice:
            choices[item.key] = tuple(map(str, values))
            fixed.pop(item.key, None)
        else:
            limits[item.key] = Limit(float(values[0]), float(values[-1]))
    spec = replace(spec, limits=limits, fixed=fixed)
    if options.save_spec:
        note(f"Saved the specification '{designs.save_specification(material.id, options.save_spec, spec)}'")
    return spec, choices


def _around_design(
    options: argparse.Namespace, dataset: Dataset, spec: Specification
) -> tuple[Series, Finding, Series] | None:
    """For Portland cement concrete: the series so far, what it shows, and the series with its next round."""
    from app.design import designs
    from app.lab.trials import stored_trials
    from app.trials import results, rounds
    from core.trials.limits import Finding

    if not rounds.can_bracket(dataset, spec):
        return None
    empty, system = rounds.bracket_series(dataset, spec), options.units
    series, notes = empty, list[str]()
    if options.trials:
        series, notes = results.with_file(empty, sheet_from(options.trials, options), system)
    elif options.stored_trials and len(stored := stored_trials(dataset)):
        series = results.with_tests(empty, stored)
    if series.trials and rounds.is_one_series(series):
        for line in notes:
            note(line)
        found = rounds.finding(series, options.count, system)
        return series, found, rounds.with_round(series, found, system)
    spec = replace(spec, limits={key: it for key, it in spec.limits.items() if key != "age"})
    try:
        problem = designs.checked_problem(dataset, spec, system)
        predictor = predictor_from(options, dataset, problem.targets)
        with progress_bar() as progress:
            design = designs.design_mix(problem, predictor, progress, system)
    except InputError as error:
        if dataset.provenance.published:
            raise
        note(
            msg(
                "round_by_improvement",
                f"Your data does not reach a design, so the round goes by expected improvement. {error}",
            )
        )
        return None
    return (
        empty,
        Finding(),
        rounds.around_design(empty, design, design.ranked.index[0], options.count, system),
    )


def _within_ranges(
    options: argparse.Namespace,
    material: Material,
    dataset: Dataset | None,
    spec: Specification,
    choices: dict[str, tuple[str, ...]],
) -> tuple[Series, Finding, Series]:
    from app.lab.trials import stored_trials
    from app.trials import results, rounds
    from core.trials.series import outline

    stored = stored_trials(dataset) if dataset and options.stored_trials else None
    candidates = (
        _candidates(options, dataset or outline(material), bool(dataset)) if options.candidates else None
    )
    series, notes = rounds.series_within(material, dataset, spec, stored, candidates, choices)
    if options.trials:
        series, more = results.with_file(series, sheet_from(options.trials, options), options.units)
        # The lab's ages and conditions are those of its trials.
        again = rounds.series_within(
            series.material, dataset, spec, results.measured_rows(series), candidates, choices
        )[0]
        series, notes = results.with_ranges_of(series, again), [*notes, *more]
    for line in notes:
        note(line)
    found = rounds.finding(series, options.count, options.units)
    return series, found, rounds.with_round(series, found, options.units)


def _candidates(options: argparse.Namespace, dataset: Dataset, has_data: bool) -> pd.DataFrame:
    from app.importing import read_mixes
    from core.materials.schema import blank_means_none

    sheet = read_mixes(sheet_from(options.candidates, options), dataset, measured=False, system=options.units)
    for place in sheet.problems.index[sheet.problems != ""]:
        raise InputError(
            f"{options.candidates.name}, row {sheet.sheet_rows[place]}: {sheet.problems[place]}",
            name="bad_row",
        )
    rows = sheet.values
    for item in dataset.material.inputs:
        if blank_means_none(item) and (item.key in rows or (has_data and item in dataset.inputs)):
            rows = rows.assign(**{item.key: rows.reindex(columns=[item.key])[item.key].fillna(0.0)})
        elif item.essential and item in dataset.inputs and not item.is_choice:
            for place in rows.index[rows.reindex(columns=[item.key])[item.key].isna()]:
                raise InputError(
                    f"{options.candidates.name}, row {sheet.sheet_rows[place]}: {item.label} is needed.",
                    name="candidate_lacks_input",
                )
    for line in sheet.notes:
        note(line)
    return rows.assign(sheet_row=sheet.sheet_rows)


def _order(options: argparse.Namespace, planned: Series) -> BatchOrder | None:
    """The batch of the trials, or None for the usual one."""
    if not (planned.trials and (options.volume or options.waste or options.moisture)):
        return None
    usual = planned.latest[0].order
    typed = {
        "batch": True,
        "volume": options.volume or f"{usual.volume}{usual.unit}",
        "waste": options.waste or str(usual.waste),
    }
    return order_from(argparse.Namespace(**vars(options) | typed), planned.proportioning)


def _save_documents(options: argparse.Namespace, series: Series, found: Finding) -> None:
    from app.reports.batch_sheet import batch_sheet, save_batch_sheet
    from app.reports.submittal import save_trial_submittal

    if (options.batch or options.submittal) and not found.design:
        raise InputError(
            "--batch and --submittal need trials that meet the specification. Give them with --trials.",
            name="trials_not_met",
        )
    if options.submittal:
        save_trial_submittal(series, found, options.submittal, options.units, options.mix_code or "")
        note(f"Saved {options.submittal}")
    if found.design and options.batch and (order := order_from(options, series.proportioning)):
        save_batch_sheet(batch_sheet(found.design, 0, order, options.units), options.batch)
        note(f"Saved {options.batch}")


def _print(series: Series, found: Finding, planned: Series, options: argparse.Namespace) -> None:
    from app.trials import text
    from core.trials.limits import Finding

    if series.simulated:
        print(DEMO_MARK)
    parts = [(series, found)] if series.trials and series.has_goal else []
    if planned.round > series.round and (not series.trials or found.worthwhile or options.out):
        parts.append((planned, Finding()))
    for place, (part, shown) in enumerate(parts):
        answer = text.answer(part, shown, options.units)
        print(
            *[""] * place,
            answer.headline,
            *filter(None, (answer.sentence, *answer.warnings, answer.advice)),
            "",
            sep="\n",
        )
        print_table(*text.mix_rows(part, shown, options.units))
        print("", *text.notes(part, options.units), sep="\n")


def _print_json(series: Series, found: Finding, planned: Series, options: argparse.Namespace) -> None:
    from app.trials import text
    from core.trials.entries import required_stage

    stages = {key: required_stage(planned, key) for key in planned.stages}
    mixes = [
        {**it.mix, **stages, "purpose": it.purpose, "candidate_row": it.candidate_row}
        for it in planned.trials
        if it.round > series.round
    ]
    proven = None
    if design := found.design:
        proven = {key: design.mixes[key].iloc[0] for key in design.quantities}
    print_json(
        {
            "mixes": mixes,
            "stages": planned.stages,
            "simulated": series.simulated,
            "specimen": series.specimen or None,
            "required": {it.key: it.required for it in series.requirements if it.needs_margin and it.least},
            "best_mix": proven,
            "provisional": found.provisional,
            "another_round": bool(mixes and found.worthwhile),
            "expected_change": found.gains,
            "warnings": text.answer(series, found, "SI").warnings if series.trials else [],
        }
    )
