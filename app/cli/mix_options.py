"""Options that several commands share: the model, and a mix typed with --set."""

from __future__ import annotations

import argparse
import difflib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from app.cli.arguments import add_json, add_list, add_units, key_values
from app.cli.console import note, progress_bar
from app.cli.data_option import sheet_from
from core.common import units
from core.common.errors import InputError
from core.datasets.provenance import DEMO_MARK
from core.learners.registry import DEFAULT_MODEL, LEARNERS
from core.materials.own_ingredients import new_ingredient, takes_own_ingredients, with_own_ingredients
from core.materials.parsing import parse_value
from core.materials.schema import Material, Value

if TYPE_CHECKING:
    from core.datasets.dataset import Dataset
    from core.prediction.predictor import Predictor


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        default=DEFAULT_MODEL,
        metavar="ID",
        help=f"the name of a tuned model, or one of {', '.join(LEARNERS)}",
    )
    trials = parser.add_mutually_exclusive_group()
    trials.add_argument(
        "--trials", type=Path, metavar="FILE", help="calibrate the model to these trial results"
    )
    trials.add_argument(
        "--stored-trials", action="store_true", help="calibrate it to the stored trials, as the window does"
    )
    parser.add_argument(
        "--trials-for",
        choices=("all", "ingredient"),
        help="whether trials with something new stand for all concrete, or only for mixes with it",
    )
    add_json(parser)
    add_units(parser, "the units of --set and of printed results")


def add_set_option(
    parser: argparse._ActionsContainer, text: str = "an input, such as cement=350 or age=6h"
) -> None:
    add_list(parser, "--set", "KEY=VALUE", text)


def mix_from(pairs: Sequence[str], material: Material, system: units.System = "SI") -> dict[str, Value]:
    inputs = {name.casefold(): item for item in material.inputs for name in item.aliases[:1]}
    inputs |= {item.label.casefold(): item for item in material.inputs}
    inputs |= {item.key.casefold(): item for item in material.inputs}  # a key outranks another's label
    mix: dict[str, Value] = {}
    for name, text in key_values("--set", pairs):
        item = inputs.get(name.strip().casefold())
        if item is None and name[1:].endswith(":%"):
            item = with_own_ingredients(material, [name]).input(name)
        if item is None and ":" in name:
            label, _, category = name.rpartition(":")
            item = new_ingredient(material, label, category.strip().casefold())
        if item is None:
            keys = [item.key for item in material.inputs]
            sentences = [f"{material.id} has no input '{name}'."]
            sentences += [f"Did you mean {key}?" for key in difflib.get_close_matches(name, keys, 1)]
            sentences.append(f"Its inputs are: {', '.join(keys)}.")
            if takes_own_ingredients(material):
                sentences.append("Give an ingredient of your own as NAME:CATEGORY=AMOUNT.")
            raise InputError(" ".join(sentences), name="unknown_input")
        if item.key in mix:
            raise InputError(f"--set gives {item.key} twice.", name="given_twice")
        mix[item.key] = parse_value(item, text, system)
    return mix


def predictor_from(options: argparse.Namespace, dataset: Dataset, targets: Sequence[str]) -> Predictor:
    from app.models.configs import find_config
    from app.models.training import predictor_for

    if dataset.provenance.simulated:
        note(DEMO_MARK)
    if options.trials or options.stored_trials:
        return _calibrated(options, dataset, targets)
    with progress_bar() as progress:
        return predictor_for(dataset, find_config(options.model), progress, targets)


def _calibrated(options: argparse.Namespace, dataset: Dataset, targets: Sequence[str]) -> Predictor:
    from app.lab.calibrated import with_trials
    from app.lab.trials import stored_trials
    from app.models.configs import find_config
    from app.models.training import predictor_for
    from app.predict.text import calibration_text
    from app.predict.trial_text import assumed_specimen_lines, new_input_lines, specimen_lines, unused_lines
    from app.trials.reading import read_trials
    from core.prediction.trial_screening import STANDS_FOR

    if options.trials:
        trials, notes = read_trials(sheet_from(options.trials, options), dataset, options.units)
    else:
        trials, notes = stored_trials(dataset), []
        trials = trials.assign(sheet_row=range(1, len(trials) + 1))
    if options.trials_for:
        trials = trials.assign(**{STANDS_FOR: options.trials_for})
    with progress_bar() as progress:
        predictor = predictor_for(dataset, find_config(options.model), progress.part(0, 0.9), targets)
        predictor = with_trials(predictor, trials, progress.part(0.9, 1, "Calibrating"))
    notes += unused_lines(predictor, trials["sheet_row"].to_dict(), "Trial row", options.units)
    notes += [*specimen_lines(predictor), *assumed_specimen_lines(predictor)]
    learned = new_input_lines(predictor, options.units)
    if learned and not options.trials_for:
        learned.append(
            "To say which mixes these trials stand for, add --trials-for all or --trials-for ingredient."
        )
    used = list(filter(None, [*learned, calibration_text(predictor)]))
    for line in (*notes, *(used or ["No trial result could be used to calibrate these outputs."])):
        note(line)
    return predictor
