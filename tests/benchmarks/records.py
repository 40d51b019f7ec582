"""Importing and appending to a large record, beside another checkout such as that of the last release.

Each figure is the processor time of one command in a process of its own, after the libraries have loaded.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from app.cli.console import print_table

_TIMED = """
import contextlib, io, json, resource, sys, time
from app.cli import run
with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(sys.stdout) as said:
    assert run(["inspect", "resources/data/concrete-yeh.csv"]) == run(["datasets"]) == 0
    import app.importing.preview, app.lab.starting_point
    start = time.process_time()
    for command in json.loads(sys.argv[1]):
        assert run(command) == 0, said.getvalue()
print(time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000)
"""


def write_exports(folder, name, days, loads_a_day):
    """Tickets, and a break log with one 7-day and three 28-day cylinders of each load."""
    random, day = np.random.default_rng(days[0]), np.repeat(days, loads_a_day)
    mix = random.integers(0, 40, len(day))
    cement, cast = (
        250 + 5 * mix + random.normal(0, 3, len(day)),
        pd.Timestamp("2018-01-01") + pd.to_timedelta(day, "D"),
    )
    tickets = pd.DataFrame(
        {
            "Ticket No": 100_000 + day * 50 + np.tile(np.arange(loads_a_day), len(days)),
            "Batch Date": cast,
            "Mix Code": [f"M{it}" for it in mix],
            "Customer": [f"Customer {it}" for it in random.integers(0, 200, len(day))],
            "Cement (kg/m3)": cement,
            "Water (kg/m3)": random.normal(172, 3, len(day)),
            "Sand (kg/m3)": 1130 - cement,
            "Stone (kg/m3)": random.normal(1040, 8, len(day)),
        }
    )
    load, age = np.repeat(np.arange(len(day)), 4), np.tile([7, 28, 28, 28], len(day))
    strength = cement[load] / 8 * np.where(age == 7, 0.7, 1) * random.normal(1, 0.05, len(load))
    breaks = pd.DataFrame(
        {
            "Ticket No": tickets["Ticket No"].to_numpy()[load],
            "Date Cast": cast[load],
            "Age (days)": age,
            "Slump (mm)": (random.integers(16, 30, len(day)) * 5)[load],
            "Strength (MPa)": strength,
        }
    )
    paths = [str(folder / f"{name}-{kind}.csv") for kind in ("tickets", "breaks")]
    for table, path in zip((tickets, breaks), paths, strict=True):
        table.to_csv(path, index=False, float_format="%.1f")
    return ["datasets", "import", paths[0], "--results", paths[1], "--name", "plant"]


def timed(checkout, home, commands):
    """Seconds, peak megabytes of memory, and the megabytes of the store afterwards."""
    environment = os.environ | {"MIXWRIGHT_HOME": str(home), "PYTHONPATH": str(checkout)}
    line = [sys.executable, "-c", _TIMED, json.dumps(commands)]
    printed = subprocess.run(line, cwd=checkout, env=environment, stdout=subprocess.PIPE, check=True).stdout
    return *map(float, printed.split()), (home / "mixwright.sqlite").stat().st_size / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beside", type=Path, required=True, help="the other checkout")
    options, rows = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as name:
        folder, first = Path(name), ["--material", "concrete"]
        weeks = [[*write_exports(folder, it, np.arange(7) + 7 * it, 5), "--append"] for it in range(52, 104)]
        jobs = {
            "Import 100,000 specimens": (
                "large",
                [write_exports(folder, "all", np.arange(2500), 10) + first],
            ),
            "Append a week to them": (
                "large",
                [[*write_exports(folder, "week", np.arange(2500, 2507), 10), "--append"]],
            ),
            "Import a year of 7,280": ("small", [write_exports(folder, "year", np.arange(364), 5) + first]),
            "Append 52 weeks to them": ("small", weeks),
        }
        for job, (home, commands) in jobs.items():
            for label, checkout in (("This", Path.cwd()), ("The other", options.beside.resolve())):
                figures = timed(checkout, folder / f"{home} {label}", commands)
                rows.append(
                    [job, label, *(f"{it:.{places}f}" for it, places in zip(figures, (2, 0, 2), strict=True))]
                )
    print_table(["Job", "Checkout", "Seconds", "Memory, MB", "Store, MB"], rows)


if __name__ == "__main__":
    main()
