"""Questions about a table that is appended to a dataset and lacks one of its inputs."""

from __future__ import annotations

from collections.abc import Sequence

from core.common.units import plain
from core.datasets.dataset import Dataset
from core.datasets.recording import is_of_specimens
from core.importing.mapping import Answer, Choices, Mapping, Question, axis_of
from core.materials.categories import AGGREGATE
from core.materials.schema import in_sentence
from core.materials.specimens import SPECIMEN_KEY
from core.mixes.air import AIR_KEY


def append_questions(dataset: Dataset, mappings: Sequence[Mapping], choices: Choices) -> list[Question]:
    """Whether the new tests share what never varies in the dataset, and at which age they were made."""
    axis = axis_of(dataset.material)
    given = {*(key for mapping in mappings for key in mapping.supplied), *choices.constants, SPECIMEN_KEY}
    roles = {use.role for mapping in mappings for use in mapping.uses.values() if use.key != AIR_KEY}
    if mappings[0].is_record and "ingredient" not in roles:  # a break log says nothing of the loads
        given |= {item.key for item in dataset.inputs if item != axis}
    if axis and not any(it.key in given and is_of_specimens(it) for it in mappings[-1].material.outputs):
        given.add(axis.key)
    questions = []
    for item in dataset.inputs:
        value = dataset.tested.usual[item.key]
        constant = item.key in dataset.tested.fixed and value != 0 and item.category not in AGGREGATE
        if item.key in given or not (constant or item == axis):
            continue
        amount = (
            item.kind == "ingredient" and not item.is_choice and item.usual is None and item.possible(0.0)
        )
        answers = (
            Answer(
                f"Yes, {item.text(value)}",
                constants={item.key: value if isinstance(value, str) else plain(value, 9)},
            ),
            Answer(
                "No, they have none" if amount else "It is unknown",
                constants={item.key: "0" if amount else ""},
            ),
        )
        text = (
            f"The table has no column for {in_sentence(item.label)}. "
            f"Is it {item.text(value)} in the new tests, "
            f"as is usual in {dataset.name}?"
        )
        questions.append(Question(text, answers))
    return questions
