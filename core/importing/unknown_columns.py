"""What to do with a column whose header means nothing: ask, unless it cannot change a figure."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from core.common.units import UNITS, plain
from core.importing import vocabulary
from core.importing.dates import TEST_AGES
from core.importing.evidence import Evidence, scatter
from core.importing.ingredient_columns import category_for
from core.importing.mapping import STRENGTH, UNKNOWN, Answer, Mapping, Question, by_mass
from core.importing.own_columns import is_category
from core.importing.relations import explained_result, result_in_disguise, worked_out_from
from core.importing.strength_checks import strength_ratio
from core.importing.table import Column
from core.importing.unit_names import PER_BATCH, SHARES
from core.materials.categories import AGGREGATE, CATEGORIES, category_choices
from core.materials.schema import in_sentence
from core.mixes.mass_balance import FULL_VOLUME, ROCK_DENSITY, SHORTFALL

_AMOUNT_UNITS = {
    "",
    "%",
    "kg/m3",
    "lb/yd3",
    "kg",
    "lb",
    "g",
    "L",
    "L/m3",
    "mL/m3",
    "cm3",
    "fl oz/yd3",
    *SHARES,
}
_NO_AMOUNT_UNIT = re.compile(r"[(\[](s|sec|M|mol.*|m/s|km/s|kJ.*|µm|με|ohm.*|kΩ.*)[)\]]|^\w{1,3}/\w{1,3}$")
_OTHER_CATEGORIES = {  # the answers that are offered after the likeliest
    "cement": ("pozzolan", "fine_aggregate"),
    "water": ("pozzolan",),
    "fine_aggregate": ("coarse_aggregate", "pozzolan"),
    "coarse_aggregate": ("fine_aggregate", "pozzolan"),
    "water_reducer": ("other_admixture", "fibre"),
    "other_admixture": ("air_entrainer", "fibre"),
}


def with_unknown_columns_examined(evidence: Evidence, mapping: Mapping, custom: bool) -> Mapping:
    """With a question for each unknown column that may matter, and the reason why each other one cannot."""
    if custom:
        return mapping.asking(
            [it for column in evidence.table.columns if (it := _leak_question(evidence, column))]
        )
    if len(mapping.in_doubt & {column.index for column in evidence.mass_columns}) > 2:
        return mapping  # the amounts mean nothing until their unit is settled
    uses, questions, held = dict(mapping.uses), [], set(evidence.categories)
    unused = [
        column
        for column in evidence.table.columns
        if uses[column.index].role in ("ignore", "id")
        and not uses[column.index].chosen
        and column.cells.filled
    ]
    # Small amounts first, so that a missing water or cement is placed before the aggregates are.
    for column in sorted(unused, key=lambda column: (column.cells.typical >= 260, -column.cells.typical)):
        outcome = _examine(evidence, column, held) if uses[column.index].why == UNKNOWN else ""
        if not isinstance(outcome, Question) and _is_surely_in_mix(evidence, column):
            outcome = _ingredient_question(evidence, column, held)
        if isinstance(outcome, Question):
            questions.append(outcome)
        elif outcome:
            uses[column.index] = replace(uses[column.index], why=outcome)
    return replace(mapping, uses=uses).asking(sorted(questions, key=lambda question: question.columns))


def _examine(evidence: Evidence, column: Column, held: set[str]) -> Question | str:
    """A question, or why the column is not used; "" where nothing is known. Adds to the categories `held`."""
    if (
        vocabulary.has("outcome", column.words)
        and not vocabulary.ingredient_named(column.words)
        and not may_be_amount(column)
    ):
        return "its header names neither an ingredient nor a condition"
    if not column.cells.numeric:
        explained = is_category(column) and explained_result(evidence, column)
        return _condition_question(column, explained) if explained else ""
    if not column.cells.typical:
        return "it holds nothing but 0"
    if question := _missing_field_question(evidence, column):
        return question
    relation, amount = worked_out_from(evidence, column), may_be_amount(column)
    if relation != "a total" and amount and _closes_gap(evidence, column):
        return _ingredient_question(evidence, column, held)
    if relation and not (relation == "a multiple" and amount):
        return (
            "it only marks where an ingredient is used"
            if relation == "a flag"
            else f"{relation} of other columns"
        )
    if result := result_in_disguise(evidence, column):
        return f"it follows from the {in_sentence(result)}"
    stated_mass = vocabulary.ingredient_named(column.words) or column.unit in ("kg/m3", "lb/yd3")
    if amount and (stated_mass or _fits_in_mix(evidence, column)):
        return _ingredient_question(evidence, column, held)
    explained = explained_result(evidence, column)
    return _condition_question(column, explained) if explained else ""


def may_be_amount(column: Column) -> bool:
    """Whether nothing in a column's header or cells rules out an ingredient."""
    words, numbers = column.words, column.cells.amounts
    described = column.is_description or vocabulary.has("specified", words)
    described = described or bool(_NO_AMOUNT_UNIT.search(column.header))
    weighed = column.unit not in ("", "%", "kg", "g", "lb") or vocabulary.ingredient_named(words)
    other = (vocabulary.has("other_quantity", words) or vocabulary.has("outcome", words)) and not weighed
    return column.unit in _AMOUNT_UNITS and not described and not other and bool(np.mean(numbers < 0) < 0.5)


def _kilograms(evidence: Evidence, column: Column) -> np.ndarray:
    """The column's numbers as kg/m³, in the unit of the other masses, for the rows that can be read."""
    units = {column.unit} - {""} or {evidence.mapping.uses[it.index].unit for it in evidence.mass_columns}
    scale = UNITS["lb/yd3"].scale if units & {"lb/yd3", "lb"} else 1
    return np.maximum(column.cells.amounts[evidence.readable], 0) * scale


def _closes_gap(evidence: Evidence, column: Column) -> bool:
    if not by_mass(evidence.material) or not evidence.readable.any():
        return False
    own = _kilograms(evidence, column) / ROCK_DENSITY
    gap = (FULL_VOLUME - evidence.volumes.sum(axis=1).to_numpy())[own > 0]
    return bool(
        len(gap) and np.median(gap) > SHORTFALL and 0.02 < np.median(own[own > 0]) < np.median(gap) + 0.15
    )


def _is_surely_in_mix(evidence: Evidence, column: Column) -> bool:
    """Whether the mixes make a cubic metre only with this column, whatever its header says."""
    usable = column.cells.numeric and column.unit != "%" and evidence.lists_aggregates
    if not usable or not by_mass(evidence.material) or evidence.readable.sum() < 4:
        return False
    before = evidence.volumes.sum(axis=1).to_numpy()
    after = before + _kilograms(evidence, column) / ROCK_DENSITY
    gap_before, gap_after = (abs(float(np.median(volume)) - FULL_VOLUME) for volume in (before, after))
    fills = gap_before > SHORTFALL and scatter(after) <= 1.1 * scatter(before)
    steadies = len(before) >= 8 and scatter(after) < 0.5 * scatter(before) and scatter(before) > 0.003
    return gap_after < 0.05 and (fills or steadies) and worked_out_from(evidence, column) != "a total"


def _fits_in_mix(evidence: Evidence, column: Column) -> bool:
    """False where the mixes are full without it, or where it varies between tests of one mix."""
    numbers = pd.Series(column.cells.amounts)[evidence.readable]
    ingredients = [
        it.key for it in evidence.material.inputs if it.kind == "ingredient" and it.key in evidence.inputs
    ]
    if numbers.empty or not ingredients:
        return True
    mixes = numbers.groupby([evidence.inputs[key].fillna(0) for key in ingredients])
    repeated = mixes.size() > 1
    many_values = numbers.nunique() > 0.8 * len(numbers)
    if repeated.sum() >= 3 and many_values and (mixes.nunique()[repeated] > 1).mean() > 0.8:
        return False
    if not by_mass(evidence.material):
        return numbers.nunique() > 1
    per_batch = any(use.unit == PER_BATCH for use in evidence.mapping.uses.values())
    own, volume = _kilograms(evidence, column) / 3000, evidence.volumes.sum(axis=1).to_numpy()
    if per_batch or not own.any():
        return True
    if np.median((volume + own)[own > 0]) > max(1.15, np.median(volume) + 0.1):
        return column.unit in ("g", "cm3", "mL/m3") or not own.all()
    unsettles = evidence.lists_aggregates and len(own) >= 12 and scatter(volume + own) > 1.5 * scatter(volume)
    return not (unsettles and own.min() > 0.005)


def _missing_field_question(evidence: Evidence, column: Column) -> Question | None:
    """Whether the column is the age or the strength, for which the table has no other."""
    mapping, numbers = evidence.mapping, column.cells.numbers[column.cells.amounts != 0]
    has_age = "age" in evidence.values.inputs or any(result.at for result in evidence.values.results)
    like_ages = (
        np.isin(numbers, TEST_AGES).mean() > 0.8 and {7, 28} & set(numbers) and column.cells.amounts.all()
    )
    if "age" in mapping.fields and not has_age and like_ages and column.unit in ("", "d"):
        key, text = "age", f"Is {column.title} the age at testing, in days?"
    elif STRENGTH in mapping.fields and not evidence.values.results and _like_strength(evidence, column):
        key, text = (
            STRENGTH,
            f"The numbers in {column.title} fit the water/binder ratios. Is it the compressive strength?",
        )
    else:
        return None
    answers = Answer("Yes", {column.ref: key}), Answer("No: an ingredient", {column.ref: "ingredient"})
    return Question(text, (*answers, Answer("No: ignore it", {column.ref: "ignore"})), (column.index,))


def _like_strength(evidence: Evidence, column: Column) -> bool:
    numbers = column.cells.numbers
    varied = (
        len(np.unique(numbers)) > max(4, len(numbers) / 3) and column.cells.amounts.all() and not column.unit
    )
    return bool(varied and 0.5 < strength_ratio(evidence, column, numbers, None) < 2)


def _ingredient_question(evidence: Evidence, column: Column, held: set[str]) -> Question:
    ending = Answer("A condition", {column.ref: "condition"}), Answer("Ignore it", {column.ref: "ignore"})
    if not by_mass(evidence.material) or column.unit == "%":
        text = f"Column {column.letter} ({column.header}) is not recognised. Is it part of the mix?"
        return Question(text, (Answer("An ingredient", {column.ref: "ingredient"}), *ending), (column.index,))
    kilograms = _kilograms(evidence, column)
    amount = float(np.median(kilograms[kilograms > 0])) if kilograms.any() else column.cells.typical
    likely = category_for(column, held, amount)
    if likely not in ("cement", "water") and amount >= 15 and not vocabulary.ingredient_named(column.words):
        likely = (set(AGGREGATE) <= held and evidence.replaced_aggregate(kilograms)) or likely
    answers = [
        Answer(category_choices()[name], {column.ref: _use_as(name, held)})
        for name in dict.fromkeys((likely, *_OTHER_CATEGORIES.get(likely, ("filler", "fine_aggregate"))))
    ]
    held.add(likely)
    if _closes_gap(evidence, column) and evidence.lists_aggregates:
        volume = float(evidence.volumes.sum(axis=1)[kilograms > 0].median())
        text = (
            f"The known masses fill only {volume:.2f} m³, so {column.title} seems to be an ingredient. "
            "What kind?"
        )
    else:
        text = (
            f"Column {column.letter} ({column.header}) is not recognised. It is typically "
            f"{plain(column.cells.typical, 4)}, and may be an ingredient. What is it?"
        )
    worded = re.search(r"[^\W\d_]{5}", column.words) and not column.unit
    if worded and kilograms.all() and amount < 15 and not vocabulary.ingredient_named(column.words):
        return Question(text, (ending[1], *answers, ending[0]), (column.index,))  # no sign that it is a dose
    return Question(text, (*answers, *ending), (column.index,))


def _use_as(category: str, held: set[str]) -> str:
    """The first cement, water, sand or stone takes the material's own key."""
    main = category in ("cement", "water", *AGGREGATE) and category not in held
    return CATEGORIES[category].usual if main else f"ingredient:{category}"


def _condition_question(column: Column, result: str) -> Question:
    text = (
        f"Column {column.letter} ({column.header}) is not recognised, but the {in_sentence(result)} "
        "depends on it. Is it known before the test, like a curing method or a cement type?"
    )
    answers = (
        Answer("Yes: use it as a condition", {column.ref: "condition"}),
        Answer("No: ignore it", {column.ref: "ignore"}),
    )
    return Question(text, answers, (column.index,))


def _leak_question(evidence: Evidence, column: Column) -> Question | None:
    """An input that is the result in other words would make any model look perfect."""
    use = evidence.mapping.uses[column.index]
    free = use.role in ("ingredient", "condition") and not use.chosen and use.key != "age"
    words = column.words
    named = (
        vocabulary.ingredient_named(words)
        or vocabulary.total_named(words)
        or vocabulary.has("water_ratio", words)
    )
    result = free and not named and column.cells.numeric and result_in_disguise(evidence, column)
    if not result:
        return None
    text = (
        f"Column {column.letter} ({column.header}) follows {result} almost exactly, as if it came from the "
        "same test. Is it known before the test?"
    )
    answers = (
        Answer("No: ignore it", {column.ref: "ignore"}),
        Answer("Yes: it is an input", {column.ref: use.role}),
    )
    return Question(text, answers, (column.index,))
