"""mixwright predict"""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from app.cli.batch_options import add_batch_options, night_from, order_from, print_opening
from app.cli.class_options import add_class_options, with_class
from app.cli.console import note, print_json, print_table, progress_bar, saving
from app.cli.curve_options import (
    add_curve_options,
    choices_from,
    curves_json,
    print_curves,
    refuse_curve_options,
)
from app.cli.data_option import add_data_options, dataset_from, sheet_from, targets_from
from app.cli.include_option import add_include_option, print_contents
from app.cli.mix_options import add_model_options, add_set_option, mix_from, predictor_from
from app.cli.out_option import check_out
from app.reports.contents import ReportContents
from app.runtime.startup import load_scikit_learn
from app.sharing.contents import NOTES
from core.common.errors import InputError
from core.datasets.provenance import DEMO_MARK
from core.datasets.record_fields import EARLY_AGE, EARLY_RESULT, SPECIFIED
from core.design.specification import Specification
from core.materials.parsing import parse_number
from core.materials.schema import Mix

if TYPE_CHECKING:
    from app.predict.curves import CurveChoices
    from app.predict.opening import OpeningPlan
    from core.datasets.dataset import Dataset
    from core.mixes.batch_weights import BatchOrder
    from core.mixes.temperature_history import TemperatureHistory
    from core.prediction.predictor import Prediction


def register(commands: Any) -> None:
    parser = commands.add_parser("predict", help="predict one mix, or a table of mixes")
    add_data_options(parser)
    add_model_options(parser)
    mixes = parser.add_mutually_exclusive_group()
    add_set_option(mixes)
    mixes.add_argument("--mixes", type=Path, metavar="FILE", help="a table with one mix on each row")
    parser.add_argument(
        "--from-mix",
        metavar="CODE",
        help="start from the usual proportions of a mix code; --set changes them",
    )
    parser.add_argument(
        "--early",
        metavar="AGE=STRENGTH",
        help="also forecast from an early result of the mix, such as 7=31.5",
    )
    parser.add_argument(
        "--specified", metavar="MPA", help="with --early: the strength that it may fail to reach"
    )
    parser.add_argument(
        "--out", type=Path, metavar="FILE", help="a .csv or .xlsx table, a .pdf report, or a .zip for a paper"
    )
    add_include_option(
        parser,
        ("cost", "nearest", NOTES, "appendix"),
        "what a report leaves out by default: the mix's cost, the nearest tested mixes, a table's hidden "
        "and unused columns, and the appendix with the methods",
    )
    add_class_options(parser.add_argument_group("to check the mix against a class"))
    add_curve_options(parser)
    add_batch_options(parser.add_argument_group("the batch sheet and the opening time"))
    parser.set_defaults(run=_predict)


def _predict(options: argparse.Namespace) -> None:
    check_out(options, (".csv", ".xlsx", ".pdf", ".zip"))
    if not (options.set or options.from_mix or options.mixes):
        raise InputError(
            "Give a mix with --set or --from-mix, or a table of mixes with --mixes.", name="mix_needed"
        )
    if options.mixes and (options.from_mix or options.early):
        raise InputError(
            "--from-mix and --early are for one mix. For a table of loads, use: mixwright quality",
            name="early_needs_one_mix",
        )
    if options.specified and not options.early:
        raise InputError(
            "--specified gives the chance of failing from an early result: add --early.",
            name="specified_needs_early",
        )
    spec = with_class(Specification(), options)
    checked = None if spec == Specification() else spec
    if options.mixes and checked:
        raise InputError("A class is checked for one mix, typed with --set.", name="class_needs_one_mix")
    if options.mixes:
        refuse_curve_options(options)
    if options.mixes and (options.batch or options.temperatures or options.cast):
        raise InputError(
            "--batch, --temperatures and --cast are for one mix, given with --set.",
            name="batch_needs_one_mix",
        )
    if (options.temperatures or options.cast) and not options.reach:
        raise InputError(
            "An opening time needs the strength to open at. Add it as in --reach 30.",
            name="opening_needs_strength",
        )
    check_out(options, (".pdf", ".xlsx"), "batch")
    dataset = dataset_from(options)
    load_scikit_learn()
    if options.mixes:
        _predict_sheet(options, dataset)
    else:
        _predict_mix(options, dataset, checked)


def _predict_sheet(options: argparse.Namespace, dataset: Dataset) -> None:
    from app.predict.sheet_results import (
        read_sheet,
        summarise_sheet,
        verification_rows,
        verification_warnings,
    )
    from app.reports.sheet import printed_contents, save_sheet_prediction
    from dao.tables.table_output import csv_text

    with progress_bar() as progress:
        sheet = read_sheet(
            sheet_from(options.mixes, options),
            dataset,
            progress.part(0, 1, "Reading the table"),
            options.units,
        )
    predictor = predictor_from(options, dataset, targets_from(options, dataset))
    with progress_bar() as progress:
        results = summarise_sheet(predictor, sheet, progress.part(0, 0.8, "Predicting"), options.units)
        if options.out:
            if options.out.suffix.lower() == ".pdf":
                print_contents(printed_contents(results), options.include)
            save_sheet_prediction(results, options.out, progress.part(0.8, 1, "Saving"), options.include)
    if options.json:
        print_json(replace(results.prediction, system="SI").table().to_dict("records"))
    elif not options.out:
        print(csv_text(results.prediction.table()), end="")
    header, rows = verification_rows(results)
    scores = [
        f"{label}, against measured: {', '.join(map(' '.join, zip(header[1:], cells, strict=True)))}."
        for label, *cells in rows
    ]
    for line in (
        *results.prediction.notes,
        *scores,
        *verification_warnings(results),
        results.prediction.summary,
    ):
        note(line)


def _predict_mix(options: argparse.Namespace, dataset: Dataset, checked: Specification | None) -> None:
    from app.predict import result_text as text
    from app.predict.trial_text import trial_summary
    from app.quality.early_result import early_forecast
    from core.prediction.typed_mixes import checked_mix

    mix, early = _mix(options, dataset), _early_result(options)
    (history, cast), order = night_from(options), _order(options, dataset)
    if history and "temperature" in dataset.tested.ranges:
        mix = {"temperature": float(history.temperatures[0]), **mix}
    checked_mix(dataset, mix)  # an impossible mix is refused before the training, not after
    if checked:
        from app.design.class_check import check_class, class_basis

        class_basis(dataset, mix, checked)
    prediction = predictor_from(options, dataset, targets_from(options, dataset)).predict(mix, options.units)
    for line in text.notes(prediction):
        if line not in trial_summary(prediction):  # said in full when the trials were read
            note(line)
    choices = choices_from(options, prediction)
    forecast = early_forecast(prediction, *early) if early else None
    plans = _opening_plans(prediction, choices, history, cast, bool(order))
    if order:
        _save_batch(prediction, order, next(iter(plans.values()), None), options.batch)
    if options.out:
        _save(
            prediction,
            options.out,
            choices,
            ReportContents(
                "cost" in options.include,
                "nearest" in options.include,
                checked,
                "appendix" in options.include,
            ),
        )
    check = check_class(prediction, checked) if checked else None
    if options.json:
        print_json(
            _as_json(prediction)
            | curves_json(prediction, choices, plans if history else {})
            | ({"class": check.plain()} if check else {})
            | ({"forecast": forecast.figures} if forecast else {})
        )
        return
    if dataset.provenance.simulated:
        print(DEMO_MARK)
    for key, result in prediction.results.items():
        print(f"{result.output.label}: {text.value_text(result, options.units)}")
        lines = (
            text.interval_text(result, options.units),
            text.error_text(result, options.units),
            *(text.remarks(prediction, key) if result.is_predicted else ()),
        )
        for line in filter(None, lines):
            print(" ", line)
    if forecast:
        print(f"From the early result: {forecast.headline}", *forecast.lines, sep="\n  ")
    print(*filter(None, (text.outside_text(prediction), text.basis_text(prediction))), sep="\n")
    for plan in plans.values():
        print_opening(plan)
    print_curves(prediction, replace(choices, levels={}) if plans else choices)
    if check:
        from app.design.limits import limit_rows

        print(f"\n{check.summary}")
        print_table(*limit_rows(check.lines, options.units, binding=False))
        print(*check.notes, sep="\n")


def _order(options: argparse.Namespace, dataset: Dataset) -> BatchOrder | None:
    if not (options.batch or options.volume or options.mixer or options.waste or options.moisture):
        return None
    from app.design.ingredients import load_ingredient_library
    from core.design.proportioning import DatasetProportioning

    return order_from(options, DatasetProportioning.of(dataset, load_ingredient_library(dataset)))


def _opening_plans(
    prediction: Prediction,
    choices: CurveChoices,
    history: TemperatureHistory | None,
    cast: float | None,
    for_sheet: bool,
) -> dict[str, OpeningPlan]:
    """By output, for each strength of --reach. Without a table of temperatures, the mix's own holds."""
    if not (history or cast is not None or for_sheet):
        return {}
    from app.predict.opening import opening_plan
    from core.mixes.temperature_history import TemperatureHistory

    history = history or TemperatureHistory.constant(float(prediction.mix.get("temperature", "nan")), cast)
    return {
        key: opening_plan(prediction, level, history, target=key) for key, level in choices.levels.items()
    }


def _save_batch(prediction: Prediction, order: BatchOrder, plan: OpeningPlan | None, path: Path) -> None:
    from app.design.mix_to_batch import typed_mix
    from app.reports.batch_sheet import save_batch_sheet, sheet_of

    save_batch_sheet(sheet_of(typed_mix(prediction), order, prediction.system, plan), path)
    note(f"Saved {path}")


def _mix(options: argparse.Namespace, dataset: Dataset) -> Mix:
    from core.datasets.usual_mixes import mixes_by_code
    from core.quality.mix_levels import find_mix

    typed = mix_from(options.set, dataset.material, options.units)
    if not options.from_mix:
        return typed
    usual = mixes_by_code(dataset)
    if not usual:
        raise InputError(
            f"--from-mix needs mix codes with proportions, and {dataset.name} has none.", name="no_mix_codes"
        )
    return {**usual[find_mix(options.from_mix, list(usual), dataset.name)], **typed}


def _early_result(options: argparse.Namespace) -> tuple[float, float, float] | None:
    """The strength and age of --early, and the specified strength or NaN."""
    if not options.early:
        return None
    age, _, strength = options.early.partition("=")
    if not (age.strip() and strength.strip()):
        raise InputError(
            f"--early takes AGE=STRENGTH, such as 7=31.5, not '{options.early}'.", name="bad_early_result"
        )
    return (
        parse_number(EARLY_RESULT, strength, options.units),
        parse_number(EARLY_AGE, age),
        parse_number(SPECIFIED, options.specified or "", options.units),
    )


def _save(prediction: Prediction, path: Path, choices: CurveChoices, contents: ReportContents) -> None:
    from app.reports.prediction_export import save_prediction, save_row
    from dao.tables.table_output import TABLE_SUFFIXES

    if path.suffix.lower() in TABLE_SUFFIXES:
        save_row(prediction, path)
    else:
        with saving(path) as progress:
            save_prediction(prediction, path, progress, choices, contents)


def _as_json(prediction: Prediction) -> dict[str, Any]:
    from app.predict import result_text as text
    from app.predict.specimen_text import specimen_id
    from core.materials.schema import STRENGTH
    from core.prediction.accuracy import range_of_tests, typical_error

    simulated = prediction.dataset.provenance.simulated
    specimen = specimen_id(prediction.dataset, prediction.mix)
    return {
        "dataset": prediction.dataset.name,
        "model": prediction.predictor.config.model,
        "simulated": simulated,
        "mix": dict(prediction.mix),
        "specimen": specimen,
        "results": {
            key: {
                "predicted": result.value,
                "low": result.low,
                "high": result.high,
                "unit": result.output.unit,
                "log_scale": result.model.scale.log,
                "holds_for": result.model.holds_for,
                "trial_mixes": result.model.trial_mixes,
                "rmse": typical_error(result.model, result.sd if result.is_predicted else None, result.mix),
                "validation_rmse": result.model.validation_for(result.mix).scores["rmse"],
                "tested_range": list(range_of_tests(result.model)),
                "specimen": specimen if key == STRENGTH else None,
                "outside_data": text.reasons_text(result.outside),
                "holdout": result.model.validation_for(result.mix).holdout,
                "date": result.model.dated.date if result.model.dated else None,
                "remarks": text.remarks(prediction, key),
            }
            for key, result in prediction.results.items()
        },
        "outside_data": text.outside_text(prediction),
        "notes": ([DEMO_MARK] if simulated else []) + text.notes(prediction),
    }
