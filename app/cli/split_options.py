"""The options that say how `evaluate` and `tune` split the tests for validation."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from app.cli.arguments import add_json, add_units
from app.cli.console import note
from app.cli.data_option import sheet_from
from app.cli.out_option import check_out
from core.common.errors import InputError
from core.datasets.provenance import DEMO_MARK
from core.evaluation.cv_settings import SPLITS, CVSettings
from core.preprocessing.holdout import HOLDOUT_TEXT

if TYPE_CHECKING:
    from core.datasets.dataset import Dataset
    from core.evaluation.cv_splits import CVSplits


def add_split_options(parser: argparse.ArgumentParser, split: str) -> None:
    parser.add_argument(
        "--holdout",
        choices=HOLDOUT_TEXT,
        help="what is held out of training together "
        "(default: study if there are five or more, time for a plant's dated records, else mix)",
    )
    how = parser.add_mutually_exclusive_group()
    how.add_argument(
        "--split",
        choices=SPLITS,
        default=split,
        help=f"cross-validation, or one train/test split (default: {split})",
    )
    how.add_argument(
        "--test", type=Path, metavar="FILE", help="train on all the data, and score on this file"
    )
    parser.add_argument(
        "--stratify", action="store_true", help="spread low and high results evenly over the split"
    )
    parser.add_argument(
        "--seed",
        type=int,
        default=0,
        metavar="N",
        help="the random seed of the split, the models and the search",
    )
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FILE",
        help="save a report as .pdf or .xlsx, or figures for a paper as .zip",
    )
    add_json(parser)
    add_units(parser, "the units of tables and reports")


def splits_from(options: argparse.Namespace, dataset: Dataset, targets: Sequence[str]) -> list[CVSplits]:
    """The splits of each output. One that cannot be scored is skipped, unless --target names it."""
    from app.models.comparison import read_external
    from core.evaluation.cv_splits import make_splits

    cv_settings = CVSettings(options.split, options.holdout, options.stratify, options.seed)
    if options.out:
        from app.reports.save import REPORT_SUFFIXES

        check_out(options, REPORT_SUFFIXES)
    external = (
        read_external(sheet_from(options.test, options), dataset, options.units) if options.test else None
    )
    all_splits, problems = [], []
    for target in targets:
        try:
            all_splits.append(make_splits(dataset, target, cv_settings, external))
        except InputError as error:
            problems.append(str(error))
    if not all_splits or (problems and options.target):
        raise InputError(
            next(iter(problems), f"{dataset.name} has no results to learn from."), name="nothing_to_learn"
        )
    notes = [text for splits in all_splits for text in (*splits.notes, splits.warning) if text]
    if dataset.provenance.simulated:
        note(DEMO_MARK)
    for text in dict.fromkeys([*problems, *notes]):
        note(text)
    return all_splits


def splits_json(splits: CVSplits) -> dict[str, object]:
    found = {
        "target": splits.target,
        "log_scale": splits.scale.log,
        "holdout": splits.holdout,
        "split": "file" if splits.external else splits.cv_settings.split,
    }
    shared = {"shared_tests": splits.shared_tests} if splits.external else {}
    mark = {"note": DEMO_MARK} if splits.simulated else {}
    return {
        **found,
        "tests": splits.test_count,
        **shared,
        "simulated": splits.simulated,
        **mark,
    }
