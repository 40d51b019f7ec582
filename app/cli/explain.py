"""mixwright explain"""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from app.cli.console import note, print_json, print_table, progress_bar, saving
from app.cli.data_option import add_data_options, dataset_from, targets_from
from app.cli.mix_options import add_model_options, add_set_option, mix_from, predictor_from
from app.cli.out_option import check_out
from app.explain.options import FIGURES, ROWS, ExplainOptions
from core.common.errors import InputError
from core.datasets.provenance import DEMO_MARK

if TYPE_CHECKING:
    from core.datasets.dataset import Dataset

_SUFFIXES = (".pdf", ".xlsx", ".csv", ".png", ".svg", ".zip")


def register(commands: Any) -> None:
    parser = commands.add_parser("explain", help="show what drives the predictions (SHAP)")
    add_data_options(parser)
    add_model_options(parser)
    add_set_option(parser)
    many: Any = {"action": "extend", "nargs": "+", "default": []}
    parser.add_argument("--versus", **many, metavar="KEY=VALUE", help="what differs in a mix to compare with")
    parser.add_argument("--figure", choices=FIGURES, metavar="NAME", help=f"one of {', '.join(FIGURES)}")
    parser.add_argument("--input", **many, metavar="KEY", help="the one or two inputs of a figure")
    parser.add_argument(
        "--ranges", **many, metavar="KEY=A,B", help="limits of the dosage ranges, such as water=160,190"
    )
    parser.add_argument(
        "--rows", type=int, default=ROWS, metavar="N", help=f"how many tests to explain (default: {ROWS})"
    )
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FILE",
        help="a .pdf or .xlsx report, a .zip for a paper, or a figure or its table",
    )
    parser.set_defaults(run=_explain)


def _explain(arguments: argparse.Namespace) -> None:
    from app.models.configs import find_config
    from app.models.training import learnable
    from core.explanation.context import ExplanationContext

    _check(arguments)
    dataset = dataset_from(arguments)
    targets = targets_from(arguments, dataset)
    together = bool(arguments.target and len(targets) > 1)
    if together and (arguments.json or not _takes_several(arguments)):
        raise InputError(
            "Several --target need --out with a .zip, or with a --figure to draw for each.",
            name="targets_need_out",
        )
    trainable, _ = learnable(dataset, find_config(arguments.model), targets)
    targets = targets if together else list(trainable)[:1]
    # A mistake is refused before the training, not after.
    fields = {target: _parse_options(arguments, dataset, target) for target in targets}
    predictor = predictor_from(arguments, dataset, targets)
    if skipped := [predictor.skipped[target] for target in targets if target not in predictor.models]:
        raise InputError(" ".join(skipped), name="nothing_to_explain")
    each = [ExplainOptions(ExplanationContext(predictor, target), **fields[target]) for target in targets]
    if arguments.out:
        _save(each, arguments.figure, arguments.out)
    for options in each:
        if not arguments.figure:
            (_print_mix if options.mix else _print_summary)(options, arguments.json)
        elif arguments.json or not arguments.out:
            _print_figure(options, arguments.figure, arguments.json)


def _takes_several(arguments: argparse.Namespace) -> bool:
    return bool(arguments.out and (arguments.figure or arguments.out.suffix.lower() == ".zip"))


def _check(arguments: argparse.Namespace) -> None:
    check_out(arguments, _SUFFIXES)
    if arguments.rows < 1:
        raise InputError(f"--rows must be at least 1, not {arguments.rows}.", name="too_few_rows")
    if len(set(arguments.input)) != len(arguments.input) or len(arguments.input) > 2:
        raise InputError("--input takes one input, or two different ones.", name="one_or_two_inputs")
    if arguments.figure == "pair" and len(arguments.input) == 1:
        raise InputError(
            "--figure pair takes two --input, or none for the strongest pair.", name="pair_needs_two_inputs"
        )
    if not arguments.set and (arguments.versus or arguments.figure in ("waterfall", "comparison")):
        raise InputError("Give the mix to explain with --set.", name="mix_needed")
    if arguments.figure == "comparison" and not arguments.versus:
        raise InputError("Say with --versus what differs in the other mix.", name="other_mix_needed")


def _parse_options(arguments: argparse.Namespace, dataset: Dataset, target: str) -> dict[str, Any]:
    from core.datasets.ranges import input_ranges
    from core.explanation.ranges import read_edges
    from core.prediction.typed_mixes import checked_mix

    tests = dataset.rows_for(target)
    present = [item for item in dataset.inputs_for(target) if tests[item.key].notna().any()]
    fixed = input_ranges(tests, present).fixed
    inputs = {item.key: item for item in present if item.key not in fixed}
    limits = {key: text for key, _, text in (pair.partition("=") for pair in arguments.ranges)}
    for key in (*arguments.input, *limits):
        if key not in inputs:
            raise InputError(
                f"'{key}' is not an input that varies in this model. Choose from: {', '.join(inputs)}.",
                name="input_not_varied",
            )
    for key, text in limits.items():
        if inputs[key].is_choice or not text:
            raise InputError(
                f"--ranges takes a numeric input and its limits, as in water=160,190, not '{key}'.",
                name="bad_ranges",
            )
    edges = {
        key: read_edges(inputs[key], text.replace(",", ";"), arguments.units) for key, text in limits.items()
    }

    mix = mix_from(arguments.set, dataset.material, arguments.units) or None
    other = (
        {**mix, **mix_from(arguments.versus, dataset.material, arguments.units)}
        if mix and arguments.versus
        else None
    )
    for one in filter(None, (mix, other)):
        checked_mix(dataset, one)
    key, second = [*arguments.input, "", ""][:2]
    selected = {"key": key or next(iter(edges), ""), "second": second, "colour": second or None}
    pair = (key, second) if second else None
    return {
        "system": arguments.units,
        "rows": arguments.rows,
        "edges": edges,
        "mix": mix,
        "other": other,
        "pair": pair,
    } | selected


def _save(each: list[ExplainOptions], figure: str | None, path: Path) -> None:
    from app.explain.figures import find
    from app.methods.paragraphs import explanation_methods
    from app.reports.explanation import save_explanation
    from app.reports.figure_export import save_chart
    from app.reports.save import REPORT_SUFFIXES
    from core.figures.lettered import lettered

    with saving(path) as progress:
        if not figure and path.suffix.lower() in REPORT_SUFFIXES:
            save_explanation(each, path, progress)
        else:
            figure = figure or ("comparison" if each[0].other else "waterfall" if each[0].mix else "beeswarm")
            charts = {
                it.context.output.label: find(figure, it, part).chart for it, part in progress.each(each)
            }
            title = "; ".join(dict.fromkeys(chart.title for chart in charts.values()))
            chart = lettered(title, charts) if len(charts) > 1 else charts.popitem()[1]
            save_chart(chart, path, explanation_methods(*each))


def _print_figure(options: ExplainOptions, figure: str, as_json: bool) -> None:
    from app.explain.figures import find
    from dao.tables.table_output import csv_text

    with progress_bar() as progress:
        chart = find(figure, replace(options, system="SI") if as_json else options, progress).chart
    table = chart.numbers
    if as_json:
        print_json(table.to_dict("records"))
    else:
        print(csv_text(table), end="")


def _print_mix(options: ExplainOptions, as_json: bool) -> None:
    from app.explain import figures, mix_text
    from app.predict import result_text

    with progress_bar() as progress:
        found = figures.explain_selected_mix(options, progress, compared=True)
    explanation, result = found.explanation, found.prediction.results[options.context.target]
    for line in result_text.notes(found.prediction):
        note(line)
    lines = [" ".join(mix_text.sentences(found)), *mix_text.outside_lines(found)]
    if as_json:
        numbers = {name: getattr(explanation, name) for name in ("baseline", "prediction", "contributions")}
        rest = {"low": result.low, "high": result.high, "sampled": not explanation.exact}
        print_json(_json_header(options) | numbers | rest | {"notes": [*_notes(options), *lines]})
        return
    print(
        *_notes(options),
        mix_text.prediction_lines(found),
        *lines,
        mix_text.basis_text(found),
        sep="\n",
    )
    print_table(*mix_text.contribution_rows(found))


def _print_summary(options: ExplainOptions, as_json: bool) -> None:
    from app.explain import explanations
    from app.explain import text as explain_text
    from core.figures.scale import numbers

    context, system = options.context, options.system
    with progress_bar() as progress:
        summary = explanations.summary_of(
            context, progress.part(0, 1, "Calculating contributions"), options.rows
        )
    sentences = explain_text.sentences(summary, system)
    if as_json:
        found = {"baseline": context.baseline, "rows": len(summary), "sampled": not summary.exact.all()}
        words = {"sentences": sentences, "notes": [*_notes(options), explain_text.CAUSATION_NOTE]}
        print_json(_json_header(options) | found | {"importance": summary.importance} | words)
        return
    unit = context.effect_unit(system)
    print(*_notes(options), f"{context.output.label}. {explain_text.basis_text(summary, system)}\n", sep="\n")
    sizes = numbers(unit, [size / unit.scale for size in summary.importance.values()])
    rows = [[context.inputs[key].label, size] for key, size in zip(summary.importance, sizes, strict=True)]
    print_table(["Input", unit.titled("Average effect, mean |SHAP|")], rows)
    for key, edges in options.edges.items():
        print()
        print_table(*explain_text.range_rows(summary, key, edges, system))
    print("", *sentences, explain_text.CAUSATION_NOTE, sep="\n")


def _json_header(options: ExplainOptions) -> dict[str, Any]:
    from app.predict.specimen_text import specimen_id
    from core.materials.schema import STRENGTH

    context = options.context
    source = {"dataset": context.dataset.name, "model": context.predictor.config.model}
    if context.target == STRENGTH:
        source["specimen"] = specimen_id(context.dataset, options.mix or {})
    return {
        "target": context.target,
        "unit": context.output.unit,
        "log_scale": context.model.scale.log,
        **source,
        "simulated": context.simulated,
    }


def _notes(options: ExplainOptions) -> list[str]:
    from app.explain.text import warnings

    return ([DEMO_MARK] if options.context.simulated else []) + warnings(options.context)
