"""Saving to History from another page."""

from __future__ import annotations

from typing import TYPE_CHECKING

from core.common.errors import InputError
from core.common.progress import Progress
from core.materials.schema import Mix
from ui.workspace import Workspace

if TYPE_CHECKING:
    from core.design.result import Design
    from core.prediction.predictor import Prediction, Predictor


def save_prediction_to_history(workspace: Workspace, prediction: Prediction | None) -> None:
    def work(_: Progress) -> str:
        from app.history import saving

        assert prediction
        return saving.save_prediction_to_history(prediction)

    if prediction:
        workspace.worker.submit(
            "history-save", work, lambda message: _announce(workspace, message), keep=True
        )


def save_mix_to_history(workspace: Workspace, predictor: Predictor, mix: Mix) -> None:
    """Predict a mix that may no longer be on the form, and save the result."""
    system = workspace.units

    def work(_: Progress) -> str:
        from app.history import saving

        try:
            prediction = predictor.predict(mix, system)
        except InputError as error:
            return f"The mix was not saved in History. {error}"
        return saving.save_prediction_to_history(prediction)

    workspace.worker.submit("history-save", work, lambda message: _announce(workspace, message), keep=True)


def save_design_to_history(workspace: Workspace, design: Design, chosen: int | None = None) -> None:
    predictor = workspace.predictor  # the Design page clears its design when this changes

    def work(_: Progress) -> str:
        from app.history import saving

        assert predictor
        return saving.save_design_to_history(design, predictor, chosen)

    workspace.worker.submit("history-save", work, lambda message: _announce(workspace, message), keep=True)


def _announce(workspace: Workspace, message: str) -> None:
    workspace.status_message.emit(message)
    workspace.history_changed.emit()
