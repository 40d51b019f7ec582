import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from app.datasets import catalogue, editing
from app.datasets.quality_settings import remembered_settings
from app.design import designs
from app.design.ingredients import load_ingredient_library
from app.design.variants import find_variant
from app.history import entries
from app.importing import saved_mappings
from app.lab import trials
from app.models import configs
from app.quality.assessing import assess_dataset
from app.reports.history import save_entries
from app.sharing.studies import import_study
from app.trials import rounds
from app.trials.listing import saved_series
from app.trials.saved import open_series
from core.common.errors import InputError
from core.common.progress import Progress
from core.datasets.provenance import DEMO_MARK
from core.records.columns import RESULT, VOID
from dao import study_file
from dao.store import trials as trial_store
from dao.store.database import schema_versions
from dao.store.datasets import store_path
from tests.reports import pdf_text
from tests.simulated_labs import Lab
from tests.small_data import CS

STORES = Path(__file__).parents[2] / "stores"


@pytest.mark.parametrize("version", schema_versions())
def test_everything_in_a_store_of_each_version_opens(version, tmp_path):
    shutil.copyfile(STORES / f"{version}.sqlite", store_path())
    name = "Démo 演示"
    dataset = catalogue.open_dataset(name)
    assert dataset.provenance.simulated and dataset.revision == 2 and dataset.rows["age"].iloc[0] == 9
    assert catalogue.recent_datasets()[0] == name
    assert saved_mappings.SAVED_MAPPINGS.read()["demo"].columns
    assert designs.saved_specifications("mpc")["Demo specification"].limits[CS].low == 30
    *_, design, prediction = entries.all_entries()
    assert prediction.summary.config == configs.find_config("Demo recipe")
    assert list(trials.stored_trials(dataset)[CS]) == [prediction.measured[CS]["value"]]
    editing.delete_dataset(name)
    for entry in (design, prediction):
        save_entries([entry], "US", tmp_path / "saved.pdf", Progress())
        text = pdf_text(tmp_path / "saved.pdf")
        assert DEMO_MARK in text and entry.summary.results[0].result_text("US").split()[0] in text


def check_study(dataset):
    assert (len(dataset.rows), dataset.specimen_for({})) == (30, "cube-150")
    (clay,) = [item for item in dataset.inputs if item.label == "Calcined clay"]
    assert clay.addition_kind == "pozzolan" and dataset.rows[clay.key].max() > 50
    assert trials.stored_trials(dataset)[CS].iloc[0] == 33
    assert load_ingredient_library(dataset).own["cement"].price.value == 123


@pytest.mark.parametrize("version", schema_versions()[:-1])
def test_what_version_0_2_0_added_to_the_store_opens(version, tmp_path):
    shutil.copyfile(STORES / f"{version}.sqlite", store_path())
    register, settings = catalogue.open_dataset("register"), remembered_settings("register")
    assert (settings.code, settings.specified) == ("aci", {"C25": 31})
    assert str(register.dates.min().date()) == "2024-01-01"
    assert 31 in [mix.specified for mix in assess_dataset(register, settings, Progress()).mixes]
    spec = designs.saved_specifications("concrete")["To a class"]
    assert (spec.concrete.designation, spec.rule) == ("C16/20 XC1", find_variant("My annex"))
    assert spec.rule.changed == {"XC1.max_ratio": 0.62}
    entry = entries.all_entries()[-3]
    assert entries.design_of(entry)[0].spec.concrete == spec.concrete
    save_entries([entry], "SI", tmp_path / "saved.pdf", Progress())
    assert "Calcined clay" in pdf_text(tmp_path / "saved.pdf")
    for name in ("plant", "colleague"):
        check_study(catalogue.open_dataset(name))
    model = catalogue.open_dataset("colleague").provenance.study_model
    assert configs.find_config(model).params == {CS: {"alpha": 3}}


def check_works(dataset):
    record = dataset.record
    assert (len(record.loads), len(record.specimens), len(dataset.rows)) == (60, 120, 60)
    assert set(record.loads["plant"]) == {"North"} and dataset.specimen_for({}) == "cylinder-150"
    assert record.current_specimens[VOID].iloc[0] == "Bad cap" and dataset.rows[CS].iloc[0] == 36.6
    assert "Mistyped" in list(record.corrections["reason"]) and record.specimens[RESULT].iloc[1] != 36.6
    settings = remembered_settings(dataset.name)
    assert (settings.code, settings.specified, settings.volumes) == ("aci", {"M1": 27}, {"M1": 5000})
    assert [mix.specified for mix in assess_dataset(dataset, settings, Progress()).mixes] == [27]
    library = load_ingredient_library(dataset)
    assert (library.currency, library.rates, library.own["cement"].price.value) == ("EUR", {"EUR": 0.9}, 123)
    assert trials.stored_trials(dataset)[CS].iloc[0] == 33


def check_tuned(config):
    assert config.params == {CS: {"alpha": 1}} and config.tunings[CS].ranges == {"ridge": {"alpha": [1, 10]}}


@pytest.mark.parametrize("version", schema_versions()[:-2])
def test_what_version_0_3_0_added_to_the_store_opens(version, tmp_path):
    shutil.copyfile(STORES / f"{version}.sqlite", store_path())
    for name in ("works", "colleague's works"):
        check_works(catalogue.open_dataset(name))
    assert editing.undo_redo_labels("works") == ("correcting a specimen", "confirming 1 specimen")
    check_tuned(configs.find_config("Tuned"))
    assert load_ingredient_library().own["glass_powder"].density.value == 2500
    assert len(saved_mappings.SAVED_MAPPINGS.read()) == 4
    entry = entries.all_entries()[-4]
    adjusted = entries.design_of(entry)[0]
    assert (adjusted.spec.from_mix, adjusted.production.specified) == ("M1", 27)
    save_entries([entry], "SI", tmp_path / "saved.pdf", Progress())
    assert "M1" in pdf_text(tmp_path / "saved.pdf")


@pytest.mark.parametrize("version", schema_versions()[:-2])
def test_the_series_of_trials_in_a_store_open_and_go_on(version):
    shutil.copyfile(STORES / f"{version}.sqlite", store_path())
    series = {it.dataset: open_series(it.code) for it in saved_series()}
    for_class, within = series["concrete-yeh"], series["plant"]
    assert for_class.spec.concrete.designation == "C30/37 XC3"
    assert [it.order.moistures["sand"].moisture for it in for_class.trials] == [4, 4, 4]
    assert rounds.finding(for_class).design is not None
    assert within.bounds.ranges["cement"] == (300, 420) and len(within.known) >= 30
    assert "Calcined clay" in [item.label for item in within.inputs]
    assert len(rounds.finding(Lab().tested(within), 2).next_mixes) == 2


def test_a_study_file_of_each_version_opens():
    first, second = (import_study(STORES / f"study-{it + 1}.mixwright") for it in range(study_file.VERSION))
    check_study(first.dataset)
    assert first.config.params == {CS: {"alpha": 3}}
    check_works(second.dataset)
    check_tuned(second.config)


@pytest.mark.parametrize(
    ("change", "read"),
    [
        ("UPDATE saved SET content = '{\"model\": ' WHERE shelf = 'recipes'", configs.saved_configs),
        ("UPDATE saved SET content = '{\"model\": 7}' WHERE shelf = 'recipes'", configs.saved_configs),
        ("UPDATE saved SET content = '[]' WHERE shelf = 'ingredients'", load_ingredient_library),
        ("UPDATE trials SET content = '7'", lambda: trial_store.read("mpc")),
        ("UPDATE history SET facts = '{}'", entries.all_entries),
        ("UPDATE history SET content = '{}'", lambda: entries.design_of(entries.all_entries()[0])),
        ('UPDATE revisions SET provenance = \'{"ageless": "slump"}\'', catalogue.list_datasets),
        ("UPDATE revisions SET own_columns = '[7]'", lambda: catalogue.open_dataset("plant")),
    ],
)
def test_damaged_json_is_reported_and_left_as_it_is(change, read):
    shutil.copyfile(STORES / f"{schema_versions()[0]}.sqlite", store_path())
    with closing(sqlite3.connect(store_path())) as connection, connection:
        connection.execute(change)
    before = store_path().read_bytes()
    with pytest.raises(InputError) as raised:
        read()
    assert raised.value.message.name == "store_damaged" and store_path().read_bytes() == before
