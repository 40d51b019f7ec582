"""Project, engineer, logo and paper of every report."""

from __future__ import annotations

from dataclasses import replace

from PyQt5.QtCore import Qt
from PyQt5.QtGui import QPixmap
from PyQt5.QtWidgets import QCheckBox, QDialog, QFormLayout, QLabel, QLineEdit, QWidget

from core.common.progress import Progress
from core.figures.fonts import MAX_SIZE, MIN_SIZE, Font, font_families
from ui.widgets.files import ask_open
from ui.widgets.inputs import Chooser, button
from ui.widgets.layout import column, row
from ui.widgets.paper_dialog import SYMBOLS
from ui.widgets.text import Banner, Text
from ui.workspace import Workspace

_LONGEST = 120


class ReportSettings(QDialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Report settings")
        self.workspace, self.logo, settings = workspace, b"", workspace.settings
        self.project, self.engineer = QLineEdit(settings.project), QLineEdit(settings.engineer)
        self.paper = Chooser({"A4": "A4", "Letter": "US Letter"}, settings.paper)
        self.family = Chooser({settings.figure_font: settings.figure_font})
        sizes = {half / 2: f"{half / 2:g} pt" for half in range(2 * MIN_SIZE, 2 * MAX_SIZE + 1)}
        self.font_size = Chooser(sizes, settings.figure_font_size)
        self.family.setToolTip("For figures saved alone, and for the export for a paper (.zip)")
        self.family.setAccessibleName("Font of saved figures")
        self.font_size.setAccessibleName("Size of axis labels")
        self.picture, self.message = QLabel(), Banner("error")
        self.choose, self.remove = button("Choose…", self._choose), button("Remove", self._show_logo)
        self.save = button("Save", self._save, "primary")
        self.picture.setFixedSize(170, 56)
        form = QFormLayout()
        for label, field in (("&Project", self.project), ("&Engineer", self.engineer)):
            field.setMaxLength(_LONGEST)
            form.addRow(label, field)
        form.addRow("P&aper", self.paper)
        form.addRow("Logo", row(self.picture, None, self.choose, self.remove))
        self.cost, self.nearest = QCheckBox("The cost of the mix"), QCheckBox("The nearest tested mixes")
        self.cost.setChecked(settings.report_cost)
        self.nearest.setChecked(settings.report_nearest)
        form.addRow("A prediction shows", column(self.cost, self.nearest, spacing=2))
        self.appendix = QCheckBox("An appendix with the methods, and every table and chart")
        self.appendix.setChecked(settings.report_appendix)
        form.addRow("A PDF has", self.appendix)
        form.addRow("Font of saved figures", row((self.family, 3), (self.font_size, 1)))
        self.symbols = QCheckBox(SYMBOLS)
        self.symbols.setChecked(settings.figure_symbols)
        form.addRow("Their labels", self.symbols)
        lead = Text("These settings apply to every PDF and Excel report. Blank fields are left out.", "muted")
        buttons = row(None, button("Cancel", self.reject), self.save)
        self.setLayout(column(lead, form, self.message, buttons, spacing=12, margin=14))
        self.save.setDefault(True)
        self.save.setEnabled(False)  # until the stored logo is known
        workspace.worker.submit("logo", _stored_logo, self._show_logo)
        workspace.worker.submit("fonts", lambda _: font_families(), self._show_fonts)
        self.open()

    def _show_fonts(self, families: list[str]) -> None:
        chosen = self.family.currentData()
        self.family.set_options(
            {name: name for name in families}, chosen if chosen in families else Font.family
        )

    def _show_logo(self, logo: bytes = b"") -> None:
        self.logo, picture = logo, QPixmap()
        if picture.loadFromData(logo):
            smooth = Qt.TransformationMode.SmoothTransformation
            self.picture.setPixmap(picture.scaled(170, 56, Qt.AspectRatioMode.KeepAspectRatio, smooth))
        else:
            self.picture.setText("None")
        self.remove.setEnabled(bool(logo))
        self.save.setEnabled(True)
        self.message.say("")

    def _choose(self) -> None:
        def read(_: Progress) -> bytes:
            from app.reports.letterhead import read_logo

            assert path
            return read_logo(path)

        if path := ask_open(self.workspace, self, "Choose a logo", "Pictures (*.png *.jpg *.jpeg *.bmp)"):
            self.workspace.worker.submit("logo", read, self._show_logo, failed=self.message.say)

    def _save(self) -> None:
        settings, logo = self.workspace.settings, self.logo
        settings.project, settings.engineer = self.project.text().strip(), self.engineer.text().strip()
        settings.paper, settings.report_appendix = self.paper.currentData(), self.appendix.isChecked()
        settings.report_cost, settings.report_nearest = self.cost.isChecked(), self.nearest.isChecked()
        settings.figure_font, settings.figure_font_size = (
            self.family.currentData(),
            self.font_size.currentData(),
        )
        settings.figure_symbols = self.symbols.isChecked()
        chosen = replace(settings)

        def write(_: Progress) -> None:
            from app.reports.letterhead import save_letterhead

            save_letterhead(chosen, logo)

        self.workspace.worker.submit(
            "export", write, lambda _: self.accept(), failed=self.message.say, keep=True
        )


def _stored_logo(_: Progress) -> bytes:
    from app.reports.letterhead import letterhead

    return letterhead().logo
