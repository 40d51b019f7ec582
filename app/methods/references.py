"""The works that a methods paragraph cites, and where Mixwright departs from them."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from typing import Any

import resources
from core.learners.registry import BASELINE, entry_for


def reference(key: str) -> str:
    """The entry of a work in a list of references."""
    return _file()["works"][key]


def cited(*keys: str) -> str:
    """Works as they are cited in a sentence, as in "(Breiman 2001; Ke et al. 2017)"."""
    found = []
    for key in keys:
        authors, year, *_ = re.split(r" \((\d{4})\)", reference(key))
        first, *others = authors.split(", ")
        found.append(f"{first} et al. {year}" if others else f"{first} {year}")
    return f"({'; '.join(found)})"


def works_of(method: str) -> list[str]:
    """The keys of the works that describe a model or a search, by its id."""
    return _file()["methods"].get(method, [])


def reference_keys(model_ids: Iterable[str], searches: Iterable[str] = ()) -> list[str]:
    """The keys of the works behind these models, their members and these searches."""
    named = [name for model in model_ids if model != BASELINE for name in (model, *entry_for(model).members)]
    works = [*(key for name in named for key in works_of(name)), "scikit-learn"]
    return works + [key for search in searches for key in works_of(search)]


def description(method: str) -> str:
    """A model or a search as a sentence names it."""
    return _file()["descriptions"].get(method) or entry_for(method).label


def departures(methods: Iterable[str]) -> list[str]:
    """Sentences on where these models or searches differ from their papers, or fill a gap in them."""
    return list(dict.fromkeys(filter(None, map(_file()["departures"].get, methods))))


@cache
def _file() -> dict[str, Any]:
    return tomllib.loads((resources.FOLDER / "references.toml").read_text("utf-8"))
