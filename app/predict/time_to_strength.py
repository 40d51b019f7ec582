"""When a strength is reached, and the curing that this assumes."""

from __future__ import annotations

import math
from itertools import combinations

from core.common import units
from core.common.cells import TextRows, cell
from core.common.messages import msg
from core.materials.schema import is_blank
from core.prediction.curves import Crossing, Curve
from core.prediction.opening import ROOM_TEMPERATURE
from core.prediction.predictor import Result
from core.prediction.temperature_map import TemperatureMap

_CLEARLY_SOONER = 0.9


def time_to_strength_text(curve: Curve, level: float) -> str:
    """When a strength is reached, by the prediction and by its lower bound."""

    def when(reach: Crossing) -> str:
        if reach.at is None:
            return f"not within the {units.duration(curve.at[-1])} tested"
        if reach.from_start:
            return f"after {units.duration(reach.at)} or sooner (the earliest age tested)"
        return f"after {units.duration(reach.at)}"

    text = f"Predicted: {when(curve.reach(level, curve.estimate.value))}."
    if math.isnan(curve.estimate.low[0]):
        return text
    return msg(
        "time_by_lower_bound", f"{text} By the lower bound: {when(curve.reach(level, curve.estimate.low))}."
    )


def hours_rows(found: TemperatureMap, level: float, system: units.System) -> TextRows:
    """The table of hours to a strength in MPa, with a row for each listed temperature."""

    def hours(reach: Crossing) -> str:
        if reach.at is None:
            return f"over {units.duration(found.ages[-1])}"
        text = (
            units.plain(math.ceil(round(reach.at * 240, 6)) / 10).printed("h")
            if reach.at < 1
            else _whole_hours(reach.at)
        )
        return f"≤ {text}" if reach.from_start else text

    degrees = units.shown(found.temperature.unit, system)
    rows = [
        [
            degrees.after(units.plain(round(degrees.from_si(one.temperature), 1))),
            hours(one.predicted),
            hours(one.lower_bound),
            "outside" if one.outside else "inside",
        ]
        for one in found.times_to(level)
    ]
    return ["Temperature", "Predicted", "Lower bound", "Data"], rows


def _whole_hours(days: float) -> str:
    hours = cell(math.ceil(round(days * 24, 6)), 0, "h")
    return hours if days < 3 else f"{hours} ({units.duration(days)})"


def hours_notes(found: TemperatureMap, level: float, system: units.System) -> list[str]:
    """How to read the table of hours, and a warning if the model lets a colder mix harden sooner."""
    notes = [
        msg(
            "constant_temperature",
            "Each time assumes a constant temperature. Test specimens cured on site before you open.",
        )
    ]
    for colder, warmer in combinations(found.times_to(level), 2):
        sooner = (colder.predicted.at or math.inf) < _CLEARLY_SOONER * (warmer.predicted.at or math.inf)
        if sooner and colder.temperature < ROOM_TEMPERATURE:
            cold, warm = (found.temperature.text(one.temperature, system) for one in (colder, warmer))
            notes.append(
                msg(
                    "colder_is_faster",
                    f"The model gives a shorter time at {cold} than at {warm}. Plan with the longer one.",
                )
            )
            break
    return notes


def curing_text(result: Result, system: units.System) -> str:
    """Which curing the result's curve against age assumes, and whether it holds for a cold pour."""
    model, mix = result.model, result.mix
    known = {item.key: item for item in model.encoder.inputs if not is_blank(mix[item.key])}
    curing = f"{mix['curing']} curing" if "curing" in known and known["curing"].is_choice else "curing"
    item = known.get("temperature")
    if item is None or item.unit != "C":
        return msg(
            "curing_temperature_unknown",
            f"This assumes {curing} as in the tests, whose temperature is not known. "
            "It does not hold for a cold pour, which gains strength more slowly.",
        )
    coldest, warmest = model.tested.ranges[item.key]
    if coldest == warmest:
        return msg(
            "one_curing_temperature",
            f"This assumes {curing} at {item.text(coldest, system)}, as in all the tests. "
            "It does not hold for a colder pour, which gains strength more slowly.",
        )
    return msg(
        "constant_curing_temperature",
        f"This assumes {curing} at a constant {item.text(mix[item.key], system)}. It does not hold for "
        f"a colder pour, which needs its own prediction (the tests go down to {item.text(coldest, system)}).",
    )
