import io
from dataclasses import replace
from zipfile import ZipFile

import openpyxl
import pandas as pd
import pytest
from PIL import Image
from pypdf import PdfReader

from app.methods.paragraphs import prediction_methods
from app.reports.blocks import Figures, Paragraph, Report, TableBlock
from app.reports.figure_export import save_chart
from app.reports.letterhead import read_logo, save_letterhead
from app.reports.prediction_export import save_prediction
from app.reports.save import save_report
from app.runtime.settings import Settings
from core.common import units
from core.common.cells import cell
from core.common.progress import Progress
from core.datasets.provenance import DEMO_MARK
from core.figures.fallback_fonts import system_fonts_for
from core.figures.style import Chart
from tests.messages import refused
from tests.reports import MIX, cells, pdf_text, predictor
from tests.small_data import CS

AWKWARD = ["=1+1", "{=2}", "<b>R&D</b>", "$5 and $6", "Béton Ø", "007", *system_fonts_for("水")]


def chart(label="x", simulated=False):
    return Chart(
        label, lambda figure: figure.subplots().set_xlabel(label), pd.DataFrame({label: [1.5]}), simulated
    )


def test_users_text_stays_text_and_pdf_and_excel_have_the_letterhead(tmp_path):
    Image.new("RGB", (3000, 900), "red").save(tmp_path / "logo.jpg")
    settings = Settings(project="=Pont <i>Neuf", engineer="Zoë & Co", paper="Letter")
    save_letterhead(settings, read_logo(tmp_path / "logo.jpg"))
    (tmp_path / "logo.jpg").unlink()
    table = TableBlock(["Name", "=Value"], [[text, text] for text in AWKWARD])
    report = Report(
        "=Title", "", [*map(Paragraph, AWKWARD), table, Figures([chart(" ".join(AWKWARD))])], False
    )
    for name in ("a.pdf", "a.xlsx"):
        save_report(report, tmp_path / name)
    text, page = pdf_text(tmp_path / "a.pdf"), PdfReader(tmp_path / "a.pdf").pages[0]
    assert [part for part in (*AWKWARD, settings.project, settings.engineer) if part not in text] == []
    assert (page.mediabox.width, page.mediabox.height, len(page.images)) == (612, 792, 2)
    found, sheet = cells(tmp_path / "a.xlsx", "Report"), openpyxl.load_workbook(tmp_path / "a.xlsx")["Report"]
    assert {cell.data_type for cell in found} == {"s"} and set(AWKWARD) <= {cell.value for cell in found}
    assert settings.engineer in found[1].value and (sheet.page_setup.paperSize, len(sheet._images)) == (1, 2)


def test_a_logo_that_is_not_a_picture_is_refused(tmp_path):
    (tmp_path / "logo.png").write_text("text")
    with refused("not_a_picture"):
        read_logo(tmp_path / "logo.png")


def test_a_workbook_holds_cells_as_numbers_and_any_text_as_text(tmp_path):
    figures = [units.shown("MPa", "US").text(40), cell(-0.5, 2), cell(1.24, 1, signed=True)]
    texts = ["1042", "4000 psi", "007", "1e-5"]
    report = Report("Title", "", [TableBlock([""] * 7, [[*figures, *texts]])], False)
    save_report(report, tmp_path / "report.xlsx")
    *_, row = openpyxl.load_workbook(tmp_path / "report.xlsx")["Report"].iter_rows()
    assert [it.value for it in row] == [5802, -0.5, 1.2, *texts]
    assert [it.number_format for it in row[:3]] == ['#,##0" psi"', "0.00", "+0.0;-0.0"]


def test_excel_holds_the_figures_of_the_screen_as_numbers_and_marks_every_sheet(tmp_path):
    prediction = predictor(simulated=True).predict(MIX, "US")
    save_prediction(prediction, tmp_path / "a.xlsx", Progress())
    psi, book = prediction.results[CS].value * 145.0377, openpyxl.load_workbook(tmp_path / "a.xlsx")
    shown = [(cell.value, cell.number_format.split()[-1]) for cell in cells(tmp_path / "a.xlsx", "Report")]
    assert any(f"{psi:,.0f} psi" in str(value) for value, _ in shown) and (674, 'lb/yd³"') in shown
    assert book["Results"]["C2"].value == pytest.approx(psi)
    assert all(
        DEMO_MARK in str(list(page.values)) and DEMO_MARK in page.oddHeader.center.text for page in book
    )


def test_a_wide_table_is_split_without_breaking_its_words(tmp_path):
    header = [f"Ingredient{number}" for number in range(30)]
    save_report(Report("Wide", "", [TableBlock(header, [["1"] * 30])], False), tmp_path / "a.pdf")
    assert set(header) <= set(pdf_text(tmp_path / "a.pdf").split())


@pytest.mark.parametrize("suffix", [".pdf", ".xlsx", ".zip"])
def test_a_failed_export_leaves_the_old_file(suffix, tmp_path):
    path = tmp_path / f"old{suffix}"
    path.write_text("old")
    with pytest.raises(ZeroDivisionError):
        save_report(Report("", "", [Figures([replace(chart(), draw=lambda _: 1 / 0)])], False), path)
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_a_figure_for_a_paper_has_column_widths_and_its_methods(tmp_path):
    methods = prediction_methods(predictor().predict(MIX))
    save_chart(chart("Cost in $ per $"), tmp_path / "a.zip", methods)
    with ZipFile(tmp_path / "a.zip") as archive:
        for width in (90, 140, 190):
            page = PdfReader(io.BytesIO(archive.read(f"cost-in-per-{width}mm.pdf"))).pages[0]
            assert float(page.mediabox.width) == pytest.approx(width / 25.4 * 72, abs=0.1)
            assert "Cost in $ per $" in page.extract_text() and not page.images
            picture = Image.open(io.BytesIO(archive.read(f"cost-in-per-{width}mm.png")))
            assert picture.width == pytest.approx(width / 25.4 * 600, abs=1)
        text = archive.read("methods.txt").decode()
    assert all(part in text for part in ("60 measured tests", "whole mixes held out", "Lundberg"))
