"""The export for a paper: its table, its methods and its font."""

import io
from zipfile import ZipFile

import pandas as pd
import pytest
import sklearn
import xgboost
from matplotlib.figure import Figure
from pypdf import PdfReader

from app.cli import run
from app.datasets.catalogue import add_dataset
from app.methods import model_text
from app.methods.references import cited, reference_keys
from app.models.comparison import score_configs
from app.models.leaderboard import Leaderboard
from app.reports import journal
from app.reports.comparison import comparison_methods, paper_figures
from app.reports.figure_export import save_chart
from app.runtime.settings import Settings
from core.common.progress import Progress
from core.datasets.provenance import DEMO_MARK
from core.evaluation.cv_settings import CVSettings
from core.evaluation.cv_splits import make_splits
from core.figures.style import Chart
from core.learners.registry import LEARNERS
from core.tuning.algorithms.registry import SEARCHES
from tests.designs import built_in
from tests.messages import says
from tests.small_data import CS, lab, lab_rows, quick

CHART = Chart("Line", lambda figure: figure.subplots().set_xlabel("Age"), pd.DataFrame({"a": [1]}), False)


@pytest.fixture(autouse=True)
def small_pictures(monkeypatch):
    monkeypatch.setattr(journal, "DPI", 20)


def fonts_of(pdf):
    """The width in mm, and the font and size of each piece of text."""
    page, found = PdfReader(io.BytesIO(pdf)).pages[0], set()
    page.extract_text(
        visitor_text=lambda text, _, __, font, size: (
            text.strip() and found.add((font["/BaseFont"].partition("+")[2], round(size, 1)))
        )
    )
    return round(float(page.mediabox.width) * 25.4 / 72), found


def test_it_holds_the_leaderboard_and_methods_that_a_reader_could_follow(tmp_path):
    splits = make_splits(lab(), CS, CVSettings("80/20"))
    leaderboard = Leaderboard.of(splits, score_configs(splits, [quick("aw-stacking")], Progress()))
    save_chart(CHART, tmp_path / "a.zip", comparison_methods([leaderboard], "SI"))
    with ZipFile(tmp_path / "a.zip") as archive:
        table, text = pd.read_csv(archive.open("leaderboard.csv")), archive.read("methods.txt").decode()
    assert list(table["Model"]) == ["AW-stacking", "Baseline"]
    assert list(table["R²"]) == [round(one.scores["r2"], 3) for one in leaderboard.ranked]
    paragraph = text.split("Methods\n")[1].splitlines()[0]
    for part in (
        "60 measured tests of 30 mixes",
        "whole mixes held out",
        "XGBoost within AW-stacking used n_estimators = 20,",
        "departs from Huang et al. (2026)",
        f"scikit-learn {sklearn.__version__}",
        f"XGBoost {xgboost.__version__}",
    ):
        assert part in paragraph
    assert "Huang, Chen, Yuan, Wang and Liu (2026)" in text and "10.1007/s11709-026-1304-x" in text


def test_every_model_and_search_can_be_named_and_cited():
    assert all(model_text.named(method) for method in (*LEARNERS, *SEARCHES))
    assert "Chen and Guestrin 2016; Ke et al. 2017" in cited(*reference_keys(["xgboost", "lightgbm"]))


def test_the_font_and_its_size_come_from_the_settings(tmp_path):
    Settings(figure_font="DejaVu Serif", figure_font_size=11.0).save()
    save_chart(CHART, tmp_path / "a.zip")
    with ZipFile(tmp_path / "a.zip") as archive:
        assert fonts_of(archive.read("line-90mm.pdf")) == (90, {("DejaVuSerif", 11)})


def test_a_command_takes_a_font_and_refuses_one_that_is_not_installed(tmp_path, capsys):
    add_dataset(lab())
    words = [*("explain", "--data", "lab", "--model", "ridge", "--rows", "20", "--figure", "importance")]
    words += ["--out", str(tmp_path / "a.zip")]
    assert run([*words, "--font", "No Such Font"]) == run([*words, "--font-size", "0"]) == 2
    assert says(capsys.readouterr().err, "font_not_installed") and not (tmp_path / "a.zip").exists()
    assert run([*words, "--font", "stixgeneral", "--font-size", "10"]) == 0
    with ZipFile(tmp_path / "a.zip") as archive:
        assert ("STIXGeneral-Regular", 10) in fonts_of(
            archive.read("importance-of-the-inputs-shap-140mm.pdf")
        )[1]


def test_remarks_and_the_meaning_of_symbols_go_into_the_captions(tmp_path):
    def export(*more):
        words = "explain --data mpc-demo --model ridge --rows 20 --figure beeswarm"
        assert run([*words.split(), *more, "--out", str(tmp_path / "a.zip")]) == 0
        with ZipFile(tmp_path / "a.zip") as archive:
            page = PdfReader(io.BytesIO(archive.read("shap-values-of-each-test-beeswarm-90mm.pdf"))).pages[0]
            return page.extract_text(), archive.read("captions.txt").decode()

    drawn, captions = export()
    assert "MgO / phosphate" in drawn and "Contribution (MPa)" in drawn and "M/P" not in drawn + captions
    assert "20 of" in captions and "20 of" not in drawn and DEMO_MARK in drawn and DEMO_MARK in captions
    drawn, captions = export("--symbols", "--target", CS, "flexural_strength")
    assert drawn.count("M/P") == drawn.count("SHAP value (MPa)") == 2 and "(b) Flexural strength" in drawn
    assert "M/P = MgO / phosphate" in captions and "MgO / phosphate" not in drawn


def test_the_mpc_papers_figures_are_whole():
    dataset = built_in("mpc-demo")
    splits = make_splits(dataset, CS, CVSettings("80/20"))
    leaderboard = Leaderboard.of(splits, score_configs(splits, [quick("ridge")], Progress()))
    charts = {chart.title.rpartition(". ")[2]: chart for chart in paper_figures([leaderboard], "SI")}
    names = list(charts["Correlations"].table.columns)
    assert len([item for item in dataset.inputs if item.label in names]) == 14
    sets = charts["Ridge: predicted against measured"].table.groupby("Set")["Test"]
    assert sets.nunique().to_dict() == {"held out": splits.test_count, "training": len(splits.parts[0].train)}
    charts["Predicted against measured, every model"].draw(figure := Figure())
    assert [[band.get_label() for band in axes.collections] for axes in figure.axes] == [
        ["±10 %", "±30 %"]
    ] * 2


@pytest.mark.parametrize(("split", "has_p"), [("80/20", False), ("5-fold", True)])
def test_p_is_given_only_where_enough_studies_are_held_out(split, has_p):
    splits = make_splits(lab(lab_rows(studies=15)), CS, CVSettings(split))
    leaderboard = Leaderboard.of(splits, score_configs(splits, [quick("ridge"), quick("tree")], Progress()))
    assert [text != "–" for text in leaderboard.p_column().texts[1:]] == [has_p] * 2
    assert ("signed-rank" in comparison_methods([leaderboard], "SI").paragraph) == has_p
