"""The options that name a dataset, or a file and how to read it."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from app.cli.console import note
from core.errors import InputError

if TYPE_CHECKING:
    from core.dataset import Dataset


def add_data_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data", required=True, metavar="D", help="a dataset, or a file with --material")
    add_reading_options(parser)


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--material", metavar="M", help="the material of a file")
    parser.add_argument("--target", action="extend", nargs="+", default=[], metavar="KEY", help="a result")
    parser.add_argument("--ignore", action="extend", nargs="+", default=[], metavar="COLUMN")
    parser.add_argument("--sheet", metavar="S", help="the sheet of a workbook")


def dataset_from(options: argparse.Namespace) -> Dataset:
    from app.datasets import open_dataset

    if options.material and Path(options.data).is_file():
        return read_file(Path(options.data), options)
    return open_dataset(options.data)


def read_file(path: Path, options: argparse.Namespace) -> Dataset:
    from app.importing import read_dataset

    dataset = read_dataset(path, options.material)
    for line in dataset.notes:
        note(line)
    return dataset


def targets_from(options: argparse.Namespace, dataset: Dataset) -> list[str]:
    keys = [item.key for item in dataset.outputs]
    for name in options.target:
        if name not in keys:
            raise InputError(f"{dataset.name} has no result '{name}'. Choose from: {', '.join(keys)}.")
    return list(dict.fromkeys(options.target)) or keys
