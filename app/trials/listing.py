"""The list of saved series of trial mixes. Home reads it before any ML library has loaded."""

from __future__ import annotations

from dataclasses import dataclass

from dao.store.named_values import NamedValues


@dataclass(frozen=True)
class SavedSeries:
    """These fields are stored JSON keys."""

    code: str
    title: str
    state: str
    material: str
    dataset: str
    saved: str
    trials: list[int]  # the ids of the stored trials that hold its results


LISTED = NamedValues("trial series, listed", SavedSeries)


def saved_series() -> list[SavedSeries]:
    """The latest first."""
    return sorted(LISTED.read().values(), key=lambda it: it.saved, reverse=True)
