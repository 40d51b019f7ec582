"""All the text of a design with one mix chosen. It is made on the worker."""

from __future__ import annotations

from dataclasses import dataclass

from app.design import answer, limits, recommendation, text
from app.trials import rounds
from app.trials.text import mix_rows, purpose_lines, upright
from core.common import units
from core.common.cells import TextRows
from core.datasets.dataset import Dataset
from core.design.result import Design
from core.trials.limits import Finding


@dataclass(frozen=True)
class DesignView:
    design: Design
    system: units.System
    chosen: int
    cards: dict[int, tuple[str, list[str]]]  # by the index of the mix: its name and its figures
    sentence: str
    proportions: TextRows  # of the mix, or of the round of trials around it
    has_trials: bool
    conditions: str
    unchecked: str
    reasons: list[str]
    limits: TextRows
    margins: TextRows
    best_indices: list[int]
    side_by_side: TextRows
    all_mixes: TextRows


def design_view(
    design: Design, picked: int | None, dataset: Dataset | None, system: units.System
) -> DesignView:
    """A first trial mix comes with the round that brackets it, while its dataset is the one given."""
    chosen, series = design.ranked.index[0] if picked is None else picked, None
    if (
        design.first_trial
        and dataset
        and dataset.name == design.dataset
        and rounds.can_bracket(dataset, design.spec)
    ):
        series = rounds.around_design(rounds.bracket_series(dataset, design.spec), design, chosen)
    names, best_indices = answer.outstanding_mixes(design), text.best_mixes(design, chosen)
    names.setdefault(chosen, f"mix {design.rank(chosen)}")
    figures = answer.main_figures(design)
    return DesignView(
        design,
        system,
        chosen,
        {
            index: (name, [answer.figure_text(design, it, index, system) for it in figures])
            for index, name in names.items()
        },
        f"{answer.title(design, chosen, system)}. {''.join(answer.verdicts(design, chosen, system)[:1])}",
        upright(mix_rows(series, Finding(), system))
        if series
        else recommendation.proportion_rows(design, chosen, system),
        series is not None,
        text.conditions_text(design, chosen, system),
        limits.unchecked_text(design.unchecked),
        [*(purpose_lines(series) if series else ()), *recommendation.reasons(design, chosen, system)],
        limits.limit_rows(limits.limit_lines(design, chosen, system), system),
        text.margin_rows(design, chosen, system),
        best_indices,
        text.side_by_side(design, best_indices, system),
        text.all_rows(design, system),
    )
