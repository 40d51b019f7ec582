"""Forty simulated labs cast the three trial mixes for a class. It supports no claim of accuracy on concrete.

    python -m tests.benchmarks.trial_labs [SETS [FIRST SEED]] [--mistyped]

More sets of forty show how far the figures depend on the draw. With --mistyped, each 28-day result of a lab
is in turn 25 % too high and too low, with and without the results at 7 days.
"""

import os
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from app.datasets.catalogue import open_dataset
from app.design import designs
from app.models.training import predictor_for
from app.trials import rounds
from core.codes.concrete_class import ConcreteClass
from core.codes.margins import StrengthMargin
from core.common.progress import Progress
from core.design.presets import default_specification
from core.design.specification import Specification
from core.models.config import ModelConfig
from tests.simulated_labs import CS, Lab

CLASSES = (("en206", "C25/30"), ("en206", "C30/37"), ("en206", "C35/45"), ("aci", "4000 psi"), ("gb", "C40"))


def first_rounds():
    yeh = open_dataset("concrete-yeh")
    predictor, usual = (
        predictor_for(yeh, ModelConfig("auto"), Progress()),
        default_specification(designs.design_options(yeh).proportioning),
    )
    for code, name in CLASSES:
        spec = Specification(**vars(usual) | {"rule": StrengthMargin(code), "concrete": ConcreteClass(name)})
        start = time.process_time()
        design = designs.design_mix(designs.checked_problem(yeh, spec), predictor, Progress())
        designed = time.process_time()
        series = rounds.around_design(rounds.bracket_series(yeh, design.spec), design, design.ranked.index[0])
        print(
            f"{name}: design {designed - start:.2f} s, its first round {time.process_time() - designed:.2f} s"
        )
        yield series


def to_spare(series, lab, found):
    return found.design and lab.strength(found.design.mixes.iloc[0]) / series.strength.required - 1


def outcome(series, lab, random):
    spare = partial(to_spare, series, lab)
    series = lab.tested(series, random, [7])
    early = rounds.finding(series)
    series, start = lab.tested(series, random, [28]), time.process_time()
    found = rounds.finding(series)
    # A sound result that is left out as too high costs a round too.
    again = found.worthwhile or found.provisional
    row = {"seconds": time.process_time() - start, "again": again, "spare": spare(found)}
    row["questioned"] = is_questioned(found)
    if again:
        row["after two"] = spare(rounds.finding(lab.tested(rounds.with_round(series, found), random)))
    return row | {"early": spare(early)}


def is_questioned(found):
    return bool(found.doubtful or found.unconfirmed)


def mistakes(series, lab, random):
    tested, key = lab.tested(series, random), f"{CS}@28"
    late = replace(tested, trials=tuple(replace(it, entries={key: it.entries[key]}) for it in tested.trials))
    for (ages, sound), factor, place in product((("7, 28", tested), ("28", late)), (1.25, 0.75), range(3)):
        trial = sound.trials[place]
        wrong = replace(trial, entries={**trial.entries, key: (factor * trial.value(key),)})
        found = rounds.finding(sound.with_trial(wrong))
        case = {"ages": ages, "factor": factor, "trial": trial.number}
        yield case | {"questioned": is_questioned(found), "spare": to_spare(series, lab, found)}


def mistyped(sets=1, first=0):
    planned, rows = list(first_rounds()), []
    for seed in range(first, first + sets):
        random = np.random.default_rng(seed)
        for it in range(40):
            rows += mistakes(planned[it % len(planned)], Lab.drawn(it, random), random)
    labs = pd.DataFrame(rows).astype({"spare": float})
    labs = labs.assign(spare=100 * labs["spare"], short=labs["spare"] < -0.08)
    table = labs.assign(unnoticed=labs["short"] & ~labs["questioned"]).groupby(["ages", "factor", "trial"])
    counts = {key: (key, "sum") for key in ("questioned", "short", "unnoticed")}
    print(f"Of {40 * sets} labs. Short is over 8 % under the required mean; the lowest is in per cent of it.")
    print(table.agg(**counts, lowest=("spare", "min")).round(1).to_string())


def main(sets=1, first=0):
    planned = list(first_rounds())
    for seed in range(first, first + sets):
        random = np.random.default_rng(seed)
        labs = pd.DataFrame(
            outcome(planned[it % len(planned)], Lab.drawn(it, random), random) for it in range(40)
        )
        spare, again = 100 * labs["spare"][~labs["again"]].astype(float), labs[labs["again"]]
        second = 100 * again.reindex(columns=["after two"])["after two"].astype(float)
        print(
            f"Set {seed}: {len(again)} sent to a second round ({again['spare'].isna().sum()} without a mix). "
            f"{labs['questioned'].sum()} had a result questioned. "
            f"Of the rest {100 * (spare >= 0).mean():.0f} % meet the mean, the lowest {spare.min():+.1f} %, "
            f"the median {spare.median():+.1f} %. After the second round: {second.round(1).tolist()}. "
            "At 7 days the provisional mix is "
            f"{100 * labs['early'].astype(float).abs().median():.1f} % off in the median. "
            f"Slowest reading with its next round: {labs['seconds'].max():.2f} s",
            flush=True,
        )


if __name__ == "__main__":
    os.environ.setdefault("MIXWRIGHT_HOME", tempfile.mkdtemp())
    (mistyped if "--mistyped" in sys.argv else main)(*(int(it) for it in sys.argv[1:] if it.isdigit()))
