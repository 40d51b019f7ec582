"""Offers the published data of a material that has no data yet, above whichever page is shown."""

from __future__ import annotations

from core.datasets.provenance import DatasetInfo
from ui.widgets.inputs import button
from ui.widgets.text import Banner
from ui.workspace import Workspace


class DownloadOffer(Banner):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.download = button("Download…", self._download, "primary")
        self.layout().addWidget(self.download)

    def update_offer(self, wanted: bool) -> None:
        info = self._offered() if wanted else None
        label = self.workspace.material.label
        self.say(f"Measured tests for “{label}” are published as {info.name}." if info else "")

    def _offered(self) -> DatasetInfo | None:
        workspace = self.workspace
        own = (info for info in workspace.infos if info.material == workspace.material.id)
        return None if workspace.dataset_name else next((info for info in own if not info.available), None)

    def _download(self) -> None:
        if info := self._offered():
            self.workspace.download_requested.emit(info.name)
