"""mixwright datasets"""

from __future__ import annotations

import argparse
from typing import Any

from app.cli.console import print_json, print_table
from core.provenance import DEMO_MARK


def register(commands: Any) -> None:
    parser = commands.add_parser("datasets", help="list, download and import datasets")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.set_defaults(run=_list)


def _list(options: argparse.Namespace) -> None:
    from app.datasets import list_datasets

    found = list_datasets()
    if options.json:
        print_json(
            [
                {
                    "name": info.name,
                    "material": info.material,
                    "rows": info.rows,
                    "simulated": info.provenance.simulated,
                    "available": info.available,
                    "citation": info.provenance.citation,
                    "licence": info.provenance.licence,
                }
                for info in found
            ]
        )
        return
    rows = [
        [
            info.name,
            info.material,
            info.summary,
            DEMO_MARK if info.provenance.simulated else info.provenance.licence,
        ]
        for info in found
    ]
    print_table(["Name", "Material", "Data", "Terms"], rows)
