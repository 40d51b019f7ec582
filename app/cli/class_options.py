"""The options that name a design code and a class of concrete."""

from __future__ import annotations

import argparse
from dataclasses import replace
from typing import Any

from app.cli.arguments import add_list
from core.codes.class_requirements import code_for
from core.codes.concrete_class import AGGREGATE_SIZE, ConcreteClass
from core.codes.margins import DEVIATION, TESTS, StrengthMargin
from core.codes.registry import DESIGN_CODES, NO_CODE
from core.common.errors import InputError
from core.design.specification import Specification
from core.materials.parsing import required_number


def add_class_options(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--code", choices=DESIGN_CODES, help="the design code, which sets the margin and the limits"
    )
    parser.add_argument(
        "--variant", metavar="NAME", help="your variant of a code's figures (see mixwright codes)"
    )
    parser.add_argument(
        "--class", dest="strength_class", metavar="CLASS", help="such as C30/37, 4500psi or C40"
    )
    add_list(parser, "--exposure", "CLASS", "such as XC4 XF1, or F2", default=None)
    parser.add_argument("--slump-class", metavar="CLASS", help="S1 to S5, or a target such as 100mm or 4in")
    parser.add_argument("--aggregate-size", metavar="MM", help="the largest aggregate (default: 19)")
    parser.add_argument(
        "--sd", metavar="S", help="the plant's standard deviation (default: from its records)"
    )
    parser.add_argument("--tests", metavar="N", help="the number of tests behind --sd")


def with_class(spec: Specification, options: argparse.Namespace, usual_code: str = NO_CODE) -> Specification:
    """The specification with the typed code and class. A class that only one code has needs no --code."""
    typed: dict[str, Any] = {
        "strength": options.strength_class,
        "exposures": options.exposure and tuple(options.exposure),
        "slump": options.slump_class,
        "aggregate_size": options.aggregate_size and required_number(AGGREGATE_SIZE, options.aggregate_size),
    }
    concrete = replace(spec.concrete, **{name: value for name, value in typed.items() if value is not None})
    rule = _rule(spec.rule, options, concrete, usual_code)
    if options.sd is not None:
        if not rule.design_code.uses_deviation:
            raise InputError("--sd is for --code aci, en206 or gb.", name="sd_needs_code")
        rule = replace(rule, deviation=required_number(DEVIATION, options.sd, options.units), tests=None)
    if options.tests is not None:
        if not rule.deviation:
            raise InputError(
                "--tests needs --sd, the standard deviation of those tests.", name="tests_need_sd"
            )
        rule = replace(rule, tests=int(required_number(TESTS, options.tests)))
    return replace(spec, rule=rule, concrete=concrete)


def _rule(
    rule: StrengthMargin, options: argparse.Namespace, concrete: ConcreteClass, usual: str
) -> StrengthMargin:
    if options.variant:
        from app.design.variants import find_variant

        variant = find_variant(options.variant)
        if options.code not in (None, variant.code):
            raise InputError(
                f"'{variant.variant}' is a variant of {variant.design_code.label}.",
                name="variant_of_other_code",
            )
        return replace(variant, deviation=rule.deviation, tests=rule.tests)
    if options.code:
        return replace(rule, code=options.code, changed={}, variant="")
    if rule.code != NO_CODE:
        return rule
    has_class = concrete.strength or concrete.exposures
    return replace(rule, code=code_for(concrete.strength, concrete.exposures) if has_class else usual)
