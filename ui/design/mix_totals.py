"""Water / binder, yield, density, cost and GWP of the mix on the Predict form. Needs no model."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PyQt5.QtWidgets import QWidget

from core.common.progress import Progress
from core.materials.schema import Mix, Value
from ui.widgets.inputs import button
from ui.widgets.layout import clear_layout, column, container, row
from ui.widgets.text import Banner, Text, tooltip
from ui.workspace import Workspace

if TYPE_CHECKING:
    from app.design.ingredients import MixTotals

_IMPLIED = ("water_binder", "yield")


class MixTotalsPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.figures: dict[str, Text] = {}
        self.warning, self._mix = Banner("warning"), dict[str, Value]()
        self._figures, self.prices = container(row(spacing=6)), button("Prices…", self._edit, "link")
        self.setLayout(column(row((self._figures, 1), self.prices, spacing=0), self.warning, spacing=3))
        workspace.ingredients_changed.connect(lambda: self.show_mix(self._mix))
        self.hide()

    def show_mix(self, mix: Mix | None) -> None:
        dataset, system, worker = self.workspace.dataset, self.workspace.units, self.workspace.worker
        self._mix = dict(mix or {})
        if not (mix and dataset):
            worker.drop("mix-facts")
            self._grey_out()
            self.setVisible(self.isVisible() and dataset is not None)
            return

        def work(_: Progress) -> MixTotals:
            from app.design.ingredients import mix_totals

            return mix_totals(dataset, mix, system)

        worker.submit("mix-facts", work, self._show, failed=lambda _: self._grey_out(), lane="quick")

    def _grey_out(self) -> None:
        for widget in (self._figures, self.warning):
            widget.setEnabled(False)

    def _show(self, facts: MixTotals) -> None:
        # A form of ratios is long, states its water/binder and always fills its volume, so it shows less.
        short = bool(self.workspace.material.ratios)
        figures = {key: it for key, it in facts.figures.items() if not short or key not in _IMPLIED}
        self._figures.setToolTip(tooltip(*facts.notes))
        if list(self.figures) != list(figures):
            layout = self._figures.layout()
            clear_layout(layout)
            self.figures = {key: Text(wrap=False) for key in figures}
            for key, (label, _) in figures.items():
                title = Text(label, "group", wrap=False)
                layout.addWidget(container(column(title, self.figures[key], None, spacing=0)))
        for key, (_, text) in figures.items():
            self.figures[key].setText(text if short else text.replace(" ", "\n", 1))
        self.warning.say(facts.warning)
        for widget in (self._figures, self.warning):
            widget.setEnabled(True)
        self.setVisible(bool(facts.figures))

    def _edit(self) -> None:
        from ui.design.ingredient_dialog import edit_ingredients

        edit_ingredients(self.workspace, self)
