"""A specification, as typed after `mixwright design`."""

from __future__ import annotations

import argparse
import math
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from app.cli.arguments import add_list, key_values
from app.cli.class_options import add_class_options, with_class
from app.cli.mix_options import add_set_option, mix_from
from core.codes.registry import NO_CODE
from core.common.errors import InputError
from core.common.units import System
from core.datasets.regimes import regime_defaults
from core.design.quantities import Quantity, quantity, quantity_key
from core.design.specification import (
    ADDITIONS,
    AIR,
    ANNUAL_VOLUME,
    ANY_ADDITIONS,
    CHANCE,
    GENERATIONS,
    SEED,
    WEIGHT,
    Limit,
    Objective,
    Specification,
)
from core.materials.parsing import parse_number, required_number
from core.materials.schema import Material, is_blank
from core.materials.specimens import SPECIMEN_KEY
from core.mixes.air import AIR_KEY

if TYPE_CHECKING:
    from app.design.designs import DesignOptions


def add_specification_options(parser: argparse._ActionsContainer) -> None:

    parser.add_argument(
        "--spec",
        "--preset",
        nargs="+",
        metavar="NAME",
        help="start from a preset or a saved specification; several are designed side by side",
    )
    add_class_options(parser)
    parser.add_argument("--from-mix", metavar="CODE", help="adjust this mix of the plant's records")
    parser.add_argument("--annual-volume", metavar="V", help="the m3 (or yd3) of that mix in a year")
    add_list(
        parser,
        "--min",
        "KEY=VALUE",
        "a lower limit, such as compressive_strength=40 or compressive_strength@7=25",
    )
    add_list(parser, "--max", "KEY=VALUE", "an upper limit, such as water_binder=0.45, or fly_ash=0 for none")
    add_set_option(
        parser,
        "a condition, a property or a fixed amount, such as age=56 or cement=300, or a range, "
        "such as temperature=-18:-5",
    )
    parser.add_argument(
        "--additions",
        metavar="N",
        help="the most additions, such as fly ash or slag, in one mix, or 'any' (default: 1, and 3 for UHPC)",
    )
    for most, name, example in (
        (False, "--minimise", "cost or time_to_compressive_strength@30"),
        (True, "--maximise", "flexural_strength=0.3"),
    ):
        parser.add_argument(
            name,
            dest="goals",  # one list, as the search depends on their order
            action="extend",
            nargs="+",
            default=[],
            type=partial(lambda most, text: (most, text), most),
            metavar="KEY[=WEIGHT]",
            help=f"an objective, such as {example}",
        )
    parser.add_argument(
        "--chance",
        metavar="PERCENT",
        help="the confidence that the mean result meets each requirement (default: 80)",
    )
    parser.add_argument("--seed", metavar="N", help="the random seed of the search (default: 0)")
    parser.add_argument("--generations", metavar="N", help="the number of search rounds (default: 70)")
    parser.add_argument("--save-spec", metavar="NAME", help="save the specification under this name")


def specification_from(
    options: argparse.Namespace, available: DesignOptions, start: str | None
) -> Specification:
    spec, system = _starting_specification(start, available), options.units
    dataset = available.proportioning.dataset
    limits, fixed, typed = dict(spec.limits), dict(spec.fixed), set()
    ranges = [pair for pair in options.set if ":" in pair.rpartition("=")[2]]
    amounts = mix_from([pair for pair in options.set if pair not in ranges], dataset.material, system)
    limits |= dict(_range(pair, dataset.material, system) for pair in ranges)
    named = {
        *amounts,
        *(_key(available, pair.rpartition("=")[0].strip()) for pair in (*options.min, *options.max)),
    }
    for end, option, pairs in (("low", "--min", options.min), ("high", "--max", options.max)):
        for name, text in key_values(option, pairs):
            item = _quantity(available, name, system, named)
            if (item.key, end) in typed:
                raise InputError(f"{option} gives {name} twice.", name="given_twice")
            typed.add((item.key, end))
            limits[item.key] = _with_end(
                limits.get(item.key, Limit()), end, parse_number(item, text, system), item, typed
            )
    for key, value in amounts.items():
        if key == AIR_KEY and key not in available.quantities:
            spec = replace(spec, air=required_number(AIR, str(value)))
        elif key == SPECIMEN_KEY and key not in available.quantities:
            spec = replace(spec, specimen=str(value))
        elif dataset.material.input(key).kind != "ingredient" or isinstance(value, str):
            fixed[key] = None if is_blank(value) else value
            limits.pop(key, None)
        elif is_blank(value) or typed & {(key, "low"), (key, "high")}:
            raise InputError(
                f"Give {key} either one amount with --set, or limits with --min and --max.",
                name="set_and_limited",
            )
        else:
            limits[quantity_key(available.proportioning, key, named)] = Limit(value, value)
    if start is None and not available.proportioning.rules.ordinary:
        fixed |= {key: it for key, it in _age_asked_for(available, limits).items() if key not in amounts}
    fixed |= regime_defaults(dataset, amounts)
    goals = {}
    for most, pair in options.goals:
        name, equals, weight = pair.partition("=")
        goals[_quantity(available, name, system, named).key] = Objective(
            most, required_number(WEIGHT, weight) if equals else 1.0
        )
    spec = with_class(_with_production(spec, options), options, "en206" if options.from_mix else NO_CODE)
    if options.additions is not None:
        spec = replace(spec, additions=_additions(options.additions, available))
    if options.chance is not None:
        spec = replace(spec, chance=required_number(CHANCE, options.chance))
    seed, generations = (
        getattr(spec, it.key)
        if (text := getattr(options, it.key)) is None
        else int(required_number(it, text))
        for it in (SEED, GENERATIONS)
    )
    limits = {key: limit for key, limit in limits.items() if limit != Limit()}
    return replace(
        spec,
        goals=goals or spec.goals,
        limits=limits,
        fixed=fixed,
        seed=seed,
        generations=generations,
    )


def _range(pair: str, material: Material, system: System) -> tuple[str, Limit]:
    name, _, text = pair.rpartition("=")
    (key, low), (_, high) = (
        mix_from([f"{name}={end}"], material, system).popitem() for end in text.split(":", 1)
    )
    if isinstance(low, str) or isinstance(high, str) or is_blank(low) or is_blank(high):
        raise InputError(f"A range is two numbers, as in temperature=-18:-5, not '{pair}'.", name="bad_range")
    return key, Limit(*sorted((low, high)))


def _age_asked_for(available: DesignOptions, limits: Iterable[str]) -> dict[str, float]:
    """Where every required strength has an age of its own, the default objective is at the first of them."""
    items = [
        it for key in limits if (it := quantity(available.quantities, key)).kind == "output" and it.along
    ]
    if not items or any(it.number is None for it in items):
        return {}
    return {items[0].along: items[0].number or 0.0}


def _additions(text: str, available: DesignOptions) -> int:
    if not (available.proportioning.rules.ordinary or available.proportioning.rules.additions):
        raise InputError(
            "--additions is for ordinary concrete and UHPC. Leave an ingredient out with --max KEY=0.",
            name="additions_not_for_material",
        )
    if text.casefold() == "any":
        return ANY_ADDITIONS
    if not text.isdecimal():
        raise InputError(f"--additions takes a whole number or 'any', not '{text}'.", name="bad_additions")
    return int(required_number(ADDITIONS, text))


def _with_production(spec: Specification, options: argparse.Namespace) -> Specification:
    spec = replace(spec, from_mix=options.from_mix or spec.from_mix)
    if options.annual_volume is None:
        return spec
    if not spec.from_mix:
        raise InputError("--annual-volume needs --from-mix CODE.", name="volume_needs_mix")
    return replace(spec, annual_volume=required_number(ANNUAL_VOLUME, options.annual_volume, options.units))


def _starting_specification(name: str | None, available: DesignOptions) -> Specification:
    from core.design.presets import default_specification

    if name is None:
        return default_specification(available.proportioning)
    known = available.presets | available.saved
    found = known.get(name) or next(
        (it for key, it in known.items() if key.casefold() == name.casefold()), None
    )
    if found is None:
        choose = f"Choose from: {', '.join(known)}." if known else "This material has none."
        raise InputError(
            f"There is no preset or saved specification '{name}'. {choose}", name="unknown_specification"
        )
    return found


def _with_end(limit: Limit, end: str, value: float, item: Quantity, typed: set[tuple[str, str]]) -> Limit:
    """The limit with one end set, or removed by a blank. An inherited end that conflicts is dropped."""
    ends: dict[str, Any] = vars(limit) | {end: None if math.isnan(value) else value}
    if None not in ends.values() and ends["low"] > ends["high"]:
        ends = {name: it if (item.key, name) in typed else None for name, it in ends.items()}
    return Limit(**ends)


def _key(available: DesignOptions, name: str) -> str:
    """The key of a quantity that was typed by its key or its label."""
    keys = {item.label.casefold(): key for key, item in available.quantities.items()}
    return name if name in available.quantities else keys.get(name.casefold(), name.casefold())


def _quantity(available: DesignOptions, name: str, system: System, named: set[str]) -> Quantity:
    base, at, number = name.partition("@") if name not in available.quantities else (name, "", "")
    base = quantity_key(available.proportioning, _key(available, base), named)
    item = quantity(available.quantities, f"{base}@1" if at else base)
    return available.quantities[base].at(required_number(item.number_field, number, system)) if at else item
