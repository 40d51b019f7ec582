"""The report of a comparison of models."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from app.methods import model_text
from app.methods.paragraphs import Methods, data_methods
from app.methods.references import cited, departures, reference_keys
from app.models.baseline_text import baseline_meaning
from app.models.figures import FIGURES
from app.models.leaderboard import METRICS, RANKING_TEXT, Leaderboard, Side, wilcoxon_text
from app.reports.blocks import (
    Block,
    Heading,
    Paragraph,
    Report,
    TableBlock,
    charts_of,
    data_blocks,
    dated,
    in_rows,
)
from app.reports.journal import save_for_paper
from app.reports.save import save_report
from core.common import units
from core.common.errors import InputError
from core.common.progress import Progress
from core.common.text import counted, listed
from core.datasets.columns import varying_columns
from core.evaluation.cross_validation import Evaluation
from core.evaluation.cv_splits import CVSplits
from core.figures.correlations import correlation_map
from core.figures.histograms import histograms
from core.figures.lettered import by_result
from core.figures.style import Chart
from core.figures.validation import predictions_table
from core.materials.schema import in_sentence


def save_comparison(
    leaderboards: Sequence[Leaderboard],
    system: units.System,
    path: Path,
    chosen: str = "",
    progress: Progress | None = None,
) -> None:
    """Save one leaderboard per output. Single-model figures show the `chosen` model, or else the best."""
    leaderboards = [leaderboard for leaderboard in leaderboards if leaderboard.ranked]
    methods = comparison_methods(leaderboards, system)
    if path.suffix.lower() == ".zip":
        return save_for_paper(
            paper_figures(leaderboards, system, chosen), methods, path, progress or Progress()
        )
    blocks, sheets = list[Block](), dict[str, pd.DataFrame]()
    for number, leaderboard in enumerate(leaderboards, 1):
        ending = f" {number}" if len(leaderboards) > 1 else ""
        sheets |= {name + ending: table for name, table in _sheets(leaderboard, system).items()}
        blocks += _blocks(leaderboard, chosen, system)
    if len(leaderboards) > 1 and path.suffix.lower() == ".xlsx":
        named = (
            f"{number}: {in_sentence(leaderboard.splits.output.label)}"
            for number, leaderboard in enumerate(leaderboards, 1)
        )
        blocks.insert(0, Paragraph(f"The number in a sheet's name is its output ({'; '.join(named)})."))
    report = model_report("Comparison of models", leaderboards[0].splits, blocks, methods, sheets)
    return save_report(report, path, progress)


def paper_figures(leaderboards: Sequence[Leaderboard], system: units.System, chosen: str = "") -> list[Chart]:
    """The figures of the data, then those of the report, with one model for all outputs."""
    dataset, chosen = leaderboards[0].splits.dataset, chosen or leaderboards[0].ranked[0].config.key
    makers = [
        partial(histograms, dataset, varying_columns(dataset), system),
        partial(correlation_map, dataset, varying_columns(dataset, two_choices=True), system),
    ]
    own = {one.splits.output.label: charts_of(_blocks(one, chosen, system)) for one in leaderboards}
    return [*charts_of(in_pairs(makers)), *by_result(own)]


def comparison_methods(leaderboards: Sequence[Leaderboard], system: units.System) -> Methods:
    first, targets = leaderboards[0], {one.splits.target: one.splits.output.label for one in leaderboards}
    splits, configs = first.splits, [one.config for one in first.models or first.ranked]
    models = list(dict.fromkeys(one.config.model for one in first.models))
    sentences = []
    for leaderboard in leaderboards:
        sentences.append(model_text.inputs_sentence(splits.dataset, leaderboard.splits.target))
        sentences += model_text.holdout_sentences(leaderboard.splits)
    compared = [*map(model_text.named, models), f"a baseline that predicts {baseline_meaning(splits)}"]
    sentences += [
        f"The comparison covered {listed(compared)}.",
        *model_text.model_sentences(configs, targets),
    ]
    tunings = [(one, tuning) for one in configs for key, tuning in one.tunings.items() if key in targets]
    searches = [tuning.search for _, tuning in tunings]
    sentences += [
        f"{config.label} was tuned by {model_text.named(tuning.search)} with "
        f"{counted(tuning.budget, 'evaluation')}, and scored after a search of the training part alone."
        for config, tuning in tunings
    ]
    sentences += departures(searches)
    works = reference_keys(models, searches)
    if any(not math.isnan(paired.p) for one in leaderboards for paired in one.against_best):
        sentences.append(
            f"Models were compared on the RMSE of the held-out {splits.paired_on} by the paired, two-sided "
            f"signed-rank test {cited('wilcoxon')}, corrected for the number of models {cited('holm')}."
        )
        works += ["wilcoxon", "holm"]
    sentences.append(model_text.software_sentence(models, ["optuna"] if "tpe" in searches else []))
    tables = {
        "leaderboard" if one is first else f"leaderboard-{number}": one.paper_table(system)
        for number, one in enumerate(leaderboards, 1)
    }
    methods = data_methods(splits.dataset).with_text(" ".join(dict.fromkeys(sentences)), works)
    return replace(methods, tables=tables)


def splits_line(splits: CVSplits) -> str:
    return f"{splits.output.label}. {splits.text}. Seed {splits.cv_settings.seed}."


def warning_blocks(splits: CVSplits) -> list[Block]:
    return [Paragraph(splits.warning, warning=True)] if splits.warning else []


def model_report(
    title: str,
    splits: CVSplits,
    blocks: Sequence[Block],
    methods: Methods,
    sheets: Mapping[str, pd.DataFrame],
) -> Report:
    subtitle = dated(splits.dataset.material.label, splits.dataset.name)
    return Report(title, subtitle, [*blocks, *data_blocks(splits.dataset)], splits.simulated, methods, sheets)


def in_pairs(makers: Iterable[Callable[[], Chart]], height: float = 2.7) -> list[Block]:
    """The charts, two to a row. One that cannot be drawn from these results is left out."""
    charts = []
    for make in makers:
        with suppress(InputError):
            charts.append(make())
    return in_rows(charts, height)


def _blocks(leaderboard: Leaderboard, chosen: str, system: units.System) -> list[Block]:
    splits = leaderboard.splits
    one = next((one for one in leaderboard.ranked if one.config.key == chosen), leaderboard.ranked[0])
    with_weights = next(
        (other for other in (one, *leaderboard.ranked) if other.config.model == "aw-stacking"), one
    )

    def figure(name: str, of: Evaluation = one) -> Callable[[], Chart]:
        return partial(FIGURES[name], leaderboard, of, system, Progress())

    several_folds = len(splits.parts) > 1
    sides: list[Side] = ["train", "spread"] if several_folds else ["train"]
    training = [leaderboard.column(key, system, side) for side in sides for key in ("r2", "rmse", "mae")]
    held_out = [leaderboard.column(key, system) for key in METRICS]
    names = ["parity", "errors", "samples"]
    if one.intervals:
        names.append("coverage")
    blocks: list[Block] = [
        Heading(f"{splits.output.label}. {leaderboard.finding(system)[0]}"),
        Paragraph(splits_line(splits)),
        *warning_blocks(splits),
        *map(Paragraph, leaderboard.remarks),
        *in_pairs([figure("ranking")], 0.8 + 0.18 * len(leaderboard.ranked)),
        Paragraph(RANKING_TEXT),
        TableBlock(*leaderboard.text_rows([*held_out, leaderboard.baseline_column()])),
        Heading("Training scores, and the spread over folds" if several_folds else "Training scores"),
        TableBlock(*leaderboard.text_rows([*training, leaderboard.time_column()])),
        *in_pairs([figure("parity-all")], min(8.2, 2.4 + 0.27 * len(leaderboard.ranked))),
        *in_pairs([figure("taylor")], 3.8),
        *in_pairs([figure("radar"), figure("train-test")], 3.2),
        *in_pairs([*map(figure, names), figure("weights", with_weights)]),
    ]
    if len(leaderboard.ranked) > 1:
        blocks += [Heading(f"{one.config.label} against the others"), Paragraph(wilcoxon_text(splits))]
        blocks.append(TableBlock(*leaderboard.paired_test_rows(one), left=2))
    return blocks


def _sheets(leaderboard: Leaderboard, system: units.System) -> dict[str, pd.DataFrame]:
    unit = leaderboard.splits.error_unit(system)
    folds = [
        {"Model": one.config.label, "Fold": number, "Tests": len(fold.rows), "R²": found["r2"]}
        | {unit.titled(key.upper()): found[key] / unit.scale for key in ("rmse", "mae")}
        for one in leaderboard.ranked
        for number, fold in enumerate(one.folds, 1)
        for found in [fold.scores]
    ]
    pairs = pd.DataFrame(
        [
            (one.config.label, it.other.config.label, it.groups, it.wins, it.p, it.adjusted)
            for one in leaderboard.ranked
            for it in leaderboard.paired_tests_of(one)
        ],
        columns=["Model", "Against", "Groups", "Closer in", "p", "Holm's p"],
    )
    return {
        "Leaderboard": leaderboard.numbers(system),
        "Folds": pd.DataFrame(folds),
        "Predictions": predictions_table(leaderboard.splits, leaderboard.ranked, system),
        "Wilcoxon": pairs,
    }
