import os
import shlex
import shutil
import tempfile
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import pandas as pd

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
from app.trials import rounds, saved
from core.codes.concrete_class import ConcreteClass
from core.codes.margins import StrengthMargin
from core.common.progress import Progress
from core.design.specification import Limit, Objective, Specification
from core.mixes.batch_weights import AggregateMoisture, BatchOrder
from core.models.config import ModelConfig
from core.quality.settings import QualitySettings
from core.records.columns import RESULT
from core.trials import bracket
from core.trials.limits import Finding
from dao import study_file
from dao.store.database import schema_versions
from tests.concrete_plant import concrete_plant
from tests.designs import STRENGTH, specified
from tests.plant_data import plant_data
from tests.simulated_labs import Lab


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


def copied(path):
    """The store keeps the path of each file that it reads, which should not be one in a clone."""
    return Path(shutil.copy(path, "."))


def command(line):
    assert run(shlex.split(line)) == 0, line


def fill_plant_and_study():
    """What 0.2.0 added: dated records, an own ingredient, classes, a variant and a colleague's study."""
    register = copied(STORES.parents[1] / "docs" / "examples" / "simulated-register.csv")
    command(f"datasets import {register} --material concrete --name register")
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
    studies.import_study(copied(STORES / "study-1.mixwright"), "colleague")


def fill_record_and_study():
    """What 0.3.0 added: loads and specimens from two exports, corrections, and an adjustment of a mix."""
    loads = concrete_plant(1, loads=60, mixes=1).dataset.rows
    loads = loads[loads["age"] == 28].drop(columns="age")
    results = loads.pop(STRENGTH)
    loads.assign(plant="North").to_csv("tickets.csv", index=False)
    breaks = pd.concat(
        pd.DataFrame({"Ticket": loads["sample"], "Age (d)": 28, "Strength (MPa)": (results + it).round(1)})
        for it in (-0.5, 0.5)
    )
    breaks.sort_index().to_csv("breaks.csv", index=False)
    reading = "--results breaks.csv --constant specimen=cylinder-150 --column H=specified_strength"
    command(f"datasets import tickets.csv --material concrete --name works {reading}")
    first, second, *_ = catalogue.open_dataset("works").record.specimens.index
    editing.void_specimens("works", [first], "Bad cap")
    editing.correct_specimen("works", second, {RESULT: 36.6}, "Mistyped")
    editing.confirm_specimens("works", [second + 1])
    editing.undo("works")
    remember_settings("works", QualitySettings(code="aci", specified={"M1": 27.0}, volumes={"M1": 5000.0}))
    command("ingredients --currency EUR=0.9 --add 'Glass powder' --set glass_powder.density=2500")
    command("tune --data plant --model ridge --search grid --budget 2 --range alpha=1:10 --save Tuned")
    dataset, config = catalogue.open_dataset("works"), configs.find_config("Tuned")
    spec = specified(dataset, from_mix="M1", rule=StrengthMargin("aci"), annual_volume=5000.0)
    predictor = training.predictor_for(dataset, config, Progress())
    saving.save_design_to_history(
        designs.design_mix(designs.checked_problem(dataset, spec), predictor, Progress()), predictor
    )
    study = STORES / f"study-{study_file.VERSION}.mixwright"
    if not study.exists():
        studies.export_study(studies.gather_study(dataset, config), study, ("prices", "notes"))
    studies.import_study(copied(study), "colleague's works")


def fill_series():
    """What 0.3.0 added: a series of trials for a class, and one within ranges."""
    spec = Specification(rule=StrengthMargin("en206"), concrete=ConcreteClass("C30/37", ("XC3",)))
    series = rounds.bracket_series(catalogue.open_dataset("concrete-yeh"), spec)
    mix = dict.fromkeys(series.keys, 0.0) | {"cement": 340.0, "water": 160.0, "superplasticiser": 3.0}
    mix |= {"coarse_aggregate": 1044.0, "sand": 846.0}
    series = rounds.with_round(series, Finding(next_mixes=bracket.first_round(series, mix, 38.5, 8, 3)))
    series = rounds.with_order(series, BatchOrder(45, "L", 10, {"sand": AggregateMoisture(4, 1)}))
    saved.save_series(Lab().tested(series, ages=(28,)))
    dataset = catalogue.open_dataset("plant")
    limits = {"cement": Limit(300, 420), STRENGTH: Limit(low=40)}
    spec = Specification(goals={"cost": Objective(False)}, limits=limits)
    series = rounds.series_within(dataset.material, dataset, spec)[0]
    saved.save_series(rounds.with_round(series, rounds.finding(series, 3)))


STORES = Path(__file__).resolve().parent
with tempfile.TemporaryDirectory() as folder, chdir(folder):
    os.environ["MIXWRIGHT_HOME"] = folder
    fill()
    fill_plant_and_study()
    fill_record_and_study()
    fill_series()
    if not (store := STORES / f"{schema_versions()[0]}.sqlite").exists():
        backup.back_up(store)
