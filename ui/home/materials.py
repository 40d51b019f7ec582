"""The materials on the Home page, each with the data behind it."""

from __future__ import annotations

from PyQt5.QtWidgets import QFrame, QWidget

from core.common.progress import Progress
from core.common.text import counted
from core.datasets.provenance import DatasetInfo
from core.materials.registry import all_materials
from core.materials.schema import Material
from ui.widgets.inputs import button
from ui.widgets.layout import column, row
from ui.widgets.text import Banner, Text, set_role, tooltip
from ui.workspace import Workspace


class MaterialList(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.setProperty("role", "card")
        self.rows = {item.id: MaterialRow(workspace, item) for item in all_materials().values()}
        self.get_all, self.outcome = button("Get all published data", self._get_all), Banner(closable=True)
        self.get_all.hide()
        top = row(Text("Materials", "heading", wrap=False), None, self.get_all)
        self.setLayout(column(top, self.outcome, *self.rows.values(), None, spacing=10, margin=12))
        workspace.datasets_listed.connect(self._show)

    def _show(self) -> None:
        missing = [info for info in self.workspace.infos if not info.available]
        self.get_all.setVisible(bool(missing))
        self.get_all.setToolTip(tooltip(*(f"{info.name} ({info.provenance.licence})" for info in missing)))

    def _get_all(self) -> None:
        def work(progress: Progress) -> tuple[list[str], dict[str, str]]:
            from app.datasets import catalogue

            return catalogue.get_all_published(progress)

        self.get_all.setEnabled(False)
        self.outcome.say("")
        self.workspace.worker.submit(
            "download-all", work, self._report, stopped=self._finish, label="Getting the published data"
        )

    def _report(self, outcome: tuple[list[str], dict[str, str]]) -> None:
        arrived, failures = outcome
        lines = [f"Downloaded {', '.join(arrived)}. The Data page credits the authors."] if arrived else []
        if failures:
            lines.append(
                f"Could not get {', '.join(failures)}. To see why, or to use files from another computer, "
                "choose it under Dataset on the Data page."
            )
        self.outcome.say("\n".join(lines), "error" if failures else "good")
        self.outcome.setToolTip(tooltip(*list(failures.values())[:1]))
        self._finish()

    def _finish(self) -> None:
        self.get_all.setEnabled(True)
        self.workspace.refresh()


class MaterialRow(QWidget):
    def __init__(self, workspace: Workspace, material: Material) -> None:
        super().__init__()
        self.workspace, self.material = workspace, material
        self.data_status = Text(wrap=False)
        self.open, self.get = button("Predict", self._open), button("Download…", self._get)
        self.own = button("Import…", self._import)
        self.plan = button("Plan trials…", self._plan, "link")
        for action in (self.open, self.get, self.own):
            action.setFixedWidth(104)
        name = Text(material.label, "strong", wrap=False)
        name.setToolTip(tooltip(material.description))
        self.setLayout(
            row((column(name, self.data_status, spacing=0), 1), self.plan, self.open, self.get, self.own)
        )
        self.open.hide()  # until the datasets are listed
        self.get.hide()
        self.own.hide()
        self.plan.hide()
        workspace.datasets_listed.connect(self._show)

    def _infos(self, available: bool) -> list[DatasetInfo]:
        infos = self.workspace.infos
        return [info for info in infos if info.material == self.material.id and info.available == available]

    def _show(self) -> None:
        ready, downloadable = self._infos(True), self._infos(False)
        measured = [info.rows for info in ready if not info.provenance.simulated]
        if measured[1:]:  # datasets may share tests, so their sizes are not added
            text, role = (
                f"{len(measured)} datasets of up to {counted(max(measured), 'measured test')}",
                "good",
            )
        elif measured:
            text, role = counted(measured[0], "measured test"), "good"
        elif ready:
            text, role = "Simulated data only", "warning"
        else:
            text, role = "Published data" if downloadable else "No data yet", "muted"
        self.data_status.setText(text)
        set_role(self.data_status, role)
        self.open.setText("Predict" if measured else "Try demo")
        self.open.setVisible(bool(ready))
        self.own.setVisible(not ready and not downloadable)
        self.plan.setVisible(not measured and not downloadable and bool(self.material.inputs))
        self.get.setVisible(bool(downloadable) and not ready)

    def _open(self) -> None:
        self.workspace.select_material(self.material.id)
        measured = [info.name for info in self._infos(True) if not info.provenance.simulated]
        if measured and self.workspace.dataset_name not in measured:
            self.workspace.select_dataset(measured[0])
        self.workspace.page_requested.emit("predict")

    def _plan(self) -> None:
        self.workspace.select_material(self.material.id)
        self.workspace.open_trials()

    def _get(self) -> None:
        self.workspace.download_requested.emit(self._infos(False)[0].name)

    def _import(self) -> None:
        self.workspace.select_material(self.material.id)
        self.workspace.import_requested.emit()
