"""mixwright inspect"""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

from app.cli.console import print_json, print_table
from app.cli.data_option import add_reading_options, print_addition, reading_from
from core.common.units import plain


def register(commands: Any) -> None:
    parser = commands.add_parser("inspect", help="show how a file would be read, without storing it")
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--append-to", metavar="NAME", help="show what appending it to this dataset would do")
    add_reading_options(parser)
    parser.set_defaults(run=_inspect)


def _inspect(options: argparse.Namespace) -> None:
    from app.datasets.catalogue import open_dataset
    from app.importing.summary import summary
    from core.common.text import counted
    from core.importing.messages import use_text

    reading = reading_from(
        options.file, options, open_dataset(options.append_to) if options.append_to else None
    )
    found = summary(reading)
    if options.json:
        print_json(found)
        return
    text = f", {found['encoding']}, separated by {found['separator']!r}" if found["separator"] else ""
    print(f"{found['file']}: {counted(found['rows'], 'row')}, header row {found['header']}{text}")
    guessed = "" if options.material else " (the likeliest; --material names another)"
    print(f"Material: {found['material']}{guessed}\n")
    uses = [use_text(own, own.uses[it.index]) for table, own in reading.mapped for it in table.columns]
    rows = [
        [
            entry["column"],
            entry["header"],
            entry["role"],
            use,
            entry["unit"] or "",
            f"{entry['count']:,}",
            "" if entry["mean"] is None else plain(entry["mean"], 6),
        ]
        for entry, use in zip(found["columns"], uses, strict=True)
    ]
    print_table(["", "Header", "Role", "Key", "Unit", "Count", "Mean"], rows)
    if found["totals"]:
        means = ", ".join(f"{name.replace('_', ' ')} {mass:,.0f}" for name, mass in found["totals"].items())
        print(f"\nThe average mix, in kg/m³: {means}.")
    for title in ("notes", "problems"):
        if found[title]:
            print(f"\n{title.capitalize()}:", *found[title], sep="\n- ")
    print_addition(reading)
    print(
        f"\n{counted(found['tests'], 'test')} would be stored."
        if found["ready"]
        else "\nIt cannot be imported as it is."
    )
