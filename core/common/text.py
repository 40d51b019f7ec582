"""Counts, lists and dates within a sentence."""

from collections.abc import Iterable, Sequence
from datetime import date


def counted(count: int, noun: str, plural: str = "") -> str:
    """As in "1 row" and "1,200 rows". `plural` is for a noun that does not just add an s."""
    return f"1 {noun}" if count == 1 else f"{count:,} {plural or noun + 's'}"


def listed(names: Iterable[str], conjunction: str = "and") -> str:
    """As in "cement, water and sand"."""
    *first, last = list(names) or [""]
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def day_text(day: date, latest: date | None = None) -> str:
    """As in "1 July 2026", without the year if it is that of `latest`."""
    return (
        f"{day.day} {day:%B}" if latest is not None and day.year == latest.year else f"{day.day} {day:%B %Y}"
    )


def names_text(names: Sequence[str], most: int = 4) -> str:
    """As `listed`, in at most so many parts: "A, B, C and 5 more"."""
    return listed(names if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1:,} more"])
