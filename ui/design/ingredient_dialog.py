"""The editable table of densities, prices and GWP."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import QGridLayout, QLineEdit, QWidget

from core.common.errors import InputError
from core.common.progress import Progress
from core.mixes.ingredient_library import BY_MASS, BY_VOLUME, RATE, IngredientLibrary
from core.mixes.ingredients import all_ingredients
from core.mixes.unusual_figures import unusual_figures
from ui.design.ingredient_row import IngredientRow
from ui.widgets.dialog import Dialog
from ui.widgets.files import confirm
from ui.widgets.inputs import Chooser, NumberEdit, button
from ui.widgets.layout import column, container, row, scroll_area, tab_after
from ui.widgets.text import Banner, Text, set_role
from ui.workspace import Workspace

_PER = {name: f"per {name}" for name in BY_MASS | BY_VOLUME} | {
    "ton": "per ton (US)",
    "gallon": "per gallon (US)",
}


def edit_ingredients(workspace: Workspace, parent: QWidget) -> None:
    dataset = workspace.dataset

    def work(_: Progress) -> tuple[IngredientLibrary, list[str]]:
        from app.design.ingredients import load_ingredient_library, load_proportioning

        if dataset is None:
            return load_ingredient_library(), []
        proportioning = load_proportioning(dataset)
        return proportioning.library, proportioning.keys

    workspace.worker.submit(
        "ingredients", work, lambda found: IngredientDialog(workspace, *found, parent).open(), lane="quick"
    )


class IngredientDialog(Dialog):
    def __init__(
        self,
        workspace: Workspace,
        library: IngredientLibrary,
        used: list[str],
        parent: QWidget,
        only_used: bool = False,
    ) -> None:
        """`used` are the ingredients of the current dataset, which come first."""
        is_study = workspace.dataset and workspace.dataset.provenance.study_id
        super().__init__(parent, "Ingredients of this study only" if is_study else "Ingredients")
        self.workspace, self.library, self._used = workspace, library, used
        self._only_used, self._stored = only_used, library
        self._dataset = workspace.dataset
        self.rows: dict[str, IngredientRow] = {}
        self.currency, self.rate, self.name = QLineEdit(library.currency), NumberEdit(RATE), QLineEdit()
        self.problem, self._area = Banner("error"), scroll_area(QWidget())
        self.per = Chooser(_PER)
        self.per.setAccessibleName("Unit of the prices")
        self.per.setFixedWidth(130)
        self.per.chosen.connect(self._change_unit)
        self.currency.setFixedWidth(48)
        self.currency.setAccessibleName("Currency")
        self.rate.setFixedWidth(68)
        self.name.setPlaceholderText("Name of an ingredient of your own")
        self.name.setFixedWidth(240)
        self.currency.editingFinished.connect(self._change_currency)
        self.rate.editingFinished.connect(self._change_currency)
        self.name.returnPressed.connect(self.add)
        self._rate_label = Text(
            "to one US dollar. Without a rate, the default prices are unknown.", "muted", wrap=False
        )
        hint = "The defaults are from different regions and years: use your suppliers' values where you can."
        top = row(Text("Prices in", wrap=False), self.currency, self.per, self.rate, self._rate_label, None)
        self.hint, self.add_button = Text(hint, "muted"), button("Add", self.add)
        self.save_button = button("Save", self.save, "primary")
        self.buttons = row(self.name, self.add_button, None, self.save_button, button("Cancel", self.reject))
        self.arrange(
            column(self.hint, top, (self._area, 1), self.problem, self.buttons, margin=12), 1180, 620
        )
        self._fill()

    def add(self) -> None:
        if self._change(lambda library: library.with_ingredient(library.new(self.name.text()))):
            self.name.clear()
            self.rows[list(self.library.own)[-1]].numbers["density"].setFocus()

    def save(self) -> None:
        def work(_: Progress) -> None:
            from app.design.ingredients import save_ingredient_library

            save_ingredient_library(library, self._dataset)

        def done(_: None) -> None:
            workspace.ingredients_changed.emit()
            self.accept()

        def failed(error: InputError) -> None:
            self.setEnabled(True)
            self.problem.say(error)

        if self._change(self._in_currency) and self._figures_confirmed():
            library, workspace = self.library, self.workspace
            self.setEnabled(False)
            workspace.worker.submit("save-ingredients", work, done, failed=failed, lane="quick", keep=True)

    def reject(self) -> None:
        if self.isEnabled():  # not while it is being saved
            super().reject()

    def _figures_confirmed(self) -> bool:
        """Asks about any unusual figures, and leaves them listed unless the user confirms them."""
        unusual = "\n".join(unusual_figures(self._stored, self.library, self.workspace.units))
        if unusual and not confirm(self, f"{unusual}\n\nSave the table as it is?"):
            self.problem.say(unusual)
            return False
        return True

    def _change_unit(self, per: str) -> None:
        if not self._change(lambda library: replace(library, per=per)):
            self.per.set_options(_PER, self.library.price_unit(self.workspace.units))

    def _in_currency(self, library: IngredientLibrary) -> IngredientLibrary:
        code = self.currency.text().strip().upper()
        rate = self.rate.value() if code == library.currency else library.rates.get(code, math.nan)
        return library.in_currency(code, None if math.isnan(rate) else rate)

    def _change_currency(self) -> None:
        if self.currency.isModified() or self.rate.isModified():
            self._change(self._in_currency)

    def _change(self, change: Callable[[IngredientLibrary], IngredientLibrary]) -> bool:
        """Reads the fields, applies `change` and redraws; or else shows the error and returns False."""
        try:
            library = self.library
            for line in self.rows.values():
                library = library.with_ingredient(line.read())
            self.library = change(library)
        except InputError as error:
            self.problem.say(error)
            return False
        self.problem.say("")
        self._fill()
        return True

    def _fill(self) -> None:
        library, system, grid = self.library, self.workspace.units, QGridLayout()
        per = library.price_unit(system)
        self.per.set_options(_PER, per)
        self.currency.setText(library.currency)
        self.rate.set_value(library.rates.get(library.currency, math.nan))
        for widget in (self.rate, self._rate_label):
            widget.setVisible(library.currency != "USD")
        density = "Specific gravity" if system == "US" else "Density (kg/m³)"
        for title, first_column, span in (
            ("Ingredient", 0, 1),
            ("Category", 1, 1),
            (f"{density} and source", 2, 2),
            (f"Price ({library.currency}/{per}) and source", 4, 2),
            ("Embodied carbon (GWP, kg CO₂e/kg) and source", 6, 2),
        ):
            grid.addWidget(Text(title, "group"), 0, first_column, 1, span)
        added = [key for key in library.own if key not in all_ingredients()]
        keys = dict.fromkeys(
            self._used if self._only_used else [*reversed(added), *self._used, *library.ingredients]
        )
        labels = {it.key: it.label for it in (self._dataset.inputs if self._dataset else ()) if it.is_mass}
        self.rows = {
            key: IngredientRow(
                library.get(key),
                labels.get(key, library.get(key).label),
                library,
                key in (*self._used, *added),
                system,
            )
            for key in keys
        }
        for place, (key, line) in enumerate(self.rows.items(), start=1):
            cells = line.cells
            if key in library.own and not (key in added and key in self._used):
                cells.append(button("Remove" if key in added else "Reset", partial(self._reset, key), "link"))
            for column_place, cell in enumerate(cells):
                grid.addWidget(cell, place, column_place)
        grid.setSpacing(3)
        grid.setContentsMargins(0, 0, 4, 0)
        grid.setRowStretch(len(keys) + 1, 1)
        self._area.takeWidget().deleteLater()  # one of its buttons may be what is being clicked
        self._area.setWidget(container(grid))
        tab_after(self.rate, self._area.widget())
        self.ignore_enter()

    def _reset(self, key: str) -> None:
        self._change(lambda library: library.without(key))


class MissingFiguresDialog(IngredientDialog):
    """Asks for just the figures that a design lacks. It is accepted once they are saved."""

    skipped = pyqtSignal()

    def __init__(
        self, workspace: Workspace, library: IngredientLibrary, keys: list[str], parent: QWidget
    ) -> None:
        super().__init__(workspace, library, keys, parent, only_used=True)
        self.hint.setText(
            "These ingredients lack a density, a price or an embodied carbon (GWP). Without them, an "
            "optional ingredient is left out of the design, and one that every mix needs switches off cost "
            "or GWP. Enter the figures that you know."
        )
        set_role(self.hint, "")
        self.name.hide()
        self.add_button.hide()
        self.save_button.setText("Save and design")
        self.skip = button("Design without them", self._skip)
        self.skip.setAutoDefault(False)
        self.buttons.insertWidget(self.buttons.count() - 1, self.skip)
        self.setWindowTitle("Missing prices")
        self.resize(1180, min(200 + 28 * len(keys), 620))

    def _skip(self) -> None:
        self.reject()
        self.skipped.emit()
