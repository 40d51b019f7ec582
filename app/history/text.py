"""Saved entries as text and tables, for the window and for reports."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from app.history.entries import HistoryEntry, ResultLine
from core.common import units
from core.common.cells import TextRows, cell
from core.common.messages import msg
from core.datasets.provenance import DatasetInfo
from core.materials.schema import STRENGTH
from core.materials.specimens import specimen_text

MAX_COMPARED = 6


def list_rows(entries: Sequence[HistoryEntry], system: units.System) -> TextRows:
    rows = []
    for entry in entries:
        summary = entry.summary
        main_result = next((line for line in summary.results if line.key in entry.measured), None)
        main_result = main_result or next(iter(summary.results), None)
        figures = (
            [main_result.result_text(system), _measured(entry, main_result, system), specimen_of(main_result)]
            if main_result
            else ["", "", ""]
        )
        rows.append([entry.when, entry.name, _dataset(entry), *figures])
    return ["Saved", "Name", "Dataset", "Predicted", "Measured", "Specimen"], rows


def side_by_side(entries: Sequence[HistoryEntry], system: units.System) -> TextRows:
    """A table with a column for each entry, and a Difference column if there are exactly two."""
    rows: list[list[str]] = []
    is_pair = len(entries) == 2

    def add(label: str, cells: Iterable[str], difference: str = "") -> None:
        if any(cells := list(cells)):
            rows.append([label, *cells, difference] if is_pair else [label, *cells])

    def each(
        lines: Sequence[ResultLine | None], text: Callable[[HistoryEntry, ResultLine], str]
    ) -> list[str]:
        return [text(entry, line) if line else "" for entry, line in zip(entries, lines, strict=True)]

    for label, lines in _aligned([entry.summary.results for entry in entries]):
        add(
            label,
            each(lines, lambda _, line: line.result_text(system)),
            _difference(lines, system, is_input=False),
        )
        add("    Specimen", each(lines, lambda _, line: specimen_of(line)))
        add("    90 % interval", each(lines, lambda _, line: line.interval_text(system)))
        add("    Measured", each(lines, lambda entry, line: _measured(entry, line, system)))
        add("    Measured value is", each(lines, _verdict))
    for label, lines in _aligned([entry.summary.inputs for entry in entries]):
        if any(line and line.value for line in lines) or all(line and line.unit == "C" for line in lines):
            add(
                label,
                each(lines, lambda _, line: line.input_text(system)),
                _difference(lines, system, is_input=True),
            )
    add("Dataset", map(_dataset, entries))
    add("Dataset revision", (cell(entry.summary.revision) for entry in entries))
    add("Model", (entry.summary.model for entry in entries))
    add("Saved", (entry.when for entry in entries))
    header = ["", *(entry.name for entry in entries)]
    return [*header, "Difference"] if is_pair else header, rows


def specimen_of(line: ResultLine) -> str:
    """The specimen of a compressive strength, or "" for another result. Version 0.1.0 recorded none."""
    return line.specimen or ("not recorded" if line.key.partition("@")[0] == STRENGTH else "")


def other_specimen(entry: HistoryEntry, line: ResultLine) -> str:
    """As in "150 mm cubes" if the result was measured on another specimen than predicted; otherwise ""."""
    differs = line.key == STRENGTH and entry.measured_specimen != entry.predicted_specimen
    return specimen_text(entry.measured_specimen) if differs else ""


def warnings(entries: Sequence[HistoryEntry], system: units.System) -> list[str]:
    return _merged(entries, lambda entry: entry.summary.warnings[system])


def remarks(entries: Sequence[HistoryEntry], system: units.System) -> list[str]:
    def remarks_of(entry: HistoryEntry) -> list[str]:
        if entry.summary.kind == "design":
            return entry.summary.remarks[system]
        return [
            msg("intervals_hold_for", f"The intervals hold for {entry.summary.audience}."),
            *entry.summary.remarks[system],
        ]

    return _merged(entries, remarks_of)


def dataset_to_open(entry: HistoryEntry, infos: Sequence[DatasetInfo]) -> str:
    """The name of the entry's dataset, or "" if it was deleted or renamed."""
    summary = entry.summary
    fits = (
        it for it in infos if (it.name, it.material) == (summary.dataset, summary.material) and it.available
    )
    return next((info.name for info in fits), "")


def _merged(entries: Sequence[HistoryEntry], texts: Callable[[HistoryEntry], list[str]]) -> list[str]:
    """Each text once. One that applies to only some of the entries starts with their names."""
    found: dict[str, list[str]] = {}
    for entry in entries:
        for text in dict.fromkeys(texts(entry)):
            found.setdefault(text, []).append(entry.name)
    return [
        f"{'; '.join(names)}: {text}" if len(names) < len(entries) else text for text, names in found.items()
    ]


def _dataset(entry: HistoryEntry) -> str:
    return f"{entry.summary.dataset} (DEMO)" if entry.summary.simulated else entry.summary.dataset


def _measured(entry: HistoryEntry, line: ResultLine, system: units.System) -> str:
    found = entry.measured.get(line.key)
    if not found:
        return ""
    value, other = units.shown(line.unit, system).text(found["value"]), other_specimen(entry, line)
    return f"{value} on {other}" if other else value


def _verdict(entry: HistoryEntry, line: ResultLine) -> str:
    found = entry.measured.get(line.key)
    if not found or entry.summary.simulated or line.low is None or line.high is None:
        return ""
    if entry.predicted_specimen and other_specimen(entry, line):
        return "not comparable: another specimen"
    if found["value"] < line.low:
        return "below the interval"
    return "above the interval" if found["value"] > line.high else "inside the interval"


def _aligned(columns: Sequence[Sequence[ResultLine]]) -> list[tuple[str, list[ResultLine | None]]]:
    keyed = [{(line.key, line.unit): line for line in lines} for lines in columns]
    labels = {key: line.label for lines in keyed for key, line in lines.items()}
    return [(label, [lines.get(key) for lines in keyed]) for key, label in labels.items()]


def _difference(lines: Sequence[ResultLine | None], system: units.System, is_input: bool) -> str:
    """The second value minus the first, from the rounded values so that it matches what is shown."""
    values = [line.value for line in lines if line and isinstance(line.value, int | float)]
    if len(lines) != 2 or len(values) != 2 or not lines[0]:
        return ""
    unit = units.shown(lines[0].unit, system)
    first, second = (unit.after((unit.written if is_input else unit.number)(it)) for it in values)
    change = first.change_to(second)
    return change if change.value else ""
