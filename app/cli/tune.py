"""mixwright tune"""

from __future__ import annotations

import argparse
from collections import deque
from typing import TYPE_CHECKING, Any

from app.cli.arguments import add_list
from app.cli.console import note, print_json, print_table, progress_bar
from app.cli.data_option import add_data_options, dataset_from, targets_from
from app.cli.setting_options import add_setting_options, ranges_from
from app.cli.split_options import add_split_options, splits_from, splits_json
from core.common.errors import Cancelled, InputError
from core.common.messages import msg
from core.datasets.provenance import DEMO_MARK
from core.learners.registry import tuned_learners
from core.materials.schema import in_sentence
from core.tuning.algorithms.registry import (
    DEFAULT_BUDGET,
    DEFAULT_SEARCH,
    SEARCHES,
    budget_warning,
    check_search,
)

if TYPE_CHECKING:
    from app.models.search_comparison import SearchComparison
    from app.models.tuning import TunedModel


def register(commands: Any) -> None:
    parser = commands.add_parser("tune", help="search for a model's best settings")
    add_data_options(parser)
    add_list(parser, "--model", "ID", "the models to tune, named as in evaluate", required=True)
    add_list(
        parser,
        "--search",
        "ID",
        f"the searches to run side by side (default: {DEFAULT_SEARCH}): any of {', '.join(SEARCHES)}",
    )
    parser.add_argument(
        "--budget",
        type=int,
        default=DEFAULT_BUDGET,
        metavar="N",
        help="how many sets of settings each search tries; 1 uses the typed values without a search",
    )
    add_setting_options(parser, searching=True)
    add_split_options(parser, "80/20")
    parser.add_argument(
        "--save",
        metavar="NAME",
        help="save the tuned model, or the best of several on inner folds, for --model NAME and the window",
    )
    parser.add_argument(
        "--replace", action="store_true", help="let --save replace a tuned model of that name"
    )
    parser.set_defaults(run=_tune)


def _tune(options: argparse.Namespace) -> None:
    from app.models.configs import TAKEN, check_name, find_config

    models = list(dict.fromkeys(find_config(name).model for name in options.model))
    searches = list(dict.fromkeys(options.search or [DEFAULT_SEARCH]))
    for model in models:
        tuned_learners(model)
    for search in searches:
        check_search(search, options.budget)
    ranges = ranges_from(options, models)
    if len(set(options.target)) > 1:
        raise InputError(
            "tune takes one --target. Run it for each, and --save them under one name.",
            name="tune_takes_one_target",
        )
    dataset = dataset_from(options)
    splits, *others = splits_from(options, dataset, targets_from(options, dataset))
    if others:
        note(msg("tuning_target", f"Tuning for {splits.target}. Choose another output with --target."))
    if options.save is not None:
        try:
            for model in models:
                check_name(options.save.strip(), model, splits.target, options.replace)
        except InputError as error:
            if error.key != TAKEN:
                raise
            raise InputError(error.message, hint="Add --replace, or choose another name.") from None

    if warning := budget_warning(searches, options.budget):
        note(warning)

    from app.models.search_comparison import compare_searches

    so_far: deque[SearchComparison] = deque(maxlen=1)
    several = len(models) * len(searches) > 1
    try:
        with progress_bar() as progress:
            found = compare_searches(
                splits, models, searches, options.budget, ranges, progress, so_far.append
            )
    except (Cancelled, KeyboardInterrupt):
        if so_far:
            _print_and_save(so_far[0], several, options)
        raise
    _print_and_save(found, several, options)


def _print_and_save(found: SearchComparison, several: bool, options: argparse.Namespace) -> None:
    from app.models.configs import save_config
    from app.models.search_comparison import TABLE_TEXT
    from app.reports.tuning import save_tuning

    splits, tuned = found.splits, found.best
    if options.json:
        print_json([_json(run) for run in found.runs] if several else _json(tuned))
    else:
        if splits.simulated:
            print(DEMO_MARK)
        if several:
            print_table(*found.text_rows(options.units))
            print(TABLE_TEXT, found.choice_text, "", sep="\n")
        print(f"{tuned.name}: {in_sentence(splits.output.label)}. {splits.text}.")
        print_table(*tuned.settings_rows())
        print(tuned.search_text(options.units), tuned.verdict_text(options.units), sep="\n")
    if options.save is not None:
        note(
            msg(
                "tuned_model_saved",
                f"Saved the tuned model '{save_config(tuned.config, options.save, options.replace).name}'.",
            )
        )
    if options.out:
        save_tuning(found, tuned, options.units, options.out)
        note(f"Saved {options.out}")


def _json(tuned: TunedModel) -> dict[str, Any]:
    result = tuned.result
    history = [
        {"trial": number, "params": iteration.params, "score": iteration.rmse, "best_score": float(best)}
        for number, (iteration, best) in enumerate(zip(result.iterations, result.convergence, strict=True), 1)
    ]
    if result.model not in result.best.attempts:
        for line, iteration in zip(history, result.iterations, strict=True):
            line["members"] = {
                name: {"params": one.settings, "score": one.rmse} for name, one in iteration.attempts.items()
            }
    return {
        "model": result.model,
        "search": result.search,
        **splits_json(tuned.splits),
        "metric": "rmse",
        "best_params": result.best.params,
        "best_score": result.best.rmse,
        "test": tuned.scored and tuned.scored.scores,
        "untuned_test": tuned.untuned and tuned.untuned.scores,
        "history": history,
    }
