import os
import tempfile
from dataclasses import replace
from pathlib import Path

from app.datasets import catalogue, editing
from app.design import designs
from app.history import entries, measuring, saving
from app.importing import saved_mappings
from app.models import configs, training
from app.runtime import backup
from core.common.progress import Progress
from core.design.specification import Limit
from core.models.config import ModelConfig
from dao.store.database import schema_versions
from tests.designs import STRENGTH, specified


def fill():
    demo = catalogue.open_dataset("mpc-demo")
    catalogue.add_dataset(replace(demo.only(demo.rows.index[::4]), name="Démo 演示"))
    editing.edit_row("Démo 演示", demo.rows.index[0], {"age": 9.0})
    dataset = catalogue.open_dataset("Démo 演示")
    config = configs.save_config(ModelConfig("ridge", params={STRENGTH: {"alpha": 2.0}}), "Demo recipe")
    predictor = training.predictor_for(dataset, config, Progress())
    prediction = predictor.predict(dataset.tested.typical)
    saving.save_prediction_to_history(prediction)
    measuring.enter_results(entries.all_entries()[0], {STRENGTH: round(prediction.results[STRENGTH].value)})
    spec = specified(dataset, {STRENGTH: Limit(low=30)}, generations=3)
    designs.save_specification("mpc", "Demo specification", spec)
    saving.save_design_to_history(
        designs.design_mix(designs.checked_problem(dataset, spec), predictor, Progress()), predictor
    )
    saved_mappings.SAVED_MAPPINGS.write("demo", {"columns": {"m/p": "mgo_phosphate_ratio"}, "units": {}})


with tempfile.TemporaryDirectory() as folder:
    os.environ["MIXWRIGHT_HOME"] = folder
    fill()
    backup.back_up(Path(__file__).with_name(f"{schema_versions()[0]}.sqlite"))
