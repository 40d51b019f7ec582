"""The Predict page: a mix on the left, and its prediction on the right."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QStackedWidget, QWidget

from app.reports.contents import ReportContents
from core.common.errors import InputError
from core.common.messages import msg
from core.common.progress import Progress
from core.datasets.opening_mix import opening_mix
from core.design.design_rules import design_rules
from core.design.specification import Specification
from core.materials.schema import STRENGTH
from core.mixes.mpc_ratios import accepts_batch_masses
from ui.design.mix_totals import MixTotalsPanel
from ui.importing import ask_batch_masses
from ui.predict.form import MixForm
from ui.predict.mix_picker import MixPicker
from ui.predict.results import PredictResults
from ui.widgets.export_buttons import Export, ExportButtons
from ui.widgets.files import REPORT_KINDS, export
from ui.widgets.history_saving import save_mix_to_history, save_prediction_to_history
from ui.widgets.inputs import button
from ui.widgets.layout import card, column, container, row, scroll_area, tab_after
from ui.widgets.text import Text, set_role
from ui.workspace import TRAINING, Workspace

if TYPE_CHECKING:
    from app.design.designs import DesignOptions
    from core.prediction.predictor import Prediction

_NOT_SAVED = msg(
    "mix_not_saved",
    "The mix was not saved in History, because the dataset was changed before its model was ready.",
)


class PredictPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.form: MixForm | None = None
        self.results, self.message = PredictResults(workspace), Text(role="muted")
        self.facts, self.picker = MixTotalsPanel(workspace), MixPicker(workspace)
        self.predict = button("Predict", self._predict, "primary")
        self.predict.setToolTip("The result follows your typing. This also saves it in History.")
        self.export_buttons = ExportButtons(workspace, self._report)
        self.predict_table = button("Predict a table…", workspace.sheet_requested.emit)
        self.predict_table.setToolTip("Predict many mixes at once, from a file or the clipboard")
        self.reset = button("Reset", self._reset, "link")
        self.reset.setToolTip("Go back to a typical mix of the dataset")
        self.masses = button("Batch masses…", self._ask_masses, "link")
        self.masses.setToolTip("Work out the ratios from the masses of a batch")
        self._import_buttons = container(
            row(
                None,
                button("Import your file…", workspace.import_requested.emit, "primary"),
                button("Save a template…", workspace.template_requested.emit),
                None,
            )
        )
        self.check = button("Check against a class…", self._check_class, "link")
        self.batch = button("Batch sheet…", self._batch_sheet, "link")
        self.batch.setToolTip("The weights for a batch of this mix and, on a cold night, the time of opening")
        self._checked: Specification | None = None  # the class that a mix was last checked against
        self.results.tabs.setCornerWidget(container(row(self.batch, self.check, spacing=0)))
        self._typed = workspace.settings.mixes
        self._arrange()
        workspace.dataset_changed.connect(self._build_form)
        workspace.predictor_changed.connect(self._update)
        workspace.predictor_changed.connect(self._save_mixes)
        workspace.partial_changed.connect(self._update)
        workspace.units_changed.connect(self._convert)
        workspace.mix_requested.connect(self._take_mix)
        self._build_form()
        self._take_mix()

    def _arrange(self) -> None:
        self._form_area, self._right = scroll_area(QWidget()), QStackedWidget()
        self._form_area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.tools = row(
            Text("Mixing Proportions", "heading", wrap=False), None, self.masses, self.reset, spacing=2
        )
        buttons = row((self.predict, 1), self.predict_table, spacing=5)
        panel = card(
            column(self.tools, self.picker, (self._form_area, 1), self.facts, buttons, spacing=6, margin=10)
        )
        panel.setFixedWidth(392)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._right.addWidget(card(column(None, self.message, self._import_buttons, None, margin=40)))
        self._right.addWidget(self.results)
        self.setLayout(row(panel, (self._right, 1), margin=8))

    def _build_form(self) -> None:
        dataset, old = self.workspace.dataset, self.form
        same = bool(old and dataset and old.dataset.name == dataset.name)
        kept = self.workspace.mix if same else self._typed.get(dataset.name) if dataset else None
        if self.workspace.mixes_to_save and not same:
            self.workspace.mixes_to_save = []
            self.workspace.status_message.emit(_NOT_SAVED)
        self.form = (
            MixForm(dataset, self.workspace.units, own_ingredients=True)
            if dataset and dataset.inputs
            else None
        )
        self._form_area.setWidget(self.form or QWidget())
        self._checked = None
        self.check.setVisible(design_rules(self.workspace.material.id).ordinary)
        self.masses.setVisible(self.form is not None and accepts_batch_masses(self.workspace.material))
        self.picker.show_dataset(dataset)
        if self.form:
            tab_after(self.reset, self.picker)
            tab_after(self.picker.codes, self.form)
            self.form.set_mix(kept or {})
            self.form.edited.connect(self._edited)
            self.form.entered.connect(self._predict)
        if old:
            self.workspace.mix = None
        self._update(publish=old is not None or self.workspace.mix is None)

    def _take_mix(self) -> None:
        if self.form and self.workspace.mix:
            self.form.set_mix(self.workspace.mix)
            self._edited()

    def _ask_masses(self) -> None:
        if self.form and (ratios := ask_batch_masses(self, self.workspace.material)):
            self.form.set_values(ratios)
            self._edited()
            absent = [key for key in ratios if key not in self.form.editors and ratios[key]]
            if labels := ", ".join(self.workspace.material.input(key).label for key in absent):
                self.workspace.worker.refused.emit(
                    f"The prediction ignores these inputs, which the dataset does not have: {labels}."
                )

    def _reset(self) -> None:
        if self.form:
            self.workspace.open_mix(opening_mix(self.form.dataset))

    def _convert(self) -> None:
        if self.form:
            self.form.set_system(self.workspace.units)
            self._update()

    def _predict(self) -> None:
        """Unlike an update while typing, this saves the complete result to History."""
        self.workspace.train()
        self._update()
        if self.form:
            with suppress(InputError):  # the form shows it
                self.workspace.mixes_to_save.append(self.form.mix())
        if self.workspace.mixes_to_save and self.workspace.training:
            self.workspace.status_message.emit(
                msg(
                    "saved_after_training",
                    "This mix will be saved in History when the training has finished.",
                )
            )
        self._save_mixes()

    def _save_mixes(self) -> None:
        while self.workspace.mixes_to_save and self.workspace.predictor:
            save_mix_to_history(self.workspace, self.workspace.predictor, self.workspace.mixes_to_save.pop(0))

    def _edited(self) -> None:
        self._update()
        if self.workspace.mix:
            self._typed[self.workspace.dataset_name] = dict(self.workspace.mix)

    def _update(self, publish: bool = True) -> None:
        workspace = self.workspace
        predictor = workspace.predictor or workspace.partial
        workspace.worker.drop("predict")
        if self.form and predictor:
            self.form.show_tried([new for new in predictor.trials.new_inputs if new.amounts])
        self.export_buttons.setEnabled(False)
        for widget in (self.check, self.batch):
            widget.setEnabled(not workspace.training)
        for widget in (self.predict, self.reset, self.predict_table):
            widget.setEnabled(self.form is not None)
        self._right.setCurrentIndex(
            int(bool(predictor and self.results.cards and self._right.currentIndex()))
        )
        self.results.mark_stale()
        self._show_state()
        try:
            mix = self.form.mix() if self.form else None
        except InputError as error:
            self._show_message(str(error), "error")
            self.facts.show_mix(None)
            return
        if publish:
            workspace.mix = mix
        if predictor and mix:
            system = workspace.units
            workspace.worker.submit(
                "predict",
                lambda _: predictor.predict(mix, system),
                self._show,
                failed=self._show_error,
                lane="quick",
            )
        self.facts.show_mix(mix)
        self.picker.show_mix(mix)

    def _show_state(self) -> None:
        workspace = self.workspace
        self._import_buttons.setVisible(bool(workspace.no_data))
        if workspace.training_problem:
            self._show_message(workspace.training_problem, "error")
        elif workspace.no_data:
            self._show_message(workspace.no_data)
        elif workspace.training:
            self._show_message(TRAINING)
        elif workspace.training_stopped:
            self._show_message(
                msg("training_stopped", "The training was stopped. Press Predict to go on with it.")
            )
        elif self.form and not workspace.predictor:
            self._show_message("Type a mix and press Predict.\nAfter that, the result follows your typing.")
        else:
            self._show_message("Loading…")

    def _show_message(self, text: str, role: str = "muted") -> None:
        self.message.setText(text)
        set_role(self.message, role)

    def _show(self, prediction: Prediction) -> None:
        assert self.form
        self.form.mark({reason.key: reason.text for reason in prediction.outside}, "warning")
        self._right.setCurrentWidget(self.results)
        self.results.show_prediction(prediction)
        self.export_buttons.setEnabled(not prediction.predictor.pending)

    def _show_error(self, error: InputError) -> None:
        assert self.form
        self.form.mark({error.key: str(error)}, "error")
        self._show_message(str(error), "error")

    def _batch_sheet(self) -> None:
        from ui.design.batch_dialog import open_batch_sheet

        if prediction := self.results.prediction:
            level = self.results.curve.choices().levels.get(STRENGTH)
            open_batch_sheet(self.workspace, self, prediction, level)

    def _check_class(self) -> None:
        prediction, workspace = self.results.prediction, self.workspace

        def work(_: Progress) -> DesignOptions:
            from app.design.designs import design_options

            assert prediction
            return design_options(prediction.dataset, prediction.system)

        def done(options: DesignOptions) -> None:
            from ui.design.class_check_dialog import ClassCheckDialog

            assert prediction
            dialog = ClassCheckDialog(workspace, prediction, options, self._checked or options.initial, self)
            dialog.checked.connect(lambda spec: setattr(self, "_checked", spec))
            dialog.export_requested.connect(self._export)
            dialog.open()

        if prediction and self.export_buttons.isEnabled():
            workspace.worker.submit("class-check", work, done, lane="quick")

    def _export(self, checked: Specification) -> None:
        if report := self._report(checked):
            export(self.workspace, self, "Export", report.stem, report.suffixes, report.write)

    def _report(self, checked: Specification | None = None) -> Export | None:
        settings, prediction = self.workspace.settings, self.results.prediction
        if prediction is None:
            return None
        contents = ReportContents(
            settings.report_cost, settings.report_nearest, checked, settings.report_appendix
        )
        choices = self.results.curve.choices()
        save_prediction_to_history(self.workspace, prediction)

        def write(path: Path, progress: Progress) -> None:
            from app.reports.prediction_export import save_prediction

            save_prediction(prediction, path, progress, choices, contents)

        return Export(f"prediction-{prediction.dataset.name}", REPORT_KINDS, write)
