"""Causes, shifts through a summer, and savings, on simulated plants whose laws are not the curve's."""

import argparse
import os
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from app.cli import run
from app.cli.console import print_table
from core.codes.margins import StrengthMargin
from core.common.progress import Progress
from core.datasets.plant_tests import plant_tests
from core.design.savings import find_savings
from core.mixes.ingredient_library import IngredientLibrary
from core.models.few_mixes import curve_model
from core.quality.assessment import assess
from core.quality.causes import named_causes
from core.quality.effects import load_effects
from core.quality.mix_levels import plant_levels
from core.quality.settings import QualitySettings
from tests.concrete_plant import concrete_plant
from tests.simulated_plant import START, known_on

TARGET, DAY = "compressive_strength", pd.Timedelta(days=1)
SETTINGS = QualitySettings(code="aci")


def share(count, total):
    return f"{100 * count / max(total, 1):.0f} % of {total:,}"


def causes(seeds):
    """Air, water or binder costs 3 to 9 MPa in 3 % of the loads, heat 3 to 4 in 0.5 %, and two weeks are 12 %
    weak."""
    found = []
    for seed in range(seeds):
        random = np.random.default_rng(seed)
        weeks = dict.fromkeys(random.choice(np.arange(10, 48), 2, replace=False), 0.12)
        free = np.flatnonzero(concrete_plant(seed, weak_weeks=weeks).loads["cause"] == "")
        kinds = ["air", "water", "binder"] * 10 + ["temperature"] * 5
        planted = {
            place: (kind, random.uniform(3, 4 if kind == "temperature" else 9))
            for place, kind in zip(random.choice(free, len(kinds), replace=False), kinds, strict=True)
        }
        truth = concrete_plant(seed, planted=planted, weak_weeks=weeks)
        quality = assess(truth.dataset, SETTINGS, Progress())
        due = quality.tests[quality.tests["age"] == 28]
        named = [
            next(iter(named_causes(it)), "") for it in quality.accounts.loc[due.index].to_dict("records")
        ]
        loads = truth.loads.set_index("sample").loc[due["sample"]]
        found.append(loads.assign(named=named, low=due.index.isin(quality.low_results.index)))
    loads = pd.concat(found)
    loads = loads[(loads["cause"] == "") | (loads["loss"] >= 3)]
    loads["hit"] = np.where(loads["cause"] == "", loads["named"] != "", loads["named"] == loads["cause"])
    groups = {f"{name}: named first": own for name, own in loads[loads["cause"] != ""].groupby("cause")}
    groups |= {
        "any: named first": loads[loads["cause"] != ""],
        "none: one is named": loads[loads["cause"] == ""],
    }
    rows = [
        [name, *(share(it["hit"].sum(), len(it)) for it in (own[own["low"]], own))]
        for name, own in groups.items()
    ]
    print_table(["Planted cause", "Of the low results", "Of all loads"], rows)


def shifts(seeds):
    """A check sees only the results tested by its day. False alarms are of a check every two weeks."""

    def on(dataset, day, allowing):
        known = known_on(dataset, day)
        tests = plant_tests(known, TARGET)
        return plant_levels(tests, 28, load_effects(known, TARGET, tests).logs if allowing else None).shifts

    rows = []
    for allowing in (True, False):
        prompt, waits, alarms = 0, [], 0
        for seed in range(seeds):
            day = 100 + 11 * seed % 220
            dataset, change = concrete_plant(seed, drop=0.1, drop_day=day).dataset, START + day * DAY
            for wait in range(8, 43):
                seen = on(dataset, change + wait * DAY, allowing)
                if any(it.change < 0 and it.signalled > change for it in seen):
                    break
            prompt, waits = prompt + (wait <= 21), [*waits, wait]
            steady, starts = concrete_plant(1000 + seed).dataset, []
            for shift in (it for day in range(56, 366, 14) for it in on(steady, START + day * DAY, allowing)):
                starts += [] if any(abs(shift.since - it) <= 28 * DAY for it in starts) else [shift.since]
            alarms += len(starts)
        name = "Allowing for air and temperature" if allowing else "Without"
        rows.append([name, f"{prompt} of {seeds}", f"{np.median(waits):g}", f"{alarms / seeds:.2f}"])
    print_table(["", "10 % drop signalled in 3 weeks", "Median days", "False alarms a year"], rows)


def savings(seeds):
    """The truth is each mix at today's level, against ACI's mean for its true scatter.

    It is taken at today's temperature, and for a change that lasts, at the year's mean where that is warmer.
    """
    found = []
    for seed in range(seeds):
        drop, days = (0, 0.1, -0.08)[seed % 3], 365 + 37 * seed % 365
        truth = concrete_plant(seed, days=days, drop=drop, drop_day=days - 60 - 7 * seed % 120)
        today = 20 - 10 * np.cos(2 * np.pi * (days - 15) / 365)
        advice = find_savings(truth.dataset, SETTINGS, IngredientLibrary(), Progress()).mixes
        for one, (basis, warmth) in product(advice, {"lasting": max(today, 20), "today": today}.items()):
            found.append({"basis": basis} | _judged(truth, one, 1 - drop, warmth))
    rows = []
    for basis, mixes in pd.DataFrame(found).groupby("basis"):
        groups = mixes, mixes[mixes["taken"] > 0], mixes[mixes["short"]]
        taken = np.minimum(mixes["taken"], mixes["there"]).sum() / mixes["there"].sum()
        rows.append([basis, *(share(it["meets"].sum(), len(it)) for it in groups), f"{100 * taken:.0f} %"])
    print_table(["Temperature", "All mixes meet", "Those cut", "Those short before", "Saving taken"], rows)


def _judged(truth, one, level, warmth):
    own, law = truth.loads[truth.loads["mix"] == one.scope.mix], truth.law
    mix = truth.mixes.loc[one.scope.mix].to_dict() | {"concrete_temperature": warmth}
    mean, binders = level * law.mean(mix), ("cement", "fly_ash")
    sd = mean * np.hypot(truth.scatter, law.mean(own).std() / law.mean(own).mean())
    required = StrengthMargin("aci", sd).required(mix["specified_strength"])
    least = brentq(
        lambda it: level * law.mean(mix | {key: it * mix[key] for key in binders}) - required, 0.3, 3
    )
    changed = {key: mix[key] + new - old for key, (old, new) in one.masses.items()}
    return {
        "meets": level * law.mean(mix | changed) >= required,
        "short": mean < required,
        "taken": max(-one.binder_change, 0) * len(own),
        "there": max(1 - least, 0) * sum(mix[key] for key in binders) * len(own),
    }


def few_mixes(seeds):
    """One to four mixes at today's temperature: as they are made, and with up to 15 % more or less binder."""
    found = []
    for seed, count in product(range(seeds), range(1, 5)):
        truth, random = concrete_plant(seed, loads=60 * count, mixes=count), np.random.default_rng(seed)
        model = curve_model(truth.dataset, TARGET, Progress())
        own = truth.mixes.sample(50, replace=True, random_state=seed).assign(
            age=28.0, concrete_temperature=11.0
        )
        new = own.assign(**own[["cement", "fly_ash"]].mul(random.uniform(0.85, 1.15, len(own)), axis=0))
        for name, rows in (("Its own mixes", own), ("Other binder", new)):
            tests = truth.law.mean(rows).to_numpy() * random.normal(1, truth.scatter, len(rows))
            estimate = model.estimate(rows)
            inside = (estimate.low <= tests) & (tests <= estimate.high)
            found.append(pd.DataFrame({"of": name, "error": estimate.value - tests, "inside": inside}))
    rows = [
        [name, f"{np.sqrt(own['error'].pow(2).mean()):.1f}", f"{100 * own['inside'].mean():.0f} %"]
        for name, own in pd.concat(found).groupby("of")
    ]
    print_table(["A test of", "RMSE, MPa", "90 % interval covers"], rows)


def speed(_):
    """100 mixes and 100,000 specimens, at one plant and at three: processor time without the start-up."""
    from app.datasets.catalogue import add_dataset

    dataset, rows = concrete_plant(loads=50_000, mixes=100, days=1825).dataset, []
    for plants in (1, 3):
        names = (dataset.rows.index // 2 % plants).map("P{}".format)
        stored = replace(dataset, name=f"plants-{plants}", rows=dataset.rows.assign(plant=names))
        add_dataset(stored)
        times = {}
        for command in ("quality", "quality", "savings"):  # the first run loads the libraries
            with Path(os.devnull).open("w") as quiet, redirect_stdout(quiet), redirect_stderr(quiet):
                start = time.process_time()
                assert run([command, "--data", stored.name, "--json"]) == 0
            times[command] = time.process_time() - start
        rows.append(
            [
                str(plants),
                *(f"{it:.1f}" for it in times.values()),
                f"{times['savings'] / times['quality']:.1f}",
            ]
        )
    print_table(["Plants", "quality, s", "savings, s", "Ratio"], rows)


def main():
    parts = {it.__name__: it for it in (causes, shifts, savings, few_mixes, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--seeds", type=int, default=20)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["MIXWRIGHT_HOME"] = folder
        parts[options.part](options.seeds)


if __name__ == "__main__":
    main()
