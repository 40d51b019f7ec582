"""One AutoGluon fit. Runs in AutoGluon's own environment: python autogluon_fit.py FOLDER TARGET."""

import json
import sys
import time
from pathlib import Path

import pandas as pd
from autogluon.tabular import TabularPredictor

folder, target = Path(sys.argv[1]), sys.argv[2]
train, test = pd.read_csv(folder / "train.csv"), pd.read_csv(folder / "test.csv")
start = time.perf_counter()
predictor = TabularPredictor(target, problem_type="regression", path=str(folder / "models"), verbosity=0)
predictor.fit(train, time_limit=30, excluded_model_types=["NN_TORCH", "FASTAI"])
seconds = time.perf_counter() - start
result = {
    "seconds": seconds,
    "predicted": predictor.predict(test).tolist(),
    "models": predictor.model_names(),
}
(folder / "result.json").write_text(json.dumps(result))
