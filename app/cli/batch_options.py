"""The options for a batch sheet and for the night of a pour, which `predict` and `design` share."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from app.cli.arguments import add_list, key_values
from app.cli.console import print_table
from core.common.errors import InputError
from core.materials.categories import AGGREGATE
from core.materials.parsing import required_number
from core.materials.schema import Field

if TYPE_CHECKING:
    from app.predict.opening import OpeningPlan
    from core.design.proportioning import DatasetProportioning
    from core.mixes.batch_weights import BatchOrder
    from core.mixes.temperature_history import TemperatureHistory


def add_batch_options(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--batch", type=Path, metavar="FILE", help="write a batch sheet, as .pdf or .xlsx")
    parser.add_argument(
        "--volume",
        metavar="V",
        help="the batch volume in m3, L, yd3 or ft3, such as 40L (default: 1 m3, or 1 yd3)",
    )
    parser.add_argument(
        "--mixer", metavar="V", help="what the mixer holds; the batch is split into equal loads"
    )
    parser.add_argument("--waste", metavar="PERCENT", help="the allowance for waste (default: 0)")
    text = "the total moisture of an aggregate, such as sand=4; give its --absorption too"
    add_list(parser, "--moisture", "KEY=PERCENT", text)
    parser.add_argument(
        "--temperatures",
        type=Path,
        metavar="FILE",
        help="a table of time and air temperature, whose first row is the casting, for the opening time",
    )
    parser.add_argument("--cast", metavar="TIME", help="the time of casting, such as 22:30")


def night_from(options: argparse.Namespace) -> tuple[TemperatureHistory | None, float | None]:
    """The temperatures from the casting on, and its time of day; each None if it is not given."""
    if not (options.temperatures or options.cast):
        return None, None
    from app.predict.opening import read_temperatures
    from core.mixes.temperature_history import time_of_day

    cast = time_of_day(options.cast) if (options.cast or "").strip() else None
    history = options.temperatures and read_temperatures(options.temperatures, options.units).cast_at(cast)
    return history, cast


def print_opening(plan: OpeningPlan) -> None:
    print(f"\n{plan.answer}", *filter(None, (plan.basis, plan.working_time, *plan.warnings)), sep="\n  ")
    print_table(*plan.other_nights)


def order_from(options: argparse.Namespace, proportioning: DatasetProportioning) -> BatchOrder | None:
    from core.mixes.batch_weights import (
        ABSORPTION,
        MIXER,
        MOISTURE,
        VOLUME,
        VOLUMES,
        WASTE,
        AggregateMoisture,
        BatchOrder,
    )

    if not options.batch:
        if options.volume or options.mixer or options.waste or options.moisture:
            raise InputError(
                "--volume, --mixer, --waste and --moisture need --batch FILE.",
                name="batch_options_need_batch",
            )
        return None
    if proportioning.why_no_masses:
        raise InputError(f"There is no batch sheet. {proportioning.why_no_masses}", name="no_masses_to_batch")
    moisture, absorption = (
        _by_aggregate(proportioning, f"--{name}", getattr(options, name))
        for name in ("moisture", "absorption")
    )
    aggregates = proportioning.in_categories(*AGGREGATE)
    for key in moisture | absorption:
        if key not in aggregates:
            raise InputError(
                f"'{key}' is not an aggregate of this data. Choose from: {', '.join(aggregates)}.",
                name="not_an_aggregate",
            )
        if key not in moisture or key not in absorption:
            raise InputError(
                f"Give both --moisture and --absorption for {key}.", name="moisture_needs_absorption"
            )
    moistures = {
        key: AggregateMoisture(
            required_number(MOISTURE, moisture[key]), required_number(ABSORPTION, absorption[key])
        )
        for key in moisture
    }
    amount, unit = _volume(VOLUME, options.volume or "1", "yd3" if options.units == "US" else "m3")
    held, mixer_unit = _volume(MIXER, options.mixer, unit) if options.mixer else (0, unit)
    waste = required_number(WASTE, options.waste or "0")
    return BatchOrder(amount, unit, waste, moistures, VOLUMES[mixer_unit].to_si(held) or None)


def _volume(field: Field, text: str, usual: str) -> tuple[float, str]:
    """The number and its unit."""
    from core.mixes.batch_weights import VOLUMES

    text = text.strip()
    unit = next((name for name in VOLUMES if text.casefold().endswith(name.casefold())), "")
    return required_number(field, text[: len(text) - len(unit)]), unit or usual


def _by_aggregate(proportioning: DatasetProportioning, option: str, pairs: Sequence[str]) -> dict[str, str]:
    """The typed values by the key of each aggregate. `sand` stands for every sand that is not named."""
    keys = {item.label.casefold(): key for key, item in proportioning.ingredients.items()}
    typed = {keys.get(name.casefold(), name): text for name, text in key_values(option, pairs)}
    return {key: text for name, text in typed.items() for key in proportioning.meant_by(name, typed)}
