"""`auto` against "Paper" on researchers' own tables, with the same five folds of whole mixes."""

import numpy as np
import pandas as pd

from core.common.progress import Progress
from core.models.config import ModelConfig
from core.models.training import train
from tests.benchmarks import accuracy, tasks
from tests.benchmarks.wild_tables import RESULT, TABLES, load

if __name__ == "__main__":
    rows = {}
    for name in TABLES:
        held_out = train(load(name), RESULT, ModelConfig("auto", "mix"), Progress()).validation
        rows[name] = {
            "tests": len(held_out.measured),
            "mixes": held_out.mixes,
            "auto": tasks.rmse(held_out.predicted - held_out.measured),
            "paper": accuracy.paper((name, RESULT, "mix"))["paper"],
        }
        print(name, rows[name], flush=True)
    found = pd.DataFrame(rows).T
    ratios = found["auto"] / found["paper"]
    print(f"auto over paper: geometric mean {np.exp(np.log(ratios).mean()):.3f}, worst {ratios.max():.3f}")
