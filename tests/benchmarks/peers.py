"""The models that ours are measured against. Each gives (predictions, processor seconds of training)."""

import hashlib
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from catboost import CatBoostRegressor
from lightgbm import LGBMRegressor
from sklearn.ensemble import RandomForestRegressor
from xgboost import XGBRegressor

CACHE = Path(tempfile.gettempdir()) / "mixwright-autogluon"


def default_learners():
    return [
        RandomForestRegressor(random_state=0),
        XGBRegressor(),
        CatBoostRegressor(verbose=False, allow_writing_files=False),
        LGBMRegressor(verbose=-1),
    ]


def paper(train, test, keys, target):
    """The mean of the four base learners at library defaults."""
    table = pd.get_dummies(pd.concat([train[keys], test[keys]]), dtype=float)
    table.columns = [f"x{number}" for number in range(table.shape[1])]
    start = time.process_time()
    fitted = [learner.fit(table[: len(train)], train[target]) for learner in default_learners()]
    seconds = time.process_time() - start
    return np.mean([learner.predict(table[len(train) :]) for learner in fitted], axis=0), seconds


def autogluon(train, test, keys, target):
    """AUTOGLUON_PYTHON names the Python of its environment. A fit on identical tables is run only once."""
    tables = {
        "train.csv": train[[*keys, target]].to_csv(index=False),
        "test.csv": test[keys].to_csv(index=False),
    }
    cached = CACHE / f"{hashlib.sha256(repr(tables).encode()).hexdigest()}.json"
    if not cached.exists():
        with tempfile.TemporaryDirectory() as folder:
            for name, text in tables.items():
                Path(folder, name).write_text(text)
            script = Path(__file__).with_name("autogluon_fit.py")
            subprocess.run([os.environ["AUTOGLUON_PYTHON"], script, folder, target], check=True, cwd=folder)
            CACHE.mkdir(exist_ok=True)
            cached.write_text(Path(folder, "result.json").read_text())
    result = json.loads(cached.read_text())
    return np.array(result["predicted"]), result["seconds"]
