"""Questions about masses that do not make a cubic metre, or that are too large or small for their unit."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from core.common.units import UNITS, plain
from core.importing.dose_checks import dose_doubt
from core.importing.evidence import Evidence, scatter
from core.importing.mapping import Answer, Question, by_mass
from core.importing.table import Column
from core.importing.unit_names import PER_BATCH, SHARES, answer_label, unit_label
from core.materials.categories import ADMIXTURE, AGGREGATE, BINDER, CATEGORIES
from core.materials.schema import Input, in_sentence
from core.mixes.mass_balance import FULL_VOLUME, SHORTFALL

_PER_YARD = UNITS["lb/yd3"].scale
_ORDINARY = {  # kg/m3, in concrete that has both sand and stone
    "cement": (150, 560),
    "water": (120, 235),
    "fine_aggregate": (480, 1100),
    "coarse_aggregate": (680, 1350),
}
_FEWEST_FOR_SCATTER = 8
_LEAST_WATER = 0.1  # m³ in a cubic metre


def mass_questions(evidence: Evidence) -> list[Question]:
    if not by_mass(evidence.material) or not evidence.mass_columns:
        return []
    if question := _about_all_masses(evidence):
        return [question]
    in_doubt, uses = evidence.mapping.in_doubt, evidence.mapping.uses
    columns = [
        column
        for column in evidence.mass_columns
        if column.index not in in_doubt and not uses[column.index].unit_chosen
    ]
    questions = [question for column in columns if (question := _about_size(evidence, column))]
    questions += [question for column in columns if (question := _about_category(evidence, column))]
    if questions or any(column.index in in_doubt for column in evidence.mass_columns):
        return questions
    better = sorted(_better_readings(evidence, columns), key=lambda found: found[0])
    return [better[0][1]] if better else []


def _about_all_masses(evidence: Evidence) -> Question | None:
    """Whether they are all in lb/yd³, in kg/m³ or per batch, where that is not what they are taken for."""
    uses = evidence.mapping.uses
    columns = [
        column
        for column in evidence.mass_columns
        if column.cells.typical > 0
        and uses[column.index].unit in ("kg/m3", "lb/yd3", "kg", "lb", "g")
        and evidence.category(column) not in ADMIXTURE
    ]
    if not columns or any(uses[column.index].unit_chosen for column in columns):
        return None
    written = np.sum([column.cells.amounts for column in columns], axis=0)
    total = float(np.quantile(written[written > 0], 0.3, method="lower"))
    unit = uses[columns[0].index].unit
    typical = {evidence.category(column): column.cells.typical for column in columns[::-1]}
    whole = {"cement", *AGGREGATE} <= typical.keys()
    unlabelled = not any(column.unit for column in columns)
    cement, water = typical.get("cement", 0), typical.get("water", 0)
    too_small = 0 < cement < 100 and total < 700 and (len(typical) > 2 or cement <= 1)
    if evidence.lists_aggregates and (too_small or unit == "g" or (total > 5200 and len(typical) > 2)):
        likely, text = (
            PER_BATCH,
            f"The masses add up to about {plain(total, 3)}, which is no cubic metre of concrete. "
            "Are they the weights of one batch, or parts by mass?",
        )
    elif unit != "lb/yd3" and unlabelled and total > 3200:
        likely, text = (
            "lb/yd3",
            f"The masses have no unit, and add up to about {total:,.0f}: too much for kg/m³. "
            "Are they lb/yd³?",
        )
    elif (
        unit == "kg/m3"
        and unlabelled
        and not evidence.lists_aggregates
        and 250 < water < 420
        and 0.3 < water / max(cement, 1) < 1
    ):
        likely, text = (
            "lb/yd3",
            f"The masses have no unit, and the water is about {water:.0f}: "
            "too much for concrete in kg/m³. Are they lb/yd³?",
        )
    elif unit in ("lb/yd3", "lb") and whole and 2050 < total < 2650 and water < 230:
        likely, text = (
            "kg/m3",
            f"The masses add up to about {total:,.0f}: too little for lb/yd³. Are they kg/m³?",
        )
    else:
        return None
    if likely == PER_BATCH:  # a fibre that outweighs the cement is a percentage
        columns = [it for it in columns if evidence.category(it) != "fibre" or it.cells.typical < cement]
    meant = columns if any(column.unit for column in columns) or likely == PER_BATCH else columns[:1]
    answers = tuple(
        Answer(answer_label(name), units={column.ref: name for column in meant})
        for name in (likely, unit if unit != "g" else "kg/m3")
    )
    return Question(text, answers, tuple(column.index for column in columns))


def _about_size(evidence: Evidence, column: Column) -> Question | None:
    """A dose that is too large for kilograms, or an addition that is too small."""
    use, category, numbers = evidence.mapping.uses[column.index], evidence.category(column), column.cells.bare
    item = evidence.mapping.fields[use.key]
    if column.unit or use.unit in (*SHARES, "% by volume") or not len(numbers) or not isinstance(item, Input):
        return None
    if category in ADMIXTURE and (doubt := dose_doubt(evidence, column)):
        return _unit_question(column, *doubt)
    if use.unit == PER_BATCH and category != "fibre":
        return None
    if category in ("addition", "filler", "water_reducer") and numbers.max() <= (
        0.03 if category in ADMIXTURE else 1
    ):
        text = (
            f"never passes {plain(numbers.max(), 3)}, so it seems to be a share and no mass. A share of what?"
        )
        return _unit_question(column, text, ("ratio to binder", "ratio to cement", use.unit))
    most_percent = {"fly_ash": 50, "slag": 70}.get(item.addition_kind, 20)
    steps = np.unique(numbers)
    like_percent = (
        len(steps) > 2 and steps.min() <= 20 and steps.max() <= most_percent and not (steps % 2.5).any()
    )
    if category == "addition" and like_percent and not _replaces_cement_by_mass(evidence, column):
        text = f"runs from {plain(steps.min())} to {plain(steps.max())} and has no unit. Is it a percentage?"
        return _unit_question(column, text, ("% of binder", "% of cement", use.unit))
    if item.key == "steel_fibre" and numbers.max() <= 6:
        text = (
            f"never passes {plain(numbers.max())}, too little for kg/m³ of steel fibre. Is it a percentage?"
        )
        return _unit_question(column, text, ("% by volume", use.unit))
    return None


def _about_category(evidence: Evidence, column: Column) -> Question | None:
    """Steel slag, glass and many ashes are used as aggregate as often as in the binder."""
    use = evidence.mapping.uses[column.index]
    uncommon = (use.resembles or use.key) in ("pozzolan", "other_slag") or evidence.category(
        column
    ) == "filler"
    if use.chosen or use.key not in evidence.inputs or not uncommon or use.covers:
        return None
    kilograms = evidence.inputs[use.key].to_numpy()[evidence.readable]
    aggregate = evidence.replaced_aggregate(kilograms) if kilograms.max(initial=0) >= 300 else ""
    if not aggregate:
        return None
    text = (
        f"The {in_sentence(CATEGORIES[aggregate].label)} falls as {column.title} rises. Is that an aggregate?"
    )
    answers = (
        Answer(f"Yes: {in_sentence(CATEGORIES[aggregate].label)}", {column.ref: f"ingredient:{aggregate}"}),
        Answer("No: a powder", {column.ref: f"ingredient:{evidence.category(column)}"}),
    )
    return Question(text, answers, (column.index,))


def _replaces_cement_by_mass(evidence: Evidence, column: Column) -> bool:
    """Whether cement and this column add up to fewer different totals than there are amounts of cement."""
    cement = evidence.total("cement")
    return len(np.unique((cement + column.cells.amounts).round())) < 0.6 * len(np.unique(cement.round()))


def _better_readings(evidence: Evidence, columns: list[Column]) -> Iterator[tuple[float, Question]]:
    """Each other reading of one column that makes the mixes fill a cubic metre, with how nearly it does."""
    volumes = evidence.volumes
    if len(volumes) < 3 or not evidence.lists_aggregates:
        return
    volume = volumes.sum(axis=1).to_numpy()
    excess, spread = float(np.median(volume)) - FULL_VOLUME, scatter(volume)
    for column in columns:
        use, category = evidence.mapping.uses[column.index], evidence.category(column)
        if use.key not in volumes or category in ADMIXTURE:
            continue
        own, (low, high) = volumes[use.key].to_numpy(), _ORDINARY.get(category, (0, np.inf))
        unusual = (
            set(AGGREGATE) <= evidence.categories and not low <= np.median(evidence.total(category)) <= high
        )
        for unit, factor in _other_units(evidence, column):
            if unit and category == "water" and np.median(own * factor) < _LEAST_WATER:
                continue
            changed = volume + own * (factor - 1)
            left, new_spread = abs(float(np.median(changed)) - FULL_VOLUME), scatter(changed)
            fills = abs(excess) > 0.06 and left < 0.045 and (unusual or (not unit and excess > SHORTFALL))
            steadier = (
                len(np.unique(own)) > 1
                and len(volume) >= _FEWEST_FOR_SCATTER
                and spread > 0.008
                and not use.category
            )
            steadier &= new_spread < 0.5 * spread and left < min(abs(excess) + 0.02, 0.06)
            if (fills and (excess > 0 or new_spread <= 1.2 * spread)) or steadier:
                yield left + new_spread, _volume_question(evidence, column, unit, volume)


def _other_units(evidence: Evidence, column: Column) -> Iterator[tuple[str, float | np.ndarray]]:
    """Units that a column may be in, each with the factor on its mass. "" stands for leaving it out."""
    use, category = evidence.mapping.uses[column.index], evidence.category(column)
    if use.unit == "ratio to cement" and category == "water":
        cement = evidence.total("cement")[evidence.readable]
        yield "ratio to binder", evidence.total(*BINDER)[evidence.readable] / np.maximum(cement, 1)
    elif use.unit in ("kg/m3", "kg") and not column.unit:
        yield "lb/yd3", _PER_YARD
    elif use.unit in ("lb/yd3", "lb") and not column.unit:
        yield "kg/m3", 1 / _PER_YARD
    members = [other for other in evidence.mass_columns if evidence.category(other) == category]
    if len(members) > 1 and not use.chosen and category in _ORDINARY:
        yield "", 0.0


def _volume_question(evidence: Evidence, column: Column, other: str, volume: np.ndarray) -> Question:
    uses = evidence.mapping.uses
    unit = uses[column.index].unit
    unchanged = {
        it.ref: unit for it in evidence.mass_columns if uses[it.index].unit == unit
    }  # or they would follow
    low, high = np.quantile(volume, [0.1, 0.9])
    fill = f"As they are read, the mixes fill {low:.2f} to {high:.2f} m³."
    if not other:
        text = f"{fill} Without {column.title} they would make a cubic metre. Does it repeat another column?"
        answers = (
            Answer("Yes: ignore it", {column.ref: "ignore"}),
            Answer("No: it is in the mix", units={column.ref: unit}),
        )
        return Question(text, answers, (column.index,))
    text = (
        f"{fill} They would make a cubic metre if {column.title} were read as "
        f"{unit_label(other)}. Which is it?"
    )
    answers = (
        Answer(answer_label(other), units=unchanged | {column.ref: other}),
        Answer(answer_label(unit), units={column.ref: unit}),
    )
    return Question(text, answers, (column.index,))


def _unit_question(column: Column, doubt: str, units: tuple[str, ...]) -> Question:
    answers = [Answer(answer_label(unit), units={column.ref: unit}) for unit in dict.fromkeys(units)]
    answers.append(Answer("Ignore it", {column.ref: "ignore"}))
    return Question(f"Column {column.letter} ({column.header}) {doubt}", tuple(answers), (column.index,))
