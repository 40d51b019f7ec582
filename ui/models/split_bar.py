"""Chooses the output, and how its tests are split for validation."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PyQt5.QtCore import QSignalBlocker, pyqtSignal
from PyQt5.QtWidgets import QCheckBox, QWidget

from core.common.errors import InputError
from core.common.progress import Progress
from core.evaluation.cv_settings import MAX_SEED, SPLITS, CVSettings
from ui.importing import show_or_settle
from ui.importing.table_files import TABLE_FILTER
from ui.widgets.files import ask_open
from ui.widgets.inputs import Chooser, IntegerBox, label_for
from ui.widgets.layout import column, row
from ui.widgets.text import Banner, tooltip
from ui.workspace import Workspace

if TYPE_CHECKING:
    from app.importing import Source
    from core.datasets.dataset import Dataset
    from core.evaluation.cv_splits import CVSplits

FILE, OTHER_FILE = "file", "other file"
_HOLDOUTS = {
    "": "Automatic",
    "study": "Whole studies",
    "mix": "Whole mixes",
    "time": "Later results",
    "row": "Single rows (optimistic)",
}


class SplitBar(QWidget):
    splits_changed = pyqtSignal()  # `splits` is None while they are computed, or if the choices are invalid

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.splits: CVSplits | None = None
        self._dataset: Dataset | None = None
        self._file: Path | Source | None = None
        self._split = "5-fold"
        self.target, self.split, self.holdout = Chooser(), Chooser(), Chooser(_HOLDOUTS)
        self.stratified = QCheckBox("Stratified")
        self.seed = IntegerBox(0, MAX_SEED, 0)
        self.notice = Banner()
        self.holdout.setToolTip(
            tooltip(
                "What is kept out of training together, so that the scores hold for new mixes.",
                "Automatic holds out whole studies if there are five or more, later results in a plant's "
                "dated records, and whole mixes otherwise.",
            )
        )
        self.split.setToolTip(
            tooltip(
                "Cross-validation divides the tests into parts (folds), and predicts each part with a model "
                "trained on the others. A train/test split does this for one part only, and is quicker."
            )
        )
        self.stratified.setToolTip(
            tooltip("Spreads low and high results evenly over the parts of the split.")
        )
        self.seed.setToolTip(tooltip("Another number gives another random split, training run and search."))
        self.choices = row(
            *(
                label_for("Output", self.target),
                (self.target, 4),
                label_for("Validation", self.split),
                (self.split, 5),
            ),
            *(
                self.stratified,
                label_for("Hold out", self.holdout),
                (self.holdout, 3),
                label_for("Seed", self.seed),
                self.seed,
            ),
        )
        self.setLayout(column(self.choices, self.notice, spacing=4))
        self.split.chosen.connect(self._choose_split)
        for signal in (
            self.target.chosen,
            self.holdout.chosen,
            self.stratified.clicked,
            self.seed.valueChanged,
        ):
            signal.connect(self.update_splits)

    def use(self, split: str, stratified: bool) -> None:
        self.stratified.setChecked(stratified)
        self._choose_split(split)

    def follow_dataset(self) -> None:
        dataset, old = self.workspace.dataset, self._dataset
        if self.splits and self.splits.dataset is dataset:
            return
        outputs = {item.key: item.label for item in dataset.outputs} if dataset else {}
        self.target.set_options(outputs, self.target.currentData())
        self._dataset = dataset
        if dataset and not (old and dataset.name == old.name):  # these choices belong to one dataset
            saved = self.workspace.settings.comparisons.get(dataset.name, {})
            self._file = Path(saved["file"]) if saved.get("file") else None
            usual = saved["split"] if saved.get("split") in SPLITS else CVSettings.split
            self._split = FILE if self._file else usual
            self.target.set_options(outputs, saved.get("target"))
            self.holdout.set_options(_HOLDOUTS, saved.get("holdout"))
            self.stratified.setChecked(saved.get("stratified", False))
            with QSignalBlocker(self.seed):
                self.seed.setValue(saved.get("seed", 0))
        self.update_splits()

    def update_splits(self) -> None:
        dataset, target = self._dataset, self.target.currentData()
        file = self._file if self._split == FILE else None
        files = {FILE: f"Test file: {self._file.name}"} if self._file else {}
        self.split.set_options(SPLITS | files | {OTHER_FILE: "External test file…"}, self._split)
        self.stratified.setEnabled(not file)
        split = CVSettings.split if file else self._split
        cv_settings = CVSettings(
            split, self.holdout.currentData() or None, self.stratified.isChecked(), self.seed.value()
        )
        self.workspace.worker.drop("splits")
        self._set_splits(None)
        if dataset is None or target is None:
            return
        system = self.workspace.units
        choices = asdict(cv_settings) | {
            "target": target,
            "file": str(file) if isinstance(file, Path) else "",
        }
        self.workspace.settings.comparisons.setdefault(dataset.name, {}).update(choices)

        def work(_: Progress) -> CVSplits:
            from app.models.comparison import read_external
            from core.evaluation.cv_splits import make_splits

            splits = make_splits(
                dataset, target, cv_settings, read_external(file, dataset, system) if file else None
            )
            splits.cache_key  # noqa: B018 - hashed here, so that the GUI thread finds it ready
            return splits

        failed: Callable[[InputError], None] = partial(self.notice.say, role="error")
        if file:
            failed = show_or_settle(self.workspace, self, file, dataset, failed, self._use_file)
        self.workspace.worker.submit("splits", work, self._set_splits, failed=failed)

    def _use_file(self, source: Source) -> None:
        self._file = source
        self.update_splits()

    def _choose_split(self, split: str) -> None:
        if split == OTHER_FILE:
            file = ask_open(self.workspace, self, "Choose a file of measured tests", TABLE_FILTER)
            if file is None:
                self.split.setCurrentIndex(self.split.findData(self._split))
                return
            self._file, split = file, FILE
        self._split = split
        self.update_splits()

    def _set_splits(self, splits: CVSplits | None) -> None:
        self.splits = splits
        text = " ".join(filter(None, (splits.warning, *splits.notes))) if splits else ""
        self.notice.setToolTip(tooltip(splits.warning, *splits.notes) if splits else "")
        self.notice.say(
            text if len(text) < 480 else f"{text[:440]}… Point here to read the rest.",
            "warning" if splits and splits.warning else "note",
        )
        self.splits_changed.emit()
