"""A use for every column: the user's where they chose one, else the likeliest, checked against physics."""

from __future__ import annotations

from dataclasses import replace

from core.importing import own_columns
from core.importing.chosen_columns import apply_choices, constants_from
from core.importing.dates import date_order_of
from core.importing.draft import MappingDraft
from core.importing.evidence import Evidence
from core.importing.ingredient_columns import settle_ingredients
from core.importing.mapping import Answer, Choices, Mapping, Question, by_mass
from core.importing.mass_checks import mass_questions
from core.importing.moisture import with_moistures
from core.importing.recognition import recognise
from core.importing.record_columns import holds_record, settle_record
from core.importing.rival_columns import settle_rivals
from core.importing.strength_checks import strength_questions
from core.importing.strength_columns import settle_strengths
from core.importing.table import Table
from core.importing.unit_checks import with_units
from core.importing.unknown_columns import with_unknown_columns_examined
from core.importing.workability_columns import settle_workability
from core.materials.schema import Material
from core.records.columns import PLANT


def propose(table: Table, material: Material, choices: Choices, for_prediction: bool = False) -> Mapping:
    """`for_prediction` reads mixes for a trained model, which knows only the ingredients that it has seen."""
    mapping = by_headers(table, material, choices, for_prediction)
    evidence = Evidence(table.sample, mapping)
    about_masses = mass_questions(evidence)
    settled_too = {
        index for question in about_masses if len(question.columns) > 1 for index in question.columns
    }
    others = [question for question in mapping.questions if settled_too.isdisjoint(question.columns)]
    mapping = replace(mapping, questions=(*about_masses, *others))
    mapping = with_unknown_columns_examined(evidence, mapping, custom=not material.fields)
    return mapping.asking(strength_questions(evidence, mapping))


def by_headers(table: Table, material: Material, choices: Choices, for_prediction: bool = False) -> Mapping:
    """The mapping that each column's own header and cells suggest."""
    draft = MappingDraft(table, material)
    recognise(draft)
    apply_choices(draft, choices)
    if not material.fields:
        own_columns.propose_custom_roles(draft)
    settle_strengths(draft)
    settle_workability(draft)
    is_record = holds_record(draft)
    if is_record:
        settle_record(draft)
    if by_mass(material):
        settle_ingredients(draft, keep_apart=not for_prediction)
    settle_rivals(draft)
    own_columns.propose_conditions(draft)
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
    )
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
