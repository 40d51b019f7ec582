"""The cache of trained models."""

from dataclasses import replace

import pytest

from app.models import training
from core.common.progress import Progress
from core.learners import registry
from core.models.config import ModelConfig
from dao import model_cache
from tests.messages import refused
from tests.small_data import CS, lab, lab_rows

RIDGE = ModelConfig("ridge")


def identity(dataset, config=RIDGE):
    return training.predictor_for(dataset, config, Progress()).models[CS].identity


def test_a_model_is_trained_again_only_when_its_data_or_settings_change():
    rows = lab_rows()
    assert not training.is_trained(lab(rows), RIDGE)
    first = identity(lab(rows))
    assert training.is_trained(lab(rows), RIDGE)
    assert identity(lab(rows, name="renamed")) == first
    others = [
        identity(lab(rows.assign(**{CS: rows[CS] + (rows.index == 3)}))),
        identity(lab(rows, published=True)),
        identity(lab(rows), replace(RIDGE, seed=1)),
        identity(lab(rows), replace(RIDGE, params={CS: {"alpha": 9.0}})),
    ]
    assert len({first, *others}) == 5


def test_other_code_finds_neither_the_model_nor_what_was_computed_from_it(monkeypatch):
    first = identity(lab())
    model_cache.save("scores", [1.0])
    monkeypatch.setattr(model_cache, "_CODE", "after an update")
    assert not training.is_trained(lab(), RIDGE)
    assert identity(lab()) != first
    assert model_cache.load("scores") is None


@pytest.mark.parametrize("damage", [lambda data: data[:200], lambda data: data[:-90] + b"?" + data[-89:]])
def test_a_damaged_entry_is_trained_again(home, damage):
    first = identity(lab())
    (entry,) = (home / "models").iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert identity(lab()) != first


def test_a_cache_that_cannot_be_written_costs_only_time(home):
    (home / "models").write_text("in the way")
    assert identity(lab()) != identity(lab())


def test_the_cache_stays_within_its_limit(home, monkeypatch):
    monkeypatch.setattr(model_cache, "LIMIT", 2500)
    for number in range(5):
        model_cache.save(number, bytes(1000))
    assert len(list((home / "models").iterdir())) == 2
    assert model_cache.holds(4)


def test_an_output_with_too_few_tests_is_named_and_the_rest_predicted():
    rows = lab_rows()
    rows.loc[:3, "slump"] = [80.0, 80.0, 120.0, 120.0]
    predictor = training.predictor_for(lab(rows), RIDGE, Progress())
    assert list(predictor.models) == [CS]
    assert "slump for 2 different mixes" in predictor.skipped["slump"]


def test_a_library_that_does_not_load_disables_its_models_only(monkeypatch):
    monkeypatch.setitem(
        registry.LEARNERS, "ridge", replace(registry.LEARNERS["ridge"], libraries=("no_omp",))
    )
    with refused("learner_unavailable", "Ridge", "no_omp"):
        identity(lab())
    assert identity(lab(), ModelConfig("lasso"))


def test_training_writes_nothing_in_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert identity(lab(), ModelConfig("catboost", params={CS: {"iterations": 5}}))
    assert not list(tmp_path.iterdir())


def test_the_model_of_a_datasets_former_rows_is_deleted():
    rows = lab_rows()
    before, other, after = lab(rows[:-2]), lab(rows[:-4], name="other"), lab(rows)
    for dataset in (before, other, after):
        identity(dataset)
    assert [training.is_trained(it, RIDGE) for it in (before, other, after)] == [False, True, True]
