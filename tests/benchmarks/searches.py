"""Each search against random search, at an equal budget over ten seeds.

python -m tests.benchmarks.searches [functions] [concrete]

A cell is the mean best loss over random's, and in brackets the seeds on which the search did better.
"""

import sys

import numpy as np

from core.progress import Progress
from core.recipe import Recipe, Tuning
from core.searches.registry import DEFAULT_BUDGET, SEARCHES
from core.training import prepare
from core.tuning import tune
from tests.benchmarks.tasks import CS, load
from tests.known_functions import ackley, least, rastrigin, rosenbrock, sphere

SEEDS = range(10)


def known(function, budget):
    return lambda search, seed: least(search, function, 4, budget, seed)


def concrete(model, mixes):
    dataset = load("concrete-yeh")
    kept = np.random.default_rng(0).permutation(dataset.mixes.nunique())[:mixes]
    data = prepare(dataset, CS, dataset.used[dataset.mixes.isin(kept)], "mix")
    return lambda search, seed: (
        tune(*data, Recipe(model, seed=seed), Tuning(search, DEFAULT_BUDGET), Progress()).best.rmse
    )


def table(tasks, decimals):
    def results(search):
        return np.array([[task(search, seed) for seed in SEEDS] for task in tasks.values()])

    blind = results("random")
    print("| Search |", " | ".join(tasks), "|\n|---" + "|---" * len(tasks) + "|")
    for search in [name for name in SEARCHES if name != "random"]:
        own = results(search)
        pairs = zip(own.mean(axis=1) / blind.mean(axis=1), (own < blind).sum(axis=1), strict=True)
        cells = [
            f"{'**' * int(ratio > 1)}{ratio:.{decimals}f}{'**' * int(ratio > 1)} ({wins})"
            for ratio, wins in pairs
        ]
        print(f"| `{search}` |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    parts = sys.argv[1:] or ["functions", "concrete"]
    if "functions" in parts:
        functions = sphere, rosenbrock, rastrigin, ackley
        table(
            {
                f"{one.__name__.title()} {budget}": known(one, budget)
                for budget in (30, 100)
                for one in functions
            },
            2,
        )
    if "concrete" in parts:
        table({"`svr`": concrete("svr", 100), "`lightgbm`": concrete("lightgbm", 100)}, 3)
