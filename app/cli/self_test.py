"""mixwright self-test"""

from __future__ import annotations

import argparse
import time
import traceback
from typing import TYPE_CHECKING, Any

from app.cli.arguments import add_list
from app.cli.console import note
from core.learners.registry import LEARNERS, entry_for

if TYPE_CHECKING:
    from app.runtime.self_test import Step


def register(commands: Any) -> None:
    parser = commands.add_parser("self-test", help="check this installation, without touching your data")
    part = parser.add_mutually_exclusive_group()
    add_list(part, "--model", "ID", "check only these models")
    part.add_argument("--window", action="store_true", help="check the window and its pages instead")
    parser.set_defaults(run=_self_test)


def _self_test(options: argparse.Namespace) -> None:
    from app.runtime.self_test import SelfTest, scratch_home

    for model in options.model:
        entry_for(model)
    if options.window:
        steps = [("Open the window and every page", options.check_window)]
    else:
        steps = list(SelfTest(options.run_command).steps(list(dict.fromkeys(options.model or LEARNERS))))
    with scratch_home():
        passed = sum(map(_passes, steps))
    print(f"{passed} of {len(steps)} steps passed.")
    if passed < len(steps):
        raise SystemExit(1)


def _passes(step: Step) -> bool:
    from app.runtime.self_test import CheckFailed

    (name, run_step), start, problem = step, time.monotonic(), None
    try:
        run_step()
    except CheckFailed as error:
        problem = str(error)
    except Exception:
        problem = traceback.format_exc()
    print(f"{'ok' if problem is None else 'FAILED':6}  {name} ({time.monotonic() - start:.1f} s)", flush=True)
    if problem:
        note(problem.rstrip())
    return problem is None
