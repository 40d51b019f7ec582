"""The offer to start from published data, shown above a small dataset of the user's own."""

from __future__ import annotations

from app.lab import starting_point
from core.datasets.dataset import Dataset
from core.datasets.provenance import DatasetInfo
from ui.widgets.inputs import button
from ui.widgets.text import Banner
from ui.workspace import Workspace


class StartingPointOffer(Banner):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("note")
        self.workspace = workspace
        self._offer: tuple[Dataset, DatasetInfo] | None = None
        self._accepted = ""  # the published dataset to train as soon as it is open
        self.accept = button("", self._accept, "primary")
        self.layout().addWidget(self.accept)
        workspace.dataset_changed.connect(self._look)
        self._look()

    def _look(self) -> None:
        self.say("")
        self.workspace.worker.drop("starting-point")
        if dataset := self.workspace.dataset:
            if dataset.name == self._accepted:
                self.workspace.train()
            self._accepted = ""
            self.workspace.worker.submit(
                "starting-point",
                lambda _: starting_point.starting_point(dataset),
                lambda published: self._show(dataset, published),
            )

    def _show(self, dataset: Dataset, published: DatasetInfo | None) -> None:
        if published:
            self._offer = dataset, published
            name = published.name
            self.accept.setText(f"Start from {name}" if published.available else f"Download {name} and start")
            self.say(starting_point.offer_text(dataset, published))

    def _accept(self) -> None:
        if self._offer is None:
            return
        workspace, (dataset, published) = self.workspace, self._offer

        def stored(text: str) -> None:
            self._accepted = published.name
            workspace.settings.use_trials = True
            workspace.status_message.emit(f"{text} They are under My lab.")
            if published.available:
                workspace.select_dataset(published.name)
            else:
                workspace.download_requested.emit(published.name)
            workspace.page_requested.emit("predict")

        workspace.worker.submit(
            "trials", lambda _: starting_point.store_as_trials(dataset), stored, keep=True
        )
