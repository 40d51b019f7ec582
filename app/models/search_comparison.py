"""Several searches of several models on the same splits, side by side."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product

import pandas as pd

from app.models.tuning import TunedModel, score_tuned, tune_model
from core.common import units
from core.common.cells import TextRows
from core.common.errors import InputError
from core.common.progress import Progress
from core.evaluation.cross_validation import Evaluation
from core.evaluation.cv_splits import CVSplits
from core.figures.searches import convergence_curves
from core.figures.style import Chart
from core.learners.registry import LEARNERS, problem_with
from core.models.config import Ranges
from core.tuning.algorithms.registry import SEARCHES
from core.tuning.typed_settings import learners_of, search_space

TABLE_TEXT = "Each cell is the held-out error (RMSE), with R² in brackets, on tests that no search saw."


@dataclass(frozen=True)
class SearchComparison:
    runs: tuple[TunedModel, ...] = ()  # a search of a model each; the last may be unfinished
    members: tuple[TunedModel, ...] = ()  # base models, as the searches of their stacks tuned them

    @property
    def splits(self) -> CVSplits:
        return self.runs[0].splits

    @property
    def best(self) -> TunedModel:
        """The run with the smallest error on inner folds. Held-out tests play no part in the choice."""
        return min(self.runs, key=lambda run: run.result.best.rmse)

    @property
    def searches(self) -> list[str]:
        return list(dict.fromkeys(run.result.search for run in self.runs))

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(run.result.model for run in self.runs))

    @property
    def grid(self) -> dict[str, dict[str, TunedModel]]:
        """The runs and members, by model and then by search."""
        found: dict[str, dict[str, TunedModel]] = {}
        for run in (*self.runs, *self.members):
            found.setdefault(run.result.model, {})[run.result.search] = run
        return found

    def with_run(self, run: TunedModel) -> SearchComparison:
        """A copy with `run` added, or put in place of its earlier state."""
        return replace(self, runs=tuple({one.name: one for one in (*self.runs, run)}.values()))

    def text_rows(self, system: units.System) -> TextRows:
        """The table of model by search."""
        unit = self.splits.error_unit(system)

        def cell(scored: Evaluation | None) -> str:
            if scored is None:
                return "–"
            return f"{units.plain(scored.scores['rmse'] / unit.scale, 4)} ({scored.scores['r2']:.3f})"

        rows = [
            [
                LEARNERS[model].label,
                cell(next(iter(runs.values())).untuned),
                *(cell(runs[search].scored if search in runs else None) for search in self.searches),
            ]
            for model, runs in self.grid.items()
        ]
        titles = ["Untuned", *(SEARCHES[search].short for search in self.searches)]
        return ["Model", *map(unit.titled, titles)], rows

    def numbers(self, system: units.System) -> pd.DataFrame:
        """A row for each model and search, with its scores on inner folds and on held-out tests."""
        unit, rows = self.splits.error_unit(system), []
        for run in (*self.runs, *self.members):
            row = {
                "Model": LEARNERS[run.result.model].label,
                "Search": SEARCHES[run.result.search].short,
                "Iterations": len(run.result.iterations),
                unit.titled("Inner RMSE"): run.result.best.rmse / unit.scale,
            }
            for side, scored in (("Tuned", run.scored), ("Untuned", run.untuned)):
                if scored:
                    row[f"{side} R²"] = scored.scores["r2"]
                    for key in ("rmse", "mae"):
                        row[unit.titled(f"{side} {key.upper()}")] = scored.scores[key] / unit.scale
            rows.append(row)
        return pd.DataFrame(rows)

    def convergence(self, system: units.System) -> Chart:
        return convergence_curves(self.splits, [run.result for run in (*self.runs, *self.members)], system)

    @property
    def choice_text(self) -> str:
        return (
            f"{self.best.name} has the smallest error on inner folds. Each search ran with one seed, so a "
            "small difference between searches may be chance."
        )


def compare_searches(
    splits: CVSplits,
    models: Sequence[str],
    searches: Sequence[str],
    budget: int,
    ranges: Ranges,
    progress: Progress,
    watch: Callable[[SearchComparison], object] = lambda _: None,
) -> SearchComparison:
    """Tune each model by each search. `watch` gets the results so far, for use after a cancel."""
    for problem in filter(None, map(problem_with, models)):
        raise InputError(problem, name="cannot_tune")
    found = SearchComparison()

    def searched(model: str) -> bool:
        return budget > 1 and any(search_space(name, ranges) for name in learners_of([model]))

    def watch_run(run: TunedModel) -> None:
        watch(found.with_run(run))

    pairs = [pair for pair in product(models, searches) if searched(pair[0]) or pair[1] == searches[0]]
    for (model, search), part in progress.each(pairs):
        run = tune_model(splits, model, search, budget if searched(model) else 1, ranges, part, watch_run)
        found = found.with_run(run)
        watch(found)
        # With one split a member is scored by one more fit. With folds it would need searches of its own.
        if len(searches) > 1 and searched(model) and not run.nested:
            for name in LEARNERS[model].members:
                if name not in models and search not in found.grid.get(name, {}):
                    member = score_tuned(TunedModel(splits, run.result.of_member(name)), part.part(1, 1))
                    found = replace(found, members=(*found.members, member))
    return found
