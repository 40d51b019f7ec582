"""Designs with activator solutions and without cement."""

from dataclasses import replace

import pandas as pd
import pytest

from app.design.recommendation import reasons
from app.reports.batch_sheet import batch_sheet
from core.codes.concrete_class import ConcreteClass
from core.common.json_values import from_json, to_json
from core.datasets.checks import check
from core.design.result import Design
from core.design.specification import Infeasible, Limit
from core.materials.registry import get_material
from core.materials.schema import Output
from core.mixes.batch_weights import BatchOrder
from core.prediction.extrapolation import extrapolation_warnings
from tests.designs import STRENGTH, designed, trained
from tests.geopolymers import dataset_of, oven_cured
from tests.messages import refused, says


@pytest.fixture(scope="module")
def design():
    return designed(oven_cured(), {STRENGTH: Limit(low=35)}, {"hydroxide_molarity": 10.0})


def test_proposals_fill_a_cubic_metre_at_the_tested_ratios(design):
    masses = design.masses
    assert len(masses) > 5 and (design.mixes["#yield"] - 1).abs().max() <= 0.002
    assert (masses["sodium_silicate"] / masses["sodium_hydroxide"]).between(2.47, 2.53).all()
    binder = masses["fly_ash"] + masses["ggbs"]
    assert ((masses["sodium_silicate"] + masses["sodium_hydroxide"]) / binder).between(0.38, 0.5).all()
    water = 0.69 * masses["sodium_hydroxide"] + 0.56 * masses["sodium_silicate"]
    assert design.mixes["water_binder"].to_numpy() == pytest.approx(water / binder)


def test_a_design_says_what_it_assumes_and_leaves_out(design):
    notes = " ".join(design.notes)
    assert notes.count("44 % (assumed)") == 1 and says(notes, "curing_heat_left_out")
    stored = from_json(Design, to_json(design))
    assert any("assumed price" in line for line in reasons(stored, 0, "SI"))
    assert any(says(line, "weighed_with_water", "31") for line in batch_sheet(stored, 0, BatchOrder(1)).notes)


def test_limits_that_force_an_untested_ratio_are_named():
    limits = {"sodium_hydroxide": Limit(high=45), "sodium_silicate": Limit(low=130)}
    with pytest.raises(Infeasible, match="silicate solution / sodium hydroxide solution is"):
        designed(oven_cured(), limits, generations=2)


def test_a_class_for_portland_cement_is_refused():
    with refused("class_needs_concrete"):
        designed(oven_cured(), concrete=ConcreteClass(slump="S3"))


def test_an_untested_water_binder_is_outside_the_data():
    dataset = oven_cured()
    model, rows = trained(dataset).models[STRENGTH], dataset.rows
    wet = {key: rows[key].max() for key in ("sodium_hydroxide", "sodium_silicate")}
    mix = pd.DataFrame([rows.median().to_dict() | wet | {"fly_ash": rows["fly_ash"].min(), "ggbs": 40}])
    (warnings,) = extrapolation_warnings(dataset, model, mix, model.estimate(mix).distance)
    assert "Water / binder is outside" in warnings[0].text


def test_a_mix_without_extra_water_is_checked_as_a_whole_mix():
    found = {finding.key: finding for finding in check(oven_cured())}
    assert not found["mass"].skipped and not found["volume"].skipped


def test_a_custom_table_with_categories_is_designed_alike():
    source = oven_cured()
    masses = [item for item in source.inputs if item.is_mass]
    own = [
        replace(item, key=f"own_{item.key}", label=f"Own {item.key}", resembles=item.key) for item in masses
    ]
    material = get_material("custom").extended(own, [Output(key="bond", label="Bond", unit="MPa", low=0)])
    names = {item.resembles: item.key for item in own} | {STRENGTH: "bond"}
    found = designed(dataset_of(source.rows[list(names)].rename(columns=names), material), generations=3)
    hydroxide, silicate = found.masses["own_sodium_hydroxide"], found.masses["own_sodium_silicate"]
    binder = found.masses["own_fly_ash"] + found.masses["own_ggbs"]
    assert found.mixes["water_binder"].to_numpy() == pytest.approx(
        (0.64 * hydroxide + 0.56 * silicate) / binder
    )
    assert found.mixes["cost"].between(80, 130).all() and (found.mixes["#yield"] - 1).abs().max() <= 0.002
