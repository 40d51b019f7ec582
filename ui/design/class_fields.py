"""The first tab of a specification: the design code, the class of concrete, and a mix to adjust."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import QCheckBox, QGridLayout

from core.codes.class_requirements import exposure_names
from core.codes.concrete_class import AGGREGATE_SIZE, ConcreteClass
from core.codes.en_206 import SLUMP_CLASSES
from core.codes.margins import StrengthMargin
from core.codes.registry import DESIGN_CODES, NO_CODE
from core.codes.specimen_conversion import converted
from core.common import units
from core.common.text import counted
from core.design.specification import ANNUAL_VOLUME, Specification
from core.materials.specimens import specimen_text
from ui.design.code_dialog import CodeDialog
from ui.design.fields import FieldGrid
from ui.widgets.inputs import Chooser, button
from ui.widgets.layout import clear_layout, container
from ui.widgets.text import Text, tooltip

if TYPE_CHECKING:
    from ui.workspace import Workspace

_SPECIMENS = ("cube-150", "cube-100", "cylinder-150", "cylinder-100")
_VARIANT = "variant:"
_EXPOSURES_IN_ROW = 5


class CodeFields(FieldGrid):
    """The design code or a variant of it, and the specimen where the data does not give it."""

    rule_changed = pyqtSignal()

    def __init__(
        self,
        workspace: Workspace,
        spec: Specification,
        variants: dict[str, StrengthMargin],
        asks_for_specimen: bool,
    ) -> None:
        super().__init__(workspace.units)
        self._workspace, self._variants, self._asks = workspace, variants, asks_for_specimen
        self.rule = replace(spec.rule, deviation=None, tests=None)
        self.chooser = Chooser()
        self.chooser.setToolTip(
            tooltip("Adds the code's margin to the specified strength, and sets the limits of a class.")
        )
        self.table = button("Figures…", self._edit, "link")
        self.table.setToolTip("See the code's figures, or keep a national variant of them")
        self.specimen = Chooser(
            {"": "Choose…"} | {key: specimen_text(key) for key in _SPECIMENS}, spec.specimen
        )
        self.add_choice("rule", "Design code", self.chooser)
        self.add_row("figures", None, (self.table, 4))
        self.add_choice("specimen", "Data was tested on", self.specimen)
        self.chooser.chosen.connect(self._choose)
        self._arrange()

    @property
    def needs_specimen(self) -> bool:
        return self._shows_specimen and not self.specimen.currentData()

    def read(self, spec: Specification) -> Specification:
        return replace(spec, rule=self.rule, specimen=self.specimen.currentData() if self._asks else "")

    @property
    def _shows_specimen(self) -> bool:
        return self._asks and bool(self.rule.design_code.specimens)

    def _choose(self, key: str) -> None:
        known = self._variants | {self.rule.variant: self.rule}
        self._set_rule(known[key.removeprefix(_VARIANT)] if key.startswith(_VARIANT) else StrengthMargin(key))

    def _edit(self) -> None:
        dialog = CodeDialog(self._workspace, self.rule, self._variants, self)
        dialog.changed.connect(self._set_rule)
        dialog.open()

    def _set_rule(self, rule: StrengthMargin) -> None:
        self.rule = rule
        self._arrange()
        self.rule_changed.emit()
        self.edited.emit()

    def _arrange(self) -> None:
        rule = self.rule
        variants = {_VARIANT + name: name for name in (*self._variants, rule.variant) if name}
        labels = {key: code.label for key, code in DESIGN_CODES.items()}
        self.chooser.set_options(labels | variants, _VARIANT + rule.variant if rule.variant else rule.code)
        self.table.setText(
            "Figures (changed)…" if rule.changed and not rule.variant else "Figures and national variants…"
        )
        self.show_row("figures", rule.code != NO_CODE)
        self.show_row("specimen", self._shows_specimen)


class ClassFields(FieldGrid):
    def __init__(
        self, code: CodeFields, spec: Specification, mixes: dict[str, int], system: units.System
    ) -> None:
        """`mixes` has the number of tests of each mix in production."""
        super().__init__(system)
        self._code, self._rule, concrete = code, code.rule, spec.concrete
        self.strength, self.slump = Chooser({concrete.strength: ""}), Chooser({concrete.slump: ""})
        self.exposures: dict[str, QCheckBox] = {}
        self._boxes = QGridLayout()
        self._boxes.setContentsMargins(0, 0, 0, 4)
        self._boxes.setSpacing(2)
        names = {name: f"{name} ({counted(tests, 'test')})" for name, tests in mixes.items()}
        self.mix = Chooser({"": "None: design a new mix"} | names, spec.from_mix)
        self.mix.setToolTip(tooltip("Find the least binder with which this mix meets its class today."))
        self.add_choice("class", "Strength class", self.strength)
        self.add_row("exposure_title", Text("Exposure"))
        self.add_row("exposure", (container(self._boxes), 5))
        self.add_choice("slump_class", "Slump", self.slump)
        self.add_number(AGGREGATE_SIZE, concrete.aggregate_size)
        self.add_choice("from_mix", "Mix in production", self.mix)
        self.add_number(ANNUAL_VOLUME, spec.annual_volume)
        self.show_row("from_mix", bool(mixes))
        self.show_row(ANNUAL_VOLUME.key, bool(spec.from_mix))
        self.mix.chosen.connect(self._choose_mix)
        code.rule_changed.connect(self._follow_code)
        self._list_exposures(concrete.exposures)
        self.following_units(self, lambda *_: self._list_classes(self.strength.currentData()))

    def read(self, spec: Specification) -> Specification:
        size, mix = self.required_value(AGGREGATE_SIZE.key), self.mix.currentData()
        concrete = ConcreteClass(self.strength.currentData(), self._checked(), self.slump.currentData(), size)
        volume = self.values(ANNUAL_VOLUME.key)[0] if mix else None
        return replace(spec, concrete=concrete, from_mix=mix, annual_volume=volume)

    def _checked(self) -> tuple[str, ...]:
        return tuple(name for name, box in self.exposures.items() if box.isChecked())

    def _choose_mix(self, name: str) -> None:
        """The class that was shown is not this mix's, so the user states it again."""
        self.show_row(ANNUAL_VOLUME.key, bool(name))
        self._list_classes("" if name else self.strength.currentData())
        self.edited.emit()

    def _follow_code(self) -> None:
        """Keeps the class within a code. Under another code, takes its lowest class that is no weaker."""
        before, after, name = self._rule.design_code, self._code.rule.design_code, self.strength.currentData()
        self._rule = self._code.rule
        if before is not after:
            old, name = before.classes and before.classes.strength(name), ""
            if old and after.classes:
                least = converted(old.specified, before.specimens[0], after.specimens[0]) - 1e-6
                classes = map(after.classes.strength, after.classes.strengths(self.system == "US"))
                name = next((it.name for it in classes if it and it.specified >= least), "")
        self._list_classes(name)
        self._list_exposures(self._checked() if before is after else ())

    def _list_classes(self, chosen: str) -> None:
        rules, in_us_units = self._rule.design_code.classes, self.system == "US"
        names = [*rules.strengths(in_us_units), chosen] if rules else []
        none = "As in the records" if self.mix.currentData() else "None: see Requirements"
        self.strength.set_options({"": none} | {name: name for name in names if name}, chosen)
        self.strength.setEnabled(bool(rules))
        if in_us_units or self._rule.code in ("aci", "gb"):
            targets = (
                [f"{it} in" for it in range(2, 9)]
                if in_us_units
                else [f"{it} mm" for it in range(50, 225, 25)]
            )
            slumps = {name: name for name in targets}
        else:
            slumps = {
                name: f"{name}: {low} to {high} mm" if high else f"{name}: from {low} mm"
                for name, (low, high) in SLUMP_CLASSES.items()
            }
        slump = self.slump.currentData()
        self.slump.set_options(
            {"": "Not specified"} | slumps | ({slump: slumps.get(slump, slump)} if slump else {}), slump
        )

    def _list_exposures(self, checked: tuple[str, ...]) -> None:
        clear_layout(self._boxes)
        self.exposures = {name: QCheckBox(name) for name in exposure_names(self._rule)}
        line, place, family = -1, 0, ""
        for name, box in self.exposures.items():
            if (letters := name.rstrip("-0123456789")) != family or place == _EXPOSURES_IN_ROW:
                line, place = line + 1, 0
            self._boxes.addWidget(box, line, place)
            place, family = place + 1, letters
            box.setChecked(name in checked)
            box.toggled.connect(self.edited)
        for key in ("exposure_title", "exposure"):
            self.show_row(key, bool(self.exposures))
