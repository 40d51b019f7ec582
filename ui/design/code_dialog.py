"""The figures of a design code, to change for one specification or to keep as a variant."""

from __future__ import annotations

import math
from dataclasses import replace

from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import QGridLayout, QLineEdit, QTabWidget, QWidget

from core.codes.class_requirements import exposure_names
from core.codes.margins import StrengthMargin
from core.common import units
from core.common.errors import InputError
from core.common.progress import Progress
from ui.widgets.dialog import Dialog
from ui.widgets.files import confirm
from ui.widgets.inputs import NumberEdit, button
from ui.widgets.layout import column, container, row, scroll_area
from ui.widgets.text import Banner, Text
from ui.workspace import Workspace

_HINT = (
    "These figures are from secondary sources, so check them against your edition. A blank keeps the grey "
    "default, and 0 lifts a limit of an exposure class."
)


class CodeDialog(Dialog):
    changed = pyqtSignal(object)  # the StrengthMargin

    def __init__(
        self, workspace: Workspace, rule: StrengthMargin, variants: dict[str, StrengthMargin], parent: QWidget
    ) -> None:
        """`variants` are those that are stored. The dialog keeps that dictionary up to date."""
        code = rule.design_code
        super().__init__(parent, code.classes.table.edition if code.classes else code.label)
        self._workspace, self._rule, self._variants = workspace, rule, variants
        self.editors: dict[str, NumberEdit] = {}
        self.problem, self.name, self.exposure = Banner("error"), QLineEdit(rule.variant), QLineEdit()
        self.name.setPlaceholderText("To keep these figures, name the variant")
        self.exposure.setPlaceholderText("Name of another exposure class")
        tabs, self._table, constants = QTabWidget(), QGridLayout(), QGridLayout()
        if code.classes:
            for place, item in enumerate(code.classes.table.columns, start=1):
                self._table.addWidget(Text(units.shown(item.unit).titled(item.label), "muted"), 0, place)
            for name in exposure_names(rule):
                self._add_exposure(name)
            adding = row(self.exposure, button("Add", self.add_exposure), None)
            table = scroll_area(container(column(row(self._table, None), None)))
            tabs.addTab(container(column((table, 1), adding, margin=8)), "Exposure classes")
        for place, item in enumerate(code.parameters):
            constants.addWidget(Text(item.title, wrap=False), place, 0)
            constants.addWidget(self._editor(item.key), place, 1)
        for grid in (self._table, constants):
            grid.setHorizontalSpacing(10)
            grid.setVerticalSpacing(2)
        tabs.addTab(
            scroll_area(container(column(row(constants, None), None, margin=8))), "Margins and factors"
        )
        self.delete = button("Delete variant", self._delete, "link")
        buttons = row(
            (self.name, 1), self.delete, button("OK", self.save, "primary"), button("Cancel", self.reject)
        )
        self.arrange(
            column(Text(_HINT, "muted"), (tabs, 1), self.problem, buttons, margin=12),
            760,
            640 if code.classes else 240,
        )
        self.delete.setVisible(rule.variant in variants)

    def add_exposure(self) -> None:
        name = self.exposure.text().strip()
        try:
            if name.upper() in {key.partition(".")[0].upper() for key in self.editors}:
                raise InputError(f"{name} is in the table already.", name="already_in_table")
            self._add_exposure(name)
        except InputError as error:
            self.problem.say(error)
            return
        self.problem.say("")
        self.exposure.clear()

    def save(self) -> None:
        defaults = self._rule.design_code.defaults
        try:
            typed = {key: editor.value() for key, editor in self.editors.items()}
        except InputError as error:
            self.problem.say(error)
            return
        changed = {key: it for key, it in typed.items() if not math.isnan(it) and it != defaults.get(key)}
        rule = replace(self._rule, changed=changed, variant=" ".join(self.name.text().split()))

        def work(_: Progress) -> StrengthMargin:
            from app.design.variants import save_variant

            return replace(rule, variant=save_variant(rule))

        replaces = rule.variant != self._rule.variant and rule.variant.casefold() in map(
            str.casefold, self._variants
        )
        if not rule.variant:
            self._finish(rule)
        elif not replaces or confirm(self, f"Replace the variant '{rule.variant}'?"):
            self._workspace.worker.submit(
                "code-variant", work, self._finish, failed=self.problem.say, keep=True
            )

    def _delete(self) -> None:
        rule = self._rule

        def work(_: Progress) -> None:
            from app.design.variants import delete_variant

            delete_variant(rule.variant)

        def done(_: None) -> None:
            del self._variants[rule.variant]
            self._finish(StrengthMargin(rule.code))

        if confirm(self, f"Delete the variant '{rule.variant}'?"):
            self._workspace.worker.submit("code-variant", work, done, failed=self.problem.say, keep=True)

    def _finish(self, rule: StrengthMargin) -> None:
        if rule.variant:
            self._variants[rule.variant] = rule
        self.changed.emit(rule)
        self.accept()

    def _add_exposure(self, name: str) -> None:
        rules, line = self._rule.design_code.classes, self._table.rowCount()
        assert rules
        for place, item in enumerate(rules.table.columns, start=1):
            self._table.addWidget(self._editor(f"{name}.{item.key}"), line, place)
        self._table.addWidget(Text(name, wrap=False), line, 0)

    def _editor(self, key: str) -> NumberEdit:
        code = self._rule.design_code
        editor = self.editors[key] = NumberEdit(code.field(key))
        editor.set_value(self._rule.changed.get(key, math.nan))
        editor.setPlaceholderText(units.plain(code.defaults[key]) if code.defaults.get(key) else "–")
        editor.setFixedWidth(72)
        return editor
