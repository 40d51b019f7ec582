"""Progress reports and cancellation for long work."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from core.common.errors import Cancelled

T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    """`Progress()` has no listener, for callers that need no reports."""

    listener: Callable[[float, str], None] | None = None
    _stop: threading.Event = field(default_factory=threading.Event)
    _start: float = 0.0
    _width: float = 1.0
    _label: str = ""

    @property
    def cancelled(self) -> bool:
        return self._stop.is_set()

    def cancel(self) -> None:
        self._stop.set()

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    def wait(self, seconds: float) -> None:
        """Sleep, but raise `Cancelled` as soon as there is a cancel."""
        self._stop.wait(seconds)
        self.check()

    def report(self, done: float, label: str = "") -> None:
        """Report the fraction done, from 0 to 1. Raises `Cancelled` after a cancel."""
        self.check()
        if self.listener:
            self.listener(self._start + self._width * done, label or self._label)

    def part(self, start: float, end: float, label: str = "") -> Progress:
        """The progress of a sub-task that takes this share of the whole."""
        return replace(
            self,
            _start=self._start + self._width * start,
            _width=self._width * (end - start),
            _label=label or self._label,
        )

    def each(self, items: Sequence[T]) -> Iterator[tuple[T, Progress]]:
        """Each item with an equal share of the progress."""
        for done, item in enumerate(items):
            part = self.part(done / len(items), (done + 1) / len(items))
            part.report(0)
            yield item, part
