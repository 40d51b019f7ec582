"""The batch sheet of one mix, with its opening time where the data allows one, updated as the user types."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PyQt5.QtWidgets import QWidget

from core.common.errors import InputError
from core.common.progress import Progress
from core.datasets.provenance import DEMO_MARK
from core.mixes.batch_weights import MIXER, VOLUME, VOLUMES, WASTE, BatchOrder
from ui.design.fields import FieldGrid
from ui.design.moisture_rows import add_moisture_rows, typed_moistures
from ui.design.night_fields import NightFields
from ui.widgets.chart_view import ChartView
from ui.widgets.dialog import Dialog
from ui.widgets.files import export
from ui.widgets.inputs import Chooser, button
from ui.widgets.layout import card, column, container, row, scroll_area
from ui.widgets.text import Banner, Text
from ui.widgets.text_table import TextTable
from ui.workspace import Workspace

if TYPE_CHECKING:
    from app.design.mix_to_batch import MixToBatch
    from app.predict.opening import OpeningPlan
    from app.reports.batch_sheet import BatchSheet
    from core.design.result import Design
    from core.prediction.predictor import Prediction


def open_batch_sheet(
    workspace: Workspace, parent: QWidget, source: tuple[Design, int] | Prediction, level: float | None = None
) -> None:
    """For one mix of a design, or for a typed mix and the strength that was typed under its curve."""
    predictor, system = workspace.predictor, workspace.units

    def work(_: Progress) -> tuple[MixToBatch, Prediction | None]:
        from app.design.mix_to_batch import designed_mix, typed_mix
        from app.predict.opening import has_opening_time

        if isinstance(source, tuple):
            mix = designed_mix(*source, system)
            prediction = (
                predictor.predict(mix.mix, system)
                if predictor and predictor.dataset.name == source[0].dataset
                else None
            )
        else:
            mix, prediction = typed_mix(source), source
        return mix, prediction if prediction and has_opening_time(prediction) else None

    workspace.worker.submit(
        "batch-sheet",
        work,
        lambda found: BatchDialog(workspace, found[0], found[1], level, parent).open(),
        lane="quick",
    )


class BatchDialog(Dialog):
    def __init__(
        self,
        workspace: Workspace,
        mix: MixToBatch,
        prediction: Prediction | None,
        level: float | None,
        parent: QWidget,
    ) -> None:
        super().__init__(parent, f"Batch sheet: {mix.title}")
        self.workspace, self._mix, self._prediction = workspace, mix, prediction
        self.sheet: BatchSheet | None = None
        self.fields = self._batch_fields()
        self.night = NightFields(workspace, level or mix.opening_strength) if prediction else None
        self.answer, self.basis, self.working_time = Text(role="figure"), Text(), Text(role="strong")
        self.chart, self.other_nights, self.warning = ChartView(workspace), TextTable(), Banner("warning")
        self.table = TextTable(narrow=True)
        self.summary = Text(role="heading")
        self.notes = Text(role="muted")
        self.save = button("Export…", self._save, "primary")
        demo, close = Banner("demo"), button("Close", self.reject)
        inputs = scroll_area(container(column(*filter(None, (self.night, self.fields)), None)))
        inputs.setFixedWidth(300)
        self._opening = [container(column(self.answer, self.basis, spacing=2)), self.chart, self.other_nights]
        weights = column(self.summary, (self.table, 1), self.working_time, spacing=4)
        middle = row((self.chart, 1), (weights, 1), spacing=16)
        self._shown = card(
            column(
                self._opening[0],
                self.warning,
                (middle, 1),
                self.other_nights,
                self.notes,
                spacing=6,
                margin=10,
            )
        )
        self.arrange(
            column(demo, (row(inputs, (self._shown, 1)), 1), row(None, self.save, close), margin=10),
            1240,
            600,
        )
        for later in self._opening:
            later.hide()
        demo.say(DEMO_MARK if mix.simulated else "")
        for part in filter(None, (self.fields, self.night)):
            part.edited.connect(self._update)
        self.unit.chosen.connect(self._update)
        self.finished.connect(self._close)
        self._update()

    def _batch_fields(self) -> FieldGrid:
        fields, is_us = FieldGrid(self.workspace.units), self.workspace.units == "US"
        self.unit = Chooser({key: it.label for key, it in VOLUMES.items()}, "ft3" if is_us else "L")
        self.unit.setAccessibleName("Unit of the volume")
        same_unit = Text(self.unit.currentText(), wrap=False)
        self.unit.currentTextChanged.connect(same_unit.setText)
        fields.heading("Batch")
        fields.add_row(
            "volume", Text(VOLUME.label), fields.number("volume", VOLUME, 1.5 if is_us else 40), self.unit
        )
        fields.add_row("mixer", Text(MIXER.label), fields.number("mixer", MIXER, None), same_unit)
        fields.add_number(WASTE, 10)
        add_moisture_rows(fields, "Aggregate", self._mix.aggregates, {})
        fields.add_row("moisture")
        return fields

    def _order(self) -> BatchOrder:
        moistures = typed_moistures(self.fields, self._mix.aggregates)
        (waste,) = self.fields.values("waste")
        (mixer,) = self.fields.values("mixer")
        unit = self.unit.currentData()
        volume = self.fields.required_value("volume")
        return BatchOrder(volume, unit, waste or 0.0, moistures, mixer and VOLUMES[unit].to_si(mixer))

    def _update(self) -> None:
        self.workspace.worker.drop("batch-sheet")
        self.sheet, mix, prediction, system = None, self._mix, self._prediction, self.workspace.units
        try:
            order = self._order()
            (level, history, cast) = self.night.read() if self.night else (None, None, None)
        except InputError as error:
            self._show_error(error)
            return

        def work(_: Progress) -> BatchSheet:
            from app.design.mix_to_batch import opening_of
            from app.reports.batch_sheet import sheet_of

            plan = opening_of(mix, prediction, level, history, cast) if prediction and level else None
            return sheet_of(mix, order, system, plan)

        self.workspace.worker.submit("batch-sheet", work, self._show, failed=self._show_error, lane="quick")

    def _show_error(self, error: InputError) -> None:
        if not sum(part.mark(error.key, str(error)) for part in (self.fields, self.night) if part):
            self.fields.mark("moisture", str(error))
        self.chart.grey_out()
        self._enable(False)

    def _show(self, sheet: BatchSheet) -> None:
        self.sheet = sheet
        for part in filter(None, (self.fields, self.night)):
            part.mark()
        self.summary.setText(sheet.summary)
        header, rows = sheet.text
        # Beside the chart there is room only for what is weighed out.
        shown = [0, *range(sheet.weighed_column if sheet.opening else 1, len(header))]
        self.table.fill([header[it] for it in shown], [[cells[it] for it in shown] for cells in rows])
        self.warning.say(" ".join(sheet.cautions))
        self.notes.setText(" ".join(sheet.notes))
        self.working_time.say(sheet.opening.working_time if sheet.opening else "")
        for widget in self._opening:
            widget.setVisible(sheet.opening is not None)
        if sheet.opening:
            self._show_opening(sheet.opening)
        self._enable(True)

    def _show_opening(self, plan: OpeningPlan) -> None:
        self.answer.setText(plan.answer)
        self.basis.setText(plan.basis)
        self.chart.show_chart(lambda _: plan.chart)
        self.other_nights.show_whole(*plan.other_nights)

    def _enable(self, current: bool) -> None:
        for widget in (self._shown, self.save):
            widget.setEnabled(current)

    def _save(self) -> None:
        sheet = self.sheet

        def write(path: Path, _: Progress) -> None:
            from app.reports.batch_sheet import save_batch_sheet

            assert sheet
            save_batch_sheet(sheet, path)

        if sheet:
            export(self.workspace, self, "Export batch sheet", "batch-sheet", (".pdf", ".xlsx"), write)

    def _close(self) -> None:
        for kind in ("batch-sheet", "temperatures"):
            self.workspace.worker.drop(kind)
        self.chart.grey_out()
