"""Trial results."""

import io
import json

import pandas as pd
import pytest

from app.cli import run
from app.datasets.catalogue import open_dataset
from app.lab import trials
from app.trials.reading import read_trials
from core.datasets.provenance import DEMO_MARK
from tests.messages import refused, says

CS = "compressive_strength"
HEADER = "Cement,Water,Coarse aggregate,Sand,Age (d),Compressive strength (MPa)\n"
WEAK = HEADER + "300,185,1030,800,28,19\n350,185,1000,780,28,24\n420,185,980,740,28,31\n"
PREDICT = ["predict", "--data", "concrete-yeh", "--model", "lightgbm", "--json"]
PREDICT += ["--set", "cement=380", "water=185", "coarse_aggregate=990", "sand=760"]


def test_trials_correct_the_prediction_and_say_so(tmp_path, capsys):
    (tmp_path / "trials.csv").write_text(WEAK)
    found = []
    for more in ([], ["--trials", str(tmp_path / "trials.csv")]):
        assert run([*PREDICT, *more]) == 0
        out, err = capsys.readouterr()
        found.append(json.loads(out)["results"][CS])
    assert "compressive strength to 3 trial mixes" in err
    assert 24 < found[1]["predicted"] < found[0]["predicted"] - 4
    assert found[1]["holds_for"] == "your materials"


def test_a_calibrated_demo_is_still_a_demo(tmp_path, capsys):
    (tmp_path / "trials.csv").write_text("M/P,W/C,Age (d),Compressive strength (MPa)\n4,0.14,28,60\n")
    command = ["predict", "--data", "mpc-demo", "--model", "ridge", "--trials", str(tmp_path / "trials.csv")]
    assert run([*command, "--set", "mgo_phosphate_ratio=4", "water_binder_ratio=0.15"]) == 0
    out = capsys.readouterr().out
    assert DEMO_MARK in out
    assert "calibrated to 1 trial mix" in out


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (WEAK + "-5,185,980,740,28,31\n", ["bad_row", "row 5"]),
        (HEADER + "300,185,1030,800,28,\n", ["no_measured_results", "compressive strength"]),
        (HEADER + "300,185,1030,800,28,19\n" * 501, ["too_many_trials", "500"]),
    ],
    ids=["impossible", "untested", "many"],
)
def test_a_bad_sheet_of_trials_is_refused(text, cause):
    with refused(*cause):
        read_trials(text, open_dataset("concrete-yeh"))


def test_trials_without_units_are_read_as_a_sheet_of_mixes_is_for_a_user_of_us_units():
    text = f"cement,water,coarse_aggregate,sand,age,{CS}\n"
    text += "506,312,1736,1348,28,2800\n590,312,1686,1315,28,3500\n708,312,1652,1247,28,4500\n"
    rows, _ = read_trials(text, open_dataset("concrete-yeh"), "US")
    assert rows["cement"].tolist() == pytest.approx([300, 350, 420], abs=0.5)
    assert rows[CS].tolist() == pytest.approx([19.3, 24.1, 31.0], abs=0.1)


def test_a_sheet_loaded_again_adds_only_its_new_results():
    yeh = open_dataset("concrete-yeh")
    longer = WEAK + "300,185,1030,800,90,25\n"
    said = [trials.add_trials(yeh, read_trials(text, yeh)[0]) for text in (WEAK, longer, longer)]
    assert said == ["Added 3 trial results.", "Added 1 trial result.", "Those results are stored already."]
    stored = trials.stored_trials(yeh)
    trials.remove_trials(stored.index[:1].tolist())
    assert trials.stored_trials(yeh)[CS].tolist() == [24, 31, 25]
    assert trials.stored_trials(open_dataset("frost-demo")).empty


@pytest.mark.parametrize(
    "command", [["evaluate", "--test"], ["predict", "--set", "cement=350", "water=180", "--trials"]]
)
def test_simulated_results_neither_test_nor_calibrate_a_measured_model(tmp_path, capsys, command):
    pd.read_csv(io.StringIO(WEAK)).assign(note=DEMO_MARK).to_csv(tmp_path / "demo.csv", index=False)
    assert run([*command, str(tmp_path / "demo.csv"), "--data", "concrete-yeh", "--model", "ridge"]) == 2
    assert says(
        capsys.readouterr().err, "simulated_test_data" if "evaluate" in command else "simulated_trials"
    )
