"""How far the provisional compressive strength is from the final one, on mixes that were held out."""

from dataclasses import replace

import numpy as np

from core.common.progress import Progress
from core.models.config import ModelConfig
from core.models.provisional import train_with_provisional
from tests.benchmarks import tasks


def compare(name):
    train_rows, test_rows = tasks.splits(name, tasks.CS, "mix")[0]
    dataset, shown = replace(tasks.load(name), rows=train_rows), []
    model = train_with_provisional(dataset, tasks.CS, ModelConfig("auto"), Progress(), shown.append)
    early, final = shown[0].predict(test_rows), model.predict(test_rows)
    median, most, largest = np.percentile(100 * np.abs(early / final - 1), [50, 95, 100])
    early_error, final_error = (tasks.rmse(one - test_rows[tasks.CS]) for one in (early, final))
    print(
        f"{name}: differs by a median {median:.1f} %, 95th percentile {most:.1f} %, largest {largest:.1f} %; "
        f"RMSE {early_error:.2f} provisional, {final_error:.2f} final"
    )


if __name__ == "__main__":
    for name in ("concrete-yeh", "concrete-boxcrete", "uhpc-malik", "rubber-li"):
        compare(name)
