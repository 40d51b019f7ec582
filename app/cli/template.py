"""mixwright template"""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

from app.cli.arguments import add_units
from app.cli.console import note
from core.common.errors import InputError
from core.materials.registry import all_materials, get_material


def register(commands: Any) -> None:
    parser = commands.add_parser("template", help="save an empty table to fill with your tests")
    parser.add_argument("--material", required=True, metavar="M", help=f"one of {', '.join(all_materials())}")
    parser.add_argument("--out", required=True, type=Path, metavar="FILE", help="a new .xlsx or .csv file")
    add_units(parser, "the units in the headers (default: SI)")
    parser.set_defaults(run=_save)


def _save(options: argparse.Namespace) -> None:
    from app.datasets.templates import save_template

    if options.out.exists():
        raise InputError(
            f"{options.out} exists, and may hold your tests. Choose another name.", name="file_exists"
        )
    save_template(get_material(options.material), options.out, options.units)
    note(f"Saved {options.out}")
