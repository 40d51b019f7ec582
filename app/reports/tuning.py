"""A search and its result, as a PDF to read or a workbook of its trials."""

from __future__ import annotations

from functools import partial
from pathlib import Path

import pandas as pd

from app.leaderboard import Board
from app.reports.comparison import check_suffix, in_pairs, plan_line, save_study_report, save_study_sheets
from app.reports.document import Block, Heading, Table, Words
from app.tuning import Tuned
from core import units
from core.figures import trials
from core.learners.registry import tuned_learners


def save_tuning(tuned: Tuned, system: units.System, path: Path) -> None:
    check_suffix(path)
    plan, study, names = tuned.plan, tuned.study, tuned_learners(tuned.study.model)
    board = Board.of(plan, [one for one in (tuned.scored, tuned.untuned) if one])
    lines = [plan_line(plan), *board.remarks, tuned.search_text(system), tuned.verdict_text(system)]
    header, settings = tuned.settings_rows()
    convergence = trials.convergence(plan, study, system)
    if path.suffix.lower() == ".xlsx":
        sheets = {"Best settings": pd.DataFrame(settings, columns=header), "Scores": board.numbers(system)}
        sheets["Convergence"] = convergence.table
        sheets |= {name: trials.trial_table(plan, study, name, system) for name in names}
        save_study_sheets(sheets, list(filter(None, [tuned.name, plan.warning, *lines])), plan, path)
        return
    columns = [
        board.column(key, system) for key in ("r2", "rmse", "mse", "mae", "mape", "correlation", "sd_ratio")
    ]
    blocks: list[Block] = [
        *[Words(plan.warning, warning=True)] * bool(plan.warning),
        *map(Words, lines),
        *[Table(*board.text_rows(columns))] * bool(board.ranked),
        *in_pairs([lambda: convergence]),
        Heading("Best settings"),
        Table(header, settings),
    ]
    for name in names:
        blocks += in_pairs([partial(trials.heat_map, plan, study, name, None, system)])
        blocks += in_pairs([partial(trials.parallel_coordinates, plan, study, name, system)])
    save_study_report(f"Tuning: {tuned.name}", plan, blocks, path)
