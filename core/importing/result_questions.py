"""Questions about the tests themselves: their specimens, their ages, and what a 0 or a blank stands for."""

from __future__ import annotations

import numpy as np
import pandas as pd

from core.common.text import listed
from core.importing.cells import DASH, EMPTY, UNREPORTED
from core.importing.mapping import Answer, Choices, Mapping, Question
from core.importing.table import Column, Table
from core.importing.unit_names import LOADS, answer_label, units_for
from core.importing.values import Values
from core.materials.categories import AGGREGATE, BINDER
from core.materials.registry import glossary_input
from core.materials.schema import STRENGTH, blank_means_none, in_categories
from core.materials.specimens import SPECIMEN_KEY, parse_specimen, specimen_text
from core.mixes.strength_curve import usual_strength

_FEW = 0.25  # of the rows
_NEAR_ZERO = 0.05  # of the median
_LATEST_SET = 1  # days, at which concrete in the cold may still have no strength


def questions_about_tests(table: Table, mapping: Mapping, choices: Choices) -> list[Question]:
    values = Values(table.sample, mapping)
    found = [
        _about_specimens(values),
        _about_ages(values),
        None if choices.zeros else _about_zeros(values),
        None if choices.blank_amounts else _about_blanks(table, mapping),
    ]
    return [question for question in found if question]


def unreported(table: Table, mapping: Mapping) -> list[Column]:
    """The amounts that most studies give for every mix, and that a few leave blank.

    That means something in a table that has its own way of writing "none", and none for "not reported".
    A study without sand is one of pastes.
    """
    amounts = [it for it in table.columns if mapping.uses[it.index].role == "ingredient" and it.cells.count]
    studies = _holding(table, mapping, "study")
    writes_none = any(((it.cells.numbers == 0) | (it.cells.kinds == DASH)).any() for it in amounts)
    if not studies or not writes_none or any((it.cells.kinds == UNREPORTED).any() for it in amounts):
        return []
    found, labels, material = [], studies[0].cells.texts.ffill(), mapping.material
    sands = [
        *in_categories(material.inputs, *AGGREGATE),
        *(it.key for it in material.ratios if "sand" in it.of),
    ]
    optional = {it.key for it in material.inputs if blank_means_none(it) and it.key not in sands}
    for column in (it for it in amounts if mapping.uses[it.index].key in optional):
        blank = column.cells.kinds == EMPTY
        whole = pd.Series(blank).groupby(labels).transform("all").eq(True)
        if whole.any() and blank.mean() < _FEW and (column.cells.numbers[~blank] > 0).mean() > 1 - _FEW / 2:
            found.append(column)
    return found


def _holding(table: Table, mapping: Mapping, key: str) -> list[Column]:
    return [column for column in table.columns if mapping.uses[column.index].key == key]


def _about_blanks(table: Table, mapping: Mapping) -> Question | None:
    if not (columns := unreported(table, mapping)):
        return None
    answers = {"Not reported: the amount is unknown": "unknown", "None was used": "none"}
    return Question(
        f"Some studies leave {listed(it.title for it in columns)} blank. What does that stand for?",
        tuple(Answer(label, options={"blank_amounts": way}) for label, way in answers.items()),
        tuple(it.index for it in columns),
    )


def _about_zeros(values: Values) -> Question | None:
    """A strength of 0 may be a result at an age of hours, and among other strengths that come near it."""
    ages, fields = values.inputs.get("age", np.full(values.size, np.nan)), values.mapping.fields
    columns, likely = [], []
    for result in (it for it in values.results if fields[it.key].unit == "MPa"):
        for column, _ in result.group:
            zeros, others = column.cells.numbers == 0, column.cells.amounts[column.cells.amounts > 0]
            weak = len(others) > 0 and others.min() < _NEAR_ZERO * column.cells.typical
            likely += (
                (np.broadcast_to(result.at or ages, values.size)[zeros] <= _LATEST_SET) | weak
            ).tolist()
            columns += [column] * bool(zeros.any())
    if not any(likely) or values.mapping.is_record:
        return None
    ways = {"It had not hardened": "results", "It was not tested": "untested"}
    answers = [Answer(label, options={"zeros": way}) for label, way in ways.items()]
    text = f"Some strengths in {columns[0].title} are 0. What does that stand for?"
    return Question(text, tuple(answers if all(likely) else answers[::-1]), tuple(it.index for it in columns))


def _about_specimens(values: Values) -> Question | None:
    """A failure load is no strength without the specimen's size, and a size means little without a shape."""
    table, mapping, uses = values.table, values.mapping, values.mapping.uses
    results = [result for result in values.results if result.key == STRENGTH]
    loads = [it for it in _holding(table, mapping, STRENGTH) if uses[it.index].unit in LOADS]
    described = _holding(table, mapping, SPECIMEN_KEY)
    sizes = [it for it in described if it.cells.count]
    known = any(result.specimen is not None and pd.notna(result.specimen).any() for result in results)
    sized = SPECIMEN_KEY in mapping.constants or bool(mapping.earlier_specimen)
    sized = sized or any(" " in uses[it.index].specimen for it in loads)
    sized = sized or any(it.cells.texts.str.contains(r"\d").any() for it in described)
    if loads and not (known and sized):
        area = LOADS[uses[loads[0].index].unit] * loads[0].cells.typical / _usual_strength(values)
        areas = {key: it.area for key in glossary_input(SPECIMEN_KEY).choices if (it := parse_specimen(key))}
        ordered = sorted(areas, key=lambda key: abs(np.log(area / areas[key])) if area > 0 else 0)
        text = (
            f"Column {loads[0].letter} ({loads[0].header}) holds failure loads. What specimens were crushed?"
        )
        answers = tuple(Answer(specimen_text(key), constants={SPECIMEN_KEY: key}) for key in ordered)
        return Question(text, answers, (loads[0].index,))
    if sizes and results and not known:
        text = f"Are the sizes in {sizes[0].title} those of cubes or of cylinders?"
        answers = tuple(
            Answer(f"{it.capitalize()}s", constants={SPECIMEN_KEY: it}) for it in ("cube", "cylinder")
        )
        return Question(text, (*answers, Answer("Ignore it", {sizes[0].ref: "ignore"})), (sizes[0].index,))
    return None


def _usual_strength(values: Values) -> float:
    """Of the table's median mix, in MPa; NaN if it has no cement or water."""
    medians = pd.DataFrame(values.inputs).median(numeric_only=True)
    keys = (in_categories(values.mapping.material.inputs, it) for it in (*BINDER, "water"))
    cement, additions, water = (np.array([medians.filter(it).sum()]) for it in keys)
    return float(usual_strength(cement, additions, water, medians.get("age", 28))[0])


def _about_ages(values: Values) -> Question | None:
    """Ages must fit the dates."""
    table, mapping, between = values.table, values.mapping, values.days_between_dates
    column = next(iter(_holding(table, mapping, "age")), None)
    if (
        column is None
        or between is None
        or column.index in mapping.in_doubt
        or mapping.uses[column.index].unit_chosen
    ):
        return None
    compared = (between > 0) & (column.cells.amounts > 0)
    if not compared.any() or values.misdated[compared].mean() <= 0.5:
        return None
    factor, offered = (
        np.median(between[compared] / column.cells.amounts[compared]),
        units_for(mapping.fields["age"]),
    )
    units = [name for name in ("d", "h", "weeks") if abs(np.log(offered[name].scale / factor)) < 0.1]
    answers = [Answer(answer_label(name), units={column.ref: name}) for name in units]
    answers += [Answer("The dates are right", {column.ref: "ignore"})]
    answers += [Answer("The ages are right", {it.ref: "id" for it in _holding(table, mapping, "test_date")})]
    text = f"The ages in {column.title} do not fit the dates of casting and testing. Which are right?"
    return Question(text, tuple(answers), (column.index,))
