"""The left-hand side of the Design page: presets, saved specifications and the form."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import QFrame, QInputDialog

from core.common.errors import InputError
from core.common.json_values import from_json, to_json
from core.common.progress import Progress
from core.common.text import listed
from core.design.specification import Specification
from ui.design.form import SpecificationForm
from ui.design.ingredient_dialog import edit_ingredients
from ui.widgets.files import confirm
from ui.widgets.inputs import Chooser, button
from ui.widgets.layout import clear_layout, column, row, tab_after
from ui.widgets.text import Banner, Text
from ui.workspace import Workspace

if TYPE_CHECKING:
    from app.design.designs import DesignOptions


class SpecificationPanel(QFrame):
    changed = pyqtSignal()  # the specification, or the data or prices that it is for
    requested = pyqtSignal()
    comparison_requested = pyqtSignal()
    loaded = pyqtSignal()
    missing_factors_found = pyqtSignal(list)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.options: DesignOptions | None = None
        self.form: SpecificationForm | None = None
        self.series: list[Specification] = []  # the presets that are designed side by side
        self._last_typed: tuple[Specification, str] | None = None  # with the id of its material
        self._last_valid = Specification()  # the last one that could be read
        self.start, self.dropped = Chooser(), Banner("warning", closable=True)
        self.start.setAccessibleName("Start from")
        self.save, self.delete = button("Save…", self._save, "link"), button("Delete", self._delete, "link")
        self.design = button("Design", self.requested.emit, "primary")
        self.ingredients = button("Ingredients and prices…", lambda: edit_ingredients(workspace, self))
        self.compare = button("", self.comparison_requested.emit)
        self._form_layout = column()
        tools = row(
            Text("Specification", "heading", wrap=False), (self.start, 1), self.save, self.delete, spacing=4
        )
        buttons = row((self.design, 1), self.ingredients)
        self.setLayout(
            column(tools, self.dropped, (self._form_layout, 1), self.compare, buttons, spacing=6, margin=8)
        )
        self.setProperty("role", "card")
        self.setFixedWidth(372)
        self.start.chosen.connect(self._start_from)
        workspace.dataset_changed.connect(self.reload)
        workspace.ingredients_changed.connect(self.reload)
        workspace.units_changed.connect(self._convert)

    def reload(self) -> None:
        """Reloads the options. The specification is kept if the dataset is the same."""
        dataset, system = self.workspace.dataset, self.workspace.units
        same = self.options and dataset and self.options.proportioning.dataset.name == dataset.name

        def work(_: Progress) -> DesignOptions:
            from app.design.designs import design_options

            assert dataset
            return design_options(dataset, system)

        def done(options: DesignOptions) -> None:
            self.options = options
            self.show_specification((self.read() or self._last_valid) if same else self._opening(options))
            self.loaded.emit()

        self.workspace.worker.drop("design-options")
        self.design.setEnabled(False)
        if not same:
            self.options = None
            self._set_form(None)
        if dataset and dataset.inputs and dataset.outputs:
            self.workspace.worker.submit("design-options", work, done)
        self.changed.emit()

    def _opening(self, options: DesignOptions) -> Specification:
        """What was last typed for this dataset, or else its own start with what was asked of the last one."""
        dataset = options.proportioning.dataset
        with suppress(KeyError, ValueError):  # none, or the settings were damaged
            return from_json(Specification, self.workspace.settings.specifications[dataset.name])
        return options.carried_over(*self._last_typed) if self._last_typed else options.initial

    def read(self) -> Specification | None:
        """The specification, or None if a field is invalid. The form then marks that field."""
        try:
            return self.form.specification() if self.form else None
        except InputError:
            return None

    def show_specification(self, spec: Specification) -> None:
        assert self.options
        spec, dropped = self.options.adapted(spec)
        self._set_form(SpecificationForm(self.options, spec, self.workspace))
        self.dropped.say(dropped)
        self._list_specifications()
        self._edited()

    def _set_form(self, form: SpecificationForm | None) -> None:
        clear_layout(self._form_layout)
        self.form = form
        for widget in (self.start, self.save, self.design):
            widget.setEnabled(form is not None)
        if form is None:
            self.workspace.worker.drop("design-missing-factors")
            for part in (self.delete, self.compare, self.dropped):
                part.hide()
            return
        self._form_layout.addWidget(form)
        tab_after(self.delete, form)
        form.edited.connect(self._typed)
        form.entered.connect(self.requested)

    def _convert(self) -> None:
        if self.form:
            self.form.set_system(self.workspace.units)

    def _list_specifications(self) -> None:
        assert self.options and self.form
        names = {name: f"{name} (preset)" for name in self.options.presets} | {
            name: name for name in self.options.saved
        }
        self.start.set_options({"": "New"} | names, self.form.name)
        self.series = self.options.side_by_side(self.form.name)
        self.compare.setText(f"Design these {len(self.series)} grades side by side")
        self.compare.setToolTip(listed(it.name for it in self.series))
        self.compare.setVisible(len(self.series) > 1)
        self.delete.setVisible(self.form.name in self.options.saved)

    def _start_from(self, name: str) -> None:
        assert self.options
        self.show_specification((self.options.presets | self.options.saved).get(name, self.options.initial))
        self._remember()

    def _typed(self) -> None:
        self._edited()
        self._remember()

    def _remember(self) -> None:
        assert self.options
        dataset = self.options.proportioning.dataset
        self.workspace.settings.specifications[dataset.name] = to_json(self._last_valid)
        self._last_typed = self._last_valid, dataset.material.id

    def _edited(self) -> None:
        options, spec = self.options, self.read()
        self.changed.emit()
        if options and spec:
            self._last_valid = spec
            self.workspace.worker.submit(
                "design-missing-factors",
                lambda _: options.missing_factors(spec),
                self._show_missing_factors,
                lane="quick",
            )

    def _show_missing_factors(self, missing_factors: tuple[list[str], dict[str, str]]) -> None:
        sentences, by_key = missing_factors
        assert self.form
        for part in (self.form.ingredients, self.form.objectives):
            part.remark(by_key)
        self.missing_factors_found.emit(sentences)

    def _save(self) -> None:
        spec = self.read()
        if not (spec and self.options):
            return
        saved = self.options.saved
        name, agreed = QInputDialog.getText(
            self, "Save specification", "Name", text=spec.name if spec.name in saved else ""
        )
        name = " ".join(name.split())
        if agreed and (name == spec.name or name not in saved or confirm(self, f"Replace '{name}'?")):
            self._store(lambda designs, material: designs.save_specification(material, name, spec))

    def _delete(self) -> None:
        name = self.start.currentData()
        if confirm(self, f"Delete the specification '{name}'?"):
            self._store(lambda designs, material: designs.delete_specification(material, name))

    def _store(self, change: Callable[..., str | None]) -> None:
        """Runs `change` on the saved specifications. It returns the form's new name, if any."""
        assert self.options
        dataset, system = self.options.proportioning.dataset, self.workspace.units

        def work(_: Progress) -> tuple[str, DesignOptions]:
            from app.design import designs

            return change(designs, dataset.material.id) or "", designs.design_options(dataset, system)

        def done(found: tuple[str, DesignOptions]) -> None:
            if self.form and self.workspace.dataset is dataset:
                self.form.name, self.options = found
                self._list_specifications()

        self.workspace.worker.submit("design-store", work, done, failed=self.dropped.say, keep=True)
