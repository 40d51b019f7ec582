"""Trials teach what the data lacks, and correct only the mixes that they stand for."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from app.cli import run
from app.design.designs import compare_with
from app.design.mix_to_batch import typed_mix
from app.importing import read_mixes
from app.lab.calibrated import with_trials
from app.models.training import predictor_for
from app.predict.curves import CurveChoices, curve_lines
from app.predict.sheet import predict_sheet
from app.predict.trial_text import trial_summary
from app.trials.reading import read_trials
from core.common.errors import InputError
from core.common.progress import Progress
from core.explanation.shapley import explain_mix
from core.figures.waterfall import waterfall
from core.models.config import ModelConfig
from core.prediction.trial_screening import STANDS_FOR
from tests.designs import built_in, designer, plain_concrete
from tests.messages import says
from tests.small_data import CS, lab

CLAY = "Calcined clay:pozzolan"
PLAIN = {"cement": 380.0, "water": 175.0, "sand": 775.0, "coarse_aggregate": 1020.0, "age": 28.0}


def mixes(binders, share=0.0, k=0.0, level=1.0, water=175.0):
    binders = np.array(binders, float)
    rows = pd.DataFrame({"cement": (1 - share) * binders, "water": water, "sand": 1330 - binders - water})
    rows = rows.assign(coarse_aggregate=1020.0, age=28.0, **({CLAY: share * binders} if share else {}))
    return rows.assign(**{CS: level * 25 * (binders * (1 - share + k * share) / water - 0.5)})


@cache
def predictor(published=False):
    random = np.random.default_rng(0)
    rows = mixes(random.uniform(240, 480, 40), water=random.uniform(160, 190, 40))
    rows[CS] *= random.normal(1, 0.04, len(rows))
    return predictor_for(lab(rows, published=published), ModelConfig("gp"), Progress())


def calibrated(trials, published=False):
    return with_trials(predictor(published), trials, Progress())


def strength(of, mix):
    return of.predict(mix).results[CS].value


@pytest.mark.parametrize("k", [0.2, 1.4])
def test_a_new_addition_gets_its_k_value_and_leaves_other_mixes_alone(k):
    mine = calibrated(mixes([320, 380, 440], 0.25, k))
    (new,) = mine.trials.new_inputs
    assert new.k.low < k < new.k.high < new.k.low + 0.5 and not new.for_all
    other = mixes([350], 0.25, k).iloc[0]
    found = mine.predict(other.drop(CS).to_dict())
    result = found.results[CS]
    assert result.value == pytest.approx(other[CS], rel=0.04)
    assert not found.outside and result.model.trial_mixes == 3
    assert strength(mine, PLAIN) == strength(predictor(), PLAIN) and mine.models[CS].trial_mixes == 0


def test_without_a_control_mix_another_labs_data_gives_only_a_wide_k_value():
    trials = mixes([320, 380, 440], 0.25, 1.4)
    alone, controlled = (
        calibrated(rows, published=True).trials.new_inputs[0]
        for rows in (trials, pd.concat([trials, mixes([320, 380, 440])], ignore_index=True).fillna(0))
    )
    assert not alone.has_control and controlled.has_control
    assert controlled.k.high - controlled.k.low < 0.8 * (alone.k.high - alone.k.low)


def test_a_new_input_is_explained_and_is_outside_the_data_beyond_its_trials():
    trials = mixes([320, 380, 440], level=0.8).assign(recycled_aggregate=400.0, coarse_aggregate=620.0)
    mine, mix = calibrated(trials), PLAIN | {"recycled_aggregate": 400.0, "coarse_aggregate": 620.0}
    result = mine.predict(mix).results[CS]
    assert result.value == pytest.approx(0.8 * strength(mine, PLAIN), rel=0.04) and not result.outside
    explanation = explain_mix(result.model, result.mix, Progress())
    assert explanation.prediction == pytest.approx(result.value)
    assert explanation.contributions["recycled_aggregate"] < -5
    assert "Recycled aggregate" in waterfall(explanation, "SI", False).table.to_string()
    more = mine.predict(mix | {"recycled_aggregate": 900.0, "coarse_aggregate": 120.0}).results[CS]
    assert [it.key for it in more.outside] == ["recycled_aggregate"]
    assert more.sd / more.value > 1.5 * result.sd / result.value


@pytest.mark.parametrize(("answer", "of_plain"), [("all", 0.85), ("ingredient", 1.0)])
def test_a_new_cement_moves_the_mixes_that_its_trials_stand_for(answer, of_plain):
    trials = mixes([320, 380, 440], level=0.85).rename(columns={"cement": "New:cement"})
    mine, before = calibrated(trials.assign(cement=0.0, **{STANDS_FOR: answer})), strength(predictor(), PLAIN)
    assert strength(mine, PLAIN) == pytest.approx(of_plain * before, rel=0.025)
    assert strength(mine, PLAIN | {"cement": 0.0, "New:cement": 380.0}) == pytest.approx(
        0.85 * before, rel=0.025
    )


def test_air_entrained_trials_stand_for_all_mixes_by_the_rule_for_air():
    mine = calibrated(mixes([320, 380, 440], level=0.8 * np.exp(-0.05 * 4)).assign(air_content=6.0), True)
    assert strength(mine, PLAIN) == pytest.approx(0.8 * strength(predictor(True), PLAIN), rel=0.05)


def test_the_command_line_takes_the_answer(tmp_path, capsys):
    sheet = mixes([320, 380, 440], 0.1, 3.0, 0.7).rename(columns={CLAY: "Silica fume", "age": "Age (d)"})
    sheet.to_csv(tmp_path / "trials.csv", index=False)
    command = f"predict --data concrete-yeh --model ridge --trials {tmp_path / 'trials.csv'} --set"
    for answer, calibrates in (("ingredient", False), ("all", True)):
        assert (
            run([*command.split(), *(f"{key}={it}" for key, it in PLAIN.items()), "--trials-for", answer])
            == 0
        )
        out, notes = capsys.readouterr()
        assert ("calibrated to 3 trial mixes" in out) == calibrates and "k-value" in notes


def as_sheet(rows, names):
    return rows.rename(columns={"age": "Age (d)", **names}).to_csv(index=False)


@pytest.mark.parametrize(
    ("header", "key", "amount", "replaces"),
    [
        ("Calcined clay (kg/m3)", CLAY, 80.0, "cement"),
        ("Cement B (kg/m3)", "Cement B:cement", 300.0, "cement"),
        ("Recycled aggregate (%)", "Recycled aggregate:%", 50.0, ""),
    ],
)
def test_a_new_ingredient_is_the_same_in_trials_in_a_table_and_in_a_typed_mix(header, key, amount, replaces):
    rows = mixes([320, 380, 440], level=0.8).assign(**{key: amount})
    if replaces:
        rows[replaces] -= amount
    rows = pd.concat([rows, mixes([380])], ignore_index=True).fillna(0)
    dataset = predictor().dataset
    mine = calibrated(read_trials(as_sheet(rows, {key: header}), dataset)[0])
    typed = mine.predict(rows.drop(columns=CS).iloc[1].to_dict())
    assert typed.results[CS].value == pytest.approx(rows[CS][1], rel=0.04) and not typed.outside
    assert typed.results[CS].model.trial_mixes == 4 and key.split(":")[0][1:] in trial_summary(typed)[0]
    table = read_mixes(as_sheet(rows.iloc[:, ::-1], {key: header}), dataset, measured=False)
    found = predict_sheet(mine, table, Progress()).predicted
    assert found[f"{CS}_predicted"][1] == pytest.approx(typed.results[CS].value)


@pytest.mark.parametrize(
    ("usual", "other"), [("CEM I", "CEM II"), ("Type I", "Type IL"), ("Cement A", "Cement B")]
)
@pytest.mark.parametrize("controls", [[], [380]])
def test_a_second_cement_is_learned_as_a_new_ingredient(usual, other, controls):
    key, weaker = f"{other}:cement", mixes([320, 380, 440], level=0.8)
    rows = pd.concat([weaker.rename(columns={"cement": key}), mixes(controls)], ignore_index=True).fillna(0)
    mine = calibrated(read_trials(as_sheet(rows, {"cement": usual, key: other}), predictor().dataset)[0])
    assert [it.item.key for it in mine.trials.new_inputs] == [key]
    assert strength(mine, PLAIN | {"cement": 0.0, key: 380.0}) == pytest.approx(weaker[CS][1], rel=0.04)
    assert not controls or strength(mine, PLAIN) == pytest.approx(mixes([380])[CS][0], rel=0.04)


def test_the_effect_of_recycled_aggregate_is_stated_only_beside_a_control_mix():
    mix = PLAIN | {"recycled_aggregate": 450.0, "coarse_aggregate": 520.0}
    trials = mixes([320, 380, 440], level=0.8).assign(recycled_aggregate=450.0, coarse_aggregate=520.0)
    assert says(trial_summary(calibrated(trials, True).predict(mix))[0], "control_needed")
    mine = calibrated(pd.concat([trials, mixes([320, 380])], ignore_index=True).fillna(0), True)
    assert mine.trials.new_inputs[0].effect[1] == pytest.approx(-0.2, abs=0.04)
    assert says(trial_summary(mine.predict(mix))[0], "learned_effect", "450 kg/m³", "lower")


def test_a_cement_that_stands_for_all_concrete_is_not_averaged_with_the_former_one():
    sheet = as_sheet(mixes([320, 380, 440], level=0.85), {"cement": "New cement"})
    weaker = read_trials(sheet, predictor(True).dataset)[0].drop(columns="sheet_row")
    trials = pd.concat([mixes([300, 350, 400, 450]), weaker], ignore_index=True).fillna(0)
    unasked, answered = (calibrated(it, True) for it in (trials, trials.assign(**{STANDS_FOR: "all"})))
    former = mixes([380])[CS][0]
    assert not unasked.trials.new_inputs[0].for_all
    assert strength(unasked, PLAIN) == pytest.approx(former, rel=0.02)
    assert strength(answered, PLAIN) == pytest.approx(0.85 * former, rel=0.02)
    assert [it.trial for it in answered.trials.unused] == [0, 1, 2, 3]


def test_a_trial_is_not_drawn_as_a_test_of_the_same_mix_without_its_new_ingredient():
    trials = mixes([320, 380, 440], 0.25, 1.0).assign(**{STANDS_FOR: "all"})
    mine, mix = calibrated(trials), trials.drop(columns=[CS, STANDS_FOR]).iloc[1].to_dict()
    without = {key: value for key, value in mix.items() if key != CLAY}
    drawn = [
        curve_lines(mine.predict(it), CS, CurveChoices(against="water"))[0].measured for it in (mix, without)
    ]
    assert list(map(len, drawn)) == [1, 0]


def test_a_mix_with_added_ingredients_has_a_batch_sheet_and_is_not_compared_without_them():
    mix = PLAIN | {"cement": 300.0, CLAY: 80.0, "Recycled aggregate:%": 50.0}
    batch = typed_mix(predictor().predict(mix))
    assert batch.masses[CLAY] / batch.masses["cement"] == pytest.approx(80 / 300)
    assert "recycled aggregate 50 %" in " ".join(batch.cautions)
    design = plain_concrete()
    of_yeh = designer(built_in(), design.spec)
    with pytest.raises(InputError, match="calcined clay and recycled aggregate"):
        compare_with(design, of_yeh.problem, predictor(), mix)
