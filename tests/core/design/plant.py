"""A simulated plant with a known formula for strength, whose cement changes during the year."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from core.datasets.dataset import Dataset
from core.datasets.provenance import Provenance
from core.materials.registry import get_material
from core.mixes.ingredients import absolute_volume

CLASSES = {"C20": 25, "C25": 30, "C30": 37, "C35": 45}  # and their cube strengths
# None of these is the strength curve's own. Powers' gel/space ratio is at a hydration of 75 %.
LAWS = {
    "Abrams": lambda ratio, base: base**-ratio,
    "Bolomey": lambda ratio, _: 1 / ratio - 0.5,
    "Féret": lambda ratio, _: (1 / (1 + 3.15 * ratio)) ** 2,
    "Powers": lambda ratio, _: (0.75 * 0.68 / (0.75 * 0.32 + ratio)) ** 3,
}


@dataclass(frozen=True)
class Plant:
    dataset: Dataset
    scale: float
    base: float
    ash_value: float
    today: float  # the strength of the new cement, over that of the old
    law: str = "Abrams"

    def mean(self, mixes, level=None):
        """The true mean cube strength today, by its law, with an efficiency for ash and a loss for air."""
        ratio = mixes["water"] / (mixes["cement"] + self.ash_value * mixes["fly_ash"])
        level = self.today if level is None else level
        return level * self.at(ratio) * 0.95 ** (mixes["air_content"] - 1.8)

    def at(self, ratio):
        """Every law gives the same strength at a water/cement of 0.5."""
        return (
            self.scale * self.base**-0.5 * LAWS[self.law](ratio, self.base) / LAWS[self.law](0.5, self.base)
        )


def plant(seed=0, loads=600, today=None, law="Abrams"):
    """Twelve mix codes: four classes, each plain, with fly ash (F) and with entrained air (A)."""
    random = np.random.default_rng(seed)
    change = random.choice([0.88, 0.92, 1.08])
    truth = Plant(
        None, random.uniform(150, 175), random.uniform(9, 12), random.uniform(0.25, 0.5), today or change, law
    )
    mixes = []
    for name, cube in CLASSES.items():
        for suffix, ash, air in (("", 0, 1.8), ("F", 0.25, 1.8), ("A", 0, 5.5)):
            target = (cube + random.uniform(7, 14)) / 0.95 ** (air - 1.8)
            water = random.uniform(160, 178)
            ratio = brentq(lambda it, target=target: truth.at(it) - target, 0.1, 1.5)
            cement = water / ratio / (1 + truth.ash_value * ash)
            mixes.append(
                {
                    "mix": name + suffix,
                    "cement": cement,
                    "fly_ash": ash * cement,
                    "water": water,
                    "superplasticiser": 0.007 * cement * (1 + ash),
                    "air_entrainer": 0.25 * (air > 3),
                    "coarse_aggregate": random.uniform(980, 1040),
                    "air_content": air,
                    "specified_strength": float(cube),
                }
            )
    mixes = pd.DataFrame(mixes)
    masses = list(mixes.columns[1:7])
    mixes["sand"] = 2648 * (1 - absolute_volume(mixes[masses], mixes["air_content"]))
    rows = mixes.iloc[random.integers(len(mixes), size=loads)].reset_index(drop=True)
    rows[[*masses, "sand"]] = (rows[[*masses, "sand"]] * random.normal(1, 0.007, (loads, 7))).round(2)
    rows["air_content"] = (rows["air_content"] * random.normal(1, 0.12, loads)).round(1)
    day = np.sort(random.integers(360, size=loads))
    level = np.where(day > random.integers(150, 300), truth.today, 1.0)
    rows = rows.assign(
        age=28.0,
        sample=[f"T{number:04}" for number in range(loads)],
        date=(pd.Timestamp("2025-01-01") + pd.to_timedelta(day, "D")).strftime("%Y-%m-%d"),
        compressive_strength=(truth.mean(rows, level) * random.normal(1, 0.06, loads)).round(1),
    )
    dataset = Dataset(
        name="plant", material=get_material("concrete"), rows=rows, provenance=Provenance(specimen="cube-150")
    )
    return replace(truth, dataset=dataset)
