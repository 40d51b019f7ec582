"""The kinds of option that many commands have."""

from __future__ import annotations

import argparse
from collections.abc import Iterator, Sequence
from typing import Any

from core.common.errors import InputError


def add_list(parser: argparse._ActionsContainer, name: str, metavar: str, text: str, **more: Any) -> None:
    """An option that takes several values, and may be repeated."""
    more.setdefault("default", [])
    parser.add_argument(name, action="extend", nargs="+", metavar=metavar, help=text, **more)


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, in SI units")


def add_units(parser: argparse.ArgumentParser, text: str) -> None:
    parser.add_argument("--units", choices=("SI", "US"), default="SI", help=text)


def key_values(option: str, pairs: Sequence[str], form: str = "KEY=VALUE") -> Iterator[tuple[str, str]]:
    for pair in pairs:
        name, equals, text = pair.rpartition("=")
        if not equals:
            raise InputError(f"{option} takes {form}, not '{pair}'.", name="not_a_pair")
        yield name.strip(), text.strip()
