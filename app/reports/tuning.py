"""The report of one or several searches."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path

from app.methods import model_text
from app.methods.paragraphs import Methods, data_methods
from app.methods.references import departures, reference_keys
from app.models.leaderboard import Leaderboard
from app.models.search_comparison import TABLE_TEXT, SearchComparison
from app.models.tuning import TunedModel
from app.reports.blocks import Block, Heading, Paragraph, TableBlock
from app.reports.comparison import in_pairs, model_report, splits_line, warning_blocks
from app.reports.save import save_report
from core.common import units
from core.common.text import listed
from core.figures import tuning
from core.learners.registry import LEARNERS, tuned_learners
from core.models.config import Ranges
from core.tuning.typed_settings import learners_of, range_text, search_space


def save_tuning(comparison: SearchComparison, tuned: TunedModel, system: units.System, path: Path) -> None:
    """Save the searches side by side, if there are several, and then the details of `tuned`."""
    splits, result, names = tuned.splits, tuned.result, tuned_learners(tuned.result.model)
    leaderboard = Leaderboard.of(splits, [one for one in (tuned.scored, tuned.untuned) if one])
    columns = [
        leaderboard.column(key, system)
        for key in ("r2", "rmse", "mse", "mae", "mape", "correlation", "sd_ratio")
    ]
    blocks: list[Block] = [*warning_blocks(splits), Paragraph(splits_line(splits))]
    sheets, title = {"Scores": leaderboard.numbers(system)}, f"Tuning: {tuned.name}"
    if len(comparison.runs) > 1:
        sheets, title = {"Searches": comparison.numbers(system), **sheets}, "Searches side by side"
        blocks += [
            Paragraph(f"{TABLE_TEXT} {comparison.choice_text}"),
            TableBlock(*comparison.text_rows(system)),
            *in_pairs([partial(comparison.convergence, system)], 3 if len(comparison.grid) < 3 else 4.6),
            Heading(tuned.name),
        ]
    blocks += map(Paragraph, [*leaderboard.remarks, tuned.search_text(system), tuned.verdict_text(system)])
    if leaderboard.ranked:
        blocks.append(TableBlock(*leaderboard.text_rows(columns)))
    if tuned.searched:
        blocks += in_pairs([partial(tuning.convergence, splits, result, system)])
    blocks += [Heading("Best settings"), TableBlock(*tuned.settings_rows())]
    for name in names:
        blocks += in_pairs([partial(tuning.heat_map, splits, result, name, None, system)])
        blocks += in_pairs([partial(tuning.parallel_coordinates, splits, result, name, system)])
    sheets |= {name: tuning.iteration_table(splits, result, name, system) for name in names}
    save_report(model_report(title, splits, blocks, tuning_methods(comparison, tuned, system), sheets), path)


def tuning_methods(comparison: SearchComparison, tuned: TunedModel, system: units.System) -> Methods:
    splits, models = tuned.splits, comparison.models
    budget = max(run.result.budget for run in comparison.runs)
    searches = comparison.searches if budget > 1 else []
    ranges = {name: typed for run in comparison.runs for name, typed in run.result.ranges.items()}
    sentences = [
        model_text.inputs_sentence(splits.dataset, splits.target),
        *model_text.holdout_sentences(splits),
        f"The analysis covered {listed(map(model_text.named, models))}.",
        *(_search_sentences(comparison, budget, ranges) if searches else ()),
        *model_text.model_sentences([tuned.config], {splits.target: splits.output.label}),
        *departures(searches),
        model_text.software_sentence(models, ["optuna"] if "tpe" in searches else []),
    ]
    works = reference_keys(models, searches)
    methods = data_methods(splits.dataset).with_text(" ".join(sentences), works)
    return replace(methods, tables={"searches": comparison.numbers(system)})


def _search_sentences(comparison: SearchComparison, budget: int, ranges: Ranges) -> list[str]:
    found = [
        f"Hyperparameters were tuned by {listed(map(model_text.named, comparison.searches))}, with "
        f"{budget:,} evaluations per search, each scored by its RMSE on inner folds of the training data, "
        "grouped like the outer split."
    ]
    if comparison.runs[0].nested:
        found.append(
            "For the scores, the search was repeated within each outer fold (nested cross-validation); "
            "the values given here come from a search on all tests."
        )
    for learner in learners_of(comparison.models):
        if space := search_space(learner, ranges):
            spans = listed(f"{one.name} from {range_text([one.low, one.high])}" for one in space)
            found.append(f"The search of {LEARNERS[learner].label} covered {spans}.")
    return found
