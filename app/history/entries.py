"""A saved prediction or design, stored as plain values so that it opens without its dataset or model."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, Literal

from cattrs import override

from core.common import units
from core.common.names import valid_name
from core.design.result import Design
from core.materials.schema import Field, Mix, Value
from core.materials.specimens import SPECIMEN_KEY, specimen_key
from core.models.config import ModelConfig
from dao.store import history

LONGEST_NAME = 120
TEST_TIME_KEYS = ("age", "cycles")  # the inputs that say when a mix is tested


@dataclass(frozen=True, kw_only=True)
class ResultLine:
    """An input or a result, in SI units. None is a blank."""

    key: str
    label: str
    unit: str
    value: Value | None
    low: float | None = None
    high: float | None = None
    testable: bool = False  # a result that a lab can measure on the mix as it is saved
    specimen: str = ""  # of a compressive strength, as in "150 mm cubes"

    def input_text(self, system: units.System) -> str:
        item = Field(key=self.key, label=self.label, unit=self.unit)
        return item.text("" if self.value is None else self.value, system)

    def result_text(self, system: units.System) -> str:
        if not isinstance(self.value, int | float):
            return "No prediction" if self.testable else "–"
        return (
            units.duration(self.value)
            if self.unit == "d"
            else units.shown(self.unit, system).text(self.value)
        )

    def interval_text(self, system: units.System) -> str:
        unit = units.shown(self.unit, system)
        return (
            ""
            if self.low is None or self.high is None
            else f"{unit.number(self.low)} to {unit.text(self.high)}"
        )


@dataclass(frozen=True, kw_only=True)
class EntrySummary:
    """The part of an entry that the History page shows. Warnings and remarks are stored per unit system."""

    kind: Literal["prediction", "design"]
    material: str
    material_label: str
    dataset: str
    revision: int
    fingerprint: str  # of the dataset's content
    simulated: bool
    config: Annotated[ModelConfig, override(rename="recipe")]
    model: str  # its label
    audience: str  # what the intervals apply to, such as new mixes from the same lab
    inputs: Sequence[ResultLine]  # of a design, those of the chosen mix
    results: Sequence[ResultLine]
    warnings: dict[str, list[str]]
    remarks: dict[str, list[str]]


@dataclass(frozen=True, kw_only=True)
class HistoryEntry:
    id: int
    name: str
    saved: str
    summary: Annotated[EntrySummary, override(rename="facts")]
    measured: dict[str, dict[str, Any]] = field(default_factory=dict)  # by output: value, trials, specimen

    @property
    def when(self) -> str:
        return self.saved[:16].replace("T", " ")

    @property
    def mix(self) -> Mix:
        return {line.key: math.nan if line.value is None else line.value for line in self.summary.inputs}

    @property
    def predicted_specimen(self) -> str:
        """The specimen of the predicted compressive strength, as in "cube-150"; "" where it is unknown."""
        return next((specimen_key(line.specimen) for line in self.summary.results if line.specimen), "")

    @property
    def measured_specimen(self) -> str:
        """The specimen that was stated with the measured strength, or else that of the prediction."""
        stated = (found[SPECIMEN_KEY] for found in self.measured.values() if SPECIMEN_KEY in found)
        return next(stated, self.predicted_specimen)

    def matches(self, query: str) -> bool:
        return all(word in self._search_text for word in query.casefold().split())

    @cached_property
    def _search_text(self) -> str:
        summary = self.summary
        used = [
            f"{line.label} {line.input_text('SI')} {line.input_text('US')}"
            for line in summary.inputs
            if line.value
        ]
        about = self.name, self.when, summary.kind, summary.material_label, summary.dataset, summary.model
        flags = "demo" if summary.simulated else "", "measured" if self.measured else ""
        return " ".join([*about, *flags, *used]).casefold()


@dataclass(frozen=True)
class SavedDesign:
    design: Design
    chosen: int  # the id of a mix


def all_entries() -> list[HistoryEntry]:
    """Newest first."""
    return history.read_all(HistoryEntry)


def content_of(entry: HistoryEntry) -> dict[str, Any]:
    """The entry's large part, loaded on demand: a prediction's curves and methods."""
    return history.read(entry.id, "content", dict)


def design_of(entry: HistoryEntry) -> tuple[Design, int]:
    """The saved design, and the id of the mix that was chosen."""
    saved = history.read(entry.id, "content", SavedDesign)
    return saved.design, saved.chosen


def rename(entry: HistoryEntry, name: str) -> None:
    history.change(entry.id, name=valid_name(name, "entry", LONGEST_NAME))


def delete(entries: Sequence[HistoryEntry]) -> None:
    """Delete the entries. Their measured results remain stored as trials."""
    history.remove([entry.id for entry in entries])
