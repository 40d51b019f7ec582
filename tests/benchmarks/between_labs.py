"""The between-lab allowance of resources/glossary.toml, and the coverage that it gives.

The allowance is the error that holding out studies adds to holding out mixes, as a share of the prediction.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from core.common.progress import Progress
from core.datasets.defaults import completed
from core.models.config import ModelConfig
from core.models.training import train
from core.prediction.extrapolation import extrapolation_warnings
from tests.benchmarks import tasks


def relative_error(dataset, target, holdout):
    held_out = train(dataset, target, ModelConfig("auto", holdout), Progress()).validation
    measured, predicted = map(held_out.scale.scaled, (held_out.measured, held_out.predicted))
    return tasks.rmse(predicted - measured) / tasks.rmse(predicted)


def allowances(names=("uhpc-malik", "rubber-li", "chloride", "concrete-world")):
    found = defaultdict(list)
    for dataset in map(tasks.load, names):
        for output in dataset.outputs:
            if dataset.name == "concrete-world" and output.key not in (
                "splitting_strength",
                "elastic_modulus",
            ):
                continue  # the other datasets give the allowances of its other outputs
            study, mix = (relative_error(dataset, output.key, holdout) for holdout in ("study", "mix"))
            found[output.key].append(max(study**2 - mix**2, 0))
            print(f"{dataset.name} {output.key}: study {study:.3f}, mix {mix:.3f}", flush=True)
    for key, variances in found.items():
        print(f"{key}: between_labs = {np.sqrt(np.mean(variances)):.2f}")


def another_lab():
    yeh, rows = tasks.load("concrete-yeh"), tasks.load("concrete-boxcrete").rows_for(tasks.CS)
    rows = completed(yeh, rows[(rows["coarse_aggregate"] > 0) & (rows["temperature"] > 20)])[0]
    rows = rows.drop(columns=["temperature", "material_source"])
    for model_id in ("auto", "aw-stacking", "rf", "linear"):
        model = train(yeh, tasks.CS, ModelConfig(model_id), Progress())
        warnings = extrapolation_warnings(yeh, model, rows, np.zeros(len(rows)))
        inside = rows[[not reasons for reasons in warnings]]
        for name, variant in (("without", replace(model, between_labs=0.0)), ("with", model)):
            found = variant.estimate(inside)
            covered = inside[tasks.CS].between(found.low, found.high).mean()
            print(f"{model_id}, {name} the allowance: {covered:.1%} of {len(inside)} BOxCrete tests")


if __name__ == "__main__":
    allowances()
    another_lab()
