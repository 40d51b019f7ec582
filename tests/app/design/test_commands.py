"""`mixwright design` and `mixwright ingredients`, the design report and the batch sheet."""

import io
import json
import re
from dataclasses import replace

import openpyxl
import pandas as pd
import pytest
from pypdf import PdfReader

from app.cli import run
from app.datasets import catalogue
from app.design import designs
from app.design import text as design_text
from app.design.ingredients import load_ingredient_library, mix_totals, save_ingredient_library
from app.reports.batch_sheet import batch_sheet, save_batch_sheet
from app.reports.design import save_design
from core.common.json_values import from_json, to_json
from core.datasets.provenance import DEMO_MARK
from core.design.result import Design
from core.design.specification import Limit, Objective
from core.mixes.batch_weights import AggregateMoisture, BatchOrder
from core.mixes.ingredients import SourcedValue, absolute_volume, mass_keys
from tests.core.design.plant import plant
from tests.designs import STRENGTH, built_in, designer, plain_concrete, plain_mpc, specified, trained
from tests.messages import refused, says

YEH = built_in()
DESIGN = ["design", "--data", "concrete-yeh", "--model", "lightgbm", "--generations", "4"]


@pytest.fixture
def quick(monkeypatch):
    """Spares each test's empty model cache the training."""
    monkeypatch.setattr(
        "app.models.training.model_for", lambda dataset, target, *_: trained(YEH).models[target]
    )


def pages(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


def cells(path):
    book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()))
    return book, {page.title: [cell.value for row in page.iter_rows() for cell in row] for page in book}


def test_a_report_in_us_units_gives_specific_gravities(quick, tmp_path):
    assert (
        run([*DESIGN, "--units", "US", "--out", str(tmp_path / "report.pdf"), "--include", "appendix"]) == 0
    )
    text = " ".join(pages(tmp_path / "report.pdf"))
    assert "Specific gravity" in text and "3.15 [" in text and "(kg/m³)" not in text


def test_the_table_the_report_and_predict_give_the_same_figures(quick, tmp_path, capsys):
    arguments = [*DESIGN, "--min", f"{STRENGTH}=40", "--max", "ggbs=0", "--set", "age=56", "air_content=1.5"]
    for name in ("mixes.csv", "report.pdf"):
        assert run([*arguments, "--out", str(tmp_path / name)]) == 0
    printed, table = capsys.readouterr(), pd.read_csv(tmp_path / "mixes.csv")
    predicted = [f"{STRENGTH}_{part}" for part in ("predicted", "low", "high")]
    ours = [
        *predicted,
        "outside_data",
        "note",
        "air_content",
        "cost",
        "gwp",
        "closeness",
        f"{STRENGTH}_chance",
    ]
    assert list(table) == [*(item.key for item in YEH.inputs), *ours]
    assert table["closeness"].is_monotonic_decreasing and (table["age"] == 56).all()
    assert absolute_volume(table[mass_keys(YEH.inputs)], table["air_content"]).between(0.995, 1.005).all()
    assert (table["air_content"] == 1.5).all() and table["note"].str.contains("first trial mix").all()
    assert table[predicted[0]].tolist() == pytest.approx(
        trained(YEH).models[STRENGTH].predict(table), abs=1e-4
    )
    best, report = table.iloc[0], " ".join(pages(tmp_path / "report.pdf"))
    for text in (" ".join(printed.out.split()), report):
        assert f"{best[predicted[0]]:.1f} MPa · " in text and len(pages(tmp_path / "report.pdf")) == 1
        assert re.search(rf"Cement( \(kg/m³\))? {best['cement']:.0f}", text)
    assert "The water is what ACI" not in printed.err + report
    assert run([*DESIGN, "--include", "appendix", "--out", str(tmp_path / "long.pdf")]) == 0
    report = " ".join(pages(tmp_path / "long.pdf"))
    assert says(capsys.readouterr().err, "water_by_aci_211") and says(report, "water_by_aci_211")
    assert "Yeh" in report and "University of Bath" in report and "Score (TOPSIS)" in report


def test_a_specification_is_saved_and_used_again_in_us_units(quick, capsys):
    arguments = [
        "--units",
        "US",
        "--min",
        f"{STRENGTH}=4000",
        "--code",
        "aci",
        "--sd",
        "500",
        "--chance",
        "60",
    ]
    assert run([*DESIGN, *arguments, "--minimise", "cost=3", "gwp", "--save-spec", "Slab", "--json"]) == 0
    first = json.loads(capsys.readouterr().out)
    assert run([*DESIGN, "--spec", "slab", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["mixes"] == first["mixes"]
    saved = designs.saved_specifications("concrete")["Slab"]
    assert saved.goals == {"cost": Objective(False, 3), "gwp": Objective(False, 1)}
    assert (saved.limits[STRENGTH].low, saved.rule.deviation) == pytest.approx((27.579, 3.447), abs=1e-3)
    assert not designs.saved_specifications("uhpc")
    with refused("reserved_name"):
        designs.save_specification("uhpc", "uc100", saved)


def test_a_specification_from_other_data_says_what_it_loses():
    spec = specified(YEH, {"slump": Limit(low=80), STRENGTH: Limit(low=30)}, {"temperature": 5.0})
    fitted, message = designs.design_options(YEH).adapted(spec)
    assert list(fitted.limits) == [STRENGTH] and "slump, temperature" in message


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--min", "compresive_strength=40"], ["unknown_quantity", "compressive_strength?"]),
        (["--min", "40"], ["not_a_pair"]),
        (["--min", "cement=lots"], ["not_a_number"]),
        (["--min", "cement=200", "cement=300"], ["given_twice"]),
        (["--min", "cost@7=1"], ["result_has_no_age"]),
        (["--min", f"{STRENGTH}@soon=1"], ["not_a_number"]),
        (["--min", f"{STRENGTH}=200"], ["no_mix_meets_limits", "too low"]),
        (["--set", "cement=300", "--max", "cement=400"], ["set_and_limited"]),
        (["--minimise", f"time_to_{STRENGTH}"], ["time_needs_strength"]),
        (["--chance", "100"], ["impossible_value", "99"]),
        (["--generations", "100000"], ["impossible_value", "1000"]),
        (["--sd", "3"], ["sd_needs_code"]),
        (["--spec", "UC100"], ["unknown_specification"]),
        (["--out", "mixes.doc"], ["wrong_suffix"]),
        (["--volume", "2"], ["batch_options_need_batch"]),
        (["--batch", "b.pdf", "--out", "b.pdf"], ["would_overwrite_input"]),
        (["--batch", "b.pdf", "--moisture", "sand=4"], ["moisture_needs_absorption"]),
        (["--batch", "b.pdf", "--moisture", "cement=4"], ["not_an_aggregate"]),
        (["--batch", "b.pdf", "--volume", "0L"], ["impossible_value", "above 0"]),
        (["--mix", "999"], ["unknown_proposal"]),
    ],
)
def test_bad_input_is_named_and_writes_nothing(quick, arguments, message, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run([*DESIGN, *arguments]) == 2
    assert says(capsys.readouterr().err, *message)
    assert not list(tmp_path.iterdir())


def test_the_batch_sheet_in_excel_holds_numbers_and_prints_on_one_page(quick, tmp_path, capsys):
    batch = ["--volume", "40 L", "--waste", "25", "--moisture", "sand=5", "--absorption", "sand=1"]
    assert run([*DESIGN, "--json", "--batch", str(tmp_path / "b.xlsx"), *batch]) == 0
    best, page = json.loads(capsys.readouterr().out)["mixes"][0], cells(tmp_path / "b.xlsx")[0].active
    weights = {row[0]: row[5] for row in page.iter_rows(values_only=True)}
    assert weights["Sand"] == pytest.approx(0.05 * best["sand"] * 105 / 101, rel=1e-3)
    assert weights["Water"] == pytest.approx(0.05 * (best["water"] - best["sand"] * 4 / 101), rel=1e-3)
    assert page.sheet_properties.pageSetUpPr.fitToPage


def test_the_batch_sheet_in_pounds():
    design = plain_concrete()
    table = batch_sheet(design, 0, BatchOrder(2, "yd3"), "US").table.set_index("Ingredient")
    per_yard = design.mixes["cement"][0] * 1.68555
    gallons = 2 * design.mixes["water"][0] * 1.68555 / 8.32
    assert float(table.loc["Water", "Or by volume"].removesuffix(" gal")) == pytest.approx(gallons, rel=2e-3)
    assert table.loc["Cement"].dropna().to_dict() == pytest.approx(
        {"Design (lb/yd³)": per_yard, "Weigh out (lb)": 2 * per_yard}, rel=1e-3
    )


def test_every_export_of_a_demo_is_marked_and_mpc_states_its_bases(tmp_path):
    design = from_json(
        Design, json.loads(json.dumps(to_json(plain_mpc())))
    )  # as History will, without a model
    sheet = batch_sheet(design, 0, BatchOrder(10, "L", moistures={"sand": AggregateMoisture(1, 0.5)}))
    for suffix in (".pdf", ".xlsx"):
        save_design(design, tmp_path / f"design{suffix}")
        save_batch_sheet(sheet, tmp_path / f"batch{suffix}")
    save_design(design, tmp_path / "design.csv")
    assert pd.read_csv(tmp_path / "design.csv")["note"].str.contains(DEMO_MARK).all()
    for name in ("design", "batch"):
        assert all(
            DEMO_MARK in page and "Chance" not in page and "Confidence" not in page
            for page in pages(tmp_path / f"{name}.pdf")
        )
        assert all(DEMO_MARK in str(page) for page in cells(tmp_path / f"{name}.xlsx")[1].values())
    for text in (pages(tmp_path / "batch.pdf")[0], str(cells(tmp_path / "batch.xlsx")[1])):
        assert "Mass of light-burnt MgO over mass of dead-burnt MgO" in text and "Dead-burnt MgO" in text


def test_a_users_words_stay_text_in_excel(tmp_path):
    design = plain_concrete()
    cement = replace(design.ingredients["cement"], label="=1+1", density=SourcedValue(3150, "=2+2"))
    design = replace(
        design, ingredients=design.ingredients | {"cement": cement}, spec=replace(design.spec, name="{=3}")
    )
    save_design(design, tmp_path / "design.xlsx")
    save_batch_sheet(batch_sheet(design, 0, BatchOrder(1)), tmp_path / "batch.xlsx")
    for name in ("design.xlsx", "batch.xlsx"):
        book, values = cells(tmp_path / name)
        assert "=1+1" in str(values)
        assert all(cell.data_type != "f" for page in book for row in page.iter_rows() for cell in row)


def test_the_best_mixes_differ_and_show_their_change_from_the_current_mix():
    design = designer(YEH, plain_concrete().spec).with_current_mix(
        plain_concrete(), YEH.tested.typical | {"cement": 600.0}
    )
    indices = design_text.best_mixes(design)
    header, rows = design_text.side_by_side(design, indices, "SI")
    cement, best = next(row for row in rows if row[0].startswith("Cement")), design.ranked.iloc[0]
    assert header[1:3] == ["Current", "Mix 1"] and len(indices) == design_text.BEST_MIX_COUNT
    assert cement[1:3] == ["600", f"{best['cement']:.0f} (−{600 - best['cement']:.0f})"]
    assert design_text.best_mixes(design, design.ranked.index[-1])[-1] == design.ranked.index[-1]
    saved = 100 * (1 - best["cost"] / design.current["cost"][0])
    assert (
        f"current mix, at equal yield: {saved:.0f} % less cost"
        in design_text.savings(design, indices[0], "SI")[0]
    )


def test_ingredients_are_changed_and_stored(capsys):
    changes = [
        "--add",
        "Air entrainer",
        "--set",
        "air_entrainer.density=1010",
        "air_entrainer.price=2.02/litre",
    ]
    assert run(["ingredients", "--currency", "EUR=0.5", *changes, "sand.gwp=", "--source", "Quote 12"]) == 0
    library = load_ingredient_library()
    assert library.factors("price")["air_entrainer"] == pytest.approx(2) and "sand" not in library.factors(
        "gwp"
    )
    assert (
        library.factors("price")["cement"] == 0.06 and library.get("air_entrainer").price.source == "Quote 12"
    )
    for bad, message in (
        ("cement.price=100", "what the price is for"),
        ("cement.density=3.15", "at least 10"),
        ("x.gwp=1", "no ingredient"),
    ):
        assert run(["ingredients", "--set", "water.gwp=5", bad]) == 2
        assert message in capsys.readouterr().err
    assert load_ingredient_library() == library


def test_the_yield_cost_and_gwp_of_a_typed_mix():
    mix = {"cement": 315.0, "water": 199.4, "sand": 794.4, "coarse_aggregate": 804.0}  # 0.9 m3, and 2 % air
    facts = mix_totals(YEH, mix)
    assert dict(facts.figures.values()) == {
        "Water/binder": "0.633",
        "Yield": "0.920 m³",
        "Density": "2,301 kg/m³",
        "Cost": "72.0 USD/m³",
        "GWP": "325 kg CO₂e/m³",
    }
    assert "fills 0.920 m³" in facts.warning and "by 1.089" in facts.warning
    assert mix_totals(YEH, mix, "US").figures["cost"][1] == "55.1 USD/yd³"
    assert not mix_totals(YEH, mix | {"sand": 1006.0}).warning
    save_ingredient_library(
        load_ingredient_library().with_ingredient(replace(load_ingredient_library().get("sand"), price=None))
    )
    assert mix_totals(YEH, mix).figures["cost"][1] == "–"
    assert "No price for: Sand." in mix_totals(YEH, mix).notes


def test_a_variant_of_a_code_is_kept_and_used(quick, capsys):
    assert (
        run(["codes", "en206", "--variant", "Annex", "--set", "xc4.max_ratio=0.42", "XM1.min_binder=340"])
        == 0
    )
    assert (
        run([*DESIGN, "--variant", "annex", "--class", "C30/37", "--exposure", "XC4", "xm1", "--json"]) == 0
    )
    limits = json.loads(capsys.readouterr().out.partition("'Annex'\n")[2])["limits"]
    ratio, cement = limits[1:3]
    assert (ratio["bound"], cement["bound"]) == (0.42, 340) and "XC4 (variant: Annex)" in ratio["source"]
    assert run(["codes", "--variant", "Annex", "--set", "XC4.colour=1"]) == 2
    assert run(["codes", "--variant", "Annex", "--delete"]) == 0
    assert run([*DESIGN, "--variant", "Annex"]) == 2


def test_the_submittal_has_limits_and_tests_but_no_prices(tmp_path, capsys):
    catalogue.add_dataset(plant(1, loads=480).dataset)
    command = ["design", "--data", "plant", "--model", "ridge", "--from-mix", "C25", "--class", "C25/30 XC2"]
    files = ["--submittal", str(tmp_path / "s.pdf"), "--out", str(tmp_path / "d.xlsx")]
    assert run([*command, "--annual-volume", "5000", "--json", *files]) == 0
    found, text = json.loads(capsys.readouterr().out)["adjustment"], " ".join(pages(tmp_path / "s.pdf"))
    assert found["annual_cost_saved"] == pytest.approx(5000 * found["cost_saved"])
    for wanted in (
        "C25/30 XC2",
        "Water / binder",
        "table F.1, XC2",
        " strength tests",
        "Approved",
    ):
        assert wanted in text
    assert not any(word in text for word in ("USD", "Cost", "GWP", "C30", "Mix 2"))
    assert "Cement (kg/m³)" in cells(tmp_path / "d.xlsx")[1]["All mixes"]


def test_specifications_side_by_side(quick, capsys, tmp_path):
    for name, grade in (("Slab", 25), ("Column", 45), ("Tower", 150)):
        designs.save_specification("concrete", name, specified(YEH, {STRENGTH: Limit(low=grade)}))
    assert run([*DESIGN, "--spec", "Slab", "Column", "Tower", "--out", str(tmp_path / "all.pdf")]) == 0
    printed = capsys.readouterr()
    assert printed.out.split()[:2] == ["Slab", "Column"] and "Tower: No mix" in printed.err
    assert "Chance" not in printed.out and "Slab Column" in pages(tmp_path / "all.pdf")[0]
    text = " ".join(" ".join(pages(tmp_path / "all.pdf")).split())
    assert "Lower limit on the mean" in text and "GWP is the global warming potential" in text
    assert "What differs Slab Column" in text and says(text, "first_trial_aims_at_mean")


def test_predict_checks_a_class_and_its_report_keeps_cost_and_other_mixes_back(quick, capsys, tmp_path):
    mix = ["cement=280", "fly_ash=120", "water=170", "superplasticiser=8", "sand=790", "coarse_aggregate=990"]
    command = ["predict", "--data", "concrete-yeh", "--model", "lightgbm", "--set", *mix, "--json"]
    assert run([*command, "--class", "C30/37 XC4 XF2", "--out", str(tmp_path / "client.pdf")]) == 0
    found = json.loads(capsys.readouterr().out)["class"]
    assert [line["met"] for line in found["limits"][1:]] == [False, True, None, None]
    assert found["met"] is False
    assert found["limits"][1]["value"] == pytest.approx(0.536, abs=1e-3)
    assert run([*command, "--include", "cost", "nearest", "--out", str(tmp_path / "own.pdf")]) == 0
    client, own = (" ".join(pages(tmp_path / name)) for name in ("client.pdf", "own.pdf"))
    assert "FAILS" in client and "USD" not in client and "Nearest tested" not in client
    assert "USD" in own and "Nearest tested" in own


@pytest.mark.parametrize("document", ["--submittal", "--batch"])
def test_a_document_in_us_units_has_no_millimetres(quick, tmp_path, document):
    options = ["--code", "aci", "--class", "4000 psi", "--slump-class", "100 mm", "--units", "US"]
    command = ["design", "--data", "concrete-yeh", "--model", "lightgbm", "--generations", "8", *options]
    assert run([*command, document, str(tmp_path / "d.pdf")]) == 0
    text = " ".join(" ".join(pages(tmp_path / "d.pdf")).split())
    assert " mm" not in text
    assert "6 × 12 in cylinders" in text
    assert "4000 psi 4 in" in text.replace(",", "")
    assert ("3/4 in" in text) == (document == "--submittal")
