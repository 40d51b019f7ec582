import subprocess
import sys
from pathlib import Path

import pytest

# Like a call into Qt that loads a DLL, PyDLL keeps the interpreter lock while it waits for the loader lock.
LOADING_ON_TWO_THREADS = """
import ctypes, threading
from app.runtime.startup import prepare_for_qt
from ui.libraries import load_libraries

prepare_for_qt()
worker = threading.Thread(target=load_libraries)
worker.start()
windows = ctypes.PyDLL("kernel32")
windows.LoadLibraryW.restype = ctypes.c_void_p
while worker.is_alive():
    windows.FreeLibrary(ctypes.c_void_p(windows.LoadLibraryW("wtsapi32.dll")))
    worker.join(0.001)
print("loaded")
"""


@pytest.mark.skipif(sys.platform != "win32", reason="The loader lock is Windows'.")
def test_loading_the_libraries_in_the_background_cannot_freeze_the_window():
    command, root = [sys.executable, "-c", LOADING_ON_TWO_THREADS], Path(__file__).parents[3]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, timeout=120, check=True)
    assert (done.stdout, done.stderr) == ("loaded\n", "")
