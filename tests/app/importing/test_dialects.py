"""A table written in a random dialect, from a seed, reads back equal."""

import csv
import io
import random

import openpyxl
import pandas as pd
import pytest
import xlwt

from app.datasets.templates import save_template
from core.common import units
from core.importing.usual_ranges import ranges
from core.materials.registry import all_materials, get_material
from core.materials.schema import Input

RANGES = {
    "cement": (200, 500),
    "fly_ash": (20, 150),
    "water": (140, 220),
    "coarse_aggregate": (850, 1200),
    "temperature": (-10, 30),
    "age": (1, 90),
    "compressive_strength": (15, 80),
}
NAMES = ["Béton", "Größe 2", "mix, wet", 'the "best"', "A;B", "007"]


def random_sheet(chance, chinese):
    """The lines of a sheet, with floats for numbers, and the SI values that they stand for."""
    fields, system = get_material("concrete").fields, chance.choice(["SI", "US"])
    keys = chance.sample(list(RANGES), len(RANGES))
    shown = {key: units.shown(fields[key].unit, system) for key in keys}
    case = chance.choice([str, str.upper, str.lower])
    names = [
        next(name for name in fields[key].aliases if name[0] > "一")
        if chinese
        else case(chance.choice([key, fields[key].label]))
        for key in keys
    ]
    labels = [chance.choice([shown[key].name, shown[key].label]) for key in keys]
    form = chance.choice(["{} ({})", "{} [{}]", "units row"])
    lines = [["Trial mixes, spring"], ["Lab", "North"], []][: chance.choice([0, 1, 3])]
    if form == "units row":
        lines += [["Mix", *names], ["", *labels]]
    else:
        lines += [["Mix", *map(form.format, names, labels)]]
    expected = []
    for _ in range(chance.randint(2, 25)):
        cells = {
            key: round(shown[key].from_si(chance.uniform(*RANGES[key])), chance.choice([0, 1, 2]))
            for key in keys
        }
        name = "试验一" if chinese else chance.choice(NAMES)
        expected.append({key: shown[key].to_si(cell) for key, cell in cells.items()} | {"mix": name})
        if chance.random() < 0.2:
            cells["fly_ash"], expected[-1]["fly_ash"] = chance.choice(["", "-", "n/a", "—"]), 0.0
        lines += [[]] * (chance.random() < 0.1) + [[name, *cells.values()]]
    return lines, pd.DataFrame(expected)


def write_text(path, lines, chance, chinese):
    encoding = chance.choice(["utf-8", "utf-8-sig", "utf-16", "gb18030" if chinese else "cp1252"])
    thousands, decimal = chance.choice(
        [("", "."), ("", ","), (",", "."), (".", ","), ("\xa0", ","), ("'", ".")]
    )
    minus = chance.choice("-−") if encoding.startswith("utf") else "-"
    marks = str.maketrans({",": thousands, ".": decimal, "-": minus})
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=chance.choice(",;\t|"),
        lineterminator=chance.choice(["\n", "\r\n", "\r"]),
        quoting=chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ).writerows(
        [cell if isinstance(cell, str) else f"{cell:,g}".translate(marks) for cell in line] for line in lines
    )
    path.write_bytes(text.getvalue().encode(encoding))
    return encoding


def write_workbook(path, lines):
    if path.suffix != ".xls":
        pd.DataFrame([dict(enumerate(line)) for line in lines]).to_excel(
            path, header=False, index=False, engine="odf" if path.suffix == ".ods" else "openpyxl"
        )
        return
    book = xlwt.Workbook()
    page = book.add_sheet("Tests")
    for row, line in enumerate(lines):
        for column, cell in enumerate(line):
            page.write(row, column, cell)
    book.save(path)


@pytest.mark.parametrize(("suffix", "count"), [(".csv", 200), (".xlsx", 15), (".xls", 15), (".ods", 8)])
def test_a_table_in_any_dialect_reads_back_equal(reading, rows, tmp_path, suffix, count):
    misdecoded = 0
    for seed in range(count):
        chance, path = random.Random(f"{suffix}{seed}"), tmp_path / f"{seed}{suffix}"
        chinese = chance.random() < 0.25
        lines, expected = random_sheet(chance, chinese)
        if chance.random() < 0.2:
            lines = [[], *(["", *line] for line in lines)]
        choices = {}
        if suffix == ".csv":
            encoding = write_text(path, lines, chance, chinese)
            # "³|" in Windows Western is also a Chinese character. Such a file is refused, never misread.
            if encoding == "cp1252" and (found := reading(path)).table.grid.encoding == "gb18030":
                assert found.problems()
                misdecoded, choices = misdecoded + 1, {"encoding": encoding}
        else:
            write_workbook(path, lines)
        pd.testing.assert_frame_equal(
            rows(path, **choices)[expected.columns], expected, check_dtype=False, obj=path.name
        )
    assert misdecoded <= count / 50


def example(item):
    if isinstance(item, Input) and item.is_choice:
        return (item.choices or ("Quarry A",))[-1]
    masses = {
        "cement": 300,
        "water": 170,
        "sand": 700,
        "coarse_aggregate": 900,
        "air_entrainer": 0.2,
        "age": 28,
    }
    if item.key in masses or item.unit == "kg/m3":
        return masses.get(item.key, 4 if item.category == "water_reducer" else 30)
    usual = ranges().get(item.key)
    return sum(usual.usual) / 2 if usual else min({"%": 5, "": 0.5}.get(item.unit, 100), item.high / 2)


@pytest.mark.parametrize(
    "material", [item for item in all_materials().values() if item.fields], ids=lambda item: item.id
)
@pytest.mark.parametrize(("system", "suffix"), [("SI", ".csv"), ("US", ".xlsx")])
def test_a_filled_template_reads_back_equal(reading, tmp_path, material, system, suffix):
    path = tmp_path / f"template{suffix}"
    save_template(material, path, system)
    values = {key: example(item) for key, item in material.fields.items()}
    line = ["M1"] + [
        value if isinstance(value, str) else units.shown(material.fields[key].unit, system).from_si(value)
        for key, value in values.items()
    ]
    if suffix == ".csv":
        path.write_bytes(path.read_bytes() + ",".join(map(str, line)).encode())
    else:
        book = openpyxl.load_workbook(path)
        book["Tests"].append(line)
        book.save(path)
    assert reading(path, material.id).dataset().rows.loc[0, list(values)].to_dict() == pytest.approx(values)


def test_the_template_of_ones_own_material(reading, tmp_path):
    path = tmp_path / "template.csv"
    save_template(get_material("custom"), path)
    path.write_bytes(path.read_bytes() + b"A,300,20,28,30\n")
    dataset = reading(path, "custom").dataset()
    assert [item.key for item in (*dataset.inputs, *dataset.outputs)] == [
        "ingredient_1",
        "ingredient_2",
        "age",
        "strength",
    ]
