"""The built-in and tuned models that a comparison may include."""

from __future__ import annotations

from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtWidgets import QListWidget, QListWidgetItem, QWidget

from core.common.messages import msg
from core.common.progress import Progress
from core.evaluation.paper_presets import PAPERS
from core.learners.registry import LEARNERS
from core.models.config import ModelConfig
from core.tuning.algorithms.registry import SEARCHES
from ui.widgets.files import confirm
from ui.widgets.inputs import Chooser, button
from ui.widgets.layout import column
from ui.widgets.text import tooltip
from ui.workspace import Workspace

_KEY = Qt.ItemDataRole.UserRole
_PRESETS = {
    "all": ("All models", tuple(LEARNERS)),
    "quick": (
        "Quick models",
        tuple(key for key, one in LEARNERS.items() if not one.members and not one.slow),
    ),
    **{key: (paper.label, paper.models) for key, paper in PAPERS.items()},
    "none": ("None", ()),
}


class ModelList(QWidget):
    changed = pyqtSignal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.unsaved: dict[str, ModelConfig] = {}  # tuned on this page
        self.target = ""  # a model that is tuned only for other outputs is not offered
        self.ticked = set(LEARNERS)
        self.preset, self.items = Chooser({key: label for key, (label, _) in _PRESETS.items()}), QListWidget()
        self.delete = button("Delete tuned model…", self._delete, "small")
        self.preset.setToolTip(
            tooltip("Choosing a paper also sets its validation, and its searches on the Tune tab.")
        )
        self.preset.setAccessibleName("Set of models")
        self.items.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(column(self.preset, (self.items, 1), self.delete, spacing=4))
        self.preset.chosen.connect(lambda key: self.tick(*_PRESETS[key][1]))
        self.items.itemChanged.connect(self._toggle)
        self.items.currentRowChanged.connect(self._update_delete_button)
        workspace.model_changed.connect(self.refill)
        self.refill()

    @property
    def offered(self) -> dict[str, ModelConfig]:
        tuned = self.workspace.saved_configs | self.unsaved
        tuned = {key: config for key, config in tuned.items() if self.target in config.params}
        return tuned | {key: ModelConfig(key) for key in LEARNERS}

    @property
    def configs(self) -> list[ModelConfig]:
        return [config for key, config in self.offered.items() if key in self.ticked]

    def tick(self, *keys: str) -> None:
        self.ticked = set(keys)
        self.refill()

    def add(self, config: ModelConfig) -> None:
        """List a newly tuned model, and tick both it and its untuned version."""
        self.unsaved[config.key] = config
        self.tick(*self.ticked, config.key, config.model)

    def saved_as(self, old: str, new: str) -> None:
        self.unsaved.pop(old, None)
        self.ticked = {new if key == old else key for key in self.ticked}

    def refill(self) -> None:
        self.items.blockSignals(True)
        self.items.clear()
        for key, config in self.offered.items():
            label = f"{config.label} (not saved)" if key in self.unsaved else config.label
            item = QListWidgetItem(label, self.items)
            item.setData(_KEY, key)
            item.setCheckState(Qt.CheckState.Checked if key in self.ticked else Qt.CheckState.Unchecked)
            item.setToolTip(tooltip(self.workspace.unavailable_models.get(key, ""), *_tuning_notes(config)))
        self.items.blockSignals(False)
        self._update_delete_button()
        self.changed.emit()

    def _toggle(self, item: QListWidgetItem) -> None:
        self.ticked.discard(item.data(_KEY))
        if item.checkState() == Qt.CheckState.Checked:
            self.ticked.add(item.data(_KEY))
        self.changed.emit()

    def _current(self) -> str:
        item = self.items.currentItem()
        return item.data(_KEY) if item else ""

    def _update_delete_button(self) -> None:
        self.delete.setVisible(any(key in self.workspace.saved_configs for key in self.offered))
        self.delete.setEnabled(self._current() in self.workspace.saved_configs.keys() - self.unsaved.keys())

    def _delete(self) -> None:
        name = self._current()

        def work(_: Progress) -> None:
            from app.models.configs import delete_config

            delete_config(name)

        if confirm(self, f"Delete the tuned model '{name}'? This cannot be undone."):
            self.workspace.worker.submit(
                "tuned-model", work, lambda _: self.workspace.list_configs(), keep=True
            )


def _tuning_notes(config: ModelConfig) -> list[str]:
    lines = [
        f"{key}: {LEARNERS[config.model].label}, tuned on {one.dataset} "
        f"({SEARCHES[one.search].label}, {one.budget} iterations)."
        for key, one in config.tunings.items()
    ]
    if lines:
        lines.append(
            msg(
                "search_repeated",
                "To score it fairly, its search is repeated in each fold, which takes a while.",
            )
        )
    return lines
