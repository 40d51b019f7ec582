"""What the form of a new series of trial mixes starts from."""

from __future__ import annotations

from dataclasses import dataclass, replace

import pandas as pd

from app.design.ingredients import load_ingredient_library
from app.lab.trials import stored_trials
from app.trials.ranges import default_bounds, own_tests, typed_bounds, with_real_mixes
from app.trials.results import measured_rows
from core.datasets.dataset import Dataset
from core.design.design_rules import design_rules
from core.design.proportioning import DatasetProportioning
from core.design.quantities import Quantity, available_quantities
from core.design.specification import Limit, Objective, Specification
from core.materials.schema import Input, Material
from core.trials.bounds import Bounds
from core.trials.series import Series, outline


@dataclass(frozen=True, eq=False)
class SetupOptions:
    material: Material
    dataset: Dataset | None  # never a demo
    trials: pd.DataFrame | None
    inputs: tuple[Input, ...]
    quantities: dict[str, Quantity]
    bounds: Bounds
    spec: Specification  # its limits are those on results and totals
    other_limits: dict[str, Limit]  # on proportions, such as water/binder

    @property
    def has_tests(self) -> bool:
        return bool(self.dataset) or not own_tests(None, self.trials).empty


def setup_options(
    material: Material, dataset: Dataset | None, spec: Specification | None, earlier: Series | None = None
) -> SetupOptions:
    """From the Design page's specification, unless that rests on a demo; or from an `earlier` series."""
    dataset = with_real_mixes(dataset)
    trials, spec = (stored_trials(dataset), spec) if dataset else (None, None)
    if earlier:
        spec = earlier.spec
        trials = trials if dataset else pd.concat([earlier.known, measured_rows(earlier)], ignore_index=True)
    inputs = tuple(
        it for it in material.inputs if not dataset or it in dataset.inputs or (it.is_mass and it.category)
    )
    proportioning = DatasetProportioning.of(
        outline(material, tuple(it.key for it in inputs)), load_ingredient_library(dataset)
    )
    known, first = available_quantities(proportioning), (dataset or material).outputs[0].key
    spec = spec or Specification(
        goals={first: Objective(first not in design_rules(material.id).lower_is_better)}
    )
    bounds = typed_bounds(
        material, default_bounds(material, dataset, trials), spec, has_goal=bool(spec.goals)
    )
    kinds = {key: known[name].kind for key in spec.limits if (name := key.partition("@")[0]) in known}
    limits = {key: spec.limits[key] for key, kind in kinds.items() if kind in ("output", "time", "total")}
    others = {key: spec.limits[key] for key, kind in kinds.items() if kind == "proportion"}
    return SetupOptions(
        material, dataset, trials, inputs, known, bounds, replace(spec, limits=limits, from_mix=""), others
    )
