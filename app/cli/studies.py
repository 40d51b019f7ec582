"""mixwright datasets export, and the import of a .mixwright file"""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

from app.cli.console import note
from app.cli.data_option import add_reading_options, sheet_from
from app.cli.include_option import add_include_option, print_contents
from app.cli.out_option import check_out
from app.sharing.contents import NOTES, PRICES
from app.sharing.suffix import STUDY_SUFFIX
from core.common.errors import InputError
from core.common.messages import msg
from core.learners.registry import DEFAULT_MODEL


def add_export(actions: Any) -> None:
    parser = actions.add_parser("export", help="save a dataset, with its model and trials, for a colleague")
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="a .mixwright file")
    parser.add_argument("--model", metavar="ID", help=f"a model or a tuned model (default: {DEFAULT_MODEL})")
    parser.add_argument("--trials", type=Path, metavar="FILE", help="trial results to add to the stored ones")
    add_include_option(
        parser, (PRICES, NOTES), "your prices; or your file names, notes and columns that are no input"
    )
    add_reading_options(parser)
    parser.set_defaults(run=_export)


def _export(options: argparse.Namespace) -> None:
    from app.datasets.catalogue import open_dataset
    from app.models.configs import find_config
    from app.sharing.studies import export_study, gather_study, study_contents
    from app.trials.reading import read_trials

    check_out(options, (STUDY_SUFFIX,))
    dataset = open_dataset(options.name)
    config = find_config(options.model or dataset.provenance.study_model or DEFAULT_MODEL)
    trials = read_trials(sheet_from(options.trials, options), dataset)[0] if options.trials else None
    study = gather_study(dataset, config, more_trials=trials)
    print_contents(study_contents(study), options.include)
    print(export_study(study, options.out, options.include))


def import_study_file(options: argparse.Namespace) -> None:
    from app.sharing.studies import import_study

    if options.append:
        raise InputError(
            "A study is added as a dataset of its own, so --append does not apply to it.",
            name="study_not_appended",
        )
    opened = import_study(options.file, options.name or "")
    print(opened.text)
    given = f'--data "{opened.dataset.name}" --model "{opened.config.key}"'
    note(
        msg(
            "senders_options",
            f"For the sender's predictions, give {f'{given} --stored-trials' if opened.trials else given}.",
        )
    )
