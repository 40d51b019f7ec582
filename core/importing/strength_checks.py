"""Questions about strengths that do not fit their water/binder and age, and about what they were tested
on."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from core.common.units import plain
from core.importing import vocabulary
from core.importing.evidence import Evidence
from core.importing.mapping import STRENGTH, Answer, Mapping, Question
from core.importing.table import Column
from core.importing.unit_names import LOADS, answer_label, units_for
from core.materials.registry import get_material, glossary_input
from core.materials.specimens import SPECIMEN_KEY, parse_specimen, specimen_text
from core.mixes.expected_strength import expected_strength

_PLAUSIBLE = (0.3, 3.2)  # measured over expected, in the median
_YOUNGEST = 3  # days: before this, strength depends too much on temperature and cement to be checked


def strength_questions(evidence: Evidence, mapping: Mapping) -> list[Question]:
    questions = _about_specimens(evidence, mapping) or _about_ages(evidence, mapping)
    if questions or mapping.questions:  # another answer may change water/binder or the strength
        return questions
    columns = [column for column in evidence.table.columns if evidence.holds_strength(column)]
    checked = [it for it in columns if not mapping.uses[it.index].unit_chosen and it.cells.typical > 0]
    question = next(filter(None, (_about_unit(evidence, column, checked) for column in checked)), None)
    return [question] if question else []


def strength_ratio(evidence: Evidence, column: Column, strengths: np.ndarray, age: float | None) -> float:
    """The median of a column's strengths in MPa over those expected of its mixes; NaN where unknown."""
    rows = evidence.inputs if age is None else evidence.inputs.assign(age=age)
    ratios = pd.Series(strengths) / expected_strength(rows, evidence.inputs_with_categories)
    old_enough = ~(rows["age"] < _YOUNGEST) if "age" in rows else True
    usable = ratios[old_enough & (ratios > 0) & (column.cells.units == "")]
    return float(usable.median()) if len(usable) else np.nan


def _about_unit(evidence: Evidence, column: Column, others: list[Column]) -> Question | None:
    """An answer also holds for those `others` that are of the same size, such as the other ages."""
    use = evidence.mapping.uses[column.index]
    columns = [
        it for it in others if it.unit == column.unit and 1 / 12 < it.cells.typical / column.cells.typical < 3
    ]
    offered = units_for(get_material("concrete").output(STRENGTH))
    if use.unit not in offered:  # a result of the user's own that has no unit
        use = replace(use, unit="MPa")
    if use.unit in LOADS:
        strengths = next(
            result.mean for result in evidence.values.results if (result.key, result.at) == (STRENGTH, use.at)
        )
    else:
        strengths = offered[use.unit].to_si(column.cells.numbers)
    ratio = strength_ratio(evidence, column, strengths, use.at)
    # Foamed concrete and fills are this weak, so a unit that the header states is believed.
    believed = bool(column.unit) and not use.why and use.unit not in LOADS
    if not (ratio > _PLAUSIBLE[1] or (ratio < _PLAUSIBLE[0] and not believed)):
        return None
    units = list(LOADS) if use.unit in LOADS else ["MPa", "ksi", "kgf/cm2", "psi", "kPa"]
    misfits = {name: abs(np.log(ratio * offered[name].scale / offered[use.unit].scale)) for name in units}
    likely = [name for name in sorted(misfits, key=misfits.__getitem__)[:1] if misfits[name] < np.log(2.2)]
    if ratio > 12 and use.unit == "MPa" and not likely:
        likely = ["kN"]
    typical = column.cells.typical
    expected = offered["MPa"].text(float(np.nanmedian(strengths[strengths > 0])) / ratio)
    hint = f"Is it {answer_label(likely[0])}?" if likely else "What is it in?"
    text = (
        f"Column {column.letter} ({column.header}) is typically {plain(typical, 4)}, but mixes of this "
        f"water/binder and age reach about {expected}. {hint}"
    )
    answers = [
        Answer(answer_label(name), units={it.ref: name for it in columns}) for name in (*likely, use.unit)
    ]
    answers.append(Answer("Ignore it", {it.ref: "ignore" for it in columns}))
    return Question(text, tuple(answers), tuple(it.index for it in columns))


def _about_specimens(evidence: Evidence, mapping: Mapping) -> list[Question]:
    """A failure load is no strength without the specimen's size, and a size means little without a shape."""
    uses, results = mapping.uses, [result for result in evidence.values.results if result.key == STRENGTH]
    loads = [
        it for it in evidence.table.columns if uses[it.index].key == STRENGTH and uses[it.index].unit in LOADS
    ]
    sizes = [it for it in evidence.table.columns if uses[it.index].key == SPECIMEN_KEY and it.cells.count]
    known = any(result.specimen is not None and pd.notna(result.specimen).any() for result in results)
    stated = SPECIMEN_KEY in mapping.constants or mapping.earlier_specimen
    sized = sizes or stated or any(" " in uses[it.index].specimen for it in loads)
    sized = sized or any(
        uses[it.index].key == SPECIMEN_KEY and it.cells.texts.str.contains(r"\d").any()
        for it in evidence.table.columns
    )
    if loads and not (known and sized):
        keys = glossary_input(SPECIMEN_KEY).choices
        area = {key: specimen.area for key in keys if (specimen := parse_specimen(key))}
        newtons = LOADS[uses[loads[0].index].unit] * loads[0].cells.numbers
        ratio = strength_ratio(evidence, loads[0], newtons, uses[loads[0].index].at)
        ordered = sorted(keys, key=lambda key: abs(np.log(ratio / area[key])) if ratio > 0 else 0)
        text = (
            f"Column {loads[0].letter} ({loads[0].header}) holds failure loads. What specimens were crushed?"
        )
        answers = tuple(Answer(specimen_text(key), constants={SPECIMEN_KEY: key}) for key in ordered)
        return [Question(text, answers, (loads[0].index,))]
    if sizes and results and not known:
        text = f"Are the sizes in {sizes[0].title} those of cubes or of cylinders?"
        answers = tuple(
            Answer(f"{shape.capitalize()}s", constants={SPECIMEN_KEY: shape})
            for shape in ("cube", "cylinder")
        )
        return [Question(text, (*answers, Answer("Ignore it", {sizes[0].ref: "ignore"})), (sizes[0].index,))]
    return []


def _about_ages(evidence: Evidence, mapping: Mapping) -> list[Question]:
    """Ages must fit the dates, and look like days."""
    columns = [
        it for it in evidence.table.columns if mapping.uses[it.index].key == "age" and it.cells.typical
    ]
    if not columns or columns[0].index in mapping.in_doubt or mapping.uses[columns[0].index].unit_chosen:
        return []
    column, between = columns[0], evidence.values.days_between_dates
    use, numbers = mapping.uses[column.index], column.cells.bare
    offered = units_for(mapping.fields["age"])
    keep = Answer(answer_label(use.unit), units={column.ref: use.unit})
    if between is not None and (compared := (between > 0) & (column.cells.amounts > 0)).any():
        if evidence.values.misdated[compared].mean() <= 0.5:
            return []
        factor = float(np.median(between[compared] / column.cells.amounts[compared]))
        units = [name for name in ("d", "h", "weeks") if abs(np.log(offered[name].scale / factor)) < 0.1]
        answers = [Answer(answer_label(name), units={column.ref: name}) for name in units]
        answers += [Answer("The dates are right", {column.ref: "ignore"})]
        dates = {it.ref: "id" for it in evidence.table.columns if mapping.uses[it.index].key == "test_date"}
        text = f"The ages in {column.title} do not fit the dates of casting and testing. Which are right?"
        return [Question(text, (*answers, Answer("The ages are right", dates)), (column.index,))]
    if not use.assumed or not len(numbers) or vocabulary.plain_words(column.header).count("day"):
        return []
    steps = set(numbers)
    if steps & {72, 168, 336, 672} and not steps & {7, 14, 28, 56, 90}:
        unit = "h"
    elif 4 in steps and steps <= {1, 2, 3, 4, 8, 12, 13, 26, 52} and len(evidence.table.rows) > 5:
        unit = "weeks"
    else:
        return []
    text = (
        f"Column {column.letter} ({column.header}) has no unit, "
        f"and holds none of the usual ages in days. Is it in {answer_label(unit)}?"
    )
    return [Question(text, (Answer(answer_label(unit), units={column.ref: unit}), keep), (column.index,))]
