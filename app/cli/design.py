"""mixwright design"""

from __future__ import annotations

import argparse
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from app.cli.batch_options import add_batch_options, night_from, order_from, print_opening
from app.cli.console import note, print_json, print_table, progress_bar
from app.cli.data_option import add_data_options, dataset_from, targets_from
from app.cli.design_options import add_specification_options, specification_from
from app.cli.include_option import add_include_option
from app.cli.mix_options import add_model_options, predictor_from
from app.cli.out_option import check_out
from core.common.errors import InputError
from core.common.json_values import to_json
from core.datasets.provenance import DEMO_MARK

if TYPE_CHECKING:
    from core.common.units import System
    from core.datasets.dataset import Dataset
    from core.design.result import Design
    from core.design.specification import Specification


def register(commands: Any) -> None:
    parser = commands.add_parser("design", help="propose mixes that meet a specification")
    add_data_options(parser)
    add_model_options(parser)
    parser.add_argument("--out", type=Path, metavar="FILE", help="a .csv or .xlsx table, or a .pdf report")
    add_include_option(
        parser,
        ("appendix",),
        "appendix: the notes on the design, and in a PDF the other mixes and the methods",
    )
    add_specification_options(parser.add_argument_group("the specification"))
    sheets = parser.add_argument_group("the batch sheet and the submittal")
    add_batch_options(sheets)
    sheets.add_argument(
        "--submittal", type=Path, metavar="FILE", help="write a submittal for the client, as .pdf or .xlsx"
    )
    sheets.add_argument("--mix-code", metavar="TEXT", help="the mix's code on the submittal")
    sheets.add_argument(
        "--mix", type=int, default=1, metavar="N", help="the rank of the mix to report and batch (default: 1)"
    )
    parser.set_defaults(run=_design)


def _design(options: argparse.Namespace) -> None:
    from app.design import designs
    from app.design.mix_to_batch import designed_mix, opening_of
    from app.reports.batch_sheet import BATCH_SUFFIXES, save_batch_sheet, sheet_of
    from app.reports.design import DESIGN_SUFFIXES, save_design
    from app.reports.submittal import save_submittal

    check_out(options, DESIGN_SUFFIXES)
    for name in ("batch", "submittal"):
        check_out(options, BATCH_SUFFIXES, name)
    dataset, system = dataset_from(options), options.units
    available = designs.design_options(dataset)
    specs = [specification_from(options, available, name) for name in options.spec or [None]]
    if len(specs) > 1:
        _compare(options, dataset, specs)
        return
    spec = specs[0]
    problem, order = (
        designs.checked_problem(dataset, spec, system),
        order_from(options, available.proportioning),
    )
    history, cast = night_from(options)
    if options.save_spec:
        name = designs.save_specification(dataset.material.id, options.save_spec, spec)
        note(f"Saved the specification '{name}'")
    predictor = predictor_from(
        options, dataset, list(dict.fromkeys([*targets_from(options, dataset), *problem.targets]))
    )
    with progress_bar() as progress:
        design = designs.design_mix(problem, predictor, progress, system)
    if not 1 <= options.mix <= len(design.mixes):
        raise InputError(
            f"--mix {options.mix}: the proposals are numbered from 1 to {len(design.mixes)}.",
            name="unknown_proposal",
        )
    chosen = design.ranked.index[options.mix - 1]
    mix, plan = designed_mix(design, chosen, system) if order or history or options.cast else None, None
    if mix and mix.opening_strength:
        plan = opening_of(mix, predictor.predict(mix.mix, system), mix.opening_strength, history, cast)
    elif history or options.cast:
        raise InputError(
            "An opening time needs the strength to open at. Add --minimise time_to_compressive_strength@30, "
            "for example.",
            name="opening_needs_strength",
        )
    sheet = order and mix and sheet_of(mix, order, system, plan)
    appendix = "appendix" in options.include
    if options.out:
        save_design(design, options.out, system, chosen, appendix)
        note(f"Saved {options.out}")
    if sheet:
        save_batch_sheet(sheet, options.batch)
        note(f"Saved {options.batch}")
    if options.submittal:
        save_submittal(design, chosen, options.submittal, system, options.mix_code or "")
        note(f"Saved {options.submittal}")
    if options.json:
        print_json({"model": predictor.config.model} | _as_json(design, chosen))
    else:
        _print(design, chosen, system)
        if plan:
            print_opening(plan)
        sys.stdout.flush()
    for line in (*design.cautions, *(design.notes if appendix else ())):
        note(line)


def _compare(options: argparse.Namespace, dataset: Dataset, specs: list[Specification]) -> None:
    from app.design import comparison, designs
    from app.reports.design import save_comparison

    if options.batch or options.submittal or options.save_spec:
        raise InputError(
            "--batch, --submittal and --save-spec need a single --spec.", name="single_spec_needed"
        )
    check_out(options, (".pdf", ".xlsx"))
    problems = [designs.checked_problem(dataset, spec, options.units) for spec in specs]
    targets = [*targets_from(options, dataset), *(key for problem in problems for key in problem.targets)]
    predictor = predictor_from(options, dataset, list(dict.fromkeys(targets)))
    with progress_bar() as progress:
        found = comparison.compare_specifications(problems, predictor, progress, options.units)
    for line in (*found.failures, *found.cautions, *found.notes):
        note(line)
    if options.out:
        save_comparison(found, options.out, options.units)
        note(f"Saved {options.out}")
    if options.json:
        each = [_as_json(design, design.ranked.index[0]) for design in found.designs]
        print_json({"model": predictor.config.model, "designs": each, "failures": found.failures})
    else:
        if dataset.provenance.simulated:
            print(DEMO_MARK)
        print_table(*found.table(options.units))


def _as_json(design: Design, chosen: int) -> dict[str, Any]:
    from app.design.limits import limit_lines
    from app.design.recommendation import adjustment, reasons
    from app.reports.design import design_table

    notes = [*design.cautions, *design.notes]
    return {
        "dataset": design.dataset,
        "simulated": design.simulated,
        "specification": to_json(design.spec),
        "specimen": design.specimen or None,
        "mixes": design_table(design).to_dict("records"),
        "limits": [asdict(line) for line in limit_lines(design, chosen)],
        "unchecked": list(design.unchecked),
        "first_trial": design.first_trial,
        "adjustment": asdict(adjustment(design, chosen)) if design.production else None,
        "reasons": reasons(design, chosen, "SI"),
        "notes": [DEMO_MARK, *notes] if design.simulated else notes,
    }


def _print(design: Design, chosen: int, system: System) -> None:
    from app.design import answer, text
    from app.design.limits import limit_lines, limit_rows, unchecked_text
    from app.design.recommendation import reasons

    if design.simulated:
        print(DEMO_MARK)
    print(f"{answer.title(design, chosen, system)}: {answer.figures_text(design, chosen, system)}")
    print(f"{text.conditions_text(design, chosen, system)}\n")
    print_table(*text.side_by_side(design, text.best_mixes(design, chosen), system))
    header, rows = limit_rows(limit_lines(design, chosen, system), system)
    if rows:
        print()
        print_table([f"Mix {design.rank(chosen)}", *header[1:]], rows)
    print("", *filter(None, (*reasons(design, chosen, system), unchecked_text(design.unchecked))), sep="\n")
