"""How often a mix is flagged as outside the data, on each published dataset.

python -m tests.benchmarks.outside_data

The flag does not depend on the learner, so the quickest one is used.
"""

import numpy as np
import pandas as pd

from app.datasets.catalogue import get_published, open_dataset
from app.models.training import predictor_for
from core.common.progress import Progress
from core.datasets.defaults import completed
from core.mixes.ingredients import mass_keys
from core.models.config import ModelConfig
from core.models.training import train
from core.prediction.extrapolation import extrapolation_warnings, main_output
from core.prediction.stand_ins import as_tested
from core.preprocessing.splits import folds
from dao.published.sources import PUBLISHED

MIXES = 400


def flagged(dataset, model, rows):
    rows = completed(dataset, rows.reset_index(drop=True))[0]
    distance = model.estimate(as_tested(model, dataset.material, rows)).distance
    return np.array(list(map(bool, extrapolation_warnings(dataset, model, rows, distance))))


def some_mixes(dataset):
    rows = dataset.included[[item.key for item in dataset.inputs]]
    rows = rows.dropna(subset=mass_keys(dataset.inputs))
    return rows.sample(MIXES, replace=len(rows) < MIXES, random_state=0).reset_index(drop=True)


def shares(dataset, foreign):
    models = predictor_for(dataset, ModelConfig("linear"), Progress()).models
    model, random = models[main_output(models)], np.random.default_rng(0)
    tested, masses = some_mixes(dataset), mass_keys(dataset.inputs)
    altered = tested.assign(**tested[masses] * random.choice([0.98, 1.02], (MIXES, len(masses))))
    beyond = tested.copy()
    used = [key for key in masses if dataset.tested.ranges[key][1] > 0]
    for row, key in enumerate(random.choice(used, MIXES)):
        beyond.loc[row, key] = 1.1 * dataset.tested.ranges[key][1]
    drawn = tested.assign(**{key: random.uniform(*dataset.tested.ranges[key], MIXES) for key in masses})
    # The foreign mixes keep only the ingredients that this data has, and take its conditions.
    other = tested.assign(**some_mixes(foreign).reindex(columns=masses, fill_value=0.0))
    found = {
        "2 % change, any output": np.any([flagged(dataset, one, altered) for one in models.values()], axis=0),
        "2 % change": flagged(dataset, model, altered),
        "10 % beyond a range": flagged(dataset, model, beyond),
        "random within the ranges": flagged(dataset, model, drawn),
        "other kind of concrete": flagged(dataset, model, other),
    }
    found["held-out mixes"] = held_out(dataset, model.output.key)
    return {name: round(100 * rows.mean(), 1) for name, rows in found.items()}


def held_out(dataset, target):
    """Whether each test is flagged by a model that has seen none of its mix."""
    rows, found = dataset.rows_for(target).dropna(subset=mass_keys(dataset.inputs)), []
    for known, new in folds(dataset.mixes[rows.index].to_numpy()):
        model = train(dataset, target, ModelConfig("linear"), Progress(), rows.iloc[known])
        found.extend(flagged(dataset, model, rows.iloc[new][[item.key for item in dataset.inputs]]))
    return np.array(found)


def main():
    datasets = {"concrete-yeh": open_dataset("concrete-yeh")}
    datasets |= {name: get_published(name, Progress()) for name in PUBLISHED}
    found = {
        name: shares(dataset, datasets["concrete-yeh" if dataset.material.id == "uhpc" else "uhpc-malik"])
        for name, dataset in datasets.items()
    }
    print(pd.DataFrame(found).T.to_string())


if __name__ == "__main__":
    main()
