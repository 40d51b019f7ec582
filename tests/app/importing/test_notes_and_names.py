"""What a reading says is true and said once, and the user's names hold."""

from dataclasses import replace

import pytest

from app.datasets.catalogue import add_dataset, open_dataset
from app.importing.summary import mean_totals
from core.design.proportioning import DatasetProportioning
from core.design.quantities import available_quantities
from core.mixes.ingredient_library import IngredientLibrary
from tests.true_tables import true_table

TICKETS = """\
Load size (m3),Cement (kg),Water (L),Sand (kg),Stone (kg),WR (L),Sand moisture (%),Sand absorption (%),fc28
8,2800,1200,6560,8000,16,4.1,1.2,41.5
4,1280,620,3400,4000,8,3.5,1.2,35.2
6,2280,900,4800,6000,14,5.0,1.2,44.9
"""


def test_a_column_that_is_used_is_said_to_be_used_once(reading):
    notes = reading(TICKETS).notes
    for header in ("Load size (m3)", "Sand moisture (%)"):
        assert sum(header in note for note in notes) == 1
    assert not [note for note in notes if "Not used" in note or "label" in note]
    assert [note for note in notes if "onverted" in note] == ["Converted from L to kg/m³: Water (L); WR (L)."]


def test_columns_in_one_unit_share_a_note(reading):
    table = "Cement (lb/yd3),Water (lb/yd3),7 d (psi),28 d (psi)\n600,290,3910,5520\n520,290,3020,4460"
    assert [note for note in reading(table).notes if "onverted" in note] == [
        "Converted from lb/yd³ to kg/m³: Cement (lb/yd3); Water (lb/yd3).",
        "Converted from psi to MPa: 7 d (psi); 28 d (psi).",
    ]


@pytest.mark.parametrize(
    ("headers", "label"),
    [
        (["Water reducer"], "Water reducer"),
        (["MRWR"], "Water reducer"),
        (["High-range water reducer"], "Superplasticiser"),
        (["MRWR", "Water reducer"], "MRWR"),
    ],
)
def test_a_water_reducer_has_one_name_on_the_form_and_in_a_design(reading, headers, label):
    doses = {f"{header} (kg/m3)": 3 - place for place, header in enumerate(headers)}
    read = reading(true_table(1, 20, []).assign(**doses).to_csv(index=False))
    add_dataset(replace(read.dataset(), name="mine"))
    dataset = open_dataset("mine")
    proportioning = DatasetProportioning.of(dataset, IngredientLibrary())
    assert dataset.material.input("superplasticiser").label == label
    assert proportioning.ingredients["superplasticiser"].label == label
    assert available_quantities(proportioning)["superplasticiser"].label == label


@pytest.mark.parametrize("headers", [("20 MM", "10 MM"), ('3/4"', '3/8"')])
def test_a_stone_named_by_its_size_alone_is_not_offered_as_sand(reading, headers):
    table = true_table(1, 20, [])
    stone = table.pop(table.filter(regex="(?i)coarse|gravel|stone").columns[0])
    text = table.assign(**{headers[0]: 0.6 * stone, headers[1]: 0.4 * stone}).to_csv(index=False)
    columns = {}
    for question in reading(text).mapping.questions:
        columns |= question.answers[0].columns
    totals = mean_totals(reading(text, columns=columns).dataset())
    assert totals["coarse_aggregate"] == pytest.approx(stone.mean())


def test_the_blanks_of_a_row_that_is_left_out_are_not_counted(reading):
    table = "Mix,Cement,Fly ash,Water,fc28\nA,350,,175,41.5\nB,300,60,170,38.2\nC,,,180,35.0"
    assert [note for note in reading(table).notes if "blank" in note] == [
        "Fly ash: 1 blank taken as none (0)."
    ]
