import os
import shlex
import tempfile
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

from app.cli import run
from app.datasets import catalogue, editing
from app.datasets.quality_settings import remember_settings
from app.design import designs
from app.design.variants import find_variant
from app.history import entries, measuring, saving
from app.importing import saved_mappings
from app.lab import trials
from app.models import configs, training
from app.runtime import backup
from app.sharing import studies
from core.codes.concrete_class import ConcreteClass
from core.common.progress import Progress
from core.design.specification import Limit
from core.models.config import ModelConfig
from core.quality.settings import QualitySettings
from dao import study_file
from dao.store.database import schema_versions
from tests.designs import STRENGTH, specified
from tests.plant_data import plant_data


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
    saved_mappings.SAVED_MAPPINGS.write("demo", saved_mappings.SavedMapping({"m/p": "mgo_phosphate_ratio"}))


def command(line):
    assert run(shlex.split(line)) == 0, line


def fill_plant_and_study():
    """What 0.2.0 added: dated records, an own ingredient, classes, a variant and a colleague's study."""
    register = (STORES.parents[1] / "docs" / "examples" / "simulated-register.csv").as_posix()
    command(f"datasets import '{register}' --material concrete --name register")
    remember_settings("register", QualitySettings(code="aci", specified={"C25": 31.0}))
    rows = plant_data(count=30).rows
    rows = rows.assign(**{"Calcined clay": 0.2 * rows["cement"] * (rows.index // 2 % 2)})
    rows.to_csv("plant.csv", index=False)
    reading = "--column 'Calcined clay=ingredient:pozzolan' --constant specimen=cube-150"
    command(f"datasets import plant.csv --material concrete --name plant {reading}")
    command("ingredients --set cement.price=123/tonne --source Quotation")
    command("codes en206 --variant 'My annex' --set XC1.max_ratio=0.62")
    dataset = catalogue.open_dataset("plant")
    concrete = ConcreteClass(strength="C16/20", exposures=("XC1",))
    spec = specified(dataset, concrete=concrete, rule=find_variant("My annex"), generations=3)
    designs.save_specification("concrete", "To a class", spec)
    predictor = training.predictor_for(dataset, ModelConfig("ridge"), Progress())
    saving.save_design_to_history(
        designs.design_mix(designs.checked_problem(dataset, spec), predictor, Progress()), predictor
    )
    trials.add_trial(dataset, dataset.mix(dataset.rows.index[2]) | {"water": 171.0}, {STRENGTH: 33.0})
    study = STORES / f"study-{study_file.VERSION}.mixwright"
    if not study.exists():
        whole = studies.gather_study(dataset, ModelConfig("ridge", params={STRENGTH: {"alpha": 3.0}}))
        studies.export_study(whole, study, ("prices", "notes"))
    studies.import_study(study, "colleague")


STORES = Path(__file__).resolve().parent
with tempfile.TemporaryDirectory() as folder, chdir(folder):
    os.environ["MIXWRIGHT_HOME"] = folder
    fill()
    fill_plant_and_study()
    backup.back_up(STORES / f"{schema_versions()[0]}.sqlite")
