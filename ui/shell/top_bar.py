"""The bar that chooses the dataset, the model and the units, and has the open page's Print and Export."""

from __future__ import annotations

from typing import cast

from PyQt5.QtCore import Qt
from PyQt5.QtGui import QColor, QFont, QStandardItemModel
from PyQt5.QtWidgets import QFrame, QHBoxLayout, QLabel, QWidget

from core.figures import palette
from core.learners.registry import LEARNERS
from core.materials.registry import all_materials
from ui.shell.pages import UNDER_HOME, WITH_MODEL
from ui.widgets.inputs import Chooser, button
from ui.widgets.layout import container, row
from ui.widgets.text import set_role
from ui.workspace import Workspace

_IMPORT, _HEADING, _NO_DATA = "\0import", "\0heading ", "\0material "  # no dataset can have these names


class TopBar(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setObjectName("topBar")
        self.workspace = workspace
        self.dataset, self.model, self.units = Chooser(), Chooser(), Chooser()
        self.model.setToolTip("The method that learns from the dataset. Compare methods on the Models page.")
        self.dataset.setMinimumWidth(330)
        self.model.setMinimumWidth(150)
        self.lab = button("My &lab…", workspace.lab_requested.emit)
        self.lab.setToolTip("Calibrate to your trial results, and plan trial mixes")
        self._for_dataset = container(_labelled("Data&set", self.dataset))
        self._for_model = container(row(_labelled("M&odel", self.model), self.lab))
        self._export_place, self._export_buttons = row(), list[QWidget]()
        parts = self._for_dataset, self._for_model, None, _labelled("&Units", self.units), self._export_place
        self.setLayout(row(*parts, spacing=14))
        self.layout().setContentsMargins(12, 6, 8, 6)
        self.setFixedHeight(42)

        workspace.predictor_changed.connect(self._show_calibration)
        self.dataset.chosen.connect(self._choose_dataset)
        self.model.chosen.connect(lambda key: workspace.select_config(workspace.find_config(key)))
        self.units.chosen.connect(workspace.set_units)
        for signal in (
            workspace.datasets_listed,
            workspace.dataset_changed,
            workspace.model_changed,
            workspace.units_changed,
        ):
            signal.connect(self._show)
        self._show()

    def show_page(self, key: str, export_buttons: QWidget | None) -> None:
        # First, since the buttons of two pages at once would widen the window.
        for widget in self._export_buttons:
            if widget is not export_buttons:
                widget.hide()
        self._for_dataset.setVisible(key not in UNDER_HOME)
        self._for_model.setVisible(key in WITH_MODEL)
        if export_buttons and export_buttons not in self._export_buttons:
            self._export_buttons.append(export_buttons)
            self._export_place.addWidget(export_buttons)
        if export_buttons:
            export_buttons.show()

    def _show(self) -> None:
        workspace = self.workspace
        self._list_datasets()
        labels = {
            key: f"{entry.label} (unavailable)" if key in workspace.unavailable_models else entry.label
            for key, entry in LEARNERS.items()
        }
        tuned = {name: f"{name} (tuned)" for name in workspace.saved_configs}
        self.model.set_options(labels | tuned, workspace.config.key)
        for key, problem in workspace.unavailable_models.items():
            self.model.setItemData(self.model.findData(key), problem, Qt.ItemDataRole.ToolTipRole)
        self.units.set_options({"SI": "SI", "US": "US"}, workspace.units)

    def _list_datasets(self) -> None:
        """Under a heading for each material. A material without data has an entry too, to start from."""
        workspace, names = self.workspace, dict[str, str]()
        for material in all_materials().values():
            own = [info for info in workspace.infos if info.material == material.id]
            names[_HEADING + material.id] = material.label
            for info in own:
                names[info.name] = f"{info.name} ({'DEMO, ' * info.provenance.simulated}{info.summary})"
            if not own or (material.id == workspace.material.id and not workspace.dataset_name):
                names[_NO_DATA + material.id] = (
                    f"{material.label}: {'no data yet' if workspace.infos else 'loading…'}"
                )
        self.dataset.set_options(
            names | {_IMPORT: "Import your own file…"},
            workspace.dataset_name or _NO_DATA + workspace.material.id,
        )
        bold = QFont(self.font())
        bold.setBold(True)
        for place in (place for place, key in enumerate(names) if key.startswith(_HEADING)):
            heading = cast(QStandardItemModel, self.dataset.model()).item(place)
            heading.setFlags(Qt.ItemFlag.NoItemFlags)
            heading.setFont(bold)
            heading.setForeground(QColor(palette.BLUE))

    def _show_calibration(self) -> None:
        predictor = self.workspace.predictor
        calibrated = predictor is not None and any(model.trial_mixes for model in predictor.models.values())
        questioned = predictor is not None and any(one.is_far_off for one in predictor.trials.unused)
        state = "check a result" if questioned else "calibrated" if calibrated else ""
        self.lab.setText(f"My &lab: {state}" if state else "My &lab…")
        set_role(self.lab, "primary" if calibrated else "")

    def _choose_dataset(self, name: str) -> None:
        info = self.workspace.info(name)
        if info and info.available:
            self.workspace.select_dataset(name)
            return
        self._show()
        if info:
            self.workspace.download_requested.emit(name)
        elif name.startswith(_NO_DATA):
            self.workspace.select_material(name.removeprefix(_NO_DATA))
        elif name == _IMPORT:
            self.workspace.import_requested.emit()


def _labelled(text: str, box: Chooser) -> QHBoxLayout:
    label = QLabel(text)
    label.setBuddy(box)
    return row(label, box, spacing=6)
