"""A made-up table of geopolymer tests."""

from functools import cache

import numpy as np
import pandas as pd

from core.datasets.dataset import Dataset
from core.datasets.provenance import Provenance
from core.materials.registry import get_material

MIX = {
    "fly_ash": 300.0,
    "ggbs": 100.0,
    "sodium_hydroxide": 50.0,
    "hydroxide_molarity": 12.0,
    "sodium_silicate": 100.0,
    "water": 10.0,
    "sand": 680.0,
    "coarse_aggregate": 1200.0,
}


def dataset_of(rows, material=None):
    material = material or get_material("geopolymer")
    return Dataset(
        name="lab", material=material, rows=pd.DataFrame(rows, dtype=float), provenance=Provenance()
    )


@cache
def oven_cured():
    """It has no extra water, and always 2.5 kg of silicate to 1 kg of hydroxide."""
    random, count = np.random.default_rng(0), 80
    binder, slag = random.uniform(360, 460, count), random.uniform(0, 0.4, count)
    dose, molarity = random.uniform(0.38, 0.5, count), random.choice([8, 10, 12, 14], count)
    rock = 2670 * (0.98 - binder / 2630 - binder * dose / 1465)
    strength = 50 + 40 * slag + 1.5 * molarity - 80 * dose + random.normal(0, 1, count)
    return dataset_of(
        {
            "fly_ash": binder * (1 - slag),
            "ggbs": binder * slag,
            "sodium_hydroxide": binder * dose / 3.5,
            "hydroxide_molarity": molarity,
            "sodium_silicate": binder * dose * 2.5 / 3.5,
            "sand": 0.35 * rock,
            "coarse_aggregate": 0.65 * rock,
            "temperature": 60,
            "curing_time": 24,
            "age": 28,
            "compressive_strength": strength,
        }
    )
