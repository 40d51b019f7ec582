"""A mapping while it is being worked out."""

from __future__ import annotations

from dataclasses import replace

from core.importing.mapping import Answer, ColumnUse, Question, category_of, fields_of
from core.importing.reasons import Why
from core.importing.table import Column, Table
from core.materials.categories import category_and_kind
from core.materials.schema import Material


class MappingDraft:
    def __init__(self, table: Table, material: Material) -> None:
        self.table, self.material, self.fields = table, material, fields_of(material)
        self.columns = {column.index: column for column in table.columns}
        self.uses: dict[int, ColumnUse] = {}
        self.questions: list[Question] = []
        self.confirmed: set[int] = set()  # chosen as what was proposed for them, so they win over any rival

    def holding(self, key: str) -> list[int]:
        return [index for index, use in self.uses.items() if use.key == key]

    def category(self, index: int) -> str:
        """Of the ingredient in a column; "" for any other column."""
        use = self.uses[index]
        return category_and_kind(use.category)[0] or category_of(self.fields.get(use.key))

    def change(self, index: int, **changes: object) -> None:
        self.uses[index] = replace(self.uses[index], **changes)  # type: ignore[arg-type]

    def ignore(self, indexes: list[int], why: Why) -> None:
        self.uses |= {index: ColumnUse("ignore", why=why) for index in indexes}

    def ask(self, column: Column, text: str, uses: dict[str, str]) -> None:
        """`uses` holds each answer's label and the use that it gives the column."""
        answers = tuple(Answer(label, {column.ref: use}) for label, use in uses.items())
        self.questions.append(Question(text, answers, (column.index,)))
