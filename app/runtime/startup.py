"""What must happen before Qt loads, and what is better loaded after the window is up."""

from __future__ import annotations

import atexit
import ctypes
import gc
import importlib.util
import os
import sys
from contextlib import suppress
from pathlib import Path

# What Qt's xcb plugin needs beyond its own wheel, with the Debian and Ubuntu package of each.
XCB_PACKAGES = {
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xinerama.so.0": "libxcb-xinerama0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def provide_streams() -> None:
    """A windowed build has no stdout or stderr, but libraries write to both."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115


def collect_garbage_rarely() -> None:
    """For a command, which would spend much of its time on searching the libraries' objects for garbage."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def switch_threads_often() -> None:
    """A thread that holds the GIL for the default 5 ms at a time makes typing lag, and slows CatBoost."""
    # Windows rounds the wait down to whole milliseconds, and a thread that waits for 0 ms spins.
    sys.setswitchinterval(0.001 if sys.platform == "win32" else 0.0005)


def prepare_for_qt() -> str:
    """Why the window cannot open, or "". Qt itself would abort without naming the cause."""
    if sys.platform == "win32":
        _load_windows_libraries()
    if sys.platform != "linux" or os.environ.get("QT_QPA_PLATFORM", "xcb") != "xcb":
        return ""
    if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        return "There is no display to open the window on. For the command line, run: mixwright --help"
    missing = [package for library, package in XCB_PACKAGES.items() if not _loads(library)]
    if missing:
        return f"The window needs system libraries. On Debian or Ubuntu: sudo apt install {' '.join(missing)}"
    return ""


def load_scikit_learn() -> None:
    """Call this before importing the models, which would import it from deep in the call stack.

    There, SciPy's import can straddle the end of a block of Python's frame stack, and the block is then
    allocated and freed for each of some 36,000 calls.
    """
    importlib.import_module("sklearn")


def _load_windows_libraries() -> None:
    """Load the DLLs that must come before Qt, and before any other thread."""
    if not getattr(sys, "frozen", False):
        # PyQt5 ships an old C++ runtime, which breaks the ML libraries if it is loaded first.
        # A stand-alone build has a new one in its place, and the system's may be older than that.
        with suppress(OSError):
            ctypes.CDLL(str(Path(os.environ["SYSTEMROOT"], "System32", "msvcp140.dll")))
    # This part of matplotlib takes the GIL while it holds Windows' loader lock. The GUI thread takes the two
    # in the other order, so loading it on a worker can freeze the window for good.
    matplotlib = importlib.util.find_spec("matplotlib")  # importing it would delay the window
    assert matplotlib and matplotlib.origin
    for library in Path(matplotlib.origin).parent.glob("ft2font.*pyd"):
        ctypes.CDLL(str(library))


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
