"""28-day strength from an early result, with mixes held out: against a straight line on that result."""

import os
import tempfile
from dataclasses import replace

import numpy as np
import pandas as pd

from app.cli.console import print_table
from app.datasets import catalogue
from core.common.progress import Progress
from core.datasets.plant_tests import plant_tests
from core.prediction.forecasts import Forecaster
from core.preprocessing.splits import folds

TARGET = "compressive_strength"


def pending(dataset, hidden):
    """The forecasts of a dataset from which some rows are removed."""
    dataset = replace(dataset, rows=dataset.included.drop(hidden))
    tests = plant_tests(dataset, TARGET)
    forecaster = Forecaster(dataset, TARGET, tests, 28, lambda: None)
    return forecaster.pending(pd.Series(np.nan, tests.index))


def line(name, dataset, age):
    tests = plant_tests(dataset, TARGET)
    dataset = dataset.only(tests.index[tests["age"].isin([age, 28])])
    tests = plant_tests(dataset, TARGET)
    later = tests[tests["age"] == 28].groupby("load")["result"].mean()
    pairs = tests[(tests["age"] == age) & tests["load"].isin(later.index)].drop_duplicates("load")
    pairs = pairs.assign(later=pairs["load"].map(later))
    parts = []
    for seed in range(3):
        for seen, unseen in folds(dataset.mixes[pairs.index].to_numpy(), seed):
            held = pairs.iloc[unseen]
            hidden = dataset.mixes[tests.index].isin(dataset.mixes[held.index]) & (tests["age"] == 28)
            found = pending(dataset, tests.index[hidden])
            straight = np.polyfit(pairs["result"].iloc[seen], pairs["later"].iloc[seen], 1)
            figures = found.loc[held.index, ["predicted", "low", "high"]]
            parts.append(held.join(figures).assign(line=np.polyval(straight, held["result"])))
    rows = pd.concat(parts)
    ours, theirs = (np.sqrt(np.mean((rows[key] - rows["later"]) ** 2)) for key in ("predicted", "line"))
    curve = pending(dataset, tests.index[tests["age"] == 28]).loc[pairs.index]
    return [
        name,
        f"{age} d",
        str(len(pairs)),
        f"{theirs:.2f}",
        f"{ours:.2f}",
        f"{100 * (1 - ours / theirs):.0f} %",
        f"{100 * rows['later'].between(rows['low'], rows['high']).mean():.0f} %",
        f"{np.sqrt(np.mean((curve['predicted'] - pairs['later']) ** 2)):.2f}",
        f"{100 * pairs['later'].between(curve['low'], curve['high']).mean():.0f} %",
    ]


def main():
    yeh = catalogue.open_dataset("concrete-yeh")
    boxcrete = catalogue.get_published("concrete-boxcrete", Progress())
    cases = [(yeh, 7), (yeh, 3), (boxcrete, 5), (boxcrete, 3), (boxcrete, 1)]
    header = ["Data", "Early", "Pairs", "Line", "Forecast", "Lower by", "Covers", "Standard curve", "Covers"]
    print_table(header, [line(dataset.name, dataset, age) for dataset, age in cases])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["MIXWRIGHT_HOME"] = folder
        main()
