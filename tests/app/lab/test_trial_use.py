"""A trial result counts once, and only for what it shows."""

import json

import pandas as pd
import pytest

from app.cli import run
from app.datasets.catalogue import add_dataset, open_dataset
from app.lab import starting_point, trials
from app.lab.calibrated import with_trials
from app.models.training import predictor_for
from app.trials.reading import read_trials
from core.codes.specimen_conversion import converted
from core.common.progress import Progress
from core.models.config import ModelConfig
from tests.messages import says
from tests.plant_data import plant_data
from tests.table_files import read_dataset

CS = "compressive_strength"
MIX = {"cement": 350.0, "water": 180.0, "sand": 800.0, "coarse_aggregate": 1000.0}
SHEET = pd.DataFrame(
    {
        "Cement": [300, 350, 420],
        "Water": 185,
        "Coarse aggregate": [1030, 1000, 980],
        "Sand": [800, 780, 740],
        "Age": 28,
        "Strength": [21.0, 26.0, 33.0],
    }
)


@pytest.fixture
def predict(tmp_path, capsys):
    """The JSON result for MIX and the notes, with a sheet or a file as the trials."""

    def run_it(sheet=None, data="concrete-yeh"):
        command = ["predict", "--data", data, "--model", "ridge", "--json"]
        if isinstance(sheet, pd.DataFrame):
            sheet.to_csv(sheet := tmp_path / "trials.csv", index=False)
        command += ["--trials", str(sheet)] if sheet else []
        assert run([*command, "--set", *(f"{key}={value}" for key, value in MIX.items())]) == 0
        out, err = capsys.readouterr()
        return json.loads(out)["results"][CS], err

    return run_it


def load(sheet, dataset=None):
    dataset = dataset or open_dataset("concrete-yeh")
    return trials.add_trials(dataset, read_trials(sheet.to_csv(index=False), dataset)[0])


def stored():
    return trials.stored_trials(open_dataset("concrete-yeh"))


@pytest.mark.parametrize(
    ("header", "usual", "other", "named"),
    [
        ("Silica fume", 0, 35, "silica fume"),
        ("Curing temperature (C)", 23, 4, "curing temperature"),
        ("Curing", "Water tank, 20 °C", "on site, cold", "curing"),
        ("Curing method", "standard", "water 60 C", "curing method"),
        ("Recycled aggregate", 0, 100, "recycled aggregate"),
        ("Rubber (kg/m3)", 0, 60, "rubber"),
    ],
)
def test_a_trial_with_an_input_that_the_data_lacks_moves_no_mix_without_it(
    predict, header, usual, other, named
):
    sheet = pd.concat([SHEET, SHEET[1:2].assign(Strength=38)]).assign(**{header: [usual] * 3 + [other]})
    found, notes = predict(sheet)
    assert found == predict(SHEET)[0]
    assert f"this {named}" in notes and "set aside" not in notes


def test_a_second_sand_in_every_trial_is_one_of_the_labs_materials(predict):
    found, _ = predict(SHEET.assign(**{"Sand": SHEET["Sand"] - 300, "Crushed sand": 300}))
    assert found["predicted"] == pytest.approx(predict(SHEET)[0]["predicted"])


def test_an_age_that_the_data_lacks_is_not_taken_for_weak_materials(predict):
    add_dataset(plant_data(count=40).only(pd.RangeIndex(1, 40, 2)))
    found, notes = predict(SHEET.assign(Age=3), "plant")
    assert found["trial_mixes"] == 0 and "age 3" in notes


def test_a_typing_error_is_questioned_and_moves_nothing(predict):
    found, notes = predict(SHEET.assign(Strength=[21, 2.6, 33]))
    assert found == predict(SHEET.drop(index=1))[0]
    assert "2.6 MPa" in notes


def test_one_wrong_digit_is_questioned_and_moves_nothing(predict):
    found, notes = predict(SHEET.assign(Strength=[21, 56, 33]))
    assert found == predict(SHEET.drop(index=1))[0]
    assert "is 56 MPa right?" in notes


def test_the_curing_of_three_trials_is_read_though_its_words_hardly_repeat(predict):
    found, notes = predict(SHEET.assign(Curing=["water", "water", "steam"]))
    assert found == predict(SHEET[:2])[0]
    assert says(notes, "learned_from_trials", "curing")


def test_results_in_the_dataset_count_once(predict):
    dataset = add_dataset(plant_data(count=30))
    found, notes = predict(dataset.rows, "plant")
    assert found == predict(None, "plant")[0]
    assert "counts once" in notes


def test_a_new_trial_does_not_narrow_the_interval_of_the_labs_own_data(predict):
    add_dataset(plant_data(count=30))
    before, _ = predict(None, "plant")
    after, _ = predict(pd.DataFrame([MIX | {"age": 28, CS: round(before["predicted"], 1)}]), "plant")
    assert after["trial_mixes"] == 1
    assert after["high"] - after["low"] > 0.98 * (before["high"] - before["low"])


def test_cubes_are_converted_for_a_model_of_cylinders(predict):
    cubes = [converted(value, "cylinder-150", "cube-150") for value in SHEET["Strength"]]
    found, notes = predict(SHEET.drop(columns="Strength").assign(**{"Cube strength": cubes}))
    plain, plain_notes = predict(SHEET)
    assert found["predicted"] == pytest.approx(plain["predicted"])
    assert found["specimen"] == "cylinder-150"
    assert "150 mm cubes were converted to 150 mm cylinders" in notes
    assert says(plain_notes, "trial_specimen_assumed", "150 mm cylinders")


@pytest.mark.parametrize(
    ("first", "said"),
    [
        (SHEET.assign(Strength=[21, 29, 33]), "Replaced 29 MPa by 26 MPa."),
        (SHEET.assign(Cement=[300, 380, 420]), "Corrected the mix that gave 26 MPa."),
        (SHEET.assign(Strength=SHEET["Strength"] * 2), "Replaced 42 MPa by 21 MPa."),
    ],
)
def test_a_corrected_sheet_replaces_what_it_corrects(first, said):
    load(first)
    assert load(SHEET).startswith(said)
    assert sorted(stored()[["cement", CS]].to_numpy().tolist()) == [[300, 21], [350, 26], [420, 33]]


def test_a_second_batch_of_the_same_mixes_is_kept_beside_the_first():
    load(SHEET)
    assert "repeat tests" in load(SHEET.assign(Strength=[22, 25, 35]))
    assert len(stored()) == 6


def test_a_small_table_becomes_the_trials_of_published_data_and_still_counts_once():
    rows = plant_data(count=16).rows.rename(columns={"sand": "Natural sand"})
    rows = rows.assign(**{"Natural sand": rows["Natural sand"] - 300, "Crushed sand": 300})
    own = read_dataset(rows.to_csv(index=False), "concrete")
    assert starting_point.starting_point(own).name == "concrete-yeh"
    assert starting_point.store_as_trials(own) == "Added 16 trial results."
    for dataset, mixes in ((open_dataset("concrete-yeh"), 8), (own, 0)):
        predictor = predictor_for(dataset, ModelConfig("ridge"), Progress())
        predictor = with_trials(predictor, trials.stored_trials(dataset), Progress())
        assert predictor.models[CS].trial_mixes == mixes


def test_what_is_offered_depends_on_the_table():
    assert starting_point.starting_point(plant_data(silica_fume=20.0)).name == "concrete-world"
    assert starting_point.starting_point(plant_data(count=200)) is None
    assert starting_point.starting_point(open_dataset("concrete-yeh")) is None


def test_the_reference_cases(predict, shared):
    cases = shared / "cases" / "own-results"
    found, notes = predict(cases / "trials-silica-fume.csv")
    assert found == predict()[0] and "silica fume" in notes
    found, notes = predict(cases / "trials-one-typo.csv")
    assert found["predicted"] < 45 and "320" in notes
    yeh = open_dataset("concrete-yeh")
    for name in ("trials-one-typo.csv", "trials-corrected.csv"):
        trials.add_trials(yeh, read_trials(cases / name, yeh)[0])
    assert sorted(stored()[CS]) == [19.7, 32, 33.1]
    own = read_dataset(cases / "mpc-lab15.xlsx", "mpc")
    predictor = predictor_for(own, ModelConfig("ridge"), Progress())
    rows = read_trials(cases / "mpc-lab15.xlsx", own)[0]
    assert with_trials(predictor, rows, Progress()).models == predictor.models
