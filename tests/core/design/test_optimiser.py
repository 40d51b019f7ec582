import json
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from core.codes.margins import StrengthMargin
from core.common.json_values import from_json, to_json
from core.common.progress import Progress
from core.datasets.dataset import Dataset
from core.datasets.provenance import Provenance
from core.design.abrams_check import AbramsRegression
from core.design.design_rules import design_rules
from core.design.neighbours import Neighbourhood, repeat_scatter
from core.design.presets import initial_specification, presets
from core.design.problem import design_problem
from core.design.proportioning import DatasetProportioning
from core.design.result import Design
from core.design.specification import Infeasible, Limit, Objective
from core.materials.registry import all_materials, get_material
from core.materials.schema import Input, Output
from core.mixes.ingredient_library import IngredientLibrary
from core.mixes.ingredients import Ingredient, Price, SourcedValue, absolute_volume, defaults, mass_keys
from core.prediction.extrapolation import extrapolation_warnings
from tests.designs import (
    STRENGTH,
    built_in,
    designed,
    designer,
    plain_concrete,
    plain_mpc,
    specified,
    trained,
)
from tests.messages import refused, says

YEH = built_in()
OWN = replace(YEH, provenance=Provenance(specimen="cylinder-150"))  # as if they were the user's own tests


def inputs_of(design):
    return design.mixes[[item.key for item in design.inputs]]


def inside(dataset, rows):
    models = trained(dataset).models.values()
    return not any(
        any(extrapolation_warnings(dataset, model, rows, model.estimate(rows).distance)) for model in models
    )


@cache
def own_uhpc(mixes=150):
    """Simulated UHPC mixes. Quartz powder has no price, and glass powder no density."""
    random = np.random.default_rng(0)
    ranges = {
        "cement": (600, 950),
        "silica_fume": (100, 250),
        "water": (150, 220),
        "superplasticiser": (15, 45),
    }
    rows = pd.DataFrame({key: random.uniform(*ends, mixes) for key, ends in ranges.items()})
    for key, dose in {"quartz_powder": 200, "glass_powder": 100, "steel_fibre": 160}.items():
        rows[key] = dose * random.uniform(0.5, 1, mixes) * (random.random(mixes) < 0.4)
    rows["sand"] = 2648 * (
        0.98 - absolute_volume(rows, densities=defaults("density") | {"glass_powder": 2500})
    )
    rows["fibre_length"] = np.where(rows["steel_fibre"] > 0, random.choice([13.0, 20.0], mixes), np.nan)
    ratio = rows["water"] / (rows["cement"] + rows["silica_fume"])
    rows[STRENGTH] = 220 - 450 * ratio + 0.1 * rows["steel_fibre"] + random.normal(0, 3, mixes)
    rows["flexural_strength"] = 12 + 0.1 * rows["steel_fibre"] + random.normal(0, 1, mixes)
    rows["slump_flow"] = 900 * ratio + 2 * rows["superplasticiser"] + random.normal(0, 3, mixes)
    return Dataset(name="lab", material=get_material("uhpc"), rows=rows, provenance=Provenance())


def test_every_proposal_meets_every_limit_after_rounding():
    limits = {
        STRENGTH: Limit(low=28),
        f"{STRENGTH}@7": Limit(low=15),
        "ggbs": Limit(high=0),
        "cement": Limit(250.4, 420),
        "superplasticiser": Limit(7.25, 7.25),
        "water_binder": Limit(0.36, 0.45),
        "binder": Limit(high=500),
        "total_mass": Limit(2300, 2420),
        "fly_ash_share": Limit(10, 30),
    }
    design = designed(OWN, limits, air=3, rule=StrengthMargin("eurocode"), chance=60, generations=15)
    rows, model = inputs_of(design), trained(OWN).models[STRENGTH]
    masses, binder = rows[mass_keys(YEH.inputs)], rows["cement"] + rows["fly_ash"]
    assert len(rows) > 1
    assert (masses.drop(columns="superplasticiser") % 1 == 0).all(axis=None)
    assert (
        (rows["ggbs"] == 0).all() and (rows["superplasticiser"] == 7.25).all() and (rows["age"] == 28).all()
    )
    assert rows["cement"].between(250.4, 420).all() and (binder <= 500).all()
    assert (rows["water"] / binder).between(0.36, 0.45).all()
    assert (rows["fly_ash"] / binder).between(0.1, 0.3).all()
    assert masses.sum(axis=1).between(2300, 2420).all()
    assert absolute_volume(masses, 3).between(0.995, 1.005).all()
    assert (model.predict(rows) > 36).all() and (model.predict(rows.assign(age=7)) > 23).all()
    assert (design.mixes[[f"{STRENGTH}#chance", f"{STRENGTH}@7#chance"]] >= 60 - 1e-6).all(axis=None)
    assert inside(YEH, rows)
    assert design.mixes["cost"].tolist() == pytest.approx(
        masses @ pd.Series(defaults("price"))[masses.columns]
    )


def test_an_exact_water_binder_ratio_is_met():
    rows = inputs_of(designed(YEH, {"water_binder": Limit(0.5, 0.5)}))
    assert (2 * rows["water"] == rows[["cement", "ggbs", "fly_ash"]].sum(axis=1)).all()


def test_with_own_tests_a_margin_for_the_error_stays_apart_from_the_plants():
    design = designed(OWN, {STRENGTH: Limit(low=30)}, rule=StrengthMargin("aci", 3))
    figure, sd = design.mixes[f"{STRENGTH}#law"], design.mixes[f"{STRENGTH}#sd"]
    assert design.requirements[0].required == pytest.approx(34.02) and not design.first_trial
    assert (figure - norm.ppf(0.8) * sd >= 34.02 - 1e-6).all() and (sd > 2).all()
    assert design.mixes[f"{STRENGTH}#chance"].tolist() == pytest.approx(100 * norm.cdf((figure - 34.02) / sd))


def test_a_confidence_that_no_mix_reaches_is_explained():
    with pytest.raises(Infeasible, match=r"prediction alone meets it.*Trial mixes"):
        designed(OWN, {STRENGTH: Limit(low=62)}, chance=99)


def test_the_regression_ignores_a_local_bump_and_is_not_used_where_it_fits_poorly():
    rows = own_uhpc().rows
    ratio = rows["water"] / (rows["cement"] + rows["silica_fume"])
    abrams = 250 * np.exp(-3 * ratio) + np.random.default_rng(0).normal(0, 3, len(rows))
    lucky = rows["cement"].between(700, 725)
    for results, credible in ((abrams + 25 * lucky, True), (100 + 60 * np.sin(rows["cement"] / 30), False)):
        dataset = replace(own_uhpc(), rows=rows.iloc[:, :-2].assign(**{STRENGTH: results}))
        model = trained(dataset).models[STRENGTH]
        predicted = model.predict(rows[lucky])
        excess = (predicted - AbramsRegression(model).predict(rows[lucky], predicted)).mean()
        assert excess > 10 if credible else excess == 0


def test_repeat_scatter_is_measured_and_copies_do_not_count_as_repeats():
    rows = own_uhpc().rows
    again = rows.assign(
        **{STRENGTH: rows[STRENGTH] * np.random.default_rng(1).normal(1, 0.03 * 2**0.5, len(rows))}
    )
    repeated, copied = (
        replace(own_uhpc(), rows=pd.concat([rows, it], ignore_index=True)) for it in (again, rows)
    )
    assert repeat_scatter(repeated, STRENGTH) == pytest.approx(0.03, abs=0.006)
    assert repeat_scatter(copied, STRENGTH) == 0


def test_the_same_seed_gives_the_same_answer():
    again, other = (designed(YEH, {STRENGTH: Limit(low=35)}, seed=seed) for seed in (0, 1))
    assert to_json(again) == to_json(plain_concrete())
    assert not other.mixes.equals(again.mixes)


def test_weights_rerank_without_a_search():
    design = plain_concrete()
    for key, best in (("cost", "min"), (STRENGTH, "max")):
        ranked = design.weighted({name: float(name == key) for name in design.goals}).ranked
        assert ranked[key].iloc[0] == design.mixes[key].agg(best)


@pytest.mark.parametrize("make", [plain_concrete, plain_mpc])
def test_a_design_survives_as_plain_values(make):
    restored = from_json(Design, json.loads(json.dumps(to_json(make()), allow_nan=False)))
    pd.testing.assert_frame_equal(restored.ranked, make().ranked, check_dtype=False)
    assert (restored.spec, restored.quantities) == (make().spec, make().quantities)
    assert restored.ingredients == make().ingredients


def test_without_a_slump_water_and_admixture_follow_one_similar_mix():
    cautions = designed(OWN, {STRENGTH: Limit(low=35)}).cautions
    assert says(cautions, "workability_not_in_data") and says(cautions[0], "confirm_by_trial")
    rows = pd.DataFrame(
        {"cement": 350.0, "water": [200.0, 190, 180, 170, 160], "superplasticiser": [0.0, 2, 4, 6, 8]}
    )
    rows = rows.assign(**{STRENGTH: 300 - rows["water"]})
    dataset = Dataset(name="pastes", material=YEH.material, rows=rows, provenance=Provenance())
    near = Neighbourhood(design_problem(dataset, specified(dataset), IngredientLibrary()))
    candidates = pd.DataFrame(
        {"cement": 350.0, "water": [180, 185, 160, 220], "superplasticiser": [4, 5, 0, 4]}
    )
    amounts = candidates[near.liquids].to_numpy(float)
    assert (near.liquid_deviation(near.points(candidates), amounts, np.array([1, 0.1])) > 0).tolist() == [
        False,
        False,
        True,
        True,
    ]


def test_a_measured_flow_is_limited_by_default():
    design = designed(own_uhpc())
    least = design.spec.limits["slump_flow"].low
    assert least == pytest.approx(own_uhpc().rows["slump_flow"].quantile(0.25), abs=5)
    assert design.mixes["slump_flow"].min() >= least
    assert "Workability" not in " ".join(design.cautions)
    unlimited = designed(own_uhpc(), {"slump_flow": Limit()}, generations=2)
    assert says(unlimited.cautions, "workability_unlimited")


def test_a_missing_factor_leaves_an_optional_ingredient_out_until_it_is_given():
    problem = design_problem(own_uhpc(), specified(own_uhpc()), IngredientLibrary())
    assert (problem.fixed["quartz_powder"], problem.fixed["glass_powder"]) == (0, 0)
    assert "These are left out until they have a price and GWP: Quartz powder." in problem.notes
    priced = IngredientLibrary().with_ingredient(
        replace(IngredientLibrary().get("quartz_powder"), price=Price(0.2, ""), gwp=SourcedValue(0.1, ""))
    )
    assert "quartz_powder" in [
        it.key for it in design_problem(own_uhpc(), specified(own_uhpc()), priced).variables
    ]


def test_a_missing_factor_of_an_essential_ingredient_switches_its_objective_off():
    library = IngredientLibrary().with_ingredient(replace(IngredientLibrary().get("cement"), price=None))
    design = designed(YEH, library=library, generations=2)
    assert design.goals == (STRENGTH, "gwp") and design.mixes["cost"].isna().all()
    assert says(design.notes, "objective_switched_off", "Cost", "price", "Cement")
    with refused("cannot_be_limited", "Cost"):
        design_problem(YEH, specified(YEH, {"cost": Limit(high=90)}), library)
    with refused("ingredient_figure_missing", "density", "Glass powder"):
        design_problem(
            own_uhpc(), specified(own_uhpc(), {"glass_powder": Limit(low=60)}), IngredientLibrary()
        )


def test_fibre_is_never_added_without_its_geometry():
    goals = {"flexural_strength": Objective(True), "cost": Objective(False)}
    assert designed(own_uhpc(), goals=goals).mixes["steel_fibre"].min() >= 80
    lifted = {"steel_fibre": Limit()}
    mixes = designed(own_uhpc(), lifted, {"fibre_length": 20.0}, goals=goals).mixes
    fibred = mixes["steel_fibre"] > 0
    assert fibred.any() and (mixes["fibre_length"][fibred] == 20).all()
    assert not fibred.all() and mixes["fibre_length"][~fibred].isna().all()
    assert mixes["steel_fibre"][fibred].min() >= 80  # no trace: the tested doses start there
    blank = {"fibre_length": None}
    assert (
        design_problem(own_uhpc(), specified(own_uhpc(), lifted, blank), IngredientLibrary()).fixed[
            "steel_fibre"
        ]
        == 0
    )
    with refused("property_needed", "Fibre length"):
        design_problem(
            own_uhpc(), specified(own_uhpc(), {"steel_fibre": Limit(low=100)}, blank), IngredientLibrary()
        )


def test_an_added_ingredient_counts_in_volume_and_cost():
    pigment = Ingredient(
        key="pigment",
        label="Pigment",
        density=SourcedValue(1000, ""),
        price=Price(2, ""),
        gwp=SourcedValue(1, ""),
    )
    design = designed(
        YEH, library=IngredientLibrary().with_ingredient(pigment), extras={"pigment": 20}, generations=2
    )
    masses = design.mixes[mass_keys(YEH.inputs)]
    assert absolute_volume(masses, 2).between(0.977, 0.983).all()
    assert design.mixes["cost"].tolist() == pytest.approx(
        masses @ pd.Series(defaults("price"))[masses.columns] + 40
    )
    assert says(design.cautions, "inputs_ignored", "Pigment")


def test_the_time_to_a_strength_is_one_at_which_it_holds():
    key, mpc = f"time_to_{STRENGTH}@50", built_in("mpc-demo")
    design = designed(
        mpc,
        fixed={"temperature": -15.0},
        goals={key: Objective(False), "steel_fibre_percent": Objective(False)},
    )
    rows, model = inputs_of(design), trained(mpc).models[STRENGTH]
    assert (rows["temperature"] == -15).all()
    assert (model.predict(rows.assign(age=design.mixes[key])) >= 50).all()
    for index in design.mixes.index:
        curve = trained(mpc).predict(design.mix(index)).results[STRENGTH].curve
        before = curve.estimate.value[curve.at < design.mixes[key][index]]
        assert not len(before) or before[-1] < 50


def test_simulated_data_gets_no_chance_and_mpc_fills_a_cubic_metre():
    design = plain_mpc()
    assert design.simulated and not [name for name in design.mixes if "chance" in name]
    assert absolute_volume(design.masses, 2).tolist() == pytest.approx([1] * len(design.mixes))
    assert design.goals == (STRENGTH, "cost", "gwp")


@pytest.mark.parametrize("name", ["frost-demo", "rubber-pva-demo"])
def test_other_materials_design_as_the_page_opens(name):
    dataset = built_in(name)
    spec = replace(
        initial_specification(DatasetProportioning.of(dataset, IngredientLibrary())), generations=3
    )
    design = designer(dataset, spec).design(Progress())
    assert inside(dataset, inputs_of(design))
    if name == "frost-demo":
        assert absolute_volume(design.masses, design.mixes["air_content"]).between(0.995, 1.005).all()
    else:
        assert design.masses.empty and "cost" not in design.quantities


def test_a_custom_material_may_call_its_own_result_cost():
    inputs = [Input(key=key, label=key, kind="ingredient") for key in ("a", "b@c")]
    rows = pd.DataFrame(np.random.default_rng(0).random((80, 2)), columns=["a", "b@c"])
    material = get_material("custom").extended(inputs, [Output(key="cost", label="Cost")])
    dataset = Dataset(
        name="own", material=material, rows=rows.assign(cost=rows["a"]), provenance=Provenance()
    )
    design = designed(dataset, {"b@c": Limit(low=0.5)}, goals={"cost": Objective(False)})
    assert design.mixes["a"].item() < 0.25 and design.mixes["b@c"].item() >= 0.5


def test_the_current_mix_is_costed_at_equal_yield_under_the_same_conditions():
    mix = {"cement": 315.0, "water": 199.4, "sand": 794.4, "coarse_aggregate": 804.0, "age": 3.0}  # 0.9 m3
    current = designer(YEH, plain_concrete().spec).with_current_mix(plain_concrete(), mix).current.iloc[0]
    assert (current["#yield"], current["age"], current["cement"]) == pytest.approx((0.92, 28, 315))
    assert current["cost"] == pytest.approx((37.8 + 0.3988 + 15.888 + 12.06) * 0.98 / 0.9)


@pytest.mark.parametrize(
    ("limits", "changes", "key", "message"),
    [
        ({STRENGTH: Limit(low=120)}, {}, STRENGTH, r"strength is \d\d\.\d MPa too low.*later age"),
        (
            {STRENGTH: Limit(low=70), "cement": Limit(high=150)},
            {"generations": 25},
            STRENGTH,
            "your limit on: cement",
        ),
        ({"cost": Limit(high=30)}, {}, "cost", r"Cost is \d\d\.\d USD/m³ too high"),
        (
            {"sand": Limit(600, 600), "coarse_aggregate": Limit(810, 810), "binder": Limit(high=300)},
            {},
            None,
            "fills|Binder",
        ),
        (
            {},
            {"goals": {f"time_to_{STRENGTH}@150": Objective(False)}},
            f"time_to_{STRENGTH}@150",
            "still .* MPa short",
        ),
    ],
)
def test_an_infeasible_specification_is_explained(limits, changes, key, message):
    with pytest.raises(Infeasible, match=message) as caught:
        designed(YEH, limits, **changes)
    assert key in (None, caught.value.key)


@pytest.mark.parametrize(
    ("limits", "changes", "message"),
    [
        ({"cement": Limit(400, 300)}, {}, ["minimum_above_maximum", "400 kg/m³", "300"]),
        ({"cement": Limit(low=900)}, {}, ["condition_outside_data", "102 to 540 kg/m³"]),
        ({"cement": Limit(high=0)}, {}, ["condition_outside_data"]),
        ({"silica_fume": Limit(low=20)}, {}, ["unknown_quantity", "silica_fume"]),
        ({"age": Limit(low=7)}, {}, ["range_needs_both_ends"]),
        ({f"{STRENGTH}@900": Limit(low=7)}, {}, ["condition_outside_data", "Age", "900 d"]),
        (
            {},
            {"fixed": {"temperature": -5.0}},
            ["condition_not_in_data", "Curing temperature"],
        ),
        ({}, {"fixed": {"age": None}}, ["value_needed", "Age"]),
        ({}, {"goals": {}}, ["objective_needed"]),
        ({}, {"goals": {"cost": Objective(False)}}, ["result_goal_needed"]),
        ({}, {"goals": {STRENGTH: Objective(True, 0)}}, ["weight_needed"]),
    ],
)
def test_a_faulty_specification_is_refused_without_a_model(limits, changes, message):
    with refused(*message):
        design_problem(YEH, specified(YEH, limits, **changes), IngredientLibrary())


def test_too_few_mixes_for_an_interval_get_a_margin_that_grows_with_the_confidence():
    few, margins = own_uhpc(8), []
    for chance in (60, 90):
        evaluator = designer(few, specified(few, {STRENGTH: Limit(low=100)}, chance=chance)).evaluator
        mix = evaluator.evaluate(evaluator.neighbourhood.mixes[:1])
        margins.append(evaluator.margin(evaluator.requirements[0], mix)[0])
    assert 0 < 5 * margins[0] < margins[1]


def test_the_papers_presets():
    found = {it.name[:5]: it for it in design_rules("uhpc").presets if it.name.endswith("(paper)")}
    assert {name: [goal.weight for goal in spec.goals.values()] for name, spec in found.items()} == {
        "UC100": [0.05, 0.05, 0.05, 0.85],
        "UC120": [0.25] * 4,
        "UC140": [0.3, 0.3, 0.2, 0.2],
    }
    assert all(
        spec.chance == 50 and spec.limits[STRENGTH].low == int(name[2:]) for name, spec in found.items()
    )
    uc120 = replace(presets(DatasetProportioning.of(own_uhpc(), IngredientLibrary()))[4], generations=4)
    mixes = designer(own_uhpc(), uc120).design(Progress()).mixes
    assert mixes[STRENGTH].min() >= 120 and mixes["water_binder"].max() <= 0.26


def test_design_files_name_only_what_their_material_has():
    figures = {"cost", "gwp", "water_binder", "binder", "total_mass", "replacement", "specimen"}
    for material in all_materials().values():
        rules = design_rules(material.id)
        named = [*rules.liquids, *rules.goals, *material.chosen, *(it.key for it in material.ratios)]
        named += [key for spec in rules.presets for key in (*spec.goals, *spec.limits, *spec.fixed)]
        assert {key.removeprefix("time_to_").partition("@")[0] for key in named} <= {
            *material.fields,
            *figures,
        }
