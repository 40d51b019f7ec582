"""Every job, in the window and on the command line, beside a checkout of version 0.2.0.

xvfb-run python -m tests.benchmarks.speed FOLDER [first] [lab] [plant] [uhpc] [--runs N]

Each command runs in a process of its own, so its time includes the start. `--runs` repeats the part `first`.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

from app.cli.console import print_table
from tests.benchmarks import tasks
from tests.benchmarks.records import write_exports

ROOT = Path(__file__).parents[2]
MIX = "--set cement=350 water=180 sand=780 coarse_aggregate=1000 age=28"
# The child reports its own peak memory, as getrusage would include the parent's.
COMMAND = """import atexit, pathlib, sys, time, main
peak = lambda: int(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
atexit.register(lambda: print("\\n", time.process_time(), peak() / 1000))
sys.exit(main.main())"""


class Pair:
    """The two checkouts, each with a data folder of its own. It collects a line for each job."""

    def __init__(self, previous, folder):
        self.checkouts, self.folder, self.lines = (previous, ROOT), folder, []

    def run(self, side, *arguments):
        environment = {"MIXWRIGHT_HOME": str(self.folder / str(side)), "PYTHONPATH": ""}
        environment["MIXWRIGHT_MIRROR"] = str(tasks.TIDY.with_name("published"))
        line = [sys.executable, *map(str, arguments)]
        done = subprocess.run(
            line, cwd=self.checkouts[side], env=os.environ | environment, capture_output=True, text=True
        )
        if done.returncode and side:
            raise RuntimeError(done.stderr)
        return None if done.returncode else done.stdout.splitlines()[-1]

    def command(self, job, words, target=None, processor=False):
        found = []
        for side in (0, 1):
            start = time.perf_counter()
            printed = self.run(side, "-c", COMMAND, *words.split()) or "nan nan"
            cpu, peak = map(float, printed.split())
            found.append(cpu if processor or np.isnan(cpu) else time.perf_counter() - start)
        if job:
            self.add(job + ", processor time" * processor, *found, target, f"{peak:.0f}")

    def window(self, side, job, page, dataset, material="concrete"):
        settings = {"page": page, "material": material, "datasets": {material: dataset}}
        (self.folder / str(side)).mkdir(exist_ok=True)
        (self.folder / str(side) / "settings.json").write_text(json.dumps(settings))
        return json.loads(self.run(side, Path(__file__).with_name("speed_window.py"), time.time(), job))

    def page(self, title, *job):
        self.add(f"Window: {title}", *(next(iter(self.window(side, *job).values())) for side in (0, 1)))

    def empty(self):
        for side in (0, 1):
            shutil.rmtree(self.folder / str(side), ignore_errors=True)

    def add(self, job, old, new, target=None, peak=""):
        verdict = "" if target is None else f"{target:.2f}{' MISSED' * (new / old > target)}"
        self.lines.append([job, f"{old:.3g}", f"{new:.3g}", f"{new / old:.2f}", verdict, peak])
        print(*self.lines[-1], sep=" | ", file=sys.stderr, flush=True)


def first(pair, runs):
    for name, material, target, frames in (
        ("concrete-yeh", "concrete", 0.6, 1),
        ("uhpc-malik", "uhpc", 0.4, 2),
    ):
        found = [], []
        for _ in range(runs):
            pair.empty()
            if material == "uhpc":
                pair.command("", f"datasets get {name}")
            for side in (0, 1):
                found[side].append(pair.window(side, "first_answer", "predict", name, material))
        for stage in ("interval", "all")[:frames]:
            times = (median(one[stage] for one in side) for side in found)
            pair.add(f"Window: untrained to {stage}, {name}", *times, target)
        edits = [
            [pair.window(side, "edits", "predict", name, material)["edit"] for side in (0, 1)]
            for _ in range(runs)
        ]
        old, new = np.median(edits, axis=0).tolist()
        pair.add(f"Window: an edit, {name}", old, new, 0.016 * frames / old)


def lab_table(mixes):
    """Simulated mixes of about a cubic metre, tested at 7 and 28 days."""
    random = np.random.default_rng(mixes)
    cement, slag, ash, water, admixture, stone = random.uniform(
        (220, 0, 0, 150, 0, 950), (420, 120, 80, 195, 5, 1080), (mixes, 6)
    ).T
    sand = 2650 * (0.98 - cement / 3150 - slag / 2900 - ash / 2300 - water / 1000 - stone / 2680)
    masses = {"Cement": cement, "Slag": slag, "Fly ash": ash, "Water": water, "SP": admixture}
    table = pd.DataFrame(masses | {"Gravel": stone, "Sand": sand}).add_suffix(" (kg/m3)")
    strength = 110 / 7.5 ** (water / (cement + 0.8 * slag + 0.4 * ash))
    for age, share in ((7, 0.75 - (slag + ash) / 1500), (28, 1)):
        table[f"Strength {age} d (MPa)"] = strength * share * random.normal(1, 0.05, mixes)
    return table.round(1)


def lab(pair, _):
    for rows in (60, 20_000):
        name, path, size, large = f"lab{rows}", pair.folder / "lab.csv", f"{rows:,} tests", rows > 1000
        lab_table(rows // 2).to_csv(path, index=False)
        pair.command(
            f"Import, {size}",
            f"datasets import {path} --material concrete --name {name} --constant specimen=cylinder-150",
        )
        data, out = f"--data {name}", f"--out {pair.folder}/out"
        pair.command(f"Train, {size}", f"predict {data} {MIX}", 0.5 if large else None, processor=large)
        pair.command(f"Predict, {size}", f"predict {data} {MIX}")
        pair.command(f"Its report, {size}", f"predict {data} {MIX} {out}.pdf")
        pair.command(f"Design, {size}", f"design {data} --class C25/30")
        pair.command(f"Trial mixes, {size}", f"suggest {data} --class C25/30")
        pair.command(f"SHAP, {size}", f"explain {data}")
        pair.command(f"Compare two models, {size}", f"evaluate {data} --model ridge lightgbm")
        pair.command(f"Tune, {size}", f"tune {data} --model lightgbm --budget 5")
        pair.command(f"Export a study, {size}", f"datasets export {name} {out}.mixwright")
        for page in ("predict", "data", "explain"):
            pair.page(f"start on {page}, {size}", "open_page", page, name)
        pair.page(f"Design, {size}", "press", "design", name)


def plant(pair, _):
    for days, daily in ((400, 5), (2500, 10)):
        pair.empty()
        size = f"{days * daily:,} loads"
        words = " ".join(write_exports(pair.folder, "all", np.arange(days), daily))
        pair.command(f"Import, {size}", f"{words} --material concrete")
        if days == 400:
            pair.command("", f"predict --data plant {MIX}")
        words = " ".join(write_exports(pair.folder, "week", np.arange(days, days + 7), daily))
        pair.command(f"Append a week, {size}", f"{words} --append")
        target = 0.3 if days == 400 else None
        pair.command(f"The next figure, {size}", f"predict --data plant {MIX}", target, processor=True)
        pair.command(f"Quality, {size}", "quality --data plant --specified M1=25")
        pair.command(f"Savings, {size}", "savings --data plant --specified M1=25")
        pair.page(f"start on quality, {size}", "open_page", "quality", "plant")


def uhpc(pair, _):
    """The sheet has tested mixes with every mass moved by a few per cent, so that no two are alike."""
    dataset, random, path = tasks.load("uhpc-malik"), np.random.default_rng(0), pair.folder / "mixes.csv"
    pair.command("", "datasets get uhpc-malik")
    for count in (100, 100, 100_000):
        rows = dataset.included[[it.key for it in dataset.inputs]].sample(count, replace=True, random_state=0)
        for item in dataset.inputs:
            if item.unit == "kg/m3":
                rows[item.key] = (rows[item.key] * random.uniform(0.95, 1.05, count)).round(2)
        trained = path.exists()
        rows.to_csv(path, index=False)
        words = f"predict --data uhpc-malik --mixes {path} --out {pair.folder}/out.csv"
        pair.command(f"Predict {count:,} UHPC mixes" * trained, words, 0.4 if count > 100 else None)
    pair.command("SHAP, 500 UHPC tests", f"explain --data uhpc-malik --target {tasks.CS} --rows 500", 0.3)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (first, lab, plant, uhpc)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("previous", metavar="FOLDER", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        both = Pair(options.previous.resolve(), Path(name))
        for part in options.parts:
            both.empty()
            parts[part](both, options.runs)
    print_table(["Job", "0.2.0, s", "Now, s", "Ratio", "Target", "Peak MB"], both.lines)
    raise SystemExit(any("MISSED" in line[4] for line in both.lines))
