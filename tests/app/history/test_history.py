import math
from dataclasses import replace

import pandas as pd
import pytest

from app.datasets import catalogue, editing
from app.history import entries, measuring, saving, text
from app.lab import trials
from app.models import training
from app.reports.history import entries_table, save_entries
from core.common.json_values import to_json
from core.common.progress import Progress
from core.models.config import ModelConfig
from tests import designs
from tests.messages import refused
from tests.reports import MIX, pdf_text, predictor
from tests.small_data import CS, lab


def saved_entry(simulated=False, **changes):
    saving.save_prediction_to_history(predictor(simulated).predict(MIX | changes))
    return entries.all_entries()[0]


def rows_of(*chosen, system="SI"):
    return {label.strip(): cells for label, *cells in text.side_by_side(chosen, system)[1]}


def test_changing_or_deleting_a_dataset_changes_no_saved_figure(tmp_path):
    catalogue.add_dataset(lab())
    editing.edit_row("lab", 0, {CS: 30.0})
    prediction = training.predictor_for(
        catalogue.open_dataset("lab"), ModelConfig("ridge", seed=3), Progress()
    ).predict(MIX)
    assert "saved in" in saving.save_prediction_to_history(
        prediction
    ) and "already" in saving.save_prediction_to_history(prediction)
    (before,) = entries.all_entries()
    assert (before.summary.revision, before.summary.config, before.mix) == (
        2,
        ModelConfig("ridge", seed=3),
        MIX,
    )
    editing.edit_row("lab", 1, {CS: 90.0})
    editing.delete_dataset("lab")
    assert entries.all_entries() == [before]
    save_entries([before], "SI", tmp_path / "a.pdf", Progress())
    assert f"{prediction.results[CS].value:.1f} MPa" in pdf_text(tmp_path / "a.pdf")


def test_entries_are_named_searched_and_exported_as_text(tmp_path):
    entries.rename(saved_entry(), "=Pier 3, 桥墩 100%")
    saved_entry(cement=450.0)
    both = entries.all_entries()
    for query, expected in {"pier 桥墩": [0, 1], "450 kg": [1, 0], "100%": [0, 1], "'; --": [0, 0]}.items():
        assert [entry.matches(query) for entry in both] == expected
    with refused("name_needed", "entry"):
        entries.rename(both[0], " ")
    save_entries(both, "US", tmp_path / "a.csv", Progress())
    table = pd.read_csv(tmp_path / "a.csv")
    assert table["id"][1] == "'=Pier 3, 桥墩 100%" and table["cement (lb/yd³)"][1] == pytest.approx(674.222)


def test_two_entries_are_compared_in_either_units():
    first, second = saved_entry(), saved_entry(cement=900.0)
    rows = rows_of(first, second)
    assert rows["Cement"] == ["400 kg/m³", "900 kg/m³", "+500 kg/m³"] and rows["Water"][2] == ""
    low, high, step = (
        float(cell.split()[0].replace(",", ""))
        for cell in rows_of(first, second, system="US")["Compressive strength"]
    )
    assert step == high - low > 0
    (warning,) = text.warnings([first, second], "US")
    assert warning.startswith(second.name) and "lb/yd³" in warning


def test_a_measured_result_becomes_a_trial_and_a_correction_replaces_it():
    entry, dataset = saved_entry(), predictor().dataset
    with refused("result_needed"):
        measuring.enter_results(entry, {CS: math.nan})
    for value, lies in ((150.0, "above"), (entry.summary.results[0].value, "inside")):
        measuring.enter_results(entry, {CS: value})
        assert trials.stored_trials(dataset).to_dict("records") == [MIX | {CS: value}]
        (now,) = entries.all_entries()
        assert now.summary == entry.summary and rows_of(now)["Measured value is"] == [f"{lies} the interval"]
    measuring.enter_results(entry, {CS: math.nan})
    assert trials.stored_trials(dataset).empty and not entries.all_entries()[0].measured


def test_a_measured_strength_keeps_its_specimen_and_is_not_judged_against_another():
    entry, dataset = saved_entry(), predictor().dataset
    on_cylinders = [replace(line, specimen="150 mm cylinders") for line in entry.summary.results]
    summary = replace(entry.summary, results=on_cylinders)
    for specimen, stored, measured, verdict in (
        (None, "cylinder-150", "150.0 MPa", "above the interval"),
        ("cube-100", "cube-100", "150.0 MPa on 100 mm cubes", "not comparable: another specimen"),
    ):
        measuring.enter_results(replace(entry, summary=summary), {CS: 150.0}, specimen)
        assert trials.stored_trials(dataset).to_dict("records") == [MIX | {CS: 150.0, "specimen": stored}]
        rows = rows_of(replace(entries.all_entries()[0], summary=summary))
        assert (rows["Measured"], rows["Measured value is"]) == ([measured], [verdict])
    assert list(entries_table(entries.all_entries(), "SI")["specimen"]) == ["cube-100"]


def test_a_simulated_prediction_gets_no_verdict():
    measuring.enter_results(saved_entry(simulated=True), {CS: 40.0})
    rows = rows_of(*entries.all_entries())
    assert "Measured value is" not in rows and rows["Dataset"] == ["lab (DEMO)"]


def test_a_design_comes_back_with_the_mix_that_was_chosen():
    design = designs.plain_concrete()
    chosen = design.ranked.index[1]
    saving.save_design_to_history(design, designs.trained(designs.built_in()), chosen)
    (entry,) = entries.all_entries()
    again, pick = entries.design_of(entry)
    assert pick == chosen and to_json(again) == to_json(design) and entry.mix == design.mix(chosen)
    assert [item.key for item in measuring.testable_outputs(entry)] == [CS] and "Cost" in rows_of(entry)
