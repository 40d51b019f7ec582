"""The air content of a design, and the air entrainer that brings it. The search varies neither."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from core.codes import aci_211
from core.codes.checks import AirContent
from core.common import units
from core.datasets.dataset import Dataset
from core.design.design_rules import design_rules
from core.design.specification import Limit, Specification
from core.materials.schema import in_categories
from core.mixes.air import AIR_KEY, MOST_ENTRAPPED, USUAL_AIR, gives_air

STRENGTH_LOSS = 0.05  # of the strength, for each per cent of air that the data does not cover
_FEWEST_ENTRAINED = 3  # tests, from which the data speaks for entrained air


@dataclass(frozen=True)
class AirPlan:
    """Air contents are in per cent."""

    target: float
    entrained: bool
    covered: tuple[float, float]  # the air contents that the models speak for
    doses: dict[str, float] = field(default_factory=dict)  # kg/m3 of each air entrainer of the data
    in_rows: bool = True  # whether a column with AIR_KEY is the air

    @property
    def uncovered(self) -> float:
        return max(self.target - self.covered[1], 0)

    @property
    def loss_text(self) -> str:
        return (
            f"The data does not cover {units.plain(self.target)} % air, so the strength is reduced by "
            f"{units.plain(100 * STRENGTH_LOSS)} % for each 1 % of air above "
            f"{units.plain(self.covered[1])} %."
        )

    def as_tested(self, rows: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
        """The rows with an air content that the models speak for, and the share of strength that is left."""
        known = AIR_KEY in rows and self.in_rows
        air = rows[AIR_KEY].to_numpy(float) if known else np.full(len(rows), self.target)
        covered = air.clip(*self.covered)
        if known and (covered != air).any():
            rows = rows.assign(**{AIR_KEY: covered})
        return rows, 1 - STRENGTH_LOSS * np.nan_to_num(air - covered).clip(0)


def plan_air(dataset: Dataset, spec: Specification, required: AirContent | None) -> AirPlan:
    """The air that the user set, or else that the class requires, or else that the tested mixes entrap."""
    rows, entrainers = dataset.included, in_categories(dataset.inputs, "air_entrainer")
    in_rows = gives_air(dataset.material)
    air = rows[AIR_KEY] if in_rows and AIR_KEY in dataset.tested.ranges else pd.Series(np.nan, rows.index)
    dosed = rows[entrainers].gt(0).any(axis=1)
    with_air = dosed if entrainers else air > MOST_ENTRAPPED
    plain, entrained = air[~with_air].dropna(), air[with_air].dropna()
    ordinary = design_rules(dataset.material.id).ordinary
    entrapped = aci_211.entrapped_air(spec.concrete) if ordinary else USUAL_AIR
    entrapped = round(float(plain.median()), 1) if len(plain) else entrapped
    usual_entrained = round(float(entrained.median()), 1) if len(entrained) >= _FEWEST_ENTRAINED else None

    wanted = design_rules(dataset.material.id).air_entrained or not len(plain)
    wanted |= any(spec.limits.get(key, Limit()).low for key in entrainers)
    target = usual_entrained if wanted and usual_entrained else entrapped
    if required:
        # The plant's usual air, if that keeps as far from the upper limit as the target does from the lower.
        most = (required.high or np.inf) - (required.target - required.low)
        target = max(required.target, min(usual_entrained or 0, most))
    limit = spec.limits.get(AIR_KEY, Limit()) if in_rows else Limit()
    target = limit.nearest(target if spec.air == USUAL_AIR else spec.air)

    needs_entrainer = target > max(MOST_ENTRAPPED, entrapped + 1)
    tested = entrained if usual_entrained and (needs_entrainer or not len(plain)) else plain
    covered = (float(tested.min()), float(tested.max())) if len(tested) else (entrapped, entrapped)
    if needs_entrainer and tested is plain:
        covered = (covered[0], entrapped)
    like = rows[with_air] if tested is entrained or dosed.all() else rows[:0]
    nearest = (air[like.index] - target).abs().fillna(0).nsmallest(max(len(like) // 3, 5), keep="all")
    doses = {}
    for key in entrainers:
        dose = float(np.nan_to_num(like.loc[nearest.index, key].median()))
        doses[key] = spec.limits.get(key, Limit()).nearest(float(f"{dose:.2g}"))
    return AirPlan(target, needs_entrainer or any(doses.values()), covered, doses, in_rows)
