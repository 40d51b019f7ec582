"""The form of a specification."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtWidgets import QWidget

from core.common import units
from core.common.errors import InputError
from core.design.specification import Specification
from core.materials.schema import STRENGTH
from ui.design.available import AvailableIngredients
from ui.design.class_fields import ClassFields, CodeFields
from ui.design.conditions import Conditions, OtherSettings
from ui.design.fields import FieldGrid
from ui.design.mix_limits import Extras, Ingredients
from ui.design.requirements import Margins, Objectives, QuantityPicker, Requirements
from ui.widgets.details import Details
from ui.widgets.layout import column, container, scroll_area
from ui.widgets.text import Text

if TYPE_CHECKING:
    from app.design.designs import DesignOptions
    from ui.workspace import Workspace


class SpecificationForm(QWidget):
    edited = pyqtSignal()
    entered = pyqtSignal()

    def __init__(self, options: DesignOptions, spec: Specification, workspace: Workspace) -> None:
        super().__init__()
        system = workspace.units
        known, proportioning = options.quantities, options.proportioning
        self.name = spec.name
        self.requirements = Requirements(known, spec, system)
        self.objectives = Objectives(known, spec, system)
        code_applies = any(key in known for key in proportioning.rules.specified)
        self.code = CodeFields(workspace, spec, options.variants, options.asks_for_specimen)
        self.code.rule_changed.connect(lambda: self.margins.follow(self.code.rule))
        self.concrete = ClassFields(self.code, spec, options.mixes, system) if options.takes_classes else None
        self.margins = Margins(spec, proportioning.dataset.provenance.simulated, system)
        self.available = AvailableIngredients(options, spec, system)
        self.ingredients = Ingredients(options, spec, self.available.boxes, system)
        self.extras = Extras(options, spec, system)
        self.conditions, self.other = Conditions(options, spec, system), OtherSettings(options, spec, system)
        timed = [item for item in known.values() if item.along]
        if all(item.along == "age" for item in timed):
            prompt = "Add a requirement at another age…"
        else:
            prompt = "Add a requirement at another stage of the test…"
        self.add_requirement = QuantityPicker(prompt, timed, self.requirements.add, system)
        possible_objectives = [
            item for item in known.values() if item.kind != "setting" and not item.is_choice
        ]
        self.add_objective = QuantityPicker(
            "Add an objective…", possible_objectives, self.objectives.add, system
        )
        hint = Text("Grey numbers are the tested range. Type the same amount twice to fix it.", "muted")
        limits: list[QWidget] = [self.requirements, self.add_requirement]
        goals, amounts = [self.objectives, self.add_objective], [hint, self.ingredients, self.extras]
        question: list[QWidget] = [self.conditions, *limits, *goals]
        rest: list[QWidget] = [self.code, self.margins, self.available, *amounts, self.other]
        if self.concrete:
            question = [self.code, self.concrete, self.available]
            rest = [*limits, self.margins, *goals, *amounts, self.conditions, self.other]
        self.details = Details(
            workspace.settings, "specification", column(*rest, spacing=5), "More limits and settings"
        )
        self._area = scroll_area(container(column(*question, self.details, None, spacing=5, margin=2)))
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(column(self._area))
        self.code.setVisible(code_applies)
        self.add_requirement.setVisible(bool(timed))
        # An error is shown in the first of these that has a row for its key.
        self._parts: tuple[FieldGrid, ...] = (
            self.code,
            *([self.concrete] if self.concrete else []),
            self.requirements,
            self.available,
            self.ingredients,
            self.conditions,
            self.other,
            self.margins,
            self.objectives,
            self.extras,
        )
        for part in self._parts:
            part.edited.connect(self.edited)
            part.entered.connect(self.entered)

    def specification(self) -> Specification:
        """Raises the InputError of the first field that cannot be read, and shows it there."""
        try:
            spec = Specification(
                name=self.name, goals=self.objectives.goals(), limits=self.requirements.limits()
            )
            spec = self.code.read(self.concrete.read(spec) if self.concrete else spec)
            for part in (
                self.margins,
                self.available,
                self.ingredients,
                self.extras,
                self.conditions,
                self.other,
            ):
                spec = part.read(spec)
        except InputError as error:
            self.mark(error.key, str(error))
            raise
        self.mark()
        return spec

    def mark(self, key: str = "", text: str = "") -> None:
        """Show a message under its field, and bring that into view."""
        if key == STRENGTH and self.concrete and self.concrete.strength.currentData():
            key = key if self.requirements.editors[key][0].text() else "class"
        for part in self._parts:
            if part.mark(key, text):
                if self.details.isAncestorOf(part):
                    self.details.set_open(True)
                    self._area.widget().adjustSize()
                self._area.ensureWidgetVisible(part.messages[key])
                key = ""

    def set_system(self, system: units.System) -> None:
        for part in self._parts:
            part.set_system(system)
        for picker in (self.add_requirement, self.add_objective):
            picker.set_system(system)
