import os
import tempfile
from dataclasses import replace
from pathlib import Path

from app import backup, datasets, designing, editing, models, recipes
from app.history import entries, measuring, saving
from app.importing import memory
from core.design.specification import Limit
from core.progress import Progress
from core.recipe import Recipe
from dao.database import migrations
from tests.designs import STRENGTH, specified


def fill():
    demo = datasets.open_dataset("mpc-demo")
    datasets.add_dataset(replace(demo.only(demo.rows.index[::4]), name="Démo 演示"))
    editing.edit_row("Démo 演示", demo.rows.index[0], {"age": 9.0})
    dataset = datasets.open_dataset("Démo 演示")
    recipe = recipes.save_recipe(Recipe("ridge", params={STRENGTH: {"alpha": 2.0}}), "Demo recipe")
    predictor = models.predictor_for(dataset, recipe, Progress())
    prediction = predictor.predict(dataset.survey.typical)
    saving.keep_prediction(prediction)
    measuring.enter_results(entries.all_entries()[0], {STRENGTH: round(prediction.results[STRENGTH].value)})
    spec = specified(dataset, {STRENGTH: Limit(low=30)}, generations=3)
    designing.save_specification("mpc", "Demo specification", spec)
    saving.keep_design(
        designing.design_mix(designing.checked(dataset, spec), predictor, Progress()), predictor
    )
    memory.SHELF.write("demo", {"columns": {"m/p": "mgo_phosphate_ratio"}, "units": {}})


with tempfile.TemporaryDirectory() as folder:
    os.environ["MIXWRIGHT_HOME"] = folder
    fill()
    backup.back_up(Path(__file__).with_name(f"{migrations()[1][0]}.sqlite"))
