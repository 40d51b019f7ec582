"""Spoils a true table in one way, and tells what the importer makes of it. The benchmark uses this too."""

import random

from app.importing import Source
from tests.reading_score import outcome
from tests.true_tables import INGREDIENTS, true_means, true_table

POUNDS = 1.68556  # lb/yd3 in 1 kg/m3


def clean(table, _):
    return table


def with_meaningless_header(table, chance):
    name = chance.choice([name for name in INGREDIENTS if name in table])
    return table.rename(columns={name: chance.choice(["X3", "Mat B", "Zq", "comp_07", "Silo7x", "KLM"])})


def with_unit_changed(table, chance):
    """One unit, or that of all the masses, as a lab elsewhere might have it."""
    masses = [name for name in INGREDIENTS if name in table]
    changes = [("Strength", factor) for factor in (10.197, 0.14504, 145.04, 1000)]
    changes += [(masses, POUNDS), (masses, POUNDS), (masses, 0.04), ("Age", 24), ("Water", 0.20198)]
    changes += [(name, POUNDS) for name in ("Cement", "Water", "Sand", "Coarse aggregate")]
    changes += [("Superplasticiser", 1000 / 1.08)] if "Superplasticiser" in table else []
    names, factor = chance.choice(changes)
    changed = table.copy()
    changed[names] = (table[names] * factor).round(3)
    return changed


def outcome_of(seed, spoil):
    table = true_table(seed)
    source = Source(spoil(table, random.Random(seed)).to_csv(index=False))
    means = {
        key if key in ("compressive_strength", "age") else f"#{key}": it
        for key, it in true_means(table).items()
    }
    # A trial batch is scaled to a cubic metre at typical densities, which are not quite the table's.
    return outcome(source, means, tolerance=0.04 if spoil is with_unit_changed else 1e-3)
