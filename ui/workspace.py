"""What all pages share: the chosen material, dataset, model and units, and the trained predictor."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from PyQt5.QtCore import QObject, pyqtSignal

from app.runtime.settings import Settings
from app.runtime.training_process import start_training_process
from core.common.errors import InputError
from core.common.messages import msg
from core.common.progress import Progress
from core.common.units import System
from core.datasets.provenance import DatasetInfo
from core.learners.registry import LEARNERS, problem_with
from core.materials.registry import all_materials, get_material
from core.materials.schema import Material, Mix
from core.models.config import ModelConfig
from ui.libraries import load_libraries, load_training_libraries
from ui.worker import Worker

if TYPE_CHECKING:
    from core.datasets.dataset import Dataset
    from core.prediction.predictor import Predictor


TRAINING = "Training the model and measuring its error. This is done once for each dataset."


class Workspace(QObject):
    datasets_listed = pyqtSignal()  # `infos` and `recent`
    dataset_changed = pyqtSignal()  # `material`, `dataset_name` and `dataset`, which is None while it loads
    model_changed = pyqtSignal()  # `config`, `saved_configs` and `unavailable_models`
    predictor_changed = pyqtSignal()  # `predictor`, `training` and `training_problem`
    partial_changed = pyqtSignal()  # `partial`
    units_changed = pyqtSignal()
    ingredients_changed = pyqtSignal()  # the stored densities, prices and GWP
    page_requested = pyqtSignal(str)
    import_requested = pyqtSignal()  # ui/shell/menus.py answers these three
    template_requested = pyqtSignal()
    download_requested = pyqtSignal(str)
    lab_requested = pyqtSignal()
    trials_requested = pyqtSignal(str)  # the code of a saved series of trial mixes, or "" for a new one
    sheet_requested = pyqtSignal()
    history_changed = pyqtSignal()
    mix_requested = pyqtSignal()  # `mix` was set by another page than Predict
    status_message = pyqtSignal(str)  # a line for the status bar

    def __init__(self, settings: Settings, parent: QObject | None = None) -> None:
        super().__init__(parent)
        if settings.material not in all_materials():
            settings = replace(settings, material=Settings.material)
        self.settings = settings
        self.worker = Worker(self)
        self.infos: list[DatasetInfo] = []
        self.recent: list[str] = []
        self.dataset_name = ""
        self._open_failed = False
        self.dataset: Dataset | None = None
        self.config = ModelConfig(settings.model if settings.model in LEARNERS else Settings.model)
        self._study_model = ""  # the key of the model, while a colleague's study is open
        self.saved_configs: dict[str, ModelConfig] = {}
        self.unavailable_models: dict[str, str] = {}
        self.predictor: Predictor | None = None
        self.partial: Predictor | None = None  # while `training`: of the outputs that are ready
        self.training = False
        self.trains_ahead = False
        self.training_stopped = False  # by Cancel, so it starts again only on request
        self._libraries_ready = threading.Event()
        self.training_problem = ""
        self.mix: Mix | None = None  # the last valid mix on the Predict form
        self.mixes_to_save: list[Mix] = []  # in History, once there is a predictor
        self.mix_sent_to = ""  # the page that `open_mix` named, which may not have been built by then
        self.trials_shown = False  # the Design page shows trial mixes, which do not rest on the dataset

    @property
    def material(self) -> Material:
        return self.dataset.material if self.dataset else get_material(self.settings.material)

    @property
    def units(self) -> System:
        return self.settings.units

    @property
    def no_data(self) -> str:
        """The message to show while the material has no dataset, or its dataset failed to open, or ""."""
        if self._open_failed and self.dataset is None:
            return (
                f"“{self.dataset_name}” could not be opened. Choose another dataset, or import your results."
            )
        if self.dataset_name or not self.infos:
            return ""
        if any(info.material == self.material.id for info in self.infos):
            return msg(
                "download_needed",
                f"Download the published tests of “{self.material.label}” above, or import your own.",
            )
        return f"There is no data for “{self.material.label}” yet. Import your own test results."

    def start(self) -> None:
        """Call once the window is up."""

        def listed() -> None:
            self.select_material(self.settings.material)
            self.worker.submit("libraries", lambda _: load_training_libraries(), load_the_rest)

        def load_the_rest(_: None) -> None:
            self.worker.allow_training()
            self.worker.submit("libraries", self._load_libraries, self._libraries_loaded)

        self.list_configs()
        self._list(listed)
        start_training_process()

    def info(self, name: str) -> DatasetInfo | None:
        return next((info for info in self.infos if info.name == name), None)

    def refresh(self, select: str = "") -> None:
        """After the store changed: list it again, and open `select` or reopen what was chosen."""

        def reopen() -> None:
            current = self.info(self.dataset_name)
            if select:
                self.select_dataset(select)
            elif current and current.available:
                self._open(current.material, current.name)
            else:
                self.select_material(self.material.id)

        self._list(reopen)

    def select_material(self, material_id: str) -> None:
        infos = sorted(self.infos, key=lambda info: not info.preferred)
        ready = [info.name for info in infos if info.material == material_id and info.available]
        last = self.settings.datasets.get(material_id)
        self._open(material_id, last if last in ready else next(iter(ready), ""))

    def select_dataset(self, name: str) -> None:
        info = self.info(name)
        if info:
            self.settings.datasets[info.material] = name
            self._open(info.material, name)

    def select_config(self, config: ModelConfig) -> None:
        """With a colleague's study open, the choice lasts until another dataset is opened."""
        if self._study_model:
            self._study_model = config.key
        else:
            self.settings.model = config.key
        self.config = config
        self.recalibrate()
        self.model_changed.emit()

    def use_trials(self, used: bool) -> None:
        self.settings.use_trials = used
        self.recalibrate()

    def recalibrate(self) -> None:
        """Rebuild the predictor after the model or the trials have changed."""
        retrain = self.predictor is not None or self.training
        self._clear_predictor()
        self.train(cached_only=not (retrain or self.trains_ahead))

    def find_config(self, key: str) -> ModelConfig:
        """The tuned or built-in model with this key, or the default model if there is none."""
        return self.saved_configs.get(key) or ModelConfig(key if key in LEARNERS else Settings.model)

    def list_configs(self, select: str = "") -> None:
        """After the tuned models changed: list them again, and choose `select` or what was chosen."""

        def work(_: Progress) -> dict[str, ModelConfig]:
            from app.models.configs import saved_configs

            return saved_configs()

        def done(found: dict[str, ModelConfig]) -> None:
            self.saved_configs = found
            if (
                config := self.find_config(select or self._study_model or self.settings.model)
            ) != self.config:
                self.select_config(config)
            else:
                self.model_changed.emit()

        self.worker.submit("list", work, done, keep=True)

    def set_units(self, system: System) -> None:
        self.settings.units = system
        self.units_changed.emit()

    def open_mix(self, mix: Mix, page: str = "predict") -> None:
        """Put a mix on the Predict form, and show a page."""
        self.mix, self.mix_sent_to = mix, page
        self.mix_requested.emit()
        self.page_requested.emit(page)

    def open_trials(self, code: str = "") -> None:
        """Show a saved series of trial mixes on the Design page, or start one."""
        self.page_requested.emit("design")
        self.trials_requested.emit(code)

    def train_ahead(self, wanted: bool) -> None:
        """Whether the chosen model is trained in the background before anyone asks for it."""
        self.trains_ahead = wanted
        if wanted and not (self.training_stopped or self.training_problem):
            self.train()

    def train(self, cached_only: bool = False) -> None:
        """Make `predictor`. With `cached_only`, only if that takes no training."""
        dataset, config, use_trials = self.dataset, self.config, self.settings.use_trials
        if dataset is None or self.predictor or self.training:
            return

        def work(progress: Progress) -> Predictor | None:
            from app.lab.calibrated import calibrated_predictor
            from app.models.training import is_trained

            def show(partial: Predictor) -> None:
                if not progress.cancelled:
                    self.partial = partial
                    self.partial_changed.emit()

            def watch(partial: Predictor) -> None:
                self._wait_for_libraries(progress)
                self.worker.post(lambda: show(partial))

            if cached_only and not is_trained(dataset, config):
                return None
            predictor = calibrated_predictor(dataset, config, use_trials, progress, watch)
            self._wait_for_libraries(progress)
            return predictor

        def finish(predictor: Predictor | None = None, problem: str = "") -> None:
            self.predictor, self.partial, self.training = predictor, None, False
            self.training_problem = problem
            self.predictor_changed.emit()

        def refuse(error: InputError) -> None:
            finish(problem="" if cached_only else str(error))

        def stopped() -> None:
            self.training_stopped = True
            finish()

        self.training, self.training_stopped, self.training_problem = not cached_only, False, ""
        self.predictor_changed.emit()
        label = "" if cached_only else f"Training {config.label}"
        self.worker.submit(
            "train", work, finish, failed=refuse, stopped=stopped, lane="training", label=label
        )

    def _list(self, then: Callable[[], object]) -> None:
        def work(_: Progress) -> tuple[list[DatasetInfo], list[str]]:
            from app.datasets import catalogue

            return catalogue.list_datasets(), catalogue.recent_datasets()

        def done(found: tuple[list[DatasetInfo], list[str]]) -> None:
            self.infos, self.recent = found
            self.datasets_listed.emit()
            then()

        self.worker.submit("list", work, done, keep=True)

    def _open(self, material_id: str, name: str) -> None:
        def work(_: Progress) -> tuple[Dataset, list[str]]:
            from app.datasets import catalogue
            from core.datasets.opening_mix import opening_mix

            dataset = catalogue.open_dataset(name)
            dataset.tested, opening_mix(dataset)  # computed here, so that the GUI thread finds them ready
            return dataset, catalogue.recent_datasets()

        def done(found: tuple[Dataset, list[str]]) -> None:
            self._clear_predictor()  # one requested while loading would use the old revision
            self.dataset, self.recent = found
            self.dataset_changed.emit()
            self.train(cached_only=not self.trains_ahead)

        def stopped() -> None:
            self._open_failed = True
            self.dataset_changed.emit()
            self.predictor_changed.emit()

        self._open_failed = False
        self.worker.drop("open")
        self._clear_predictor()
        if name != self.dataset_name or not name:  # a new revision replaces the old without a blank between
            self.settings.material, self.dataset_name, self.dataset = material_id, name, None
            self.mix, self.mix_sent_to = None, ""
            self._use_model_of(name)
            self.dataset_changed.emit()
        if name:
            self.worker.submit("open", work, done, stopped=stopped)

    def _use_model_of(self, name: str) -> None:
        """Switch to the model that came with a colleague's study, or back from it to the user's own."""
        info, before = self.info(name), self._study_model
        self._study_model = info.provenance.study_model if info else ""
        if before or self._study_model:
            self.config = self.find_config(self._study_model or self.settings.model)
            self.model_changed.emit()

    def _clear_predictor(self) -> None:
        self.worker.drop("train")
        self.predictor = self.partial = None
        self.training, self.training_stopped, self.training_problem = False, False, ""
        self.predictor_changed.emit()

    def _load_libraries(self, _: Progress) -> dict[str, str]:
        """Why each unavailable model is so."""
        try:
            load_libraries()
        finally:
            self._libraries_ready.set()
        return {model_id: problem for model_id in LEARNERS if (problem := problem_with(model_id))}

    def _wait_for_libraries(self, progress: Progress) -> None:
        """Before a result is shown, as the pages would otherwise import them on the GUI thread."""
        while not self._libraries_ready.wait(0.05):
            progress.check()

    def _libraries_loaded(self, unavailable_models: dict[str, str]) -> None:
        self.worker.allow_parallel_jobs()
        self.unavailable_models = unavailable_models
        self.model_changed.emit()
