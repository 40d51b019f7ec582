"""Open questions as the command line tells them, each with the options that answer it."""

from __future__ import annotations

from core.common.errors import InputError
from core.common.quoting import quoted
from core.importing.mapping import Answer, Mapping, Question
from core.importing.table import Table


class UnclearTable(InputError):
    """A table that can be read once the user has answered a question or named a column."""

    def __init__(self, problems: list[str], cause: str) -> None:
        super().__init__("\n".join(problems))
        self.cause = cause  # the first problem, without the options of the command line


def question_texts(table: Table, mapping: Mapping) -> list[str]:
    texts = [_question_text(table, mapping, question) for question in mapping.questions]
    if len(texts) > 1:
        likely = " ".join(_options(table, mapping, it.answers[0]) for it in mapping.questions if it.answers)
        texts.append(f"To give the first answer to each question, add: {likely}")
    return texts


def _question_text(table: Table, mapping: Mapping, question: Question) -> str:
    ways = [f"{_options(table, mapping, answer)} ({answer.label})" for answer in question.answers]
    return f"{table.name}: {question.text} Settle it with {' or '.join(ways)}."


def _options(table: Table, mapping: Mapping, answer: Answer) -> str:
    """A column goes by its header, which holds for the next file too, unless that could be misread."""
    names = {
        column.ref: column.header
        for column in table.columns
        if column.stack and not column.header.startswith(("-", "$")) and column.header not in mapping.fields
    }
    words = []
    for ref, choice in answer.columns.items():
        name = names.get(ref, ref)
        words += ["--ignore", name] if choice == "ignore" else ["--column", f"{name}={choice}"]
    for ref, unit in answer.units.items():
        words += ["--column-unit", f"{names.get(ref, ref)}={unit}"]
    for option, values in (("--constant", answer.constants), ("--absorption", answer.absorption)):
        words += [option, *(f"{key}={value}" for key, value in values.items())] if values else []
    words += ["--decimal", {".": "point", ",": "comma"}[answer.decimal]] if answer.decimal else []
    words += ["--date-order", answer.date_order] if answer.date_order else []
    return " ".join(map(quoted, words))
