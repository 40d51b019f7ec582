import gc
import io
import sys

import pandas as pd
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager
from pypdf import PdfReader

from app.reports.blocks import Figures, Paragraph, Report, TableBlock
from app.reports.save import save_report
from core.figures.style import Chart, render
from tests.reports import pdf_text


@pytest.fixture
def installed(monkeypatch):
    """The system's font files, at first none."""
    paths = []
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: list(map(str, paths)))
    monkeypatch.setattr(font_manager.fontManager, "ttflist", list(font_manager.fontManager.ttflist))
    return paths


def make_font(path, character):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((500, 700))
    pen.lineTo((900, 0))
    pen.closePath()
    builder, names, triangle = FontBuilder(1000), [".notdef", "triangle"], pen.glyph()
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap({ord(character): "triangle"})
    builder.setupGlyf(dict.fromkeys(names, triangle))
    builder.setupHorizontalMetrics(dict.fromkeys(names, (1000, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": path.stem, "styleName": "Regular", "psName": path.stem})
    builder.setupOS2(fsType=0)
    builder.setupPost()
    builder.save(path)
    return path


def chart(label):
    return Chart("Bars", lambda figure: figure.subplots().bar([label], [1]), pd.DataFrame(), False)


def report_text(label, folder):
    blocks = [Paragraph(f"Mix {label}"), TableBlock(["Name"], [[label]]), Figures([chart(label)])]
    save_report(Report("Title", "", blocks, False), folder / "a.pdf")
    return " ".join(pdf_text(folder / "a.pdf").split())


def figure_text(label):
    return PdfReader(io.BytesIO(render(chart(label), "pdf"))).pages[0].extract_text()


@pytest.mark.filterwarnings("ignore:Glyph .* missing from font")
def test_a_character_without_a_font_is_named_until_one_is_installed(installed, tmp_path):
    text = report_text("ก", tmp_path)
    assert "Mix [U+0E01]" in text and "U+0E01 (Thai Character Ko Kai)" in text
    assert "U+0E01" in figure_text("ก")
    installed.append(make_font(tmp_path / "Later.ttf", "ก"))
    for text in (report_text("ก", tmp_path), figure_text("ก")):
        assert "ก" in text and "U+0E01" not in text


def test_a_removed_or_broken_font_breaks_no_report(installed, tmp_path):
    (tmp_path / "Broken.ttf").write_bytes(b"not a font")
    installed += [tmp_path / "Broken.ttf", removed := make_font(tmp_path / "Moved.ttf", "क")]
    assert "क" in figure_text("क")
    if sys.platform == "win32":  # which deletes no open file: close it, as the end of the program would
        font_manager._get_font.cache_clear()
        gc.collect()
    removed.unlink()
    assert "Mix A" in report_text("A", tmp_path)
    (tmp_path / "new").mkdir()
    installed.append(make_font(tmp_path / "new" / "Moved.ttf", "क"))
    assert "क" in figure_text("क") and "U+0915" not in report_text("क", tmp_path)
