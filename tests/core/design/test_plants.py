"""Designs from a plant's own records: few mixes, results that cannot be predicted, and its own names."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from app.datasets.quality_settings import remember_settings
from app.design.class_check import check_class
from app.design.designs import checked_problem
from app.design.recommendation import proportion_rows
from core.codes.class_requirements import code_for
from core.codes.concrete_class import ConcreteClass
from core.codes.margins import StrengthMargin
from core.datasets.usual_mixes import mixes_by_code
from core.design.production import production_mix
from core.design.specification import Objective
from core.quality.settings import QualitySettings
from tests.core.design.plant import plant
from tests.core.design.test_classes import adjusted, to_class, works
from tests.designs import STRENGTH, specified, trained
from tests.messages import refused

SIX = ["C20", "C25", "C30", "C35", "C25F", "C30A"]


@cache
def six_mix_plant():
    truth = plant(0)
    rows = truth.dataset.rows
    return replace(truth, dataset=replace(truth.dataset, rows=rows[rows["mix"].isin(SIX)]))


@cache
def with_random(key):
    rows = works().dataset.rows
    return replace(
        works().dataset, rows=rows.assign(**{key: np.random.default_rng(0).normal(120, 10, len(rows))})
    )


def test_a_plant_with_six_mixes_gets_a_new_mix_that_predict_passes_too():
    design = to_class(six_mix_plant().dataset, "C25/30")
    best, (strength,) = design.ranked.index[0], design.requirements
    assert design.mixes[strength.column("margin")][best] > 0.5
    assert six_mix_plant().mean(design.mixes.loc[best]) >= strength.required
    assert check_class(trained(six_mix_plant().dataset).predict(design.mix(best)), design.spec).met


def test_a_plant_with_six_mixes_can_adjust_one():
    design = adjusted(six_mix_plant().dataset, "C30")
    assert design.mixes["#removed"][0] > 0
    assert six_mix_plant().mean(design.mixes.loc[0]) >= design.requirements[0].required


def test_a_slump_that_cannot_be_predicted_is_not_called_met():
    design = to_class(with_random("slump"), "C25/30 S3")
    assert [it.key for it in design.requirements] == [STRENGTH]
    assert design.unchecked.count("the slump") == 1 and design.mixes["slump"].isna().all()
    with refused("limit_without_skill"):
        to_class(with_random("slump"), "C25/30 S5")
    with refused("model_without_skill"):
        to_class(with_random("slump"), "C25/30", goals={"slump": Objective(True)})


def test_a_strength_that_cannot_be_predicted_is_refused():
    with refused("model_without_skill", "compressive strength"):
        to_class(with_random(STRENGTH), "C25/30")


def test_an_adjustment_lists_its_slump_class_as_unchecked():
    assert "the slump" in adjusted(works().dataset, "C30", concrete=ConcreteClass("C30/37 S3")).unchecked


def test_an_adjustment_takes_the_strength_that_quality_remembers():
    dataset = works().dataset
    spec = specified(dataset, rule=StrengthMargin("en206"), from_mix="C30")
    for age, cube in ((28, 45), (56, 37)):
        remember_settings(dataset.name, QualitySettings(age=age, specified={"C30": 45.0}))
        assert checked_problem(dataset, spec).basis.production.specified == cube


def test_predict_and_design_start_from_the_same_mix():
    dataset = plant(2).dataset
    usual, produced = mixes_by_code(dataset)["C30"], production_mix(dataset, "C30", QualitySettings()).mix
    assert produced == pytest.approx(usual, abs=0.55)


@pytest.mark.parametrize(
    ("header", "label"),
    [("water reducer (kg/m3)", "Water reducer"), ("high-range water reducer", "Superplasticiser")],
)
def test_a_sheet_names_the_admixture_and_the_sand_as_the_plant_does(header, label):
    columns = ((header, "superplasticiser", "", False), ("natural_sand", "sand", "", False))
    dataset = replace(works().dataset, provenance=replace(works().dataset.provenance, columns=columns))
    design = adjusted(dataset, "C30")
    assert {label, "Natural sand"} <= {row[0] for row in proportion_rows(design, 0, "SI")[1]}
    assert design.quantities["superplasticiser"].label == label


@pytest.mark.parametrize(
    ("typed", "known"),
    [("C33/41", ["class_in_no_code", "C32/40, C35/45"]), ("C30/37 XZ9", ["class_in_no_code", "XC1, XC2"])],
)
def test_an_unknown_class_without_a_code_lists_the_known_ones(typed, known):
    with refused(*known):
        code_for(typed, ())
