"""The options that name a dataset, or a file and how to read it."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from app.cli.arguments import add_list, key_values
from app.cli.console import note, print_table, progress_bar
from core.common.errors import InputError
from core.materials.categories import ADDITION_KINDS, CATEGORIES
from core.materials.registry import all_materials, get_material

if TYPE_CHECKING:
    from app.importing import Reading, Source
    from core.datasets.dataset import Dataset
    from core.importing.mapping import Choices

_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "bar": "|"}


def add_data_options(parser: argparse.ArgumentParser, required: bool = True) -> None:
    parser.add_argument("--data", required=required, metavar="D", help="a dataset, or a file with --material")
    add_reading_options(parser)


def add_reading_options(parser: argparse.ArgumentParser) -> None:

    parser.add_argument("--material", metavar="M", help=f"of a file: {', '.join(all_materials())}")
    add_list(parser, "--target", "KEY", "a result, by its key or by its column's header")
    group = parser.add_argument_group(
        "reading a file",
        "A COLUMN is a header or a letter. With a stored dataset, "
        "these are for the file of mixes, trials or tests.",
    )
    add_list(group, "--ignore", "COLUMN", "a column to leave out")
    add_list(
        group,
        "--column",
        "COLUMN=USE",
        "a key such as sand or compressive_strength@7d; id, sample, plant, date, cast_time, "
        "test_date, mix, study, "
        "specified_strength, curing_method or void; or, for a column of your own, condition, "
        "result or ingredient:CATEGORY "
        f"({', '.join([*CATEGORIES, *ADDITION_KINDS])})",
    )
    add_list(group, "--column-unit", "COLUMN=UNIT", "such as psi, lb/yd3, h, F or fraction")
    add_list(
        group, "--constant", "KEY=VALUE", "what the file leaves out because it never varies, in SI units"
    )
    add_list(
        group, "--absorption", "AGGREGATE=PERCENT", "such as sand=1, for wet weights with their moisture"
    )
    group.add_argument(
        "--results", type=Path, metavar="FILE", help="test results to join to the file by ticket"
    )
    group.add_argument(
        "--date-order", choices=("dmy", "mdy", "ymd"), default="", help="where no date in the file shows it"
    )
    for name, ways, text in (
        ("--hidden-rows", ("skip", "read"), "what to do with rows that were hidden by hand"),
        (
            "--sheets",
            ("all", "plants", "one"),
            "of a record on several sheets: read all, each as a plant, or one",
        ),
        ("--zeros", ("results", "untested"), "what a strength of 0 stands for: not yet set, or not tested"),
        ("--blank-amounts", ("unknown", "none"), "what an amount stands for that a whole study leaves blank"),
        ("--blanks", ("above", "unknown"), "what a blank date, ticket, plant or mix code stands for"),
        (
            "--differing",
            ("add", "replace"),
            "what to do with results that differ from the stored ones of a test",
        ),
    ):
        group.add_argument(name, choices=ways, default="", help=text)
    add_list(group, "--names", "NAME", "headers for a table that has none, from column A on")
    group.add_argument("--sheet", default="", metavar="S", help="a sheet's name or number")
    group.add_argument("--header", metavar="ROWS", help="the header's row or rows, as in 3 or 1-2; or none")
    group.add_argument("--separator", choices=_SEPARATORS)
    group.add_argument("--decimal", choices=("point", "comma"))
    group.add_argument("--encoding", default="", metavar="E", help="such as utf-8, cp1252 or gb18030")
    group.add_argument("--fresh", action="store_true", help="do not use a remembered mapping")


def dataset_from(options: argparse.Namespace, any_material: bool = False) -> Dataset:
    """With `any_material`, a file needs no --material, and is read as the one that it looks like."""
    from app.datasets.catalogue import list_datasets, open_dataset

    path = Path(options.data)
    names = [info.name for info in list_datasets()]
    if options.data in names and not (options.material and path.is_file()):
        dataset = open_dataset(options.data)
        if options.material not in (None, dataset.material.id):
            raise InputError(
                f"{dataset.name} is for the material {dataset.material.id}, not {options.material}.",
                name="other_material",
            )
        for_files = (options.ignore, options.column, options.column_unit, options.constant)
        if options.results or (any(for_files) and not _sheet_paths(options)):
            raise InputError(
                "--ignore, --column, --constant and --results are for files, "
                f"and {dataset.name} is a stored dataset.",
                name="file_options_on_dataset",
            )
        return dataset
    if not path.exists():
        raise InputError(
            f"There is no dataset or file '{options.data}'. The datasets are: {', '.join(names)}.",
            name="no_dataset_or_file",
        )
    return _with_notes_printed(_reading_with_material(path, options, any_material))


def sheet_from(path: Path, options: argparse.Namespace) -> Source:
    """A file of mixes, trials or tests, with the reading options that --data has left for it."""
    from app.importing import Source

    source = Source(
        path, choices=getattr(options, "sheet_choices", None) or replace(_choices(options), targets=())
    )
    if len(_sheet_paths(options)) > 1:
        source.choices = _split(source.choices, source)[0]
    return source


def read_file(path: Path, options: argparse.Namespace, append_to: Dataset | None = None) -> Reading:
    """For an import. Raises InputError while anything stands in its way."""
    reading = reading_from(path, options, append_to) if append_to else _reading_with_material(path, options)
    _with_notes_printed(reading)
    return reading


def print_addition(reading: Reading) -> None:
    """Of an append to a record: what is new, what is known already, and what would change."""
    from app.importing.append_text import CHANGES_HEADER, addition_text, change_rows

    if reading.addition and reading.appending:
        print(addition_text(reading.addition))
        if changes := change_rows(reading.addition, reading.mapped[-1][1].system):
            print_table(CHANGES_HEADER, changes)


def reading_from(path: Path, options: argparse.Namespace, append_to: Dataset | None = None) -> Reading:
    from app.importing import Source, read

    material = get_material(options.material) if options.material else None
    source, choices = Source(path, options.results), _choices(options)
    if _sheet_paths(options):
        choices, options.sheet_choices = _split(choices, source)
    with progress_bar() as progress:
        return read(
            source, material, choices, progress.part(0, 1, f"Reading {path.name}"), options.fresh, append_to
        )


def targets_from(options: argparse.Namespace, dataset: Dataset) -> list[str]:
    from core.importing.headers import names_of, normalised_name, parse_header

    read = getattr(options, "result_keys", {})
    keys = []
    for name in options.target:
        found = [
            item.key for item in dataset.outputs if item.key in (name, read.get(name)) or name in item.aliases
        ]
        found = found or [
            item.key for item in dataset.outputs if normalised_name(parse_header(name).name) in names_of(item)
        ]
        if not found:
            held = ", ".join(item.key for item in dataset.outputs)
            raise InputError(
                f"{dataset.name} has no result '{name}'. Choose from: {held}.", name="unknown_result"
            )
        keys.append(found[0])
    return list(dict.fromkeys(keys)) or [item.key for item in dataset.outputs]


def _reading_with_material(path: Path, options: argparse.Namespace, any_material: bool = False) -> Reading:
    reading = reading_from(path, options)
    if not (options.material or any_material):
        raise InputError(
            f"Say which material {path.name} holds. It looks like --material {reading.base.id}; "
            f"the choices are: {', '.join(all_materials())}.",
            name="material_needed",
        )
    # For `targets_from`: only the table knows which result a column's letter or header stands for.
    options.result_keys = {
        name: mapping.uses[column.index].key
        for table, mapping in reading.mapped
        for name in options.target
        if name not in reading.base.fields and (column := table.find(name))
    }
    return reading


def _sheet_paths(options: argparse.Namespace) -> list[Path]:
    return [
        path for name in ("mixes", "trials", "test", "candidates") if (path := getattr(options, name, None))
    ]


def _split(choices: Choices, source: Source) -> tuple[Choices, Choices]:
    """The choices for the columns that this file has, and those that must be meant for another file."""
    from core.common.progress import Progress
    from core.importing.mapping import Choices

    table = source.table(choices, Progress())
    keys = {key for material in all_materials().values() for key in material.fields}
    columns, units = (
        {name: value for name, value in given.items() if name not in keys and not table.find(name)}
        for given in (choices.columns, choices.units)
    )
    own = replace(
        choices,
        columns={name: use for name, use in choices.columns.items() if name not in columns},
        units={name: unit for name, unit in choices.units.items() if name not in units},
    )
    return own, Choices(columns=columns, units=units, date_order=choices.date_order)


def _with_notes_printed(reading: Reading) -> Dataset:
    from core.importing.messages import roles

    dataset = reading.dataset()
    for line in (*(it for table, mapping in reading.mapped for it in roles(table, mapping)), *dataset.notes):
        note(line)
    return dataset


def _choices(options: argparse.Namespace) -> Choices:
    from core.importing.grid import header_rows, letter
    from core.importing.mapping import Choices

    return Choices(
        sheet=options.sheet,
        header=None if options.header is None else header_rows(options.header),
        encoding=options.encoding,
        separator=_SEPARATORS.get(options.separator, ""),
        decimal={"point": ".", "comma": ","}.get(options.decimal, ""),
        names={letter(index): name for index, name in enumerate(options.names)},
        columns=dict.fromkeys(options.ignore, "ignore")
        | dict(key_values("--column", options.column, "COLUMN=USE")),
        units=dict(key_values("--column-unit", options.column_unit, "COLUMN=UNIT")),
        constants=dict(key_values("--constant", options.constant)),
        absorption=dict(key_values("--absorption", options.absorption, "AGGREGATE=PERCENT")),
        date_order=options.date_order,
        hidden_rows=options.hidden_rows,
        sheets=options.sheets,
        blanks=options.blanks,
        zeros=options.zeros,
        blank_amounts=options.blank_amounts,
        differing=options.differing,
        targets=tuple(options.target),
    )
