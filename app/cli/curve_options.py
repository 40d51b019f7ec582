"""The options of `predict` for curves and for the time to a strength, and what they print."""

from __future__ import annotations

import argparse
import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from app.cli.arguments import add_list
from app.cli.console import print_table
from app.cli.mix_options import mix_from
from core.common import units
from core.common.errors import InputError
from core.materials.parsing import parse_number
from core.materials.schema import Mix, in_sentence

if TYPE_CHECKING:
    from app.predict.curves import CurveChoices
    from app.predict.opening import OpeningPlan
    from core.prediction.curves import Crossing
    from core.prediction.predictor import Prediction, Result

_PRINTED_POINTS = 9


def add_curve_options(parser: argparse.ArgumentParser) -> None:
    add_list(
        parser,
        "--reach",
        "[OUTPUT=]STRENGTH",
        "give the time to this strength, at each temperature if the data has several",
    )
    parser.add_argument("--against", default="", metavar="KEY", help="the input that the curve runs over")
    parser.add_argument(
        "--compare",
        action="append",
        nargs="+",
        default=[],
        metavar="KEY=VALUE",
        help="another mix for the curve, as its changes from --set; may be given three times",
    )


def refuse_curve_options(options: argparse.Namespace) -> None:
    if options.reach or options.against or options.compare:
        raise InputError(
            "--reach, --against and --compare are for one mix, given with --set.",
            name="curve_options_need_mix",
        )


def choices_from(options: argparse.Namespace, prediction: Prediction) -> CurveChoices:
    from app.predict.curves import CurveChoices
    from core.prediction.sweeps import varied_inputs

    results, levels = prediction.results, {}
    growing = [key for key, one in results.items() if one.curve and one.curve.grows_with_age]
    for given in options.reach:
        if not growing:
            raise InputError(
                "--reach needs a predicted strength that was tested at more than one age.",
                name="reach_needs_ages",
            )
        name, _, text = given.rpartition("=")
        key = name or growing[0]
        if key not in growing:
            raise InputError(
                f"--reach takes one of {', '.join(growing)}, not '{key}'.", name="reach_unknown_result"
            )
        levels[key] = parse_number(results[key].output, text, options.units)
        if math.isnan(levels[key]):
            raise InputError(f"--reach needs a strength, as in {key}=20.", name="reach_needs_strength")
    varied = dict.fromkeys(item.key for one in results.values() for item in varied_inputs(one.model))
    if options.against and options.against not in varied:
        raise InputError(
            f"--against takes an input that the tests vary: {', '.join(varied)}.",
            name="against_needs_varied_input",
        )
    others: list[Mix] = [
        {**prediction.given, **mix_from(pairs, prediction.dataset.material, options.units)}
        for pairs in options.compare
    ]
    return CurveChoices(options.against, others, levels)


def print_curves(prediction: Prediction, choices: CurveChoices) -> None:
    from app.predict import time_to_strength as text
    from app.predict.curves import curve_lines, held_constant_text
    from core.prediction.temperature_map import has_map, temperature_map

    system = prediction.system
    for key, result in prediction.results.items():
        if result.curve and (level := choices.levels.get(key)) is not None:
            print(f"\nTime to {result.output.text(level, system)} of {in_sentence(result.output.label)}")
            print(text.time_to_strength_text(result.curve, level), text.curing_text(result, system))
            if has_map(result):
                found = temperature_map(prediction, key)
                print_table(*text.hours_rows(found, level, system))
                print(*text.hours_notes(found, level, system))
        unit = units.shown(result.output.unit, system)
        for line in curve_lines(prediction, key, choices) if choices.against or choices.others else ():
            curve, found_at = line.curve, line.curve.estimate
            last = len(curve.at) - 1
            rows = [
                [
                    curve.along.text(curve.at[index], system),
                    unit.text(found_at.value[index]),
                    f"{unit.number(found_at.low[index])} to {unit.text(found_at.high[index])}"
                    if line.has_interval
                    else "none",
                    "outside" if math.isnan(line.inside[index]) else "inside",
                ]
                for index in sorted({last * step // (_PRINTED_POINTS - 1) for step in range(_PRINTED_POINTS)})
            ]
            print(f"\n{result.output.label}: {line.name}. {held_constant_text(curve.along)}".rstrip())
            print_table([curve.along.label, "Predicted", "90 % interval", "Data"], rows)


def curves_json(
    prediction: Prediction, choices: CurveChoices, plans: Mapping[str, OpeningPlan]
) -> dict[str, Any]:
    """The fields that these options add to the JSON, by output, in SI units.

    A time follows its plan, if any.
    """
    from dataclasses import replace

    from app.predict.curves import curve_lines

    fields: dict[str, Any] = {}
    if choices.levels:
        fields["time_to_strength"] = {
            key: _times_json(prediction, prediction.results[key], level)
            | (_opening_json(plans[key]) if key in plans else {})
            for key, level in choices.levels.items()
        }
    if choices.against or choices.others:
        fields["curves"] = {
            key: [
                {
                    "name": line.name,
                    "against": line.curve.along.key,
                    "at": line.x.tolist(),
                    "predicted": line.value.tolist(),
                    "low": line.low.tolist(),
                    "high": line.high.tolist(),
                    "outside_data": [math.isnan(value) for value in line.inside],
                    "measured": [
                        dict(zip(("at", "mean", "sd"), one, strict=True)) for one in line.measured.tolist()
                    ],
                }
                for line in curve_lines(replace(prediction, system="SI"), key, choices)
            ]
            for key in prediction.results
        }
    return fields


def _opening_json(plan: OpeningPlan) -> dict[str, Any]:
    hours = {"hours": plan.time.predicted, "hours_by_lower_bound": plan.time.lower_bound}
    found = {name: round(it, 3) if math.isfinite(it) else None for name, it in hours.items()}
    return found | {
        "outside_data": plan.time.outside or plan.time.untested_age,
        "warnings": list(plan.warnings),
    }


def _times_json(prediction: Prediction, result: Result, level: float) -> dict[str, Any]:
    from core.prediction.margins import lower_bound
    from core.prediction.temperature_map import has_map, temperature_map

    def hours(predicted: Crossing, bound: Crossing) -> dict[str, float | None]:
        return {
            name: None if reach.at is None else round(24 * reach.at, 6)
            for name, reach in (("hours", predicted), ("hours_by_lower_bound", bound))
        }

    curve = result.curve
    assert curve
    times = temperature_map(prediction, result.output.key).times_to(level) if has_map(result) else []
    return {
        "strength": level,
        **hours(
            curve.reach(level, curve.estimate.value),
            curve.reach(level, lower_bound(result.model, curve.estimate)),
        ),
        "by_temperature": [
            {
                "temperature": one.temperature,
                **hours(one.predicted, one.lower_bound),
                "outside_data": one.outside,
            }
            for one in times
        ],
    }
