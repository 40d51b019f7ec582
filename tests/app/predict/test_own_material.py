"""Whatever table trains a model also predicts, explains, designs and reports."""

import json

import numpy as np
import pandas as pd
import pytest

from app.cli import run
from tests.core.models.test_own_results import mortar_rows
from tests.reports import pdf_text

# Most of these become the key of something that Mixwright knows, with another unit or type.
INPUTS = [
    *(
        "Temperature",
        "Temperature (K)",
        "Age",
        "Air content (l/m3)",
        "Water",
        "Water (%)",
        "Specimen",
        "Air content",
    ),
    *("Cycles", "Curing", "Cement", "Sand", "Cost", "GWP", "Water binder", "Binder", "Slump", "Yield"),
    *(
        "Compressive strength",
        "Coarse aggregate",
        "Level",
        "Result",
        "Load",
        "掺量 [x], y",
        "a/b $1_$",
        "50%",
    ),
]
RESULTS = [
    *("Strength", "Compressive strength", "Flexural strength (kN)", "Slump", "Charge passed", "Temperature"),
    *("Air content", "Cost", "Setting time", "Relative modulus", "Cycles", "Water", "收缩 (με)", "D (m2/s)"),
]
SHAPES = {
    "plain": lambda level: 40 + 8 * level,
    "negative": lambda level: -300 + 90 * level,
    "signed": lambda level: 0.02 * level,
    "decades": lambda level: 3e-12 * 10 ** (0.5 * level),
}
MODELS = ("ridge", "gp", "lightgbm", "linear")


def generated(seed):
    """A table, the options that name the use of each column, and its results."""
    random, count = np.random.default_rng(seed), 48
    results = list(random.choice(RESULTS, random.integers(1, 4), replace=False))
    free = [it for it in INPUTS if it.split(" (")[0] not in results]
    table, uses, level = pd.DataFrame(index=range(count)), {}, np.zeros(count)
    for place, header in enumerate(random.choice(free, 5, replace=False)):
        if place > 1 and random.random() < 0.5:
            codes = random.integers(3, size=count)
            table[header], uses[header] = np.array(["dry", "wet, warm", "南"])[codes], "condition"
            level += 0.2 * codes
        else:
            share, low = random.random(count), random.choice([2, 20, 150])
            table[header] = (low * (1 + share)).round(2)
            uses[header] = "ingredient" if place < 2 else "condition"
            level += (3 if place < 2 else 0.5) * (share - 0.5)
        if place > 2 and header != "Age" and random.random() < 0.4:
            table[header] = table[header].mask(random.random(count) < 0.1)
    if seed % 3 == 0:  # the masses of a whole mix, for which Design adds quantities of its own
        paste = random.uniform([380, 160], [460, 200], (count, 2)).round()
        sand = (2650 * (0.98 - paste[:, 0] / 3150 - paste[:, 1] / 1000)).round()
        for category, masses in zip(("cement", "water", "fine_aggregate"), (*paste.T, sand), strict=True):
            header = f"My {category} (kg/m3)"
            table[header], uses[header] = masses, f"ingredient:{category}"
    for place, header in enumerate(results):
        values = SHAPES[random.choice(list(SHAPES))](level + random.normal(0, 0.1, count))
        table[header], uses[header] = np.where(random.random(count) < 0.1 * place, np.nan, values), "result"
    return (
        table,
        ["--material", "custom", "--column", *(f"{key}={use}" for key, use in uses.items())],
        results,
    )


@pytest.mark.parametrize("seed", [0, 1, 8, 13, 15, 18, 21, 27, 52])
def test_a_generated_table_predicts_explains_designs_and_reports(seed, tmp_path, capsys):
    table, options, results = generated(seed)
    table.to_csv(path := tmp_path / "own.csv", index=False, float_format="%.5g")

    def printed_by(command, *more):
        status = run([command, "--data", str(path), *options, "--model", MODELS[seed % 4], *map(str, more)])
        printed = capsys.readouterr()
        assert status == 0, printed.err
        return printed.out

    printed_by("predict", "--mixes", path, "--out", tmp_path / "own rows.csv")
    rows = pd.read_csv(tmp_path / "own rows.csv")
    column = next(name for name in rows if name.endswith("_predicted"))
    target, measured = column.removesuffix("_predicted"), table[results[0]]
    assert rows[column].corr(measured, method="spearman") > 0.8

    limit = float(f"{measured.quantile(0.7):.4g}")
    goal = ["--max", f"{target}={limit}", "--minimise", target, "--generations", 3]
    mix = json.loads(printed_by("design", *goal, "--json", "--out", tmp_path / "design.pdf"))["mixes"][0]
    assert measured.min() - 2 * measured.std() < mix[column] < limit

    typed = [f"{key}={mix[key]}" for key in list(mix)[: list(mix).index(column)] if mix[key] is not None]
    found = json.loads(printed_by("predict", "--set", *typed, "--json", "--out", tmp_path / "mix.pdf"))
    assert found["results"][target]["predicted"] == pytest.approx(mix[column], rel=0.01, abs=0)

    explained = ["--target", target, "--rows", 8, "--json", "--out", tmp_path / "why.xlsx"]
    assert max(json.loads(printed_by("explain", *explained))["importance"].values()) > 0
    assert (tmp_path / "why.xlsx").exists()
    for report in ("design.pdf", "mix.pdf"):
        assert "0.0000000" not in pdf_text(tmp_path / report)


def test_a_limit_on_a_tiny_result_binds_a_design(tmp_path, capsys):
    mortar_rows()[["clinker", "clay", "liquid", "diffusion"]].to_csv(
        path := tmp_path / "own.csv", index=False
    )
    uses = ["clinker=ingredient", "clay=ingredient", "liquid=ingredient", "diffusion=result"]
    options = ["design", "--data", str(path), "--material", "custom", "--model", "gp", "--column", *uses]
    options += [
        "--max",
        "diffusion=1e-12",
        "--minimise",
        "clay",
        "--maximise",
        "liquid",
        "--generations",
        "10",
    ]
    assert run([*options, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    for mix in found["mixes"]:
        assert 2e-13 < mix["diffusion_predicted"] < 1e-12
        assert next(value for key, value in mix.items() if "chance" in key) >= 79.9
    assert run(options) == 0
    assert "≤ 1.0 × 10⁻¹²" in capsys.readouterr().out.split("Status")[1].splitlines()[1]


def test_a_column_named_temperature_predicts_its_own_rows(shared, tmp_path):
    path, out = str(shared / "cases/reading/heat-column.csv"), tmp_path / "out.csv"
    options = ["--material", "custom", "--model", "ridge", "--mixes", path, "--out", str(out)]
    assert run(["predict", "--data", path, *options]) == 0
    rows = pd.read_csv(out)
    assert rows["strength_predicted"].corr(rows["Strength"]) > 0.9
