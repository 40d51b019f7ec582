"""Several specifications side by side, such as the grades UC100, UC120 and UC140."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from app.design import text
from app.design.designs import design_mix
from core.common import units
from core.common.cells import BLANK, TextRows
from core.common.progress import Progress
from core.common.text import listed
from core.design.problem import DesignProblem
from core.design.result import Design
from core.design.specification import Infeasible
from core.prediction.predictor import Predictor


@dataclass(frozen=True)
class Comparison:
    designs: list[Design]
    failures: list[str]  # for each specification that no mix meets, its name and the reason

    @property
    def cautions(self) -> list[str]:
        return self._merged([design.cautions for design in self.designs])

    @property
    def notes(self) -> list[str]:
        return self._merged([design.notes for design in self.designs])

    def conditions(self, system: units.System) -> list[str]:
        """The age, specimen and other conditions that the results are for."""
        return self._merged(
            [[f"{text.conditions_text(it, it.ranked.index[0], system)}."] for it in self.designs]
        )

    def table(self, system: units.System) -> TextRows:
        """A column for the best mix of each specification."""
        keys: list[text.RowKey] = []
        columns = [
            dict(text.keyed_rows(it, it.ranked.index[:1], system, among_designs=True)) for it in self.designs
        ]
        for column in columns:
            place = 0
            for key in column:
                if key not in keys:
                    keys.insert(place, key)
                place = keys.index(key) + 1
        labels = {key: row[0] for column in columns for key, row in column.items()}
        rows = [[labels[key], *(it[key][-1] if key in it else BLANK for it in columns)] for key in keys]
        return ["", *(design.spec.name for design in self.designs)], rows

    def specifications(self, system: units.System) -> list[TextRows]:
        """A table of what differs between the specifications, and one of what they share."""
        each = [
            {label: cell.split("; ") for label, cell in text.specification_rows(design, system)[1]}
            for design in self.designs
        ]
        differing, shared = [], []
        for label in dict.fromkeys(label for rows in each for label in rows):
            parts = [rows.get(label, []) for rows in each]
            common = [part for part in parts[0] if all(part in other for other in parts)]
            own = ["; ".join(part for part in one if part not in common) for one in parts]
            if any(own):
                differing.append([label, *(cell or "–" for cell in own)])
            if common:
                shared.append([label, "; ".join(common)])
        names = [design.spec.name for design in self.designs]
        tables = (["What differs", *names], differing), (["In common", ""], shared)
        return [table for table in tables if table[1]]

    def _merged(self, texts: Sequence[Sequence[str]]) -> list[str]:
        """Each text once. One that holds for only some of the designs starts with their names."""
        found: dict[str, list[str]] = {}
        for design, lines in zip(self.designs, texts, strict=True):
            for line in dict.fromkeys(lines):
                found.setdefault(line, []).append(design.spec.name)
        return [
            f"{listed(names)}: {line}" if len(names) < len(self.designs) else line
            for line, names in found.items()
        ]


def compare_specifications(
    problems: Sequence[DesignProblem], predictor: Predictor, progress: Progress, system: units.System = "SI"
) -> Comparison:
    """Raises Infeasible only if no specification can be met."""
    designs, failures = [], []
    for problem, part in progress.each(list(problems)):
        try:
            designs.append(design_mix(problem, predictor, part, system))
        except Infeasible as error:
            failures.append(f"{problem.spec.name}: {error}")
    if not designs:
        raise Infeasible("\n".join(failures), name="no_specification_met")
    return Comparison(designs, failures)
