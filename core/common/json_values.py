"""Dataclasses to and from JSON or TOML values, checked against their annotations.

The names of a stored dataclass's fields are its JSON keys, and so part of a released format. A field that is
stored in another way says so in its annotation, with `cattrs.override`.
"""

from __future__ import annotations

import math
from dataclasses import is_dataclass
from functools import cache
from typing import Annotated, Any, TypeVar, get_origin, get_type_hints

from cattrs import BaseValidationError, Converter, transform_error
from cattrs.cols import (
    homogenous_tuple_structure_factory,
    is_mutable_sequence,
    is_sequence,
    list_structure_factory,
)
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn
from cattrs.v import format_exception

T = TypeVar("T")


def to_json(value: Any) -> Any:
    """As strict JSON values, with None for each number that is not finite."""
    return without_nan(_converter(blanks=True).unstructure(value))


def from_json(kind: type[T], value: Any, *, blanks: bool = True) -> T:
    """The reverse of `to_json`. Raises ValueError, which names the first part that is wrong.

    None is read as NaN where a number is due, or refused if no `blanks` are allowed.
    """
    try:
        return _converter(blanks=blanks).structure(value, kind)
    except (BaseValidationError, TypeError, AttributeError) as error:
        fault, _, place = transform_error(error, "", _fault)[0].rpartition(" @ ")
        raise ValueError(f"{fault} at {place.lstrip('.')}" if place else fault) from error


def without_nan(value: Any) -> Any:
    """A copy with None for each number that is not finite."""
    if isinstance(value, dict):
        return {key: without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [without_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


@cache
def _converter(*, blanks: bool) -> Converter:
    """By default cattrs would make the text "None" of null, True of "no" and a list of letters of a text."""

    def number(value: Any, _: Any) -> float:
        return math.nan if value is None and blanks else _checked(value, int | float)

    def number_or_text(value: Any, kind: Any) -> float | str:
        return value if isinstance(value, str) else number(value, kind)

    def sequence_hook(kind: Any) -> Any:
        factory = list_structure_factory if is_mutable_sequence(kind) else homogenous_tuple_structure_factory
        structure = factory(kind, converter)
        return lambda value, _: structure(_checked(value, list | tuple), kind)

    converter = Converter(forbid_extra_keys=True)
    converter.register_structure_hook_factory(
        is_dataclass, lambda kind: make_dict_structure_fn(kind, converter, **_overrides(kind))
    )
    converter.register_unstructure_hook_factory(
        is_dataclass, lambda kind: make_dict_unstructure_fn(kind, converter, **_overrides(kind))
    )
    converter.register_structure_hook_factory(is_sequence, sequence_hook)
    converter.register_structure_hook(str, _checked)
    converter.register_structure_hook(bool, _checked)
    converter.register_structure_hook(int, _checked)
    converter.register_structure_hook(float, number)
    converter.register_structure_hook(float | str, number_or_text)
    converter.register_structure_hook(
        float | str | None, lambda value, kind: None if value is None else number_or_text(value, kind)
    )
    return converter


def _overrides(kind: type) -> dict[str, Any]:
    """By field. cattrs itself misses them under `from __future__ import annotations`."""
    hints = get_type_hints(kind, include_extras=True)
    return {name: hint.__metadata__[0] for name, hint in hints.items() if get_origin(hint) is Annotated}


def _checked(value: Any, kind: Any) -> Any:
    if not isinstance(value, kind) or (isinstance(value, bool) and kind is not bool):
        raise ValueError(f"{str(value)[:40]!r} is not of the expected type")
    return value


def _fault(error: BaseException, kind: type | None) -> str:
    return str(error) if type(error) is ValueError else format_exception(error, kind)
