"""mixwright savings"""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from app.cli.arguments import add_list
from app.cli.console import note, print_json, print_table, progress_bar, saving
from app.cli.data_option import add_data_options, dataset_from
from app.cli.mix_options import add_model_options, predictor_from
from app.cli.out_option import check_out
from app.cli.quality import add_specified_options, chosen_settings, remember
from core.datasets.provenance import DEMO_MARK
from core.materials.parsing import parse_number

if TYPE_CHECKING:
    from core.datasets.dataset import Dataset
    from core.quality.settings import QualitySettings


def register(commands: Any) -> None:
    parser = commands.add_parser("savings", help="the binder that can come out of every mix in production")
    add_data_options(parser)
    add_specified_options(parser)
    add_list(
        parser,
        "--annual-volume",
        "[CODE=]V",
        "the m3 (or yd3) in a year of all mixes, of a mix, or of 'MIX at PLANT' (default: from the "
        "tickets); it is remembered for a stored dataset, and CODE= forgets it",
    )
    add_model_options(parser)  # a model is trained only to allow for trials
    parser.add_argument("--out", type=Path, metavar="FILE", help="save the new batch weights as .xlsx")
    parser.set_defaults(run=_savings)


def _savings(options: argparse.Namespace) -> None:
    from app.quality import savings as text
    from core.materials.schema import STRENGTH

    if options.out:
        from app.reports.savings import SAVINGS_SUFFIXES

        check_out(options, SAVINGS_SUFFIXES)
    dataset = dataset_from(options, any_material=True)
    settings = _with_volumes(options, dataset, chosen_settings(options, dataset))
    calibrated = options.trials or options.stored_trials
    model = predictor_from(options, dataset, [STRENGTH]).models[STRENGTH] if calibrated else None
    with progress_bar() as progress:
        savings = text.savings_of(dataset, settings, progress, model)
    remember(options, dataset, settings)
    if options.json:
        print_json(text.savings_values(savings))
    else:
        lines = [DEMO_MARK] * dataset.provenance.simulated
        print("\n".join([*lines, f"{text.headline(savings)}.", text.summary(savings), ""]))
        print_table(*text.savings_rows(savings, options.units))
        for line in text.caveats(savings, options.units):
            note(line)
    if options.out:
        from app.reports.savings import save_savings

        with saving(options.out) as progress:
            save_savings(savings, options.units, options.out, progress)


def _with_volumes(
    options: argparse.Namespace, dataset: Dataset, settings: QualitySettings
) -> QualitySettings:
    from app.quality.savings import with_volume
    from core.design.production import plant_record
    from core.design.specification import ANNUAL_VOLUME
    from core.quality.mix_levels import find_mix

    for pair in options.annual_volume:
        name, _, volume = pair.rpartition("=")
        name = name and find_mix(name, plant_record(dataset, settings).names, dataset.name)
        settings = with_volume(settings, name, parse_number(ANNUAL_VOLUME, volume, options.units))
    return settings
