"""The command line that repeats a run. Importing this loads no ML library."""

from __future__ import annotations

from collections.abc import Iterable
from contextvars import ContextVar
from pathlib import Path

from core.common import units
from core.common.quoting import quoted
from core.materials.own_ingredients import with_own_ingredients
from core.materials.schema import Field, Material, Mix, Value, is_blank

# The arguments of the running command. They include the options for reading a file, which no result keeps.
typed_arguments: ContextVar[tuple[str, ...]] = ContextVar("typed", default=())


def command(words: Iterable[str]) -> str:
    """The command that is running or, in the window, one made of `words`."""
    if arguments := typed_arguments.get():
        words = map(_without_folder, arguments)
    return " ".join(map(quoted, ("mixwright", *words)))


def extended(made: str, words: Iterable[str]) -> str:
    """A result of `command` with more arguments. A running command has all of its own already."""
    return made if typed_arguments.get() else " ".join([made, *map(quoted, words)])


def pairs(mix: Mix, material: Material, system: units.System) -> list[str]:
    """The mix as the KEY=VALUE arguments of --set."""
    fields = with_own_ingredients(material, mix).fields
    return [f"{key}={as_typed(fields[key], value, system)}" for key, value in mix.items()]


def as_typed(item: Field, value: Value, system: units.System) -> str:
    if is_blank(value):
        return ""
    return value if isinstance(value, str) else units.plain(units.shown(item.unit, system).from_si(value), 12)


def _without_folder(word: str) -> str:
    """The file name of an absolute path, so that a shared report does not show its author's folders."""
    return Path(word).name if Path(word).is_absolute() else word
