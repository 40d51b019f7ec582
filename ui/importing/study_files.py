"""Opening and saving a .mixwright file."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PyQt5.QtWidgets import QWidget

from app.sharing.contents import Contents
from app.sharing.suffix import STUDY_SUFFIX
from core.common.progress import Progress
from ui.widgets.contents_dialog import ContentsDialog
from ui.widgets.files import ask_open, ask_save
from ui.workspace import Workspace

if TYPE_CHECKING:
    from app.sharing.studies import OpenedStudy, Study


def ask_open_study(workspace: Workspace, parent: QWidget) -> None:
    if path := ask_open(workspace, parent, "Open a study", f"Mixwright study (*{STUDY_SUFFIX})"):
        open_study(workspace, path)


def open_study(workspace: Workspace, path: Path) -> None:
    def work(_: Progress) -> OpenedStudy:
        from app.sharing.studies import import_study

        return import_study(path)

    def done(opened: OpenedStudy) -> None:
        workspace.list_configs()
        workspace.refresh(opened.dataset.name)
        workspace.page_requested.emit("predict")
        workspace.status_message.emit(opened.text)
        if opened.trials and not workspace.settings.use_trials:
            workspace.worker.refused.emit(
                "For the sender's predictions, open My lab and tick “Calibrate to these trials”."
            )

    workspace.worker.submit("import", work, done, label=f"Opening {path.name}", keep=True)


def ask_save_study(workspace: Workspace, parent: QWidget) -> None:
    dataset, config, use_trials = workspace.dataset, workspace.config, workspace.settings.use_trials
    if dataset is None:
        workspace.status_message.emit("To save a study, first choose a dataset.")
        return
    title = "Save the study for a colleague"

    def gather(_: Progress) -> tuple[Study, Contents]:
        from app.sharing.studies import gather_study, study_contents

        study = gather_study(dataset, config, use_trials)
        return study, study_contents(study)

    def save(study: Study, include: set[str]) -> None:
        from app.sharing.studies import export_study

        if path := ask_save(workspace, parent, title, dataset.name, (STUDY_SUFFIX,)):
            workspace.worker.submit(
                "export",
                lambda _: export_study(study, path, include),
                workspace.status_message.emit,
                label=f"Saving {path.name}",
                keep=True,
            )

    workspace.worker.submit(
        "study", gather, lambda found: ContentsDialog(parent, title, found[1], partial(save, found[0]))
    )
