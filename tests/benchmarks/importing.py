"""Time and memory of an import, from the file to the store, at 10,000 and 100,000 rows.

Each import runs in a process of its own, so that its peak memory is its alone.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from dao.tables.table_output import write_table

SIZES = (10_000, 100_000)
MOST_SECONDS = 10
MOST_GROWTH = 13  # for ten times the rows


def plant_log(size):
    """Batch weights that hardly ever repeat, which is the slowest case."""
    draw = np.random.default_rng(0).uniform
    masses = {"Cement": 350, "Slag": 80, "Fly ash": 60, "Water": 175, "SP": 4, "Gravel": 1000, "Sand": 750}
    return pd.DataFrame(
        {"Ticket": [f"T{number:06}" for number in range(size)], "Date": "2024-05-01"}
        | {f"{name} (kg/m3)": (mass * draw(0.7, 1.3, size)).round(2) for name, mass in masses.items()}
        | {f"Strength {age} d (psi)": draw(2000, 7000, size).round() for age in (7, 28)}
    )


def import_once(path):
    from app.datasets.catalogue import add_dataset, list_datasets
    from tests.table_files import read_dataset

    list_datasets()
    before, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.perf_counter()
    stored = add_dataset(read_dataset(path, "concrete"))
    grown = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    print(len(stored.rows), time.perf_counter() - start, grown / 1024)


def write(path, size):
    if path.name.startswith("semicolons"):
        plant_log(size).to_csv(path, sep=";", decimal=",", index=False)
    else:
        write_table(plant_log(size), path)


def child(*arguments, home=""):
    command = [sys.executable, "-m", __spec__.name, *map(str, arguments)]
    return subprocess.check_output(command, env=os.environ | {"MIXWRIGHT_HOME": str(home)}, text=True)


def main():
    held = True
    with tempfile.TemporaryDirectory() as folder:
        for name in ("commas.csv", "semicolons.csv", "workbook.xlsx"):
            found = []
            for size in SIZES:
                path = Path(folder, name)
                child("write", path, size)  # a child starts with its parent's peak memory
                tests, seconds, megabytes = map(float, child("import", path, home=f"{path}{size}").split())
                assert tests == 2 * size
                found.append((seconds, megabytes))
                print(f"{name:15} {size:7,} rows  {seconds:5.2f} s  {megabytes:4.0f} MB")
            growth = np.divide(found[1], found[0])
            print(f"{'':15} time x {growth[0]:.1f}, memory x {growth[1]:.1f}")
            held &= found[1][0] < MOST_SECONDS and growth.max() < MOST_GROWTH
    return 0 if held else 1


if __name__ == "__main__":
    if len(sys.argv) == 1:
        sys.exit(main())
    elif sys.argv[1] == "write":
        write(Path(sys.argv[2]), int(sys.argv[3]))
    else:
        import_once(Path(sys.argv[2]))
