"""Designing a mix, and saving specifications."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from app.datasets.quality_settings import remembered_settings
from app.design.ingredients import load_ingredient_library, load_proportioning, with_added_ingredients
from app.design.methods import with_methods
from app.design.remarks import with_remarks
from app.design.variants import saved_variants
from core.codes.margins import StrengthMargin
from core.common import units
from core.common.errors import InputError
from core.common.names import valid_name
from core.common.progress import Progress
from core.common.text import listed
from core.datasets.dataset import Dataset
from core.datasets.opening_mix import opening_mix
from core.datasets.plant_tests import USUAL_AGE
from core.design.adjustment import adjust_mix
from core.design.design_rules import design_rules
from core.design.missing_factors import find_missing_factors
from core.design.optimiser import Designer
from core.design.presets import initial_specification, presets, takes_classes
from core.design.problem import DesignProblem, design_problem
from core.design.production import tested_mixes
from core.design.proportioning import DatasetProportioning
from core.design.quantities import Quantity, available_quantities, quantity, quantity_key
from core.design.result import Design
from core.design.specification import Specification
from core.materials.schema import Mix, in_sentence
from core.mixes.air import AIR_KEY
from core.mixes.ingredients import all_ingredients
from core.prediction.predictor import Predictor
from dao.store.named_values import NamedValues

LONGEST_NAME = 60


@dataclass(frozen=True)
class DesignOptions:
    """What the user can choose from when writing a specification for a dataset."""

    proportioning: DatasetProportioning
    quantities: dict[str, Quantity]
    initial: Specification
    presets: dict[str, Specification]
    saved: dict[str, Specification]
    variants: dict[str, StrengthMargin]
    mixes: dict[str, int]  # the number of tests of each mix in production

    @property
    def takes_classes(self) -> bool:
        return takes_classes(self.proportioning)

    @property
    def asks_for_specimen(self) -> bool:
        """Whether a code's strength would be converted to a specimen that the data does not give."""
        return self.proportioning.rules.ordinary and not self.proportioning.dataset.specimens.ne("").any()

    @property
    def extras(self) -> dict[str, str]:
        """The labels, by key, of the user's added ingredients that are not columns of this data."""
        library, held = self.proportioning.library, self.proportioning.dataset.material.fields
        listed = all_ingredients() | held
        names = {item.label.casefold() for item in listed.values()}
        own = {
            key: it.label
            for key, it in library.own.items()
            if key not in listed and it.label.casefold() not in names
        }
        return {} if self.proportioning.why_no_masses else own

    def side_by_side(self, name: str) -> list[Specification]:
        """The presets of the series that has this one, or else of the first."""
        series = self.proportioning.rules.side_by_side
        names = next((it for it in series if name in it), series[0] if series else ())
        return [self.presets[it] for it in names if it in self.presets]

    def carried_over(self, spec: Specification, material: str) -> Specification:
        """This data's initial specification, with the class and the results that were asked of other data."""
        has_class = bool(spec.concrete.designation)
        if material != self.proportioning.material.id or (has_class and not self.takes_classes):
            return self.initial
        workability = self.proportioning.rules.workability
        outputs = {
            it.key for it in self.quantities.values() if it.kind == "output" and it.key not in workability
        }
        limits = {key: it for key, it in self.initial.limits.items() if key not in outputs}
        limits |= {key: it for key, it in spec.limits.items() if key in outputs}
        return replace(self.initial, concrete=spec.concrete, rule=spec.rule, limits=limits)

    def adapted(self, spec: Specification) -> tuple[Specification, str]:
        """The specification without the keys that this data lacks, and a sentence that names them, or ""."""
        known, dropped = self.quantities, []

        def kept(entries: dict[str, Any]) -> dict[str, Any]:
            found = {}
            for key, entry in entries.items():
                try:
                    own = key if key in known else quantity_key(self.proportioning, key, entries)
                    found[quantity(known, own).key] = entry
                except InputError:
                    dropped.append(key)
            return found

        extras = {key: mass for key, mass in spec.extras.items() if key in self.extras}
        dropped += spec.extras.keys() - extras.keys()
        spec = replace(
            spec, goals=kept(spec.goals), limits=kept(spec.limits), fixed=kept(spec.fixed), extras=extras
        )
        if spec.from_mix and spec.from_mix not in self.mixes:
            dropped.append(spec.from_mix)
            spec = replace(spec, from_mix="")
        if not dropped:
            return spec, ""
        return spec, f"These are left out, as they are not in this data: {', '.join(dict.fromkeys(dropped))}."

    def missing_factors(self, spec: Specification) -> tuple[list[str], dict[str, str]]:
        """The effects of missing densities, prices and GWP: as sentences, and as a short hint by key."""
        proportioning = replace(self.proportioning, extras=spec.extras)
        missing = find_missing_factors(proportioning, spec)
        hints = {key: f"Left out until it has a {missing.missing_text(key)}." for key in missing.left_out}
        hints |= dict.fromkeys(missing.switched_off, "Switched off until it is known for every ingredient.")
        return missing.sentences(proportioning), hints

    def without_figures(self, spec: Specification) -> list[str]:
        """The keys of the ingredients whose missing density, price or GWP would narrow this design."""
        if spec.from_mix:
            return []
        missing = find_missing_factors(replace(self.proportioning, extras=spec.extras), spec)
        keys = [*missing.without_density, *(key for keys in missing.switched_off.values() for key in keys)]
        return list(
            dict.fromkeys([*keys, *(raw for key in missing.left_out for raw in self.proportioning.raw[key])])
        )


def design_options(dataset: Dataset, system: units.System = "SI") -> DesignOptions:
    proportioning = load_proportioning(dataset)
    ready = {spec.name: spec for spec in presets(proportioning)}
    saved = saved_specifications(dataset.material.id)
    quality = replace(remembered_settings(dataset.name), age=USUAL_AGE)
    records = tested_mixes(dataset, quality) if takes_classes(proportioning) else []
    return DesignOptions(
        proportioning,
        available_quantities(proportioning),
        initial_specification(proportioning, system),
        ready,
        saved,
        saved_variants(),
        {it.level.mix: it.level.tests for it in records},
    )


def saved_specifications(material_id: str) -> dict[str, Specification]:
    return _specification_store(material_id).read()


def save_specification(material_id: str, name: str, spec: Specification) -> str:
    """Replaces one of the same name. Returns the name, tidied."""
    name = valid_name(name, "specification", LONGEST_NAME)
    if name.casefold() in {preset.name.casefold() for preset in design_rules(material_id).presets}:
        raise InputError(f"'{name}' is the name of a preset. Choose another.", name="reserved_name")
    _specification_store(material_id).write(name, replace(spec, name=name))
    return name


def delete_specification(material_id: str, name: str) -> None:
    _specification_store(material_id).write(name, None)


def checked_problem(dataset: Dataset, spec: Specification, system: units.System = "SI") -> DesignProblem:
    return design_problem(
        dataset, spec, load_ingredient_library(dataset), system, remembered_settings(dataset.name)
    )


def design_mix(
    problem: DesignProblem,
    predictor: Predictor,
    progress: Progress,
    system: units.System = "SI",
    current: Mix | None = None,
    watch: Callable[[Callable[[], Design]], object] | None = None,
) -> Design:
    """`current` is the mix on the Predict form. While that is the form's own example, it is no one's mix."""
    if current and (_is_typical(problem.dataset, current) or _added_labels(problem, current)):
        current = None
    designer = Designer(problem, predictor)
    if production := problem.basis.production:
        found = adjust_mix(designer, production, system)
    else:
        found = designer.design(progress.part(0, 1, "Searching for mixes"), system, watch)
        found = designer.with_current_mix(found, current)
    return with_methods(with_remarks(found, designer.evaluator), problem, predictor)


def compare_with(design: Design, problem: DesignProblem, predictor: Predictor, current: Mix | None) -> Design:
    if added := _added_labels(problem, current or {}):
        raise InputError(
            f"Your mix cannot be compared, because a design cannot hold its {listed(added)}.",
            name="added_not_compared",
        )
    return Designer(problem, predictor).with_current_mix(design, current) if design.searched else design


def _added_labels(problem: DesignProblem, mix: Mix) -> list[str]:
    """The ingredients of the mix that the dataset lacks. Without them it would be another mix."""
    added = with_added_ingredients(problem.proportioning, mix).inputs[len(problem.proportioning.inputs) :]
    return [in_sentence(it.label) for it in added if it.key != AIR_KEY and mix[it.key]]


def _is_typical(dataset: Dataset, mix: Mix) -> bool:
    amounts = [item.key for item in dataset.inputs if item.kind == "ingredient" and not item.is_choice]
    typed, typical = ([it.get(key, 0.0) for key in amounts] for it in (mix, opening_mix(dataset)))
    return bool(np.allclose(np.nan_to_num(typed), np.nan_to_num(typical), rtol=1e-3))


def _specification_store(material_id: str) -> NamedValues[Specification]:
    return NamedValues(f"specifications of {material_id}", Specification)
