"""The list of a plant's mix codes, each of which fills in the form."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PyQt5.QtWidgets import QLabel, QWidget

from core.common.progress import Progress
from core.materials.schema import Mix
from ui.widgets.inputs import Chooser
from ui.widgets.layout import row
from ui.workspace import Workspace

if TYPE_CHECKING:
    from core.datasets.dataset import Dataset

_OTHER = "Another mix"


class MixPicker(QWidget):
    """Shown for the user's own data with mix codes. It names the code that the form holds."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace, self.codes = workspace, Chooser()
        self._mixes: dict[str, Mix] = {}
        self._mix: Mix | None = None
        label = QLabel("Mi&x code")
        label.setBuddy(self.codes)
        self.codes.setToolTip("Fill in the form with the median of this code's latest loads")
        self.codes.chosen.connect(self._choose)
        self.setLayout(row(label, (self.codes, 1)))

    def show_dataset(self, dataset: Dataset | None) -> None:
        def work(_: Progress) -> dict[str, Mix]:
            from core.datasets.usual_mixes import mixes_by_code

            return mixes_by_code(dataset) if dataset else {}

        self.workspace.worker.drop("mix-codes")
        self._list({})
        if dataset and not dataset.provenance.published and not dataset.provenance.simulated:
            self.workspace.worker.submit("mix-codes", work, self._list, lane="quick")

    def show_mix(self, mix: Mix | None) -> None:
        self._mix, code = mix, ""
        if mix and self._mixes and self.workspace.dataset:
            from core.datasets.usual_mixes import code_of

            code = code_of(self.workspace.dataset, mix)
        self.codes.setCurrentIndex(max(self.codes.findData(code), 0))

    def _list(self, mixes: dict[str, Mix]) -> None:
        self._mixes = mixes
        self.codes.set_options({"": _OTHER} | {code: code for code in mixes})
        self.setHidden(not mixes)
        self.show_mix(self._mix)

    def _choose(self, code: str) -> None:
        if code:
            self.workspace.open_mix(self._mixes[code])
            self.codes.setCurrentIndex(self.codes.findData(code))  # another code may have the same amounts
