"""One table with its mapping and its values.

A reading has one, or two where results are joined to tickets.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property, partial

from app.importing import saved_mappings
from core.datasets.dataset import Dataset
from core.importing import messages
from core.importing.blank_labels import blanks_question, filled_down, written_once
from core.importing.column_mapping import by_headers, propose
from core.importing.grid import rows_text
from core.importing.load_size import per_unit_volume
from core.importing.mapping import Answer, Choices, Mapping, Question
from core.importing.table import Table
from core.importing.values import Values
from core.materials.schema import Material


@dataclass(frozen=True, eq=False)
class MappedTable:
    sheet: Table  # as it is written
    table: Table  # with its weights per unit volume
    base: Material  # without the columns that this table adds
    choices: Choices  # with those that were remembered
    mapping: Mapping
    values: Values
    remembered: bool

    @classmethod
    def of(
        cls, sheet: Table, base: Material, given: Choices, fresh: bool, append_to: Dataset | None
    ) -> MappedTable:
        """`fresh` leaves aside how earlier files were read."""
        proposed = partial(proposed_mapping, sheet, base)
        choices = given if fresh else saved_mappings.with_remembered(sheet, base, given, proposed)
        remembered = replace(choices, earlier_date_order=given.earlier_date_order) != given
        if append_to and append_to.provenance.columns and not fresh:
            choices = saved_mappings.as_in_dataset(
                sheet, append_to, choices, proposed, by_headers(sheet, base, choices)
            )
        table = per_unit_volume(sheet, base, choices)
        mapping = propose(table, base, choices)
        if not mapping.is_record and choices.hidden_rows != "read" and 0 < table.hidden.mean() < 1:
            mapping = mapping.asking([] if choices.hidden_rows else [_hidden_rows_question(table)])
            table = table.without_hidden_rows()
        values = Values(table, mapping)
        if mapping.is_record and choices.blanks != "unknown" and (blanks := written_once(values)):
            mapping = mapping.asking([] if choices.blanks else [blanks_question(blanks)])
            values = Values(table := filled_down(table, blanks), mapping)
        return cls(sheet, table, base, choices, mapping, values, remembered)

    @cached_property
    def given_units(self) -> saved_mappings.GivenUnits:
        proposed = partial(proposed_mapping, self.sheet, self.base)
        return saved_mappings.given_units(self.table, self.mapping, self.choices, proposed)

    @property
    def notes(self) -> list[str]:
        return [*self.table.notes, *messages.mapping_notes(self.table, self.mapping), *self.values.notes]

    @property
    def columns(self) -> list[tuple[str, str, str, bool]]:
        """For `Provenance.columns`."""
        mapping = self.mapping
        return [
            (
                header,
                saved_mappings.use_as_choice(use, mapping, mapping.material),
                *self.given_units.get(header, ("", False)),
            )
            for column in self.table.columns
            if ((use := mapping.uses[column.index]).chosen or use.key in mapping.fields) and column.stack
            for header in [column.header.casefold()]
        ]

    def remember(self) -> None:
        saved_mappings.remember(self.sheet, self.mapping, self.choices, self.given_units)


def proposed_mapping(sheet: Table, base: Material, choices: Choices, for_prediction: bool = False) -> Mapping:
    return propose(per_unit_volume(sheet, base, choices), base, choices, for_prediction)


def _hidden_rows_question(table: Table) -> Question:
    answers = {"Leave them out": "skip", "Read them": "read"}
    return Question(
        f"The sheet hides {rows_text(table.rows[table.hidden])}. Are they part of the data?",
        tuple(Answer(label, options={"hidden_rows": way}) for label, way in answers.items()),
    )
