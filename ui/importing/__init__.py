"""Bringing in the user's own tables. The dialogs load late, as the window must open before pandas does."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PyQt5.QtWidgets import QWidget

from app.sharing.suffix import is_study_file
from core.common.errors import InputError
from core.common.progress import Progress
from core.materials.schema import Material, Mix
from ui.importing.study_files import open_study
from ui.importing.table_files import TABLE_FILTER
from ui.widgets.files import ask_open, ask_open_several
from ui.workspace import Workspace

if TYPE_CHECKING:
    from app.importing import Source
    from app.importing.weekly_exports import WeeklyExports
    from core.datasets.dataset import Dataset
    from ui.importing.dialog import ImportDialog

TOO_MANY = "Give one table, or a plant's tickets together with its break log."


def start_import(
    workspace: Workspace, parent: QWidget, source: Path | str | None = None, append_to: str | None = None
) -> ImportDialog | None:
    """`source` is a file or pasted text; without one, ask for a file. `append_to` names a dataset."""
    source = source or ask_open(workspace, parent, "Import a table", TABLE_FILTER)
    if not source:
        return None
    if is_study_file(source):
        open_study(workspace, Path(source))
        return None
    from ui.importing.dialog import ImportDialog

    dialog = ImportDialog(workspace, parent, source, append_to or "")
    dialog.open()
    return dialog


def ask_exports(workspace: Workspace, parent: QWidget, append_to: str = "") -> None:
    files = ask_open_several(
        workspace, parent, "Open a register, or tickets and their break log", TABLE_FILTER
    )
    if len(files) > 2:
        workspace.worker.refused.emit(TOO_MANY)
    elif len(files) == 2:
        import_exports(workspace, parent, files, append_to)
    elif files:
        start_import(workspace, parent, files[0], append_to)


def import_exports(workspace: Workspace, parent: QWidget, files: list[Path], append_to: str = "") -> None:
    """A week's exports go into their record as the last week's did, and Quality then opens."""
    open_name = workspace.dataset_name

    def work(progress: Progress) -> WeeklyExports:
        from app.importing.weekly_exports import weekly_exports

        return weekly_exports(files, open_name, progress)

    def read(found: WeeklyExports) -> None:
        from ui.importing.dialog import ImportDialog

        record = append_to or found.record
        unasked = bool(record) and record == found.record
        dialog = ImportDialog(
            workspace, parent, found.tickets, record, results=found.results, unasked=unasked
        )
        if record:
            dialog.accepted.connect(lambda: workspace.page_requested.emit("quality"))
        dialog.open()

    workspace.worker.submit("dropped exports", work, read, label="Reading the exports")


def settle_reading(
    workspace: Workspace,
    parent: QWidget,
    source: Path | str | Source,
    dataset: Dataset,
    then: Callable[[Source], object],
) -> ImportDialog:
    """Lets the user correct how a table of mixes, trials or tests is read, and passes the result to
    `then`."""
    from ui.importing.dialog import ImportDialog

    origin, choices = (source, None) if isinstance(source, Path | str) else (source.origin, source.choices)
    dialog = ImportDialog(workspace, parent, origin, mixes_for=dataset, choices=choices)
    dialog.settled.connect(then)
    dialog.open()
    return dialog


def show_or_settle(
    workspace: Workspace,
    parent: QWidget,
    source: Path | str | Source,
    dataset: Dataset,
    show: Callable[[InputError], object],
    retry: Callable[[Source], object],
) -> Callable[[InputError], None]:
    """What to do when such a table is not read: `show` the error, or ask the user and then `retry`."""

    def failed(error: InputError) -> None:
        from app.importing import UnclearTable

        show(error)
        if isinstance(error, UnclearTable):
            settle_reading(workspace, parent, source, dataset, retry)

    return failed


def ask_batch_masses(parent: QWidget, material: Material) -> Mix | None:
    """The ratios of an MPC mix from the masses of a batch; None after Cancel."""
    from ui.importing.batch_masses import BatchMassesDialog

    dialog = BatchMassesDialog(parent, material)
    mix = dialog.mix if dialog.exec() else None
    dialog.deleteLater()
    return mix
