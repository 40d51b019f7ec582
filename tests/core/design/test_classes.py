"""Designs to a class: their limits, air and admixture, and the adjustment of a mix in production."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from app.design import text
from app.design.designs import design_mix
from app.design.recommendation import adjustment, reasons
from app.reports.batch_sheet import batch_sheet
from core.codes.concrete_class import ConcreteClass
from core.codes.margins import StrengthMargin
from core.common.json_values import from_json, to_json
from core.common.progress import Progress
from core.datasets.provenance import Provenance
from core.design.presets import presets
from core.design.problem import design_problem
from core.design.proportioning import DatasetProportioning
from core.design.result import Design
from core.design.specification import Infeasible, Limit, Objective
from core.mixes.batch_weights import BatchOrder
from core.mixes.ingredient_library import IngredientLibrary
from tests.core.design.plant import plant
from tests.core.design.test_categories import two_sands
from tests.core.design.test_optimiser import own_uhpc
from tests.designs import STRENGTH, built_in, designed, designer, specified, trained
from tests.messages import refused, says

YEH = replace(built_in(), provenance=Provenance(specimen="cylinder-150"))
# Typed apart from the product's tables: the largest ratio, the least binder and the least air.
EN = {
    "X0": (9, 0, 0),
    "XC2": (0.6, 280, 0),
    "XC4": (0.5, 300, 0),
    "XD3": (0.45, 320, 0),
    "XF2": (0.55, 300, 4),
}
ACI = {"F0": (9, 0, 0), "W2": (0.5, 0, 0), "F1": (0.55, 0, 3.5), "F3": (0.4, 0, 4.5)}
LEAST_STRENGTH = {"XC2": 25, "XC4": 30, "XD3": 35, "XF2": 25, "W2": 28, "F1": 24, "F3": 35}
CUBES = {20: 25, 25: 30, 30: 37, 35: 45, 40: 50, 45: 55}


@cache
def works(today=1.08):
    return plant(1, loads=400, today=today)


def to_class(dataset, designation, code="en206", **changes):
    return designed(dataset, rule=StrengthMargin(code), concrete=ConcreteClass(designation), **changes)


def adjusted(dataset, code, **changes):
    spec = specified(dataset, rule=StrengthMargin("en206"), from_mix=code, **changes)
    return design_mix(design_problem(dataset, spec, IngredientLibrary()), trained(dataset), Progress())


def test_every_limit_holds_when_recomputed_from_the_rounded_proposal():
    random, found = np.random.default_rng(0), 0
    for seed in range(18):
        dataset, code = (YEH, works().dataset, two_sands())[seed % 3], ("en206", "aci", "gb")[seed // 3 % 3]
        grade, table = (
            int(random.choice([20, 25, 30])),
            {"en206": EN, "aci": ACI, "gb": {"": (9, 0, 0)}}[code],
        )
        exposure = str(random.choice(list(table)))
        name = f"{grade} MPa" if code == "aci" else f"C{grade}"
        try:
            design = to_class(dataset, f"{name} {exposure}", code, seed=seed, generations=4)
        except Infeasible:
            continue
        found += 1
        mixes = design.mixes.reindex(columns=["cement", "fly_ash", "ggbs", "water"], fill_value=0)
        cement, ash, slag, water = mixes.to_numpy().T
        binder, (ratio, least, air) = cement + ash + slag, table[exposure]
        if code == "en206":
            binder = cement + 0.4 * np.minimum(ash, 0.33 * cement) + 0.6 * np.minimum(slag, cement)
        if code == "gb":
            least = np.select([water / binder <= end for end in (0.45, 0.5, 0.55)], [330, 320, 300], 280)
        assert (mixes % 1 == 0).all(axis=None) and (design.mixes["#air"] >= air).all()
        assert (water / binder <= ratio + 1e-9).all() and (binder >= least - 1e-9).all()
        assert exposure != "F3" or ((ash <= 0.25 * binder) & (ash + slag <= 0.5 * binder)).all()
        grade, on_cubes = max(grade, LEAST_STRENGTH.get(exposure, 0)), design.specimen == "cube-150"
        if on_cubes and code != "gb":
            grade = np.interp(grade, list(CUBES), list(CUBES.values()))
        rows = design.mixes[[item.key for item in dataset.inputs]]
        strength = trained(dataset).models[STRENGTH].predict(rows) / (1 if on_cubes or code != "gb" else 0.83)
        assert (strength >= grade + 3).all()
    assert found >= 12


def test_unknown_specimens_are_taken_for_cubes_and_both_figures_show():
    unknown, limits = replace(YEH, provenance=Provenance()), {STRENGTH: Limit(low=30)}
    design = designed(unknown, limits, rule=StrengthMargin("aci"), generations=2)
    assert design.requirements[0].required == pytest.approx(48.3) and says(design.cautions, "cubes_assumed")
    assert [row[3] for row in text.margin_rows(design, 0, "SI")[1]] == ["48.3", "38.3"]
    spec = specified(unknown, limits, rule=StrengthMargin("aci"), specimen="cylinder-150")
    assert designer(unknown, spec).evaluator.requirements[0].required == pytest.approx(38.3)


def test_air_is_never_searched_and_entrained_air_brings_its_admixture():
    dataset = works().dataset
    plain, frost = (to_class(dataset, name, generations=4) for name in ("C25/30", "C25/30 XF2"))
    assert set(plain.mixes["air_content"]) == {1.8} and not plain.mixes["air_entrainer"].any()
    assert frost.mixes["air_content"].nunique() == 1 and frost.mixes["air_content"][0] >= 5
    sheet = batch_sheet(frost, 0, BatchOrder(1))
    assert sheet.table.set_index("Ingredient").loc["Air entrainer", "Or by volume"] == "245 mL"
    assert "Target air 5." in sheet.summary
    assert plain.spec.rule.tests >= 15 and 1.5 < plain.spec.rule.deviation < 4
    with refused("objective_not_searched"):
        designed(dataset, goals={STRENGTH: Objective(True), "air_content": Objective(False)})


def test_without_air_or_slump_in_the_data_the_rules_of_thumb_apply():
    design = to_class(YEH, "4,500 psi F2 100 mm", "aci")
    mixes = design.mixes
    assert mixes[STRENGTH].tolist() == pytest.approx(0.8 * trained(YEH).models[STRENGTH].predict(mixes))
    assert "dose by trial" in batch_sheet(design, 0, BatchOrder(1)).text[1][-2]
    assert (mixes["water"] >= 186 * np.where(mixes["superplasticiser"] > 0, 0.7, 1)).all()
    no_admixture = to_class(YEH, "C20/25 S3", limits={"superplasticiser": Limit(high=0)})
    assert no_admixture.mixes["water"].min() >= 210.5


def test_a_dry_mix_has_the_admixture_that_tested_mixes_as_dry_had():
    rows = own_uhpc().rows.drop(columns="slump_flow")
    powders = ["cement", "silica_fume", "quartz_powder", "glass_powder"]
    ratio = rows["water"] / rows[powders].sum(axis=1)
    dose = 0.1 / ratio**2 * np.random.default_rng(0).uniform(0.8, 1.2, len(rows)) / 100
    dataset = replace(own_uhpc(), rows=rows.assign(superplasticiser=dose * rows[powders].sum(axis=1)))
    design = designed(dataset, {STRENGTH: Limit(low=130)})
    for _, mix in design.mixes.iterrows():
        similar = dose[(ratio - mix["water_binder"]).abs() < 0.015]
        assert mix["superplasticiser"] / mix[powders].sum() >= 0.99 * similar.quantile(0.1)
    assert len(design.peers(0)) and (design.peers(0)["steel_fibre"] > 0).all()


def test_the_winter_repair_has_borax_and_a_choice():
    mpc = built_in("mpc-demo")
    spec = replace(presets(DatasetProportioning.of(mpc, IngredientLibrary()))[0], generations=4)
    mixes = designer(mpc, spec).design(Progress()).mixes
    assert len(mixes) > 3 and mixes["borax_mgo_ratio"].min() >= 0.04


def test_a_class_out_of_reach_names_the_limit():
    with pytest.raises(Infeasible, match=r"Cement \+ k × addition is .* XA3"):
        to_class(YEH, "C35/45 XA3", limits={"cement": Limit(high=160)})
    with pytest.raises(Infeasible, match=r"too low.*Choose a lower class"):
        to_class(YEH, "C90/105")


def test_a_mix_with_strength_to_spare_loses_cement_and_still_passes():
    design = adjusted(works().dataset, "c30f", annual_volume=10_000)
    found, mix = adjustment(design, 0), design.mixes.iloc[0]
    assert found.binder_removed > 5 and works().mean(mix) >= found.required_mean
    assert "water" not in found.change and mix["#yield"] == pytest.approx(
        design.current["#yield"].iloc[0], abs=1e-3
    )
    prices = IngredientLibrary().factors("price")
    assert found.annual_cost_saved == pytest.approx(
        -10_000 * sum(prices[key] * kg for key, kg in found.change.items())
    )
    assert found.chance_of_failing_before < found.chance_of_failing_after < 5
    restored = from_json(Design, json.loads(json.dumps(to_json(design), allow_nan=False)))
    assert reasons(restored, 0, "US") == reasons(design, 0, "US")


def test_a_step_stops_at_the_leanest_mix_that_the_plant_makes():
    rows = works().dataset.rows
    leanest = (rows["water"] / (rows["cement"] + rows["fly_ash"])).groupby(rows["mix"]).median().max()
    design = adjusted(works().dataset, "C20", concrete=ConcreteClass("C12/15"))
    assert design.mixes["water_binder"][0] <= 1.03 * leanest  # the tolerance of batching


def test_a_mix_that_is_short_gets_more_binder():
    weak = works(0.8)
    design = adjusted(weak.dataset, "C30")
    found = adjustment(design, 0)
    assert found.binder_removed < 0 and weak.mean(design.mixes.iloc[0]) >= found.required_mean
    assert "short of its margin" in " ".join(reasons(design, 0, "SI"))
    with refused("unknown_mix"):
        adjusted(weak.dataset, "C31")
