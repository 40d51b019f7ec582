"""`auto` against "Paper" and AutoGluon on the same folds, and the coverage of its intervals.

Set AUTOGLUON_PYTHON to the Python of an environment with autogluon.tabular[lightgbm,catboost,xgboost,fastai].
"""

import os
import resource

import numpy as np
import pandas as pd

from core.common.progress import Progress
from core.models.config import ModelConfig
from core.models.training import train
from tests.benchmarks import peers, tasks


def ours(name, target, holdout):
    parts, seconds = [], []
    for model, took, test_rows in tasks.trained(name, target, holdout):
        found = model.estimate(test_rows)
        half = 1.6449 * model.error_model.sd(found.value, found.distance)  # of the same lab: no allowance
        parts.append(
            pd.DataFrame({"value": found.value, "error": found.value - test_rows[target], "half": half})
        )
        seconds.append(took)
    rows = pd.concat(parts)
    inside = rows["error"].abs() <= rows["half"]
    thirds = inside.groupby(pd.qcut(rows["value"], 3), observed=True).mean()
    return {
        "auto": tasks.rmse(rows["error"]),
        "auto s": np.mean(seconds),
        "covers": inside.mean(),
        "least third": thirds.min(),
    }


def theirs(peer, name, target, holdout):
    errors, seconds = [], []
    for train_rows, test_rows in tasks.splits(name, target, holdout):
        predicted, took = peer(train_rows, test_rows, tasks.input_keys(name, target), target)
        errors.extend(predicted - test_rows[target])
        seconds.append(took)
    return {peer.__name__: tasks.rmse(errors), f"{peer.__name__} s": np.mean(seconds)}


def paper(task):
    return tasks.cached(("paper", task), lambda: theirs(peers.paper, *task), ["tests/benchmarks/peers.py"])


def table():
    rows = {}
    for task in tasks.GROUPED + tasks.BY_ROW:
        rows[task] = ours(*task) | paper(task)
        if "AUTOGLUON_PYTHON" in os.environ and task in tasks.GROUPED:
            rows[task] |= theirs(peers.autogluon, *task)
    found = pd.DataFrame(rows).T
    print(found.round(3).to_string())
    for peer in {"paper", "autogluon"} & set(found):
        ratios = (found["auto"] / found[peer])[: len(tasks.GROUPED)]
        print(
            f"auto over {peer}: geometric mean {np.exp(np.log(ratios).mean()):.3f}, worst {ratios.max():.3f}"
        )


def few_mixes(count=15, draws=8):
    yeh = tasks.load("concrete-yeh")
    rows, errors = yeh.rows_for(tasks.CS), []
    for seed in range(draws):
        chosen = yeh.mixes.isin(np.random.default_rng(seed).choice(yeh.mixes.unique(), count, replace=False))
        train_rows, test_rows = rows[chosen], rows[~chosen]
        auto = train(yeh, tasks.CS, ModelConfig("auto"), Progress(), train_rows).predict(test_rows)
        plain, _ = peers.paper(train_rows, test_rows, tasks.input_keys(yeh.name, tasks.CS), tasks.CS)
        errors.append([tasks.rmse(predicted - test_rows[tasks.CS]) for predicted in (auto, plain)])
    auto, plain = np.mean(errors, axis=0)
    print(f"{count} mixes: auto {auto:.2f}, paper {plain:.2f}, ratio {auto / plain:.3f}")


if __name__ == "__main__":
    table()
    few_mixes()
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")
