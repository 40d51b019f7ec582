"""Checks that flag rows for a second look. None of them changes or removes a row."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd

from core.common import units
from core.datasets.dataset import Dataset
from core.datasets.edits import row_number
from core.datasets.outliers import AMOUNT_FENCE, RESULT_FENCE, outliers
from core.materials.categories import AGGREGATE, LIQUID
from core.materials.schema import Field, Output, in_categories
from core.mixes.air import AIR_KEY, gives_air
from core.mixes.ingredients import absolute_volume, mass_keys, typical_densities

MASS_RANGE = (2000.0, 2900.0)  # kg/m3
VOLUME_RANGE = (0.9, 1.1)  # of the volume that the masses are given for
STRENGTH_DROP = 0.1  # a smaller loss of strength with age is within the scatter of tests


@dataclass(frozen=True, eq=False)
class Finding:
    key: str  # one word, which marks the rows in the table
    title: str
    meaning: str
    rows: pd.Index
    detail: Callable[[int], str]  # why the row with this id is flagged
    skipped: str = ""  # why the check could not be made


def check(dataset: Dataset, system: units.System = "SI") -> list[Finding]:
    """A Finding for each check. Excluded rows are not checked."""
    found = [
        _duplicates(dataset),
        _outliers(dataset, system),
        _total_mass(dataset, system),
        _volume(dataset),
        falling_with_age(dataset, dataset.outputs, system),
    ]
    if "flag" in dataset.included and dataset.provenance.published:
        flags = dataset.included["flag"].dropna()
        meaning = "What is known to be unusual about these rows of the published data."
        found.append(
            Finding("source", "Noted in the source", meaning, flags.index, lambda at: str(flags[at]))
        )
    return found


def _duplicates(dataset: Dataset) -> Finding:
    rows = dataset.included
    # Without proportions, only its code tells one mix from another.
    proportions = any(item.kind == "ingredient" for item in dataset.inputs)
    ids = [key for key in ("plant", "sample", "date", "" if proportions else "mix") if key in rows]
    keys = [item.key for item in (*dataset.inputs, *dataset.outputs)]
    same = pd.util.hash_pandas_object(rows[[*keys, *ids]], False)
    first = rows.index.to_series().groupby(same).transform("first")
    return Finding(
        "duplicate",
        "Duplicates",
        "Every input and result, and any ticket and date, equals that of an earlier row. A test that is "
        "entered twice counts twice.",
        rows.index[first != rows.index],
        lambda at: f"Repeats row {row_number(first[at]):,}.",
    )


def _outliers(dataset: Dataset, system: units.System) -> Finding:
    rows, beyond = dataset.included, outliers(dataset)

    def detail(at: int) -> str:
        parts = []
        for field, fences in beyond:
            if at in fences.index:
                unit, (value, low, high) = units.shown(field.unit, system), fences.loc[at]
                side, fence = ("above", high) if value > high else ("below", low)
                limit = units.plain(unit.from_si(fence), 4)
                parts.append(
                    f"{field.label} {field.text(value, system)} is {side} the usual limit of {limit}."
                )
        return " ".join(parts)

    flagged = [fences.index.to_series() for _, fences in beyond]
    return Finding(
        "outlier",
        "Outliers",
        "A result is far from the others at the same age or cycles, or an ingredient's amount is far from "
        "that in the other mixes that use it. A load of a mix that is made regularly is compared with that "
        "mix's other loads. Most outliers are unusual rather than wrong. (The limits are "
        f"{RESULT_FENCE:g} interquartile ranges beyond the quartiles for results, and {AMOUNT_FENCE:g} for "
        "amounts and within a mix.)",
        rows.index[rows.index.isin(pd.concat(flagged) if flagged else [])],
        detail,
    )


def _masses(dataset: Dataset) -> tuple[pd.DataFrame, str]:
    """The masses, or why they cannot be added up."""
    keys = mass_keys(dataset.inputs)
    masses = [item for item in dataset.inputs if item.is_mass]
    if in_categories(masses, *LIQUID) and in_categories(masses, *AGGREGATE):
        return dataset.included[keys], ""
    return dataset.included[keys].head(0), "This dataset does not give the masses of a whole mix."


def _total_mass(dataset: Dataset, system: units.System) -> Finding:
    masses, skipped = _masses(dataset)
    total, unit = masses.sum(axis=1, skipna=False).dropna(), units.shown("kg/m3", system)
    return Finding(
        "mass",
        "Implausible total mass",
        f"The ingredients add up to less than {unit.number(MASS_RANGE[0])} or more than "
        f"{unit.text(MASS_RANGE[1])}. Unless the concrete is lightweight or heavyweight, an ingredient "
        "is missing or mistyped.",
        total.index[~total.between(*MASS_RANGE)],
        lambda at: f"The ingredients add up to {unit.text(total[at])}.",
        skipped,
    )


def _volume(dataset: Dataset) -> Finding:
    masses, skipped = _masses(dataset)
    known = AIR_KEY in dataset.included and gives_air(dataset.material)
    air = dataset.included[AIR_KEY].fillna(0) if known else 0.0
    volume = absolute_volume(masses, air, typical_densities(dataset.inputs)).dropna()
    unknown, (low, high) = len(masses) - len(volume), (100 * end for end in VOLUME_RANGE)
    meaning = (
        f"At typical densities, the ingredients and any recorded air yield less than {low:.0f} % "
        f"or more than {high:.0f} % of the volume that their masses are given for."
    )
    if unknown:
        meaning += f" A mass or density is missing in {unknown:,} of the rows, which could not be checked."
    return Finding(
        "volume",
        "Implausible volume",
        meaning,
        volume.index[~volume.between(*VOLUME_RANGE)],
        lambda at: f"The mix fills {100 * volume[at]:.1f} % of its volume.",
        skipped,
    )


def falling_with_age(dataset: Dataset, outputs: Sequence[Output], system: units.System) -> Finding:
    falls: list[tuple[Field, pd.Series, pd.Series]] = []
    for output in outputs:
        keys = [item.key for item in dataset.inputs_for(output.key)]
        if "age" in keys and output.direction("age") > 0:
            tests = dataset.rows_for(output.key).dropna(subset="age").sort_values("age")
            others = [
                key
                for key in (*keys, "study", "plant", "mix", "sample", "date")
                if key != "age" and key in tests
            ]
            mix = pd.util.hash_pandas_object(tests[others].assign(alone=0), index=False)
            mean = tests[output.key].groupby([mix, tests["age"]]).transform("mean")
            best = mean.groupby(mix).cummax()
            fallen = (mean < (1 - STRENGTH_DROP) * best) & (tests[output.key] < (1 - STRENGTH_DROP) * best)
            falls.append((output, tests.loc[fallen, output.key], best))

    def detail(at: int) -> str:
        return " ".join(
            f"{field.label} is {units.shown(field.unit, system).text(values[at])}, but the same mix reached "
            f"{units.shown(field.unit, system).text(best[at])} at an earlier age."
            for field, values, best in falls
            if at in values.index
        )

    return Finding(
        "falling",
        "Strength falling with age",
        f"The same mix under the same conditions is over {100 * STRENGTH_DROP:.0f} % weaker than at an "
        "earlier age. Look for swapped ages or a damaged specimen.",
        pd.Index(sorted({at for _, values, _ in falls for at in values.index}), dtype="int64"),
        detail,
        "" if falls else "This dataset has no strength with an age.",
    )
