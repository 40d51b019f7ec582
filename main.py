"""Start-up guards, then the window or the command line."""

import multiprocessing
import sys


def main() -> int:
    multiprocessing.freeze_support()
    if len(sys.argv) > 1:
        from app.cli import run

        return run(sys.argv[1:])

    from app.startup import prepare_for_qt

    problem = prepare_for_qt()
    if problem:
        print(problem, file=sys.stderr)
        return 1

    from ui.application import run_window

    return run_window()


if __name__ == "__main__":
    sys.exit(main())
