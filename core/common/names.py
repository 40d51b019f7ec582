"""The check of a name that the user gives to something saved."""

import re

from core.common.errors import InputError


def valid_name(name: str, noun: str, longest: int, *, keep_spacing: bool = False) -> str:
    """The name, trimmed and with single spaces. Raises InputError if it is empty, too long or unprintable.

    `noun` says what is named, as in "dataset". With `keep_spacing`, the spaces between words stay as typed.
    """
    name = name.strip() if keep_spacing else " ".join(name.split())
    if not name:
        raise InputError(f"Give the {noun} a name.", name="name_needed")
    if len(name) > longest or not name.isprintable():
        raise InputError(
            f"Give the {noun} a name of one line and at most {longest} printable characters.", name="bad_name"
        )
    return name


def figure_stem(title: str) -> str:
    """A figure's title in small letters with hyphens, which every system takes as a name."""
    return "-".join(re.findall(r"[^\W_]+", title.lower()))[:70].strip("-") or "figure"
