"""mixwright codes"""

from __future__ import annotations

import argparse
import math
from dataclasses import replace
from typing import Any

from app.cli.arguments import add_list, key_values
from app.cli.console import note, print_json, print_table
from core.codes.class_requirements import exposure_names
from core.codes.margins import StrengthMargin
from core.codes.registry import DESIGN_CODES, NO_CODE
from core.common import units
from core.common.errors import InputError
from core.materials.parsing import parse_number


def register(commands: Any) -> None:
    parser = commands.add_parser("codes", help="show a design code's figures, or keep a variant of them")
    parser.add_argument("code", nargs="?", choices=[key for key in DESIGN_CODES if key != NO_CODE])
    parser.add_argument(
        "--variant", metavar="NAME", help="the variant to show or change, such as a national annex"
    )
    add_list(
        parser,
        "--set",
        "KEY=VALUE",
        "such as XC4.max_ratio=0.6 or k_slag=0.8; 0 lifts a limit of the table, and a blank restores it",
    )
    parser.add_argument("--delete", action="store_true", help="delete the variant")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.set_defaults(run=_codes)


def _codes(options: argparse.Namespace) -> None:
    from app.design import variants

    if (options.set or options.delete) and not options.variant:
        raise InputError("--set and --delete need --variant NAME.", name="variant_needed")
    if options.delete:
        variants.delete_variant(options.variant)
        note(f"Deleted the variant '{options.variant}'")
        return
    if not (options.code or options.variant):
        _list(variants.saved_variants(), options.json)
        return
    saved = {name.casefold() for name in variants.saved_variants()}
    if options.variant and (options.variant.casefold() in saved or not (options.set and options.code)):
        rule = variants.find_variant(options.variant)
        if options.code not in (None, rule.code):
            raise InputError(
                f"'{rule.variant}' is a variant of {rule.design_code.label}.", name="variant_of_other_code"
            )
    else:
        rule = StrengthMargin(options.code, variant=options.variant or "")
    if options.set:
        rule = _changed(rule, options.set)
        note(f"Saved the variant '{variants.save_variant(rule)}'")
    if options.json:
        print_json({"code": rule.code, "variant": rule.variant, "figures": rule.figures()})
    else:
        _print(rule)


def _list(saved: dict[str, StrengthMargin], as_json: bool) -> None:
    names = {
        key: [name for name, it in saved.items() if it.code == key] for key in DESIGN_CODES if key != NO_CODE
    }
    if as_json:
        print_json([{"code": key, "variants": own} for key, own in names.items()])
    else:
        rows = [[key, DESIGN_CODES[key].label, ", ".join(own)] for key, own in names.items()]
        print_table(["code", "name", "your variants"], rows)


def _changed(rule: StrengthMargin, pairs: list[str]) -> StrengthMargin:
    changed, known = dict(rule.changed), {name.upper(): name for name in exposure_names(rule)}
    for name, text in key_values("--set", pairs):
        exposure, dot, column = name.partition(".")
        field = rule.design_code.field(f"{known.get(exposure.upper(), exposure)}.{column}" if dot else name)
        changed[field.key] = parse_number(field, text)
    return replace(rule, changed={key: value for key, value in changed.items() if not math.isnan(value)})


def _print(rule: StrengthMargin) -> None:
    code, figures = rule.design_code, rule.figures()

    def cell(key: str) -> str:
        text = units.plain(figures[key]) if figures.get(key) else "–"
        return f"{text} *" if key in rule.changed else text

    print(f"{code.classes.table.edition if code.classes else code.label}, from secondary sources")
    rows = [[it.key, it.title, cell(it.key)] for it in code.parameters]
    print_table(["key", "figure", "value"], rows)
    if code.classes and exposure_names(rule):
        columns = [it.key for it in code.classes.table.columns]
        print()
        print_table(
            ["class", *columns],
            [[name, *(cell(f"{name}.{it}") for it in columns)] for name in exposure_names(rule)],
        )
    if rule.changed:
        print(f"* differs in the variant '{rule.variant}'")
