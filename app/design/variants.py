"""The user's own variants of a design code's figures, such as a national annex."""

from __future__ import annotations

from dataclasses import replace

from core.codes.margins import StrengthMargin
from core.common.errors import InputError
from core.common.names import valid_name
from dao.store.named_values import NamedValues

LONGEST_NAME = 40
_STORE = NamedValues("code variants", StrengthMargin)


def saved_variants() -> dict[str, StrengthMargin]:
    return {name: replace(rule, variant=name) for name, rule in _STORE.read().items()}


def find_variant(name: str) -> StrengthMargin:
    known = saved_variants()
    for rule in known.values():
        if rule.variant.casefold() == name.strip().casefold():
            return rule
    choices = f" Choose from: {', '.join(known)}." if known else ""
    raise InputError(
        f"There is no variant '{name}'.{choices}",
        name="unknown_variant",
        hint="" if known else "Make one with: mixwright codes",
    )


def save_variant(rule: StrengthMargin) -> str:
    """Replaces a variant of the same code and name. Returns the name, tidied."""
    name = valid_name(rule.variant, "variant", LONGEST_NAME)
    for other in saved_variants().values():
        if other.variant.casefold() == name.casefold():
            if other.code != rule.code:
                raise InputError(
                    f"'{name}' is a variant of {other.design_code.label}. Choose another name.",
                    name="variant_of_other_code",
                )
            name = other.variant
    _STORE.write(name, StrengthMargin(rule.code, changed=rule.changed))
    return name


def delete_variant(name: str) -> None:
    _STORE.write(find_variant(name).variant, None)
