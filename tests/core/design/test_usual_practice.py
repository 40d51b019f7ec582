"""A first trial mix looks like concrete that people make."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

from app.design.text import conditions_text
from app.reports.submittal import save_submittal
from core.codes.concrete_class import ConcreteClass
from core.codes.margins import StrengthMargin
from core.common.json_values import from_json, to_json
from core.common.progress import Progress
from core.datasets.dataset import Dataset
from core.datasets.defaults import complete_mix
from core.datasets.provenance import Provenance
from core.design.presets import presets
from core.design.proportioning import DatasetProportioning
from core.design.result import Design
from core.design.specification import Limit
from core.figures.design import curve_chart
from core.materials.registry import get_material
from core.mixes.ingredient_library import IngredientLibrary
from core.mixes.ingredients import absolute_volume
from tests.designs import STRENGTH, built_in, designed, designer, specified
from tests.messages import refused, says

ADDITIONS = ["fly_ash", "ggbs"]


def to_class(grade="C25/30", limits=None, dataset=None, **changes):
    spec = {"rule": StrengthMargin("en206"), "concrete": ConcreteClass(grade, slump="S3"), "generations": 25}
    return designed(dataset or built_in(), limits, **spec | changes)


usual = cache(to_class)


def test_every_proposal_keeps_to_usual_practice():
    mixes = usual().mixes
    shares = mixes[[*ADDITIONS, "superplasticiser"]].div(mixes["binder"], axis=0)
    assert (mixes[ADDITIONS].gt(0).sum(axis=1) <= 1).all()
    for key, low, high in (("fly_ash", 0.15, 0.3), ("ggbs", 0.2, 0.5), ("superplasticiser", 0.003, 0.012)):
        assert (shares[key].eq(0) | shares[key].between(low, high)).all()
    assert mixes["coarse_aggregate"].between(900, 1050).all()
    assert mixes["water"][mixes["superplasticiser"] == 0].between(210, 224).all()


def test_a_first_trial_mix_aims_at_the_required_mean():
    design = usual()
    best = design.ranked.iloc[0]
    assert design.first_trial and f"{STRENGTH}#chance" not in best
    assert 33 <= best[STRENGTH] <= 1.3 * 33 and best["binder"] <= 440
    assert design.mixes[f"{STRENGTH}#law"].min() == pytest.approx(33, rel=0.03)
    assert usual("C20/25").ranked["cost"].iloc[0] < best["cost"] < usual("C35/45").ranked["cost"].iloc[0]


def test_the_seed_does_not_show():
    assert to_class(seed=1).ranked["cost"].iloc[0] == pytest.approx(usual().ranked["cost"].iloc[0], rel=0.02)


def test_the_users_limits_replace_the_usual_ones():
    assert to_class(additions=2).mixes[ADDITIONS].gt(0).all(axis=1).any()
    both = to_class(limits={"fly_ash": Limit(low=60), "ggbs": Limit(low=60)}).mixes
    assert both[ADDITIONS].ge(60).all(axis=None)
    assert to_class(limits={"ggbs_share": Limit(60, 65)}).mixes["ggbs_share"].between(60, 65).all()


def test_silica_fume_is_left_out_below_c50():
    rows = built_in().rows.rename(columns={"fly_ash": "silica_fume"})
    dataset = replace(built_in(), rows=rows.assign(silica_fume=rows["silica_fume"] / 4))
    assert not to_class(dataset=dataset).mixes["silica_fume"].any()
    assert to_class(dataset=dataset, limits={"silica_fume": Limit(low=20)}).mixes["silica_fume"].ge(20).all()


def test_its_submittal_is_a_proposal_without_lines_for_approval(tmp_path):
    save_submittal(usual(), usual().ranked.index[0], tmp_path / "mix.pdf")
    text = " ".join(page.extract_text() for page in PdfReader(tmp_path / "mix.pdf").pages)
    assert "Proposal for trial mixes" in text and says(text, "first_trial_mix") and "Approv" not in text


def test_the_curve_is_saved_with_the_design():
    design = from_json(Design, to_json(usual()))
    assert design.first_trial and design.curve[STRENGTH].is_monotonic_decreasing
    assert len(curve_chart(design, 0, "US").table) == len(design.curve) > 10


def uhpc_with_powders():
    random, count = np.random.default_rng(0), 120
    rows = pd.DataFrame({"cement": random.uniform(600, 850, count), "water": random.uniform(160, 210, count)})
    for key in ("silica_fume", "fly_ash", "ggbs", "metakaolin"):
        rows[key] = random.uniform(5, 200, count) * (random.random(count) < 0.8)
    rows["superplasticiser"] = random.uniform(15, 45, count)
    rows["sand"] = 2648 * (0.98 - absolute_volume(rows))
    rows["curing"] = random.choice(["standard", "steam"], count)
    rows["temperature"] = np.where(rows["curing"] == "steam", 90.0, 20.0)
    rows["compressive_specimen_volume"] = random.choice([64.0, 1000.0], count)
    powder = rows[["cement", "silica_fume", "fly_ash", "ggbs", "metakaolin"]].sum(axis=1)
    rows[STRENGTH] = (
        215 - 400 * rows["water"] / powder + 0.2 * rows["temperature"] + random.normal(0, 3, count)
    )
    rows[STRENGTH] -= 0.01 * rows["compressive_specimen_volume"]
    return Dataset(
        name="lab", material=get_material("uhpc"), rows=rows, provenance=Provenance(published=True)
    )


def test_a_uhpc_grade_is_a_characteristic_strength_with_few_powders_in_real_amounts():
    dataset = uhpc_with_powders()
    grade = next(
        it for it in presets(DatasetProportioning.of(dataset, IngredientLibrary())) if it.name == "UC120"
    )
    design = designer(dataset, replace(grade, generations=6)).design(Progress())
    assert design.first_trial and design.requirements[-1].required == pytest.approx(138)
    assert "100 mm cubes" in conditions_text(design, 0, "SI")
    powders = design.mixes[["silica_fume", "fly_ash", "ggbs", "metakaolin"]]
    shares = powders.div(design.mixes["binder"], axis=0)
    assert shares.sum(axis=1).max() <= 0.5
    assert (powders > 0).sum(axis=1).max() <= 3 and ((shares == 0) | (shares >= 0.05)).all(axis=None)


def test_a_curing_takes_a_temperature_at_which_it_was_tested():
    dataset = uhpc_with_powders()
    assert (
        complete_mix(dataset, {"cement": 700, "water": 180, "sand": 1100, "curing": "steam"})[0][
            "temperature"
        ]
        == 90
    )
    with refused("design_outside_data", "steam", "90 °C", "20 °C"):
        designer(dataset, specified(dataset, fixed={"curing": "steam", "temperature": 20}))
