"""Tickets, mix codes and plants in a form in which two spellings of one are equal."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache

import numpy as np
import pandas as pd

_RUNS = re.compile(r"\d+|[^\W\d_]+")


def ticket_ids(labels: pd.Series) -> pd.Series:
    """007 and 7 are the same, and so are "t-12" and "T12"; 11-12 and 1-112 are not."""
    return _each(labels, _ticket_id)


def ticket_numbers(labels: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Each ticket's series, which is all but its last number, and that number."""
    codes, distinct = pd.factorize(labels)
    runs = [_ticket_id(text).rpartition("-") for text in distinct]
    series = np.array([*(start for start, _, _ in runs), ""], object)
    numbers = np.array([*(float(end) if end.isdecimal() else np.nan for *_, end in runs), np.nan])
    return pd.Series(series[codes], labels.index), pd.Series(numbers[codes], labels.index)


def name_id(name: str) -> str:
    """A mix code or a plant without its letter case and spaces."""
    return "".join(name.casefold().split())


def name_ids(labels: pd.Series) -> pd.Series:
    return _each(labels, name_id)


def in_one_spelling(labels: pd.Series) -> pd.Series:
    """With each name in its commonest spelling."""
    counts = labels.value_counts()
    spellings = {
        name_id(text): text for text in sorted(counts.index, key=lambda text: (counts[text], text.swapcase()))
    }
    return labels if len(spellings) == len(counts) else _each(labels, lambda text: spellings[name_id(text)])


@lru_cache(maxsize=2**18)
def _ticket_id(text: str) -> str:
    runs = [text] if text.isdecimal() else _RUNS.findall(text.casefold().removesuffix(".0"))
    return "-".join(run.lstrip("0") or "0" for run in runs)


def _each(labels: pd.Series, change: Callable[[str], str]) -> pd.Series:
    codes, distinct = pd.factorize(labels)
    changed = np.array([*map(change, distinct.tolist()), None], object)
    return pd.Series(changed[codes], labels.index, "str")
