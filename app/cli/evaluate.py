"""mixwright evaluate"""

from __future__ import annotations

import argparse
from typing import Any

from app.cli.console import note, print_json, print_table, progress_bar
from app.cli.data_option import add_data_options, dataset_from, targets_from
from core import units
from core.learners.registry import DEFAULT_MODEL, LEARNERS, entry_for
from core.provenance import DEMO_MARK
from core.recipe import HOLDOUT_TEXT, Recipe


def register(commands: Any) -> None:
    parser = commands.add_parser("evaluate", help="score models on data that they never saw")
    add_data_options(parser)
    parser.add_argument("--model", action="extend", nargs="+", metavar="ID", help=f"of {', '.join(LEARNERS)}")
    parser.add_argument(
        "--holdout", choices=HOLDOUT_TEXT, help="default: study where there are five, else mix"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.set_defaults(run=_evaluate)


def _evaluate(options: argparse.Namespace) -> None:
    from core.evaluation import evaluate

    models = options.model or [DEFAULT_MODEL]
    labels = {model: entry_for(model).label for model in models}
    dataset = dataset_from(options)
    runs = [(model, target) for target in targets_from(options, dataset) for model in models]
    with progress_bar() as progress:
        found = [
            evaluate(dataset, target, Recipe(model, options.holdout), part.part(0, 1, labels[model]))
            for (model, target), part in progress.each(runs)
        ]
    simulated = dataset.provenance.simulated
    if simulated:
        note(DEMO_MARK)
    if options.json:
        names = [{"model": one.recipe.model, "target": one.target, "holdout": one.holdout} for one in found]
        print_json(
            [name | one.scores | {"simulated": simulated} for name, one in zip(names, found, strict=True)]
        )
        return
    rows = []
    for one in found:
        unit, scores = units.shown(dataset.material.output(one.target).unit), one.scores
        errors = unit.difference(scores["rmse"]), unit.difference(scores["mae"]), f"{scores['r2']:.3f}"
        rows.append(
            [one.recipe.model, one.target, *errors, f"{scores['coverage']:.0%}", HOLDOUT_TEXT[one.holdout]]
        )
    print_table(["Model", "Output", "RMSE", "MAE", "R2", "In interval", "Validation"], rows)
