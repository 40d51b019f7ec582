"""The right-hand side of the Predict page: a card for each output, and details of the selected one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PyQt5.QtCore import QTimer
from PyQt5.QtWidgets import QTabWidget, QWidget

from core.common.cells import TextRows
from core.common.progress import Progress
from ui.predict.curve_panel import CurvePanel
from ui.predict.early_result import EarlyResultTab
from ui.predict.map_tab import MapTab
from ui.predict.output_card import OutputCard
from ui.widgets.chart_view import ChartView, MakeMethods
from ui.widgets.details import Details
from ui.widgets.layout import clear_layout, column, container, row, scroll_area
from ui.widgets.text import Banner, Text, set_role
from ui.widgets.text_table import TextTable
from ui.workspace import Workspace

if TYPE_CHECKING:
    from core.figures.style import Chart
    from core.prediction.predictor import Prediction


_NEXT_KEY = 0.25  # seconds: an explanation that began between two keys would only delay the next figure


class PredictResults(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.prediction: Prediction | None = None
        self.cards: dict[str, OutputCard] = {}
        self.target = ""
        self._card_rows = column()
        self.outside, self.trends, self.basis = Banner("warning"), Banner("warning"), Text()
        self.curve, self.waterfall = CurvePanel(workspace), ChartView(workspace)
        why = column(Text("WHAT DRIVES THIS RESULT (SHAP)", "group"), (self.waterfall, 1), spacing=2)
        self.map, self.early, self.tabs = (
            MapTab(workspace, self.curve),
            EarlyResultTab(workspace),
            QTabWidget(),
        )
        self.tabs.addTab(container(row((self.curve, 1), (why, 1), spacing=16, margin=8)), "Result")
        self.tabs.addTab(self.map, "Temperature and age")
        self.tabs.addTab(self.early, "From an early result")
        workspace.dataset_changed.connect(self.curve.forget_mixes)
        self.nearest, self.validation, self.facts = TextTable(), TextTable(left=2), TextTable()
        self.accuracy, self.notes, self.more = Text(), Text(), QTabWidget()
        self.more.addTab(self.nearest, "Nearest tested mixes")
        self.more.addTab(
            container(column(self.accuracy, (self.validation, 1), spacing=2, margin=6)), "Accuracy"
        )
        self.more.addTab(self.facts, "Model")
        self.more.addTab(scroll_area(container(column(self.notes, None, margin=6))), "Notes")
        self.more.setFixedHeight(165)
        self.details = Details(workspace.settings, "predict", column(self.more))
        lines = self._card_rows, self.basis, self.outside, self.trends
        self.setLayout(column(*lines, (self.tabs, 1), self.details, spacing=6))

        self._fading = QTimer(self)
        self._fading.setSingleShot(True)
        self._fading.timeout.connect(lambda: self._fade(True))

    def mark_stale(self) -> None:
        """Fade the results, which no longer match the form, unless new ones arrive within 100 ms."""
        self.prediction = None
        self.waterfall.grey_out()
        self.map.mark_stale()
        self.workspace.worker.drop("curve")
        self.workspace.worker.drop("nearest")
        if not self._fading.isActive():
            self._fading.start(100)

    def methods(self) -> MakeMethods:
        from app.methods.paragraphs import prediction_methods

        prediction = self.prediction
        return lambda: prediction_methods(prediction) if prediction else None

    def _fade(self, faded: bool) -> None:
        self._fading.stop()
        self.setEnabled(not faded)
        self.curve.plot.getPlotItem().setOpacity(0.3 if faded else 1)

    def show_prediction(self, prediction: Prediction) -> None:
        from app.predict import result_text as text
        from app.quality.early_result import forecast_result

        predictor = prediction.predictor
        shown = [key for key in predictor.outputs if key not in predictor.without_skill] or predictor.outputs
        if list(self.cards) != shown:
            self._make_cards(prediction, shown)
        self.prediction = prediction
        self._fade(False)
        for key, output_card in self.cards.items():
            output_card.show_result(prediction, key)
        self.outside.say(text.outside_text(prediction))
        self.tabs.setTabVisible(self.tabs.indexOf(self.early), forecast_result(prediction) is not None)
        self.early.show_prediction(prediction)
        target = (
            self.target
            if self.target in prediction.results
            else next(it for it in shown if it in prediction.results)
        )
        self.choose(target, _NEXT_KEY)

    def choose(self, target: str, delay: float = 0.0) -> None:
        """Show the details of an output. Its explanation begins after `delay` seconds."""
        from app.predict import result_text, text
        from app.predict.nearest import nearest_rows
        from core.prediction.temperature_map import has_map

        self.target, prediction = target, self.prediction
        if prediction is None:
            return
        result, system, predictor = prediction.results[target], prediction.system, prediction.predictor
        for key, output_card in self.cards.items():
            set_role(output_card, "chosen" if key == target else "card")
        self.trends.say(" ".join(result_text.caveats(prediction, target)))
        found = result_text.findings(prediction, target)
        self.basis.setText(" ".join([result_text.basis_text(prediction), *found]))
        self.notes.setText(
            "\n".join([*result_text.details(prediction, target), *result_text.notes(prediction)])
        )
        self.tabs.setVisible(result.is_predicted)
        if not result.is_predicted:  # the nearest tests are then all that there is to go by
            self.details.set_open(True)
        self.map.mark_stale()
        self.curve.show_result(prediction, result)
        self.tabs.setTabVisible(self.tabs.indexOf(self.map), has_map(result))
        if has_map(result):
            self.map.show_result(prediction, target)

        def explain(progress: Progress) -> Chart:
            from core.explanation.shapley import explain_mix
            from core.figures.waterfall import waterfall

            progress.wait(delay)
            explanation = explain_mix(result.model, result.mix, progress)
            return waterfall(explanation, system, prediction.dataset.provenance.simulated)

        def fill(rows: TextRows) -> None:
            self.nearest.fill(*rows)
            self.validation.fill(*text.validation_rows(predictor, system))
            self.accuracy.setText(
                f"{result_text.error_text(result, system)}. {text.interval_basis(result.model)}"
            )
            facts = result.model.learner.facts()
            self.more.setTabVisible(self.more.indexOf(self.facts), facts is not None)
            if facts:
                self.more.setTabToolTip(self.more.indexOf(self.facts), facts.title)
                self.facts.fill(facts.header, facts.rows)

        if result.is_predicted:
            self.waterfall.show_chart(explain)
        self.workspace.worker.submit(
            "nearest",
            lambda _: nearest_rows(prediction, target),
            fill,
            lane="quick",
        )

    def _make_cards(self, prediction: Prediction, outputs: list[str]) -> None:
        clear_layout(self._card_rows)
        self.curve.clear_levels()
        material = prediction.dataset.material
        self.cards = {key: OutputCard(material.output(key).label) for key in outputs}
        for key, output_card in self.cards.items():
            output_card.chosen.connect(lambda key=key: self.choose(key))
        cards = [(output_card, 1) for output_card in self.cards.values()]
        per_row = 4 if len(cards) <= 4 else 3  # more would not fit a laptop's screen
        for start in range(0, len(cards), per_row):
            self._card_rows.addWidget(container(row(*cards[start : start + per_row])))
        self.target = next(iter(self.cards))
