"""mixwright evaluate"""

from __future__ import annotations

import argparse
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING, Any

from app.cli.arguments import add_list
from app.cli.console import note, print_json, print_table, progress_bar, saving
from app.cli.data_option import add_data_options, dataset_from, targets_from
from app.cli.setting_options import add_setting_options, ranges_from
from app.cli.split_options import add_split_options, splits_from, splits_json
from core.common.errors import InputError
from core.common.messages import msg
from core.datasets.provenance import DEMO_MARK
from core.learners.registry import DEFAULT_MODEL, LEARNERS
from core.models.config import ModelConfig
from core.tuning.typed_settings import fixed_params

if TYPE_CHECKING:
    from app.models.leaderboard import Leaderboard


def register(commands: Any) -> None:
    parser = commands.add_parser(
        "evaluate", help="score and compare models on tests that they were not trained on"
    )
    add_data_options(parser)
    models = f"all, baseline, names of tuned models, or any of {', '.join(LEARNERS)}"
    add_list(parser, "--model", "ID", models)
    add_setting_options(parser, searching=False)
    add_split_options(parser, "5-fold")
    parser.add_argument(
        "--no-coverage",
        action="store_true",
        help="skip the check of the 90 %% intervals, which takes five more fits per fold",
    )
    parser.set_defaults(run=_evaluate)


def _evaluate(options: argparse.Namespace) -> None:
    from app.models.configs import ALL, find_config

    names = [
        name for given in options.model or [DEFAULT_MODEL] for name in (LEARNERS if given == ALL else [given])
    ]
    configs = [find_config(name, comparing=True) for name in dict.fromkeys(names)]
    built_in = [config.model for config in configs if not config.name]
    if options.param and not built_in:
        raise InputError(
            "--param does not change a tuned model. Name a built-in model with --model.",
            name="param_on_tuned_model",
        )
    ranges = ranges_from(options, built_in)
    dataset = dataset_from(options)
    all_splits = splits_from(options, dataset, targets_from(options, dataset))
    for place, config in enumerate(configs):
        if not config.name and (params := fixed_params(config.model, ranges)):
            configs[place] = replace(config, params={splits.target: params for splits in all_splits})

    for splits, config in product(all_splits, configs):
        if config.name and splits.target not in config.params:
            note(
                msg(
                    "not_tuned_for_result",
                    f"{config.name} is not tuned for {splits.target}, so it uses the default settings.",
                )
            )

    from app.models.comparison import score_configs
    from app.models.leaderboard import Leaderboard

    with progress_bar() as progress:
        leaderboards = [
            Leaderboard.of(splits, score_configs(splits, configs, part, intervals=not options.no_coverage))
            for splits, part in progress.each(all_splits)
        ]
    reasons = list(
        dict.fromkeys(failure.reason for leaderboard in leaderboards for failure in leaderboard.failures)
    )
    if not any(leaderboard.ranked for leaderboard in leaderboards):
        raise InputError(" ".join(reasons), name="no_model_scored")
    for reason in reasons:
        note(reason)
    if options.json:
        print_json([line for leaderboard in leaderboards for line in _json(leaderboard, configs)])
    else:
        for leaderboard in leaderboards:
            _print(leaderboard, options)
    if options.out:
        from app.reports.comparison import save_comparison

        with saving(options.out) as progress:
            save_comparison(leaderboards, options.units, options.out, progress=progress)


def _json(leaderboard: Leaderboard, configs: list[ModelConfig]) -> list[dict[str, Any]]:
    """An entry per model, in the order requested. A model that failed has `error`, and no scores."""
    found: dict[str, dict[str, Any]] = {one.config.key: {"error": one.reason} for one in leaderboard.failures}
    keys = [config.key for config in configs]
    rows = zip(leaderboard.ranked, leaderboard.p_column().values, strict=True)
    for rank, (one, p) in enumerate([row for row in rows if row[0].config.key in keys], 1):
        test = leaderboard.against_baseline.get(one.config.key)
        more = {
            "seconds": one.seconds,
            "rank": rank,
            "p_to_best": p,
            "baseline": leaderboard.baseline.scores,
            "against_baseline": test and test.verdict,
            "p_to_baseline": test and test.p,
            "train": one.train_scores,
            "spread": one.spread,
        }
        found[one.config.key] = {**one.scores, **more}
    return [
        {"model": config.key, **splits_json(leaderboard.splits), **found[config.key]} for config in configs
    ]


def _print(leaderboard: Leaderboard, options: argparse.Namespace) -> None:
    from app.models.leaderboard import RANKING_TEXT

    splits, columns = leaderboard.splits, leaderboard.columns(options.units)
    if not options.no_coverage:
        columns.append(leaderboard.coverage_column())
    if splits.simulated:
        print(DEMO_MARK)
    print(f"{splits.output.label}. {splits.text}.")
    print(leaderboard.finding(options.units)[0])
    print_table(*leaderboard.text_rows(columns))
    print(RANKING_TEXT, leaderboard.baseline_text, *leaderboard.cautions, sep="\n")
    print()
