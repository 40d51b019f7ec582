"""One AutoGluon fit. Runs in AutoGluon's own environment: python autogluon_fit.py FOLDER TARGET."""

import json
import sys
import time
from pathlib import Path

import pandas as pd
from autogluon.tabular import TabularPredictor

folder, target = Path(sys.argv[1]), sys.argv[2]
train, test = pd.read_csv(folder / "train.csv"), pd.read_csv(folder / "test.csv")
start = time.process_time()
predictor = TabularPredictor(target, problem_type="regression", path=str(folder / "models"), verbosity=0)
predictor.fit(train, num_cpus=1)  # its default preset, with no time limit
seconds = time.process_time() - start
result = {
    "seconds": seconds,
    "predicted": predictor.predict(test).tolist(),
    "models": predictor.model_names(),
}
(folder / "result.json").write_text(json.dumps(result))
