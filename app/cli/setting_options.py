"""The options by which hyperparameters and their search ranges are typed."""

from __future__ import annotations

import argparse
from collections.abc import Sequence

from app.cli.arguments import add_list
from core.common.errors import InputError
from core.models.config import Ranges
from core.tuning.typed_settings import read_ranges


def add_setting_options(parser: argparse.ArgumentParser, searching: bool) -> None:
    add_list(
        parser,
        "--param",
        "NAME=VALUE",
        "fix a setting (hyperparameter), as in max_depth=18, or xgboost.max_depth=18 for one learner",
    )
    if searching:
        add_list(
            parser, "--range", "NAME=LOW:HIGH", "search a setting between these ends, as in max_depth=2:20"
        )


def ranges_from(options: argparse.Namespace, models: Sequence[str]) -> Ranges:
    ranges = getattr(options, "range", [])
    for pair in options.param:
        if ":" in pair or " to " in pair:
            raise InputError(
                f"--param takes one value, not '{pair}'. To search a range, use tune --range.",
                name="param_is_range",
            )
    for pair in ranges:
        if ":" not in pair:
            raise InputError(f"--range takes two ends, as in max_depth=2:20, not '{pair}'.", name="bad_range")
    return read_ranges([*options.param, *ranges], models)
