"""The working time and the opening time of one mix on one night, in words."""

from __future__ import annotations

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from app.importing import Source
from core.common import units
from core.common.cells import TextRows, cell
from core.common.errors import InputError
from core.common.messages import msg
from core.common.progress import Progress
from core.figures.opening import opening_chart
from core.figures.style import Chart
from core.importing.temperature_log import temperature_history
from core.materials.schema import STRENGTH
from core.mixes.temperature_history import TemperatureHistory
from core.prediction.opening import (
    OTHER_NIGHTS,
    SETTING_TIME,
    Hardening,
    OpeningTime,
    SettingTime,
    setting_time,
)
from core.prediction.predictor import Prediction
from core.prediction.temperature_map import TEMPERATURE, has_map, temperature_map

LIMITS_OF_METHOD = (
    "The times count from the last load. They assume that the pour keeps its own heat as the "
    "tested specimens did: a thinner one, on frozen "
    "ground, is slower. The rule for a changing temperature has not been checked against measured pours. "
    "Test a specimen cured beside the pour before you open."
)
_ROUNDED_TO = 5  # minutes


@dataclass(frozen=True)
class OpeningPlan:
    time: OpeningTime
    setting: SettingTime | None  # at the temperature of mixing
    answer: str
    basis: str
    working_time: str  # "" where the data has no setting time
    warnings: tuple[str, ...]
    other_nights: TextRows
    chart: Chart


def read_temperatures(source: Path | Source, system: units.System) -> TemperatureHistory:
    source = Source.of(source)
    return temperature_history(source.table(source.choices, Progress(), every_row=True), system)


def has_opening_time(prediction: Prediction) -> bool:
    return STRENGTH in prediction.results and has_map(prediction.results[STRENGTH])


def opening_plan(
    prediction: Prediction,
    level: float,
    history: TemperatureHistory,
    mixed_at: float | None = None,
    target: str = STRENGTH,
) -> OpeningPlan:
    """`level` is the strength in MPa to open at. The mix is made at the first temperature, or `mixed_at`."""
    result, system = prediction.results.get(target), prediction.system
    if result is None or not has_map(result):
        raise InputError(
            "An opening time needs strengths at several ages and temperatures, "
            f"which {prediction.dataset.name} "
            "does not have.",
            name="opening_needs_data",
        )
    hardening = Hardening(temperature_map(prediction, target), history)
    times = [hardening.opening(level, it) for it in OTHER_NIGHTS]
    mixed_at = float(history.temperatures[0]) if mixed_at is None else mixed_at
    fresh = prediction.predictor.predict({**prediction.mix, TEMPERATURE: mixed_at}, system)
    settings = [setting_time(prediction, mixed_at + it) for it in OTHER_NIGHTS]
    as_given = OTHER_NIGHTS.index(0)
    time, setting, strength = times[as_given], settings[as_given], result.output.text(level, system)
    if math.isinf(time.lower_bound):
        answer = f"No opening time: {strength} is not assured within {units.duration(hardening.map.ages[-1])}"
    else:
        answer = f"Open {'after' if history.cast is None else 'at'} {_when(history, time.lower_bound)}"
    return OpeningPlan(
        time,
        setting,
        answer,
        _basis(time, strength, system),
        _working_time(setting, system),
        tuple(_warnings(hardening, time, setting, fresh)),
        _other_nights(hardening, times, settings, system),
        opening_chart(hardening, time, level, system, prediction.dataset.provenance.simulated),
    )


def _minutes(hours: float) -> int:
    """Rounded up."""
    return math.ceil(round(hours * 60, 6) / _ROUNDED_TO) * _ROUNDED_TO


def _span(hours: float) -> str:
    """Rounded up, as in "5 h 40 min"."""
    whole, minutes = divmod(_minutes(hours), 60)
    if hours >= 72:
        return f"{math.ceil(hours / 2.4) / 10:g} days"
    return " ".join(filter(None, (whole and f"{whole} h", minutes and f"{minutes} min")))  # type: ignore[arg-type]


def _when(history: TemperatureHistory, hours: float) -> str:
    if math.isinf(hours):
        return "not reached"
    if history.cast is None:
        return _span(hours)
    return history.moment(_minutes(hours) / 60)


def _degrees(temperature: float, system: units.System) -> str:
    unit = units.shown("C", system)
    return unit.after(units.plain(round(unit.from_si(temperature), unit.decimals)))


def _basis(time: OpeningTime, strength: str, system: units.System) -> str:
    history = time.history
    met = history.at(np.append(history.hours[history.hours < time.lower_bound], min(time.lower_bound, 1e6)))
    warm, cold = (_degrees(it, system) for it in (met.max(), met.min()))
    air = f"at {cold}" if warm == cold else f"between {cold} and {warm}"
    night = (
        f"With the air {air}" if history.cast is None else f"Cast at {history.clock(0)}, with the air {air}"
    )
    if math.isinf(time.predicted):
        return f"{night}, the mix is not predicted to reach {strength}."
    if math.isinf(time.lower_bound):
        return f"{night}, the mix is predicted to reach {strength} after {_span(time.predicted)}."
    return (
        f"{night}, the mix has {strength} after {_span(time.lower_bound)} by the lower bound of its 90 % "
        f"interval. The prediction itself is {_span(time.predicted)}."
    )


def _working_time(setting: SettingTime | None, system: units.System) -> str:
    if setting is None:
        return ""
    if setting.lower_bound < 1:
        return (
            f"No working time is assured at {_degrees(setting.temperature, system)}: it may set in the mixer."
        )
    return msg(
        "working_time",
        f"Place each load within {math.floor(setting.lower_bound)} min of adding the water. At "
        f"{_degrees(setting.temperature, system)} it is predicted to set after {setting.predicted:.0f} min.",
    )


def _warnings(
    hardening: Hardening, time: OpeningTime, setting: SettingTime | None, fresh: Prediction
) -> list[str]:
    history, system = time.history, fresh.system
    found = [
        msg("opening_outside_data", f"Outside the data: {it.text}.")
        for it in fresh.outside
        if it.key not in (TEMPERATURE, "age")
    ]
    found += history.assumptions
    if time.frozen:
        found.append(
            msg(
                "untested_frost",
                "The air falls below freezing, and no test did. Frost can ruin a young mix, "
                "so cover and heat it. "
                "No strength is counted for those hours.",
            )
        )
    elif time.outside:
        low, high = (_degrees(it, system) for it in hardening.map.temperatures[[0, -1]])
        found.append(
            msg(
                "hours_outside_tested",
                f"Some hours are outside the tested {low} to {high}, so the times are estimates.",
            )
        )
    elif time.untested_age:
        found.append(
            msg(
                "age_and_temperature_untested",
                "Outside the data: no test combines this age with such a temperature.",
            )
        )
    if len(history.hours) > 1 and math.inf > time.lower_bound > history.hours[-1]:
        end, last = _when(history, history.hours[-1]), _degrees(history.afterwards, system)
        word = "after" if history.cast is None else "at"
        found.append(
            msg(
                "last_low_assumed",
                f"The temperatures end {word} {end}. From then on, their last low of {last} is assumed.",
            )
        )
    if time.lower_bound <= hardening.earliest + 1e-6:
        found.append(
            msg(
                "no_younger_test",
                f"No test is younger than {_span(hardening.earliest)}, so no earlier time can be given.",
            )
        )
    if (model := fresh.results[hardening.map.output.key].model).error_model is None:
        found.append(
            msg(
                "margins_are_rough",
                f"Only {model.validation.mixes} mixes were tested, so the margins are rough.",
            )
        )
    if SETTING_TIME in fresh.material.fields and not setting:
        found.append(
            msg(
                "no_setting_time",
                "The data cannot give a setting time. Find the working time with a small batch first.",
            )
        )
    return found


def _other_nights(
    hardening: Hardening, times: list[OpeningTime], settings: list[SettingTime | None], system: units.System
) -> TextRows:
    """The opening time with a column for each warmer or colder night."""
    unit = units.shown("C", system)
    names = [
        f"{cell(abs(it) / unit.scale, 0, unit.label)} {'warmer' if it > 0 else 'colder'}"
        if it
        else "As given"
        for it in OTHER_NIGHTS
    ]
    rows = [
        ["Open after" if hardening.history.cast is None else "Open at"]
        + [_when(it.history, it.lower_bound) for it in times]
    ]
    if all(settings):
        rows.append(["Place within", *(cell(math.floor(it.lower_bound), 0, "min") for it in settings if it)])
    outside = [
        it.outside or bool(setting and hardening.is_untested(np.array(setting.temperature)))
        for it, setting in zip(times, settings, strict=True)
    ]
    if any(outside):
        rows.append(["Temperatures", *("not tested" if it else "tested" for it in outside)])
    return ["If the air is", *names], rows
