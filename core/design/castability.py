"""Limits that keep a proposal castable: admixture for its water, its activators, and usual practice."""

from __future__ import annotations

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from core.codes.checks import Check, own_limit
from core.design.activator_ratios import activator_ratios
from core.design.problem import DesignProblem
from core.design.proportioning import DatasetProportioning
from core.design.usual_practice import usual_practice
from core.materials.categories import POWDER

_WINDOWS = (0.04, 0.08, 0.15)  # as shares of the wetness: mixes within each count as similar
_FEWEST_SIMILAR = 6  # mixes
_TENTH, _QUARTER = 0.1, 0.25
_DoseCheck = Callable[[Mapping[str, np.ndarray], np.ndarray], Check]  # from the columns and the amounts


class LeastDose:
    """A quantile of the dose among the tested mixes of about the same wetness: water/binder, or water."""

    def __init__(self, wetness: np.ndarray, doses: np.ndarray, quantile: float) -> None:
        known = np.isfinite(wetness) & np.isfinite(doses)
        wetness, doses = wetness[known], doses[known]
        self._grid = np.unique(np.quantile(wetness, np.linspace(0, 1, 61))) if len(wetness) else np.zeros(1)
        self._least = np.zeros(len(self._grid))
        for place, point in enumerate(self._grid if len(wetness) else ()):
            gaps = np.abs(wetness - point)
            reach = np.sort(gaps)[:_FEWEST_SIMILAR][-1]
            similar = (doses[gaps <= max(reach, window * point)] for window in _WINDOWS)
            self._least[place] = max(np.quantile(each, quantile) for each in similar)

    def at(self, wetness: np.ndarray) -> np.ndarray:
        """The higher of the doses at the tabulated wetness on either side."""
        sides = np.searchsorted(self._grid, wetness, "right") - 1, np.searchsorted(self._grid, wetness)
        return self._least[np.clip(sides, 0, len(self._grid) - 1)].max(axis=0)


class Castability:
    def __init__(self, problem: DesignProblem, predicts_setting: bool) -> None:
        """`predicts_setting` says that the setting time is limited and has a good model."""
        self._proportioning, dataset = problem.proportioning, problem.dataset
        self.practice, self.activators = usual_practice(problem), activator_ratios(problem)
        self.water_by_table = bool(self.practice and self.practice.sets_water)  # that of ACI 211.1
        mixes, retarder = dataset.included[~dataset.mixes.duplicated()], self._proportioning.rules.retarder
        reducers = [key for key in self._proportioning.in_categories("water_reducer") if key in mixes]
        self._doses: list[_DoseCheck] = []
        if reducers and "water_binder" in problem.quantities and not self.water_by_table:
            self._doses.append(_reducer_check(self._proportioning, mixes, reducers))
        if retarder and set(retarder) <= set(dataset.tested.ranges) and not predicts_setting:
            self._doses.append(_retarder_check(problem, mixes, *retarder))

    def checks(self, columns: Mapping[str, np.ndarray], amounts: np.ndarray) -> list[Check]:
        found = [check(columns, amounts) for check in self._doses]
        found += self.practice.checks(amounts) if self.practice else []
        return found + [it for ratio in self.activators for it in ratio.checks(self._proportioning, amounts)]


def _reducer_check(proportioning: DatasetProportioning, mixes: pd.DataFrame, keys: list[str]) -> _DoseCheck:
    def of_powder(amounts: np.ndarray, mass: np.ndarray) -> np.ndarray:
        powder = proportioning.summed(amounts, proportioning.in_categories(*POWDER))
        return 100 * mass / np.where(powder > 0, powder, np.nan)

    def check(columns: Mapping[str, np.ndarray], amounts: np.ndarray) -> Check:
        least = by_ratio.at(columns["water_binder"])
        if not proportioning.rules.ordinary:  # where little water may just mean little paste
            least = np.maximum(least, of_powder(amounts, by_water.at(proportioning.water(columns, amounts))))
        return Check(limit, of_powder(amounts, proportioning.summed(amounts, keys)), least)

    # The cheapest mix sits on this limit, and a very dry one does not flow at the lowest tenth.
    quantile, part = (_TENTH, "tenth") if proportioning.rules.ordinary else (_QUARTER, "quarter")
    limit = own_limit("dose", "Water reducer, of the powder", "%", f"Lowest {part} of similar tested mixes")
    tested = proportioning.amounts(mixes)
    masses = proportioning.summed(tested, keys)
    ratios = proportioning.totals(mixes)["water_binder"].to_numpy()
    by_ratio = LeastDose(ratios, of_powder(tested, masses), quantile)
    by_water = LeastDose(proportioning.water(mixes, tested), masses, quantile)
    return check


def _retarder_check(problem: DesignProblem, mixes: pd.DataFrame, ratio: str, key: str) -> _DoseCheck:
    limit = own_limit("retarder", problem.quantities[key].label, "", "Lowest quarter of similar tested mixes")
    least = LeastDose(mixes[ratio].to_numpy(float), mixes[key].to_numpy(float), _QUARTER)
    return lambda columns, _: Check(limit, columns[key], least.at(columns[ratio]))
