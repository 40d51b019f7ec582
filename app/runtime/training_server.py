"""What runs inside the training process: each call from the window on a thread of its own."""

from __future__ import annotations

import ctypes
import gc
import importlib
import logging
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from logging.handlers import QueueHandler
from typing import Any, Literal

from app.runtime.startup import load_scikit_learn, provide_streams, switch_threads_often
from core.common.errors import Cancelled, InputError
from core.common.progress import Progress
from core.learners.registry import DEFAULT_MODEL, problem_with

Reply = Literal["progress", "watch", "log", "result", "error"]
_REPORT_INTERVAL = 0.05  # seconds
_BELOW_NORMAL_PRIORITY_CLASS = 0x4000


def serve(connection: Any) -> None:
    """Answer the window until it closes its end, as it also does by crashing."""
    provide_streams()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C in a console is for the window
    _lower_priority()
    switch_threads_often()
    server = _Server(connection)
    threading.Thread(target=server.receive, daemon=True).start()
    logging.getLogger("mixwright").addHandler(QueueHandler(server))  # type: ignore[arg-type]
    server.load_libraries()
    threading.Event().wait()


class _Server:
    def __init__(self, connection: Any) -> None:
        self._connection, self._sending = connection, threading.Lock()
        self._running: dict[int, Progress] = {}
        self._importing = threading.Lock()  # imports on two threads can race
        self._importing.acquire()

    def load_libraries(self) -> None:
        gc.disable()
        try:
            load_scikit_learn()
            for module in ("core.models.training", "core.learners.auto"):
                importlib.import_module(module)
            problem_with(DEFAULT_MODEL)
        finally:
            gc.freeze()
            gc.enable()
            self._importing.release()

    def receive(self) -> None:
        try:
            while True:
                number, content = self._connection.recv()
                if content is not None:
                    self._running[number] = progress = self._progress(number)
                    threading.Thread(target=self._run, args=(number, content, progress)).start()
                elif number in self._running:
                    self._running.pop(number).cancel()
        finally:
            os._exit(0)  # at once, whatever is being trained

    def put_nowait(self, record: logging.LogRecord) -> None:
        """For QueueHandler: the window writes the log."""
        self._send(-1, "log", record)

    def _run(self, number: int, content: bytes, progress: Progress) -> None:
        try:
            with self._importing:
                progress.check()
                call, watched = pickle.loads(content)
            watch = [lambda value: self._send(number, "watch", value)] if watched else []
            self._send(number, "result", call(progress, *watch))
        except (InputError, Cancelled) as error:
            self._send(number, "error", error)
        except Exception as error:
            plain = RuntimeError(str(error) or type(error).__name__)  # a library's own may not be picklable
            plain.add_note(traceback.format_exc())
            self._send(number, "error", plain)

    def _progress(self, number: int) -> Progress:
        reported_at = 0.0

        def report(share: float, label: str) -> None:
            nonlocal reported_at
            if time.monotonic() - reported_at > _REPORT_INTERVAL:
                reported_at = time.monotonic()
                self._send(number, "progress", (share, label))

        return Progress(report)

    def _send(self, number: int, kind: Reply, value: object) -> None:
        content = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        with self._sending, suppress(OSError):  # `receive` notices that the window has gone
            self._connection.send((number, kind, content))


def _lower_priority() -> None:
    if sys.platform == "win32":
        this_process = ctypes.c_void_p(-1)
        ctypes.windll.kernel32.SetPriorityClass(this_process, _BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(5)
