"""A series of trial mixes. It needs neither its dataset nor a model, and is stored as JSON."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated

import pandas as pd
from cattrs import override

from core.codes.class_requirements import ClassRequirements
from core.common.errors import InputError
from core.common.json_values import from_json, to_json
from core.datasets.dataset import Dataset
from core.datasets.provenance import Provenance
from core.design.proportioning import DatasetProportioning
from core.design.quantities import Quantity, available_quantities, quantity
from core.design.result import Requirement, StoredTable
from core.design.specification import Specification
from core.materials.registry import StoredMaterial
from core.materials.schema import STRENGTH, Input, Material, Mix
from core.mixes.batch_weights import BatchOrder
from core.mixes.ingredient_library import IngredientLibrary
from core.trials.bounds import Bounds

USUAL_ORDER = BatchOrder(40, "L", 10)
_AS_STORED_MATERIAL = override(
    struct_hook=lambda stored, _: from_json(StoredMaterial, stored).material,
    unstruct_hook=lambda material: to_json(StoredMaterial.of(material)),
)


@dataclass(frozen=True, kw_only=True)
class Trial:
    number: int
    round: int  # 0 for a mix that was tested before the series began
    mix: Mix  # as it was planned, without its ages
    purpose: str = ""
    expected: float | None = None  # MPa, of a mix that brackets the required mean
    candidate_row: int | None = None
    order: BatchOrder = USUAL_ORDER
    # What the lab wrote down, in SI units, by the keys of core/trials/entries.py. A test has its specimens.
    entries: Mapping[str, tuple[float, ...]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return f"Trial {self.number}"

    def value(self, key: str) -> float:
        """The mean of an entry; NaN while it is blank."""
        values = self.entries.get(key, ())
        return sum(values) / len(values) if values else math.nan


@dataclass(frozen=True, kw_only=True, eq=False)
class Series:
    """Tables have their columns under the material's keys, in SI units."""

    code: str = ""  # on its specimens and sheets, to tell them from those of another series
    dataset: str  # the name of the one that it started from, or ""
    simulated: bool = False
    material: Annotated[Material, _AS_STORED_MATERIAL]
    # Today's, which is not stored with it.
    library: Annotated[IngredientLibrary, override(omit=True)] = field(default_factory=IngredientLibrary)
    keys: tuple[str, ...]  # the inputs of a mix, without those of `stages`
    stages: dict[str, tuple[float, ...]]  # the ages, or the cycles, at which each mix is tested
    outputs: tuple[str, ...]  # the results that the sheet asks for
    spec: Specification  # `fixed` has the age at which a result is required
    requirements: tuple[Requirement, ...] = ()
    specimen: str = ""
    in_psi: bool = False  # the class is in psi, and so has the code's inch-pound margins
    air: float  # the target, in per cent
    air_entrained: bool = False
    bounds: Bounds | None = None  # None: the trials differ in their binder alone, and bracket the strength
    known: StoredTable = field(default_factory=pd.DataFrame)  # the lab's earlier tests
    published: StoredTable = field(default_factory=pd.DataFrame)  # other labs' tests
    candidates: StoredTable = field(default_factory=pd.DataFrame)  # the user's list, with `sheet_row`
    trials: tuple[Trial, ...] = ()

    @property
    def round(self) -> int:
        return max((it.round for it in self.trials), default=0)

    @property
    def latest(self) -> list[Trial]:
        """The trials of the latest round."""
        return [it for it in self.trials if it.round == self.round]

    @property
    def inputs(self) -> list[Input]:
        return [item for item in self.material.inputs if item.key in self.keys]

    @property
    def has_goal(self) -> bool:
        return bool(self.spec.goals) or any(self.quantities[it.key].output for it in self.requirements)

    @property
    def strength(self) -> Requirement | None:
        """The lower limit on the compressive strength, at the age of the specification."""
        return next((it for it in self.requirements if it.key == STRENGTH and it.least), None)

    @cached_property
    def class_limits(self) -> ClassRequirements:
        typed = self.spec.limits[STRENGTH].low if STRENGTH in self.spec.limits else None
        return replace(ClassRequirements.of(self.spec.rule, self.spec.concrete), typed=typed)

    @cached_property
    def proportioning(self) -> DatasetProportioning:
        dataset = outline(self.material, self.keys, self.candidates)
        return DatasetProportioning.of(dataset, self.library, self.air, self.spec.extras)

    @cached_property
    def quantities(self) -> dict[str, Quantity]:
        known = available_quantities(self.proportioning)
        named = (*self.spec.goals, *(it.key for it in self.requirements))
        return known | {key: quantity(known, key) for key in named}

    def planned(self) -> pd.DataFrame:
        """The mixes as they were planned, by the number of their trial."""
        return pd.DataFrame([it.mix for it in self.trials], [it.number for it in self.trials], self.keys)

    def mark(self, trial: Trial) -> str:
        """Its name outside the series. Rows of a table that share a name count as one mix."""
        return f"Trial {self.code}-{trial.number}"

    def with_trial(self, trial: Trial) -> Series:
        """With this trial, in place of any that has its number."""
        trials = {it.number: it for it in (*self.trials, trial)}
        return replace(self, trials=tuple(trials.values()))


def outline(material: Material, keys: tuple[str, ...] = (), mixes: pd.DataFrame | None = None) -> Dataset:
    """A dataset that only says which inputs and results there are, for writing a specification without tests.

    Its results are placeholders, and so are its amounts unless `mixes` are given. It trains no model.
    """
    if not material.inputs:
        raise InputError(
            "A material of your own has no inputs until you import a table of it.",
            name="material_without_inputs",
        )
    keys = keys or tuple(item.key for item in material.inputs)
    placeholders = {
        item.key: item.usual or next(iter(item.choices), "any") if item.is_choice else item.usual or 1000.0
        for item in material.inputs
        if item.key in keys
    }
    rows = pd.DataFrame([placeholders])
    if mixes is not None and len(mixes):
        rows = mixes.reindex(columns=list(placeholders)).dropna(axis=1, how="all")
        rows = rows.assign(**{key: it for key, it in placeholders.items() if key not in rows})
    stages = {item.curve for item in material.outputs} & material.fields.keys()
    rows = pd.concat([rows.assign(**dict.fromkeys(stages, it)) for it in (7.0, 28.0)], ignore_index=True)
    rows = rows.assign(**{item.key: 1.0 for item in material.outputs})
    return Dataset(name=material.label, material=material, rows=rows, provenance=Provenance())
