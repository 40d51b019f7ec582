"""The command line. Each module in COMMANDS has `register(commands)` and imports heavy libraries late."""

from __future__ import annotations

import argparse
import importlib
import io
import os
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn

from app.cli.font_options import FIGURE_COMMANDS, add_font_options, font_from
from app.reports.figure_font import typed_font
from core import __version__
from core.common.errors import Cancelled, InputError
from dao.user_files import forget_inputs

COMMANDS = (
    "datasets",
    "inspect",
    "template",
    "predict",
    "suggest",
    "quality",
    "savings",
    "evaluate",
    "tune",
    "explain",
    "design",
    "ingredients",
    "codes",
    "self_test",
    "backup",
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see '{self.prog} --help')", name="bad_arguments")


def run(arguments: Sequence[str], check_window: Callable[[], None] | None = None) -> int:
    """`check_window` is for the self-test, which may not import the window itself."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")  # a redirected stream on Windows could not print 水泥
    parser = _Parser(
        prog="mixwright",
        description="Without a command, or with a .mixwright file, mixwright opens its window.",
    )
    parser.add_argument("--version", action="version", version=f"Mixwright {__version__}")
    parser.set_defaults(check_window=check_window, run_command=run)
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for name in COMMANDS:
        importlib.import_module(f"app.cli.{name}").register(commands)
    for name in FIGURE_COMMANDS:
        add_font_options(commands.choices[name])
    forget_inputs()
    try:
        options = parser.parse_args(arguments)
        typed_font.set(font_from(options))
        options.run(options)
        sys.stdout.flush()
    except InputError as error:
        print(f"mixwright: {error.for_command_line}", file=sys.stderr)
        return 2
    except (Cancelled, KeyboardInterrupt):
        print("mixwright: cancelled", file=sys.stderr)
        return 130
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    finally:
        typed_font.set(None)
    return 0
