"""Runs everything but drawing off the GUI thread, and hands the results back on it."""

from __future__ import annotations

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from PyQt5.QtCore import QEvent, QObject, Qt, pyqtSignal
from PyQt5.QtWidgets import QApplication

from app.runtime.training_process import use_training_process
from core.common.errors import Cancelled, InputError
from core.common.progress import Progress

T = TypeVar("T")
Lane = Literal["quick", "long", "training"]
LONG_JOBS = 3  # so that a figure or an export need not wait for a search


@dataclass(eq=False)
class _Job:
    kind: str
    work: Callable[[Progress], Any]
    done: Callable[[Any], object] | None
    failed: Callable[[InputError], object] | None
    stopped: Callable[[], object] | None
    lane: Lane
    label: str
    keep: bool
    progress: Progress = field(default_factory=Progress)
    share: float = 0.0
    reported_at: float = 0.0
    running: bool = False
    dropped: bool = False


class Worker(QObject):
    status_changed = pyqtSignal(str, float)  # the newest labelled job's label ("" if none) and progress
    refused = pyqtSignal(str)  # an InputError that the job's owner does not show itself
    _called = pyqtSignal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._jobs: list[_Job] = []
        self._capacity = {"quick": 1, "long": 1, "training": 0}
        self._threads = ThreadPoolExecutor(2 + LONG_JOBS, "worker", initializer=use_training_process)
        self._called.connect(self._call, Qt.ConnectionType.QueuedConnection)  # type: ignore[call-arg]

    @property
    def idle(self) -> bool:
        return not self._jobs

    @property
    def is_saving(self) -> bool:
        """Whether an import, an edit or an export is under way."""
        return any(job.keep for job in self._jobs)

    def submit(
        self,
        kind: str,
        work: Callable[[Progress], T],
        done: Callable[[T], object] | None = None,
        *,
        failed: Callable[[InputError], object] | None = None,
        stopped: Callable[[], object] | None = None,
        lane: Lane = "long",
        label: str = "",
        keep: bool = False,
    ) -> None:
        """Run `work`, then call `done` with its result or `failed` with its InputError.

        `stopped` is called after a cancel or an unexpected error. The job supersedes older ones of its
        kind, none of whose callbacks is called, except those with `keep`: imports, edits and exports,
        which run in turn. With a `label` the status bar shows its progress and can cancel it.
        """
        self.drop(kind)
        job = _Job(kind, work, done, failed, stopped, lane, label, keep)
        job.progress = Progress(lambda share, text: self._report(job, share, text))
        self._jobs.append(job)
        self._start_soon()

    def post(self, call: Callable[[], object]) -> None:
        """From any thread: make a call on the GUI thread, as for a partial result."""
        self._called.emit(call)

    def drop(self, kind: str) -> None:
        for job in self._jobs:
            if job.kind == kind and not job.keep:
                job.dropped = True
                job.progress.cancel()
        self._jobs = [job for job in self._jobs if job.running or not job.dropped]
        self._show_status()

    def cancel(self) -> None:
        """Cancel the job that the status bar shows."""
        job = self._shown()
        if job:
            job.progress.cancel()
            if not job.running:
                self._finish(job, None, Cancelled())

    def allow_training(self) -> None:
        """Start the lane that waits for the chosen model, once the libraries that it needs are loaded."""
        self._capacity["training"] = 1
        self._start_soon()

    def allow_parallel_jobs(self) -> None:
        """Let long jobs run side by side. Not before the libraries are loaded: imports can race."""
        self._capacity["long"] = LONG_JOBS
        self._start_soon()

    def shut_down(self) -> None:
        """Finish what must not be lost, and stop the rest."""
        jobs, self._jobs = self._jobs, []
        for job in jobs:
            job.dropped = True
            if not job.keep:
                job.progress.cancel()
        self._threads.shutdown()
        for job in jobs:
            if job.keep and not job.running:
                self._run(job)

    def _start_soon(self) -> None:
        """After the window is drawn: while a job runs, each call of Qt must wait for the interpreter lock."""
        QApplication.postEvent(self, QEvent(QEvent.Type.User), Qt.EventPriority.LowEventPriority - 1)

    def customEvent(self, _: QEvent) -> None:
        self._start_waiting_jobs()

    def _start_waiting_jobs(self) -> None:
        for job in self._jobs:
            running = [other for other in self._jobs if other.running and other.lane == job.lane]
            waits = len(running) >= self._capacity[job.lane] or any(
                other.kind == job.kind for other in running
            )
            if not job.running and not waits:
                job.running = True
                self._threads.submit(self._run, job)
        self._show_status()

    def _run(self, job: _Job) -> None:
        try:
            result, error = job.work(job.progress), None
        except (Exception, Cancelled) as raised:
            result, error = None, raised
        self.post(lambda: self._finish(job, result, error))

    def _finish(self, job: _Job, result: Any, error: BaseException | None) -> None:
        if job not in self._jobs:
            return
        self._jobs.remove(job)
        self._start_soon()
        if job.dropped:
            return
        if error is None:
            if job.done:
                job.done(result)
        elif isinstance(error, InputError) and job.failed:
            job.failed(error)
        else:
            if job.stopped:
                job.stopped()
            if isinstance(error, InputError):
                self.refused.emit(str(error))
            elif not isinstance(error, Cancelled):
                raise error  # to the one exception hook

    def _report(self, job: _Job, share: float, text: str) -> None:
        if job.label and time.monotonic() - job.reported_at > 0.05:
            job.share, job.label, job.reported_at = share, text or job.label, time.monotonic()
            self.post(self._show_status)

    def _shown(self) -> _Job | None:
        return next((job for job in reversed(self._jobs) if job.label and not job.dropped), None)

    def _show_status(self) -> None:
        job = self._shown()
        self.status_changed.emit(job.label if job else "", job.share if job else 0.0)

    def _call(self, call: Callable[[], object]) -> None:
        call()
