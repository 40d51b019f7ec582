"""Start-up guards, then the window or the command line."""

import multiprocessing
import sys
from pathlib import Path

from app.runtime.startup import collect_garbage_rarely, prepare_for_qt, provide_streams
from app.sharing.suffix import is_study_file


def main() -> int:
    multiprocessing.freeze_support()
    provide_streams()
    study = Path(sys.argv[1]) if len(sys.argv) == 2 and is_study_file(Path(sys.argv[1])) else None
    if len(sys.argv) > 1 and study is None:
        from app.cli import run

        collect_garbage_rarely()
        return run(sys.argv[1:], _check_window)

    problem = prepare_for_qt()
    if problem:
        print(problem, file=sys.stderr)
        return 1

    from ui.shell.application import run_window

    return run_window(study)


def _check_window() -> None:
    from app.runtime.self_test import require

    problem = prepare_for_qt()
    require(not problem, problem)

    from ui.shell.self_test import open_every_page

    open_every_page()


if __name__ == "__main__":
    sys.exit(main())
