"""A use for every column: the user's where they chose one, else the likeliest, checked against physics."""

from __future__ import annotations

from dataclasses import replace
from functools import reduce

from core.importing import doubts, own_columns
from core.importing.cheapest import Search
from core.importing.chosen_columns import apply_choices, constants_from
from core.importing.column_units import with_units
from core.importing.dates import date_order_of
from core.importing.draft import MappingDraft
from core.importing.ingredient_columns import settle_ingredients
from core.importing.mapping import Answer, Choices, Mapping, Question, by_mass
from core.importing.moisture import with_moistures
from core.importing.reasons import Why
from core.importing.recognition import recognise
from core.importing.record_columns import holds_record, settle_record
from core.importing.result_questions import questions_about_tests, unreported
from core.importing.rival_columns import settle_rivals
from core.importing.sample import Sample
from core.importing.strength_columns import settle_strengths
from core.importing.table import Table
from core.importing.workability_columns import settle_workability
from core.materials.schema import Material
from core.records.columns import PLANT


def propose(table: Table, material: Material, choices: Choices, for_prediction: bool = False) -> Mapping:
    """The cheapest explanation of a table, with the questions that it leaves.

    `for_prediction` reads mixes for a trained model, which knows only the ingredients that it has seen.
    """
    search = Search(
        Sample(table, by_headers(table, material, choices, for_prediction), material, for_prediction)
    )
    mapping = explained(search, choices, table)
    mapping = replace(mapping, questions=(*doubts.questions(search), *mapping.questions))
    return mapping.asking(questions_about_tests(table, mapping, choices))


def explained(search: Search, choices: Choices, table: Table | None = None) -> Mapping:
    """The mapping under the best answers, which are not the user's. `table` is the whole of the sample."""
    sample = search.sample
    mapping, answers = sample.mapping, doubts.best_answers(search)
    if answers:
        answered = reduce(Choices.answered, answers, choices)
        mapping = by_headers(table or sample.table, sample.base, answered, sample.is_for_prediction)
    uses = {}
    for column in sample.table.columns:
        use, before = mapping.uses[column.index], sample.use(column)
        if use.chosen and not before.chosen:
            use = replace(use, chosen=False, why=Why.BY_NUMBERS)
        if use.unit_chosen and not before.unit_chosen:
            use = replace(use, unit_chosen=False, assumed=not column.unit)
        derived = use.why is Why.UNKNOWN and sample.is_derived(column)
        uses[column.index] = replace(use, why=Why.DERIVED) if derived else use
    return replace(mapping, uses=uses)


def by_headers(table: Table, material: Material, choices: Choices, for_prediction: bool = False) -> Mapping:
    """The mapping that each column's own header and cells suggest."""
    draft = MappingDraft(table, material)
    recognise(draft)
    apply_choices(draft, choices)
    if not material.fields:
        own_columns.propose_custom_roles(draft, bool(choices.targets))
    settle_strengths(draft)
    settle_workability(draft)
    is_record = holds_record(draft)
    if is_record:
        settle_record(draft)
    if by_mass(material):
        settle_ingredients(draft, keep_apart=not for_prediction)
    settle_rivals(draft)
    own_columns.propose_conditions(draft, is_lab_table=not (is_record or for_prediction))
    if material.fields and not is_record:
        own_columns.propose_results(draft)
    own_columns.add_own_fields(draft, choices)
    date_order = _date_order(draft, choices, needed=not for_prediction)
    mapping = Mapping(
        draft.material,
        draft.uses,
        tuple(draft.questions),
        date_order=date_order,
        is_record=is_record and not for_prediction,
        plant=choices.constants.get(PLANT, "").strip(),
        earlier_specimen=choices.earlier_specimen,
        zeros_are_results=choices.zeros == "results",
    )
    if choices.blank_amounts == "unknown":
        mapping = replace(mapping, unreported=frozenset(it.index for it in unreported(table, mapping)))
    mapping = with_units(table, mapping, choices)
    mapping = replace(mapping, constants=constants_from(table, mapping, choices))
    return with_moistures(table, mapping, choices) if by_mass(material) else mapping


def _date_order(draft: MappingDraft, choices: Choices, needed: bool) -> str:
    columns = [draft.columns[index] for key in ("date", "test_date") for index in draft.holding(key)]
    if choices.date_order or not columns:
        return choices.date_order or "dmy"
    order = date_order_of([column.cells for column in columns], choices.earlier_date_order)
    if not order and (needed or len(columns) == 2):
        column = columns[0]
        example = column.cells.texts.dropna().iloc[0]
        text = f"In {column.title}, does a date such as {example} start with the day or with the month?"
        orders = {"Day first": "dmy", "Month first": "mdy"}
        answers = tuple(Answer(label, options={"date_order": it}) for label, it in orders.items())
        draft.questions.append(Question(text, answers, (column.index,)))
    return order or "dmy"
