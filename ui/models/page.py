"""The Models page: compare models on the chosen dataset, and tune one."""

from __future__ import annotations

from PyQt5.QtCore import Qt
from PyQt5.QtGui import QShowEvent
from PyQt5.QtWidgets import QStackedWidget, QTabWidget, QWidget

from app.models import configs
from core.common.errors import InputError
from core.evaluation.paper_presets import PAPERS
from core.models.config import ModelConfig
from ui.models.compare_tab import CompareTab
from ui.models.split_bar import SplitBar
from ui.models.tune_tab import TuneTab
from ui.widgets.export_buttons import ExportButtons
from ui.widgets.files import confirm
from ui.widgets.inputs import button
from ui.widgets.layout import card, column, container, row
from ui.widgets.paper_dialog import PAPER
from ui.widgets.text import Text
from ui.workspace import Workspace


class ModelsPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace, self._dataset_name = workspace, ""
        self.bar, self.compare, self.tune = SplitBar(workspace), CompareTab(workspace), TuneTab(workspace)
        self.tabs, self.message, self._stack = QTabWidget(), Text(role="muted"), QStackedWidget()
        self.tabs.addTab(self.compare, "Compare")
        self.tabs.addTab(self.tune, "Tune")
        self.paper = button(PAPER, lambda: self.compare.export_for_paper())
        self.export_buttons = ExportButtons(workspace, lambda: self._tab.report())
        self.bar.choices.addWidget(self.paper)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._import = button("Import your file…", workspace.import_requested.emit, "primary")
        self._stack.addWidget(
            card(column(None, self.message, row(None, self._import, None), None, margin=40))
        )
        self._stack.addWidget(container(column(self.bar, (self.tabs, 1), spacing=2)))
        self.setLayout(column(self._stack, margin=8))

        workspace.dataset_changed.connect(self._follow_dataset)
        self.bar.splits_changed.connect(self._follow_splits)
        self.compare.models.preset.chosen.connect(self._follow_paper)
        self.compare.use_requested.connect(self._use)
        self.tune.scored.connect(self.compare.models.add)
        self.tune.save_requested.connect(self._save)
        self.compare.models.changed.connect(self._remember_models)
        for signal in (self.tabs.currentChanged, self.compare.shown, self.tune.shown):
            signal.connect(self._show_buttons)
        self._show_buttons()

    @property
    def _tab(self) -> CompareTab | TuneTab:
        return self.tune if self.tabs.currentWidget() is self.tune else self.compare

    def _show_buttons(self) -> None:
        self.export_buttons.setEnabled(self._tab.has_results)
        self.paper.setEnabled(self._tab is self.compare and self.compare.has_results)

    def _remember_models(self) -> None:
        """With the split's choices, this finds a finished comparison in the cache after a restart."""
        if splits := self.bar.splits:
            models = self.compare.models
            choices = {"models": sorted(models.ticked), "set": models.preset.currentData()}
            self.workspace.settings.comparisons[splits.dataset.name].update(choices)

    def showEvent(self, event: QShowEvent | None) -> None:
        self._follow_dataset()

    def _follow_dataset(self) -> None:
        workspace = self.workspace
        none = "There is no data for this material yet. Import your tests to compare models on them."
        self.message.setText(f"Opening {workspace.dataset_name}…" if workspace.dataset_name else none)
        self._import.setVisible(not workspace.dataset_name)
        self._stack.setCurrentIndex(int(workspace.dataset is not None))
        if self.isVisible() or self.bar.splits:  # a hidden page only replaces splits that are out of date
            self.bar.follow_dataset()

    def _follow_splits(self) -> None:
        splits, models = self.bar.splits, self.compare.models
        saved = self.workspace.settings.comparisons[splits.dataset.name] if splits else {}
        is_new = splits and "models" not in saved and self.isVisible()
        if splits and "models" in saved and splits.dataset.name != self._dataset_name:
            models.ticked = set(saved["models"])
            models.preset.setCurrentIndex(max(0, models.preset.findData(saved.get("set"))))
        self._dataset_name = splits.dataset.name if splits else self._dataset_name
        self.compare.set_splits(splits)
        if is_new:
            self.compare.first_look()
        self.tune.set_splits(self.bar.splits)

    def _follow_paper(self, key: str) -> None:
        if paper := PAPERS.get(key):
            self.bar.use(paper.split, paper.stratified)
            if self.tune.form.isEnabled():
                self.tune.form.use(paper)

    def _use(self, config: ModelConfig) -> None:
        if config.key in self.compare.models.unsaved:
            self._save(config, config.name, use=True)
        else:
            self.workspace.select_config(config)
            self.workspace.status_message.emit(f"Every page now uses {config.label}.")

    def _save(self, config: ModelConfig, name: str, use: bool, overwrite: bool = False) -> None:
        workspace = self.workspace

        def saved(found: ModelConfig) -> None:
            self.compare.models.saved_as(config.key, found.key)
            workspace.list_configs(select=found.key if use else "")
            where = "Every page now uses it." if use else "Choose it under Model, at the top."
            workspace.status_message.emit(f"Saved the tuned model '{found.name}'. {where}")

        def refused(error: InputError) -> None:
            if error.key != configs.TAKEN:
                self.tabs.setCurrentWidget(self.tune)
                self.tune.problem.say(error)
            elif confirm(self, f"{error} Replace it?"):
                self._save(config, name, use, overwrite=True)

        workspace.worker.submit(
            "tuned-model",
            lambda _: configs.save_config(config, name, overwrite),
            saved,
            failed=refused,
            keep=True,
        )
