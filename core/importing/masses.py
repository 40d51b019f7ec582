"""From amounts as a sheet gives them to kilograms in a cubic metre."""

from __future__ import annotations

import numpy as np
import pandas as pd

from core.materials.categories import AGGREGATE, POWDER
from core.materials.schema import Material
from core.mixes.air import AIR_KEY, USUAL_AIR
from core.mixes.mass_balance import FULL_VOLUME, SHORTFALL, ingredient_volumes

Amounts = dict[str, np.ndarray]  # by key, with an entry for each row


def masses_from_shares(
    amounts: Amounts,
    categories: dict[str, str],
    binder: tuple[str, ...],
    shares: dict[str, str],
    totals: dict[str, tuple[str, ...]],
) -> Amounts:
    """The masses of the inputs that are given as shares, or as totals that include other inputs.

    `categories` has that of each input, and `binder` those of the binder. `shares` has the base of each:
    cement, binder, powder or aggregate. An addition that is a share of the binder is part of that binder too.
    `totals` has the categories that each total covers. NaN where shares leave no room for cement.
    """
    found, size = dict(amounts), len(next(iter(amounts.values())))

    def members(*group: str) -> list[str]:
        return [key for key, category in categories.items() if category in group and key in found]

    def added(keys: list[str]) -> np.ndarray:
        return sum((found[key] for key in keys), np.zeros(size))

    def subtract_covered(key: str) -> None:
        rest = found[key] - added([other for other in members(*totals[key]) if other != key])
        found[key] = np.where(np.abs(rest) <= 1.5 + 0.003 * found[key], 0, rest)

    for key in (key for key in totals if key != "cement" and totals[key] != AGGREGATE):
        subtract_covered(key)
    cement = added(members("cement")) if members("cement") else np.full(size, np.nan)
    found |= {key: found[key] * cement for key, base in shares.items() if base == "cement"}
    for base, group in (("binder", binder), ("powder", POWDER)):
        keys, parts = [key for key in shares if shares[key] == base], members(*group)
        if "cement" in totals:
            whole = amounts["cement"] + added([key for key in parts if key not in members(*totals["cement"])])
        else:
            room = 1 - added([key for key in parts if key in keys])
            whole = added([key for key in parts if key not in keys]) / np.where(room > 0, room, np.nan)
        found |= {key: found[key] * whole for key in keys}
    if "cement" in totals:
        subtract_covered("cement")
    aggregates = [key for key in totals if totals[key] == AGGREGATE]
    for key in (key for key in shares if shares[key] == "aggregate"):
        rest = added([other for other in members(*AGGREGATE) if other != key])
        found[key] = found[key] * (
            found[aggregates[0]] if aggregates else rest / np.maximum(1 - found[key], 1e-9)
        )
    for key in aggregates:
        subtract_covered(key)
    return {key: found[key] for key in (*shares, *totals)}


def scaled_to_cubic_metre(amounts: Amounts, material: Material, keys: list[str]) -> Amounts:
    """The masses under `keys`, scaled to fill a cubic metre with any others, at typical densities."""
    volumes = _volumes(amounts, material)
    air = np.nan_to_num(amounts.get(AIR_KEY, np.nan), nan=USUAL_AIR)
    room = 1 - air / 100 - volumes.drop(columns=keys).sum(axis=1).to_numpy()
    scale = room / volumes[keys].sum(axis=1).replace(0, np.nan).to_numpy()
    return {key: amounts[key] * scale for key in keys}


def falls_short(amounts: Amounts, material: Material, key: str, blank: np.ndarray) -> np.ndarray:
    """Which rows with a blank for this ingredient fill too little to be without it, as a mortar is."""
    volumes = _volumes(amounts, material)
    volume, given = volumes.sum(axis=1).to_numpy(), ~blank & (volumes[key] > 0).to_numpy()
    if not given.any():
        return blank & (volume < FULL_VOLUME - 1.5 * SHORTFALL)
    least = max(SHORTFALL, float(volumes[key][given].median()) / 2)
    return blank & (volume < min(float(np.median(volume[given])), FULL_VOLUME) - least)


def _volumes(amounts: Amounts, material: Material) -> pd.DataFrame:
    masses = {item.key: amounts[item.key] for item in material.inputs if item.is_mass and item.key in amounts}
    return ingredient_volumes(pd.DataFrame(masses), material.inputs)
