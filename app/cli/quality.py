"""mixwright quality"""

from __future__ import annotations

import argparse
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from app.cli.arguments import add_json, add_list, add_units, key_values
from app.cli.console import note, print_json, print_table, progress_bar, saving
from app.cli.data_option import add_data_options, dataset_from
from app.cli.include_option import add_include_option
from app.cli.out_option import check_out
from core.common import units
from core.common.errors import InputError
from core.common.messages import msg
from core.common.text import names_text
from core.datasets.provenance import DEMO_MARK
from core.datasets.record_fields import SPECIFIED_AGE
from core.materials.parsing import parse_number
from core.quality.settings import QualitySettings

if TYPE_CHECKING:
    from core.datasets.dataset import Dataset
    from core.quality.assessment import Quality

_PRINTED_ROWS = 20


def register(commands: Any) -> None:
    parser = commands.add_parser("quality", help="check a plant's records: acceptance, shifts and forecasts")
    add_data_options(parser)
    add_specified_options(parser)
    add_list(parser, "--mix", "CODE", "report only these mixes")
    parser.add_argument("--since", metavar="DATE", help="report only what was cast from this day: YYYY-MM-DD")
    parser.add_argument(
        "--ticket",
        metavar="TICKET",
        help="say why this load broke low; --out is then its page for the customer",
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help="save a report as .pdf or .xlsx")
    add_json(parser)
    add_units(parser, "of typed and printed figures")
    add_include_option(parser, ("appendix",), "appendix: every table and chart, and the methods")
    parser.set_defaults(run=_quality)


def add_specified_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--code",
        choices=("aci", "en206", "gb"),
        help="the code (default: en206 on cubes, else aci); it is remembered for a stored dataset",
    )
    add_list(
        parser,
        "--specified",
        "CODE=MPA",
        "a mix's specified strength on the specimen as tested, or its class, as in M1=C30/37; "
        "it is remembered for a stored dataset, and CODE= forgets it",
    )
    parser.add_argument(
        "--specified-from-names", action="store_true", help="confirm the strengths that the mix codes suggest"
    )
    parser.add_argument("--age", metavar="DAYS", help="at which the strengths are specified (default: 28)")


def chosen_settings(options: argparse.Namespace, dataset: Dataset) -> QualitySettings:
    """Those that are remembered for a stored dataset, with the options of `add_specified_options`."""
    from app.quality.assessing import with_names_confirmed, with_specified

    before = _remembered(options, dataset) or QualitySettings()
    settings = replace(
        with_specified(before, _typed(options, dataset) if options.specified else {}),
        code=options.code or before.code,
        age=parse_number(SPECIFIED_AGE, options.age) if (options.age or "").strip() else before.age,
    )
    return with_names_confirmed(dataset, settings) if options.specified_from_names else settings


def remember(options: argparse.Namespace, dataset: Dataset, settings: QualitySettings) -> None:
    from app.datasets.quality_settings import remember_settings

    before = _remembered(options, dataset)
    if before and (chosen := replace(settings, age=before.age)) != before:
        remember_settings(dataset.name, chosen)
        note(
            msg(
                "settings_remembered",
                f"The code, the specified strengths and the volumes are remembered for {dataset.name}.",
            )
        )


def _remembered(options: argparse.Namespace, dataset: Dataset) -> QualitySettings | None:
    """None for a file."""
    from app.datasets.catalogue import list_datasets
    from app.datasets.quality_settings import remembered_settings

    stored = dataset.name == options.data and dataset.name in {info.name for info in list_datasets()}
    return remembered_settings(dataset.name) if stored else None


def _quality(options: argparse.Namespace) -> None:
    from app.quality.assessing import assess_dataset, find_ticket
    from app.quality.plain_values import quality_values

    if options.out:
        from app.reports.save import REPORT_SUFFIXES

        check_out(options, REPORT_SUFFIXES)
    try:
        since = date.fromisoformat(options.since).isoformat() if options.since else ""
    except ValueError:
        raise InputError(
            f"--since takes a date such as 2026-07-01, not '{options.since}'.", name="bad_date"
        ) from None
    dataset = dataset_from(options, any_material=True)
    settings = chosen_settings(options, dataset)
    with progress_bar() as progress:
        quality = assess_dataset(dataset, replace(settings, mixes=tuple(options.mix), since=since), progress)
    row_id = find_ticket(quality, options.ticket) if options.ticket else None
    remember(options, dataset, settings)
    _notes(quality, options.units)
    if options.json:
        print_json(quality_values(quality))
    elif row_id is None:
        _print(quality, options.units)
    else:
        _print_load(quality, row_id, options.units)
    if options.out:
        from app.reports.load import save_load_page
        from app.reports.quality import save_quality

        with saving(options.out) as progress:
            if row_id is None:
                save_quality(quality, options.units, options.out, progress, "appendix" in options.include)
            else:
                save_load_page(quality, row_id, options.units, options.out, progress)


def _print_load(quality: Quality, row_id: int, system: units.System) -> None:
    from app.quality import causes, text

    if quality.dataset.provenance.simulated:
        print(DEMO_MARK)
    print(f"{text.load_text(quality, row_id, system)[0]}.\n{causes.verdict_text(quality, row_id, system)}\n")
    if quality.accounts.at[row_id, "usual"] > 0:
        print_table(*causes.account_rows(quality, row_id, system))


def _typed(options: argparse.Namespace, dataset: Dataset) -> dict[str, float]:
    from app.quality.assessing import parse_specified
    from core.datasets.plant_tests import plant_tests
    from core.quality.counting import require_strength
    from core.quality.mix_levels import find_mix

    specimens = (
        plant_tests(dataset.for_verdicts, require_strength(dataset).key).groupby("mix")["specimen"].first()
    )
    typed = {}
    for name, value in key_values("--specified", options.specified, "CODE=MPA"):
        mix = find_mix(name, list(specimens.index), dataset.name)
        typed[mix] = parse_specified(value, mix, specimens[mix], options.units)
    return typed


def _notes(quality: Quality, system: units.System) -> None:
    from app.quality import text
    from app.quality.assessing import strengths_in_names

    for line in text.notes(quality):
        note(line)
    if suggested := strengths_in_names(quality):
        unit = units.shown(quality.output.unit, system)
        pairs = [f"{mix}={unit.amount(value)}" for mix, value in suggested.items()]
        note(
            msg(
                "strengths_suggested",
                f"The mix codes suggest these specified strengths: {names_text(pairs, _PRINTED_ROWS)}. "
                "Confirm them with --specified-from-names, or give your own with --specified.",
            )
        )


def _print(quality: Quality, system: units.System) -> None:
    from app.quality import causes, left_out, text
    from app.quality.attention import attention

    if quality.dataset.provenance.simulated:
        print(DEMO_MARK)
    for point in attention(quality, system):
        print(f"{point.headline} {point.detail}".strip())
    print(f"\n{text.period_text(quality)}. {text.basis_text(quality, system)}")
    print_table(*text.mix_rows(quality, system))
    failures, forecasts = text.failures_of(quality), text.forecasts_of(quality)
    if failures:
        print(f"\nFailures of {quality.code.label}, latest first")
        print_table(*text.failure_rows(quality, failures[:_PRINTED_ROWS], system))
        _print_rest(len(failures))
    if len(low := quality.low_results):
        print("\nLow results, latest first")
        print_table(*causes.low_rows(quality, low.head(_PRINTED_ROWS), system))
        _print_rest(len(low))
    if len(entries := left_out.to_list(quality)):
        print("\nNot judged")
        print_table(*left_out.not_judged_rows(quality, entries.head(_PRINTED_ROWS)))
        _print_rest(len(entries))
    if len(cured := left_out.field_cured_of(quality)):
        print(f"\n{left_out.FIELD_CURING_RULE}")
        print_table(*left_out.field_cured_rows(quality, cured.head(_PRINTED_ROWS), system))
        _print_rest(len(cured))
    if len(forecasts):
        age = quality.settings.age
        print(f"\nForecasts for {units.duration(age)}. {text.forecast_basis(forecasts, age)}")
        print_table(*text.forecast_rows(quality, forecasts.head(_PRINTED_ROWS), system))
        _print_rest(len(forecasts))


def _print_rest(count: int) -> None:
    if count > _PRINTED_ROWS:
        print(f"These are the first {_PRINTED_ROWS} of {count:,}. --json and an Excel report have them all.")
