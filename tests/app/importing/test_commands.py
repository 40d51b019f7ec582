"""`inspect`, `template` and the reading options, on real files where they are at hand."""

import json
import re
import shlex

import pandas as pd
import pytest

from app.cli import run
from app.datasets.catalogue import open_dataset
from app.datasets.review import export_rows
from app.importing import Source
from core.importing.mapping import Choices
from tests.reading_score import answered


@pytest.fixture
def inspect(capsys):
    def inspect_it(*arguments):
        assert run(["inspect", *map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return inspect_it


@pytest.mark.parametrize(
    ("name", "size", "letter", "count", "mean"),
    [
        ("two-row-header.xlsx", 228, "K", 228, 32.1840),
        ("two-row-header.xlsx", 228, "L", 228, 32.6811),
        ("chinese-headers-sparse.xlsx", 2828, "BZ", 1692, 2025.9934),
        ("dashes-for-blanks.xlsx", 434, "AW", 313, 44.4373),
        ("bom-dashes.csv", 300, "J", 300, 6.7263),
        ("decimal-comma.csv", 14, "B", 14, 3.0714),
        ("semicolons.csv", 1030, "I", 1030, 35.8180),
        ("spaces-no-header.csv", 360, "H", 360, 57.0711),
    ],
)
def test_tables_as_researchers_saved_them(shared, inspect, name, size, letter, count, mean):
    found = inspect(shared / "wild" / name)
    column = next(column for column in found["columns"] if column["column"] == letter)
    assert (found["rows"], column["count"]) == (size, count)
    assert column["mean"] == pytest.approx(mean, abs=1e-4)


def test_a_publishers_headers_map_unaided(shared, rows):
    bundled = open_dataset("concrete-yeh").rows
    found = rows(shared / "wild" / "semicolons.csv")
    pd.testing.assert_series_equal(found[bundled.columns].mean(), bundled.mean(), atol=0.01)
    dashes = rows(shared / "wild" / "bom-dashes.csv", units={"J": "MPa"})  # so weak that it could be ksi
    assert (dashes.sand[0], dashes.ggbs[0], len(dashes)) == (658.02, 0, 300)


def test_a_workbook_without_a_table_offers_the_template(shared, capsys):
    for sheet in ([], ["--sheet", "Design"]):
        assert run(["inspect", str(shared / "wild" / "lab-workbook-no-table.xlsx"), *sheet]) == 2
        assert re.search("no table of one row per mix.*template", capsys.readouterr().err)


def test_three_merged_header_rows_and_a_column_for_each_age(shared):
    source = Source(shared / "datasets/published/uhpc-malik-2025.xlsx")
    found, _ = answered(source, None, Choices(columns={"N": "other_slag", "AN": "id"}))
    tidy = pd.read_csv(shared / "datasets/tidy/uhpc.csv").dropna(subset="compressive_strength")
    keys = ["sheet_row", "age", "cement", "sand", "water", "ggbs", "compressive_strength"]
    stored = found.dataset().rows.dropna(subset="compressive_strength")
    assert len(found.table.rows) == 2188
    assert stored[keys].to_numpy() == pytest.approx(tidy[keys].to_numpy(), abs=0.01)


def test_the_options_that_a_question_names_settle_it(tmp_path, capsys, inspect):
    path = tmp_path / "lab.csv"
    path.write_text("Cement,Water,Strength\n300,180,4000\n310,x,4200\n")
    command = ["datasets", "import", str(path), "--name", "lab", "--material", "concrete"]
    assert run(command) == 2
    options = shlex.split(re.search(r"Settle it with (.*?) \(", capsys.readouterr().err)[1])
    preview = inspect(path, *options)
    assert preview["problems"] == ["Left out, row 3: Column B (Water): 'x' is not a number."]
    assert run([*command, *options]) == 0
    assert "Results: Strength -> compressive_strength" in capsys.readouterr().err
    stored = open_dataset("lab").rows
    assert {entry["key"]: entry["mean"] for entry in preview["stored"]} == stored.drop(
        columns="sheet_row"
    ).mean().to_dict()
    assert inspect(path)["ready"]
    assert not inspect(path, "--fresh")["ready"]


def test_ones_own_material_from_file_to_prediction(tmp_path, capsys):
    lines = [f"T{n},{300 + 10 * n},{n % 3},{'AB'[n % 2]},{n},{20 + n}" for n in range(24)]
    data = tmp_path / "lab.csv"
    data.write_text("\n".join(['Ticket,"Binder [a, b]",水,Quarry,Shift,Bond (MPa)', *lines]), "utf-8")
    command = [
        "predict",
        "--data",
        str(data),
        "--material",
        "custom",
        "--model",
        "linear",
        "--ignore",
        "Shift",
    ]
    assert run([*command, "--target", "Bond (MPa)", "--mixes", str(data), "--json"]) == 0
    printed = capsys.readouterr()
    assert [row["bond_predicted"] for row in json.loads(printed.out)] == pytest.approx(range(20, 44), abs=0.5)
    assert "Ids: Ticket" in printed.err
    assert "Ignored: Shift" in printed.err


def test_inspect_in_words_and_a_template_is_never_overwritten(tmp_path, capsys):
    path = tmp_path / "frost.csv"
    command = ["template", "--material", "frost", "--out", str(path)]
    assert run(command) == 0
    path.write_bytes(path.read_bytes() + b"A,300,,,150,,5,700,1100,100,90,1.5\n")
    assert run(command) == 2
    assert run(["inspect", str(path)]) == 0
    assert re.search("(?s)Material: frost.*relative_modulus.*1 test would be stored", capsys.readouterr().out)


@pytest.mark.parametrize(
    ("name", "system", "suffix"),
    [("concrete-yeh", "US", ".csv"), ("mpc-demo", "SI", ".xlsx"), ("frost-demo", "US", ".csv")],
)
def test_an_exported_dataset_comes_back_the_same(reading, tmp_path, name, system, suffix):
    dataset, path = open_dataset(name), tmp_path / f"export{suffix}"
    export_rows(dataset, path, system)
    again = reading(path, dataset.material.id).dataset()
    keys = [item.key for item in (*dataset.inputs, *dataset.outputs)]
    pd.testing.assert_frame_equal(
        again.rows[keys], dataset.rows[keys].reset_index(drop=True), check_dtype=False
    )
    assert again.provenance.simulated == dataset.provenance.simulated
    assert again.mixes.nunique() == dataset.mixes.nunique()
